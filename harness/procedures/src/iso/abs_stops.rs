//! After ISO 21994: the stopping distance with ABS, as a mean of straight stops.

use brakebench_reports::Better::{Higher, Lower};
use brakebench_reports::{Chart, Colour, Limit, Series, Style};
use brakebench_scenarios::{AbsStops, Scenario};
use brakebench_sim::judge::MetricKind;
use statrs::statistics::Statistics;

use super::{Bench, Clause, Evaluation, FULL_PEDAL_BAR, Halt, RunRecord, START_S, around, fixed};
use crate::Method;
use crate::braking::pressing;
use crate::measure::handling::StopReading;

const STANDARD: &str = "after ISO 21994";
/// Enough for ice.
const LONGEST_S: f64 = 150.0;
/// The charts of signals show no more stops than this.
const MOST_DRAWN: usize = 10;

#[rustfmt::skip]
static METRICS: [MetricKind; 6] = [
    MetricKind::standard("stopping_distance_m"),
    MetricKind::declared("distance_deviation_m", Lower, [0.1, 30.0], [0.5, 100.0]),
    MetricKind::declared("build_up_distance_m", Lower, [0.05, 0.5], [0.3, 3.0]),
    MetricKind::declared("developed_deceleration_mps2", Higher, [0.005, 0.5], [0.03, 4.0]),
    super::SPEED_ERROR,
    super::MISSING_RUNS,
];

fn read(keys: &AbsStops, record: &RunRecord) -> Result<(RunRecord, StopReading), Halt> {
    let stop =
        StopReading::of(&record.trace, keys.speed_kph).map_err(|cause| record.halt(cause))?;
    Ok((
        RunRecord {
            label: record.label.clone(),
            ..RunRecord::default()
        },
        stop,
    ))
}

impl Method for AbsStops {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        let coasting = bench.arriving(bench.basis.clone(), self.speed_kph, START_S)?;
        let mut stop = pressing(coasting, FULL_PEDAL_BAR, START_S);
        stop.duration_s = LONGEST_S;
        let run = |number| {
            (
                format!("stop {}", number + 1),
                Scenario {
                    seed: bench.seed(number),
                    ..stop.clone()
                },
            )
        };
        let runs = (0..self.stops as usize).map(run).collect();
        let stops = bench.run(runs, |record| {
            let stop = read(self, &record);
            evaluation.show(record);
            stop
        })?;
        conclude(self, &stops, evaluation);
        Ok(())
    }

    fn judge(
        &self,
        _: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let stops: Result<Vec<_>, _> = logs.iter().map(|log| read(self, log)).collect();
        conclude(self, &stops?, evaluation);
        Ok(())
    }
}

fn conclude(keys: &AbsStops, stops: &[(RunRecord, StopReading)], evaluation: &mut Evaluation) {
    let each = |figure: fn(&StopReading) -> f64| stops.iter().map(move |(_, stop)| figure(stop));
    let mean_m = each(|stop| stop.corrected_m).mean();
    for (name, value) in [
        ("stopping_distance_m", mean_m),
        (
            "distance_deviation_m",
            each(|stop| stop.corrected_m).std_dev(),
        ),
        ("build_up_distance_m", each(|stop| stop.build_up_m).mean()),
        (
            "developed_deceleration_mps2",
            each(|stop| stop.developed_mps2).mean(),
        ),
        (
            "missing_runs",
            keys.stops.saturating_sub(stops.len() as u64) as f64,
        ),
    ] {
        evaluation.measure(name, Ok(value));
    }
    super::require_speed(
        evaluation,
        STANDARD,
        keys.speed_kph,
        stops.iter().map(|(record, stop)| (record, stop.speed_kph)),
    );
    evaluation.require("all-stops", Clause::ours(STANDARD), "missing_runs", ..=0.0);
    super::disclaim(evaluation, STANDARD);
    evaluation.note(format!(
        "Distances count from the first movement of the pedal, and are corrected to {} km/h by the square of the speed. The build-up is the first 10 km/h; the developed part runs from there to 5 km/h. Brake temperature is not simulated.",
        keys.speed_kph
    ));

    evaluation.charts(|| {
        let numbered = (1..)
            .zip(stops)
            .map(|(number, (_, stop))| [f64::from(number), stop.corrected_m]);
        let mut distances = Chart::new("Corrected stopping distance", "Stop", "Distance (m)")
            .with(Series::line("", numbered).styled(Style::Points));
        distances.y.include = Some([0.99 * mean_m, 1.01 * mean_m]);
        distances.limits.push(Limit {
            label: format!("mean {mean_m:.2} m"),
            y: mean_m,
            spans: Vec::new(),
        });
        let family = |chart: Chart, curve: fn(&StopReading) -> Vec<[f64; 2]>| {
            let lines = stops
                .iter()
                .take(MOST_DRAWN)
                .enumerate()
                .map(|(index, (_, stop))| {
                    let style = if index == 0 {
                        Style::Bold
                    } else {
                        Style::Faint
                    };
                    Series::line("", curve(stop))
                        .styled(style)
                        .coloured(Colour::Blue)
                });
            lines.fold(chart, Chart::with)
        };
        let speed = family(
            Chart::new(
                "Speed in every stop",
                "Distance since the pedal moved (m)",
                "Speed (km/h)",
            ),
            |stop| {
                let covered_m = stop.speed_mps.integral(stop.onset_s);
                stop.speed_mps
                    .since(stop.onset_s)
                    .map(|[time_s, mps]| [covered_m.at(time_s), mps * 3.6])
                    .collect()
            },
        );
        let mut deceleration = family(
            Chart::new(
                "Deceleration in every stop",
                "Time since the pedal moved (s)",
                "Mean over 0.05 s (m/s²)",
            ),
            |stop| {
                let slowing = stop
                    .speed_mps
                    .derivative()
                    .moving_average(0.05)
                    .map(|mps2| -mps2);
                around(&slowing, stop.onset_s, [-0.2, LONGEST_S])
            },
        );
        deceleration.wide = true;
        [distances, speed, deceleration]
    });
    evaluation.table(
        "Stops",
        [
            "Run",
            "Speed (km/h)",
            "Distance (m)",
            "Corrected (m)",
            "Build-up (m)",
            "Developed (m/s²)",
        ],
        stops.iter().map(|(record, stop)| {
            [
                record.label.clone(),
                fixed(stop.speed_kph, 1),
                fixed(stop.distance_m, 2),
                fixed(stop.corrected_m, 2),
                fixed(stop.build_up_m, 2),
                fixed(stop.developed_mps2, 2),
            ]
        }),
    );
}

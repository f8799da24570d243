//! After ISO 21994: the stopping distance with ABS, as a mean of straight stops.

mod processing;

use brakebench_reports::Better::{Higher, Lower};
use brakebench_reports::procedure_charts::{Curve, RepeatedStops};
use brakebench_scenarios::{AbsStops, Scenario};
use brakebench_sim::judge::MetricKind;
use brakebench_sim::rig::FULL_PEDAL_BAR;
use statrs::statistics::Statistics;

use crate::shared::car::with_pedal;
use crate::shared::conditions::{MISSING_RUNS, SPEED_ERROR, note_standard_not_read, require_speed};
use crate::shared::handling::runs::START_S;
use crate::shared::{
    Abort, Clause, Evaluation, ProvingGround, RunRecord, TestProcedure, curve_around, fixed,
};
use processing::StopReading;

const STANDARD: &str = "after ISO 21994";
/// Enough for ice.
const LONGEST_S: f64 = 150.0;
/// The deceleration is drawn as a mean over this long.
const AVERAGED_S: f64 = 0.05;

#[rustfmt::skip]
static METRICS: [MetricKind; 6] = [
    MetricKind::standard("stopping_distance_m"),
    MetricKind::declared("distance_deviation_m", Lower, [0.1, 30.0], [0.5, 100.0]),
    MetricKind::declared("build_up_distance_m", Lower, [0.05, 0.5], [0.3, 3.0]),
    MetricKind::declared("developed_deceleration_mps2", Higher, [0.005, 0.5], [0.03, 4.0]),
    SPEED_ERROR,
    MISSING_RUNS,
];

fn read(keys: &AbsStops, record: &RunRecord) -> Result<(RunRecord, StopReading), Abort> {
    let stop =
        StopReading::of(&record.trace, keys.speed_kph).map_err(|cause| record.abort(cause))?;
    Ok((
        RunRecord {
            label: record.label.clone(),
            ..RunRecord::default()
        },
        stop,
    ))
}

impl TestProcedure for AbsStops {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let coasting = ground.coasting_to(ground.basis.clone(), self.speed_kph, START_S)?;
        let mut stop = with_pedal(coasting, FULL_PEDAL_BAR, START_S);
        stop.duration_s = LONGEST_S;
        let run = |number| {
            (
                format!("stop {}", number + 1),
                Scenario {
                    seed: ground.seed(number),
                    ..stop.clone()
                },
            )
        };
        let runs = (0..self.stops as usize).map(run).collect();
        let stops = ground.run(runs, |record| {
            let stop = read(self, &record);
            evaluation.keep_trace_of(record);
            stop
        })?;
        conclude(self, &stops, evaluation);
        Ok(())
    }

    fn evaluate(
        &self,
        _: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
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
    require_speed(
        evaluation,
        STANDARD,
        keys.speed_kph,
        stops.iter().map(|(record, stop)| (record, stop.speed_kph)),
    );
    evaluation.require("all-stops", Clause::ours(STANDARD), "missing_runs", ..=0.0);
    note_standard_not_read(evaluation, STANDARD);
    evaluation.note(format!(
        "Distances count from the first movement of the pedal, and are corrected to {} km/h by the square of the speed. The build-up is the first 10 km/h; the developed part runs from there to 5 km/h. The temperature of the brakes is not checked.",
        keys.speed_kph
    ));

    evaluation.charts(|| {
        let repeated = RepeatedStops {
            distances_m: each(|stop| stop.corrected_m).collect(),
            mean_m,
            speeds_kph: Vec::from_iter(stops.iter().map(|(_, stop)| speed_curve(stop))),
            decelerations_mps2: Vec::from_iter(
                stops.iter().map(|(_, stop)| deceleration_curve(stop)),
            ),
            averaged_over_s: AVERAGED_S,
        };
        repeated.charts()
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

/// The speed in km/h against the distance since the pedal moved.
fn speed_curve(stop: &StopReading) -> Curve {
    let covered_m = stop.speed_mps.integral(stop.onset_s);
    let samples = stop.speed_mps.since(stop.onset_s);
    (samples.map(|[time_s, mps]| [covered_m.at(time_s), mps * 3.6])).collect()
}

fn deceleration_curve(stop: &StopReading) -> Curve {
    let acceleration = stop.speed_mps.derivative().moving_average(AVERAGED_S);
    curve_around(
        &acceleration.map(|mps2| -mps2),
        stop.onset_s,
        [-0.2, LONGEST_S],
    )
}

//! After ISO 7975: braking on a circle with the steering held.

use brakebench_reports::Better::Lower;
use brakebench_reports::{Chart, Colour, Series, Style};
use brakebench_scenarios::{BrakingInTurn, Scenario};
use brakebench_sim::judge::MetricKind;

use super::{
    Bench, Clause, Evaluation, Halt, RunRecord, SETTLED_S, SIDES, around, by_side, fixed, speed_kph,
};
use crate::Method;
use crate::braking::full::FullBraking;
use crate::braking::pressing;
use crate::measure::handling::TurnReading;

const STANDARD: &str = "after ISO 7975";
const DECELERATIONS_MPS2: [f64; 7] = [2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
const BRAKING_S: f64 = 2.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 8] = [
    MetricKind::declared("yaw_rate_deviation_degps", Lower, [0.5, 3.0], [3.0, 25.0]),
    MetricKind::declared("sideslip_after_1s_deg", Lower, [0.3, 3.0], [1.5, 25.0]),
    MetricKind::declared("path_deviation_m", Lower, [0.05, 3.0], [0.3, 25.0]),
    super::HIGHEST_DECELERATION,
    super::STEERING_MOVEMENT,
    super::LATERAL_ERROR,
    super::SPEED_ERROR,
    super::MISSING_RUNS,
];

impl Method for BrakingInTurn {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        let speed_kph = speed_kph(self.radius_m, self.lateral_mps2);
        let angle_deg = super::angle_for(bench, speed_kph, self.lateral_mps2)?;
        let mut runs = Vec::new();
        for (direction, side, _) in SIDES {
            for (pressure, bar) in super::pedal_series(&bench.basis, &DECELERATIONS_MPS2) {
                let mut scenario =
                    super::cruising(bench, runs.len(), speed_kph, SETTLED_S + BRAKING_S);
                scenario = pressing(scenario, bar, SETTLED_S);
                scenario.stop_at_rest = false;
                scenario.driver.steering_wheel_deg = super::turn_in(direction * angle_deg);
                runs.push((format!("{pressure} {side}"), scenario));
            }
        }
        let records = bench.run(runs, Ok)?;
        self.judge(&bench.basis, &records, evaluation)
    }

    fn judge(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let runs = super::read_each(logs, |log| TurnReading::of(&log.trace))?;
        for (record, run) in &runs {
            let size = |value: Option<f64>, signal: &str| {
                value
                    .map(f64::abs)
                    .ok_or_else(|| format!("there is no `{signal}` signal"))
            };
            for (name, value) in [
                (
                    "yaw_rate_deviation_degps",
                    Ok(run.yaw_deviation_degps.abs()),
                ),
                (
                    "sideslip_after_1s_deg",
                    size(run.sideslip_deg, "sideslip_deg"),
                ),
                ("path_deviation_m", size(run.path_deviation_m, "x_m")),
                (
                    "steering_movement_deg",
                    Ok(super::tenths(run.steering_movement_deg)),
                ),
            ] {
                evaluation.worst(name, &record.label, value);
            }
        }
        let decelerations_mps2 = runs.iter().map(|(_, run)| run.deceleration_mps2);
        super::measure_hardest_stop(evaluation, decelerations_mps2);
        evaluation.require(
            "steering-held",
            Clause::ours(STANDARD),
            "steering_movement_deg",
            ..=3.0,
        );
        let each = |figure: fn(&TurnReading) -> f64| {
            runs.iter().map(move |(record, run)| (*record, figure(run)))
        };
        super::require_lateral(
            evaluation,
            STANDARD,
            self.lateral_mps2,
            each(|run| run.initial_lateral_mps2),
        );
        let speeds_kph = each(|run| speed_kph(run.radius_m, run.initial_lateral_mps2));
        super::require_speed(
            evaluation,
            STANDARD,
            speed_kph(self.radius_m, self.lateral_mps2),
            speeds_kph,
        );
        super::require_both_sides(
            evaluation,
            STANDARD,
            runs.iter().map(|(_, run)| run.direction),
        );
        let full = FullBraking::on_road(basis, None);
        for (direction, ..) in SIDES {
            let series = runs.iter().filter(|(_, run)| run.direction == direction);
            let series = series.map(|(record, _)| *record);
            evaluation.insist(full.check_any(series.clone()));
            evaluation.insist(full.check_graded(series));
        }
        super::disclaim(evaluation, STANDARD);
        evaluation.note(
            "Values are read 1 s after the pedal moves, against the initial circle at the present speed; positive is into the turn. The deceleration is the mean from 0.5 to 1 s (ours). Each metric is the largest magnitude of any run.",
        );

        let worst = runs.iter().max_by(|a, b| {
            a.1.yaw_deviation_degps
                .abs()
                .total_cmp(&b.1.yaw_deviation_degps.abs())
        });
        evaluation.charts(|| charts(&runs, worst));
        evaluation.table(
            "After 1 s",
            [
                "Run",
                "Deceleration (m/s²)",
                "Yaw deviation (°/s)",
                "Sideslip (°)",
                "Lateral (m/s²)",
                "On the circle (m/s²)",
                "Path deviation (m)",
            ],
            runs.iter().map(|(record, run)| {
                [
                    record.label.clone(),
                    fixed(run.deceleration_mps2, 2),
                    fixed(run.yaw_deviation_degps, 2),
                    fixed(run.sideslip_deg, 2),
                    fixed(run.lateral_mps2, 2),
                    fixed(run.reference_lateral_mps2, 2),
                    fixed(run.path_deviation_m, 2),
                ]
            }),
        );
        if let Some((record, _)) = worst {
            evaluation.show((*record).clone());
        }
        Ok(())
    }
}

fn charts(
    runs: &[(&RunRecord, TurnReading)],
    worst: Option<&(&RunRecord, TurnReading)>,
) -> Vec<Chart> {
    const TIME: &str = "Time since the pedal moved (s)";
    const SHOWN_S: [f64; 2] = [-0.5, BRAKING_S];
    type Figure = fn(&TurnReading) -> Option<f64>;
    let figures: [(&str, &str, Figure); 4] = [
        (
            "Yaw rate deviation after 1 s",
            "Into the turn (°/s)",
            |run| Some(run.yaw_deviation_degps),
        ),
        ("Sideslip after 1 s", "Sideslip (°)", |run| {
            run.sideslip_deg
        }),
        (
            "Lateral acceleration after 1 s",
            "Beyond the circle's (m/s²)",
            |run| Some(run.lateral_mps2 - run.reference_lateral_mps2),
        ),
        ("Path deviation after 1 s", "Into the turn (m)", |run| {
            run.path_deviation_m
        }),
    ];
    let against_deceleration = figures.into_iter().filter_map(|(title, y_label, figure)| {
        let mut chart = Chart::new(title, "Deceleration (m/s²)", y_label);
        chart.y.include = Some([0.0; 2]);
        let points = runs.iter().filter_map(|(_, run)| {
            Some((run.direction, vec![[run.deceleration_mps2, figure(run)?]]))
        });
        by_side(chart, Style::Points, points)
    });
    let deviations = runs.iter().map(|(_, run)| {
        let deviation = run
            .yaw_rate_degps
            .zip(&run.reference_degps, |rate, reference| rate - reference);
        (run.direction, around(&deviation, run.onset_s, SHOWN_S))
    });
    let family = by_side(
        Chart::new(
            "Yaw rate deviation in every run",
            TIME,
            "Into the turn (°/s)",
        ),
        Style::Faint,
        deviations,
    );
    let one = worst.map(|(record, run)| {
        let line = |label, signal| Series::line(label, around(signal, run.onset_s, SHOWN_S));
        Chart::new(
            format!("Yaw rate: {}", record.label),
            TIME,
            "Yaw rate (°/s)",
        )
        .with(line("car", &run.yaw_rate_degps).styled(Style::Bold))
        .with(
            line("initial circle", &run.reference_degps)
                .styled(Style::Dashed)
                .coloured(Colour::Black),
        )
    });
    against_deceleration.chain(family).chain(one).collect()
}

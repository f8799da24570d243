//! After ISO 7975: braking on a circle with the steering held.

mod processing;
mod report;

use brakebench_reports::Better::Lower;
use brakebench_scenarios::{BrakingInTurn, Scenario};
use brakebench_sim::judge::MetricKind;

use crate::shared::car::with_pedal;
use crate::shared::conditions::{
    LATERAL_ERROR, MISSING_RUNS, SPEED_ERROR, error_to_tenths, note_standard_not_read,
    require_both_sides, require_lateral, require_speed,
};
use crate::shared::handling::pedal_steps::{
    HIGHEST_DECELERATION, STEERING_MOVEMENT, measure_hardest_stop, pedal_series,
};
use crate::shared::handling::runs::{
    SETTLED_S, angle_for, circle_speed_kph, cruising_run, turn_in,
};
use crate::shared::sides::SIDES;
use crate::shared::stop::full_braking::FullBraking;
use crate::shared::{
    Abort, Clause, Evaluation, ProvingGround, RunRecord, TestProcedure, fixed, read_each,
};
use processing::TurnReading;
use report::charts;

const STANDARD: &str = "after ISO 7975";
const DECELERATIONS_MPS2: [f64; 7] = [2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
pub const BRAKING_S: f64 = 2.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 8] = [
    MetricKind::declared("yaw_rate_deviation_degps", Lower, [0.5, 3.0], [3.0, 25.0]),
    MetricKind::declared("sideslip_after_1s_deg", Lower, [0.3, 3.0], [1.5, 25.0]),
    MetricKind::declared("path_deviation_m", Lower, [0.05, 3.0], [0.3, 25.0]),
    HIGHEST_DECELERATION,
    STEERING_MOVEMENT,
    LATERAL_ERROR,
    SPEED_ERROR,
    MISSING_RUNS,
];

impl TestProcedure for BrakingInTurn {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let speed_kph = circle_speed_kph(self.radius_m, self.lateral_mps2);
        let angle_deg = angle_for(ground, speed_kph, self.lateral_mps2)?;
        let mut runs = Vec::new();
        for (direction, side) in SIDES {
            for (pressure, bar) in pedal_series(&ground.basis, &DECELERATIONS_MPS2) {
                let mut scenario =
                    cruising_run(ground, runs.len(), speed_kph, SETTLED_S + BRAKING_S);
                scenario = with_pedal(scenario, bar, SETTLED_S);
                scenario.stop_at_rest = false;
                scenario.driver.steering_wheel_deg = turn_in(direction * angle_deg);
                runs.push((format!("{pressure} {side}"), scenario));
            }
        }
        let records = ground.run(runs, Ok)?;
        self.evaluate(&ground.basis, &records, evaluation)
    }

    fn evaluate(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let runs = read_each(logs, |log| TurnReading::of(&log.trace))?;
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
                    Ok(error_to_tenths(run.steering_movement_deg)),
                ),
            ] {
                evaluation.measure_worst(name, &record.label, value);
            }
        }
        let decelerations_mps2 = runs.iter().map(|(_, run)| run.deceleration_mps2);
        measure_hardest_stop(evaluation, decelerations_mps2);
        evaluation.require(
            "steering-held",
            Clause::ours(STANDARD),
            "steering_movement_deg",
            ..=3.0,
        );
        let each = |figure: fn(&TurnReading) -> f64| {
            runs.iter().map(move |(record, run)| (*record, figure(run)))
        };
        require_lateral(
            evaluation,
            STANDARD,
            self.lateral_mps2,
            each(|run| run.initial_lateral_mps2),
        );
        let speeds_kph = each(|run| circle_speed_kph(run.radius_m, run.initial_lateral_mps2));
        require_speed(
            evaluation,
            STANDARD,
            circle_speed_kph(self.radius_m, self.lateral_mps2),
            speeds_kph,
        );
        require_both_sides(
            evaluation,
            STANDARD,
            runs.iter().map(|(_, run)| run.direction),
        );
        let full = FullBraking::on_road(basis, None);
        for (direction, _) in SIDES {
            let series = runs.iter().filter(|(_, run)| run.direction == direction);
            let series = series.map(|(record, _)| *record);
            evaluation.check_validity(full.check_any(series.clone()));
            evaluation.check_validity(full.check_graded(series));
        }
        note_standard_not_read(evaluation, STANDARD);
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
            evaluation.keep_trace_of((*record).clone());
        }
        Ok(())
    }
}

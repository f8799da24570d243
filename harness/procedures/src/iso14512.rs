//! After ISO 14512: braking on split friction with the steering held.

mod processing;
mod report;

use brakebench_reports::Better::Lower;
use brakebench_scenarios::{OpenLoopSplit, PatchSpec, Scenario};
use brakebench_sim::judge::MetricKind;

use crate::shared::car::with_pedal;
use crate::shared::conditions::{
    SPEED_ERROR, error_to_tenths, note_standard_not_read, require_speed,
};
use crate::shared::handling::pedal_steps::{
    HIGHEST_DECELERATION, STEERING_MOVEMENT, measure_hardest_stop, pedal_series,
};
use crate::shared::handling::runs::START_S;
use crate::shared::sides::SIDES;
use crate::shared::stop::full_braking::{FullBraking, check_split};
use crate::shared::{
    Abort, Clause, Evaluation, ProvingGround, RunRecord, TestProcedure, fixed, read_each,
};
use processing::SplitReading;
use report::charts;

const STANDARD: &str = "after ISO 14512";
const DECELERATIONS_MPS2: [f64; 5] = [1.0, 2.0, 3.0, 4.5, 6.0];
pub const BRAKING_S: f64 = 1.5;
const FAR_M: f64 = 1000.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 7] = [
    MetricKind::standard("peak_yaw_rate_degps"),
    MetricKind::declared("peak_yaw_acceleration_degps2", Lower, [2.0, 3.0], [10.0, 25.0]),
    MetricKind::standard("heading_change_deg"),
    HIGHEST_DECELERATION,
    STEERING_MOVEMENT,
    MetricKind::declared("initial_yaw_unrest_degps", Lower, [0.2, 0.0], [1.0, 0.0]),
    SPEED_ERROR,
];

impl TestProcedure for OpenLoopSplit {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        if !ground
            .basis
            .tyre
            .build(&ground.basis.vehicle)
            .has_friction_limit()
        {
            return Err(Abort::Error(
                "split friction needs a tyre with a friction limit".into(),
            ));
        }
        if !ground.basis.model.has_track() {
            return Err(Abort::Error(
                "split friction needs a model with left and right wheels".into(),
            ));
        }
        let coasting = ground.coasting_to(ground.basis.clone(), self.speed_kph, START_S)?;
        let mut runs = Vec::new();
        for (direction, side) in SIDES {
            let mut low = PatchSpec {
                name: "low side".into(),
                ..PatchSpec::default()
            };
            low.y_m = Some([(direction * FAR_M).min(0.0), (direction * FAR_M).max(0.0)]);
            (low.surface.name, low.surface.values.mu) = (None, Some(self.low_mu));
            for (pressure, bar) in pedal_series(&ground.basis, &DECELERATIONS_MPS2) {
                let mut scenario = with_pedal(coasting.clone(), bar, START_S);
                (scenario.seed, scenario.duration_s) =
                    (ground.seed(runs.len()), START_S + BRAKING_S);
                scenario.stop_at_rest = false;
                scenario.road.patch.push(low.clone());
                runs.push((format!("{pressure}, low side {side}"), scenario));
            }
        }
        let records = ground.run(runs, Ok)?;
        evaluation.note(format!(
            "The low side has a friction of {}; the other is the scenario's road.",
            self.low_mu
        ));
        self.evaluate(&ground.basis, &records, evaluation)
    }

    fn evaluate(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let runs = read_each(logs, |log| SplitReading::of(&log.trace))?;
        for (record, run) in &runs {
            for (name, value) in [
                ("peak_yaw_rate_degps", run.peak_yaw_rate_degps),
                (
                    "peak_yaw_acceleration_degps2",
                    run.peak_yaw_acceleration_degps2,
                ),
                ("heading_change_deg", run.heading_deg.abs()),
                (
                    "steering_movement_deg",
                    error_to_tenths(run.steering_movement_deg),
                ),
                (
                    "initial_yaw_unrest_degps",
                    error_to_tenths(run.initial_unrest_degps),
                ),
            ] {
                evaluation.measure_worst(name, &record.label, Ok(value));
            }
        }
        let decelerations_mps2 = runs.iter().map(|(_, run)| run.deceleration_mps2);
        measure_hardest_stop(evaluation, decelerations_mps2);
        evaluation.require(
            "steering-held",
            Clause::cited(STANDARD),
            "steering_movement_deg",
            ..=3.0,
        );
        evaluation.require(
            "straight-approach",
            Clause::cited(STANDARD),
            "initial_yaw_unrest_degps",
            ..=1.0,
        );
        require_speed(
            evaluation,
            STANDARD,
            self.speed_kph,
            runs.iter().map(|(record, run)| (*record, run.speed_kph)),
        );
        evaluation
            .check_validity(FullBraking::on_road(basis, Some(self.low_mu)).check_any(logs.iter()));
        let high_mu = basis
            .steady_tyre(0, &basis.road.surface.values)
            .nominal_friction();
        for (record, run) in runs.iter().filter(|(record, _)| record.simulated.is_none()) {
            let is_split = check_split(run.deceleration_mps2, [high_mu, self.low_mu]);
            evaluation
                .check_validity(is_split.map_err(|cause| format!("{}: {cause}", record.label)));
        }
        note_standard_not_read(evaluation, STANDARD);
        evaluation.note(
            "Ours: yaw is judged over the first second of braking, which a driver would need to correct it, and the deceleration is the mean from 0.5 to 1 s. Colours show which way the car turns.",
        );

        evaluation.charts(|| charts(&runs));
        evaluation.table(
            "The first second",
            [
                "Run",
                "Deceleration (m/s²)",
                "Peak yaw rate (°/s)",
                "Peak yaw acceleration (°/s²)",
                "Heading (°)",
            ],
            runs.iter().map(|(record, run)| {
                [
                    record.label.clone(),
                    fixed(run.deceleration_mps2, 2),
                    fixed(run.peak_yaw_rate_degps, 1),
                    fixed(run.peak_yaw_acceleration_degps2, 1),
                    fixed(run.heading_deg, 1),
                ]
            }),
        );
        if let Some((record, _)) = runs
            .iter()
            .max_by(|a, b| a.1.peak_yaw_rate_degps.total_cmp(&b.1.peak_yaw_rate_degps))
        {
            evaluation.keep_trace_of((*record).clone());
        }
        Ok(())
    }
}

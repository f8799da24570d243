//! After ISO 14512: braking on split friction with the steering held.

use brakebench_reports::Better::Lower;
use brakebench_reports::{Chart, Style};
use brakebench_scenarios::{OpenLoopSplit, PatchSpec, Scenario};
use brakebench_sim::judge::MetricKind;

use super::{Bench, Clause, Evaluation, Halt, RunRecord, SIDES, START_S, around, by_side, fixed};
use crate::Method;
use crate::braking::full::{FullBraking, check_split};
use crate::braking::pressing;
use crate::measure::handling::SplitReading;

const STANDARD: &str = "after ISO 14512";
const DECELERATIONS_MPS2: [f64; 5] = [1.0, 2.0, 3.0, 4.5, 6.0];
const BRAKING_S: f64 = 1.5;
const FAR_M: f64 = 1000.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 7] = [
    MetricKind::standard("peak_yaw_rate_degps"),
    MetricKind::declared("peak_yaw_acceleration_degps2", Lower, [2.0, 3.0], [10.0, 25.0]),
    MetricKind::standard("heading_change_deg"),
    super::HIGHEST_DECELERATION,
    super::STEERING_MOVEMENT,
    MetricKind::declared("initial_yaw_unrest_degps", Lower, [0.2, 0.0], [1.0, 0.0]),
    super::SPEED_ERROR,
];

impl Method for OpenLoopSplit {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt> {
        super::require_steering(bench)?;
        if !bench
            .basis
            .tyre
            .build(&bench.basis.vehicle)
            .has_friction_limit()
        {
            return Err(Halt::Error(
                "split friction needs a tyre with a friction limit".into(),
            ));
        }
        if !bench.basis.model.has_track() {
            return Err(Halt::Error(
                "split friction needs a model with left and right wheels".into(),
            ));
        }
        let coasting = bench.arriving(bench.basis.clone(), self.speed_kph, START_S)?;
        let mut runs = Vec::new();
        for (direction, side, _) in SIDES {
            let mut low = PatchSpec {
                name: "low side".into(),
                ..PatchSpec::default()
            };
            low.y_m = Some([(direction * FAR_M).min(0.0), (direction * FAR_M).max(0.0)]);
            (low.surface.name, low.surface.values.mu) = (None, Some(self.low_mu));
            for (pressure, bar) in super::pedal_series(&bench.basis, &DECELERATIONS_MPS2) {
                let mut scenario = pressing(coasting.clone(), bar, START_S);
                (scenario.seed, scenario.duration_s) =
                    (bench.seed(runs.len()), START_S + BRAKING_S);
                scenario.stop_at_rest = false;
                scenario.road.patch.push(low.clone());
                runs.push((format!("{pressure}, low side {side}"), scenario));
            }
        }
        let records = bench.run(runs, Ok)?;
        evaluation.note(format!(
            "The low side has a friction of {}; the other is the scenario's road.",
            self.low_mu
        ));
        self.judge(&bench.basis, &records, evaluation)
    }

    fn judge(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Halt> {
        let runs = super::read_each(logs, |log| SplitReading::of(&log.trace))?;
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
                    super::tenths(run.steering_movement_deg),
                ),
                (
                    "initial_yaw_unrest_degps",
                    super::tenths(run.initial_unrest_degps),
                ),
            ] {
                evaluation.worst(name, &record.label, Ok(value));
            }
        }
        let decelerations_mps2 = runs.iter().map(|(_, run)| run.deceleration_mps2);
        super::measure_hardest_stop(evaluation, decelerations_mps2);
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
        super::require_speed(
            evaluation,
            STANDARD,
            self.speed_kph,
            runs.iter().map(|(record, run)| (*record, run.speed_kph)),
        );
        evaluation.insist(FullBraking::on_road(basis, Some(self.low_mu)).check_any(logs.iter()));
        let high_mu = basis
            .steady_tyre(0, &basis.road.surface.values)
            .nominal_friction();
        for (record, run) in runs.iter().filter(|(record, _)| record.simulated.is_none()) {
            let is_split = check_split(run.deceleration_mps2, [high_mu, self.low_mu]);
            evaluation.insist(is_split.map_err(|cause| format!("{}: {cause}", record.label)));
        }
        super::disclaim(evaluation, STANDARD);
        evaluation.note(
            "Ours: yaw is judged over the first second of braking, which a driver would need to correct it, and the deceleration is the mean from 0.5 to 1 s. Colours show which way the car turns.",
        );

        type Figure = fn(&SplitReading) -> f64;
        let figures: [(&str, &str, Figure); 3] = [
            ("Peak yaw rate", "Yaw rate (°/s)", |run| {
                run.peak_yaw_rate_degps
            }),
            ("Peak yaw acceleration", "Yaw acceleration (°/s²)", |run| {
                run.peak_yaw_acceleration_degps2
            }),
            ("Heading after 1 s", "Change of heading (°)", |run| {
                run.heading_deg.abs()
            }),
        ];
        evaluation.charts(|| {
            let against_deceleration =
                figures.into_iter().filter_map(|(title, y_label, figure)| {
                    let points = runs.iter().map(|(_, run)| {
                        (run.heading_deg, vec![[run.deceleration_mps2, figure(run)]])
                    });
                    by_side(
                        Chart::new(title, "Deceleration (m/s²)", y_label),
                        Style::Points,
                        points,
                    )
                });
            let lines = runs.iter().map(|(_, run)| {
                (
                    run.heading_deg,
                    around(&run.yaw_rate_degps, run.onset_s, [-0.25, BRAKING_S]),
                )
            });
            let family = Chart::new(
                "Yaw rate in every run",
                "Time since the pedal moved (s)",
                "Yaw rate (°/s)",
            );
            against_deceleration.chain(by_side(family, Style::Line, lines))
        });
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
            evaluation.show((*record).clone());
        }
        Ok(())
    }
}

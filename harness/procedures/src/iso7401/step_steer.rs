//! After ISO 7401: a step of the steering.

mod processing;

use brakebench_reports::Better::Lower;
use brakebench_reports::procedure_charts::Reading;
use brakebench_scenarios::{Scenario, Shape, StepSteer};
use brakebench_sim::judge::MetricKind;

use super::time_domain::{both_ways, charts, conclude, gain_metric, time_metric};
use super::{ISO_7401_UNTESTED, STANDARD};
use crate::shared::conditions::{LATERAL_ERROR, MISSING_RUNS, SPEED_ERROR, require_lateral};
use crate::shared::handling::steering_run::SteeringRun;
use crate::shared::{
    Abort, Clause, Coverage, Evaluation, ProvingGround, RunRecord, TestProcedure, fixed, read_each,
};
use processing::{StepReading, StepResponse};

/// The steering must rise from 10 to 90 % within this. Ours takes this long for all of it.
const STEP_RISE_S: f64 = 0.15;

#[rustfmt::skip]
static STEP_METRICS: [MetricKind; 12] = [
    time_metric("yaw_response_time_s"),
    MetricKind::declared("yaw_overshoot_percent", Lower, [1.0, 0.0], [5.0, 0.0]),
    gain_metric("yaw_gain_per_s"),
    time_metric("lateral_response_time_s"),
    MetricKind::declared("lateral_overshoot_percent", Lower, [1.0, 0.0], [5.0, 0.0]),
    time_metric("yaw_peak_time_s"),
    time_metric("lateral_peak_time_s"),
    MetricKind::declared("tb_factor_deg_s", Lower, [0.01, 3.0], [0.1, 20.0]),
    time_metric("steering_rise_s"),
    LATERAL_ERROR,
    SPEED_ERROR,
    MISSING_RUNS,
];

fn readings(rise: &StepResponse) -> Vec<Reading> {
    let peak = rise.steady * (1.0 + rise.overshoot_percent / 100.0);
    let mut readings = vec![Reading::new("90 %", [rise.response_s, 0.9 * rise.steady])];
    readings.extend(
        rise.peak_s
            .map(|time_s| Reading::new("peak", [time_s, peak])),
    );
    readings
}

impl TestProcedure for StepSteer {
    fn metrics(&self) -> &'static [MetricKind] {
        &STEP_METRICS
    }

    fn coverage(&self) -> Coverage {
        Coverage::new(ISO_7401_UNTESTED, &[])
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let shape = Shape::Step {
            rise_s: STEP_RISE_S,
        };
        let records = both_ways(
            ground,
            [self.speed_kph, self.lateral_mps2],
            shape,
            STEP_RISE_S,
        )?;
        self.evaluate(&ground.basis, &records, evaluation)
    }

    fn evaluate(
        &self,
        _: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let runs = read_each(logs, |log| {
            SteeringRun::of(&log.trace)
                .and_then(|run| StepReading::of(&run).map(|step| (run, step)))
        })?;
        let steps = || runs.iter().map(|(record, (_, step))| (*record, step));
        for (record, step) in steps() {
            let peak_s = |rise: StepResponse| {
                rise.peak_s
                    .ok_or_else(|| "it does not overshoot".to_owned())
            };
            let sideslip_deg = step
                .sideslip_deg
                .ok_or_else(|| "there is no `sideslip_deg` signal".to_owned());
            for (name, value) in [
                ("yaw_response_time_s", Ok(step.yaw.response_s)),
                ("yaw_overshoot_percent", Ok(step.yaw.overshoot_percent)),
                ("yaw_gain_per_s", Ok(step.yaw.steady / step.steering_deg)),
                ("lateral_response_time_s", Ok(step.lateral.response_s)),
                (
                    "lateral_overshoot_percent",
                    Ok(step.lateral.overshoot_percent),
                ),
                ("yaw_peak_time_s", peak_s(step.yaw)),
                ("lateral_peak_time_s", peak_s(step.lateral)),
                (
                    "tb_factor_deg_s",
                    peak_s(step.yaw).and_then(|time_s| Ok(time_s * sideslip_deg?)),
                ),
                ("steering_rise_s", Ok(step.steering_rise_s)),
            ] {
                evaluation.measure_worst(name, &record.label, value);
            }
        }
        evaluation.require(
            "steering-rate",
            Clause::cited(STANDARD),
            "steering_rise_s",
            ..=STEP_RISE_S,
        );
        require_lateral(
            evaluation,
            STANDARD,
            self.lateral_mps2,
            steps().map(|(record, step)| (record, step.lateral.steady)),
        );
        conclude(&runs, self.speed_kph, evaluation);
        let first = (steps().next()).map(|(_, step)| [&step.yaw, &step.lateral].map(readings));
        evaluation.charts(|| charts(&runs, 2.5, first.unwrap_or_default()));
        evaluation.table(
            "Step response",
            [
                "Run",
                "Steering (°)",
                "Signal",
                "Steady",
                "To 90 % (s)",
                "To the peak (s)",
                "Overshoot (%)",
            ],
            steps().flat_map(|(record, step)| {
                [
                    ("yaw rate (°/s)", step.yaw),
                    ("lateral acceleration (m/s²)", step.lateral),
                ]
                .map(|(signal, rise)| {
                    [
                        record.label.clone(),
                        fixed(step.steering_deg, 1),
                        signal.into(),
                        fixed(rise.steady, 2),
                        fixed(rise.response_s, 3),
                        fixed(rise.peak_s, 3),
                        fixed(rise.overshoot_percent, 1),
                    ]
                })
            }),
        );
        Ok(())
    }
}

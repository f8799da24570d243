//! After ISO 7401: one period of a sine.

mod processing;

use brakebench_reports::Better::Lower;
use brakebench_scenarios::{Scenario, Shape, SineSteer};
use brakebench_sim::judge::MetricKind;

use super::time_domain::{both_ways, charts, conclude, gain_metric, time_metric};
use super::{ISO_7401_UNTESTED, STANDARD};
use crate::shared::conditions::{MISSING_RUNS, SPEED_ERROR, error_to_tenths};
use crate::shared::handling::steering_run::SteeringRun;
use crate::shared::{
    Abort, Clause, Coverage, Evaluation, ProvingGround, RunRecord, TestProcedure, fixed, read_each,
};
use processing::SineReading;

/// Ours: the least share of the steady level that the yaw rate of a sine must stand for.
const LEAST_SINE_SHARE: f64 = 0.25;

#[rustfmt::skip]
static SINE_METRICS: [MetricKind; 9] = [
    time_metric("yaw_lag_first_s"),
    time_metric("yaw_lag_second_s"),
    time_metric("lateral_lag_first_s"),
    time_metric("lateral_lag_second_s"),
    gain_metric("peak_yaw_gain_per_s"),
    gain_metric("peak_lateral_gain_mps2_per_deg"),
    MetricKind::declared("frequency_error_percent", Lower, [1.0, 0.0], [5.0, 0.0]),
    SPEED_ERROR,
    MISSING_RUNS,
];

impl TestProcedure for SineSteer {
    fn metrics(&self) -> &'static [MetricKind] {
        &SINE_METRICS
    }

    fn coverage(&self) -> Coverage {
        Coverage::new(ISO_7401_UNTESTED, &[])
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let shape = Shape::Sine {
            frequency_hz: self.frequency_hz,
            cycles: Some(1.0),
        };
        let records = both_ways(
            ground,
            [self.speed_kph, self.lateral_mps2],
            shape,
            1.0 / self.frequency_hz,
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
                .and_then(|run| SineReading::of(&run).map(|sine| (run, sine)))
        })?;
        let sines = || runs.iter().map(|(record, (_, sine))| (*record, sine));
        for (record, sine) in sines() {
            let peak_degps = sine.amplitude_deg * sine.yaw[0].gain.max(sine.yaw[1].gain);
            let level_mps2 = peak_degps.to_radians() * self.speed_kph / 3.6;
            if level_mps2 < LEAST_SINE_SHARE * self.lateral_mps2 {
                evaluation.check_validity(Err(format!(
                    "{} is steered for about {level_mps2:.1} m/s², not {}",
                    record.label, self.lateral_mps2
                )));
            }
            for (name, value) in [
                ("yaw_lag_first_s", sine.yaw[0].lag_s),
                ("yaw_lag_second_s", sine.yaw[1].lag_s),
                ("lateral_lag_first_s", sine.lateral[0].lag_s),
                ("lateral_lag_second_s", sine.lateral[1].lag_s),
                (
                    "peak_yaw_gain_per_s",
                    sine.yaw[0].gain.max(sine.yaw[1].gain),
                ),
                (
                    "peak_lateral_gain_mps2_per_deg",
                    sine.lateral[0].gain.max(sine.lateral[1].gain),
                ),
                (
                    "frequency_error_percent",
                    error_to_tenths(100.0 * (sine.frequency_hz / self.frequency_hz - 1.0)),
                ),
            ] {
                evaluation.measure_worst(name, &record.label, Ok(value));
            }
        }
        evaluation.require(
            "test-frequency",
            Clause::ours(STANDARD),
            "frequency_error_percent",
            ..=10.0,
        );
        conclude(&runs, self.speed_kph, evaluation);
        evaluation.note(
            "Ours: a half-wave is timed midway between its two crossings of 80 % of its peak.",
        );
        evaluation.charts(|| charts(&runs, 1.0 / self.frequency_hz + 1.0, Default::default()));
        evaluation.table(
            "Half-waves",
            [
                "Run",
                "Steering (°)",
                "Half",
                "Yaw lag (s)",
                "Yaw gain (1/s)",
                "Lateral lag (s)",
                "Lateral gain (m/s² per °)",
            ],
            sines().flat_map(|(record, sine)| {
                [(0, "first"), (1, "second")].map(|(half, name)| {
                    let (yaw, lateral) = (sine.yaw[half], sine.lateral[half]);
                    [
                        record.label.clone(),
                        fixed(sine.amplitude_deg, 1),
                        name.into(),
                        fixed(yaw.lag_s, 3),
                        fixed(yaw.gain, 3),
                        fixed(lateral.lag_s, 3),
                        fixed(lateral.gain, 3),
                    ]
                })
            }),
        );
        Ok(())
    }
}

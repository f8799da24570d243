//! After ISO 7401: the Bode plot of yaw rate and lateral acceleration.

mod processing;

use brakebench_logs::Sampled;
use brakebench_reports::Better::{Higher, Lower, Neither};
use brakebench_reports::procedure_charts::Figure;
use brakebench_scenarios::{FrequencyResponse, Scenario, Shape};
use brakebench_sim::judge::MetricKind;

use super::{ISO_7401_UNTESTED, STANDARD};
use crate::shared::conditions::{SPEED_ERROR, note_standard_not_read, require_speed};
use crate::shared::handling::runs::{START_S, angle_for, cruising_run, waveform};
use crate::shared::{
    Abort, Coverage, Evaluation, ProvingGround, RunRecord, TestProcedure, fixed, read_each,
};
use processing::{FrequencyPoint, frequency_response};

const SWEEP_S: f64 = 40.0;
/// The response dies away within the record, so that its spectrum is whole.
const SETTLING_S: f64 = 4.0;
const STEP_HZ: f64 = 0.05;
const READING_HZ: f64 = 1.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 7] = [
    MetricKind::declared("low_frequency_yaw_gain_per_s", Neither, [0.0, 1.0], [0.0, 5.0]),
    MetricKind::declared("yaw_resonance_db", Lower, [0.1, 0.0], [0.5, 0.0]),
    MetricKind::declared("yaw_resonance_hz", Neither, [0.1, 0.0], [0.3, 0.0]),
    MetricKind::declared("yaw_phase_lag_deg", Lower, [1.0, 0.0], [4.0, 0.0]),
    MetricKind::declared("lateral_phase_lag_deg", Lower, [1.0, 0.0], [4.0, 0.0]),
    MetricKind::declared("lateral_gain_change_db", Higher, [0.1, 0.0], [0.5, 0.0]),
    SPEED_ERROR,
];

fn decibels(ratio: f64) -> f64 {
    20.0 * libm::log10(ratio)
}

impl TestProcedure for FrequencyResponse {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn coverage(&self) -> Coverage {
        Coverage::new(ISO_7401_UNTESTED, &[])
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let angle_deg = angle_for(ground, self.speed_kph, self.lateral_mps2)?;
        // It goes beyond the band, and through a whole number of periods, so that it ends at zero.
        let from_hz = 0.5 * self.from_hz;
        let periods = (0.5 * (from_hz + 1.25 * self.to_hz) * SWEEP_S).round();
        let shape = Shape::Sweep {
            from_hz,
            to_hz: 2.0 * periods / SWEEP_S - from_hz,
            duration_s: SWEEP_S,
        };
        let mut scenario = cruising_run(ground, 0, self.speed_kph, START_S + SWEEP_S + SETTLING_S);
        scenario.driver.steering_wheel_deg = waveform(shape, angle_deg, START_S);
        let records = ground.run(vec![("sweep".into(), scenario)], Ok)?;
        self.evaluate(&ground.basis, &records, evaluation)
    }

    fn evaluate(
        &self,
        _: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let steps = (1..)
            .map(|step| f64::from(step) * STEP_HZ)
            .filter(|hz| *hz > self.from_hz + 1e-9);
        let band_hz: Vec<f64> = [self.from_hz]
            .into_iter()
            .chain(steps.take_while(|hz| *hz <= self.to_hz + 1e-9))
            .collect();
        let reading = band_hz.partition_point(|hz| *hz < READING_HZ - 1e-9);
        let runs = read_each(logs, |log| {
            let speed = Sampled::of(&log.trace, "speed_mps")?;
            Ok((
                frequency_response(&log.trace, &band_hz)?,
                speed.mean(speed.start_s, speed.end_s()) * 3.6,
            ))
        })?;
        for (record, (points, _)) in &runs {
            let (low, read) = (&points[0], &points[reading]);
            let peak = points.iter().fold(low, |peak, point| {
                if point.gain[0] > peak.gain[0] {
                    point
                } else {
                    peak
                }
            });
            for (name, value) in [
                ("low_frequency_yaw_gain_per_s", low.gain[0]),
                ("yaw_resonance_db", decibels(peak.gain[0] / low.gain[0])),
                ("yaw_resonance_hz", peak.frequency_hz),
                ("yaw_phase_lag_deg", -read.phase_deg[0]),
                ("lateral_phase_lag_deg", -read.phase_deg[1]),
                (
                    "lateral_gain_change_db",
                    decibels(read.gain[1] / low.gain[1]),
                ),
            ] {
                evaluation.measure_worst(name, &record.label, Ok(value));
            }
        }
        require_speed(
            evaluation,
            STANDARD,
            self.speed_kph,
            runs.iter().map(|(record, (_, kph))| (*record, *kph)),
        );
        note_standard_not_read(evaluation, STANDARD);
        evaluation.note(format!(
            "Phase lags and the change of gain are read at {READING_HZ} Hz. Decibels are against the gain at {} Hz.",
            self.from_hz
        ));

        let bode = |title: &str, y_label: &str, figure: &dyn Fn(&FrequencyPoint) -> f64| {
            let curves = runs.iter().map(|(record, (points, _))| {
                let label = if runs.len() > 1 { &record.label } else { "" };
                let curve = points
                    .iter()
                    .map(|point| [point.frequency_hz, figure(point)]);
                (label, curve.collect())
            });
            Figure::against_frequency(title, y_label).curves(curves)
        };
        evaluation.charts(|| {
            [
                bode("Yaw rate: gain", "°/s per ° of steering wheel", &|point| {
                    point.gain[0]
                }),
                bode(
                    "Lateral acceleration: gain",
                    "m/s² per ° of steering wheel",
                    &|point| point.gain[1],
                ),
                bode("Yaw rate: phase", "Phase (°)", &|point| point.phase_deg[0]),
                bode("Lateral acceleration: phase", "Phase (°)", &|point| {
                    point.phase_deg[1]
                }),
            ]
        });
        if let Some((record, (points, _))) = runs.first() {
            evaluation.table(
                &format!("Frequency response: {}", record.label),
                [
                    "Frequency (Hz)",
                    "Yaw gain (1/s)",
                    "Yaw phase (°)",
                    "Lateral gain (m/s² per °)",
                    "Lateral phase (°)",
                ],
                points.iter().step_by(4).map(|point| {
                    [
                        fixed(point.frequency_hz, 2),
                        fixed(point.gain[0], 4),
                        fixed(point.phase_deg[0], 1),
                        fixed(point.gain[1], 4),
                        fixed(point.phase_deg[1], 1),
                    ]
                }),
            );
            evaluation.keep_trace_of((*record).clone());
        }
        Ok(())
    }
}

//! FMVSS 126 S7.9: both sine-with-dwell series, after the slowly increasing steers.

mod criteria;
mod report;

use brakebench_plant::Surface;
use brakebench_scenarios::{Profile, Scenario, Shape, SineWithDwell, Waveform};
use brakebench_sim::judge::MetricKind;
use brakebench_text::{number, quantity};

use super::FMVSS_126_UNTESTED;
use super::processing::RAW_LATERAL;
use super::slow_steer::{SPEED_KPH, slow_steer_runs};
use crate::shared::car::in_top_gear;
use crate::shared::sides::side_name;
use crate::shared::{Abort, Coverage, Evaluation, ProvingGround, RunRecord, TestProcedure};
use criteria::{CRITERIA, METRICS, TestSeries};

/// Two seconds are recorded before the steering, and three after it.
const STEER_START_S: f64 = 2.0;
const RUN_S: f64 = 7.0;
/// Ours: the tyre's data, on the scenario's road, stand for a track with this PFC.
const ROAD_PFC: f64 = 1.02;
/// S6.3.1.
const INITIALISING_S: f64 = 120.0;

impl TestProcedure for SineWithDwell {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn coverage(&self) -> Coverage {
        Coverage::new(FMVSS_126_UNTESTED, &CRITERIA)
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        scale_friction(&mut ground.basis, self.pfc / ROAD_PFC);
        let mut series = TestSeries::new(self);
        if self.a_deg.is_none() {
            let runs = slow_steer_runs(ground)?;
            ground.run(runs, |record| series.add(record))?;
        }
        let runs = sine_with_dwell_runs(ground, series.a_deg()?)?;
        ground.run(runs, |record| series.add(record))?;
        evaluation.note(format!(
            "PFC {}: the road's friction is scaled by {}, as we take it to stand for PFC {ROAD_PFC}.",
            self.pfc,
            number(self.pfc / ROAD_PFC)
        ));
        evaluation.note("Not simulated: wind, and the conditioning of brakes and tyres.");
        if ground.basis.driver.warm_up_s < INITIALISING_S {
            let reason = format!(
                "runs have no drive of 2 min before them, unless `driver.warm_up_s` is {INITIALISING_S}"
            );
            evaluation.skip("initialisation", "FMVSS 126 S6.3.1", reason);
        }
        series.conclude(&ground.basis.vehicle, evaluation)
    }

    fn evaluate(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let mut series = TestSeries::new(self);
        for log in logs {
            if accelerometer_m(self) != [0.0; 3] && log.trace.column_index(RAW_LATERAL).is_none() {
                return Err(log.abort(format!(
                    "the accelerometer's position is set, but there is no `{RAW_LATERAL}` to correct"
                )));
            }
            series.add(log.clone())?;
        }
        series.conclude(&basis.vehicle, evaluation)
    }
}

fn accelerometer_m(keys: &SineWithDwell) -> [f64; 3] {
    [
        keys.accelerometer_x_m,
        keys.accelerometer_y_m,
        keys.accelerometer_z_m,
    ]
}

fn scale_friction(scenario: &mut Scenario, factor: f64) {
    if factor != 1.0 && scenario.tyre.build(&scenario.vehicle).has_friction_limit() {
        let measured = scenario
            .steady_tyre(0, &Surface::AS_MEASURED)
            .nominal_friction();
        let surface = &mut scenario.road.surface;
        surface.values.mu = Some(factor * surface.values.mu.unwrap_or(measured));
        surface.name = None;
    }
}

/// S7.9.
fn sine_with_dwell_runs(
    ground: &mut ProvingGround<'_>,
    a_deg: f64,
) -> Result<Vec<(String, Scenario)>, Abort> {
    let coasting =
        ground.coasting_to(in_top_gear(ground.basis.clone()), SPEED_KPH, STEER_START_S)?;
    let mut runs = Vec::new();
    for direction in [1.0, -1.0] {
        for amplitude_deg in amplitudes_deg(a_deg) {
            let mut scenario = coasting.clone();
            (scenario.duration_s, scenario.seed) = (RUN_S, ground.seed(6 + runs.len()));
            scenario.driver.steering_wheel_deg = Profile::Waveform(Waveform {
                shape: Shape::SineWithDwell {
                    frequency_hz: 0.7,
                    dwell_s: 0.5,
                },
                amplitude: direction * amplitude_deg,
                start_s: STEER_START_S,
            });
            let label = format!(
                "{} {} first",
                quantity(amplitude_deg, "°"),
                side_name(direction)
            );
            runs.push((label, scenario));
        }
    }
    Ok(runs)
}

/// The amplitudes of one series (S7.9.2 to S7.9.4).
pub fn amplitudes_deg(a_deg: f64) -> Vec<f64> {
    let last_deg = (6.5 * a_deg).clamp(270.0, 300.0);
    let steps = (3..).map(|halves| f64::from(halves) * a_deg / 2.0);
    let before_last = steps.take_while(|&amplitude_deg| amplitude_deg < last_deg - 1e-9);
    before_last.chain([last_deg]).collect()
}

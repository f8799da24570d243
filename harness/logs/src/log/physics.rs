//! Holds a log to what a car can do. Every limit is ours, and well beyond a road car.

use brakebench_interface::Clock;
use brakebench_text::Error;

use super::agreement;
use super::spikes::{Limits, Samples, bridge_spikes, unwrap_turns};
use crate::{Log, StoredColumn};

/// Slower than this, a satellite receiver's heading and sideslip are noise.
pub(super) const MOVING_MPS: f64 = 2.0;
/// A car that turns faster than this may be sliding.
pub(super) const SLIDING_DEGPS: f64 = 30.0;
const SPIN_RADPS: f64 = 4.0;
const MOST_MPS: f64 = 150.0;
const SPEED_STEP_S: f64 = 0.01;

/// What cannot step: a `spike` of this rate is bridged, and a lasting change of twice that refused.
const fn smooth(most: f64, slack: f64, spike_per_s: f64) -> Limits {
    Limits {
        range: [-most, most],
        slack,
        spike_per_s,
        longest_s: 0.5,
        most_per_s: Some(2.0 * spike_per_s),
        threshold: 0.0,
    }
}

/// What may step between two samples, as a wheel that locks does. Only brief spikes are bridged.
const fn abrupt(most: f64, slack: f64, spike_per_s: f64, longest_s: f64) -> Limits {
    Limits {
        longest_s,
        most_per_s: None,
        ..smooth(most, slack, spike_per_s)
    }
}

const SPEED: Limits = Limits {
    threshold: 1.5,
    ..smooth(MOST_MPS, 0.5, 12.0)
};

/// By name, with `*` for a wheel. Those that others' limits depend on come first.
const LIMITS: [(&str, Limits); 18] = [
    ("yaw_rate_degps", smooth(720.0, 3.0, 600.0)),
    ("speed_mps", SPEED),
    ("vx_mps", SPEED),
    ("vy_mps", SPEED),
    ("x_m", smooth(f64::INFINITY, 0.25, MOST_MPS / 2.0)),
    ("y_m", smooth(f64::INFINITY, 0.25, MOST_MPS / 2.0)),
    ("distance_m", smooth(f64::INFINITY, 0.25, MOST_MPS / 2.0)),
    ("yaw_deg", smooth(f64::INFINITY, 1.0, 300.0)),
    ("sideslip_deg", abrupt(360.0, 2.0, 200.0, 0.1)),
    ("roll_deg", abrupt(360.0, 2.0, 200.0, 0.1)),
    ("pitch_deg", abrupt(360.0, 2.0, 200.0, 0.1)),
    ("steering_wheel_deg", abrupt(1800.0, 5.0, 1500.0, 0.1)),
    ("ax_mps2", abrupt(200.0, 10.0, 500.0, 0.05)),
    ("ay_mps2", abrupt(200.0, 4.0, 200.0, 0.05)),
    ("accelerometer_y_mps2", abrupt(200.0, 4.0, 200.0, 0.05)),
    ("master_pressure_bar", abrupt(600.0, 10.0, 1500.0, 0.05)),
    ("pressure_*_bar", abrupt(600.0, 20.0, 3000.0, 0.03)),
    (
        "wheel_speed_*_mps",
        abrupt(2.0 * MOST_MPS, 2.0, 500.0, 0.025),
    ),
];

fn is_named(name: &str, pattern: &str) -> bool {
    match pattern.split_once('*') {
        Some((before, after)) => (name.strip_prefix(before))
            .and_then(|rest| rest.strip_suffix(after))
            .is_some_and(|wheel| brakebench_interface::WHEELS.contains(&wheel)),
        None => name == pattern,
    }
}

impl Log {
    /// Bridges spikes, which adds to [`Self::warnings`], and refuses what else no car can do.
    pub fn hold_to_physics(&mut self) -> Result<(), Error> {
        self.hold_to_physics_but(&[])
    }

    /// The same, but the signals named in `as_recorded` are neither changed nor believed.
    pub fn hold_to_physics_but(&mut self, as_recorded: &[String]) -> Result<(), Error> {
        let (mut refusal, mut speeds_mps) = (Ok(()), None);
        for (pattern, limits) in LIMITS {
            if pattern == "yaw_deg" {
                speeds_mps = self.coarse_speeds_mps();
            }
            for index in 0..self.signals.len() {
                let name = &self.signals[index].name;
                if is_named(name, pattern) && !as_recorded.contains(name) {
                    refusal = refusal.and(self.hold_signal(index, limits, speeds_mps.as_ref()));
                }
            }
        }
        let believed = |name: &str| {
            self.signal(name)
                .filter(|signal| !as_recorded.contains(&signal.name))
        };
        (refusal.and_then(|()| agreement::check(self, believed)))
            .map_err(|cause| Error::in_file(&self.path, cause))
    }

    fn coarse_speeds_mps(&self) -> Option<StoredColumn> {
        let mut speed = self.signal("speed_mps").or(self.signal("vx_mps"))?.cursor();
        let ticks = self.ticks(Clock::micros(SPEED_STEP_S));
        Some(ticks.map(|time_us| speed.at(time_us)).collect())
    }

    /// How fast a part of the velocity can change with no force, as the car's axes turn under it.
    fn turning_mps2(&self, name: &str) -> f64 {
        let peak = |name| Some(self.signal(name)?.peak());
        let turning_radps = peak("yaw_rate_degps").map(f64::to_radians);
        let across_mps = match name {
            "vx_mps" if turning_radps > Some(SLIDING_DEGPS.to_radians()) => {
                peak("vy_mps").or(peak(name))
            }
            "vx_mps" => peak("vy_mps"),
            "vy_mps" => Some(MOST_MPS),
            _ => None,
        };
        turning_radps.unwrap_or(SPIN_RADPS) * across_mps.unwrap_or(0.0).min(MOST_MPS / 2.0)
    }

    fn hold_signal(
        &mut self,
        index: usize,
        mut limits: Limits,
        speeds_mps: Option<&StoredColumn>,
    ) -> Result<(), String> {
        let (name, zero_us) = (
            self.signals[index].name.clone(),
            self.signals[index].zero_us,
        );
        let turning_mps2 = self.turning_mps2(&name);
        limits.spike_per_s += turning_mps2;
        limits.most_per_s = limits.most_per_s.map(|most| most + turning_mps2);
        let (signal, duration_us) = (&mut self.signals[index], self.duration_us);
        let speeds_mps =
            speeds_mps.filter(|_| ["yaw_deg", "sideslip_deg"].contains(&name.as_str()));
        let counts = |time_us: i64| {
            let row = ((time_us - zero_us) / Clock::micros(SPEED_STEP_S)) as usize;
            speeds_mps.is_none_or(|speeds_mps| speeds_mps.at(row).abs() > MOVING_MPS)
        };
        match name.as_str() {
            "x_m" | "y_m" | "distance_m" => {
                let usual_per_s = Samples::of(signal, duration_us).usual_rate();
                limits.spike_per_s = limits.spike_per_s.min(1.5 * usual_per_s + 5.0);
            }
            "yaw_deg" if unwrap_turns(signal, duration_us, counts) => {
                (self.warnings)
                    .push("`yaw_deg` starts again after a full turn, and is continued".into());
            }
            _ => {}
        }
        self.warnings
            .extend(bridge_spikes(signal, duration_us, &limits, counts));
        Samples::of(signal, duration_us).check(&limits, counts)
    }
}

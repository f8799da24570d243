//! What the braking regulations read from the record of one stop.

mod pedal;

use brakebench_logs::{Sampled, Trace};
use brakebench_plant::{Vehicle, WHEELS};

use super::stability::LOCK_SLIP;
pub use pedal::{pedal_onset_s, pedal_onsets_s, pedal_remark};

/// Ours: deceleration is the slope of speed over this long.
const SLOPE_WINDOW_S: f64 = 0.1;
/// Ours: a fall of a wheel's pressure by this much is a release, and such a rise ends it.
const RELEASE_BAR: f64 = 0.5;
/// Ours: the clamp force that counts as one bar in that, as it does in the standard front caliper.
const CLAMP_N_PER_BAR: f64 = 200.0;
/// Ours: half the width of a tyre's tread.
const HALF_TREAD_M: f64 = 0.1;
/// Ours: slower than this, the car stands.
const STANDING_MPS: f64 = 0.05;

/// One stop, from the first movement of the pedal.
pub struct Braking<'a> {
    trace: &'a Trace,
    /// When the pedal first moved.
    pub onset_s: f64,
    /// When the car stood, or the record ended.
    pub end_s: f64,
    /// Its speed.
    pub speed_kph: Sampled,
}

impl<'a> Braking<'a> {
    /// The stop under test in `trace`.
    pub fn of(trace: &'a Trace) -> Result<Self, String> {
        let (onset_s, speed_mps) = (pedal_onset_s(trace)?, Sampled::of(trace, "speed_mps")?);
        Ok(Self {
            trace,
            onset_s,
            end_s: (speed_mps.falls_to(STANDING_MPS, onset_s)).unwrap_or(speed_mps.end_s()),
            speed_kph: speed_mps.map(|speed| speed * 3.6),
        })
    }

    fn signal(&self, name: &str) -> Result<Sampled, String> {
        Sampled::of(self.trace, name)
    }

    /// The signal of each wheel, such as `["slip_", ""]`.
    pub fn wheels(&self, [before, after]: [&str; 2]) -> Result<Vec<Sampled>, String> {
        (WHEELS
            .iter()
            .map(|wheel| self.signal(&[before, wheel, after].concat())))
        .collect()
    }

    /// The speed at the first movement of the pedal.
    pub fn initial_kph(&self) -> f64 {
        self.speed_kph.at(self.onset_s)
    }

    /// The most pressure that the pedal made.
    pub fn pedal_bar(&self) -> Result<f64, String> {
        Ok((self.signal("master_pressure_bar")?).peak(self.onset_s, self.end_s))
    }

    /// The time it took to slow from one speed to another.
    pub fn time_s(&self, from_kph: f64, to_kph: f64) -> Result<f64, String> {
        match [from_kph, to_kph].map(|kph| self.speed_kph.falls_to(kph, self.onset_s)) {
            [Some(from_s), Some(to_s)] if from_s > self.onset_s => Ok(to_s - from_s),
            _ => Err(format!(
                "the car did not slow from {from_kph} to {to_kph} km/h"
            )),
        }
    }

    /// Positive while slowing.
    pub fn deceleration_mps2(&self) -> Sampled {
        let slope = self.speed_kph.derivative().moving_average(SLOPE_WINDOW_S);
        slope.map(|kph_per_s| -kph_per_s / 3.6)
    }

    /// The longest that any wheel stayed locked above a speed, during the stop.
    pub fn longest_lock_s(&self, above_kph: f64) -> Result<f64, String> {
        let mut longest = 0_u32;
        for slip in self.wheels(["slip_", ""])? {
            let mut rows = 0;
            let during = |signal| Sampled::between(signal, self.onset_s, self.end_s);
            for ([_, slip], [_, speed_kph]) in during(&slip).zip(during(&self.speed_kph)) {
                let is_locked = slip < LOCK_SLIP && speed_kph > above_kph;
                rows = if is_locked { rows + 1 } else { 0 };
                longest = longest.max(rows);
            }
        }
        // In whole microseconds, so that a lock of exactly the limit is not a hair longer.
        Ok((f64::from(longest) * self.speed_kph.period_s * 1e6).round() / 1e6)
    }

    /// How often the pressure or clamp force of the busiest wheel was released, up to `to_s`.
    pub fn releases(&self, to_s: f64) -> Result<u32, String> {
        let count = |pressure: &Sampled| {
            let (mut releases, mut direction, mut turning_bar) = (0, 1.0, f64::MIN);
            for [_, bar] in pressure.between(self.onset_s, to_s) {
                let onwards_bar = direction * (bar - turning_bar);
                if onwards_bar < -RELEASE_BAR {
                    direction = -direction;
                    releases += u32::from(direction < 0.0);
                }
                if !(-RELEASE_BAR..=0.0).contains(&onwards_bar) {
                    turning_bar = bar;
                }
            }
            releases
        };
        let pressures = self.wheels(["pressure_", "_bar"]).or_else(|missing| {
            let forces = self.wheels(["clamp_force_", "_n"]).map_err(|_| missing)?;
            Ok::<_, String>(Vec::from_iter(
                forces
                    .iter()
                    .map(|force| force.map(|n| n / CLAMP_N_PER_BAR)),
            ))
        })?;
        Ok(pressures.iter().map(count).max().unwrap_or(0))
    }

    /// A signal less its value when the pedal moved.
    pub fn change(&self, name: &str) -> Result<Sampled, String> {
        let signal = self.signal(name)?;
        let initial = signal.at(self.onset_s);
        Ok(signal.map(|value| value - initial))
    }

    /// The largest such change, within `within_s` of the pedal's movement and before the car stood.
    pub fn peak_change(&self, name: &str, within_s: f64) -> Result<f64, String> {
        let to_s = self.end_s.min(self.onset_s + within_s);
        Ok(self.change(name)?.peak(self.onset_s, to_s))
    }

    /// How far left of its line at the pedal's movement a point of the car is.
    pub fn offset_m(&self, [ahead_m, left_m]: [f64; 2]) -> Result<Sampled, String> {
        let (sin, cos) = libm::sincos(self.signal("yaw_deg")?.at(self.onset_s).to_radians());
        let centre_m = (self.change("y_m")?).zip(&self.change("x_m")?, |y, x| cos * y - sin * x);
        Ok(centre_m.zip(&self.change("yaw_deg")?, |centre_m, yaw_deg| {
            let (sin, cos) = libm::sincos(yaw_deg.to_radians());
            centre_m + ahead_m * sin + left_m * cos
        }))
    }

    /// How wide a lane, centred on that line, must be to hold the body's sides at both axles.
    pub fn lane_need_m(&self, car: &Vehicle) -> Result<Sampled, String> {
        let mut need_m = self.speed_kph.map(|_| 0.0);
        for ahead_m in [car.cg_to_front_m, -car.cg_to_rear_m] {
            for side in [0.5, -0.5] {
                let corner = self.offset_m([ahead_m, side * car.width_m])?;
                need_m = need_m.zip(&corner, |need_m, offset_m| need_m.max(2.0 * offset_m.abs()));
            }
        }
        Ok(need_m)
    }

    /// The narrowest lane that holds the car throughout the stop.
    pub fn lane_width_m(&self, car: &Vehicle) -> Result<f64, String> {
        Ok(self.lane_need_m(car)?.peak(self.onset_s, self.end_s))
    }

    /// The gap between that line and the nearest tyre; negative once one has crossed it.
    pub fn line_gap_m(&self, car: &Vehicle) -> Result<Sampled, String> {
        let mut gap_m = self.speed_kph.map(|_| f64::INFINITY);
        for (ahead_m, track_m) in [
            (car.cg_to_front_m, car.track_front_m),
            (-car.cg_to_rear_m, car.track_rear_m),
        ] {
            for side in [1.0, -1.0] {
                let wheel = self.offset_m([ahead_m, side * track_m / 2.0])?;
                gap_m = gap_m.zip(&wheel, |gap_m, offset_m| {
                    gap_m.min(side * offset_m - HALF_TREAD_M)
                });
            }
        }
        Ok(gap_m)
    }

    /// The least of that gap during the stop.
    pub fn line_clearance_m(&self, car: &Vehicle) -> Result<f64, String> {
        let gap_m = self.line_gap_m(car)?;
        let during = gap_m.between(self.onset_s, self.end_s);
        Ok(during.fold(f64::INFINITY, |least_m, [_, gap_m]| least_m.min(gap_m)))
    }

    /// When the front left wheel reached another surface: the middle of the steepest change of
    /// `mu_fl`. Its level would not tell, as friction may wander far on one surface.
    pub fn crossing_s(&self) -> Result<f64, String> {
        let mu = self.signal("mu_fl")?;
        let rows = Vec::from_iter(mu.between(self.onset_s, self.end_s));
        let rises = Vec::from_iter(rows.array_windows().map(|[[_, from], [_, to]]| to - from));
        let steepest = (0..rises.len())
            .filter(|&row| rises[row].abs() > 0.0)
            .min_by(|&a, &b| rises[b].abs().total_cmp(&rises[a].abs()))
            .ok_or("the car never reached the other surface")?;
        // A log may spread the change over several rows.
        let is_part = |rise: &&f64| **rise / rises[steepest] > 0.5;
        let first = steepest - rises[..steepest].iter().rev().take_while(is_part).count();
        let last = steepest + rises[steepest..].iter().take_while(is_part).count();
        Ok(rows[first][0].midpoint(rows[last][0]))
    }
}

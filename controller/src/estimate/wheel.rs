//! One wheel's speed and tyre force, from its torque balance.
//!
//! `rim acceleration = rim_response · (force − pressure)`, where the tyre's force is expressed
//! as the brake pressure that would balance it. An error in pad friction or in the modelled
//! pressure shifts force and pressure alike, and so drops out of the slip control.

use crate::car::Axle;
use crate::io::{PERIOD_US, WheelSensor};
use crate::units::{Acceleration, Fix, Pressure, Ratio, Speed, TICKS_PER_S};

/// The observer's gains: it settles in about 20 ms, and tooth errors make 0.3 bar of noise.
const SPEED_GAIN: Ratio = Ratio::lit("0.6");
const FORCE_GAIN_PER_S: Ratio = Ratio::lit("46");
/// No wheel surprises the observer by more than this, and what its brake or tyre alone could do in
/// the time after.
const JUMP: Speed = Speed::lit("5");
const JUMP_TIME_S: Ratio = Ratio::lit("0.008");
/// Except from under this speed, where the teeth come late.
const CRAWLING: Speed = Speed::lit("4");
/// A ringing wheel may add its present acceleration, and this multiple of its recent mean.
const LATELY: i32 = 4;
/// A reading is carried forward by no more than this, since acceleration does not last.
const MAX_AGE_US: u32 = 15_000;
/// 50 ms: longer than half a period of a soft tyre's ringing.
const SMOOTHING: Ratio = Ratio::lit("0.1");
/// 0.25 s: longer than a change of road takes to pass.
const CALMING: Ratio = Ratio::lit("0.02");
/// Under this the teeth come too seldom to tell a turning wheel from a locked one.
const STOPPED: Speed = Speed::lit("0.7");

#[derive(Clone, Copy, Debug, Default)]
pub struct Wheel {
    /// Of the rim.
    pub speed: Speed,
    /// Of the rim.
    pub acceleration: Acceleration,
    /// The tyre's braking force, as the pressure that balances it.
    pub force: Pressure,
    /// `force`, smoothed.
    pub mean_force: Pressure,
    /// The speed at which the wheel would roll freely.
    pub ground: Speed,
    /// `ground` less `speed`: positive under braking.
    pub slip_speed: Speed,
    /// `slip_speed`, smoothed.
    pub mean_slip_speed: Speed,
    /// How far `force` has lately swung about `mean_force`: a rough road, or a wheel that rings.
    pub unrest: Pressure,
    /// The last reading, less what the observer expected.
    pub surprise: Speed,
    /// Whether no wheel could have given that reading.
    pub jumped: bool,
    /// Whether its sensor has failed, and all this is the opposite wheel's.
    pub borrowed: bool,
    last_edge_us: u32,
    /// Half the time over which the sensor's speed was averaged.
    half_window_us: u32,
    started: bool,
}

impl Wheel {
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn observe(
        &mut self,
        axle: &Axle,
        sensor: &WheelSensor,
        time_us: u32,
        pressure: Pressure,
    ) {
        if sensor.last_edge_us != self.last_edge_us {
            self.half_window_us = sensor.last_edge_us.wrapping_sub(self.last_edge_us) / 2;
            self.last_edge_us = sensor.last_edge_us;
        }
        if !self.started || self.speed < CRAWLING && sensor.speed > CRAWLING + JUMP {
            (self.speed, self.started) = (sensor.speed, true);
        }
        let age_us = time_us
            .wrapping_sub(self.last_edge_us)
            .saturating_add(self.half_window_us);
        let age_ticks = Fix::from_bits(((age_us.min(MAX_AGE_US) << 16) / PERIOD_US).cast_signed());

        let gained = (axle.rim_response * (self.force - pressure)).over_tick();
        // A brake holds a wheel but never reverses it.
        let trend = if self.speed + gained > Speed::ZERO {
            gained
        } else {
            Speed::ZERO
        };
        self.speed = (self.speed + gained).max(Speed::ZERO);
        // The reading corrects the state as it was then; the change of force has acted since.
        let age = Ratio(age_ticks);
        let mut surprise = sensor.speed - (self.speed - trend * age);
        let again = core::mem::take(&mut self.jumped);
        if surprise.abs() > JUMP {
            let ringing = (axle.rim_response * self.unrest * LATELY + self.acceleration.abs())
                .over(JUMP_TIME_S);
            let possible = JUMP
                + ringing
                + (axle.rim_response * pressure.max(self.mean_force)).over(JUMP_TIME_S);
            self.jumped =
                self.speed > CRAWLING && self.ground > CRAWLING * 2 && surprise.abs() > possible;
            // A single one is passed over.
            surprise = if self.jumped && !again {
                Speed::ZERO
            } else {
                surprise.limit(JUMP / 2 + ringing)
            };
        }
        self.surprise = surprise;
        let gain = SPEED_GAIN + FORCE_GAIN_PER_S / TICKS_PER_S * age;
        self.speed = (self.speed + surprise * gain).max(Speed::ZERO);
        self.force += axle.rim_effort * Acceleration((surprise * FORCE_GAIN_PER_S).0);
        if self.is_stopped() {
            // A locked wheel says only that the brake is the stronger.
            self.force = self.force.min(pressure).max(Pressure::ZERO);
        }
        self.acceleration = axle.rim_response * (self.force - pressure);
        self.mean_force.approach(self.force, SMOOTHING);
        self.unrest
            .approach((self.force - self.mean_force).abs(), CALMING);
    }

    #[inline]
    pub(super) fn compare(&mut self, ground: Speed) {
        self.ground = ground;
        self.slip_speed = ground - self.speed;
        self.mean_slip_speed.approach(self.slip_speed, SMOOTHING);
    }

    /// Carries the speed over a tick without a reading.
    pub fn coast(&mut self) {
        self.speed = (self.speed + self.acceleration.over_tick()).max(Speed::ZERO);
    }

    pub fn is_stopped(&self) -> bool {
        self.speed < STOPPED
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Calibration, Nameplate};

    #[test]
    fn force_follows_from_the_torque_balance() {
        let car = Calibration::new(&Nameplate::SEDAN, true, true).unwrap().car;
        // 60 bar against a tyre worth 50: 10 bar × 20 N·m/bar × 0.31 m / 1.2 kg·m².
        let rim_mps2 = -10.0 * 20.0 * 0.31 / 1.2;
        let mut wheel = Wheel::default();
        for tick in 1..60 {
            let time_us = tick * PERIOD_US;
            // The reading is the mean of the period that ended at the last edge.
            let mean_mps = 30.0 + rim_mps2 * (f64::from(tick) - 0.5) * 0.005;
            let speed = Speed(Fix::from_num(mean_mps));
            let sensor = WheelSensor {
                edge_count: tick,
                last_edge_us: time_us,
                speed,
            };
            wheel.observe(&car.axles[0], &sensor, time_us, Pressure::lit("60"));
        }
        assert!((wheel.force.0.to_num::<f64>() - 50.0).abs() < 0.05);
        assert!((wheel.speed.0.to_num::<f64>() - (30.0 + rim_mps2 * 59.0 * 0.005)).abs() < 0.01);
    }
}

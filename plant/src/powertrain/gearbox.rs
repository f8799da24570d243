//! Which gear is in, and how far the clutch is let in. These decisions are made car by car.

use super::{Gear, Motor, Powertrain, RADPS_PER_RPM};
use crate::Car;

/// After a shift the clutch is let in, gently at first, over this many times its length.
const ENGAGING_SHIFTS: f64 = 2.0;
/// An automatic gearbox keeps a gear for at least this long. A driver presses on through the gap
/// in torque, and any sooner that would kick it straight back down.
const LEAST_IN_GEAR_S: f64 = 2.0;
/// It shifts up at these shares of the way from idle to the limiter: released, and at full pedal.
const UPSHIFT: [f64; 2] = [0.3, 0.95];
/// It shifts down when the lower gear would turn at under this share of that speed.
const DOWNSHIFT: f64 = 0.75;

pub struct Gearbox {
    /// By gear, from reverse.
    ratios: Vec<f64>,
    /// What turns the wheels' rim speeds into the speed of the differential.
    radps_per_mps: [f64; 4],
    upshift_radps: [f64; 2],
    shift_s: f64,
    step_s: f64,
    /// From 1; 0 is neutral and −1 reverse. During a shift, the one to come.
    pub gear: i8,
    /// Time since the last shift ended; negative during one.
    in_gear_s: f64,
}

impl Gearbox {
    pub fn new(car: &Car, lever: Gear) -> Self {
        let given: &Powertrain = &car.vehicle.powertrain;
        let idle_rpm = match given.motor {
            Motor::Combustion => given.idle_rpm,
            _ => 0.0,
        };
        let top_gear = given.gear_ratios.len() as i8;
        let mut gearbox = Self {
            ratios: (-1..=top_gear).map(|gear| given.ratio(gear)).collect(),
            radps_per_mps: car
                .drive_shares()
                .map(|share| share / car.vehicle.wheel_radius_m),
            upshift_radps: UPSHIFT
                .map(|share| (idle_rpm + share * (given.top_rpm() - idle_rpm)) * RADPS_PER_RPM),
            shift_s: given.shift_s,
            step_s: car.step_s,
            gear: 0,
            in_gear_s: f64::INFINITY,
        };
        gearbox.gear = gearbox.wanted(lever, 0.0, [car.speed_mps as f32; 4]);
        gearbox
    }

    /// Takes one step.
    pub fn follow(&mut self, lever: Gear, accelerator: f32, rim_mps: [f32; 4]) {
        let wanted = self.wanted(lever, accelerator, rim_mps);
        if wanted == self.gear {
            self.in_gear_s += self.step_s;
        } else {
            (self.gear, self.in_gear_s) = (wanted, -self.shift_s);
        }
    }

    /// Engine speed over wheel speed.
    pub fn ratio(&self) -> f64 {
        self.ratio_of(self.gear)
    }

    /// From 0, with the clutch open, to 1.
    pub fn engagement(&self) -> f64 {
        if self.gear == 0 {
            return 0.0;
        }
        let engaging_s = (ENGAGING_SHIFTS * self.shift_s).max(self.step_s);
        let share = (self.in_gear_s / engaging_s).clamp(0.0, 1.0);
        share * share
    }

    pub fn is_shifting(&self) -> bool {
        self.gear != 0 && self.in_gear_s < 0.0
    }

    fn ratio_of(&self, gear: i8) -> f64 {
        self.ratios[(gear + 1) as usize]
    }

    fn wanted(&self, lever: Gear, accelerator: f32, rim_mps: [f32; 4]) -> i8 {
        let top_gear = self.ratios.len() as u8 - 2;
        match lever {
            Gear::Neutral => 0,
            Gear::Reverse => -1,
            Gear::Fixed(gear) => gear.clamp(1, top_gear) as i8,
            Gear::Automatic if self.gear > 0 && self.in_gear_s < LEAST_IN_GEAR_S => self.gear,
            Gear::Automatic => {
                let [fl, fr, rl, rr] =
                    [0, 1, 2, 3].map(|wheel| f64::from(rim_mps[wheel]) * self.radps_per_mps[wheel]);
                let [released, floored] = self.upshift_radps;
                let upshift_radps = released + (floored - released) * f64::from(accelerator);
                let is_under = |gear: i8, share: f64| {
                    ((fl + fr) + (rl + rr)) * self.ratio_of(gear) < share * upshift_radps
                };
                let lowest_under = |share| {
                    (1..top_gear as i8)
                        .find(|&gear| is_under(gear, share))
                        .unwrap_or(top_gear as i8)
                };
                if self.gear > 0 && is_under(self.gear, 1.0) {
                    lowest_under(DOWNSHIFT).min(self.gear)
                } else {
                    lowest_under(1.0)
                }
            }
        }
    }
}

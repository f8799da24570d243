//! The tables that act on the wheels without the brake pedal: accelerator, and torque per wheel.

use brakebench_plant::Input;
use brakebench_scenarios::{Driver, Profile};

pub struct Torques {
    accelerator_percent: Profile,
    brake_nm: [Profile; 4],
    drive_nm: [Profile; 4],
}

impl Torques {
    /// `None` if all of them are zero.
    pub fn new(driver: &Driver) -> Option<Self> {
        let per_wheel = driver.brake_nm().into_iter().chain(driver.drive_nm());
        let mut all = per_wheel.chain([&driver.accelerator_percent]);
        (!all.all(Profile::is_zero)).then(|| Self {
            accelerator_percent: driver.accelerator_percent.clone(),
            brake_nm: driver.brake_nm().map(Profile::clone),
            drive_nm: driver.drive_nm().map(Profile::clone),
        })
    }

    /// Adds their values at `time_s`.
    pub fn add_to(&self, input: &mut Input, time_s: f64) {
        input.accelerator += (self.accelerator_percent.at(time_s) / 100.0) as f32;
        for wheel in 0..4 {
            input.direct_brake_nm[wheel] += self.brake_nm[wheel].at(time_s) as f32;
            input.drive_nm[wheel] += self.drive_nm[wheel].at(time_s) as f32;
        }
    }
}

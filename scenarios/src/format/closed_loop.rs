//! Refuses two drivers for one control, and tasks that a driver cannot do.

use super::keys::Keys;
use crate::{Driver, Error, PathSpec, Route};

/// `keys` is the whole scenario.
pub(crate) fn check_drivers(driver: &Driver, keys: &Keys<'_>) -> Result<(), Error> {
    let first = |options: &[(bool, &'static str)]| {
        let (_, key) = options.iter().find(|(is_used, _)| *is_used)?;
        Some(*key)
    };
    let path = driver.path.as_ref().map(|_| "driver.path");
    let pace = first(&[
        (driver.lead.is_some(), "driver.lead"),
        (driver.target_speed_kph.is_some(), "driver.target_speed_kph"),
    ]);
    let course = first(&[(
        matches!(
            driver.path,
            Some(PathSpec {
                route: Route::Course { .. },
                ..
            })
        ),
        "driver.path.course",
    )]);
    let steering = first(&[
        (
            !driver.steering_wheel_deg.is_zero(),
            "driver.steering_wheel_deg",
        ),
        (driver.correct_steering, "driver.correct_steering"),
    ]);
    let pedals = first(&[
        (driver.hold_speed, "driver.hold_speed"),
        (!driver.brake_bar.is_zero(), "driver.brake_bar"),
        (
            !driver.accelerator_percent.is_zero(),
            "driver.accelerator_percent",
        ),
    ]);
    let end_of_holding = first(&[
        (driver.coast_from_s.is_some(), "driver.coast_from_s"),
        (
            driver.keep_throttle_from_s.is_some(),
            "driver.keep_throttle_from_s",
        ),
    ]);
    let not_holding = first(&[(!driver.hold_speed, "driver.hold_speed")]);
    let reversing = driver.speed_kph < 0.0 || driver.gear.0 == brakebench_plant::Gear::Reverse;
    let reverse = first(&[(reversing, "driver.speed_kph")]);
    let heading = first(&[(driver.heading_deg != 0.0, "driver.heading_deg")]);

    for (one, other, why) in [
        (path, steering, "both steer"),
        (pace, pedals, "both work the pedals"),
        (path.or(pace), reverse, "this driver goes forwards only"),
        (end_of_holding, not_holding, "no speed is being held"),
        (course, heading, "a course lies along x"),
    ] {
        if let (Some(one), Some(other)) = (one, other) {
            let cause = format!("`{one}` does not go with this `{other}`: {why}");
            return Err(keys.error(&[other, one], cause));
        }
    }
    Ok(())
}

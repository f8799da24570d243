//! The driver who keeps the initial line.

use brakebench_reference::Reference;
use brakebench_scenarios::{Overrides, load_one, vehicle_presets};
use brakebench_sim::exec::run_one;
use brakebench_sim::run::Run;

use crate::support::{assert_near, column};
use crate::{at, drive, peak};

#[test]
fn the_correcting_driver_settles_against_a_steady_pull() {
    let pulling = "duration_s = 9
        controller.esc = false
        driver = { correct_steering = true, brake_fr_nm = [[1, 0], [1.2, 400]] }";
    for vehicle in vehicle_presets() {
        for speed_kph in [70, 130] {
            let settings = [
                format!("vehicle.preset={vehicle}"),
                format!("driver.speed_kph={speed_kph}"),
            ];
            let outcome = drive(pulling, &[&settings[0], &settings[1]]);
            assert_eq!(at(&outcome, "steering_wheel_deg", 1.3), 0.0);
            let yaw_degps = column(&outcome, "yaw_rate_degps");
            let late_degps = peak(yaw_degps[7 * 200..].iter().copied());
            assert!(
                late_degps < 0.15 * peak(yaw_degps),
                "{settings:?}: {late_degps}"
            );
            assert_near(at(&outcome, "y_m", 8.9), 0.0, 0.1);
        }
    }
}

#[test]
fn the_correcting_driver_holds_the_line_on_split_friction_with_little_steering() {
    let split = load_one("abs/split-50", &Overrides::default()).unwrap();
    for vehicle in vehicle_presets() {
        let settings = [
            &format!("vehicle.preset={vehicle}"),
            "road.patch.left.mu=0.2",
        ];
        let outcome = run_one(
            &Reference,
            &Run::new(split.with(&settings).unwrap().scenario),
        );
        // Within what UN R13-H allows in the first 2 s, and well on its own side of the line.
        assert!(
            outcome.metric("steering_correction_deg").unwrap() < 120.0,
            "{vehicle}"
        );
        assert!(
            outcome.metric("lateral_deviation_m").unwrap() < 0.4,
            "{vehicle}"
        );
    }
}

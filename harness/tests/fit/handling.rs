//! Steering logs, through the standard rig's sensors with their offsets, gains and delays.

use brakebench_sim::ecu::OpenLoop;

use crate::support::{Desk, column, traced};
use crate::{FILES, Identification, logged};

const FRONT: &str = "cornering_stiffness_front_n_per_rad";
const REAR: &str = "cornering_stiffness_rear_n_per_rad";
const SENSORS: [&str; 5] = [
    "sensor.wheel_speed_rl_mps",
    "sensor.wheel_speed_rr_mps",
    "sensor.steering_wheel_deg",
    "sensor.yaw_rate_degps",
    "sensor.ay_mps2",
];
const SOFT_TYRES: &str = "vehicle.yaw_inertia_kgm2 = 3000\ntyre.coefficients.LKY = 0.7\n";

fn sweep(car: &str, speed_kph: u32, amplitude_deg: f64) -> String {
    format!(
        "{car}duration_s = 24\nseed = {speed_kph}
        driver.speed_kph = {speed_kph}
        driver.hold_speed = true
        driver.steering_wheel_deg = {{ shape = 'sweep', amplitude = {amplitude_deg:?}, duration_s = 22 }}"
    )
}

/// MF 5.2's `2·PKY1·LKY·Fz0·sin(2·atan(Fz/Fz0))`, for the axle of `sedan` opposite `arm_m`.
fn soft_stiffness(arm_m: f64) -> f64 {
    let load_n = 1450.0 * 9.81 * arm_m / 2.55 / 2.0;
    2.0 * 15.0 * 0.7 * 4000.0 * libm::sin(2.0 * libm::atan(load_n / 4000.0))
}

#[test]
fn sweeps_give_stiffnesses_and_inertia_and_the_files_repeat_another_manoeuvre() {
    let desk = Desk::new();
    for (name, speed_kph, amplitude_deg) in [("a", 60, 50.0), ("b", 110, 25.0), ("c", 85, 30.0)] {
        desk.write(
            &format!("{name}.csv"),
            logged(&sweep(SOFT_TYRES, speed_kph, amplitude_deg), &SENSORS),
        );
    }
    desk.expect(0, "fit a.csv b.csv --validate c.csv");
    let identification = Identification::read(&desk, "Handling");
    identification.recovers(&[
        (FRONT, soft_stiffness(1.5)),
        (REAR, soft_stiffness(1.05)),
        ("yaw_inertia_kgm2", 3000.0),
    ]);
    // The sensor's noise is 0.1 °/s.
    assert!(identification.held_out_errors("yaw_rate_degps")[0] < 0.15);

    let step = "duration_s = 4\ndriver.steering_wheel_deg = { shape = 'step', amplitude = 20 }\n";
    let written = desk
        .write("step.toml", step)
        .expect(0, &format!("show step.toml {FILES}"));
    let [real, fitted] = [format!("{SOFT_TYRES}{step}"), written.stdout]
        .map(|scenario| column(&traced(&OpenLoop, &scenario), "yaw_rate_degps"));
    let peak = real.iter().copied().fold(0.0, f64::max);
    assert!(
        real.iter()
            .zip(fitted)
            .all(|(real, fitted)| (real - fitted).abs() < 0.03 * peak)
    );
}

#[test]
fn wider_rear_tyres_are_found_and_keep_their_friction_peak() {
    let car = format!("{SOFT_TYRES}tyre.rear_grip = 1.2\ntyre.rear_stiffness = 1.6\n");
    let desk = Desk::new();
    desk.write("log.csv", logged(&sweep(&car, 90, 100.0), &SENSORS));
    desk.expect(0, "fit log.csv");
    Identification::read(&desk, "Handling").recovers(&[
        (FRONT, soft_stiffness(1.5)),
        (REAR, 1.6 * soft_stiffness(1.05)),
        ("PDY1", 1.0),
        ("rear_grip", 1.2),
        ("yaw_inertia_kgm2", 3000.0),
    ]);
    desk.expect(0, &format!("show abs/dry-100 {FILES}"))
        .says(&["magic-formula", "rear_grip = 1."]);
}

#[test]
fn a_fit_that_does_not_explain_the_held_out_log_fails() {
    let desk = Desk::new();
    // On snow the yaw rate saturates far below what the fitted car, or the prior, would show.
    for (name, road, amplitude_deg) in [("dry", "", 30.0), ("snow", "road.mu = 0.15\n", 60.0)] {
        let drive = sweep(&format!("{SOFT_TYRES}{road}"), 60, amplitude_deg);
        desk.write(&format!("{name}.csv"), logged(&drive, &SENSORS));
    }
    desk.expect(1, "fit dry.csv --validate snow.csv")
        .says(&["Do not trust this fit"]);

    // Nor does one pass whose validation had nothing to work on.
    desk.write(
        "parked.csv",
        logged("duration_s = 5\ndriver.speed_kph = 0", &SENSORS),
    );
    for option in ["--validate parked.csv", "--split-s 1000"] {
        desk.expect(1, &format!("fit dry.csv {option}"))
            .says(&["set aside"]);
    }
}
#[test]
fn a_linear_prior_stays_linear() {
    let car = format!("tyre = {{ model = 'linear', {FRONT} = 60000, {REAR} = 130000 }}\n");
    let desk = Desk::new();
    desk.write("log.csv", logged(&sweep(&car, 90, 40.0), &SENSORS));
    desk.expect(0, "fit log.csv --set tyre.model=linear --set tyre.mu=1.5");
    let identification = Identification::read(&desk, "Handling");
    identification.recovers(&[
        (FRONT, 60_000.0),
        (REAR, 130_000.0),
        ("yaw_inertia_kgm2", 2400.0),
    ]);
    for unseen in ["mu", "rear_grip"] {
        assert_eq!(
            identification.interval(unseen),
            None,
            "the tyres never slid"
        );
    }
}

#[test]
fn a_steady_circle_cannot_determine_the_inertia() {
    let circle = "duration_s = 20\ndriver = { speed_kph = 60, hold_speed = true, steering_wheel_deg = [[0, 0], [20, 40]] }";
    let desk = Desk::new();
    desk.write(
        "log.csv",
        logged(&format!("{SOFT_TYRES}{circle}"), &SENSORS),
    );
    desk.command("fit log.csv").output().unwrap();
    let identification = Identification::read(&desk, "Handling");
    assert_eq!(identification.interval("yaw_inertia_kgm2"), None);
    assert!(
        desk.read("brakebench-out/fit/vehicle.toml")
            .contains("yaw_inertia_kgm2 = 2400.0\n")
    );
}

#[test]
fn logs_that_cannot_be_fitted_say_why() {
    let desk = Desk::new();
    desk.write("straight.csv", logged(&sweep("", 90, 1.0), &SENSORS));
    desk.expect(1, "fit straight.csv")
        .says(&["`yaw_rate_degps` varies by only", "--only coast-down"]);
    (desk.expect(2, "fit straight.csv --validate ./straight.csv")).says(&["cannot validate"]);
    (desk.expect(2, "fit straight.csv ./straight.csv")).says(&["twice"]);
    (desk.expect(2, "fit straight.csv --seed 2")).says(&["--seed"]);

    let map = "[signals]
        vx_mps = 'wheel_speed_rl_mps'
        steering_wheel_deg = 'steering_wheel_deg'
        yaw_rate_degps = { column = 'yaw_rate_degps', sign = -1 }";
    desk.write("log.csv", logged(&sweep("", 90, 30.0), &SENSORS))
        .write("map.toml", map);
    desk.expect(1, "fit log.csv --map map.toml --set step_ms=5")
        .says(&["check signs"]);
}

#[test]
fn a_table_of_forces_keeps_the_fitted_car_and_names_what_it_changes() {
    let desk = Desk::new();
    desk.write("log.csv", logged(&sweep(SOFT_TYRES, 60, 50.0), &SENSORS));
    desk.write("rig.csv", crate::tyre::table(&[5000.0]))
        .expect(0, "fit log.csv");
    let car = desk.read("brakebench-out/fit/vehicle.toml");
    (desk.expect(0, "fit --forces rig.csv")).says(&[
        "Carried over from the earlier fit",
        "yaw_inertia_kgm2",
        &format!("{FRONT} from"),
    ]);
    assert_eq!(desk.read("brakebench-out/fit/vehicle.toml"), car);
    // The table has 0.9 at 5000 N, a quarter above the nominal load of the car's tyre.
    Identification::read(&desk, "Tyre forces").recovers(&[("PDY1", 0.9 + 0.12 / 4.0)]);
}

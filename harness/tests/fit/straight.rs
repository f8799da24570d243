//! Coast-down and drive.

use crate::support::{Desk, assert_close, scenario};
use crate::{Identification, logged, noise};

pub const DRAG_AREA_M2: f64 = 0.85;
const ROLLING: f64 = 0.016;

/// `sedan` coasting, by the closed solution of `m·v′ = −k·v² − F`, logged at 20 Hz.
pub fn coast_down(from_mps: f64, duration_s: u32, mut error_mps: impl FnMut() -> f64) -> String {
    let (k, force_n): (f64, f64) = (0.6 * DRAG_AREA_M2, ROLLING * 1450.0 * 9.81);
    let (mass_kg, even_mps) = (1450.0 + 4.0 * 1.2 / (0.31 * 0.31), (force_n / k).sqrt());
    let rows = (0..=20 * duration_s).map(|row| {
        let time_s = f64::from(row) / 20.0;
        let angle = libm::atan(from_mps / even_mps) - time_s * (k * force_n).sqrt() / mass_kg;
        let speed_mps = even_mps * libm::tan(angle.max(0.0)) + error_mps();
        format!("{time_s},{speed_mps:.4},0\n")
    });
    "time_s,vx_mps,gear\n".to_owned() + &String::from_iter(rows)
}

#[test]
fn a_coast_down_to_rest_with_a_dropout_gives_drag_and_rolling_resistance() {
    let (desk, mut error) = (Desk::new(), noise(1, 0.0));
    let log = coast_down(36.0, 170, || 0.03 * error());
    let lines = Vec::from_iter(log.lines());
    desk.write(
        "log.csv",
        [&lines[..500], &lines[600..]].concat().join("\n"),
    );
    desk.expect(0, "fit log.csv")
        .says(&["has no `steering_wheel_deg`"]);
    let identification = Identification::read(&desk, "Coast-down");
    identification.recovers(&[
        ("drag_area_m2", DRAG_AREA_M2),
        ("rolling_resistance", ROLLING),
    ]);
    // Nothing but the noise is left.
    assert!(identification.held_out_errors("vx_mps")[1] < 0.03);
}

#[test]
fn a_narrow_range_of_speed_cannot_tell_drag_from_rolling_resistance() {
    let (desk, mut error) = (Desk::new(), noise(2, 0.5));
    desk.write("log.csv", coast_down(22.0, 8, || 0.05 * error()));
    (desk.expect(1, "fit log.csv")).says(&["not determined; prior kept", "determines nothing"]);
    let written = format!(
        "[vehicle]\n{}",
        desk.read("brakebench-out/fit/vehicle.toml")
    );
    let written = written.replace("\n[", "\n[vehicle.");
    assert_eq!(scenario(&written).vehicle, scenario("").vehicle);
}

/// The error lasts for 2.5 s, or 50 samples, so textbook intervals would be several times too narrow.
#[test]
fn intervals_hold_the_truth_when_errors_persist() {
    const LOGS: u32 = 20;
    let (desk, mut held) = (Desk::new(), 0);
    for seed in 0..LOGS {
        let mut error = noise(seed, 0.98);
        desk.write("log.csv", coast_down(36.0, 100, || 0.04 * error()));
        desk.expect(0, "fit log.csv --set step_ms=5");
        let identification = Identification::read(&desk, "Coast-down");
        for (name, truth) in [
            ("drag_area_m2", DRAG_AREA_M2),
            ("rolling_resistance", ROLLING),
        ] {
            let [from, to] = identification.interval(name).unwrap();
            held += u32::from((from..=to).contains(&truth));
        }
    }
    // At 95 %, more than three misses in twenty happen once in sixty times.
    assert!(held >= 2 * (LOGS - 3), "{held}");
}

#[test]
fn steps_of_the_accelerator_give_torque_and_its_lags() {
    let pedal = (0..24_u32).map(|step| {
        let (start_s, percent) = (
            2.0 * f64::from(step),
            [100, 0, 55, 0, 0, 90, 20, 0][step as usize % 8],
        );
        format!(
            "[{}, {percent}], [{}, {percent}],",
            start_s + 0.05,
            start_s + 2.0
        )
    });
    let car = format!(
        "duration_s = 48
        [vehicle.powertrain]
        torque_nm = [[800, 150], [2000, 250], [5000, 250], [6500, 200]]
        clutch_nm = 375
        overrun_nm = 70
        torque_lag_ms = 150
        turbo_share = 0.4
        turbo_lag_ms = 900
        [driver]
        speed_kph = 70
        gear = 4
        accelerator_percent = [{}]",
        String::from_iter(pedal)
    );
    let wheels = ["sensor.wheel_speed_rl_mps", "sensor.wheel_speed_rr_mps"];
    let others = ["sensor.ax_mps2", "accelerator_percent", "gear"];
    let desk = Desk::new();
    desk.write("log.csv", logged(&car, &[&wheels[..], &others].concat()));
    desk.expect(0, "fit log.csv");
    let identification = Identification::read(&desk, "Drive");
    identification.recovers(&[
        ("peak_torque_nm", 250.0),
        ("overrun_nm", 70.0),
        ("torque_lag_ms", 150.0),
    ]);
    for (name, truth) in [("turbo_share", 0.4), ("turbo_lag_ms", 900.0)] {
        let [from, to] = identification.interval(name).unwrap();
        assert!((from..=to).contains(&truth), "{:#}", identification.0);
    }
    let shown = desk
        .expect(0, &format!("show abs/dry-100 {}", crate::FILES))
        .stdout;
    assert_close(scenario(&shown).vehicle.powertrain.peak_nm(), 250.0, 3.0);
}

#[test]
fn an_assumed_unit_is_shown() {
    let desk = Desk::new();
    desk.write(
        "log.csv",
        coast_down(36.0, 170, || 0.0).replacen("vx_mps", "v", 1),
    );
    desk.write("map.toml", "[signals]\nvx_mps = 'v'\ngear = 'gear'");
    desk.expect(0, "fit log.csv --map map.toml")
        .says(&["Warning: ", "m/s"]);
    assert!(desk.read("brakebench-out/fit/fit.svg").contains("Warning"));
}

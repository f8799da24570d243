//! Sensors against the figures of the standard rig.

use std::f64::consts::TAU;

use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::Outcome;

use crate::support::*;

const COASTING: &str = "vehicle = { drag_area_m2 = 0, rolling_resistance = 0 }\n";
const PITCH_M: f64 = TAU * 0.31 / 48.0;

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (
        mean,
        (values
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum::<f64>()
            / values.len() as f64)
            .sqrt(),
    )
}

#[test]
fn noise_has_its_deviation_and_offsets_fill_their_bounds() {
    let outcome = traced(&OpenLoop, &format!("{COASTING}sensors.noise_scale = 2"));
    for (name, deviation) in [
        ("yaw_rate_degps", 0.1),
        ("ax_mps2", 0.15),
        ("ay_mps2", 0.15),
        ("master_pressure_bar", 0.3),
    ] {
        assert_close(
            mean_and_deviation(&column(&outcome, &format!("sensor.{name}"))).1,
            2.0 * deviation,
            5.0,
        );
    }
    let runs: Vec<Outcome> = (0..100)
        .map(|seed| {
            traced(
                &OpenLoop,
                &format!("{COASTING}seed = {seed}\nduration_s = 0.01\nsensors.noise_scale = 0"),
            )
        })
        .collect();
    for (name, bound) in [
        ("yaw_rate_degps", 1.0),
        ("ax_mps2", 0.25),
        ("steering_wheel_deg", 2.0),
    ] {
        let offsets: Vec<f64> = runs
            .iter()
            .map(|run| column(run, &format!("sensor.{name}"))[0] / bound)
            .collect();
        assert!(offsets.iter().all(|offset| offset.abs() <= 1.0));
        assert_close(mean_and_deviation(&offsets).1, 1.0 / 3.0_f64.sqrt(), 15.0);
    }
}

#[test]
fn a_message_is_sampled_on_its_period_and_arrives_after_its_latency() {
    for (period_ms, latency_ms) in [(10.0, 10.0), (7.0, 2.5), (0.0, 3.3), (2.0, 0.0)] {
        let ramp = "duration_s = 0.5\ndriver.steering_wheel_deg = [[0, 0], [1, 1000]]\nsensors.preset = 'ideal'";
        let outcome = traced(
            &OpenLoop,
            &format!(
                "{ramp}\nsensors.steering_wheel = {{ period_ms = {period_ms}, latency_ms = {latency_ms} }}"
            ),
        );
        // The angle in degrees is the time of the sample in milliseconds.
        for (row, angle_deg) in column(&outcome, "sensor.steering_wheel_deg")
            .into_iter()
            .enumerate()
        {
            let latest_ms: f64 = 5.0 * row as f64 - latency_ms;
            let sampled_ms = if period_ms > 0.0 {
                (latest_ms / period_ms).floor() * period_ms
            } else {
                latest_ms
            };
            assert!(
                (angle_deg - sampled_ms.max(0.0)).abs() < 1e-9,
                "row {row} of {period_ms}, {latency_ms}"
            );
        }
    }
}

#[test]
fn ideal_sensors_read_the_truth_and_accelerometers_feel_the_grade() {
    let outcome = traced(
        &OpenLoop,
        "sensors.preset = 'ideal'\nroad.grade_percent = 10\ndriver.brake_bar = 30",
    );
    let sine = 0.1 / 1.01_f64.sqrt();
    for (sensed, truth) in column(&outcome, "sensor.ax_mps2")
        .iter()
        .zip(column(&outcome, "ax_mps2"))
    {
        assert!((sensed - truth - 9.81 * sine).abs() < 1e-5);
    }
    assert_eq!(
        column(&outcome, "sensor.wheel_speed_rl_mps"),
        column(&outcome, "wheel_speed_rl_mps")
    );
}

#[test]
fn edges_count_the_distance_in_either_direction_from_the_first_tick() {
    for speed_kph in [100.0_f64, 3.0, -20.0] {
        let outcome = traced(
            &OpenLoop,
            &format!(
                "{COASTING}duration_s = 2\ndriver.speed_kph = {speed_kph}\nsensors.wheel_speed.tooth_error_percent = 0"
            ),
        );
        let (speed_mps, counts) = (
            speed_kph.abs() / 3.6,
            column(&outcome, "sensor.edge_count_fr"),
        );
        assert!((counts[400] - counts[0] - 2.0 * speed_mps / PITCH_M).abs() < 1.0);
        for speed in column(&outcome, "sensor.wheel_speed_fr_mps") {
            // One microsecond in about four milliseconds.
            assert_close(speed, speed_mps, 0.03);
        }
    }
}

#[test]
fn tooth_errors_repeat_every_turn_with_their_deviation() {
    // One edge in four ticks, so that each speed is of a single pitch.
    let speed_kph = PITCH_M / 0.02 * 3.6;
    let outcome = traced(
        &OpenLoop,
        &format!("{COASTING}duration_s = 3\ndriver.speed_kph = {speed_kph}"),
    );
    let mut errors = Vec::new();
    for wheel in ["fl", "fr", "rl", "rr"] {
        let mut edges_us = column(&outcome, &format!("sensor.last_edge_{wheel}_us"));
        edges_us.dedup();
        assert!(
            (1..50)
                .all(|edge| (edges_us[edge + 48] - edges_us[edge] - 48.0 * 20_000.0).abs() <= 1.0)
        );
        errors.extend(
            edges_us[1..50]
                .windows(2)
                .map(|pair| (pair[1] - pair[0]) / 20_000.0 - 1.0),
        );
    }
    assert_close(mean_and_deviation(&errors).1, 0.003 * 2.0_f64.sqrt(), 15.0);
}

#[test]
fn a_locked_wheel_reads_one_pitch_over_the_time_since_its_last_edge() {
    let outcome = traced(&OpenLoop, FULL_PEDAL);
    let at_three_seconds = |name| column(&outcome, name)[600];
    let waited_s =
        (at_three_seconds("sensor.time_us") - at_three_seconds("sensor.last_edge_fl_us")) / 1e6;
    assert!(waited_s > 1.5);
    assert_close(
        at_three_seconds("sensor.wheel_speed_fl_mps"),
        PITCH_M / waited_s,
        1e-6,
    );
}

#[test]
fn one_sensors_settings_and_the_heading_leave_the_others_alone() {
    let turning = "duration_s = 1\ndriver.steering_wheel_deg = 30\n";
    let [plain, changed] = [
        "",
        "driver.heading_deg = 123\nsensors.ax = { noise_mps2 = 0, period_ms = 20 }",
    ]
    .map(|more| traced(&OpenLoop, &format!("{turning}{more}")));
    for name in [
        "sensor.ay_mps2",
        "sensor.yaw_rate_degps",
        "sensor.master_pressure_bar",
        "sensor.wheel_speed_rr_mps",
    ] {
        assert_eq!(column(&plain, name), column(&changed, name));
    }
}

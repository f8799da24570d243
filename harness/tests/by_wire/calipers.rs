//! Electromechanical calipers. A front one of the sedan gives 20 N·m for each 200 N.

use std::f64::consts::TAU;

use brakebench_interface::Command;
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec::{run_all, run_one};
use brakebench_sim::run::Run;

use crate::*;

const FORCE: &str = "clamp_force_fl_n";

#[test]
fn a_large_step_crosses_the_clearance_and_climbs_at_the_spindles_speed_to_the_limit() {
    let outcome = run(&[CALIPERS, EXACT, PARKED], |_, _| torque(9000.0));
    // The dead time, 0.3 mm at 7.5 mm/s, and the motor's own time constant 1 / (√2·2π·15 Hz).
    assert_near(first_ms_above(&outcome, FORCE, 0.0), 5.0 + 40.0 + 7.5, 1.5);
    let force_n = column(&outcome, FORCE);
    assert_close((force_n[120] - force_n[80]) / 0.04, 48e6 * 0.0075, 0.5);
    assert_close(force_n.into_iter().fold(0.0, f64::max), 36_000.0, 0.01);
    assert_close(last(&outcome, "clamp_force_rr_n"), 18_000.0, 0.01);
}

#[test]
fn a_small_demand_passes_a_butterworth_filter_of_the_stated_bandwidth() {
    for hz in [4.0_f64, 15.0, 30.0] {
        let wave =
            move |time_s: f64, _: &Sensed| torque(1000.0 + 50.0 * libm::sin(TAU * hz * time_s));
        let force_n = column(&run(&[CALIPERS, EXACT, PARKED], wave), FORCE);
        let peak_n = force_n[500..].iter().fold(0.0_f64, |most, &n| most.max(n));
        let ratio = hz / 15.0;
        assert_close(
            peak_n - 10_000.0,
            500.0 / (1.0 + ratio * ratio * ratio * ratio).sqrt(),
            1.5,
        );
    }
}

#[test]
fn the_torque_slows_the_car_and_heats_the_discs() {
    let car = "duration_s = 2\nvehicle = { drag_area_m2 = 0, rolling_resistance = 0 }\ndriver.speed_kph = 100\n";
    for (deviation, share) in [("", 1.0), ("deviation.pad_friction = 0.5", 0.5)] {
        let discs = "actuator.disc_front_kg = 8\n";
        let outcome = run(&[CALIPERS, EXACT, car, discs, deviation], |_, _| {
            torque(300.0)
        });
        let (force_n, mass_kg) = (share * 300.0 / 0.31, 1450.0 + 4.0 * 1.2 / (0.31 * 0.31));
        assert_close(last(&outcome, "ax_mps2"), -4.0 * force_n / mass_kg, 0.5);
        // The clearance and the wheel's slip take a few per cent of the work.
        let heat_j = 0.9 * force_n * last(&outcome, "distance_m");
        assert_close(
            last(&outcome, "disc_temperature_fl_c") - 20.0,
            0.96 * heat_j / (8.0 * 500.0),
            3.0,
        );
    }
}

#[test]
fn with_no_command_the_pedal_asks_for_what_a_hydraulic_brake_would_give() {
    let pedal = "duration_s = 1\ndriver.brake_bar = 41\n";
    let outcome = passive(&[CALIPERS, EXACT, pedal]);
    assert_eq!(last(&outcome, "sensor.brake_request_rl_nm"), 40.0 * 6.5);
    assert_close(last(&outcome, FORCE), 40.0 * 200.0, 0.01);
    assert_eq!(last(&outcome, "intervention"), 0.0);
    for kind in [CALIPERS, ONE_BOX] {
        let [wired, plain] =
            [kind, ""].map(|kind| last(&passive(&[kind, EXACT, pedal]), "ax_mps2"));
        assert_close(wired, plain, 0.5);
        // By wire, the pedal's sensor is all that the brakes know of it.
        let dropout = "fault = [{ kind = 'dropout', target = 'master_pressure' }]";
        assert!(last(&passive(&[kind, EXACT, pedal, dropout]), "ax_mps2") > -0.5);
    }
}

#[test]
fn a_caliper_holds_what_its_sensor_reads() {
    let fault = |keys| format!("fault = [{{ target = 'clamp_force_fl', {keys} }}]");
    for (error, true_n) in [
        ("sensors.clamp_force.bias_n = 500".into(), 9500.0),
        (fault("kind = 'gain', factor = 1.25"), 8000.0),
        (fault("kind = 'bias', size_n = -2000"), 12_000.0),
    ] {
        let outcome = run(&[CALIPERS, EXACT, PARKED, &error], |_, _| torque(1000.0));
        assert_close(last(&outcome, FORCE), true_n, 0.1);
        assert_close(last(&outcome, "sensor.clamp_force_fl_n"), 10_000.0, 0.1);
    }
    let blind = run(
        &[CALIPERS, EXACT, PARKED, &fault("kind = 'dropout'")],
        |_, _| torque(1000.0),
    );
    assert_close(last(&blind, FORCE), 36_000.0, 0.1);
}

#[test]
fn each_fault_strikes_its_own_caliper() {
    let doubling = |time_s, _: &Sensed| torque(if time_s < 0.5 { 1000.0 } else { 2000.0 });
    let with = |keys| {
        let fault = format!("fault = [{{ target = 'caliper_fl', at_s = 0.4, {keys} }}]");
        let outcome = run(&[CALIPERS, EXACT, PARKED, &fault], doubling);
        assert_close(last(&outcome, "clamp_force_fr_n"), 20_000.0, 0.01);
        column(&outcome, FORCE)
    };
    assert_close(with("kind = 'stuck-caliper'")[1000], 10_000.0, 0.01);
    assert_eq!(with("kind = 'dead-caliper'")[500..], [0.0; 501]);
    let slow_n = with("kind = 'slow-caliper', factor = 0.1");
    assert_close((slow_n[700] - slow_n[600]) / 0.1, 0.1 * 48e6 * 0.0075, 0.5);
}

#[test]
fn a_command_that_the_brakes_cannot_take_is_an_error() {
    let passive = Command::PASSIVE;
    for (kind, command, words) in [
        (CALIPERS, torque(-1.0), "`brake_torque_nm` of fl to -1"),
        (CALIPERS, torque(f64::NAN), "not a finite torque"),
        (
            CALIPERS,
            Command {
                pump_on: true,
                ..passive
            },
            "have none",
        ),
        (
            ONE_BOX,
            Command {
                isolation_shut: [true; 2],
                ..passive
            },
            "isolation valve",
        ),
        (
            ONE_BOX,
            Command {
                plunger_bar: Some(f64::NAN),
                ..passive
            },
            "not finite",
        ),
        (
            "",
            Command {
                plunger_bar: Some(9.0),
                ..passive
            },
            "not `one-box`",
        ),
        ("", torque(9.0), "the car has valves"),
    ] {
        let outcome = try_run(&[kind, PARKED], move |_, _| command);
        let error = outcome.error().unwrap();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn cars_give_equal_bits_alone_and_in_lanes() {
    let car = "duration_s = 0.7\nvehicle.preset = 'electric'\ndriver.gear = 'auto'\n";
    let runs = [CALIPERS, ONE_BOX].map(|kind| {
        (1..=9).map(move |number| {
            let own = format!(
                "seed = {number}\ndriver.brake_bar = {number}0\nvehicle.powertrain.battery.charge_percent = 9{number}"
            );
            Run::new(scenario(&[kind, car, &own].concat()))
        })
    });
    let runs = Vec::from_iter(runs.into_iter().flatten());
    for (run, outcome) in runs.iter().zip(run_all(&OpenLoop, &runs)) {
        assert_eq!(outcome.trace_hash, run_one(&OpenLoop, run).trace_hash);
    }
}

#[test]
fn every_model_and_step_settles_at_the_pedals_request() {
    for rig in [
        "model = 'quarter-car'",
        "model = 'full'",
        "step_ms = 5",
        "actuator.preset = 'ideal'\nactuator.threshold_bar = 1",
        "integrator = 'runge-kutta'",
    ] {
        for (kind, name, value) in [
            (CALIPERS, FORCE, 8000.0),
            (ONE_BOX, "pressure_fl_bar", 41.0),
        ] {
            let outcome = traced(
                &OpenLoop,
                &[kind, EXACT, PARKED, "driver.brake_bar = 41\n", rig].concat(),
            );
            for &found in &column(&outcome, name)[100..] {
                assert_close(found, value, 0.5);
            }
        }
    }
}

//! The battery's limit on the motors' braking.

use brakebench_interface::Command;

use crate::*;

const CAR: &str =
    "duration_s = 1\nvehicle.preset = 'electric'\ndriver = { speed_kph = 100, gear = 'auto' }\n";

fn hardest(keys: &str) -> Outcome {
    let asking = |_, _: &Sensed| Command {
        lower_drive: true,
        drive_max_nm: [-5000.0; 4],
        ..Command::PASSIVE
    };
    run(&[CALIPERS, EXACT, CAR, keys], asking)
}

/// What reaches the motors of the wheels' power, through gears that pass 96 %.
fn charging_kw(outcome: &Outcome, signal: &str) -> f64 {
    let radius_m = scenario(CAR).vehicle.wheel_radius_m;
    let power_w = ["fl", "fr", "rl", "rr"].map(|wheel| {
        let radps = last(outcome, &format!("wheel_speed_{wheel}_mps")) / radius_m;
        last(outcome, &format!("sensor.{signal}_{wheel}_nm")).abs() * radps
    });
    0.96 * power_w.iter().sum::<f64>() / 1e3
}

#[test]
fn the_battery_takes_its_power_until_it_tapers_to_nothing() {
    for motor in ["electric-per-wheel", "electric"] {
        for (percent, kw) in [(50, 60.0), (90, 30.0), (100, 0.0)] {
            let outcome = hardest(&format!(
                "vehicle.powertrain = {{ motor = '{motor}', battery = {{ max_charging_kw = 60, charge_percent = {percent} }} }}"
            ));
            assert_near(charging_kw(&outcome, "drive_torque"), kw, 0.6);
            assert_near(charging_kw(&outcome, "regeneration_limit"), kw, 0.6);
        }
    }
}

#[test]
fn its_charge_grows_by_the_energy_that_it_takes() {
    let outcome =
        hardest("vehicle.powertrain.battery = { max_charging_kw = 36, capacity_kwh = 1 }");
    let percent = column(&outcome, "charge_percent");
    // 36 kW for half a second are 0.005 kWh.
    assert_close(percent[1000] - percent[500], 0.5, 1.0);
}

#[test]
fn a_full_battery_also_takes_away_the_braking_of_a_lifted_accelerator() {
    let coasting = |keys| last(&passive(&[CAR, keys]), "sensor.drive_torque_rl_nm");
    assert!(coasting("vehicle.powertrain.battery.charge_percent = 50") < -100.0);
    assert_near(
        coasting("vehicle.powertrain.battery.charge_percent = 100"),
        0.0,
        0.01,
    );
}

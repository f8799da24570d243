//! Torques from C and from an FMU, and the example that brakes by wire.

use brakebench_sim::run::Outcome;

use crate::probe_fmu::Probe;
use crate::support::{Desk, assert_close, column, traced};
use crate::{Source, isolated};

const EXAMPLE: &str = include_str!("../../../examples/by-wire/controller.c");
const CALIPERS: &str = "--set actuator.kind=electromechanical";
const COASTING: &str = "duration_s = 1.5\nsensors.preset = 'ideal'\nvehicle = { drag_area_m2 = 0, rolling_resistance = 0 }\n";

fn last(outcome: &Outcome, name: &str) -> f64 {
    column(outcome, name).pop().unwrap()
}

#[test]
fn torques_and_pressures_suit_every_kind_of_brakes() {
    // 400 and 130 N·m are 20 bar beyond the threshold.
    for (commands, step) in [
        ("TORQUES", "out->brake_torque_nm[i] = i < 2 ? 400 : 130"),
        ("PRESSURES", "out->pressure_bar[i] = 21"),
    ] {
        let (desk, describe) = (Desk::new(), format!("d.commands = BRAKEBENCH_{commands}"));
        let software = Source {
            describe: &describe,
            step: &format!("for (int i = 0; i < 4; i++) {step}"),
            ..Source::default()
        }
        .load(&desk);
        // A hydraulic brake has 5 % of hysteresis, and its servo no sensor.
        for (kind, percent) in [("pump", 8.0), ("one-box", 1.0), ("electromechanical", 0.5)] {
            let outcome = traced(&software, &format!("{COASTING}actuator.kind = '{kind}'"));
            let mass_kg = 1450.0 + 4.0 * 1.2 / (0.31 * 0.31);
            assert_close(
                last(&outcome, "ax_mps2"),
                -2.0 * 530.0 / 0.31 / mass_kg,
                percent,
            );
        }
    }
}

#[test]
fn unequal_pressures_are_reached_on_a_one_box_unit_with_the_pedal_up_or_down() {
    let desk = Desk::new();
    let software = Source {
        describe: "d.commands = BRAKEBENCH_PRESSURES",
        step: "for (int i = 0; i < 4; i++) out->pressure_bar[i] = ticks < 20 ? 0 : i < 2 ? 30 : 50 - 10 * i",
        ..Source::default()
    }
    .load(&desk);
    for preset in ["production", "ideal"] {
        for pedal in ["0", "[[0.1, 0], [0.25, 180]]"] {
            let keys = format!(
                "duration_s = 1\nactuator = {{ kind = 'one-box', preset = '{preset}' }}\ndriver.brake_bar = {pedal}"
            );
            let outcome = traced(&software, &keys);
            for (wheel, bar) in [("fl", 30.0), ("rl", 30.0), ("rr", 20.0)] {
                assert_close(last(&outcome, &format!("pressure_{wheel}_bar")), bar, 5.0);
            }
        }
    }
}

#[test]
fn a_failed_circuit_of_electromechanical_brakes_is_two_dead_calipers() {
    let desk = Desk::new();
    desk.build("wire", EXAMPLE);
    let distance_m = |name| {
        desk.expect(
            0,
            &format!("run fmvss135/{name}-unladen --controller wire.so {CALIPERS} --trace none"),
        );
        desk.results()[0]["metrics"]["stopping_distance_m"]
            .as_f64()
            .unwrap()
    };
    // One diagonal carries half of the car.
    assert!(distance_m("circuit-failed") > 1.5 * distance_m("cold"));
}

#[test]
fn a_stop_is_measured_from_the_request_and_not_from_pads_that_only_touch() {
    let desk = Desk::new();
    let software = Source {
        describe: "d.commands = BRAKEBENCH_TORQUES",
        step: "for (int i = 0; i < 4; i++) out->brake_torque_nm[i] = ticks >= 200 && i < 2 ? 800 : 0.1",
        ..Source::default()
    }
    .load(&desk);
    let keys = COASTING.replace("1.5", "7")
        + "driver.speed_kph = 54\nactuator = { kind = 'electromechanical', preset = 'ideal' }";
    let mps2 = 2.0 * 800.0 / 0.31 / (1450.0 + 4.0 * 1.2 / (0.31 * 0.31));
    let distance_m = traced(&software, &keys).metric("stopping_distance_m");
    assert_close(distance_m.unwrap(), 15.0 * 15.0 / (2.0 * mps2), 2.0);
}

#[test]
fn an_fmu_commands_torques_from_the_request_and_reads_the_clamp_forces() {
    let desk = Probe {
        version: 3,
        variables: "input Float64 brake_request_fl_nm 1\ninput Float64 clamp_force_fl_n 2\n\
                    output Float64 request_fl_nm 3\noutput Float64 felt 4",
        step: "v[3][0] = v[1][0] / 2; v[4][0] = v[2][0];",
        ..Probe::default()
    }
    .desk();
    desk.expect(
        0,
        &format!("run stop.toml --controller probe.fmu {CALIPERS} --set sensors.preset=ideal"),
    );
    let trace = desk.read("brakebench-out/stop/trace.csv");
    let [names, values] =
        [trace.lines().next(), trace.lines().last()].map(|line| line.unwrap().split(','));
    let row = std::collections::HashMap::<_, _>::from_iter(names.zip(values));
    let value = |name| row[name].parse().unwrap();
    assert_close(value("controller.felt"), 149.0 * 200.0 / 2.0, 0.1);
    assert_close(value("clamp_force_fr_n"), 149.0 * 200.0, 0.1);
}

#[test]
fn the_example_passes_the_abs_group_and_its_trace_replays() {
    let desk = Desk::new();
    desk.build("wire", EXAMPLE);
    let printed = desk.expect(
        0,
        &format!("run abs --controller wire.so {CALIPERS} --trace none"),
    );
    printed.says(&["41 pass", "3 not applicable"]);

    desk.write(
        "wet.toml",
        "extends = 'abs/wet-80'\nactuator.kind = 'electromechanical'",
    );
    desk.expect(0, "run wet.toml --controller wire.so");
    let hash = desk.results()[0]["trace_hash"].clone();
    desk.write("log.csv", desk.read("brakebench-out/wet/trace.csv"));
    desk.expect(0, "replay log.csv --scenario wet.toml --controller wire.so");
    assert_eq!(desk.results()[0]["trace_hash"], hash);
}

#[test]
fn the_example_blends_a_gentle_stop_alike_with_any_battery() {
    let desk = Desk::new();
    let software = isolated(&desk.build("wire", EXAMPLE).path("wire.so"));
    let [empty, full] = [50, 100].map(|percent| {
        let keys = format!(
            "duration_s = 2\nactuator.kind = 'electromechanical'\nvehicle.preset = 'electric'\n\
             vehicle.powertrain = {{ overrun_nm = 0, battery.charge_percent = {percent} }}\n\
             driver = {{ speed_kph = 60, gear = 'auto', brake_bar = [[0.5, 0], [0.7, 11]] }}\nsensors.preset = 'ideal'"
        );
        traced(&software, &keys)
    });
    assert_close(last(&empty, "ax_mps2"), last(&full, "ax_mps2"), 2.0);
    // 10 bar beyond the threshold are 2000 N.
    assert_close(last(&full, "clamp_force_fl_n"), 2000.0, 1.0);
    assert!(last(&empty, "clamp_force_fl_n") < 100.0 && last(&empty, "charge_percent") > 50.0);
}

//! Aliases and structured names.

use crate::fmu::{RUN, assert_follows};
use crate::probe_fmu::Probe;
use crate::support::Desk;

#[track_caller]
fn assert_stays(desk: &Desk, values: &[(&str, f64)]) {
    for &(name, value) in values {
        assert_follows(desk, name, "time_s", |_| value);
    }
}

#[test]
fn an_alias_is_as_good_as_the_name() {
    let in_three = "input Float64 u 0 alias=Master_Pressure_Bar,p
                    output Float64 inlet_rl 1 alias=inlet_rr
                    parameter Float64 R 2 start='9' alias=wheel_radius_m
                    parameter Float64 k 3 start='7' max='8' alias=gain";
    // The standard has one alias that can be set, but tools also write several.
    let in_two = |other: &str| {
        format!(
            "input Float64 u 0\n{} Float64 Master_Pressure_Bar 0\nlocal Float64 p 0
             output Float64 inlet_rl 1\n{} Float64 inlet_rr 1
             parameter Float64 R 2 start='9'\n{} Float64 wheel_radius_m 2
             parameter Float64 k 3 max='8'\nparameter Float64 gain 3 start='7'",
            other.replace('*', "input"),
            other.replace('*', "output"),
            other.replace('*', "parameter"),
        )
    };
    for (version, variables) in [(3, in_three.into()), (2, in_two("local")), (2, in_two("*"))] {
        let desk = Probe {
            version,
            variables: &(variables
                + "\noutput Float64 x 4\noutput Float64 y 5\noutput Float64 z 6"),
            step: "v[1][0] = 0.25; v[4][0] = v[0][0]; v[5][0] = v[2][0]; v[6][0] = v[3][0]",
            ..Probe::default()
        }
        .desk();
        let set = |name, value| format!("--set controller.calibration.{name}={value}");
        for name in ["k", "gain"] {
            desk.expect(0, &format!("{RUN} {}", set(name, 3)));
            assert_follows(&desk, "x", "sensor.master_pressure_bar", |bar| bar);
            assert_stays(
                &desk,
                &[("inlet_rl", 0.25), ("inlet_rr", 0.25), ("inlet_fl", 1.0)],
            );
            assert_stays(&desk, &[("y", 0.31), ("z", 3.0)]);
            desk.expect(2, &format!("{RUN} {}", set(name, 9)));
        }
        let both = format!("{RUN} {} {}", set("k", 1), set("gain", 2));
        desk.expect(2, &both).says(&["`k` and `gain` are one"]);

        desk.write("probe.map.toml", "inputs.p = 4").expect(0, RUN);
        assert_stays(&desk, &[("x", 4.0)]);
        desk.write("probe.map.toml", "inputs.p = 4\ninputs.u = 5");
        desk.expect(2, RUN).says(&["whose alias is", "given twice"]);
    }
}

#[test]
fn one_input_cannot_be_two_signals() {
    let probe = Probe {
        version: 3,
        variables: "input Float64 ax_mps2 0 alias=ay_mps2\noutput Float64 pump 1",
        ..Probe::default()
    };
    let phrases = ["xml:4", "cannot be both `ax_mps2` and `ay_mps2`"];
    probe.desk().expect(2, RUN).says(&phrases);
}

#[test]
fn a_structured_name_tells_its_signal_and_unit() {
    let wheels = [3, 1, 0, 2].map(|wheel| {
        let opening = wheel + 4;
        format!(
            "input Float64 wheel[{wheel}].speed_kph {wheel}\noutput Float64 seen{wheel} {wheel}
             output Float64 Out.wheel[{wheel}].inlet {opening}\n"
        )
    });
    let variables = wheels.concat()
        + "parameter Float64 Parameters.wheel_radius_m 10 start='9'\noutput Float64 radius 10
           parameter Float64 Parameters.car.mass_kg 11 start='9' unit='t'\noutput Float64 mass 11
           output Float64 estimate.pressure_bar 12\noutput Float64 inlet_fr 13";
    let desk = Probe {
        version: 2,
        definitions: "<UnitDefinitions><Unit name='t'><BaseUnit kg='1' factor='1000'/></Unit></UnitDefinitions>",
        variables: &variables,
        step: "v[4][0] = 0.125; v[5][0] = 0.25; v[6][0] = 0.5; v[7][0] = 0.75; v[13][0] = 1",
        ..Probe::default()
    }
    .desk();
    for map in [
        "",
        "inputs.'wheel[1].speed_kph' = 'wheel_speed_fr_mps'",
        "inputs.wheel.speed_kph = 'wheel_speed_mps'",
    ] {
        desk.write("probe.map.toml", map).expect(0, RUN);
        for (index, wheel) in ["fl", "fr", "rl", "rr"].into_iter().enumerate() {
            let sensor = format!("sensor.wheel_speed_{wheel}_mps");
            assert_follows(&desk, &format!("seen{index}"), &sensor, |mps| mps * 3.6);
        }
        assert_stays(
            &desk,
            &[("radius", 0.31), ("mass", 1.45), ("inlet_fl", 0.125)],
        );
        assert_stays(
            &desk,
            &[("inlet_fr", 1.0), ("inlet_rl", 0.5), ("inlet_rr", 0.75)],
        );
    }
    desk.write(
        "probe.map.toml",
        "parameters.Parameters.wheel_radius_m = 'calibration'",
    );
    desk.expect(
        0,
        &format!("{RUN} --set controller.calibration.Parameters_wheel_radius_m=2"),
    );
    assert_stays(&desk, &[("radius", 2.0)]);
}

//! Controllers in FMUs of both versions. `.ci/interchange` tries those of real tools.

use std::f64::consts::PI;

use brakebench_logs::Log;

use crate::probe_fmu::Probe;
use crate::support::Desk;
use crate::{Source, shell};

pub const RUN: &str = "run stop.toml --controller probe.fmu";

pub fn column(desk: &Desk, name: &str) -> Vec<f64> {
    let log = Log::read(&desk.path("brakebench-out/stop/trace.csv"), None).unwrap();
    let trace = log.trace(log.period_us());
    let column = trace.column(name).unwrap_or_else(|| panic!("no {name}"));
    column.collect()
}

#[track_caller]
pub fn assert_follows(desk: &Desk, own: &str, other: &str, law: impl Fn(f64) -> f64) {
    let own = column(desk, &format!("controller.{own}"));
    for (value, other) in own.into_iter().zip(column(desk, other)) {
        let expected = law(other);
        assert!(
            (value - expected).abs() <= 1e-6 * expected.abs() + 1e-12,
            "{value} is not {expected}"
        );
    }
}

/// It dumps a wheel that has slowed since the last tick, so one tick of delay changes everything.
fn dumping(version: u8) -> Probe<'static> {
    Probe {
        version,
        variables: "input Float64 wheel_speed_fl_mps 0
                    output Float64 outlet_fl 1
                    output Float64 inlet_fl 2
                    output Boolean pump_on 3
                    output Float64 a 4
                    output Int32 b 5
                    parameter Float64 drop_mps 6 start='0.1' min='0' max='1'",
        init: "if (v[6][0] == 0) v[6][0] = 0.1",
        step: "v[1][0] = v[3][0] = v[0][0] < v[4][0] - v[6][0]; v[2][0] = 1 - v[1][0];
               v[4][0] = v[0][0]; v[5][0] = ticks",
        ..Probe::default()
    }
}

#[test]
fn an_fmu_gives_the_trace_of_the_same_code_in_c_with_no_step_of_delay() {
    let in_c = Source {
        step: "out->outlet[0] = out->pump_on = in->wheel_speed_mps[0] < signals[0] - 0.1;
               out->inlet[0] = 1 - out->outlet[0];
               signals[0] = in->wheel_speed_mps[0]; signals[1] = ticks",
        ..Source::default()
    };
    // The second power-on must start from fresh globals, as that of a C library does.
    let cycled = "--set 'driver.ignition_off_s=[[0.3,0.35]]' --set driver.warm_up_s=1";
    for version in [2, 3] {
        let desk = dumping(version).desk();
        in_c.build(&desk);
        desk.expect(0, &format!("run stop.toml --controller probe.so {cycled}"));
        let expected = desk.read("brakebench-out/stop/trace.csv");
        desk.expect(0, &format!("{RUN} {cycled}"));
        assert!(desk.read("brakebench-out/stop/trace.csv") == expected);
        assert!(column(&desk, "controller.outlet_fl").contains(&1.0));
    }
}

#[test]
fn every_command_takes_an_fmu_and_unpacks_it_once() {
    let probe = Probe {
        init: r#"printf("in %s\n", resources)"#,
        ..dumping(3)
    };
    let desk = probe.desk();
    let swept = "\n[sweep]\n'controller.calibration.drop_mps' = { uniform = [0.05, 0.5] }";
    desk.write("swept.toml", desk.read("stop.toml") + swept);
    desk.expect(0, &format!("{RUN} --out first"));
    for command in [
        "compare stop.toml --seeds 2",
        "replay first/stop/trace.csv",
        "sweep swept.toml --runs 4",
        "search swept.toml --runs 4",
        "margin stop.toml --key road.mu --from 1 --to 0.5 --seeds 1",
    ] {
        let printed = desk.expect(0, &format!("{command} --controller probe.fmu"));
        let mut folders = Vec::from_iter(printed.all.lines().filter_map(|l| l.strip_prefix("in ")));
        folders.dedup();
        assert_eq!(folders.len(), 1, "{command}: {folders:?}");
        assert!(!std::path::Path::new(folders[0]).exists());
    }
    desk.expect(0, "compare stop.toml --seeds 2 --against probe.fmu");
}

#[test]
fn units_are_converted_as_declared_or_as_mapped() {
    for version in [2, 3] {
        let speed = [
            "<SimpleType name='Speed'><Real unit='km/h'/></SimpleType>",
            "<Float64Type name='Speed' unit='km/h'/>",
        ];
        let definitions = format!(
            "<UnitDefinitions><Unit name='hPa'><BaseUnit kg='1' m='-1' s='-2' factor='100'/></Unit>\
             </UnitDefinitions><TypeDefinitions>{}</TypeDefinitions>",
            speed[usize::from(version) - 2]
        );
        let desk = Probe {
            version,
            definitions: &definitions,
            variables: "input Float64 w[2] 1 declaredType='Speed'
                        input Float64 w[1] 0 declaredType='Speed'
                        input Float64 Master_Pressure_Bar 2 unit='hPa'
                        input Float64 bus.yaw 3
                        input Int32 counts 4
                        input Boolean enable 5
                        input Float64 wheel_spin_rr_radps 6
                        output Float64 y0 0
                        output Float64 y2 2
                        output Float64 y3 3
                        output Int32 y4 4
                        output Boolean y5 5
                        output Float64 y6 6
                        local Float64 estimate 1 unit='km/h'
                        output Float64 opening 7 unit='%'",
            step: "v[7][0] = 25",
            ..Probe::default()
        }
        .desk();
        desk.write(
            "probe.map.toml",
            r#"[inputs]
            w = ["wheel_speed_rr_mps", "sensor.wheel_speed_fl_mps"]
            bus.yaw = { signal = "yaw_rate_degps", unit = "rad/s", sign = -1 }
            counts = { signal = "steering_wheel_deg", scale = 0.5, offset = -800 }
            enable = true
            [outputs]
            opening = ["inlet_rl", "inlet_rr"]
            [signals]
            estimate = "speed_mps"
            "#,
        );
        desk.expect(0, RUN);
        assert_follows(&desk, "y0", "sensor.wheel_speed_rr_mps", |mps| mps * 3.6);
        assert_follows(&desk, "y2", "sensor.master_pressure_bar", |bar| bar * 1e3);
        assert_follows(&desk, "y3", "sensor.yaw_rate_degps", |v| -v * PI / 180.0);
        let counts = |deg: f64| ((deg + 800.0) * 2.0).round();
        assert_follows(&desk, "y4", "sensor.steering_wheel_deg", counts);
        assert_follows(&desk, "y5", "time_s", |_| 1.0);
        assert_follows(&desk, "y6", "sensor.wheel_speed_rr_mps", |mps| mps / 0.31);
        assert_follows(&desk, "speed_mps", "sensor.wheel_speed_fl_mps", |mps| mps);
        for (wheel, opening) in [("fl", 1.0), ("rl", 0.25), ("rr", 0.25)] {
            assert_follows(&desk, &format!("inlet_{wheel}"), "time_s", |_| opening);
        }
    }
}

#[test]
fn arrays_and_every_type_of_fmi_3_arrive_and_return() {
    let kinds = [
        ("Float32", -0.5),
        ("Int8", -100.0),
        ("UInt8", 200.0),
        ("Int16", -30_000.0),
        ("UInt16", 60_000.0),
        ("Int32", -2e9),
        ("UInt32", 4e9),
        ("Int64", -1e15),
        ("UInt64", 1e19),
        ("Enumeration", 5e9),
        ("Boolean", 1.0),
    ];
    let mut variables = String::from(
        "input Float32 wheel_speed_mps 300\noutput Float64 seen 300\n\
         input UInt8 edge_count_fl 1\noutput UInt8 edges 1\n\
         input Int8 master_pressure_bar 2\noutput Int8 bar 2\n\
         output Float32 pressure_bar 303 unit='kPa'\n",
    );
    let mut map = String::from("[inputs]\n");
    for (index, (kind, value)) in kinds.into_iter().enumerate() {
        let reference = 110 + index;
        variables += &format!("input {kind} u{index} {reference}\n");
        variables += &format!("output {kind} y{index} {reference}\n");
        map += &format!("'u{index}[1]' = 0\n'u{index}[2]' = {value:e}\n");
    }
    let probe = Probe {
        version: 3,
        variables: &variables,
        step: "v[3][2] = 2000",
        ..Probe::default()
    };
    let desk = probe.desk();
    desk.write("probe.map.toml", map).expect(0, RUN);
    for (index, (_, value)) in kinds.into_iter().enumerate() {
        assert_follows(&desk, &format!("y{index}_1"), "time_s", |_| 0.0);
        assert_follows(&desk, &format!("y{index}_2"), "time_s", |_| value);
    }
    assert_follows(&desk, "seen_2", "sensor.wheel_speed_fr_mps", |mps| mps);
    assert_follows(&desk, "edges", "sensor.edge_count_fl", |n| n % 256.0);
    let limited = |bar: f64| bar.round().min(127.0);
    assert_follows(&desk, "bar", "sensor.master_pressure_bar", limited);
    assert_follows(&desk, "request_rl_bar", "time_s", |_| 20.0);
    let end_bar = |wheel| *column(&desk, wheel).last().unwrap();
    assert!((end_bar("pressure_rl_bar") - 20.0).abs() < 2.0 && end_bar("pressure_rr_bar") < 6.0);
}

#[test]
fn parameters_take_the_calibration_and_the_nameplate_and_resources_are_found() {
    for (version, table) in [
        (
            2,
            "parameter Float64 k[1] 9 start='7'\nparameter Float64 k[2] 8\noutput Float64 y[2] 8",
        ),
        (
            3,
            "parameter Float64 k 109 start='7 8'\noutput Float64 y 109",
        ),
    ] {
        let variables = format!(
            "output Boolean warning_lamp 0\noutput Float64 read 1\noutput Float64 h 2
             parameter Float64 mass_kg 3\noutput Float64 mass 3
             parameter Float64 R 4 unit='mm'\noutput Float64 radius 4
             parameter Int32 ctl.mode 5 start='1' min='0' max='3'\noutput Int32 mode 5\n{table}"
        );
        let desk = Probe {
            version,
            definitions: "<DefaultExperiment stepSize='0.002'/>",
            variables: &variables,
            init: r#"fscanf(fopen(strcat(resources, "gain.txt"), "r"), "%lf", v[1])"#,
            step: "v[2][0] = h",
            ..Probe::default()
        }
        .desk();
        desk.write("probe.map.toml", "parameters.R = 'vehicle.wheel_radius_m'");
        desk.write("set.toml", "k_2 = 9.5\nctl_mode = 2");
        let run = format!("brakebench {RUN} --calibration set.toml");
        shell(&desk, 0, &format!("mkdir 'a b%é'; TMPDIR='a b%é' {run}"));
        let sedan = [("mass", 1450.0), ("radius", 310.0)];
        let others = [("read", 42.5), ("h", 0.002), ("mode", 2.0), ("y_2", 9.5)];
        let kept = (version == 3).then_some(("y_1", 7.0));
        for (name, value) in sedan.into_iter().chain(others).chain(kept) {
            assert_follows(&desk, name, "time_s", |_| value);
        }
        let set = |value| format!("{RUN} --set controller.calibration.ctl_mode={value}");
        desk.expect(2, &set(4.0)).says(&["must be from 0 to 3"]);
        desk.expect(2, &set(1.5))
            .says(&["ctl_mode=1.5: `ctl_mode` must be a whole number"]);
        desk.write("probe.map.toml", "parameters.ctl.mode = 1.5");
        desk.expect(2, RUN)
            .says(&["probe.map.toml:1", "must be a whole number"]);
    }
}

#[test]
fn the_period_follows_the_fixed_internal_step() {
    let desk = Probe {
        interface: "fixedInternalStepSize='0.002'",
        definitions: "<DefaultExperiment stepSize='0.5'/>",
        ..dumping(3)
    }
    .desk();
    desk.expect(0, RUN);
    assert_eq!(column(&desk, "time_s")[1], 0.002);
    let first = desk.results()[0]["provenance"].clone();
    desk.write("probe.map.toml", "period_ms = 6").expect(0, RUN);
    assert_eq!(column(&desk, "time_s")[1], 0.006);
    assert_ne!(desk.results()[0]["provenance"], first, "the map is hashed");
    let refusal = desk.write("probe.map.toml", "period_ms = 5").expect(2, RUN);
    refusal.says(&["probe.map.toml:1", "fixed internal step, 0.002 s"]);
}

#[test]
fn a_bad_status_ends_the_run_with_the_fmus_own_words() {
    let step = r#"
        if (ticks == 3) { LOG(WARNING, "%s is %.2f at %d, %d%%", "gain", 1.5, ticks, 7); return WARNING; }
        if (ticks < 20) return OK;
        int wish = v[1][0];
        if (wish == 5) ends = 1;
        if (wish == 6) abort();
        if (wish == 7) v[0][0] = NAN;
        if (wish >= 2 && wish <= 4) { LOG(wish, "%s %g", "table ends at", 0.25); return wish; }"#;
    for version in [2, 3] {
        let desk = Probe {
            version,
            variables: "output Float64 pump 0\nparameter Int32 wish 1 start='0'",
            step,
            ..Probe::default()
        }
        .desk();
        desk.write("probe.map.toml", "logging = true");
        let warning = "FMU warning: gain is 1.50 at 3, 7%";
        (desk.expect(0, RUN)).says(&[warning, "terminated after 101 steps"]);
        for (wish, phrase) in [
            (2, "DoStep` gave the status discard (table ends at 0.25)"),
            (3, "DoStep` gave the status error (table ends at 0.25)"),
            (4, "DoStep` gave the status fatal (table ends at 0.25)"),
            (5, "asked to end the simulation"),
            (6, "crashed with signal 6"),
            (7, "set `pump_on` to NaN"),
        ] {
            let printed = desk.expect(
                3,
                &format!("{RUN} --set controller.calibration.wish={wish}"),
            );
            assert!(!printed.all.contains("broken"), "{}", printed.all);
            let cause = desk.results()[0]["cause"].to_string();
            assert!(
                cause.contains(phrase) && cause.contains("tick 20"),
                "{cause}"
            );
            assert_eq!(column(&desk, "time_s").len(), 20);
        }
    }
}

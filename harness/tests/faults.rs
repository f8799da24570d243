//! Each fault against the same run without it, or against what physics says it must do.

use std::f64::consts::TAU;

use brakebench::ecu::{OpenLoop, Reference, Software};
use brakebench::exec::{run_all, run_one};
use brakebench::reports::{Trace, Verdict};
use brakebench::run::{Outcome, Run, check_names};
use brakebench::scenarios::{self, FaultKind, FaultTarget, Loaded, Overrides};

const CRUISE: &str = "duration_s = 3\ndriver = { speed_kph = 72, hold_speed = true }";
const BENDS: &str = "duration_s = 3\n[driver]\nspeed_kph = 72\n\
    steering_wheel_deg = [[0, 0], [3, 30]]\nbrake_bar = [[0, 5], [3, 20]]";
const GENTLE: &str = "duration_s = 3\nstop_at_rest = false\n\
    driver = { speed_kph = 100, brake_bar = [[0.2, 0], [0.3, 20]] }";
const HARD: &str = "driver = { speed_kph = 80, brake_bar = [[0.5, 0], [0.65, 180]] }";
const PITCH_M: f64 = TAU * 0.31 / 48.0;

/// `fault` holds the keys of an inline table, or nothing.
fn load(base: &str, fault: &str) -> Result<Loaded, scenarios::Error> {
    let text = match fault {
        "" => base.to_owned(),
        _ => format!("fault = [{{ {fault} }}]\n{base}"),
    };
    Loaded::from_toml("test.toml", &text, &Overrides::default())
}

fn run(software: &dyn Software, base: &str, fault: &str) -> Outcome {
    let loaded = load(base, fault).unwrap();
    check_names(&loaded, software).unwrap();
    let outcome = run_one(software, &Run::traced(loaded.scenario));
    assert_eq!(outcome.error, None);
    outcome
}

fn open(base: &str, fault: &str) -> Trace {
    run(&OpenLoop, base, fault).trace.unwrap()
}

fn closed(base: &str, fault: &str) -> Trace {
    run(&Reference, base, fault).trace.unwrap()
}

/// Row `n` is at `n` times 5 ms.
fn column(trace: &Trace, name: &str) -> Vec<f64> {
    trace.column(name).expect(name).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let squares: Vec<f64> = values.iter().map(|value| value * value).collect();
    (mean(&squares) - mean(values) * mean(values)).sqrt()
}

/// What `fault` adds to a column, in open loop.
fn added(base: &str, fault: &str, name: &str) -> Vec<f64> {
    let [faulty, sound] = [fault, ""].map(|fault| column(&open(base, fault), name));
    faulty.iter().zip(sound).map(|(a, b)| a - b).collect()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not {expected}"
    );
}

#[test]
fn each_sampled_sensor_takes_each_fault_and_no_other_column_changes() {
    let sound = open(BENDS, "");
    for (target, unit) in [
        ("yaw_rate", "degps"),
        ("ax", "mps2"),
        ("ay", "mps2"),
        ("steering_wheel", "deg"),
        ("master_pressure", "bar"),
    ] {
        let name = format!("sensor.{target}_{unit}");
        let clean = column(&sound, &name);
        let cases: [(String, &dyn Fn(usize) -> f64); 7] = [
            ("'dropout'".into(), &|_| 0.0),
            ("'freeze'".into(), &|_| clean[199]),
            ("'reversed-sign'".into(), &|row| -clean[row]),
            ("'gain', factor = 2".into(), &|row| 2.0 * clean[row]),
            (format!("'bias', size_{unit} = 3"), &|row| clean[row] + 3.0),
            (format!("'drift', rate_{unit}_per_s = 4"), &|row| {
                clean[row] + 0.02 * (row - 200) as f64
            }),
            (format!("'spikes', size_{unit} = 9"), &|row| {
                clean[row] + if row % 20 == 0 { 9.0 } else { 0.0 }
            }),
        ];
        for (kind, expected) in cases {
            let fault = format!("kind = {kind}, target = '{target}', at_s = 1, duration_s = 1");
            let faulty = open(BENDS, &fault);
            // Messages arrive in even rows.
            for (row, value) in column(&faulty, &name).into_iter().enumerate().step_by(2) {
                let active = (200..400).contains(&row);
                assert_near(value, if active { expected(row) } else { clean[row] }, 1e-9);
            }
            for other in sound.columns().iter().filter(|other| **other != name) {
                assert_eq!(
                    column(&faulty, other),
                    column(&sound, other),
                    "{fault}: {other}"
                );
            }
        }
        let noise = format!("kind = 'noise', target = '{target}', size_{unit} = 2");
        assert_near(deviation(&added(BENDS, &noise, &name)), 2.0, 0.3);
    }
}

#[test]
fn a_faulty_wheel_keeps_speed_count_and_edge_time_in_agreement() {
    for (kind, last_mps) in [
        ("'dropout'", 0.0),
        ("'freeze'", 20.0),
        ("'bias', size_mps = -5", 15.0),
        ("'gain', factor = 1.5", 30.0),
        ("'drift', rate_mps_per_s = 1", 21.75),
        ("'spikes', size_mps = 10", 20.5),
        ("'noise', size_mps = 1", 20.0),
        ("'missing-tooth', teeth = 12", 15.0),
    ] {
        let trace = open(
            CRUISE,
            &format!("kind = {kind}, target = 'wheel_speed_rl', at_s = 1"),
        );
        let [speed, count, edge] = ["wheel_speed_rl_mps", "edge_count_rl", "last_edge_rl_us"]
            .map(|name| column(&trace, &format!("sensor.{name}")));
        for row in 1..speed.len() {
            let (edges, took_us) = (count[row] - count[row - 1], edge[row] - edge[row - 1]);
            assert_eq!(edges == 0.0, took_us == 0.0, "{kind}");
            if edges > 0.0 {
                assert_near(speed[row], edges * PITCH_M / took_us * 1e6, 1e-9);
            }
        }
        assert_near((count[600] - count[500]) * PITCH_M / 0.5, last_mps, 0.4);
    }
}

#[test]
fn a_missing_tooth_loses_one_edge_a_turn_in_either_direction() {
    for speed_kph in [18, -18] {
        let base = format!("duration_s = 3\ndriver.speed_kph = {speed_kph}");
        let fault = "kind = 'missing-tooth', target = 'wheel_speed_fr'";
        let turns = column(&open(&base, ""), "distance_m")[600] / (48.0 * PITCH_M);
        assert_near(
            added(&base, fault, "sensor.edge_count_fr")[600],
            -turns,
            1.0,
        );
        assert_eq!(added(&base, fault, "sensor.edge_count_fl")[600], 0.0);
    }
}

#[test]
fn late_and_lost_messages_show_in_the_ages() {
    let yaw = |trace: &Trace| column(trace, "sensor.yaw_rate_degps");
    let ages = |trace: &Trace| column(trace, "sensor.inertial_age_us");
    let (sound, span) = (
        open(BENDS, ""),
        "target = 'inertial', at_s = 1, duration_s = 1",
    );

    let late = open(
        BENDS,
        &format!("kind = 'late-messages', delay_ms = 50, {span}"),
    );
    assert_eq!(yaw(&late)[210..400], yaw(&sound)[200..390]);
    assert_eq!(ages(&late)[300..302], [50_000.0, 55_000.0]);

    let lost = open(BENDS, &format!("kind = 'lost-messages', {span}"));
    assert_eq!(
        (yaw(&lost)[399], ages(&lost)[399]),
        (yaw(&sound)[198], 1_005_000.0)
    );
    for trace in [late, lost] {
        assert_eq!(yaw(&trace)[400..], yaw(&sound)[400..]);
        assert_eq!(ages(&trace)[400..], ages(&sound)[400..]);
    }

    let some = open(
        BENDS,
        "kind = 'lost-messages', target = 'inertial', share = 0.3",
    );
    assert_near(
        ages(&some).iter().filter(|&&age| age == 0.0).count() as f64,
        210.0,
        25.0,
    );
}

#[test]
fn a_skipped_tick_holds_all_that_the_controller_says() {
    let trace = closed(HARD, "kind = 'skipped-ticks', share = 0.25");
    let skipped = column(&trace, "sensor.tick_skipped");
    assert_near(mean(&skipped), 0.25, 0.06);
    for name in trace
        .columns()
        .iter()
        .filter(|name| name.starts_with("controller."))
    {
        let values = column(&trace, name);
        assert!((1..values.len()).all(|row| skipped[row] == 0.0 || values[row] == values[row - 1]));
    }
}

#[test]
fn valves_stick_and_leak() {
    let pressure = |fault: &str| column(&open(GENTLE, fault), "pressure_fl_bar");
    assert_eq!(
        pressure("kind = 'stuck-valve', target = 'inlet_fl'"),
        pressure("")
    );
    assert!(pressure("kind = 'stuck-valve', target = 'inlet_fl', opening = 0")[600] < 1e-3);
    // A leak drains into the accumulator, until that is full.
    let leaking = pressure("kind = 'leaking-valve', target = 'outlet_fl', opening = 0.8");
    // Equal orifices share the drop from 20 bar to the accumulator's 1 to 5 bar equally.
    assert_near(leaking[100], 11.5, 1.0);
    assert_near(leaking[600], 20.0, 0.1);
}

#[test]
fn without_a_pump_abs_runs_out_of_room_and_the_wheels_lock() {
    // A stop on snow is long enough to fill the accumulators.
    let snow = format!("road.surface = 'snow'\n{HARD}");
    let lock_s = |fault| {
        run(&Reference, &snow, fault)
            .metric("longest_lock_s")
            .unwrap()
    };
    assert!(lock_s("kind = 'dead-pump'") > lock_s("") + 0.5);
    assert_eq!(
        lock_s("kind = 'weak-pump', factor = 0"),
        lock_s("kind = 'dead-pump'")
    );
    assert_eq!(lock_s("kind = 'weak-pump', factor = 1"), lock_s(""));
}

#[test]
fn a_failed_circuit_gets_pressure_from_neither_pedal_nor_pump() {
    let swerve = "extends = 'esc/swerve-left'";
    for base in [HARD, swerve] {
        let most = |fault, wheel| {
            let pressures = column(&closed(base, fault), &format!("pressure_{wheel}_bar"));
            pressures.into_iter().fold(0.0, f64::max)
        };
        let fault = "kind = 'failed-circuit', target = 'circuit_fl_rr'";
        assert!(most("", "fl").max(most("", "rr")) > 5.0);
        assert_eq!([most(fault, "fl"), most(fault, "rr")], [0.0; 2]);
    }
}

#[test]
fn fade_and_a_spare_wheel_change_the_brake_force_as_the_lever_does() {
    // 20 bar at 20 Nm/bar on 0.31 m. Rolling resistance and the wheel's inertia barely change.
    let force_n = 20.0 * 20.0 / 0.31;
    let fade = "kind = 'pad-fade', target = 'brakes_front', factor = 0.5, at_s = 1, ramp_s = 1";
    let lost_n = added(GENTLE, fade, "fx_fl_n");
    assert_near(lost_n[300], 0.25 * force_n, 15.0);
    assert_near(lost_n[500], 0.5 * force_n, 25.0);

    let spare = "kind = 'spare-wheel', target = 'wheel_fl', radius_factor = 0.8";
    assert_near(added(GENTLE, spare, "fx_fl_n")[500], -0.25 * force_n, 15.0);
    let trace = open(GENTLE, spare);
    let [seen, rim] =
        ["sensor.wheel_speed_fl_mps", "wheel_speed_fl_mps"].map(|name| column(&trace, name));
    assert_near(seen[0] / rim[0], 1.25, 0.01);
    assert_near(mean(&seen) / mean(&rim), 1.25, 0.002);
}

#[test]
fn a_fault_starts_by_time_or_condition_and_may_pass_and_return() {
    let rows = |timing: &str| {
        let trace = open(
            GENTLE,
            &format!("name = 'x', kind = 'dropout', target = 'ay', {timing}"),
        );
        assert_eq!(column(&trace, "fault.x"), column(&trace, "fault_active"));
        let flags = column(&trace, "fault.x").into_iter().enumerate();
        flags
            .filter_map(|(row, flag)| (flag == 1.0).then_some(row))
            .collect::<Vec<_>>()
    };
    assert_eq!(rows("at_s = 0.011, duration_s = 0.001"), [3]);
    assert_eq!(
        rows("at_s = 0.5, duration_s = 0.01, repeat_s = 1"),
        [100, 101, 300, 301, 500, 501]
    );
    let speeds = column(&open(GENTLE, ""), "vx_mps");
    let slow = speeds.iter().position(|&speed| speed < 25.0).unwrap();
    let when = "duration_s = 0.005, when = { signal = 'vx_mps', below = 25 }";
    assert_eq!(rows(when), [slow + 1]);
    assert_eq!(rows(&format!("at_s = 2.5, {when}")), [501]);
}

#[test]
fn a_fault_that_never_started_fails_the_scenario() {
    let base = format!("check = [{{ metric = 'spin_s', max = 0 }}]\n{CRUISE}");
    for (timing, verdict) in [
        ("at_s = 3", Verdict::Pass),
        ("at_s = 3.1", Verdict::Fail),
        ("when = { signal = 'vx_mps', below = 1 }", Verdict::Fail),
    ] {
        let outcome = run(&OpenLoop, &base, &format!("kind = 'dead-pump', {timing}"));
        assert_eq!(outcome.verdict(), verdict);
        assert!(
            outcome
                .complaints()
                .iter()
                .all(|text| text.contains("`dead-pump` was not triggered"))
        );
    }
}

#[test]
fn a_warm_up_has_the_spare_wheel_and_leaves_the_ages_right() {
    let base = "duration_s = 1\ndriver = { speed_kph = 72, warm_up_s = 4 }";
    let spare = open(
        base,
        "kind = 'spare-wheel', target = 'wheel_rr', radius_factor = 0.8",
    );
    assert_near(column(&spare, "sensor.wheel_speed_rr_mps")[0], 25.0, 0.5);
    let lost = open(base, "kind = 'lost-messages', target = 'steering_wheel'");
    assert_eq!(column(&lost, "sensor.steering_age_us")[100], 500_000.0);
}

#[test]
fn mistakes_are_named() {
    for (fault, words) in [
        ("kind = 'dropuot'", "did you mean `dropout`"),
        ("target = 'ax'", "has no `kind`"),
        ("kind = 'freeze'", "needs a `target`"),
        ("kind = 'freeze', target = 'yaw'", "did you mean `yaw_rate`"),
        (
            "kind = 'reversed-sign', target = 'wheel_speed_fl'",
            "cannot happen to",
        ),
        ("kind = 'bias', target = 'ay'", "needs `size_mps2`"),
        (
            "kind = 'bias', target = 'ay', size_deg = 1",
            "did you mean `size_mps2`",
        ),
        ("kind = 'dead-pump', repeat_s = 1", "shorter `duration_s`"),
        (
            "kind = 'dead-pump', when = { signal = 'vx', below = 1 }",
            "no signal `vx`",
        ),
    ] {
        let error = load(CRUISE, fault).and_then(|loaded| check_names(&loaded, &Reference));
        let error = error.unwrap_err().to_string();
        assert!(
            error.starts_with("test.toml:1") && error.contains(words),
            "{error}"
        );
    }
    let elsewhere = load(
        "model = 'quarter-car'",
        "kind = 'pad-fade', factor = 0, target = 'brake_rr'",
    );
    assert!(elsewhere.unwrap_err().cause.contains("only the wheel `fl`"));
}

#[test]
fn set_addresses_a_fault_by_name() {
    let loaded = load(CRUISE, "kind = 'bias', target = 'ay', size_mps2 = 1").unwrap();
    let moved = loaded
        .with(&["fault.bias.at_s=2", "fault.bias.kind=freeze"])
        .unwrap();
    let fault = &moved.scenario.fault[0];
    assert_eq!(
        (fault.kind, fault.target.name, fault.at_s),
        (FaultKind::Freeze, "ay", 2.0)
    );
    assert!(
        loaded
            .with(&["fault.bias.remove=true"])
            .unwrap()
            .scenario
            .fault
            .is_empty()
    );
}

#[test]
fn every_kind_has_a_target() {
    for (name, kind) in FaultKind::ALL {
        assert!(
            FaultTarget::ALL.iter().any(|target| kind.suits(*target)),
            "{name}"
        );
    }
}

#[test]
fn built_in_faults_start_and_give_equal_bits_alone_and_in_lanes() {
    let group = scenarios::load(&["faults"], &Overrides::default()).unwrap();
    let runs: Vec<Run> = group
        .iter()
        .map(|loaded| Run::new(loaded.scenario.clone()))
        .collect();
    for ((loaded, run), outcome) in group.iter().zip(&runs).zip(run_all(&Reference, &runs)) {
        check_names(loaded, &Reference).unwrap();
        assert_eq!(outcome.cause(), None, "{}", loaded.id);
        assert_eq!(outcome.trace_hash, run_one(&Reference, run).trace_hash);
    }
}

#[test]
fn the_built_in_limit_is_nine_tenths_of_the_open_loop() {
    let loaded = scenarios::load_one("faults/ax-dropout", &Overrides::default()).unwrap();
    let outcome = run_one(&OpenLoop, &Run::new(loaded.scenario));
    let check = outcome
        .checks
        .iter()
        .find(|check| check.name == "efficiency")
        .unwrap();
    assert_near(check.min.unwrap() / check.value.unwrap(), 0.91, 0.01);
}

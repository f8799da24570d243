//! The checks of `examples/requirements` on made-up signals, just inside and just outside their limits.

use std::path::{Path, PathBuf};

use brakebench_logs::Trace;
use brakebench_reports::CheckStatus::{Fail, NotTriggered, Pass};
use brakebench_reports::{CheckResult, Subject};
use brakebench_scenarios::{Scenario, load_one};
use brakebench_sim::judge::{Criteria, judge_trace_against};
use brakebench_sim::run::mark_steps;

use crate::support::*;

pub fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../examples/requirements")
        .join(name)
}

fn loaded(file: &str) -> Scenario {
    let path = example(file);
    let loaded = load_one(path.to_str().unwrap(), &Default::default());
    loaded.unwrap().scenario
}

/// Rows that are 5 ms apart. `row` gives the `columns` at a time in ms.
fn made_up<const N: usize>(
    end_ms: u32,
    columns: [&str; N],
    row: impl Fn(u32) -> [f64; N],
) -> Trace {
    let mut trace = Trace::new(["time_s"].into_iter().chain(columns));
    for time_ms in (0..=end_ms).step_by(5) {
        trace.push_row(&[&[f64::from(time_ms) / 1e3], &row(time_ms)[..]].concat());
    }
    trace
}

fn checks(scenario: &Scenario, trace: &Trace) -> Vec<CheckResult> {
    judge_trace_against(trace, Criteria::of(scenario), None, |_| Err(String::new())).1
}

/// The check `name` of `file` on 5 s of made-up rows.
fn judged<const N: usize>(
    file: &str,
    name: &str,
    columns: [&str; N],
    row: impl Fn(u32) -> [f64; N],
) -> CheckResult {
    let checks = checks(&loaded(file), &made_up(5000, columns, row));
    checks.into_iter().find(|check| check.name == name).unwrap()
}

#[test]
fn the_lamp_comes_on_in_time_and_stays_on() {
    let lamp = |fault_ms: u32, is_lit: &dyn Fn(u32) -> bool| {
        let columns = ["fault_active", "ignition", "controller.warning_lamp"];
        judged("lamp.toml", "lamp", columns, |ms| {
            [ms >= fault_ms, ms < 3000, is_lit(ms)].map(f64::from)
        })
    };
    assert_eq!(lamp(1000, &|ms| (1200..3000).contains(&ms)).status, Pass);
    let late = lamp(1000, &|ms| (1205..3000).contains(&ms));
    assert_eq!((late.status, late.first_violation_s), (Fail, Some(1.2)));
    assert_eq!(lamp(1000, &|ms| (1200..2995).contains(&ms)).status, Fail);
    let blinks = lamp(1000, &|ms| ms != 2000);
    assert_eq!((blinks.status, blinks.first_violation_s), (Fail, Some(2.0)));
    assert_eq!(lamp(2900, &|_| false).status, Fail);
    assert_eq!(lamp(9000, &|_| false).status, NotTriggered);
}

#[test]
fn an_implication_must_be_triggered_wherever_it_is_written() {
    let rows = made_up(100, ["a", "b"], |ms| [f64::from(ms), 1.0]);
    for (limit, expected) in [(99, Pass), (100, NotTriggered)] {
        let scenario = scenario(&format!(
            "signal.named = 'a > {limit} -> b'
            check = [{{ holds = 'always(named)' }}, {{ signal = 'named', min = 1 }}, {{ expr = 'a > {limit} -> b', min = 1 }}]"
        ));
        let statuses = checks(&scenario, &rows)
            .into_iter()
            .map(|check| check.status);
        assert_eq!(Vec::from_iter(statuses), [expected; 3]);
    }
}

#[test]
fn a_named_implication_must_be_triggered_at_each_mention() {
    let rows = made_up(100, ["a", "b"], |ms| [f64::from(ms), 1.0]);
    let scenario = scenario(
        "signal.named = 'a > 50 -> b'
        check = [{ holds = 'always(named) and always[0, 0.04](named)' }, { holds = 'always(named) and always[0, 0.06](named)' }]",
    );
    let statuses = checks(&scenario, &rows).into_iter().map(|own| own.status);
    assert_eq!(Vec::from_iter(statuses), [NotTriggered, Pass]);
}

#[test]
fn a_chain_that_multiplies_its_implications_fails_and_one_that_repeats_them_passes() {
    let rows = made_up(100, ["a", "b"], |ms| [f64::from(ms), 1.0]);
    for (link, expected) in [
        ("S and S and S and S", Pass),
        ("(a > 1 -> S) and (a > 2 -> S) and (a > 3 -> S)", Fail),
    ] {
        let define = |number: usize| {
            let link = link.replace('S', &format!("s{}", number - 1));
            format!("signal.s{number} = '{link}'\n")
        };
        let scenario = scenario(&format!(
            "signal.s0 = 'a > 50 -> b'\n{}check = [{{ holds = 'always(s14)' }}]",
            String::from_iter((1..15).map(define))
        ));
        let result = &checks(&scenario, &rows)[0];
        let names_limit = (result.reason.as_ref()).is_some_and(|own| own.contains("1000 impl"));
        assert_eq!((result.status, names_limit), (expected, expected == Fail));
    }
}

#[test]
fn the_first_violation_is_that_of_any_wheel() {
    let columns = ["slip_fl", "slip_fr", "slip_rl", "slip_rr"];
    let rows = made_up(100, columns, |ms| {
        [
            0.0,
            f64::from(ms >= 80) * -0.9,
            f64::from(ms >= 20) * -0.6,
            0.0,
        ]
    });
    let scenario = scenario("check = [{ signal = 'slip_*', min = -0.5 }]");
    let result = checks(&scenario, &rows).remove(0);
    assert_eq!(
        (result.value, result.first_violation_s),
        (Some(-0.9), Some(0.02))
    );
    assert!(result.reason.unwrap().starts_with("worst at wheel fr"));
    assert_eq!(result.wheel.unwrap(), "rl");
}

/// The check `name` of the stop, with `flag` for the pedal and ABS. Only the rear right outlet is `odd`.
fn with_outlets(
    name: &str,
    flag: impl Fn(u32) -> bool,
    usual: impl Fn(u32) -> bool,
    odd: impl Fn(u32) -> bool,
) -> CheckResult {
    let columns = [
        "controller.abs_active",
        "master_pressure_bar",
        "controller.outlet_fl",
        "controller.outlet_fr",
        "controller.outlet_rl",
        "controller.outlet_rr",
    ];
    judged("stop.toml", name, columns, |ms| {
        [flag(ms), flag(ms), usual(ms), usual(ms), usual(ms), odd(ms)].map(f64::from)
    })
}

#[test]
fn each_wheel_cycles_at_2_to_12_hz() {
    // Each cycle has two pulses.
    let every = |cycle_ms: u32| move |ms: u32| [0, 15].contains(&(ms % cycle_ms));
    let cycling = |cycle_ms| with_outlets("cycling_hz", |_| true, every(200), every(cycle_ms));
    // 1.98, 2, 11.8 and 12.5 Hz
    assert_eq!(
        [505, 500, 85, 80].map(|ms| cycling(ms).status),
        [Fail, Pass, Pass, Fail]
    );
    let fast = cycling(80);
    assert_eq!(
        fast.subject,
        Some(Subject::Signal("check.cycling_rr_hz".into()))
    );
    assert_eq!(fast.wheel.unwrap(), "rr");
    assert_eq!(
        with_outlets("cycling_hz", |_| false, every(200), every(200)).status,
        NotTriggered
    );
}

#[test]
fn each_outlet_opens_at_most_60_times_in_each_stop() {
    let openings = |count: u32| {
        let opens = move |ms: u32| ms % 2500 < 20 * count && ms.is_multiple_of(20);
        let found = with_outlets("openings", |ms| ms % 2500 < 2000, |_| false, opens);
        (found.status, found.value)
    };
    assert_eq!(
        [60, 61].map(openings),
        [(Pass, Some(60.0)), (Fail, Some(61.0))]
    );
}

#[test]
fn the_pressure_difference_grows_by_at_most_40_bar_per_s() {
    for (rate_barps, status) in [(39.99, Pass), (40.01, Fail), (-40.01, Fail)] {
        let columns = ["vx_mps", "pressure_fl_bar", "pressure_fr_bar"];
        let found = judged("stop.toml", "split_growth_barps", columns, |ms| {
            // It falls back at once, which is allowed.
            [20.0, 90.0, 90.0 + rate_barps * f64::from(ms % 2000) / 1e3]
        });
        assert_eq!(found.status, status);
        assert_near(found.value.unwrap(), f64::abs(rate_barps), 1e-9);
    }
}

#[test]
fn the_speed_estimate_is_within_3_percent_above_20_kph() {
    let once_off = |at_kph: u32, factor: f64| {
        let found = judged(
            "stop.toml",
            "estimate_percent",
            ["vx_mps", "controller.speed_mps"],
            |ms| {
                let vx_mps = f64::from(5000 - ms) / 50.0 / 3.6;
                [
                    vx_mps,
                    if 5000 - ms == 50 * at_kph {
                        factor * vx_mps
                    } else {
                        vx_mps
                    },
                ]
            },
        );
        found.status
    };
    let factors = [0.9699, 0.9701, 1.0299, 1.0301];
    assert_eq!(
        factors.map(|factor| once_off(21, factor)),
        [Fail, Pass, Pass, Fail]
    );
    assert_eq!(once_off(19, 2.0), Pass);
}

#[test]
fn the_yaw_rate_overshoots_by_under_20_percent() {
    for (percent, status) in [(19.99, Pass), (20.01, Fail)] {
        // A second-order step response overshoots by exp(−π·decay / frequency).
        let decay_per_s = -libm::log(percent / 100.0) / 0.2;
        let frequency_radps = std::f64::consts::PI / 0.2;
        let found = judged(
            "step-steer.toml",
            "yaw_overshoot_percent",
            ["yaw_rate_degps"],
            |ms| {
                let time_s = f64::from(ms) / 1e3;
                let (sin, cos) = libm::sincos(frequency_radps * time_s);
                [-8.0
                    * (1.0
                        - libm::exp(-decay_per_s * time_s)
                            * (cos + decay_per_s / frequency_radps * sin))]
            },
        );
        assert_eq!(found.status, status);
        assert_near(found.value.unwrap(), percent, 1e-6);
    }
}

#[test]
fn the_steps_on_to_the_ice_wait_for_their_conditions() {
    // The time at which each step ends, and the check's status if all do.
    let driven = |off_kph: f64, cycles: u32, yaw_ms: u32| {
        let columns = ["vx_mps", "mu_fl", "controller.outlet_fl", "yaw_rate_degps"];
        let log = made_up(20_000, columns, |ms| {
            let kph = if ms < 1000 { 70.0 } else { 80.0 + off_kph };
            let opens = (5000..5000 + 200 * cycles).contains(&ms) && [0, 15].contains(&(ms % 200));
            let mu = if ms < 4000 { 1.0 } else { 0.1 };
            [kph / 3.6, mu, opens.into(), (ms >= yaw_ms).into()]
        });
        let scenario = loaded("onto-ice.toml");
        let (log, has_last_end) = mark_steps(&scenario, log);
        let numbers = Vec::from_iter(log.column("step").unwrap());
        let ends_ms = [1.0, 2.0, 3.0, 4.0, 5.0]
            .map(|step| 5 * (numbers.partition_point(|&number| number <= step) - 1));
        (
            ends_ms,
            has_last_end.then(|| checks(&scenario, &log)[0].status),
        )
    };
    // The third cycle's last pulse is at 5415 ms, and counts for 30 ms. The first row of steering is at 6455 ms.
    let ends_ms = [3000, 4000, 5450, 6450, 8450];
    assert_eq!(driven(0.99, 3, 7955), (ends_ms, Some(Pass)));
    assert_eq!(driven(-0.99, 9, 7960), (ends_ms, Some(Fail)));
    assert_eq!(driven(1.01, 3, 7000), ([20_000; 5], None));
    assert_eq!(
        driven(0.0, 2, 7000),
        ([3000, 4000, 20_000, 20_000, 20_000], None)
    );
}

#[test]
fn the_last_of_ten_stops_is_within_120_percent_of_the_first() {
    for (percent, status) in [(119.9, Pass), (120.1, Fail)] {
        // From the same speed, a steady stop's distance is in proportion to its time.
        let log = made_up(100_000, ["vx_mps", "speed_mps"], |ms| {
            let stop_ms = match ms / 10_000 {
                0 => 4000.0,
                9 => 40.0 * percent,
                _ => 6000.0,
            };
            let braked_ms = f64::from((ms % 10_000).saturating_sub(1000));
            [(1.0 - braked_ms / stop_ms).max(0.0) * 100.0 / 3.6; 2]
        });
        let scenario = loaded("ten-stops.toml");
        let (log, has_last_end) = mark_steps(&scenario, log);
        let found = checks(&scenario, &log).remove(0);
        assert_eq!((has_last_end, found.status), (true, status));
        assert_near(found.value.unwrap(), percent, 0.05);
    }
}

#[test]
fn the_sequences_run_with_a_controller_in_c() {
    let desk = Desk::new();
    desk.build("on_off", ON_OFF_ABS);
    let [ice, stops] =
        ["onto-ice.toml", "ten-stops.toml"].map(|name| example(name).display().to_string());
    desk.expect(
        0,
        &format!("run '{ice}' '{stops}' --controller ./on_off.so --trace none"),
    );
    // Without an ABS no cycle comes, and pads that fade early lengthen the stops.
    desk.expect(1, &format!("run '{ice}' --controller none --trace none"))
        .says(&["the step `brake` never ended"]);
    let fading = "--set actuator.fade_factor=0.3 --set deviation.laden=true --trace none";
    desk.expect(
        1,
        &format!("run '{stops}' --controller ./on_off.so {fading}"),
    )
    .says(&["last_stop_percent"]);
}

#[test]
fn they_judge_a_controller_in_c() {
    let desk = Desk::new();
    desk.build("on_off", ON_OFF_ABS);
    let [lamp, stop] = ["lamp.toml", "stop.toml"].map(|name| example(name).display().to_string());
    // It never lights the lamp.
    desk.expect(
        1,
        &format!("run '{lamp}' '{stop}' --controller ./on_off.so"),
    )
    .says(&["first violated at 1.2 s", "0.2](lamp)` did not hold"]);

    let mut trace = csv::Reader::from_path(desk.path("brakebench-out/stop/trace.csv")).unwrap();
    let names = trace.headers().unwrap().clone();
    let rows: Vec<Vec<f64>> = trace.deserialize().map(Result::unwrap).collect();
    let openings = ["fl", "fr", "rl", "rr"].map(|wheel| {
        let outlet = names
            .iter()
            .position(|name| name == format!("controller.outlet_{wheel}"))
            .unwrap();
        rows.windows(2)
            .filter(|pair| pair[0][outlet] < pair[1][outlet])
            .count()
    });
    let most = openings.into_iter().max().unwrap() as f64;
    assert_eq!(desk.results()[1]["checks"][3]["value"], most);
}

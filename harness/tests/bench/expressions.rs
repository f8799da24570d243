//! Expressions in scenarios: from the file, through a run, to reports and campaigns.

use brakebench_reports::CheckStatus::{Fail, Pass};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec::run_all;
use brakebench_sim::run::Run;
use serde_json::Value;

use crate::support::*;

/// Two seconds in which the pedal rises by 10 bar/s.
const RAMP: &str = "duration_s = 2\nstop_at_rest = false\ndriver.brake_bar = [[0, 0], [2, 20]]\n";

#[test]
fn derived_signals_are_traced_and_start_faults() {
    let outcome = traced(
        &OpenLoop,
        &format!(
            "{RAMP}signal.twice_bar = '2 * master_pressure_bar'\nsignal.'load_*_kn' = 'fz_*_n / 1000'\n\
             [[fault]]\nkind = 'dropout'\ntarget = 'wheel_speed_fl'\nwhen = 'duration(twice_bar > 10.05) >= 0.3'"
        ),
    );
    assert_near(column(&outcome, "twice_bar")[200], 20.0, 1e-9);
    assert_eq!(
        column(&outcome, "load_rr_kn")[7],
        column(&outcome, "fz_rr_n")[7] / 1000.0
    );
    // The level is passed in row 101, and has lasted in row 161. A fault starts one tick later.
    assert_eq!(
        column(&outcome, "fault_active")
            .iter()
            .position(|&on| on == 1.0),
        Some(162)
    );
}

#[test]
fn the_ignition_and_the_accumulators_are_traced_when_they_are_named() {
    let names = |keys: &str| {
        traced(&OpenLoop, &format!("{RAMP}{keys}"))
            .trace
            .unwrap()
            .columns()
            .to_vec()
    };
    assert!(
        !names("")
            .iter()
            .any(|name| name == "ignition" || name.starts_with("accumulator"))
    );
    assert!(names("signal.on = 'ignition'").contains(&"on".into()));
    let cycled = traced(
        &OpenLoop,
        &format!("{RAMP}driver.ignition_off_s = [[0.5, 1]]"),
    );
    assert_eq!(
        [99, 100, 199, 200].map(|row| column(&cycled, "ignition")[row]),
        [1.0, 0.0, 0.0, 1.0]
    );

    let leak = "signal.stored_cm3 = 'accumulator_fr_rl_cm3'\n\
                [[fault]]\nkind = 'stuck-valve'\ntarget = 'outlet_fr'\nopening = 1";
    let leaking = traced(&OpenLoop, &format!("{RAMP}{leak}"));
    // With no pump, the open outlet fills the 5 cm³ of its own circuit.
    assert_near(column(&leaking, "stored_cm3")[400], 5.0, 0.01);
    assert_eq!(column(&leaking, "accumulator_fl_rr_cm3")[400], 0.0);
}

#[test]
fn a_star_covers_the_wheels_that_the_model_has() {
    let keys = "[[metric]]\nname = 'least_*_n'\nexpr = 'lowest(fz_*_n)'\n\
                [[check]]\nmetric = 'least_*_n'\nmin = 3200\n[[check]]\nsignal = 'fz_*_n'\nmin = 3200";
    // At rest a front wheel carries 4184 N, and a rear wheel 2929 N.
    let car = traced(&OpenLoop, &format!("duration_s = 0.1\n{keys}"));
    assert_close(car.metric("least_fr_n").unwrap(), 4184.0, 2.0);
    for check in &car.checks {
        assert_eq!(check.status, Fail);
        assert!(check.wheel.as_ref().unwrap().starts_with('r'));
        assert_close(check.value.unwrap(), 2929.0, 2.0);
    }
    let corner = traced(
        &OpenLoop,
        &format!("duration_s = 0.1\nmodel = 'quarter-car'\n{keys}"),
    );
    assert!(corner.checks.iter().all(|check| check.status == Pass));
}

#[test]
fn a_scenario_with_expressions_is_written_as_it_was_read() {
    let read = scenario(
        "signal.limit = 5\nsignal.'s_*' = '-slip_*'\nmetric.top_bar = { expr = 'highest(master_pressure_bar)', better = 'lower' }\n\
         [[check]]\nexpr = 's_* * 2'\nmax = 1\nwhen = ['vx_mps > limit', { signal = 'time_s', above = 1 }]\n\
         [[check]]\nholds = '''always(\n  vx_mps > 0)'''",
    );
    assert_eq!(scenario(&read.to_toml()), read);
}

#[test]
fn bad_expressions_are_refused_with_file_line_column_and_cause() {
    let desk = Desk::new();
    for (keys, phrases) in [
        (
            "check.a = { expr = '2 * abs(vx_mp)', max = 1 }",
            &["column 9", "did you mean `vx_mps`?"][..],
        ),
        (
            "check.a.holds = 'always(slip_* < )'",
            &["`check.a.holds`, column 17", "expected a number"],
        ),
        ("check.a.holds = 'vx_mps < 30'", &["at time 0 only"]),
        (
            "check.a = { holds = 'always(vx_mps < 30)', max = 1 }",
            &["takes no `max`"],
        ),
        (
            "check.a = { expr = 'vx_mps', signal = 'vx_mps', max = 1 }",
            &["not both"],
        ),
        (
            "check.a.holds = 'always[0.001, 0.002](vx_mps < 30)'",
            &["holds no row"],
        ),
        (
            "check.a = { signal = 'vx_mps', max = 1, when = '1 and next(x_m)' }",
            &["column 7", "look ahead"],
        ),
        (
            "check.a = { metric = 'top_fl', max = 1 }\nmetric.'tip_*'.expr = 'slip_*'",
            &["did you mean `tip_fl`?"],
        ),
        ("signal = { a = 'b', b = 'a' }", &["in a circle"]),
        ("signal.vx_mps = '1'", &["a signal `vx_mps` already"]),
        ("signal.a = 'slip_*'", &["a value for each wheel"]),
        (
            "signal = { 'a_*' = 'slip_*', a_fl = '1' }",
            &["name the same signal"],
        ),
        ("signal.'<b>' = '1'", &["cannot be a name"]),
        ("metric.spin_s.expr = '1'", &["a metric `spin_s` already"]),
        (
            "fault.f = { kind = 'dropout', target = 'wheel_speed_fl', when = 'slip_* < 0' }",
            &["`any(…)`"],
        ),
        (
            "metric.a.expr = '1'\nprocedure.kind = 'sine-with-dwell'",
            &["takes no `[[metric]]`"],
        ),
    ] {
        let printed = desk
            .write("bad.toml", format!("seed = 1\n{keys}"))
            .expect(2, "run bad.toml");
        printed.says(&["bad.toml:2: "]);
        printed.says(phrases);
    }
}

#[test]
fn a_failed_formula_is_reported_with_its_signals_and_judges_the_log_alike() {
    let desk = Desk::new();
    let keys = "signal.onset_s = 'at(time_s, rise(master_pressure_bar > 5.01))'\n\
                [[check]]\nexpr = '1 / master_pressure_bar'\nmax = 1\nwhen = 'time_s > 1'\n\
                [[check]]\nholds = 'always(time_s > 1 -> vx_mps > 0 and master_pressure_bar < 15.01)'";
    desk.write("ramp.toml", format!("{RAMP}{keys}"))
        .write("checks.toml", keys);
    let mut results = Vec::new();
    for words in [
        "run ramp.toml --controller none",
        "judge checks.toml log.csv",
        "replay log.csv --scenario ramp.toml --controller none",
    ] {
        desk.expect(1, words).says(&[
            "first violated at 1.505 s",
            "`master_pressure_bar < 15.01` did not hold",
        ]);
        let result = desk.results().remove(0);
        let folder = format!("brakebench-out/{}", result["id"].as_str().unwrap());
        let page = desk.read(&format!("{folder}/report.svg"));
        roxmltree::Document::parse(&page).unwrap();
        assert!(
            page.contains(", 1.505 s<") && page.contains(">onset_s<"),
            "{words}"
        );
        let trace = desk.read(&format!("{folder}/trace.csv"));
        assert_eq!(trace.matches("onset_s").count(), 1);
        if results.is_empty() {
            desk.write("log.csv", trace);
        }
        results.push(result);
    }
    for result in &results {
        // At 2 s, the premise is 1 s from false and the pressure 4.99 bar too high.
        assert_near(result["checks"][1]["margin"].as_f64().unwrap(), -1.0, 1e-9);
    }
    assert_eq!(results[0]["trace_hash"], results[2]["trace_hash"]);
}

#[test]
fn a_baseline_and_a_sweep_take_a_scenarios_own_metric() {
    let desk = Desk::new();
    desk.build("on_off", ON_OFF_ABS).write(
        "stop.toml",
        format!(
            "duration_s = 1.5\nstop_at_rest = false\n{FULL_PEDAL}[[check]]\nmetric = 'wait_s'\nmax = 1\n\
             [[metric]]\nname = 'wait_s'\nbetter = 'lower'\n\
             expr = 'integral(time_s > 1 and not once(controller.inlet_fl and master_pressure_bar > 30))'"
        ),
    );
    let with = "stop.toml --controller ./on_off.so";
    desk.expect(0, &format!("accept {with} --baseline b.toml --seeds 2"));
    desk.expect(0, &format!("run {with} --baseline b.toml"));
    let late = format!("run {with} --baseline b.toml --set controller.calibration.late_s=0.2");
    desk.expect(1, &late);
    let change = || {
        let compared = desk.results()[0]["baseline"]["compared"]
            .as_array()
            .unwrap()
            .clone();
        compared
            .into_iter()
            .find(|metric| metric["name"] == "wait_s")
            .unwrap()["change"]
            .clone()
    };
    assert_eq!(change(), "worse");
    desk.write(
        "b.toml",
        desk.read("b.toml")
            .replace("[tolerance]\n", "[tolerance]\nwait_s = { floor = 1 }\n"),
    );
    desk.expect(1, &late);
    assert_eq!(change(), "unchanged");

    desk.expect(
        0,
        &format!("sweep {with} --vary controller.calibration.late_s=0.2,0.3"),
    );
    let mut runs = csv::Reader::from_path(desk.path("brakebench-out/runs.csv")).unwrap();
    let place = runs
        .headers()
        .unwrap()
        .iter()
        .position(|name| name == "wait_s")
        .unwrap();
    let waits_s = Vec::from_iter(
        runs.records()
            .map(|row| row.unwrap()[place].parse::<f64>().unwrap()),
    );
    assert_eq!(waits_s.len(), 2);
    assert_near(waits_s[0], 0.2, 0.011);
    assert_near(waits_s[1], 0.3, 0.011);
}

#[test]
fn runs_in_one_batch_are_each_judged_by_their_own_expressions() {
    let keys = |(factor, offset, max): (u8, u8, u8)| {
        format!(
            "{RAMP}signal.a = '{factor} * master_pressure_bar'\nmetric.b.expr = 'a + {offset}'\n\
             check.c = {{ metric = 'b', max = {max} }}"
        )
    };
    let cases = [(1, 0, 50), (1, 0, 50), (2, 0, 50), (2, 5, 50), (2, 5, 60)].repeat(8);
    let runs = Vec::from_iter(cases.iter().map(|&case| Run::new(scenario(&keys(case)))));
    for (outcome, (factor, offset, max)) in run_all(&OpenLoop, &runs).iter().zip(cases) {
        assert_near(
            outcome.checks[0].margin.unwrap(),
            (max - 20 * factor - offset).into(),
            1e-9,
        );
    }
}

#[test]
fn a_search_follows_the_robustness_to_a_narrow_failure() {
    let desk = Desk::new();
    // It fails in one 5000th of the range, which 300 blind runs would find one time in 17.
    let keys = "duration_s = 0.02\ncheck.far.holds = 'always[0, 0](abs(3.6 * vx_mps - 77) > 0.01)'";
    desk.write("narrow.toml", keys);
    desk.expect(
        1,
        "search narrow.toml --controller none --vary driver.speed_kph=30..130 --runs 300",
    );
    let results: Vec<Value> = desk.results();
    let checks = results
        .iter()
        .flat_map(|result| result["checks"].as_array().unwrap());
    assert!(
        checks
            .filter_map(|check| check["margin"].as_f64())
            .any(|margin| margin < 0.0)
    );
}

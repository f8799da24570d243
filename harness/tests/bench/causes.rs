//! A report leads to the cause: when and where a check failed, in the run in which it did.

use brakebench_reports::{CheckStatus, requirement_title};
use brakebench_sim::ecu::OpenLoop;
use serde_json::Value;

use crate::support::*;

const STOP: &str =
    "driver = { speed_kph = 50, brake_bar = { shape = 'step', amplitude = 120, start_s = 0.3 } }\n";

fn check<'a>(result: &'a Value, name: &str) -> &'a Value {
    let checks = result["checks"].as_array().unwrap();
    checks.iter().find(|check| check["name"] == name).unwrap()
}

#[test]
fn a_lock_is_dated_from_the_first_locked_row_of_its_wheel() {
    // Only the right wheels are on ice, and the pedal is too light to lock the others or the rear.
    let keys = "driver = { speed_kph = 50, brake_bar = { shape = 'step', amplitude = 12, start_s = 0.3 } }\n\
                road.patch = [{ surface = 'ice', y_m = [-99, 0] }]\ncheck = [{ metric = 'longest_lock_s', max = 0.2 }]";
    let outcome = traced(&OpenLoop, keys);
    let locked = column(&outcome, "slip_fr")
        .iter()
        .position(|&slip| slip < -0.9);
    let lock = &outcome.checks[0];
    assert_eq!(lock.wheel.as_deref(), Some("fr"));
    assert_near(
        lock.first_violation_s.unwrap(),
        column(&outcome, "time_s")[locked.unwrap()],
        1e-9,
    );
}

#[test]
fn a_growing_metric_fails_when_it_passes_its_limit_and_a_stop_over_its_length() {
    let keys = "metric = [{ name = 'far_m', expr = 'highest(x_m)' }]\n\
                check = [{ metric = 'far_m', max = 2 }, { metric = 'stopping_distance_m', max = 1 }]";
    let outcome = traced(&OpenLoop, &format!("{STOP}{keys}"));
    assert!(
        outcome
            .checks
            .iter()
            .all(|check| check.status == CheckStatus::Fail)
    );
    assert_near(
        outcome.checks[0].first_violation_s.unwrap(),
        2.0 / (50.0 / 3.6),
        0.006,
    );
    let [from_s, to_s] = outcome.checks[1].measured_over_s().unwrap();
    assert_near(from_s, 0.3, 1e-9);
    assert_near(
        to_s - from_s,
        outcome.metric("stopping_time_s").unwrap(),
        1e-9,
    );
}

#[test]
fn the_seed_that_fails_is_the_one_that_is_traced_and_drawn() {
    let desk = Desk::new();
    desk.write(
        "stop.toml",
        format!("{STOP}road.mu_variation_percent = 10\n"),
    );
    desk.expect(
        0,
        "run stop.toml --controller none --seeds 6 --allow-unchecked",
    );
    let seeds: Value = serde_json::from_str(&desk.read("brakebench-out/stop/seeds.json")).unwrap();
    let distances_m = seeds["metrics"]["stopping_distance_m"].as_array().unwrap();
    let mut ranked = Vec::from_iter(distances_m.iter().map(|m| m.as_f64().unwrap()).zip(1_u64..));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (longest_m, seed) = ranked[0];
    assert_ne!(seed, 1, "the first seed would be drawn anyway");

    let limit = format!(
        "check = [{{ name = 'short', metric = 'stopping_distance_m', max = {} }}]",
        longest_m.midpoint(ranked[1].0)
    );
    desk.write("stop.toml", desk.read("stop.toml") + &limit);
    desk.expect(
        1,
        &format!("run stop.toml --controller none --seed {seed} --out alone"),
    );
    desk.expect(1, "run stop.toml --controller none --seeds 6");
    let result = &desk.results()[0];
    assert_eq!(
        (&result["seed"], &result["seeds"]),
        (&seed.into(), &6.into())
    );
    assert_eq!(
        result["metrics"]["stopping_distance_m"],
        check(result, "short")["value"]
    );
    assert!(desk.read("alone/stop/trace.csv") == desk.read("brakebench-out/stop/trace.csv"));
    assert!(
        desk.read("brakebench-out/stop/report.svg")
            .contains("when short fails")
    );
}

#[test]
fn a_procedure_shows_a_run_that_its_failed_checks_name() {
    let desk = Desk::new();
    for target in [
        "fmvss126/sine-with-dwell --set procedure.a_deg=45",
        "r13h/high-to-low-laden",
    ] {
        desk.expect(
            1,
            &format!("run {target} --set model=planar --controller none"),
        );
        let result = &desk.results()[0];
        let note = result["notes"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .as_str()
            .unwrap();
        let shown = note
            .strip_prefix("trace.csv holds this run: ")
            .unwrap()
            .trim_end_matches('.');
        let checks = result["checks"].as_array().unwrap();
        let failed = Vec::from_iter(checks.iter().filter(|check| check["status"] == "fail"));
        assert!(
            failed
                .iter()
                .all(|check| check["first_violation_s"].is_f64())
        );
        let own = failed.iter().find(|check| check["run"].is_null()).unwrap();
        assert!(
            own["reason"].as_str().unwrap().contains(shown),
            "{own} in {shown}"
        );
        let all = checks
            .iter()
            .chain(result["skipped_checks"].as_array().unwrap());
        all.for_each(|check| {
            assert!(requirement_title(check["requirement"].as_str().unwrap()).is_some())
        });
    }
}

#[test]
fn a_regression_is_drawn_against_the_accepted_run_which_stays_out_of_the_baseline() {
    let desk = Desk::new();
    let accept = "accept abs/dry-100 --baseline base.toml --seeds 8 --trace none";
    desk.expect(0, accept);
    let runs = std::fs::read(desk.path("base.runs.zip")).unwrap();
    assert!(runs.len() < 20_000, "{} bytes", runs.len());
    desk.expect(0, accept);
    assert!(runs == std::fs::read(desk.path("base.runs.zip")).unwrap());

    let worse =
        "run abs/dry-100 --baseline base.toml --set controller.calibration.abs_max_slip=0.04";
    let page = || {
        desk.expect(1, worse);
        desk.read("brakebench-out/abs/dry-100/report.svg")
    };
    let drawn = page();
    assert!(
        drawn.contains("accepted, wheels")
            && drawn.contains("m later")
            && !drawn.contains("open loop")
    );
    let distance = &desk.results()[0]["baseline"]["compared"][0];
    assert!(distance["spreads"][0]["least"].as_f64() > distance["spreads"][1]["most"].as_f64());

    // The runs of another acceptance are never passed off as this one's.
    desk.expect(
        0,
        &format!("{accept} --set controller.calibration.abs_max_slip=0.16"),
    );
    for stale in [&runs[..], b"version 1 of a pointer to a large file"] {
        desk.write("base.runs.zip", stale);
        let bare = page();
        assert!(
            bare.contains("The accepted run is not drawn") && !bare.contains("accepted, wheels")
        );
    }
}

#[test]
fn history_follows_each_metric_through_the_folders() {
    let desk = Desk::new();
    let check = "check = [{ metric = 'stopping_distance_m', max = 20 }]";
    desk.write("stop.toml", format!("{STOP}{check}"));
    desk.expect(
        0,
        "run stop.toml --controller none --out runs/=monday --seeds 3",
    );
    desk.expect(
        1,
        "run stop.toml --controller none --out runs/tuesday --set road.mu=0.5",
    );
    desk.expect(0, "history runs/=monday runs/tuesday")
        .says(&["stop: pass → fail", "1 verdict changed"]);
    let table = desk.read("brakebench-out/history/history.csv");
    let rows = Vec::from_iter(
        table
            .lines()
            .filter(|row| row.contains("stopping_distance_m")),
    );
    assert!(
        rows[0].starts_with("stop,'=monday,pass,") && rows[0].ends_with(",3"),
        "{rows:?}"
    );
    assert!(rows[1].starts_with("stop,tuesday,fail,") && rows[1].ends_with(",1"));
    let page = desk.read("brakebench-out/history/history.html");
    assert!(page.contains("In tuesday, the scenario or its car has been edited."));

    desk.expect(2, "history runs/tuesday runs")
        .says(&["runs/summary.json"]);
    desk.expect(2, "history runs/=monday runs/tuesday --out runs/tuesday")
        .says(&["another --out"]);
}

#[test]
fn a_stop_of_a_procedure_fails_when_its_course_passes_the_limit() {
    let desk = Desk::new();
    desk.expect(
        1,
        "run r13h/split-laden --controller none --set model=planar",
    );
    let trace = desk.read("brakebench-out/r13h/split-laden/trace.csv");
    let rows = Vec::from_iter(trace.lines().map(|row| Vec::from_iter(row.split(','))));
    let place = rows[0].iter().position(|&name| name == "yaw_deg").unwrap();
    let number = |cell: &str| cell.parse::<f64>().unwrap();
    let turned = rows[1..].iter().find(|row| number(row[place]).abs() > 15.0);
    // The mirrored run may be the worse one, and turns at nearly the same time.
    let yaw_s = check(&desk.results()[0], "yaw")["first_violation_s"].as_f64();
    assert_near(yaw_s.unwrap(), number(turned.unwrap()[0]), 0.05);
    let report = desk.read("brakebench-out/r13h/split-laden/report.svg");
    assert!(report.contains("when lock fails"));
}

#[test]
fn a_response_that_the_run_ends_before_says_so() {
    let keys = "duration_s = 2\n\
                check = [{ signal = 'x_m', min = 999, within_s = 10, when = ['time_s > 0.5'] }]";
    let outcome = traced(&OpenLoop, &format!("driver.speed_kph = 50\n{keys}"));
    assert_eq!(outcome.checks[0].first_violation_s, Some(2.0));
    assert!(outcome.checks[0].outcome().contains("the run ended before"));
}

#[test]
fn the_accepted_run_is_of_the_first_seed_although_another_failed() {
    let desk = Desk::new();
    let keys =
        "road.mu_variation_percent = 10\ncheck = [{ metric = 'stopping_distance_m', max = 1 }]";
    desk.write("stop.toml", format!("{STOP}{keys}"));
    let common = "stop.toml --controller none --baseline base.toml --seeds 6";
    desk.expect(0, &format!("accept {common} --known-failures"));
    assert_ne!(desk.results()[0]["seed"], 1);
    desk.expect(0, &format!("run {common}"));
    let report = desk.read("brakebench-out/stop/report.svg");
    assert!(report.contains("their seed was 1."));
}

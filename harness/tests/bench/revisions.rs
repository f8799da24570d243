//! A change of the bench is recorded, and is blamed on neither the controller nor the user.

mod probes;
mod record;

use brakebench_analysis::baseline::{BaselineFile, Parts, Revisions, fingerprint, revision};
use brakebench_reports::BenchChange;
use brakebench_scenarios::{Loaded, Overrides, load_one};

use crate::support::*;

/// `accept` of the release wrote this, with three seeds.
const RELEASED: &str = include_str!("released/baseline.toml");
const RELEASED_TARGETS: &str = "pothole.toml abs/split-50 faults/dead-pump";

fn released_desk() -> Desk {
    let desk = Desk::new();
    desk.write("b.toml", RELEASED)
        .write("pothole.toml", include_str!("released/pothole.toml"));
    desk
}

#[test]
fn a_released_baseline_opens_whole() {
    let desk = released_desk();
    let before = BaselineFile::read(&desk.path("b.toml")).unwrap().baseline;
    let metrics = before
        .entries
        .values()
        .map(|entry| entry.samples.metrics.len());
    assert_eq!(
        metrics.sum::<usize>(),
        RELEASED.matches("\nmetrics.").count()
    );
    desk.expect(0, "accept abs/dry-100 --baseline b.toml");
    let mut after = BaselineFile::read(&desk.path("b.toml")).unwrap().baseline;
    assert_eq!(
        after.entries.remove("abs/dry-100").unwrap().revision,
        revision()
    );
    assert_eq!(after, before);
}

#[test]
fn a_released_baseline_blames_the_bench_and_gates_once_accepted_again() {
    let desk = released_desk();
    let run = format!("run {RELEASED_TARGETS} --baseline b.toml --partial");
    let printed = desk.expect(1, &run);
    printed.says(&["the bench changed", "3 fail"]);
    printed.never_says(&["better", "worse", "edited"]);
    let command = printed.stdout.lines().last().unwrap().trim();
    desk.expect(0, command.strip_prefix("brakebench").unwrap());
    desk.expect(0, &run).never_says(&["not compared"]);
    desk.expect(
        1,
        &format!("{run} --set controller.calibration.abs_min_speed_mps=10"),
    )
    .says(&["worse than the baseline"]);
    desk.expect(
        1,
        "run pothole.toml --baseline b.toml --partial --set driver.speed_kph=31",
    )
    .says(&["edited"]);
}

#[test]
fn a_built_in_test_that_changed_since_the_release_is_no_edit() {
    let printed =
        released_desk().expect(1, "run fmvss135/cold-unladen --baseline b.toml --partial");
    printed.says(&[
        "the bench changed",
        "brakebench accept --baseline b.toml fmvss135/cold-unladen",
    ]);
    printed.never_says(&["worse", "edited"]);
}

#[test]
fn another_revision_blames_the_bench_and_says_how_to_accept_again() {
    let desk = Desk::new();
    let suite = "abs/dry-100 --baseline b.toml --controller none";
    desk.expect(0, &format!("accept {suite} --seeds 2 --known-failures"));
    let [now, later] = [0, 1].map(|more| format!("revision = {}", revision() + more));
    let other = desk.read("b.toml").replace(&now, &later);
    let printed = desk
        .write("b.toml", other)
        .expect(1, &format!("run {suite} --set road.mu=0.5"));
    printed.says(&["the bench changed"]);
    printed.never_says(&["worse", "edited"]);
    let command = printed.stdout.lines().last().unwrap().trim();
    desk.expect(0, command.strip_prefix("brakebench").unwrap());
    desk.expect(0, &format!("run {suite} --set road.mu=0.5"));
}

#[test]
fn results_of_another_revision_are_shown_but_not_judged() {
    let desk = Desk::new();
    desk.expect(
        1,
        "run abs/dry-100 --controller none --seeds 2 --out earlier",
    );
    let summary = desk.read("earlier/summary.json");
    let of_revision = |revision: u32| format!("\"bench_revision\": {revision},");
    let compare = "compare abs/dry-100 --against earlier --seeds 2";
    desk.expect(0, compare).says(&["better"]);
    desk.write(
        "earlier/summary.json",
        summary.replace(&of_revision(revision()), &of_revision(revision() + 1)),
    );
    let printed = desk.expect(1, compare);
    let cause = "The bench changed since the earlier results of `abs/dry-100`";
    printed.says(&[cause, "stopping_distance_m", "1 fail"]);
    assert_eq!(desk.results()[0]["verdict"], "fail");
    let junit = desk.read("brakebench-out/junit.xml");
    assert!(
        junit.contains("<failure") && junit.contains(cause),
        "{junit}"
    );
    printed.never_says(&["better", "worse", "edited"]);
    desk.write(
        "earlier/summary.json",
        summary.replace(&of_revision(revision()), ""),
    );
    // The release wrote no revision.
    let printed = desk.expect(1, compare);
    printed.says(&[cause, "stopping_distance_m"]);
    printed.never_says(&["anew", "better", "worse"]);
}

#[test]
fn equal_results_of_another_revision_are_not_said_to_agree() {
    let desk = Desk::new();
    desk.expect(0, "run abs/dry-100 --out earlier");
    let compare = "compare abs/dry-100 --against earlier --seeds 1";
    desk.expect(0, compare)
        .says(&["No difference from earlier results matters"]);
    let [now, later] = [0, 1].map(|more| format!("\"bench_revision\": {},", revision() + more));
    let summary = desk.read("earlier/summary.json").replace(&now, &later);
    desk.write("earlier/summary.json", summary);
    desk.expect(1, compare).never_says(&["matters", "1 pass"]);
}

#[test]
fn only_a_change_that_bears_on_a_scenario_outdates_it() {
    use BenchChange::{BuiltIn, Defaults, Physics, Procedure};
    let part = |name: &str, revision| (name.to_owned(), (revision, String::new()));
    let mut revisions = Revisions {
        physics: Parts::from([part("stop", 2)]),
        defaults: Parts::from([part("step_ms", 1)]),
        built_ins: Parts::from([part("base/stop", 3), part("van", 3)]),
        procedures: Parts::from([
            part("stop", 3),
            part("fmvss135/cold-unladen", 3),
            part("fmvss135/cold-laden", 1),
        ]),
        ..Revisions::default()
    };
    let loaded = |keys| Loaded::from_toml("own.toml", keys, &Overrides::default()).unwrap();
    for (keys, accepted, differs, expected) in [
        ("", 1, false, Some(Physics)),
        ("", 2, true, None),
        ("extends = 'abs/dry-100'", 2, true, Some(BuiltIn)),
        ("extends = 'abs/dry-100'", 2, false, None),
        ("extends = 'abs/dry-100'", 3, true, None),
        ("vehicle.preset = 'van'", 2, true, Some(BuiltIn)),
        ("vehicle.preset = 'sports'", 2, true, None),
        (
            "extends = 'fmvss135/cold-unladen'",
            2,
            false,
            Some(Procedure),
        ),
        (
            "procedure = { kind = 'stop', test = 'fmvss135-cold' }",
            2,
            false,
            Some(Procedure),
        ),
    ] {
        assert_eq!(
            revisions.change(accepted, &loaded(keys), differs),
            expected,
            "{keys}"
        );
    }
    let laden = load_one("fmvss135/cold-laden", &Overrides::default()).unwrap();
    let unladen = laden.with(&["procedure.laden=false"]).unwrap();
    assert_eq!(revisions.change(2, &laden, false), None);
    assert_eq!(revisions.change(2, &unladen, false), Some(Procedure));
    revisions.defaults.extend([part("step_ms", 3)]);
    assert_eq!(revisions.change(2, &loaded(""), false), Some(Defaults));
}

#[test]
fn a_key_at_its_default_is_no_edit() {
    assert_eq!(
        fingerprint(&scenario("step_ms = 1")),
        fingerprint(&scenario(""))
    );
    assert_ne!(
        fingerprint(&scenario("step_ms = 2")),
        fingerprint(&scenario(""))
    );
}

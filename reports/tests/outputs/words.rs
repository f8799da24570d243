//! What reports say in words: conclusions, units, titles, and the summary for pull requests.

use brakebench_reports::*;

use crate::made_up;
use crate::pages::{index_html, skipped};

#[test]
fn clauses_have_titles_and_stand_in_the_order_of_their_numbers() {
    let clauses = ["FMVSS 135 S7.10", "FMVSS 135 S7.8", "FMVSS 135 S6.5.4"];
    let mut result = made_up::result("stop", 40.0);
    result.skipped_checks = clauses.map(skipped).into();
    let index = index_html(vec![result]);
    let places = clauses.map(|clause| index.find(&format!("<b>{clause}</b>")).unwrap());
    assert!(places[2] < places[1] && places[1] < places[0]);
    assert!(index.contains("S7.8</b><div>Stops with the ABS failed"));
}

#[test]
fn a_speed_is_shown_in_kilometres_an_hour() {
    let check = CheckResult {
        unit: "m/s".into(),
        ..made_up::distance_check(60.0)
    };
    assert_eq!(
        check.outcome(),
        "216 km/h, limit ≤ 180 km/h, margin -36 km/h"
    );
}

/// A stop of 40 m against one of 55.2 m, with further metrics on both sides.
fn compared(label: &str, further: &[(&str, [f64; 2])]) -> ScenarioResult {
    let (mut result, mut other) = (
        made_up::result("stop", 40.0),
        Comparison {
            label: label.into(),
            ..Comparison::default()
        },
    );
    result.metrics.clear();
    for &(name, [ours, theirs]) in [("stopping_distance_m", [40.0, 55.2])]
        .iter()
        .chain(further)
    {
        result
            .metrics
            .push(made_up::metric(name, ours, Better::Lower));
        other
            .metrics
            .push(made_up::metric(name, theirs, Better::Lower));
        let (mean, half_width) = (ours - theirs, Some(0.01));
        other.differences.push(Difference {
            name: name.into(),
            mean,
            half_width,
            pairs: 2,
            floor: 0.0,
            spreads: None,
        });
    }
    ScenarioResult {
        comparison: Some(other),
        ..result
    }
}

#[test]
fn a_comparison_opens_with_its_conclusion() {
    let says = |label, further: &[_]| compared(label, further).conclusion().unwrap();
    assert_eq!(
        says(
            "open loop",
            &[
                ("longest_lock_s", [0.0, 3.0]),
                ("valve_cycles", [90.0, 0.0])
            ]
        ),
        "With ABS the car stops in 40.0 m, 15.2 m sooner, and no wheel locks."
    );
    assert_eq!(
        says(
            "v2",
            &[
                ("longest_lock_s", [0.25, 0.0]),
                ("peak_sideslip_deg", [48.0, 3.0])
            ]
        ),
        "Against v2, the car stops in 40.0 m, 15.2 m sooner, a wheel locks for 0.250 s, and the peak sideslip is 48° instead of 3°."
    );
}

#[test]
fn running_the_pump_is_more_and_not_worse() {
    let result = compared(
        "open loop",
        &[("pump_s", [3.0, 0.0]), ("spin_s", [1.0, 0.0])],
    );
    let words = Vec::from_iter(result.contrasts().iter().map(Contrast::judgement));
    assert_eq!(words, ["better", "more", "worse"]);
}

#[test]
fn the_markdown_summary_lists_failures_and_keeps_users_text_as_text() {
    let root = tempfile::tempdir().unwrap();
    let mut results =
        Vec::from_iter((0..40).map(|number| made_up::result(&format!("stop-{number}"), 60.0)));
    results[0].checks[0].name = "a|b <img>\n[x](y) *z*".into();
    results.push(made_up::result("good", 40.0));
    let folder = OutputFolder::open(root.path(), ["any"]).unwrap();
    folder
        .finish(&Summary::new("brakebench run", results))
        .unwrap();
    let markdown = std::fs::read_to_string(root.path().join("summary.md")).unwrap();
    assert!(markdown.starts_with("### brakebench: 1 of 41 scenarios passed"));
    assert!(
        markdown.contains(r"| fail | stop-0 | a\|b \<img\> \[x\](y) \*z\*: 60 m, limit"),
        "{markdown}"
    );
    assert!(markdown.contains("25 more scenarios") && !markdown.contains("good"));
}

#[test]
fn a_conclusion_hides_neither_a_rare_failure_nor_an_uncertain_difference() {
    let mut result = compared("v2", &[("longest_lock_s", [0.5, 0.0])]);
    let other = result.comparison.as_mut().unwrap();
    other.verdict = Verdict::Pass;
    other.differences[0].half_width = Some(20.0);
    let locks = [[0.2, 0.2, 5.5], [0.0; 3]].map(|seeds| Spread::of(seeds).unwrap());
    other.differences[1].spreads = Some(locks);
    let words = result.conclusion().unwrap();
    assert!(
        words.contains("40.0 m against 55.2 m (no clear change)"),
        "{words}"
    );
    assert!(words.contains("locks for up to 5.50 s"), "{words}");

    result.comparison.as_mut().unwrap().differences[1].half_width = Some(9.0);
    result.verdict = Verdict::Fail;
    let words = result.conclusion().unwrap();
    assert!(words.starts_with("The scenario fails here and passes with v2"));
}

//! Checks on made-up signals, just inside and just outside their limits.

use brakebench_reports::CheckStatus::{Fail, NotTriggered, Pass};
use brakebench_reports::{CheckResult, Verdict};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::judge::{Columns, Judge};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

/// Judges rows of `a` and `b`, a tenth of a second apart.
fn judged(keys: &str, a: &[f64], b: &[f64]) -> CheckResult {
    let checks = scenario(&format!("[[check]]\n{keys}")).check;
    let mut judge = Judge::new(
        Columns {
            names: &["a".into(), "b".into()],
            period_us: 100_000,
        },
        &checks,
        None,
    );
    for (row, &a) in a.iter().enumerate() {
        judge.observe(&[a, b.get(row).copied().unwrap_or(0.0)]);
    }
    judge.conclude(|_| Err(String::new())).1.remove(0)
}

#[test]
fn a_limit_itself_passes_and_anything_beyond_fails() {
    let keys = "signal = 'a'\nmin = 0\nmax = 1";
    assert_eq!(judged(keys, &[0.0, 1.0], &[]).status, Pass);
    assert_eq!(judged(keys, &[0.5, -1e-300], &[]).status, Fail);
    let result = judged(keys, &[0.5, 0.5, 1.25, 1.5], &[]);
    assert_eq!(
        (result.value, result.margin, result.first_violation_s),
        (Some(1.5), Some(-0.5), Some(0.2))
    );
}

#[test]
fn a_violation_is_tolerated_for_its_time_and_no_longer() {
    let keys = "signal = 'a'\nmax = 1\ntolerate_s = 0.2";
    assert_eq!(
        judged(keys, &[0.0, 9.0, 9.0, 0.5, 9.0, 9.0], &[]).margin,
        Some(0.5)
    );
    let result = judged(keys, &[0.0, 9.0, 3.0, 9.0, 0.0], &[]);
    assert_eq!(
        (result.status, result.value, result.first_violation_s),
        (Fail, Some(3.0), Some(0.1))
    );
}

#[test]
fn a_signal_is_judged_only_while_its_condition_holds() {
    let keys = "signal = 'a'\nmax = 1\nwhen = { signal = 'b', above = 0 }";
    let result = judged(keys, &[9.0, 0.0, 0.0, 9.0], &[0.0, 1.0, 1.0, 0.0]);
    assert_eq!((result.status, result.spans_s), (Pass, vec![[0.1, 0.2]]));
    assert_eq!(judged(keys, &[0.0; 3], &[]).status, NotTriggered);
}

#[test]
fn each_onset_needs_its_answer_in_time() {
    let keys = "signal = 'a'\nmin = 1\nwithin_s = 0.2\nwhen = { signal = 'b', above = 0 }";
    let pulses = [1.0, 0.0, 0.0, 0.0, 1.0];
    let prompt = judged(keys, &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0], &pulses);
    assert_eq!((prompt.status, prompt.value), (Pass, Some(0.2)));
    let late = judged(keys, &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], &pulses);
    assert_eq!(
        (late.status, late.value, late.first_violation_s),
        (Fail, Some(0.3), Some(0.6))
    );
    assert_eq!(
        judged(keys, &[1.0, 0.0, 0.0, 0.0, 0.0], &pulses).status,
        Fail,
        "the run ended first"
    );

    let staying = format!("{keys}\ntolerate_s = 0");
    assert_eq!(
        judged(&staying, &[0.0, 1.0, 1.0, 0.0], &[1.0, 1.0, 1.0, 0.0]).status,
        Pass
    );
    assert_eq!(judged(&staying, &[0.0, 1.0, 0.0], &[1.0; 3]).status, Fail);
}

#[test]
fn nothing_passes_by_default() {
    let too_tolerant = judged("signal = 'a'\nmax = 1\ntolerate_s = 500", &[9.0; 5], &[]);
    assert_eq!(too_tolerant.status, NotTriggered);
    assert_eq!(
        judged(
            "signal = 'a'\nmax = 1\ntolerate_s = 5",
            &[0.0, f64::NAN],
            &[]
        )
        .status,
        Fail
    );
    assert_eq!(
        judged(
            "signal = 'a'\nmax = 1\nwhen = { signal = 'b', above = 0 }",
            &[0.0; 2],
            &[1.0, f64::NAN]
        )
        .status,
        Fail
    );
    assert_eq!(
        judged("signal = 'a'\nmax = 1", &[], &[]).status,
        NotTriggered
    );
    for keys in [
        "signal = 'c'",
        "metric = 'stopping_distance_m'",
        "metric = 'longest_lock_s'",
        "metric = 'spin_s'",
    ] {
        let result = judged(&format!("{keys}\nmax = 1e9"), &[0.0], &[]);
        assert!(result.status == Fail && result.reason.is_some(), "{keys}");
    }
}

#[test]
fn a_stop_that_never_ends_does_not_pass() {
    let cut_short =
        "duration_s = 1\ndriver.brake_bar = 20\n[[check]]\nmetric = 'longest_lock_s'\nmax = 1";
    assert_eq!(traced(&OpenLoop, cut_short).verdict(), Verdict::Fail);
    assert_eq!(
        traced(&OpenLoop, &format!("stop_at_rest = false\n{cut_short}")).verdict(),
        Verdict::Pass
    );
}

#[test]
fn a_load_beyond_the_tyre_data_fails_naming_the_wheel() {
    let tyre = "[tyre.coefficients]\nFNOMIN = 4000\nFZMAX = 5000\nPCX1 = 1.6\nPDX1 = 1\nPKX1 = 25\nPCY1 = 1.3\nPDY1 = 1\nPKY1 = -15\nPKY2 = 1";
    assert_eq!(
        traced(&OpenLoop, &format!("driver.brake_bar = 15\n{tyre}")).verdict(),
        Verdict::Unchecked
    );
    let outcome = traced(&OpenLoop, &format!("driver.brake_bar = 60\n{tyre}"));
    assert_eq!(outcome.verdict(), Verdict::Fail);
    assert!(
        outcome.cause().unwrap().starts_with("wheel fl carried 5"),
        "{:?}",
        outcome.cause()
    );
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_margin_is_negative_exactly_when_a_violation_outlasts_the_tolerance(a in prop::collection::vec(0.0..2.0, 6..30), rows in 0..5_usize) {
        let result = judged(&format!("signal = 'a'\nmax = 1\ntolerate_s = 0.{rows}"), &a, &[]);
        let kept = a.windows(rows + 1).map(|window| window.iter().copied().fold(f64::INFINITY, f64::min)).fold(0.0, f64::max);
        prop_assert_eq!((result.value, result.status == Pass), (Some(kept), kept <= 1.0));
    }
}

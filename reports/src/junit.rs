//! `junit.xml`: a suite for each scenario and a case for each check.

use crate::text::printable;
use crate::{CheckResult, ScenarioResult, Summary, Verdict};
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};
use std::collections::HashSet;

/// The text of `junit.xml`.
pub fn junit_xml(summary: &Summary) -> String {
    let mut report = Report::new("brakebench");
    let suites = summary
        .scenarios
        .iter()
        .map(|result| suite(result, summary.allow_unchecked));
    report.add_test_suites(suites);
    report.to_string().expect("writing to memory cannot fail")
}

fn suite(result: &ScenarioResult, allow_unchecked: bool) -> TestSuite {
    let mut cases: Vec<TestCase> = result
        .checks
        .iter()
        .map(|check| check_case(result, check))
        .collect();
    if let Some(baseline) = &result.baseline {
        let verdict = match result.verdict {
            _ if !baseline.is_met() => Verdict::Fail,
            Verdict::Error | Verdict::NotApplicable => result.verdict,
            _ => Verdict::Pass,
        };
        cases.push(case(
            result,
            "baseline",
            verdict,
            &result.baseline_problems().join("; "),
        ));
    }
    let problem = result.own_problem();
    if problem.is_some() || cases.is_empty() {
        let verdict = match result.verdict {
            Verdict::Unchecked if allow_unchecked => Verdict::NotApplicable,
            verdict => verdict,
        };
        cases.push(case(result, "run", verdict, problem.unwrap_or_default()));
    }
    // CI servers fold cases of one name into one, which could hide a failure behind a pass.
    let mut taken = HashSet::new();
    for case in &mut cases {
        let (name, mut copy) = (case.name.to_string(), 1);
        while !taken.insert(case.name.to_string()) {
            copy += 1;
            case.name = format!("{name} ({copy})").into();
        }
    }

    let from = &result.provenance;
    let mut suite = TestSuite::new(printable(&result.id));
    suite.add_test_cases(cases).add_properties([
        property("verdict", result.verdict.as_str()),
        property("controller", &from.controller),
        property("controller_hash", &from.controller_hash),
        property("vehicle", &from.vehicle),
        property("tyre", &from.tyre),
        property("seed", &result.seed.to_string()),
        property("trace_hash", &result.trace_hash),
    ]);
    suite
}

fn check_case(result: &ScenarioResult, check: &CheckResult) -> TestCase {
    let verdict = result.verdict_of(check);
    let outcome = match verdict {
        Verdict::Pass | Verdict::Fail => check.outcome(),
        _ => format!("not judged: {}", result.own_problem().unwrap_or_default()),
    };
    let mut case = case(result, &check.name, verdict, &outcome);
    case.set_system_out(printable(&format!("{}\n{outcome}", check.asked)));
    for (name, value) in [
        ("requirement", &check.requirement),
        ("source", &check.source),
    ] {
        case.add_properties(value.as_deref().map(|value| property(name, value)));
    }
    case
}

fn case(result: &ScenarioResult, name: &str, verdict: Verdict, message: &str) -> TestCase {
    let mut status = match verdict {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::Fail | Verdict::Unchecked => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Verdict::NotApplicable => TestCaseStatus::skipped(),
    };
    status.set_message(printable(message));
    status.set_description(printable(&format!(
        "{message}\nRepeat with: {}",
        result.command
    )));
    let mut case = TestCase::new(printable(name), status);
    case.set_classname(printable(&result.id));
    case
}

fn property(name: &str, value: &str) -> Property {
    Property::new(name, printable(value))
}

//! The tables of a scenario's checks.

use brakebench_text::counted;

use crate::document::{Cell, Document, Role};
use crate::svg::Align::{Left, Right};
use crate::svg::Tone;
use crate::{CheckResult, CheckStatus, ScenarioResult, SkippedCheck, Verdict, requirement_title};

fn requirement_cell(id: Option<&String>) -> Cell {
    let id = id.map_or("", String::as_str);
    Cell::from(id).with_detail(requirement_title(id).unwrap_or_default())
}

pub fn checks(document: &mut Document<'_>, result: &ScenarioResult) {
    let row = |check: &CheckResult| {
        let verdict = result.verdict_of(check);
        let status = match (verdict, check.status) {
            (Verdict::Error | Verdict::NotApplicable, _) => Cell::toned("not judged", Tone::Muted),
            (_, CheckStatus::NotTriggered) => {
                Cell::toned("FAIL", Tone::Bad).with_detail(check.status.as_str())
            }
            _ => Cell::toned(verdict.as_str().to_uppercase(), verdict.tone()),
        };
        let status = match result.known(Some(check)) {
            Some(_) => status.with_detail("known"),
            None => status,
        };
        let asked = Some(&check.asked).filter(|&asked| !asked.is_empty() && *asked != check.name);
        let detail = Vec::from_iter(asked.into_iter().chain(&check.reason).map(String::as_str));
        let margin_tone = if verdict == Verdict::Fail {
            Tone::Bad
        } else {
            Tone::Plain
        };
        let source = check
            .source
            .as_ref()
            .filter(|&source| Some(source) != check.requirement.as_ref());
        let place = Vec::from_iter(check.wheel_name().into_iter().chain(check.run.as_deref()));
        vec![
            status,
            Cell::from(&check.name).with_detail(detail.join("\n")),
            requirement_cell(check.requirement.as_ref()),
            check.value_text().into(),
            Cell::from(check.limit_text()).with_detail(source.cloned().unwrap_or_default()),
            Cell::toned(check.margin_text(), margin_tone),
            Cell::from(check.time_text().unwrap_or_default()).with_detail(place.join("\n")),
        ]
    };
    let mut checks = Vec::from_iter(&result.checks);
    checks.sort_by_key(|check| result.verdict_of(check) != Verdict::Fail);
    let passed = checks
        .iter()
        .filter(|check| result.verdict_of(check) == Verdict::Pass);
    let title = format!("Checks: {} of {} passed", passed.count(), checks.len());
    let columns = [
        ("Result", Left),
        ("Check", Left),
        ("Requirement", Left),
        ("Value", Right),
        ("Limit", Right),
        ("Margin", Right),
        ("Violated", Right),
    ];
    document.table(&title, &columns, checks.iter().copied().map(row));
    if let Some(seeds) = result.seeds.filter(|_| !checks.is_empty()) {
        let remark = format!(
            "A check must pass at all {seeds} seeds. A failed one is shown at its worst seed, and the others at seed {}.",
            result.seed
        );
        document.text(Role::Remark, remark);
    }
}

pub fn skipped_checks(document: &mut Document<'_>, checks: &[SkippedCheck]) {
    let row = |check: &SkippedCheck| {
        vec![
            Cell::from(&check.name).with_detail(check.reason.as_str()),
            requirement_cell(check.requirement.as_ref()),
        ]
    };
    let title = format!("Not tested: {}", counted(checks.len(), "check"));
    let mut checks = Vec::from_iter(checks);
    checks.sort_by_cached_key(|check| {
        check
            .requirement
            .as_deref()
            .map(crate::requirements::clause_order)
    });
    document.table(
        &title,
        &[("Check", Left), ("Requirement", Left)],
        checks.into_iter().map(row),
    );
}

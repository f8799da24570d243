//! The table of verdicts that ends most commands.

use anstyle::AnsiColor;
use brakebench_analysis::commands::Report;
use brakebench_reports::{
    BaselineComparison, Change, Grid, HEADLINE_METRICS, LinkTiming, Provenance, ScenarioResult,
    Standing, Summary, Verdict,
};
use brakebench_sim::judge::complaint;
use brakebench_text::{counted, decimals};
use indexmap::{IndexMap, IndexSet};

use super::grid;
use super::{MOST_ROWS, Terminal, aligned};

const VERDICTS: [(Verdict, AnsiColor); 5] = [
    (Verdict::Pass, AnsiColor::Green),
    (Verdict::Fail, AnsiColor::Red),
    (Verdict::Error, AnsiColor::Magenta),
    (Verdict::Unchecked, AnsiColor::Yellow),
    (Verdict::NotApplicable, AnsiColor::Cyan),
];
/// Of more results than this, those that need no attention are only summed up.
const MOST_LISTED: usize = 12;
/// So many ids stand for a longer list.
const MOST_NAMED: usize = 3;
const INDENT: &str = "           ";
/// Further changes against a baseline are only named.
const MOST_CHANGES: usize = 4;

/// A row per scenario, the worst first, with what failed beneath it, and then what `more` gives.
/// Any `headline` takes the place of the closing count of verdicts.
pub fn verdicts(
    terminal: &Terminal,
    report: &Report,
    headline: Option<&str>,
    more: impl Fn(&ScenarioResult) -> Vec<String>,
) {
    let results = &report.summary.scenarios;
    let mut rows = Vec::from_iter(results.iter().map(|result| (result, more(result))));
    rows.sort_by_key(|(result, _)| result.urgency());
    let is_quiet = |result: &ScenarioResult| match result.verdict {
        Verdict::Pass | Verdict::NotApplicable => true,
        Verdict::Unchecked => report.summary.allow_unchecked,
        Verdict::Fail | Verdict::Error => false,
    };
    let is_summed_up = |(result, more): &mut (&ScenarioResult, Vec<String>)| {
        results.len() > MOST_LISTED
            && is_quiet(result)
            && (more.is_empty() || result.verdict == Verdict::NotApplicable)
    };
    let summed_up = Vec::from_iter(rows.extract_if(.., is_summed_up).map(|(result, _)| result));
    let (shown, all_details): (Vec<_>, Vec<_>) = (rows.into_iter())
        .map(|(result, more)| (result, [details(result), more].concat()))
        .unzip();
    let lines = table(&shown);
    if !shown.is_empty() {
        terminal.line(&format!("{INDENT}{}", lines[0]));
    }
    for ((result, details), text) in shown.iter().zip(all_details).zip(&lines[1..]) {
        marked_line(
            terminal,
            result,
            &format!("{text}  {}", own_figure(result).unwrap_or_default()),
        );
        for text in details.iter().flat_map(|detail| detail.lines()) {
            terminal.line(&format!("{INDENT}  {text}"));
        }
    }
    for alike in summed_up.chunk_by(|a, b| a.verdict == b.verdict) {
        sum_up(terminal, alike);
    }

    grid::grids(terminal, &Grid::all(results), results);
    link_timing(terminal, results);
    warnings(terminal, results);
    let noisy = results.iter().map(|result| {
        let names = result
            .too_noisy()
            .into_iter()
            .map(|metric| metric.name.as_str());
        (result.id.as_str(), names.collect())
    });
    too_noisy(terminal, noisy);
    not_compared(terminal, results);
    let untested = untested(terminal, results);
    untested_requirements(terminal, &report.summary);
    regressions(terminal, results);

    let counts = VERDICTS.iter().filter_map(|(verdict, ..)| {
        let count = results.iter().filter(|r| r.verdict == *verdict).count();
        let known = results
            .iter()
            .filter(|r| r.verdict == *verdict && r.known_failure);
        (count > 0).then(|| match known.count() {
            0 => format!("{count} {verdict}"),
            known => format!("{count} {verdict} ({known} known)"),
        })
    });
    let counts = headline.map_or_else(|| Vec::from_iter(counts), |text| vec![text.into()]);
    let excluded = &report.summary.excluded;
    let left_out = (!excluded.is_empty()).then(|| format!("{} left out", excluded.len()));
    let file = match terminal.names_report {
        true => format!(" Report: {}", report.out.join("index.html").display()),
        false => String::new(),
    };
    terminal.line(&format!(
        "\n{}\n{}.{file}",
        tested(results),
        Vec::from_iter(counts.into_iter().chain(left_out).chain(untested)).join(", "),
    ));
}

/// `text` after the verdict of `result`.
fn marked_line(terminal: &Terminal, result: &ScenarioResult, text: &str) {
    let (_, colour) = (VERDICTS.iter())
        .find(|(verdict, ..)| *verdict == result.verdict)
        .expect("every verdict is listed");
    let word = match result.known_failure {
        true => "known FAIL",
        false => result.verdict_mark(),
    };
    let style = colour.on_default().bold();
    terminal.styled(anstream::stdout(), style, &format!("{word:<11}"), text);
}

/// `a, b, c and 4 more`.
fn first_few<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(IndexSet::<_>::from_iter(names));
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest @ [_, _, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// A few lines for `results` that have one verdict: where they are, and what there is to say of them.
fn sum_up(terminal: &Terminal, results: &[&ScenarioResult]) {
    let (mut folders, mut remarks) = (
        IndexMap::<&str, usize>::new(),
        IndexMap::<&str, Vec<&str>>::new(),
    );
    for result in results {
        let folder = result
            .scenario_id()
            .split_once('/')
            .map_or("", |(folder, _)| folder);
        *folders.entry(folder).or_default() += 1;
        let is_gone = |standing| result.failing.iter().any(|each| each.standing == standing);
        let own = [
            result.cause.as_deref(),
            is_gone(Standing::Fixed)
                .then_some("a known failure now passes; `accept` again to keep it so"),
            is_gone(Standing::NotSeen).then_some("a known failure was not seen at these seeds"),
            result
                .against_baseline(Change::Better)
                .first()
                .map(|_| "better than the baseline"),
        ];
        for remark in own.into_iter().flatten() {
            remarks
                .entry(remark)
                .or_default()
                .push(result.scenario_id());
        }
    }
    let places = folders.iter().map(|(&folder, count)| match folder {
        "" => format!("{count} in no folder"),
        _ => format!("{count} in {folder}"),
    });
    let places = match folders.len() {
        1 if folders.contains_key("") => String::new(),
        count if count > 2 * MOST_ROWS => format!(" in {count} folders"),
        _ => format!(": {}", Vec::from_iter(places).join(", ")),
    };
    marked_line(
        terminal,
        results[0],
        &(counted(results.len(), "scenario") + &places),
    );
    remarks.sort_by_cached_key(|_, ids| std::cmp::Reverse(ids.len()));
    for (remark, ids) in remarks.iter().take(MOST_CHANGES) {
        terminal.line(&format!(
            "{INDENT}  {remark} ({})",
            first_few(ids.iter().copied())
        ));
    }
    if remarks.len() > MOST_CHANGES {
        terminal.line(&format!("{INDENT}  The report gives the other reasons."));
    }
}

/// Prints the metrics of each scenario that a baseline gates on their noise, if there are any.
pub fn too_noisy<'a>(
    terminal: &Terminal,
    scenarios: impl Iterator<Item = (&'a str, Vec<&'a str>)>,
) {
    let lines = Vec::from_iter(scenarios.filter_map(|(id, names)| named(id, names.into_iter())));
    let (shown, rest) = lines.split_at(lines.len().min(MOST_ROWS));
    if !lines.is_empty() {
        let more = (!rest.is_empty())
            .then(|| format!("\n  and some of {}", counted(rest.len(), "more scenario")));
        terminal.line(&format!(
            "\nThese metrics are too noisy for small regressions to be detected:\n  {}{}",
            shown.join("\n  "),
            more.unwrap_or_default()
        ));
    }
}

/// Prints how promptly an ECU answered in all the `results` together, if one was in the loop.
fn link_timing(terminal: &Terminal, results: &[ScenarioResult]) {
    if let Some(total) = LinkTiming::total(results.iter().map(|result| result.link)) {
        let lines = (total.facts().into_iter()).map(|(name, value)| format!("\n{name}: {value}"));
        terminal.line(&String::from_iter(lines));
    }
}

/// Prints each warning once, and says where it applies unless that is everywhere.
fn warnings(terminal: &Terminal, results: &[ScenarioResult]) {
    let mut places = IndexMap::<&str, Vec<&str>>::new();
    for result in results {
        for warning in &result.warnings {
            places.entry(warning).or_default().push(&result.id);
        }
    }
    for (warning, ids) in places {
        let place = match ids.len() {
            count if count == results.len() => String::new(),
            1 => format!(" This applies to {}.", ids[0]),
            count => format!(" This applies to {} and {} more.", ids[0], count - 1),
        };
        terminal.line(&format!("\nWarning: {warning}{place}"));
    }
}

fn not_compared(terminal: &Terminal, results: &[ScenarioResult]) {
    let metrics = results
        .iter()
        .flat_map(|result| result.against_baseline(Change::NotCompared));
    let names = IndexSet::<&str>::from_iter(metrics.map(|metric| metric.name.as_str()));
    let lead = "\nDefined anew by the bench, and not compared until the next `accept`";
    if let Some(text) = named(lead, names.into_iter()) {
        terminal.line(&text);
    }
}

/// Prints the checks that were not tested, by reason, and returns their count in words.
fn untested(terminal: &Terminal, results: &[ScenarioResult]) -> Option<String> {
    let mut by_reason = IndexMap::<&str, Vec<&str>>::new();
    for check in results.iter().flat_map(|result| &result.skipped_checks) {
        by_reason
            .entry(&check.reason)
            .or_default()
            .push(&check.name);
    }
    by_reason.first()?;
    terminal.line("\nNot tested:");
    for (reason, names) in by_reason.iter().take(MOST_ROWS) {
        let distinct = Vec::from_iter(IndexSet::<_>::from_iter(names.iter().copied())).join(", ");
        let count = counted(names.len(), "check");
        terminal.line(&format!("  {count} ({distinct}): {reason}"));
    }
    if by_reason.len() > MOST_ROWS {
        terminal.line("  The report lists the others.");
    }
    let count = by_reason.values().map(Vec::len).sum();
    Some(format!("{} not tested", counted(count, "check")))
}

fn untested_requirements(terminal: &Terminal, summary: &Summary) {
    let ids = summary.untested_requirements();
    let (shown, rest) = ids.split_at(ids.len().min(MOST_ROWS));
    let lead = format!(
        "\n{} of the project's {} {} not tested",
        ids.len(),
        counted(summary.requirements.len(), "requirement"),
        if ids.len() == 1 { "was" } else { "were" }
    );
    let more = (!rest.is_empty()).then(|| format!("and {} more in the report", rest.len()));
    if let Some(text) = named(&lead, shown.iter().copied().chain(more.as_deref())) {
        terminal.line(&text);
    }
}

/// The heading and a line for each result, without the columns that none of them fills.
fn table(results: &[&ScenarioResult]) -> Vec<String> {
    let is_filled = |name| results.iter().any(|result| result.metric(name).is_some());
    let columns = || HEADLINE_METRICS.iter().filter(|(name, ..)| is_filled(name));
    let heading = ["scenario"]
        .into_iter()
        .chain(columns().map(|(_, heading, _)| *heading));
    let mut rows = vec![Vec::from_iter(heading.map(String::from))];
    for result in results {
        let figures = columns().map(|&(name, _, digits)| {
            (result.metric(name)).map_or("-".into(), |value| decimals(value, digits))
        });
        rows.push([result.id.clone()].into_iter().chain(figures).collect());
    }
    aligned(&rows, 1)
}

/// The most telling metric of a result that is no stop, unless a column shows it.
fn own_figure(result: &ScenarioResult) -> Option<String> {
    let metric = *result.key_metrics(1).first()?;
    let is_shown = HEADLINE_METRICS
        .iter()
        .any(|(name, ..)| *name == metric.name);
    let text = metric
        .text()
        .filter(|_| !is_shown && result.metric(HEADLINE_METRICS[0].0).is_none())?;
    Some(format!("{} {text}", metric.name))
}

fn tested(results: &[ScenarioResult]) -> String {
    let all = |of: fn(&Provenance) -> &str, [before, after]: [&str; 2]| {
        let names = results.iter().map(|result| of(&result.provenance));
        let names = IndexSet::<&str>::from_iter(names.filter(|name| !name.is_empty()));
        match Vec::from_iter(names).join(", ") {
            names if names.is_empty() => names,
            names => format!("{before}{names}{after}"),
        }
    };
    [
        all(|from| &from.controller, ["Controller ", ""]),
        all(|from| &from.controller_hash, [" (", ")"]),
        all(|from| &from.vehicle, ["; vehicle ", ""]),
        all(|from| &from.tyre, ["; tyre ", ""]),
    ]
    .concat()
}

fn details(result: &ScenarioResult) -> Vec<String> {
    let cause = result.cause.iter().map(|cause| (None, cause.clone()));
    let failed = result
        .failed_checks()
        .map(|check| (Some(check), complaint(check)));
    let [mut lines, known] = result.new_and_known(cause.chain(failed));
    let news = result
        .failing
        .iter()
        .filter(|each| each.standing != Standing::Known);
    lines.extend(news.map(|each| result.failing_line(each)));
    if result.verdict == Verdict::Unchecked {
        lines.push("it has neither a [[check]] nor a baseline".into());
    }
    if !matches!(result.baseline, Some(BaselineComparison::Compared(_))) {
        lines.extend(result.baseline_problems());
    }
    for (change, lead) in [
        (Change::Worse, "also off the baseline"),
        (Change::Better, "also better"),
    ] {
        let metrics = result.against_baseline(change);
        let (shown, rest) = metrics.split_at(metrics.len().min(MOST_CHANGES));
        lines.extend(shown.iter().map(|metric| result.baseline_line(metric)));
        lines.extend(named(lead, rest.iter().map(|metric| metric.name.as_str())));
    }
    [lines, known].concat()
}

/// Names what fails the gate once more, as known failures may have pushed it off the screen.
fn regressions(terminal: &Terminal, results: &[ScenarioResult]) {
    let ids = (results.iter())
        .filter(|result| result.verdict <= Verdict::Fail && !result.known_failure)
        .map(|result| result.id.as_str());
    let ids = first_few(ids);
    if !ids.is_empty() && results.iter().any(|result| result.known_failure) {
        terminal.line(&format!("\nBeyond the known failures: {ids}"));
    }
}

pub fn named<'a>(lead: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = Vec::from_iter(names);
    (!names.is_empty()).then(|| format!("{lead}: {}", names.join(", ")))
}

//! What the terminal shows.

use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use brakebench_reports::{
    BaselineComparison, Change, CheckStatus, ScenarioResult, Verdict, number, quantity, unit_of,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Running, Stop};
use crate::judge::complaint;

/// The metrics that the table shows, under their headings.
const HEADLINES: [(&str, &str, usize); 4] = [
    ("stopping_distance_m", "stop m", 2),
    ("braking_efficiency", "efficiency", 3),
    ("longest_lock_s", "lock s", 2),
    ("peak_sideslip_deg", "sideslip °", 1),
];
const DETAIL_INDENT: &str = "           ";

/// Keeps users' text from driving the terminal.
fn printable(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() && character != '\n',
        "\u{fffd}",
    )
}

/// A message for people. The results are on disk, so a closed pipe is no failure.
pub fn line(text: &str) {
    styled(Style::new(), "", text);
}

fn styled(style: Style, lead: &str, text: &str) {
    let text = printable(text);
    let text = text.trim_end();
    if !is_kept(&format!("{lead}{text}\n")) {
        _ = writeln!(anstream::stdout(), "{style}{lead}{style:#}{text}");
    }
}

/// Hands `text` to the caller, if that takes the place of standard output.
fn is_kept(text: &str) -> bool {
    let kept = &Running::current().kept_output;
    kept.as_ref()
        .map(|kept| kept.lock().expect("adding cannot panic").push_str(text))
        .is_some()
}

/// Output that is the command's result, and so must be written whole, unless its reader has left.
pub fn data(text: &str) -> Result<(), Stop> {
    if is_kept(text) {
        return Ok(());
    }
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Stop::Incomplete(format!(
            "cannot write the output: {cause}"
        ))),
        _ => Ok(()),
    }
}

pub fn stopped(stop: &Stop) {
    match stop {
        Stop::Words(words) => _ = words.print(),
        _ => error(&stop.to_string()),
    }
}

pub fn error(message: &str) {
    let style = AnsiColor::Red.on_default().bold();
    _ = writeln!(
        anstream::stderr(),
        "{style}error:{style:#} {}",
        printable(message)
    );
}

/// A bar on standard error, if that is a terminal.
pub fn progress(total: u64) -> ProgressBar {
    // A cluster's workers may all share one terminal.
    if Running::current().call.parcel.is_some() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(total)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

/// Lines of columns: the first `left` of them set left, and the others right.
pub fn aligned(rows: &[Vec<String>], left: usize) -> Vec<String> {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| Some(row.get(column)?.chars().count()))
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(width)
        .collect();
    let cell = |(column, text): (usize, &String)| match widths[column] {
        width if column < left => format!("{text:<width$}"),
        width => format!("{text:>width$}"),
    };
    rows.iter()
        .map(|row| {
            row.iter()
                .enumerate()
                .map(cell)
                .collect::<Vec<_>>()
                .join("  ")
                .trim_end()
                .to_owned()
        })
        .collect()
}

/// A result's notes and tables.
pub fn findings(result: &ScenarioResult) {
    for table in &result.tables {
        let rows = [std::slice::from_ref(&table.header), &table.rows].concat();
        line(&format!(
            "{}\n  {}\n",
            table.title,
            aligned(&rows, usize::MAX).join("\n  ")
        ));
        styled(Style::new(), "", "");
    }
    for note in &result.notes {
        line(note);
    }
    styled(Style::new(), "", "");
}

/// A row per scenario, with what failed and by how much beneath it.
pub fn results(results: &[ScenarioResult], out: &Path, with_differences: bool) {
    let heading = ["scenario"]
        .into_iter()
        .chain(HEADLINES.map(|(_, heading, _)| heading))
        .map(String::from)
        .collect();
    let row = |result: &ScenarioResult| {
        let figures = HEADLINES.map(|(name, _, digits)| {
            result
                .metric(name)
                .map_or("-".into(), |value| format!("{value:.digits$}"))
        });
        [result.id.clone()].into_iter().chain(figures).collect()
    };
    let lines = aligned(
        &Vec::from_iter([heading].into_iter().chain(results.iter().map(row))),
        1,
    );
    line(&format!("{DETAIL_INDENT}{}", lines[0]));
    for (result, text) in results.iter().zip(&lines[1..]) {
        let (colour, word) = match result.verdict {
            Verdict::Pass => (AnsiColor::Green, "pass"),
            Verdict::Fail => (AnsiColor::Red, "FAIL"),
            Verdict::Error => (AnsiColor::Magenta, "ERROR"),
            Verdict::Unchecked => (AnsiColor::Yellow, "unchecked"),
            Verdict::NotApplicable => (AnsiColor::Cyan, "n/a"),
        };
        styled(colour.on_default().bold(), &format!("{word:<11}"), text);
        let differences = if with_differences {
            differences(result)
        } else {
            Vec::new()
        };
        for detail in details(result).into_iter().chain(differences) {
            for text in detail.lines() {
                line(&format!("{DETAIL_INDENT}  {text}"));
            }
        }
    }

    let verdicts = [
        Verdict::Pass,
        Verdict::Fail,
        Verdict::Error,
        Verdict::Unchecked,
        Verdict::NotApplicable,
    ];
    let counts = verdicts.map(|verdict| {
        (
            results
                .iter()
                .filter(|result| result.verdict == verdict)
                .count(),
            verdict,
        )
    });
    let counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, verdict)| format!("{count} {verdict}"))
        .collect();
    let tested = results
        .first()
        .map(|result| result.provenance.clone())
        .unwrap_or_default();
    let all = |of: fn(&ScenarioResult) -> &str| {
        let names: indexmap::IndexSet<&str> = results
            .iter()
            .map(of)
            .filter(|name| !name.is_empty())
            .collect();
        Vec::from_iter(names).join(", ")
    };
    line(&format!(
        "\nController {} ({}); vehicle {}; tyre {}",
        tested.controller,
        all(|result| &result.provenance.controller_hash),
        all(|result| &result.provenance.vehicle),
        all(|result| &result.provenance.tyre)
    ));
    line(&format!(
        "{}. Report: {}",
        counts.join(", "),
        out.join("index.html").display()
    ));
}

fn details(result: &ScenarioResult) -> Vec<String> {
    let failed = result.checks.iter().filter(|check| {
        ![Verdict::Error, Verdict::NotApplicable].contains(&result.verdict)
            && check.status != CheckStatus::Pass
    });
    let mut lines: Vec<String> = result
        .cause
        .iter()
        .cloned()
        .chain(failed.map(complaint))
        .collect();
    if result.verdict == Verdict::Unchecked {
        lines.push("it has neither a [[check]] nor a baseline".into());
    }
    match &result.baseline {
        Some(BaselineComparison::Missing) => {
            lines.push("missing from the baseline; `accept` it".into())
        }
        Some(BaselineComparison::Edited) => {
            lines.push("edited since its baseline was accepted; `accept` it again".into())
        }
        Some(BaselineComparison::Compared(metrics)) => {
            lines.extend(
                metrics
                    .iter()
                    .filter(|metric| metric.change != Change::Unchanged)
                    .map(|metric| {
                        let [before, now, allowed] = [
                            metric.baseline_mean,
                            metric.current_mean,
                            Some(metric.allowed_change),
                        ]
                        .map(|value| {
                            value.map_or("absent".into(), |value| {
                                quantity(value, unit_of(&metric.name))
                            })
                        });
                        format!(
                            "{} than the baseline: {} {before} → {now} (allowed ±{allowed})",
                            metric.change.as_str(),
                            metric.name
                        )
                    }),
            );
        }
        None => {}
    }
    lines
}

fn differences(result: &ScenarioResult) -> Vec<String> {
    let Some(other) = &result.comparison else {
        return Vec::new();
    };
    let figure = |value: Option<f64>| value.map_or("-".into(), number);
    let mut rows = vec![
        [
            "",
            "under test",
            &other.label,
            "mean difference",
            "± 95 %",
            "seeds",
        ]
        .map(String::from)
        .to_vec(),
    ];
    for metric in &result.metrics {
        let theirs = other
            .metrics
            .iter()
            .find(|theirs| theirs.name == metric.name)
            .and_then(|theirs| theirs.value.clone().ok());
        let (ours, paired) = (
            metric.value.clone().ok(),
            other
                .differences
                .iter()
                .find(|difference| difference.name == metric.name),
        );
        if ours.or(theirs).is_some() {
            let figures = [
                ours,
                theirs,
                paired.map(|paired| paired.mean),
                paired.and_then(|paired| paired.half_width),
                paired.map(|paired| paired.pairs as f64),
            ];
            rows.push(
                [metric.name.clone()]
                    .into_iter()
                    .chain(figures.map(figure))
                    .collect(),
            );
        }
    }
    let stops = result
        .reference_stops
        .iter()
        .map(|stop| format!("{} {}", stop.label, quantity(stop.distance_m, "m")));
    let stops = Some(stops.collect::<Vec<_>>().join("; ")).filter(|stops| !stops.is_empty());
    aligned(&rows, 1)
        .into_iter()
        .chain(stops)
        .chain(result.notes.iter().cloned())
        .collect()
}

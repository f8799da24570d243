//! `summary.md`: what a pull request needs to know.

use brakebench_text::{counted, printable};

use crate::Verdict;
use crate::overview::Overview;

const MOST_ROWS: usize = 15;
const MOST_PROBLEMS: usize = 3;
const MOST_CHARS: usize = 300;

/// Text that stays text, and on one line of a table.
pub(crate) fn escaped(text: &str) -> String {
    let text = printable(text);
    let mut escaped = String::new();
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == MOST_CHARS => return escaped + "…",
            '\n' => escaped.push(' '),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '@' | '$' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

pub(crate) fn summary_markdown(overview: &Overview<'_>) -> String {
    let counts = (overview.counts.iter()).map(|(_, words, count)| format!("{count} {words}"));
    let facts =
        (overview.facts().into_iter()).map(|(name, value)| format!("{name}: {}.", escaped(&value)));
    let mut paragraphs = vec![format!("### brakebench: {}", overview.headline)];
    paragraphs.extend(overview.conclusion().map(|words| escaped(&words)));
    paragraphs.push(format!(
        "**{}.** {}",
        Vec::from_iter(counts).join(", "),
        Vec::from_iter(facts).join(" ")
    ));

    let is_listed = |verdict| {
        verdict <= Verdict::Fail
            || verdict == Verdict::Unchecked && !overview.summary.allow_unchecked
    };
    let listed = Vec::from_iter(
        overview
            .results
            .iter()
            .filter(|result| is_listed(result.verdict)),
    );
    let (shown, rest) = listed.split_at(listed.len().min(MOST_ROWS));
    let rows = shown.iter().map(|result| {
        let problems = Vec::from_iter(
            result
                .first_problems(MOST_PROBLEMS)
                .iter()
                .map(|line| escaped(line)),
        );
        format!(
            "\n| {} | {} | {} |",
            result.verdict_text(),
            escaped(&result.id),
            problems.join("<br>")
        )
    });
    if !shown.is_empty() {
        paragraphs.push(format!(
            "| Verdict | Scenario | Why |\n|---|---|---|{}",
            String::from_iter(rows)
        ));
    }
    if !rest.is_empty() {
        paragraphs.push(format!(
            "The report lists {}.",
            counted(rest.len(), "more scenario")
        ));
    }
    let untested = overview.summary.untested_requirements();
    if !untested.is_empty() {
        paragraphs.push(format!(
            "Requirements that were not tested: {}.",
            escaped(&untested.join(", "))
        ));
    }
    // Nothing can end a block of code that is indented.
    let command = printable(&overview.summary.command).replace('\n', " ");
    paragraphs.push(format!("Command:\n\n    {command}"));
    paragraphs.join("\n\n") + "\n"
}

//! What the terminal shows.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use brakebench_reports::ScenarioResult;
use brakebench_text::printable;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{CommandError, Running};

mod verdicts;

pub use verdicts::{results, results_under, too_noisy};

/// A longer table is left to the report.
const MOST_ROWS: usize = 8;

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
pub fn data(text: &str) -> Result<(), CommandError> {
    if is_kept(text) {
        return Ok(());
    }
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(CommandError::Incomplete(
            format!("cannot write the output: {cause}"),
        )),
        _ => Ok(()),
    }
}

pub fn stopped(stop: &CommandError) {
    match stop {
        CommandError::Words(words) => _ = words.print(),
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
        let (shown, rest) = table.rows.split_at(table.rows.len().min(MOST_ROWS));
        let rows = [std::slice::from_ref(&table.header), shown].concat();
        let mut lines = aligned(&rows, usize::MAX);
        lines.extend((!rest.is_empty()).then(|| format!("and {} more in the report", rest.len())));
        line(&format!("{}\n  {}", table.title, lines.join("\n  ")));
        line("");
    }
    for note in &result.notes {
        line(note);
    }
    line("");
}

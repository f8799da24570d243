//! What the terminal shows.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use anstyle::{AnsiColor, Style};
use brakebench_analysis::commands::{CommandError, Event};
use brakebench_reports::{Kept, Work};
use brakebench_text::{counted, printable};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

mod calibration;
mod comparison;
mod grid;
mod inspection;
mod responses;
mod verdicts;

/// A longer table is left to the report.
const MOST_ROWS: usize = 8;

/// Where one command's text goes. Its clones share that.
#[derive(Clone)]
pub struct Terminal {
    /// What takes the place of standard output and error, if anything does.
    captured: Option<Arc<Mutex<String>>>,
    bar: ProgressBar,
    /// Whether long work has a progress bar on standard error, if that is a terminal.
    pub shows_progress: bool,
    /// Whether the results stay on disk, so that the text can point to their report.
    pub names_report: bool,
}

impl Terminal {
    /// The process's own.
    pub(super) fn standard() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")
            .expect("the template is valid");
        Self {
            captured: None,
            bar: (ProgressBar::hidden().with_style(style)).with_finish(ProgressFinish::AndClear),
            shows_progress: true,
            names_report: true,
        }
    }

    /// One that collects its [`text`](Self::text).
    pub fn capturing() -> Self {
        Self {
            captured: Some(Arc::default()),
            ..Self::standard()
        }
    }

    /// What it has collected.
    pub fn text(&self) -> String {
        let text = |text: &Arc<Mutex<String>>| text.lock().expect("adding cannot panic").clone();
        self.captured.as_ref().map(text).unwrap_or_default()
    }

    /// Shows how a command gets on.
    pub fn event(&self, event: Event) {
        match event {
            Event::Started(total) if self.shows_progress => {
                self.bar.set_length(total);
                self.bar.reset();
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            Event::Started(_) => {}
            Event::Advanced(count) => self.bar.inc(count),
            Event::Kept(kept) => self.line(&where_kept(&kept)),
            Event::CalibrationResumed(done) => self.line(&format!(
                "Resuming an unfinished calibration: {done} runs are done."
            )),
            Event::SweepRestarted => self.line(
                "The rows of the unfinished sweep come out differently now: the controller, something \
                 that it loads, or the bench has changed. This sweep starts again from its first run.",
            ),
            Event::MutationResumed(done) => {
                self.line(&format!("Resuming: {} already tried.", counted(done as usize, "change")));
                self.bar.inc(done);
            }
            Event::SweepResumed { done, retried, runs } => {
                let errors = match counted(retried as usize, "error row") {
                    _ if retried == 0 => String::new(),
                    rows => format!(", and {rows} will be tried again"),
                };
                self.line(&format!(
                    "Resuming an unfinished sweep: {done} of {runs} runs are done{errors}."
                ));
                self.bar.inc(done);
            }
        }
    }

    /// A message for people. The results are on disk, so a closed pipe is no failure.
    pub(super) fn line(&self, text: &str) {
        self.styled(anstream::stdout(), Style::new(), "", text);
    }

    pub(super) fn error(&self, message: &str) {
        self.bar.finish_and_clear();
        let style = AnsiColor::Red.on_default().bold();
        self.styled(anstream::stderr(), style, "error:", &format!(" {message}"));
    }

    /// On standard error, so that it is seen when the output goes to a file.
    pub(super) fn warning(&self, message: &str) {
        let style = AnsiColor::Yellow.on_default().bold();
        self.styled(
            anstream::stderr(),
            style,
            "warning:",
            &format!(" {message}"),
        );
    }

    fn styled(&self, mut stream: impl Write, style: Style, lead: &str, text: &str) {
        let text = printable(text);
        let text = text.trim_end();
        if !self.capture(&format!("{lead}{text}\n")) {
            _ = writeln!(stream, "{style}{lead}{style:#}{text}");
        }
    }

    /// Output that is the command's result, and so must be written whole, unless its reader has left.
    pub(super) fn data(&self, text: &str) -> Result<(), CommandError> {
        if self.capture(text) {
            return Ok(());
        }
        let mut out = io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(
                CommandError::Incomplete(format!("cannot write the output: {cause}")),
            ),
            _ => Ok(()),
        }
    }

    /// Collects `text`, if this terminal does that.
    fn capture(&self, text: &str) -> bool {
        (self.captured.as_ref())
            .map(|all| all.lock().expect("adding cannot panic").push_str(text))
            .is_some()
    }
}

fn where_kept(kept: &Kept) -> String {
    let (work, place) = (kept.work.as_str(), kept.path.display());
    match kept.work {
        Work::Input => {
            format!("The earlier results hold this command's input, and are kept in {place}.")
        }
        _ if kept.is_unfinished => format!(
            "The unfinished {work} is kept in {place}. Only the scenario, controller and \
             bench that began it can resume it."
        ),
        _ => format!("The earlier {work} is kept in {place}."),
    }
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

//! Which planted bugs a suite caught, and which harmless changes raised an alarm.

use brakebench_text::counted;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::document::{Block, Cell, Document, ListedLine, Role};
use crate::html::{Markup, static_page};
use crate::svg::Align::Left;
use crate::svg::Tone;

/// What a suite made of one change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeOutcome {
    /// The suite or the baseline failed.
    Caught,
    /// They passed, although a trace or a metric changed.
    Missed,
    /// Nothing changed in any scenario.
    Unchanged,
    /// The build failed.
    NotBuilt,
}

/// One change of the controller or of the noise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriedChange {
    /// Names it among the changes of the same source.
    pub key: String,
    /// Whether it is no bug, so that catching it is a false alarm.
    pub is_harmless: bool,
    /// The source file, if it is a change of one.
    pub file: String,
    /// The line there.
    pub line: Option<usize>,
    /// What was changed, in words.
    pub change: String,
    /// What came of it.
    pub outcome: ChangeOutcome,
    /// The first alarm that was found, or why the build failed.
    pub reason: String,
}

/// A sample of changes.
#[derive(Clone, Debug, PartialEq)]
pub struct MutationReport {
    /// In the order in which they were drawn.
    pub changes: Vec<TriedChange>,
    /// How many bugs there were to draw from.
    pub possible: usize,
    /// How many scenarios ran.
    pub scenarios: usize,
    /// Whether a baseline judged them too.
    pub has_baseline: bool,
    /// The text of each source file, by name.
    pub sources: IndexMap<String, String>,
}

impl MutationReport {
    /// In the order of the source.
    fn with(&self, is_harmless: bool, outcome: ChangeOutcome) -> Vec<&TriedChange> {
        let mut alike = Vec::from_iter(
            self.changes
                .iter()
                .filter(|own| (own.is_harmless, own.outcome) == (is_harmless, outcome)),
        );
        alike.sort_by_key(|own| (&own.file, own.line));
        alike
    }

    /// The bugs that were caught, missed, without effect, and not built.
    fn counts(&self) -> [usize; 4] {
        use ChangeOutcome::*;
        [Caught, Missed, Unchanged, NotBuilt].map(|outcome| self.with(false, outcome).len())
    }

    /// The share that was caught of the bugs that changed an output, if any did.
    pub fn caught_percent(&self) -> Option<f64> {
        let [caught, missed, ..] = self.counts();
        (caught + missed > 0).then(|| 100.0 * caught as f64 / (caught + missed) as f64)
    }

    /// Both figures, since either alone can be made to look good.
    pub fn headline(&self) -> String {
        let [caught, missed, unchanged, not_built] = self.counts();
        let not_built = match not_built {
            0 => String::new(),
            count => format!(", and {count} did not build"),
        };
        let share = self
            .caught_percent()
            .map_or(String::new(), |percent| format!(" ({percent:.1} %)"));
        let harmless = (self.changes.iter())
            .filter(|own| own.is_harmless && own.outcome != ChangeOutcome::NotBuilt);
        format!(
            "Caught {caught} of {} that changed an output{share}; {unchanged} more changed none{not_built}. {} in {}.",
            counted(caught + missed, "bug"),
            counted(self.with(true, ChangeOutcome::Caught).len(), "false alarm"),
            counted(harmless.count(), "harmless change"),
        )
    }

    /// The false alarms, and then the bugs that were missed, as a compiler would name their places.
    pub fn findings(&self) -> Vec<String> {
        let place = |own: &TriedChange| {
            own.line
                .map_or(String::new(), |line| format!("{}:{line}: ", own.file))
        };
        let alarms = self.with(true, ChangeOutcome::Caught).into_iter();
        let alarms =
            alarms.map(|own| format!("{}false alarm: {} ({})", place(own), own.change, own.reason));
        let missed = self.with(false, ChangeOutcome::Missed).into_iter();
        alarms
            .chain(missed.map(|own| format!("{}missed: {}", place(own), own.change)))
            .collect()
    }

    /// The text of `mutants.html`.
    pub fn to_html(&self) -> String {
        let mut overview = Document {
            title: "Mutation test",
            ..Document::default()
        };
        overview.text(Role::Conclusion, self.headline());
        let (counts, gate) = (
            self.counts(),
            if self.has_baseline {
                "their checks and the baseline"
            } else {
                "their checks alone"
            },
        );
        let method = format!(
            "Of {} that can be planted, {} were drawn at random, and {} of those did not build. Each of the others was run in {} and judged by {gate}.",
            counted(self.possible, "bug"),
            counts.iter().sum::<usize>(),
            counts[3],
            counted(self.scenarios, "scenario"),
        );
        overview.text(Role::Lead, method);
        let row = |own: &TriedChange| {
            let place = (own.line.zip(self.sources.get(&own.file)))
                .map(|(line, text)| Cell::at_line(&own.file, line, text));
            vec![
                place.unwrap_or_default(),
                Cell::from(&own.change).with_detail(&own.reason),
            ]
        };
        for (title, is_harmless, outcome) in [
            ("False alarms", true, ChangeOutcome::Caught),
            (
                "Bugs that changed an output and were missed",
                false,
                ChangeOutcome::Missed,
            ),
            (
                "Bugs that changed nothing, as no scenario reaches them or they make no difference",
                false,
                ChangeOutcome::Unchanged,
            ),
            ("Bugs that were caught", false, ChangeOutcome::Caught),
        ] {
            overview.table(
                title,
                &[("Place", Left), ("Change", Left)],
                self.with(is_harmless, outcome).into_iter().map(row),
            );
        }
        let inert = self.with(true, ChangeOutcome::Unchanged).len();
        if inert > 0 {
            overview.text(Role::Remark, format!("Of the harmless changes, {inert} changed no output, and so could not have raised an alarm."));
        }
        let listings = self.sources.iter().map(|(name, text)| {
            let document = Document {
                title: name,
                verdict: None,
                blocks: vec![Block::listing(text, |line| self.listed(name, line))],
            };
            (name.as_str(), Markup::of(&document))
        });
        static_page(&overview, listings.collect())
    }

    fn listed(&self, file: &str, line: usize) -> ListedLine {
        let here = (self.changes.iter())
            .filter(|own| !own.is_harmless && own.file == file && own.line == Some(line));
        let with = |outcome| {
            Vec::from_iter(
                here.clone()
                    .filter(|own| own.outcome == outcome)
                    .map(|own| own.change.as_str()),
            )
        };
        let kinds = [
            (ChangeOutcome::Missed, Tone::Bad, "missed"),
            (ChangeOutcome::Unchanged, Tone::Warning, "no effect"),
            (ChangeOutcome::Caught, Tone::Good, "caught"),
        ];
        let worst = kinds
            .into_iter()
            .find(|(outcome, ..)| !with(*outcome).is_empty());
        worst.map_or_else(ListedLine::default, |(outcome, tone, mark)| ListedLine {
            mark: mark.into(),
            tone,
            note: if tone == Tone::Good {
                String::new()
            } else {
                with(outcome).join("; ")
            },
            ..ListedLine::default()
        })
    }
}

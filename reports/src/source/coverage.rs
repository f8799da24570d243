//! What the scenarios reach of each source file.

use std::collections::BTreeMap;

use brakebench_text::counted;

use crate::document::{Block, Cell, Document, ListedLine, Role};
use crate::html::{Markup, static_page};
use crate::svg::Align::{Left, Right};
use crate::svg::Tone;

/// The counts of a whole suite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CoverageReport {
    /// By name.
    pub files: BTreeMap<String, CoveredFile>,
    /// How many scenarios ran.
    pub scenarios: usize,
}

/// One source file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CoveredFile {
    /// Empty if it could not be read.
    pub text: String,
    /// By their numbers, the lines that hold code.
    pub lines: BTreeMap<usize, CoveredLine>,
    /// By its first line and name, how often each function was called.
    pub functions: BTreeMap<(usize, String), u64>,
}

/// One line of code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CoveredLine {
    /// How often it ran.
    pub count: u64,
    /// How often each of its branches was taken.
    pub branches: Vec<u64>,
    /// For MC/DC, whether each of its conditions was shown to decide the outcome alone.
    pub conditions: Vec<bool>,
}

impl CoveredLine {
    /// Adds the counts of the same line in another unit of compilation.
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.branches
            .resize(self.branches.len().max(other.branches.len()), 0);
        self.branches
            .iter_mut()
            .zip(other.branches)
            .for_each(|(own, more)| *own += more);
        self.conditions.extend(other.conditions);
    }

    /// What is missing of a line that ran.
    fn gap(&self) -> Option<String> {
        let untaken = self.branches.iter().filter(|&&count| count == 0).count();
        let unshown = (1..)
            .zip(&self.conditions)
            .filter(|(_, is_shown)| !**is_shown);
        let unshown = Vec::from_iter(unshown.map(|(number, _)| format!("{number}")));
        let gaps = [
            (untaken > 0)
                .then(|| format!("{untaken} of {} branches never taken", self.branches.len())),
            (!unshown.is_empty()).then(|| {
                format!(
                    "no run shows the effect of condition {} (of {})",
                    unshown.join(", "),
                    self.conditions.len()
                )
            }),
        ];
        Some(Vec::from_iter(gaps.into_iter().flatten()).join("; "))
            .filter(|gap| self.count > 0 && !gap.is_empty())
    }
}

/// How many were reached, and how many there are.
pub(super) type Share = [usize; 2];

fn share(reached: impl Iterator<Item = bool>) -> Share {
    reached.fold([0, 0], |[some, all], is_reached| {
        [some + usize::from(is_reached), all + 1]
    })
}

/// Rounded down, so that 100 % means all.
fn share_text([some, all]: Share) -> Option<String> {
    let permille = (1000 * some).checked_div(all)?;
    Some(format!("{} % ({some} of {all})", permille as f64 / 10.0))
}

impl CoveredFile {
    /// Adds the counts of the same file in another unit of compilation.
    pub fn add(&mut self, other: Self) {
        for (number, line) in other.lines {
            self.lines.entry(number).or_default().add(line);
        }
        for (function, count) in other.functions {
            *self.functions.entry(function).or_default() += count;
        }
    }

    /// Of its lines, branches, conditions and functions.
    pub(super) fn shares(&self) -> [Share; 4] {
        let lines = || self.lines.values();
        [
            share(lines().map(|line| line.count > 0)),
            share(
                lines()
                    .flat_map(|line| &line.branches)
                    .map(|&count| count > 0),
            ),
            share(lines().flat_map(|line| line.conditions.iter().copied())),
            share(self.functions.values().map(|&count| count > 0)),
        ]
    }

    /// The first line of each gap, and what is missing there: whole stretches first.
    fn gaps(&self) -> Vec<(usize, String)> {
        let lines = Vec::from_iter(&self.lines);
        let stretches = lines.chunk_by(|a, b| (a.1.count == 0) == (b.1.count == 0));
        let unreached = stretches
            .filter(|stretch| stretch[0].1.count == 0)
            .map(|stretch| {
                let (first, last) = (*stretch[0].0, *stretch[stretch.len() - 1].0);
                let uncalled = self.functions.iter().filter(|&((line, _), &count)| {
                    count == 0 && (first.saturating_sub(1)..=last).contains(line)
                });
                let names = String::from_iter(
                    uncalled.map(|((_, name), _)| format!("; `{name}` is never called")),
                );
                (
                    first,
                    if first == last {
                        format!("never runs{names}")
                    } else {
                        format!("never runs, to line {last}{names}")
                    },
                )
            });
        unreached
            .chain(
                lines
                    .iter()
                    .filter_map(|(number, line)| Some((**number, line.gap()?))),
            )
            .collect()
    }

    fn listing(&self) -> Block<'static> {
        Block::listing(&self.text, |number| {
            let Some(line) = self.lines.get(&number) else {
                return ListedLine::default();
            };
            let (tone, note) = match line.gap() {
                Some(gap) => (Tone::Warning, gap),
                None if line.count == 0 => (Tone::Bad, String::new()),
                None => (Tone::Good, String::new()),
            };
            ListedLine {
                mark: line.count.to_string(),
                tone,
                note,
                ..ListedLine::default()
            }
        })
    }
}

impl CoverageReport {
    pub(super) fn shares(&self) -> [Share; 4] {
        let add = |sums: [Share; 4], own: [Share; 4]| {
            std::array::from_fn(|kind| [0, 1].map(|part| sums[kind][part] + own[kind][part]))
        };
        self.files
            .values()
            .map(CoveredFile::shares)
            .fold([[0; 2]; 4], add)
    }

    /// The share of the lines that ran.
    pub fn line_percent(&self) -> f64 {
        let [[some, all], ..] = self.shares();
        100.0 * some as f64 / all.max(1) as f64
    }

    /// `5 scenarios reach 97.2 % (175 of 180) of the lines, …`.
    pub fn headline(&self) -> String {
        let kinds = ["the lines", "the branches", "the conditions by MC/DC"];
        let shares = (self.shares().into_iter().zip(kinds))
            .filter_map(|(share, kind)| Some(format!("{} of {kind}", share_text(share)?)));
        format!(
            "Reached in {}: {}.",
            counted(self.scenarios, "scenario"),
            Vec::from_iter(shares).join(", ")
        )
    }

    /// Each place that no scenario reaches, as a compiler would name it.
    pub fn gaps(&self) -> Vec<String> {
        let gaps = (self.files.iter()).flat_map(|(name, file)| {
            file.gaps()
                .into_iter()
                .map(move |(line, gap)| format!("{name}:{line}: {gap}"))
        });
        gaps.collect()
    }

    /// The text of `coverage.html`.
    pub fn to_html(&self) -> String {
        let mut overview = Document {
            title: "Coverage",
            ..Document::default()
        };
        overview.text(Role::Conclusion, self.headline());
        let file_row = |(name, file): (&String, &CoveredFile)| {
            let shares = file
                .shares()
                .map(|share| Cell::from(share_text(share).unwrap_or_default()));
            [Cell::linked(name, name)]
                .into_iter()
                .chain(shares)
                .collect()
        };
        let columns = [
            ("File", Left),
            ("Lines", Right),
            ("Branches", Right),
            ("Conditions (MC/DC)", Right),
            ("Functions", Right),
        ];
        overview.table("Files", &columns, self.files.iter().map(file_row));
        let gap_rows = self.files.iter().flat_map(|(name, file)| {
            file.gaps()
                .into_iter()
                .map(move |(line, gap)| vec![Cell::at_line(name, line, &file.text), gap.into()])
        });
        overview.table(
            "What no scenario reaches",
            &[("Place", Left), ("Gap", Left)],
            gap_rows,
        );
        let listings = self.files.iter().map(|(name, file)| {
            let document = Document {
                title: name,
                verdict: None,
                blocks: vec![file.listing()],
            };
            (name.as_str(), Markup::of(&document))
        });
        static_page(&overview, listings.collect())
    }
}

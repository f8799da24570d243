//! Mutation testing: small bugs are planted in a controller's C, to see which of them a suite catches.

mod edits;
mod gate;
mod workshop;

use brakebench_reports::{ChangeOutcome, TriedChange};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub use edits::{Edit, SourceFile};
pub use gate::Gate;
pub use workshop::Workshop;

/// Harmless changes of the noise begin this far apart, so that no two share a seed.
const SEED_SPACING: u64 = 10_000;

/// One change to try.
pub enum Change<'a> {
    /// A bug.
    Mutant(Edit<'a>),
    /// A constant that differs only in its sixth digit.
    Nudge(Edit<'a>),
    /// The same code, with each scenario's seed so much higher.
    OtherSeeds(u64),
}

impl<'a> Change<'a> {
    /// The first `mutants` and `harmless` changes of the random order called `sample`, and the number
    /// of all mutants. A larger count takes in a smaller one.
    pub fn draw(
        files: &'a [SourceFile],
        [mutants, harmless]: [usize; 2],
        sample: u64,
    ) -> (Vec<Self>, usize) {
        let (mut bugs, mut nudges): (Vec<_>, Vec<_>) = (Vec::new(), Vec::new());
        for file in files {
            bugs.extend(file.mutants());
            nudges.extend(file.nudges());
        }
        for edits in [&mut bugs, &mut nudges] {
            edits.sort_by_cached_key(|edit| xxh3_64_with_seed(edit.name().as_bytes(), sample));
        }
        let (possible, mut nudges) = (bugs.len(), nudges.into_iter());
        let quiet = (0..harmless as u64).map(|number| {
            match (number % 2 == 1).then(|| nudges.next()).flatten() {
                Some(edit) => Self::Nudge(edit),
                None => Self::OtherSeeds(SEED_SPACING * (1 + number + 1000 * (sample % 1_000_000))),
            }
        });
        (
            bugs.into_iter()
                .take(mutants)
                .map(Self::Mutant)
                .chain(quiet)
                .collect(),
            possible,
        )
    }

    pub fn edit(&self) -> Option<&Edit<'a>> {
        match self {
            Self::Mutant(edit) | Self::Nudge(edit) => Some(edit),
            Self::OtherSeeds(_) => None,
        }
    }

    /// Equal for the same change of the same source.
    pub fn key(&self) -> String {
        let name = match self {
            Self::Mutant(edit) | Self::Nudge(edit) => edit.name(),
            Self::OtherSeeds(offset) => offset.to_string(),
        };
        format!("k{:016x}", xxh3_64(name.as_bytes()))
    }

    /// What a report says of it.
    pub fn tried(&self, outcome: ChangeOutcome, reason: String) -> TriedChange {
        TriedChange {
            key: self.key(),
            is_harmless: !matches!(self, Self::Mutant(_)),
            file: self
                .edit()
                .map_or(String::new(), |edit| edit.file.path.display().to_string()),
            line: self.edit().map(Edit::line),
            change: match self {
                Self::Mutant(edit) | Self::Nudge(edit) => edit.words(),
                Self::OtherSeeds(offset) => format!("every seed {offset} higher"),
            },
            outcome,
            reason,
        }
    }
}

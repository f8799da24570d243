//! Failures set against those that a baseline knows of.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::figures::amount;
use crate::{CheckResult, Outlier, ScenarioResult};

/// At how many seeds something failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    /// The seeds at which it failed.
    pub failed: usize,
    /// The seeds that were run.
    pub seeds: usize,
}

/// How a failure stands to the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// The baseline does not know it.
    New,
    /// It fails by more than it did, or at more of the seeds, beyond noise.
    Worse,
    /// It fails as it did.
    Known,
    /// It fails only at seeds that were not accepted, and those that were repeat exactly.
    Latent,
    /// It failed at none of these seeds, which may be luck.
    NotSeen,
    /// It no longer fails.
    Fixed,
}

/// One way in which a run can fail. A baseline knows each by itself, so that none hides another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// The car rolled over.
    Rollover,
    /// Wheels lifted in a model that cannot tip.
    WheelLift,
    /// The car hit the vehicle ahead.
    Collision,
    /// A wheel carried more than the tyre's data cover.
    TyreOverload,
    /// A procedure's runs were not as it prescribes.
    NotAsPrescribed,
    /// Time ran out during a stop.
    UnfinishedStop,
    /// The check of this name failed.
    Check(String),
}

/// A way of failing that occurs now, or did when the baseline was accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failing {
    /// Which one.
    pub kind: FailureKind,
    /// The judgement.
    pub standing: Standing,
    /// How often it failed when it was accepted.
    pub accepted: Share,
    /// How often it fails now.
    pub now: Share,
    /// How the check's margin has moved, in `unit`.
    pub margin: Option<FigureChange>,
    /// How the time that a signal spends outside its limits has moved.
    pub time_outside_s: Option<FigureChange>,
    /// The unit of the margin.
    pub unit: String,
}

/// How a figure of a known failure has moved since it was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureChange {
    /// The mean over seeds, then and now.
    pub means: [f64; 2],
    /// The seed that makes it worse, whatever the mean does.
    pub outlier: Option<Outlier>,
}

impl FailureKind {
    /// The check's name, if it is the failure of a check.
    pub fn check(&self) -> Option<&str> {
        match self {
            Self::Check(name) => Some(name),
            _ => None,
        }
    }
}

impl fmt::Display for FailureKind {
    /// What happened, as a clause in the past tense.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rollover => "the car rolled over",
            Self::WheelLift => "wheels lifted",
            Self::Collision => "the car hit the vehicle ahead",
            Self::TyreOverload => "a tyre was overloaded",
            Self::NotAsPrescribed => "the procedure's runs were not as prescribed",
            Self::UnfinishedStop => "the car did not stop in time",
            Self::Check(name) => return write!(f, "{name} failed"),
        })
    }
}

impl Failing {
    /// Whether it is a regression.
    pub fn fails_the_gate(&self) -> bool {
        matches!(self.standing, Standing::New | Standing::Worse)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.failed, self.seeds)
    }
}

impl ScenarioResult {
    /// How `failing` stands to the baseline, in a line.
    pub fn failing_line(&self, failing: &Failing) -> String {
        let lead = match failing.standing {
            Standing::New => "new failure",
            Standing::Worse if failing.accepted.failed == 0 => "new failure",
            Standing::Worse => "known failure got worse",
            Standing::Known => "known failure",
            Standing::Latent => "no regression, as the accepted seeds repeat exactly",
            Standing::NotSeen => "known failure not seen at these seeds",
            Standing::Fixed => "known failure now passes",
        };
        let mut line = format!(
            "{lead}: {} at {} seeds, now at {}",
            failing.kind, failing.accepted, failing.now
        );
        for (name, change, unit) in [
            ("margin", failing.margin, failing.unit.as_str()),
            ("time outside the limits", failing.time_outside_s, "s"),
        ] {
            let Some(change) = change else { continue };
            let [was, now] = change.means.map(|mean| amount(mean, unit));
            if was != now {
                line += &format!("; mean {name} {was} → {now}");
            }
            if let Some(outlier) = &change.outlier {
                line += &format!("; the {name} {}", self.outlier_text(outlier, unit));
            }
        }
        if failing.standing == Standing::Fixed {
            line += "; `accept` again to keep it so";
        }
        line
    }

    /// The failure of `check`, or else of the run as a whole, if it is as the baseline knows it.
    pub fn known(&self, check: Option<&CheckResult>) -> Option<&Failing> {
        let name = check.map(|check| check.name.as_str());
        let own = || (self.failing.iter()).filter(|each| each.kind.check() == name);
        let known = own().find(|each| matches!(each.standing, Standing::Known | Standing::Latent));
        known.filter(|_| !own().any(Failing::fails_the_gate))
    }

    /// The `problem` of `check`, or else of the run as a whole, marked if it is a known failure.
    pub fn marked(&self, check: Option<&CheckResult>, problem: impl fmt::Display) -> String {
        match self.known(check) {
            Some(known) => format!(
                "known failure (accepted at {} seeds): {problem}",
                known.accepted
            ),
            None => problem.to_string(),
        }
    }

    /// The `problems` of checks, or else of the run as a whole: the new ones, and the known ones marked.
    pub fn new_and_known<'a>(
        &self,
        problems: impl Iterator<Item = (Option<&'a CheckResult>, String)>,
    ) -> [Vec<String>; 2] {
        let mut parts = [Vec::new(), Vec::new()];
        for (check, problem) in problems {
            parts[usize::from(self.known(check).is_some())].push(self.marked(check, problem));
        }
        parts
    }

    /// The known failures that did not occur, one to a line.
    pub(crate) fn fixed_failures(&self) -> Vec<String> {
        let gone = self.failing.iter().filter(|each| each.now.failed == 0);
        gone.map(|each| self.failing_line(each)).collect()
    }
}

//! Failures set against those that a baseline knows of.

use std::fmt;

use brakebench_text::quantity;
use serde::{Deserialize, Serialize};

use crate::{CheckResult, ScenarioResult};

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

/// A check, or the run as a whole, that fails now or failed when it was accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failing {
    /// The check's name; `None` for a failure that no check reports.
    pub check: Option<String>,
    /// The judgement.
    pub standing: Standing,
    /// How often it failed when it was accepted.
    pub accepted: Share,
    /// How often it fails now.
    pub now: Share,
    /// The check's mean margin then and now, if it has both.
    pub margins: Option<[f64; 2]>,
    /// The unit of the margins.
    pub unit: String,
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

impl fmt::Display for Failing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lead = match self.standing {
            Standing::New => "new failure",
            Standing::Worse => "known failure got worse",
            Standing::Known => "known failure",
            Standing::Latent => "no regression, as the accepted seeds repeat exactly",
            Standing::NotSeen => "known failure not seen at these seeds",
            Standing::Fixed => "known failure now passes",
        };
        let (name, Self { accepted, now, .. }) = (self.check.as_deref().unwrap_or("the run"), self);
        write!(f, "{lead}: {name} failed at {accepted} seeds, now at {now}")?;
        if let Some([was, now]) = self
            .margins
            .map(|both| both.map(|margin| quantity(margin, &self.unit)))
        {
            write!(f, "; mean margin {was} → {now}")?;
        }
        match self.standing {
            Standing::Fixed => f.write_str("; `accept` again to keep it so"),
            _ => Ok(()),
        }
    }
}

impl ScenarioResult {
    /// The failure of `check`, or else of the run as a whole, if it is as the baseline knows it.
    pub(crate) fn known(&self, check: Option<&CheckResult>) -> Option<&Failing> {
        let name = check.map(|check| &check.name);
        let own = || (self.failing.iter()).filter(|each| each.check.as_ref() == name);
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

    /// The known failures that did not occur, one to a line.
    pub(crate) fn fixed_failures(&self) -> Vec<String> {
        let gone = self.failing.iter().filter(|each| each.now.failed == 0);
        gone.map(ToString::to_string).collect()
    }
}

//! Each requirement with the evidence for it, over all the scenarios of one command.

use crate::{ScenarioResult, Summary, Verdict, requirement_title};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// A requirement of the project's list, and what one command shows of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedRequirement {
    /// What checks call it.
    pub id: String,
    /// What it asks for.
    pub text: String,
    /// How far it is met.
    pub status: RequirementStatus,
}

/// How far a requirement is met. Ordered from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequirementStatus {
    /// A run that checks it could not be completed.
    Error,
    /// A check of it failed.
    Fail,
    /// No check names it.
    NoTest,
    /// Its checks passed, but not all of them were made.
    PartlyTested,
    /// Checks name it, but none was made.
    NotTested,
    /// All its checks passed.
    Pass,
}

impl RequirementStatus {
    /// The verdict whose colour it has, and its words.
    pub(crate) fn shown(self) -> (Verdict, &'static str) {
        match self {
            Self::Error => (Verdict::Error, "error"),
            Self::Fail => (Verdict::Fail, "fail"),
            Self::NoTest => (Verdict::Unchecked, "no test"),
            Self::PartlyTested => (Verdict::Unchecked, "partly tested"),
            Self::NotTested => (Verdict::NotApplicable, "not tested"),
            Self::Pass => (Verdict::Pass, "pass"),
        }
    }
}

impl Summary {
    /// Holds its results against a project's `list` of ids and texts.
    pub fn list_requirements(&mut self, list: impl IntoIterator<Item = (String, String)>) {
        let found = requirements(&Vec::from_iter(&self.scenarios), &[]).into_iter();
        let statuses = HashMap::<_, _>::from_iter(found.map(|each| (each.id, each.status())));
        let listed = list.into_iter().map(|(id, text)| ListedRequirement {
            status: *statuses
                .get(id.as_str())
                .unwrap_or(&RequirementStatus::NoTest),
            id,
            text,
        });
        self.requirements = listed.collect();
    }

    /// The ids of the listed requirements for which no check was made.
    pub fn untested_requirements(&self) -> Vec<&str> {
        let untested = [RequirementStatus::NoTest, RequirementStatus::NotTested];
        let all = self
            .requirements
            .iter()
            .filter(|each| untested.contains(&each.status));
        all.map(|each| each.id.as_str()).collect()
    }
}

/// One row of the table of requirements.
pub(crate) struct Requirement<'a> {
    pub id: &'a str,
    /// What it asks for, if the project lists it or the bench knows it.
    pub text: Option<&'a str>,
    /// Its place in the project's list.
    pub listed: Option<usize>,
    /// The scenarios that name it, the worst first.
    pub evidence: Vec<Evidence<'a>>,
}

/// What one scenario shows of a requirement.
pub(crate) struct Evidence<'a> {
    /// The id of its result.
    pub id: &'a str,
    pub scenario: &'a str,
    /// How many of its variants show the same, if it has any. `id` is that of the first.
    pub variants: usize,
    pub verdict: Verdict,
    /// Why some of the requirement was not tested there.
    pub untested: Vec<&'a str>,
}

impl Requirement<'_> {
    /// Each different reason for which some of it was not tested.
    pub fn gaps(&self) -> IndexSet<&str> {
        let reasons = self.evidence.iter().flat_map(|each| &each.untested);
        reasons.copied().collect()
    }

    /// A pass that leaves a part untested is shown as less than one.
    pub fn status(&self) -> RequirementStatus {
        match worst(self.evidence.iter().map(|each| each.verdict)) {
            _ if self.evidence.is_empty() => RequirementStatus::NoTest,
            Verdict::Error => RequirementStatus::Error,
            Verdict::Fail => RequirementStatus::Fail,
            Verdict::NotApplicable => RequirementStatus::NotTested,
            Verdict::Pass if self.gaps().is_empty() => RequirementStatus::Pass,
            Verdict::Pass | Verdict::Unchecked => RequirementStatus::PartlyTested,
        }
    }
}

/// The worst verdict among those that apply. Nothing at all is no pass.
pub(crate) fn worst(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let worst = verdicts.min_by_key(|&verdict| (verdict == Verdict::NotApplicable, verdict));
    worst.unwrap_or(Verdict::Unchecked)
}

/// The requirements that `results` name or that are `listed`: in the list's order, and then in that of their numbers.
pub(crate) fn requirements<'a>(
    results: &[&'a ScenarioResult],
    listed: &'a [ListedRequirement],
) -> Vec<Requirement<'a>> {
    let texts = IndexMap::<_, _>::from_iter(listed.iter().map(|each| (&*each.id, &*each.text)));
    let mut by_id = BTreeMap::from_iter(texts.keys().map(|&id| (id, Vec::<Evidence>::new())));
    for result in results {
        for (id, evidence) in evidence_in(result) {
            let all = by_id.entry(id).or_default();
            let is_alike = |other: &&mut Evidence| {
                (other.scenario, other.verdict) == (evidence.scenario, evidence.verdict)
            };
            match all.iter_mut().rfind(is_alike) {
                Some(other) => {
                    other.variants += evidence.variants;
                    other.untested.extend(evidence.untested);
                }
                None => all.push(evidence),
            }
        }
    }
    let mut requirements = Vec::from_iter(by_id.into_iter().map(|(id, mut evidence)| {
        evidence.sort_by_key(|each| each.verdict);
        Requirement {
            id,
            text: texts.get(id).copied().or(requirement_title(id)),
            listed: texts.get_index_of(id),
            evidence,
        }
    }));
    requirements
        .sort_by_cached_key(|each| (each.listed.unwrap_or(usize::MAX), clause_order(each.id)));
    requirements
}

/// Sorts numbers by their value, so that S7.8 comes before S7.10.
pub(crate) fn clause_order(id: &str) -> Vec<(usize, Vec<u8>)> {
    let parts = id
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |part: &[u8]| {
        (
            if part[0].is_ascii_digit() {
                part.len()
            } else {
                0
            },
            part.to_vec(),
        )
    };
    parts.map(key).collect()
}

fn evidence_in(result: &ScenarioResult) -> IndexMap<&str, Evidence<'_>> {
    let judged = (result.checks.iter()).map(|check| {
        // A check that passed in a test that did not take place shows nothing.
        let verdict = match result.verdict_of(check) {
            Verdict::Pass if result.cause.is_some() => result.verdict,
            verdict => verdict,
        };
        (&check.requirement, verdict, None)
    });
    let skipped = (result.skipped_checks.iter()).map(|check| {
        let reason = Some(check.reason.as_str());
        (&check.requirement, Verdict::NotApplicable, reason)
    });
    let mut by_id = IndexMap::new();
    for (id, verdict, untested) in judged.chain(skipped) {
        let Some(id) = id.as_deref() else { continue };
        let evidence = by_id.entry(id).or_insert_with(|| Evidence {
            id: &result.id,
            scenario: result.scenario_id(),
            variants: usize::from(result.variant.is_some()),
            verdict,
            untested: Vec::new(),
        });
        evidence.verdict = worst([evidence.verdict, verdict].into_iter());
        evidence.untested.extend(untested);
    }
    by_id
}

//! The outcome of a whole command in a few words, for the index and for `summary.md`.

use std::collections::BTreeMap;

use brakebench_text::counted;
use indexmap::IndexSet;

use crate::requirements::worst;
use crate::{LinkTiming, Provenance, ScenarioResult, Summary, Verdict};

const MOST_EXCLUDED: usize = 4;

/// The metrics that a list of scenarios shows, with their headings and decimals.
pub const HEADLINE_METRICS: [(&str, &str, usize); 4] = [
    ("stopping_distance_m", "stop m", 2),
    ("braking_efficiency", "efficiency", 3),
    ("longest_lock_s", "lock s", 2),
    ("peak_sideslip_deg", "sideslip °", 1),
];

pub(crate) struct Overview<'a> {
    pub summary: &'a Summary,
    /// The worst first, and new failures before known ones.
    pub results: Vec<&'a ScenarioResult>,
    pub verdict: Verdict,
    pub headline: String,
    /// Each verdict that occurs, in words too, and how often.
    pub counts: Vec<(Verdict, &'static str, usize)>,
}

impl<'a> Overview<'a> {
    /// A sweep gives its `runs` by verdict, which are then counted in place of the results.
    pub fn new(summary: &'a Summary, runs: Option<&BTreeMap<Verdict, u64>>) -> Self {
        let mut results = Vec::from_iter(&summary.scenarios);
        results.sort_by_key(|result| result.urgency());
        let of_scenarios = (results.chunk_by(|a, b| a.urgency() == b.urgency()))
            .map(|alike| (alike[0].verdict, alike[0].verdict_text(), alike.len()));
        let of_run =
            |(&verdict, &count): (&Verdict, &u64)| (verdict, verdict.as_str(), count as usize);
        let (counts, noun): (Vec<_>, _) = match runs {
            Some(runs) => (runs.iter().map(of_run).collect(), "run"),
            None => (of_scenarios.collect(), "scenario"),
        };
        let applies = |(verdict, ..): &&(Verdict, _, _)| *verdict != Verdict::NotApplicable;
        let all = counts.iter().filter(applies).map(|(.., count)| count).sum();
        let passed = counts
            .iter()
            .find(|(verdict, ..)| *verdict == Verdict::Pass);
        let passed = passed.map_or(0, |(.., count)| *count);
        Self {
            summary,
            verdict: worst(results.iter().map(|result| result.verdict)),
            headline: match all {
                0 => format!("No {noun} applies"),
                _ => format!("{passed} of {} passed", counted(all, noun)),
            },
            results,
            counts,
        }
    }

    /// The worst verdict in words. It is `known failure` only if no failure is new.
    pub fn verdict_text(&self) -> &'static str {
        let mut worst = self
            .results
            .iter()
            .filter(|result| result.verdict == self.verdict);
        worst
            .next()
            .map_or(self.verdict.as_str(), |result| result.verdict_text())
    }

    /// That of the only scenario, if there is just one.
    pub fn conclusion(&self) -> Option<String> {
        match self.results[..] {
            [only] => only.conclusion(),
            _ => None,
        }
    }

    /// What was tested, and what was not.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let all = |field: fn(&Provenance) -> &str| {
            let texts = self.results.iter().map(|result| field(&result.provenance));
            let texts: IndexSet<&str> = texts.filter(|text| !text.is_empty()).collect();
            Vec::from_iter(texts).join(", ")
        };
        let mut facts = vec![
            ("Controller", all(|from| &from.controller)),
            ("Controller hash", all(|from| &from.controller_hash)),
            ("Vehicle", all(|from| &from.vehicle)),
            ("Tyre", all(|from| &from.tyre)),
        ];
        if self.results.iter().any(|result| result.not_repeatable) {
            facts.push(("Repeatable", "no, an ECU was in the loop".into()));
        }
        let link = LinkTiming::total(self.results.iter().map(|result| result.link));
        facts.extend(link.iter().flat_map(LinkTiming::facts));
        let skipped = self
            .results
            .iter()
            .map(|result| result.skipped_checks.len());
        match skipped.sum() {
            0 => {}
            count => facts.push(("Not tested", counted(count, "check"))),
        }
        let excluded = &self.summary.excluded;
        if !excluded.is_empty() {
            let (named, rest) = excluded.split_at(excluded.len().min(MOST_EXCLUDED));
            let (count, names) = (counted(excluded.len(), "scenario"), named.join(", "));
            let more = if rest.is_empty() { "" } else { ", …" };
            facts.push(("Left out", format!("{count}: {names}{more}")));
        }
        facts.retain(|(_, value)| !value.is_empty());
        facts
    }
}

//! What a calibration aims at, and how runs and candidates are measured against that.

use std::cmp::Ordering;

use brakebench_procedures::metrics_of;
use brakebench_reports::{RunFigures, Verdict};
use brakebench_scenarios::Loaded;
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::{Outcome, Run};
use brakebench_text::{Error, did_you_mean, excerpt};
use serde::{Deserialize, Serialize};

use crate::campaign::{relative_margin, smallest_margin};
use crate::statistics::Mean;

/// The shortfall of a failure that no check reports, such as a rollover.
const UNMEASURED_SHORTFALL: f64 = 1.0;
/// That of a run which broke off. It must not gain by the checks that it never reached.
const ERROR_SHORTFALL: f64 = 100.0;
/// Shortfalls are summed over the scenarios, while the objective is their mean. A smaller suite
/// counts as this many, or a check on the objective itself would gain as much as it costs.
const LEAST_SHORTFALL_WEIGHT: f64 = 10.0;

/// First every run is to pass, then with margin, and then with the best objective.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    /// The relative margin that every check is to have.
    pub margin: f64,
    /// Without one, the margins are widened further.
    pub objective: Option<Objective>,
}

/// A metric whose mean over the scenarios is to be least or most.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Objective {
    /// Its name.
    pub metric: String,
    /// Which of the two.
    pub is_maximised: bool,
}

/// All that a calibration keeps of one run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub verdict: Verdict,
    /// The smallest relative margin.
    pub margin: Option<f64>,
    /// Grows with how far its checks are from the margin that is wanted.
    pub shortfall: f64,
    pub objective: Option<f64>,
    pub trace_hash: u64,
}

/// How one candidate did. Less is better.
pub(super) struct Score {
    not_passed: usize,
    /// A shortfall of 0.01 in one scenario weighs at least as much as 1 % of the objective's mean.
    pub cost: f64,
}

impl Score {
    pub fn order(&self, other: &Self) -> Ordering {
        (self.not_passed.cmp(&other.not_passed)).then(self.cost.total_cmp(&other.cost))
    }
}

impl Objective {
    /// Refuses a metric that none of the `scenarios` gives.
    pub fn check(&self, scenarios: &[&Loaded]) -> Result<(), Error> {
        let mut known = std::collections::BTreeSet::new();
        for Loaded { scenario, .. } in scenarios {
            known.extend(metrics_of(scenario).iter().map(|kind| kind.name.to_owned()));
            known.extend(scenario.own_metrics().map(|(name, _)| name));
        }
        match known.contains(&self.metric) {
            true => Ok(()),
            false => Err(Error::new(format!(
                "no scenario that is tuned on has the metric `{}`{}",
                excerpt(&self.metric),
                did_you_mean(&self.metric, known)
            ))),
        }
    }
}

impl Goal {
    /// Makes the `runs` on the current pool of threads.
    pub(super) fn trials(&self, software: &dyn Ecu, runs: &[Run]) -> Vec<Trial> {
        let outcomes = brakebench_procedures::outcomes(software, runs);
        outcomes.iter().map(|outcome| self.trial(outcome)).collect()
    }

    fn trial(&self, outcome: &Outcome) -> Trial {
        let verdict = outcome.verdict_if_checked();
        // The logarithm keeps one check that is far off from hiding all others.
        let of_check = |margin: f64| libm::log1p((self.margin - margin).clamp(0.0, 1e9));
        let margins = outcome.checks.iter().filter_map(relative_margin);
        let of_checks = margins.filter(|margin| !margin.is_nan()).map(of_check);
        let of_run = match verdict {
            Verdict::Error => ERROR_SHORTFALL,
            _ if outcome.cause().is_some() => UNMEASURED_SHORTFALL,
            _ => 0.0,
        };
        let metric = self
            .objective
            .as_ref()
            .and_then(|own| outcome.metric(&own.metric));
        Trial {
            verdict,
            margin: smallest_margin(outcome)
                .map(|(margin, _)| margin)
                .filter(|own| own.is_finite()),
            shortfall: of_checks.fold(of_run, |sum, own| sum + own),
            objective: metric.filter(|own| own.is_finite() && outcome.is_judged()),
            trace_hash: outcome.trace_hash,
        }
    }

    /// +1 if the objective is to be least, and −1 if most.
    pub(super) fn sign(&self) -> f64 {
        match &self.objective {
            Some(objective) if !objective.is_maximised => 1.0,
            _ => -1.0,
        }
    }

    /// The score of each candidate. All have made the same runs: so many `scenarios` at each of so
    /// many new `seeds`, and then any hard ones, which would tilt the objective's mean.
    pub(super) fn scores(
        &self,
        candidates: &[Vec<Trial>],
        scenarios: usize,
        seeds: usize,
    ) -> Vec<Score> {
        // Where no run has the objective, as in a suite without stops, the margin stands in for it.
        let has_objective = candidates
            .iter()
            .flatten()
            .any(|own| own.objective.is_some());
        let loss = |trial: &Trial| match has_objective {
            true => Some(self.sign() * trial.objective?),
            false => Some(-trial.margin?),
        };
        let sizes = candidates.iter().flatten().filter_map(loss).map(f64::abs);
        let scale = Mean::of(sizes)
            .map_or(0.0, |mean| mean.value)
            .max(f64::MIN_POSITIVE);
        // A candidate must not gain by a stop that never ends, so it gets the worst of the others.
        let worst = |run: usize| {
            candidates
                .iter()
                .filter_map(|own| loss(&own[run]))
                .reduce(f64::max)
        };
        let worst = Vec::from_iter((0..scenarios * seeds).map(worst));
        let weight = (LEAST_SHORTFALL_WEIGHT / scenarios as f64).max(1.0);
        let score = |trials: &Vec<Trial>| {
            let losses = trials
                .iter()
                .zip(&worst)
                .filter_map(|(trial, worst)| loss(trial).or(*worst));
            let shortfall: f64 = trials.iter().map(|trial| trial.shortfall).sum();
            Score {
                not_passed: trials
                    .iter()
                    .filter(|own| own.verdict != Verdict::Pass)
                    .count(),
                cost: weight * shortfall / seeds as f64
                    + Mean::of(losses).map_or(0.0, |mean| mean.value / scale),
            }
        };
        candidates.iter().map(score).collect()
    }
}

impl Trial {
    pub(super) fn has_failed(&self) -> bool {
        self.verdict <= Verdict::Fail
    }

    pub(super) fn figures(trials: &[Self]) -> RunFigures {
        RunFigures {
            runs: trials.len(),
            failed: trials.iter().filter(|own| own.has_failed()).count(),
            smallest_margin: trials.iter().filter_map(|own| own.margin).reduce(f64::min),
            objective: Mean::of(trials.iter().filter_map(|own| own.objective))
                .map(|mean| mean.value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::calibration::best_first;

    fn ranking(candidates: &[[(Verdict, f64, Option<f64>); 2]]) -> Vec<usize> {
        let goal = Goal {
            margin: 0.05,
            objective: Some(Objective {
                metric: "stopping_distance_m".into(),
                is_maximised: false,
            }),
        };
        let trial = |(verdict, shortfall, objective)| Trial {
            verdict,
            margin: None,
            shortfall,
            objective,
            trace_hash: 0,
        };
        let trials = Vec::from_iter(candidates.iter().map(|own| own.map(trial).to_vec()));
        best_first(&goal.scores(&trials, 2, 1))
    }

    #[test]
    fn no_objective_makes_up_for_a_failure() {
        let failing = [
            (Verdict::Fail, 0.05, Some(1.0)),
            (Verdict::Pass, 0.0, Some(1.0)),
        ];
        let passing = [(Verdict::Pass, 0.04, Some(900.0)); 2];
        assert_eq!(ranking(&[failing, passing]), [1, 0]);
    }

    #[test]
    fn a_missing_metric_is_no_gain() {
        let pass = |distance_m| (Verdict::Pass, 0.0, distance_m);
        let stopping = |long_m| [pass(Some(40.0)), pass(long_m)];
        let candidates = [Some(200.0), None, Some(150.0)].map(stopping);
        assert_eq!(ranking(&candidates), [2, 0, 1]);
    }
}

//! The verdict, figures and notes of a calibration.

use brakebench_reports::{
    Better, CalibratedScenario, CalibratedValue, CalibrationReport, Chart, Influence, Metric,
    RunFigures, ScenarioResult, Verdict,
};
use brakebench_text::{counted, number};

use super::{Calibrated, Goal, Plan, Problem, Trial, TrialLog};

/// The figures of the same runs before and after. The objective counts only where both have it, as
/// a stop that never ended would otherwise shorten the mean.
fn paired(pairs: impl Iterator<Item = (Trial, Trial)>) -> [RunFigures; 2] {
    let (mut before, mut after): (Vec<_>, Vec<_>) = pairs.unzip();
    let has_both =
        |(before, after): (&Trial, &Trial)| before.objective.and(after.objective).is_some();
    if before.iter().zip(&after).any(has_both) {
        for (before, after) in before.iter_mut().zip(&mut after) {
            if !has_both((before, after)) {
                (before.objective, after.objective) = (None, None);
            }
        }
    }
    [before, after].map(|own| Trial::figures(&own))
}

fn names<'a>(values: impl Iterator<Item = &'a CalibratedValue>) -> String {
    Vec::from_iter(values.map(|own| format!("`{}`", own.name))).join(", ")
}

impl Calibrated {
    /// Each value that differs from before, as a `--set`.
    pub fn settings(&self, problem: &Problem<'_>) -> Vec<String> {
        let named = problem.tunables.iter().zip(&self.values);
        let changed = named.filter(|(tunable, value)| **value != tunable.before);
        Vec::from_iter(changed.filter_map(|(tunable, value)| {
            Some(format!(
                "controller.calibration.{}={}",
                tunable.name,
                toml::Value::from((*value)?)
            ))
        }))
    }

    /// All unseen runs, before and after.
    pub(super) fn totals(&self) -> [RunFigures; 2] {
        paired(self.pairs())
    }

    fn pairs(&self) -> impl Iterator<Item = (Trial, Trial)> {
        let [before, after] = self.unseen.each_ref().map(|own| own.iter().copied());
        before.zip(after)
    }

    /// The calibration's own result, which lacks its id, command and provenance, and its charts.
    pub fn result(
        &self,
        problem: &Problem<'_>,
        plan: &Plan,
        log: &TrialLog<'_>,
    ) -> (ScenarioResult, Vec<Chart>) {
        let (report, [before, after]) = (self.report(problem, plan.seeds), self.totals());
        let metric = |name: &str, value: Option<f64>, better| Metric {
            name: name.into(),
            value: value.ok_or("no run had one".into()),
            better,
        };
        let mut metrics = vec![
            metric("failed_runs", Some(after.failed as f64), Better::Lower),
            metric("smallest_margin", after.smallest_margin, Better::Higher),
            metric(
                "failed_runs_before",
                Some(before.failed as f64),
                Better::Neither,
            ),
            metric("unseen_runs", Some(after.runs as f64), Better::Neither),
            metric(
                "search_budget_runs",
                Some(plan.search_runs(problem) as f64),
                Better::Neither,
            ),
            metric("runs", Some(log.count_taken() as f64), Better::Neither),
        ];
        if let Some(objective) = &problem.goal.objective {
            let name = &objective.metric;
            let better = if objective.is_maximised {
                Better::Higher
            } else {
                Better::Lower
            };
            metrics.insert(1, metric(&format!("mean_{name}"), after.objective, better));
            metrics.push(metric(
                &format!("earlier_mean_{name}"),
                before.objective,
                Better::Neither,
            ));
        }
        let result = ScenarioResult {
            description: description(problem, &report),
            verdict: if after.failed > 0 {
                Verdict::Fail
            } else {
                Verdict::Pass
            },
            cause: (after.failed > 0).then(|| {
                format!(
                    "with the new values, {} of {} runs on unseen seeds did not pass",
                    after.failed, after.runs
                )
            }),
            metrics,
            seed: problem.scenarios[0].scenario.seed,
            notes: self.notes(problem, plan, &report),
            warnings: self.warnings(&problem.goal, &report, log),
            tables: report.tables(),
            ..ScenarioResult::default()
        };
        (result, report.charts())
    }

    fn notes(&self, problem: &Problem<'_>, plan: &Plan, report: &CalibrationReport) -> Vec<String> {
        let mut notes = vec![format!(
            "The search had {} of {} candidates, each generation with new seeds. \
             The verdict rests on {} of each scenario that it never saw.",
            counted(self.generations.len(), "generation"),
            plan.population,
            counted(plan.seeds, "seed"),
        )];
        if report.held_out.is_none() {
            notes.push(
                "No scenario or variant was held out, so this says nothing of other cars or roads."
                    .into(),
            );
        }
        if self.settings(problem).is_empty() {
            notes.push(
                "Nothing that the search found was better than the values so far, so they stay."
                    .into(),
            );
        }
        let bounded = names(
            report
                .values
                .iter()
                .filter(|own| own.bound.is_some() && own.before != own.after),
        );
        if !bounded.is_empty() {
            notes.push(format!(
                "Ended at a bound: {bounded}. The best value may lie beyond it, or no scenario may show the harm of going there."
            ));
        }
        let is_unproven = |own: &&CalibratedValue| {
            matches!(own.influence, Influence::Measured { matters: false, .. })
        };
        let unproven = names(report.values.iter().filter(is_unproven));
        if !unproven.is_empty() {
            notes.push(format!(
                "Changed with no gain beyond the noise: {unproven}. If such a value is meant for a case that the suite lacks, leave it out of `--tune`."
            ));
        }
        notes
    }

    fn warnings(&self, goal: &Goal, report: &CalibrationReport, log: &TrialLog<'_>) -> Vec<String> {
        let (mut warnings, [before, after]) = (Vec::new(), self.totals());
        let is_narrow = |own: &&CalibratedScenario| {
            own.figures[1]
                .smallest_margin
                .is_some_and(|margin| margin < goal.margin)
        };
        let narrow = report.scenarios.iter().filter(is_narrow).count();
        if after.failed == 0 && narrow > 0 {
            warnings.push(format!(
                "In {} a check passes by less than the {} % that were wanted.",
                counted(narrow, "scenario"),
                number(100.0 * goal.margin)
            ));
        }
        if after.failed > before.failed {
            warnings.push("More unseen runs fail than before. Keep the earlier values.".into());
        }
        if log.count_errors() > 0 {
            warnings.push(format!(
                "{} could not be completed, and counted as failed. trials.csv has their values, with the verdict `error`.",
                counted(log.count_errors(), "run")
            ));
        }
        if let Some(objective) = goal
            .objective
            .as_ref()
            .filter(|_| report.tuned_on[1].objective.is_none())
        {
            warnings.push(format!(
                "No run has a value of `{}`, so the margins were widened instead.",
                objective.metric
            ));
        }
        warnings
    }

    fn report(&self, problem: &Problem<'_>, seeds: usize) -> CalibrationReport {
        let is_held_out = |scenario: usize| problem.tuned_on.binary_search(&scenario).is_err();
        let of_part = |held_out: bool| {
            let pairs = self.pairs().enumerate();
            paired(
                pairs
                    .filter(|(run, _)| is_held_out(run / seeds) == held_out)
                    .map(|(_, pair)| pair),
            )
        };
        let scenario = |place: usize| CalibratedScenario {
            id: problem.scenarios[place].id.clone(),
            is_held_out: is_held_out(place),
            figures: paired(self.pairs().skip(place * seeds).take(seeds)),
        };
        CalibrationReport {
            objective: problem
                .goal
                .objective
                .as_ref()
                .map(|own| own.metric.clone()),
            wanted_margin: problem.goal.margin,
            values: self.ranked_values(problem),
            tuned_on: of_part(false),
            held_out: Some(of_part(true)).filter(|[own, _]| own.runs > 0),
            scenarios: (0..problem.scenarios.len()).map(scenario).collect(),
            generations: self.generations.clone(),
        }
    }

    fn ranked_values(&self, problem: &Problem<'_>) -> Vec<CalibratedValue> {
        let mut values =
            Vec::from_iter(problem.tunables.iter().enumerate().map(|(index, tunable)| {
                let after = self.values[index].or(tunable.before);
                let mut ends = tunable.range.into_iter().zip(["lower", "upper"]);
                CalibratedValue {
                    name: tunable.name.clone(),
                    range: tunable.range,
                    before: tunable.before,
                    after,
                    bound: ends
                        .find(|(end, _)| Some(*end) == after)
                        .map(|(_, word)| word),
                    influence: self.influences[index],
                }
            }));
        let weight = |value: &CalibratedValue| match value.influence {
            Influence::Measured {
                more_failures,
                objective,
                matters,
                ..
            } => {
                let harm = objective.map_or(0.0, |(change, _)| problem.goal.sign() * change);
                ((1 + u8::from(matters), more_failures), harm)
            }
            Influence::Unchanged | Influence::NoEffect => ((0, 0), 0.0),
        };
        values.sort_by(|a, b| {
            let [a, b] = [a, b].map(weight);
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
        });
        values
    }
}

fn description(problem: &Problem<'_>, report: &CalibrationReport) -> String {
    let aim = match &problem.goal.objective {
        Some(own) if own.is_maximised => format!("the greatest mean of {}", own.metric),
        Some(own) => format!("the least mean of {}", own.metric),
        None => "the widest margins".into(),
    };
    format!(
        "{} tuned on {}, for a margin of {} % in every check and then for {aim}",
        counted(report.values.len(), "value"),
        counted(problem.tuned_on.len(), "scenario"),
        number(100.0 * problem.goal.margin)
    )
}

//! The result and chart of a walk.

use brakebench_interface::units::unit_of;
use brakebench_reports::{
    Better, Chart, CheckResult, CheckStatus, Colour, Marker, Metric, ScenarioResult, Series, Style,
    Verdict,
};
use brakebench_scenarios::Loaded;
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::{Completion, Outcome};
use brakebench_text::{Error, number, quantity};
use indexmap::IndexMap;

use super::{Level, Margin, Objection, Walked, first_objection};
use crate::campaign::score::distinct;
use crate::campaign::sweep_page::limit_line;
use crate::presentation;

/// The chart shows this many checks, the nearest to failing.
const CHARTED_CHECKS: usize = 5;

impl Margin<'_> {
    /// The result under `id`, and its chart. `repeating` gives the command for settings and a seed.
    pub fn run(
        &self,
        id: String,
        command: String,
        repeating: impl Fn(&[String], u64) -> String,
    ) -> Result<(ScenarioResult, Vec<Chart>), Error> {
        let (key, nominal) = (&self.walk.key, self.space.nominal);
        let Some(Walked { levels, grid_power }) = self.walk()? else {
            let why = "every value gives the same traces and checks";
            let result = Self::without_effect(self.space.software, nominal, key, why, command);
            return Ok((ScenarioResult { id, ..result }, Vec::new()));
        };
        let (passed, rest) = levels.split_at(first_objection(&levels).unwrap_or(levels.len()));
        let tolerated = passed.last().map(|level| level.value);
        let end = (rest.first()).and_then(|level| Some((level.value, level.objection.as_ref()?)));
        let failing = end.and_then(|(value, objection)| objection.is_failure.then_some(value));
        let at_start = match failing {
            Some(_) => "it fails at the start",
            None => "the test does not take place at the start",
        };

        let mut notes = vec![self.finding(tolerated, end.map(|(_, objection)| objection))];
        notes.extend(tolerated.map(|_| self.tried(passed.len(), grid_power, end.is_some())));
        if let Some((
            value,
            Objection {
                is_failure,
                seed,
                why,
            },
        )) = end
        {
            let at = quantity(value, unit_of(key));
            notes.push(match is_failure {
                true => format!("First failure at {at}: {why}"),
                false => format!("At {at} the test does not take place, so the walk ends: {why}"),
            });
            let again = repeating(&[format!("{key}={value}")], *seed);
            notes.push(format!("To see it: {again}"));
        }
        let outcome = Outcome {
            skipped_checks: distinct(levels.iter().flat_map(|level| &level.skipped_checks)),
            ..Outcome::default()
        };
        let metric = |name, value: Option<f64>, otherwise: &str| Metric {
            name: format!("{name}_{}", key.replace('.', "_")),
            value: value.ok_or(otherwise.into()),
            better: if self.is_rising() {
                Better::Higher
            } else {
                Better::Lower
            },
        };
        let check = CheckResult {
            reason: tolerated.is_none().then(|| at_start.into()),
            ..self.check(tolerated)
        };
        let result = ScenarioResult {
            id,
            verdict: match check.status {
                CheckStatus::Pass => Verdict::Pass,
                _ => Verdict::Fail,
            },
            notes,
            checks: vec![check],
            metrics: vec![
                metric("tolerated", tolerated, at_start),
                metric("failing", failing, "nothing failed"),
            ],
            trace_hash: String::new(),
            ..presentation::result(nominal, self.space.software, &outcome, command)
        };
        Ok((result, vec![self.chart(&levels, failing)]))
    }

    /// The result for a `key` that does not act in the scenario, and so has no margin there.
    pub fn without_effect(
        software: &dyn Ecu,
        loaded: &Loaded,
        key: &str,
        why: &str,
        command: String,
    ) -> ScenarioResult {
        let outcome = Outcome {
            completion: Completion::NotApplicable(format!("`{key}` has no effect here: {why}")),
            ..Outcome::default()
        };
        ScenarioResult {
            trace_hash: String::new(),
            ..presentation::result(loaded, software, &outcome, command)
        }
    }

    fn is_rising(&self) -> bool {
        self.walk.to > self.from
    }

    fn finding(&self, tolerated: Option<f64>, objection: Option<&Objection>) -> String {
        let key = &self.walk.key;
        let Some(value) = tolerated else {
            return match objection.is_some_and(|own| own.is_failure) {
                true => format!("It fails already where `{key}` starts."),
                false => format!("Nothing is tested where `{key}` starts."),
            };
        };
        let (from, to) = (number(self.from), quantity(value, unit_of(key)));
        let reach = if objection.is_some() {
            ""
        } else {
            " all the way"
        };
        let over = match self.walk.seeds {
            1 => "with one seed".into(),
            seeds => format!("over {seeds} seeds"),
        };
        format!("`{key}` is tolerated{reach} from {from} to {to}, {over}.")
    }

    /// What the finding rests on.
    fn tried(&self, values: usize, grid_power: i32, has_limit: bool) -> String {
        let step = libm::exp10(grid_power.into());
        let step = quantity(self.as_key_takes(step).max(step), unit_of(&self.walk.key));
        let finer = if has_limit {
            ", and finer steps near the end"
        } else {
            ""
        };
        format!(
            "That rests on {values} values: every multiple of {step}{finer}. Values between them, \
             and other seeds, were not tried."
        )
    }

    fn check(&self, tolerated: Option<f64>) -> CheckResult {
        let (key, rising) = (&self.walk.key, self.is_rising());
        let (unit, wanted) = (unit_of(key), self.walk.required.unwrap_or(self.from));
        let margin = tolerated.map(|value| match rising {
            true => value - wanted,
            false => wanted - value,
        });
        CheckResult {
            name: "tolerance".into(),
            asked: format!("no failure with {key} as far as {}", quantity(wanted, unit)),
            status: match margin {
                Some(0.0..) => CheckStatus::Pass,
                _ => CheckStatus::Fail,
            },
            value: tolerated,
            min: rising.then_some(wanted),
            max: (!rising).then_some(wanted),
            margin,
            unit: unit.into(),
            ..CheckResult::default()
        }
    }

    fn chart(&self, levels: &[Level], failing: Option<f64>) -> Chart {
        let mut lowest: IndexMap<&String, f64> = IndexMap::new();
        for (name, &margin) in levels.iter().flat_map(|level| &level.margins) {
            lowest
                .entry(name)
                .and_modify(|lowest| *lowest = lowest.min(margin))
                .or_insert(margin);
        }
        lowest.sort_by(|_, a, _, b| a.total_cmp(b));
        let line = |name: &&String| {
            Series::line(
                *name,
                levels.iter().filter_map(|level| {
                    Some([level.value, level.margins.get(*name)?.clamp(-1.0, 1.0)])
                }),
            )
        };
        let failures = levels
            .iter()
            .filter(|level| level.objection.as_ref().is_some_and(|own| own.is_failure))
            .map(|level| [level.value, 0.0]);
        Chart {
            series: [Series::line("failed", failures)
                .styled(Style::Points)
                .coloured(Colour::Black)]
            .into_iter()
            .chain(lowest.keys().take(CHARTED_CHECKS).map(line))
            .collect(),
            limits: vec![limit_line()],
            markers: Vec::from_iter(failing.map(|value| Marker {
                label: "first failure".into(),
                at: [value, 0.0],
                colour: Colour::Vermilion,
            })),
            wide: true,
            ..Chart::new(
                "Check margins, at the worst seed",
                &self.walk.key,
                "Margin over limit",
            )
        }
    }
}

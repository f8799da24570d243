//! The result and chart of a walk.

use brakebench_reports::{
    Better, Chart, CheckResult, CheckStatus, Colour, Marker, Metric, ScenarioResult, Series, Style,
    Verdict, number, quantity, unit_of,
};
use brakebench_scenarios::Error;
use indexmap::IndexMap;

use super::{Level, Margin, first_failure};
use crate::run::Outcome;
use crate::study::campaign::sweep_page::limit_line;
use crate::study::presentation;

/// The chart shows this many checks, the nearest to failing.
const CHARTED_CHECKS: usize = 5;

impl Margin<'_> {
    /// The result under `id`, and its chart. `repeating` gives the command for settings and a seed.
    pub fn run(
        &self,
        id: String,
        command: String,
        repeating: impl Fn(&[String], u64) -> String,
    ) -> Result<(ScenarioResult, Chart), Error> {
        let (levels, key, nominal) = (self.walk()?, &self.walk.key, self.space.nominal);
        let (passed, failed) = levels.split_at(first_failure(&levels).unwrap_or(levels.len()));
        let [tolerated, failing] = [passed.last(), failed.first()].map(|level| Some(level?.value));

        let mut notes = vec![self.finding(tolerated, failing.is_some())];
        if let [
            Level {
                value,
                failure: Some((seed, why)),
                ..
            },
            ..,
        ] = failed
        {
            let (at, again) = (
                quantity(*value, unit_of(key)),
                repeating(&[format!("{key}={value}")], *seed),
            );
            notes.extend([
                format!("First failure at {at}: {why}"),
                format!("To see it: {again}"),
            ]);
        }
        let metric = |name, value: Option<f64>, otherwise: &str| Metric {
            name: format!("{name}_{}", key.replace('.', "_")),
            value: value.ok_or(otherwise.into()),
            better: if self.is_rising() {
                Better::Higher
            } else {
                Better::Lower
            },
        };
        let check = self.check(tolerated);
        let result = ScenarioResult {
            id,
            verdict: match check.status {
                CheckStatus::Pass => Verdict::Pass,
                _ => Verdict::Fail,
            },
            notes,
            checks: vec![check],
            metrics: vec![
                metric("tolerated", tolerated, "it fails at the start"),
                metric("failing", failing, "nothing failed"),
            ],
            trace_hash: String::new(),
            ..presentation::result(nominal, self.space.software, &Outcome::default(), command)
        };
        Ok((result, self.chart(&levels, failing)))
    }

    fn is_rising(&self) -> bool {
        self.walk.to > self.from
    }

    fn finding(&self, tolerated: Option<f64>, fails: bool) -> String {
        let key = &self.walk.key;
        let Some(value) = tolerated else {
            return format!("It fails already where `{key}` starts.");
        };
        let (from, to) = (number(self.from), quantity(value, unit_of(key)));
        let reach = if fails { "" } else { " all the way" };
        let over = match self.walk.seeds {
            1 => "with one seed".into(),
            seeds => format!("over {seeds} seeds"),
        };
        format!("`{key}` is tolerated{reach} from {from} to {to}, {over}.")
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
            reason: tolerated.is_none().then(|| "it fails at the start".into()),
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
            .filter(|level| level.failure.is_some())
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

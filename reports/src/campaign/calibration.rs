//! What a calibration changed, and how that fares on runs that it did not use.

use brakebench_interface::units::unit_of;
use brakebench_text::{decimals, number, with_digits};

use super::limit_line;
use crate::figures::{Pair, metric_axis_label, shown_unit};
use crate::{Chart, Colour, Limit, Series, Style, Table};

/// Enough to print every value as the calibration file has it.
const VALUE_DIGITS: usize = 12;

/// The results of one calibration. Each pair is before and after.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibrationReport {
    /// The metric that was minimised or maximised, if any was.
    pub objective: Option<String>,
    /// The relative margin that every check was to have.
    pub wanted_margin: f64,
    /// The values that were tuned, those that mattered most first.
    pub values: Vec<CalibratedValue>,
    /// The scenarios that were tuned on, at unseen seeds.
    pub tuned_on: [RunFigures; 2],
    /// The scenarios and variants that were held out, if any were.
    pub held_out: Option<[RunFigures; 2]>,
    /// Each scenario at unseen seeds.
    pub scenarios: Vec<CalibratedScenario>,
    /// The course of the search.
    pub generations: Vec<Generation>,
}

/// One value that was tuned.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibratedValue {
    /// The controller's name for it.
    pub name: String,
    /// What was searched.
    pub range: [f64; 2],
    /// What it was, unless the controller does not say.
    pub before: Option<f64>,
    /// What it is now, unless it is left to such a controller.
    pub after: Option<f64>,
    /// The end of the range at which it lies, if any: `lower` or `upper`.
    pub bound: Option<&'static str>,
    /// Whether it mattered.
    pub influence: Influence,
}

/// What happens when one value alone is put back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Influence {
    /// It has not changed.
    Unchanged,
    /// Every run stays the same, so it was put back for good.
    NoEffect,
    /// The runs change.
    Measured {
        /// How many more of them fail.
        more_failures: i64,
        /// Of so many.
        runs: usize,
        /// The change of the objective's mean, and half its 95 % confidence interval.
        objective: Option<(f64, Option<f64>)>,
        /// Whether they get worse by more than noise explains.
        matters: bool,
    },
}

/// A set of runs with one calibration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunFigures {
    /// How many there were.
    pub runs: usize,
    /// How many did not pass.
    pub failed: usize,
    /// The smallest relative margin of any check.
    pub smallest_margin: Option<f64>,
    /// The objective's mean.
    pub objective: Option<f64>,
}

/// One scenario or variant.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibratedScenario {
    /// The id of its results.
    pub id: String,
    /// Whether the search never ran it.
    pub is_held_out: bool,
    /// Its runs.
    pub figures: [RunFigures; 2],
}

/// One generation of the search.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// The runs of each candidate, the best first.
    pub candidates: Vec<RunFigures>,
}

fn percent(margin: Option<f64>) -> String {
    margin.map_or("-".into(), |margin| {
        format!("{} %", decimals(100.0 * margin, 1))
    })
}

fn change([before, after]: [String; 2]) -> String {
    format!("{before} → {after}")
}

impl CalibrationReport {
    /// The totals, the values, and then each scenario.
    pub fn tables(&self) -> Vec<Table> {
        vec![self.totals(), self.value_table(), self.scenario_table()]
    }

    fn header<'a>(&'a self, first: &[&'a str]) -> Vec<&'a str> {
        let figures = ["Runs", "Failed", "Smallest margin"].into_iter();
        (first
            .iter()
            .copied()
            .chain(figures)
            .chain(self.objective.as_deref()))
        .collect()
    }

    fn cells(&self, first: &[&str], figures: &[RunFigures; 2]) -> Vec<String> {
        let objective =
            self.objective
                .as_deref()
                .map(|name| match figures.map(|own| own.objective) {
                    [Some(before), Some(after)] => {
                        change(Pair::new([before, after], unit_of(name), 4).values())
                    }
                    [None, None] => "-".into(),
                    one => change(one.map(|mean| {
                        mean.map_or("-".into(), |mean| {
                            crate::figures::amount(mean, unit_of(name))
                        })
                    })),
                });
        let counts = [
            figures[1].runs.to_string(),
            change(figures.map(|own| own.failed.to_string())),
            change(figures.map(|own| percent(own.smallest_margin))),
        ];
        (first
            .iter()
            .map(|&cell| cell.into())
            .chain(counts)
            .chain(objective))
        .collect()
    }

    fn totals(&self) -> Table {
        let held_out = self
            .held_out
            .iter()
            .map(|own| self.cells(&["held out"], own));
        let rows = [self.cells(&["tuned on"], &self.tuned_on)]
            .into_iter()
            .chain(held_out);
        Table::of_rows(
            "Before and after, on unseen seeds",
            &self.header(&["Scenarios"]),
            rows,
        )
    }

    fn scenario_table(&self) -> Table {
        let row = |own: &CalibratedScenario| {
            let role = if own.is_held_out {
                "held out"
            } else {
                "tuned on"
            };
            self.cells(&[&own.id, role], &own.figures)
        };
        let (header, rows) = (
            self.header(&["Scenario", "Use"]),
            self.scenarios.iter().map(row),
        );
        Table {
            links: self.scenarios.iter().map(|own| own.id.clone()).collect(),
            ..Table::of_rows("Each scenario, on unseen seeds", &header, rows)
        }
    }

    fn value_table(&self) -> Table {
        let text = |value: Option<f64>| {
            value.map_or("default".into(), |own| with_digits(own, VALUE_DIGITS))
        };
        let row = |value: &CalibratedValue| {
            let bound = value
                .bound
                .map_or(String::new(), |end| format!(" ({end} bound)"));
            let mattered = match value.influence {
                Influence::Measured { matters: true, .. } => "yes",
                Influence::Measured { .. } => "not shown",
                Influence::NoEffect | Influence::Unchanged => "no",
            };
            vec![
                value.name.clone(),
                value.range.map(number).join(" to "),
                text(value.before),
                text(value.after) + &bound,
                mattered.into(),
                self.influence_text(value.influence),
            ]
        };
        let header = [
            "Value",
            "Range",
            "Before",
            "After",
            "Mattered",
            "If it alone is put back",
        ];
        Table::of_rows("Values", &header, self.values.iter().map(row))
    }

    fn influence_text(&self, influence: Influence) -> String {
        let Influence::Measured {
            more_failures,
            runs,
            objective,
            ..
        } = influence
        else {
            return match influence {
                Influence::NoEffect => "no run changes, so it keeps its value".into(),
                _ => "-".into(),
            };
        };
        let failures = (more_failures != 0).then(|| {
            let word = if more_failures > 0 { "more" } else { "fewer" };
            format!("{} {word} of {runs} runs fail", more_failures.abs())
        });
        let objective =
            objective
                .zip(self.objective.as_deref())
                .map(|((change, half_width), name)| {
                    Pair::new([change, 0.0], unit_of(name), 2).difference(half_width)
                });
        match Vec::from_iter(failures.into_iter().chain(objective))[..] {
            [] => "as many runs fail".into(),
            ref parts => parts.join("; "),
        }
    }

    /// The failures, the margin and the objective from generation to generation.
    pub fn charts(&self) -> Vec<Chart> {
        let failed = |own: &RunFigures| Some(100.0 * own.failed as f64 / own.runs as f64);
        let margin = |own: &RunFigures| Some(100.0 * own.smallest_margin?);
        let wanted = Limit {
            label: "wanted".into(),
            y: 100.0 * self.wanted_margin,
            ..limit_line()
        };
        let mut charts = vec![
            self.progress(
                "Failures during the search",
                "Runs that fail (%)".into(),
                failed,
            ),
            Chart {
                limits: vec![wanted],
                ..self.progress(
                    "Margin during the search",
                    "Smallest check margin (%)".into(),
                    margin,
                )
            },
        ];
        charts.extend(self.objective.as_deref().map(|name| {
            let (factor, _) = shown_unit(unit_of(name));
            let mean = |own: &RunFigures| Some(factor * own.objective?);
            let mut chart =
                self.progress("Objective during the search", metric_axis_label(name), mean);
            // A few wild candidates must not flatten the rest.
            chart.series[1].is_background = true;
            Chart {
                wide: true,
                ..chart
            }
        }));
        charts
    }

    fn progress(
        &self,
        title: &str,
        label: String,
        figure: impl Fn(&RunFigures) -> Option<f64>,
    ) -> Chart {
        let of_best = |count: usize| {
            let mut points = Vec::new();
            for (generation, number) in self.generations.iter().zip(1_u32..) {
                let figures = generation.candidates.iter().take(count).filter_map(&figure);
                points.extend(figures.map(|figure| [f64::from(number), figure]));
            }
            points
        };
        let all = Series::line("each candidate", of_best(usize::MAX));
        Chart::new(title, "Generation", label)
            .with(Series::line("best of its generation", of_best(1)))
            .with(all.styled(Style::Dots).coloured(Colour::Grey))
    }
}

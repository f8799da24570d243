//! Where the runs of a sweep passed and failed, and how their metrics are distributed.

use std::cmp::Reverse;

use brakebench_interface::units::unit_of;
use brakebench_text::number;

use super::{MARGIN_LABEL, dot_style, key_label, limit_line};
use crate::figures::{axis_label, metric_axis_label, shown_unit};
use crate::{Axis, Chart, Colour, Series, Spot, Style, Table, Verdict, title_of};

/// More dots than this would only cover one another.
const MAPPED_PASSES: usize = 1500;
const CHARTED_INPUTS: usize = 4;
const CHARTED_METRICS: usize = 4;

/// The statistics of a sweep's runs. Its size does not grow with their number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SweepReport {
    /// How many runs it made.
    pub runs: u64,
    /// How many of them passed.
    pub passed: u64,
    /// How many failed, or could not be completed.
    pub failed: u64,
    /// What it varied.
    pub inputs: Vec<SweptInput>,
    /// Each check or cause that was the worst of a failed run, and of how many.
    pub causes: Vec<(String, u64)>,
    /// The worst first.
    pub worst_runs: Vec<WorstRun>,
    /// Every metric of the scenario.
    pub metrics: Vec<MetricDistribution>,
    /// A fair sample of all runs.
    pub sample: Vec<SampledRun>,
    /// A fair sample of the failed runs.
    pub failures: Vec<SampledRun>,
    /// The command that repeats a run, if its number is put between the pieces.
    pub run_command: Vec<String>,
}

/// One key that a sweep varied. If its values are no numbers, their places from 1 stand for them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SweptInput {
    /// The key.
    pub key: String,
    /// Its range or its list of values, as written in a scenario.
    pub range: String,
    /// Its values, if they are no numbers.
    pub names: Vec<String>,
    /// The values that it takes, if they can be counted.
    pub levels: Vec<f64>,
    /// The share of the margin's variance that it explains alone; without checks, the first metric's.
    pub explained_share: f64,
    /// The runs in each part of its range.
    pub pass_counts: Vec<PassCount>,
}

/// The runs in one part of an input's range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PassCount {
    /// The input's value in the middle of the part.
    pub value: f64,
    /// How many runs lie in it.
    pub runs: u64,
    /// How many of those failed.
    pub failed: u64,
}

/// One of the runs with the smallest margins.
#[derive(Clone, Debug, PartialEq)]
pub struct WorstRun {
    /// Its number.
    pub run: u64,
    /// The id of its results.
    pub id: String,
    /// Its seed.
    pub seed: u64,
    /// Its verdict.
    pub verdict: Verdict,
    /// The check or cause with the smallest margin.
    pub nearest: String,
    /// That margin, relative to its limit.
    pub margin: Option<f64>,
    /// The value of each input, as written in a scenario.
    pub values: Vec<String>,
}

/// One metric over the runs that have it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MetricDistribution {
    /// Its name.
    pub name: String,
    /// The least and the most of all runs.
    pub extremes: Option<[f64; 2]>,
    /// The 5th, 50th and 95th percentile of the sample.
    pub percentiles: Option<[f64; 3]>,
    /// Its values in the sample, in rising order.
    pub sample: Vec<f64>,
}

/// One run of a sample.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampledRun {
    /// Its number.
    pub run: u64,
    /// Its seed.
    pub seed: u64,
    /// The value of each input.
    pub values: Vec<f64>,
    /// The numbers from 0 to 1 that chose those values.
    pub coordinates: Vec<f64>,
    /// Whether it failed.
    pub has_failed: bool,
    /// Its smallest relative margin.
    pub margin: Option<f64>,
}

impl SweepReport {
    /// Those of its tables that have rows.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = vec![
            self.influence_table(),
            self.cause_table(),
            self.worst_run_table(),
            self.distribution_table(),
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables
    }

    /// The map of passes and failures, the pass rates, and the distributions.
    pub fn charts(&self) -> Vec<Chart> {
        let mut charts = Vec::new();
        if self.is_judged() {
            let inputs = self.inputs_by_influence();
            charts.extend(self.map(&inputs));
            if self.failed > 0 {
                let charted = inputs.iter().take(CHARTED_INPUTS);
                charts.extend(charted.map(|&input| self.inputs[input].pass_rate_chart()));
            }
            let mut margins = Vec::from_iter(self.sample.iter().filter_map(|run| run.margin));
            margins.sort_by(f64::total_cmp);
            charts.push(Chart {
                limits: vec![limit_line()],
                ..distribution_chart(MARGIN_LABEL, MARGIN_LABEL, &margins)
            });
        }
        let varying = (self.metrics.iter())
            .filter(|metric| metric.extremes.is_some_and(|[least, most]| least < most));
        charts.extend(varying.take(CHARTED_METRICS).map(|metric| {
            let (name, (factor, _)) = (&metric.name, shown_unit(unit_of(&metric.name)));
            let values = Vec::from_iter(metric.sample.iter().map(|value| factor * value));
            distribution_chart(&title_of(name), &metric_axis_label(name), &values)
        }));
        charts
    }

    fn is_judged(&self) -> bool {
        self.passed + self.failed > 0
    }

    /// The indices of the inputs, the one that explains most first.
    fn inputs_by_influence(&self) -> Vec<usize> {
        let share = |index: usize| self.inputs[index].explained_share;
        let mut indices = Vec::from_iter(0..self.inputs.len());
        indices.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
        indices
    }

    fn influence_table(&self) -> Table {
        let row = |index: usize| {
            let input = &self.inputs[index];
            let share = format!("{:.1} %", 100.0 * input.explained_share);
            vec![input.key.clone(), input.range.clone(), share]
        };
        let response = match self.is_judged() {
            true => "the margin".into(),
            false => (self.metrics.first()).map_or(String::new(), |metric| title_of(&metric.name)),
        };
        let explained = format!("Variance of {response} explained");
        let header = ["Input", "Values", &explained];
        let rows = self.inputs_by_influence().into_iter().map(row);
        Table::of_rows("Inputs that matter most", &header, rows)
    }

    fn cause_table(&self) -> Table {
        let mut causes = self.causes.clone();
        causes.sort_by_key(|&(_, runs)| Reverse(runs));
        let rows = (causes.into_iter()).map(|(cause, runs)| vec![cause, runs.to_string()]);
        Table::of_rows("What failed", &["Worst check, or cause", "Runs"], rows)
    }

    fn worst_run_table(&self) -> Table {
        let row = |run: &WorstRun| {
            let settings = (self.inputs.iter().zip(&run.values))
                .map(|(input, value)| format!("{} = {value}", input.key))
                .chain([format!("seed = {}", run.seed)]);
            vec![
                run.run.to_string(),
                run.verdict.to_string(),
                run.nearest.clone(),
                run.margin.map(number).unwrap_or_default(),
                Vec::from_iter(settings).join(", "),
            ]
        };
        let header = ["Run", "Verdict", "Nearest check", "Margin", "Inputs"];
        Table {
            links: self.worst_runs.iter().map(|run| run.id.clone()).collect(),
            ..Table::of_rows("Worst runs", &header, self.worst_runs.iter().map(row))
        }
    }

    fn distribution_table(&self) -> Table {
        let row = |metric: &MetricDistribution| {
            let (factor, unit) = shown_unit(unit_of(&metric.name));
            let number = |value: f64| number(factor * value);
            let [least, most] = metric.extremes?.map(number);
            let percentiles = metric.percentiles.map(|values| values.map(number));
            let [low, median, high] = percentiles.unwrap_or_default();
            Some(vec![
                axis_label(&title_of(&metric.name), unit),
                least,
                low,
                median,
                high,
                most,
            ])
        };
        let header = ["Metric", "Least", "5 %", "Median", "95 %", "Most"];
        Table::of_rows(
            "Distributions",
            &header,
            self.metrics.iter().filter_map(row),
        )
    }

    /// Runs at one of a few values would cover one another, so they are fanned out around it:
    /// equally at each, or a lone value would look like a range.
    fn fanned(&self, input: usize) -> impl Fn(&SampledRun) -> f64 {
        let levels = &self.inputs[input].levels;
        let gaps = levels.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let (width, count) = (0.4 * gaps.reduce(f64::min).unwrap_or(0.0), levels.len());
        move |run| {
            run.values[input] + width * ((run.coordinates[input] * count as f64).fract() - 0.5)
        }
    }

    /// The first two `inputs` against each other; or the only one, against the margin.
    fn map(&self, inputs: &[usize]) -> Option<Chart> {
        let (across, up) = (*inputs.first()?, inputs.get(1).copied());
        let (x, y) = (self.fanned(across), up.map(|up| self.fanned(up)));
        let dot = |run: &SampledRun| match &y {
            Some(y) => [x(run), y(run)],
            None => [x(run), run.margin.unwrap_or(f64::NAN)],
        };
        let passes = (self.sample.iter().filter(|run| !run.has_failed)).take(MAPPED_PASSES);
        let spot = |run: &SampledRun| Spot {
            at: dot(run),
            run: run.run,
            hint: self.hint(run),
            link: (self.worst_runs.iter().find(|worst| worst.run == run.run))
                .map(|worst| worst.id.clone()),
        };
        let mut chart = Chart {
            series: vec![
                Series::line("fail", self.failures.iter().map(dot))
                    .styled(Style::Points)
                    .coloured(Colour::Vermilion),
                Series::line("pass", passes.clone().map(dot))
                    .styled(dot_style(self.runs))
                    .coloured(Colour::Blue),
            ],
            spots: passes.chain(&self.failures).map(spot).collect(),
            spot_command: self.run_command.clone(),
            limits: Vec::from_iter(up.is_none().then(limit_line)),
            x: self.inputs[across].fanned_axis(),
            wide: true,
            ..Chart::new("Where it passes and fails", "", MARGIN_LABEL)
        };
        chart.y = up.map_or(chart.y, |up| self.inputs[up].fanned_axis());
        // The worst runs have reports, and so lie on top.
        chart.spots.sort_by_key(|spot| spot.link.is_some());
        Some(chart)
    }

    /// `Run 17 fails: road.mu = 0.43, seed = 18`.
    fn hint(&self, run: &SampledRun) -> String {
        let settings = self.inputs.iter().zip(&run.values).map(|(input, &value)| {
            let name = (value as usize)
                .checked_sub(1)
                .and_then(|place| input.names.get(place));
            format!(
                "{} = {}, ",
                input.key,
                name.cloned().unwrap_or_else(|| number(value))
            )
        });
        let verdict = if run.has_failed { "fails" } else { "passes" };
        format!(
            "Run {} {verdict}: {}seed = {}",
            run.run,
            String::from_iter(settings),
            run.seed
        )
    }
}

impl SweptInput {
    fn axis(&self) -> Axis {
        Axis {
            label: key_label(&self.key),
            names: self.names.clone(),
            ..Axis::default()
        }
    }

    /// Among numbers, dots that are fanned out would pass for values that were run.
    fn fanned_axis(&self) -> Axis {
        let mut axis = self.axis();
        if self.names.is_empty() && self.levels.len() > 1 {
            axis.label += ", fanned out";
        }
        axis
    }

    fn pass_rate_chart(&self) -> Chart {
        let counts = self.pass_counts.iter().filter(|count| count.runs > 0);
        let mut points = Vec::from_iter(counts.map(|count| {
            let failed_share = count.failed as f64 / count.runs as f64;
            [count.value, 100.0 * (1.0 - failed_share)]
        }));
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let line = Series::line("", points).coloured(Colour::Blue);
        let title = format!("Pass rate against {}", self.key);
        let mut chart = Chart::new(title, "", "Passed (%)");
        chart.x = self.axis();
        chart.y.include = Some([0.0, 100.0]);
        chart.series.push(line.clone().styled(Style::Points));
        // There is nothing between two named values.
        chart.series.extend(self.names.is_empty().then_some(line));
        chart
    }
}

fn distribution_chart(title: &str, y_label: &str, rising: &[f64]) -> Chart {
    let points = (rising.iter().enumerate())
        .map(|(rank, &value)| [100.0 * (rank as f64 + 0.5) / rising.len() as f64, value]);
    Chart::new(title, "Share of runs below (%)", y_label).with(Series::line("", points))
}

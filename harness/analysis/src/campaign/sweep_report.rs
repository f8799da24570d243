//! A sweep's statistics as plain data for its report.

use brakebench_reports::{
    MetricDistribution, PassCount, SampledRun, ShellCommand, SweepReport, SweptInput, Verdict,
    WorstRun,
};
use brakebench_scenarios::Spread;
use toml::Value;

use super::row_statistics::{RowStatistics, SampledRow};
use super::rows::Row;
use super::space::{as_number, label, levels, part, range_text, value_at};
use super::sweep_file::id_of;

/// `metrics` are the names of the rows' metrics. The sweep has the results `id`, and was made by `command`.
pub fn sweep_report(
    statistics: &RowStatistics<'_>,
    metrics: &[String],
    id: &str,
    command: &str,
) -> SweepReport {
    let sampled = |row: &SampledRow| SampledRun {
        run: row.run,
        seed: statistics.design.seed_of(row.run),
        values: (row.coordinates.iter().enumerate())
            .map(|(axis, &coordinate)| numeric_value(statistics, axis, coordinate))
            .collect(),
        coordinates: row.coordinates.clone(),
        has_failed: row.failed,
        margin: row.margin,
    };
    let worst = |row: &Row| WorstRun {
        run: row.run,
        id: id_of(row.run, id),
        seed: statistics.design.seed_of(row.run),
        verdict: row.verdict,
        nearest: row.nearest().into(),
        margin: row.margin,
        values: row.inputs().map(String::from).collect(),
    };
    SweepReport {
        runs: statistics.runs(),
        passed: statistics.count(Verdict::Pass),
        failed: statistics.failed_runs(),
        inputs: (0..statistics.design.axes.len())
            .map(|axis| input(statistics, axis))
            .collect(),
        causes: statistics.causes.clone().into_iter().collect(),
        worst_runs: statistics.worst().map(worst).collect(),
        metrics: (metrics.iter().enumerate())
            .map(|(index, name)| distribution(statistics, index, name))
            .collect(),
        sample: statistics.sample().map(sampled).collect(),
        failures: statistics.failures().map(sampled).collect(),
        run_command: run_command(command),
    }
}

/// What saves one row of the sweep `command` as a scenario and runs that, in pieces around the row's number.
fn run_command(command: &str) -> Vec<String> {
    let mut sweep = ShellCommand::parse(command);
    for option in ["--shard", "--out", "--jobs", "--trace"] {
        sweep.take(option);
    }
    let [program, verb, ..] = &sweep.0[..] else {
        return Vec::new();
    };
    let mut options = ShellCommand(Vec::new());
    options.0.extend(
        sweep
            .clone()
            .take("--controller")
            .into_iter()
            .flat_map(|name| ["--controller".into(), name]),
    );
    options
        .0
        .extend(["--no-matrix", "--out", "brakebench-out/rerun"].map(String::from));
    let [program, start, rest] = [
        vec![program.clone()],
        vec![program.clone(), verb.clone()],
        sweep.0[2..].to_vec(),
    ]
    .map(ShellCommand);
    vec![
        format!("{start} --row "),
        format!(" {rest} > row-"),
        format!(".toml && {program} run row-"),
        format!(".toml {options}"),
    ]
}

fn input(statistics: &RowStatistics<'_>, index: usize) -> SweptInput {
    let (axis, parts) = (&statistics.design.axes[index], &statistics.parts[index]);
    let middles = |count: usize| {
        let coordinates = (0..count).map(move |part| (part as f64 + 0.5) / count as f64);
        coordinates.map(|coordinate| numeric_value(statistics, index, coordinate))
    };
    let pass_counts = (parts.iter().zip(middles(parts.len()))).map(|(part, value)| PassCount {
        value,
        runs: part.runs,
        failed: part.failed,
    });
    SweptInput {
        key: axis.key.clone(),
        range: range_text(&axis.spread),
        names: named_values(&axis.spread).iter().map(label).collect(),
        levels: middles(levels(axis).unwrap_or(0)).collect(),
        explained_share: statistics.explained_share(index),
        pass_counts: pass_counts.collect(),
    }
}

/// The listed values, if any of them is no number.
fn named_values(spread: &Spread) -> &[Value] {
    match spread {
        Spread::Values(values) if values.iter().any(|value| as_number(value).is_none()) => values,
        _ => &[],
    }
}

/// The value at `coordinate`, or its place in the list if the values are no numbers.
fn numeric_value(statistics: &RowStatistics<'_>, axis: usize, coordinate: f64) -> f64 {
    let (parts, axis) = (statistics.parts[axis].len(), &statistics.design.axes[axis]);
    as_number(&value_at(axis, coordinate))
        .filter(|_| named_values(&axis.spread).is_empty())
        .unwrap_or((part(coordinate, parts) + 1) as f64)
}

fn distribution(statistics: &RowStatistics<'_>, index: usize, name: &str) -> MetricDistribution {
    let mut sample = Vec::from_iter(statistics.sample().filter_map(|row| row.metrics[index]));
    sample.sort_by(f64::total_cmp);
    let percentiles = || [0.05, 0.5, 0.95].map(|share| sample[part(share, sample.len())]);
    MetricDistribution {
        name: name.into(),
        extremes: statistics.extremes[index],
        percentiles: (!sample.is_empty()).then(percentiles),
        sample,
    }
}

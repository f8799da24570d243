//! The report of a sweep.

use brakebench_interface::units::unit_of;
use brakebench_reports::{
    Better, Chart, Colour, Limit, Metric, ScenarioResult, Series, Style, Table, Verdict, label_of,
};
use brakebench_scenarios::Spread;
use brakebench_text::number;

use super::design::{Sampling, Shard};
use super::digest::{Digest, Sampled, wilson};
use super::space::{as_number, label, levels, part, value_at};
use super::tally::{Tally, in_no_run};

/// More dots than this would only cover one another.
const MAPPED_PASSES: usize = 1500;
const CHARTED_INPUTS: usize = 4;
const CHARTED_METRICS: usize = 4;

/// Fills in `result`, which names the scenario and controller already, and gives its charts.
pub fn present(
    digest: &Digest<'_>,
    tally: &Tally,
    shard: Shard,
    metrics: &[String],
    result: &mut ScenarioResult,
) -> Vec<Chart> {
    let (runs, passed) = (digest.runs(), digest.count(Verdict::Pass));
    let failed = digest.count(Verdict::Fail) + digest.count(Verdict::Error);
    let judged = passed + failed;
    result.verdict = digest
        .verdicts
        .keys()
        .copied()
        .find(|&verdict| verdict != Verdict::NotApplicable)
        .unwrap_or(Verdict::NotApplicable);
    result.cause = (result.verdict == Verdict::Error).then(|| {
        format!(
            "{} of {runs} runs could not be completed",
            digest.count(Verdict::Error)
        )
    });

    let figure = |name: &str, value: f64, better| Metric {
        name: name.into(),
        value: Ok(value),
        better,
    };
    result.metrics = vec![
        figure("runs", runs as f64, Better::Neither),
        figure("failed_runs", failed as f64, Better::Lower),
    ];
    let sampling = match digest.design.sampling {
        _ if digest.design.axes.is_empty() => "differing only in their seed",
        Sampling::Random => "sampled at random",
        Sampling::LatinHypercube => "on a Latin hypercube",
        Sampling::Grid => "on a grid",
    };
    let part = if shard == Shard::WHOLE {
        String::new()
    } else {
        format!(", shard {shard}")
    };
    result.notes = vec![format!(
        "{runs} runs {sampling}{part}; {} s simulated.",
        number(digest.simulated_s)
    )];
    if judged > 0 {
        let (rate, [low, high]) = (
            100.0 * passed as f64 / judged as f64,
            wilson(passed, judged).map(|share| 100.0 * share),
        );
        let rates = [
            ("pass_rate_percent", rate),
            ("pass_rate_at_least_percent", low),
            ("pass_rate_at_most_percent", high),
        ];
        result.metrics.splice(
            0..0,
            rates.map(|(name, value)| figure(name, value, Better::Higher)),
        );
        result.notes.push(format!("{passed} of {judged} passed: {rate:.3} %, with a 95 % Wilson interval of {low:.3} to {high:.3} %."));
    }
    let all = (judged > 0).then(|| in_no_run("failed runs", "failed_runs ≤ 0", failed));
    result.checks = Vec::from_iter(all);
    tally.present(runs, result);
    let tables = [
        influence(digest, judged > 0, metrics),
        causes(digest),
        worst(digest),
        distributions(digest, metrics),
    ];
    result.tables = tables
        .into_iter()
        .filter(|table| !table.rows.is_empty())
        .collect();

    let inputs: Vec<usize> = digest
        .influence()
        .into_iter()
        .map(|(axis, _)| axis)
        .filter(|_| judged > 0)
        .collect();
    let margins = (judged > 0).then(|| Chart {
        limits: vec![limit_line()],
        ..distribution(
            "Smallest check margin",
            "",
            digest.sample().filter_map(|run| run.margin),
        )
    });
    let varying = (0..metrics.len())
        .filter(|&index| digest.extremes[index].is_some_and(|[least, most]| least < most))
        .take(CHARTED_METRICS);
    let of_metric = |index: usize| {
        distribution(
            &label_of(&metrics[index]),
            unit_of(&metrics[index]),
            digest.sample().filter_map(|run| run.metrics[index]),
        )
    };
    let rates = inputs
        .iter()
        .take(CHARTED_INPUTS)
        .filter(|_| failed > 0)
        .map(|&axis| pass_rate(digest, axis));
    map(digest, &inputs)
        .into_iter()
        .chain(rates)
        .chain(margins)
        .chain(varying.map(of_metric))
        .collect()
}

/// Where a relative margin turns into a failure.
pub fn limit_line() -> Limit {
    Limit {
        label: "limit".into(),
        y: 0.0,
        spans: Vec::new(),
    }
}

pub fn table(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Table {
    Table {
        title: title.into(),
        header: header.iter().map(|&heading| heading.into()).collect(),
        rows: rows.into_iter().collect(),
    }
}

pub fn spread_text(spread: &Spread) -> String {
    match spread {
        Spread::Values(values) => values.iter().map(label).collect::<Vec<_>>().join(", "),
        Spread::Uniform([from, to]) => format!("{from} to {to}"),
        Spread::LogUniform([from, to]) => format!("{from} to {to}, logarithmic"),
        Spread::Normal([mean, deviation]) => format!("{mean} ± {deviation}, normal"),
    }
}

/// Small dots for many runs, and large ones for a few.
pub fn dot_style(runs: u64) -> Style {
    if runs > 300 {
        Style::Dots
    } else {
        Style::Points
    }
}

fn influence(digest: &Digest<'_>, judged: bool, metrics: &[String]) -> Table {
    let row = |(index, share): (usize, f64)| {
        let axis = &digest.design.axes[index];
        let values = spread_text(&axis.spread);
        vec![axis.key.clone(), values, format!("{:.1} %", 100.0 * share)]
    };
    let explains = format!(
        "Variance of {} explained",
        if judged {
            "the margin"
        } else {
            metrics.first().map_or("", String::as_str)
        }
    );
    table(
        "Inputs that matter most",
        &["Input", "Values", &explains],
        digest.influence().into_iter().map(row),
    )
}

fn causes(digest: &Digest<'_>) -> Table {
    let mut causes: Vec<_> = digest.causes.iter().collect();
    causes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    table(
        "What failed",
        &["Worst check, or cause", "Runs"],
        causes
            .into_iter()
            .map(|(cause, count)| vec![cause.clone(), count.to_string()]),
    )
}

fn worst(digest: &Digest<'_>) -> Table {
    let rows = digest.worst().map(|row| {
        let inputs = digest
            .design
            .axes
            .iter()
            .zip(row.inputs())
            .map(|(axis, value)| format!("{} = {value}", axis.key));
        let inputs: Vec<String> = inputs
            .chain([format!("seed = {}", digest.design.seed_of(row.run))])
            .collect();
        vec![
            row.run.to_string(),
            row.verdict.to_string(),
            row.nearest().into(),
            row.margin.map(number).unwrap_or_default(),
            inputs.join(", "),
        ]
    });
    table(
        "Worst runs",
        &["Run", "Verdict", "Nearest check", "Margin", "Inputs"],
        rows,
    )
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

fn distributions(digest: &Digest<'_>, metrics: &[String]) -> Table {
    let rows = metrics.iter().enumerate().filter_map(|(index, name)| {
        let ([least, most], values) = (
            digest.extremes[index]?,
            sorted(digest.sample().filter_map(|run| run.metrics[index])),
        );
        let quantile = |share| (!values.is_empty()).then(|| values[part(share, values.len())]);
        let figures = [
            Some(least),
            quantile(0.05),
            quantile(0.5),
            quantile(0.95),
            Some(most),
        ];
        Some(
            [name.clone()]
                .into_iter()
                .chain(figures.map(|value| value.map(number).unwrap_or_default()))
                .collect(),
        )
    });
    table(
        "Distributions",
        &["Metric", "Least", "5 %", "Median", "95 %", "Most"],
        rows,
    )
}

fn distribution(title: &str, unit: &str, values: impl Iterator<Item = f64>) -> Chart {
    let values = sorted(values);
    let points = values
        .iter()
        .enumerate()
        .map(|(rank, &value)| [100.0 * (rank as f64 + 0.5) / values.len() as f64, value]);
    let y_label = match unit {
        "" => title.to_owned(),
        _ => format!("{title} ({unit})"),
    };
    Chart::new(title, "Share of runs below (%)", y_label).with(Series::line("", points))
}

/// Where `coordinate` is drawn: at its value, or at its place in the list if that is no number.
fn position(digest: &Digest<'_>, axis: usize, coordinate: f64) -> f64 {
    let (parts, axis) = (digest.parts[axis].len(), &digest.design.axes[axis]);
    as_number(&value_at(axis, coordinate))
        .filter(|_| is_numeric(&axis.spread))
        .unwrap_or((part(coordinate, parts) + 1) as f64)
}

fn is_numeric(spread: &Spread) -> bool {
    !matches!(spread, Spread::Values(values) if values.iter().any(|value| as_number(value).is_none()))
}

fn axis_label(digest: &Digest<'_>, axis: usize) -> String {
    let axis = &digest.design.axes[axis];
    match &axis.spread {
        Spread::Values(values) if !is_numeric(&axis.spread) => {
            let places: Vec<String> = values
                .iter()
                .zip(1..)
                .map(|(value, place)| format!("{place} {}", label(value)))
                .collect();
            format!("{} ({})", axis.key, places.join(", "))
        }
        _ => axis.key.clone(),
    }
}

/// Runs at one of a few values would cover one another, so they are fanned out around it: equally
/// at each, or a lone value would look like a range.
fn fanned(digest: &Digest<'_>, axis: usize) -> impl Fn(&Sampled) -> f64 {
    let count = levels(&digest.design.axes[axis]).unwrap_or(1);
    let at = |level: usize| position(digest, axis, (level as f64 + 0.5) / count as f64);
    let gaps = (1..count).map(|level| (at(level) - at(level - 1)).abs());
    let width = 0.4 * gaps.reduce(f64::min).unwrap_or(0.0);
    move |run| {
        let coordinate = run.coordinates[axis];
        position(digest, axis, coordinate) + width * ((coordinate * count as f64).fract() - 0.5)
    }
}

/// The two inputs that matter most; or the only one, against the margin.
fn map(digest: &Digest<'_>, inputs: &[usize]) -> Option<Chart> {
    let (across, up) = (*inputs.first()?, inputs.get(1).copied());
    let (x, y) = (fanned(digest, across), up.map(|up| fanned(digest, up)));
    let dot = |run: &Sampled| {
        [
            x(run),
            y.as_ref()
                .map_or(run.margin.unwrap_or(f64::NAN), |y| y(run)),
        ]
    };
    let passes = digest
        .sample()
        .filter(|run| !run.failed)
        .take(MAPPED_PASSES);
    let up_label = up.map_or("Smallest check margin".into(), |up| axis_label(digest, up));
    let chart = Chart {
        wide: true,
        limits: Vec::from_iter(up.is_none().then(limit_line)),
        ..Chart::new(
            "Where it passes and fails",
            axis_label(digest, across),
            up_label,
        )
    };
    Some(
        chart
            .with(
                Series::line("fail", digest.failures().map(dot))
                    .styled(Style::Points)
                    .coloured(Colour::Vermilion),
            )
            .with(
                Series::line("pass", passes.map(dot))
                    .styled(dot_style(digest.runs()))
                    .coloured(Colour::Blue),
            ),
    )
}

fn pass_rate(digest: &Digest<'_>, axis: usize) -> Chart {
    let parts = &digest.parts[axis];
    let rate = |(index, part): (usize, &super::digest::Part)| {
        [
            position(digest, axis, (index as f64 + 0.5) / parts.len() as f64),
            100.0 * (1.0 - part.failed as f64 / part.runs as f64),
        ]
    };
    let mut points: Vec<[f64; 2]> = parts
        .iter()
        .enumerate()
        .filter(|(_, part)| part.runs > 0)
        .map(rate)
        .collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let line = Series::line("", points).coloured(Colour::Blue);
    let title = format!("Pass rate against {}", digest.design.axes[axis].key);
    let mut chart = Chart::new(title, axis_label(digest, axis), "Passed (%)");
    chart.y.include = Some([0.0, 100.0]);
    chart.with(line.clone().styled(Style::Points)).with(line)
}

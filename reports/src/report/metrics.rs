//! A scenario's metrics: the key ones, and the tables of all, alone or against another side.

use brakebench_interface::units::unit_of;
use brakebench_text::{counted, quantity};
use indexmap::IndexMap;

use super::KEY_METRICS;
use crate::conclusion::in_sentence;
use crate::document::{Bar, Block, Cell, Document, Role, Tile};
use crate::figures::amount;
use crate::plot::extent;
use crate::svg::Align::{Left, Right};
use crate::svg::Tone;
use crate::{
    BaselineMetric, Change, Comparison, Contrast, Metric, MetricTerm, ReferenceStop,
    ScenarioResult, Spread, title_of,
};

/// The name by which checks know the metric, and what it means.
fn definition(result: &ScenarioResult, name: &str) -> String {
    let key = format!("metric.{name}.expr");
    let own = || {
        Some(
            result
                .settings
                .iter()
                .find(|setting| setting.key == key)?
                .value
                .as_str(),
        )
    };
    match MetricTerm::named(name)
        .map(|term| term.meaning)
        .or_else(own)
    {
        Some(meaning) => format!("{name}: {meaning}"),
        None => name.into(),
    }
}

pub(crate) fn name_cell(result: &ScenarioResult, name: &str) -> Cell {
    Cell::from(title_of(name)).with_detail(definition(result, name))
}

/// Means, if the metrics are compared over several seeds.
pub fn key_metrics(document: &mut Document<'_>, result: &ScenarioResult) {
    let (contrasts, seeds) = (result.contrasts(), result.compared_seeds());
    let tile = |metric: &Metric| {
        let contrast = contrasts
            .iter()
            .find(|contrast| contrast.name == metric.name);
        let sides = result.comparison.as_ref().zip(contrast);
        Tile {
            label: title_of(&metric.name),
            value: contrast.map_or_else(
                || metric.text().unwrap_or_default(),
                |own| own.values[0].clone(),
            ),
            remark: sides.map_or(String::new(), |(other, own)| {
                format!("{}: {}", other.label, own.values[1])
            }),
            hint: definition(result, &metric.name),
        }
    };
    let tiles = Vec::from_iter(result.key_metrics(KEY_METRICS).into_iter().map(tile));
    if tiles.is_empty() {
        return;
    }
    document.blocks.push(Block::Tiles(tiles));
    let basis = match seeds {
        // A campaign has many seeds, and a log has none.
        _ if result.trace_hash.is_empty()
            || ["", "none"].contains(&result.provenance.model.as_str()) =>
        {
            String::new()
        }
        0 | 1 => format!("These figures are of one seed (seed {}).", result.seed),
        _ => format!(
            "These figures are means of {seeds} seeds. The charts show seed {}.",
            result.seed
        ),
    };
    document.text(Role::Remark, basis);
}

/// The metric's name, each side's mean above its range, and those ranges drawn.
fn sides(result: &ScenarioResult, contrast: &Contrast<'_>) -> Vec<Cell> {
    let tone = if contrast.matters {
        Tone::Plain
    } else {
        Tone::Muted
    };
    let [ours, theirs] = contrast.spreads;
    let side = |index: usize| {
        let range = contrast.spreads[index].map(|side| side.text(contrast.name));
        Cell::toned(&contrast.values[index], tone).with_detail(range.unwrap_or_default())
    };
    vec![
        Cell {
            tone,
            ..name_cell(result, contrast.name)
        },
        side(0),
        side(1),
        Cell::drawn(
            ours.zip(theirs)
                .and_then(|both| Spread::sketch(both.into())),
        ),
        Cell::toned(&contrast.difference, tone),
    ]
}

fn judgement(contrast: &Contrast<'_>, worse: Tone) -> Cell {
    let tone = match (contrast.change, contrast.judgement()) {
        (Some(Change::Worse), _) => worse,
        (_, "better") => Tone::Good,
        _ => Tone::Muted,
    };
    Cell::toned(contrast.judgement(), tone)
}

/// The metrics that the baseline judged as one of `changes`.
pub fn baseline(
    document: &mut Document<'_>,
    result: &ScenarioResult,
    title: &str,
    changes: &[Change],
) {
    let metrics = Vec::from_iter(
        changes
            .iter()
            .flat_map(|&change| result.against_baseline(change)),
    );
    let row = |metric: &&BaselineMetric| {
        let contrast = metric.contrast();
        let noise = if metric.too_noisy {
            "too noisy for its cap"
        } else {
            ""
        };
        let allowed = match metric.change {
            Change::NotCompared => "".into(),
            _ => {
                Cell::from(amount(metric.allowed_change, unit_of(&metric.name))).with_detail(noise)
            }
        };
        let outlier = metric
            .outlier
            .map(|worst| format!("at seed {}", worst.seed));
        let judged = match result.only_changed(metric) {
            true => Cell::toned("changed", Tone::Bad),
            false => judgement(&contrast, Tone::Bad).with_detail(outlier.unwrap_or_default()),
        };
        [sides(result, &contrast), vec![allowed, judged]].concat()
    };
    let columns = [
        ("Metric", Left),
        ("Mean now", Right),
        ("Accepted mean", Right),
        ("Spread", Right),
        ("Change", Right),
        ("Allowed", Right),
        ("Result", Right),
    ];
    document.table(title, &columns, metrics.iter().map(row));
    if let Some([now, accepted]) = metrics.iter().find_map(|metric| metric.spreads) {
        let [now, accepted] = [now, accepted].map(|side| counted(side.seeds, "seed"));
        let remark = format!(
            "Under each mean is its range: over {now} now (blue), and over {accepted} as accepted (grey)."
        );
        document.text(Role::Remark, remark);
    }
}

pub fn comparison(document: &mut Document<'_>, result: &ScenarioResult, other: &Comparison) {
    let row = |contrast: &Contrast<'_>| {
        [
            sides(result, contrast),
            vec![judgement(contrast, Tone::Warning)],
        ]
        .concat()
    };
    let columns = [
        ("Metric", Left),
        ("Under test", Right),
        (&other.label, Right),
        ("Spread", Right),
        ("Difference", Right),
        ("This side is", Right),
    ];
    document.table(
        &format!("Against {}", other.label),
        &columns,
        result.contrasts().iter().map(row),
    );
    let remark = match result.compared_seeds() {
        0 | 1 => format!("Values are of one seed (seed {}).", result.seed),
        seeds => format!(
            "Values are means over up to {seeds} seeds, with their ranges: blue under test, and grey for {}. \
             Differences are paired by seed, with 95 % confidence intervals.",
            other.label
        ),
    };
    document.text(Role::Remark, remark);
}

pub fn reference_stops(document: &mut Document<'_>, result: &ScenarioResult) {
    let stops = &result.reference_stops;
    let (Some(ours), Some([_, longest_m])) = (
        stops.first(),
        extent(stops.iter().map(|stop| stop.distance_m)),
    ) else {
        return;
    };
    let bar = |(index, stop): (usize, &ReferenceStop)| {
        let distance = quantity(stop.distance_m, "m");
        let share = Some(stop.distance_m / longest_m).filter(|share| (0.0..=1.0).contains(share));
        Bar {
            label: stop.label.clone(),
            share: share.unwrap_or(0.0),
            caption: match 100.0 * (stop.distance_m / ours.distance_m - 1.0) {
                percent if index > 0 && percent.is_finite() => {
                    format!("{distance} ({percent:+.1} %)")
                }
                _ => distance,
            },
        }
    };
    document.text(
        Role::Heading,
        format!("Stopping distance at seed {}", result.seed),
    );
    document
        .blocks
        .push(Block::Bars(stops.iter().enumerate().map(bar).collect()));
}

pub fn metrics(document: &mut Document<'_>, result: &ScenarioResult) {
    let row = |metric: &Metric| Some(vec![name_cell(result, &metric.name), metric.text()?.into()]);
    let title = match result.seeds {
        Some(_) => format!("Metrics at seed {}", result.seed),
        None => "Metrics".into(),
    };
    document.table(
        &title,
        &[("Metric", Left), ("Value", Right)],
        result.metrics.iter().filter_map(row),
    );
}

pub fn absent_metrics(document: &mut Document<'_>, metrics: &[Metric]) {
    let mut by_reason: IndexMap<String, Vec<String>> = IndexMap::new();
    for metric in metrics {
        if let Err(reason) = &metric.value {
            by_reason
                .entry(reason.to_string())
                .or_default()
                .push(in_sentence(&metric.name));
        }
    }
    let lines =
        (by_reason.iter()).map(|(reason, titles)| format!("No {}: {reason}.", titles.join(", ")));
    document.text(Role::Remark, Vec::from_iter(lines).join("\n"));
}

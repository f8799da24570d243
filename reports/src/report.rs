//! What one scenario's report says, and in which order.

mod checks;
mod metrics;

use indexmap::IndexMap;

use crate::document::{Block, Cell, Document, Role};
use crate::svg::Align::Left;
use crate::svg::Tone;
use crate::{BaselineComparison, Change, Chart, ScenarioResult, Setting, Verdict};
pub(crate) use metrics::name_cell;

pub(crate) const KEY_METRICS: usize = 5;
const MOST_PROBLEMS: usize = 8;

/// A scenario's `report.svg`.
pub fn report_svg(result: &ScenarioResult, charts: &[Chart]) -> String {
    let charts = charts.iter().filter(|chart| !chart.is_only_in_viewer);
    report(result, charts.collect()).to_svg()
}

/// The whole report.
pub(crate) fn report<'a>(result: &'a ScenarioResult, charts: Vec<&'a Chart>) -> Document<'a> {
    let mut document = opening(result);
    metrics::key_metrics(&mut document, result);
    provenance(&mut document, result);
    document.text(Role::Callout(Tone::Warning), result.warnings.join("\n"));
    checks::checks(&mut document, result);

    document.text(Role::Callout(Tone::Muted), result.notes.join("\n"));
    let mut commands = charts.iter().map(|chart| &chart.spot_command);
    let spot_command = commands.find(|pieces| !pieces.is_empty());
    if let Some(pieces) = spot_command {
        document.text(
            Role::Remark,
            "Each dot is a run, which this command repeats by its number:",
        );
        document.blocks.push(Block::Code(pieces.clone()));
    }
    // A procedure's own charts say more than the signals of one of its runs.
    let is_plain = charts.iter().any(|chart| chart.is_zoomable()) || result.tables.is_empty();
    let mut views = [Block::Charts(charts), Block::Viewer];
    views.rotate_left(usize::from(is_plain));
    document.blocks.extend(views);
    metrics::baseline(
        &mut document,
        result,
        "Against the baseline",
        &[Change::Worse, Change::Better],
    );
    metrics::reference_stops(&mut document, result);
    for table in &result.tables {
        document.plain_table(table);
    }
    checks::skipped_checks(&mut document, &result.skipped_checks);
    match (&result.baseline, &result.comparison) {
        (Some(BaselineComparison::Compared(_)), _) => {
            metrics::baseline(
                &mut document,
                result,
                "Within the baseline",
                &[Change::Unchanged],
            );
            let title = "Defined anew by the bench, and not compared until the next accept";
            metrics::baseline(&mut document, result, title, &[Change::NotCompared]);
        }
        (_, Some(other)) if result.verdict != Verdict::Error => {
            metrics::comparison(&mut document, result, other)
        }
        _ => metrics::metrics(&mut document, result),
    }
    metrics::absent_metrics(&mut document, &result.metrics);
    command(&mut document, result);
    if result.seeds.is_some() && !result.command.is_empty() {
        document.text(Role::Remark, "This runs only the seed that is drawn:");
        let alone = result.command_for_seed(result.seed);
        document.blocks.push(Block::Code(vec![alone]));
    }
    settings(&mut document, &result.settings);
    document
}

/// What the index says of every scenario.
pub(crate) fn brief(result: &ScenarioResult) -> Document<'_> {
    let mut document = opening(result);
    checks::checks(&mut document, result);
    command(&mut document, result);
    document
}

/// The answer, what was tested, and why it failed.
fn opening(result: &ScenarioResult) -> Document<'_> {
    let mut document = Document {
        title: result.scenario_id(),
        verdict: Some((result.verdict_text(), result.verdict.tone())),
        blocks: Vec::new(),
    };
    document.text(Role::Conclusion, result.conclusion().unwrap_or_default());
    if let Some(variant) = &result.variant {
        let values = (variant.values.iter()).map(|(key, value)| format!("{key} = {value}"));
        document.text(
            Role::Lead,
            format!("Variant: {}", Vec::from_iter(values).join(", ")),
        );
    }
    document.text(Role::Lead, &result.description);
    let problems = result.first_problems(MOST_PROBLEMS).join("\n");
    document.text(Role::Callout(result.verdict.tone()), problems);
    document
}

fn command(document: &mut Document<'_>, result: &ScenarioResult) {
    if !result.command.is_empty() {
        document.text(Role::Heading, "Repeat this test");
        document
            .blocks
            .push(Block::Code(vec![result.command.clone()]));
    }
}

fn provenance(document: &mut Document<'_>, result: &ScenarioResult) {
    let (from, seed) = (&result.provenance, result.seed.to_string());
    let facts = [
        ("Controller", &from.controller),
        ("Controller hash", &from.controller_hash),
        ("Trace hash", &result.trace_hash),
        ("Vehicle", &from.vehicle),
        ("Tyre", &from.tyre),
        ("Model", &from.model),
        ("Road", &from.road),
        ("Seed", &seed),
    ];
    document.facts(facts.map(|(name, value)| (name, value.as_str())));
    let timing = result.link.map(|link| link.facts()).unwrap_or_default();
    document.facts(timing.iter().map(|(name, value)| (*name, value.as_str())));
}

/// One row for each table of the scenario file: what was set, and under it what was inherited.
fn settings(document: &mut Document<'_>, settings: &[Setting]) {
    let mut tables: IndexMap<&str, [Vec<String>; 2]> = IndexMap::new();
    for setting in settings {
        let (table, key) = setting
            .key
            .rsplit_once('.')
            .unwrap_or(("run", &setting.key));
        let is_shown_above = setting.key == "description" || setting.key.starts_with("check.");
        if !is_shown_above {
            // No-break spaces keep a key on one line with its value.
            let entry = format!("{key}\u{A0}=\u{A0}{}", setting.value);
            tables.entry(table).or_default()[usize::from(setting.inherited)].push(entry);
        }
    }
    let row = |(table, [set, inherited]): (&&str, &[Vec<String>; 2])| {
        let mark = if inherited.is_empty() {
            ""
        } else {
            "Inherited: "
        };
        let values =
            Cell::from(set.join(", ")).with_detail(format!("{mark}{}", inherited.join(", ")));
        vec![Cell::from(*table), values]
    };
    let columns = [
        ("Table", Left),
        (
            "Values set, and those inherited from a preset or default",
            Left,
        ),
    ];
    document.table("Settings", &columns, tables.iter().map(row));
}

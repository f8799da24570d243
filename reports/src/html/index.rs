//! `index.html`: an overview, the scenarios, the requirements, and the failures in detail.

use askama::Template;
use brakebench_text::{counted, decimals, printable};
use indexmap::IndexMap;

use super::embedding::{Section, inline_json, sections};
use super::{STYLE, ScenarioPage};
use crate::glossary::signal_meanings;
use crate::overview::Overview;
use crate::requirements::{Requirement, requirements};
use crate::{Grid, HEADLINE_METRICS, MetricTerm, ScenarioResult, Verdict, title_of};

const MOST_PROBLEMS: usize = 4;
/// A requirement's further scenarios are folded away.
const MOST_EVIDENCE: usize = 12;
/// As many cells with a figure as an upright sheet is wide.
const MOST_GRID_COLUMNS: usize = 8;

const CHART_STYLE: &str = include_str!("../../viewer/uplot/uPlot.min.css");
const SCRIPT: &str = concat!(
    include_str!("../../viewer/uplot/uPlot.iife.min.js"),
    "(() => {\n'use strict';\n",
    include_str!("../../viewer/page.js"),
    include_str!("../../viewer/list.js"),
    include_str!("../../viewer/recording.js"),
    include_str!("../../viewer/panels.js"),
    include_str!("../../viewer/plots.js"),
    include_str!("../../viewer/lanes.js"),
    include_str!("../../viewer/top-view.js"),
    include_str!("../../viewer/viewer.js"),
    include_str!("../../viewer/scenario.js"),
    "})();\n",
);

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'a> {
    overview: &'a Overview<'a>,
    grids: Vec<GridTable<'a>>,
    /// The heading and the definition of each metric that has a column.
    columns: Vec<(&'static str, String)>,
    rows: Vec<Row<'a>>,
    requirements: Vec<Requirement<'a>>,
    meanings_json: String,
}

struct Row<'a> {
    result: &'a ScenarioResult,
    problems: Vec<String>,
    figures: Vec<String>,
    /// The least margin of any check as a percentage of its limit, and that check.
    nearest: Option<(String, &'a str)>,
    files: Vec<&'static str>,
    section: Section,
}

struct GridTable<'a> {
    /// Each key, with its values and the columns that they span.
    headings: Vec<(&'a str, Vec<(&'a str, usize)>)>,
    rows: Vec<GridRow<'a>>,
}

struct GridRow<'a> {
    scenario: &'a str,
    /// What the figures in its cells are.
    metric: String,
    cells: Vec<Option<(&'a ScenarioResult, String)>>,
}

impl Index<'_> {
    fn groups(&self) -> impl Iterator<Item = &[Row<'_>]> {
        self.rows
            .chunk_by(|a, b| a.result.urgency() == b.result.urgency())
    }
}

/// The text of `index.html`. `files_of` and `page_of` tell what was written for a scenario's id.
pub(crate) fn index_html(
    overview: &Overview<'_>,
    files_of: impl Fn(&str) -> Vec<&'static str>,
    page_of: impl Fn(&str) -> Option<ScenarioPage>,
) -> String {
    let results = &overview.results;
    let mut metrics = HEADLINE_METRICS.to_vec();
    metrics.retain(|(name, ..)| results.iter().any(|result| result.metric(name).is_some()));
    let rows = (results.iter().zip(sections(results, page_of))).map(|(&result, section)| Row {
        result,
        problems: result.first_problems(MOST_PROBLEMS),
        figures: Vec::from_iter(metrics.iter().map(|&(name, _, digits)| {
            (result.metric(name)).map_or(String::new(), |value| decimals(value, digits))
        })),
        nearest: nearest_limit(result),
        files: files_of(&result.id),
        section,
    });
    let column = |&(name, heading, _): &(&str, &'static str, usize)| {
        let meaning = MetricTerm::named(name).map_or("", |term| term.meaning);
        (heading, format!("{}. {meaning}", title_of(name)))
    };
    let index = Index {
        overview,
        grids: grids(&overview.summary.scenarios),
        columns: metrics.iter().map(column).collect(),
        rows: rows.collect(),
        requirements: requirements(results, &overview.summary.requirements),
        meanings_json: inline_json(&IndexMap::<_, _>::from_iter(signal_meanings())),
    };
    printable(&index.render().expect("writing to memory cannot fail"))
}

/// A limit of zero has no percentages.
fn nearest_limit(result: &ScenarioResult) -> Option<(String, &str)> {
    let shares = result.checks.iter().filter_map(|check| {
        let limit = [check.min, check.max]
            .into_iter()
            .flatten()
            .map(f64::abs)
            .reduce(f64::max)?;
        Some((100.0 * check.margin? / limit, check.name.as_str()))
            .filter(|(share, _)| share.is_finite())
    });
    let (percent, name) = shares.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (percent < 0.0 || result.failed_checks().next().is_none()).then(|| (decimals(percent, 0), name))
}

fn grids<'a>(results: &'a [ScenarioResult]) -> Vec<GridTable<'a>> {
    let row = |(scenario, places): &(&'a str, Vec<Option<usize>>)| {
        let mut own = places.iter().flatten();
        let metric = own.find_map(|&place| results[place].key_metrics(1).pop());
        let cell = |place: usize| {
            let mut metrics = results[place].metrics.iter();
            let shown = metrics.find(|own| metric.is_some_and(|first| first.name == own.name));
            (
                &results[place],
                shown.and_then(|own| own.text()).unwrap_or_default(),
            )
        };
        GridRow {
            scenario,
            metric: metric.map(|own| title_of(&own.name)).unwrap_or_default(),
            cells: places.iter().map(|place| place.map(cell)).collect(),
        }
    };
    let table = |grid: Grid<'a>| GridTable {
        headings: Vec::from_iter(
            (grid.keys.iter().enumerate()).map(|(place, key)| (*key, grid.headings(place))),
        ),
        rows: grid.rows.iter().map(row).collect(),
    };
    let grids = Grid::all(results).into_iter();
    let pieces = grids.flat_map(|grid| grid.pieces(MOST_GRID_COLUMNS));
    pieces.map(table).collect()
}

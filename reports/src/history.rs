//! `history.html`: how each verdict and metric went over several results folders.

use brakebench_interface::units::unit_of;
use brakebench_text::counted;
use indexmap::{IndexMap, IndexSet};

use crate::document::{Block, Cell, Document, Role};
use crate::figures::{Pair, amount, metric_axis_label, shown_unit};
use crate::html::{Markup, static_page};
use crate::plot::extent;
use crate::report::name_cell;
use crate::svg::Align::{Left, Right};
use crate::svg::{BLUE, GREY, Px, Sketch, Svg, Tone, escaped};
use crate::{Chart, Colour, Metric, ScenarioResult, Series, Spread, Style, Verdict, title_of};

const NOT_RUN: &str = "not run";
const CHARTED_METRICS: usize = 4;

/// What one results folder holds of one scenario.
#[derive(Clone, Debug)]
pub struct Stage {
    /// Its result.
    pub result: ScenarioResult,
    /// Each metric over all the seeds that were run.
    pub metrics: IndexMap<String, Spread>,
    /// Why a change from the folder before need not be the controller's.
    pub caveat: Option<String>,
}

/// Several results folders, the oldest first.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// What each is called.
    pub folders: Vec<String>,
    /// For each scenario's id, what each folder holds of it.
    pub scenarios: IndexMap<String, Vec<Option<Stage>>>,
}

/// One metric of one scenario, folder by folder.
struct Course<'a> {
    name: &'a str,
    values: Vec<Option<Spread>>,
}

impl<'a> Course<'a> {
    fn all(stages: &'a [Option<Stage>]) -> Vec<Self> {
        let names = IndexSet::<_>::from_iter(
            stages
                .iter()
                .flatten()
                .flat_map(|stage| stage.metrics.keys()),
        );
        let course = |name: &'a String| Self {
            name,
            values: Vec::from_iter(
                stages
                    .iter()
                    .map(|stage| stage.as_ref()?.metrics.get(name).copied()),
            ),
        };
        names.into_iter().map(course).collect()
    }

    fn range(&self) -> [f64; 2] {
        extent(
            self.values
                .iter()
                .flatten()
                .flat_map(|each| [each.least, each.most]),
        )
        .unwrap_or_default()
    }

    /// The last mean, and the first.
    fn ends(&self) -> Pair<'a> {
        let means = || self.values.iter().flatten().map(|each| each.mean);
        let ends = [means().next_back(), means().next()].map(Option::unwrap_or_default);
        Pair::new(ends, unit_of(self.name), 4)
    }

    /// The means joined by a line, each on a bar over its seeds.
    fn sketch(&self, folders: &[String]) -> Option<Sketch> {
        const SIZE: [f64; 2] = [220.0, 36.0];
        let [low, high] = self.range();
        let y = |value: f64| {
            Px(SIZE[1]
                - 4.0
                - (SIZE[1] - 8.0)
                    * if low < high {
                        (value - low) / (high - low)
                    } else {
                        0.5
                    })
        };
        let (mut line, mut dots) = (String::new(), Svg::default());
        for (place, (spread, folder)) in self.values.iter().zip(folders).enumerate() {
            let Some(spread) = spread else { continue };
            let x = Px(SIZE[0] * (place as f64 + 0.5) / folders.len() as f64);
            let [least, mean, most] = [spread.least, spread.mean, spread.most].map(y);
            line += &format!("{}{x} {mean}", if line.is_empty() { "M" } else { "L" });
            if spread.least < spread.most {
                write!(dots, r#"<path d="M{x} {least}V{most}" stroke="{GREY}"/>"#);
            }
            let hint = escaped(&format!(
                "{folder}: {}",
                amount(spread.mean, unit_of(self.name))
            ));
            write!(
                dots,
                r#"<circle cx="{x}" cy="{mean}" r="3"><title>{hint}</title></circle>"#
            );
        }
        let svg = Svg(format!(
            r#"<path d="{line}" fill="none" stroke="{BLUE}"/><g fill="{BLUE}">{}</g>"#,
            dots.0
        ));
        Some(Sketch { svg, size: SIZE })
    }

    fn chart(&self, folders: &[String]) -> Chart {
        let (factor, _) = shown_unit(unit_of(self.name));
        let placed = || {
            (1..)
                .zip(&self.values)
                .filter_map(|(place, each)| Some((f64::from(place), (*each)?)))
        };
        let means = Series::line("mean", placed().map(|(x, each)| [x, factor * each.mean]))
            .coloured(Colour::Blue);
        let scattered = placed().filter(|(_, each)| each.least < each.most);
        let bars = Vec::from_iter(
            scattered
                .flat_map(|(x, each)| [each.least, each.most, f64::NAN].map(|y| [x, factor * y])),
        );
        let mut chart = Chart::new(
            title_of(self.name),
            "Results folder",
            metric_axis_label(self.name),
        );
        chart.x.names = folders.to_vec();
        chart.series = vec![
            means.clone().styled(Style::Points),
            Series {
                label: String::new(),
                ..means
            },
        ];
        chart.series.extend(
            (!bars.is_empty())
                .then(|| Series::line("range over seeds", bars).coloured(Colour::Grey)),
        );
        chart
    }
}

/// Those of the latest result that did not break off.
fn key_metrics(stages: &[Option<Stage>], count: usize) -> Vec<&Metric> {
    let mut results = stages.iter().flatten().map(|stage| &stage.result);
    let latest = results.rfind(|result| result.verdict != Verdict::Error);
    latest.map_or(Vec::new(), |result| result.key_metrics(count))
}

impl History {
    /// Each scenario whose verdict in the last folder differs from the one before, with both.
    pub fn changed_verdicts(&self) -> Vec<(&str, [&'static str; 2])> {
        let text = |stage: &Option<Stage>| {
            stage
                .as_ref()
                .map_or(NOT_RUN, |own| own.result.verdict_text())
        };
        let last_two = (self.scenarios.iter()).filter_map(|(id, stages)| {
            Some((id.as_str(), stages.last_chunk()?.each_ref().map(text)))
        });
        last_two
            .filter(|(_, [before, now])| before != now && *before != NOT_RUN)
            .collect()
    }

    /// `166 scenarios in 3 results folders; 2 verdicts changed in the last.`
    pub fn headline(&self) -> String {
        format!(
            "{} in {}; {} changed in the last.",
            counted(self.scenarios.len(), "scenario"),
            counted(self.folders.len(), "results folder"),
            counted(self.changed_verdicts().len(), "verdict")
        )
    }

    /// The text of `history.html`.
    pub fn to_html(&self) -> String {
        let sections =
            (self.scenarios.iter()).map(|(id, stages)| (id.as_str(), self.section(id, stages)));
        static_page(&self.overview(), sections.collect())
    }

    fn overview(&self) -> Document<'_> {
        let mut document = Document {
            title: "History",
            ..Document::default()
        };
        document.text(Role::Conclusion, self.headline());
        let folder = |(place, name): (usize, &String)| {
            let results = || {
                self.scenarios
                    .values()
                    .filter_map(|stages| Some(&stages[place].as_ref()?.result))
            };
            let controllers = results().map(|own| {
                format!(
                    "{} ({})",
                    own.provenance.controller, own.provenance.controller_hash
                )
            });
            let passed = results().filter(|result| result.verdict == Verdict::Pass);
            let controllers = Vec::from_iter(IndexSet::<_>::from_iter(controllers)).join(", ");
            vec![
                name.into(),
                controllers.into(),
                format!("{} of {}", passed.count(), results().count()).into(),
            ]
        };
        let columns = [("Folder", Left), ("Controller", Left), ("Passed", Right)];
        document.table(
            "Folders, the oldest first",
            &columns,
            self.folders.iter().enumerate().map(folder),
        );

        let changed = self.changed_verdicts();
        let mut scenarios = Vec::from_iter(&self.scenarios);
        scenarios.sort_by_key(|(id, _)| changed.iter().all(|(own, _)| own != id));
        let row = |(id, stages): (&String, &Vec<Option<Stage>>)| {
            let latest = stages
                .iter()
                .flatten()
                .next_back()
                .map(|stage| &stage.result);
            let key = key_metrics(stages, 1).pop();
            let courses = Course::all(stages);
            let course = courses
                .iter()
                .find(|course| key.is_some_and(|key| key.name == course.name));
            let mut cells = vec![
                Cell::linked(id, id),
                Cell::drawn(Some(self.verdict_sketch(stages))),
                latest.map_or_else(Cell::default, |own| {
                    Cell::toned(own.verdict_text(), own.verdict.tone())
                }),
            ];
            cells.extend(course.into_iter().flat_map(|course| {
                let ends = course.ends();
                let [last, _] = ends.values();
                [
                    title_of(course.name).into(),
                    Cell::drawn(course.sketch(&self.folders)),
                    Cell::from(last).with_detail(ends.difference(None)),
                ]
            }));
            cells
        };
        let columns = [
            ("Scenario", Left),
            ("Verdicts", Left),
            ("Last verdict", Left),
            ("Key metric", Left),
            ("History", Left),
            ("Last, and since the first", Right),
        ];
        document.table("Scenarios", &columns, scenarios.into_iter().map(row));
        document
    }

    /// A mark for each folder: low for a pass, and high for anything that needs attention.
    fn verdict_sketch(&self, stages: &[Option<Stage>]) -> Sketch {
        let pitch = (160.0 / stages.len() as f64).min(14.0);
        let mut svg = Svg::default();
        for (place, (stage, folder)) in stages.iter().zip(&self.folders).enumerate() {
            let Some(Stage { result, .. }) = stage else {
                continue;
            };
            let (tone, hint) = (
                result.verdict.tone(),
                escaped(&format!("{folder}: {}", result.verdict_text())),
            );
            let height = if tone == Tone::Bad { 18.0 } else { 8.0 };
            write!(svg, "<g><title>{hint}</title>");
            svg.rect(
                [pitch * place as f64, 18.0 - height],
                [0.8 * pitch, height],
                0,
                tone.ink(),
            );
            write!(svg, "</g>");
        }
        Sketch {
            svg,
            size: [pitch * stages.len() as f64, 18.0],
        }
    }

    fn section(&self, id: &str, stages: &[Option<Stage>]) -> String {
        let Some(Stage { result: latest, .. }) = stages.iter().flatten().next_back() else {
            return String::new();
        };
        let courses = Course::all(stages);
        let keys = key_metrics(stages, CHARTED_METRICS);
        let charted =
            (keys.iter()).filter_map(|key| courses.iter().find(|course| course.name == key.name));
        let charts = Vec::from_iter(charted.map(|course| course.chart(&self.folders)));
        let mut document = Document {
            title: id,
            verdict: Some((latest.verdict_text(), latest.verdict.tone())),
            blocks: Vec::new(),
        };
        document.text(Role::Lead, &latest.description);
        let caveats = (stages.iter().zip(&self.folders)).filter_map(|(stage, folder)| {
            Some(format!(
                "In {folder}, {}.",
                stage.as_ref()?.caveat.as_ref()?
            ))
        });
        document.text(
            Role::Callout(Tone::Warning),
            Vec::from_iter(caveats).join("\n"),
        );
        document.blocks.push(Block::Charts(charts.iter().collect()));
        let row = |course: &Course<'_>| {
            let ends = course.ends();
            let [last, first] = ends.values();
            vec![
                name_cell(latest, course.name),
                Cell::drawn(course.sketch(&self.folders)),
                first.into(),
                last.into(),
                ends.difference(None).into(),
            ]
        };
        let columns = [
            ("Metric", Left),
            ("History", Left),
            ("First", Right),
            ("Last", Right),
            ("Change", Right),
        ];
        document.table("Metrics", &columns, courses.iter().map(row));
        document.text(Role::Remark, "Each value is the mean over the seeds that its folder holds, without runs that broke off. A grey bar is their range.");
        Markup::of(&document)
    }
}

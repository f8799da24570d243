//! What a browser needs to explore a run: its signals, and the charts of its report to start from.

mod lanes;
mod packing;
mod panel;

use std::collections::HashSet;
use std::rc::Rc;

use brakebench_interface::units::unit_of;
use brakebench_logs::Trace;
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use crate::figures::shown_unit;
use crate::{Chart, Divider, RoadPatch};
pub(crate) use lanes::{is_state, own_signals};
pub(crate) use packing::{Packed, Unpacked};
use panel::Panel;

/// A longer run skips rows. Ten minutes at the standard period are whole.
const MOST_VALUES: usize = 1 << 25;
/// What places the car in the view from above.
const POSE: [&str; 4] = ["time_s", "x_m", "y_m", "yaw_deg"];

/// The run that a report shows.
#[derive(Clone, Debug)]
pub struct ShownRun<'a> {
    /// Its signals.
    pub trace: &'a Trace,
    /// The run that it is compared with, and what that is called.
    pub other: Option<(&'a str, &'a Trace)>,
    /// Its car and road.
    pub scene: Scene,
}

/// The car and the road from above.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// The rear and front end of the body, from the centre of gravity.
    pub ends_m: [f64; 2],
    /// The rear and front axle, from there too.
    pub axles_m: [f64; 2],
    /// The body's width.
    pub width_m: f64,
    /// Later ones lie on top.
    pub patches: Vec<RoadPatch>,
    /// In world coordinates.
    pub cones_m: Vec<[f64; 2]>,
}

impl<'a> From<&'a Trace> for ShownRun<'a> {
    fn from(trace: &'a Trace) -> Self {
        Self {
            trace,
            other: None,
            scene: Scene::default(),
        }
    }
}

impl ShownRun<'_> {
    /// The columns of which a run that is compared with this one needs values, to be drawn on `charts`.
    pub fn compared_columns(charts: &[Chart]) -> HashSet<&str> {
        let sources = charts
            .iter()
            .flat_map(|chart| &chart.series)
            .filter_map(|series| series.source.as_ref());
        sources
            .map(|source| source.column.as_str())
            .chain(POSE)
            .collect()
    }
}

/// Which of a run's signals its viewer has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signals {
    Drawn,
    All,
}

#[derive(Serialize, Deserialize)]
struct Column<V> {
    /// Brings its values to `unit`.
    factor: f64,
    unit: String,
    is_drawn: bool,
    values: Option<V>,
}

/// `V` is the values of one signal: [`Unpacked`] when it is written, and [`Packed`] when it is read back.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "V: Deserialize<'de>"))]
pub(crate) struct ViewerData<V> {
    /// One row in this many is kept.
    stride: usize,
    #[serde(deserialize_with = "only_drawn")]
    columns: IndexMap<String, Column<V>>,
    other: Option<(String, IndexMap<String, V>)>,
    panels: Vec<Panel>,
    /// The columns that are shown as bars.
    lanes: Vec<String>,
    violations: Vec<Divider>,
    steps: Vec<Divider>,
    scene: Scene,
}

impl<'a> ViewerData<Unpacked<'a>> {
    /// There is none of a run that has no duration.
    pub fn new(run: &ShownRun<'a>, charts: &[Chart], signals: Signals) -> Option<Self> {
        let trace = run.trace;
        trace.column("time_s")?.nth(1)?;
        let zoomable = || charts.iter().filter(|chart| chart.is_zoomable());
        let (lanes, mut drawn) = (lanes::lanes(trace), ShownRun::compared_columns(charts));
        let stride_of = |trace: &Trace| {
            (trace.len() * trace.columns().len())
                .div_ceil(MOST_VALUES)
                .max(1)
        };
        let packer = Rc::default();
        let pack = |trace: &'a Trace, name: &str| {
            Some(Unpacked::new(
                trace.column(name)?.step_by(stride_of(trace)),
                &packer,
            ))
        };

        let other = run.other.map(|(label, theirs)| {
            let sources = zoomable()
                .flat_map(|chart| &chart.series)
                .filter_map(|series| series.source.as_ref());
            let names = sources
                .filter(|source| source.is_of_other)
                .map(|source| source.column.as_str());
            let columns = names
                .chain(POSE)
                .filter_map(|name| Some((name.to_owned(), pack(theirs, name)?)));
            (label.to_owned(), columns.collect())
        });
        drawn.extend(lanes.iter().map(String::as_str));
        let columns = trace.columns().iter().map(|name| {
            let ((factor, unit), is_drawn) =
                (shown_unit(unit_of(name)), drawn.contains(name.as_str()));
            let values = (is_drawn || signals == Signals::All)
                .then(|| pack(trace, name))
                .flatten();
            (
                name.clone(),
                Column {
                    factor,
                    unit: unit.into(),
                    is_drawn,
                    values,
                },
            )
        });
        let first = zoomable().next();
        Some(Self {
            stride: stride_of(trace),
            columns: columns.collect(),
            other,
            panels: zoomable().map(Panel::of).collect(),
            violations: first.map_or(Vec::new(), |chart| chart.violations.clone()),
            steps: first.map_or(Vec::new(), |chart| chart.dividers.clone()),
            lanes,
            scene: run.scene.clone(),
        })
    }
}

/// Reads the names, but not the values, of the signals that the viewer does not start with.
fn only_drawn<'de, D: Deserializer<'de>, V: Deserialize<'de>>(
    input: D,
) -> Result<IndexMap<String, Column<V>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(from = "Column<V>")]
    struct Drawn<V>(Column<V>);

    impl<V> From<Column<V>> for Drawn<V> {
        fn from(mut column: Column<V>) -> Self {
            column.values.take_if(|_| !column.is_drawn);
            Self(column)
        }
    }

    let columns = IndexMap::<String, Drawn<V>>::deserialize(input)?.into_iter();
    Ok(columns
        .map(|(name, Drawn(column))| (name, column))
        .collect())
}

impl ViewerData<Packed> {
    /// The size of its signals, which is most of its own.
    pub fn packed_bytes(&self) -> usize {
        let own = self
            .columns
            .values()
            .filter_map(|column| column.values.as_ref());
        let others = self.other.iter().flat_map(|(_, columns)| columns.values());
        own.chain(others).map(Packed::bytes).sum()
    }
}

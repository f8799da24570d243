//! What a chart shows, apart from how it is drawn.

use serde::{Deserialize, Serialize};

/// One chart. Axes fit the data unless given a range; a non-finite point leaves a gap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// The heading.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// Lines and points; the first is drawn on top and heads the legend.
    pub series: Vec<Series>,
    /// Horizontal limit lines.
    pub limits: Vec<Limit>,
    /// Shaded stretches of the horizontal axis.
    pub shades: Vec<Shade>,
    /// Vertical lines, from left to right.
    pub dividers: Vec<Divider>,
    /// Red vertical lines, where checks were broken.
    pub violations: Vec<Divider>,
    /// Filled rectangles behind the data. They do not widen the axes.
    pub regions: Vec<Region>,
    /// Single marked points, such as cones.
    pub markers: Vec<Marker>,
    /// Draws a unit equally long on both axes.
    pub equal_aspect: bool,
    /// Makes the horizontal axis logarithmic.
    pub log_x: bool,
    /// Takes the page's whole width. Others stand two to a row.
    pub wide: bool,
    /// Leaves it out of the printed pages.
    pub is_only_in_viewer: bool,
    /// The dots that tell in a browser which runs they are.
    pub spots: Vec<Spot>,
    /// The command that repeats such a run, if its number is put between the pieces.
    pub spot_command: Vec<String>,
}

/// One axis of a chart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    /// Quantity and unit, such as `Time (s)`.
    pub label: String,
    /// Exactly what to show; data beyond it is clipped.
    pub range: Option<[f64; 2]>,
    /// What to show at least, so that noise about zero is not magnified.
    pub include: Option<[f64; 2]>,
    /// What stands at 1, 2 and so on, if the values are no numbers.
    pub names: Vec<String>,
}

/// A line or a cloud of points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Its entry in the legend; none if empty.
    pub label: String,
    /// `[x, y]` pairs, any number of them.
    pub points: Vec<[f64; 2]>,
    /// How it is drawn.
    pub style: Style,
    /// Its colour.
    pub colour: Colour,
    /// Lets it leave the vertical axis, which then fits the others.
    pub is_background: bool,
    /// The signal that it shows against time, if it is one.
    pub source: Option<Source>,
}

/// Where the values of a series come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The column of the trace.
    pub column: String,
    /// What its values are multiplied by.
    pub factor: f64,
    /// Whether the trace is that of the run that is compared with.
    pub is_of_other: bool,
}

/// One run of a campaign, where its dot is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spot {
    /// `[x, y]`.
    pub at: [f64; 2],
    /// Its number.
    pub run: u64,
    /// Its verdict and inputs.
    pub hint: String,
    /// The id of its results, if it has any.
    pub link: Option<String>,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// A solid line.
    #[default]
    Line,
    /// A thick line, for the main signal.
    Bold,
    /// A thin, pale line, for background.
    Faint,
    /// A dashed line.
    Dashed,
    /// Small dots, for a cloud.
    Dots,
    /// Large dots, for a few results.
    Points,
}

/// A palette that stays distinct with any common colour blindness (Okabe and Ito's).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Colour {
    /// The next colour of the palette.
    #[default]
    Auto,
    Black,
    Grey,
    Blue,
    Orange,
    Green,
    Purple,
    Sky,
    Vermilion,
}

/// A horizontal limit line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// Its entry in the legend.
    pub label: String,
    /// Its height.
    pub y: f64,
    /// From where to where it applies; throughout if empty.
    pub spans: Vec<[f64; 2]>,
}

/// Shaded stretches of the horizontal axis, with one entry in the legend.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shade {
    /// What the shading means.
    pub label: String,
    /// From where to where, in rising order.
    pub spans: Vec<[f64; 2]>,
}

/// A vertical line at which something begins, such as a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Divider {
    /// Written above the chart, where there is room.
    pub label: String,
    /// Where it stands.
    pub x: f64,
}

/// A filled, labelled rectangle, such as a road patch. Its edges may be infinite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// Its entry in the legend. Regions with one label share a colour.
    pub label: String,
    /// Its horizontal extent.
    pub x: [f64; 2],
    /// Its vertical extent.
    pub y: [f64; 2],
}

/// One point marked with a triangle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marker {
    /// Written above the chart; may be empty.
    pub label: String,
    /// `[x, y]`.
    pub at: [f64; 2],
    /// Its colour.
    pub colour: Colour,
}

impl Chart {
    /// An empty chart with a title and axis labels.
    pub fn new(
        title: impl Into<String>,
        x_label: impl Into<String>,
        y_label: impl Into<String>,
    ) -> Self {
        let mut chart = Self::default();
        (chart.title, chart.x.label, chart.y.label) =
            (title.into(), x_label.into(), y_label.into());
        chart
    }

    /// Whether it shows only signals against time, so that the viewer can take its place.
    pub(crate) fn is_zoomable(&self) -> bool {
        !self.series.is_empty() && self.series.iter().all(|series| series.source.is_some())
    }

    /// The chart with one more series.
    #[must_use]
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }
}

impl Style {
    pub(crate) fn is_line(self) -> bool {
        !matches!(self, Self::Dots | Self::Points)
    }
}

impl Series {
    /// A solid line in the next free colour.
    pub fn line(label: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self {
            label: label.into(),
            points: points.into_iter().collect(),
            ..Self::default()
        }
    }

    /// The series in another style.
    #[must_use]
    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The series in a chosen colour.
    #[must_use]
    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}

//! One quantity against another, with the limits and the readings that a standard takes from it.

use crate::{Chart, Colour, Limit, Marker, Series, Style};

/// `[x, y]` samples of a signal, or one such pair for each run.
pub type Curve = Vec<[f64; 2]>;

/// A point of a curve at which a standard reads a value, such as the peak of the yaw rate.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// What is read.
    pub label: String,
    /// `[x, y]`.
    pub at: [f64; 2],
}

impl Reading {
    /// The reading called `label`.
    pub fn new(label: impl Into<String>, at: [f64; 2]) -> Self {
        let label = label.into();
        Self { label, at }
    }
}

/// What a chart is about. It becomes a [`Chart`] when it is given its measured data.
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure(pub(super) Chart);

impl Figure {
    /// A figure with this title, of the quantity `y` against `x`. Both name their units.
    pub fn new(title: impl Into<String>, x: &str, y: impl Into<String>) -> Self {
        Self(Chart::new(title, x, y))
    }

    /// A figure of one signal in several runs.
    pub fn of_signal(signal: &str, unit: &str, x: &str) -> Self {
        Self::new(signal, x, format!("{signal} ({unit})"))
    }

    /// A figure of one signal in the run called `run`.
    pub fn of_run(run: &str, signal: &str, unit: &str, x: &str) -> Self {
        Self::new(format!("{signal}: {run}"), x, format!("{signal} ({unit})"))
    }

    /// One part of a Bode plot: the quantity `y` against the frequency in Hz.
    pub fn against_frequency(title: &str, y: &str) -> Self {
        let mut figure = Self::new(title, "Frequency (Hz)", y).against_zero();
        figure.0.log_x = true;
        figure
    }

    /// Says that the values matter by their distance from zero.
    pub fn against_zero(mut self) -> Self {
        self.0.y.include = Some([0.0; 2]);
        self
    }

    /// Says that the values matter as a share of this upper limit.
    pub fn against_maximum(mut self, label: impl Into<String>, maximum: f64) -> Self {
        self.0.y.include = Some([0.0, 1.1 * maximum]);
        self.limit(label, maximum)
    }

    /// Adds a limit that applies throughout.
    pub fn limit(self, label: impl Into<String>, y: f64) -> Self {
        let (label, spans) = (label.into(), Vec::new());
        self.limits([Limit { label, y, spans }])
    }

    /// Adds limits, each of which says where it applies.
    pub fn limits(mut self, limits: impl IntoIterator<Item = Limit>) -> Self {
        self.0.limits.extend(limits);
        self
    }

    /// Adds the points at which values were read.
    pub fn readings(mut self, readings: impl IntoIterator<Item = Reading>) -> Self {
        let marker = |Reading { label, at }| Marker {
            label,
            at,
            colour: Colour::Vermilion,
        };
        self.0.markers.extend(readings.into_iter().map(marker));
        self
    }

    /// The chart of one measured curve.
    pub fn curve(self, curve: Curve) -> Chart {
        self.curves([("", curve)])
    }

    /// The chart of labelled curves that are equally important.
    pub fn curves<'a>(self, curves: impl IntoIterator<Item = (&'a str, Curve)>) -> Chart {
        let line = |(label, curve)| Series::line(label, curve).styled(Style::Bold);
        curves.into_iter().map(line).fold(self.0, Chart::with)
    }

    /// The chart of a measured curve, and of the reference that it is judged against.
    pub fn curve_and_reference(self, measured: (&str, Curve), reference: (&str, Curve)) -> Chart {
        let reference = Series::line(reference.0, reference.1).styled(Style::Dashed);
        (self.curves([measured])).with(reference.coloured(Colour::Black))
    }
}

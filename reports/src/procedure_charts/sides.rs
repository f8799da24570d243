//! Charts of a manoeuvre that is driven to the left and to the right. Each side has its colour,
//! and without any data there is no chart.

use super::{Curve, Figure};
use crate::{Chart, Colour, Series, Style};

/// The side to which a run turns, or turns first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Positive, by ISO 8855.
    Left,
    /// Negative.
    Right,
}

impl Direction {
    /// The direction of a steering angle, a yaw rate or a change of heading.
    pub fn of(value: f64) -> Self {
        if value < 0.0 { Self::Right } else { Self::Left }
    }

    /// `left` or `right`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }

    fn series(self, label: &str, points: Curve, style: Style) -> Series {
        let colour = match self {
            Self::Left => Colour::Blue,
            Self::Right => Colour::Orange,
        };
        Series::line(label, points).styled(style).coloured(colour)
    }
}

/// How many runs a procedure makes to each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunsPerSide {
    /// One, which is read in detail.
    One,
    /// A few, which can be told apart.
    Few,
    /// So many that only their spread is read.
    Many,
}

impl Figure {
    /// The chart of one result for each run.
    pub fn results_by_side(
        self,
        results: impl IntoIterator<Item = (Direction, [f64; 2])>,
    ) -> Option<Chart> {
        let results = results.into_iter().map(|(side, point)| (side, vec![point]));
        self.joined_by_side(Style::Points, results)
    }

    /// The chart of one curve for each run.
    pub fn curves_by_side(
        self,
        runs: RunsPerSide,
        curves: impl IntoIterator<Item = (Direction, Curve)>,
    ) -> Option<Chart> {
        let style = match runs {
            RunsPerSide::One => Style::Bold,
            RunsPerSide::Few => Style::Line,
            RunsPerSide::Many => Style::Faint,
        };
        self.joined_by_side(style, curves)
    }

    /// The chart of the results of two series of a manoeuvre that steers both ways, by the side
    /// that comes first.
    pub fn results_by_first_side(self, results: impl Fn(Direction) -> Curve) -> Option<Chart> {
        self.with_series([Direction::Left, Direction::Right].map(|side| {
            let label = format!("{} first", side.name());
            side.series(&label, results(side), Style::Points)
        }))
    }

    /// The chart of runs that are repeated unchanged to each side.
    pub fn repeats_by_side(self, repeats: impl Fn(Direction) -> Vec<Curve>) -> Option<Chart> {
        let sides = [Direction::Left, Direction::Right].into_iter();
        self.with_series(sides.flat_map(|side| {
            (repeats(side).into_iter().enumerate()).map(move |(index, curve)| {
                let label = if index == 0 { side.name() } else { "" };
                side.series(label, curve, Style::Line)
            })
        }))
    }

    /// The chart of a whole series of runs to one side.
    pub fn series_to_side(
        self,
        side: Direction,
        curves: impl IntoIterator<Item = Curve>,
    ) -> Option<Chart> {
        self.with_series((curves.into_iter()).map(|curve| side.series("", curve, Style::Faint)))
    }

    /// One series for each side, so that the legend names a side once.
    fn joined_by_side(
        self,
        style: Style,
        curves: impl IntoIterator<Item = (Direction, Curve)>,
    ) -> Option<Chart> {
        let mut joined = Vec::<Series>::new();
        for (side, curve) in curves.into_iter().filter(|(_, curve)| !curve.is_empty()) {
            match joined.iter_mut().find(|known| known.label == side.name()) {
                Some(known) => {
                    let gap = style.is_line().then_some([f64::NAN; 2]);
                    known.points.extend(gap.into_iter().chain(curve));
                }
                None => joined.push(side.series(side.name(), curve, style)),
            }
        }
        self.with_series(joined)
    }

    fn with_series(self, series: impl IntoIterator<Item = Series>) -> Option<Chart> {
        let chart = series.into_iter().fold(self.0, Chart::with);
        let has_data = chart.series.iter().any(|series| !series.points.is_empty());
        has_data.then_some(chart)
    }
}

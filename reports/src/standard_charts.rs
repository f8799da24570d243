//! The charts of an ordinary run.

use crate::{Chart, CheckResult, Region, Series, Trace};

/// What the standard charts are made from.
#[derive(Clone, Copy, Debug)]
pub struct ChartInputs<'a> {
    /// The run under test.
    pub trace: &'a Trace,
    /// Another side to overlay, and its label, such as `open loop`.
    pub other: Option<(&'a str, &'a Trace)>,
    /// The checks, whose limits are drawn.
    pub checks: &'a [CheckResult],
    /// Road patches in world coordinates; later ones lie on top.
    pub patches: &'a [Region],
    /// The tyre's curve on each surface.
    pub friction_curves: &'a [FrictionCurve],
}

/// A tyre's braking friction against braking slip on one surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrictionCurve {
    /// The surface, and the load if it matters.
    pub label: String,
    /// `[−slip, −fx/fz]`: both positive under braking.
    pub points: Vec<[f64; 2]>,
}

/// The charts that have something to show for this run.
pub fn standard_charts(inputs: &ChartInputs<'_>) -> Vec<Chart> {
    let columns = inputs
        .trace
        .column("time_s")
        .zip(inputs.trace.column("vx_mps"));
    let speed = columns.map(|(t, v)| Series::line("car", t.zip(v).map(<[f64; 2]>::from)));
    Vec::from_iter(speed.map(|speed| Chart::new("Speed", "Time (s)", "m/s").with(speed)))
}

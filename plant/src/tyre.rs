//! Tyre models: what describes them, and their steady-state forces.

mod coefficients;

pub use coefficients::{MagicFormula, Side, Version};

/// One of the tyre models.
#[derive(Clone, Debug, PartialEq)]
pub enum Tyre {
    /// Pacejka's Magic Formula, with a full set of coefficients.
    MagicFormula(Box<MagicFormula>),
    /// Friction as one function of the resultant slip, whatever the load.
    Friction(FrictionCurve, Relaxation),
    /// Force in proportion to slip and slip angle.
    Linear(Linear, Relaxation),
}

/// Friction against slip from 0 to 1. It keeps its last value beyond 1.
#[derive(Clone, Debug, PartialEq)]
pub enum FrictionCurve {
    /// `c1·(1 − exp(−c2·s)) − c3·s`, as `[c1, c2, c3]`.
    Burckhardt([f64; 3]),
    /// `[slip, friction]` with rising slips above 0, joined by straight lines from the origin.
    Points(Vec<[f64; 2]>),
    /// Rises linearly to its peak, then falls as `√(peak_slip / slip)`.
    SquareRoot {
        /// Friction at the peak.
        mu: f64,
        /// Slip at the peak.
        peak_slip: f64,
    },
}

/// A linear tyre. Stiffnesses are per axle, front then rear.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    /// Longitudinal force over slip.
    pub slip_stiffness_n: [f64; 2],
    /// Side force over slip angle.
    pub cornering_stiffness_n_per_rad: [f64; 2],
    /// Whether stiffness follows load, in proportion, from the nameplate car's static load.
    pub load_dependent: bool,
    /// The friction limit, if there is one.
    pub mu: Option<f64>,
}

/// Constant relaxation lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relaxation {
    /// Longitudinal.
    pub x_m: f64,
    /// Lateral.
    pub y_m: f64,
}

impl Relaxation {
    /// Close to the built-in tyre's at its nominal load.
    pub const TYPICAL: Self = Self {
        x_m: 0.15,
        y_m: 0.45,
    };
}

//! The Magic Formula's forces and relaxation lengths.
//!
//! Camber and pressure are constant, so they are folded into the coefficients once. What remains
//! is polynomials in the load increment, longitudinal and lateral side by side.

use super::curves::Loaded;
use super::{MagicFormula, Version};
use crate::lanes::maths::{atan, cos, exp, sin, sin_atan};
use crate::lanes::{Real, Wheels, per_lane};

/// Which terms a tyre needs. Cars in one batch agree on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Terms {
    /// Whether there are combined-slip coefficients, longitudinal and lateral.
    pub combined: [bool; 2],
    /// Whether the weights' shifts are too large for a short series.
    large_shifts: bool,
    induced_side_force: bool,
    /// Whether PKY4 differs from 2, where the sine has no closed form.
    general_knee: bool,
    /// Whether relaxation lengths follow from carcass stiffnesses.
    pub carcass: bool,
}

impl Terms {
    pub fn of(tyre: &MagicFormula) -> Self {
        let all = |names: &[&str]| names.iter().all(|name| tyre.get(name) != 0.0);
        let any = |names: &[&str]| names.iter().any(|name| tyre.get(name) != 0.0);
        let mf61 = tyre.version == Version::Mf61;
        Self {
            combined: [
                all(&["RBX1", "RCX1", "LXAL"]),
                all(&["RBY1", "RCY1", "LYKA"]),
            ],
            large_shifts: series_error(tyre) > MOST_SERIES_ERROR,
            induced_side_force: all(&["RVY5", "RVY6", "LVYKA"]) && any(&["RVY1", "RVY2", "RVY3"]),
            general_knee: mf61 && tyre.get("PKY4") != 2.0,
            carcass: mf61 && all(&["LONGITUDINAL_STIFFNESS", "LATERAL_STIFFNESS"]),
        }
    }
}

/// A quarter of what the forces may differ by from the formula's, as a share of the load.
const MOST_SERIES_ERROR: f64 = 5e-5;

/// A bound on the first term that `1 + (C·B·H)²/2` leaves out of a weight's normaliser, up to
/// three times the nominal load.
fn series_error(tyre: &MagicFormula) -> f64 {
    let size = |name| tyre.get(name).abs();
    let error = |slope: f64, shape: f64, curvature: f64, shift: f64| {
        let (x2, shape2) = (slope * shift * slope * shift, shape * shape);
        x2 * x2 * shape2 * (5.0 / 24.0 * shape2 + (1.0 + curvature) / 3.0)
    };
    let along = error(
        size("RBX1") * size("LXAL"),
        size("RCX1"),
        size("REX1") + 2.0 * size("REX2"),
        size("RHX1"),
    );
    let across = error(
        size("RBY1") * size("LYKA"),
        size("RCY1"),
        size("REY1") + 2.0 * size("REY2"),
        size("RHY1") + 2.0 * size("RHY2"),
    );
    along.max(across)
}

per_lane! {
    /// Arrays hold the coefficients of rising powers of the load increment.
    pub struct Magic<L: Wheels> {
        per_nominal_load: L::Wheel,
        friction: [L::Pair; 2],
        shape: L::Pair,
        curvature: [L::Pair; 3],
        /// The factor on curvature is `[0] − [1]·sign(B·slip)`.
        curvature_sides: [L::Pair; 2],
        slip_shift: [L::Pair; 2],
        force_shift: [L::Pair; 2],
        camber_thrust: [L::Pair; 2],
        /// Stiffness and relaxation length side by side, per unit load.
        longitudinal: [L::Pair; 2],
        longitudinal_exponent: L::Pair,
        /// The same at their highest.
        lateral: L::Pair,
        per_knee_load: L::Pair,
        knee_factor: L::Wheel,
        carcass_n_per_m: [L::Pair; 3],
        weight_slope: L::Pair,
        weight_softening: L::Pair,
        weight_centre: L::Pair,
        weight_shape: L::Pair,
        weight_curvature: [L::Pair; 2],
        weight_shift: [L::Pair; 2],
        induced: [L::Wheel; 2],
        /// RVY4 to RVY6.
        induced_shape: [L::Wheel; 3],
    }
    shared {
        terms: Terms,
    }
}

impl<L: Wheels> Magic<L> {
    pub fn new(lanes: L, tyre: &MagicFormula, camber_rad: f64) -> Self {
        let c = |name| tyre.get(name);
        let mf61 = tyre.version == Version::Mf61;
        // Each version ignores the other's coefficients.
        let only_61 = |name| if mf61 { c(name) } else { 0.0 };
        let pairs = |x: [f64; 2], y: [f64; 2]| [lanes.pair(x[0], y[0]), lanes.pair(x[1], y[1])];
        let scaled = |a, b, factor: f64| [c(a) * factor, c(b) * factor];

        let nominal_n = tyre.nominal_load_n();
        let camber = libm::sin(camber_rad);
        let (camber_x, camber_y) = if mf61 {
            (camber_rad, camber)
        } else {
            (camber_rad * c("LGAX"), camber * c("LGAY"))
        };
        let camber2 = camber * camber;
        let pressure = if mf61 {
            c("INFLPRES") / c("NOMPRES") - 1.0
        } else {
            0.0
        };
        let by_pressure =
            |linear, square| 1.0 + c(linear) * pressure + c(square) * pressure * pressure;

        let friction_x =
            (1.0 - c("PDX3") * camber_x * camber_x) * c("LMUX") * by_pressure("PPX3", "PPX4");
        let friction_y =
            (1.0 - c("PDY3") * camber_y * camber_y) * c("LMUY") * by_pressure("PPY3", "PPY4");
        let upright = 1.0 - c("PKY3") * camber_y.abs();
        let cornering = c("PKY1") * nominal_n * upright * c("LKY") * (1.0 + c("PPY1") * pressure);
        let knee_n =
            nominal_n * (c("PKY2") + only_61("PKY5") * camber2) * (1.0 + c("PPY2") * pressure);

        let lean = scaled(
            "PVY3",
            "PVY4",
            camber_y * c("LMUY") * if mf61 { c("LKYC") } else { 1.0 },
        );
        let thrust = scaled(
            "PKY6",
            "PKY7",
            camber * c("LKYC") * (1.0 + c("PPY5") * pressure),
        );
        let side_shift = scaled("PVY1", "PVY2", c("LVY") * c("LMUY"));
        let camber_slip = if mf61 { 0.0 } else { c("PHY3") * camber_y };

        let lengths = tyre.relaxation_coefficients();
        let carcass = |stiffness, by_pressure| c(stiffness) * (1.0 + c(by_pressure) * pressure);
        let carcass_x = carcass("LONGITUDINAL_STIFFNESS", "PCFX3");
        let carcass_y = carcass("LATERAL_STIFFNESS", "PCFY3");

        Self {
            per_nominal_load: lanes.all(1.0 / nominal_n),
            friction: pairs(
                scaled("PDX1", "PDX2", friction_x),
                scaled("PDY1", "PDY2", friction_y),
            ),
            shape: lanes.pair(c("PCX1") * c("LCX"), c("PCY1") * c("LCY")),
            curvature: [
                (c("PEX1"), c("PEY1")),
                (c("PEX2"), c("PEY2")),
                (c("PEX3"), 0.0),
            ]
            .map(|(x, y)| lanes.pair(x * c("LEX"), y * c("LEY"))),
            curvature_sides: pairs(
                [1.0, c("PEX4")],
                [
                    1.0 + only_61("PEY5") * camber2,
                    (c("PEY3") + c("PEY4") * camber_y) * (cornering * knee_n).signum(),
                ],
            ),
            slip_shift: pairs(
                scaled("PHX1", "PHX2", c("LHX")),
                [c("PHY1") * c("LHY") + camber_slip, c("PHY2") * c("LHY")],
            ),
            force_shift: pairs(
                scaled("PVX1", "PVX2", c("LVX") * c("LMUX")),
                [side_shift[0] + lean[0], side_shift[1] + lean[1]],
            ),
            camber_thrust: pairs(
                [0.0; 2],
                if mf61 {
                    [thrust[0] - lean[0], thrust[1] - lean[1]]
                } else {
                    [0.0; 2]
                },
            ),
            longitudinal: pairs(
                scaled("PKX1", "PKX2", c("LKX") * by_pressure("PPX1", "PPX2")),
                lengths.x_m_per_n,
            ),
            longitudinal_exponent: lanes.pair(c("PKX3"), lengths.x_exponent),
            lateral: lanes.pair(cornering, lengths.y_m * upright),
            per_knee_load: lanes.pair(1.0 / knee_n, 1.0 / lengths.y_knee_n),
            knee_factor: lanes.all(c("PKY4")),
            carcass_n_per_m: [
                (1.0, 1.0),
                (c("PCFX1"), c("PCFY1")),
                (c("PCFX2"), c("PCFY2")),
            ]
            .map(|(x, y)| lanes.pair(x * carcass_x, y * carcass_y)),
            weight_slope: lanes.pair(
                (c("RBX1") + only_61("RBX3") * camber2) * c("LXAL"),
                (c("RBY1") + only_61("RBY4") * camber2) * c("LYKA"),
            ),
            weight_softening: lanes.pair(c("RBX2"), c("RBY2")),
            weight_centre: lanes.pair(0.0, c("RBY3")),
            weight_shape: lanes.pair(c("RCX1"), c("RCY1")),
            weight_curvature: pairs([c("REX1"), c("REX2")], [c("REY1"), c("REY2")]),
            weight_shift: pairs([c("RHX1"), 0.0], [c("RHY1"), c("RHY2")]),
            induced: [c("RVY1") + c("RVY3") * camber, c("RVY2")]
                .map(|factor| lanes.all(factor * c("LVYKA"))),
            induced_shape: ["RVY4", "RVY5", "RVY6"].map(|name| lanes.all(c(name))),
            terms: Terms::of(tyre),
        }
    }

    #[inline(always)]
    fn increment(&self, load_n: L::Wheel) -> L::Pair {
        L::twice(load_n * self.per_nominal_load - 1.0)
    }

    #[inline(always)]
    pub fn loaded(&self, load_n: L::Wheel) -> Loaded<L> {
        let (load, increment) = (L::twice(load_n), self.increment(load_n));
        let longitudinal = load
            * linear(&self.longitudinal, increment)
            * exp(self.longitudinal_exponent * increment);
        let knee = load * self.per_knee_load;
        let lateral = self.lateral * (knee + knee) / (knee * knee + 1.0);
        let (slip_stiffness, length_x) = L::split(longitudinal);
        let (mut cornering_stiffness, length_y) = L::split(lateral);
        if self.terms.general_knee {
            cornering_stiffness =
                L::split(self.lateral).0 * sin_atan(self.knee_factor, L::split(knee).0);
        }
        let stiffness_n = L::join(slip_stiffness, cornering_stiffness);
        Loaded {
            load_n,
            // Far above its rated load the fit would lose all friction.
            peak_n: load * linear(&self.friction, increment).floored(0.01),
            stiffness_n,
            relaxation_m: if self.terms.carcass {
                (stiffness_n / quadratic(&self.carcass_n_per_m, increment)).abs()
            } else {
                L::join(length_x, length_y)
            },
        }
    }

    #[inline(always)]
    pub fn force(&self, tyre: &Loaded<L>, slip: L::Pair) -> L::Pair {
        let increment = self.increment(tyre.load_n);
        let mut force = self.pure(tyre, increment, slip) * self.weight(increment, slip);
        if self.terms.induced_side_force {
            let (x, y) = L::split(force);
            force = L::join(x, y + self.induced_side_force(tyre, increment, slip));
        }
        if self.terms.combined == [true; 2] {
            return force;
        }
        let (given, ellipse) = (
            L::split(force),
            L::split(self.on_ellipse(tyre, increment, slip)),
        );
        let [has_x, has_y] = self.terms.combined;
        L::join(
            if has_x { given.0 } else { ellipse.0 },
            if has_y { given.1 } else { ellipse.1 },
        )
    }

    #[inline(always)]
    fn pure(&self, tyre: &Loaded<L>, increment: L::Pair, slip: L::Pair) -> L::Pair {
        let load = L::twice(tyre.load_n);
        let per_force = (self.shape * tyre.peak_n).reciprocal();
        let slope = tyre.stiffness_n * per_force;
        let offset = slope * linear(&self.slip_shift, increment)
            + load * linear(&self.camber_thrust, increment) * per_force;
        let x = slope * slip + offset;
        let side = self.curvature_sides[0] - self.curvature_sides[1] * x.constant(1.0).copysign(x);
        let curvature = (quadratic(&self.curvature, increment) * side).capped(1.0);
        tyre.peak_n * sin(angle(self.shape, curvature, x))
            + load * linear(&self.force_shift, increment)
    }

    /// The share of each pure force that slip in the other direction leaves.
    #[inline(always)]
    fn weight(&self, increment: L::Pair, slip: L::Pair) -> L::Pair {
        let slope =
            self.weight_slope * cos_atan(self.weight_softening * (slip - self.weight_centre));
        let curvature = linear(&self.weight_curvature, increment).capped(1.0);
        let shift = linear(&self.weight_shift, increment);
        let weight = cos(angle(
            self.weight_shape,
            curvature,
            slope * (L::swap(slip) + shift),
        ));
        if self.terms.large_shifts {
            return weight / cos(angle(self.weight_shape, curvature, slope * shift));
        }
        let small_angle = self.weight_shape * shift * slope;
        weight * (small_angle * small_angle * 0.5 + 1.0)
    }

    #[inline(always)]
    fn induced_side_force(&self, tyre: &Loaded<L>, increment: L::Pair, slip: L::Pair) -> L::Wheel {
        let (along, across) = L::split(slip);
        let [by_angle, factor, by_slip] = self.induced_shape;
        let size_n = L::split(tyre.peak_n).1 * linear(&self.induced, L::split(increment).0);
        size_n * cos_atan(by_angle * across) * sin_atan(factor, by_slip * along)
    }

    /// Reads both pure curves at the resultant of the normalised slips and shares the force in
    /// their direction. The offsets at zero slip stay, so pure-slip forces are unchanged.
    #[inline(always)]
    fn on_ellipse(&self, tyre: &Loaded<L>, increment: L::Pair, slip: L::Pair) -> L::Pair {
        let per_slip = tyre.stiffness_n.abs() / tyre.peak_n;
        let normalised = (slip * per_slip).abs();
        let square = normalised * normalised;
        let resultant = (square + L::swap(square)).sqrt().floored(1e-12);
        let offset = self.pure(tyre, increment, slip.constant(0.0));
        let force = self.pure(tyre, increment, (resultant / per_slip).copysign(slip));
        offset + (force - offset) * (normalised / resultant)
    }
}

#[inline(always)]
fn linear<R: Real>(coefficients: &[R; 2], x: R) -> R {
    coefficients[0] + coefficients[1] * x
}

#[inline(always)]
fn quadratic<R: Real>(coefficients: &[R; 3], x: R) -> R {
    coefficients[0] + (coefficients[1] + coefficients[2] * x) * x
}

#[inline(always)]
fn cos_atan<R: Real>(x: R) -> R {
    (x * x + 1.0).sqrt().reciprocal()
}

/// `C·atan(x − E·(x − atan x))`, where `x` already holds the factor B.
#[inline(always)]
fn angle<R: Real>(shape: R, curvature: R, x: R) -> R {
    shape * atan((x - curvature * x) + curvature * atan(x))
}

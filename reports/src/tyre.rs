//! A tyre's figures and force curves, and their page.

use brakebench_text::{number, quantity};

use crate::{Chart, Page, Series, Table};

/// A tyre in steady state, in ISO axes, at zero camber and on the surface of its data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TyreReport {
    /// Its name.
    pub name: String,
    /// The load that its data are for.
    pub nominal_load_n: f64,
    /// The highest load that its data cover, if they say.
    pub max_load_n: Option<f64>,
    /// The version of its equations, if it is a Magic Formula tyre.
    pub magic_formula_version: Option<&'static str>,
    /// The side of the car on which it was measured, if its data say.
    pub measured_side: Option<&'static str>,
    /// What was assumed where its data are silent, in sentences.
    pub notes: Vec<String>,
    /// Pure slip at several loads.
    pub loads: Vec<TyreAtLoad>,
    /// Combined slip at the nominal load.
    pub combined_slip: Vec<CombinedSlipCurve>,
}

/// A tyre in pure slip at one load.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TyreAtLoad {
    /// The load.
    pub load_n: f64,
    /// The most braking force, over the load.
    pub peak_friction: f64,
    /// The slip at that peak.
    pub peak_slip: f64,
    /// The braking force of a locked wheel, over the load.
    pub locked_friction: f64,
    /// The slope of the longitudinal force at zero slip.
    pub slip_stiffness_n: f64,
    /// The slope of the lateral force at zero slip angle.
    pub cornering_stiffness_n_per_rad: f64,
    /// The longitudinal and the lateral relaxation length.
    pub relaxation_m: [f64; 2],
    /// `[slip, Fx in N]`.
    pub longitudinal: Vec<[f64; 2]>,
    /// `[slip angle in degrees, Fy in N]`.
    pub lateral: Vec<[f64; 2]>,
}

/// Both forces over the range of slip, at one slip angle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CombinedSlipCurve {
    /// The slip angle.
    pub slip_angle_deg: f64,
    /// Each slip with its `[Fx, Fy]`.
    pub forces_n: Vec<(f64, [f64; 2])>,
}

impl TyreReport {
    /// Its loads, equations and notes, each under a name.
    pub fn facts(&self) -> Vec<(String, String)> {
        let in_newtons = |load_n| quantity(load_n, "N");
        let equations =
            (self.magic_formula_version).map(|version| format!("Magic Formula {version}"));
        let facts = [
            ("Nominal load", Some(in_newtons(self.nominal_load_n))),
            ("Highest load", self.max_load_n.map(in_newtons)),
            ("Equations", equations),
            ("Measured on the", self.measured_side.map(String::from)),
        ];
        let notes = self.notes.iter().map(|note| ("Note", Some(note.clone())));
        (facts.into_iter().chain(notes))
            .filter_map(|(name, value)| Some((name.into(), value?)))
            .collect()
    }

    /// Its figures at each load.
    pub fn table(&self) -> Table {
        let header = [
            "Load (N)",
            "Peak friction",
            "At slip",
            "Locked",
            "Slip stiffness (kN)",
            "Cornering (N/°)",
            "Relaxation x (m)",
            "Relaxation y (m)",
        ];
        let row = |tyre: &TyreAtLoad| {
            let figures = [
                tyre.load_n,
                tyre.peak_friction,
                tyre.peak_slip,
                tyre.locked_friction,
                tyre.slip_stiffness_n / 1e3,
                tyre.cornering_stiffness_n_per_rad.to_radians(),
                tyre.relaxation_m[0],
                tyre.relaxation_m[1],
            ];
            figures.map(number).into()
        };
        let rows = self.loads.iter().map(row);
        Table::of_rows("Straight-line braking and stiffness", &header, rows)
    }

    /// The text of `tyre.svg`.
    pub fn svg(&self) -> String {
        let description =
            "Steady-state forces in ISO axes, at zero camber, on the surface of the tyre's data.";
        let page = Page {
            title: self.name.clone(),
            description: description.into(),
            facts: self.facts(),
            tables: vec![self.table()],
            charts: self.charts(),
        };
        page.to_svg()
    }

    fn charts(&self) -> Vec<Chart> {
        let mut longitudinal = Chart::new("Longitudinal force", "Slip", "Fx (N)");
        let mut lateral = Chart::new("Lateral force", "Slip angle (°)", "Fy (N)");
        for tyre in &self.loads {
            let line =
                |points: &[[f64; 2]]| Series::line(quantity(tyre.load_n, "N"), points.to_vec());
            longitudinal.series.push(line(&tyre.longitudinal));
            lateral.series.push(line(&tyre.lateral));
        }
        let title = "Side force under braking, at nominal load";
        let mut braking = Chart::new(title, "Slip", "Fy (N)");
        let mut ellipse = Chart {
            equal_aspect: true,
            ..Chart::new("Combined slip, at nominal load", "Fx (N)", "Fy (N)")
        };
        for curve in &self.combined_slip {
            let label = quantity(curve.slip_angle_deg + 0.0, "°");
            let braked = curve.forces_n.iter().filter(|(slip, _)| *slip <= 0.0);
            let side_forces = braked.map(|&(slip, [_, fy_n])| [slip, fy_n]);
            braking.series.push(Series::line(&label, side_forces));
            let forces_n = curve.forces_n.iter().map(|&(_, force_n)| force_n);
            ellipse.series.push(Series::line(label, forces_n));
        }
        vec![longitudinal, lateral, braking, ellipse]
    }
}

//! Magic Formula coefficients from a table of measured forces.

use std::f64::consts::FRAC_PI_2;
use std::path::Path;

use brakebench_logs::CsvTable;
use brakebench_plant::Vehicle;
use brakebench_plant::tyre::{MagicFormula, SteadyTyre, Tyre, Version};
use brakebench_reports::{FitData, Identification, ValidationCurves, ValidationRows};
use brakebench_scenarios::{Scenario, TyreModel};
use brakebench_text::Error;
use rayon::prelude::*;

use crate::solver::solve;
use crate::unknown::{Unknown, not_identified, rounded};
use crate::validation::{as_loaded, check_explained, standard_deviation, validate};

pub(super) const STIFFNESS: &str = "cornering_stiffness_n_per_rad";
const COLUMNS: [&str; 6] = ["fz_n", "kappa", "alpha_rad", "gamma_rad", "fx_n", "fy_n"];
/// The most that each may be, either way: far beyond any tyre.
const LIMITS: [f64; 6] = [1e6, 10.0, FRAC_PI_2, FRAC_PI_2, 1e7, 1e7];
/// Ours: a longer table is thinned evenly to this many rows for the fit.
const MOST_FITTED_ROWS: usize = 20_000;
/// Errors of force below this share of the load are not told apart.
const LEAST_NOISE: f64 = 1e-4;
/// Ours: a force that varies by less than this share of the load was not the test's subject.
const LEAST_VARIATION: f64 = 0.05;

/// Ours: coefficients can stand in for one another, so that a table may determine the curve but not
/// each of them. Their priors are then given up, if keeping them multiplies an error by this.
const MOST_COST_OF_PRIORS: f64 = 1.25;

#[rustfmt::skip]
const POSITIVE: [(&str, [f64; 2]); 13] = [
    ("PCX1", [0.8, 2.5]), ("PDX1", [0.03, 3.0]), ("PKX1", [0.5, 200.0]),
    ("PCY1", [0.5, 2.5]), ("PDY1", [0.03, 3.0]), ("PKY2", [0.2, 3000.0]),
    ("RBX1", [0.01, 60.0]), ("RCX1", [0.3, 2.0]), ("RBY1", [0.01, 60.0]), ("RCY1", [0.3, 2.0]),
    ("RVY4", [0.1, 200.0]), ("RVY5", [0.5, 3.0]), ("RVY6", [1.0, 100.0]),
];
/// Coefficients of either sign, each with what counts as its size. It may be ten times that.
#[rustfmt::skip]
const SIGNED: &[(&str, f64)] = &[
    ("PDX2", 0.3), ("PDX3", 20.0), ("PEX1", 2.0), ("PEX2", 2.0), ("PEX3", 2.0), ("PEX4", 1.0),
    ("PKX2", 10.0), ("PKX3", 1.0), ("PHX1", 0.01), ("PHX2", 0.01), ("PVX1", 0.05), ("PVX2", 0.05),
    ("PDY2", 0.3), ("PDY3", 10.0), ("PEY1", 2.0), ("PEY2", 2.0), ("PEY3", 1.0), ("PEY4", 20.0),
    ("PKY3", 2.0), ("PKY6", 2.0), ("PKY7", 1.0), ("PHY1", 0.01), ("PHY2", 0.01), ("PHY3", 0.1),
    ("PVY1", 0.05), ("PVY2", 0.1), ("PVY3", 1.0), ("PVY4", 1.0),
    ("RBX2", 15.0), ("REX1", 2.0), ("REX2", 2.0), ("RHX1", 0.02),
    ("RBY2", 15.0), ("RBY3", 0.1), ("REY1", 2.0), ("REY2", 2.0), ("RHY1", 0.02), ("RHY2", 0.02),
    ("RVY1", 0.1), ("RVY2", 0.1), ("RVY3", 1.0),
];
/// Where the shape of the side force that slip induces starts. It acts only with RVY1 to RVY3.
const INDUCED_SHAPE: [(&str, f64); 3] = [("RVY4", 12.0), ("RVY5", 1.9), ("RVY6", 10.0)];

/// Measured forces, in ISO axes. A force that was not measured is NaN.
pub struct ForceTable(Vec<[f64; 6]>);

impl ForceTable {
    /// Reads the columns that `brakebench tyre --points` prints.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (sheet, mut rows) = (CsvTable::read(path, &COLUMNS)?, Vec::new());
        sheet.for_each_row(sheet.required(), |row| {
            for (column, (value, limit)) in row.iter().zip(LIMITS).enumerate() {
                if value.abs() > limit || (value.is_nan() && column < 4) {
                    return Err(format!(
                        "`{}` must be a number within ±{limit:.2}",
                        COLUMNS[column]
                    ));
                }
            }
            if row[0] <= 0.0 {
                return Err("`fz_n` must be positive, as in ISO axes".into());
            }
            rows.push(std::array::from_fn(|column| row[column]));
            Ok(())
        })?;
        match rows.len() < 8 {
            true => Err(Error::in_file(
                path,
                "a fit needs at least 8 rows of forces",
            )),
            false => Ok(Self(rows)),
        }
    }

    /// Fits the scenario's tyre, or leaves it as it is and says why.
    pub(super) fn fit(&self, scenario: &mut Scenario) -> Identification {
        let mut start = self.start(scenario);
        if start.get("RVY6") == 0.0 {
            start.given.extend(INDUCED_SHAPE);
        }
        // Some files have these negative. Their size is fitted, and their sign stays.
        let positive =
            POSITIVE.map(|(name, range)| Unknown::positive(name, start.get(name).abs(), range));
        let unused: &[&str] = match start.version {
            Version::Mf52 => &["PKY6", "PKY7"],
            Version::Mf61 => &["PHY3"],
        };
        let signed =
            (SIGNED.iter().filter(|(name, _)| !unused.contains(name))).map(|&(name, size)| {
                Unknown::sized(name, start.get(name), size, [-10.0 * size, 10.0 * size])
            });
        // PKY1 means nothing without PKY2, which one load cannot determine.
        let stiffness = cornering_stiffness(&start, &scenario.vehicle);
        let stiffness = Unknown::positive(STIFFNESS, stiffness, [1e2, 1e7]);
        let unknowns = Vec::from_iter([stiffness].into_iter().chain(positive).chain(signed));
        (self.identify(&start, &unknowns, scenario))
            .unwrap_or_else(|why| not_identified(FitData::TyreForces, &unknowns, &why))
    }

    /// The prior's coefficients if it has its own, or else the built-in ones at the table's median load.
    fn start(&self, prior: &Scenario) -> MagicFormula {
        if let TyreModel::Coefficients(formula) = &prior.tyre.model {
            return MagicFormula::clone(formula);
        }
        let mut loads_n = Vec::from_iter(self.0.iter().map(|row| row[0]));
        loads_n.sort_by(f64::total_cmp);
        let mut formula = MagicFormula::built_in(prior.vehicle.mass_kg);
        formula
            .given
            .insert("FNOMIN", rounded(loads_n[loads_n.len() / 2]));
        formula
    }

    fn identify(
        &self,
        start: &MagicFormula,
        unknowns: &[Unknown],
        scenario: &mut Scenario,
    ) -> Result<Identification, String> {
        let vehicle = &scenario.vehicle.values;
        let rows = |held_out: bool| {
            let own = self
                .0
                .iter()
                .enumerate()
                .filter(move |(index, _)| (index % 4 == 2) == held_out);
            own.map(|(_, row)| *row)
        };
        let fitted_rows =
            Vec::from_iter(rows(false).step_by(rows(false).count().div_ceil(MOST_FITTED_ROWS)));
        let solution = solve(unknowns, &[LEAST_NOISE; 2], MOST_COST_OF_PRIORS, &|sets| {
            let errors = |set: &Vec<f64>| {
                let tyre = Tyre::MagicFormula(Box::new(with_values(start, unknowns, set, vehicle)));
                let each = forces_n(&tyre, vehicle, &fitted_rows)
                    .into_iter()
                    .zip(&fitted_rows);
                let errors = each.flat_map(|(force_n, row)| {
                    [0, 1].map(|axis| {
                        if row[4 + axis].is_nan() {
                            0.0
                        } else {
                            (force_n[axis] - row[4 + axis]) / row[0]
                        }
                    })
                });
                errors.collect()
            };
            sets.par_iter().map(errors).collect()
        });
        // A force that is only ever noise is no reason to refuse the other.
        let shares =
            |axis: usize| Vec::from_iter(fitted_rows.iter().map(|row| row[4 + axis] / row[0]));
        let is_decisive = [0, 1].map(|axis| standard_deviation(&shares(axis)) > LEAST_VARIATION);
        for axis in [0, 1].into_iter().filter(|&axis| is_decisive[axis]) {
            check_explained(COLUMNS[4 + axis], solution.noise[axis], &shares(axis))?;
        }

        let mut identification = solution.identification(FitData::TyreForces);
        let mut fitted = scenario.clone();
        if identification.determines_something() {
            fitted.tyre.model = TyreModel::Coefficients(Box::new(with_values(
                start,
                unknowns,
                &solution.values,
                vehicle,
            )));
        }
        let (fitted, held_out) = (as_loaded(&fitted)?, Vec::from_iter(rows(true)));
        identification.notes.push(format!(
            "Fitted on {} rows, and validated on another {}. The nominal load is {} N.",
            fitted_rows.len(),
            held_out.len(),
            start.nominal_load_n()
        ));
        let forces = [&*scenario, &fitted]
            .map(|each| forces_n(&each.tyre.build(vehicle), vehicle, &held_out));
        for axis in [0, 1] {
            let measured = Vec::from_iter(held_out.iter().map(|row| row[4 + axis]));
            let [prior, fitted] = forces
                .each_ref()
                .map(|of| Vec::from_iter(of.iter().map(|force| force[axis])));
            let slips = Vec::from_iter(held_out.iter().map(|row| row[1 + axis]));
            let curves = ValidationCurves {
                rows: [ValidationRows::Slip, ValidationRows::SlipAngleRad][axis](slips),
                measured,
                prior,
                fitted: fitted.clone(),
            };
            let is_decisive = is_decisive[axis] || is_decisive == [false; 2];
            let validation = validate(COLUMNS[4 + axis], true, is_decisive, curves, &fitted);
            identification.validations.extend(validation);
        }
        *scenario = fitted;
        Ok(identification)
    }
}

/// Of one tyre at its nominal load, in N/rad.
pub(super) fn cornering_stiffness(formula: &MagicFormula, vehicle: &Vehicle) -> f64 {
    let tyre = Tyre::MagicFormula(Box::new(formula.clone()));
    SteadyTyre::new(&tyre, vehicle, 0, 0.0).stiffnesses(formula.nominal_load_n())[1]
}

/// The first value is the cornering stiffness, and the others are coefficients.
fn with_values(
    start: &MagicFormula,
    unknowns: &[Unknown],
    values: &[f64],
    vehicle: &Vehicle,
) -> MagicFormula {
    let mut formula = start.clone();
    for (unknown, &value) in unknowns.iter().zip(values) {
        if let Some(name) = MagicFormula::known(&unknown.name).filter(|_| value != unknown.prior) {
            let is_negated = start.get(name) < 0.0 && unknown.prior > 0.0;
            formula
                .given
                .insert(name, if is_negated { -value } else { value });
        }
    }
    let factor = values[0] / cornering_stiffness(&formula, vehicle);
    formula.given.insert("PKY1", formula.get("PKY1") * factor);
    formula
}

fn forces_n(tyre: &Tyre, vehicle: &Vehicle, rows: &[[f64; 6]]) -> Vec<[f64; 2]> {
    let mut forces_n = Vec::new();
    for alike in rows.chunk_by(|a, b| a[3] == b[3]) {
        let steady = SteadyTyre::new(tyre, vehicle, 0, alike[0][3]);
        forces_n.extend(
            alike
                .iter()
                .map(|row| steady.force_n(row[0], row[1], row[2])),
        );
    }
    forces_n
}

//! Measures a tyre's figures and force curves for its report.

use brakebench_plant::Vehicle;
use brakebench_plant::tyre::{Side, SteadyTyre, Tyre, Version};
use brakebench_reports::{CombinedSlipCurve, TyreAtLoad, TyreReport};
use brakebench_scenarios::TyreSpec;

/// Pure slip is measured at these multiples of the nominal load.
const LOADS: [f64; 3] = [0.5, 1.0, 1.5];
const MOST_SLIP_ANGLE_DEG: f64 = 25.0;
/// Negative angles give positive side forces.
const COMBINED_SLIP_ANGLES_DEG: [f64; 4] = [-0.0, -2.0, -5.0, -10.0];

/// The tyre as measured. A model without a nominal load of its own takes that of `vehicle`.
pub fn tyre_report(spec: &TyreSpec, vehicle: &Vehicle) -> TyreReport {
    let tyre = spec.build(vehicle);
    let steady = SteadyTyre::new(&tyre, vehicle, 0, 0.0);
    let nominal_load_n = steady.nominal_load_n();
    let formula = match &tyre {
        Tyre::MagicFormula(formula) => Some(formula),
        _ => None,
    };
    let combined_slip = |slip_angle_deg: f64| {
        let force_n = |slip| steady.force_n(nominal_load_n, slip, slip_angle_deg.to_radians());
        CombinedSlipCurve {
            slip_angle_deg,
            forces_n: slips().map(|slip| (slip, force_n(slip))).collect(),
        }
    };
    TyreReport {
        name: spec.label(),
        nominal_load_n,
        max_load_n: tyre.max_load_n(),
        magic_formula_version: formula.map(|formula| match formula.version {
            Version::Mf52 => "5.2",
            Version::Mf61 => "6.1",
        }),
        measured_side: formula.map(|formula| match formula.side {
            Side::Left => "left",
            Side::Right => "right",
        }),
        notes: Vec::from_iter(tyre.substitutions().into_iter().chain(spec.rear_note())),
        loads: (LOADS.map(|share| at_load(&steady, share * nominal_load_n))).into(),
        combined_slip: COMBINED_SLIP_ANGLES_DEG.map(combined_slip).into(),
    }
}

/// From −1 to 1, crowded around zero where the curves bend.
fn slips() -> impl Iterator<Item = f64> {
    (-100..=100).map(|point: i32| f64::from(point * point.abs()) / 1e4)
}

fn at_load(tyre: &SteadyTyre, load_n: f64) -> TyreAtLoad {
    let peak = tyre.peak(load_n);
    let [slip_stiffness_n, cornering_stiffness_n_per_rad] = tyre.stiffnesses(load_n);
    let fx_n = |slip| tyre.force_n(load_n, slip, 0.0)[0];
    let fy_n = |angle_deg: f64| tyre.force_n(load_n, 0.0, angle_deg.to_radians())[1];
    let angles_deg = slips().map(|share| MOST_SLIP_ANGLE_DEG * share);
    TyreAtLoad {
        load_n,
        peak_friction: peak.friction,
        peak_slip: peak.slip,
        locked_friction: -fx_n(-1.0) / load_n,
        slip_stiffness_n,
        cornering_stiffness_n_per_rad,
        relaxation_m: tyre.relaxation_m(load_n),
        longitudinal: slips().map(|slip| [slip, fx_n(slip)]).collect(),
        lateral: angles_deg.map(|deg| [deg, fy_n(deg)]).collect(),
    }
}

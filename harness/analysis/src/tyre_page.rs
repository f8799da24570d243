//! A page that describes and plots a tyre.

use brakebench_plant::Vehicle;
use brakebench_plant::tyre::{Side, SteadyTyre, Tyre, Version};
use brakebench_reports::{Chart, Page, Series, Table};
use brakebench_scenarios::TyreSpec;
use brakebench_text::{number, quantity};

/// Curves are drawn at these multiples of the nominal load.
const LOADS: [f64; 3] = [0.5, 1.0, 1.5];
const SLIP_ANGLES_DEG: [f64; 4] = [0.0, 2.0, 5.0, 10.0];

/// The tyre as measured. A model without a nominal load of its own takes that of `vehicle`.
pub fn tyre_page(spec: &TyreSpec, vehicle: &Vehicle) -> Page {
    let tyre = spec.build(vehicle);
    let steady = SteadyTyre::new(&tyre, vehicle, 0, 0.0);
    let mut facts = vec![("Nominal load", quantity(steady.nominal_load_n(), "N"))];
    facts.extend(
        tyre.max_load_n()
            .map(|load_n| ("Highest load", quantity(load_n, "N"))),
    );
    if let Tyre::MagicFormula(formula) = &tyre {
        facts.push((
            "Equations",
            if formula.version == Version::Mf52 {
                "Magic Formula 5.2"
            } else {
                "Magic Formula 6.1"
            }
            .into(),
        ));
        facts.push((
            "Measured on the",
            if formula.side == Side::Left {
                "left"
            } else {
                "right"
            }
            .into(),
        ));
    }
    let notes = tyre.substitutions().into_iter().chain(spec.rear_note());
    facts.extend(notes.map(|note| ("Note", note)));
    Page {
        title: spec.label(),
        description:
            "Steady-state forces in ISO axes, at zero camber, on the surface of the tyre's data."
                .into(),
        facts: facts
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect(),
        tables: vec![figures(&steady)],
        charts: charts(&steady),
    }
}

fn figures(tyre: &SteadyTyre) -> Table {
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
    let row = |share: f64| {
        let load_n = share * tyre.nominal_load_n();
        let (peak, [length_x, length_y]) = (tyre.peak(load_n), tyre.relaxation_m(load_n));
        let [slip_stiffness_n, cornering_n_per_rad] = tyre.stiffnesses(load_n);
        let locked = -tyre.force_n(load_n, -1.0, 0.0)[0] / load_n;
        [
            load_n,
            peak.friction,
            peak.slip,
            locked,
            slip_stiffness_n / 1e3,
            cornering_n_per_rad.to_radians(),
            length_x,
            length_y,
        ]
        .map(number)
        .into()
    };
    Table {
        title: "Straight-line braking and stiffness".into(),
        header: header.map(String::from).into(),
        rows: LOADS.map(row).into(),
    }
}

fn charts(tyre: &SteadyTyre) -> Vec<Chart> {
    // From −1 to 1, crowded around zero where the curves bend.
    let sweep = || (-100..=100).map(|point: i32| f64::from(point * point.abs()) / 1e4);
    let mut longitudinal = Chart::new("Longitudinal force", "Slip", "Fx (N)");
    let mut lateral = Chart::new("Lateral force", "Slip angle (°)", "Fy (N)");
    for load_n in LOADS.map(|share| share * tyre.nominal_load_n()) {
        let label = quantity(load_n, "N");
        longitudinal.series.push(Series::line(
            &label,
            sweep().map(|slip| [slip, tyre.force_n(load_n, slip, 0.0)[0]]),
        ));
        lateral.series.push(Series::line(
            label,
            sweep()
                .map(|share| 25.0 * share)
                .map(|deg| [deg, tyre.force_n(load_n, 0.0, deg.to_radians())[1]]),
        ));
    }
    let mut braking = Chart::new(
        "Side force under braking, at nominal load",
        "Slip",
        "Fy (N)",
    );
    let mut ellipse = Chart {
        equal_aspect: true,
        ..Chart::new("Combined slip, at nominal load", "Fx (N)", "Fy (N)")
    };
    for angle_deg in SLIP_ANGLES_DEG {
        let (label, force_n) = (quantity(-angle_deg + 0.0, "°"), |slip| {
            tyre.force_n(tyre.nominal_load_n(), slip, -angle_deg.to_radians())
        });
        braking.series.push(Series::line(
            &label,
            sweep()
                .filter(|&slip| slip <= 0.0)
                .map(|slip| [slip, force_n(slip)[1]]),
        ));
        ellipse
            .series
            .push(Series::line(label, sweep().map(force_n)));
    }
    vec![longitudinal, lateral, braking, ellipse]
}

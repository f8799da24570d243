//! Which parameters each manoeuvre identifies, and where they go in a scenario.

use brakebench_plant::tyre::{Linear, MagicFormula, Relaxation, SteadyTyre, Tyre};
use brakebench_plant::{Motor, Vehicle};
use brakebench_scenarios::{Scenario, TyreModel};

use super::manoeuvre::Manoeuvre;
use super::unknown::{Unknown, rounded};
use crate::study::tyre_page::stiffnesses;

const FRONT_STIFFNESS: &str = "cornering_stiffness_front_n_per_rad";
pub const REAR_STIFFNESS: &str = "cornering_stiffness_rear_n_per_rad";

/// Factors on the priors that give a car with grip and understeer. Where the prior spins, its
/// errors are chaos, and show the solver no way out.
const STABLE: [(&str, f64); 6] = [
    ("PDY1", 1.8),
    ("PKY2", 4.0),
    ("mu", 1.8),
    (FRONT_STIFFNESS, 0.7),
    (REAR_STIFFNESS, 1.3),
    ("front_roll_share", 1.3),
];

type Put = Box<dyn Fn(&mut Scenario, f64) + Sync>;

/// One way to make the plant follow a manoeuvre.
pub struct Parameters {
    base: Scenario,
    pub unknowns: Vec<Unknown>,
    /// One for each unknown, applied in order.
    puts: Vec<Put>,
    /// Whether the rear axle's stiffness is no unknown, but follows from them.
    pub derives_rear_stiffness: bool,
}

impl Parameters {
    /// What `manoeuvre` can tell about the `prior` car, keeping its tyre model. `None` if that
    /// has no cornering stiffness to fit.
    pub fn of(manoeuvre: Manoeuvre, prior: &Scenario) -> Option<Self> {
        let mut parameters = Self::none(prior);
        match (manoeuvre, prior.tyre.build(&prior.vehicle)) {
            (Manoeuvre::CoastDown, _) => parameters.add_resistances(),
            (Manoeuvre::Drive, _) => parameters.add_powertrain(),
            (Manoeuvre::Handling, Tyre::MagicFormula(formula)) => parameters.add_formula(formula),
            (Manoeuvre::Handling, Tyre::Linear(linear, _)) => parameters.add_linear(&linear),
            (Manoeuvre::Handling, Tyre::Friction(..)) => return None,
        }
        Some(parameters)
    }

    /// Handling on the linear tyre that is nearest to the prior's. No other lets the axles differ.
    pub fn of_linear_tyre(prior: &Scenario) -> Self {
        let tyre = prior.tyre.build(&prior.vehicle);
        let [front, rear] =
            [0, 1].map(|axle| axle_stiffnesses(&tyre, &prior.vehicle, axle).map(rounded));
        let steady = SteadyTyre::new(&tyre, &prior.vehicle, 0, 0.0);
        let linear = Linear {
            slip_stiffness_n: [front[0], rear[0]],
            cornering_stiffness_n_per_rad: [front[1], rear[1]],
            load_dependent: false,
            mu: Some(rounded(steady.nominal_friction())),
        };
        let [x_m, y_m] = steady.relaxation_m(steady.nominal_load_n()).map(rounded);
        let mut parameters = Self::none(prior);
        parameters.add_linear(&linear);
        parameters.base.tyre.model = TyreModel::Linear(linear, Relaxation { x_m, y_m });
        parameters
    }

    /// The scenario with these values. Any beyond its own unknowns are ignored.
    pub fn scenario(&self, values: &[f64]) -> Scenario {
        let mut scenario = self.base.clone();
        for (put, &value) in self.puts.iter().zip(values) {
            put(&mut scenario, value);
        }
        scenario
    }

    fn none(prior: &Scenario) -> Self {
        Self {
            base: prior.clone(),
            unknowns: Vec::new(),
            puts: Vec::new(),
            derives_rear_stiffness: false,
        }
    }

    fn add(&mut self, unknown: Unknown, put: impl Fn(&mut Scenario, f64) + Sync + 'static) {
        self.unknowns.push(unknown);
        self.puts.push(Box::new(put));
    }

    /// A positive value of the vehicle.
    fn add_key(&mut self, name: &str, range: [f64; 2], place: fn(&mut Vehicle) -> &mut f64) {
        let unknown = Unknown::positive(name, *place(&mut self.base.vehicle.values), range);
        self.add(unknown, move |to, value| {
            *place(&mut to.vehicle.values) = value
        });
    }

    fn add_resistances(&mut self) {
        self.add_key("drag_area_m2", [0.02, 15.0], |car| &mut car.drag_area_m2);
        self.add_key("rolling_resistance", [0.001, 0.3], |car| {
            &mut car.rolling_resistance
        });
    }

    fn add_powertrain(&mut self) {
        let given = self.base.vehicle.powertrain.clone();
        let prior_nm = given.peak_nm();
        let unknown = Unknown::positive("peak_torque_nm", prior_nm, [2.0, 2e4]);
        self.add(unknown, move |to, peak_nm| {
            let powertrain = &mut to.vehicle.values.powertrain;
            let curve = powertrain.torque_nm.iter_mut().map(|point| &mut point[1]);
            for torque_nm in curve.chain([&mut powertrain.clutch_nm]) {
                *torque_nm = rounded(*torque_nm * peak_nm / prior_nm);
            }
        });
        self.add_key("overrun_nm", [1.0, 1e4], |car| {
            &mut car.powertrain.overrun_nm
        });
        self.add_key("torque_lag_ms", [2.0, 2000.0], |car| {
            &mut car.powertrain.torque_lag_ms
        });
        if given.motor == Motor::Combustion && given.turbo_share > 0.0 {
            let share = Unknown::sized("turbo_share", given.turbo_share, 0.4, [0.0, 0.9]);
            self.add(share, |to, share| {
                to.vehicle.values.powertrain.turbo_share = share
            });
            self.add_key("turbo_lag_ms", [20.0, 5000.0], |car| {
                &mut car.powertrain.turbo_lag_ms
            });
        }
    }

    fn add_chassis(&mut self) {
        self.add_key("yaw_inertia_kgm2", [10.0, 1e6], |car| {
            &mut car.yaw_inertia_kgm2
        });
        if self.base.model.has_track() {
            let prior = self.base.vehicle.front_roll_share;
            let share = Unknown::sized("front_roll_share", prior, 0.6, [0.0, 1.0]);
            self.add(share, |to, share| {
                to.vehicle.values.front_roll_share = share
            });
        }
        for unknown in &mut self.unknowns {
            let factor = STABLE.iter().find(|(name, _)| *name == unknown.name);
            unknown.guess = factor.map(|(_, factor)| factor * unknown.prior);
        }
    }

    /// One tyre serves both axles, so only its change with load, PKY2, lets their stiffnesses differ.
    fn add_formula(&mut self, formula: Box<MagicFormula>) {
        for (name, range) in [("PDY1", [0.05, 3.0]), ("PKY2", [0.2, 3000.0])] {
            let unknown = Unknown::positive(name, formula.get(name), range);
            self.add(unknown, move |to, value| {
                _ = formula_of(to).given.insert(name, value)
            });
        }
        let prior = cornering_stiffness(&self.base, 0);
        self.add(
            Unknown::positive(FRONT_STIFFNESS, prior, [1e3, 1e7]),
            |to, wanted| {
                let factor = wanted / cornering_stiffness(to, 0);
                let formula = formula_of(to);
                formula.given.insert("PKY1", formula.get("PKY1") * factor);
            },
        );
        self.base.tyre.model = TyreModel::Coefficients(formula);
        self.derives_rear_stiffness = true;
        self.add_chassis();
    }

    fn add_linear(&mut self, linear: &Linear) {
        if let Some(mu) = linear.mu {
            let unknown = Unknown::positive("mu", mu, [0.05, 3.0]);
            self.add(unknown, |to, mu| linear_of(to).mu = Some(mu));
        }
        for (axle, name) in [FRONT_STIFFNESS, REAR_STIFFNESS].into_iter().enumerate() {
            let prior = linear.cornering_stiffness_n_per_rad[axle];
            self.add(
                Unknown::positive(name, prior, [1e3, 1e7]),
                move |to, stiffness| {
                    linear_of(to).cornering_stiffness_n_per_rad[axle] = stiffness;
                },
            );
        }
        self.add_chassis();
    }
}

fn formula_of(scenario: &mut Scenario) -> &mut MagicFormula {
    match &mut scenario.tyre.model {
        TyreModel::Coefficients(formula) => formula,
        _ => unreachable!("the base has coefficients"),
    }
}

fn linear_of(scenario: &mut Scenario) -> &mut Linear {
    match &mut scenario.tyre.model {
        TyreModel::Linear(linear, _) => linear,
        _ => unreachable!("the base has a linear tyre"),
    }
}

/// Of the front (0) or rear (1) axle of the nameplate car at rest, in N/rad.
pub fn cornering_stiffness(scenario: &Scenario, axle: usize) -> f64 {
    axle_stiffnesses(
        &scenario.tyre.build(&scenario.vehicle),
        &scenario.vehicle,
        axle,
    )[1]
}

fn axle_stiffnesses(tyre: &Tyre, vehicle: &Vehicle, axle: usize) -> [f64; 2] {
    let steady = SteadyTyre::new(tyre, vehicle, 2 * axle, 0.0);
    stiffnesses(&steady, vehicle.static_wheel_load_n()[axle]).map(|wheel| 2.0 * wheel)
}

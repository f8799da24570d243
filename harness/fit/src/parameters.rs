//! Which parameters each manoeuvre identifies, and where they go in a scenario.

use brakebench_plant::tyre::{Linear, MagicFormula, Tyre};
use brakebench_plant::{Motor, Surface, Vehicle};
use brakebench_scenarios::{Nameplate, Scenario, TyreModel, TyreSpec};

use crate::forces;
use crate::manoeuvre::Manoeuvre;
use crate::unknown::{Unknown, rounded};

const FRONT_STIFFNESS: &str = "cornering_stiffness_front_n_per_rad";
const REAR_STIFFNESS: &str = "cornering_stiffness_rear_n_per_rad";

/// Ours: with this factor on the prior `rear_grip`, the front axle slides first.
const SAFE_REAR_GRIP: f64 = 1.3;
/// Factors on the priors that give a car with grip and understeer. Where the prior spins, its
/// errors are chaos, and show the solver no way out.
const STABLE: [(&str, f64); 6] = [
    ("PDY1", 1.4),
    ("rear_grip", SAFE_REAR_GRIP),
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

    /// An axle's cornering stiffness, which `scale` multiplies.
    fn add_stiffness(&mut self, axle: usize, scale: fn(&mut Scenario, usize, f64)) {
        let name = [FRONT_STIFFNESS, REAR_STIFFNESS][axle];
        let unknown = Unknown::positive(name, cornering_stiffness(&self.base, axle), [1e3, 1e7]);
        self.add(unknown, move |to, wanted| {
            scale(to, axle, wanted / cornering_stiffness(to, axle))
        });
    }

    fn add_rear_grip(&mut self) {
        let prior = self.base.tyre.rear_factors.rear_grip;
        let mut unknown =
            Unknown::positive("rear_grip", prior, TyreSpec::REAR_GRIP.into_inner().into());
        // A log in which the rear never let go bounds its grip from below alone. The best fit then
        // lies on the edge of a spin, and goes over it on other data.
        unknown.safe = Some((prior * SAFE_REAR_GRIP).min(*TyreSpec::REAR_GRIP.end()));
        self.add(unknown, |to, grip| to.tyre.rear_factors.rear_grip = grip);
    }

    fn add_formula(&mut self, formula: Box<MagicFormula>) {
        let grip = Unknown::positive("PDY1", formula.get("PDY1"), [0.05, 3.0]);
        self.add(grip, |to, grip| {
            formula_of(to).given.insert("PDY1", grip);
        });
        self.base.tyre.model = TyreModel::Coefficients(formula);
        self.add_rear_grip();
        self.add_stiffness(0, |to, _, factor| {
            let formula = formula_of(to);
            formula.given.insert("PKY1", formula.get("PKY1") * factor);
        });
        self.add_stiffness(1, |to, _, factor| {
            let (least, most) = TyreSpec::REAR_STIFFNESS.into_inner();
            let own = &mut to.tyre.rear_factors.rear_stiffness;
            *own = (*own * factor).clamp(least, most);
        });
        self.add_chassis();
    }

    fn add_linear(&mut self, linear: &Linear) {
        if let Some(mu) = linear.mu {
            let unknown = Unknown::positive("mu", mu, [0.05, 3.0]);
            self.add(unknown, |to, mu| linear_of(to).mu = Some(mu));
            self.add_rear_grip();
        }
        for axle in [0, 1] {
            self.add_stiffness(axle, |to, axle, factor| {
                linear_of(to).cornering_stiffness_n_per_rad[axle] *= factor
            });
        }
        self.add_chassis();
    }
}

/// Whether two cars differ in nothing but their names and what logs are fitted for.
pub fn is_same_car(a: &Nameplate, b: &Nameplate) -> bool {
    let (mut car, other) = (a.values.clone(), &b.values);
    car.drag_area_m2 = other.drag_area_m2;
    car.rolling_resistance = other.rolling_resistance;
    car.yaw_inertia_kgm2 = other.yaw_inertia_kgm2;
    car.front_roll_share = other.front_roll_share;
    let (drive, theirs) = (&mut car.powertrain, &other.powertrain);
    drive.torque_nm.clone_from(&theirs.torque_nm);
    drive.clutch_nm = theirs.clutch_nm;
    drive.overrun_nm = theirs.overrun_nm;
    drive.torque_lag_ms = theirs.torque_lag_ms;
    drive.turbo_share = theirs.turbo_share;
    drive.turbo_lag_ms = theirs.turbo_lag_ms;
    car == *other
}

/// The value in `scenario` of the fitted parameter `name`, if that is one of its tyre's.
pub fn tyre_value(scenario: &Scenario, name: &str) -> Option<f64> {
    match (name, scenario.tyre.build(&scenario.vehicle)) {
        (FRONT_STIFFNESS, _) => Some(cornering_stiffness(scenario, 0)),
        (REAR_STIFFNESS, _) => Some(cornering_stiffness(scenario, 1)),
        ("rear_grip", _) => Some(scenario.tyre.rear_factors.rear_grip),
        ("mu", Tyre::Linear(linear, _)) => linear.mu,
        (forces::STIFFNESS, Tyre::MagicFormula(formula)) => {
            Some(forces::cornering_stiffness(&formula, &scenario.vehicle))
        }
        (_, Tyre::MagicFormula(formula)) => MagicFormula::known(name).map(|name| formula.get(name)),
        _ => None,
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
fn cornering_stiffness(scenario: &Scenario, axle: usize) -> f64 {
    let tyre = scenario.steady_tyre(axle, &Surface::AS_MEASURED);
    2.0 * tyre.stiffnesses(scenario.vehicle.static_wheel_load_n()[axle])[1]
}

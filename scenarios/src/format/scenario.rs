//! The whole scenario, and the rules that span its tables.

use std::collections::BTreeMap;

use brakebench_plant::tyre::{BeltError, SteadyTyre};
use brakebench_plant::{Car, Integrator, Model, Surface};
use brakebench_text::{Error, Origin};

use super::schema::{json, one_or_more};
use super::{
    closed_loop::check_drivers,
    deviation::check_payload,
    keys::{Field, Key, Keys, Section, choose},
    powertrain::check_gear,
    standard_road::apply_road_preset,
    states::check_states,
    step::check_steps,
    suspension::{check_suspension, size_compliances},
    tyre::check_tyre_data,
};
use crate::input::tree::{Node, Table};
use crate::{
    Check, DerivedSignals, DeviationSpec, Driver, Fault, Modulator, Nameplate, OwnMetric, RoadSpec,
    Sensors, TyreSpec, VehicleKind,
};

/// The longest run, and so the latest time that a key can name.
pub(crate) const MAX_TIME_S: f64 = 3600.0;
/// Some 115 days, and so beyond the wrap of a 32-bit count of milliseconds.
const MAX_CLOCK_S: f64 = 1e7;
pub(super) const DEFAULT_DURATION_S: f64 = 30.0;

table! {
    /// One test, with every default resolved and every range checked. It names no files.
    ///
    /// It serialises in the shape of a scenario file, and deserialising checks it like one.
    pub struct Scenario {
        /// One line that tells the reader of a report what the scenario does.
        description: String = String::new();
        /// The chassis model. A key that needs a motion which the model lacks is an error.
        model: Model = Model::Planar;
        /// The longest time that the run may take. With steps, the default grows to give each its `for_s`,
        /// or else 30 s.
        duration_s: f64 = DEFAULT_DURATION_S, 0.01..=MAX_TIME_S;
        /// Whether the run ends once braking has brought the car to rest. Steps ignore it.
        stop_at_rest: bool = true;
        /// The longest integration step. The step used is the longest that also divides the
        /// controller's period.
        step_ms: f64 = 1.0, 0.1..=5.0;
        /// The integration method. `runge-kutta` is meant as a reference at small steps.
        integrator: Integrator = Integrator::SemiImplicit;
        /// The seed of all sensor noise, offsets and gain errors, and of the road's roughness and
        /// varying friction.
        seed: u64 = 1, 0..=i64::MAX as u64;
        /// The kind of car that the scenario tests. It is not applicable to any other.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        vehicle_needs: Vec<VehicleKind> = Vec::new();
        /// A test procedure of many runs, which drives the car in place of `[driver]`.
        #[serde(skip_serializing_if = "Option::is_none")]
        procedure: Option<crate::Procedure> = None;
        /// The nominal car, as it is described to the controller.
        vehicle: Nameplate = Nameplate::default();
        /// How the simulated car differs from the nominal one. The controller is not told.
        deviation: DeviationSpec = DeviationSpec::default();
        /// The tyre on all four wheels.
        tyre: TyreSpec = TyreSpec::default();
        /// The road's surface, slope and unevenness, and the wind across it.
        road: RoadSpec = RoadSpec::default();
        /// What the driver does.
        driver: Driver = Driver::default();
        /// A sequence of actions, which change what the driver does. The run ends with the last.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        step: Vec<crate::Step> = Vec::new();
        /// The errors and timing of the sensors.
        sensors: Sensors = Sensors::default();
        /// The nominal brakes and the delay of the controller's commands.
        actuator: Modulator = Modulator::default();
        /// The controller's switches and calibration, and the functions that it must have.
        controller: Controller = Controller::default();
        /// Derived signals, each as `name = "expression"`. They are traced, and can stand wherever a
        /// signal does.
        #[serde(skip_serializing_if = "DerivedSignals::is_empty")]
        signal: DerivedSignals = DerivedSignals::default();
        /// Further metrics, each the last value of an expression.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        metric: Vec<OwnMetric> = Vec::new();
        /// The faults that are injected during the run.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        fault: Vec<Fault> = Vec::new();
        /// The limits that the run must meet.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        check: Vec<Check> = Vec::new();
    }
}

table! {
    /// The `[controller]` table.
    pub struct Controller {
        /// The functions that the scenario tests. It is not applicable to a controller that lacks
        /// one, but it still runs with `--controller none`.
        needs: Vec<brakebench_interface::Function> = Vec::new();
        /// Whether ABS is switched on.
        abs: bool = true;
        /// Whether ESC is switched on.
        esc: bool = true;
        /// Where the ECU's clock stands at time 0. Without it, the clock stands at 10 s when the
        /// warm-up drive begins, or the run if it has none.
        #[serde(skip_serializing_if = "Option::is_none")]
        clock_start_s: Option<f64> = None, 0.0..=MAX_CLOCK_S;
        /// Calibration values under the controller's own names, in engineering units: numbers,
        /// arrays, curves and maps. A `--calibration` file holds the same lines, or is a DCM file.
        calibration: BTreeMap<String, f64> = BTreeMap::new();
    }
}

plain_section!(Controller);

impl Scenario {
    /// What the plant needs, for an integration step of `step_s`.
    pub fn car(&self, step_s: f64) -> Car {
        let vehicle = self.true_vehicle().into_owned().values;
        Car {
            model: self.model,
            integrator: self.integrator,
            deviation: self.loaded_deviation().values,
            tyre: self.tyre_on(&vehicle),
            vehicle,
            rear_factors: self.tyre.rear_factors,
            relaxation: self.tyre.relaxation,
            belt_modes: self.tyre.belt_modes,
            road: self.road.build(self.seed),
            actuator: self.actuator_on_nominal_car(),
            speed_mps: self.driver.speed_kph / 3.6,
            yaw_rad: self.driver.heading_deg.to_radians(),
            gear: self.uses_powertrain().then_some(self.driver.gear.0),
            step_s,
        }
    }

    /// A tyre of the front (0) or rear (1) axle, upright on `surface`.
    pub fn steady_tyre(&self, axle: usize, surface: &Surface) -> SteadyTyre {
        self.car(self.step_ms / 1e3).steady_tyre(axle, surface)
    }

    /// Reads merged keys. Errors that belong to no key point at `source`.
    pub(crate) fn resolve(table: &Table, source: &Origin) -> Result<Self, Error> {
        let mut keys = Keys::new(table, Key::ROOT, source);
        let mut scenario = Self::default();
        scenario.read_top(&mut keys)?;
        keys.finish()?;
        size_compliances(&mut scenario.vehicle.values, &keys);
        scenario.read_true_figures(&keys)?;
        scenario.equip_calipers(&keys)?;
        apply_road_preset(&mut scenario, &keys)?;
        check_payload(
            &scenario.true_vehicle(),
            &scenario.loaded_deviation(),
            &keys,
        )?;
        check_driving(&scenario, &keys)?;
        if scenario.model.is_sprung() {
            check_suspension(&scenario.car(scenario.step_ms / 1e3), &keys)?;
        }
        if scenario.tyre.belt_modes {
            let refuse = |error: BeltError| keys.error(&["tyre.belt_modes"], error.to_string());
            (scenario.car(scenario.step_ms / 1e3).check_belt()).map_err(refuse)?;
        }
        scenario.check_friction(&keys)?;
        if !scenario.model.has_yaw() {
            (scenario.fault.iter()).try_for_each(|fault| fault.check_on_quarter_car(&keys))?;
        }
        let split = scenario.actuator.circuit_split;
        (scenario.fault.iter()).try_for_each(|fault| fault.check_circuit(split, &keys))?;
        scenario.check_procedure(&keys)?;
        check_tyre_data(&scenario, &keys)?;
        check_steps(&mut scenario, &keys)?;
        Ok(scenario)
    }

    pub(super) fn read_top(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        keys.describe(&[
            (
                "extends",
                "A built-in scenario or a file whose keys this one inherits.",
            ),
            (
                "default_vehicle",
                "A table like `[vehicle]`, which applies only if nothing else names a car.",
            ),
            (
                "sweep",
                "The keys that a campaign varies, and their distributions.",
            ),
            (
                "tags",
                "Words by which `--select tag:WORD` and `--exclude tag:WORD` pick the scenario.",
            ),
            (
                "matrix",
                "Keys with lists of values. A suite runs the scenario in every combination of them.",
            ),
        ]);
        // Followed already; it is known here for the sake of suggestions.
        keys.node("extends");
        keys.has_form("extends", || json!({ "type": "string" }));
        // It has become `vehicle` already, or given way to one.
        keys.node("default_vehicle");
        keys.has_form("default_vehicle", || Nameplate::default().schema(&()));
        // Only campaigns read it.
        keys.node("sweep");
        keys.has_form("sweep", crate::sweep::schema);
        // Only suites read these.
        keys.node("tags");
        keys.has_form("tags", || one_or_more(String::new().schema(&())));
        keys.node("matrix");
        keys.has_form("matrix", crate::Matrix::schema);
        self.read_keys(keys)
    }

    fn check_friction(&self, keys: &Keys<'_>) -> Result<(), Error> {
        if self.tyre.has_friction_limit() {
            return Ok(());
        }
        let patches = self.road.patch.iter();
        let patches = patches.map(|patch| (format!("road.patch.{}", patch.name), &patch.surface));
        let mut surfaces = [("road".to_owned(), &self.road.surface)]
            .into_iter()
            .chain(patches);
        let Some((table, _)) = surfaces.find(|(_, spec)| spec.values.mu.is_some()) else {
            return Ok(());
        };
        let cause = format!(
            "a linear tyre without `tyre.mu` has no friction limit for `{table}` to set; \
             give `tyre.mu`, or use the surface `as-measured`"
        );
        let culprits = [
            &format!("{table}.mu"),
            &format!("{table}.surface"),
            "tyre.model",
        ];
        Err(keys.error(&culprits, cause))
    }
}

/// Refuses a driver whom the model, the gearbox or another of the driver's own keys rules out.
pub(super) fn check_driving(scenario: &Scenario, keys: &Keys<'_>) -> Result<(), Error> {
    check_states(scenario, keys)?;
    check_gear(scenario, keys)?;
    check_drivers(scenario, keys)
}

named!(Model, Model::NAMED);

named!(
    Integrator,
    [
        ("semi-implicit", Self::SemiImplicit),
        ("runge-kutta", Self::RungeKutta)
    ]
);

//! Which keys cannot act in a scenario, whatever their value.

mod deviation;
mod tyre;

use brakebench_plant::{Gear, Model, Motor};

use super::by_wire::lacks_key;
use super::deviation::nominal_key;
use super::procedure::regulations::{AbsTest, StopTest};
use crate::{Follower, ProcedureKind, Scenario};

impl Scenario {
    /// Why the dotted `key` has no effect on a simulation of this scenario, if it has none.
    ///
    /// What a controller is told of the car always acts, as any controller may use it.
    pub fn why_without_effect(&self, key: &str) -> Option<&'static str> {
        if let Some((nominal, is_factor)) = nominal_key(key) {
            let own = || first_reason(self.true_figure_rules(nominal, is_factor));
            return self.why_without_effect(nominal).or_else(own);
        }
        let parts = Vec::from_iter(key.split('.'));
        first_reason(match parts[..] {
            _ if describes_logs(key) => vec![(true, "it describes measured logs, for `judge`")],
            ["vehicle", "suspension", name] => self.suspension_rules(name),
            ["vehicle", "suspension", part, name] => self.link_rules(part, name),
            ["tyre", "coefficients", name] => self.coefficient_rules(name),
            ["actuator", name, ..] if lacks_key(self.actuator.kind, name) => {
                vec![(true, "this `actuator.kind` has no such part")]
            }
            ["actuator", name] => self.actuator_rules(name),
            ["sensors", name, _] if self.lacks_sensor(name) => {
                vec![(
                    true,
                    "the car has no such sensor; see `sensors.optional` and `actuator.kind`",
                )]
            }
            ["vehicle", "powertrain", name, ..] => self.powertrain_rules(name),
            ["procedure", name] => self.procedure_rules(name),
            ["driver", name] => self.driver_rules(name),
            _ => self.other_rules(key),
        })
    }

    /// The same where the scenario judges measured logs.
    pub fn why_without_effect_on_logs(&self, key: &str) -> Option<&'static str> {
        let nominal = nominal_key(key).map_or(key, |(nominal, _)| nominal);
        let (table, name) = nominal.split_once('.').unwrap_or((key, ""));
        let is_simulated = ["sensors", "actuator", "controller"].contains(&table)
            || table == "procedure" && ["pfc", "follower", "low_stiffness"].contains(&name);
        match is_simulated {
            true => Some("it describes a simulation, and `judge` reads measured logs"),
            false => self
                .why_without_effect(key)
                .filter(|_| !describes_logs(key)),
        }
    }

    fn suspension_rules(&self, name: &str) -> Rules {
        let model = self.model;
        if name == "roll_inertia_kgm2" && model == Model::Planar {
            // It decides how quickly the rigid car tips over.
            return Vec::new();
        }
        let is_corner = !model.has_yaw();
        let own = match name {
            "pitch_inertia_kgm2" => (!model.has_pitch(), "this `model` does not pitch"),
            "roll_inertia_kgm2" | "anti_roll_nm_per_rad" => {
                (!model.has_roll(), "this `model` does not roll")
            }
            "bump_travel_m" | "rebound_travel_m" | "stop_n_per_m" | "tyre_ns_per_m" => {
                (!model.has_heave(), "this `model` has no vertical motion")
            }
            "spring_rear_n_per_m" | "damper_rear_ns_per_m" | "unsprung_rear_kg" => {
                (is_corner, ONE_WHEEL)
            }
            "damper_rebound_ratio"
            | "damper_knee_mps"
            | "damper_fast_share"
            | "stop_progression_m"
            | "stop_damping_s_per_m" => (model != Model::Full, ONLY_ON_FULL),
            _ => (false, ""),
        };
        let vehicle = self.true_vehicle();
        let [front, rear] = vehicle.suspension.axles();
        let is_tabled = match name {
            "spring_front_n_per_m" => !front.spring_n.is_empty(),
            "spring_rear_n_per_m" => !rear.spring_n.is_empty(),
            "damper_front_ns_per_m" => !front.damper_n.is_empty(),
            "damper_rear_ns_per_m" => !rear.damper_n.is_empty(),
            "damper_rebound_ratio" | "damper_knee_mps" | "damper_fast_share" => {
                !front.damper_n.is_empty() && !rear.damper_n.is_empty()
            }
            "anti_roll_nm_per_rad" => front.bar_nm_per_rad.or(rear.bar_nm_per_rad).is_some(),
            _ => false,
        };
        let rigid = "this `model` has no suspension; `full` has one";
        vec![
            (!model.is_sprung(), rigid),
            own,
            (
                is_tabled && model == Model::Full,
                "the axle's own table or figure takes its place",
            ),
        ]
    }

    fn link_rules(&self, part: &str, name: &str) -> Rules {
        let vehicle = self.true_vehicle();
        let axle = vehicle.suspension.axles()[usize::from(part == "rear")];
        let rows = match name {
            "bump_steer_deg_per_m" => axle.toe_deg.rows(),
            "camber_gain_deg_per_m" => axle.camber_deg.rows(),
            _ => 0,
        };
        vec![
            (self.model != Model::Full, ONLY_ON_FULL),
            (rows > 0, "a table against travel takes its place"),
            (
                name == "aligning_steer_deg_per_knm" && !self.has_aligning_torque(),
                tyre::NO_TORQUE,
            ),
        ]
    }

    fn actuator_rules(&self, name: &str) -> Rules {
        let actuator = self.true_actuator();
        let has_clearance = actuator.clearance_front_cm3 + actuator.clearance_rear_cm3 > 0.0;
        vec![match name {
            "bus_delay_ms" => (self.stays_in_neutral(), IN_NEUTRAL),
            "fluid_temperature_c" | "viscosity_cold_mm2ps" | "viscosity_hot_mm2ps" => (
                actuator.critical_reynolds == 0.0,
                "`actuator.critical_reynolds` is 0, which leaves viscosity out",
            ),
            "seating_bar" => (!has_clearance, "the calipers have no clearance"),
            "disc_rear_kg" | "clearance_rear_cm3" | "rear_orifice_ratio" => {
                (!self.model.has_yaw(), ONE_WHEEL)
            }
            "fade_start_c" | "fade_end_c" => {
                (actuator.fade_factor == 1.0, "`actuator.fade_factor` is 1")
            }
            _ => (false, ""),
        }]
    }

    fn powertrain_rules(&self, name: &str) -> Rules {
        let powertrain = &self.true_vehicle().powertrain;
        let of_engines = ["turbo_share", "turbo_lag_ms", "idle_rpm", "clutch_nm"].contains(&name);
        let shifts = self.procedure.is_some() || self.levers().any(|gear| gear == Gear::Automatic);
        vec![
            (self.stays_in_neutral(), IN_NEUTRAL),
            (
                of_engines && powertrain.motor != Motor::Combustion,
                "the car has no combustion engine",
            ),
            (
                name == "battery" && powertrain.motor == Motor::Combustion,
                "the car has no electric motor",
            ),
            (
                name == "turbo_lag_ms" && powertrain.turbo_share == 0.0,
                "the engine's `turbo_share` is 0",
            ),
            (
                name == "shift_s" && (!shifts || powertrain.gear_ratios.len() == 1),
                "the gearbox never shifts",
            ),
        ]
    }

    fn procedure_rules(&self, name: &str) -> Rules {
        let Some(procedure) = &self.procedure else {
            return Vec::new();
        };
        match (&procedure.kind, name) {
            (ProcedureKind::StraightStop(stop), "top_speed_kph") => vec![(
                !is_in_gear(stop.test),
                "this stop is made in neutral, from a fixed speed",
            )],
            (ProcedureKind::AbsCheck(check), "top_speed_kph") => vec![(
                !matches!(check.test, AbsTest::Lock | AbsTest::HighToLow),
                "this test is made from a fixed speed",
            )],
            (ProcedureKind::AbsCheck(check), "category") => vec![(
                check.test != AbsTest::Split,
                "only the test on split friction depends on it",
            )],
            (ProcedureKind::SineWithDwell(series), "fit_from_g" | "fit_to_g") => {
                vec![(series.a_deg.is_some(), "`a_deg` is given, and not measured")]
            }
            (ProcedureKind::AbsCheck(check), "k_high" | "k_low") => {
                vec![(check.test == AbsTest::Lock, "this test needs no k")]
            }
            _ => Vec::new(),
        }
    }

    fn driver_rules(&self, name: &str) -> Rules {
        let driver = &self.driver;
        let kind = self.procedure.as_ref().map(|procedure| &procedure.kind);
        let procedure_steers = match kind {
            Some(ProcedureKind::AbsCheck(check)) => check.test == AbsTest::Split,
            Some(
                ProcedureKind::StraightStop(_)
                | ProcedureKind::DoubleLaneChange(_)
                | ProcedureKind::ObstacleAvoidance(_)
                | ProcedureKind::ConstantRadius(_),
            ) => true,
            _ => false,
        };
        let corrects =
            driver.correct_steering || self.steps().any(|step| step.correct_steering == Some(true));
        let steers = procedure_steers || corrects || self.paths().next().is_some();
        let is_human = |path: &crate::PathSpec| path.follower == Follower::Human;
        let reacts =
            procedure_steers || corrects || driver.lead.is_some() || self.paths().any(is_human);
        let first_step = self.sequence().next();
        match name {
            _ if first_step.is_some_and(|[step, _]| step.gives(name)) => {
                vec![(true, "the first step replaces it")]
            }
            "reaction_s" => vec![(!reacts, "no human driver reacts to the car")],
            "warm_up_s" => vec![(
                matches!(
                    kind,
                    Some(ProcedureKind::Malfunction(_) | ProcedureKind::SensorFault(_))
                ),
                "this procedure starts from power-on",
            )],
            "steering_rate_degps" | "steering_limit_deg" => vec![(
                !steers,
                "it limits only a driver who follows a path or corrects the steering",
            )],
            _ => Vec::new(),
        }
    }

    fn other_rules(&self, key: &str) -> Rules {
        let (is_plain, sensors) = (self.procedure.is_none(), &self.sensors);
        let (road, is_calm) = (&self.road, self.road.side_wind_mps == 0.0);
        let rule = match key {
            "deviation.payload_x_m" | "deviation.payload_z_m" => (
                is_plain && self.loaded_deviation().payload_kg == 0.0,
                "`deviation.payload_kg` is 0",
            ),
            "deviation.laden" => (
                self.procedure.as_ref().is_some_and(|own| own.laden),
                "`procedure.laden` loads the car",
            ),
            "vehicle.overhang_front_m" | "vehicle.overhang_rear_m" => {
                (is_plain && !self.has_cones(), NO_CONES)
            }
            "road.roughness_seed" => (
                road.relief.roughness(0).is_none() && road.most_variation_percent() == 0.0,
                "the road has no roughness, and its friction does not vary",
            ),
            "road.mu_variation_percent" => (
                !self.tyre.has_friction_limit(),
                "the tyre has no friction limit",
            ),
            "road.side_wind_mps" => (
                road.air_density_kgpm3 == 0.0,
                "`road.air_density_kgpm3` is 0",
            ),
            "vehicle.side_area_m2" | "vehicle.side_centre_m" if !self.model.has_yaw() => {
                (true, "the quarter car keeps its line")
            }
            "road.side_wind_x_m" | "vehicle.side_area_m2" | "vehicle.side_centre_m" => {
                (is_calm, "`road.side_wind_mps` is 0")
            }
            "road.air_density_kgpm3" => (
                is_calm && self.true_vehicle().drag_area_m2 == 0.0,
                "`vehicle.drag_area_m2` is 0",
            ),
            "tyre.rear_grip" | "tyre.rear_stiffness" => (
                matches!(self.model, Model::QuarterCar | Model::QuarterCarRide),
                ONE_WHEEL,
            ),
            "stop_at_rest" => (!self.step.is_empty(), "the run ends with its last step"),
            "sensors.noise_scale" => (!sensors.has_noise(), "no sensor has any noise to scale"),
            _ => {
                let name = key.rsplit('.').next().unwrap_or(key);
                let is_noise = name.starts_with("noise_") || name == "tooth_error_percent";
                (
                    key.starts_with("sensors.") && is_noise && sensors.noise_scale == 0.0,
                    "`sensors.noise_scale` is 0",
                )
            }
        };
        vec![rule]
    }

    /// Other procedures take a gear or a top speed from the powertrain.
    fn stays_in_neutral(&self) -> bool {
        match self.procedure.as_ref().map(|procedure| &procedure.kind) {
            None => !self.uses_powertrain(),
            Some(ProcedureKind::StraightStop(stop)) => !is_in_gear(stop.test),
            Some(_) => false,
        }
    }

    fn has_cones(&self) -> bool {
        self.paths().any(|path| path.route.has_cones())
    }
}

/// Conditions, each with the reason why a key has no effect under it.
type Rules = Vec<(bool, &'static str)>;

fn first_reason(rules: Rules) -> Option<&'static str> {
    let (_, reason) = rules.into_iter().find(|(applies, _)| *applies)?;
    Some(reason)
}

const NO_CONES: &str = "the car drives through no cones";
const ONE_WHEEL: &str = "the quarter car has only a front wheel";
const ONLY_ON_FULL: &str = "only the model `full` has it";
const IN_NEUTRAL: &str = "the car is in neutral, which leaves the powertrain out";

fn describes_logs(key: &str) -> bool {
    key.starts_with("procedure.accelerometer_") || key == "procedure.entry_x_m"
}

fn is_in_gear(test: StopTest) -> bool {
    matches!(test, StopTest::Type0InGear | StopTest::HighSpeed)
}

//! The columns of a trace. One list gives both their names and their values.

mod equipment;
mod tracking;

use brakebench_interface::ports::{sensor_columns, sensor_columns_before};
use brakebench_interface::{CIRCUITS, Command, FRONT_REAR_CIRCUITS, Sensed, seconds};
use brakebench_plant::{CircuitSplit, Model, RADPS_PER_RPM, Truth, WHEELS};
use brakebench_scenarios::Scenario;

use equipment::Equipment;
use tracking::Tasks;
pub use tracking::{Tracking, task_for};

/// Sideslip is taken against at least this forward speed, so that it is defined at rest.
const LEAST_SIDESLIP_SPEED_MPS: f64 = 0.5;

/// Everything known at one tick.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Since the start of the run.
    pub time_us: i64,
    /// The car.
    pub truth: &'a Truth,
    /// Where the driver holds the wheel.
    pub steering_wheel_deg: f64,
    /// The pressure the driver makes.
    pub master_pressure_bar: f64,
    /// How well the driver keeps to path, speed and gap.
    pub tracking: &'a Tracking,
    /// What the controller received.
    pub sensed: &'a Sensed,
    /// What it answered.
    pub command: &'a Command,
}

/// Which columns a run has.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    model: Model,
    in_gear: bool,
    /// `None` has the columns of every split.
    split: Option<CircuitSplit>,
    tasks: Tasks,
    equipment: Equipment,
}

/// Takes each column in turn.
trait Sink {
    /// The name comes in parts, so that taking values never joins them.
    fn put(&mut self, name: [&str; 3], value: f64);

    /// What the controller received of the powertrain, or else of all other sensors.
    fn sensors(&mut self, sensed: &Sensed, of_powertrain: bool);

    /// The same as [`Self::put`], for a name after `sensor.`.
    fn sensor(&mut self, name: [&str; 3], value: f64) {
        self.put(name, value);
    }

    #[inline(always)]
    fn one(&mut self, name: &str, value: impl Into<f64>) {
        self.put([name, "", ""], value.into());
    }

    #[inline(always)]
    fn wheels(&mut self, count: usize, [before, after]: [&str; 2], values: [impl Into<f64>; 4]) {
        for (wheel, value) in WHEELS.into_iter().zip(values).take(count) {
            self.put([before, wheel, after], value.into());
        }
    }
}

impl Sink for Vec<String> {
    fn put(&mut self, name: [&str; 3], _value: f64) {
        self.push(name.concat());
    }

    fn sensor(&mut self, name: [&str; 3], _value: f64) {
        self.push(format!("sensor.{}", name.concat()));
    }

    fn sensors(&mut self, _sensed: &Sensed, of_powertrain: bool) {
        self.extend(sensor_columns(of_powertrain));
    }
}

/// The cells of a row that are still to be filled.
impl Sink for &mut [f64] {
    #[inline(always)]
    fn put(&mut self, _name: [&str; 3], value: f64) {
        let cell = self.split_off_first_mut();
        // Adding zero turns −0 into 0, which reads better and hashes alike.
        *cell.expect("a row has room for every column") = value + 0.0;
    }

    #[inline(always)]
    fn sensors(&mut self, sensed: &Sensed, of_powertrain: bool) {
        const COUNTS: [usize; 2] = [
            sensor_columns_before(usize::MAX, false),
            sensor_columns_before(usize::MAX, true),
        ];
        let cells = self.split_off_mut(..COUNTS[usize::from(of_powertrain)]);
        sensed.write_columns(
            of_powertrain,
            cells.expect("a row has room for every column"),
        );
    }

    /// All four at once, where the compiler can use vectors.
    #[inline(always)]
    fn wheels(&mut self, count: usize, _name: [&str; 2], values: [impl Into<f64>; 4]) {
        let [fl, fr, rl, rr] = values;
        let values = [fl.into(), fr.into(), rl.into(), rr.into()];
        let cells = self.split_off_mut(..count);
        match cells.expect("a row has room for every column") {
            cells @ [_, _, _, _] => (0..4).for_each(|wheel| cells[wheel] = values[wheel] + 0.0),
            [cell] => *cell = values[0] + 0.0,
            _ => {}
        }
    }
}

impl Layout {
    /// Every column that any run has.
    pub const ALL: Self = Self {
        model: Model::Full,
        in_gear: true,
        split: None,
        tasks: Tasks::ALL,
        equipment: Equipment::ALL,
    };

    /// The columns that `scenario` has states for.
    pub fn of(scenario: &Scenario) -> Self {
        Self {
            model: scenario.model,
            in_gear: scenario.uses_powertrain(),
            split: Some(scenario.actuator.circuit_split),
            tasks: Tasks::of(scenario),
            equipment: Equipment::of(scenario),
        }
    }

    /// Every column that any run of `model` has.
    pub fn of_model(model: Model) -> Self {
        Self { model, ..Self::ALL }
    }

    /// The same with a powertrain.
    #[must_use]
    pub fn in_gear(self) -> Self {
        Self {
            in_gear: true,
            ..self
        }
    }

    /// The same with the circuits of every split.
    #[must_use]
    pub fn with_any_split(self) -> Self {
        Self {
            split: None,
            ..self
        }
    }

    /// The same with every kind of brakes, a battery and all optional sensors.
    #[must_use]
    pub fn with_all_equipment(self) -> Self {
        Self {
            equipment: Equipment::ALL,
            ..self
        }
    }

    /// The same with no path, speed or gap to keep.
    #[must_use]
    pub fn without_tasks(self) -> Self {
        Self {
            tasks: Tasks::default(),
            ..self
        }
    }

    /// The names, ending with the controller's own `signals`.
    pub fn names(self, signals: &[String]) -> Vec<String> {
        let mut names = Vec::new();
        let frame = Frame {
            time_us: 0,
            truth: &Truth::default(),
            steering_wheel_deg: 0.0,
            master_pressure_bar: 0.0,
            tracking: &Tracking::default(),
            sensed: &Sensed::default(),
            command: &Command::PASSIVE,
        };
        self.list(&frame, &mut names);
        names.extend(signals.iter().map(|name| format!("controller.{name}")));
        names
    }

    /// Fills the start of `row`, and returns the rest, which is for the controller's own signals.
    pub fn fill<'a>(self, frame: &Frame<'_>, row: &'a mut [f64]) -> &'a mut [f64] {
        let mut cells = row;
        self.list(frame, &mut cells);
        cells
    }

    #[inline(always)]
    fn list(self, frame: &Frame<'_>, out: &mut impl Sink) {
        let Frame {
            truth,
            sensed,
            command,
            ..
        } = frame;
        let lateral = self.model.has_yaw();
        let wheels = if lateral { 4 } else { 1 };

        out.one("time_s", seconds(frame.time_us));
        out.one("x_m", truth.x_m);
        out.one("distance_m", truth.distance_m);
        out.one("speed_mps", truth.speed_mps());
        out.one("vx_mps", truth.vx_mps);
        out.one("ax_mps2", truth.ax_mps2);
        if lateral {
            out.one("y_m", truth.y_m);
            out.one("yaw_deg", truth.yaw_rad.to_degrees());
            out.one("vy_mps", truth.vy_mps);
            out.one("yaw_rate_degps", truth.yaw_rate_radps.to_degrees());
            out.one("ay_mps2", truth.ay_mps2);
            out.one("sideslip_deg", sideslip_rad(truth).to_degrees());
            out.one("steering_wheel_deg", frame.steering_wheel_deg);
        }
        out.one("master_pressure_bar", frame.master_pressure_bar);
        out.wheels(
            wheels,
            ["wheel_speed_", "_mps"],
            truth.measurable.wheel_speed_mps,
        );
        out.wheels(wheels, ["slip_", ""], truth.slip);
        if self.equipment.has_valves {
            out.wheels(wheels, ["pressure_", "_bar"], truth.pressure_bar);
        }
        out.wheels(wheels, ["fx_", "_n"], truth.fx_n);
        out.wheels(if lateral { 4 } else { 0 }, ["fy_", "_n"], truth.fy_n);
        out.wheels(wheels, ["fz_", "_n"], truth.fz_n);
        out.wheels(wheels, ["mu_", ""], truth.mu);
        if self.equipment.has_valves {
            out.wheels(wheels, ["inlet_", ""], truth.inlet);
            out.wheels(wheels, ["outlet_", ""], truth.outlet);
        }
        out.wheels(
            wheels,
            ["disc_temperature_", "_c"],
            truth.disc_temperature_c,
        );
        self.list_ride(truth, wheels, out);
        if self.in_gear {
            Self::list_powertrain(frame, wheels, out);
        }
        self.tasks
            .list(frame.tracking, |name, value| out.one(name, value));
        if self.equipment.is_any() {
            self.equipment.list_truth(frame, wheels, out);
        }
        out.one("intervention", command.intervenes());

        out.sensors(sensed, false);
        if self.equipment.is_any() {
            self.equipment.list_ports(frame, out);
        }
        if self.equipment.has_valves {
            self.list_valves(command, out);
        }
        out.one("controller.warning_lamp", command.warning_lamp);
    }

    #[inline(always)]
    fn list_valves(self, command: &Command, out: &mut impl Sink) {
        out.wheels(4, ["controller.inlet_", ""], command.inlet);
        out.wheels(4, ["controller.outlet_", ""], command.outlet);
        for (split, circuits) in [
            (CircuitSplit::Diagonal, CIRCUITS),
            (CircuitSplit::FrontRear, FRONT_REAR_CIRCUITS),
        ] {
            if self.split.is_none_or(|ours| ours == split) {
                for (circuit, shut) in circuits.into_iter().zip(command.isolation_shut) {
                    out.put(["controller.isolation_", circuit, ""], shut.into());
                }
            }
        }
        out.one("controller.pump", command.pump_on);
    }

    #[inline(always)]
    fn list_ride(self, truth: &Truth, wheels: usize, out: &mut impl Sink) {
        let (ride, degrees) = (&truth.ride, |angle: f32| f64::from(angle).to_degrees());
        if self.model.has_roll() {
            out.one("roll_deg", degrees(ride.roll_rad));
            out.one("roll_rate_degps", degrees(ride.roll_rate_radps));
        }
        if self.model.has_pitch() {
            out.one("pitch_deg", degrees(ride.pitch_rad));
            out.one("pitch_rate_degps", degrees(ride.pitch_rate_radps));
        }
        if self.model.has_heave() {
            out.one("z_m", ride.z_m);
            out.one("az_mps2", ride.az_mps2);
            out.wheels(wheels, ["travel_", "_m"], ride.travel_m);
            out.wheels(wheels, ["lift_", "_m"], ride.lift_m);
            out.wheels(wheels, ["road_height_", "_m"], ride.road_z_m);
        }
        if self.model == Model::Full {
            out.wheels(4, ["steer_", "_deg"], truth.steer_rad.map(degrees));
            out.wheels(4, ["camber_", "_deg"], ride.camber_rad.map(degrees));
            out.wheels(4, ["mz_", "_nm"], ride.aligning_nm);
        }
    }

    #[inline(always)]
    fn list_powertrain(frame: &Frame<'_>, wheels: usize, out: &mut impl Sink) {
        let (truth, command) = (&frame.truth.powertrain, frame.command);
        out.one("accelerator_percent", f64::from(truth.accelerator) * 100.0);
        out.one("gear", truth.gear);
        out.one(
            "engine_speed_rpm",
            f64::from(truth.engine_radps) / RADPS_PER_RPM,
        );
        out.wheels(wheels, ["drive_torque_", "_nm"], truth.shaft_nm);

        out.sensors(frame.sensed, true);
        out.one("controller.lower_drive", command.lower_drive);
        out.one("controller.raise_drive", command.raise_drive);
        out.wheels(4, ["controller.drive_max_", "_nm"], command.drive_max_nm);
        out.wheels(4, ["controller.drive_min_", "_nm"], command.drive_min_nm);
    }
}

/// `atan(vy / vx)`, as ISO 8855 has it, fading to zero at rest.
pub fn sideslip_rad(truth: &Truth) -> f64 {
    libm::atan(
        truth.vy_mps
            / truth
                .vx_mps
                .abs()
                .max(LEAST_SIDESLIP_SPEED_MPS)
                .copysign(truth.vx_mps),
    )
}

#[cfg(test)]
mod tests {
    use brakebench_interface::ports::{COMMAND_PORTS, CommandPort, columns};
    use brakebench_interface::{CommandKind, Commander};
    use brakebench_reports::TRUE_SIGNALS;

    use super::*;

    #[test]
    fn every_column_has_its_meaning() {
        let described = TRUE_SIGNALS
            .iter()
            .flat_map(|(pattern, _)| columns(pattern, if pattern.contains('*') { 4 } else { 1 }));
        let mut traced = Layout::ALL.names(&[]);
        traced.retain(|name| !name.contains('.'));
        assert_eq!(Vec::from_iter(described), traced);
    }

    #[test]
    fn every_command_has_its_column() {
        let requests = Vec::from_iter(
            CommandKind::ALL
                .into_iter()
                .flat_map(Commander::signal_names),
        );
        let split = Some(CircuitSplit::Diagonal);
        let names = Layout {
            split,
            ..Layout::ALL
        }
        .names(&requests);
        let traced = names
            .iter()
            .filter_map(|name| name.strip_prefix("controller."));
        let mut traced = Vec::from_iter(traced);
        let mut ports = Vec::from_iter(COMMAND_PORTS.iter().flat_map(CommandPort::columns));
        traced.sort_unstable();
        ports.sort_unstable();
        assert_eq!(traced, ports);
    }
}

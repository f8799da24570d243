//! All that a controller can make the car do.

use crate::ports::{CommandPort, Number, Shape, field};
use crate::{Sensed, WHEELS};

/// The commands of one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Command {
    /// Opening of each inlet valve, from 0 to 1. Normally open.
    pub inlet: [f64; 4],
    /// Opening of each outlet valve, from 0 to 1. Normally closed.
    pub outlet: [f64; 4],
    /// Cuts a circuit off from the master cylinder. [`Vehicle::circuit_of_wheel`](crate::Vehicle::circuit_of_wheel)
    /// says which wheels each has.
    pub isolation_shut: [bool; 2],
    /// Runs the pump of both circuits.
    pub pump_on: bool,
    /// Tells the driver that a function is lost.
    pub warning_lamp: bool,
    /// Whether `drive_max_nm` applies.
    pub lower_drive: bool,
    /// Whether `drive_min_nm` applies.
    pub raise_drive: bool,
    /// The most drive torque at each wheel, as in [`DriveSensed`](crate::DriveSensed). Where one engine drives several
    /// wheels, the strictest of them decides. It wins over `drive_min_nm`.
    pub drive_max_nm: [f64; 4],
    /// The least. Zero withdraws engine braking and regeneration.
    pub drive_min_nm: [f64; 4],
    /// The torque of each electromechanical brake, in place of [`Sensed::brake_request_nm`].
    pub brake_torque_nm: Option<[f64; 4]>,
    /// The pressure of a one-box unit's plunger, in place of [`Sensed::master_pressure_bar`].
    pub plunger_bar: Option<f64>,
}

impl Command {
    /// No command: the modulator is an ordinary brake.
    pub const PASSIVE: Self = Self {
        inlet: [1.0; 4],
        outlet: [0.0; 4],
        isolation_shut: [false; 2],
        pump_on: false,
        warning_lamp: false,
        lower_drive: false,
        raise_drive: false,
        drive_max_nm: [0.0; 4],
        drive_min_nm: [0.0; 4],
        brake_torque_nm: None,
        plunger_bar: None,
    };

    /// Whether it acts on the car. This, not a flag of the controller's, counts as intervention.
    #[inline]
    pub fn intervenes(&self) -> bool {
        self.works_modulator() || self.lower_drive || self.raise_drive || self.is_by_wire()
    }

    /// Whether it asks for a torque, or for a plunger's pressure.
    #[inline]
    pub fn is_by_wire(&self) -> bool {
        self.brake_torque_nm.is_some() | self.plunger_bar.is_some()
    }

    /// Whether it moves a valve or runs the pump.
    #[inline]
    pub fn works_modulator(&self) -> bool {
        // Valves chatter, so a branch for each would be mispredicted.
        let moved = |wheel: usize| (self.inlet[wheel] != 1.0) | (self.outlet[wheel] != 0.0);
        (0..4).fold(self.pump_on, |any, wheel| any | moved(wheel))
            || self.isolation_shut.contains(&true)
    }

    /// What is wrong with it, if no car could carry it out.
    #[inline]
    pub fn fault(&self) -> Option<String> {
        let is_opening = |opening: &f64| (0.0..=1.0).contains(opening);
        let openings = self.inlet.iter().chain(&self.outlet);
        if openings.fold(
            !self.lower_drive & !self.raise_drive & !self.is_by_wire(),
            |all, opening| all & is_opening(opening),
        ) {
            return None;
        }
        [("inlet", &self.inlet), ("outlet", &self.outlet)]
            .into_iter()
            .find_map(|(valve, openings)| {
                let wheel = openings.iter().position(|opening| !is_opening(opening))?;
                let name = WHEELS[wheel];
                Some(format!(
                    "the controller set `{valve}_{name}` to {}, which is not from 0 to 1",
                    openings[wheel]
                ))
            })
            .or_else(|| {
                let is_faulty = |applies: bool, bounds: &[f64; 4]| {
                    applies && bounds.iter().any(|nm| nm.is_nan())
                };
                (is_faulty(self.lower_drive, &self.drive_max_nm)
                    || is_faulty(self.raise_drive, &self.drive_min_nm))
                .then(|| "the controller asked for a drive torque that is not a number".into())
            })
            .or_else(|| {
                let mut torques = self.brake_torque_nm?.into_iter().zip(WHEELS);
                let (nm, wheel) = torques.find(|(nm, _)| !(0.0..=f64::MAX).contains(nm))?;
                Some(format!(
                    "the controller set `brake_torque_nm` of {wheel} to {nm}, which is not a finite torque of 0 or more"
                ))
            })
            .or_else(|| {
                let bar = self.plunger_bar.filter(|bar| !bar.is_finite())?;
                Some(format!("the controller set `plunger_request_bar` to {bar}, which is not finite"))
            })
    }
}

impl Default for Command {
    fn default() -> Self {
        Self::PASSIVE
    }
}

/// Each row is a field of `brakebench_outputs`, any padding after it, and its trace column.
macro_rules! command_ports {
    ($(#[doc = $meaning:literal] $field:ident: $type:ty $(, $padding:ident[$bytes:literal])? = $column:literal;)*) => {
        /// `brakebench_outputs`.
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "transfer", derive(bytemuck::Pod, bytemuck::Zeroable))]
        #[repr(C)]
        pub struct Outputs {
            $(#[doc = $meaning] pub $field: $type, $(#[doc = "Padding."] pub $padding: [u8; $bytes],)?)*
        }

        /// Every command, in the order of `brakebench_outputs`.
        pub const COMMAND_PORTS: &[CommandPort] = &[$(CommandPort {
            field: field!(Outputs, $field: $type, $meaning),
            column: $column,
            write: |outputs, index, value| *outputs.$field.at(index) = Number::from_f64(value),
        }),*];
    };
}

command_ports! {
    /// The inlet valve's opening, from 0 to 1, with BRAKEBENCH_VALVES. It is reset to 1.
    inlet: [f64; 4] = "inlet_*";
    /// The outlet valve's opening, from 0 to 1, with BRAKEBENCH_VALVES. It is reset to 0.
    outlet: [f64; 4] = "outlet_*";
    /// Cuts off the master cylinder: first from fl and rr, then from fr and rl. With front_rear_split, first from the front wheels.
    isolation_shut: [u8; 2] = "isolation_*";
    /// Empties the accumulators, and builds pressure in a circuit that is cut off.
    pump_on: u8 = "pump";
    /// Tells the driver that a function is lost.
    warning_lamp: u8 = "warning_lamp";
    /// Makes drive_max_nm apply.
    lower_drive: u8 = "lower_drive";
    /// Makes drive_min_nm apply.
    raise_drive: u8, reserved[2] = "raise_drive";
    /// The most drive torque at each wheel. It wins over drive_min_nm.
    drive_max_nm: [f64; 4] = "drive_max_*_nm";
    /// The least drive torque at each wheel.
    drive_min_nm: [f64; 4] = "drive_min_*_nm";
    /// The wheel pressure to hold, with BRAKEBENCH_PRESSURES. It is reset to master_pressure_bar, and the pump builds anything above that.
    pressure_bar: [f64; 4] = "request_*_bar";
    /// The brake torque to hold at each wheel, with BRAKEBENCH_TORQUES. It is never negative, and is reset to brake_request_nm.
    brake_torque_nm: [f64; 4] = "request_*_nm";
    /// The pressure that a one-box unit's plunger is to hold, with BRAKEBENCH_VALVES. It is reset to master_pressure_bar.
    plunger_request_bar: f64 = "plunger_request_bar";
}

impl Outputs {
    /// `command`, leaving every wheel's pressure to the driver of `sensed`.
    #[inline]
    pub fn new(command: &Command, sensed: &Sensed) -> Self {
        Self {
            inlet: command.inlet,
            outlet: command.outlet,
            isolation_shut: command.isolation_shut.map(u8::from),
            pump_on: command.pump_on.into(),
            warning_lamp: command.warning_lamp.into(),
            lower_drive: command.lower_drive.into(),
            raise_drive: command.raise_drive.into(),
            reserved: [0; 2],
            drive_max_nm: command.drive_max_nm,
            drive_min_nm: command.drive_min_nm,
            pressure_bar: [sensed.master_pressure_bar; 4],
            brake_torque_nm: command.brake_torque_nm.unwrap_or(sensed.brake_request_nm),
            plunger_request_bar: command.plunger_bar.unwrap_or(sensed.master_pressure_bar),
        }
    }
}

impl Command {
    /// What `outputs` command in answer to `sensed`. To ask for what the pedal does is no command.
    #[inline]
    pub fn of(outputs: &Outputs, sensed: &Sensed) -> Self {
        Self {
            brake_torque_nm: Some(outputs.brake_torque_nm)
                .filter(|nm| *nm != sensed.brake_request_nm),
            plunger_bar: Some(outputs.plunger_request_bar)
                .filter(|bar| *bar != sensed.master_pressure_bar),
            inlet: outputs.inlet,
            outlet: outputs.outlet,
            isolation_shut: outputs.isolation_shut.map(|flag| flag != 0),
            pump_on: outputs.pump_on != 0,
            warning_lamp: outputs.warning_lamp != 0,
            lower_drive: outputs.lower_drive != 0,
            raise_drive: outputs.raise_drive != 0,
            drive_max_nm: outputs.drive_max_nm,
            drive_min_nm: outputs.drive_min_nm,
        }
    }
}

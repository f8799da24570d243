//! Turns the outputs of a user's controller into commands, whatever it is written in.

use crate::{Command, Failure, PedalMap, PressureServo, Sensed, Setup, Vehicle, WHEELS, abi};

/// What a controller commands of the brakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
#[repr(u32)]
pub enum CommandKind {
    /// The valves, and the pump or plunger.
    Valves = abi::VALVES,
    /// A pressure for each wheel.
    Pressures = abi::PRESSURES,
    /// A brake torque for each wheel.
    Torques = abi::TORQUES,
}

impl CommandKind {
    /// Every kind, in the order of their numbers in the C interface.
    pub const ALL: [Self; 3] = [Self::Valves, Self::Pressures, Self::Torques];
}

/// Passes commands on that suit the car's brakes, and serves requests for pressures or torques.
pub struct Commander {
    kind: CommandKind,
    /// `None` if the controller works the valves itself, or the car has none.
    servo: Option<PressureServo>,
    pedal: PedalMap,
    /// What the controller's language calls each of [`CommandKind::ALL`].
    spellings: [&'static str; 3],
}

impl Commander {
    /// For a controller that was given `setup`.
    pub fn new(
        setup: &Setup<'_>,
        period_us: u32,
        kind: CommandKind,
        spellings: [&'static str; 3],
    ) -> Self {
        let brakes = setup.vehicle.brake_kind;
        let is_served = kind != CommandKind::Valves && brakes != Vehicle::ELECTROMECHANICAL;
        Self {
            kind,
            servo: is_served.then(|| PressureServo::new(setup, period_us)),
            pedal: PedalMap::new(setup),
            spellings,
        }
    }

    /// The signals that follow a controller's own.
    pub fn signal_names(kind: CommandKind) -> impl Iterator<Item = String> {
        let unit = match kind {
            CommandKind::Valves => None,
            CommandKind::Pressures => Some("bar"),
            CommandKind::Torques => Some("nm"),
        };
        (unit.into_iter()).flat_map(|unit| WHEELS.map(|wheel| format!("request_{wheel}_{unit}")))
    }

    /// The command for `outputs`. The end of `signals` takes those of [`Self::signal_names`].
    pub fn command(
        &mut self,
        sensed: &Sensed,
        outputs: &abi::Outputs,
        signals: &mut [f64],
    ) -> Result<Command, Failure> {
        let command = Command::of(outputs, sensed);
        let unheeded = |what, needed: CommandKind| {
            let needed = self.spellings[needed as usize];
            let cause = format!("the controller set {what}, but its `commands` is not {needed}");
            Err(Failure(cause))
        };
        let pedal_bar = [sensed.master_pressure_bar; 4];
        let sets_pressures = outputs.pressure_bar.map(f64::to_bits) != pedal_bar.map(f64::to_bits);
        let requests = match self.kind {
            CommandKind::Valves | CommandKind::Torques if sets_pressures => {
                return unheeded("`pressure_bar`", CommandKind::Pressures);
            }
            // A library in Rust declares no kind. Its torques are refused later if the car has valves.
            CommandKind::Valves => return Ok(command),
            _ if command.works_modulator() => {
                return unheeded("a valve or the pump", CommandKind::Valves);
            }
            _ if command.plunger_bar.is_some() => {
                return unheeded("the plunger", CommandKind::Valves);
            }
            CommandKind::Pressures if command.brake_torque_nm.is_some() => {
                return unheeded("`brake_torque_nm`", CommandKind::Torques);
            }
            CommandKind::Pressures => outputs.pressure_bar,
            CommandKind::Torques => outputs.brake_torque_nm,
        };
        if let Some(traced) = signals.last_chunk_mut() {
            *traced = requests;
        }
        self.serve(sensed, outputs.pressure_bar, command)
    }

    /// Turns the `pressures_bar`, or else the torques of `command`, into what the car's brakes take.
    fn serve(
        &mut self,
        sensed: &Sensed,
        mut pressures_bar: [f64; 4],
        mut command: Command,
    ) -> Result<Command, Failure> {
        let Some(servo) = &mut self.servo else {
            if self.kind == CommandKind::Pressures {
                let torques_nm = self.pedal.torques_nm(pressures_bar);
                command.brake_torque_nm =
                    Some(torques_nm).filter(|nm| *nm != sensed.brake_request_nm);
            }
            return Ok(command);
        };
        if let Some(torques_nm) = command.brake_torque_nm {
            command
                .fault()
                .map_or(Ok(()), |cause| Err(Failure(cause)))?;
            for wheel in (0..4).filter(|&at| torques_nm[at] != sensed.brake_request_nm[at]) {
                pressures_bar[wheel] = self.pedal.pressure_bar(wheel, torques_nm[wheel]);
            }
            command.brake_torque_nm = None;
        }
        let served = servo.command(sensed, pressures_bar)?;
        (command.isolation_shut, command.pump_on) = (served.isolation_shut, served.pump_on);
        command.plunger_bar = served.plunger_bar;
        (command.inlet, command.outlet) = (served.inlet, served.outlet);
        Ok(command)
    }
}

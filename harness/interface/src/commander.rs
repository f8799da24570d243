//! Turns the outputs of a user's controller into commands, whatever it is written in.

use crate::{Command, Failure, PressureServo, Sensed, Setup, WHEELS, abi};

/// Passes valve commands on, or serves requests for pressures.
pub struct Commander {
    servo: Option<PressureServo>,
    /// What the controller's language calls the two kinds of command: valves, then pressures.
    spellings: [&'static str; 2],
}

impl Commander {
    /// For a controller that was given `setup`, and that commands valves or else `pressures`.
    pub fn new(
        setup: &Setup<'_>,
        period_us: u32,
        pressures: bool,
        spellings: [&'static str; 2],
    ) -> Self {
        let servo = pressures.then(|| PressureServo::new(setup, period_us));
        Self { servo, spellings }
    }

    /// The signals that follow a controller's own.
    pub fn signal_names(pressures: bool) -> impl Iterator<Item = String> {
        let wheels = WHEELS.iter().filter(move |_| pressures);
        wheels.map(|wheel| format!("request_{wheel}_bar"))
    }

    /// The command for `outputs`. The end of `signals` takes those of [`Self::signal_names`].
    pub fn command(
        &mut self,
        sensed: &Sensed,
        outputs: &abi::Outputs,
        signals: &mut [f64],
    ) -> Result<Command, Failure> {
        let passive = abi::Outputs::new(&Command::PASSIVE, sensed);
        let (command, [as_valves, as_pressures]) = (Command::from(outputs), self.spellings);
        let unheeded = |what, needed| {
            let cause = format!("the controller set {what}, but its `commands` is not {needed}");
            Err(Failure(cause))
        };

        let Some(servo) = &mut self.servo else {
            if outputs.pressure_bar.map(f64::to_bits) != passive.pressure_bar.map(f64::to_bits) {
                return unheeded("`pressure_bar`", as_pressures);
            }
            return Ok(command);
        };
        let valves = |of: &abi::Outputs| (of.inlet, of.outlet, of.isolation_shut, of.pump_on);
        if valves(outputs) != valves(&passive) {
            return unheeded("a valve or the pump", as_valves);
        }
        if let Some(requests) = signals.last_chunk_mut() {
            *requests = outputs.pressure_bar;
        }
        let served = servo.command(sensed, outputs.pressure_bar)?;
        Ok(Command {
            inlet: served.inlet,
            outlet: served.outlet,
            isolation_shut: served.isolation_shut,
            pump_on: served.pump_on,
            ..command
        })
    }
}

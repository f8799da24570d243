//! No controller: the modulator is never commanded.

use std::sync::LazyLock;

use brakebench_interface::{
    Command, Controller, Description, Failure, Function, Refusal, Sensed, Setup, Software,
};

use crate::ecu::Ecu;

/// That of the standard rig.
const PERIOD_US: u32 = 5000;

/// Leaves the loop open. It ignores any calibration.
#[derive(Clone, Copy, Debug)]
pub struct OpenLoop;

impl OpenLoop {
    /// Whether `software` is this.
    pub fn is(software: &dyn Ecu) -> bool {
        std::ptr::eq(software.describe(), Software::describe(&Self))
    }
}

impl Software for OpenLoop {
    fn describe(&self) -> &Description {
        static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| Description {
            name: "none".into(),
            hash: "none".into(),
            period_us: PERIOD_US,
            // It stands in for any controller, and fails where one is needed.
            functions: Function::ALL.into(),
            signals: ["abs_active", "esc_active", "saturations"]
                .map(String::from)
                .into(),
            parameters: Vec::new(),
        });
        &DESCRIPTION
    }

    fn start(&self, _setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Ok(Box::new(Self))
    }
}

impl Controller for OpenLoop {
    fn step(&mut self, _sensed: &Sensed) -> Result<Command, Failure> {
        Ok(Command::PASSIVE)
    }

    fn signals(&self, values: &mut [f64]) {
        values.fill(0.0);
    }
}

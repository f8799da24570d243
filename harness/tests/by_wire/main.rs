//! Brakes by wire, the battery and the optional sensors, against what physics says they must do.

mod calipers;
mod keys;
mod one_box;
mod regeneration;
mod sensors;
mod stops;
#[path = "../support/mod.rs"]
mod support;

use std::sync::LazyLock;

use brakebench_interface::{
    Command, Controller, Description, Failure, Refusal, Sensed, Setup, Software,
};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::Outcome;

use support::*;

const CALIPERS: &str = "actuator.kind = 'electromechanical'\n";
const ONE_BOX: &str = "actuator.kind = 'one-box'\n";
const EXACT: &str = "sensors.preset = 'ideal'\n";
const PARKED: &str = "duration_s = 1\ndriver.speed_kph = 0\n";

/// Commands by the time in seconds, every millisecond. So row `n` of a trace is at `n` ms.
#[derive(Clone, Copy)]
struct Script<F>(F);

impl<F: Fn(f64, &Sensed) -> Command + Copy + Sync + 'static> Software for Script<F> {
    fn describe(&self) -> &Description {
        static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| Description {
            period_us: 1000,
            signals: Vec::new(),
            ..OpenLoop.describe().clone()
        });
        &DESCRIPTION
    }

    fn start(&self, _: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Ok(Box::new(Running(self.0, 0)))
    }
}

struct Running<F>(F, u32);

impl<F: Fn(f64, &Sensed) -> Command> Controller for Running<F> {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        self.1 += 1;
        Ok(self.0(f64::from(self.1 - 1) / 1e3, sensed))
    }
}

fn try_run(
    keys: &[&str],
    script: impl Fn(f64, &Sensed) -> Command + Copy + Sync + 'static,
) -> Outcome {
    traced(&Script(script), &keys.concat())
}

fn run(keys: &[&str], script: impl Fn(f64, &Sensed) -> Command + Copy + Sync + 'static) -> Outcome {
    let outcome = try_run(keys, script);
    assert_eq!(outcome.error(), None);
    outcome
}

fn passive(keys: &[&str]) -> Outcome {
    run(keys, |_, _| Command::PASSIVE)
}

fn torque(nm: f64) -> Command {
    Command {
        brake_torque_nm: Some([nm; 4]),
        ..Command::PASSIVE
    }
}

/// The first row in which `name` is above `level`.
fn first_ms_above(outcome: &Outcome, name: &str, level: f64) -> f64 {
    let row = column(outcome, name)
        .iter()
        .position(|&value| value > level);
    row.unwrap_or_else(|| panic!("{name} never passes {level}")) as f64
}

fn last(outcome: &Outcome, name: &str) -> f64 {
    column(outcome, name).pop().unwrap()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

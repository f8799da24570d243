//! What an FMU simulates.

use brakebench_interface::limits::check_period;
use brakebench_interface::{Clock, CommandKind, Software};
use brakebench_scenarios::{Loaded, Overrides, Scenario, check_settings_act};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::{Hand, Hosted, check_names, warm_up_ticks};
use brakebench_text::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The file among an FMU's resources that holds its token and its [`Plant`].
pub(crate) const FILE: &str = "plant.json";

/// A version of FMI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Version {
    /// 2.0
    Two,
    /// 3.0
    Three,
}

/// A scenario, and how a controller is to be connected to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plant {
    pub(crate) id: String,
    #[serde(serialize_with = "write_toml", deserialize_with = "read_toml")]
    pub(crate) scenario: Scenario,
    pub(crate) version: Version,
    pub(crate) period_us: u32,
    pub(crate) commands: CommandKind,
}

/// As the text of its file, which spares compiling every table's code again for JSON.
fn write_toml<S: Serializer>(scenario: &Scenario, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&scenario.to_toml())
}

fn read_toml<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scenario, D::Error> {
    let text = String::deserialize(deserializer)?;
    let loaded = Loaded::from_toml("scenario.toml", &text, &Overrides::default());
    Ok(loaded.map_err(serde::de::Error::custom)?.scenario)
}

/// Leaves only the derived signals that a fault or a step may wait for, and those that they are made of.
fn keep_needed_signals(scenario: &mut Scenario) {
    let all = std::mem::take(&mut scenario.signal.0);
    loop {
        let mut needed = all.clone();
        // A `*` stands for any wheel.
        needed.retain(|signal| signal.name.split('*').all(|part| scenario.mentions(part)));
        if needed.len() == std::mem::replace(&mut scenario.signal.0, needed.clone()).len() {
            return;
        }
    }
}

impl Plant {
    /// Without `commands`, it takes those that the car's brakes take as they are.
    pub fn new(
        mut loaded: Loaded,
        version: Version,
        period_ms: f64,
        commands: Option<CommandKind>,
    ) -> Result<Self, Error> {
        let period_us = Clock::micros(period_ms / 1e3) as u32;
        if check_period(period_us).is_err() || (f64::from(period_us) - period_ms * 1e3).abs() > 1e-6
        {
            return Err(Error::new(format!(
                "`--period-ms` must be a multiple of 0.05 from 0.05 to 100, not {period_ms}"
            )));
        }
        if loaded.scenario.procedure.is_some() {
            let cause =
                "a procedure is many runs, and an FMU is one; export a scenario with a `[driver]`";
            return Err(loaded.error("procedure", cause));
        }
        let commands = match (commands, loaded.scenario.is_hydraulic()) {
            (Some(CommandKind::Valves), false) => {
                let cause = "electromechanical brakes have no valves; give `--commands torques` or `pressures`";
                return Err(loaded.error("actuator.kind", cause));
            }
            (Some(given), _) => given,
            (None, true) => CommandKind::Valves,
            (None, false) => CommandKind::Torques,
        };
        check_settings_act(std::slice::from_ref(&loaded))?;
        // The FMU needs none of these, and may go to people who are not to read them.
        loaded.scenario.controller.calibration.clear();
        loaded.scenario.check.clear();
        loaded.scenario.metric.clear();
        keep_needed_signals(&mut loaded.scenario);
        let plant = Self {
            id: loaded.id.clone(),
            scenario: loaded.scenario.clone(),
            version,
            period_us,
            commands,
        };
        let hand = plant.hand();
        if let Some(cause) = plant.scenario.why_not_applicable(hand.describe()) {
            let cause = format!("`{}` is not applicable: {cause}", plant.id);
            return Err(Error::new(cause));
        }
        check_names(&loaded, &OpenLoop)?;
        Hosted::check_conditions(&loaded, &hand)?;
        Ok(plant)
    }

    /// What stands for the importer's controller.
    pub(crate) fn hand(&self) -> Hand {
        let spellings = ["valves", "pressures", "torques"];
        Hand::new(self.period_us, self.commands, spellings)
    }

    /// How long the FMU runs before the scenario's time 0.
    pub fn warm_up_us(&self) -> i64 {
        warm_up_ticks(&self.scenario, self.hand().describe()) * i64::from(self.period_us)
    }
}

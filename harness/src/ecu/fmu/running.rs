//! An FMU as a running controller.

use std::path::Path;

use bytemuck::Zeroable;

use super::instance::{Binary, Function, Instance};
use super::plan::{Plan, Source, Target, Targets};
use super::ports::{COMMANDS, COUNTERS, SENSORS, setup_values};
use super::values::{Batch, Kind};
use crate::ecu::abi::{Inputs, Outputs};
use crate::ecu::{Commander, Controller, Failure, Setup};
use crate::signal::{Command, Sensed, seconds};

pub struct Running {
    instance: Instance,
    plan: &'static Plan,
    told: Told,
    inputs: Vec<(Function, Batch<Source>)>,
    outputs: Vec<(Function, Batch<Targets>)>,
    /// Since power-on. `None` until the first inputs have completed its initialisation.
    time_s: Option<f64>,
    signals: Vec<f64>,
    commander: Commander,
}

/// What stays the same from power-on.
struct Told {
    setup: Vec<f64>,
    calibration: Vec<Option<f64>>,
    wheel_radius_m: f64,
}

impl Told {
    fn value(&self, source: Source, kind: Kind, sensed: &Inputs) -> f64 {
        match source {
            Source::Sensor(place, linear) => {
                let (name, get) = SENSORS[place.port];
                let value = linear.to_fmu(get(sensed, place.element, self.wheel_radius_m));
                match !kind.is_float() && COUNTERS.contains(&name) {
                    true => kind.wrapped(value),
                    false => value,
                }
            }
            Source::Setup(place, linear) => linear.to_fmu(self.setup[place.port]),
            Source::Constant(value) => value,
            Source::Calibration(index, start) => {
                self.calibration[index].unwrap_or(f64::from_bits(start))
            }
        }
    }

    /// The others keep what the FMU starts with.
    fn changes(&self, source: &Source) -> bool {
        !matches!(*source, Source::Calibration(index, _) if self.calibration[index].is_none())
    }

    /// Rounding would run another calibration than the one reported.
    fn check_whole_numbers(&self, plan: &Plan) -> Result<(), String> {
        let integers = plan.parameters.iter().filter(|of| !of.kind.is_float());
        for source in integers.flat_map(|parameter| &parameter.elements) {
            if let Source::Calibration(index, _) = *source
                && let Some(value) = self.calibration[index].filter(|value| value.fract() != 0.0)
            {
                let name = &plan.description.parameters[index].name;
                return Err(format!("`{name}` must be a whole number, not {value}"));
            }
        }
        Ok(())
    }
}

impl Running {
    pub fn start(
        binary: Binary,
        plan: &'static Plan,
        resources: &Path,
        setup: &Setup<'_>,
    ) -> Result<Self, String> {
        let description = &plan.description;
        let names = description.parameters.iter().map(|of| &of.name);
        let told = Told {
            setup: setup_values(setup),
            calibration: Vec::from_iter(names.map(|name| setup.calibration.get(name).copied())),
            wheel_radius_m: setup.vehicle.wheel_radius_m,
        };
        told.check_whole_numbers(plan)?;

        let mut instance = Instance::new(binary, plan, resources)?;
        let changed = (plan.parameters.iter())
            .filter(|parameter| parameter.elements.iter().any(|of| told.changes(of)));
        for (set, mut batch) in binary.transfers("Set", Batch::of(changed))? {
            batch.fill(|&source, kind| told.value(source, kind, &Inputs::zeroed()));
            instance.transfer(&set, &mut batch)?;
        }
        instance.enter_initialization()?;
        Ok(Self {
            instance,
            plan,
            told,
            inputs: binary.transfers("Set", Batch::of(&plan.inputs))?,
            outputs: binary.transfers("Get", Batch::of(&plan.outputs))?,
            time_s: None,
            signals: vec![0.0; description.signals.len()],
            commander: Commander::new(
                setup,
                description.period_us,
                plan.asks_for_pressures,
                ["valves", "pressures"],
            ),
        })
    }

    /// Outputs are read after the step that took these inputs, so they answer them at once.
    fn exchange(&mut self, sensed: &Inputs) -> Result<(), String> {
        for (set, batch) in &mut self.inputs {
            batch.fill(|&source, kind| self.told.value(source, kind, sensed));
            self.instance.transfer(set, batch)?;
        }
        if self.time_s.is_none() {
            self.instance.exit_initialization()?;
        }
        // Summed, so that each step starts exactly where the FMU ended the last.
        let from_s = self.time_s.unwrap_or(0.0);
        let period_s = seconds(self.plan.description.period_us.into());
        self.time_s = Some(from_s + period_s);
        self.instance.step(from_s, period_s)?;
        (self.outputs.iter_mut()).try_for_each(|(get, batch)| self.instance.transfer(get, batch))
    }
}

fn stopped(cause: String) -> Failure {
    Failure(format!("the controller stopped: {cause}"))
}

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        self.exchange(&sensed.into()).map_err(stopped)?;
        let mut outputs = Outputs::new(&Command::PASSIVE, sensed);
        for (targets, value) in self.outputs.iter().flat_map(|(_, batch)| batch.values()) {
            for &(target, linear) in targets {
                let value = linear.to_bench(value);
                match target {
                    Target::Signal(index) => self.signals[index] = value,
                    Target::Command(place) => {
                        let (name, _, put) = COMMANDS[place.port];
                        if value.is_nan() {
                            return Err(Failure(format!("the controller set `{name}` to NaN")));
                        }
                        put(&mut outputs, place.element, value);
                    }
                }
            }
        }
        self.commander.command(sensed, &outputs, &mut self.signals)
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&self.signals);
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        self.instance.terminate().map_err(stopped)?;
        Ok(Vec::new())
    }
}

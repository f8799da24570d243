//! An FMU as a running controller.

use std::path::Path;

use brakebench_interface::abi::Outputs;
use brakebench_interface::ports::COMMAND_PORTS;
use brakebench_interface::{Command, Commander, Controller, Failure, Sensed, Setup};

use super::instance::{Binary, Function, Instance};
use super::plan::{Plan, Source, Target, Targets};
use super::ports::{sensor_value, setup_values};
use super::values::{Batch, Kind};

pub struct Running {
    instance: Instance,
    plan: &'static Plan,
    told: Told,
    inputs: Vec<(Function, Batch<Source>)>,
    outputs: Vec<(Function, Batch<Targets>)>,
    /// Since power-on. The inputs of the first complete its initialisation.
    ticks: u64,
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
    fn value(&self, source: Source, kind: Kind, sensed: &Sensed) -> f64 {
        match source {
            Source::Sensor(place, linear) => {
                let (value, wraps) = sensor_value(place, sensed, self.wheel_radius_m);
                let value = linear.to_fmu(value);
                match !kind.is_float() && wraps {
                    true => kind.wrapped(value),
                    false => value,
                }
            }
            Source::Setup(place, linear) => linear.to_fmu(self.setup[place.port]),
            Source::Constant(value) => value,
            Source::Calibration { names, start_bits } => {
                self.calibrated(names).unwrap_or(f64::from_bits(start_bits))
            }
        }
    }

    fn calibrated(&self, [from, to]: [usize; 2]) -> Option<f64> {
        self.calibration[from..to].iter().find_map(|&value| value)
    }

    /// The others keep what the FMU starts with.
    fn changes(&self, source: &Source) -> bool {
        !matches!(*source, Source::Calibration { names, .. } if self.calibrated(names).is_none())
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
        let told = Told {
            setup: setup_values(setup),
            calibration: Vec::from_iter(description.parameters.iter().map(|of| setup.value_of(of))),
            wheel_radius_m: setup.vehicle.wheel_radius_m,
        };
        (plan.check_calibration(setup.calibration)).map_err(|refusal| refusal.cause)?;

        let mut instance = Instance::new(binary, plan, resources)?;
        let changed = (plan.parameters.iter())
            .filter(|parameter| parameter.elements.iter().any(|of| told.changes(of)));
        for (set, mut batch) in binary.transfers("Set", Batch::of(changed))? {
            batch.fill(|&source, kind| told.value(source, kind, &Sensed::default()));
            instance.transfer(&set, &mut batch)?;
        }
        instance.enter_initialization()?;
        Ok(Self {
            instance,
            plan,
            told,
            inputs: binary.transfers("Set", Batch::of(&plan.inputs))?,
            outputs: binary.transfers("Get", Batch::of(&plan.outputs))?,
            ticks: 0,
            signals: vec![0.0; description.signals.len()],
            commander: Commander::new(
                setup,
                description.period_us,
                plan.commands,
                ["valves", "pressures", "torques"],
            ),
        })
    }

    /// Outputs are read after the step that took these inputs, so they answer them at once.
    fn exchange(&mut self, sensed: &Sensed) -> Result<(), String> {
        for (set, batch) in &mut self.inputs {
            batch.fill(|&source, kind| self.told.value(source, kind, sensed));
            self.instance.transfer(set, batch)?;
        }
        if self.ticks == 0 {
            self.instance.exit_initialization()?;
        }
        for (from_s, step_s) in self.plan.timing.steps(self.ticks) {
            self.instance.step(from_s, step_s)?;
        }
        self.ticks += 1;
        (self.outputs.iter_mut()).try_for_each(|(get, batch)| self.instance.transfer(get, batch))
    }
}

fn stopped(cause: String) -> Failure {
    Failure(format!("the controller stopped: {cause}"))
}

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        self.exchange(sensed).map_err(stopped)?;
        let mut outputs = Outputs::new(&Command::PASSIVE, sensed);
        for (targets, value) in self.outputs.iter().flat_map(|(_, batch)| batch.values()) {
            for &(target, linear) in targets {
                let value = linear.to_bench(value);
                match target {
                    Target::Signal(index) => self.signals[index] = value,
                    Target::Command(place) => {
                        let port = &COMMAND_PORTS[place.port];
                        if value.is_nan() {
                            let name = port.field.name;
                            return Err(Failure(format!("the controller set `{name}` to NaN")));
                        }
                        (port.write)(&mut outputs, place.element, value);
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

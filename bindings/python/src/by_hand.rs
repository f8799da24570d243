//! The car stepped from Python, bare or within the rig.

use std::ops::RangeInclusive;

use brakebench_interface::{Software, seconds};
use brakebench_plant::{Gear, Input, Valves};
use brakebench_sim::rig::Controls;
use brakebench_sim::run;
use brakebench_sim::run::{BareCar, ByHand, Ending, Hand, Run};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict};

use crate::command::load;
use crate::io::{COMMANDS, Inputs, Outputs, command_kind};
use crate::{InputError, RunError};

/// Far beyond any car's brakes or motors.
const MOST_NM: f64 = 1e5;

/// `values` for the plant, if all are within `range`.
fn within<const N: usize>(
    name: &str,
    values: [f64; N],
    range: RangeInclusive<f64>,
) -> PyResult<[f32; N]> {
    match values.iter().find(|&value| !range.contains(value)) {
        Some(value) => Err(InputError::new_err(format!(
            "`{name}` must be from {} to {}, not {value}",
            range.start(),
            range.end()
        ))),
        None => Ok(values.map(|value| value as f32)),
    }
}

/// The compiled part of `brakebench.Plant`.
#[pyclass(unsendable, subclass, module = "brakebench._core")]
pub struct Plant {
    car: BareCar,
    gear: Gear,
}

#[pymethods]
impl Plant {
    #[new]
    fn new(target: String, options: &Bound<'_, PyDict>) -> PyResult<Self> {
        let scenario = load("Plant", target, options)?.scenario;
        Ok(Self {
            car: BareCar::new(&scenario),
            gear: scenario.driver.gear.0,
        })
    }

    /// The length of a step.
    #[getter]
    fn step_s(&self) -> f64 {
        seconds(self.car.step_us)
    }

    /// The true state now, with the names of a trace.
    #[getter]
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.car.state().into_py_dict(py)
    }

    /// Takes `steps` steps with these inputs. Any that is left out is at rest.
    #[pyo3(signature = (
        steps = 1, *, master_pressure_bar = 0.0, steering_wheel_deg = 0.0,
        accelerator_percent = 0.0, brake_nm = [0.0; 4], drive_nm = [0.0; 4], inlet = [1.0; 4],
        outlet = [0.0; 4], isolation_shut = [0.0; 2], pump_on = 0.0,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn step(
        &mut self,
        py: Python<'_>,
        steps: u64,
        master_pressure_bar: f64,
        steering_wheel_deg: f64,
        accelerator_percent: f64,
        brake_nm: [f64; 4],
        drive_nm: [f64; 4],
        inlet: [f64; 4],
        outlet: [f64; 4],
        isolation_shut: [f64; 2],
        pump_on: f64,
    ) -> PyResult<()> {
        within("master_pressure_bar", [master_pressure_bar], 0.0..=400.0)?;
        within("steering_wheel_deg", [steering_wheel_deg], -1080.0..=1080.0)?;
        let [accelerator] = within("accelerator_percent", [accelerator_percent], 0.0..=100.0)?;
        if accelerator > 0.0 && self.gear == Gear::Neutral {
            return Err(InputError::new_err(
                "`accelerator_percent` needs a `driver.gear`",
            ));
        }
        let input = Input {
            valves: Valves {
                inlet: within("inlet", inlet, 0.0..=1.0)?,
                outlet: within("outlet", outlet, 0.0..=1.0)?,
                isolation: within("isolation_shut", isolation_shut, 0.0..=1.0)?,
                pump: within("pump_on", [pump_on; 2], 0.0..=1.0)?,
            },
            accelerator: accelerator / 100.0,
            gear: self.gear,
            drive_nm: within("drive_nm", drive_nm, -MOST_NM..=MOST_NM)?,
            direct_brake_nm: within("brake_nm", brake_nm, 0.0..=MOST_NM)?,
            ..Input::default()
        };
        let controls = Controls {
            steering_wheel_deg,
            master_pressure_bar,
        };
        for _ in 0..steps {
            py.check_signals()?;
            self.car.step(controls, input);
        }
        Ok(())
    }
}

self_cell::self_cell! {
    struct Stepping {
        owner: (Run, Hand),
        #[not_covariant]
        dependent: ByHand,
    }
}

/// The compiled part of `brakebench.Rig`.
#[pyclass(unsendable, subclass, module = "brakebench._core")]
pub struct Rig {
    stepping: Stepping,
    /// What came of the run, once it has ended.
    #[pyo3(get)]
    outcome: Option<Py<PyAny>>,
}

#[pymethods]
impl Rig {
    #[new]
    fn new(
        target: String,
        options: &Bound<'_, PyDict>,
        period_us: u32,
        commands: &str,
    ) -> PyResult<Self> {
        let kind = command_kind(commands).map_err(InputError::new_err)?;
        let hand = Hand::new(period_us, kind, COMMANDS);
        let invalid = |cause| InputError::new_err(format!("the rig cannot start: {cause}"));
        hand.describe().validate().map_err(invalid)?;
        let mut loaded = load("Rig", target, options)?;
        // It is meant for a controller, and there is none.
        loaded.scenario.controller.calibration.clear();
        run::leave_out_unwatchable(&mut loaded, &hand);
        run::check_names(&loaded, &hand).map_err(|error| InputError::new_err(error.to_string()))?;
        let owner = (Run::traced(loaded.scenario), hand);
        match Stepping::try_new(owner, |(run, hand)| ByHand::new(run, hand)) {
            Ok(stepping) => Ok(Self {
                stepping,
                outcome: None,
            }),
            Err(Ending::Error(cause) | Ending::NotApplicable(cause)) => Err(invalid(cause)),
            Err(ending) => unreachable!("{ending:?} takes a tick"),
        }
    }

    /// What a controller receives now.
    #[getter]
    fn inputs(&self) -> Inputs {
        self.stepping
            .with_dependent(|_, run| Inputs(run.sensed().into()))
    }

    /// The true state now, with the names of a trace.
    #[getter]
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.stepping
            .with_dependent(|_, run| run.state().into_py_dict(py))
    }

    /// Answers this tick, as an ordinary brake unless `outputs` are given, and goes on to the next.
    #[pyo3(signature = (outputs = None))]
    fn step(&mut self, py: Python<'_>, outputs: Option<PyRef<'_, Outputs>>) -> PyResult<()> {
        if self.outcome.is_some() {
            return Err(RunError::new_err("the run has ended"));
        }
        let outputs = match outputs {
            Some(outputs) => outputs.read(py)?,
            None => Outputs::new(py, &self.inputs())?.read(py)?,
        };
        let Some(outcome) = self.stepping.with_dependent_mut(|_, run| run.step(outputs)) else {
            return Ok(());
        };
        let trace = outcome.trace.as_ref().expect("the run keeps it");
        let values = Vec::from_iter(trace.values().flat_map(f64::to_ne_bytes));
        let metrics = outcome.metrics.iter();
        let metrics =
            metrics.filter_map(|metric| Some((&metric.name, metric.value.as_ref().ok()?)));
        let made = py.import("brakebench._by_hand")?.call_method1(
            "_outcome",
            (
                outcome.verdict().as_str(),
                outcome.complaints(),
                metrics.into_py_dict(py)?,
                format!("{:016x}", outcome.trace_hash),
                trace.columns(),
                PyBytes::new(py, &values),
            ),
        )?;
        self.outcome = Some(made.unbind());
        outcome
            .error()
            .map_or(Ok(()), |cause| Err(RunError::new_err(cause.to_owned())))
    }
}

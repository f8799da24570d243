//! A controller written as a Python class. It runs in workers, as a C library does.

use std::collections::BTreeMap;

use brakebench_interface::{
    Command, CommandKind, Commander, Controller, Description, Failure, Function, Parameter,
    Refusal, Sensed, Setup, Software, abi,
};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyMapping, PyString};

use crate::io::{COMMANDS, Inputs, Outputs, Vehicle, command_kind};
use crate::table::Table;

/// Makes this process a worker for the class that `load` returns, with its hash.
///
/// The class is loaded once, and each run is a fork from here, so it starts from the same state.
#[pyfunction]
pub fn serve(load: &Bound<'_, PyAny>) -> PyResult<()> {
    let py = load.py();
    let loaded = load.call0().and_then(|found| {
        let (class, hash) = found.extract()?;
        Class::new(&class, hash)
    });
    let loaded = loaded.map_err(|error| explain(py, &error));
    let error = brakebench_sim::exec::serve(|_| {
        let class = loaded.as_ref().map_err(String::clone)?;
        Ok(Box::new(Class {
            class: class.class.clone_ref(py),
            description: class.description.clone(),
            initial_values: class.initial_values.clone(),
            tables: class.tables.clone(),
            ..*class
        }))
    });
    Err(error.into())
}

/// An exception with the part of its traceback that is the user's.
fn explain(py: Python<'_>, error: &PyErr) -> String {
    let worker = py.import("brakebench._worker");
    let text = worker.and_then(|worker| worker.call_method1("explain", (error.clone_ref(py),)));
    text.map_or_else(|_| error.to_string(), |text| text.to_string())
}

fn failure(py: Python<'_>, error: &PyErr) -> Failure {
    Failure(format!("the controller failed: {}", explain(py, error)))
}

struct Class {
    class: Py<PyAny>,
    description: Description,
    /// Of the single values, which come before those of the tables.
    initial_values: Vec<f64>,
    tables: BTreeMap<String, Table>,
    own_signals: usize,
    nvm_size: usize,
    commands: CommandKind,
}

/// The class attribute `name`, which must be as `wanted` says.
fn stated<'py, T: FromPyObjectOwned<'py>>(
    class: &Bound<'py, PyAny>,
    name: &str,
    wanted: &str,
) -> PyResult<T> {
    let mut value = class.getattr(name)?;
    // Any mapping will do for a dict, such as one that cannot be changed.
    if value.is_instance_of::<PyMapping>() {
        value = class.py().get_type::<PyDict>().call1((value,))?;
    }
    let refuse = |_| PyValueError::new_err(format!("its `{name}` must be {wanted}, not {value:?}"));
    value.extract().map_err(refuse)
}

impl Class {
    fn new(class: &Bound<'_, PyAny>, hash: String) -> PyResult<Self> {
        let known = Function::ALL.map(Function::name).join(", ");
        let function = |name: String| {
            let found = Function::ALL.into_iter().find(|known| known.name() == name);
            found.ok_or_else(|| {
                PyValueError::new_err(format!("its function `{name}` is none of {known}"))
            })
        };
        let functions: Vec<String> = stated(class, "functions", "a list of names")?;
        let signals: Vec<String> = stated(class, "signals", "a list of names")?;
        let commands: String = stated(class, "commands", "text")?;
        let commands = command_kind(&commands).map_err(PyValueError::new_err)?;
        let nvm_size = stated(class, "nvm_size", "a whole number")?;
        abi::check_nvm_size(nvm_size).map_err(PyValueError::new_err)?;
        let declared: BTreeMap<String, (f64, f64, f64, String)> =
            stated(class, "parameters", "a dict of `Parameter`s")?;
        let initial_values = declared.values().map(|values| values.0).collect();
        let parameter = |(name, (initial, min, max, description))| {
            Parameter::declared(name, initial, [min, max], description)
                .map_err(PyValueError::new_err)
        };
        let mut parameters: Vec<_> = declared
            .into_iter()
            .map(parameter)
            .collect::<PyResult<_>>()?;
        let mut tables: BTreeMap<String, Table> = stated(class, "tables", "a dict of `Table`s")?;
        for (name, Table(table)) in &mut tables {
            table.name.clone_from(name);
            parameters.extend(table.parameters().map_err(PyValueError::new_err)?);
        }
        let name: Option<String> = stated(class, "name", "text")?;
        Ok(Self {
            class: class.clone().unbind(),
            initial_values,
            tables,
            own_signals: signals.len(),
            nvm_size: nvm_size as usize,
            commands,
            description: Description {
                name: name.map_or_else(|| stated(class, "__name__", "text"), Ok)?,
                hash,
                period_us: stated(class, "period_us", "a whole number")?,
                functions: functions
                    .into_iter()
                    .map(function)
                    .collect::<PyResult<_>>()?,
                signals: (signals.into_iter())
                    .chain(Commander::signal_names(commands))
                    .collect(),
                parameters,
            },
        })
    }

    fn instantiate(&self, py: Python<'_>, setup: &Setup<'_>) -> PyResult<Instance> {
        let Description {
            parameters,
            signals,
            period_us,
            ..
        } = &self.description;
        let names = parameters.iter().map(|parameter| &parameter.name);
        let calibration = names.zip(setup.values_of(parameters, &self.initial_values));
        let tables = (self.tables.iter())
            .map(|(name, own)| (name, Table(own.0.calibrated(setup.calibration))));
        let nvm = PyByteArray::new(py, &setup.nvm(self.nvm_size));
        let told = py.import("brakebench")?.getattr("Setup")?.call1((
            Vehicle(setup.vehicle),
            BTreeMap::from_iter(calibration),
            &nvm,
            setup.teeth,
            setup.abs,
            setup.esc,
            BTreeMap::from_iter(tables),
        ))?;
        let own_signals = signals[..self.own_signals].iter();
        Ok(Instance {
            object: self.class.call1(py, (told,))?,
            nvm: nvm.unbind(),
            own_signals: own_signals
                .map(|name| PyString::intern(py, name).unbind())
                .collect(),
            signals: vec![0.0; signals.len()],
            commander: Commander::new(setup, *period_us, self.commands, COMMANDS),
        })
    }
}

impl Software for Class {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Python::attach(|py| match self.instantiate(py, setup) {
            Ok(instance) => Ok(Box::new(instance) as _),
            Err(error) => Err(failure(py, &error).into()),
        })
    }
}

struct Instance {
    object: Py<PyAny>,
    nvm: Py<PyByteArray>,
    own_signals: Vec<Py<PyString>>,
    /// The controller's own, then any requests.
    signals: Vec<f64>,
    commander: Commander,
}

impl Instance {
    fn outputs(&mut self, py: Python<'_>, sensed: &Sensed) -> PyResult<abi::Outputs> {
        let (object, inputs) = (self.object.bind(py), Inputs(sensed.into()));
        let outputs = Bound::new(py, Outputs::new(py, &inputs)?)?;
        if !object
            .call_method1(intern!(py, "step"), (inputs, &outputs))?
            .is_none()
        {
            let cause = "`step` must set the fields of `outputs`, and return nothing";
            return Err(PyValueError::new_err(cause));
        }
        for (name, signal) in self.own_signals.iter().zip(&mut self.signals) {
            let value = object.getattr(name)?;
            *signal = value.extract().map_err(|_| {
                PyValueError::new_err(format!(
                    "the signal `{name}` must be a number, not {value:?}"
                ))
            })?;
        }
        outputs.borrow().read(py)
    }
}

impl Controller for Instance {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let outputs = Python::attach(|py| {
            self.outputs(py, sensed)
                .map_err(|error| failure(py, &error))
        })?;
        self.commander.command(sensed, &outputs, &mut self.signals)
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&self.signals);
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        Python::attach(|py| match self.object.call_method0(py, "shutdown") {
            Ok(_) => Ok(self.nvm.bind(py).to_vec()),
            Err(error) => Err(failure(py, &error)),
        })
    }
}

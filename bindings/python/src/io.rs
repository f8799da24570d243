//! The structures of `brakebench.h`, with the same names.

use std::convert::identity;

use brakebench_interface::{Command, CommandKind, Sensed, abi};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyList;

/// A field of the C interface as Python has it.
trait Shown {
    type As;

    fn shown(self) -> Self::As;
}

macro_rules! shown {
    ($($type:ty => $as:ty, $show:expr;)*) => {$(
        impl Shown for $type {
            type As = $as;

            fn shown(self) -> $as {
                ($show)(self)
            }
        }
    )*};
}

shown! {
    f64 => f64, identity;
    u32 => u32, identity;
    i32 => i32, identity;
    u8 => bool, |flag| flag != 0;
    [f64; 4] => (f64, f64, f64, f64), Into::into;
    [u32; 4] => (u32, u32, u32, u32), Into::into;
    [i32; 4] => (i32, i32, i32, i32), Into::into;
}

/// A class that shows these fields of a structure.
macro_rules! read_only {
    ($(#[$doc:meta])* $name:ident { $(#[doc = $meaning:literal] $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[pyclass(frozen, module = "brakebench")]
        pub struct $name(pub abi::$name);

        #[pymethods]
        impl $name {
            $(#[doc = $meaning] #[getter] fn $field(&self) -> <$type as Shown>::As { self.0.$field.shown() })*

            fn __repr__(&self) -> String {
                format!("{:?}", self.0)
            }
        }
    };
}

macro_rules! inputs {
    ($(
        #[doc = $meaning:literal]
        $field:ident: $type:ty $(, $padding:ident[$bytes:literal])? =
            $column:literal, $group:ident, $rank:literal, $place:expr;
    )*) => {
        read_only! {
            /// The sensor signals of one tick. Wheels are in the order fl, fr, rl, rr.
            Inputs { $(#[doc = $meaning] $field: $type,)* }
        }
    };
}

macro_rules! vehicle {
    ($(#[doc = $meaning:literal] $field:ident)*) => {
        read_only! {
            /// The car as its maker describes it.
            Vehicle { $(#[doc = $meaning] $field: f64,)* }
        }
    };
}

brakebench_interface::with_sensor_ports!(inputs);
brakebench_interface::with_vehicle_fields!(vehicle);

/// The commands of one tick, which start as those of an ordinary brake.
#[pyclass(get_all, set_all, module = "brakebench")]
pub struct Outputs {
    inlet: Py<PyAny>,
    outlet: Py<PyAny>,
    isolation_shut: Py<PyAny>,
    pump_on: Py<PyAny>,
    warning_lamp: Py<PyAny>,
    lower_drive: Py<PyAny>,
    raise_drive: Py<PyAny>,
    drive_max_nm: Py<PyAny>,
    drive_min_nm: Py<PyAny>,
    pressure_bar: Py<PyAny>,
    brake_torque_nm: Py<PyAny>,
    plunger_request_bar: Py<PyAny>,
}

#[pymethods]
impl Outputs {
    /// An ordinary brake's answer to `inputs`.
    #[new]
    pub fn new(py: Python<'_>, inputs: &Inputs) -> PyResult<Self> {
        let passive = abi::Outputs::new(&Command::PASSIVE, &Sensed::from(&inputs.0));
        let list = |values: [f64; 4]| PyResult::Ok(PyList::new(py, values)?.into_any().unbind());
        let flag = |value: u8| pyo3::IntoPyObjectExt::into_py_any(value != 0, py);
        let shut = PyList::new(py, passive.isolation_shut.map(|value| value != 0))?;
        Ok(Self {
            inlet: list(passive.inlet)?,
            outlet: list(passive.outlet)?,
            isolation_shut: shut.into_any().unbind(),
            pump_on: flag(passive.pump_on)?,
            warning_lamp: flag(passive.warning_lamp)?,
            lower_drive: flag(passive.lower_drive)?,
            raise_drive: flag(passive.raise_drive)?,
            drive_max_nm: list(passive.drive_max_nm)?,
            drive_min_nm: list(passive.drive_min_nm)?,
            pressure_bar: list(passive.pressure_bar)?,
            brake_torque_nm: list(passive.brake_torque_nm)?,
            plunger_request_bar: pyo3::IntoPyObjectExt::into_py_any(
                passive.plunger_request_bar,
                py,
            )?,
        })
    }
}

impl Outputs {
    /// What has been set.
    pub fn read(&self, py: Python<'_>) -> PyResult<abi::Outputs> {
        let refuse = |name: &str, wanted: &str, value: &Py<PyAny>| {
            PyTypeError::new_err(format!("`outputs.{name}` must be {wanted}, not {value}"))
        };
        let wheels = |name, value: &Py<PyAny>| {
            (value.extract::<[f64; 4]>(py)).map_err(|_| refuse(name, "4 numbers", value))
        };
        // Through a number, so that 1 and NumPy's booleans count, but not any object at all.
        let is_set = |number: f64| (!number.is_nan()).then_some(u8::from(number != 0.0));
        let flag = |name, value: &Py<PyAny>| {
            (value.extract(py).ok().and_then(is_set))
                .ok_or_else(|| refuse(name, "true or false", value))
        };
        let shut = self.isolation_shut.extract::<[f64; 2]>(py).ok();
        let shut = (shut.and_then(|[first, second]| Some([is_set(first)?, is_set(second)?])))
            .ok_or_else(|| refuse("isolation_shut", "2 flags", &self.isolation_shut))?;
        Ok(abi::Outputs {
            inlet: wheels("inlet", &self.inlet)?,
            outlet: wheels("outlet", &self.outlet)?,
            isolation_shut: shut,
            pump_on: flag("pump_on", &self.pump_on)?,
            warning_lamp: flag("warning_lamp", &self.warning_lamp)?,
            lower_drive: flag("lower_drive", &self.lower_drive)?,
            raise_drive: flag("raise_drive", &self.raise_drive)?,
            reserved: Default::default(),
            drive_max_nm: wheels("drive_max_nm", &self.drive_max_nm)?,
            drive_min_nm: wheels("drive_min_nm", &self.drive_min_nm)?,
            pressure_bar: wheels("pressure_bar", &self.pressure_bar)?,
            brake_torque_nm: wheels("brake_torque_nm", &self.brake_torque_nm)?,
            plunger_request_bar: (self.plunger_request_bar.extract(py)).map_err(|_| {
                refuse("plunger_request_bar", "a number", &self.plunger_request_bar)
            })?,
        })
    }
}

/// How Python spells the values of `commands`.
pub const COMMANDS: [&str; 3] = ["\"valves\"", "\"pressures\"", "\"torques\""];

/// The kind that `commands` names.
pub fn command_kind(commands: &str) -> Result<CommandKind, String> {
    let place = (COMMANDS.iter()).position(|known| known.trim_matches('"') == commands);
    place.map(|place| CommandKind::ALL[place]).ok_or_else(|| {
        format!(
            "`commands` must be {}, not {commands:?}",
            COMMANDS.join(" or ")
        )
    })
}

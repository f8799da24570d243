//! The structures of `brakebench.h`, with the same names.

use brakebench::ecu::abi;
use brakebench::signal::{Command, Sensed};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyList;

/// A class that shows a structure's fields. Patterns name them all, so that none can be forgotten.
macro_rules! read_only {
    ($(#[$doc:meta])* $name:ident {
        numbers: $($number:ident: $type:ty),*;
        wheels: $($wheels:ident: $each:ty),*;
        flags: $($flag:ident),*;
        unused: $($unused:ident),*;
    }) => {
        $(#[$doc])*
        #[pyclass(frozen, module = "brakebench")]
        pub struct $name(pub abi::$name);

        #[pymethods]
        impl $name {
            $(#[getter] fn $number(&self) -> $type { self.0.$number })*
            $(#[getter] fn $wheels(&self) -> ($each, $each, $each, $each) { self.0.$wheels.into() })*
            $(#[getter] fn $flag(&self) -> bool { self.0.$flag != 0 })*

            fn __repr__(&self) -> String {
                let abi::$name { $($number: _,)* $($wheels: _,)* $($flag: _,)* $($unused: _,)* } = self.0;
                format!("{:?}", self.0)
            }
        }
    };
}

read_only! {
    /// The sensor signals of one tick. Wheels are in the order fl, fr, rl, rr.
    Inputs {
        numbers: yaw_rate_degps: f64, ax_mps2: f64, ay_mps2: f64, steering_wheel_deg: f64,
            master_pressure_bar: f64, time_us: u32, inertial_age_us: u32, steering_age_us: u32,
            gear: i32, engine_speed_rpm: f64, accelerator_percent: f64;
        wheels: wheel_speed_mps: f64, edge_count: u32, last_edge_us: u32, drive_torque_nm: f64,
            drive_demand_nm: f64;
        flags: shifting;
        unused: reserved;
    }
}

read_only! {
    /// The car as its maker describes it.
    Vehicle {
        numbers: mass_kg: f64, laden_payload_kg: f64, cg_to_front_m: f64, cg_to_rear_m: f64,
            cg_height_m: f64, track_front_m: f64, track_rear_m: f64, width_m: f64,
            yaw_inertia_kgm2: f64, wheel_inertia_kgm2: f64, wheel_radius_m: f64,
            steering_ratio: f64, brake_front_nm_per_bar: f64, brake_rear_nm_per_bar: f64,
            front_roll_share: f64, front_drive_share: f64, drag_area_m2: f64,
            rolling_resistance: f64, engine_inertia_kgm2: f64, first_gear_ratio: f64,
            torque_lag_ms: f64, electric_motors: f64;
        wheels: ;
        flags: ;
        unused: ;
    }
}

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
        })
    }
}

/// How Python spells the two values of `commands`.
pub const COMMANDS: [&str; 2] = ["\"valves\"", "\"pressures\""];

/// Whether `commands` asks for pressures.
pub fn asks_for_pressures(commands: &str) -> Result<bool, String> {
    match commands {
        "valves" => Ok(false),
        "pressures" => Ok(true),
        _ => Err(format!(
            "`commands` must be {}, not {commands:?}",
            COMMANDS.join(" or ")
        )),
    }
}

//! The scenario format of the brakebench test bench, and its built-in library.
//!
//! [`load`] turns targets and [`Overrides`] into [`Loaded`] scenarios. Each holds a [`Scenario`]:
//! a plain value with every default resolved and every range checked, which names no files.
//!
//! ```
//! use brakebench_scenarios::{Overrides, load_one};
//!
//! let wet = load_one("abs/wet-80", &Overrides::default())?;
//! let slower = wet.with(&["driver.speed_kph=60"])?;
//! assert_eq!(slower.scenario.driver.speed_kph, 60.0);
//! # Ok::<(), brakebench_scenarios::Error>(())
//! ```

mod effect;
mod error;
mod fmu_map;
mod format;
mod input;
mod library;
mod loaded;
mod log_map;
mod parcel;
mod project;
mod reading;
mod sheet;
mod sine;
mod suggest;
mod sweep;
mod target;
mod text;
mod tir;

pub use effect::check_settings_act;
pub use error::{Error, Origin};
pub use fmu_map::{FmuMap, MappedVariable};
pub use format::{
    Scenario,
    actuator::Modulator,
    check::{Check, Condition},
    driver::{Driver, Lever},
    driver_input::DriverInput,
    ecu::{Function, IgnitionOff},
    fault::{Fault, FaultKind, FaultTarget, Part},
    lead::Lead,
    path::{Course, Follower, PathSpec, Route, Turn},
    procedure::{Procedure, ProcedureKind, iso::*, regulations::*},
    profile::{Profile, Shape, Waveform},
    relief::{BumpSpec, ReliefSpec},
    rig::Rig,
    road::{PatchSpec, RoadSpec, SurfaceSpec},
    scenario::Controller,
    schema::scenario_schema,
    sensors::{Channel, Sensors, WheelSpeed},
    tyre::{TyreModel, TyreSpec},
    vehicle::Nameplate,
};
pub use library::{BuiltIn, built_ins, vehicle_presets};
pub use loaded::{Loaded, Overrides, load_tyre};
pub use log_map::{LogMap, LogTime, MappedSignal, Unit};
pub use parcel::Parcel;
pub use project::{Defaults, Project};
pub use reading::FilesRead;
pub use sheet::Sheet;
pub use sine::sine;
pub use suggest::did_you_mean;
pub use sweep::{Axis, Spread};
pub use target::{load, load_one};
pub use text::{MAX_FILE_BYTES, read_text};
pub use tir::{parse_tir, read_tir};

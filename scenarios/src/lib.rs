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
//! # Ok::<(), brakebench_text::Error>(())
//! ```

mod calibration;
mod draft;
mod effect;
mod fmu_map;
mod format;
mod input;
mod library;
mod loaded;
mod log_map;
mod matrix;
mod parcel;
mod project;
mod requirements;
mod selector;
mod sine;
mod suite;
mod sweep;
mod target;
mod tir;

pub use calibration::{CALIBRATION_KEY, CalibrationFormat, Label, load_calibration};
pub use effect::check_settings_act;
pub use fmu_map::{FmuMap, MappedTable, MappedVariable};
pub use format::Scenario;
pub use format::actuator::Modulator;
pub use format::applicability::VehicleKind;
pub use format::check::Check;
pub use format::condition::{Bounds, Condition};
pub use format::deviation::DeviationSpec;
pub use format::difference::Difference;
pub use format::driver::{Driver, Lever};
pub use format::driver_input::DriverInput;
pub use format::ecu::IgnitionOff;
pub use format::expression::{DerivedSignals, Improves, OwnMetric, in_expression};
pub use format::fault::{Fault, FaultKind, FaultTarget, Part};
pub use format::lead::Lead;
pub use format::path::{Course, Follower, PathSpec, Route, Turn};
pub use format::procedure::iso::*;
pub use format::procedure::regulations::*;
pub use format::procedure::{Procedure, ProcedureKind};
pub use format::profile::{Profile, Shape, Waveform};
pub use format::relief::{BumpSpec, ReliefSpec};
pub use format::rig::Rig;
pub use format::road::{PatchSpec, RoadSpec, SurfaceSpec};
pub use format::scenario::Controller;
pub use format::schema::{keys_of, scenario_schema};
pub use format::sensors::{Channel, OptionalSensor, Sensors, WheelSpeed};
pub use format::step::{Members, Step};
pub use format::tyre::{TyreModel, TyreSpec};
pub use format::vehicle::Nameplate;
pub use library::{BuiltIn, built_ins, vehicle_presets};
pub use loaded::{Loaded, Overrides, load_tyre};
pub use log_map::LogMap;
pub use matrix::{Matrix, Variant, VariantValue};
pub use parcel::Parcel;
pub use project::{Defaults, Project};
pub use requirements::Requirement;
pub use sine::sine;
pub use suite::{LoadedSuite, SuiteOptions};
pub use sweep::{Axis, Spread};
pub use target::{load, load_one};
pub use tir::{parse_tir, read_tir};

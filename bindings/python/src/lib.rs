//! The compiled part of the Python package. `_core.pyi` gives its types.

mod by_hand;
mod cluster;
mod command;
#[cfg(unix)]
mod controller;
#[cfg(unix)]
mod fmu;
mod io;
mod keywords;
mod table;

use pyo3::prelude::*;

pyo3::import_exception!(brakebench._errors, InputError);
pyo3::import_exception!(brakebench._errors, RunError);

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::by_hand::{Plant, Rig};
    #[pymodule_export]
    use crate::command::{command_line_main, controller_files, execute, pack_sweep, run_trials};
    #[cfg(unix)]
    #[pymodule_export]
    use crate::controller::serve;
    #[pymodule_export]
    use crate::io::{Inputs, Outputs, Vehicle};
    #[pymodule_export]
    use crate::table::Table;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

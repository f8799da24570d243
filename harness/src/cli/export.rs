//! `export`, and the process behind the FMU that it writes.

use std::path::{Path, PathBuf};

use brakebench_analysis::commands::{self, CommandError, Context, ScenarioOptions, ShowRequest};
use brakebench_fmu::{Bench, Plant, check_place};
use brakebench_interface::seconds;

use super::Terminal;
use super::arguments::ExportArguments;

pub fn export(
    given: ExportArguments,
    context: &Context,
    terminal: &Terminal,
) -> Result<(), CommandError> {
    if context.controllers.is_built_around_one {
        return Err(CommandError::usage(
            "an FMU holds a copy of the program that exports it, and this one holds your controller; export with `brakebench` itself",
        ));
    }
    let request = ShowRequest {
        target: given.target,
        scenario: ScenarioOptions {
            car: given.car.into(),
            seed: given.seed,
            calibration: None,
        },
    };
    let loaded = context.supervise(|| commands::show(&request, context))?;
    let usual = || PathBuf::from(loaded.id.replace('/', "-") + ".fmu");
    let path = given.out.unwrap_or_else(usual);
    check_place(&path)?;
    let warnings = [
        loaded.assumed_units(),
        loaded.warnings_of_keys_without_effect(),
    ]
    .concat();
    let commands = given.commands.map(Into::into);
    let plant = Plant::new(loaded, given.fmi.into(), given.period_ms, commands)?;
    let bench = match context.controllers.python_launcher {
        Some(_) => Bench::PythonModule,
        None => Bench::Program,
    };
    plant.export(bench, &path).map_err(|cause| {
        CommandError::Incomplete(format!("cannot write {}: {cause}", path.display()))
    })?;

    for warning in warnings {
        terminal.line(&format!("Warning: {warning}"));
    }
    let (path, period_ms) = (path.display(), given.period_ms);
    terminal.line(&format!(
        "Wrote {path}. Run your controller every {period_ms} ms."
    ));
    if plant.warm_up_us() > 0 {
        let warm_up_s = seconds(plant.warm_up_us());
        terminal.line(&format!("Its first {warm_up_s} s are the warm-up drive."));
    }
    Ok(())
}

/// Is the process behind an instance of the FMU with these `resources`.
pub fn serve(resources: &Path) -> Result<(), CommandError> {
    #[cfg(unix)]
    return brakebench_fmu::serve(resources)
        .map_err(|cause| CommandError::Incomplete(cause.to_string()));
    #[cfg(not(unix))]
    Err(brakebench_text::Error::in_file(resources, "can be run on Linux only").into())
}

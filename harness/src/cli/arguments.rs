//! The commands and their help. Values are checked by the commands themselves, for Python too.

mod calibrate;
mod campaigns;
mod export;
mod library;
mod logs;
mod shared;
mod source;
mod suites;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use clap_complete::Shell;

pub use export::ExportArguments;

/// A software-in-the-loop test bench for ABS and ESC controllers.
#[derive(Parser)]
#[command(
    name = "brakebench",
    version,
    after_help = "\
Example:
  brakebench run abs/wet-80

`brakebench COMMAND --help` explains one command and gives an example of it.

Exit codes:
  0  Everything that was applicable passed.
  1  A check or the baseline was not met, or a scenario had nothing to judge it by.
  2  The input was not valid, and nothing ran.
  3  A run could not be completed, or the results could not be written."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate scenarios with a controller, judge them by their checks, and write the reports
    #[command(after_help = "Example:
  brakebench run abs/wet-80 --vehicle van --set driver.speed_kph=60")]
    Run(suites::RunArguments),
    /// Run scenarios with two controllers or calibrations, and report how the results differ
    #[command(after_help = "Example:
  brakebench compare abs/wet-80 --controller ./libcontroller.so --against reference")]
    Compare(suites::CompareArguments),
    /// Record today's results as a baseline, so that `run --baseline` can detect regressions
    #[command(after_help = "Example:
  brakebench accept abs --controller ./libcontroller.so --baseline baseline.toml")]
    Accept(suites::AcceptArguments),
    /// Measure which lines, branches and conditions of your C code the scenarios reach
    #[command(after_help = "Example:
  brakebench coverage abs --controller ./libcontroller-coverage.so")]
    Coverage(source::CoverageArguments),
    /// Measure what share of small bugs in your C code the scenarios and the baseline catch
    #[command(after_help = "Example:
  brakebench mutate --source controller.c --build make --controller ./libcontroller.so")]
    Mutate(source::MutateArguments),
    /// Show how each verdict and metric went over several results folders
    #[command(after_help = "Example:
  brakebench history results/monday results/tuesday results/wednesday")]
    History(suites::HistoryArguments),
    /// Run one scenario many times, varying the sensor noise and any parameters that you name
    #[command(after_help = "Example:
  brakebench sweep abs/wet-80 --vary road.mu=0.3..1.1 --vary actuator.delay_ms=2,5,10 --runs 200")]
    Sweep(campaigns::SweepArguments),
    /// Join the parts of a sweep that was divided with `--shard` into one result
    #[command(after_help = "Example:
  brakebench merge shard-1 shard-2 --out merged")]
    Merge(campaigns::MergeArguments),
    /// Look for parameter values at which a scenario fails, and save the simplest failing case
    #[command(after_help = "Example:
  brakebench search abs/wet-80 --vary road.mu=0.1..1.1 --vary actuator.delay_ms=2..60")]
    Search(campaigns::SearchArguments),
    /// Find how much valve delay, sensor noise or any other change a controller tolerates
    #[command(after_help = "Example:
  brakebench margin abs/wet-80 --key actuator.delay_ms --to 60 --require 15")]
    Margin(campaigns::MarginArguments),
    /// Tune calibration values so that a suite passes with margin, and confirm them on seeds that were not used
    #[command(after_help = "Example:
  brakebench calibrate abs --controller ./libcontroller.so")]
    Calibrate(calibrate::CalibrateArguments),
    /// Print every calibration value of a controller as a TOML or DCM file
    #[command(after_help = "Example:
  brakebench export-calibration --controller ./libcontroller.so --format dcm > mine.dcm")]
    ExportCalibration(calibrate::ExportCalibrationArguments),
    /// List the signals of a measured log, and draft its column map with signs and units checked against physics
    #[command(after_help = "Example:
  brakebench inspect drive.blf --dbc chassis.dbc")]
    Inspect(logs::InspectArguments),
    /// Judge measured vehicle logs by a scenario's test procedure or checks
    #[command(after_help = "Example:
  brakebench judge fmvss135/cold-unladen stop-1.mf4 stop-2.mf4 --map map.toml")]
    Judge(logs::JudgeArguments),
    /// Feed recorded sensor signals to a controller, and compare its outputs with the recording or with another controller's
    #[command(after_help = "Example:
  brakebench replay drive.mf4 --map map.toml --controller ./new.so --against ./old.so")]
    Replay(logs::ReplayArguments),
    /// Identify vehicle and tyre parameters from measured logs or measured tyre forces
    #[command(after_help = "Example:
  brakebench fit coast-down.csv slalom.csv --map map.toml --set vehicle.mass_kg=1620")]
    Fit(logs::FitArguments),
    /// List the built-in scenarios, or the vehicles, surfaces, metrics, signals or calibration parameters
    #[command(after_help = "Example:
  brakebench list calibration --controller ./libcontroller.so")]
    List(library::ListArguments),
    /// Print one scenario with every default filled in, as a scenario file that you can edit
    #[command(after_help = "Example:
  brakebench show abs/wet-80 > my-stop.toml")]
    Show(library::ShowArguments),
    /// Write a scenario's car, road, sensors and brakes as an FMU, to close the loop in Simulink or another simulator
    #[command(after_help = "Example:
  brakebench export abs/wet-80 --vehicle van --fmi 3 --out van.fmu")]
    Export(ExportArguments),
    #[command(hide = true, name = brakebench_fmu::SERVE_COMMAND)]
    ServeFmu { resources: PathBuf },
    /// Write a starter project, with a small ABS in C, for testing your own controller
    #[command(after_help = "Example:
  brakebench init my-abs")]
    Init {
        /// The folder to write the project in. No existing file is overwritten
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print brakebench.h, the C header that a controller is compiled against
    #[command(after_help = "Example:
  brakebench header > brakebench.h")]
    Header,
    /// Write the C files with which an ECU runs your controller for the bench, over a serial port or UDP
    #[command(after_help = "Example:
  brakebench link-files my-abs")]
    LinkFiles {
        /// The folder to write the files in. No existing file is overwritten
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print the JSON Schema with which an editor can check and complete scenario files
    #[command(after_help = "Example:
  brakebench schema > scenario.schema.json")]
    Schema,
    /// Print a script with which a shell completes commands and options
    #[command(after_help = "Example:
  brakebench completions bash > ~/.local/share/bash-completion/completions/brakebench")]
    Completions {
        /// The shell that the script is for
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    #[command(hide = true)]
    Worker {
        /// A library or the folder of an unpacked FMU; without one, the program's own controller
        library: Option<PathBuf>,
    },
    /// Describe a tyre and plot its force curves, or print its forces at operating points that you list
    #[command(after_help = "Example:
  brakebench tyre winter.tir")]
    Tyre(library::TyreArguments),
}

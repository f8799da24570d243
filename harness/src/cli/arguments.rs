//! The commands. Each one's arguments stand beside its code.

use clap::{Parser, Subcommand};

use super::{campaigns, controllers, init, library, replay, suites, tyre};

/// A software-in-the-loop test bench for ABS and ESC controllers.
#[derive(Parser)]
#[command(
    name = "brakebench",
    version,
    after_help = "Exit codes: 0 all passed; 1 a check or the baseline failed, or a scenario was unchecked;\n\
                  2 bad input, and nothing ran; 3 a run or its output could not be completed."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run scenarios and write the reports
    Run(suites::RunArguments),
    /// Run scenarios twice with the same noise, and report the differences
    Compare(suites::CompareArguments),
    /// Record a baseline for `run --baseline`
    Accept(suites::AcceptArguments),
    /// Run one scenario many times, varying its seed and other keys
    Sweep(campaigns::SweepArguments),
    /// Join the shards of a sweep
    Merge(campaigns::MergeArguments),
    /// Look for a failing case, shrink it, and save it as a scenario
    Search(campaigns::SearchArguments),
    /// Find how much delay, noise or any other key a controller tolerates
    Margin(campaigns::MarginArguments),
    /// Apply a scenario's procedure or checks to measured logs
    Judge(super::judge::JudgeArguments),
    /// Feed recorded sensor signals to a controller, or to two back to back
    Replay(replay::ReplayArguments),
    /// Identify vehicle and tyre parameters from logs or measured tyre forces
    Fit(super::fit::FitArguments),
    /// List the built-in scenarios, or other names that scenarios use
    List(library::ListArguments),
    /// Print one scenario with every default resolved, as valid input
    Show(library::ShowArguments),
    /// Write a starter project for testing your own controller
    Init(init::InitArguments),
    /// Print brakebench.h, the C interface for controllers
    Header,
    /// Print the JSON Schema of scenario files, for editors
    Schema,
    /// Print a script that completes commands and options in a shell
    Completions(super::editors::CompletionsArguments),
    #[command(hide = true)]
    Worker(controllers::WorkerArguments),
    /// Describe and plot a tyre, or print its forces at given points
    Tyre(tyre::TyreArguments),
}

//! How many of a controller's bugs the bench catches, and how often it cries wolf. See
//! `docs/detection.md`.
//!
//!     cargo bench -p brakebench --bench detection -- mutants --count 200 --seed 1
//!     cargo bench -p brakebench --bench detection -- alarms
//!     cargo bench -p brakebench --bench detection -- loss

mod gate;
mod harmless;
mod library;
mod mutants;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Measure {
    /// The share of mutants that the standard suite and its baseline catch.
    Mutants {
        /// At least this many that compile.
        #[arg(long, default_value_t = 200)]
        count: usize,
        /// Which random sample.
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// False alarms over harmless changes.
    Alarms {
        /// Which set of changes.
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
        set: u64,
    },
    /// How often each loss of stopping distance is flagged.
    Loss,
    /// One build of `bindings/c`.
    #[command(hide = true)]
    Judge { library: PathBuf },
}

fn main() -> ExitCode {
    match Measure::parse_from(std::env::args().filter(|word| word != "--bench")) {
        Measure::Mutants { count, seed } => mutants::sample(count, seed),
        Measure::Alarms { set } => harmless::false_alarms(set),
        Measure::Loss => harmless::smallest_loss(),
        Measure::Judge { library } => return mutants::judge(&library),
    }
    ExitCode::SUCCESS
}

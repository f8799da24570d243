//! How many of a controller's bugs the bench catches, and how often it cries wolf. See
//! `docs/detection.md`.
//!
//!     cargo bench -p brakebench --bench detection -- mutants --count 200 --seed 1
//!     cargo bench -p brakebench --bench detection -- alarms
//!     cargo bench -p brakebench --bench detection -- loss

mod gate;
mod harmless;
mod mutants;

use clap::Parser;

#[derive(Parser)]
enum Measure {
    /// The share of mutants that the standard suite and its baseline catch.
    Mutants {
        /// How many to draw. About one in three does not compile.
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
}

fn main() {
    match Measure::parse_from(std::env::args().filter(|word| word != "--bench")) {
        Measure::Mutants { count, seed } => {
            gate::with_gate(|gate| mutants::sample(gate, count, seed))
        }
        Measure::Alarms { set } => gate::with_gate(|gate| harmless::false_alarms(gate, set)),
        Measure::Loss => harmless::smallest_loss(),
    }
}

//! A build of the reference controller as a C library, run in workers as a user's would be.

use std::ffi::OsStr;
use std::path::Path;

use brakebench_analysis::baseline::DEFAULT_SEEDS;
use brakebench_interface::ports::{COMMAND_PORTS, CommandPort};
use brakebench_scenarios::{Loaded, Scenario};
use brakebench_sim::exec::{Isolated, Workers, run_all};
use brakebench_sim::run::Run;
use xxhash_rust::xxh3::Xxh3Default;

/// The controller in `path`, or why it does not load.
pub fn load(path: &Path) -> Result<Isolated, String> {
    let bench = env!("CARGO_BIN_EXE_brakebench");
    let words = [bench, "worker", "--"].map(OsStr::new);
    let workers = Workers::new(words.into_iter().chain([path.as_os_str()]));
    Isolated::load(workers).map_err(|error| error.to_string())
}

/// A hash of all the commands that `library` gives over the `suite`, and one of all its own signals.
pub fn said(library: &Isolated, suite: &[Loaded]) -> [u64; 2] {
    let commands = Vec::from_iter(COMMAND_PORTS.iter().flat_map(CommandPort::columns));
    let mut hashes = [Xxh3Default::new(), Xxh3Default::new()];
    for Loaded { scenario, .. } in suite {
        let seeds = (scenario.seed..).take(DEFAULT_SEEDS);
        let runs = seeds.map(|seed| {
            Run::traced(Scenario {
                seed,
                ..scenario.clone()
            })
        });
        let outcomes = run_all(library, &Vec::from_iter(runs));
        for trace in outcomes.into_iter().filter_map(|outcome| outcome.trace) {
            for column in trace.columns() {
                if let Some(name) = column.strip_prefix("controller.") {
                    let hash = &mut hashes[usize::from(!commands.iter().any(|own| own == name))];
                    let values = Vec::from_iter(trace.column(column).unwrap());
                    hash.update(bytemuck::cast_slice(&values));
                }
            }
        }
    }
    hashes.map(|hash| hash.digest())
}

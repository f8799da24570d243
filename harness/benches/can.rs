//! Reads signals from a CAN log, for `can_python.py` to time.
//!
//!     cargo bench -p brakebench --bench can -- LOG DBC SIGNAL…

use std::error::Error;
use std::path::Path;

use brakebench_logs::{ColumnMap, Log, MappedSignal};

fn main() -> Result<(), Box<dyn Error>> {
    let given = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let [log, dbc, columns @ ..] = &given[..] else {
        println!(
            "`python harness/benches/can_python.py EXECUTABLE` writes the logs and times this."
        );
        return Ok(());
    };
    let mut map = ColumnMap::default();
    map.database.add(Path::new(dbc), None)?;
    let signal = |column: &String| MappedSignal::plain(column.to_lowercase(), Some(column.clone()));
    map.signals = columns.iter().map(signal).collect();
    let log = Log::read(Path::new(log), Some(&map))?;
    println!(
        "{}",
        log.signals()
            .iter()
            .map(|signal| signal.peak())
            .sum::<f64>()
    );
    // Linux alone has this. The figure that a parent can ask for includes the parent's own memory.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!("{}", peak.unwrap_or("unknown").trim());
    Ok(())
}

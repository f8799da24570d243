//! Times writing and reading a long trace as CSV and as MDF4; or else reading the logs given.
//!
//!     cargo bench -p brakebench --bench logs [-- LOG…]

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::time::Instant;

use brakebench_logs::{Log, Trace};
use brakebench_sim::columns::Layout;

/// An hour at 5 ms.
const ROWS: u32 = 720_000;

/// The shortest of three, which other load on the machine disturbs least.
fn report<T, E>(verb: &str, path: &Path, work: impl Fn() -> Result<T, E>) -> Result<(), E> {
    let mut shortest_s = f64::INFINITY;
    for _ in 0..3 {
        let start = Instant::now();
        work()?;
        shortest_s = shortest_s.min(start.elapsed().as_secs_f64());
    }
    let megabytes = path.metadata().map_or(0, |file| file.len() / 1_000_000);
    let name = path.file_name().unwrap_or_default().display();
    println!("{verb:<5} {shortest_s:6.2} s {megabytes:5} MB  {name}");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let read = |path: &Path| report("read", path, || Log::read(path, None));
    let given = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    if !given.is_empty() {
        return Ok(given.iter().try_for_each(|path| read(Path::new(path)))?);
    }
    let mut trace = Trace::new(Layout::ALL.names(&[]).into_iter().take(50));
    for tick in 0..ROWS {
        let time_s = f64::from(tick) / 200.0;
        let waves = (1..50).map(|column| libm::sin(time_s * f64::from(column)));
        trace.push_row(&Vec::from_iter([time_s].into_iter().chain(waves)));
    }
    let folder = tempfile::tempdir()?;
    let [csv, mf4] = ["trace.csv", "trace.mf4"].map(|name| folder.path().join(name));
    let create = |path| File::create(path).map(BufWriter::new);
    report("write", &csv, || trace.write_csv(create(&csv)?))?;
    report("write", &mf4, || trace.write_mf4(create(&mf4)?))?;
    read(&csv)?;
    Ok(read(&mf4)?)
}

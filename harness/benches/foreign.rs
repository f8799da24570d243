//! Times the reference controller as an isolated C library against the same code built in.
//!
//!     cargo build --release -p brakebench-c
//!     cargo bench -p brakebench --bench foreign

#[cfg(unix)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::path::Path;
    use std::time::Instant;

    use brakebench_reference::Reference;
    use brakebench_scenarios::{Overrides, load_one};
    use brakebench_sim::ecu::Ecu;
    use brakebench_sim::exec::{Isolated, Workers, run_one};
    use brakebench_sim::run::Run;

    let bench = Path::new(env!("CARGO_BIN_EXE_brakebench"));
    let library = bench.with_file_name(format!("libreference{}", std::env::consts::DLL_SUFFIX));
    let isolated = Isolated::load(Workers::new([bench, Path::new("worker"), &library]))
        .map_err(|cause| format!("{}: {cause}; build brakebench-c first", library.display()))?;

    println!("scenario              simulated s  built in ms  C library ms  ratio");
    for (target, keys, repeats) in [
        ("ordinary/lane-change", "duration_s=0.01", 300),
        ("abs/dry-100", "duration_s=60", 300),
        ("abs/dry-to-ice", "duration_s=60", 100),
        ("ordinary/lane-change", "duration_s=600", 15),
    ] {
        let run = Run::new(
            load_one(target, &Overrides::default())?
                .with(&[keys])?
                .scenario,
        );
        let outcome = run_one(&Reference, &run);
        // By turns, and the shortest of each, which other load on the machine disturbs least.
        let mut shortest_ms = [f64::INFINITY; 2];
        for _ in 0..repeats {
            let sides: [&dyn Ecu; 2] = [&Reference, &isolated];
            for (software, shortest_ms) in sides.into_iter().zip(&mut shortest_ms) {
                let start = Instant::now();
                assert_eq!(run_one(software, &run).trace_hash, outcome.trace_hash);
                *shortest_ms = shortest_ms.min(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        let ([inside, outside], simulated_s) = (shortest_ms, outcome.simulated_s);
        let ratio = outside / inside;
        println!("{target:<20}  {simulated_s:11.2}  {inside:11.2}  {outside:12.2}  {ratio:5.2}");
    }
    Ok(())
}

#[cfg(not(unix))]
fn main() {}

//! Times the standard suite against a baseline, with its reports, and a bare sweep of as much
//! simulated time. See `docs/speed.md`.
//!
//!     cargo bench -p brakebench --bench suite

use std::path::Path;
use std::process::Command;

use brakebench_reference::Reference;
use brakebench_reports::Summary;
use brakebench_scenarios::{Loaded, Overrides, load};
use brakebench_sim::exec::run_one;
use brakebench_sim::run::Run;

/// A stop on the model and the road of most of the suite.
const SWEPT: &str = "abs/wet-80";

/// The processor time of a command, by the shell's own clock.
fn cpu_s(folder: &Path, words: &str) -> f64 {
    let script = format!("TIMEFORMAT='%U %S'; time \"$0\" {words} >/dev/null 2>&1");
    let output = Command::new("bash")
        .args(["-c", &script, env!("CARGO_BIN_EXE_brakebench")])
        .env("LC_ALL", "C")
        .current_dir(folder)
        .output()
        .expect("bash starts");
    // A sweep may find failures.
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    let times = String::from_utf8_lossy(&output.stderr);
    (times
        .split_whitespace()
        .map(|time_s| time_s.parse::<f64>().expect("a time")))
    .sum()
}

/// Of its first seed, with the warm-up drive.
fn simulated_s(loaded: &Loaded) -> f64 {
    let run = Run::new(loaded.scenario.clone());
    run_one(&Reference, &run).simulated_s + loaded.scenario.driver.warm_up_s
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    cpu_s(
        folder,
        "accept --baseline b.toml --known-failures --trace none --out accepted",
    );
    let suite_s = cpu_s(folder, "run --baseline b.toml --out suite");

    let scenarios = load(&[""; 0], &Overrides::default()).expect("the built-in scenarios load");
    let named =
        |id: &str| (scenarios.iter().find(|loaded| loaded.id == id)).expect("it is built in");
    let summary = Summary::read(&folder.join("suite")).expect("the suite has run");
    let total_s: f64 = (summary.scenarios.iter())
        .map(|result| result.seeds.unwrap_or(1) as f64 * simulated_s(named(&result.id)))
        .sum();
    let runs = (total_s / simulated_s(named(SWEPT))).round();
    let sweep_s = cpu_s(
        folder,
        &format!(
            "sweep {SWEPT} --vary driver.speed_kph=79..81 --runs {runs} --trace none --out sweep"
        ),
    );
    println!(
        "For {total_s:.0} s of driving, the suite takes {suite_s:.1} s and a sweep {sweep_s:.1} s: {:.2} times as much.",
        suite_s / sweep_s
    );
}

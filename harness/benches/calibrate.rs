//! How near `calibrate` gets, from a detuned starter, to a search that is ten times as long.
//!
//!     cargo bench -p brakebench --bench calibrate
//!
//! Times are those of the processor, so that other work on the machine does not count.

#[cfg(unix)]
#[path = "../tests/support/mod.rs"]
mod support;

#[cfg(unix)]
mod measuring {
    use std::time::Instant;

    use serde_json::Value;

    use crate::support::Desk;

    const SCENARIOS: &str = "abs/dry-100 abs/dry-180 abs/wet-80 abs/snow-50 abs/ice-50 \
        abs/cobbles-60 abs/gravel-60 abs/dry-to-snow abs/snow-to-dry abs/ice-patches \
        abs/patchy-friction abs/split-50 abs/split-right-100 abs/turn-dry-80 abs/turn-wet-60 \
        abs/rough-road abs/slow-valves abs/hot-pads abs/downhill-snow abs/late-peak-van";
    /// Each is searched over all of its declared range.
    const DETUNED: [(&str, f64); 8] = [
        ("slip_threshold", 0.3),
        ("deceleration_threshold_mps2", 12.0),
        ("front_slip_limit", 0.8),
        ("rear_share", 0.5),
        ("dump_depth", 0.25),
        ("reapply_share", 0.7),
        ("build_rate_per_s", 0.15),
        ("build_doubling_s", 1.0),
    ];
    /// The usual search is made once with each, as one could be lucky.
    const SEARCH_SEEDS: [u64; 3] = [1, 100_000, 200_000];
    /// No search has seen these, not even for its verdict.
    const JUDGING: &str = "--seed 5000 --seeds 25";
    const COMMON: &str = "--controller ./libcontroller.so --trace none --jobs 2";

    /// User and system time of all processes that have ended.
    #[allow(unsafe_code, reason = "the standard library does not tell it")]
    fn processor_s() -> f64 {
        // SAFETY: the structure is plain numbers, and outlives the call that fills it.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
            usage
        };
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        seconds(usage.ru_utime) + seconds(usage.ru_stime)
    }

    /// Does a command that may find failures, and returns its results.
    fn results(desk: &Desk, words: &str) -> Vec<Value> {
        let mut command = desk.command(&format!("{words} {SCENARIOS} {COMMON}"));
        let output = command.output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        desk.results()
    }

    /// Prints and returns the mean stopping distance with a calibration `file`.
    fn judge(desk: &Desk, label: &str, file: &str) -> f64 {
        let (results, mut distances_m) = (
            results(desk, &format!("run --calibration {file} {JUDGING}")),
            Vec::new(),
        );
        for result in &results {
            let path = format!(
                "brakebench-out/{}/seeds.json",
                result["id"].as_str().unwrap()
            );
            let seeds: Value = serde_json::from_str(&desk.read(&path)).unwrap();
            let own = seeds["metrics"]["stopping_distance_m"].as_array().unwrap();
            distances_m.extend(own.iter().map(|own| own.as_f64().expect("every stop ends")));
        }
        let mean_m = distances_m.iter().sum::<f64>() / distances_m.len() as f64;
        let failed = results
            .iter()
            .filter(|own| own["verdict"] != "pass")
            .count();
        println!(
            "{label}: {mean_m:.3} m over {} stops; {failed} of {} scenarios fail at some seed",
            distances_m.len(),
            results.len()
        );
        mean_m
    }

    /// Returns the budget of the search, and the mean stopping distance with what it found.
    fn calibrate(desk: &Desk, options: &str) -> (f64, f64) {
        let tune = DETUNED.map(|(name, _)| format!("--tune {name}")).join(" ");
        let (start, start_s) = (Instant::now(), processor_s());
        let own = &results(
            desk,
            &format!("calibrate --calibration detuned.toml {tune} {options}"),
        )[0];
        let (busy_s, figure) = (processor_s() - start_s, |name: &str| {
            own["metrics"][name].as_f64().unwrap()
        });
        println!(
            "calibrate {options}: a search of up to {} runs, {:.0} s on the clock, {busy_s:.0} s of processor or {:.0} s on each of two cores; \
             of {} unseen runs {} failed before and {} after",
            figure("search_budget_runs"),
            start.elapsed().as_secs_f64(),
            busy_s / 2.0,
            figure("unseen_runs"),
            figure("failed_runs_before"),
            figure("failed_runs"),
        );
        desk.write("found.toml", desk.read("brakebench-out/calibration.toml"));
        (
            figure("search_budget_runs"),
            judge(desk, "  judged", "found.toml"),
        )
    }

    pub fn main() {
        let desk = Desk::new();
        desk.expect(0, "init .");
        let mut make = std::process::Command::new("make");
        assert!(
            make.arg("-sC")
                .arg(desk.path(""))
                .status()
                .unwrap()
                .success()
        );
        desk.write(
            "detuned.toml",
            DETUNED
                .map(|(name, value)| format!("{name} = {value:?}\n"))
                .concat(),
        );
        judge(&desk, "The starter as it comes", "calibration.toml");
        judge(&desk, "Detuned", "detuned.toml");
        let mut long_m = None;
        for seed in SEARCH_SEEDS {
            let (runs, usual_m) = calibrate(&desk, &format!("--seed {seed}"));
            let long = || calibrate(&desk, &format!("--seed 300000 --runs {}", 10.0 * runs)).1;
            let percent = 100.0 * (usual_m / *long_m.get_or_insert_with(long) - 1.0);
            println!("The search with seed {seed} against the long one: {percent:+.2} %");
        }
    }
}

fn main() {
    #[cfg(unix)]
    measuring::main();
}

//! Wall time of the regulation suites through the command line, reports included, on two threads.

use std::process::Command;
use std::time::Instant;

const REPEATS: usize = 3;

fn main() {
    let out = tempfile::tempdir().expect("there is a place for temporary files");
    for targets in ["fmvss126 r13h fmvss135", "fmvss126", "r13h", "fmvss135"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_brakebench"));
        command.arg("run").args(targets.split(' '));
        command.args(["--jobs", "2", "--out"]).arg(out.path());
        let times = (0..REPEATS).map(|_| {
            let start = Instant::now();
            let code = command.output().expect("the binary starts").status.code();
            assert!(matches!(code, Some(0 | 1)), "not every run was completed");
            start.elapsed()
        });
        let best = times.min().expect("it was run");
        println!("brakebench run {targets}: {best:.2?}, the best of {REPEATS}");
    }
}

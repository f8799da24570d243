//! The one test that `cargo mutants` runs. See `docs/detection.md`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::process::Command;

#[test]
#[ignore = "the detection benchmark runs it"]
fn the_bench_passes_this_controller() {
    let judge = std::env::var_os("BRAKEBENCH_JUDGE").expect("the detection benchmark sets it");
    let test = std::env::current_exe().unwrap();
    let library = test.with_file_name(format!("{DLL_PREFIX}reference{DLL_SUFFIX}"));
    let status = Command::new(judge).arg("judge").arg(library).status();
    assert!(status.unwrap().success());
}

//! A seeded sample of the reference controller's mutants, each built as a C library and judged as
//! `brakebench mutate` judges a user's.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use brakebench_analysis::Gate;
use brakebench_reports::ChangeOutcome;
use brakebench_sim::exec::{Isolated, Workers};
use rayon::prelude::*;
use serde_json::Value;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A copy of the source, in which one mutant at a time is built.
struct Checkout(TempDir);

impl Checkout {
    /// Of the last commit.
    fn new() -> Self {
        let (checkout, here) = (TempDir::new().unwrap(), env!("CARGO_MANIFEST_DIR"));
        let checkout = Self(checkout);
        assert!(checkout.does("git", &["clone", &format!("{here}/.."), "."]));
        checkout
    }

    fn command(&self, program: &str, words: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(words).current_dir(&self.0);
        command.env_remove("CARGO_INCREMENTAL");
        command.stderr(Stdio::null());
        command
    }

    fn does(&self, program: &str, words: &[&str]) -> bool {
        let done = self.command(program, words).output();
        done.unwrap().status.success()
    }

    /// All mutants, in a seeded random order.
    fn mutants(&self, seed: u64) -> Vec<Value> {
        let words = [
            "mutants",
            "--package=brakebench-controller",
            "--list",
            "--json",
        ];
        let listed = self.command("cargo", &words).output().unwrap();
        let mut mutants: Vec<Value> = serde_json::from_slice(&listed.stdout)
            .expect("`cargo install cargo-mutants` provides it");
        mutants.sort_by_key(|mutant| xxh3_64_with_seed(text(mutant, "name").as_bytes(), seed));
        mutants
    }

    /// Copies the library to `kept`, if it builds.
    fn build(&self, mutant: Option<&Value>, kept: PathBuf) -> Option<PathBuf> {
        assert!(self.does("git", &["checkout", "."]));
        if let Some(mutant) = mutant {
            fs::write(self.0.path().join("mutant.diff"), text(mutant, "diff")).unwrap();
            assert!(self.does("patch", &[text(mutant, "file"), "mutant.diff"]));
        }
        let words = "build --package=brakebench-c --profile=mutant --target-dir=target \
            --config=build.rustflags=['--cap-lints=allow']";
        let library = format!("target/mutant/{DLL_PREFIX}reference{DLL_SUFFIX}");
        (self.does("cargo", &Vec::from_iter(words.split(' ')))).then(|| {
            fs::copy(self.0.path().join(library), &kept).unwrap();
            kept
        })
    }
}

fn text<'a>(mutant: &'a Value, key: &str) -> &'a str {
    mutant[key].as_str().unwrap()
}

/// Runs `library` in workers, as a user's would be.
fn judge(gate: &Gate<'_>, library: &Path) -> (ChangeOutcome, String) {
    let words = [env!("CARGO_BIN_EXE_brakebench"), "worker", "--"].map(OsStr::new);
    match Isolated::load(Workers::new(words.into_iter().chain([library.as_os_str()]))) {
        Ok(software) => gate.judge(&software, 0),
        Err(refusal) => (ChangeOutcome::Caught, refusal.to_string()),
    }
}

/// Judges the first `count` mutants of the order called `seed`, and prints each and the figures.
pub fn sample(gate: &Gate<'_>, count: usize, seed: u64) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutants-{seed}"));
    fs::create_dir_all(&folder).unwrap();
    let kept = |name: &str| folder.join(format!("{name}{DLL_SUFFIX}"));
    let checkout = Checkout::new();
    let unchanged = checkout.build(None, kept("unchanged")).expect("it builds");
    assert_eq!(judge(gate, &unchanged).0, ChangeOutcome::Unchanged);

    let (mutants, checkout) = (checkout.mutants(seed), Mutex::new(checkout));
    let try_out = |(place, mutant): (usize, &Value)| {
        let library = (checkout.lock().unwrap()).build(Some(mutant), kept(&place.to_string()));
        let unbuilt = (ChangeOutcome::NotBuilt, String::new());
        let (outcome, reason) = library.map_or(unbuilt, |library| judge(gate, &library));
        println!("{place} {outcome:?}: {} | {reason}", text(mutant, "name"));
        outcome
    };
    // They are taken in order, so that what is printed so far is a random sample too.
    let places = Mutex::new(mutants.iter().enumerate().take(count));
    let next = || places.lock().unwrap().next();
    let outcomes: Vec<_> = (0..rayon::current_num_threads())
        .into_par_iter()
        .flat_map_iter(|_| std::iter::from_fn(next).map(try_out))
        .collect();

    let of = |outcome| outcomes.iter().filter(|&&own| own == outcome).count();
    let (caught, missed) = (of(ChangeOutcome::Caught), of(ChangeOutcome::Missed));
    println!(
        "Of {} mutants, {count} were drawn, {} did not build and {} changed no output.\n\
         Caught: {caught} of {}, {:.1} %. The libraries are in {}.",
        mutants.len(),
        of(ChangeOutcome::NotBuilt),
        of(ChangeOutcome::Unchanged),
        caught + missed,
        100.0 * caught as f64 / (caught + missed) as f64,
        folder.display()
    );
}

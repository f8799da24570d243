//! A seeded sample of the controller's mutants, each judged by the bench alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use brakebench_analysis::baseline::BaselineFile;
use brakebench_reference::Reference;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::gate::{accept, failure, standard_suite};
use super::library::{self, said};

const FOLDER: &str = "BRAKEBENCH_DETECTION";
const VERDICT: &str = "The bench says: ";
const CAUGHT: &str = "caught";
const MISSED_COMMANDS: &str = "missed, with other commands";
const MISSED_SIGNALS: &str = "missed, with other signals alone";
const UNCHANGED: &str = "no output changed";

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Judges one build. The test in `bindings/c` calls this.
pub fn judge(path: &Path) -> ExitCode {
    let folder = PathBuf::from(std::env::var_os(FOLDER).expect("the benchmark sets it"));
    let baseline = BaselineFile::read(&folder.join("baseline.toml"))
        .unwrap()
        .baseline;
    // A survivor can then be given to `--controller`.
    let kept = folder.join(format!(
        "{:016x}.so",
        xxh3_64(&std::fs::read(path).unwrap())
    ));
    if path != kept {
        std::fs::copy(path, &kept).unwrap();
    }
    println!("Kept as {}", kept.display());
    let suite = standard_suite(1);
    let library = library::load(path);
    let cause = library
        .as_ref()
        .map(|library| failure(library, &suite, &baseline));
    if let Some(cause) = cause.unwrap_or_else(|cause| Some(cause.clone())) {
        println!("{VERDICT}{CAUGHT}\n{cause}");
        return ExitCode::FAILURE;
    }
    // The first build to be judged is the one without a mutation.
    let (original, said) = (folder.join("said.json"), said(&library.unwrap(), &suite));
    if !original.exists() {
        std::fs::write(&original, serde_json::to_vec(&said).unwrap()).unwrap();
    }
    let original: [u64; 2] = serde_json::from_slice(&std::fs::read(original).unwrap()).unwrap();
    match [0, 1].map(|part| said[part] == original[part]) {
        [false, _] => println!("{VERDICT}{MISSED_COMMANDS}"),
        [true, false] => println!("{VERDICT}{MISSED_SIGNALS}"),
        [true, true] => println!("{VERDICT}{UNCHANGED}"),
    }
    ExitCode::SUCCESS
}

fn cargo(words: &str, folder: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.args(words.split(' ')).current_dir(workspace());
    command.env(FOLDER, folder);
    command.env("BRAKEBENCH_JUDGE", std::env::current_exe().unwrap());
    command
}

/// The names of all mutants, in a seeded random order.
fn shuffled(seed: u64, folder: &Path) -> Vec<String> {
    let listed = cargo(
        "mutants --package brakebench-controller --list --json",
        folder,
    )
    .output();
    let listed: Vec<Value> = serde_json::from_slice(&listed.unwrap().stdout)
        .expect("`cargo install cargo-mutants` provides it");
    let name = |mutant: &Value| mutant["name"].as_str().unwrap().to_owned();
    let mut names = Vec::from_iter(listed.iter().map(name));
    names.sort_by_key(|name| xxh3_64_with_seed(name.as_bytes(), seed));
    names
}

/// The name and the verdict of each of `names` that compiles.
fn try_out(names: &[String], folder: &Path, output: &Path) -> Vec<(String, &'static str)> {
    let words = "mutants --package brakebench-controller --test-package brakebench-c \
        --profile mutant --baseline skip --timeout 300 --cap-lints true --no-shuffle";
    let mut mutants = cargo(words, folder);
    for name in names {
        let escaped = name.chars().map(|c| match c.is_ascii_punctuation() {
            true => format!("\\x{:02x}", c as u8),
            false => c.into(),
        });
        mutants.arg(format!("--re=^{}$", String::from_iter(escaped)));
    }
    mutants.arg("--output").arg(output);
    mutants.args(["--", "--", "--ignored", "--nocapture"]);
    mutants.status().unwrap();

    let output = output.join("mutants.out");
    let outcomes = std::fs::read(output.join("outcomes.json")).unwrap();
    let outcomes: Value = serde_json::from_slice(&outcomes).unwrap();
    let outcomes = outcomes["outcomes"].as_array().unwrap().iter();
    // Deleted fields are tried whatever the filter says.
    let name_of = |outcome: &Value| {
        outcome["scenario"]["Mutant"]["name"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let viable = outcomes
        .filter(|outcome| outcome["summary"] != "Unviable" && names.contains(&name_of(outcome)));
    let judged = viable.map(|outcome| {
        let log = output.join(outcome["log_path"].as_str().unwrap());
        let log = std::fs::read_to_string(log).unwrap();
        assert!(log.contains("Kept as"), "the bench did not judge: {log}");
        // A crash or a hang leaves no verdict, and fails any run.
        let verdict = [MISSED_COMMANDS, MISSED_SIGNALS, UNCHANGED]
            .into_iter()
            .find(|verdict| log.contains(&format!("{VERDICT}{verdict}")));
        (name_of(outcome), verdict.unwrap_or(CAUGHT))
    });
    judged.collect()
}

/// Judges mutants until `wanted` have compiled, and prints the figures and the survivors.
pub fn sample(wanted: usize, seed: u64) {
    let folder = workspace().join(format!("target/detection/{seed}"));
    _ = std::fs::remove_dir_all(&folder);
    let entries = accept(&Reference, &standard_suite(1)).entries;
    let fill = |all: &mut _| {
        *all = entries;
        Ok(())
    };
    BaselineFile::update(&folder.join("baseline.toml"), fill).unwrap();
    let words = "test --package brakebench-c --profile mutant -- --ignored";
    let unmutated = cargo(words, &folder).status().unwrap();
    assert!(unmutated.success(), "the controller fails unmutated");

    let names = shuffled(seed, &folder);
    let (mut tried, mut judged) = (0, Vec::new());
    while judged.len() < wanted && tried < names.len() {
        // About one in three does not compile.
        let batch = &names[tried..names.len().min(tried + (wanted - judged.len()) * 3 / 2 + 2)];
        judged.extend(try_out(batch, &folder, &folder.join(tried.to_string())));
        tried += batch.len();
    }

    let mut by_verdict: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, verdict) in &judged {
        by_verdict.entry(*verdict).or_default().push(name);
    }
    for (verdict, names) in by_verdict.iter().filter(|(verdict, _)| **verdict != CAUGHT) {
        println!("\n{verdict}: {}", names.len());
        names.iter().for_each(|name| println!("  {name}"));
    }
    let count = |verdict| by_verdict.get(verdict).map_or(0, Vec::len);
    let (all, caught, unchanged) = (judged.len(), count(CAUGHT), count(UNCHANGED));
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    println!(
        "\nOf {} mutants, {tried} were drawn and {all} compiled.",
        names.len()
    );
    println!(
        "Caught: {caught} of {}, {:.1} %",
        all - unchanged,
        percent(caught, all - unchanged)
    );
    println!(
        "No output changed: {unchanged}, {:.1} %",
        percent(unchanged, all)
    );
}

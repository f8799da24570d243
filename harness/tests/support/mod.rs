//! What the integration tests share.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::path::{Path, PathBuf};
use std::process::Command;

use brakebench_scenarios::{Loaded, Overrides, Scenario};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::exec::run_one;
use brakebench_sim::run::{Outcome, Run};
use serde_json::Value;
use tempfile::TempDir;

pub const FULL_PEDAL: &str = "driver.brake_bar = [[1.0, 0], [1.15, 180]]\n";
/// A threshold ABS in C whose valves are either open or shut.
pub const ON_OFF_ABS: &str = include_str!("on_off.c");

pub fn scenario(toml: &str) -> Scenario {
    Loaded::from_toml("test.toml", toml, &Overrides::default())
        .unwrap_or_else(|error| panic!("{error}"))
        .scenario
}

pub fn traced(software: &dyn Ecu, toml: &str) -> Outcome {
    run_one(software, &Run::traced(scenario(toml)))
}

pub fn column(outcome: &Outcome, name: &str) -> Vec<f64> {
    outcome
        .trace
        .as_ref()
        .unwrap()
        .column(name)
        .unwrap_or_else(|| panic!("no column {name}"))
        .collect()
}

#[track_caller]
pub fn assert_close(value: f64, expected: f64, percent: f64) {
    assert!(
        (value / expected - 1.0).abs() * 100.0 <= percent,
        "{value} is not within {percent} % of {expected}"
    );
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, within: f64) {
    assert!(
        (found - expected).abs() <= within,
        "{found} is not {expected} ± {within}"
    );
}

/// A file of other people's data.
pub fn reference(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("BRAKEBENCH_REFERENCE").expect("BRAKEBENCH_REFERENCE is set"))
        .join(path)
}

/// An empty folder to run the command in.
pub struct Desk(TempDir);

/// What the command printed, on both streams.
pub struct Printed {
    pub stdout: String,
    pub all: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Builds the controller `NAME.so` from its C `source`.
    pub fn build(&self, name: &str, source: &str) -> &Self {
        let (file, library) = (format!("{name}.c"), format!("{name}.so"));
        self.write("brakebench.h", brakebench_interface::abi::HEADER)
            .write(&file, source);
        let mut cc = Command::new("cc");
        cc.args([
            "-O1",
            "-ffp-contract=off",
            "-shared",
            "-fPIC",
            "-o",
            &library,
            &file,
            "-lm",
        ]);
        assert!(cc.current_dir(self.0.path()).status().unwrap().success());
        self
    }

    /// `words` are split as a shell would.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_brakebench"));
        command
            .args(shlex::split(words).unwrap())
            .current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn expect(&self, code: i32, words: &str) -> Printed {
        let output = self.command(words).output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let all = stdout.clone() + &String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "brakebench {words}\n{all}"
        );
        Printed { stdout, all }
    }

    /// The scenarios in the default folder's `summary.json`.
    pub fn results(&self) -> Vec<Value> {
        let summary: Value =
            serde_json::from_str(&self.read("brakebench-out/summary.json")).unwrap();
        summary["scenarios"].as_array().unwrap().clone()
    }
}

impl Printed {
    #[track_caller]
    pub fn says(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.all.contains(phrase), "no `{phrase}` in:\n{}", self.all);
        }
    }

    #[track_caller]
    pub fn never_says(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(!self.all.contains(phrase), "`{phrase}` in:\n{}", self.all);
        }
    }
}

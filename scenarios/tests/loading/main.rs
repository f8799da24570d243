//! The scenario format, as a user of the crate sees it.

mod arbitrary;
mod belt;
mod deviation;
mod difference;
mod errors;
mod layers;
mod library;
mod profiles;
mod reference;
mod roads;
mod standard_road;
mod suspension;
mod targets;
mod tir;
mod tir_torque;

use std::{fs, path::PathBuf};

use brakebench_scenarios::{Loaded, Overrides, Scenario, load_one};
use brakebench_text::Error;

/// A small but whole tyre, as someone would type it.
const TYPED_TIR: &str = "FNOMIN = 4000\nPCX1 = 1.6\nPDX1 = 1.1\nPKX1 = 25\n\
                         PCY1 = 1.3\nPDY1 = 0.9\nPKY1 = -15\nPKY2 = 1.5";

fn settings(settings: &[&str]) -> Overrides {
    Overrides {
        set: settings.iter().map(|&setting| setting.into()).collect(),
        ..Overrides::default()
    }
}

fn try_load(text: &str, set: &[&str]) -> Result<Loaded, Error> {
    Loaded::from_toml("test.toml", text, &settings(set))
}

fn scenario(text: &str, set: &[&str]) -> Scenario {
    let loaded = try_load(text, set).unwrap_or_else(|error| panic!("{error}"));
    loaded.scenario
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.expect_err(parts[0]).to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

/// Files that last as long as a test.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn target(&self, name: &str) -> String {
        self.path(name).to_str().unwrap().to_owned()
    }

    fn load(&self, name: &str) -> Result<Loaded, Error> {
        load_one(&self.target(name), &Overrides::default())
    }
}

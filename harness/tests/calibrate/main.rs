//! `calibrate`, on a controller whose best values are known and on the starter.
#![cfg(unix)]

mod aims;
mod files;
mod fmu;
mod refusals;
#[path = "../support/mod.rs"]
mod support;
mod unseen;

use serde_json::Value;

use support::Desk;

const CALIBRATE: &str = "calibrate --controller ./probe.so --trace none";
/// A run of a few ticks, with the metrics `bowl` and `x`.
const BRIEF: &str = "model = 'bicycle'\nduration_s = 0.04\n\
    [[metric]]\nname = 'bowl'\nexpr = 'controller.bowl'\n\
    [[metric]]\nname = 'x'\nexpr = 'controller.x'\n";

/// A desk with `probe.so`, and `brief.toml`, which asks that the controller's `signal` keeps a `limit`.
fn probe_desk(signal: &str, limit: &str) -> Desk {
    let desk = Desk::new();
    let check = format!("[[check]]\nsignal = 'controller.{signal}'\n{limit}\n");
    (desk.build("probe", include_str!("probe.c"))).write("brief.toml", format!("{BRIEF}{check}"));
    desk
}

/// The value of `name` in the calibration file.
fn found(desk: &Desk, name: &str) -> f64 {
    let file: toml::Table = desk
        .read("brakebench-out/calibration.toml")
        .parse()
        .unwrap();
    file[name].as_float().unwrap()
}

/// The row that begins with `first`, in the table at `place` of the calibration's `own` result.
fn row(own: &Value, place: usize, first: &str) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        serde_json::from_value(own["tables"][place]["rows"].clone()).unwrap();
    let found = rows.iter().find(|row| row[0] == first);
    found
        .unwrap_or_else(|| panic!("no `{first}` in {rows:?}"))
        .clone()
}

/// The scenario and seed of each row of `trials.csv`.
fn draws(desk: &Desk) -> Vec<(String, u64)> {
    let mut file = csv::Reader::from_path(desk.path("brakebench-out/trials.csv")).unwrap();
    let draw = |row: csv::StringRecord| (row[0].to_owned(), row[1].parse().unwrap());
    file.records().map(Result::unwrap).map(draw).collect()
}

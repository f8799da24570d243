//! `fit`, on logs of cars whose parameters are known, and on real cars.

mod handling;
mod real;
mod straight;
#[path = "../support/mod.rs"]
mod support;
mod tyre;

use std::f64::consts::TAU;

use rand_philox::{philox4x32_10, u32_to_unit_f64};
use serde_json::Value;

use support::Desk;

const FILES: &str = "--vehicle brakebench-out/fit/vehicle.toml --tyre brakebench-out/fit/tyre.toml";

/// Standard normal numbers, of which each is `kept` times the last plus something new.
fn noise(seed: u32, kept: f64) -> impl FnMut() -> f64 {
    let (mut count, mut last) = (0, None);
    move || {
        count += 1;
        let [size, turn, ..] = philox4x32_10([count, 0, 0, 0], [seed, 0]).map(u32_to_unit_f64);
        let new = (-2.0 * libm::log(size)).sqrt() * libm::cos(TAU * turn);
        *last.insert(last.map_or(new, |last| kept * last + (1.0 - kept * kept).sqrt() * new))
    }
}

/// One identification of the last fit's `fit.json`.
struct Identification(Value);

impl Identification {
    fn read(desk: &Desk, title: &str) -> Self {
        let fit: Value = serde_json::from_str(&desk.read("brakebench-out/fit/fit.json")).unwrap();
        Self(entry(&fit["findings"], "title", title).clone())
    }

    fn value(&self, name: &str) -> f64 {
        entry(&self.0["estimates"], "name", name)["value"]
            .as_f64()
            .unwrap()
    }

    fn interval(&self, name: &str) -> Option<[f64; 2]> {
        serde_json::from_value(entry(&self.0["estimates"], "name", name)["interval"].clone())
            .unwrap()
    }

    /// Of the fitted car, allowing for errors of the sensors and not.
    fn held_out_errors(&self, signal: &str) -> [f64; 2] {
        let agreement = entry(&self.0["agreements"], "signal", signal);
        assert_eq!(agreement["is_held_out"], true);
        ["fitted_error", "uncorrected_error"].map(|key| agreement[key].as_f64().unwrap())
    }

    #[track_caller]
    fn recovers(&self, truths: &[(&str, f64)]) {
        for &(name, truth) in truths {
            let is_close = (self.value(name) / truth - 1.0).abs() <= 0.03;
            assert!(
                is_close && self.interval(name).is_some(),
                "{name} is {truth}: {:#}",
                self.0
            );
        }
    }
}

fn entry<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    let mut entries = list.as_array().unwrap().iter();
    entries
        .find(|entry| entry[key] == name)
        .unwrap_or_else(|| panic!("no {name} in {list:#}"))
}

/// A log of these columns of a run's trace, under their names without `sensor.`.
fn logged(scenario: &str, names: &[&str]) -> String {
    let outcome = support::traced(&brakebench_sim::ecu::OpenLoop, scenario);
    let names = [&["time_s"], names].concat();
    let columns = Vec::from_iter(names.iter().map(|name| support::column(&outcome, name)));
    let rows = (0..columns[0].len()).step_by(2).map(|row| {
        Vec::from_iter(columns.iter().map(|column| format!("{:.4}", column[row]))).join(",") + "\n"
    });
    names.join(",").replace("sensor.", "") + "\n" + &String::from_iter(rows)
}

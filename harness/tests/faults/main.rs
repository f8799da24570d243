//! Each fault against the same run without it, or against what physics says it must do.

mod brakes;
mod keys;
mod library;
mod sensors;
#[path = "../support/mod.rs"]
mod support;
mod timing;

use brakebench_logs::Trace;
use brakebench_scenarios::{Loaded, Overrides};
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::exec::run_one;
use brakebench_sim::run::{Outcome, Run, check_names};

const CRUISE: &str = "duration_s = 3\ndriver = { speed_kph = 72, hold_speed = true }";
const GENTLE: &str = "duration_s = 3\nstop_at_rest = false\n\
    driver = { speed_kph = 100, brake_bar = [[0.2, 0], [0.3, 20]] }";

/// `fault` holds the keys of an inline table, or nothing.
fn load(base: &str, fault: &str) -> Result<Loaded, brakebench_text::Error> {
    let text = match fault {
        "" => base.to_owned(),
        _ => format!("fault = [{{ {fault} }}]\n{base}"),
    };
    Loaded::from_toml("test.toml", &text, &Overrides::default())
}

fn run(software: &dyn Ecu, base: &str, fault: &str) -> Outcome {
    let loaded = load(base, fault).unwrap();
    check_names(&loaded, software).unwrap();
    let outcome = run_one(software, &Run::traced(loaded.scenario));
    assert_eq!(outcome.error(), None);
    outcome
}

fn open(base: &str, fault: &str) -> Trace {
    run(&OpenLoop, base, fault).trace.unwrap()
}

/// Row `n` is at `n` times 5 ms.
fn column(trace: &Trace, name: &str) -> Vec<f64> {
    trace.column(name).expect(name).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// What `fault` adds to a column, in open loop.
fn added(base: &str, fault: &str, name: &str) -> Vec<f64> {
    let [faulty, sound] = [fault, ""].map(|fault| column(&open(base, fault), name));
    faulty.iter().zip(sound).map(|(a, b)| a - b).collect()
}

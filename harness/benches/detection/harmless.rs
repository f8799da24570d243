//! Changes that a baseline must let pass, and the smallest loss that it must not.

use brakebench_analysis::baseline::{DEFAULT_SEEDS, most_seeds};
use brakebench_analysis::{Gate, MetricsBySeed};
use brakebench_controller::{Fix, PERIOD_US};
use brakebench_interface::{
    Command, Controller, Description, Failure, Refusal, Sensed, Setup, Software,
};
use brakebench_reference::Reference;
use brakebench_reports::ChangeOutcome;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::gate::{accept, entry, judged, standard_suite, worse};

const CHANGES: u64 = 50;
const TRIALS: u64 = 20;

/// The reference controller with a small change.
#[derive(Clone, Copy)]
enum Changed {
    /// Rounds each input up or down in its last bit, by a rule that this number picks.
    Rounding(u64),
    /// Keeps the inlets shut for this long when the pedal first moves.
    Late { by_us: f64 },
}

impl Software for Changed {
    fn describe(&self) -> &Description {
        Reference.describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Ok(Box::new(Running(*self, Reference.start(setup)?)))
    }
}

struct Running(Changed, Box<dyn Controller>);

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let (Self(change, reference), mut sensed) = (self, *sensed);
        if let Changed::Rounding(rule) = *change {
            let speeds = sensed.wheels.iter_mut().map(|wheel| &mut wheel.speed_mps);
            for value in speeds.chain([
                &mut sensed.yaw_rate_degps,
                &mut sensed.ax_mps2,
                &mut sensed.ay_mps2,
                &mut sensed.steering_wheel_deg,
                &mut sensed.master_pressure_bar,
            ]) {
                let bits = *value * f64::from(Fix::ONE.to_bits());
                let up = xxh3_64_with_seed(&value.to_le_bytes(), rule) % 2 == 1;
                *value =
                    if up { bits.ceil() } else { bits.floor() } / f64::from(Fix::ONE.to_bits());
            }
        }
        let mut command = reference.step(&sensed)?;
        if let Changed::Late { by_us } = change
            && sensed.master_pressure_bar > 2.0
            && *by_us > 0.0
        {
            let shut = (*by_us / f64::from(PERIOD_US)).min(1.0);
            command.inlet = command.inlet.map(|opening| opening * (1.0 - shut));
            *by_us -= f64::from(PERIOD_US);
        }
        Ok(command)
    }

    fn signals(&self, values: &mut [f64]) {
        self.1.signals(values);
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        self.1.shut_down()
    }
}

/// The first seed of a set that shares none with another.
fn first_seed(set: u64) -> u64 {
    1 + set * most_seeds(DEFAULT_SEEDS) as u64
}

/// Half of the changes are other noise seeds, and half are other rounding.
pub fn false_alarms(gate: &Gate<'_>, set: u64) {
    let is_alarm = |&change: &u64| {
        let (outcome, reason) = match change % 2 {
            0 => gate.judge(&Reference, first_seed(change) - 1),
            _ => gate.judge(&Changed::Rounding(change), 0),
        };
        println!("{change} {outcome:?} | {reason}");
        outcome == ChangeOutcome::Caught
    };
    let changes = ((set - 1) * CHANGES + 1..=set * CHANGES).into_par_iter();
    println!(
        "False alarms: {} in {CHANGES}",
        changes.filter(is_alarm).count()
    );
}

/// Only the gate on the stopping distance counts, whatever else a late start sets off.
pub fn smallest_loss() {
    const METRIC: &str = "stopping_distance_m";
    let mut baseline = accept(&Reference, &standard_suite(1));
    let total_m = |samples: &MetricsBySeed| {
        samples.metrics[METRIC][..DEFAULT_SEEDS]
            .iter()
            .flatten()
            .sum::<f64>()
    };
    let stops = Vec::from_iter((1..=TRIALS).map(|trial| {
        let mut suite = standard_suite(first_seed(trial)).into_iter();
        let stop = suite.find(|loaded| loaded.id == "abs/dry-100").unwrap();
        (entry(&Reference, &stop), stop)
    }));
    println!("| Late by | Loss of distance | Flagged, of {TRIALS} |\n|--:|--:|--:|");
    for by_ms in (1..=16).map(|steps| f64::from(steps) * 2.5) {
        let late = Changed::Late { by_us: by_ms * 1e3 };
        let (mut before_m, mut after_m, mut flagged) = (0.0, 0.0, 0);
        for (accepted, stop) in &stops {
            baseline.entries.insert(stop.id.clone(), accepted.clone());
            let case_result = judged(&late, stop, &baseline);
            before_m += total_m(&accepted.samples);
            after_m += total_m(&case_result.samples);
            flagged += u64::from(worse(&case_result.result).contains(&METRIC));
        }
        let loss_percent = 100.0 * (after_m / before_m - 1.0);
        println!("| {by_ms} ms | {loss_percent:.2} % | {flagged} |");
    }
}

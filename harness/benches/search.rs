//! How many runs `search` needs to find a planted defect, against random sampling.
//!
//!     cargo bench -p brakebench --bench search

use brakebench_analysis::campaign::{Design, Search, Space};
use brakebench_interface::{
    Command, Controller, Description, Failure, Refusal, Sensed, Setup, Software,
};
use brakebench_reference::Reference;
use brakebench_reports::Verdict;
use brakebench_scenarios::Loaded;
use brakebench_sim::exec::run_all;
use brakebench_sim::run::Run;

const RANDOM_RUNS: u64 = 40_000;
const SEARCHES: u64 = 21;

/// Three of the six inputs lead to the defect. The other three, and the other check, distract.
const SCENARIO: &str = r#"
duration_s = 1.3
stop_at_rest = false
driver.hold_speed = true
driver.brake_bar = [[0.5, 0], [0.65, 180]]

[[check]]
signal = "ax_mps2"
max = -3
when = { signal = "master_pressure_bar", above = 0 }
within_s = 0.6

[[check]]
metric = "longest_lock_s"
max = 0.3

[sweep]
"driver.speed_kph" = { uniform = [40, 160] }
"driver.steering_wheel_deg" = { uniform = [-15, 15] }
"road.grade_percent" = { uniform = [-10, 10] }
"road.mu" = { uniform = [0.6, 1.1] }
"actuator.delay_ms" = { uniform = [2, 10] }
"deviation.pad_friction" = { uniform = [0.8, 1.2] }
"#;

/// The reference controller, but near one speed, steering angle and slope it misses the pedal for a
/// while and keeps the inlets shut, as a bad cell in a table might.
struct Planted;

struct Hesitant {
    inner: Box<dyn Controller>,
    /// The accelerometer before braking.
    resting_mps2: f64,
    shut_ticks: Option<f64>,
}

impl Software for Planted {
    fn describe(&self) -> &Description {
        Reference.describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Ok(Box::new(Hesitant {
            inner: Reference.start(setup)?,
            resting_mps2: 0.0,
            shut_ticks: None,
        }))
    }
}

impl Controller for Hesitant {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        if self.shut_ticks.is_none() && sensed.master_pressure_bar < 3.0 {
            self.resting_mps2 += 0.05 * (sensed.ax_mps2 - self.resting_mps2);
            return self.inner.step(sensed);
        }
        let ticks = self.shut_ticks.get_or_insert_with(|| {
            let slope_percent = 100.0 * self.resting_mps2 / 9.81;
            let offsets = [
                (sensed.wheels[2].speed_mps - 31.0) / 33.0,
                (sensed.steering_wheel_deg - 6.0) / 30.0,
                slope_percent / 20.0,
            ];
            let distance2: f64 = offsets.iter().map(|offset| offset * offset).sum();
            117.0 / (1.0 + distance2 / 0.05)
        });
        *ticks -= 1.0;
        if *ticks <= 0.0 {
            return self.inner.step(sensed);
        }
        let command = self.inner.step(&Sensed {
            master_pressure_bar: 0.0,
            ..*sensed
        })?;
        Ok(Command {
            inlet: [0.0; 4],
            ..command
        })
    }
}

fn space(loaded: &Loaded) -> Space<'_> {
    Space::new(&Planted, loaded, loaded.sweep.to_vec()).expect("the ranges are valid")
}

fn main() {
    let loaded = Loaded::from_toml("planted", SCENARIO, &Default::default())
        .unwrap_or_else(|error| panic!("{error}"));
    let (whole, design) = (
        space(&loaded),
        Design::new(loaded.sweep.to_vec(), None, Some(RANDOM_RUNS), 1).expect("it has runs"),
    );
    let run = |number| {
        Run::new(
            whole
                .scenario(
                    &whole.point(&design.coordinates(number)),
                    Some(design.seed_of(number)),
                )
                .expect("it is valid")
                .scenario,
        )
    };
    let failures_from = |first: u64| {
        let runs: Vec<Run> = (first..first + 1000).map(run).collect();
        run_all(&Planted, &runs)
            .iter()
            .filter(|outcome| outcome.verdict() == Verdict::Fail)
            .count()
    };
    let failures: usize = (1..=RANDOM_RUNS).step_by(1000).map(failures_from).sum();
    let rate = failures as f64 / RANDOM_RUNS as f64;
    let at_random = std::f64::consts::LN_2 / rate;
    println!(
        "At random, {failures} of {RANDOM_RUNS} runs fail ({:.3} %): a median of {at_random:.0} runs to the first.",
        100.0 * rate
    );

    let seeded: Vec<Loaded> = (1..=SEARCHES)
        .map(|seed| {
            loaded
                .with(&[format!("seed={seed}")])
                .expect("it is a seed")
        })
        .collect();
    let needed = |loaded| {
        let searched = Search::new(space(loaded), 5000)
            .and_then(|search| search.run(|_| {}))
            .expect("it has checks");
        searched.found.map_or(u64::MAX, |_| searched.runs)
    };
    let mut runs: Vec<u64> = seeded.iter().map(needed).collect();
    runs.sort_unstable();
    let median = runs[runs.len() / 2];
    println!(
        "`search` needs a median of {median}, or 1 in {:.1}. All: {runs:?}",
        at_random / median as f64
    );
}

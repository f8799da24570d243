//! The statistics of a baseline's gate, on made-up stopping distances and on a noisy controller.

use brakebench_analysis::MetricsBySeed;
use brakebench_analysis::baseline::{Baseline, Entry, SeedRuns};
use brakebench_reports::{BaselineComparison, BaselineMetric, Change, ScenarioResult, Verdict};
use brakebench_scenarios::{Loaded, Overrides};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::{Outcome, RunFailure};
use statrs::distribution::{ContinuousCDF, Normal};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::*;

fn distances(first_seed: u64, count: usize, at: impl Fn(u64) -> Option<f64>) -> MetricsBySeed {
    let seeds = Vec::from_iter((first_seed..).take(count));
    let values = seeds.iter().map(|&seed| at(seed)).collect();
    MetricsBySeed {
        seeds,
        metrics: [("stopping_distance_m".to_owned(), values)].into(),
        period_us: None,
    }
}

/// Ten of these in a row have the mean `mean_m` and the standard deviation `spread_m`.
fn alternating(mean_m: f64, spread_m: f64) -> impl Fn(u64) -> Option<f64> {
    move |seed| Some(mean_m + spread_m * 0.9_f64.sqrt() * if seed % 2 == 0 { 1.0 } else { -1.0 })
}

fn normal(mean_m: f64, spread_m: f64) -> impl Fn(u64) -> Option<f64> {
    let normal = Normal::new(mean_m, spread_m).unwrap();
    move |seed| {
        Some(
            normal.inverse_cdf((xxh3_64(&seed.to_le_bytes()) as f64 + 1.0) / (1_u128 << 64) as f64),
        )
    }
}

/// One scenario, whose floor is 0.3 % and whose cap is 3 %.
struct Trial {
    loaded: Loaded,
    baseline: Baseline,
}

impl Trial {
    fn new() -> Self {
        Self {
            loaded: Loaded::from_toml("0.toml", "", &Overrides::default()).unwrap(),
            baseline: Baseline::default(),
        }
    }

    fn runs<'a>(&'a self, first_seeds: usize, samples: &'a MetricsBySeed) -> SeedRuns<'a> {
        SeedRuns {
            software: &OpenLoop,
            loaded: &self.loaded,
            first_seeds,
            samples,
            outcomes: &[],
        }
    }

    /// Accepts `samples` as they are, in a file with this many `entries`.
    fn holding(entries: usize, samples: &MetricsBySeed) -> Self {
        let mut trial = Self::new();
        let entry = Entry::of(&trial.runs(samples.seeds.len(), samples), false);
        trial.baseline.entries = (0..entries)
            .map(|id| (id.to_string(), entry.clone()))
            .collect();
        trial
    }

    /// Accepts with as many seeds as the baseline asks for, from 16 on, and returns their number.
    fn accept(&mut self, first_seed: u64, at: impl Fn(u64) -> Option<f64>) -> usize {
        let mut entry = Entry::of(&self.runs(16, &distances(first_seed, 16, &at)), false);
        while let Some(seeds) = self.baseline.seeds_to_accept(&entry) {
            entry.samples = distances(first_seed, seeds, &at);
        }
        let seeds = entry.samples.seeds.len();
        self.baseline.entries.insert("0".into(), entry);
        seeds
    }

    /// The judgement of these seeds, and how many the gate wants instead.
    fn look(&self, first_seeds: usize, samples: &MetricsBySeed) -> (BaselineMetric, Option<usize>) {
        let mut result = ScenarioResult {
            verdict: Verdict::Pass,
            ..ScenarioResult::default()
        };
        let wanted = self
            .baseline
            .judge(&self.runs(first_seeds, samples), &mut result);
        let Some(BaselineComparison::Compared(mut metrics)) = result.baseline else {
            panic!("not compared")
        };
        (metrics.remove(0), wanted)
    }

    /// The last judgement, and the seeds that it took.
    fn run(&self, first_seed: u64, at: impl Fn(u64) -> Option<f64>) -> (BaselineMetric, usize) {
        let mut seeds = 16;
        loop {
            match self.look(16, &distances(first_seed, seeds, &at)) {
                (metric, None) => return (metric, seeds),
                (_, Some(more)) => seeds = more,
            }
        }
    }
}

#[test]
fn floor_and_noise_bound_each_hold_just_inside_and_outside() {
    // One-sided t at 18 degrees is 2.878 for 0.5 % and 4.966 for 0.005 %.
    let standard_error_m = 0.2_f64.sqrt();
    for (entries, spread_m, allowed_m) in [
        (1, 0.0, 0.3),
        (1, 1.0, 2.878 * standard_error_m),
        (100, 1.0, 4.966 * standard_error_m),
        (1, 20.0, 2.878 * 20.0 * standard_error_m),
    ] {
        let trial = Trial::holding(entries, &distances(1, 10, alternating(100.0, spread_m)));
        for (share, expected) in [
            (0.99, Change::Unchanged),
            (1.01, Change::Worse),
            (-0.99, Change::Unchanged),
            (-1.01, Change::Better),
        ] {
            let now = distances(11, 10, alternating(100.0 + share * allowed_m, spread_m));
            assert_eq!(
                trial.look(10, &now).0.change,
                expected,
                "{spread_m} m, {share}"
            );
        }
    }
}

#[test]
fn equal_seeds_are_paired_unless_the_differences_scatter_more() {
    // One-sided t is 3.250 for 0.5 % at 9 degrees, and 3.197 for 0.25 % at 18.
    let paired_m = 3.250 * 0.5 / 10.0_f64.sqrt();
    let unpaired_m = 3.197 * (2.0 * 4.0_f64 / 10.0).sqrt();
    let trial = Trial::holding(1, &distances(1, 10, alternating(100.0, 2.0)));
    for (spread_m, allowed_m) in [(2.5, paired_m), (-2.0, unpaired_m)] {
        for (share, expected) in [(0.99, Change::Unchanged), (1.01, Change::Worse)] {
            let now = distances(1, 10, alternating(100.0 + share * allowed_m, spread_m));
            assert_eq!(trial.look(10, &now).0.change, expected);
        }
    }
}

#[test]
fn a_known_overload_hides_no_rollover() {
    let overload = RunFailure::TyreOverload {
        wheel: "fl".into(),
        load_n: 2e4,
        most_n: 1e4,
    };
    let rollover = RunFailure::InRun(
        "run 2".into(),
        Box::new(RunFailure::Rollover { time_s: 1.0 }),
    );
    let [overloaded, rolled] = [overload, rollover].map(|failure| {
        vec![
            Outcome {
                failure: Some(failure),
                ..Outcome::default()
            };
            4
        ]
    });
    let (mut trial, samples) = (Trial::new(), distances(1, 4, |_| Some(100.0)));
    let entry = Entry::of(
        &SeedRuns {
            outcomes: &overloaded,
            ..trial.runs(4, &samples)
        },
        true,
    );
    trial.baseline.entries.insert("0".into(), entry);
    for (outcomes, is_known) in [(&overloaded, true), (&rolled, false)] {
        let mut result = ScenarioResult {
            verdict: Verdict::Fail,
            ..ScenarioResult::default()
        };
        trial.baseline.judge(
            &SeedRuns {
                outcomes,
                ..trial.runs(4, &samples)
            },
            &mut result,
        );
        assert_eq!(
            (result.known_failure, result.is_off_baseline()),
            (is_known, !is_known)
        );
    }
}

#[test]
fn a_metric_that_goes_missing_at_one_seed_is_worse() {
    let trial = Trial::holding(1, &distances(1, 10, |_| Some(100.0)));
    let now = distances(1, 10, |seed| (seed != 4).then_some(90.0));
    assert_eq!(trial.look(10, &now).0.change, Change::Worse);
}

#[test]
fn rare_bad_runs_at_new_seeds_count_only_against_changed_code() {
    let trial = Trial::holding(1, &distances(1, 16, |_| Some(100.0)));
    for (usual_m, change) in [(100.0, Change::Unchanged), (100.01, Change::Worse)] {
        let now = distances(1, 32, |seed| Some(if seed > 30 { 200.0 } else { usual_m }));
        assert_eq!(trial.look(32, &now).0.change, change);
    }
}

#[test]
fn seeds_are_added_only_where_the_cap_lies_inside_the_noise() {
    for (spread_m, seeds, too_noisy) in [
        (0.3, 16..=16, false),
        (2.0, 32..=64, false),
        (20.0, 128..=128, true),
    ] {
        let mut trial = Trial::new();
        assert!(seeds.contains(&trial.accept(1, normal(100.0, spread_m))));
        let (unchanged, seeds) = trial.run(1, normal(100.0, spread_m));
        assert_eq!(
            (unchanged.change, unchanged.too_noisy, seeds),
            (Change::Unchanged, too_noisy, 16)
        );
        // Gross faults need no second look.
        let (gross, seeds) = trial.run(1001, normal(200.0, spread_m));
        assert_eq!((gross.change, seeds), (Change::Worse, 16));
    }
}

#[test]
fn looking_again_adds_no_false_alarms_and_finds_a_loss_inside_the_noise() {
    const TRIES: u64 = 400;
    let alarms = |spread_m: f64, loss_m: f64| {
        let mut trial = Trial::new();
        trial.baseline.false_alarm_percent = 5.0;
        let is_alarm = |first_seed: &u64| {
            trial.accept(*first_seed, normal(100.0, spread_m));
            let (metric, _) = trial.run(first_seed + 500, normal(100.0 + loss_m, spread_m));
            metric.change == Change::Worse
        };
        (0..TRIES).map(|each| 1000 * each).filter(is_alarm).count()
    };
    for spread_m in [1.0, 4.0, 20.0] {
        assert!(alarms(spread_m, 0.0) <= 20, "{spread_m} m");
    }
    // A loss of one standard deviation is 8 standard errors at the last look.
    assert!(alarms(6.0, 6.0) >= 380);
}

#[test]
fn a_controller_that_has_become_noisy_cannot_hide_behind_its_spread() {
    let mut trial = Trial::new();
    trial.accept(1, normal(100.0, 0.3));
    let (metric, _) = trial.run(1, |seed| Some(if seed % 16 == 7 { 180.0 } else { 100.0 }));
    assert_eq!(metric.change, Change::Worse);
}

#[test]
fn seeds_far_outside_are_worse_if_they_recur_although_the_mean_hides_them() {
    // The standard deviation is 0.1 m, so the cap of 3 m beyond the worst accepted 100.095 m decides.
    // Luck puts 6 outliers of 200 runs into one half 1.4 % of the time, and 7 of them 0.7 %.
    let trial = Trial::holding(1, &distances(1, 100, alternating(100.0, 0.1)));
    for (odd_m, odd_seeds, change, outliers, wanted) in [
        (103.08, 7, Change::Unchanged, None, None),
        (103.11, 6, Change::Unchanged, Some(6), Some(200)),
        (103.11, 7, Change::Worse, Some(7), None),
        (96.0, 7, Change::Unchanged, None, None),
    ] {
        let at = |seed| Some(if seed <= odd_seeds { odd_m } else { 100.0 });
        let (metric, more) = trial.look(100, &distances(1, 100, at));
        let found = metric.outlier.map(|outlier| outlier.seeds);
        assert_eq!((metric.change, found, more), (change, outliers, wanted));
    }
}

/// The stopping distance of this controller ranges over 30 % on this road.
#[test]
#[cfg(unix)]
fn an_on_off_abs_raises_no_alarm_at_other_seeds_but_does_with_a_late_start() {
    let desk = Desk::new();
    let suite = "abs/reverse-snow abs/turn-dry-80 --baseline base.toml --controller ./on_off.so";
    desk.build("on_off", ON_OFF_ABS)
        .expect(0, &format!("accept {suite} --known-failures"))
        .says(&[
            "up to 128 seeds",
            "too noisy",
            "abs/reverse-snow: stopping_distance_m",
        ]);
    for seed in [201, 401, 601, 801] {
        desk.expect(0, &format!("run {suite} --seed {seed}"))
            .says(&["too noisy"]);
    }
    desk.expect(
        1,
        &format!("run {suite} --seed 201 --set controller.calibration.late_s=0.1"),
    )
    .says(&["worse than the baseline: stopping_distance_m"]);
}

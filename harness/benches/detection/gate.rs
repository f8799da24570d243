//! What `accept --known-failures` and `run --baseline` do with the standard suite, without their reports.

use brakebench_analysis::baseline::{Baseline, DEFAULT_SEEDS, Entry};
use brakebench_analysis::{BaselineUse, CaseResult, Gate, Suite};
use brakebench_reference::Reference;
use brakebench_reports::{BaselineComparison, Change, ScenarioResult};
use brakebench_scenarios::{Loaded, Overrides, load};
use brakebench_sim::ecu::Ecu;
use rayon::prelude::*;

/// The standard suite, from this seed on.
pub fn standard_suite(seed: u64) -> Vec<Loaded> {
    let overrides = Overrides {
        seed: Some(seed),
        ..Overrides::default()
    };
    load(&[""; 0], &overrides).expect("the built-in scenarios load")
}

fn run_seeds(software: &dyn Ecu, loaded: &Loaded, baseline_use: BaselineUse<'_>) -> CaseResult {
    let suite = Suite {
        software,
        seeds: DEFAULT_SEEDS,
        baseline_use,
    };
    suite.verdict(loaded)
}

pub fn judged(software: &dyn Ecu, loaded: &Loaded, baseline: &Baseline) -> CaseResult {
    run_seeds(software, loaded, BaselineUse::Gate(baseline))
}

pub fn entry(software: &dyn Ecu, loaded: &Loaded) -> Entry {
    let baseline_use = BaselineUse::Accept {
        baseline: &Baseline::default(),
        known_failures: true,
    };
    let CaseResult { result, entry, .. } = run_seeds(software, loaded, baseline_use);
    entry.unwrap_or_else(|| panic!("{}: {:?}", result.id, result.problems()))
}

pub fn accept(software: &dyn Ecu, suite: &[Loaded]) -> Baseline {
    let each = |loaded: &Loaded| (loaded.id.clone(), entry(software, loaded));
    Baseline {
        entries: suite.par_iter().map(each).collect(),
        ..Baseline::default()
    }
}

/// Does `work` with the standard suite and a baseline of the reference controller.
pub fn with_gate(work: impl FnOnce(&Gate<'_>)) {
    let scenarios = standard_suite(1);
    let baseline = accept(&Reference, &scenarios);
    let suite = Suite {
        software: &Reference,
        seeds: DEFAULT_SEEDS,
        baseline_use: BaselineUse::Gate(&baseline),
    };
    work(&Gate::new(&suite, suite.baseline_use, scenarios.iter().collect()).unwrap());
}

/// The metrics that fell behind the baseline.
pub fn worse(result: &ScenarioResult) -> Vec<&str> {
    let Some(BaselineComparison::Compared(metrics)) = &result.baseline else {
        return Vec::new();
    };
    let worse = (metrics.iter()).filter(|metric| metric.change == Change::Worse);
    worse.map(|metric| metric.name.as_str()).collect()
}

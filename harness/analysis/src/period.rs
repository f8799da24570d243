//! What a controller's period alone does to the metrics.
//!
//! Rows, closed-loop drivers and the plant's step all follow the period, so two controllers that do
//! nothing still differ a little. Open loop at both periods measures that, and it is then no merit
//! or fault of either.

use brakebench_interface::{Controller, Description, Refusal, Setup, Software};
use brakebench_reports::Difference;
use brakebench_scenarios::Scenario;
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::Keep;

use crate::MetricsBySeed;
use crate::baseline::DEFAULT_SEEDS;
use crate::samples::run_seeds;

/// A controller that does nothing, with any period.
pub(crate) struct IdleController(pub Description);

impl Software for IdleController {
    fn describe(&self) -> &Description {
        &self.0
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        OpenLoop.start(setup)
    }
}

/// How far open loop differs from itself between two periods.
#[derive(Default)]
pub struct PeriodEffect(Vec<Difference>);

impl PeriodEffect {
    /// Between the periods of two sides of `scenario`. None with one seed, which judges nothing.
    pub fn between(scenario: &Scenario, ours: &MetricsBySeed, theirs: &MetricsBySeed) -> Self {
        let seeds = ours.seeds.len().min(theirs.seeds.len()).min(DEFAULT_SEEDS);
        let periods_us = ours.period_us.zip(theirs.period_us);
        let Some((ours_us, theirs_us)) = periods_us.filter(|(a, b)| a != b && seeds > 1) else {
            return Self::default();
        };
        let open_loop = |period_us| {
            let idle = IdleController(Description {
                period_us,
                ..OpenLoop.describe().clone()
            });
            MetricsBySeed::of(
                &idle,
                scenario,
                &run_seeds(&idle, scenario, 0..seeds, Keep::Nothing),
            )
        };
        Self(open_loop(ours_us).differences_from(&open_loop(theirs_us), &Self::default()))
    }

    /// The change of `metric` that the periods account for.
    pub fn on(&self, metric: &str) -> f64 {
        let own = self.0.iter().find(|difference| difference.name == metric);
        own.map_or(0.0, |own| own.mean.abs() + own.half_width.unwrap_or(0.0))
    }
}

//! Metrics and checks, accumulated row by row. It sees named signals and nothing else, so it
//! serves measured logs as well as runs.

pub mod braking;
mod check;
mod effort;
mod expressions;
mod metrics;
mod moments;
mod own_stop;
mod precompiled;
mod recorded;
mod response;
mod rest;
mod stability;
mod stop;
mod sustained;
mod traced;
mod tracking;
mod watch;

use brakebench_reports::{CheckResult, Metric};
use brakebench_scenarios::Check;

pub use check::{check_metric, complaint};
use effort::Effort;
use expressions::Expressions;
pub(crate) use expressions::within_step;
pub use expressions::{Criteria, better};
pub use metrics::{METRICS, MetricKind, Tolerance};
use moments::Moments;
use own_stop::OwnStop;
pub(crate) use precompiled::Precompiled;
pub use recorded::{judge_trace, judge_trace_against, with_derived_signals};
pub use rest::{Rest, UNDER_WAY_MPS};
use stability::Stability;
pub use stability::missing;
use stop::StopProgress;
pub use stop::{CarSnapshot, SlowDown};
pub use traced::TracedExpressions;
use tracking::TrackingErrors;

/// The names of evenly spaced rows' values.
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a> {
    /// In the order of each row.
    pub names: &'a [String],
    /// Time between rows; the first is at 0.
    pub period_us: i64,
}

impl Columns<'_> {
    /// Where in each row `name` is.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// The columns of each wheel that has one, such as `["slip_", ""]`.
    pub fn of_wheels(&self, [before, after]: [&str; 2]) -> Vec<usize> {
        brakebench_plant::WHEELS
            .iter()
            .filter_map(|wheel| self.find(&[before, wheel, after].concat()))
            .collect()
    }
}

/// Judges one run or log.
pub struct Judge {
    period_us: i64,
    time_us: i64,
    stop: StopProgress,
    own_stop: OwnStop,
    stability: Stability,
    effort: Effort,
    tracking: TrackingErrors,
    moments: Moments,
    /// The pedal's column and whether it is down, if its start is not known beforehand.
    pedal: Option<(usize, bool)>,
    expressions: Expressions,
}

impl Judge {
    /// `brake_start_s` is when the pedal first moves. A check on a missing signal fails.
    pub fn new(columns: Columns<'_>, checks: &[Check], brake_start_s: Option<f64>) -> Self {
        Self::by(Criteria::of_checks(checks), columns, brake_start_s, 0)
    }

    /// The same by any `criteria`, for rows of which the first is at `start_us`.
    pub fn by(
        criteria: Criteria<'_>,
        columns: Columns<'_>,
        brake_start_s: Option<f64>,
        start_us: i64,
    ) -> Self {
        let expressions = Expressions::new(columns, criteria, start_us);
        Self::with(
            expressions,
            criteria.checks,
            columns,
            brake_start_s,
            start_us,
        )
    }

    /// The same for a run, whose criteria may be those of an `earlier` one.
    pub(crate) fn of_run(
        criteria: Criteria<'_>,
        columns: Columns<'_>,
        brake_start_s: Option<f64>,
        earlier: &mut Precompiled,
    ) -> Self {
        Self::with(
            earlier.expressions(columns, criteria),
            criteria.checks,
            columns,
            brake_start_s,
            0,
        )
    }

    fn with(
        expressions: Expressions,
        checks: &[Check],
        columns: Columns<'_>,
        brake_start_s: Option<f64>,
        start_us: i64,
    ) -> Self {
        Self {
            period_us: columns.period_us,
            time_us: start_us,
            stop: StopProgress::new(columns, brake_start_s),
            own_stop: OwnStop::new(columns),
            stability: Stability::new(columns, brake_start_s),
            effort: Effort::new(columns),
            tracking: TrackingErrors::new(columns),
            moments: Moments::new(checks, start_us),
            pedal: None,
            expressions,
        }
    }

    /// Measures the stop from the last application of the pedal before the car first comes to rest.
    pub fn watch_pedal(&mut self, columns: Columns<'_>) {
        self.pedal = columns
            .find("master_pressure_bar")
            .map(|column| (column, false));
        self.stop.begin_at(f64::INFINITY);
    }

    /// Takes the next row.
    pub fn observe(&mut self, row: &[f64]) {
        let time_s = brakebench_interface::seconds(self.time_us);
        if let Some((column, was_down)) = &mut self.pedal {
            let down = row[*column] > 0.0;
            if down & !std::mem::replace(was_down, down) && self.stop.pedal_to_rest().is_err() {
                let start_s = brakebench_interface::seconds((self.time_us - self.period_us).max(0));
                self.stop.begin_at(start_s);
                self.stability.begin_stop_at(start_s);
            }
        }
        self.stop.observe(time_s, row);
        self.own_stop.observe(time_s, row);
        self.effort.observe(row);
        self.tracking.observe(row);
        self.stability.observe(time_s, row);
        self.expressions.observe(row);
        let so_far = metrics::Evidence {
            stop: &self.stop,
            stability: &self.stability,
            effort: &self.effort,
            tracking: &self.tracking,
            shortest_m: &|_| Err(String::new()),
        };
        self.moments.observe(self.time_us, &so_far);
        self.time_us += self.period_us;
    }

    /// The car when the pedal first moved, or else when the controller began a stop by itself.
    pub fn brake_onset(&self) -> Option<CarSnapshot> {
        self.own_stop.or(&self.stop).onset()
    }

    /// Whether `longest_lock_s` is above zero by now.
    pub fn has_locked(&self) -> bool {
        self.stability.has_locked()
    }

    /// Whether a stop has begun and the car is still under way.
    pub fn is_stopping(&self) -> bool {
        self.stop.is_under_way()
    }

    /// Every one of [`METRICS`] but those of a path or gap that the signals lack, the scenario's own, and each check's result.
    ///
    /// Signals cannot tell the physical limit: `shortest_m` gives it, or the reason there is none.
    pub fn conclude(
        self,
        shortest_m: impl Fn(SlowDown) -> Result<f64, String>,
    ) -> (Vec<Metric>, Vec<CheckResult>) {
        let evidence = metrics::Evidence {
            stop: self.own_stop.or(&self.stop),
            stability: &self.stability,
            effort: &self.effort,
            tracking: &self.tracking,
            shortest_m: &shortest_m,
        };
        let mut metrics: Vec<Metric> = METRICS.iter().map(|kind| kind.measure(&evidence)).collect();
        let mut checks = self.expressions.conclude(&mut metrics);
        self.moments
            .date(&mut checks, &evidence, self.time_us - self.period_us);
        metrics.retain(|metric| !self.tracking.has_no_task_for(&metric.name));
        (metrics, checks)
    }
}

//! Turns the rows of a run into its outcome.

use std::borrow::Cow;

use brakebench_interface::{Description, seconds};
use brakebench_plant::{Car, Start, WHEELS};
use brakebench_reports::{CheckResult, CheckStatus, Metric};
use brakebench_scenarios::{Check, Step};
use rapidhash::v3::{RapidSecrets, rapidhash_v3_seeded};

use super::kept_rows::KeptRows;
use super::outcome::{OVERLOAD_S, RunFailure};
use super::{Ending, Events, Keep, Outcome, Run};
use crate::judge::{
    CarSnapshot, Columns, Criteria, Judge, Precompiled, SlowDown, TracedExpressions,
};

/// Judges, hashes and, if asked, keeps rows.
pub struct Recorder<'a> {
    run: &'a Run,
    car: Car,
    judge: Judge,
    /// A replay has none: its car moves as it was recorded.
    events: Option<Events<'a>>,
    hash: u64,
    period_us: i64,
    width: usize,
    rows: i64,
    trace: Option<(TracedExpressions, KeptRows)>,
}

impl From<CarSnapshot> for Start {
    fn from(passing: CarSnapshot) -> Self {
        Self {
            position_m: passing.position_m,
            course_rad: passing.course_rad,
            speed_mps: passing.speed_mps,
            is_reversing: passing.is_reversing,
            drift_mps2: 0.0,
        }
    }
}

impl From<SlowDown> for Start {
    fn from(part: SlowDown) -> Self {
        Self {
            drift_mps2: part.drift_mps2,
            ..part.from.into()
        }
    }
}

impl<'a> Recorder<'a> {
    /// A recorder that has seen no rows.
    pub fn new(run: &'a Run, controller: &Description) -> Self {
        Self::after(&mut Precompiled::default(), run, controller)
    }

    /// The same for one of many runs.
    pub(crate) fn after(earlier: &mut Precompiled, run: &'a Run, controller: &Description) -> Self {
        let names = run.columns(controller);
        let columns = Columns {
            names: &names,
            period_us: controller.period_us.into(),
        };
        Self {
            events: Some(Events::new(&run.scenario, columns)),
            ..Self::without_events(earlier, run, controller, names)
        }
    }

    /// The same for rows with other columns, as a replay has.
    pub fn of_columns(run: &'a Run, controller: &Description, names: Vec<String>) -> Self {
        Self::without_events(&mut Precompiled::default(), run, controller, names)
    }

    fn without_events(
        earlier: &mut Precompiled,
        run: &'a Run,
        controller: &Description,
        names: Vec<String>,
    ) -> Self {
        let car = run.car(controller);
        let columns = Columns {
            names: &names,
            period_us: controller.period_us.into(),
        };
        // Overloads are watched as checks after the scenario's own, named for their wheel.
        let overloads = WHEELS.iter().filter_map(|wheel| {
            let signal = Some(format!("fz_{wheel}_n")).filter(|signal| names.contains(signal))?;
            let max = Some(car.tyre.max_load_n()?);
            Some(Check {
                name: (*wheel).into(),
                signal: Some(signal),
                max,
                tolerate_s: Some(OVERLOAD_S),
                ..Check::default()
            })
        });
        let mut checks = Cow::from(&run.scenario.check);
        overloads.for_each(|overload| checks.to_mut().push(overload));
        let criteria = Criteria {
            checks: &checks,
            ..Criteria::of(&run.scenario)
        };
        let mut judge = Judge::of_run(
            criteria,
            columns,
            run.scenario.driver.brake_start_s(),
            earlier,
        );
        if run.scenario.driver.works_pedals() || run.scenario.steps().any(Step::works_pedals) {
            judge.watch_pedal(columns);
        }
        let traced = (run.keep_trace != Keep::Nothing)
            .then(|| TracedExpressions::new(&run.scenario, columns));
        Self {
            run,
            judge,
            events: None,
            car,
            hash: 0,
            period_us: columns.period_us,
            width: names.len(),
            rows: 0,
            trace: traced.and_then(|traced| {
                let kept = KeptRows::new(run.keep_trace, traced.names.clone())?;
                Some((traced, kept))
            }),
        }
    }

    /// How many values a row has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Takes the next row.
    pub fn record(&mut self, row: &[f64]) {
        self.judge.observe(row);
        if let Some(events) = &mut self.events {
            events.observe(row);
        }
        if self.run.keep_hash {
            // Chained row by row, which spares a streaming hasher's copy of every byte.
            let chained = RapidSecrets::seed_cpp(self.hash);
            self.hash = rapidhash_v3_seeded(bytemuck::cast_slice(row), &chained);
        }
        if let Some((traced, kept)) = &mut self.trace {
            kept.push(traced.extend(row));
        }
        self.rows += 1;
    }

    /// Whether a wheel has locked so far.
    pub(super) fn has_locked(&self) -> bool {
        self.judge.has_locked()
    }

    /// The outcome of the rows so far.
    pub fn finish(self, ending: Ending) -> Outcome {
        let scenario = &self.run.scenario;
        let (brake_onset, is_stopping) = (self.judge.brake_onset(), self.judge.is_stopping());
        let (mut metrics, mut checks) = self.judge.conclude(|part| {
            let shortest_m = self.car.shortest_stop_m(part.into(), part.to_mps);
            shortest_m.ok_or_else(|| "the tyres have no friction limit that stops the car".into())
        });
        for metric in metrics.iter_mut().filter(|_| self.rows == 0) {
            metric.value = Err("nothing was simulated".into());
        }
        let overloads = checks.split_off(scenario.check.len());
        let failure = collision(&metrics).or_else(|| overloads.iter().find_map(overload));

        let simulated_s = seconds((self.rows - 1).max(0) * self.period_us);
        let is_stopping =
            scenario.stop_at_rest && scenario.driver.is_braking(simulated_s) && is_stopping;
        let (trace, ending) = match self.trace.map(|(_, kept)| kept.finish()).transpose() {
            Ok(trace) => (trace, ending),
            Err(cause) => (None, Ending::Error(cause)),
        };
        let mut unmet = Vec::new();
        if let Some(events) = self.events.filter(|_| self.rows > 0) {
            if ending == Ending::TimeUp {
                unmet.extend(events.unended_step("`duration_s` was over"));
            }
            unmet.extend(events.unmet(simulated_s));
        }
        let mut outcome = Outcome {
            failure,
            unmet,
            metrics,
            checks,
            trace_hash: self.hash,
            simulated_s,
            brake_onset,
            trace,
            ..Outcome::default()
        };
        outcome.end(ending, is_stopping);
        outcome
    }
}

fn collision(metrics: &[Metric]) -> Option<RunFailure> {
    let gap = metrics.iter().find(|metric| metric.name == "least_gap_m")?;
    (*gap.value.as_ref().ok()? <= 0.0).then_some(RunFailure::Collision)
}

/// The failure of a wheel's check on its load, if that failed.
fn overload(check: &CheckResult) -> Option<RunFailure> {
    if check.status != CheckStatus::Fail {
        return None;
    }
    Some(RunFailure::TyreOverload {
        wheel: check.name.clone(),
        load_n: check.value?,
        most_n: check.max?,
    })
}

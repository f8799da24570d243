//! The rows of a run that are kept, and the limit on the disk space that they take.

use brakebench_interface::Clock;
use brakebench_logs::Trace;
use brakebench_scenarios::Loaded;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::ecu::Ecu;

/// 4 GiB of temporary file: an hour at a period of 1 ms.
const MOST_VALUES: usize = 1 << 29;

/// How much of its trace a run keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keep {
    /// None of it.
    Nothing,
    /// Every row, or evenly spaced ones of a very long run.
    ForCharts,
    /// Every row. A run with too many is an error.
    Everything,
}

pub struct KeptRows {
    /// Or why the disk had no room for it.
    trace: Result<Trace, String>,
    keep: Keep,
    most_rows: usize,
    seen: usize,
    /// One row in this many is kept; a power of two.
    stride: usize,
}

impl KeptRows {
    pub fn new(keep: Keep, names: Vec<String>) -> Option<Self> {
        (keep != Keep::Nothing).then(|| Self {
            most_rows: MOST_VALUES / names.len().max(1),
            trace: Ok(Trace::new(names)),
            keep,
            seen: 0,
            stride: 1,
        })
    }

    pub fn push(&mut self, row: &[f64]) {
        let number = self.seen;
        self.seen += 1;
        let (false, Ok(trace)) = (self.is_too_long(), &mut self.trace) else {
            return;
        };
        if number >= self.most_rows * self.stride {
            self.stride *= 2;
            trace.halve();
        }
        if number & (self.stride - 1) == 0 {
            trace.push_row(row);
        }
        if let Err(cause) = trace.check_storage() {
            self.trace = Err(cause);
        }
    }

    fn is_too_long(&self) -> bool {
        self.keep == Keep::Everything && self.seen > self.most_rows
    }

    pub fn finish(self) -> Result<Trace, String> {
        match self.is_too_long() {
            true => Err(too_long(self.seen, self.most_rows)),
            false => self.trace,
        }
    }
}

fn too_long(rows: usize, most_rows: usize) -> String {
    format!(
        "a trace of {rows} rows is more than the {most_rows} that can be held; give `--trace none`, \
         or shorten `duration_s`"
    )
}

/// Refuses a run that cannot end early, and whose whole trace could not be held.
pub fn check_trace_size(loaded: &Loaded, software: &dyn Ecu) -> Result<(), Error> {
    let (scenario, controller) = (&loaded.scenario, software.describe());
    let brakes = scenario.driver.brake_start_s().is_some() || scenario.driver.works_pedals();
    if scenario.procedure.is_some() || !scenario.step.is_empty() || scenario.stop_at_rest && brakes
    {
        return Ok(());
    }
    let rows = 1 + (Clock::micros(scenario.duration_s) / i64::from(controller.period_us)) as usize;
    let most_rows = MOST_VALUES / Run::new(scenario.clone()).columns(controller).len();
    match rows > most_rows {
        true => Err(loaded.error("duration_s", too_long(rows, most_rows))),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(keep: Keep, rows: u8) -> Result<Vec<f64>, String> {
        let mut kept = KeptRows::new(keep, vec!["time_s".into()]).unwrap();
        kept.most_rows = 5;
        (0..rows).for_each(|row| kept.push(&[row.into()]));
        Ok(kept.finish()?.column("time_s").unwrap().collect())
    }

    #[test]
    fn too_many_rows_are_thinned_evenly_for_charts_and_are_otherwise_an_error() {
        assert_eq!(kept(Keep::Everything, 5).unwrap(), [0., 1., 2., 3., 4.]);
        assert!(kept(Keep::Everything, 6).unwrap_err().contains("6 rows"));
        assert_eq!(kept(Keep::ForCharts, 7).unwrap(), [0., 2., 4., 6.]);
        assert_eq!(kept(Keep::ForCharts, 18).unwrap(), [0., 4., 8., 12., 16.]);
    }
}

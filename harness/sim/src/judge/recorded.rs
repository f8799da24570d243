//! Judging a trace that is already complete, such as a measured log.

mod standstill;

use brakebench_interface::Clock;
use brakebench_logs::Trace;
use brakebench_plant::WHEELS;
use brakebench_reports::{CheckResult, Metric};
use brakebench_scenarios::Check;

use super::braking::pedal_onset_s;
use super::{Columns, Criteria, Judge, SlowDown};

/// Slip is taken against at least this speed, so that it is defined at rest.
const LEAST_SLIP_MPS: f64 = 1.0;

impl<'a> Columns<'a> {
    /// Those of a `trace` with evenly spaced rows.
    pub fn of(trace: &'a Trace) -> Self {
        let mut times_s = trace.column("time_s").into_iter().flatten();
        let start_s = times_s.next().unwrap_or(0.0);
        Self {
            names: trace.columns(),
            period_us: Clock::micros(times_s.next().unwrap_or(1.0) - start_s).max(1),
        }
    }
}

/// Every one of [`METRICS`](super::METRICS) and each check's result, for evenly spaced rows.
pub fn judge_trace(trace: &Trace, checks: &[Check]) -> (Vec<Metric>, Vec<CheckResult>) {
    judge_trace_against(
        trace,
        Criteria::of_checks(checks),
        pedal_onset_s(trace).ok(),
        |_| Err("signals do not show the physical limit".into()),
    )
}

/// The same for a stop that begins at `brake_start_s`, and with a physical limit as for
/// [`Judge::conclude`]. All times are those of the trace's `time_s`.
pub fn judge_trace_against(
    trace: &Trace,
    criteria: Criteria<'_>,
    brake_start_s: Option<f64>,
    shortest_m: impl Fn(SlowDown) -> Result<f64, String>,
) -> (Vec<Metric>, Vec<CheckResult>) {
    let start_s = trace
        .column("time_s")
        .and_then(|mut times_s| times_s.next());
    let start_us = Clock::micros(start_s.unwrap_or(0.0));
    let mut judge = Judge::by(criteria, Columns::of(trace), brake_start_s, start_us);
    trace.rows().for_each(|row| judge.observe(&row));
    judge.conclude(shortest_m)
}

/// A measured `trace`, with the signals that evaluation needs and that follow from those it has.
///
/// `speed_mps` and `vx_mps` stand in for each other, `distance_m` is the integral of speed, and
/// `slip_fl` and so on follow from the wheel speeds. A car at rest has no speed, and keeps its heading.
pub fn with_derived_signals(trace: &Trace) -> Trace {
    let column = |name: &str| Some(Vec::from_iter(trace.column(name)?));
    let combined = |a: &[f64], b: &[f64], combine: fn(f64, f64) -> f64| {
        Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| combine(a, b)))
    };
    let (Some(vx_mps), Some(times_s)) =
        (column("vx_mps").or(column("speed_mps")), column("time_s"))
    else {
        return trace.clone();
    };
    let vy_mps = column("vy_mps").unwrap_or(vec![0.0; vx_mps.len()]);
    let mut speed_mps = column("speed_mps").unwrap_or(combined(&vx_mps, &vy_mps, libm::hypot));
    standstill::zero_speed_at_rest(trace, &times_s, &mut speed_mps);
    let steps = times_s.windows(2).zip(speed_mps.windows(2));
    let covered = steps.scan(0.0, |sum, (time_s, speed)| {
        *sum += 0.5 * (speed[0] + speed[1]) * (time_s[1] - time_s[0]);
        Some(*sum)
    });
    let mut derived = vec![(
        "distance_m".to_owned(),
        Vec::from_iter([0.0].into_iter().chain(covered)),
    )];
    for wheel in WHEELS {
        if let Some(wheel_mps) = column(&format!("wheel_speed_{wheel}_mps")) {
            let slip = |wheel: f64, vx: f64| (wheel - vx) / vx.abs().max(LEAST_SLIP_MPS);
            derived.push((format!("slip_{wheel}"), combined(&wheel_mps, &vx_mps, slip)));
        }
    }
    derived.push(("vx_mps".into(), vx_mps));
    derived.retain(|(name, _)| trace.column_index(name).is_none());
    derived.push(("speed_mps".into(), speed_mps.clone()));

    let kept = || (trace.columns().iter().enumerate()).filter(|(_, name)| *name != "speed_mps");
    let names = kept().map(|(_, name)| name);
    let mut extended = Trace::new(names.chain(derived.iter().map(|(name, _)| name)));
    let (kept, mut cells) = (Vec::from_iter(kept().map(|(index, _)| index)), Vec::new());
    for (number, row) in trace.rows().enumerate() {
        cells.clear();
        cells.extend(kept.iter().map(|&index| row[index]));
        cells.extend(derived.iter().map(|(_, values)| values[number]));
        extended.push_row(&cells);
    }
    standstill::hold_heading_at_rest(&mut extended, &times_s, &speed_mps);
    extended
}

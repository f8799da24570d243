//! What the regulations ask of every stop: rolling wheels, and a straight course in its lane.

pub mod curves;
pub mod full_braking;
pub mod pedal_search;

use brakebench_plant::Vehicle;
use brakebench_reports::Better::{Higher, Lower};
use brakebench_sim::judge::MetricKind;
use brakebench_sim::judge::braking::Braking;

use super::clauses::Clause;
use super::evaluation::{Evaluation, result_cell};
use super::procedure::Abort;
use super::record::RunRecord;

/// When the pedal moves.
pub const PEDAL_S: f64 = 1.0;
/// Wheels may lock below this speed.
const LOCK_KPH: f64 = 15.0;
/// FMVSS 135's limit, which is ours where UN R13-H gives no number.
pub const LOCK_S: f64 = 0.1;
const YAW_DEG: f64 = 15.0;
const LANE_M: f64 = 3.5;

pub const LOCK: MetricKind = MetricKind::standard("longest_lock_s");
pub const YAW: MetricKind = MetricKind::standard("heading_change_deg");
pub const LANE: MetricKind = MetricKind::declared("lane_width_m", Lower, [0.1, 0.0], [0.75, 0.0]);
/// How often the busiest wheel was released; two or more is ours for "fully cycling".
pub const CYCLES: MetricKind =
    MetricKind::declared("abs_cycles", Higher, [0.0, 100.0], [0.0, 100.0]);

/// The stop in `record`.
pub fn stop_in(record: &RunRecord) -> Result<Braking<'_>, Abort> {
    Braking::of(&record.trace).map_err(|cause| record.abort(cause))
}

/// What every stop owes: rolling wheels, and a straight course in its lane.
#[derive(Clone)]
pub struct StopStability {
    pub lock_s: Result<f64, String>,
    pub yaw_deg: Result<f64, String>,
    pub lane_m: Result<f64, String>,
}

impl StopStability {
    pub fn of(stop: &Braking<'_>, car: &Vehicle) -> Self {
        Self {
            lock_s: stop.longest_lock_s(LOCK_KPH),
            yaw_deg: stop.peak_change("yaw_deg", f64::INFINITY),
            lane_m: stop.lane_width_m(car),
        }
    }

    /// Whether no limit is seen to be broken.
    pub fn is_clean(&self) -> bool {
        let figures = [&self.lock_s, &self.yaw_deg, &self.lane_m].into_iter();
        (figures.zip([LOCK_S, YAW_DEG, LANE_M]))
            .all(|(figure, limit)| !figure.as_ref().is_ok_and(|&value| value > limit))
    }

    pub fn cells(&self) -> [String; 3] {
        [(&self.lock_s, 3), (&self.yaw_deg, 1), (&self.lane_m, 2)]
            .map(|(of, digits)| result_cell(of, digits))
    }

    pub fn add_to(&self, evaluation: &mut Evaluation, run: &str) {
        evaluation.measure_worst(LOCK.name, run, self.lock_s.clone());
        evaluation.measure_worst(YAW.name, run, self.yaw_deg.clone());
        evaluation.measure_worst(LANE.name, run, self.lane_m.clone());
    }

    pub fn require(
        evaluation: &mut Evaluation,
        car: &Vehicle,
        lock: Clause,
        lock_s: f64,
        course: Clause,
    ) {
        let car = car.clone();
        evaluation.follow(YAW.name, |stop| Ok(stop.change("yaw_deg")?.map(f64::abs)));
        evaluation.follow(LANE.name, move |stop| stop.lane_need_m(&car));
        evaluation.require("lock", lock, LOCK.name, ..=lock_s);
        evaluation.require("yaw", course, YAW.name, ..=YAW_DEG);
        evaluation.require("lane", course, LANE.name, ..=LANE_M);
    }
}

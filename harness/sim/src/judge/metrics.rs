//! The list of metrics: how each is measured, which way is better, and what change matters.

use brakebench_reports::{Absence, Better, Metric};
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::stability::Stability;
use super::stop::{CarSnapshot, SlowDown, StopProgress};
use super::tracking::TrackingErrors;

pub(super) struct Evidence<'a> {
    pub stop: &'a StopProgress,
    pub stability: &'a Stability,
    pub effort: &'a Effort,
    pub tracking: &'a TrackingErrors,
    pub shortest_m: &'a dyn Fn(SlowDown) -> Result<f64, String>,
}

/// What a baseline lets pass. Each bound is the larger of an amount and a share of the accepted mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    /// A change this small never matters.
    pub floor: f64,
    /// Nor does this share.
    pub floor_percent: f64,
    /// A change this large always matters, so seeds are added until noise cannot hide it.
    pub cap: f64,
    /// Provided that it is also this share.
    pub cap_percent: f64,
}

impl Tolerance {
    /// Ours, for a metric that a scenario defines. Its unit is not known, so there are only shares.
    pub const OF_OWN_METRIC: Self = Self {
        floor: 0.0,
        floor_percent: 2.0,
        cap: 0.0,
        cap_percent: 25.0,
    };

    /// The largest change of `mean` that never matters.
    pub fn floor_at(&self, mean: f64) -> f64 {
        self.floor.max(self.floor_percent / 100.0 * mean.abs())
    }

    /// The change of `mean` that always matters; never less than the floor.
    pub fn cap_at(&self, mean: f64) -> f64 {
        (self.cap.max(self.cap_percent / 100.0 * mean.abs())).max(self.floor_at(mean))
    }
}

/// One figure of a run.
#[derive(Clone, Copy)]
pub struct MetricKind {
    /// Ends in the unit.
    pub name: &'static str,
    /// Which way it improves.
    pub better: Better,
    /// The default for baselines; ours.
    pub tolerance: Tolerance,
    pub(super) measure: fn(&Evidence<'_>) -> Result<f64, Absence>,
    pub(super) course: Course,
}

/// How a metric comes about, which tells when a check on it was broken.
#[derive(Clone, Copy)]
pub(super) enum Course {
    /// From all rows alike.
    Whole,
    /// It moves only one way, so it passes a limit at one moment.
    Running,
    /// The same, for the lock of one wheel.
    Lock,
    /// From this part of the stop.
    OfStop(fn(&StopProgress) -> Result<[CarSnapshot; 2], Absence>),
}

impl MetricKind {
    const fn new(
        name: &'static str,
        better: Better,
        floor: [f64; 2],
        cap: [f64; 2],
        measure: fn(&Evidence<'_>) -> Result<f64, Absence>,
    ) -> Self {
        let tolerance = Tolerance {
            floor: floor[0],
            floor_percent: floor[1],
            cap: cap[0],
            cap_percent: cap[1],
        };
        Self {
            name,
            better,
            tolerance,
            measure,
            course: Course::Whole,
        }
    }

    /// A metric that a procedure measures, with the `[amount, percent]` of its floor and cap.
    pub const fn declared(
        name: &'static str,
        better: Better,
        floor: [f64; 2],
        cap: [f64; 2],
    ) -> Self {
        Self::new(name, better, floor, cap, |_| {
            Err("only a procedure measures it".into())
        })
    }

    const fn by(self, course: Course) -> Self {
        Self { course, ..self }
    }

    /// One of [`METRICS`], for a procedure's list. In a `static`, a wrong name does not compile.
    pub const fn standard(name: &str) -> Self {
        let mut index = 0;
        while !METRICS[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        METRICS[index]
    }

    /// The kind called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        METRICS.iter().find(|kind| kind.name == name)
    }

    pub(super) fn measure(&self, evidence: &Evidence<'_>) -> Metric {
        let finite = |value: f64| {
            if value.is_finite() {
                Ok(value)
            } else {
                Err("a signal was not a number".into())
            }
        };
        Metric {
            name: self.name.into(),
            value: (self.measure)(evidence).and_then(finite),
            better: self.better,
        }
    }
}

fn length_m([from, to]: [CarSnapshot; 2]) -> f64 {
    to.distance_m - from.distance_m
}

fn duration_s([from, to]: [CarSnapshot; 2]) -> f64 {
    to.time_s - from.time_s
}

fn mfdd_mps2(part @ [from, to]: [CarSnapshot; 2]) -> f64 {
    (from.speed_mps * from.speed_mps - to.speed_mps * to.speed_mps) / (2.0 * length_m(part))
}

/// The ratio of two MFDDs between the same speeds is the inverse ratio of their distances.
fn braking_efficiency(evidence: &Evidence<'_>) -> Result<f64, Absence> {
    let part @ [_, to] = evidence.stop.developed()?;
    Ok((evidence.shortest_m)(SlowDown::along(part, to.speed_mps))? / length_m(part))
}

fn stop_efficiency(evidence: &Evidence<'_>) -> Result<f64, Absence> {
    let whole = evidence.stop.pedal_to_rest()?;
    Ok((evidence.shortest_m)(SlowDown::along(whole, 0.0))? / length_m(whole))
}

/// Every metric, the most important first: name, better, `[amount, percent]` of floor and of cap.
#[rustfmt::skip]
pub static METRICS: [MetricKind; 35] = {
    use Better::{Higher, Lower, Neither};
    use Course::{Lock, OfStop, Running};
    [
        MetricKind::new("least_cone_clearance_m", Higher, [0.01, 0.0], [0.1, 0.0], |of| of.tracking.least_cone_clearance_m()).by(Running),
        MetricKind::new("peak_path_error_m", Lower, [0.01, 3.0], [0.1, 25.0], |of| of.tracking.path_error_m.peak()).by(Running),
        MetricKind::new("rms_path_error_m", Lower, [0.005, 3.0], [0.05, 25.0], |of| of.tracking.path_error_m.rms()),
        MetricKind::new("least_gap_m", Higher, [0.1, 1.0], [1.0, 10.0], |of| of.tracking.gap_m.least()).by(Running),
        MetricKind::new("rms_gap_error_m", Lower, [0.05, 3.0], [0.5, 25.0], |of| of.tracking.gap_error_m.rms()),
        MetricKind::new("stopping_distance_m", Lower, [0.02, 0.3], [0.2, 3.0], |of| of.stop.pedal_to_rest().map(length_m)).by(OfStop(StopProgress::pedal_to_rest)),
        MetricKind::new("mfdd_mps2", Higher, [0.005, 0.5], [0.03, 4.0], |of| of.stop.developed().map(mfdd_mps2)).by(OfStop(StopProgress::developed)),
        MetricKind::new("braking_efficiency", Higher, [0.005, 0.0], [0.04, 0.0], braking_efficiency).by(OfStop(StopProgress::developed)),
        MetricKind::new("stop_efficiency", Higher, [0.005, 0.0], [0.04, 0.0], stop_efficiency).by(OfStop(StopProgress::pedal_to_rest)),
        MetricKind::new("longest_lock_s", Lower, [0.02, 5.0], [0.15, 25.0], |of| of.stability.longest_lock_s()).by(Lock),
        MetricKind::new("stopping_time_s", Lower, [0.03, 0.5], [0.2, 5.0], |of| of.stop.pedal_to_rest().map(duration_s)).by(OfStop(StopProgress::pedal_to_rest)),
        MetricKind::new("deceleration_45_15_mps2", Higher, [0.01, 1.0], [0.05, 8.0], |of| of.stop.timed().map(|part| 30.0 / 3.6 / duration_s(part))).by(OfStop(StopProgress::timed)),
        MetricKind::new("peak_yaw_rate_degps", Lower, [0.5, 2.0], [4.0, 25.0], |of| of.stability.peak_yaw_rate_degps()).by(Running),
        MetricKind::new("peak_sideslip_deg", Lower, [0.3, 3.0], [2.0, 30.0], |of| of.stability.peak_sideslip_deg()).by(Running),
        MetricKind::new("spin_s", Lower, [0.0, 5.0], [0.05, 25.0], |of| of.stability.spin_s()).by(Running),
        MetricKind::new("heading_change_deg", Lower, [0.5, 2.0], [4.0, 25.0], |of| of.stability.heading_change_deg()).by(Running),
        MetricKind::new("lateral_deviation_m", Lower, [0.1, 2.0], [0.75, 25.0], |of| of.stability.lateral_deviation_m()).by(Running),
        MetricKind::new("steering_correction_deg", Lower, [2.0, 3.0], [20.0, 30.0], |of| of.stability.steering_correction_deg()).by(Running),
        MetricKind::new("valve_cycles", Lower, [2.0, 10.0], [20.0, 50.0], |of| of.stability.valve_cycles()).by(Running),
        MetricKind::new("intervention_s", Lower, [0.02, 5.0], [0.5, 100.0], |of| of.stability.intervention_s()).by(Running),
        MetricKind::new("speed_error_percent", Lower, [0.2, 5.0], [4.0, 100.0], |of| of.stability.speed_error_percent()),
        MetricKind::new("speed_error_mps", Lower, [0.002, 2.0], [0.3, 100.0], |of| of.effort.speed_error_mps()),
        MetricKind::new("sideslip_error_deg", Lower, [0.005, 2.0], [1.0, 100.0], |of| of.effort.sideslip_error_deg()),
        MetricKind::new("pressure_error_bar", Lower, [0.02, 2.0], [5.0, 100.0], |of| of.effort.pressure_error_bar()),
        MetricKind::new("friction_error", Lower, [0.002, 2.0], [0.2, 100.0], |of| of.effort.friction_error()),
        MetricKind::new("rms_sideslip_deg", Lower, [0.01, 1.0], [1.0, 50.0], |of| of.effort.rms_sideslip_deg()),
        MetricKind::new("front_slip_percent", Neither, [0.02, 1.0], [5.0, 50.0], |of| of.effort.slip_percent(0)),
        MetricKind::new("rear_slip_percent", Neither, [0.02, 1.0], [5.0, 50.0], |of| of.effort.slip_percent(1)),
        MetricKind::new("mean_speed_mps", Neither, [0.01, 0.2], [0.5, 10.0], |of| of.effort.mean_speed_mps()),
        MetricKind::new("rms_jerk_mps3", Lower, [0.1, 2.0], [10.0, 100.0], |of| of.effort.rms_jerk_mps3()),
        MetricKind::new("valve_travel", Lower, [0.5, 2.0], [50.0, 100.0], |of| of.effort.valve_travel()).by(Running),
        MetricKind::new("released_pressure_bar", Lower, [1.0, 2.0], [200.0, 100.0], |of| of.effort.released_pressure_bar()).by(Running),
        MetricKind::new("pump_s", Lower, [0.02, 1.0], [1.0, 100.0], |of| of.effort.pump_s()).by(Running),
        MetricKind::new("lamp_s", Neither, [0.02, 0.0], [2.0, 50.0], |of| of.effort.lamp_s()).by(Running),
        MetricKind::new("unwarned_lock_s", Lower, [0.02, 5.0], [0.15, 25.0], |of| of.stability.unwarned_lock_s()).by(Lock),
    ]
};

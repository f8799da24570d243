//! After ISO 3888-1 and 3888-2: the highest entry speed at which no cone is touched.

mod report;

use brakebench_logs::Sampled;
use brakebench_plant::Gear;
use brakebench_reports::Better::Higher;
use brakebench_scenarios::{
    Course, DoubleLaneChange, Follower, ObstacleAvoidance, PathSpec, Route, Scenario, Turn,
};
use brakebench_sim::judge::MetricKind;
use brakebench_sim::rig::{Outline, Track};
use brakebench_text::quantity;

use crate::shared::conditions::{MISSING_RUNS, note_standard_not_read, require_both_sides};
use crate::shared::handling::runs::cruising_run;
use crate::shared::sides::{SIDES, TURNS, side_name};
use crate::shared::{Abort, Evaluation, ProvingGround, RunRecord, TestProcedure};
use report::{attempts_table, charts};

/// The search raises the speed by this much until a cone is touched.
const FIRST_KPH: f64 = 24.0;
const COARSE_KPH: f64 = 8.0;
const FASTEST_KPH: f64 = 250.0;
/// It then does so again in these steps, from the last clean speed.
const FINER_KPH: [f64; 2] = [2.0, 0.5];
/// The straight before the cones takes this long, and is at least a long vehicle's length.
const RUN_UP_S: f64 = 1.5;
const LEAST_RUN_UP_M: f64 = 15.0;
/// ISO 3888-2 releases the throttle this far into the entry lane.
const RELEASE_M: f64 = 2.0;
/// Ours: with more at the pedal, a logged attempt does not count.
const BRAKED_BAR: f64 = 5.0;

#[rustfmt::skip]
static METRICS: [MetricKind; 5] = [
    MetricKind::declared("clean_speed_kph", Higher, [1.0, 0.0], [4.0, 0.0]),
    MetricKind::declared("exit_speed_kph", Higher, [3.0, 0.0], [10.0, 0.0]),
    MetricKind::standard("peak_sideslip_deg"),
    MetricKind::standard("peak_yaw_rate_degps"),
    MISSING_RUNS,
];

struct LaneChange {
    standard: &'static str,
    course: Course,
    follower: Follower,
    /// For logs.
    entry_x_m: f64,
}

/// One attempt.
struct Attempt {
    label: String,
    turn: Turn,
    entry_kph: f64,
    /// Only if the car got through.
    exit_kph: Option<f64>,
    clearance_m: f64,
    /// What else spoils it, such as a rollover.
    failure: Option<String>,
}

impl Attempt {
    fn is_clean(&self) -> bool {
        self.clearance_m >= 0.0 && self.exit_kph.is_some() && self.failure.is_none()
    }
}

/// The attempts so far, and each side's fastest clean one with its track.
#[derive(Default)]
struct Attempts {
    all: Vec<Attempt>,
    best: [Option<(usize, Track, RunRecord)>; 2],
}

macro_rules! lane_change {
    ($keys:ty, $standard:literal, $course:expr) => {
        impl From<&$keys> for LaneChange {
            fn from(keys: &$keys) -> Self {
                let course: fn(&$keys) -> Course = $course;
                Self {
                    standard: $standard,
                    course: course(keys),
                    follower: keys.follower,
                    entry_x_m: keys.entry_x_m,
                }
            }
        }

        impl TestProcedure for $keys {
            fn metrics(&self) -> &'static [MetricKind] {
                &METRICS
            }

            fn simulate(
                &self,
                ground: &mut ProvingGround<'_>,
                evaluation: &mut Evaluation,
            ) -> Result<(), Abort> {
                LaneChange::from(self).simulate(ground, evaluation)
            }

            fn evaluate(
                &self,
                basis: &Scenario,
                logs: &[RunRecord],
                evaluation: &mut Evaluation,
            ) -> Result<(), Abort> {
                LaneChange::from(self).evaluate(basis, logs, evaluation)
            }
        }
    };
}

lane_change!(DoubleLaneChange, "after ISO 3888-1", |keys| {
    Course::DoubleLaneChange {
        lane_offset_m: keys.lane_offset_m,
        free_line: true,
    }
});
lane_change!(ObstacleAvoidance, "after ISO 3888-2", |_| {
    Course::ObstacleAvoidance { free_line: true }
});

fn run_up_m(speed_kph: f64) -> f64 {
    (speed_kph / 3.6 * RUN_UP_S).max(LEAST_RUN_UP_M)
}

impl LaneChange {
    fn coasts(&self) -> bool {
        matches!(self.course, Course::ObstacleAvoidance { .. })
    }

    fn route(&self, side: Turn, run_up_m: f64) -> Route {
        Route::Course {
            course: self.course,
            side,
            run_up_m,
        }
    }

    fn run(&self, ground: &ProvingGround<'_>, turn: Turn, speed_kph: f64) -> (String, Scenario) {
        let (speed_mps, run_up_m) = (speed_kph / 3.6, run_up_m(speed_kph));
        let route = self.route(turn, run_up_m);
        let finish_m = Track::new(&route, ground.basis.true_vehicle().width_m).lanes[2].x_m[1];
        // Time enough for a car that coasts, or that stability control slows down.
        let duration_s =
            if self.coasts() { 1.6 } else { 1.2 } * (finish_m + LEAST_RUN_UP_M) / speed_mps;
        let number = (4.0 * speed_kph) as usize + turn as usize;
        let mut scenario = cruising_run(ground, number, speed_kph, duration_s);
        let driver = &mut scenario.driver;
        if self.coasts() {
            driver.coast_from_s = Some((run_up_m + RELEASE_M) / speed_mps);
        } else {
            driver.gear.0 = Gear::Automatic;
            driver.keep_throttle_from_s = Some(run_up_m / speed_mps);
        }
        driver.path = Some(PathSpec {
            follower: self.follower,
            route,
        });
        (
            format!("{} {}", quantity(speed_kph, "km/h"), side_name(turn.sign())),
            scenario,
        )
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let (basis, mut attempts) = (ground.basis.clone(), Attempts::default());
        let mut clean_kph = [FIRST_KPH - COARSE_KPH; 2];
        for step_kph in [COARSE_KPH, FINER_KPH[0], FINER_KPH[1]] {
            let mut rising = [true; 2];
            for round in 0.. {
                // Three finer steps lie between two coarser ones. Both sides fill the lanes together.
                if !rising.contains(&true) || (round > 0 && step_kph < COARSE_KPH) {
                    break;
                }
                let mut tries = Vec::new();
                for turn in TURNS.into_iter().filter(|&turn| rising[turn as usize]) {
                    tries.extend(
                        [1.0, 2.0, 3.0]
                            .map(|steps| (turn, clean_kph[turn as usize] + steps * step_kph)),
                    );
                }
                let runs = tries
                    .iter()
                    .map(|&(turn, speed_kph)| self.run(ground, turn, speed_kph))
                    .collect();
                let records = ground.with_trial_runs(|ground| ground.run(runs, Ok))?;
                for ((turn, speed_kph), record) in tries.into_iter().zip(records) {
                    // As on a track, nothing counts that is faster than a failed attempt.
                    if rising[turn as usize] {
                        ground.accept_trial(&record);
                        let is_clean =
                            self.add(&mut attempts, &basis, record, turn, run_up_m(speed_kph))?;
                        rising[turn as usize] = is_clean && speed_kph < FASTEST_KPH;
                        if is_clean {
                            clean_kph[turn as usize] = speed_kph;
                        }
                    }
                }
            }
        }
        evaluation.note(format!(
            "The speed rises until a cone is touched, in steps down to {} km/h. The driver chooses the line, so the result is that of car, controller and this driver together. {}",
            FINER_KPH[1],
            match self.coasts() {
                true => "The car coasts in neutral from 2 m into the entry lane.",
                false => "The accelerator stays where it was at the entry.",
            }
        ));
        self.conclude(attempts, &basis, evaluation);
        Ok(())
    }

    fn evaluate(
        &self,
        basis: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let mut attempts = Attempts::default();
        let side_lane = Track::new(
            &self.route(Turn::Left, self.entry_x_m),
            basis.true_vehicle().width_m,
        )
        .lanes[1];
        for log in logs {
            let (x, y) = (log.signal("x_m")?, log.signal("y_m")?);
            let beside_s = x.rises_to(side_lane.x_m[0], x.start_s).unwrap_or(x.end_s());
            let turn = TURNS[usize::from(y.at(beside_s) < 0.0)];
            self.add(&mut attempts, basis, log.clone(), turn, self.entry_x_m)?;
        }
        self.conclude(attempts, basis, evaluation);
        Ok(())
    }

    /// Evaluates one attempt at a course that starts at `entry_m`, and returns whether it is clean.
    fn add(
        &self,
        attempts: &mut Attempts,
        basis: &Scenario,
        record: RunRecord,
        turn: Turn,
        entry_m: f64,
    ) -> Result<bool, Abort> {
        let (track, body) = (
            Track::new(&self.route(turn, entry_m), basis.true_vehicle().width_m),
            Outline::of(basis),
        );
        let [x, y, yaw, speed] =
            ["x_m", "y_m", "yaw_deg", "speed_mps"].map(|name| record.signal(name));
        let (x, y, yaw, speed) = (x?, y?, yaw?, speed?);
        if x.values[0] + body.ends_m[1] > entry_m {
            return Err(
                record.abort("the record starts inside the course; set `procedure.entry_x_m`")
            );
        }
        let passing_kph = |x_m: f64| {
            x.rises_to(x_m, x.start_s)
                .map(|time_s| speed.at(time_s) * 3.6)
        };
        let clearance_m = |index: usize| {
            body.clearance_m(
                &track.lanes,
                [x.values[index], y.values[index]],
                yaw.values[index].to_radians(),
            )
        };
        let [from_s, to_s] = [entry_m, track.lanes[2].x_m[1]]
            .map(|x_m| x.rises_to(x_m, x.start_s).unwrap_or(x.end_s()));
        // The simulated driver never brakes there.
        let is_braked = record.simulated.is_none()
            && (record.signal("master_pressure_bar"))
                .is_ok_and(|pedal| pedal.extent(from_s, to_s)[1] > BRAKED_BAR);
        let attempt = Attempt {
            label: record.label.clone(),
            turn,
            entry_kph: passing_kph(track.lanes[0].x_m[usize::from(self.coasts())])
                .ok_or_else(|| record.abort("the car never entered the course"))?,
            exit_kph: passing_kph(track.lanes[2].x_m[1] - body.ends_m[0]),
            clearance_m: (0..x.values.len())
                .map(clearance_m)
                .fold(f64::INFINITY, f64::min),
            failure: record
                .simulated
                .as_ref()
                .and_then(|run| Some(run.1.failure.as_ref()?.to_string()))
                .or_else(|| is_braked.then(|| "the driver braked".into())),
        };
        let (is_clean, best) = (attempt.is_clean(), &mut attempts.best[turn as usize]);
        if is_clean
            && best
                .as_ref()
                .is_none_or(|(known, ..)| attempts.all[*known].entry_kph < attempt.entry_kph)
        {
            *best = Some((attempts.all.len(), track, record));
        }
        attempts.all.push(attempt);
        Ok(is_clean)
    }

    fn conclude(&self, attempts: Attempts, basis: &Scenario, evaluation: &mut Evaluation) {
        let Attempts { all, best } = attempts;
        for (best, (_, side)) in best.iter().zip(SIDES) {
            let Some((index, _, record)) = best else {
                for metric in &METRICS[..4] {
                    evaluation.measure_worst(metric.name, side, Err("no attempt is clean".into()));
                }
                continue;
            };
            let peak = |name| {
                Sampled::of(&record.trace, name)
                    .map(|signal| signal.peak(signal.start_s, f64::INFINITY))
            };
            for (name, value) in [
                ("clean_speed_kph", Ok(all[*index].entry_kph)),
                (
                    "exit_speed_kph",
                    all[*index].exit_kph.ok_or_else(String::new),
                ),
                ("peak_sideslip_deg", peak("sideslip_deg")),
                ("peak_yaw_rate_degps", peak("yaw_rate_degps")),
            ] {
                evaluation.measure_worst(name, &record.label, value);
            }
        }
        let clean = all.iter().filter(|attempt| attempt.is_clean());
        require_both_sides(
            evaluation,
            self.standard,
            clean.map(|attempt| attempt.turn.sign()),
        );
        note_standard_not_read(evaluation, self.standard);
        let offset = match self.course {
            Course::DoubleLaneChange { lane_offset_m, .. } => {
                format!(
                    "The side lane is offset by {lane_offset_m} m from far edge to far edge; sources differ on this."
                )
            }
            _ => "The entry speed is read at the end of the entry lane.".into(),
        };
        let body = Outline::of(basis);
        evaluation.note(format!(
            "{offset} Ours: the body is a rectangle of {:.2} by {:.2} m, and each row of cones is an unbroken line.",
            body.ends_m[1] - body.ends_m[0],
            2.0 * body.half_width_m
        ));
        evaluation.charts(|| charts(&all, &best, body));
        attempts_table(&all, evaluation);
        let slower = best
            .into_iter()
            .flatten()
            .min_by(|a, b| all[a.0].entry_kph.total_cmp(&all[b.0].entry_kph));
        if let Some((.., record)) = slower {
            evaluation.keep_trace_of(record);
        }
    }
}

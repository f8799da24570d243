//! After the NHTSA fishhook (68 FR 59250): whether the car tips up.

mod report;

use brakebench_logs::Sampled;
use brakebench_plant::Model;
use brakebench_reports::Better::{Lower, Neither};
use brakebench_scenarios::{Fishhook, Profile, Scenario};
use brakebench_sim::judge::MetricKind;

use crate::fmvss126::processing::Channels;
use crate::fmvss126::slow_steer::{angle_a_deg, slow_steer_runs};
use crate::shared::conditions::{MISSING_RUNS, SPEED_TOLERANCE_KPH, require_both_sides};
use crate::shared::handling::runs::START_S;
use crate::shared::handling::steering_run::SteeringRun;
use crate::shared::sides::SIDES;
use crate::shared::{
    Abort, Clause, Evaluation, ProvingGround, RunRecord, TestProcedure, fixed, read_each,
};
use report::charts;

const STANDARD: &str = "after NHTSA 68 FR 59250";
const SPEEDS_MPH: [f64; 5] = [35.0, 40.0, 45.0, 47.5, 50.0];
const KPH_PER_MPH: f64 = 1.609_344;
/// Of the angle for 0.3 g, which is fitted over this range.
const AMPLITUDE: f64 = 6.5;
const FIT_G: [f64; 2] = [0.1, 0.375];
/// Ours: a run with less of that amplitude does not count.
const LEAST_AMPLITUDE_SHARE: f64 = 0.95;
const STEERING_DEGPS: f64 = 720.0;
/// The steering reverses once the roll rate is back within this.
const TRIGGER_DEGPS: f64 = 1.5;
/// Ours: it reverses after this long at the latest.
const LONGEST_DWELL_S: f64 = 3.0;
const HOLD_S: f64 = 3.0;
const RETURN_S: f64 = 2.0;
/// Two inches under both wheels of one side.
const TIP_UP_MM: f64 = 50.8;

#[rustfmt::skip]
static METRICS: [MetricKind; 5] = [
    MetricKind::declared("two_wheel_lift_mm", Lower, [2.0, 5.0], [15.0, 30.0]),
    MetricKind::declared("peak_roll_deg", Lower, [0.1, 2.0], [0.5, 15.0]),
    MetricKind::standard("peak_sideslip_deg"),
    MetricKind::declared("steering_amplitude_deg", Neither, [1.5, 0.0], [6.0, 0.0]),
    MISSING_RUNS,
];

/// One run, mirrored so that it starts to the left.
struct FishhookRun {
    run: SteeringRun,
    roll_deg: Sampled,
    /// The lower wheel of the side that is higher.
    lift_mm: Sampled,
    /// When the steering leaves its first angle.
    reversal_s: Option<f64>,
}

fn peak(signal: &Sampled) -> f64 {
    signal.peak(signal.start_s, f64::INFINITY)
}

impl FishhookRun {
    fn of(record: &RunRecord) -> Result<Self, String> {
        let (run, signal) = (SteeringRun::of(&record.trace)?, |name| {
            Sampled::of(&record.trace, name)
        });
        let left = signal("lift_fl_m")?.zip(&signal("lift_rl_m")?, f64::min);
        let right = signal("lift_fr_m")?.zip(&signal("lift_rr_m")?, f64::min);
        let steering = &run.steering_deg;
        let turning_s = steering.falls_to(0.0, run.half_way_s);
        Ok(Self {
            roll_deg: signal("roll_deg")?.map(|roll| run.direction * roll),
            lift_mm: left.zip(&right, |left, right| 1e3 * left.max(right).max(0.0)),
            reversal_s: turning_s.map(|zero_s| zero_s - peak(steering) / STEERING_DEGPS),
            run,
        })
    }

    fn amplitude_deg(&self) -> f64 {
        peak(&self.run.steering_deg.map(f64::abs).moving_average(0.5))
    }

    fn rolled_over(record: &RunRecord) -> bool {
        record
            .simulated
            .as_ref()
            .is_some_and(|run| run.1.simulated_s < run.0.duration_s - 0.1)
    }
}

/// When the roll rate, having risen with the first turn, is first back within the trigger.
fn trigger_s(record: &RunRecord, direction: f64, turned_s: f64) -> Result<f64, Abort> {
    let rate = record
        .signal("roll_rate_degps")?
        .map(|rate| direction * rate);
    let risen_s = rate.rises_to(TRIGGER_DEGPS, START_S).unwrap_or(turned_s);
    Ok(rate
        .falls_to(TRIGGER_DEGPS, turned_s.max(risen_s + rate.period_s))
        .unwrap_or(turned_s + LONGEST_DWELL_S))
}

fn measure_a_deg(ground: &mut ProvingGround<'_>) -> Result<f64, Abort> {
    let runs = slow_steer_runs(ground)?;
    let angles_deg = ground.run(runs, |record| {
        let ramp =
            Channels::of(&record.trace, [0.0; 3]).and_then(|channels| channels.slow_steer(FIT_G));
        Ok(ramp.map_err(|cause| record.abort(cause))?.angle_deg)
    })?;
    Ok(angle_a_deg(&angles_deg))
}

impl TestProcedure for Fishhook {
    fn metrics(&self) -> &'static [MetricKind] {
        &METRICS
    }

    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        if ground.basis.model != Model::Full {
            return Err(Abort::Error(
                "only `model = \"full\"` can show wheels lifting".into(),
            ));
        }
        let amplitude_deg = AMPLITUDE * self.a_deg.map_or_else(|| measure_a_deg(ground), Ok)?;
        let turning_s = amplitude_deg / STEERING_DEGPS;
        let turned_s = START_S + turning_s;

        // A run repeats to the bit, so a trial that never reverses tells exactly when this one would.
        let (mut runs, mut directions) = (Vec::new(), Vec::new());
        for speed_mph in SPEEDS_MPH {
            let coasting =
                ground.coasting_to(ground.basis.clone(), speed_mph * KPH_PER_MPH, START_S)?;
            for (direction, side) in SIDES {
                let mut trial = coasting.clone();
                (trial.seed, trial.duration_s) =
                    (ground.seed(6 + runs.len()), turned_s + LONGEST_DWELL_S);
                trial.driver.steering_wheel_deg =
                    Profile::Points(vec![[START_S, 0.0], [turned_s, direction * amplitude_deg]]);
                runs.push((format!("{speed_mph} mph {side}"), trial));
                directions.push(direction);
            }
        }
        let trials = ground.with_trial_runs(|ground| ground.run(runs.clone(), Ok))?;
        for (((_, scenario), trial), direction) in runs.iter_mut().zip(trials).zip(directions) {
            let reversal_s = trigger_s(&trial, direction, turned_s)?.max(turned_s + 1e-6);
            let (angle_deg, opposite_s) = (direction * amplitude_deg, reversal_s + 2.0 * turning_s);
            scenario.duration_s = opposite_s + HOLD_S + RETURN_S;
            scenario.driver.steering_wheel_deg = Profile::Points(vec![
                [START_S, 0.0],
                [turned_s, angle_deg],
                [reversal_s, angle_deg],
                [opposite_s, -angle_deg],
                [opposite_s + HOLD_S, -angle_deg],
                [scenario.duration_s, 0.0],
            ]);
        }
        let records = ground.run(runs, Ok)?;
        evaluation.note(format!(
            "The amplitude is {AMPLITUDE} times the angle for 0.3 g, and the steering reverses when the true roll rate falls to {TRIGGER_DEGPS} °/s. There are no outriggers, and the tyres neither wear nor leave their rims."
        ));
        conclude(amplitude_deg, &records, evaluation)
    }

    fn evaluate(
        &self,
        _: &Scenario,
        logs: &[RunRecord],
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort> {
        let cause = "logs need the steering-wheel angle for 0.3 g; set `procedure.a_deg` to the measured value";
        let a_deg = self.a_deg.ok_or(Abort::InvalidTest(cause.into()))?;
        if logs.len() < SIDES.len() * SPEEDS_MPH.len() {
            let reason = "there are too few logs for all five speeds to both sides";
            evaluation.skip("lower-speeds", STANDARD, reason);
        }
        conclude(AMPLITUDE * a_deg, logs, evaluation)
    }
}

fn conclude(
    amplitude_deg: f64,
    logs: &[RunRecord],
    evaluation: &mut Evaluation,
) -> Result<(), Abort> {
    let hooks = read_each(logs, FishhookRun::of)?;
    for (record, hook) in &hooks {
        let lift_mm = Some(peak(&hook.lift_mm)).filter(|_| !FishhookRun::rolled_over(record));
        let sideslip_deg = hook.run.sideslip_deg.as_ref().map(peak);
        for (name, value) in [
            ("two_wheel_lift_mm", lift_mm.ok_or("the car rolled over")),
            ("peak_roll_deg", Ok(peak(&hook.roll_deg))),
            (
                "peak_sideslip_deg",
                sideslip_deg.ok_or("there is no `sideslip_deg` signal"),
            ),
            ("steering_amplitude_deg", Ok(hook.amplitude_deg())),
        ] {
            evaluation.measure_worst(name, &record.label, value.map_err(String::from));
        }
    }
    evaluation.require(
        "no-tip-up",
        Clause::cited(STANDARD),
        "two_wheel_lift_mm",
        ..=TIP_UP_MM,
    );
    let top_kph = SPEEDS_MPH[SPEEDS_MPH.len() - 1] * KPH_PER_MPH - SPEED_TOLERANCE_KPH;
    let fastest = hooks
        .iter()
        .filter(|(_, hook)| hook.run.speed_kph >= top_kph && hook.reversal_s.is_some())
        .filter(|(_, hook)| hook.amplitude_deg() >= LEAST_AMPLITUDE_SHARE * amplitude_deg);
    require_both_sides(
        evaluation,
        STANDARD,
        fastest.map(|(_, hook)| hook.run.direction),
    );
    evaluation.note(format!("The fishhook's own text was not read. Both sides must be driven at 50 mph, with {amplitude_deg:.0}° of steering. Runs that start to the right are drawn mirrored."));

    let severity = |hook: &FishhookRun| peak(&hook.lift_mm) + peak(&hook.roll_deg);
    let worst = hooks
        .iter()
        .max_by(|a, b| severity(&a.1).total_cmp(&severity(&b.1)));
    evaluation.charts(|| charts(&hooks, worst));
    evaluation.table(
        "Fishhooks",
        [
            "Run",
            "Speed (km/h)",
            "Reversal (s)",
            "Peak roll (°)",
            "Peak lateral (m/s²)",
            "Two-wheel lift (mm)",
        ],
        hooks.iter().map(|(record, hook)| {
            let lift = if FishhookRun::rolled_over(record) {
                "rolls over".into()
            } else {
                fixed(peak(&hook.lift_mm), 1)
            };
            let reversal_s = hook.reversal_s.map(|time_s| time_s - hook.run.half_way_s);
            [
                record.label.clone(),
                fixed(hook.run.speed_kph, 1),
                fixed(reversal_s, 2),
                fixed(peak(&hook.roll_deg), 1),
                fixed(peak(&hook.run.lateral_mps2), 1),
                lift,
            ]
        }),
    );
    if let Some((record, _)) = worst {
        evaluation.keep_trace_of((*record).clone());
    }
    Ok(())
}

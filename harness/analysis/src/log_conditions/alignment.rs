//! Where in a log a scenario's manoeuvre may be. A shift is the log's time at the scenario's time 0.
//! Every threshold is ours.

use brakebench_interface::{Clock, seconds};
use brakebench_logs::{Sampled, Trace};
use brakebench_scenarios::{Fault, Profile, Scenario};
use brakebench_sim::judge::UNDER_WAY_MPS;
use brakebench_sim::judge::braking::pedal_onsets_s;

use super::inputs::{Followed, LEAST_PEDAL_SHARE};
use super::profile_match::{MARGIN_S, SHIFT_STEP_S, matches_anywhere, sample};
use super::{PEDAL, RESPONSE_S, ends_at_rest, response_end_s};

/// The rows go on for this long after the car has come to rest.
const SETTLING_S: f64 = 0.25;
/// A driver who moves the steering wheel or the pedal by this much does something new.
const NEW_STEERING_DEG: f64 = 20.0;
const NEW_PEDAL_BAR: f64 = 10.0;
/// Such a movement began when it passed this share of that.
const FOOT_SHARE: f64 = 0.1;
/// A car that comes this near to the start of a path passes it.
const PATH_START_M: f64 = 2.0;

/// Whether the brake pedal tells where the manoeuvre is.
pub fn is_found_by_pedal(scenario: &Scenario, log: &Trace) -> bool {
    let profile = &scenario.driver.brake_bar;
    profile
        .start_s()
        .is_some_and(|start_s| profile.at(0.0) == 0.0 && start_s < scenario.duration_s)
        && !pedal_onsets_s(log).is_empty()
}

/// The parts of `log` that may be the test, the likeliest first. Each has its rows on the scenario's
/// clock, and its first and last time in the log.
pub fn likely_parts(scenario: &Scenario, log: &Trace) -> impl Iterator<Item = (Trace, [f64; 2])> {
    let driver = &scenario.driver;
    let by_profile = |followed: Option<Followed<'_>>| {
        let followed = followed.filter(|followed| followed.profile.last_change_s().is_some())?;
        let found = matches_anywhere(
            &followed.signal(log).ok()?,
            followed.profile,
            scenario.duration_s,
        );
        Some(Vec::from_iter(found.iter().map(|found| found.shift_s)))
    };
    let shifts_s = (by_brake(scenario, log))
        .or_else(|| by_profile(Followed::steering(driver)))
        .or_else(|| by_accelerator(scenario, log))
        .or_else(|| by_profile(Followed::target_speed(driver)))
        .or_else(|| by_fault(scenario, log))
        .or_else(|| by_path(scenario, log));
    let signals = Signals::of(scenario, log);
    shifts_s
        .into_iter()
        .flatten()
        .filter_map(move |shift_s| part(log, shift_s, signals.as_ref()?.end_s(scenario, shift_s)))
}

fn part(log: &Trace, shift_s: f64, end_s: f64) -> Option<(Trace, [f64; 2])> {
    let (time, [shift_us, end_us]) = (
        log.column_index("time_s")?,
        [shift_s, end_s].map(Clock::micros),
    );
    let rows = log
        .rows()
        .filter(|row| (shift_us..=end_us).contains(&Clock::micros(row[time])));
    let mut trace = Trace::new(log.columns());
    rows.for_each(|row| trace.push_row(&row));
    let times_s = Vec::from_iter(trace.column("time_s")?);
    let [first_s, _, .., last_s] = times_s[..] else {
        return None;
    };
    trace.set_column(
        "time_s",
        times_s
            .iter()
            .map(|&time_s| seconds(Clock::micros(time_s) - shift_us)),
    );
    Some((trace, [first_s, last_s]))
}

/// When a list of `[time_s, value]` comes to each stretch above `level`.
fn rises_s(samples: impl Iterator<Item = [f64; 2]>, level: f64) -> Vec<f64> {
    let mut was_above = true;
    let rises = samples
        .filter(|&[_, value]| !std::mem::replace(&mut was_above, value > level) && value > level);
    Vec::from_iter(rises.map(|[time_s, _]| time_s))
}

fn steps(profile: &Profile, duration_s: f64) -> impl Iterator<Item = [f64; 2]> {
    let times_s = (0..).map(|step| f64::from(step) * SHIFT_STEP_S);
    let to_s = duration_s.min(profile.settled_s() + SHIFT_STEP_S);
    (times_s.take_while(move |&time_s| time_s <= to_s)).map(|time_s| [time_s, profile.at(time_s)])
}

/// How unlike `profile` a pedal is at `shift_s`. Each counts as down above its level.
fn mismatch(
    pedal: &Sampled,
    profile: &Profile,
    level: f64,
    shift_s: f64,
    duration_s: f64,
) -> usize {
    let staged = sample(
        profile,
        [0.0, (profile.settled_s() + RESPONSE_S).min(duration_s)],
    );
    let differs =
        |&&[time_s, value]: &&[f64; 2]| (value > level) != (pedal.at(time_s + shift_s) > level);
    staged.iter().filter(differs).count()
}

/// Each stop of the log, as that one of the scenario's applications of the pedal which fits best.
fn by_brake(scenario: &Scenario, log: &Trace) -> Option<Vec<f64>> {
    let (profile, duration_s) = (&scenario.driver.brake_bar, scenario.duration_s);
    let start_s = profile
        .start_s()
        .filter(|_| is_found_by_pedal(scenario, log))?;
    let Ok(pedal) = Sampled::of(log, PEDAL) else {
        return Some(Vec::from_iter(
            pedal_onsets_s(log).iter().map(|onset_s| onset_s - start_s),
        ));
    };
    let later_s = rises_s(steps(profile, duration_s), 0.0)
        .into_iter()
        .skip(1)
        .map(|time_s| time_s - SHIFT_STEP_S);
    let staged_s = Vec::from_iter([start_s].into_iter().chain(later_s));
    let level_bar = NEW_PEDAL_BAR.min(LEAST_PEDAL_SHARE * profile.peak());
    let shifts_s = pedal_onsets_s(log).into_iter().filter_map(|onset_s| {
        let shifts_s = staged_s.iter().map(|staged_s| onset_s - staged_s);
        shifts_s.min_by_key(|&shift_s| mismatch(&pedal, profile, level_bar, shift_s, duration_s))
    });
    Some(shifts_s.collect())
}

fn by_accelerator(scenario: &Scenario, log: &Trace) -> Option<Vec<f64>> {
    let (profile, duration_s) = (&scenario.driver.accelerator_percent, scenario.duration_s);
    let (pedal, level) = (
        Sampled::of(log, "accelerator_percent").ok()?,
        LEAST_PEDAL_SHARE * profile.peak(),
    );
    // Just below the level that a log must reach, so that one which only just does is found.
    let level = 0.99 * level;
    let staged_s = *rises_s(steps(profile, duration_s), level).first()?;
    let rises_s = rises_s(pedal.since(pedal.start_s), level);
    let mut shifts_s = Vec::from_iter(rises_s.iter().map(|rise_s| rise_s - staged_s));
    shifts_s.sort_by_cached_key(|&shift_s| mismatch(&pedal, profile, level, shift_s, duration_s));
    (!shifts_s.is_empty()).then_some(shifts_s)
}

fn by_fault(scenario: &Scenario, log: &Trace) -> Option<Vec<f64>> {
    let mut timed =
        (scenario.fault.iter()).filter(|fault| fault.when.is_empty() && fault.at_s > 0.0);
    timed.find_map(|fault| {
        let any = || {
            log.column(Fault::ANY_COLUMN)
                .filter(|_| scenario.fault.len() == 1)
        };
        let flags = log
            .column("time_s")?
            .zip(log.column(&fault.column()).or_else(any)?);
        let starts_s = rises_s(flags.map(<[f64; 2]>::from), 0.5);
        (!starts_s.is_empty())
            .then(|| Vec::from_iter(starts_s.iter().map(|start_s| start_s - fault.at_s)))
    })
}

/// Each time that the car passes the origin, where it starts in a run.
fn by_path(scenario: &Scenario, log: &Trace) -> Option<Vec<f64>> {
    scenario.driver.path.as_ref()?;
    let away_m = log
        .column("x_m")?
        .zip(log.column("y_m")?)
        .map(|(x, y)| libm::hypot(x, y));
    let rows = Vec::from_iter(log.column("time_s")?.zip(away_m));
    let passes = rows.split(|&(_, away_m)| away_m > PATH_START_M);
    let nearest = passes.filter_map(|pass| pass.iter().min_by(|a, b| a.1.total_cmp(&b.1)));
    Some(Vec::from_iter(nearest.map(|&(time_s, _)| time_s))).filter(|shifts_s| !shifts_s.is_empty())
}

/// What tells the end of a test.
struct Signals {
    speed_mps: Sampled,
    /// The controls that only the scenario's profiles move, each with the change that is a new action.
    controls: Vec<(Sampled, f64)>,
}

impl Signals {
    fn of(scenario: &Scenario, log: &Trace) -> Option<Self> {
        let driver = &scenario.driver;
        let controls = [
            (
                "steering_wheel_deg",
                NEW_STEERING_DEG,
                driver.correct_steering || driver.path.is_some(),
            ),
            ("master_pressure_bar", NEW_PEDAL_BAR, driver.works_pedals()),
        ];
        let is_all_staged = driver.optional.is_empty() && scenario.step.is_empty();
        let controls = (controls
            .into_iter()
            .filter(|&(.., is_free)| !is_free && is_all_staged))
        .filter_map(|(name, change, _)| Some((Sampled::of(log, name).ok()?, change)));
        Some(Self {
            speed_mps: Sampled::of(log, "speed_mps").ok()?,
            controls: controls.collect(),
        })
    }

    /// The log's time at which a run of the scenario would end, or the driver goes on to something else.
    fn end_s(&self, scenario: &Scenario, shift_s: f64) -> f64 {
        let (driver, speed_mps) = (&scenario.driver, &self.speed_mps);
        let braking_s = (driver
            .brake_start_s()
            .or(driver.works_pedals().then_some(0.0)))
        .filter(|_| scenario.stop_at_rest);
        let rest_s = braking_s.and_then(|braking_s| {
            let moving_s = speed_mps.rises_to(UNDER_WAY_MPS, shift_s)?;
            Some(speed_mps.falls_to(0.0, moving_s.max(shift_s + braking_s))? + SETTLING_S)
        });
        let end_s = rest_s.unwrap_or(speed_mps.end_s());
        if ends_at_rest(scenario) {
            return end_s;
        }
        let end_s = end_s.min(shift_s + scenario.duration_s);
        let Some(due_s) = response_end_s(scenario).map(|due_s| shift_s + due_s) else {
            return end_s;
        };
        let new_actions_s = self.controls.iter().filter_map(|(control, change)| {
            let moved = |[_, value]: &[f64; 2]| (value - control.at(due_s)).abs();
            let [clear_s, _] = control
                .since(due_s)
                .find(|sample| moved(sample) > *change)?;
            let foot = control
                .between(due_s, clear_s)
                .rfind(|sample| moved(sample) < FOOT_SHARE * change);
            Some(foot.map_or(due_s, |[foot_s, _]| (foot_s - MARGIN_S).max(due_s)))
        });
        new_actions_s.fold(end_s, f64::min)
    }
}

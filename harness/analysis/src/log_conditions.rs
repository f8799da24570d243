//! Finds in a measured log the test that a scenario describes, and tells what the log does not show
//! of it: its starting speed, manoeuvre, surfaces and end. The tolerances are ours.

mod alignment;
mod axes;
mod grip;
mod inputs;
mod profile_match;

use brakebench_logs::{Sampled, Trace};
use brakebench_reports::SkippedCheck;
use brakebench_scenarios::{Check, DriverInput, Fault, Loaded, Scenario};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec;
use brakebench_sim::judge::braking::pedal_onset_s;
use brakebench_sim::judge::{Columns, UNDER_WAY_MPS};
use brakebench_sim::run::{Event, Events, Run, Unmet, mark_steps};
use brakebench_text::quantity;

pub use alignment::is_found_by_pedal;
pub use axes::align_heading;

pub const PEDAL: &str = "master_pressure_bar";

/// The starting speed may be off by the larger of these.
const SPEED_TOLERANCE_KPH: f64 = 3.0;
const SPEED_TOLERANCE_SHARE: f64 = 0.05;
/// A spin shows within this time of the last input; FMVSS 126 looks 1.75 s after the steering.
const RESPONSE_S: f64 = 2.0;
/// A log may end this much before that.
const END_TOLERANCE_S: f64 = 0.25;

/// The part of a log that is judged.
pub struct LoggedTest {
    /// Its rows.
    pub trace: Trace,
    /// Its first and last time in the log, if an input told where the manoeuvre is. The rows are then
    /// on the scenario's clock; otherwise they are the whole log.
    pub span_s: Option<[f64; 2]>,
    /// When the stop begins, on the clock of the rows.
    pub brake_start_s: Option<f64>,
    /// What it does not show of the scenario.
    pub unmet: Vec<Unmet>,
}

/// The first likely part of `log` that shows the whole scenario, or else the one that lacks least.
/// The checks have no say in the choice.
pub fn find_test(loaded: &Loaded, log: &Trace) -> LoggedTest {
    let scenario = &loaded.scenario;
    let staged_kph = states_speed(loaded).then(|| speed_at_first_action_kph(scenario));
    let examine = |trace: Trace, span_s: Option<[f64; 2]>, brake_start_s: Option<f64>| {
        // Where nothing tells the time, the driver is taken to act at the first row.
        let zero_s = span_s.map_or(-first_action_s(scenario), |_| 0.0);
        let (trace, has_last_end) = mark_steps(scenario, trace);
        let unended =
            (!has_last_end).then(|| watched(scenario, &trace).unended_step("the log was over"));
        let others = unmet(scenario, &trace, zero_s, staged_kph);
        LoggedTest {
            unmet: unended.flatten().into_iter().chain(others).collect(),
            brake_start_s: brake_start_s.or_else(|| pedal_onset_s(&trace).ok()),
            trace,
            span_s,
        }
    };
    let brake_start_s =
        (scenario.driver.brake_bar.start_s()).filter(|_| is_found_by_pedal(scenario, log));
    let mut best: Option<LoggedTest> = None;
    for (mut trace, span_s) in alignment::likely_parts(scenario, log) {
        axes::move_to_road(&mut trace, scenario);
        let test = examine(trace, Some(span_s), brake_start_s);
        if test.unmet.is_empty() {
            return test;
        }
        best = (best.filter(|best| best.unmet.len() <= test.unmet.len())).or(Some(test));
    }
    best.unwrap_or_else(|| {
        let mut trace = log.clone();
        // A check on the heading itself means the heading as it was logged.
        let is_heading = |check: &Check| {
            check
                .watched()
                .is_some_and(|(_, watched)| watched.as_signal() == Some("yaw_deg"))
        };
        if !scenario.check.iter().any(is_heading) {
            align_heading(&mut trace, scenario);
        }
        examine(trace, None, None)
    })
}

/// `zero_s` is the log's time at the scenario's time 0.
fn unmet(scenario: &Scenario, log: &Trace, zero_s: f64, staged_kph: Option<f64>) -> Vec<Unmet> {
    let Ok(speed_mps) = Sampled::of(log, "speed_mps") else {
        let cause = "the log has no `speed_mps`, so it cannot show the starting speed";
        return Vec::from_iter(staged_kph.map(|_| Unmet::new(Event::StartingSpeed, cause)));
    };
    let start_s = zero_s + first_action_s(scenario);
    let mut all = Vec::from_iter(starting_speed(&speed_mps, start_s, staged_kph));
    all.extend(inputs::unmet(scenario, log, &speed_mps, zero_s));
    all.extend(faults(scenario, log));
    for unmet in as_in_a_run(scenario, log) {
        if all.iter().all(|known| known.event != unmet.event) {
            all.push(unmet);
        }
    }
    all.extend(grip::unmet(scenario, log, &speed_mps, start_s));
    all.extend(end(scenario, &speed_mps, zero_s));
    all
}

/// What the scenario stages that no signal of `log` can confirm.
pub fn unconfirmed(scenario: &Scenario, log: &Trace) -> Vec<SkippedCheck> {
    let driver = &scenario.driver;
    let with_signal = [
        DriverInput::BRAKE,
        DriverInput::STEERING,
        DriverInput::ACCELERATOR,
    ];
    let torques = (driver.controls())
        .filter(|(input, profile)| !with_signal.contains(input) && !profile.is_zero());
    let ignition = (!driver.ignition_off_s.0.is_empty()).then_some(DriverInput::IGNITION);
    let inputs = torques.map(|(input, _)| input).chain(ignition);
    let inputs = inputs.map(|input| {
        let name = format!("driver.{}", input.key());
        (name, "a log cannot show that this took place")
    });
    let steps = scenario.step.first().map(|_| {
        let reason = "a log is held to the end of each step, but not to what the driver does in it";
        ("step".into(), reason)
    });
    let pedal = (!driver.brake_bar.is_zero() && log.column_index(PEDAL).is_none()).then(|| {
        let reason =
            "the log has no pedal signal, so only the deceleration shows how hard it was pressed";
        (format!("driver.{}", DriverInput::BRAKE.key()), reason)
    });
    Vec::from_iter(
        inputs
            .chain(pedal)
            .chain(steps)
            .map(|(name, reason)| SkippedCheck {
                name,
                requirement: None,
                reason: reason.into(),
            }),
    )
}

/// A file of checks alone says nothing of the speed, although the key has a default.
fn states_speed(loaded: &Loaded) -> bool {
    let driver = &loaded.scenario.driver;
    loaded.origin("driver.speed_kph").is_some()
        || driver.controls().any(|(_, profile)| !profile.is_zero())
        || driver.works_pedals()
        || driver.path.is_some()
}

fn first_action_s(scenario: &Scenario) -> f64 {
    let driver = &scenario.driver;
    let controls = driver
        .controls()
        .filter_map(|(_, profile)| profile.start_s());
    let first_s = controls.chain(driver.works_pedals().then_some(0.0));
    (first_s.reduce(f64::min).unwrap_or(0.0)).min(scenario.duration_s)
}

/// The speed at the first action, to which the car has coasted or been held.
fn speed_at_first_action_kph(scenario: &Scenario) -> f64 {
    let run_up = Scenario {
        duration_s: first_action_s(scenario),
        ..scenario.clone()
    };
    let trace = exec::run_one(&OpenLoop, &Run::traced(run_up)).trace;
    let last_mps = trace.and_then(|trace| trace.column("speed_mps")?.next_back());
    last_mps.map_or(scenario.driver.speed_kph.abs(), |speed| speed * 3.6)
}

/// Whether the scenario lasts until the car stands, and not for a set time.
fn ends_at_rest(scenario: &Scenario) -> bool {
    scenario.stop_at_rest && scenario.driver.is_braking(scenario.duration_s)
}

/// When the car's response to the last input that is not optional is over, on the scenario's clock.
fn response_end_s(scenario: &Scenario) -> Option<f64> {
    let driver = &scenario.driver;
    let settled_s = (driver.controls().chain(driver.speeds()))
        .filter(|(input, profile)| !driver.optional.contains(input) && !profile.is_zero())
        .map(|(_, profile)| profile.settled_s())
        .reduce(f64::max)?;
    Some((settled_s + RESPONSE_S).min(scenario.duration_s))
}

fn starting_speed(speed_mps: &Sampled, start_s: f64, staged_kph: Option<f64>) -> Option<Unmet> {
    let cause = if let Some(staged_kph) = staged_kph {
        let logged_kph = 3.6 * speed_mps.at(start_s).abs();
        let tolerance_kph = SPEED_TOLERANCE_KPH.max(SPEED_TOLERANCE_SHARE * staged_kph);
        ((logged_kph - staged_kph).abs() > tolerance_kph).then(|| {
            format!(
                "the manoeuvre starts at {logged_kph:.1} km/h in the log, and at \
                 {staged_kph:.1} ± {tolerance_kph:.1} km/h in the scenario; set \
                 `driver.speed_kph` to judge a test at another speed"
            )
        })
    } else {
        (speed_mps.peak(speed_mps.start_s, f64::INFINITY) < UNDER_WAY_MPS).then(|| {
            "the car never moves in the log; set `driver.speed_kph = 0` if that is intended".into()
        })
    };
    Some(Unmet::new(Event::StartingSpeed, cause?))
}

fn faults(scenario: &Scenario, log: &Trace) -> impl Iterator<Item = Unmet> {
    let is_shown = |name: &str| Some(log.column(name)?.any(|flag| flag > 0.5));
    let required = scenario.fault.iter().filter(|fault| !fault.optional);
    required.filter_map(move |fault| {
        let (name, column) = (&fault.name, fault.column());
        let cause = match is_shown(&column).or_else(|| is_shown(Fault::ANY_COLUMN)) {
            Some(true) => return None,
            Some(false) => format!("the fault `{name}` is never active during the test in the log"),
            None => format!("the log has no `{column}`, so it cannot show the fault `{name}`"),
        };
        Some(Unmet::new(Event::Fault(name.clone()), cause))
    })
}

/// The patches, bumps, path and whatever else a simulated run is held to.
fn as_in_a_run(scenario: &Scenario, log: &Trace) -> Vec<Unmet> {
    let road = &scenario.road;
    let patches = (road.patch.iter().filter(|patch| !patch.optional))
        .map(|patch| (Event::Patch(patch.name.clone()), patch.y_m));
    let bumps = (road.relief.bump.iter().filter(|bump| !bump.optional))
        .map(|bump| (Event::Bump(bump.name.clone()), bump.y_m));
    let lacks = |name| log.column_index(name).is_none();
    let mut places = patches.chain(bumps);
    if let Some((event, _)) = places.find(|(_, y_m)| lacks("x_m") || y_m.is_some() && lacks("y_m"))
    {
        let cause = "the road has a patch or bump, so the log needs `x_m` and `y_m` on that road";
        return vec![Unmet::new(event, cause)];
    }
    // How long a log must last is a condition of its own.
    let mut unseen = watched(scenario, log).unmet(f64::INFINITY);
    for Unmet { event, cause } in &mut unseen {
        if matches!(event, Event::Patch(_) | Event::PatchEnd(_) | Event::Bump(_)) {
            *cause += &format!("; {}", axes::ORIGIN_REMEDY);
        }
    }
    unseen
}

fn watched<'a>(scenario: &'a Scenario, log: &Trace) -> Events<'a> {
    let mut events = Events::new(scenario, Columns::of(log));
    log.rows().for_each(|row| events.observe(&row));
    events
}

fn end(scenario: &Scenario, speed_mps: &Sampled, zero_s: f64) -> Option<Unmet> {
    let end_s = speed_mps.end_s();
    let moving_s = speed_mps.rises_to(UNDER_WAY_MPS, zero_s + first_action_s(scenario));
    let stops = moving_s.is_some_and(|from_s| speed_mps.falls_to(0.0, from_s).is_some());
    let cause = if ends_at_rest(scenario) {
        let left_kph = 3.6 * speed_mps.at(end_s);
        (moving_s.is_some() && !stops)
            .then(|| format!("the log ends at {left_kph:.1} km/h, before the car has stopped"))
    } else {
        let due_s = zero_s + response_end_s(scenario)?;
        let is_over = stops && scenario.stop_at_rest && scenario.driver.brake_start_s().is_some();
        (!is_over && end_s < due_s - END_TOLERANCE_S).then(|| {
            let missing = quantity(due_s - end_s, "s");
            format!("the log ends {missing} before the car's response to the manoeuvre does")
        })
    };
    Some(Unmet::new(Event::End, cause?))
}

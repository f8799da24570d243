//! Whether a measured log shows the test that a scenario describes: its starting speed, manoeuvre,
//! surfaces and end. The tolerances are ours.

mod likeness;

use brakebench_logs::{Sampled, Trace};
use brakebench_plant::GRAVITY_MPS2;
use brakebench_reports::SkippedCheck;
use brakebench_scenarios::{DriverInput, Fault, Loaded, Profile, Scenario};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec;
use brakebench_sim::judge::Columns;
use brakebench_sim::judge::braking::pedal_onset_s;
use brakebench_sim::run::{Event, Events, Run, Unmet};
use brakebench_text::quantity;

use likeness::{SHIFT_STEP_S, best_fit};

/// The starting speed may be off by the larger of these.
const SPEED_TOLERANCE_KPH: f64 = 3.0;
const SPEED_TOLERANCE_SHARE: f64 = 0.05;
/// A pedal must reach this share of the scenario's. Drivers' full pedals differ widely.
const LEAST_PEDAL_SHARE: f64 = 0.5;
/// The rms difference from a steering or speed profile, as a share of the profile's rms.
const SHAPE_TOLERANCE_SHARE: f64 = 0.2;
/// A profile is compared from this long before it moves to this long after it has settled.
const SHAPE_MARGIN_S: f64 = 0.5;
/// A spin shows within this time of the last input; FMVSS 126 looks 1.75 s after the steering.
const RESPONSE_S: f64 = 2.0;
/// Light loads raise a tyre's friction, and drag and sensor errors add to it.
const GRIP_TOLERANCE_SHARE: f64 = 0.15;
const GRIP_TOLERANCE_MPS2: f64 = 0.5;
const GRIP_WINDOW_S: f64 = 0.5;
/// Slower than this, a car has not been driven.
const MOVING_MPS: f64 = 0.5;

/// What `log` does not show of the scenario.
pub fn unmet(loaded: &Loaded, log: &Trace) -> Vec<Unmet> {
    let scenario = &loaded.scenario;
    let Ok(speed_mps) = Sampled::of(log, "speed_mps") else {
        let cause = "the log has no `speed_mps`, so it cannot show the starting speed";
        let unmet = Unmet::new(Event::StartingSpeed, cause);
        return Vec::from_iter(states_speed(loaded).then_some(unmet));
    };
    let test = Test {
        scenario,
        log,
        speed_mps,
    };
    let (shift_s, mut unmet) = test.manoeuvre();
    let start_s = shift_s + first_action_s(scenario);
    let mut all = Vec::from_iter(test.starting_speed(start_s, states_speed(loaded)));
    all.append(&mut unmet);
    all.extend(test.faults().chain(test.road()));
    all.extend(test.grip(start_s).into_iter().chain(test.end(shift_s)));
    all
}

/// What the scenario stages that no signal of a log can confirm.
pub fn unconfirmed(scenario: &Scenario) -> Vec<SkippedCheck> {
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
    Vec::from_iter(inputs.map(|input| SkippedCheck {
        name: format!("driver.{}", input.key()),
        requirement: None,
        reason: "a log cannot show that this took place".into(),
    }))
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

/// That a log shows an input, with the log's time at the scenario's time 0 if the input tells it;
/// or else what the log shows instead.
type Shown = Result<Option<f64>, String>;

struct Test<'a> {
    scenario: &'a Scenario,
    log: &'a Trace,
    speed_mps: Sampled,
}

impl Test<'_> {
    /// The log's time at the scenario's time 0, and the inputs that the log does not show.
    fn manoeuvre(&self) -> (f64, Vec<Unmet>) {
        let driver = &self.scenario.driver;
        let steering = Some(&driver.steering_wheel_deg).filter(|_| !driver.correct_steering);
        let speed_kph = (driver.target_speed_kph.as_ref()).filter(|_| driver.lead.is_none());
        let task = |is_set: bool, signal| is_set.then(|| self.signal(signal).map(|_| None));
        let brake = self.brake();
        let braked_shift_s = brake.clone().and_then(|found| found.ok()?);
        let steered = |profile| self.shape(profile, "steering_wheel_deg", 1.0, braked_shift_s);
        // The first that gives a time decides it.
        let found = [
            (DriverInput::BRAKE, brake),
            (DriverInput::STEERING, steering.and_then(steered)),
            (DriverInput::ACCELERATOR, self.accelerator()),
            (
                DriverInput::TARGET_SPEED,
                speed_kph.and_then(|profile| self.shape(profile, "speed_mps", 3.6, None)),
            ),
            (DriverInput::LEAD, task(driver.lead.is_some(), "gap_m")),
            (
                DriverInput::PATH,
                task(driver.path.is_some(), "path_error_m"),
            ),
        ];
        let (mut shift_s, mut unmet) = (None, Vec::new());
        for (input, result) in found {
            match result {
                Some(Ok(own_s)) => shift_s = shift_s.or(own_s),
                Some(Err(cause)) if !driver.optional.contains(&input) => {
                    unmet.push(Unmet::new(Event::Input(input), cause));
                }
                _ => {}
            }
        }
        let unaligned_s = self.speed_mps.start_s - first_action_s(self.scenario);
        (shift_s.unwrap_or(unaligned_s), unmet)
    }

    fn signal(&self, name: &str) -> Result<Sampled, String> {
        Sampled::of(self.log, name)
            .map_err(|cause| format!("the log cannot show the manoeuvre: {cause}"))
    }

    /// The signal of a pedal, if it goes down far enough.
    fn pedal(&self, profile: &Profile, name: &str, unit: &str) -> Result<Sampled, String> {
        let pedal = self.signal(name)?;
        let peak = pedal.peak(pedal.start_s, f64::INFINITY);
        if peak >= LEAST_PEDAL_SHARE * profile.peak() {
            return Ok(pedal);
        }
        let [peak, staged] = [peak, profile.peak()].map(|value| quantity(value, unit));
        Err(format!(
            "`{name}` reaches only {peak} in the log, and {staged} in the scenario"
        ))
    }

    fn brake(&self) -> Option<Shown> {
        let profile = &self.scenario.driver.brake_bar;
        let start_s = profile.start_s()?;
        let pedal = self.pedal(profile, "master_pressure_bar", "bar");
        Some(pedal.map(|_| Some(pedal_onset_s(self.log).ok()? - start_s)))
    }

    fn accelerator(&self) -> Option<Shown> {
        let profile = &self.scenario.driver.accelerator_percent;
        let start_s = profile.start_s()?;
        let level = LEAST_PEDAL_SHARE * profile.peak();
        let mut times_s = (0..).map(|step| start_s + f64::from(step) * SHIFT_STEP_S);
        let staged_s =
            times_s.find(|&at_s| profile.at(at_s) >= level || at_s > profile.settled_s())?;
        let pedal = self.pedal(profile, "accelerator_percent", "%");
        Some(pedal.map(|pedal| Some(pedal.rises_to(level, pedal.start_s)? - staged_s)))
    }

    /// The shift at which the signal `name`, times `scale`, follows `profile`. What the scenario
    /// does during a stop must be done during the log's stop, whose shift is `braked_shift_s`.
    fn shape(
        &self,
        profile: &Profile,
        name: &str,
        scale: f64,
        braked_shift_s: Option<f64>,
    ) -> Option<Shown> {
        let (start_s, settled_s) = (profile.start_s()?, profile.settled_s());
        let (log_start_s, log_end_s) = (self.speed_mps.start_s, self.speed_mps.end_s());
        let stop = (self.scenario.driver.brake_bar.start_s().zip(braked_shift_s))
            .filter(|&(brake_s, _)| settled_s > brake_s || profile.at(brake_s) != 0.0);
        let ([from_s, to_s], shifts_s) = match stop {
            None => (
                [start_s - SHAPE_MARGIN_S, settled_s + SHAPE_MARGIN_S],
                [log_start_s - start_s, log_end_s - start_s],
            ),
            Some((brake_s, shift_s)) => {
                let rest_s = self.speed_mps.falls_to(0.0, brake_s + shift_s);
                (
                    [brake_s, rest_s.unwrap_or(log_end_s) - shift_s],
                    [shift_s - SHAPE_MARGIN_S, shift_s + SHAPE_MARGIN_S],
                )
            }
        };
        let window_s = [from_s.max(0.0), to_s.min(self.scenario.duration_s)];
        Some(self.signal(name).and_then(|signal| {
            let signal = signal.map(|value| value * scale);
            let fit = best_fit(&signal, |time_s| profile.at(time_s), window_s, shifts_s);
            if fit.error_share > SHAPE_TOLERANCE_SHARE {
                let [found, most] =
                    [fit.error_share, SHAPE_TOLERANCE_SHARE].map(|share| 100.0 * share);
                return Err(format!(
                    "`{name}` differs from the scenario's by {found:.0} % rms at best, and at \
                     most {most:.0} % is accepted"
                ));
            }
            Ok(profile.last_change_s().map(|_| fit.shift_s))
        }))
    }

    fn starting_speed(&self, start_s: f64, is_stated: bool) -> Option<Unmet> {
        let cause = if is_stated {
            let logged_kph = 3.6 * self.speed_mps.at(start_s).abs();
            let staged_kph = speed_at_first_action_kph(self.scenario);
            let tolerance_kph = SPEED_TOLERANCE_KPH.max(SPEED_TOLERANCE_SHARE * staged_kph);
            ((logged_kph - staged_kph).abs() > tolerance_kph).then(|| {
                format!(
                    "the manoeuvre starts at {logged_kph:.1} km/h in the log, and at \
                     {staged_kph:.1} ± {tolerance_kph:.1} km/h in the scenario; set \
                     `driver.speed_kph` to judge a test at another speed"
                )
            })
        } else {
            let top_mps = self.speed_mps.peak(self.speed_mps.start_s, f64::INFINITY);
            (top_mps < MOVING_MPS).then(|| {
                "the car never moves in the log; set `driver.speed_kph = 0` if that is intended"
                    .into()
            })
        };
        Some(Unmet::new(Event::StartingSpeed, cause?))
    }

    fn faults(&self) -> impl Iterator<Item = Unmet> {
        let is_shown = |name: &str| Some(self.log.column(name)?.any(|flag| flag > 0.5));
        let required = self.scenario.fault.iter().filter(|fault| !fault.optional);
        required.filter_map(move |fault| {
            let (name, column) = (&fault.name, fault.column());
            let cause = match is_shown(&column).or_else(|| is_shown(Fault::ANY_COLUMN)) {
                Some(true) => return None,
                Some(false) => format!("the fault `{name}` is never active in the log"),
                None => format!("the log has no `{column}`, so it cannot show the fault `{name}`"),
            };
            Some(Unmet::new(Event::Fault(name.clone()), cause))
        })
    }

    /// The patches, bumps and path, as for a simulated run.
    fn road(&self) -> Vec<Unmet> {
        let road = &self.scenario.road;
        let patches = (road.patch.iter().filter(|patch| !patch.optional))
            .map(|patch| (Event::Patch(patch.name.clone()), patch.y_m));
        let bumps = (road.relief.bump.iter().filter(|bump| !bump.optional))
            .map(|bump| (Event::Bump(bump.name.clone()), bump.y_m));
        let lacks = |name| self.log.column_index(name).is_none();
        let mut places = patches.chain(bumps);
        if let Some((event, _)) =
            places.find(|(_, y_m)| lacks("x_m") || y_m.is_some() && lacks("y_m"))
        {
            let cause =
                "the road has a patch or bump, so the log needs `x_m` and `y_m` on that road";
            return vec![Unmet::new(event, cause)];
        }
        let columns = Columns {
            names: self.log.columns(),
            period_us: 1,
        };
        let mut events = Events::new(self.scenario, columns);
        self.log.rows().for_each(|row| events.observe(row));
        let mut unseen = events.unseen();
        unseen.retain(|unmet| !matches!(unmet.event, Event::Fault(_)));
        unseen
    }

    /// A log of a better road than the scenario's would pass for that alone.
    fn grip(&self, start_s: f64) -> Option<Unmet> {
        let road = &self.scenario.road;
        let surfaces = (road.patch.iter().map(|patch| &patch.surface)).chain([&road.surface]);
        let frictions = surfaces.map(|surface| Some(surface.values.mu? + surface.values.plough));
        let mu = frictions
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .reduce(f64::max)?;
        let car = self.scenario.car(self.scenario.step_ms / 1e3);
        let speed_mps = self.speed_mps.peak(start_s, f64::INFINITY);
        let most_mps2 = GRAVITY_MPS2
            * (mu * (1.0 + GRIP_TOLERANCE_SHARE) + road.grade_percent.abs() / 100.0)
            + car.drag_n_per_mps2() * speed_mps * speed_mps / car.vehicle.mass_kg
            + GRIP_TOLERANCE_MPS2;

        let mean = |signal: Sampled| signal.moving_average(GRIP_WINDOW_S);
        let along = mean(self.speed_mps.derivative());
        let across = Sampled::of(self.log, "ay_mps2").map_or(along.map(|_| 0.0), mean);
        // In a slide both show the same force, so their resultant would count it twice.
        let until_s = along.end_s() - GRIP_WINDOW_S / 2.0;
        let used_mps2 = along
            .peak(start_s, until_s)
            .max(across.peak(start_s, until_s));
        (used_mps2 > most_mps2).then(|| {
            let cause = format!(
                "the car reaches {:.2} g in the log, which the scenario's road of mu {mu} does \
                 not allow; set `road.mu` to the measured friction",
                used_mps2 / GRAVITY_MPS2
            );
            Unmet::new(Event::Surface, cause)
        })
    }

    fn end(&self, shift_s: f64) -> Option<Unmet> {
        let (scenario, driver) = (self.scenario, &self.scenario.driver);
        let (start_s, end_s) = (shift_s + first_action_s(scenario), self.speed_mps.end_s());
        let moving_s = self.speed_mps.rises_to(MOVING_MPS, start_s);
        let stops = moving_s.is_some_and(|from_s| self.speed_mps.falls_to(0.0, from_s).is_some());
        let cause = if scenario.stop_at_rest && driver.is_braking(scenario.duration_s) {
            let left_kph = 3.6 * self.speed_mps.at(end_s);
            (moving_s.is_some() && !stops)
                .then(|| format!("the log ends at {left_kph:.1} km/h, before the car has stopped"))
        } else {
            let inputs = driver.controls().chain(driver.speeds());
            let staged = inputs.filter(|(input, _)| !driver.optional.contains(input));
            let settled_s = (staged.filter(|(_, profile)| !profile.is_zero()))
                .map(|(_, profile)| profile.settled_s())
                .reduce(f64::max)?;
            let due_s = shift_s + (settled_s + RESPONSE_S).min(scenario.duration_s);
            let is_over = stops && scenario.stop_at_rest && driver.brake_start_s().is_some();
            (!is_over && end_s < due_s - SHAPE_MARGIN_S / 2.0).then(|| {
                let missing = quantity(due_s - end_s, "s");
                format!("the log ends {missing} before the car's response to the manoeuvre does")
            })
        };
        Some(Unmet::new(Event::End, cause?))
    }
}

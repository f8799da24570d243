//! Whether a log shows the driver's inputs.

use brakebench_logs::{Sampled, Trace};
use brakebench_scenarios::{Driver, DriverInput, Profile, Scenario};
use brakebench_sim::run::{Event, Unmet};
use brakebench_text::quantity;

use super::PEDAL;
use super::grip::{least_deceleration_mps2, locking_bar};
use super::profile_match::{MARGIN_S, TOLERANCE_SHARE, matches, matches_anywhere};

/// Ours: a pedal must reach this share of the scenario's. Drivers' full pedals differ widely.
pub const LEAST_PEDAL_SHARE: f64 = 0.5;
/// Ours: so many times the pressure that locks every wheel is as good as any more.
const LOCKING_MARGIN: f64 = 1.2;

/// A profile that a logged signal must follow.
pub struct Followed<'a> {
    input: DriverInput,
    pub profile: &'a Profile,
    name: &'static str,
    /// From the signal's unit to the profile's.
    scale: f64,
}

impl<'a> Followed<'a> {
    pub fn steering(driver: &'a Driver) -> Option<Self> {
        let profile = &driver.steering_wheel_deg;
        (!driver.correct_steering && !profile.is_zero()).then_some(Self {
            input: DriverInput::STEERING,
            profile,
            name: "steering_wheel_deg",
            scale: 1.0,
        })
    }

    pub fn target_speed(driver: &'a Driver) -> Option<Self> {
        let profile = driver.target_speed_kph.as_ref()?;
        (driver.lead.is_none() && !profile.is_zero()).then_some(Self {
            input: DriverInput::TARGET_SPEED,
            profile,
            name: "speed_mps",
            scale: 3.6,
        })
    }

    /// The signal, in the profile's unit.
    pub fn signal(&self, log: &Trace) -> Result<Sampled, String> {
        Ok(signal(log, self.name)?.map(|value| value * self.scale))
    }

    /// What the scenario does during a stop must be done during the log's stop.
    fn check(
        &self,
        scenario: &Scenario,
        log: &Trace,
        speed_mps: &Sampled,
        zero_s: f64,
    ) -> Result<(), String> {
        let (signal, profile) = (self.signal(log)?, self.profile);
        let is_in_stop =
            |&brake_s: &f64| profile.settled_s() > brake_s || profile.at(brake_s) != 0.0;
        let found = match scenario.driver.brake_bar.start_s().filter(is_in_stop) {
            Some(brake_s) if brake_s > 0.0 => {
                let rest_s = speed_mps.falls_to(0.0, brake_s + zero_s);
                let to_s = (rest_s.unwrap_or(speed_mps.end_s()) - zero_s).min(scenario.duration_s);
                matches(
                    &signal,
                    profile,
                    [brake_s, to_s],
                    [zero_s - MARGIN_S, zero_s + MARGIN_S],
                )
            }
            _ => matches_anywhere(&signal, profile, scenario.duration_s),
        };
        let [least, most] = [found[0].error_share, TOLERANCE_SHARE].map(|share| 100.0 * share);
        match least <= most {
            true => Ok(()),
            false => Err(format!(
                "`{}` differs from the scenario's by {least:.0} % rms at best, and at most {most:.0} % is accepted",
                self.name
            )),
        }
    }
}

fn signal(log: &Trace, name: &str) -> Result<Sampled, String> {
    Sampled::of(log, name).map_err(|cause| format!("the log cannot show the manoeuvre: {cause}"))
}

fn check_pedal(log: &Trace, [name, unit]: [&str; 2], least: f64) -> Result<(), String> {
    let pedal = signal(log, name)?;
    let peak = pedal.peak(pedal.start_s, f64::INFINITY);
    if peak >= least {
        return Ok(());
    }
    let [peak, least] = [peak, least].map(|value| quantity(value, unit));
    Err(format!(
        "`{name}` reaches only {peak} in the log, and the scenario needs at least {least}"
    ))
}

/// Without a pedal signal, only the deceleration shows that the driver braked as hard as is staged.
fn check_deceleration(
    scenario: &Scenario,
    speed_mps: &Sampled,
    least_bar: f64,
) -> Result<(), String> {
    /// Ours: locked wheels reach this share of the road's friction.
    const LOCKED_SHARE: f64 = 0.7;
    const WINDOW_S: f64 = 0.5;
    let mps2 = speed_mps.derivative().moving_average(WINDOW_S);
    // The last of a logged speed drops to zero at once.
    let moving = mps2.zip(speed_mps, |mps2, mps| if mps > 2.0 { mps2 } else { 0.0 });
    let found_mps2 = -moving.extent(moving.start_s, f64::INFINITY)[0];
    let least_mps2 = LOCKED_SHARE * least_deceleration_mps2(scenario, least_bar);
    if found_mps2 >= least_mps2 {
        return Ok(());
    }
    let [found, least] = [found_mps2, least_mps2].map(|value| quantity(value, "m/s²"));
    Err(format!(
        "the log has no `{PEDAL}`, and the car slows at only {found}, where the scenario's pedal \
         gives at least {least}"
    ))
}

/// The inputs that `log` does not show. `zero_s` is its time at the scenario's time 0.
pub fn unmet(scenario: &Scenario, log: &Trace, speed_mps: &Sampled, zero_s: f64) -> Vec<Unmet> {
    let driver = &scenario.driver;
    let least =
        |profile: &Profile| (!profile.is_zero()).then(|| LEAST_PEDAL_SHARE * profile.peak());
    let brake = least(&driver.brake_bar).map(|least_bar| {
        let enough_bar = locking_bar(scenario).map_or(least_bar, |bar| LOCKING_MARGIN * bar);
        let checked = match log.column_index(PEDAL) {
            Some(_) => check_pedal(log, [PEDAL, "bar"], least_bar.min(enough_bar)),
            None => check_deceleration(scenario, speed_mps, least_bar),
        };
        (DriverInput::BRAKE, checked)
    });
    let accelerator = least(&driver.accelerator_percent).map(|least| {
        (
            DriverInput::ACCELERATOR,
            check_pedal(log, ["accelerator_percent", "%"], least),
        )
    });
    let followed = |each: Followed<'_>| (each.input, each.check(scenario, log, speed_mps, zero_s));
    let task = |input, name| (input, signal(log, name).map(drop));
    let results = [
        brake,
        Followed::steering(driver).map(followed),
        accelerator,
        Followed::target_speed(driver).map(followed),
        driver
            .lead
            .as_ref()
            .map(|_| task(DriverInput::LEAD, "gap_m")),
        driver
            .path
            .as_ref()
            .map(|_| task(DriverInput::PATH, "path_error_m")),
    ];
    let required = results
        .into_iter()
        .flatten()
        .filter(|(input, _)| !driver.optional.contains(input));
    Vec::from_iter(
        required.filter_map(|(input, result)| Some(Unmet::new(Event::Input(input), result.err()?))),
    )
}

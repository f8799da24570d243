//! Tests each column's sign and unit by the others. Speed comes first, and all else follows from it.
//! The tolerances are ours, and allow for a car that is not the one given.

use std::ops::RangeInclusive;

use brakebench_logs::{Sampled, Unit};
use brakebench_plant::{GRAVITY_MPS2, Vehicle};
use brakebench_text::with_digits;

use super::names::{AX, AY, OTHERS, PEDAL, SPEED, STEERING, WHEEL_SPEEDS, YAW_RATE};
use super::names::{spin_factor, stated_factor};
use super::relation::{Expected, Relation};
use super::{Candidate, Entry};

const SPEED_UNITS: [&str; 3] = ["m/s", "km/h", "mph"];
/// No car on a test track is this fast in m/s.
const FASTEST_MPS: f64 = 90.0;
/// Tells one wheel radius from another.
const EXACT: RangeInclusive<f64> = 0.97..=1.03;
const MOVING_MPS: f64 = 3.0;
/// Beyond this lateral acceleration, tyres are not linear.
const LINEAR_MPS2: RangeInclusive<f64> = -4.0..=4.0;
/// Beyond this acceleration, wheels may slip: under ABS on ice, the car slows at under 1 m/s².
const ROLLING_MPS2: RangeInclusive<f64> = -0.6..=2.0;
/// Of a usual car: 2° of the road wheels for each g.
const UNDERSTEER_RAD_PER_MPS2: f64 = 0.0036;
const COASTING_MPS2: f64 = 0.3;

/// How one signal is tested.
struct Test<'a> {
    signal: &'static str,
    /// Those that it may turn out to have.
    units: &'a [&'static str],
    /// What is expected over what is found.
    ratios: RangeInclusive<f64>,
    expected: Option<Expected<'a>>,
    /// Whether what is expected has a sign that is confirmed.
    has_sure_sign: bool,
}

/// An entry, and its values in the signal's unit if they follow what is expected.
type Finding = (Entry, Option<Sampled>);

fn factor_of(unit: &str, signal: &str) -> f64 {
    let unit = Unit::for_signal(unit, signal).ok();
    Unit::conversion(signal, "", unit, None).unwrap_or(1.0)
}

fn stated(candidate: &Candidate<'_>, car: &Vehicle) -> Option<f64> {
    let as_spin = |_| spin_factor(candidate.listed).map(|to_radps| to_radps * car.wheel_radius_m);
    stated_factor(candidate.signal, candidate.listed).unwrap_or_else(as_spin)
}

fn entry(signal: &'static str, candidate: Option<&Candidate<'_>>, remark: &str) -> Entry {
    Entry {
        signal,
        column: candidate.map(|candidate| candidate.listed.column.clone()),
        unit: None,
        scale: None,
        is_negated: false,
        ratio: None,
        is_confirmed: false,
        remark: remark.into(),
    }
}

impl Test<'_> {
    fn of(&self, candidate: &Candidate<'_>, car: &Vehicle) -> Finding {
        let (signal, stated) = (self.signal, stated(candidate, car));
        let mut entry = entry(signal, Some(candidate), "");
        // A wheel's angular speed needs the rolling radius.
        if stated_factor(signal, candidate.listed).is_err() {
            (entry.unit, entry.scale) = (Some(SPEED_UNITS[0]), stated);
        }
        let unitless = if stated.is_none() {
            ", and its unit is unknown"
        } else {
            ""
        };
        let Some((expected, means)) = self.expected.as_ref().zip(candidate.means.as_ref()) else {
            entry.remark = format!("the log has nothing to compare it with{unitless}");
            return (entry, None);
        };
        let source = expected.source;
        let (factor, is_close) = match expected.relation_to(means) {
            Relation::Proportional { factor, is_close } => (factor, is_close),
            Relation::Unexcited => {
                entry.remark = format!("the driving shows too little of it in {source}{unitless}");
                return (entry, None);
            }
            Relation::Unrelated => {
                entry.remark = format!("it does not follow {source}{unitless}");
                return (entry, None);
            }
        };
        entry.is_negated = factor < 0.0;
        let fits = |by: &f64| self.ratios.contains(&(factor.abs() / by));
        let unit = (self.units.iter().copied()).find(|unit| fits(&factor_of(unit, signal)));
        entry.ratio = Some(
            factor.abs()
                / stated
                    .or(unit.map(|unit| factor_of(unit, signal)))
                    .unwrap_or(1.0),
        );
        entry.remark = match (stated, unit) {
            (Some(stated), _) if fits(&stated) => {
                entry.is_confirmed = true;
                format!("agrees with {source}")
            }
            (None, Some(unit)) => {
                (entry.unit, entry.is_confirmed) = (Some(unit), true);
                format!("agrees with {source}, from which its unit is taken")
            }
            (Some(_), Some(unit)) if is_close && entry.scale.is_none() => {
                entry.unit = Some(unit);
                format!("it agrees with {source} in this unit, and not in the file's")
            }
            _ => {
                // What has the wrong size may follow by chance, so its sign tells nothing.
                entry.is_negated = false;
                let scale = with_digits(factor / stated.unwrap_or(1.0), 2);
                format!("it follows {source}, with a `scale` of about {scale}")
            }
        };
        let is_never_negative = candidate
            .listed
            .range
            .is_some_and(|[least, _]| least >= 0.0);
        if entry.is_confirmed && is_never_negative && [YAW_RATE, AY, STEERING].contains(&signal) {
            entry.is_confirmed = false;
            entry.remark = "it is never negative, so its sign may be in another column".into();
        } else if entry.is_confirmed && !self.has_sure_sign {
            entry.is_confirmed = false;
            entry.remark = format!(
                "it {}, but nothing confirms which way is left",
                entry.remark
            );
        }
        let by = (entry.unit.filter(|_| entry.scale.is_none())).map(|unit| factor_of(unit, signal));
        let by = by.or(stated).filter(fits);
        (
            entry,
            by.map(|by| means.map(|value| value * by.copysign(factor))),
        )
    }

    /// The first candidate that is confirmed, or else that agrees, or else the first.
    fn best(&self, all: &[Candidate<'_>], car: &Vehicle) -> Finding {
        let own = all
            .iter()
            .filter(|candidate| candidate.signal == self.signal);
        let findings = own.map(|candidate| self.of(candidate, car));
        let best = findings.min_by_key(|(entry, values)| (!entry.is_confirmed, values.is_none()));
        best.unwrap_or_else(|| (entry(self.signal, None, "no column has such a name"), None))
    }
}

/// The first candidate for `signal` in m/s, if one that states no unit is in `unit`.
fn speed_mps(all: &[Candidate<'_>], signal: &str, unit: &str, car: &Vehicle) -> Option<Sampled> {
    let first = all.iter().find(|candidate| candidate.signal == signal)?;
    let factor = stated(first, car).unwrap_or_else(|| factor_of(unit, SPEED));
    Some(first.means.as_ref()?.map(|value| value * factor))
}

/// The four wheel speeds and the car's, each compared with the mean of the wheels.
fn speeds(all: &[Candidate<'_>], wheels_mps: Option<&Sampled>, car: &Vehicle) -> Vec<Entry> {
    let test = |signal| Test {
        signal,
        units: &SPEED_UNITS,
        ratios: 0.8..=1.25,
        expected: wheels_mps.map(|mps| Expected {
            values: mps.map(|mps| if mps > MOVING_MPS { mps } else { f64::NAN }),
            source: "the wheel speeds",
            least_spread: None,
            disturbance: None,
        }),
        has_sure_sign: true,
    };
    let signals = WHEEL_SPEEDS.into_iter().chain([SPEED]);
    signals
        .map(|signal| test(signal).best(all, car).0)
        .collect()
}

/// The yaw rate, both accelerations, the steering and the pedal.
fn motion(
    all: &[Candidate<'_>],
    speed_mps: Option<&Sampled>,
    turning_degps: Option<Sampled>,
    car: &Vehicle,
) -> [Entry; 5] {
    let expected = |values: Option<Sampled>, source, least_spread| {
        values.map(|values| Expected {
            values,
            source,
            least_spread: Some(least_spread),
            disturbance: None,
        })
    };
    let test = |signal, units, ratios, expected, has_sure_sign| {
        let test = Test {
            signal,
            units,
            ratios,
            expected,
            has_sure_sign,
        };
        test.best(all, car)
    };
    let slope_mps2 = speed_mps.map(Sampled::derivative);
    let when = |values: Sampled, mps2: &Sampled, range: RangeInclusive<f64>| {
        values.zip(mps2, |value, mps2| {
            if range.contains(&mps2) {
                value
            } else {
                f64::NAN
            }
        })
    };
    let by_wheels = (turning_degps.zip(slope_mps2.as_ref()))
        .map(|(degps, mps2)| when(degps, mps2, ROLLING_MPS2));
    let by_wheels = expected(by_wheels, "the wheel speeds", 0.1).map(|expected| Expected {
        disturbance: speed_mps,
        ..expected
    });
    let (yaw_rate, yaw_degps) = test(YAW_RATE, &["deg/s", "rad/s"], 0.6..=1.6, by_wheels, true);
    // Unconfirmed, it can still show whether the other two turn the same way as it does.
    let yaw_degps = yaw_degps.or_else(|| {
        let first = all.iter().find(|candidate| candidate.signal == YAW_RATE)?;
        let factor = stated(first, car)? * if yaw_rate.is_negated { -1.0 } else { 1.0 };
        Some(first.means.as_ref()?.map(|value| value * factor))
    });
    let (moving, is_sure) = (yaw_degps.as_ref().zip(speed_mps), yaw_rate.is_confirmed);
    let turning_mps2 =
        moving.map(|(degps, mps)| degps.zip(mps, |degps, mps| degps.to_radians() * mps));
    let steering_deg = moving
        .zip(turning_mps2.as_ref())
        .map(|((degps, mps), mps2)| {
            let wheelbase_m = car.cg_to_front_m + car.cg_to_rear_m;
            let deg = degps.zip(mps, |degps, mps| match mps > MOVING_MPS {
                true => {
                    car.steering_ratio * degps * (wheelbase_m / mps + UNDERSTEER_RAD_PER_MPS2 * mps)
                }
                false => f64::NAN,
            });
            when(deg, mps2, LINEAR_MPS2)
        });
    let nm_per_bar = 2.0 * (car.brake_front_nm_per_bar + car.brake_rear_nm_per_bar);
    let bar_per_mps2 = car.mass_kg * car.wheel_radius_m / nm_per_bar;
    // At rest the pedal may be anywhere.
    let braking_bar = slope_mps2.as_ref().zip(speed_mps).map(|(mps2, mps)| {
        mps2.zip(mps, |mps2, mps| match mps > MOVING_MPS {
            true => (-mps2 - COASTING_MPS2).clamp(0.0, 2.0 * GRAVITY_MPS2) * bar_per_mps2,
            false => f64::NAN,
        })
    });

    let (accelerations, turning) = (&["m/s2", "g"], "the yaw rate and the speed");
    let along = expected(slope_mps2.clone(), "the change of speed", 0.1);
    let (across, steered) = (
        expected(turning_mps2, turning, 0.04),
        expected(steering_deg, turning, 0.3),
    );
    let braked = expected(braking_bar, "the deceleration", 1.0);
    [
        yaw_rate.clone(),
        test(AX, accelerations, 0.8..=1.25, along, true).0,
        test(AY, accelerations, 0.6..=1.6, across, is_sure).0,
        test(STEERING, &["deg", "rad"], 0.4..=2.5, steered, is_sure).0,
        // Under ABS, most of the pressure does not reach the wheels. So its size tells no unit.
        test(PEDAL, &[], 0.05..=2.5, braked, true).0,
    ]
}

/// Every entry, if a speed that states no unit is in `unit`.
fn examine_with(all: &[Candidate<'_>], unit: &'static str, car: &Vehicle) -> Vec<Entry> {
    let wheels = WHEEL_SPEEDS.map(|signal| speed_mps(all, signal, unit, car));
    let (mut wheels_mps, mut turning_degps) = (None, None);
    if let [Some(fl), Some(fr), Some(rl), Some(rr)] = &wheels {
        let [left, right] =
            [(fl, rl), (fr, rr)].map(|(front, rear)| front.zip(rear, f64::midpoint));
        let track_m = car.track_front_m.midpoint(car.track_rear_m);
        turning_degps =
            Some(right.zip(&left, |right, left| ((right - left) / track_m).to_degrees()));
        wheels_mps = Some(left.zip(&right, f64::midpoint));
    }
    let mut entries = speeds(all, wheels_mps.as_ref(), car);
    // The wheels slip in a hard stop, so the car's own speed is better if it agrees with them.
    let is_first = |entry: &Entry| {
        let first = all.iter().find(|candidate| candidate.signal == SPEED);
        entry.column.as_ref() == first.map(|first| &first.listed.column)
    };
    let speed = entries
        .last()
        .filter(|&speed| wheels_mps.is_none() || speed.is_confirmed && is_first(speed));
    let own_mps = speed.and_then(|speed| speed_mps(all, SPEED, speed.unit.unwrap_or(unit), car));
    let own_mps = own_mps
        .or(wheels_mps.clone())
        .or_else(|| speed_mps(all, "vx_mps", unit, car));
    let motion = motion(all, own_mps.as_ref(), turning_degps, car);

    // Speeds that agree may all be in one wrong unit. A second source of that unit must confirm it.
    let has_own_unit = |entry: &Entry| entry.is_confirmed && entry.unit.is_none();
    let follows_ax = motion
        .iter()
        .any(|entry| entry.signal == AX && entry.is_confirmed);
    let ax_ratio = motion
        .iter()
        .find(|entry| entry.signal == AX)
        .and_then(|entry| entry.ratio);
    let speed = entries
        .last()
        .filter(|speed| wheels_mps.is_some() && speed.is_confirmed);
    // If the acceleration has another size, only a second speed can tell which of the two is wrong.
    let is_undisputed = ax_ratio.is_none() || speed.is_some_and(has_own_unit);
    let is_anchored = follows_ax || is_undisputed && entries.iter().any(has_own_unit);
    let mut ratios = speed
        .and_then(|speed| speed.ratio)
        .into_iter()
        .chain(ax_ratio);
    let is_exact = ratios.any(|ratio| EXACT.contains(&ratio));
    for entry in entries.iter_mut().filter(|entry| entry.column.is_some()) {
        let is_base = entry.signal == SPEED && wheels_mps.is_none();
        let first = all
            .iter()
            .find(|candidate| candidate.signal == entry.signal);
        if is_base && first.is_some_and(|first| stated(first, car).is_none()) {
            entry.unit = Some(unit);
        }
        if is_base && follows_ax {
            (entry.is_confirmed, entry.remark) = (true, "agrees with the acceleration".into());
        } else if entry.is_confirmed && !is_anchored {
            entry.is_confirmed = false;
            entry.remark = "the speeds agree, but nothing confirms their unit".into();
        } else if entry.is_confirmed && !is_exact && entry.signal != SPEED {
            let doubt = match (entry.scale, entry.unit) {
                (Some(_), _) => {
                    "its `scale` is from the given car's wheel radius, which nothing confirms"
                }
                (None, Some("km/h")) => "it is in km/h, or in rad/s, which is about as large",
                _ => continue,
            };
            (entry.is_confirmed, entry.remark) = (false, doubt.into());
        }
    }
    entries.extend(motion);
    entries
}

/// An entry for each signal that a replay needs, and for any other that the log has.
pub fn examine(all: &[Candidate<'_>], car: &Vehicle) -> Vec<Entry> {
    let speeds = all
        .iter()
        .filter(|each| WHEEL_SPEEDS.contains(&each.signal) || each.signal == SPEED);
    let is_too_fast = (speeds.filter(|each| stated(each, car).is_none())).any(|each| {
        each.listed
            .range
            .is_some_and(|[_, most]| most > FASTEST_MPS)
    });
    let tried = SPEED_UNITS[usize::from(is_too_fast)..].iter();
    let tried = tried.map(|unit| examine_with(all, unit, car));
    let doubts = |entries: &Vec<Entry>| entries.iter().filter(|entry| !entry.is_confirmed).count();
    let mut entries = tried.min_by_key(doubts).expect("there are units to try");

    // Counts of an unknown size would reach a controller as bar.
    for entry in entries.iter_mut().filter(|entry| entry.signal == PEDAL) {
        let is_it = |each: &&Candidate<'_>| {
            each.signal == PEDAL && Some(&each.listed.column) == entry.column.as_ref()
        };
        if let Some(unitless) = all
            .iter()
            .find(is_it)
            .filter(|each| stated(each, car).is_none())
        {
            let column = &unitless.listed.column;
            entry.remark = format!(
                "`{column}` may be it, once it has a `unit`: {}",
                entry.remark
            );
            (entry.column, entry.is_negated) = (None, false);
        }
    }
    entries.extend(OTHERS.into_iter().filter_map(|signal| {
        let first = all.iter().find(|candidate| candidate.signal == signal)?;
        Some(entry(signal, Some(first), "it is taken by its name alone"))
    }));
    entries
}

//! The pressure that brings one wheel to a slip and holds it there.
//!
//! Most of it is the tyre's own force, fed forward; the slip error only trims it. That matters on
//! a soft tyre, where the wheel rings at some 13 Hz: by the time it has passed the hydraulics, the
//! force is in the phase that damps the ringing, and the slip error in the phase that drives it.

use crate::car::Axle;
use crate::estimate::{Motion, Wheel};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Gain, Pressure, Ratio, Speed};

/// Makes up for part of the force observer's lag.
const FORCE_LEAD: Ratio = Ratio::lit("0.22");
/// A force that swings by these shares is that of a rough road. Chasing it would only fill the
/// accumulators, so the lead turns into a lag.
const SMOOTH_ROAD: Ratio = Ratio::lit("0.06");
const ROUGH_ROAD: Ratio = Ratio::lit("0.15");
const ROUGH_LAG: Ratio = Ratio::lit("0.8");
/// The share of quick changes of slip that the error keeps; the rest is smoothed.
const UNSMOOTHED: Ratio = Ratio::lit("0.35");
/// Under this share of its target, a tyre answers more pressure with more force, not more slip.
const FAR_BELOW: Ratio = Ratio::lit("0.65");
/// There the pressure leads the force by up to this share, to meet a better road quickly.
const BOOST: Ratio = Ratio::lit("0.32");
/// Counted with the force, so that an emptied brake gets going too.
const BOOST_SEED: Pressure = Pressure::lit("4");
/// Beyond this multiple of its target, a wheel sheds this share of its force for each unit of slip.
const SKIDDING: Ratio = Ratio::lit("1.5");
const SHEDDING: Ratio = Ratio::lit("1.2");
/// How far ahead a skid is looked for, front and rear. Weak rear brakes take longer to show one.
const LOOK_AHEAD_S: [Ratio; 2] = [Ratio::lit("0.009"), Ratio::lit("0.024")];
/// More for each m/s² that the wheel dives: it then holds more pressure, which takes longer to dump.
const DUMP_TIME_S: Gain<Ratio, Acceleration> = Gain::lit("0.00008");
/// A soft tyre winds up this fast under a sharp pedal, without sliding.
const ENTRY_MARGIN: Speed = Speed::lit("0.75");

/// The pressure for a slip speed of `target`.
#[inline]
pub fn pressure(
    tuning: &Tuning,
    axle: &Axle,
    motion: &Motion,
    wheel: &Wheel,
    target: Speed,
) -> Pressure {
    // A command given now acts on the wheel as it will be after the hydraulics' delay.
    let delay_s = (tuning.valve_delay_ms() + tuning.brake_lag_ms()) / 1000;
    let to_come = (motion.acceleration - wheel.acceleration).over(delay_s);
    let room = target
        - wheel.mean_slip_speed
        - (wheel.slip_speed - wheel.mean_slip_speed) * UNSMOOTHED
        - to_come;

    let level = wheel.mean_force.max(Pressure::ZERO) + BOOST_SEED;
    let rough = wheel.unrest.ramp(level * SMOOTH_ROAD, level * ROUGH_ROAD);
    let force = wheel.force + (wheel.force - wheel.mean_force) * (FORCE_LEAD - ROUGH_LAG * rough);
    let mut wanted =
        force + axle.rim_effort * (tuning.abs_bandwidth_radps() * room - motion.acceleration);

    // Past the peak the force falls as slip grows, and a locked wheel does not show it at all.
    let skid = wheel.slip_speed - target * SKIDDING - ENTRY_MARGIN;
    if skid > Speed::ZERO {
        wanted -= level * (SHEDDING * (motion.per_speed * skid));
    }
    let far = target * FAR_BELOW - wheel.mean_slip_speed.max(wheel.slip_speed + to_come);
    if far > Speed::ZERO {
        wanted += (wheel.force.max(Pressure::ZERO) + BOOST_SEED)
            * ((far / target).min(Ratio::ONE) * BOOST);
    }
    wanted
}

/// Whether the wheel is about to pass a slip speed of `target`.
#[inline]
pub fn is_skidding(axle: usize, motion: &Motion, wheel: &Wheel, target: Speed) -> bool {
    let diving = motion.acceleration - wheel.acceleration;
    let ahead_s = LOOK_AHEAD_S[axle % 2] + DUMP_TIME_S * diving.abs();
    wheel.slip_speed + diving.over(ahead_s) > target + ENTRY_MARGIN
}

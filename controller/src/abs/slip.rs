//! The pressure that brings one wheel to a slip and holds it there.
//!
//! Most of it is the tyre's own force, fed forward; the slip error only trims it. On a soft tyre
//! the wheel rings at 8 to 17 Hz, too fast for the hydraulics to damp, so the law must not chase that.

use crate::car::Axle;
use crate::estimate::{Motion, Wheel};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Gain, Pressure, Ratio, Speed};

/// Makes up for part of the force observer's lag.
const FORCE_LEAD: Ratio = Ratio::lit("0.3");
/// The share of quick changes of slip that the error keeps; the rest is smoothed.
const UNSMOOTHED: Ratio = Ratio::lit("0.55");
/// Under this share of its target, a tyre answers more pressure with more force, not more slip.
const FAR_BELOW: Ratio = Ratio::lit("0.7");
/// There the pressure leads the force by up to this share, to meet a better road quickly.
const BOOST: Ratio = Ratio::lit("0.5");
/// And by this share of the force's swing, which the tyre has shown that it can bear.
const RINGING_BOOST: Ratio = Ratio::lit("0.6");
/// Counted with the force, so that an emptied brake gets going too.
const BOOST_SEED: Pressure = Pressure::lit("4");
/// Beyond this multiple of its target and this margin, a wheel sheds this share of its force for
/// each unit of slip.
const SKIDDING: Ratio = Ratio::lit("1.4");
const SKID_MARGIN: Speed = Speed::lit("0.4");
const SHEDDING: Ratio = Ratio::lit("0.8");
/// From this speed a wheel is seen to come up in time, and sheds less as it does. Or a car that
/// bounces would lose its brakes at each rebound.
const SWIFT: Speed = Speed::lit("6");
/// How far ahead a skid is looked for, front and rear. Weak rear brakes take longer to show one.
const LOOK_AHEAD_S: [Ratio; 2] = [Ratio::lit("0.009"), Ratio::lit("0.024")];
/// More for each m/s² that the wheel dives: it then holds more pressure, which takes longer to dump.
const DUMP_TIME_S: Gain<Ratio, Acceleration> = Gain::lit("0.00008");
/// A soft tyre winds up this fast under a sharp pedal, without sliding.
const ENTRY_MARGIN: Speed = Speed::lit("0.75");

/// The teeth's errors shake a rim by this much. Changes of pressure no greater are smoothed over
/// 25 ms, which spares the valves.
const NOISE: Acceleration = Acceleration::lit("4");
const SMOOTHING: Ratio = Ratio::lit("0.2");

#[derive(Clone, Copy, Debug, Default)]
pub struct SlipControl {
    /// The pressure that the law asks for, smoothed. It starts afresh with each intervention.
    mean: Pressure,
}

impl SlipControl {
    /// The pressure for a slip speed of `target`.
    #[inline]
    pub fn pressure(
        &mut self,
        tuning: &Tuning,
        axle: &Axle,
        motion: &Motion,
        wheel: &Wheel,
        target: Speed,
        engaged: bool,
    ) -> Pressure {
        // A command given now acts on the wheel as it will be after the hydraulics' delay.
        let delay_s = (tuning.valve_delay_ms() + tuning.brake_lag_ms()) / 1000;
        let to_come = (motion.acceleration - wheel.acceleration).over(delay_s);
        let quick = wheel.slip_speed - wheel.mean_slip_speed;
        let room = target - wheel.mean_slip_speed - quick * UNSMOOTHED - to_come;
        let force = wheel.force + (wheel.force - wheel.mean_force) * FORCE_LEAD;
        let mut wanted =
            force + axle.rim_effort * (tuning.abs_bandwidth_radps() * room - motion.acceleration);
        if !engaged {
            self.mean = wanted;
        }
        self.mean.approach(wanted, SMOOTHING);
        wanted -= (wanted - self.mean).limit(axle.rim_effort * NOISE);

        let level = wheel.mean_force.max(Pressure::ZERO) + BOOST_SEED;
        let far = target * FAR_BELOW - wheel.mean_slip_speed - (quick + to_come).max(Speed::ZERO);
        if far > Speed::ZERO {
            wanted += level * ((far / target).min(Ratio::ONE) * BOOST);
        }
        // A tyre that grips may ring. Releasing it at each swing would drive that, and waste the grip.
        if wheel.mean_slip_speed < target * FAR_BELOW
            && wheel.slip_speed < target * 2 + ENTRY_MARGIN
        {
            wanted = wanted.max(self.mean + wheel.unrest * RINGING_BOOST);
        }
        // Past the peak the force falls as slip grows, and a locked wheel does not show it at all.
        let mut skid = wheel.slip_speed - target * SKIDDING - SKID_MARGIN;
        if skid > Speed::ZERO && motion.speed > SWIFT {
            skid += to_come.min(Speed::ZERO) * 2;
        }
        if skid > Speed::ZERO {
            wanted -= level * (SHEDDING * (motion.per_speed * skid));
        }
        wanted
    }
}

/// Whether the wheel is about to pass a slip speed of `target`.
#[inline]
pub fn is_skidding(axle: usize, motion: &Motion, wheel: &Wheel, target: Speed) -> bool {
    let diving = motion.acceleration - wheel.acceleration;
    let ahead_s = LOOK_AHEAD_S[axle % 2] + DUMP_TIME_S * diving.abs();
    wheel.slip_speed + diving.over(ahead_s) > target + ENTRY_MARGIN
}

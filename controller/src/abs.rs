//! Anti-lock braking: for each wheel, the least of what the driver asks, what holds the slip at
//! the tyre's peak, and what keeps the car straight.

mod peak;
mod probe;
mod slip;
mod split;

use crate::calibration::Calibration;
use crate::esc::Correction;
use crate::estimate::{Motion, Released, Wheel};
use crate::hydraulics::{Hydraulics, Request};
use crate::layout::{FL, FR, axle, each_wheel, is_front, towards};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Pressure, Ratio, Speed, YawRate, ticks};

use peak::{Dither, PeakSearch};
use probe::Probe;
use split::YawMomentLimit;

/// A wheel is handed back once it has taken all that was asked of it for this long.
const HAND_BACK_TICKS: i32 = ticks(150);
/// The model's pressure only creeps up the last of the way.
const NEARLY: Pressure = Pressure::lit("3");
/// Brake-force distribution waits for this deceleration, which ordinary driving stays under.
const EBD_DECELERATION: Acceleration = Acceleration::lit("5");
/// Lateral over longitudinal acceleration at which slip comes down to keep side force.
const GENTLE_TURN: Ratio = Ratio::lit("0.12");
const FIRM_TURN: Ratio = Ratio::lit("0.3");
/// Added to the deceleration in that ratio, to stand clear of the lateral sensor's errors.
const LEAST_GRIP: Acceleration = Acceleration::lit("1.5");
/// The most slip in a firm turn, front and rear: the rear must keep the greater reserve.
const TURN_SLIP: [Ratio; 2] = [Ratio::lit("0.17"), Ratio::lit("0.08")];
/// The oversteer at which the wheels that feed it or could resist it are down to their least slip.
const FULL_RELIEF: YawRate = YawRate::lit("10");
const LEAST_SLIP_SHARE: Ratio = Ratio::lit("0.15");
/// Slip added to the outer front wheel by then. It spoils the side force that turns the car.
const SPOILING_SLIP: Ratio = Ratio::lit("0.4");

#[derive(Clone, Debug)]
pub struct Abs {
    /// Ticks for which each wheel stays under control; 0 when it is the driver's.
    engaged: [i32; 4],
    pub peaks: [PeakSearch; 4],
    dither: Dither,
    probe: Probe,
    split: YawMomentLimit,
    anti_lock: bool,
}

impl Abs {
    pub fn new(tuning: &Tuning) -> Self {
        Self {
            engaged: [0; 4],
            peaks: [PeakSearch::new(tuning); 4],
            dither: Dither::default(),
            probe: Probe::default(),
            split: YawMomentLimit::default(),
            anti_lock: false,
        }
    }

    /// Whether any wheel gets less than the driver asks.
    pub fn is_active(&self) -> bool {
        self.anti_lock
    }

    pub fn released(&self) -> Released {
        match self.probe.release() {
            Some(released) => released,
            None if self.engaged == [0; 4] => Released::Passive,
            None => Released::None,
        }
    }

    #[inline]
    pub fn update(
        &mut self,
        calibration: &Calibration,
        motion: &Motion,
        wheels: &[Wheel; 4],
        hydraulics: &Hydraulics,
        esc: &Correction,
    ) -> [Request; 4] {
        let Calibration { car, tuning, .. } = calibration;
        let anti_lock =
            calibration.abs && motion.braking && motion.speed > tuning.abs_min_speed_mps();
        if !anti_lock && esc.pumped == [false; 4] {
            if self.engaged != [0; 4] {
                *self = Self::new(tuning);
            }
            return [Request::Driver; 4];
        }

        let slips = self.peaks.map(|peak| peak.slip);
        let engaged = self.engaged.map(|count| count > 0);
        if anti_lock && engaged != [false; 4] {
            self.probe.update(tuning, motion, wheels, &slips);
        } else {
            self.probe = Probe::default();
        }
        self.dither.advance(motion, engaged != [false; 4]);
        let ceilings =
            self.split
                .update(calibration, motion, wheels, &slips, engaged, esc.oversteer);
        let turning = (motion.lateral_acceleration.abs()
            / (motion.acceleration.abs() + LEAST_GRIP))
            .ramp(GENTLE_TURN, FIRM_TURN);

        let requests = each_wheel(|index| {
            let wheel = &wheels[index];
            if !anti_lock && !esc.pumped[index] {
                self.engaged[index] = 0;
                return Request::Driver;
            }
            let peak = slips[index];
            let dithered = peak + peak * self.dither.swing(tuning, index);
            let mut slip = dithered;
            slip -= (slip - TURN_SLIP[axle(index)]).max(Ratio::ZERO) * turning;
            if calibration.esc {
                slip = slip * relief(index, esc.oversteer);
                if is_front(index) && esc.pumped[index] {
                    slip += SPOILING_SLIP
                        * towards(index, -esc.oversteer).ramp(YawRate::ZERO, FULL_RELIEF);
                }
            }
            let mut slip_speed = wheel.ground * slip;
            if !is_front(index)
                && !engaged[FL]
                && !engaged[FR]
                && motion.acceleration < -EBD_DECELERATION
            {
                let front = wheels[FL]
                    .slip_speed
                    .max(wheels[FR].slip_speed)
                    .max(Speed::ZERO);
                slip_speed = slip_speed.min(front + wheel.ground * tuning.ebd_rear_extra_slip());
            }

            let gains = &car.axles[axle(index)];
            let demand = motion.master + esc.extra[index];
            let committed = hydraulics.committed[index];
            let mut allowed = slip::pressure(tuning, gains, motion, wheel, slip_speed);
            if let Some(refill) = self.probe.refill(index)
                && wheel.slip_speed < slip_speed / 2
            {
                allowed = allowed.max(refill);
            }
            let skidding = slip::is_skidding(axle(index), motion, wheel, slip_speed);
            let released = self.probe.releases(index);
            let ceiling = if released {
                Pressure::ZERO
            } else if esc.pumped[index] {
                demand
            } else {
                ceilings[index]
            };

            let searching = engaged[index]
                && anti_lock
                && allowed < ceiling.min(demand)
                && slip >= dithered - dithered / 16;
            self.peaks[index].update(tuning, &self.dither, motion, wheel, searching);

            let limit = allowed.min(ceiling);
            let holding = engaged[index] && (limit < demand || committed + NEARLY < demand);
            self.engaged[index] = if skidding || holding || ceiling < committed.min(demand) {
                HAND_BACK_TICKS
            } else {
                (self.engaged[index] - 1).max(0)
            };
            if self.engaged[index] > 0 {
                Request::Hold(limit.min(demand))
            } else if esc.pumped[index] {
                Request::Hold(demand)
            } else {
                Request::Driver
            }
        });
        peak::share(&mut self.peaks, wheels);
        self.anti_lock = anti_lock && self.engaged != [0; 4];
        requests
    }
}

/// The share of its slip that a wheel keeps in oversteer. The inner wheels' braking feeds the
/// rotation, and the outer rear wheel's costs the side force that would stop it.
fn relief(wheel: usize, oversteer: YawRate) -> Ratio {
    let feeding = towards(wheel, oversteer);
    let error = if is_front(wheel) {
        feeding
    } else {
        feeding.max(-feeding / 2)
    };
    if error <= YawRate::ZERO {
        return Ratio::ONE;
    }
    (Ratio::ONE - error / FULL_RELIEF).max(LEAST_SLIP_SHARE)
}

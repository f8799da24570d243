//! Anti-lock braking: for each wheel, the least of what the driver asks, what holds the slip at
//! the tyre's peak, and what keeps the car straight.

mod peak;
mod probe;
mod slip;
mod split;
mod target;

use crate::calibration::Calibration;
use crate::esc::Correction;
use crate::estimate::{Motion, Regime, Wheel};
use crate::fault::Stage;
use crate::hydraulics::{Hydraulics, Request};
use crate::layout::{axle, each_wheel, is_front};
use crate::tuning::Tuning;
use crate::units::{Pressure, Ratio, ticks};

use peak::{Dither, PeakSearch};
use probe::Probe;
use slip::SlipControl;
use split::YawMomentLimit;
use target::Targets;

/// A wheel is handed back once it has taken all that was asked of it for this long.
const HAND_BACK_TICKS: i32 = ticks(150);
/// The model's pressure only creeps up the last of the way.
const NEARLY: Pressure = Pressure::lit("3");
/// A wheel without a sensor gets this share of the opposite one's pressure, to stay short of its peak.
const BLIND_SHARE: Ratio = Ratio::lit("0.92");

#[derive(Clone, Debug)]
pub struct Abs {
    /// Ticks for which each wheel stays under control; 0 when it is the driver's.
    engaged: [i32; 4],
    pub peaks: [PeakSearch; 4],
    controls: [SlipControl; 4],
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
            controls: Default::default(),
            dither: Dither::default(),
            probe: Probe::default(),
            split: YawMomentLimit::default(),
            anti_lock: false,
        }
    }

    /// Whether any wheel is kept from the driver's pressure.
    pub fn is_active(&self) -> bool {
        self.anti_lock
    }

    pub fn regime(&self) -> Regime {
        match self.probe.release() {
            Some(released) => released,
            None if self.engaged == [0; 4] => Regime::Passive,
            None => Regime::Slipping,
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
        stage: Stage,
    ) -> [Request; 4] {
        let Calibration { car, tuning, .. } = calibration;
        let anti_lock = calibration.abs
            && stage < Stage::PlainBrakes
            && motion.braking
            && motion.speed > tuning.abs_min_speed_mps();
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
        let targets = Targets::new(calibration, motion, wheels, esc, engaged);

        let requests = each_wheel(|index| {
            let wheel = &wheels[index];
            let given_up = stage == Stage::AbsOff && is_front(index);
            if given_up || !anti_lock && !esc.pumped[index] {
                self.engaged[index] = 0;
                return Request::Driver;
            }
            let peak = slips[index];
            let dithered = peak + peak * self.dither.swing(tuning, index);
            let (slip_speed, at_peak) = targets.slip_speed(index, dithered);

            let gains = &car.axles[axle(index)];
            let demand = motion.master + esc.extra[index];
            let committed = hydraulics.committed[index];
            let mut allowed = self.controls[index].pressure(
                tuning,
                gains,
                motion,
                wheel,
                slip_speed,
                engaged[index],
            );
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

            // A release shifts load between the axles, which would pass for the curve's slope.
            let steady = anti_lock && self.probe.release().is_none();
            let searching = engaged[index] && steady && allowed < ceiling.min(demand) && at_peak;
            self.peaks[index].update(tuning, &self.dither, motion, wheel, searching);

            let limit = allowed.min(ceiling);
            let holding = engaged[index] && (limit < demand || committed + NEARLY < demand);
            self.engaged[index] = if skidding || holding || ceiling < committed.min(demand) {
                HAND_BACK_TICKS
            } else {
                (self.engaged[index] - 1).max(0)
            };
            if self.engaged[index] > 0 || esc.pumped[index] {
                let share = if wheel.borrowed {
                    BLIND_SHARE
                } else {
                    Ratio::ONE
                };
                Request::Hold((limit * share).min(demand))
            } else {
                Request::Driver
            }
        });
        if self.dither.is_ending() {
            peak::share(&mut self.peaks, wheels);
        }
        self.anti_lock = anti_lock && self.engaged != [0; 4];
        requests
    }
}

//! Watches the sensors, and decides which functions they can still carry.
//!
//! A fault that has been confirmed stays until the ignition goes off. After the next start it
//! still lights the lamp, until its sensor has been seen to work. Only an overdue message heals
//! without a restart.

mod brakes;
mod lateral;
mod longitudinal;
mod still;
mod wheels;

use crate::car::Car;
use crate::estimate::Estimator;
use crate::fault::{Faults, Memory, Stage};
use crate::hydraulics::Hydraulics;
use crate::io::Inputs;
use crate::units::{Acceleration, Speed, count_while, ticks};

use brakes::BrakeChecks;
use lateral::LateralChecks;
use longitudinal::LongitudinalChecks;
use wheels::WheelChecks;

/// The comparisons between sensors take turns, so each runs every 20 ms.
const TURNS: u8 = 4;
/// Slower than this, wheel speeds are too coarse to compare.
const MIN_SPEED: Speed = Speed::lit("3");
/// Unbraked wheels are compared sooner: UN R13-H wants an anomaly found by 10 km/h.
const MIN_ROLLING_SPEED: Speed = Speed::lit("1.4");
/// Beyond this a wheel may be in the air.
const HARD_TURN: Acceleration = Acceleration::lit("4");
/// Ten messages in a row are missing.
const MAX_AGE_US: u32 = 100_000;
/// Messages that have come for this long are back.
const HEALING_TICKS: i32 = ticks(1000);
/// At power-on the lamp shows that it works, unless the car is moving or in gear.
const LAMP_CHECK_TICKS: i32 = ticks(400);

/// The number of turns that a comparison gets in a duration.
const fn turns(milliseconds: i32) -> i32 {
    ticks(milliseconds) / TURNS as i32
}

/// What one comparison found.
#[derive(Clone, Copy, Debug, Default)]
struct Finding {
    failed: Faults,
    /// Sensors that have been exercised for long enough to show a fault, and have not.
    proven: Faults,
}

#[derive(Clone, Debug, Default)]
pub struct Monitor {
    /// Found since power-on. These signals are not used.
    pub failed: Faults,
    /// Present when the ignition last went off, and not yet proven sound.
    unproven: Faults,
    history: Faults,
    fresh_ticks: i32,
    turn: u8,
    /// What is left of the lamp check.
    lamp_ticks: i32,
    wheels: WheelChecks,
    lateral: LateralChecks,
    longitudinal: LongitudinalChecks,
    brakes: BrakeChecks,
}

impl Monitor {
    pub fn new(memory: Memory) -> Self {
        Self {
            unproven: memory.present,
            history: memory.history,
            lamp_ticks: LAMP_CHECK_TICKS,
            ..Self::default()
        }
    }

    pub fn memory(&self) -> Memory {
        Memory {
            present: self.failed | self.unproven,
            history: self.history,
        }
    }

    pub fn stage(&self) -> Stage {
        self.memory().present.stage()
    }

    pub fn is_lamp_lit(&self) -> bool {
        self.lamp_ticks > 0 || self.memory().present != Faults::NONE
    }

    /// Judges what can be judged before the signals are used, and holds back an impossible one.
    #[inline]
    pub fn screen(&mut self, inputs: &mut Inputs) {
        if self.lamp_ticks > 0 {
            let parked = inputs.drive.gear == 0
                && inputs.wheels.iter().all(|wheel| wheel.speed == Speed::ZERO);
            self.lamp_ticks = if parked { self.lamp_ticks - 1 } else { 0 };
        }
        let overdue = Faults::INERTIAL_MESSAGE.when(inputs.inertial_age_us > MAX_AGE_US)
            | Faults::STEERING_MESSAGE.when(inputs.steering_age_us > MAX_AGE_US);
        self.fresh_ticks = count_while(overdue == Faults::NONE, self.fresh_ticks, HEALING_TICKS);
        let healed = Faults::MESSAGES.when(self.fresh_ticks >= HEALING_TICKS);
        self.failed = self.failed - healed;
        let failed = overdue | self.lateral.screen(inputs);
        self.take(Finding {
            failed,
            proven: healed,
        });
    }

    /// Compares the signals with one another. `driven` says that traction control is at work.
    #[inline]
    pub fn watch(
        &mut self,
        car: &Car,
        inputs: &Inputs,
        estimator: &Estimator,
        hydraulics: &Hydraulics,
        driven: bool,
    ) {
        let failed = self.wheels.listen(inputs, estimator);
        self.take(Finding {
            failed,
            ..Finding::default()
        });
        self.turn = (self.turn + 1) % TURNS;
        let rolling = self.turn == 0 && !estimator.motion.braking;
        if estimator.motion.speed
            < if rolling {
                MIN_ROLLING_SPEED
            } else {
                MIN_SPEED
            }
        {
            return;
        }
        let finding = match self.turn {
            0 => self.wheels.compare(inputs, estimator, hydraulics),
            1 => self
                .lateral
                .compare(car, inputs, estimator, hydraulics, driven),
            2 if !self.failed.any_of(Faults::PRESSURE) => {
                self.longitudinal.compare(inputs, estimator)
            }
            3 if estimator.motion.braking && self.failed == Faults::NONE => {
                self.brakes.compare(car, estimator, hydraulics)
            }
            _ => return,
        };
        self.take(finding);
    }

    #[inline]
    fn take(&mut self, finding: Finding) {
        self.failed |= finding.failed;
        self.history |= finding.failed;
        self.unproven = self.unproven - finding.proven;
    }
}

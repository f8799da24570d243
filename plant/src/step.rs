//! What equations need to know of the step to stay stable.

use crate::lanes::{Real, Wheels, per_lane};
use crate::{Car, Integrator};

#[derive(Clone, Copy)]
pub struct Step {
    pub length_s: f64,
    /// One over the length: the rate that closes a gap in one step.
    pub per_s: f64,
    /// How far fast states advance before they act: the whole step, or none under Runge-Kutta.
    pub lead_s: f64,
}

impl Step {
    pub fn of(car: &Car) -> Self {
        Self {
            length_s: car.step_s,
            per_s: 1.0 / car.step_s,
            lead_s: match car.integrator {
                Integrator::SemiImplicit => car.step_s,
                Integrator::RungeKutta => 0.0,
            },
        }
    }
}

per_lane! {
    /// A first-order lag of any time constant down to zero, exact for an input held over the step.
    pub struct Lag<L: Wheels> {
        per_s: L::Wheel,
        /// The share of the gap that is closed on average over the step.
        lead: L::Wheel,
    }
}

impl<L: Wheels> Lag<L> {
    pub fn new(lanes: L, step: Step, time_constant_s: f64) -> Self {
        let (per_s, lead) = if step.lead_s == 0.0 && time_constant_s >= step.length_s {
            (1.0 / time_constant_s, 0.0)
        } else {
            let per_s = (1.0 - libm::exp(-step.length_s / time_constant_s)) * step.per_s;
            (per_s, 1.0 - time_constant_s * per_s)
        };
        Self {
            per_s: lanes.all(per_s),
            lead: lanes.all(lead),
        }
    }

    /// The output during the step, and the state's rate.
    #[inline(always)]
    pub fn follow(&self, state: L::Wheel, target: L::Wheel) -> (L::Wheel, L::Wheel) {
        follow(state, target, self.lead, self.per_s)
    }

    #[inline(always)]
    pub fn follow_pair(&self, state: L::Pair, target: L::Pair) -> (L::Pair, L::Pair) {
        follow(state, target, L::twice(self.lead), L::twice(self.per_s))
    }
}

#[inline(always)]
fn follow<R: Real>(state: R, target: R, lead: R, per_s: R) -> (R, R) {
    let gap = target - state;
    (state + gap * lead, gap * per_s)
}

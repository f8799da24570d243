//! Brakes that the pedal does not work itself: electromechanical calipers, or a one-box unit.
//!
//! They move once a step, ahead of the integrator, as the valves' drivers do.

mod calipers;
mod plunger;

use crate::dynamics::Drive;
use crate::hydraulics::Fluid;
use crate::hydraulics::circuits::Circuits;
use crate::lanes::{Lanes, Real, gather, per_lane};
use crate::{BrakeKind, Car, Input, WireTruth};
use calipers::Calipers;
pub use calipers::Electromechanical;
pub use plunger::Plunger;
use plunger::Supply;

per_lane! {
    /// A car has one of the two.
    pub struct ByWire<L: Lanes> {
        calipers: Option<Calipers<L>>,
        supply: Option<Supply<L>>,
    }
}

impl<L: Lanes> ByWire<L> {
    /// `None` for brakes that the pedal works itself.
    pub fn new(lanes: L, car: &Car) -> Option<Self> {
        let kind = car.actuator.kind;
        (kind != BrakeKind::Pump).then(|| Self {
            calipers: (kind == BrakeKind::Electromechanical).then(|| Calipers::new(lanes, car)),
            supply: (kind == BrakeKind::OneBox).then(|| Supply::new(lanes, car)),
        })
    }

    /// Takes one step, and changes `drive` to what then acts on the car.
    #[inline(always)]
    pub fn advance<'a>(
        &mut self,
        lanes: L,
        input: &impl Fn(usize) -> &'a Input,
        circuits: &Circuits<L>,
        fluid: &mut Fluid<L>,
        drive: &mut Drive<L>,
    ) {
        let follows = gather!(
            lanes,
            |car| [u8::from(input(car).wire.follows_pedal).into(); 4]
        );
        let (zero, pedal_bar) = (lanes.all(0.0), drive.commands.master_bar);
        if let Some(calipers) = &mut self.calipers {
            let clamp_n = gather!(lanes, |car| input(car).wire.clamp_n);
            let torque_nm = calipers.advance(
                zero.if_below(follows, calipers.force_at(pedal_bar), clamp_n),
                gather!(lanes, |car| input(car).wire.spindle_factor),
            );
            drive.direct_brake_nm = drive.direct_brake_nm + torque_nm * drive.pad_factor;
            drive.commands.master_bar = zero;
            drive.commands.circuit = lanes.pair(0.0, 0.0);
        }
        if let Some(supply) = &mut self.supply {
            let demand_bar = gather!(lanes, |car| [input(car).wire.plunger_bar; 4]);
            let demand_bar = zero.if_below(follows, lanes.first(pedal_bar), demand_bar);
            let share = L::split(drive.commands.circuit).1.at_least(follows);
            supply.advance([demand_bar, share], circuits, fluid, &mut drive.commands);
        }
    }

    /// The pressure that would press the pads as hard as the calipers' motors do.
    #[inline(always)]
    pub fn clamping_bar(&self) -> Option<L::Wheel> {
        let calipers = self.calipers.as_ref()?;
        Some(calipers.clamping_bar())
    }

    #[inline(always)]
    pub fn truth(&self, car: usize) -> WireTruth {
        let mut truth = WireTruth::default();
        if let Some(calipers) = &self.calipers {
            truth.clamp_force_n = L::wheels_of(&calipers.force_n, car);
            truth.clamp_demand_n = L::wheels_of(&calipers.demand_n, car);
        }
        if let Some(supply) = &self.supply {
            truth.plunger_bar = L::wheels_of(&supply.pressure_bar, car)[0];
            truth.plunger_stroke_cm3 = L::wheels_of(&supply.stroke_cm3, car)[0];
        }
        truth
    }
}

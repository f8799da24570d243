//! The surface under each wheel.

use super::Surface;
use crate::Car;
use crate::lanes::{Real, Wheels, per_lane};
use crate::tyre::{RearFactors, SteadyTyre};

per_lane! {
    /// A surface and an axle, as factors on the tyre's measured curves.
    #[derive(Clone, Copy)]
    pub struct Grip<L: Wheels> {
        pub force_scale: L::Wheel,
        pub slip_scale: L::Wheel,
        pub plough: L::Wheel,
    }
}

impl<L: Wheels> Grip<L> {
    pub fn new(lanes: L, surface: &Surface, measured_friction: f64, rear: RearFactors) -> Self {
        let force_scale = surface.mu.map_or(1.0, |mu| mu / measured_friction);
        let slip_scale = surface.stiffness / force_scale;
        Self {
            force_scale: lanes.axles(force_scale, force_scale * rear.rear_grip),
            slip_scale: lanes.axles(
                slip_scale,
                slip_scale * rear.rear_stiffness / rear.rear_grip,
            ),
            plough: lanes.all(surface.plough),
        }
    }
}

per_lane! {
    struct Area<L: Wheels> {
        from_m: L::Pair,
        to_m: L::Pair,
        grip: Grip<L>,
    }
}

per_lane! {
    pub struct GripMap<L: Wheels> {
        elsewhere: Grip<L>,
        patches: Vec<Area<L>>,
        /// The road's `mu` where a wheel's force scale is 1.
        pub unscaled_mu: L::Wheel,
    }
}

impl<L: Wheels> GripMap<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let friction = SteadyTyre::new(&car.tyre, &car.vehicle, 0, 0.0).nominal_friction();
        let rear = car.rear();
        let patches = car.road.patches.iter().map(|patch| Area {
            from_m: lanes.pair(patch.x_m[0], patch.y_m[0]),
            to_m: lanes.pair(patch.x_m[1], patch.y_m[1]),
            grip: Grip::new(lanes, &patch.surface, friction, rear),
        });
        Self {
            elsewhere: Grip::new(lanes, &car.road.surface, friction, rear),
            patches: patches.collect(),
            unscaled_mu: lanes.axles(friction, friction / rear.rear_grip),
        }
    }

    /// Whether position matters.
    #[inline(always)]
    pub fn has_patches(&self) -> bool {
        !self.patches.is_empty()
    }

    /// The surface outside every patch.
    #[inline(always)]
    pub fn elsewhere(&self) -> Grip<L> {
        self.elsewhere
    }

    #[inline(always)]
    pub fn at(&self, position_m: L::Pair) -> Grip<L> {
        let mut grip = self.elsewhere;
        let (no, yes) = (position_m.constant(0.0), position_m.constant(1.0));
        for patch in &self.patches {
            let (in_x, in_y) = L::split(position_m.if_below(
                patch.from_m,
                no,
                position_m.if_below(patch.to_m, yes, no),
            ));
            let (inside, half) = (in_x * in_y, in_x.constant(0.5));
            grip = Grip {
                force_scale: inside.if_below(half, grip.force_scale, patch.grip.force_scale),
                slip_scale: inside.if_below(half, grip.slip_scale, patch.grip.slip_scale),
                plough: inside.if_below(half, grip.plough, patch.grip.plough),
            };
        }
        grip
    }
}

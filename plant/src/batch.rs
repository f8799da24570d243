//! The plant's face: one or several cars stepped together, whatever the instruction set.

use fearless_simd::{Level, Simd};

use crate::fleet::{Cars, Fleet};
use crate::lanes::{FourCars, OneCar};
use crate::tyre::curves::Equations;
use crate::{BrakeKind, Car, Input, Integrator, Measurable, Model, Motor, Truth};

/// What cars must have in common to share a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    model: Model,
    tyre: Equations,
    belt_modes: bool,
    /// The rows of each table of `full`.
    kinematics: Option<([[usize; 8]; 2], usize)>,
    patches: usize,
    feels_heights: bool,
    friction_varies: bool,
    grip_depends_on_speed: bool,
    is_windy: bool,
    /// The kind, and the points of its torque curve.
    powertrain: Option<(Motor, usize)>,
    has_battery: bool,
    brakes: BrakeKind,
    integrator: Integrator,
    step_bits: u64,
}

impl Car {
    /// Whether it needs a [`crate::Relief`] of its own.
    pub(crate) fn feels_relief(&self) -> bool {
        self.feels_heights() || self.road.friction_varies()
    }

    pub(crate) fn feels_heights(&self) -> bool {
        self.model.has_heave() && !self.road.is_even()
    }

    /// Cars of equal shape can share a batch.
    pub fn shape(&self) -> Shape {
        let given = &self.vehicle.powertrain;
        Shape {
            feels_heights: self.feels_heights(),
            friction_varies: self.road.friction_varies(),
            grip_depends_on_speed: self.grip_depends_on_speed(),
            is_windy: self.road.side_wind.is_some(),
            powertrain: self.gear.map(|_| (given.motor, given.torque_nm.len())),
            has_battery: self.battery().is_some(),
            brakes: self.actuator.kind,
            model: self.model,
            tyre: Equations::of(&self.tyre),
            belt_modes: self.belt_modes,
            kinematics: (self.model == Model::Full)
                .then(|| self.vehicle.with(&self.deviation).suspension.rows()),
            patches: self.road.patches.len(),
            integrator: self.integrator,
            step_bits: self.step_s.to_bits(),
        }
    }
}

/// How many cars a batch steps at once. Results are equal to the bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// The quickest way to finish one run.
    One,
    /// More runs a second.
    Four,
}

/// The instructions that a batch uses. Results are equal to the bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Instructions {
    /// The widest vectors that this processor has.
    #[default]
    Best,
    /// Those that every processor of its architecture has.
    Baseline,
}

/// Cars in SIMD lanes.
pub struct Batch {
    cars: Box<dyn Cars>,
    shape: Shape,
}

impl Batch {
    /// A batch with `car` at its start in every lane.
    pub fn new(car: &Car, width: Width, instructions: Instructions) -> Self {
        let level = match instructions {
            Instructions::Best => Level::new(),
            Instructions::Baseline => Level::baseline(),
        };
        Self {
            cars: dispatched(level, width, car),
            shape: car.shape(),
        }
    }

    /// A batch of one.
    pub fn single(car: &Car) -> Self {
        Self::new(car, Width::One, Instructions::Best)
    }

    /// How many cars it holds.
    pub fn lanes(&self) -> usize {
        self.cars.lanes()
    }

    /// Puts `car` at its start in one lane, and leaves the others as they are.
    ///
    /// # Panics
    /// If the car has another [`Shape`].
    pub fn load(&mut self, lane: usize, car: &Car) {
        assert_eq!(
            car.shape(),
            self.shape,
            "cars in a batch must have one shape"
        );
        self.cars.load(lane, car);
    }

    /// Takes some steps. Both slices hold all steps of lane 0, then all of lane 1, and so on.
    ///
    /// Vanishing states are zeroed after each call, so a call should be no more than a few dozen steps.
    pub fn advance(&mut self, inputs: &[Input], measured: &mut [Measurable]) {
        assert!(inputs.len() == measured.len() && inputs.len().is_multiple_of(self.lanes()));
        self.cars.advance(inputs, measured);
    }

    /// The state of every car, one per lane.
    pub fn read(&self, truths: &mut [Truth]) {
        assert_eq!(truths.len(), self.lanes());
        self.cars.read(truths);
    }
}

fn dispatched(level: Level, width: Width, car: &Car) -> Box<dyn Cars> {
    // Each instruction set is another copy of the whole plant to compile, so SSE4.2 is left out.
    #[cfg(target_arch = "x86_64")]
    return match (level.as_avx512(), level.as_avx2(), level.as_sse2()) {
        (Some(simd), ..) => fleet(simd, width, car),
        (_, Some(simd), _) => fleet(simd, width, car),
        (.., simd) => fleet(simd.expect("x86-64 has SSE2"), width, car),
    };
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(level, simd => fleet(simd, width, car))
}

fn fleet(simd: impl Simd, width: Width, car: &Car) -> Box<dyn Cars> {
    match width {
        Width::One => Box::new(Fleet::new(OneCar(simd), car)),
        Width::Four => Box::new(Fleet::new(FourCars(simd), car)),
    }
}

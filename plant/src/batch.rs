//! The plant's face: one or several cars stepped together, whatever the instruction set.

use fearless_simd::{Level, dispatch};

use crate::body::Turn;
use crate::dynamics::{Drive, Dynamics, Forces, State};
use crate::hydraulics::Commands;
use crate::lanes::{FourCars, Lanes, OneCar, PerLane, Real};
use crate::tyre::curves::Equations;
use crate::{CIRCUIT_OF_WHEEL, Car, Input, Integrator, Measurable, Model, Truth};

/// Slip is reported against at least this road speed, so that it is defined at rest.
const LEAST_SLIP_SPEED_MPS: f64 = 0.1;

/// What cars must have in common to share a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    model: Model,
    tyre: Equations,
    patches: usize,
    integrator: Integrator,
    step_bits: u64,
}

impl Car {
    /// Cars of equal shape can share a batch.
    pub fn shape(&self) -> Shape {
        Shape {
            model: self.model,
            tyre: Equations::of(&self.tyre),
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
        let cars = dispatch!(level, simd => match width {
            Width::One => Fleet::boxed(OneCar(simd), car),
            Width::Four => Fleet::boxed(FourCars(simd), car),
        });
        Self {
            cars,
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

trait Cars: Send {
    fn lanes(&self) -> usize;
    fn load(&mut self, lane: usize, car: &Car);
    fn advance(&mut self, inputs: &[Input], measured: &mut [Measurable]);
    fn read(&self, truths: &mut [Truth]);
}

struct Fleet<L: Lanes> {
    dynamics: Dynamics<L>,
    state: State<L>,
    forces: Forces<L>,
    model: Model,
}

impl<L: Lanes> Fleet<L> {
    #[inline(never)]
    fn new(lanes: L, car: &Car) -> Self {
        let dynamics = Dynamics::new(lanes, car);
        let (state, forces) = dynamics.start(car);
        Self {
            dynamics,
            state,
            forces,
            model: car.model,
        }
    }

    fn boxed(lanes: L, car: &Car) -> Box<dyn Cars> {
        Box::new(Self::new(lanes, car))
    }

    #[inline(always)]
    fn drive<'a>(&self, input: impl Fn(usize) -> &'a Input) -> Drive<L> {
        let lanes = self.dynamics.lanes;
        macro_rules! gather {
            (|$input:ident| $values:expr) => {
                lanes.gather_wheels(
                    #[inline(always)]
                    |car| {
                        let $input = input(car);
                        $values
                    },
                )
            };
        }
        let mut drive = Drive {
            commands: Commands {
                master_bar: gather!(|input| by_wheel(input.master_bar)),
                valves: L::join(
                    gather!(|input| input.valves.inlet),
                    gather!(|input| input.valves.outlet),
                ),
                circuit: L::join(
                    gather!(|input| by_wheel(input.valves.isolation)),
                    gather!(|input| by_wheel(input.valves.pump)),
                ),
            },
            steer_rad: gather!(|input| [input.steer_rad, input.steer_rad, 0.0, 0.0]),
            drive_nm: gather!(|input| input.drive_nm),
            direct_brake_nm: gather!(|input| input.direct_brake_nm),
            pad_factor: gather!(|input| input.pad_factor),
            free: lanes.gather_body(
                #[inline(always)]
                |car| f64::from(u8::from(!input(car).hold_speed)),
            ),
        };
        if self.model == Model::QuarterCar {
            drive.keep_first_wheel(lanes);
        }
        drive
    }

    #[inline(always)]
    fn measurable(&self, car: usize) -> Measurable {
        let [felt_x, felt_y] = &self.forces.acceleration.felt_mps2;
        Measurable {
            wheel_speed_mps: L::wheels_of(&self.state.rim_mps, car),
            yaw_rate_radps: L::body_of(&self.state.motion.yaw_rate_radps, car) as f32,
            felt_mps2: [
                L::body_of(felt_x, car) as f32,
                L::body_of(felt_y, car) as f32,
            ],
        }
    }

    #[inline(always)]
    fn truths(&self, truths: &mut [Truth]) {
        let Self {
            dynamics,
            state,
            forces,
            ..
        } = self;
        let (motion, fluid) = (&state.motion, &state.fluid);
        let road_mps = dynamics
            .patch_velocity_mps(motion, Turn::by(forces.steer_rad))
            .0;
        // Signed by the direction of travel, so that a locked wheel reads −1 in reverse too.
        let slip = (state.rim_mps - road_mps)
            / road_mps
                .abs()
                .floored(LEAST_SLIP_SPEED_MPS)
                .copysign(road_mps);
        let mu = forces.grip.force_scale * dynamics.road.measured_friction;
        let ((fx_n, fy_n), (inlet, outlet)) = (L::split(forces.tyre_n), L::split(fluid.valves));
        for (car, truth) in truths[..L::CARS].iter_mut().enumerate() {
            let [first_circuit, second_circuit, ..] = L::wheels_of(&fluid.accumulator_cm3, car);
            *truth = Truth {
                x_m: L::body_of(&motion.x_m, car),
                y_m: L::body_of(&motion.y_m, car),
                yaw_rad: L::body_of(&motion.yaw_rad, car),
                distance_m: L::body_of(&motion.distance_m, car),
                vx_mps: L::body_of(&motion.vx_mps, car),
                vy_mps: L::body_of(&motion.vy_mps, car),
                yaw_rate_radps: L::body_of(&motion.yaw_rate_radps, car),
                ax_mps2: L::body_of(&forces.acceleration.true_mps2[0], car),
                ay_mps2: L::body_of(&forces.acceleration.true_mps2[1], car),
                measurable: self.measurable(car),
                slip: L::wheels_of(&slip, car),
                pressure_bar: L::wheels_of(&fluid.pressure_bar, car),
                fx_n: L::wheels_of(&fx_n, car),
                fy_n: L::wheels_of(&fy_n, car),
                fz_n: L::wheels_of(&forces.load_n, car),
                mu: L::wheels_of(&mu, car),
                inlet: L::wheels_of(&inlet, car),
                outlet: L::wheels_of(&outlet, car),
                accumulator_cm3: [first_circuit, second_circuit],
            };
        }
    }
}

#[inline(always)]
fn by_wheel(by_circuit: [f32; 2]) -> [f32; 4] {
    CIRCUIT_OF_WHEEL.map(|circuit| by_circuit[circuit])
}

impl<L: Lanes> Cars for Fleet<L> {
    fn lanes(&self) -> usize {
        L::CARS
    }

    fn load(&mut self, lane: usize, car: &Car) {
        let fresh = Self::new(self.dynamics.lanes, car);
        self.dynamics.take_lane(&fresh.dynamics, lane, L::CARS);
        self.state.take_lane(&fresh.state, lane, L::CARS);
        self.forces.take_lane(&fresh.forces, lane, L::CARS);
    }

    fn advance(&mut self, inputs: &[Input], measured: &mut [Measurable]) {
        let steps = inputs.len() / L::CARS;
        self.dynamics.lanes.vectorize(
            #[inline(always)]
            || {
                for step in 0..steps {
                    let drive = self.drive(
                        #[inline(always)]
                        |car| &inputs[car * steps + step],
                    );
                    self.dynamics
                        .advance(&mut self.state, &mut self.forces, &drive);
                    for car in 0..L::CARS {
                        measured[car * steps + step] = self.measurable(car);
                    }
                }
            },
        );
    }

    fn read(&self, truths: &mut [Truth]) {
        self.dynamics.lanes.vectorize(
            #[inline(always)]
            || self.truths(truths),
        );
    }
}

//! What goes into the plant and what comes out, for one car.

use crate::{Gear, TorqueRequest};

/// What acts on a car during one step. The quarter car takes wheel `fl` and circuit 0 alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    /// The modulator's commands, after their dead time.
    pub valves: Valves,
    /// The steady opening below which each outlet does not shut, whatever its driver does.
    pub outlet_leak: [f32; 4],
    /// Master-cylinder pressure per circuit, in the order of the [`crate::CircuitSplit`].
    pub master_bar: [f32; 2],
    /// Mean angle of the front wheels, as the steering sets it.
    pub steer_rad: f32,
    /// From 0 to 1. This and the next two act only on a car that has a [`crate::Car::gear`].
    pub accelerator: f32,
    /// The gear lever.
    pub gear: Gear,
    /// The controller's bounds on drive torque, after their delay.
    pub torque_request: TorqueRequest,
    /// Torque that turns each wheel forwards, beside the powertrain's.
    pub drive_nm: [f32; 4],
    /// Brake torque that bypasses the hydraulics; never negative.
    pub direct_brake_nm: [f32; 4],
    /// Factor on the torque of each brake's pads.
    pub pad_factor: [f32; 4],
    /// What brakes by wire are asked for, after their dead time.
    pub wire: WireInput,
    /// Holds the forward speed, as textbook bicycle models do.
    pub hold_speed: bool,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            valves: Valves::PASSIVE,
            outlet_leak: [0.0; 4],
            master_bar: [0.0; 2],
            steer_rad: 0.0,
            accelerator: 0.0,
            gear: Gear::Neutral,
            torque_request: TorqueRequest::NONE,
            drive_nm: [0.0; 4],
            direct_brake_nm: [0.0; 4],
            pad_factor: [1.0; 4],
            wire: WireInput::PASSIVE,
            hold_speed: false,
        }
    }
}

/// Commands to brakes by wire. Each [`crate::BrakeKind`] ignores those of the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WireInput {
    /// Whether they take their demand straight from [`Input::master_bar`], as on a car with no rig.
    pub follows_pedal: bool,
    /// The force that each caliper is to hold. At 0 it opens its clearance.
    pub clamp_n: [f32; 4],
    /// Factor on each spindle's top speed.
    pub spindle_factor: [f32; 4],
    /// The pressure that the plunger is to hold. [`Valves::pump`] is the share of its flow that it
    /// has, and a circuit with none is left to the driver's foot.
    pub plunger_bar: f32,
}

impl WireInput {
    /// An ordinary brake.
    pub const PASSIVE: Self = Self {
        follows_pedal: true,
        clamp_n: [0.0; 4],
        spindle_factor: [1.0; 4],
        plunger_bar: 0.0,
    };
}

/// The state of brakes by wire.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WireTruth {
    /// Of each electromechanical caliper.
    pub clamp_force_n: [f32; 4],
    /// What each was to hold in the last step.
    pub clamp_demand_n: [f32; 4],
    /// The pressure in front of the inlets of a one-box unit.
    pub plunger_bar: f32,
    /// How much of its stroke the plunger has used.
    pub plunger_stroke_cm3: f32,
}

/// Commands to the modulator, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Valves {
    /// Inlet opening per wheel.
    pub inlet: [f32; 4],
    /// The share of the time for which each outlet is to be open.
    pub outlet: [f32; 4],
    /// Per circuit; 1 is shut.
    pub isolation: [f32; 2],
    /// Share of full flow per circuit.
    pub pump: [f32; 2],
}

impl Valves {
    /// An ordinary brake.
    pub const PASSIVE: Self = Self {
        inlet: [1.0; 4],
        outlet: [0.0; 4],
        isolation: [0.0; 2],
        pump: [0.0; 2],
    };
}

/// What sensors measure, at the end of one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Measurable {
    /// Spin times radius.
    pub wheel_speed_mps: [f32; 4],
    /// About the body's vertical axis.
    pub yaw_rate_radps: f32,
    /// What accelerometers along the body's x and y read: acceleration less gravity.
    pub felt_mps2: [f32; 2],
}

/// The true state of a car. Forces and accelerations are those of the step that led to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Truth {
    /// World position of the centre of gravity.
    pub x_m: f64,
    /// World position of the centre of gravity.
    pub y_m: f64,
    /// Heading, not wrapped.
    pub yaw_rad: f64,
    /// Path length since the start.
    pub distance_m: f64,
    /// Forward speed.
    pub vx_mps: f64,
    /// Leftward speed.
    pub vy_mps: f64,
    /// Yaw rate.
    pub yaw_rate_radps: f64,
    /// Forward acceleration.
    pub ax_mps2: f64,
    /// Leftward acceleration.
    pub ay_mps2: f64,
    /// What sensors would measure now.
    pub measurable: Measurable,
    /// Longitudinal slip, without lag.
    pub slip: [f32; 4],
    /// What the deflection of each carcass carries, along and across, with the sign of the slip.
    pub carcass_n: [[f32; 4]; 2],
    /// How far each belt has turned ahead of its rim, and lies ahead of its hub. Zero without belt modes.
    pub belt_m: [[f32; 4]; 2],
    /// Each wheel's angle to the left of the car's heading.
    pub steer_rad: [f32; 4],
    /// Caliper pressure.
    pub pressure_bar: [f32; 4],
    /// Tyre force along the wheel.
    pub fx_n: [f32; 4],
    /// Tyre force across the wheel.
    pub fy_n: [f32; 4],
    /// Wheel load.
    pub fz_n: [f32; 4],
    /// The road's friction under each wheel, as a surface's `mu` states it.
    pub mu: [f32; 4],
    /// Inlet opening.
    pub inlet: [f32; 4],
    /// Outlet opening.
    pub outlet: [f32; 4],
    /// Fluid in each circuit's accumulator.
    pub accumulator_cm3: [f32; 2],
    /// The mean temperature of each brake disc.
    pub disc_temperature_c: [f32; 4],
    /// Zero where the model has no such motion.
    pub ride: RideTruth,
    /// Zero where the car has no such brakes.
    pub wire: WireTruth,
    /// Zero without a powertrain.
    pub powertrain: PowertrainTruth,
    /// Whether the centre of gravity has passed over the wheels. What follows means nothing.
    pub rolled_over: bool,
}

impl Truth {
    /// The speed over the ground.
    #[inline]
    pub fn speed_mps(&self) -> f64 {
        (self.vx_mps * self.vx_mps + self.vy_mps * self.vy_mps).sqrt()
    }
}

/// The body on its springs. Heights are from the position at rest on a flat road.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RideTruth {
    /// Positive with the right side down.
    pub roll_rad: f32,
    /// Positive with the nose down.
    pub pitch_rad: f32,
    /// Its rate.
    pub roll_rate_radps: f32,
    /// Its rate.
    pub pitch_rate_radps: f32,
    /// Height of the body.
    pub z_m: f32,
    /// Its rate.
    pub vz_mps: f32,
    /// Its acceleration.
    pub az_mps2: f32,
    /// Height of each wheel.
    pub wheel_z_m: [f32; 4],
    /// Its rate.
    pub wheel_vz_mps: [f32; 4],
    /// Compression of each strut.
    pub travel_m: [f32; 4],
    /// Height of the road under each wheel.
    pub road_z_m: [f32; 4],
    /// The gap under each tyre; zero on the road.
    pub lift_m: [f32; 4],
    /// Each wheel's lean against the road, positive with the top to the right.
    pub camber_rad: [f32; 4],
    /// Each tyre's aligning torque, positive to the left.
    pub aligning_nm: [f32; 4],
}

/// Engine, gearbox and shafts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PowertrainTruth {
    /// Of the engine, or the mean of the motors.
    pub engine_radps: f32,
    /// The pedal, from 0 to 1.
    pub accelerator: f32,
    /// From 1; 0 is neutral and −1 reverse.
    pub gear: i8,
    /// Whether the clutch is open for a shift.
    pub shifting: bool,
    /// The torque that each half-shaft turns its wheel forwards with.
    pub shaft_nm: [f32; 4],
    /// What the engine gives, as torque at each wheel in the direction of the gear. An engine's
    /// control unit reports this: it leaves out rotating inertia and the shafts' twist.
    pub engine_nm: [f32; 4],
    /// What the accelerator asks for, in the same terms.
    pub demand_nm: [f32; 4],
    /// The most torque with which the motors can brake each wheel. Zero without a battery.
    pub regeneration_limit_nm: [f32; 4],
    /// The battery's state of charge. Zero without one.
    pub charge_percent: f64,
}

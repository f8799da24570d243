//! What goes into the plant and what comes out, for one car.

/// The brake circuit of each wheel: fl and rr, then fr and rl.
pub const CIRCUIT_OF_WHEEL: [usize; 4] = [0, 1, 1, 0];

/// What acts on a car during one step. The quarter car takes wheel `fl` and circuit 0 alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    /// The modulator's commands, after their dead time.
    pub valves: Valves,
    /// Master-cylinder pressure per circuit.
    pub master_bar: [f32; 2],
    /// Angle of both front wheels.
    pub steer_rad: f32,
    /// Torque that turns each wheel forwards.
    pub drive_nm: [f32; 4],
    /// Brake torque that bypasses the hydraulics; never negative.
    pub direct_brake_nm: [f32; 4],
    /// Factor on each hydraulic brake's torque.
    pub pad_factor: [f32; 4],
    /// Holds the forward speed, as textbook bicycle models do.
    pub hold_speed: bool,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            valves: Valves::PASSIVE,
            master_bar: [0.0; 2],
            steer_rad: 0.0,
            drive_nm: [0.0; 4],
            direct_brake_nm: [0.0; 4],
            pad_factor: [1.0; 4],
            hold_speed: false,
        }
    }
}

/// Commands to the modulator, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Valves {
    /// Inlet opening per wheel.
    pub inlet: [f32; 4],
    /// Outlet opening per wheel.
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
    /// Yaw rate.
    pub yaw_rate_radps: f32,
    /// What accelerometers along x and y read: acceleration less gravity.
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
}

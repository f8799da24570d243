//! All that a controller sees and says. Wheels are in the order fl, fr, rl, rr.

/// One wheel-speed sensor. It has no sense of direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct WheelSensed {
    /// Teeth passed since the previous tick over the time they took. With no new edge it is held,
    /// but capped at one pitch over the time since the last edge.
    pub speed_mps: f64,
    /// Teeth passed so far; wraps.
    pub edge_count: u32,
    /// When the last one passed, on the clock of `time_us`.
    pub last_edge_us: u32,
}

/// What the powertrain reports on the bus. All is zero for a car that stays in neutral.
///
/// Torques are at the wheels, and positive when they drive the way the gear does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct DriveSensed {
    /// What the engine or motors give. Rotating inertia takes its share afterwards.
    pub torque_nm: [f64; 4],
    /// What the accelerator asks for.
    pub demand_nm: [f64; 4],
    /// Of the engine, or the mean of the motors.
    pub engine_speed_rpm: f64,
    /// From 0 to 100.
    pub accelerator_percent: f64,
    /// From 1; 0 is neutral and −1 reverse.
    pub gear: i32,
    /// Whether the clutch is open for a shift.
    pub shifting: bool,
}

/// The sensor signals of one tick, in ISO 8855 axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sensed {
    /// The wheel-speed sensors.
    pub wheels: [WheelSensed; 4],
    /// Positive in a left turn.
    pub yaw_rate_degps: f64,
    /// Negative under braking. It reads gravity on a grade.
    pub ax_mps2: f64,
    /// Positive in a left turn.
    pub ay_mps2: f64,
    /// Positive to the left.
    pub steering_wheel_deg: f64,
    /// The pressure the driver makes.
    pub master_pressure_bar: f64,
    /// The ECU's clock. It does not start at 0, and wraps.
    pub time_us: u32,
    /// Time since the message with yaw rate and accelerations last arrived. A late message
    /// counts from when it was due.
    pub inertial_age_us: u32,
    /// Time since the message with the steering angle last arrived, likewise.
    pub steering_age_us: u32,
    /// The powertrain's signals.
    pub drive: DriveSensed,
}

/// The commands of one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Command {
    /// Opening of each inlet valve, from 0 to 1. Normally open.
    pub inlet: [f64; 4],
    /// Opening of each outlet valve, from 0 to 1. Normally closed.
    pub outlet: [f64; 4],
    /// Cuts a circuit off from the master cylinder: first fl and rr, then fr and rl.
    pub isolation_shut: [bool; 2],
    /// Runs the pump of both circuits.
    pub pump_on: bool,
    /// Tells the driver that a function is lost.
    pub warning_lamp: bool,
    /// Whether `drive_max_nm` applies.
    pub lower_drive: bool,
    /// Whether `drive_min_nm` applies.
    pub raise_drive: bool,
    /// The most drive torque at each wheel, as in [`DriveSensed`]. Where one engine drives several
    /// wheels, the strictest of them decides. It wins over `drive_min_nm`.
    pub drive_max_nm: [f64; 4],
    /// The least. Zero withdraws engine braking and regeneration.
    pub drive_min_nm: [f64; 4],
}

impl Command {
    /// No command: the modulator is an ordinary brake.
    pub const PASSIVE: Self = Self {
        inlet: [1.0; 4],
        outlet: [0.0; 4],
        isolation_shut: [false; 2],
        pump_on: false,
        warning_lamp: false,
        lower_drive: false,
        raise_drive: false,
        drive_max_nm: [0.0; 4],
        drive_min_nm: [0.0; 4],
    };

    /// Whether it acts on the car. This, not a flag of the controller's, counts as intervention.
    pub fn intervenes(&self) -> bool {
        // Valves chatter, so a branch for each would be mispredicted.
        let moved = |wheel: usize| (self.inlet[wheel] != 1.0) | (self.outlet[wheel] != 0.0);
        (0..4).fold(self.pump_on, |any, wheel| any | moved(wheel))
            || self.isolation_shut.contains(&true)
            || self.lower_drive
            || self.raise_drive
    }

    /// What is wrong with it, if no car could carry it out.
    pub fn fault(&self) -> Option<String> {
        let is_opening = |opening: &f64| (0.0..=1.0).contains(opening);
        let openings = self.inlet.iter().chain(&self.outlet);
        if openings.fold(!self.lower_drive & !self.raise_drive, |all, opening| {
            all & is_opening(opening)
        }) {
            return None;
        }
        [("inlet", &self.inlet), ("outlet", &self.outlet)]
            .into_iter()
            .find_map(|(valve, openings)| {
                let wheel = openings.iter().position(|opening| !is_opening(opening))?;
                let name = brakebench_plant::WHEELS[wheel];
                Some(format!(
                    "the controller set `{valve}_{name}` to {}, which is not from 0 to 1",
                    openings[wheel]
                ))
            })
            .or_else(|| {
                let is_faulty = |applies: bool, bounds: &[f64; 4]| {
                    applies && bounds.iter().any(|nm| nm.is_nan())
                };
                (is_faulty(self.lower_drive, &self.drive_max_nm)
                    || is_faulty(self.raise_drive, &self.drive_min_nm))
                .then(|| "the controller asked for a drive torque that is not a number".into())
            })
    }
}

impl Default for Command {
    fn default() -> Self {
        Self::PASSIVE
    }
}

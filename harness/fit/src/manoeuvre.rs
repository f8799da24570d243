//! The kinds of driving that identify something: where a log holds each, and what is compared.

use brakebench_plant::{Motor, RADPS_PER_RPM, Vehicle};
use brakebench_reports::FitData;

use crate::recording::{Channel, Recording};

/// Ours: slower than this, sideslip and wheel speeds mean little.
const LEAST_SPEED_MPS: f64 = 5.0;
/// Ours: no car is this fast, so the sample is wrong.
const MOST_SPEED_MPS: f64 = 150.0;
/// Ours: above a pressure sensor's noise.
const BRAKING_BAR: f64 = 2.0;
/// Ours: beyond this, cornering slows the car.
const STRAIGHT_MPS2: f64 = 1.0;
/// A shift is over this many rows after the gear changes.
const SHIFT_ROWS: usize = 70;
/// Below this multiple of idle speed the plant's clutch may slip.
const HOLDING_IDLES: f64 = 2.0;

/// A kind of driving, in the order in which fits build on one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Manoeuvre {
    /// Rolling in neutral: drag and rolling resistance
    CoastDown,
    /// Working the accelerator: drive torque and its lag
    Drive,
    /// Steering: cornering stiffnesses, grip and yaw inertia
    Handling,
}

/// A signal in which the plant is compared with the log.
pub struct Output {
    pub channel: Channel,
    /// Errors below this are not told apart.
    pub least_noise: f64,
    /// The most that its sensor may be off: offset, gain in per cent, and delay in ms.
    pub sensor_limits: [f64; 3],
}

const fn output(channel: Channel, least_noise: f64, sensor_limits: [f64; 3]) -> Output {
    Output {
        channel,
        least_noise,
        sensor_limits,
    }
}

const SPEED: Output = output(Channel::Speed, 0.002, [0.0; 3]);
/// Only against a quick input does a delay show.
const LATE_SPEED: Output = output(Channel::Speed, 0.002, [0.0, 0.0, 200.0]);
/// An accelerometer leans with the body, and so reads gravity as a gain.
const AX: Output = output(Channel::Ax, 0.01, [1.5, 10.0, 100.0]);
const AY: Output = output(Channel::Ay, 0.01, [1.5, 20.0, 100.0]);
const YAW_RATE: Output = output(Channel::YawRate, 0.02, [3.0, 3.0, 50.0]);
const SIDESLIP: Output = output(Channel::Sideslip, 0.005, [2.0, 0.0, 100.0]);

impl Manoeuvre {
    pub(super) const ALL: [Self; 3] = [Self::CoastDown, Self::Drive, Self::Handling];

    pub(super) fn data(self) -> FitData {
        match self {
            Self::CoastDown => FitData::CoastDown,
            Self::Drive => FitData::Drive,
            Self::Handling => FitData::Handling,
        }
    }

    /// The first must be logged.
    pub(super) fn outputs(self) -> &'static [Output] {
        match self {
            Self::CoastDown => &[SPEED],
            Self::Drive => &[LATE_SPEED, AX],
            Self::Handling => &[YAW_RATE, AY, SIDESLIP],
        }
    }

    /// Ours: unless the first output varies by this much, a fit would follow noise and the road.
    pub(super) fn least_swing(self) -> f64 {
        match self {
            Self::CoastDown | Self::Drive => 1.0,
            Self::Handling => 4.0,
        }
    }

    /// How much keeping priors may multiply an error. Drag or torque are of use one at a time, but
    /// the balance of two axles is not: with the prior's grip on one of them, the car may spin.
    pub(super) fn most_cost_of_priors(self) -> f64 {
        match self {
            Self::CoastDown | Self::Drive => f64::INFINITY,
            Self::Handling => crate::solver::CONTRADICTED,
        }
    }

    /// Only the gear tells coasting from engine braking, unless the user has `vouched` for it.
    pub(super) fn needs(self, vouched: bool) -> &'static [Channel] {
        match self {
            Self::CoastDown if vouched => &[Channel::Speed],
            Self::CoastDown => &[Channel::Speed, Channel::Gear],
            Self::Drive => &[Channel::Speed, Channel::Gear, Channel::Accelerator],
            Self::Handling => &[Channel::Speed, Channel::Steering, Channel::YawRate],
        }
    }

    /// What [`Self::is_at`] looks for.
    pub(super) fn conditions(self) -> String {
        let own = match self {
            Self::CoastDown => "straight and unbraked in gear 0",
            Self::Drive => {
                "straight and unbraked in one of the vehicle's gears, with the clutch holding"
            }
            Self::Handling => "with no controller intervening",
        };
        format!("above {LEAST_SPEED_MPS} m/s, {own}")
    }

    /// Whether the car is driven so at `row`. The log has all that it [needs](Self::needs).
    pub(super) fn is_at(self, log: &Recording, row: usize, vehicle: &Vehicle) -> bool {
        let at = |channel| log.at(channel, row);
        let speed_mps = log.smooth_speed_mps(row);
        let is_logged = self
            .needs(true)
            .iter()
            .all(|&channel| at(channel).is_finite());
        let is_moving = (LEAST_SPEED_MPS..MOST_SPEED_MPS).contains(&speed_mps);
        if !is_logged || !is_moving || at(Channel::Intervention) > 0.0 {
            return false;
        }
        let is_braked = log.has(Channel::Brake) && !(..BRAKING_BAR).contains(&at(Channel::Brake));
        let is_turning = (at(Channel::YawRate).to_radians() * speed_mps).abs() > STRAIGHT_MPS2;
        let gear = at(Channel::Gear);
        let is_in_gear = || {
            let given = &vehicle.powertrain;
            let mut lately = row.saturating_sub(SHIFT_ROWS)..row;
            let rpm =
                || speed_mps / vehicle.wheel_radius_m * given.ratio(gear as i8) / RADPS_PER_RPM;
            (1.0..=given.gear_ratios.len() as f64).contains(&gear)
                && lately.all(|row| log.at(Channel::Gear, row) == gear)
                && (given.motor != Motor::Combustion || rpm() > HOLDING_IDLES * given.idle_rpm)
        };
        match self {
            Self::Handling => true,
            _ if is_braked || is_turning => false,
            Self::CoastDown => gear == 0.0 || !log.has(Channel::Gear),
            Self::Drive => is_in_gear(),
        }
    }
}

//! The keys of the procedures after ISO standards, and of the NHTSA fishhook.

use brakebench_text::Error;

use crate::Follower;
use crate::format::keys::{Keys, Range, Section};

const SPEED_KPH: Range = 20.0..=250.0;
const LATERAL_MPS2: Range = 0.5..=10.0;
const RADIUS_M: Range = 30.0..=1000.0;

table! {
    /// ISO 3888-1: the highest clean entry speed of the double lane change.
    pub struct DoubleLaneChange {
        /// Who steers. A `human` acts after `driver.reaction_s`, and a `robot` acts at once.
        follower: Follower = Follower::Robot;
        /// The lateral distance from the entry lane's far edge to the same edge of the side lane.
        lane_offset_m: f64 = 3.5, 2.5..=10.0;
        /// The position `x_m` at which the entry lane starts in a measured log.
        entry_x_m: f64 = 0.0, -1e6..=1e6;
    }
}

table! {
    /// ISO 3888-2: the highest clean entry speed of the obstacle avoidance.
    pub struct ObstacleAvoidance {
        /// Who steers. A `human` acts after `driver.reaction_s`, and a `robot` acts at once.
        follower: Follower = Follower::Robot;
        /// The position `x_m` at which the entry lane starts in a measured log.
        entry_x_m: f64 = 0.0, -1e6..=1e6;
    }
}

table! {
    /// ISO 7401: step input.
    pub struct StepSteer {
        /// The speed, which is held throughout.
        speed_kph: f64 = 100.0, SPEED_KPH;
        /// The steady lateral acceleration for which the steering amplitude is chosen.
        lateral_mps2: f64 = 4.0, LATERAL_MPS2;
    }
}

table! {
    /// ISO 7401: one period of a sine.
    pub struct SineSteer {
        /// The speed, which is held throughout.
        speed_kph: f64 = 100.0, SPEED_KPH;
        /// The steady lateral acceleration for which the steering amplitude is chosen.
        lateral_mps2: f64 = 4.0, LATERAL_MPS2;
        /// The frequency of the steering sine.
        frequency_hz: f64 = 0.5, 0.1..=2.0;
    }
}

table! {
    /// ISO 7401: gain and phase from a sweep.
    pub struct FrequencyResponse {
        /// The speed, which is held throughout.
        speed_kph: f64 = 100.0, SPEED_KPH;
        /// The steady lateral acceleration for which the steering amplitude is chosen.
        lateral_mps2: f64 = 2.0, LATERAL_MPS2;
        /// The lowest frequency that is evaluated.
        from_hz: f64 = 0.2, 0.1..=0.5;
        /// The highest frequency that is evaluated.
        to_hz: f64 = 2.0, 1.5..=5.0;
    }
}

table! {
    /// ISO 4138: steady cornering on one circle, at rising speeds.
    pub struct ConstantRadius {
        /// The radius of the circle.
        radius_m: f64 = 100.0, RADIUS_M;
        /// The highest lateral acceleration that is used to fit the gradients.
        fit_to_mps2: f64 = 4.0, 1.5..=10.0;
    }
}

table! {
    /// ISO 4138: steady cornering at one steering angle, at rising speeds.
    pub struct ConstantSteer {
        /// The radius that the steering angle gives at walking pace.
        radius_m: f64 = 50.0, RADIUS_M;
        /// The highest lateral acceleration that is used to fit the gradients.
        fit_to_mps2: f64 = 4.0, 1.5..=10.0;
    }
}

table! {
    /// ISO 4138: steady cornering at one speed, at rising steering angles.
    pub struct ConstantSpeed {
        /// The speed, which is held throughout.
        speed_kph: f64 = 100.0, SPEED_KPH;
        /// The highest lateral acceleration that is used to fit the gradients.
        fit_to_mps2: f64 = 4.0, 1.5..=10.0;
    }
}

table! {
    /// ISO 7975: braking in a turn, with the steering held.
    pub struct BrakingInTurn {
        /// The radius of the circle before braking.
        radius_m: f64 = 100.0, RADIUS_M;
        /// The lateral acceleration before braking.
        lateral_mps2: f64 = 5.0, LATERAL_MPS2;
    }
}

table! {
    /// ISO 14512: braking on split friction, with the steering held.
    pub struct OpenLoopSplit {
        /// The speed at the start of braking.
        speed_kph: f64 = 80.0, SPEED_KPH;
        /// The friction coefficient under one side of the car. The other side has the scenario's
        /// road.
        low_mu: f64 = 0.2, 0.02..=1.0;
    }
}

table! {
    /// ISO 21994: the mean of straight stops at full pedal.
    pub struct AbsStops {
        /// The speed at the start of braking.
        speed_kph: f64 = 100.0, 30.0..=250.0;
        /// The number of stops.
        stops: u64 = 10, 2..=1000;
    }
}

table! {
    /// The NHTSA fishhook (68 FR 59250).
    pub struct Fishhook {
        /// The steering-wheel angle for 0.3 g. Without it, the angle is measured.
        #[serde(skip_serializing_if = "Option::is_none")]
        a_deg: Option<f64> = None, 5.0..=160.0;
    }
}

plain_section!(DoubleLaneChange);
plain_section!(ObstacleAvoidance);
plain_section!(StepSteer);
plain_section!(SineSteer);
plain_section!(FrequencyResponse);
plain_section!(ConstantRadius);
plain_section!(ConstantSteer);
plain_section!(ConstantSpeed);
plain_section!(BrakingInTurn);
plain_section!(OpenLoopSplit);
plain_section!(AbsStops);
plain_section!(Fishhook);

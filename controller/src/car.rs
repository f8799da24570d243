//! The nameplate, turned once into the gains that the control laws multiply by.

use num_traits::Zero;

use crate::calibration::{CalibrationError, Parameter, quantise};
use crate::nameplate::Nameplate;
use crate::units::{Acceleration, Angle, Gain, Pressure, Ratio, Speed, Unit, Wide, YawRate};

const RADIANS_PER_DEGREE: Wide = Wide::lit("0.0174532925");

const WHEEL_RESPONSE: &Parameter = &Parameter::new(
    "brake gain × wheel_radius_m / wheel_inertia_kgm2",
    "0.05",
    "200",
    "Deceleration of a lifted wheel's rim, in m/s² for each bar.",
);
const BRAKE_EFFORT: &Parameter = &Parameter::new(
    "mass_kg × wheel_radius_m / brake gain",
    "1",
    "2000",
    "Pressure at which one brake slows the car by 1 m/s².",
);
const YAW_EFFORT: &Parameter = &Parameter::new(
    "yaw_inertia_kgm2 / (mass_kg × track)",
    "0.05",
    "10",
    "The length that relates a yaw acceleration to the braking that causes it.",
);

/// The gains of one axle's wheels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axle {
    /// Rim acceleration that a pressure imbalance causes.
    pub rim_response: Gain<Acceleration, Pressure>,
    /// Its inverse.
    pub rim_effort: Gain<Pressure, Acceleration>,
    /// Pressure at one wheel that slows the whole car.
    pub car_effort: Gain<Pressure, Acceleration>,
    /// Pressure at one wheel that changes the yaw rate by so much each second.
    pub yaw_effort: Gain<Pressure, YawRate>,
    /// Speed that yaw adds at the outer wheel.
    pub half_track: Gain<Speed, YawRate>,
    /// Sideways speed that yaw adds; negative at the rear.
    pub lever: Gain<Speed, YawRate>,
    /// Load of the outer wheel less that of the inner, over the car's mass, per lateral acceleration.
    pub load_shift: Ratio,
}

/// The gains of one car.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Car {
    /// Front, then rear.
    pub axles: [Axle; 2],
    /// Road-wheel angle over steering-wheel angle.
    pub steering: Ratio,
    /// Wheelbase in metres.
    pub wheelbase_m: Ratio,
    /// Yaw rate that a speed difference across the rear axle stands for.
    pub per_rear_track: Gain<YawRate, Speed>,
}

// Out of line, these 128-bit operations take 6 kB less flash.
#[inline(never)]
fn times(a: Wide, b: Wide) -> Wide {
    a.saturating_mul(b)
}

#[inline(never)]
fn over(dividend: Wide, divisor: Wide) -> Wide {
    dividend.checked_div(divisor).unwrap_or_else(Wide::zero)
}

fn unit<T: Unit>(value: Wide) -> T {
    T::from_fix(quantise(value))
}

impl Axle {
    fn new(
        plate: &Nameplate,
        brake_nm_per_bar: Wide,
        track_m: Wide,
        ahead_m: Wide,
        roll_share: Wide,
    ) -> Result<Self, CalibrationError> {
        let radius_m = plate.wheel_radius_m;
        let response = over(times(brake_nm_per_bar, radius_m), plate.wheel_inertia_kgm2);
        let effort = over(times(plate.mass_kg, radius_m), brake_nm_per_bar);
        let yaw_length_m = over(plate.yaw_inertia_kgm2, times(plate.mass_kg, track_m));
        WHEEL_RESPONSE.check(response)?;
        BRAKE_EFFORT.check(effort)?;
        YAW_EFFORT.check(yaw_length_m)?;
        let per_degree = |length_m: Wide| times(length_m, RADIANS_PER_DEGREE);
        Ok(Self {
            rim_response: unit(response),
            rim_effort: unit(over(Wide::ONE, response)),
            car_effort: unit(effort),
            yaw_effort: unit(times(per_degree(yaw_length_m * 2), effort)),
            half_track: unit(per_degree(track_m / 2)),
            lever: unit(per_degree(ahead_m)),
            load_shift: unit(over(times(roll_share, plate.cg_height_m * 2), track_m)),
        })
    }
}

impl Car {
    /// From a nameplate whose figures are each in range.
    pub fn new(plate: &Nameplate) -> Result<Self, CalibrationError> {
        let front = Axle::new(
            plate,
            plate.brake_front_nm_per_bar,
            plate.track_front_m,
            plate.cg_to_front_m,
            plate.front_roll_share,
        )?;
        let rear = Axle::new(
            plate,
            plate.brake_rear_nm_per_bar,
            plate.track_rear_m,
            -plate.cg_to_rear_m,
            Wide::ONE - plate.front_roll_share,
        )?;
        let rear_arc_m = times(plate.track_rear_m, RADIANS_PER_DEGREE);
        Ok(Self {
            axles: [front, rear],
            steering: unit(over(Wide::ONE, plate.steering_ratio)),
            wheelbase_m: unit(plate.cg_to_front_m + plate.cg_to_rear_m),
            per_rear_track: unit(over(Wide::ONE, rear_arc_m)),
        })
    }

    /// Steady yaw rate for each degree at the road wheels, from the bicycle model.
    pub fn yaw_gain(&self, speed: Speed, understeer_deg_per_g: Ratio) -> Gain<YawRate, Angle> {
        /// Radians per degree over gravity.
        const PER_DEG_PER_G: Ratio = Ratio::lit("0.001779");
        let speed = Ratio(speed.0);
        let length_m = self.wheelbase_m + speed * PER_DEG_PER_G * speed * understeer_deg_per_g;
        Gain::from_fix((speed / length_m).0)
    }
}

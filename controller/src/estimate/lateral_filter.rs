//! The extended Kalman filter for lateral speed and yaw rate.
//!
//! The yaw rate is `r = reading − offset`, and `v_y′ = a_y · (1 − gain_error) − v_x · r` holds on
//! any tyre. The gain error is mostly the gravity that the sensor reads as the body rolls. The
//! measurement is the rear axle's side force, which saturates with its slip angle: the filter is
//! linearised on that curve, so it leans on the tyre while it grips, and coasts while it slides.

use super::wide::{reciprocal, times};
use crate::units::{Acceleration, Fix, Ratio, Speed, Wide, YawRate};

/// Corrections come this far apart.
const STEP_S: Wide = Wide::lit("0.02");
const RADIANS_PER_DEGREE: Wide = Wide::lit("0.0174532925");
/// Variances at the start, which are also the most of the last two: (0.1 m/s)², (0.2 °/s)², (6 %)².
const INITIAL: [Wide; 3] = [Wide::lit("0.01"), Wide::lit("0.04"), Wide::lit("0.0036")];
/// What each step adds: a bank that comes and goes, a warming sensor, a change of load.
const NOISE: [Wide; 3] = [
    Wide::lit("0.0002"),
    Wide::lit("0.00002"),
    Wide::lit("0.0000005"),
];
/// (3 m/s)²: keeps every product in range however long the tyres slide.
const MAX_VARIANCE: Wide = Wide::lit("9");
/// Faster than any car slides, more than is left of a learnt offset, and a body that rolls 14 °/g.
const MAX_LATERAL_SPEED: Speed = Speed::lit("60");
const MAX_OFFSET: YawRate = YawRate::lit("0.4");
const GAIN_ERRORS: [Ratio; 2] = [Ratio::lit("-0.03"), Ratio::lit("0.2")];

/// The rear axle's force, per unit of the mass that it carries.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    /// Measured, less what the tyre model gives.
    pub surprise: Acceleration,
    /// How much the model's force falls for each m/s of lateral speed.
    pub slope: Ratio,
    pub noise: Acceleration,
}

#[derive(Clone, Debug)]
pub struct LateralFilter {
    pub lateral_speed: Speed,
    /// What the yaw-rate sensor still reads too much.
    pub yaw_offset: YawRate,
    pub gain_error: Ratio,
    /// The covariance of lateral speed with itself, the offset and the gain error.
    speed_row: [Wide; 3],
    offset_variance: Wide,
    offset_gain_covariance: Wide,
    gain_variance: Wide,
}

impl Default for LateralFilter {
    fn default() -> Self {
        Self {
            lateral_speed: Speed::ZERO,
            yaw_offset: YawRate::ZERO,
            gain_error: Ratio::ZERO,
            speed_row: [INITIAL[0], Wide::ZERO, Wide::ZERO],
            offset_variance: INITIAL[1],
            offset_gain_covariance: Wide::ZERO,
            gain_variance: INITIAL[2],
        }
    }
}

/// Rounds towards zero, so that a mirrored drive gives a mirrored estimate.
fn narrow(value: Wide) -> Fix {
    Fix::from_bits((value.to_bits() / (1 << 16)).clamp(-(1 << 30), 1 << 30) as i32)
}

impl LateralFilter {
    /// Takes a lateral speed that is known from elsewhere.
    pub fn reset(&mut self, lateral_speed: Speed) {
        self.lateral_speed = lateral_speed;
        self.speed_row = [INITIAL[0], Wide::ZERO, Wide::ZERO];
    }

    /// Integrates one tick of a lateral speed that changes at `rate`.
    #[inline]
    pub fn integrate(&mut self, rate: Acceleration) {
        self.lateral_speed = (self.lateral_speed + rate.over_tick()).limit(MAX_LATERAL_SPEED);
    }

    /// Advances the covariance by one step, at this speed and accelerometer reading.
    pub fn spread(&mut self, speed: Speed, ay: Acceleration) {
        let [variance, offset, gain] = self.speed_row;
        if variance >= MAX_VARIANCE {
            return;
        }
        let per_offset = times(speed.0.into(), times(RADIANS_PER_DEGREE, STEP_S));
        let per_gain = times((-ay).0.into(), STEP_S);
        let advance = |value: Wide, with_offset, with_gain| {
            value
                .wrapping_add(times(per_offset, with_offset))
                .wrapping_add(times(per_gain, with_gain))
        };
        let new_offset = advance(offset, self.offset_variance, self.offset_gain_covariance);
        let new_gain = advance(gain, self.offset_gain_covariance, self.gain_variance);
        let variance = advance(
            variance,
            offset.wrapping_add(new_offset),
            gain.wrapping_add(new_gain),
        );
        self.speed_row = [variance.wrapping_add(NOISE[0]), new_offset, new_gain];
        self.offset_variance = self.offset_variance.wrapping_add(NOISE[1]).min(INITIAL[1]);
        self.gain_variance = self.gain_variance.wrapping_add(NOISE[2]).min(INITIAL[2]);
    }

    /// Takes in a measurement, and returns by how much it moved the lateral speed.
    pub fn correct(&mut self, measurement: Measurement) -> Speed {
        let (slope, noise) = (
            Wide::from(measurement.slope.0),
            Wide::from(measurement.noise.0),
        );
        let shared = self.speed_row.map(|covariance| times(covariance, -slope));
        let spread = times(shared[0], -slope).wrapping_add(times(noise, noise));
        let inverse = reciprocal(spread);
        let gains = shared.map(|covariance| times(covariance, inverse));
        let [speed, offset, gain] =
            gains.map(|gain| narrow(times(gain, measurement.surprise.0.into())));

        self.lateral_speed += Speed(speed);
        self.yaw_offset = (self.yaw_offset + YawRate(offset)).limit(MAX_OFFSET);
        self.gain_error = (self.gain_error + Ratio(gain)).within(GAIN_ERRORS[0], GAIN_ERRORS[1]);
        let less = |covariance: Wide, row: usize, column: usize| {
            covariance.wrapping_sub(times(gains[row], shared[column]))
        };
        self.speed_row = [0, 1, 2].map(|column| less(self.speed_row[column], 0, column));
        self.offset_variance = less(self.offset_variance, 1, 1).max(Wide::ZERO);
        self.offset_gain_covariance = less(self.offset_gain_covariance, 1, 2);
        self.gain_variance = less(self.gain_variance, 2, 2).max(Wide::ZERO);
        Speed(speed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_textbook_filter_and_learns_the_roll() {
        let mut filter = LateralFilter::default();
        let mut state = [0.0; 3];
        let mut covariance = [[0.01, 0.0, 0.0], [0.0, 0.04, 0.0], [0.0, 0.0, 0.0036]];
        // No lateral speed at all, under a sensor that reads 10 % too much of a slalom.
        let (speed, slope, noise) = (20.0_f64, 5.0, 2.0);
        for step in 0..500 {
            let true_mps2 = 5.0 * libm::sin(f64::from(step) * 0.04);
            let reading = true_mps2 / 0.9;
            let rate = |offset: f64, gain: f64| {
                reading * (1.0 - gain) - true_mps2 + speed * offset.to_radians()
            };
            let own = rate(filter.yaw_offset.0.to_num(), filter.gain_error.0.to_num());
            (0..4).for_each(|_| filter.integrate(Acceleration(Fix::from_num(own))));
            filter.spread(
                Speed(Fix::from_num(speed)),
                Acceleration(Fix::from_num(reading)),
            );
            filter.correct(Measurement {
                surprise: Acceleration(filter.lateral_speed.0) * 5,
                slope: Ratio(Fix::from_num(slope)),
                noise: Acceleration(Fix::from_num(noise)),
            });

            state[0] += rate(state[1], state[2]) * 0.02;
            let jacobian = [
                [1.0, speed.to_radians() * 0.02, -reading * 0.02],
                [0.0, 1.0, 0.0],
                [0.0, 0.0, 1.0],
            ];
            let before = covariance;
            for (i, j) in (0..9).map(|n| (n / 3, n % 3)) {
                let terms =
                    (0..9).map(|n| jacobian[i][n / 3] * before[n / 3][n % 3] * jacobian[j][n % 3]);
                covariance[i][j] =
                    terms.sum::<f64>() + if i == j { NOISE[i].to_num() } else { 0.0 };
            }
            let (row, surprise) = (covariance[0], slope * state[0]);
            for i in 0..3 {
                let gain = -slope * row[i] / (slope * slope * row[0] + noise * noise);
                state[i] += gain * surprise;
                covariance[i] = core::array::from_fn(|j| covariance[i][j] + gain * slope * row[j]);
            }
            assert!((filter.lateral_speed.0.to_num::<f64>() - state[0]).abs() < 0.003);
            assert!((filter.gain_error.0.to_num::<f64>() - state[2]).abs() < 0.002);
        }
        assert!((filter.gain_error.0.to_num::<f64>() - 0.1).abs() < 0.005);
    }
}

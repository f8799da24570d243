//! The Kalman filter behind the speed estimate.
//!
//! `speed′ = reading − bias − gain_error · reading`. The bias holds the accelerometer's offset
//! and the road's grade. Variances span ten orders of magnitude, so all is in Q32.32.

use super::wide::{minus, plus, reciprocal};
use crate::units::{Acceleration, Ratio, Speed, TICKS_PER_S, Wide};

/// (0.05 m/s)²: one reading of the wheels.
const INITIAL_SPEED_VARIANCE: Wide = Wide::lit("0.0025");
/// (0.6 m/s²)²: an offset, and a grade of some 6 %.
const INITIAL_BIAS_VARIANCE: Wide = Wide::lit("0.36");
/// (1 %)².
const INITIAL_GAIN_VARIANCE: Wide = Wide::lit("0.0001");
/// Each tick: noise of 0.2 m/s² in a reading every 10 ms.
const SPEED_NOISE: Wide = Wide::lit("0.000002");
/// Each tick: the grade wanders by 0.015 m/s² in a second.
const BIAS_NOISE: Wide = Wide::lit("0.000001");
/// (10 m/s)²: keeps every product in range however long no wheel rolls freely.
const MAX_SPEED_VARIANCE: Wide = Wide::lit("100");
/// An offset and a grade of 40 %.
const MAX_BIAS: Wide = Wide::lit("4.5");
/// Sensor gain and body pitch together.
const MAX_GAIN_ERROR: Wide = Wide::lit("0.08");

#[derive(Clone, Debug)]
pub struct Kalman {
    speed: Wide,
    bias: Wide,
    gain_error: Wide,
    /// The covariance of speed with speed, bias and gain error.
    speed_row: [Wide; 3],
    bias_variance: Wide,
    bias_gain_covariance: Wide,
    gain_variance: Wide,
    /// The last reading without its errors.
    acceleration: Wide,
}

impl Default for Kalman {
    fn default() -> Self {
        Self {
            speed: Wide::ZERO,
            bias: Wide::ZERO,
            gain_error: Wide::ZERO,
            speed_row: [INITIAL_SPEED_VARIANCE, Wide::ZERO, Wide::ZERO],
            bias_variance: INITIAL_BIAS_VARIANCE,
            bias_gain_covariance: Wide::ZERO,
            gain_variance: INITIAL_GAIN_VARIANCE,
            acceleration: Wide::ZERO,
        }
    }
}

impl Kalman {
    pub fn speed(&self) -> Speed {
        Speed(self.speed.saturating_to_num())
    }

    /// In (m/s)².
    pub fn variance(&self) -> Ratio {
        Ratio(self.speed_row[0].saturating_to_num())
    }

    /// Overrides the speed, and leaves what has been learnt about the accelerometer.
    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed.0.into();
    }

    /// Admits that the speed may be off by `error` for a reason the model lacks.
    pub fn doubt(&mut self, error: Speed) {
        let error = Wide::from(error.0);
        self.speed_row[0] = plus(self.speed_row[0], error, error).min(MAX_SPEED_VARIANCE);
    }

    /// Admits that the readings' bias has just moved by about `change`.
    pub fn doubt_bias(&mut self, change: Acceleration) {
        let change = Wide::from(change.0);
        self.bias_variance = plus(self.bias_variance, change, change).min(MAX_BIAS);
    }

    /// Goes on with readings of the opposite sign, as when the car has begun to reverse.
    pub fn mirror(&mut self) {
        self.bias = self.bias.wrapping_neg();
        self.speed_row[1] = self.speed_row[1].wrapping_neg();
        self.bias_gain_covariance = self.bias_gain_covariance.wrapping_neg();
    }

    /// Starts afresh from a speed that is `surprise` above the estimate. If the `same_sensor` goes
    /// on, the error is taken to be a bias that began a second ago.
    pub fn restart(&mut self, surprise: Speed, same_sensor: bool) {
        let (speed, bias, surprise) = (self.speed, self.bias, Wide::from(surprise.0));
        *self = Self::default();
        self.speed = speed.saturating_add(surprise);
        if same_sensor {
            self.bias = bias.saturating_sub(surprise).min(MAX_BIAS);
        }
    }

    /// Integrates one tick, and returns the reading without its errors.
    #[inline]
    pub fn predict(&mut self, reading: Acceleration) -> Acceleration {
        const TICK_S: Wide = Wide::from_bits((1 << Wide::FRAC_NBITS) / TICKS_PER_S as i64);
        let reading = Wide::from(reading.0);
        let acceleration = minus(reading.saturating_sub(self.bias), self.gain_error, reading);
        self.speed = plus(self.speed, acceleration, TICK_S);
        self.acceleration = acceleration;

        let [speed, bias, gain] = self.speed_row;
        if speed < MAX_SPEED_VARIANCE {
            let advance = |value, with_bias, with_gain| {
                minus(value, plus(with_bias, with_gain, reading), TICK_S)
            };
            let new_bias = advance(bias, self.bias_variance, self.bias_gain_covariance);
            let new_gain = advance(gain, self.bias_gain_covariance, self.gain_variance);
            let new_speed = advance(
                speed,
                bias.saturating_add(new_bias),
                gain.saturating_add(new_gain),
            );
            self.speed_row = [new_speed.saturating_add(SPEED_NOISE), new_bias, new_gain];
            self.bias_variance = self.bias_variance.saturating_add(BIAS_NOISE);
        }
        Acceleration(acceleration.saturating_to_num())
    }

    /// The car stands, so all that the accelerometer reads is bias.
    pub fn stand(&mut self) {
        /// 0.15 s.
        const SHARE: Wide = Wide::lit("0.03");
        /// (0.04 m/s²)²: the noise that this leaves.
        const VARIANCE: Wide = Wide::lit("0.0016");
        self.bias = plus(self.bias, self.acceleration, SHARE).clamp(-MAX_BIAS, MAX_BIAS);
        self.bias_variance = minus(
            self.bias_variance,
            self.bias_variance.saturating_sub(VARIANCE),
            SHARE * 2,
        );
        self.bias_gain_covariance = Wide::ZERO;
        (self.speed, self.speed_row) = (Wide::ZERO, Self::default().speed_row);
    }

    /// Takes in a measurement that is `surprise` above the estimate, with deviation `noise`.
    #[inline]
    pub fn correct(&mut self, surprise: Speed, noise: Speed) {
        let noise = Wide::from(noise.0);
        let [speed, bias, gain] = self.speed_row;
        let spread = plus(speed.max(Wide::ZERO), noise, noise);
        let inverse = reciprocal(spread);
        let [to_speed, to_bias, to_gain] = [speed, bias, gain].map(|p| p.wrapping_mul(inverse));

        let surprise = Wide::from(surprise.0);
        self.speed = plus(self.speed, to_speed, surprise);
        self.bias = plus(self.bias, to_bias, surprise).clamp(-MAX_BIAS, MAX_BIAS);
        self.gain_error =
            plus(self.gain_error, to_gain, surprise).clamp(-MAX_GAIN_ERROR, MAX_GAIN_ERROR);
        self.speed_row = [speed, bias, gain].map(|p| minus(p, to_speed, p));
        self.bias_variance = minus(self.bias_variance, to_bias, bias).max(Wide::ZERO);
        self.bias_gain_covariance = minus(self.bias_gain_covariance, to_bias, gain);
        self.gain_variance = minus(self.gain_variance, to_gain, gain).max(Wide::ZERO);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Fix;

    type Matrix = [[f64; 3]; 3];

    fn times(a: Matrix, b: Matrix) -> Matrix {
        core::array::from_fn(|i| core::array::from_fn(|j| (0..3).map(|k| a[i][k] * b[k][j]).sum()))
    }

    #[test]
    fn follows_the_textbook_filter_and_learns_the_accelerometer() {
        let mut filter = Kalman::default();
        filter.set_speed(Speed::lit("40"));
        let mut state = [40.0, 0.0, 0.0];
        let mut covariance = [[0.0025, 0.0, 0.0], [0.0, 0.36, 0.0], [0.0, 0.0, 1e-4]];
        let mut true_mps = 40.0;
        for tick in 0..1000 {
            // Rolls for a second, then brakes with the wheels read once at half time.
            let true_mps2 = if tick < 200 { 0.0 } else { -8.0 };
            let reading = true_mps2 * 1.015 + 0.75;
            true_mps += true_mps2 * 0.005;
            filter.predict(Acceleration(Fix::from_num(reading)));
            state[0] += (reading - state[1] - state[2] * reading) * 0.005;
            let step = [
                [1.0, -0.005, -0.005 * reading],
                [0.0, 1.0, 0.0],
                [0.0, 0.0, 1.0],
            ];
            let transposed = core::array::from_fn(|i| step.map(|row| row[i]));
            covariance = times(times(step, covariance), transposed);
            covariance[0][0] += 2e-6;
            covariance[1][1] += 1e-6;
            if tick < 200 || (600..610).contains(&tick) {
                filter.correct(
                    Speed(Fix::from_num(true_mps)) - filter.speed(),
                    Speed::lit("0.03"),
                );
                let (row, surprise) = (covariance[0], true_mps - state[0]);
                for i in 0..3 {
                    let gain = row[i] / (row[0] + 0.03 * 0.03);
                    state[i] += gain * surprise;
                    covariance[i] = core::array::from_fn(|j| covariance[i][j] - gain * row[j]);
                }
            }
            assert!((filter.speed().0.to_num::<f64>() - state[0]).abs() < 1e-3);
            assert!((filter.variance().0.to_num::<f64>() - covariance[0][0]).abs() < 1e-4);
        }
        // Uncorrected, the gain error alone would be 0.48 m/s by now.
        assert!((filter.speed().0.to_num::<f64>() - true_mps).abs() < 0.03);
    }
}

//! The Kalman filter behind the speed estimate.
//!
//! `speed′ = reading − bias − gain_error · reading`. The bias holds the accelerometer's offset
//! and the road's grade. Variances span ten orders of magnitude, so all is in Q32.32.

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
        }
    }
}

/// `sum + a · b`.
#[inline]
fn plus(sum: Wide, a: Wide, b: Wide) -> Wide {
    sum.saturating_add(a.saturating_mul(b))
}

/// `sum − a · b`.
#[inline]
fn minus(sum: Wide, a: Wide, b: Wide) -> Wide {
    sum.saturating_sub(a.saturating_mul(b))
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

    /// Integrates one tick, and returns the reading without its errors.
    #[inline]
    pub fn predict(&mut self, reading: Acceleration) -> Acceleration {
        const TICK_S: Wide = Wide::from_bits((1 << Wide::FRAC_NBITS) / TICKS_PER_S as i64);
        let reading = Wide::from(reading.0);
        let acceleration = minus(reading.saturating_sub(self.bias), self.gain_error, reading);
        self.speed = plus(self.speed, acceleration, TICK_S);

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

    /// Takes in a measurement that is `surprise` above the estimate, with deviation `noise`.
    #[inline]
    pub fn correct(&mut self, surprise: Speed, noise: Speed) {
        let noise = Wide::from(noise.0);
        let [speed, bias, gain] = self.speed_row;
        let spread = plus(speed.max(Wide::ZERO), noise, noise);
        // A 64-bit division; that of `Wide` takes 128 bits.
        let Some(inverse) = (1_i64 << 62).checked_div(spread.to_bits()) else {
            return;
        };
        let inverse = Wide::from_bits(inverse.saturating_mul(4));
        let [to_speed, to_bias, to_gain] = [speed, bias, gain].map(|p| p.saturating_mul(inverse));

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

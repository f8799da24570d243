//! The keys of the procedures of FMVSS 126, UN R13-H and FMVSS 135.

use crate::{
    Error,
    format::keys::{Keys, Section},
};

table! {
    /// FMVSS 126 S7.6 and S7.9: slowly increasing steer, then both sine-with-dwell series.
    pub struct SineWithDwell {
        /// The track's peak friction coefficient. The scenario's road stands for 1.02.
        pfc: f64 = 1.02, 0.5..=1.5;
        /// The steering-wheel angle A, if it is known already.
        #[serde(skip_serializing_if = "Option::is_none")]
        a_deg: Option<f64> = None, 5.0..=200.0;
        /// The lateral acceleration from which A is fitted.
        fit_from_g: f64 = 0.1, 0.0..=0.25;
        /// The lateral acceleration up to which it is.
        fit_to_g: f64 = 0.375, 0.3..=0.5;
        /// For logs: the accelerometer's place ahead of the centre of gravity.
        accelerometer_x_m: f64 = 0.0, -10.0..=10.0;
        /// Its place to the left.
        accelerometer_y_m: f64 = 0.0, -2.0..=2.0;
        /// Its place above.
        accelerometer_z_m: f64 = 0.0, -3.0..=3.0;
    }
}

plain_section!(SineWithDwell);

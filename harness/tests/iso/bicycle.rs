//! Against the closed forms of the linear bicycle.

use std::f64::consts::{PI, TAU};

use brakebench_procedures as procedure;
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::run::{Outcome, Run};

use crate::support::{assert_close, scenario};
use crate::{assert_passes, metric};

/// `sedan` as the textbook's bicycle, with 60 kN/rad on each axle.
const LINEAR: &str = "model = 'bicycle'
    vehicle = { drag_area_m2 = 0, rolling_resistance = 0 }
    [tyre]
    model = 'linear'
    relaxation = false
    cornering_stiffness_front_n_per_rad = 6e4
    cornering_stiffness_rear_n_per_rad = 6e4
    [procedure]\n";

fn perform(software: &dyn Ecu, toml: &str) -> Outcome {
    procedure::outcomes(software, &[Run::traced(scenario(toml))]).remove(0)
}

/// The gain and phase of yaw rate and of lateral acceleration, per road-wheel radian.
fn bicycle(speed_mps: f64, frequency_hz: f64) -> [[f64; 2]; 2] {
    let (m, inertia, a, b, c, v) = (1450.0, 2400.0, 1.05, 1.5, 6e4, speed_mps);
    let l = a + b;
    // Each is a quadratic in s, the highest power first.
    let at = |[s2, s1, s0]: [f64; 3]| {
        let w = TAU * frequency_hz;
        [
            libm::hypot(s0 - s2 * w * w, s1 * w),
            libm::atan2(s1 * w, s0 - s2 * w * w),
        ]
    };
    let below = at([
        m * inertia,
        (2.0 * c * inertia + m * c * (a * a + b * b)) / v,
        c * c * l * l / (v * v) + m * c * (b - a),
    ]);
    [
        [0.0, m * a * c, c * c * l / v],
        [c * inertia, c * c * l * b / v, c * c * l],
    ]
    .map(at)
    .map(|above| [above[0] / below[0], (above[1] - below[1]).to_degrees()])
}

#[test]
fn the_bode_plot_is_the_linear_bicycles() {
    let outcome = perform(&OpenLoop, &format!("{LINEAR}kind = 'frequency-response'"));
    assert_passes(&outcome);
    let charts = &outcome.details.as_ref().unwrap().charts;
    for (output, per_degree) in [(0, 1.0 / 16.0), (1, PI / 180.0 / 16.0)] {
        let [gains, phases] = [output, output + 2].map(|chart| &charts[chart].series[0].points);
        assert_eq!(gains.len(), 37);
        for (&[frequency_hz, gain], [_, phase_deg]) in gains.iter().zip(phases) {
            let [expected, expected_deg] = bicycle(100.0 / 3.6, frequency_hz)[output];
            assert_close(gain, expected * per_degree, 2.0);
            assert!(
                (phase_deg - expected_deg).abs() < 1.5,
                "{phase_deg}° at {frequency_hz} Hz, not {expected_deg}°"
            );
        }
    }
    assert_close(
        metric(&outcome, "yaw_phase_lag_deg"),
        -bicycle(100.0 / 3.6, 1.0)[0][1],
        1.0,
    );
}

#[test]
fn the_step_response_is_the_linear_bicycles() {
    // An ideal step at 80 km/h gives 4.772 °/s per degree, with a peak of 5.230 at 0.548 s.
    let outcome = perform(
        &OpenLoop,
        &format!("{LINEAR}kind = 'step-steer'\nspeed_kph = 80"),
    );
    assert_passes(&outcome);
    assert_close(metric(&outcome, "yaw_gain_per_s"), 4.772 / 16.0, 0.3);
    assert_close(metric(&outcome, "yaw_overshoot_percent"), 9.6, 4.0);
    assert_close(metric(&outcome, "yaw_peak_time_s"), 0.548, 2.0);
}

#[test]
fn all_three_steady_methods_find_the_linear_bicycles_gradients() {
    for kind in ["constant-radius", "constant-speed", "constant-steer"] {
        let outcome = perform(&OpenLoop, &format!("{LINEAR}kind = '{kind}'"));
        assert_passes(&outcome);
        assert_close(
            metric(&outcome, "understeer_gradient_deg_per_g"),
            2.397,
            1.5,
        );
        // The rear axle's load over its stiffness.
        let rear_deg = (1450.0 * 9.81 * 1.05 / 2.55 / 6e4_f64).to_degrees();
        assert_close(
            metric(&outcome, "sideslip_gradient_deg_per_g"),
            -rear_deg,
            1.5,
        );
    }
}

#[test]
fn steady_cornering_ends_at_the_friction_limit() {
    let limited = LINEAR.replace("relaxation = false", "mu = 0.5");
    let outcome = perform(&OpenLoop, &format!("{limited}kind = 'constant-radius'"));
    assert_close(metric(&outcome, "highest_lateral_mps2"), 0.5 * 9.81, 5.0);
}

//! Signals that stay exactly constant while the others show that they must have changed, as those of
//! a dead sensor or an unconnected channel do. Every threshold is ours.

use brakebench_interface::WHEELS;

use crate::statistics::extent;
use crate::{Sampled, Trace};

/// Signals are averaged over this long.
const WINDOW_S: f64 = 0.5;
/// Slower than this, turning is not looked for.
const DRIVING_MPS: f64 = 5.0;
/// The least travel and changes that no sensor can miss.
const TRAVEL_M: f64 = 3.0;
const SPEED_CHANGE_MPS: f64 = 2.0;
const ACCELERATION_CHANGE_MPS2: f64 = 2.0;
const TURN_DEGPS: f64 = 3.0;
/// Sideslip is small, so it takes a sharper turn to move a coarse sensor.
const SHARP_TURN_DEGPS: f64 = 10.0;
/// Any car above [`DRIVING_MPS`] turns at least this much for each degree at the steering wheel.
const DEGPS_PER_STEERING_DEG: f64 = 0.1;

/// A signal that cannot be believed.
pub struct DeadSignal {
    /// Its name.
    pub name: String,
    /// The value that it keeps.
    pub value: f64,
    /// What the car does meanwhile, in words.
    pub although: &'static str,
}

/// How the car turns, by the signal that shows most.
#[derive(Default)]
struct Turning {
    peak_degps: f64,
    /// From the lowest yaw rate to the highest.
    range_degps: f64,
}

fn constant(log: &Trace, name: &str) -> Option<f64> {
    let mut values = log.column(name)?;
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

fn turning(log: &Trace, speed: &Sampled) -> Turning {
    let live = |name| {
        let signal = Sampled::of(log, name)
            .ok()
            .filter(|_| constant(log, name).is_none());
        Some(signal?.moving_average(WINDOW_S))
    };
    let times_s = (speed.between(speed.start_s + WINDOW_S, speed.end_s() - WINDOW_S))
        .map(|[time_s, _]| time_s)
        .filter(|time_s| {
            [-WINDOW_S, WINDOW_S]
                .iter()
                .all(|by_s| speed.at(time_s + by_s) > DRIVING_MPS)
        });
    let path = live("x_m").zip(live("y_m")).map(|(x, y)| {
        let chord = |from_s: f64| [&x, &y].map(|axis| axis.at(from_s + WINDOW_S) - axis.at(from_s));
        speed.with(speed.since(speed.start_s).map(|[time_s, _]| {
            let [[ax, ay], [bx, by]] = [time_s - WINDOW_S, time_s].map(chord);
            libm::atan2(ax * by - ay * bx, ax * bx + ay * by).to_degrees() / WINDOW_S
        }))
    });
    let lateral =
        live("ay_mps2").map(|ay| ay.zip(speed, |ay, mps| (ay / mps.max(1.0)).to_degrees()));
    let steered = live("steering_wheel_deg").map(|deg| deg.map(|deg| deg * DEGPS_PER_STEERING_DEG));
    // The last two may have a large offset, so only their changes count.
    let rates_degps = [
        (live("yaw_deg").map(|yaw| yaw.derivative()), true),
        (live("yaw_rate_degps"), true),
        (path, true),
        (lateral, false),
        (steered, false),
    ];
    let mut turning = Turning::default();
    for (rate, is_absolute) in rates_degps {
        let Some(rate) = rate else { continue };
        let [least, most] = extent(times_s.clone().map(|time_s| rate.at(time_s)));
        turning.range_degps = turning.range_degps.max(most - least);
        if is_absolute {
            turning.peak_degps = turning.peak_degps.max(most).max(-least);
        }
    }
    turning
}

/// The dead signals of `log`, whose rows are evenly spaced.
pub fn dead_signals(log: &Trace) -> Vec<DeadSignal> {
    let Ok(speed) = Sampled::of(log, "speed_mps") else {
        return Vec::new();
    };
    let speed = speed.map(f64::abs).moving_average(WINDOW_S);
    let (start_s, end_s) = (speed.start_s, speed.end_s());
    let moves = speed.integral(start_s).at(end_s) > TRAVEL_M;
    let changes_speed = speed.span(start_s, end_s) > SPEED_CHANGE_MPS;
    let changes_acceleration = speed
        .derivative()
        .span(start_s + WINDOW_S, end_s - WINDOW_S)
        > ACCELERATION_CHANGE_MPS2;
    let Turning {
        peak_degps,
        range_degps,
    } = turning(log, &speed);
    let (swerves, turns) = (
        range_degps > TURN_DEGPS,
        peak_degps.max(range_degps) > TURN_DEGPS,
    );
    let is_fixed = |name| log.column_index(name).is_none() || constant(log, name).is_some();
    let has_fixed_position = constant(log, "x_m").is_some() && is_fixed("y_m");
    let is_wheel_speed = |name: &str| {
        WHEELS
            .iter()
            .any(|wheel| name == format!("wheel_speed_{wheel}_mps"))
    };
    // The slip is constant if the speed was taken from that wheel.
    let is_unconfirmed_slip = |name: &str, slip: f64| {
        let Some(wheel) = name
            .strip_prefix("slip_")
            .filter(|wheel| WHEELS.contains(wheel))
        else {
            return false;
        };
        let speeds = log
            .column(&format!("wheel_speed_{wheel}_mps"))
            .zip(log.column("vx_mps"));
        speeds.is_none_or(|(wheel_mps, vx_mps)| {
            wheel_mps
                .zip(vx_mps)
                .any(|(wheel, vx)| (wheel - vx - slip * vx.abs()).abs() > SPEED_CHANGE_MPS)
        })
    };

    let dead = log.columns().iter().filter_map(|name| {
        let value = constant(log, name)?;
        let although = match name.as_str() {
            "distance_m" if moves => "the car moves",
            "x_m" | "y_m" if moves && has_fixed_position => "the car moves",
            "x_m" | "y_m" | "yaw_deg" if turns => "the car turns",
            // On a steady circle these are constant, but not zero.
            "yaw_rate_degps" | "ay_mps2" if swerves || turns && value == 0.0 => "the car turns",
            "sideslip_deg" | "vy_mps" if range_degps > SHARP_TURN_DEGPS => "the car turns",
            "ax_mps2" if changes_acceleration => "the car's speed changes",
            name if changes_speed
                && (name == "vx_mps"
                    || is_wheel_speed(name)
                    || is_unconfirmed_slip(name, value)) =>
            {
                "the car's speed changes"
            }
            _ => return None,
        };
        Some(DeadSignal {
            name: name.clone(),
            value,
            although,
        })
    });
    dead.collect()
}

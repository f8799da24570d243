//! Drives the plant as the logged car was driven. It is never told how that car answered.

use std::array::from_fn;

use brakebench_plant::{
    Batch, Car, GRAVITY_MPS2, Gear, Input, Instructions, Measurable, Truth, Width,
};
use brakebench_scenarios::Scenario;
use brakebench_sim::columns::sideslip_rad;

use crate::manoeuvre::Manoeuvre;
use crate::pieces::{Piece, SETTLING_ROWS};
use crate::recording::{Channel, ROW_S, Recording};

/// Before it settles, the plant gets this run-up to build side force, torque and boost.
const RUN_UP_ROWS: usize = 150;
/// The wanted acceleration is the slope over this many rows to either side.
const SLOPE_ROWS: usize = 10;
/// How fast an error of speed is made good.
const SPEED_GAIN_PER_S: f64 = 4.0;
/// To follow the speed, a wheel is asked for at most this share of its grip, and for less and less
/// between these slips, so that it neither locks nor spins.
const MOST_GRIP: f64 = 0.9;
const FADING_SLIPS: [f64; 2] = [0.1, 0.6];

/// A car, and how far the log's steering angle is above the true one.
pub type Trial<'a> = (&'a Car, f64);

/// The scenario's car, at a step that divides a row.
pub fn car_of(scenario: &Scenario) -> Car {
    scenario.car(ROW_S / (ROW_S * 1e3 / scenario.step_ms).ceil())
}

/// For each trial and each of the manoeuvre's outputs, the value at every row of `piece`, with
/// [`SETTLING_ROWS`] more in front.
pub fn follow(
    manoeuvre: Manoeuvre,
    trials: &[Trial<'_>],
    log: &Recording,
    piece: &Piece,
) -> Vec<Vec<Vec<f64>>> {
    let lanes = trials.chunks(4);
    lanes
        .flat_map(|trials| follow_in_lanes(manoeuvre, trials, log, piece))
        .collect()
}

fn follow_in_lanes(
    manoeuvre: Manoeuvre,
    trials: &[Trial<'_>],
    log: &Recording,
    piece: &Piece,
) -> Vec<Vec<Vec<f64>>> {
    // Where the log has no run-up, its first usable row stands in.
    let row_at = |tick: usize| {
        (piece.rows.start + tick)
            .saturating_sub(RUN_UP_ROWS + SETTLING_ROWS)
            .clamp(piece.stretch.start, piece.stretch.end - 1)
    };
    let follows_speed = manoeuvre == Manoeuvre::Handling;
    let first = row_at(if follows_speed { 0 } else { RUN_UP_ROWS });
    let gear =
        (manoeuvre == Manoeuvre::Drive).then(|| Gear::Fixed(log.at(Channel::Gear, first) as u8));
    let starting = |(car, _): &Trial<'_>| Car {
        speed_mps: log.smooth_speed_mps(first),
        gear,
        ..Car::clone(car)
    };
    let width = if trials.len() == 1 {
        Width::One
    } else {
        Width::Four
    };
    let mut batch = Batch::new(&starting(&trials[0]), width, Instructions::Best);
    for (lane, trial) in trials.iter().enumerate().skip(1) {
        batch.load(lane, &starting(trial));
    }

    let steps = (ROW_S / trials[0].0.step_s).round() as usize;
    let mut inputs = vec![Input::default(); steps * batch.lanes()];
    let mut measured = vec![Measurable::default(); inputs.len()];
    let mut truths = vec![Truth::default(); batch.lanes()];
    let mut outputs = vec![vec![Vec::new(); manoeuvre.outputs().len()]; trials.len()];
    for tick in 0..RUN_UP_ROWS + SETTLING_ROWS + piece.rows.len() {
        batch.read(&mut truths);
        for (lane, (&(car, steering_offset_deg), truth)) in trials.iter().zip(&truths).enumerate() {
            if tick >= RUN_UP_ROWS {
                for (values, output) in outputs[lane].iter_mut().zip(manoeuvre.outputs()) {
                    values.push(reading(truth, output.channel));
                }
            }
            let ends = |channel| [tick, tick + 1].map(|tick| log.at(channel, row_at(tick)));
            let (mut steer_rad, mut accelerator) = ([0.0; 2], [0.0; 2]);
            let mut input = Input {
                gear: gear.unwrap_or_default(),
                hold_speed: !follows_speed && tick < RUN_UP_ROWS,
                ..Input::default()
            };
            if follows_speed {
                steer_rad = ends(Channel::Steering).map(|deg| {
                    (deg - steering_offset_deg).to_radians() / car.vehicle.steering_ratio
                });
                let [before, now, after] =
                    [tick.saturating_sub(SLOPE_ROWS), tick, tick + SLOPE_ROWS]
                        .map(|tick| log.smooth_speed_mps(row_at(tick)));
                let wanted_mps2 = (after - before) / (2.0 * SLOPE_ROWS as f64 * ROW_S)
                    + SPEED_GAIN_PER_S * (now - truth.vx_mps);
                push(car, truth, steer_rad[0], wanted_mps2, &mut input);
            } else if gear.is_some() {
                accelerator =
                    ends(Channel::Accelerator).map(|percent| (percent / 100.0).clamp(0.0, 1.0));
            }
            for (step, own) in inputs[lane * steps..][..steps].iter_mut().enumerate() {
                let share = (step as f64 + 0.5) / steps as f64;
                *own = input;
                own.steer_rad = (steer_rad[0] + (steer_rad[1] - steer_rad[0]) * share) as f32;
                own.accelerator =
                    (accelerator[0] + (accelerator[1] - accelerator[0]) * share) as f32;
            }
        }
        batch.advance(&inputs, &mut measured);
    }
    outputs
}

/// Sets the wheel torques for about this acceleration. Brakes act in proportion to axle load.
fn push(car: &Car, truth: &Truth, steer_rad: f64, wanted_mps2: f64, input: &mut Input) {
    let load_n = truth.fz_n.map(f64::from);
    let weight_n = (load_n[0] + load_n[1]) + (load_n[2] + load_n[3]);
    let force_n = weight_n / GRAVITY_MPS2 * (wanted_mps2 - truth.vy_mps * truth.yaw_rate_radps)
        + weight_n * car.vehicle.rolling_resistance
        + car.drag_n_per_mps2() * truth.vx_mps * truth.vx_mps
        + f64::from(truth.fy_n[0] + truth.fy_n[1]) * steer_rad;
    let (shares, torques_nm) = if force_n > 0.0 {
        (car.drive_shares(), &mut input.drive_nm)
    } else {
        let shares = from_fn(|wheel| (load_n[wheel] + load_n[wheel ^ 1]) / (2.0 * weight_n));
        (shares, &mut input.direct_brake_nm)
    };
    let [full_slip, no_slip] = FADING_SLIPS;
    *torques_nm = from_fn(|wheel| {
        let mu = f64::from(truth.mu[wheel]) * [1.0, car.rear_factors.rear_grip][wheel / 2];
        let grip_n = MOST_GRIP * mu * load_n[wheel];
        let fade = (no_slip - f64::from(truth.slip[wheel].abs())) / (no_slip - full_slip);
        let own_n = (force_n.abs() * shares[wheel]).min(grip_n) * fade.clamp(0.0, 1.0);
        (own_n * car.vehicle.wheel_radius_m) as f32
    });
}

/// What a perfect sensor would log.
fn reading(truth: &Truth, channel: Channel) -> f64 {
    match channel {
        Channel::Speed => truth.vx_mps,
        Channel::YawRate => f64::from(truth.measurable.yaw_rate_radps).to_degrees(),
        Channel::Sideslip => sideslip_rad(truth).to_degrees(),
        Channel::Ax => truth.measurable.felt_mps2[0].into(),
        Channel::Ay => truth.measurable.felt_mps2[1].into(),
        _ => unreachable!("{channel:?} is an input"),
    }
}

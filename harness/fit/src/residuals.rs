//! The plant against logs, through the errors that each log's sensors may have.

use brakebench_interface::units::unit_of;
use brakebench_plant::Car;
use brakebench_reports::label_of;
use rayon::prelude::*;

use crate::follow::{Trial, car_of, follow};
use crate::manoeuvre::Manoeuvre;
use crate::parameters::Parameters;
use crate::pieces::{Piece, SETTLING_ROWS};
use crate::recording::{Channel, ROW_S, Recording};
use crate::solver::{Solution, solve};
use crate::unknown::Unknown;

/// Errors are averaged over this many rows. That is 25 Hz, well above a chassis's motions.
const AVERAGED_ROWS: usize = 4;
/// Ours: the most that a steering sensor is off centre, as an angle of the road wheels.
const STEERING_OFFSET_DEG: f64 = 1.0;
/// What a plant that has come apart is taken to read.
const ABSURD: f64 = 1e3;

/// What the plant misses of one manoeuvre in some logs.
///
/// Each log has its own sensor errors: the steering's offset, then each output's offset, gain and
/// delay. They follow the car's parameters in a set of values.
#[derive(Clone, Copy)]
pub struct Residuals<'a> {
    pub manoeuvre: Manoeuvre,
    pub logs: &'a [Recording],
}

impl Residuals<'_> {
    /// Fits `unknowns`, which are those of `parameters`, and the sensors of the logs with `pieces`.
    pub fn fit(&self, parameters: &Parameters, unknowns: &[Unknown], pieces: &[Piece]) -> Solution {
        let own = unknowns.len();
        let ratio = parameters.scenario(&[]).vehicle.steering_ratio;
        let all = [unknowns, &self.sensor_unknowns(pieces, ratio)].concat();
        let outputs = self.manoeuvre.outputs();
        let least_noise = Vec::from_iter(outputs.iter().map(|output| output.least_noise));
        let most_cost = self.manoeuvre.most_cost_of_priors();
        solve(&all, &least_noise, most_cost, &|sets| {
            let cars = Vec::from_iter(sets.iter().map(|set| car_of(&parameters.scenario(set))));
            let sensors = Vec::from_iter(sets.iter().map(|set| &set[own..]));
            let by_piece: Vec<_> = (pieces.par_iter())
                .map(|piece| self.errors(&cars, &sensors, piece))
                .collect();
            let joined = |set: usize| by_piece.iter().flat_map(|of| &of[set]).copied().collect();
            (0..sets.len()).map(joined).collect()
        })
    }

    /// The sensor errors of every log. Those of logs without `pieces` are held at 0.
    pub fn sensor_unknowns(&self, pieces: &[Piece], steering_ratio: f64) -> Vec<Unknown> {
        let mut unknowns = Vec::new();
        for (log, recording) in self.logs.iter().enumerate() {
            let is_used = pieces.iter().any(|piece| piece.log == log);
            let mut add = |channel: Channel, what: &str, unit: &str, limit: f64| {
                let name = format!("{} {what} ({unit})", label_of(channel.name()));
                let limit = if is_used && recording.has(channel) {
                    limit
                } else {
                    0.0
                };
                unknowns.push(Unknown::of_sensor(&name, limit));
            };
            let steers = f64::from(self.manoeuvre == Manoeuvre::Handling);
            add(
                Channel::Steering,
                "offset",
                "°",
                steers * STEERING_OFFSET_DEG * steering_ratio,
            );
            for output in self.manoeuvre.outputs() {
                let [offset, gain, delay] = output.sensor_limits;
                add(
                    output.channel,
                    "offset",
                    unit_of(output.channel.name()),
                    offset,
                );
                add(output.channel, "gain", "%", gain);
                add(output.channel, "delay", "ms", delay);
            }
        }
        unknowns
    }

    /// The part of every log's sensor errors that belongs to one.
    pub fn of_log<'v, T>(&self, sensors: &'v [T], log: usize) -> &'v [T] {
        let count = sensors.len() / self.logs.len();
        &sensors[log * count..][..count]
    }

    /// What the log's sensors would have read of each output, at each row of `piece`, for each car
    /// with its sensors. Cars that are driven alike are driven once.
    pub fn readings(&self, cars: &[Car], sensors: &[&[f64]], piece: &Piece) -> Vec<Vec<Vec<f64>>> {
        let mut trials = Vec::<Trial<'_>>::new();
        let sensors = Vec::from_iter(sensors.iter().map(|all| self.of_log(all, piece.log)));
        let places = Vec::from_iter(cars.iter().zip(&sensors).map(|(car, own)| {
            let trial = (car, own[0]);
            (trials.iter().position(|known| *known == trial)).unwrap_or_else(|| {
                trials.push(trial);
                trials.len() - 1
            })
        }));
        let driven = follow(self.manoeuvre, &trials, &self.logs[piece.log], piece);
        let read = |(place, own): (usize, &[f64])| {
            let outputs = self.manoeuvre.outputs().iter().zip(&driven[place]);
            let each = outputs.zip(own[1..].as_chunks::<3>().0);
            Vec::from_iter(each.map(|((output, truths), errors)| {
                let mut values = sensed(truths, *errors);
                if output.channel == Channel::Speed {
                    level(&mut values, piece.measured(self.logs, Channel::Speed));
                }
                values
            }))
        };
        places.into_iter().zip(sensors).map(read).collect()
    }

    fn errors(&self, cars: &[Car], sensors: &[&[f64]], piece: &Piece) -> Vec<Vec<f64>> {
        let outputs = self.manoeuvre.outputs().iter();
        let measured =
            Vec::from_iter(outputs.map(|output| {
                averaged(&Vec::from_iter(piece.measured(self.logs, output.channel)))
            }));
        let interleaved = |readings: Vec<Vec<f64>>| {
            let mut errors = vec![0.0; measured.len() * measured[0].len()];
            for (channel, (read, logged)) in readings.iter().zip(&measured).enumerate() {
                for (instant, (read, logged)) in averaged(read).iter().zip(logged).enumerate() {
                    if !logged.is_nan() {
                        errors[instant * measured.len() + channel] = read - logged;
                    }
                }
            }
            errors
        };
        let readings = self.readings(cars, sensors, piece);
        readings.into_iter().map(interleaved).collect()
    }
}

/// `truths` after their settling rows, through a sensor.
fn sensed(truths: &[f64], [offset, gain_percent, delay_ms]: [f64; 3]) -> Vec<f64> {
    let (last, start) = (
        truths.len() - 1,
        SETTLING_ROWS as f64 - delay_ms / 1e3 / ROW_S,
    );
    let (skipped, share, gain) = (start as usize, start.fract(), 1.0 + gain_percent / 100.0);
    let read = |row: usize| {
        let (before, after) = (truths[row.min(last)], truths[(row + 1).min(last)]);
        let value = (before + (after - before) * share) * gain + offset;
        if value.abs() < ABSURD { value } else { ABSURD }
    };
    (skipped..skipped + truths.len() - SETTLING_ROWS)
        .map(read)
        .collect()
}

/// The plant starts from one noisy speed, so only its change of speed is compared.
fn level(values: &mut [f64], measured: impl Iterator<Item = f64>) {
    let shift = (measured.sum::<f64>() - values.iter().sum::<f64>()) / values.len() as f64;
    values.iter_mut().for_each(|value| *value += shift);
}

fn averaged(values: &[f64]) -> Vec<f64> {
    let (groups, _) = values.as_chunks::<AVERAGED_ROWS>();
    Vec::from_iter(
        groups
            .iter()
            .map(|group| group.iter().sum::<f64>() / AVERAGED_ROWS as f64),
    )
}

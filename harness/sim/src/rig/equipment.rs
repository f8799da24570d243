//! The sensors that only some cars have: clamp forces, wheel pressures, ground speed and direction.

use std::collections::VecDeque;

use brakebench_interface::{Clock, Sensed};
use brakebench_plant::Truth;
use brakebench_scenarios::{OptionalSensor, Scenario, Sensors};

use super::Faults;
use super::channel::Channel;

type Values = [f64; Sensors::EQUIPMENT];

pub struct Equipment {
    period_us: i64,
    /// The true values at each tick, the latest first.
    past: VecDeque<Values>,
    /// In the order of [`true_values`].
    channels: [Option<Channel>; Sensors::EQUIPMENT],
    /// `None` if the wheel-speed sensors cannot tell.
    directions: Option<[Direction; 4]>,
}

#[derive(Clone, Copy, Default)]
struct Direction {
    /// That in which the wheel last turned.
    turning: i32,
    /// That of the last tooth.
    sensed: i32,
    edge_count: Option<u32>,
}

fn true_values(truth: &Truth) -> Values {
    std::array::from_fn(|at| match at / 4 {
        0 => truth.wire.clamp_force_n[at].into(),
        1 => truth.pressure_bar[at % 4].into(),
        _ => truth.vx_mps,
    })
}

impl Equipment {
    /// `None` for a car that has none of them.
    pub fn new(scenario: &Scenario, clock: Clock, start: &Truth) -> Option<Box<Self>> {
        let (specs, sensors) = (scenario.equipment_channels(), &scenario.sensors);
        let has_directions = sensors.has(OptionalSensor::WheelDirection);
        if !has_directions && specs.iter().all(Option::is_none) {
            return None;
        }
        let channels: [_; Sensors::EQUIPMENT] = std::array::from_fn(|index| {
            let (name, spec) = (format!("equipment {index}"), specs[index]?);
            Some(Channel::new(
                &name,
                index,
                &spec,
                sensors.noise_scale,
                scenario.seed,
                clock,
            ))
        });
        let reach_us = channels
            .iter()
            .flatten()
            .map(Channel::reach_us)
            .fold(0, i64::max);
        let ticks = (reach_us / clock.period_us) as usize + 3;
        Some(Box::new(Self {
            period_us: clock.period_us,
            past: vec![true_values(start); ticks].into(),
            channels,
            directions: has_directions.then(Default::default),
        }))
    }

    /// Takes in the car at a tick, before that is read.
    pub fn observe(&mut self, truth: &Truth) {
        self.past.pop_back();
        self.past.push_front(true_values(truth));
        let speeds_mps = truth.measurable.wheel_speed_mps;
        for (direction, mps) in self.directions.iter_mut().flatten().zip(speeds_mps) {
            if mps != 0.0 {
                direction.turning = mps.signum() as i32;
            }
        }
    }

    /// Adds its readings to `sensed`, which has this tick's teeth. Faults count from `start_us`.
    pub fn read(
        &mut self,
        [start_us, now_us]: [i64; 2],
        mut faults: Option<&mut Faults>,
        sensed: &mut Sensed,
    ) {
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let Some(channel) = channel else { continue };
            channel.sample(now_us, |time_us| {
                let ticks = (now_us - time_us) as f64 / self.period_us as f64;
                let [later, earlier] = [0, 1].map(|back| self.past[ticks as usize + back][index]);
                later + (earlier - later) * ticks.fract()
            });
            let message = channel.message(start_us);
            let value = (faults.as_mut()).map_or(message.value, |faults| {
                faults.deliver_equipment(index, message)
            });
            *match index / 4 {
                0 => &mut sensed.clamp_force_n[index],
                1 => &mut sensed.wheel_pressure_bar[index % 4],
                _ => &mut sensed.ground_speed_mps,
            } = value;
        }
        for (wheel, direction) in self.directions.iter_mut().flatten().enumerate() {
            let count = sensed.wheels[wheel].edge_count;
            if direction.edge_count.replace(count) != Some(count) {
                direction.sensed = direction.turning;
            }
            sensed.wheel_direction[wheel] = direction.sensed;
        }
    }
}

//! The dead time between a command and the brakes.

use std::array::from_fn;
use std::collections::VecDeque;

use brakebench_interface::{Clock, Command};
use brakebench_plant::{Input, Valves, WireInput};

/// A part of an [`Input`] that commands set.
pub trait Commanded: Copy {
    fn within(input: &mut Input) -> &mut Self;

    /// The mean over a step in which `newer` takes over.
    fn handed_over(&self, newer: &Self, own_share: f32) -> Self;
}

pub struct Actuation<T> {
    /// Oldest first. The second takes over from the first during the coming tick.
    on_the_way: VecDeque<T>,
    /// The step in which it does, and the share of that step which the first still has.
    handover_step: usize,
    older_share: f32,
}

impl<T: Commanded> Actuation<T> {
    /// `earlier` acts until the first command arrives.
    pub fn new(delay_ms: f64, clock: Clock, earlier: T) -> Self {
        let delay_us = Clock::micros(delay_ms / 1e3);
        let (ticks, rest_us) = (
            (delay_us / clock.period_us) as usize,
            delay_us % clock.period_us,
        );
        let mut on_the_way = VecDeque::with_capacity(ticks + 2);
        on_the_way.resize(ticks + 1, earlier);
        Self {
            on_the_way,
            handover_step: (rest_us / clock.step_us) as usize,
            older_share: (rest_us % clock.step_us) as f32 / clock.step_us as f32,
        }
    }

    /// Sends `latest`, and hands each step of the coming tick what has arrived.
    #[inline]
    pub fn send(&mut self, latest: T, inputs: &mut [Input]) {
        self.on_the_way.push_back(latest);
        let (older, newer) = (&self.on_the_way[0], &self.on_the_way[1]);
        for (step, input) in inputs.iter_mut().enumerate() {
            *T::within(input) = if step < self.handover_step {
                *older
            } else {
                *newer
            };
        }
        if self.older_share > 0.0 {
            *T::within(&mut inputs[self.handover_step]) =
                older.handed_over(newer, self.older_share);
        }
        self.on_the_way.pop_front();
    }
}

impl Actuation<Valves> {
    pub fn plan(&mut self, command: &Command, inputs: &mut [Input]) {
        let valves = Valves {
            inlet: command.inlet.map(|opening| opening as f32),
            outlet: command.outlet.map(|opening| opening as f32),
            isolation: command.isolation_shut.map(f32::from),
            pump: [f32::from(command.pump_on); 2],
        };
        self.send(valves, inputs);
    }
}

impl Commanded for Valves {
    fn within(input: &mut Input) -> &mut Self {
        &mut input.valves
    }

    fn handed_over(&self, newer: &Self, own_share: f32) -> Self {
        Self {
            inlet: mix(self.inlet, newer.inlet, own_share),
            outlet: mix(self.outlet, newer.outlet, own_share),
            isolation: mix(self.isolation, newer.isolation, own_share),
            pump: mix(self.pump, newer.pump, own_share),
        }
    }
}

impl Commanded for WireInput {
    fn within(input: &mut Input) -> &mut Self {
        &mut input.wire
    }

    fn handed_over(&self, newer: &Self, own_share: f32) -> Self {
        Self {
            clamp_n: mix(self.clamp_n, newer.clamp_n, own_share),
            plunger_bar: mix([self.plunger_bar], [newer.plunger_bar], own_share)[0],
            ..*newer
        }
    }
}

fn mix<const N: usize>(older: [f32; N], newer: [f32; N], older_share: f32) -> [f32; N] {
    from_fn(|index| newer[index] + (older[index] - newer[index]) * older_share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impulse_arrives_whole_after_exactly_the_delay() {
        for (period_us, delay_ms) in [
            (5000, 0.0),
            (5000, 5.0),
            (5000, 7.0),
            (5000, 12.25),
            (2500, 5.0),
            (2500, 0.3),
        ] {
            let clock = Clock::new(period_us, 1.0);
            let (mut actuation, mut opening) =
                (Actuation::new(delay_ms, clock, Valves::PASSIVE), Vec::new());
            for tick in 0..10 {
                let mut inputs = vec![Input::default(); clock.steps()];
                actuation.plan(
                    &Command {
                        outlet: [f64::from(tick == 0); 4],
                        ..Command::PASSIVE
                    },
                    &mut inputs,
                );
                opening.extend(inputs.iter().map(|input| f64::from(input.valves.outlet[0])));
            }
            let first = opening.iter().position(|&share| share > 0.0).unwrap();
            let step_us = clock.step_us as f64;
            assert!(
                ((first as f64 + 1.0 - opening[first]) * step_us - delay_ms * 1e3).abs() < 0.01
            );
            assert!((opening.iter().sum::<f64>() * step_us - f64::from(period_us)).abs() < 0.01);
        }
    }
}

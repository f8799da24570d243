//! The lamp procedures, on controllers whose lamp follows a known rule.

use brakebench::ecu::{Controller, Description, Failure, Reference, Refusal, Setup, Software};
use brakebench::run::Outcome;
use brakebench::signal::{Command, Sensed};
use brakebench::study;

use crate::made_up::{assert_limit, built_in, failed};

/// Lights the lamp for a slow wheel or an old message, once the fastest wheel passes a speed.
#[derive(Clone, Copy)]
struct Watcher {
    from_kph: f64,
    remembers: bool,
    forgives: bool,
    lit: bool,
}

const SOUND: Watcher = Watcher {
    from_kph: 8.0,
    remembers: true,
    forgives: true,
    lit: false,
};

impl Software for Watcher {
    fn describe(&self) -> &Description {
        Reference.describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let lit = self.lit || (self.remembers && setup.memory == [1]);
        Ok(Box::new(Self { lit, ..*self }))
    }
}

impl Controller for Watcher {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let speeds_kph = sensed.wheels.map(|wheel| wheel.speed_mps * 3.6);
        let fastest_kph = speeds_kph.into_iter().fold(0.0, f64::max);
        if fastest_kph > self.from_kph {
            let is_faulty = speeds_kph.iter().any(|&kph| kph < 0.7 * fastest_kph)
                || sensed.inertial_age_us.max(sensed.steering_age_us) > 100_000;
            self.lit = is_faulty || (self.lit && !self.forgives);
        }
        Ok(Command {
            warning_lamp: self.lit,
            ..Command::PASSIVE
        })
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        Ok(vec![u8::from(self.lit)])
    }
}

fn outcome(name: &str, watcher: Watcher) -> Outcome {
    study::outcome(&watcher, &built_in(name, &[]))
}

#[test]
fn the_lamp_must_come_on_survive_a_restart_and_go_out() {
    let of = |watcher| outcome("fmvss126/malfunction", watcher);
    assert_eq!(failed(&of(SOUND)), [""; 0]);
    assert_eq!(
        failed(&of(Watcher {
            remembers: false,
            ..SOUND
        })),
        ["lamp-after-restart"]
    );
    assert_eq!(
        failed(&of(Watcher {
            forgives: false,
            ..SOUND
        })),
        ["lamp-off"]
    );
    assert_eq!(
        failed(&of(Watcher {
            from_kph: 60.0,
            ..SOUND
        })),
        ["lamp-on", "lamp-after-restart"]
    );
}

#[test]
fn a_sensor_fault_must_be_found_by_10_or_15_kph() {
    let from = |from_kph| outcome("r13h/sensor-fault", Watcher { from_kph, ..SOUND });
    assert_limit("sensor-anomaly", [9.7, 10.3], from);
    assert_eq!(failed(&from(14.7)), ["sensor-anomaly"]);
    assert_eq!(failed(&from(15.4)), ["silent-sensor", "sensor-anomaly"]);
    let always_lit = Watcher {
        lit: true,
        forgives: false,
        ..SOUND
    };
    assert_eq!(
        failed(&outcome("r13h/sensor-fault", always_lit)),
        ["no-false-alarm"]
    );
}

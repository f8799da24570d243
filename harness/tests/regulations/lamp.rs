//! The lamp procedures, on controllers whose lamp follows a known rule.

use brakebench_interface::{
    Command, Controller, Description, Failure, Refusal, Sensed, Setup, Software,
};
use brakebench_reference::Reference;
use brakebench_sim::run::Outcome;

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
    brakebench_procedures::outcome(&watcher, &built_in(name, &[]))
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
        ["lamp-on", "lamp-stays-on", "lamp-after-restart"]
    );
}

/// A [`Watcher`] whose lamp is also lit for a time after power-on, and that tires of a warning.
#[derive(Clone, Copy)]
struct Timed {
    watcher: Watcher,
    check_s: f64,
    warning_s: f64,
    /// For this long in each second, the warning is dark.
    dark_s: f64,
    on_s: f64,
    warned_s: f64,
}

const PATIENT: Timed = Timed {
    watcher: SOUND,
    check_s: 3.0,
    warning_s: f64::INFINITY,
    dark_s: 0.0,
    on_s: 0.0,
    warned_s: 0.0,
};

impl Software for Timed {
    fn describe(&self) -> &Description {
        Reference.describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let mut started = *self;
        started.watcher.lit = self.watcher.remembers && setup.memory == [1];
        Ok(Box::new(started))
    }
}

impl Controller for Timed {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let period_s = f64::from(self.describe().period_us) / 1e6;
        let mut command = self.watcher.step(sensed)?;
        self.on_s += period_s;
        self.warned_s += if command.warning_lamp { period_s } else { 0.0 };
        command.warning_lamp &= self.warned_s < self.warning_s && self.on_s % 1.0 >= self.dark_s;
        command.warning_lamp |= self.on_s < self.check_s;
        Ok(command)
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        self.watcher.shut_down()
    }
}

fn timed(name: &str, timed: Timed) -> Outcome {
    brakebench_procedures::outcome(&timed, &built_in(name, &[]))
}

#[test]
fn a_lamp_that_goes_out_while_the_fault_lasts_fails_every_lamp_test() {
    let tiring = Timed {
        warning_s: 115.0,
        ..PATIENT
    };
    for (name, checks) in [
        (
            "fmvss126/malfunction",
            &["lamp-on", "lamp-stays-on", "lamp-after-restart"][..],
        ),
        ("r13h/sensor-fault", &["silent-sensor", "sensor-anomaly"]),
        ("r13h/abs-failed-unladen", &["lamp"]),
    ] {
        assert_eq!(failed(&timed(name, tiring)), checks, "{name}");
    }
}

#[test]
fn a_long_check_of_the_lamp_is_no_warning() {
    let forgetful = Timed {
        check_s: 11.0,
        watcher: Watcher {
            remembers: false,
            ..SOUND
        },
        ..PATIENT
    };
    let outcome = timed("fmvss126/malfunction", forgetful);
    assert_eq!(failed(&outcome), ["lamp-after-restart"]);
    for (check_s, check) in [(11.0, "lamp"), (f64::INFINITY, "no-false-alarm")] {
        let blind = Timed {
            check_s,
            warning_s: 0.0,
            ..PATIENT
        };
        let outcome = timed("fmvss135/abs-failed-unladen", blind);
        assert_eq!(failed(&outcome), [check]);
    }
}

#[test]
fn only_fmvss_135_lets_the_warning_flash() {
    let flashing = Timed {
        dark_s: 0.5,
        ..PATIENT
    };
    let of = |name| timed(name, flashing);
    assert_eq!(failed(&of("fmvss135/abs-failed-unladen")), [""; 0]);
    assert_eq!(failed(&of("r13h/abs-failed-unladen")), ["lamp"]);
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

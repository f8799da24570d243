//! The modulator against the closed forms of its orifices and volumes.

use brakebench_plant::{Actuator, Car, Input, Truth, Valves};

use crate::rig::*;

fn parked(actuator: Actuator) -> Car {
    Car {
        speed_mps: 0.0,
        actuator,
        ..sedan()
    }
}

fn sharp() -> Car {
    parked(Actuator {
        valve_lag_ms: 0.0,
        ..Actuator::PRODUCTION
    })
}

/// 100 bar for half a second, then `valves` with the pedal at `bar`.
fn after_filling(car: &Car, bar: f64, valves: Valves) -> Vec<Truth> {
    drive(car, 2.0, |time_s| {
        if time_s < 0.5 {
            pedal(100.0)
        } else {
            Input {
                valves,
                ..pedal(bar)
            }
        }
    })
    .split_off(500)
}

fn squared(value: f64) -> f64 {
    value * value
}

#[test]
fn an_inlet_fills_as_the_square_root() {
    for opening in [1.0, 0.25] {
        let valves = Valves {
            inlet: [opening as f32; 4],
            ..Valves::PASSIVE
        };
        let truths = drive(&sharp(), 1.2, |_| Input {
            valves,
            ..pedal(100.0)
        });
        assert_close(
            truths[100].pressure_bar[0],
            100.0 - squared(10.0 - 40.0 * opening * 0.1),
            0.3,
        );
        assert_close(truths[1200].pressure_bar[3], 100.0, 1e-3);
    }
}

#[test]
fn an_ideal_inlet_passes_pressure_at_once() {
    assert_close(
        end(&parked(Actuator::IDEAL), 0.001, |_| pedal(120.0)).pressure_bar[0],
        120.0,
        1e-3,
    );
}

#[test]
fn shut_valves_hold_and_the_check_valve_follows_a_released_pedal() {
    let shut = Valves {
        inlet: [0.0; 4],
        ..Valves::PASSIVE
    };
    assert_close(
        after_filling(&sharp(), 180.0, shut)[1500].pressure_bar[0],
        100.0,
        1e-3,
    );
    let released = after_filling(&sharp(), 0.0, shut);
    assert_close(released[100].pressure_bar[0], squared(10.0 - 4.0), 0.5);
    assert_eq!(released[400].pressure_bar, [0.0; 4]);
}

#[test]
fn an_outlet_fills_its_own_accumulator_with_what_the_caliper_loses() {
    let dump = Valves {
        inlet: [0.0; 4],
        outlet: [1.0, 0.0, 0.0, 0.0],
        ..Valves::PASSIVE
    };
    let truths = after_filling(&sharp(), 100.0, dump);
    assert_close(
        (truths[0].pressure_bar[0] - truths[1].pressure_bar[0]) * 1e3,
        100.0 * 99.0_f64.sqrt(),
        0.1,
    );
    // It ends where 1 bar + 0.8 bar/cm³ · 0.025 cm³/bar · (100 bar − p) = p.
    let end = &truths[1500];
    assert_close(end.pressure_bar[0], 3.0 / 1.02, 0.1);
    assert_close(end.accumulator_cm3[0], 0.025 * (100.0 - 3.0 / 1.02), 0.1);
    assert_eq!(end.accumulator_cm3[1], 0.0);
}

#[test]
fn a_full_accumulator_takes_no_more_until_the_pump_empties_it() {
    let leak = Valves {
        outlet: [1.0; 4],
        ..Valves::PASSIVE
    };
    let pump = Valves {
        pump: [1.0, 0.0],
        ..Valves::PASSIVE
    };
    let truths = drive(&sharp(), 2.0, |time_s| Input {
        valves: if time_s < 1.0 { leak } else { pump },
        ..pedal(100.0)
    });
    assert_close(truths[1000].accumulator_cm3[0], 5.0, 1e-3);
    assert_close(truths[1000].pressure_bar[0], 100.0, 1e-2);
    assert_close(truths[1500].accumulator_cm3[0], 5.0 - 8.0 * 0.5, 0.1);
    assert_eq!(truths[2000].accumulator_cm3[0], 0.0);
    assert_close(truths[2000].accumulator_cm3[1], 5.0, 1e-3);
}

#[test]
fn the_pump_builds_only_behind_a_shut_isolation_valve_and_up_to_its_limit() {
    let build = Valves {
        inlet: [1.0, 1.0, 0.0, 0.0],
        isolation: [1.0, 0.0],
        pump: [1.0; 2],
        ..Valves::PASSIVE
    };
    let truths = drive(&sharp(), 1.5, |time_s| Input {
        valves: if time_s < 1.0 { build } else { Valves::PASSIVE },
        ..pedal(0.0)
    });
    // The pipe takes 0.001 cm³/bar beside the caliper.
    assert_close(
        (truths[300].pressure_bar[0] - truths[200].pressure_bar[0]) * 10.0,
        8.0 / 0.026,
        0.5,
    );
    assert_close(truths[1000].pressure_bar[0], 160.0, 0.01);
    assert_eq!(truths[1000].pressure_bar[1..], [0.0; 3]);
    assert_eq!(truths[1500].pressure_bar, [0.0; 4]);
}

#[test]
fn valves_and_torque_lag_by_their_time_constants() {
    let open = Valves {
        outlet: [1.0; 4],
        ..Valves::PASSIVE
    };
    let valve = end(&parked(Actuator::PRODUCTION), 0.003, |_| Input {
        valves: open,
        ..Input::default()
    });
    assert_close(valve.outlet[0], 1.0 - libm::exp(-1.0), 0.01);

    // A lag delays the whole impulse of a step by its time constant.
    let speed_mps = |torque_lag_ms| {
        end(
            &Car {
                actuator: Actuator {
                    torque_lag_ms,
                    ..Actuator::IDEAL
                },
                ..lossless()
            },
            1.0,
            |_| pedal(40.0),
        )
    };
    let (prompt, lagged) = (speed_mps(0.0), speed_mps(8.0));
    assert_close(
        (lagged.vx_mps - prompt.vx_mps) / -prompt.ax_mps2,
        0.008,
        1.0,
    );
}

//! The controller on made-up and recorded signals. Closed-loop results are the bench's to test.

use brakebench_controller::{
    Acceleration, Angle, Calibration, Controller, Faults, Fix, Inputs, Nameplate, Outputs,
    PARAMETERS, PERIOD_US, Pressure, Ratio, SIGNAL_NAMES, Speed, Stage, WheelSensor, YawRate,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Wheel speeds in m/s, yaw rate, ax, ay, steering wheel and master pressure.
type Signals = [f64; 9];

fn calibration(abs: bool, esc: bool) -> Calibration {
    Calibration::new(&Nameplate::SEDAN, abs, esc).unwrap()
}

fn inputs(time_us: u32, signals: Signals) -> Inputs {
    let [fl, fr, rl, rr, yaw_rate, ax, ay, steering, master] = signals.map(Fix::from_num);
    Inputs {
        time_us,
        wheels: [fl, fr, rl, rr].map(|speed| WheelSensor {
            edge_count: time_us / PERIOD_US,
            last_edge_us: time_us,
            speed: Speed(speed),
        }),
        yaw_rate: YawRate(yaw_rate),
        ax: Acceleration(ax),
        ay: Acceleration(ay),
        steering_wheel: Angle(steering),
        master_pressure: Pressure(master),
        ..Inputs::default()
    }
}

fn drive(
    controller: &mut Controller,
    start_us: u32,
    ticks: u32,
    at: impl Fn(f64) -> Signals,
) -> Vec<Outputs> {
    (0..ticks)
        .map(|tick| {
            let time_us = start_us.wrapping_add(tick * PERIOD_US);
            controller.step(&inputs(time_us, at(f64::from(tick) * 0.005)))
        })
        .collect()
}

fn signal(controller: &Controller, name: &str) -> f64 {
    let index = SIGNAL_NAMES.iter().position(|&known| known == name);
    controller.signals()[index.unwrap()].to_num()
}

/// From 1 s the driver brakes, and the front left wheel dives.
fn skid(time_s: f64) -> Signals {
    let braked_s = (time_s - 1.0).max(0.0);
    let speed = 25.0 - 3.0 * braked_s;
    let [ax, master] = if braked_s > 0.0 {
        [-3.0, 40.0]
    } else {
        [0.0; 2]
    };
    [
        speed - 60.0 * braked_s,
        speed,
        speed,
        speed,
        0.0,
        ax,
        0.0,
        0.0,
        master,
    ]
}

/// From 1 s the car turns left with the steering straight.
fn spin(time_s: f64) -> Signals {
    let yaw_rate = 40.0 * (time_s - 1.0).max(0.0);
    [
        25.0,
        25.0,
        25.0,
        25.0,
        yaw_rate,
        0.0,
        yaw_rate / 8.0,
        0.0,
        0.0,
    ]
}

#[test]
fn a_diving_wheel_is_released_if_abs_is_on() {
    let last = drive(&mut Controller::new(&calibration(true, true)), 0, 240, skid)[239];
    assert!(last.outlet[0] > Ratio::ZERO && last.inlet[0] == Ratio::ZERO && last.pump_on);
    assert_eq!(last.outlet[2..], [Ratio::ZERO; 2]);
    let off = drive(
        &mut Controller::new(&calibration(false, true)),
        0,
        240,
        skid,
    );
    assert_eq!(off, [Outputs::PASSIVE; 240]);
}

#[test]
fn oversteer_brakes_the_outer_front_wheel_if_esc_is_on() {
    let last = drive(&mut Controller::new(&calibration(true, true)), 0, 240, spin)[239];
    assert_eq!(last.isolation_shut, [false, true]);
    assert!(last.pump_on && last.inlet[1] > Ratio::ZERO && last.inlet[2] == Ratio::ZERO);
    let off = drive(
        &mut Controller::new(&calibration(true, false)),
        0,
        240,
        spin,
    );
    assert_eq!(off, [Outputs::PASSIVE; 240]);
}

#[test]
fn the_clock_may_wrap() {
    let run = |start_us| {
        drive(
            &mut Controller::new(&calibration(true, true)),
            start_us,
            260,
            skid,
        )
    };
    assert_eq!(run(u32::MAX - 1_050_000), run(1_000_000));
}

#[test]
fn a_speed_estimate_too_high_does_not_keep_the_brakes_released() {
    // The wheels come down to 15 m/s and roll on, with no deceleration to show for it.
    let mut controller = Controller::new(&calibration(true, true));
    let outputs = drive(&mut controller, 0, 600, |time_s| {
        let speed = (25.0 - 50.0 * (time_s - 1.0)).clamp(15.0, 25.0);
        let master = if time_s > 1.0 { 30.0 } else { 0.0 };
        [speed, speed, speed, speed, 0.0, 0.0, 0.0, 0.0, master]
    });
    assert!(outputs[240].outlet[0] > Ratio::ZERO);
    assert!((signal(&controller, "speed_mps") - 15.0).abs() < 1.0);
    assert!(signal(&controller, "pressure_fl_bar") > 25.0);
}

#[test]
fn sensor_offsets_and_unequal_tyres_cause_no_command() {
    let mut controller = Controller::new(&calibration(true, true));
    let outputs = drive(&mut controller, 0, 4000, |_| {
        [50.0, 50.0, 50.0, 50.25, 1.0, 0.25, -0.25, -2.0, 0.0]
    });
    assert!(outputs.iter().all(|&output| output == Outputs::PASSIVE));
    assert!(signal(&controller, "sideslip_deg").abs() < 0.5);
}

#[test]
fn the_lamp_is_checked_at_power_on_only_in_a_parked_car() {
    let lit_ticks = |speed| {
        let mut controller = Controller::new(&calibration(true, true));
        let outputs = drive(&mut controller, 0, 400, |_| {
            [speed, speed, speed, speed, 0.0, 0.0, 0.0, 0.0, 0.0]
        });
        outputs.iter().filter(|tick| tick.warning_lamp).count()
    };
    assert!((60..100).contains(&lit_ticks(0.0)));
    assert_eq!(lit_ticks(5.0), 0);
}

#[test]
fn stale_messages_light_the_lamp_and_stop_esc() {
    let mut controller = Controller::new(&calibration(true, true));
    for tick in 0..400 {
        let fresh = inputs(tick * PERIOD_US, spin(f64::from(tick) * 0.005));
        let outputs = controller.step(&Inputs {
            inertial_age_us: 200_000,
            ..fresh
        });
        assert_eq!(
            outputs,
            Outputs {
                warning_lamp: true,
                ..Outputs::PASSIVE
            }
        );
    }
}

#[test]
fn each_dead_wheel_sensor_costs_one_stage_and_is_remembered() {
    let calibration = calibration(true, true);
    let mut controller = Controller::new(&calibration);
    let rolling = |fl, rr| move |_| [fl, 20.0, 20.0, rr, 0.0, 0.0, 0.0, 0.0, 0.0];
    let mut stages = Vec::new();
    for (leg, (fl, rr)) in (0..).zip([(20.0, 20.0), (0.0, 20.0), (0.0, 0.0)]) {
        drive(&mut controller, leg * 1_000_000, 200, rolling(fl, rr));
        stages.push(controller.memory().present.stage());
    }
    assert_eq!(stages, [Stage::Full, Stage::AbsOff, Stage::PlainBrakes]);

    let mut repaired = Controller::remembering(&calibration, controller.memory());
    let outputs = drive(&mut repaired, 0, 600, rolling(20.0, 20.0));
    assert!(outputs[0].warning_lamp && !outputs[599].warning_lamp);
    assert_eq!(
        repaired.memory().history,
        Faults::wheel(0) | Faults::wheel(3)
    );
}

#[test]
fn an_input_beyond_its_range_is_counted() {
    let mut controller = Controller::new(&calibration(true, true));
    drive(&mut controller, 0, 3, |_| {
        [0.0, 0.0, 0.0, 0.0, 900.0, 0.0, 0.0, 0.0, 0.0]
    });
    assert_eq!(signal(&controller, "saturations"), 3.0);
}

#[test]
#[ignore = "needs BRAKEBENCH_REFERENCE"]
fn a_real_motorway_drive_causes_no_command() {
    let folder = std::env::var("BRAKEBENCH_REFERENCE").unwrap();
    let mut log =
        csv::Reader::from_path(format!("{folder}/logs/comma2k19_rav4_can_83hz.csv")).unwrap();
    let rows: Vec<[f64; 11]> = log.deserialize().map(Result::unwrap).collect();
    let mut controller = Controller::new(&calibration(true, true));
    for tick in 0..11_900 {
        let [_, steering, fl, fr, rl, rr, yaw_rate, ax, ay, _, true_mps] =
            rows[tick as usize * 500 / 1206];
        let signals = [fl, fr, rl, rr, yaw_rate, ax, ay, steering, 0.0];
        assert_eq!(
            controller.step(&inputs(tick * PERIOD_US, signals)),
            Outputs::PASSIVE
        );
        assert!((signal(&controller, "speed_mps") / true_mps - 1.0).abs() < 0.04);
    }
}

/// Signals within a car's range, each held or ramped to for some ticks.
fn manoeuvre() -> impl Strategy<Value = Vec<(Signals, u32)>> {
    let signals = (
        prop::array::uniform4(0.0..30.0),
        -40.0..40.0,
        -10.0..3.0,
        -9.0..9.0,
        -300.0..300.0,
        -100.0..180.0,
    )
        .prop_map(|([fl, fr, rl, rr], yaw_rate, ax, ay, steering, master)| {
            [fl, fr, rl, rr, yaw_rate, ax, ay, steering, master]
        });
    prop::collection::vec((signals, 1..150_u32), 1..8)
}

fn wild() -> impl Strategy<Value = Inputs> {
    let bits = prop_oneof![
        Just(i32::MIN),
        Just(i32::MAX),
        (any::<i32>(), 0..32).prop_map(|(bits, shift)| bits >> shift)
    ];
    (
        prop::array::uniform9(bits),
        any::<[u32; 5]>(),
        0..110_000_u32,
    )
        .prop_map(|(bits, times, age_us)| {
            let mut wild = inputs(times[4], bits.map(|bits| Fix::from_bits(bits).to_num()));
            for (wheel, time_us) in wild.wheels.iter_mut().zip(times) {
                wheel.last_edge_us = time_us;
            }
            Inputs {
                inertial_age_us: age_us,
                ..wild
            }
        })
}

fn swap_sides<T>([fl, fr, rl, rr]: [T; 4]) -> [T; 4] {
    [fr, fl, rr, rl]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mirrored_drive_gives_mirrored_commands(legs in manoeuvre()) {
        let mut controller = Controller::new(&calibration(true, true));
        let mut twin = controller.clone();
        let (mut from, mut time_us) = ([25.0, 25.0, 25.0, 25.0, 0.0, 0.0, 0.0, 0.0, 0.0], 0);
        for (to, ticks) in [(from, 100)].into_iter().chain(legs) {
            for tick in 0..ticks {
                let share = f64::from(tick) / f64::from(ticks);
                let now = inputs(time_us, std::array::from_fn(|i| from[i] + (to[i] - from[i]) * share));
                let outputs = controller.step(&now);
                let mirrored = twin.step(&Inputs {
                    wheels: swap_sides(now.wheels),
                    yaw_rate: -now.yaw_rate,
                    ay: -now.ay,
                    steering_wheel: -now.steering_wheel,
                    ..now
                });
                prop_assert_eq!(mirrored, Outputs {
                    inlet: swap_sides(outputs.inlet),
                    outlet: swap_sides(outputs.outlet),
                    isolation_shut: [outputs.isolation_shut[1], outputs.isolation_shut[0]],
                    ..outputs
                });
                time_us += PERIOD_US;
            }
            from = to;
        }
        prop_assert_eq!(signal(&controller, "saturations"), 0.0);
    }

    #[test]
    fn wild_inputs_and_calibrations_give_valid_commands(
        legs in prop::collection::vec((wild(), 1..100), 1..20),
        extremes in prop::collection::vec(0..4, PARAMETERS.len()),
    ) {
        let mut calibration = calibration(true, true);
        for (parameter, extreme) in PARAMETERS.iter().zip(extremes) {
            if let Some(&value) = [parameter.min, parameter.max].get(extreme as usize) {
                calibration.set(parameter.name, value).unwrap();
            }
        }
        let mut controller = Controller::new(&calibration);
        for (wild, ticks) in legs {
            for _ in 0..ticks {
                let outputs = controller.step(&wild);
                for opening in [outputs.inlet, outputs.outlet].concat() {
                    prop_assert!((Ratio::ZERO..=Ratio::ONE).contains(&opening));
                }
                prop_assert!((0.0..=130.0).contains(&signal(&controller, "speed_mps")));
            }
        }
    }
}

//! A stop that the controller begins by itself.

use crate::*;

const CAR: &str = "duration_s = 6\nvehicle = { drag_area_m2 = 0, rolling_resistance = 0 }\ndriver.speed_kph = 54\n";
const QUICK: &str = "actuator.preset = 'ideal'\n";

#[test]
fn it_is_measured_from_the_command_and_an_earlier_jolt_is_no_part_of_it() {
    let script = |time_s, _: &Sensed| match time_s {
        0.1..0.2 | 1.0.. => torque(400.0),
        _ => Command::PASSIVE,
    };
    let outcome = run(&[CALIPERS, EXACT, QUICK, CAR], script);
    let mps2 = 4.0 * 400.0 / 0.31 / (1450.0 + 4.0 * 1.2 / (0.31 * 0.31));
    let from_mps = 15.0 - 0.1 * mps2;
    assert_close(
        outcome.metric("stopping_distance_m").unwrap(),
        from_mps * from_mps / (2.0 * mps2),
        1.0,
    );
    assert_close(outcome.metric("mfdd_mps2").unwrap(), mps2, 0.5);
}

#[test]
fn braking_one_side_is_no_stop() {
    let one_side = |_, _: &Sensed| Command {
        brake_torque_nm: Some([500.0, 0.0, 500.0, 0.0]),
        ..Command::PASSIVE
    };
    let outcome = run(
        &[CALIPERS, "duration_s = 4\ndriver.speed_kph = 15"],
        one_side,
    );
    assert!(last(&outcome, "speed_mps") < 0.01);
    assert_eq!(outcome.metric("stopping_distance_m"), None);
}

//! The optional sensors.

use crate::*;

const ALL: &str = "sensors.optional = ['wheel-pressure', 'wheel-direction', 'ground-speed']\n";
const STOP: &str = "duration_s = 1\ndriver.brake_bar = [[0.1, 0], [0.2, 50]]\n";

#[test]
fn a_car_without_them_tells_the_controller_nothing_and_fitting_them_changes_nothing_else() {
    let plain = run(&[STOP], |_, sensed| {
        assert_eq!(
            (sensed.wheel_pressure_bar, sensed.clamp_force_n),
            ([0.0; 4], [0.0; 4])
        );
        assert_eq!(
            (sensed.ground_speed_mps, sensed.wheel_direction),
            (0.0, [0; 4])
        );
        Command::PASSIVE
    });
    let (fitted, names) = (
        passive(&[STOP, ALL]),
        plain.trace.as_ref().unwrap().columns(),
    );
    assert_eq!(
        fitted.trace.as_ref().unwrap().columns().len(),
        names.len() + 9
    );
    for name in names {
        assert_eq!(column(&plain, name), column(&fitted, name), "{name}");
    }
}

#[test]
fn they_read_the_truth_as_late_and_as_noisily_as_stated() {
    let keys = "sensors.ground_speed.latency_ms = 20.5\nsensors.wheel_pressure.noise_bar = 2\n";
    let outcome = passive(&[STOP, ALL, EXACT, keys]);
    let vx_mps = column(&outcome, "vx_mps");
    assert_near(
        last(&outcome, "sensor.ground_speed_mps"),
        vx_mps[979].midpoint(vx_mps[980]),
        1e-9,
    );
    let [sensed, real] =
        ["sensor.wheel_pressure_rl_bar", "pressure_rl_bar"].map(|name| column(&outcome, name));
    let squares = Vec::from_iter(sensed.iter().zip(real).map(|(a, b)| (a - b) * (a - b)));
    // Four standard errors of a thousand samples.
    assert_close(mean(&squares).sqrt(), 2.0, 9.0);
}

#[test]
fn faults_strike_them_too() {
    let faults = "fault = [{ kind = 'lost-messages', target = 'ground_speed', at_s = 0.5 }, \
        { kind = 'bias', target = 'wheel_pressure_rr', size_bar = 7 }]";
    let outcome = passive(&[STOP, ALL, EXACT, faults]);
    assert_eq!(
        last(&outcome, "sensor.ground_speed_mps"),
        column(&outcome, "vx_mps")[499]
    );
    assert_close(last(&outcome, "sensor.wheel_pressure_rr_bar"), 57.0, 0.1);
    assert_close(last(&outcome, "sensor.wheel_pressure_rl_bar"), 50.0, 0.1);
}

#[test]
fn the_direction_changes_with_the_first_tooth_of_a_car_that_rolls_back() {
    let hill = "duration_s = 2\nroad.grade_percent = 20\ndriver.speed_kph = 7\n";
    let outcome = passive(&[hill, ALL]);
    let [direction, count, speed_mps] = [
        "sensor.wheel_direction_fl",
        "sensor.edge_count_fl",
        "wheel_speed_fl_mps",
    ]
    .map(|name| column(&outcome, name));
    let turned = speed_mps.iter().position(|&mps| mps < 0.0).unwrap();
    let tooth = (turned..)
        .find(|&row| count[row] != count[row - 1])
        .unwrap();
    assert!(direction[..tooth].iter().all(|&sign| sign == 1.0));
    assert!(direction[tooth..].iter().all(|&sign| sign == -1.0));
}

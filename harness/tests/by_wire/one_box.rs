//! The plunger of a one-box unit, by the volumes that it must move.

use brakebench_interface::Command;

use crate::*;

/// What four calipers and the chamber hold well above the seating pressure.
fn volume_cm3(bar: f64) -> f64 {
    2.0 * (0.6 + 0.3) + (2.0 * (0.025 + 0.012) + 0.01) * bar
}

fn plunger(bar: f64) -> Command {
    Command {
        plunger_bar: Some(bar),
        ..Command::PASSIVE
    }
}

#[test]
fn it_builds_pressure_without_the_pedal_as_fast_as_its_flow_fills_the_calipers() {
    let slow = "actuator.plunger.flow_cm3ps = 15\n";
    let outcome = run(&[ONE_BOX, EXACT, PARKED, slow], |_, _| plunger(100.0));
    assert_close(
        first_ms_above(&outcome, "pressure_fl_bar", 80.0),
        5.0 + 1e3 * volume_cm3(80.0) / 15.0,
        2.0,
    );
    assert_close(last(&outcome, "pressure_rr_bar"), 100.0, 0.1);
    assert_close(last(&outcome, "plunger_stroke_cm3"), volume_cm3(100.0), 0.5);
    assert_eq!(last(&outcome, "intervention"), 1.0);
}

/// Continental gives about 150 ms for its MK C1, against 400 to 600 ms for a pump.
#[test]
fn it_reaches_the_pressure_that_locks_a_wheel_in_about_150_ms() {
    let outcome = run(&[ONE_BOX, EXACT, PARKED], |_, _| plunger(500.0));
    assert_close(
        first_ms_above(&outcome, "pressure_fl_bar", 100.0),
        150.0,
        15.0,
    );
    assert_close(last(&outcome, "plunger_bar"), 200.0, 0.1);
}

#[test]
fn dumping_uses_up_the_stroke_and_a_refill_gives_no_flow() {
    let leaking = |_, _: &Sensed| Command {
        outlet: [1.0, 0.0, 0.0, 0.0],
        inlet: [1.0, 0.0, 0.0, 0.0],
        ..plunger(100.0)
    };
    let outcome = run(
        &[ONE_BOX, EXACT, "duration_s = 3\ndriver.speed_kph = 0"],
        leaking,
    );
    let [stroke_cm3, bar] =
        ["plunger_stroke_cm3", "plunger_bar"].map(|name| column(&outcome, name));
    // Two orifices in a row, of 2 and 2.5 cm³/s at 1 bar, into a reservoir that never fills.
    let flow_cm3ps = (100.0_f64 / (1.0 / 4.0 + 1.0 / 6.25)).sqrt();
    assert_close((stroke_cm3[900] - stroke_cm3[600]) / 0.3, flow_cm3ps, 1.0);
    let refill = (1..)
        .find(|&row| stroke_cm3[row] < stroke_cm3[row - 1] - 1.0)
        .unwrap();
    assert_close(stroke_cm3[refill - 1], 20.0, 0.5);
    assert!(bar[refill..=refill + 100].is_sorted_by(|earlier, later| earlier > later));
    assert_close(bar[refill + 250], 100.0, 0.5);
}

#[test]
fn without_its_plunger_the_driver_pushes_through_unaided() {
    let with = |fault| {
        let fault = format!("fault = [{{ {fault} }}]");
        let outcome = passive(&[ONE_BOX, EXACT, PARKED, "driver.brake_bar = 150\n", &fault]);
        ["fl", "fr"].map(|wheel| last(&outcome, &format!("pressure_{wheel}_bar")).round())
    };
    assert_eq!(with("kind = 'dead-pump', at_s = 0.3"), [0.2 * 150.0; 2]);
    assert_eq!(
        with("kind = 'failed-circuit', target = 'circuit_1'"),
        [0.0, 150.0]
    );
    let half = support::scenario(&format!(
        "{ONE_BOX}\n[[fault]]\nkind = 'dead-pump'\ntarget = 'pump_1'"
    ));
    assert!(
        half.why_not_applicable(brakebench_sim::ecu::Ecu::describe(
            &brakebench_sim::ecu::OpenLoop
        ))
        .is_some()
    );
}

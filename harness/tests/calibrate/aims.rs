//! What the search finds.

use crate::support::{Desk, assert_close, assert_near};
use crate::{CALIBRATE, found, probe_desk, row};

#[test]
fn every_value_with_a_range_is_tuned_and_those_that_mattered_are_named() {
    let desk = probe_desk("x", "max = 20");
    let printed = desk.expect(
        0,
        &format!("{CALIBRATE} brief.toml --minimise bowl --runs 1400 --seeds 2"),
    );
    // 2 + (x − 3)² + ln²(gain / 20) − push
    assert_near(found(&desk, "x"), 3.0, 0.15);
    assert_close(found(&desk, "gain"), 20.0, 15.0);
    assert_eq!([found(&desk, "push"), found(&desk, "idle")], [1.0, 0.3]);
    printed.says(&[
        "Ended at a bound: `push`.",
        "`endless` is not tuned: it has no declared range",
    ]);

    let own = &desk.results()[0];
    let before = 2.0 + 36.0 + libm::pow(libm::log(20.0), 2.0) - 0.5;
    assert_close(
        own["metrics"]["earlier_mean_bowl"].as_f64().unwrap(),
        before,
        1e-4,
    );
    let order = [0, 1, 2].map(|place| own["tables"][1]["rows"][place][0].as_str().unwrap());
    assert_eq!(order, ["x", "gain", "push"]);
    assert_eq!(
        row(own, 1, "push")[2..],
        ["0.5", "1 (upper bound)", "yes", "+0.50 ± 0"]
    );
    assert_eq!(row(own, 1, "idle")[4], "no");
}

#[test]
fn a_check_and_its_margin_come_before_the_objective() {
    let desk = probe_desk("x", "min = 5");
    for (percent, x) in [(0, 5.0), (20, 6.0)] {
        let aim = format!("--minimise bowl --margin-percent {percent}");
        desk.expect(
            0,
            &format!("{CALIBRATE} brief.toml --tune x {aim} --seeds 2"),
        );
        assert_close(found(&desk, "x"), x, 3.0);
    }
}

#[test]
fn without_a_stop_the_margins_are_widened() {
    let desk = probe_desk("x", "min = 2\nmax = 6");
    desk.expect(
        0,
        &format!("{CALIBRATE} brief.toml --tune x --runs 400 --seeds 2"),
    )
    .says(&["for the widest margins"]);
    // (x − 2) / 2 of the lower limit, until the upper one is nearer at 4.
    assert_close(found(&desk, "x"), 4.0, 5.0);
}

#[test]
fn the_shortest_stop_within_a_limit_of_deceleration_has_the_pressure_that_physics_gives() {
    let desk = probe_desk("x", "max = 20");
    let stop = "model = 'bicycle'\nactuator.preset = 'ideal'\nsensors.preset = 'ideal'\n\
        vehicle = { drag_area_m2 = 0, rolling_resistance = 0 }\n\
        driver = { speed_kph = 15, brake_bar = [[0, 0], [0.6, 180]] }\n\
        [[check]]\nsignal = 'ax_mps2'\nmin = -5\nwhen = 'time_s > 0.5'\n";
    desk.write("stop.toml", stop);
    desk.expect(
        0,
        &format!(
            "{CALIBRATE} stop.toml --tune limit_bar=20..90 --margin-percent 10 --runs 400 --seeds 2"
        ),
    );
    // The sedan's brakes, at 4.5 m/s² for its mass and the inertia of its wheels.
    let (radius_m, nm_per_bar) = (0.31, 2.0 * (20.0 + 6.5));
    let mass_kg = 1450.0 + 4.0 * 1.2 / (radius_m * radius_m);
    assert_close(
        found(&desk, "limit_bar"),
        4.5 * mass_kg * radius_m / nm_per_bar,
        4.0,
    );
}

#[test]
fn values_that_crash_the_controller_are_avoided_and_reported() {
    let desk = probe_desk("x", "max = 20");
    let mut command = desk.command(&format!(
        "{CALIBRATE} brief.toml --tune x --minimise bowl --runs 400 --seeds 2"
    ));
    let output = command.env("CRASH_BELOW", "6").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!((6.0..6.3).contains(&found(&desk, "x")));
    assert!(String::from_utf8_lossy(&output.stdout).contains("could not be completed"));
}

#[test]
fn a_detuned_starter_passes_its_project_again() {
    let desk = Desk::new();
    desk.expect(0, "init .");
    desk.build("libcontroller", &desk.read("controller.c"));
    desk.write(
        "calibration.toml",
        "slip_threshold = 0.115\ndump_depth = 0.5\nreapply_share = 0.5\n",
    );
    let tested =
        "scenarios/wet.toml --controller ./libcontroller.so --set driver.speed_kph=40 --seeds 2";
    desk.expect(1, &format!("run {tested}"));
    desk.expect(
        0,
        &format!("calibrate {tested} --tune dump_depth --tune reapply_share --runs 440"),
    );
    assert_eq!(found(&desk, "slip_threshold"), 0.115);
    desk.expect(
        0,
        &format!("run {tested} --seed 77 --calibration brakebench-out/calibration.toml"),
    );
}

//! The built-in scenarios, on the simulated car.

use brakebench_procedures as procedure;
use brakebench_procedures::RunRecord;
use brakebench_reference::Reference;
use brakebench_reports::Verdict;
use brakebench_scenarios::{Overrides, Profile, load_one};
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::exec::run_one;
use brakebench_sim::run::{Outcome, Run};

use crate::support::{assert_close, column, scenario};
use crate::{assert_fails, assert_passes, metric};

fn built_in(software: &dyn Ecu, name: &str, settings: &[&str]) -> Outcome {
    let loaded = load_one(name, &Overrides::default())
        .unwrap()
        .with(settings)
        .unwrap();
    procedure::outcomes(software, &[Run::traced(loaded.scenario)]).remove(0)
}

#[test]
fn the_fishhook_reverses_at_peak_roll_and_tips_a_car_that_grips_more_than_it_is_wide() {
    let outcome = built_in(&OpenLoop, "iso/fishhook", &[]);
    assert_passes(&outcome);
    let shown = outcome.details.as_ref().unwrap().shown.as_ref().unwrap();
    let Profile::Points(points) = &shown.driver.steering_wheel_deg else {
        panic!("the steering is a table");
    };
    let [[start_s, _], [turned_s, angle_deg], [reversal_s, _]] = points[..3] else {
        panic!("it has six points");
    };
    assert_close(angle_deg.abs() / (turned_s - start_s), 720.0, 1e-6);
    let rates_degps = column(&outcome, "roll_rate_degps");
    let rates_degps = &rates_degps[(turned_s * 200.0) as usize..=(reversal_s * 200.0) as usize];
    assert!(
        rates_degps
            .iter()
            .all(|rate| rate * angle_deg.signum() > 1.5)
    );
    assert!(rates_degps.last().unwrap().abs() < 2.5);

    // Half the track over the height is 0.7, and the tyres grip with about 1.
    let tall = built_in(
        &OpenLoop,
        "iso/fishhook",
        &["vehicle.preset=van", "vehicle.cg_height_m=1.2"],
    );
    assert_fails(&tall, "no-tip-up");
    assert_eq!(
        built_in(&OpenLoop, "iso/14512", &["model=bicycle"]).verdict(),
        Verdict::Error
    );
    assert_eq!(
        built_in(&OpenLoop, "iso/fishhook", &["model=planar"]).verdict(),
        Verdict::Error
    );
}

#[test]
fn the_clean_speed_goes_with_the_root_of_friction_and_its_run_is_clean_as_a_log() {
    let on = |mu: f64| {
        let road = [format!("road.mu={mu}"), format!("road.stiffness={mu}")];
        built_in(&OpenLoop, "iso/3888-1", &[&road[0], &road[1]])
    };
    let (dry, slippery) = (on(1.0), on(0.25));
    assert_passes(&dry);
    assert_close(
        metric(&slippery, "clean_speed_kph"),
        0.5 * metric(&dry, "clean_speed_kph"),
        15.0,
    );

    let mut run = dry.details.unwrap().shown.unwrap();
    let is_clear = |run| {
        run_one(&OpenLoop, &Run::new(run))
            .metric("least_cone_clearance_m")
            .unwrap()
            >= 0.0
    };
    assert!(is_clear(run.clone()));
    let entry_m = run.driver.speed_kph / 3.6 * 1.5;
    run.driver.speed_kph *= 1.2;
    assert!(!is_clear(run));

    let logs = [RunRecord {
        label: "log".into(),
        trace: dry.trace.unwrap(),
        simulated: None,
    }];
    let cleared = |offset_m: f64| {
        let keys = format!(
            "procedure = {{ kind = 'double-lane-change', entry_x_m = {entry_m}, lane_offset_m = {offset_m} }}"
        );
        2.0 - metric(
            &procedure::judge(&scenario(&keys), &logs).unwrap(),
            "missing_runs",
        )
    };
    assert_eq!([cleared(3.5), cleared(4.2)], [1.0, 0.0]);
}

#[test]
fn the_reference_controller_passes_the_suite_and_open_loop_does_not() {
    for loaded in brakebench_scenarios::load(&["iso", "driver"], &Overrides::default()).unwrap() {
        let outcome = procedure::outcome(&Reference, &loaded.scenario);
        assert_eq!(
            outcome.verdict(),
            Verdict::Pass,
            "{}: {:?}",
            loaded.id,
            outcome.complaints()
        );
    }
    for (name, check) in [("iso/21994", "distance"), ("iso/14512", "yaw")] {
        assert_fails(&built_in(&OpenLoop, name, &[]), check);
    }
}

//! The closed-loop drivers, and profiles from CSV files.

mod correction;
mod logs;
mod paths;
mod pedals;
#[path = "../support/mod.rs"]
mod support;
mod timing;

use brakebench_reference::Reference;
use brakebench_scenarios::{Loaded, Overrides, Scenario};
use brakebench_sim::exec::run_one;
use brakebench_sim::run::{Outcome, Run};

use support::column;

fn load(text: &str, settings: &[&str]) -> Result<Scenario, String> {
    let loaded = Loaded::from_toml("test.toml", text, &Overrides::default());
    let loaded = loaded.and_then(|loaded| loaded.with(settings));
    let scenario = loaded.map_err(|error| error.to_string())?.scenario;
    let again = Loaded::from_toml("shown.toml", &scenario.to_toml(), &Overrides::default());
    assert_eq!(again.unwrap().scenario, scenario);
    Ok(scenario)
}

fn drive(text: &str, settings: &[&str]) -> Outcome {
    let outcome = run_one(&Reference, &Run::traced(load(text, settings).unwrap()));
    assert_eq!(outcome.error(), None);
    outcome
}

fn at(outcome: &Outcome, name: &str, time_s: f64) -> f64 {
    let row = column(outcome, "time_s").partition_point(|&row_s| row_s < time_s);
    column(outcome, name)[row]
}

fn peak(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).fold(0.0, f64::max)
}

const LANE_CHANGE: &str = "duration_s = 10
driver = { speed_kph = 60, hold_speed = true, path = { course = 'iso-3888-1', follower = 'robot' } }";

const FOLLOWING: &str = "duration_s = 30\ndriver = { speed_kph = 90, lead = {} }";

#[test]
fn tasks_that_do_not_go_together_are_refused() {
    for (text, setting, cause) in [
        (LANE_CHANGE, "driver.steering_wheel_deg=5", "both steer"),
        (LANE_CHANGE, "driver.speed_kph=-10", "forwards only"),
        (LANE_CHANGE, "driver.heading_deg=90", "along the x axis"),
        (LANE_CHANGE, "model=quarter-car", "cannot steer"),
        (LANE_CHANGE, "driver.path.radius_m=50", "unknown key"),
        (
            LANE_CHANGE,
            "driver.path.points=[[1, 1], [1, 1]]",
            "different points",
        ),
        (
            LANE_CHANGE,
            "driver.path.points=[[5e5, 0], [5e5, 9]]",
            "`align = true`",
        ),
        (
            LANE_CHANGE,
            "driver.path.points=[[0, 0], [-50, 0]]",
            "against the car's heading",
        ),
        (
            LANE_CHANGE,
            "driver.path.points=[[0, 0], [9, 0], [8.9, 0], [50, 0]]",
            "doubles back at [9, 0]",
        ),
        (FOLLOWING, "driver.brake_bar=5", "both work the pedals"),
        (
            "driver.correct_steering = true",
            "driver.speed_kph=-10",
            "forwards only",
        ),
        (
            "vehicle.steering_ratio = 2",
            "driver.steering_wheel_deg=-200",
            "road wheels by 100°",
        ),
    ] {
        let error = load(text, &[setting]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

//! A driver does the same whatever steps it.

use brakebench_interface::{Controller, Description, Refusal, Setup, Software};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec::{run_all, run_one};
use brakebench_sim::run::Run;

use crate::support::assert_near;
use crate::{LANE_CHANGE, at, load};

#[test]
fn a_driver_gives_the_same_bits_alone_and_in_lanes() {
    let runs = [50, 60, 70, 80, 90].map(|speed_kph| {
        let settings = [
            "driver.hold_speed=false",
            "driver.lead.gap_m=20",
            &format!("driver.speed_kph={speed_kph}"),
        ];
        Run::new(load(LANE_CHANGE, &settings).unwrap())
    });
    for (run, together) in runs.iter().zip(run_all(&OpenLoop, &runs)) {
        assert_eq!(run_one(&OpenLoop, run).trace_hash, together.trace_hash);
    }
}

/// Open loop at another period.
struct Idle(Description);

impl Software for Idle {
    fn describe(&self) -> &Description {
        &self.0
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        OpenLoop.start(setup)
    }
}

#[test]
fn a_driver_keeps_its_own_rate_whatever_the_controllers_period() {
    let both = [
        "driver.hold_speed=false",
        "driver.lead.speed_kph=[[1, 60], [4, 40]]",
    ];
    let run = Run::traced(load(LANE_CHANGE, &both).unwrap());
    let [fast, usual, odd, slow] = [1000, 5000, 7000, 35_000].map(|period_us| {
        let description = Description {
            period_us,
            ..OpenLoop.describe().clone()
        };
        let outcome = run_one(&Idle(description), &run);
        // All four have a row at this time.
        ["x_m", "y_m", "gap_m"].map(|name| at(&outcome, name, 4.2))
    });
    assert_eq!(fast, usual);
    // Between ticks the driver feels an acceleration that is half a period old on average. So it
    // answers the lead's 20 km/h in 3 s that much late, and the speed error lasts about a time gap.
    for (found, period_s) in [(odd, 0.007), (slow, 0.035)] {
        let most_m = period_s / 2.0 * (20.0 / 3.6 / 3.0) * 1.5;
        for (found, expected) in found.into_iter().zip(usual) {
            assert_near(found, expected, most_m);
        }
    }
}

//! The runs of a handling test: straight running, turn-in, and the search for a steering angle.

use brakebench_scenarios::{Profile, Scenario, Shape, Waveform};
use brakebench_text::quantity;

use crate::shared::procedure::Abort;
use crate::shared::proving_ground::ProvingGround;

/// Straight running before any input.
pub const START_S: f64 = 1.0;

/// A run at a held speed, with the noise of run `number`.
pub fn cruising_run(
    ground: &ProvingGround<'_>,
    number: usize,
    speed_kph: f64,
    duration_s: f64,
) -> Scenario {
    let mut scenario = ground.basis.clone();
    (scenario.seed, scenario.duration_s) = (ground.seed(number), duration_s);
    (scenario.driver.speed_kph, scenario.driver.hold_speed) = (speed_kph, true);
    scenario
}

/// The speed that gives `lateral_mps2` on a circle.
pub fn circle_speed_kph(radius_m: f64, lateral_mps2: f64) -> f64 {
    (radius_m * lateral_mps2).sqrt() * 3.6
}

pub fn waveform(shape: Shape, amplitude: f64, start_s: f64) -> Profile {
    Profile::Waveform(Waveform {
        shape,
        amplitude,
        start_s,
    })
}

/// A gentle turn-in to `angle_deg`, which is steady by [`SETTLED_S`].
pub fn turn_in(angle_deg: f64) -> Profile {
    waveform(Shape::Step { rise_s: 2.0 }, angle_deg, START_S)
}

pub const SETTLED_S: f64 = 7.0;

/// The steering-wheel angle for a steady `lateral_mps2` to the left, by the secant method.
pub fn angle_for(
    ground: &mut ProvingGround<'_>,
    speed_kph: f64,
    lateral_mps2: f64,
) -> Result<f64, Abort> {
    const TRIALS: usize = 10;
    let (car, speed_mps) = (&ground.basis.true_vehicle(), speed_kph / 3.6);
    // Half of what neutral steer would take is safe in any car.
    let neutral_rad = car.wheelbase_m() * lateral_mps2 / (speed_mps * speed_mps);
    let (mut angle_deg, mut last) = (
        0.5 * neutral_rad.to_degrees() * car.steering_ratio,
        [0.0; 2],
    );
    for number in 0..TRIALS {
        let mut trial = cruising_run(ground, 0, speed_kph, SETTLED_S);
        trial.driver.steering_wheel_deg = turn_in(angle_deg);
        let reached_mps2 = ground.with_trial_runs(|ground| {
            ground.run(vec![("trial steer".into(), trial)], |record| {
                Ok(record.signal("ay_mps2")?.mean(SETTLED_S - 1.0, SETTLED_S))
            })
        })?[0];
        let per_deg = (reached_mps2 - last[1]) / (angle_deg - last[0]);
        let is_last = per_deg.is_nan() || per_deg <= 0.0 || number == TRIALS - 1;
        // A controller that intervenes may keep it from coming very close.
        let tolerance = if is_last { 0.02 } else { 0.0004 };
        if (reached_mps2 / lateral_mps2 - 1.0).abs() < tolerance {
            return Ok(angle_deg);
        } else if is_last {
            break;
        }
        last = [angle_deg, reached_mps2];
        angle_deg = (angle_deg + (lateral_mps2 - reached_mps2) / per_deg)
            .clamp(0.5 * angle_deg, 4.0 * angle_deg)
            .min(1080.0);
    }
    Err(Abort::InvalidTest(format!(
        "the car cannot hold {} at {}; lower `procedure.lateral_mps2`",
        quantity(lateral_mps2, "m/s²"),
        quantity(speed_kph, "km/h")
    )))
}

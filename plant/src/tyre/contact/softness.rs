//! How much softer than usual a slow tyre must be for the step to follow it.

use super::CREEP_SPEED_MPS;
use crate::Car;

/// Longer steps than this soften every car's contact.
const LONGEST_STIFF_STEP_S: f64 = 1.5e-3;
/// The dampers may take this share of the body's speed in a step. From 2 on, it would grow.
const MOST_DAMPING_A_STEP: f64 = 1.5;
/// The most that friction times the slope of a tyre's curve reaches, over its slope at no slip.
const MOST_SLOPING_FRICTION: f64 = 0.5;

/// The factor on the creep speed, and the root of that on the length at rest. It is 1 for any
/// ordinary car at 1 ms. `stiffness_n` is each tyre's at rest, along and across, as measured.
#[inline(never)]
pub fn needed(car: &Car, stiffness_n: [[f32; 4]; 2]) -> f64 {
    let vehicle = car.vehicle.with(&car.deviation);
    let patches = car.road.patches.iter().map(|patch| patch.surface.stiffness);
    let stiffest = patches.fold(car.road.surface.stiffness, f64::max);
    let [along_n, across_n] = stiffness_n.map(|[front, _, rear, _]| {
        [front.into(), f64::from(rear) * car.rear().rear_stiffness].map(|one_n| one_n * stiffest)
    });

    // The body's acceleration per unit of slip, summed over the ways that it can move.
    let both = |[front, rear]: [f64; 2], arms_m: [f64; 2]| {
        2.0 * (front * arms_m[0] * arms_m[0] + rear * arms_m[1] * arms_m[1])
    };
    let (given, height_m) = (&vehicle.suspension, [vehicle.cg_height_m; 2]);
    let axles_m = [vehicle.cg_to_front_m, vehicle.cg_to_rear_m];
    let sides_m = [vehicle.track_front_m / 2.0, vehicle.track_rear_m / 2.0];
    let model = car.model;
    let ways_mps2 = [
        (
            true,
            both(along_n, [1.0; 2]).max(both(across_n, [1.0; 2])) / vehicle.mass_kg,
        ),
        (
            model.has_yaw(),
            both(across_n, axles_m) / vehicle.yaw_inertia_kgm2,
        ),
        (
            model.has_track(),
            both(along_n, sides_m) / vehicle.yaw_inertia_kgm2,
        ),
        (
            model.has_roll(),
            both(across_n, height_m) / given.roll_inertia_kgm2,
        ),
        (
            model.has_pitch(),
            both(along_n, height_m) / given.pitch_inertia_kgm2,
        ),
    ];
    let body_mps2: f64 = ways_mps2.iter().filter(|way| way.0).map(|way| way.1).sum();
    let for_body_mps = body_mps2 * car.step_s / MOST_DAMPING_A_STEP;

    // A rigid car's loads come a step late, which feeds a wheel's ringing on its carcass. Rolling
    // damps that in proportion to speed, so the damper must last up to where it does enough.
    let is_fed = car.relaxation && model.has_yaw() && !model.has_heave();
    let feedback = MOST_SLOPING_FRICTION * vehicle.cg_height_m / vehicle.wheelbase_m();
    let rim_kg = vehicle.wheel_inertia_kgm2 / (vehicle.wheel_radius_m * vehicle.wheel_radius_m);
    let ringing_mps = feedback * along_n[0].max(along_n[1]) * car.step_s / rim_kg;
    let for_wheel_mps = if is_fed { ringing_mps / 2.0 } else { 0.0 };

    (for_body_mps.max(for_wheel_mps) / CREEP_SPEED_MPS)
        .max(car.step_s / LONGEST_STIFF_STEP_S)
        .max(1.0)
}

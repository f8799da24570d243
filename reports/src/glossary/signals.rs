//! What the columns of a trace mean.

use brakebench_interface::ports::{COMMAND_PORTS, SENSOR_PORTS};

/// Every column that the bench names, with `*` for a wheel or circuit, and its meaning.
pub(crate) fn signal_meanings() -> impl Iterator<Item = (String, &'static str)> {
    let true_ones = TRUE_SIGNALS
        .iter()
        .map(|&(name, meaning)| (name.to_owned(), meaning));
    let sensed =
        (SENSOR_PORTS.iter()).map(|port| (format!("sensor.{}", port.column), port.field.meaning));
    let commanded = (COMMAND_PORTS.iter())
        .map(|port| (format!("controller.{}", port.column), port.field.meaning));
    true_ones.chain(sensed).chain(commanded)
}

/// The columns without a prefix, in the order of a trace, with `*` for each wheel. The ports of
/// the interface describe the others.
#[rustfmt::skip]
pub const TRUE_SIGNALS: &[(&str, &str)] = &[
    ("time_s", "The time since the start of the run."),
    ("x_m", "The position along the world's x axis."),
    ("distance_m", "The length of the path travelled."),
    ("speed_mps", "The speed, which is never negative."),
    ("vx_mps", "The longitudinal velocity, negative in reverse."),
    ("ax_mps2", "The longitudinal acceleration."),
    ("y_m", "The position along the world's y axis."),
    ("yaw_deg", "The heading, measured from the world's x axis towards y."),
    ("vy_mps", "The lateral velocity."),
    ("yaw_rate_degps", "The yaw rate."),
    ("ay_mps2", "The lateral acceleration."),
    ("sideslip_deg", "The sideslip angle atan(vy / vx), which stays within ±90° in a spin. It fades to zero below 0.5 m/s."),
    ("steering_wheel_deg", "The steering-wheel angle."),
    ("master_pressure_bar", "The master-cylinder pressure, or on a car that brakes by wire the pressure that the pedal asks for."),
    ("wheel_speed_*_mps", "The wheel's circumferential speed."),
    ("slip_*", "The longitudinal slip, without the tyre's lag. It is negative under braking and −1 when locked, in reverse too."),
    ("pressure_*_bar", "The caliper pressure."),
    ("fx_*_n", "The longitudinal tyre force, in the wheel's axes."),
    ("fy_*_n", "The lateral tyre force, in the wheel's axes."),
    ("fz_*_n", "The wheel load."),
    ("mu_*", "The road's friction coefficient `mu` under the wheel."),
    ("inlet_*", "The opening of the inlet valve from 0 to 1, after dead time and lag."),
    ("outlet_*", "The opening of the outlet valve from 0 to 1, after dead time and lag."),
    ("disc_temperature_*_c", "The mean temperature of the brake disc."),
    ("roll_deg", "The body's roll angle, positive with the right side down."),
    ("roll_rate_degps", "The body's roll rate."),
    ("pitch_deg", "The body's pitch angle, positive with the nose down."),
    ("pitch_rate_degps", "The body's pitch rate."),
    ("z_m", "The body's height above its position at rest."),
    ("az_mps2", "The body's vertical acceleration, positive upwards."),
    ("travel_*_m", "The compression of the suspension, from where this car rests with its load."),
    ("lift_*_m", "The gap between the tyre and the road."),
    ("road_height_*_m", "The height of the road under the wheel."),
    ("steer_*_deg", "The wheel's angle to the left of the car's heading, with toe and compliance."),
    ("camber_*_deg", "The wheel's lean against the road, positive with the top to the right."),
    ("mz_*_nm", "The tyre's aligning torque, positive to the left."),
    ("accelerator_percent", "The position of the accelerator pedal."),
    ("gear", "The engaged gear, which is −1 in reverse."),
    ("engine_speed_rpm", "The speed of the engine or motors."),
    ("drive_torque_*_nm", "The torque in the half-shaft."),
    ("path_error_m", "The distance of the centre of gravity to the left of the driver's path."),
    ("cone_clearance_m", "The distance from the body to the nearest edge of a lane of cones. It is negative over the edge, and at most 1 m."),
    ("to_finish_m", "The distance that remains until the car's tail leaves the last lane of cones."),
    ("target_ax_mps2", "The acceleration that the driver aims for, to keep a speed or a gap."),
    ("target_speed_mps", "The speed that the driver aims for."),
    ("lead_speed_mps", "The speed of the lead vehicle."),
    ("gap_m", "The gap to the lead vehicle, from bumper to bumper."),
    ("gap_error_m", "The gap minus the desired gap."),
    ("clamp_force_*_n", "The clamp force of the electromechanical caliper."),
    ("clamp_demand_*_n", "The true force that the caliper steers for, after dead time and with its sensor's error."),
    ("plunger_bar", "The pressure that a one-box unit's plunger holds in front of the inlets."),
    ("plunger_stroke_cm3", "How much of its stroke the plunger has used since it last drew fluid."),
    ("charge_percent", "The battery's state of charge."),
    ("intervention", "1 while any valve, the pump, the plunger, a brake torque or a drive torque is commanded, whatever the controller's own flags say."),
];

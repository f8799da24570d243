//! What each metric is called, and what it means.

use crate::label_of;

/// One metric in words.
#[derive(Clone, Copy, Debug)]
pub struct MetricTerm {
    name: &'static str,
    /// Its definition, for reports and the manual.
    pub meaning: &'static str,
    /// Only where the name does not read well by itself.
    title: Option<&'static str>,
    /// The signal in which a failure can be seen, with `*` for the wheel.
    pub(crate) signal: Option<&'static str>,
    /// Whether it counts the actuators' work, of which more is the price of any control.
    is_effort: bool,
}

const fn term(name: &'static str, meaning: &'static str) -> MetricTerm {
    MetricTerm {
        name,
        meaning,
        title: None,
        signal: None,
        is_effort: false,
    }
}

impl MetricTerm {
    const fn titled(mut self, title: &'static str) -> Self {
        self.title = Some(title);
        self
    }

    const fn shown_by(mut self, signal: &'static str) -> Self {
        self.signal = Some(signal);
        self
    }

    const fn effort(mut self) -> Self {
        self.is_effort = true;
        self
    }

    /// The metric called `name`, unless it is a scenario's own.
    pub fn named(name: &str) -> Option<&'static Self> {
        TERMS.iter().find(|term| term.name == name)
    }
}

/// What reports call the metric `name`: `Pump running time` for `pump_s`.
pub fn title_of(name: &str) -> String {
    let title = MetricTerm::named(name).and_then(|term| term.title);
    title.map_or_else(|| label_of(name), String::from)
}

pub(crate) fn is_effort(name: &str) -> bool {
    MetricTerm::named(name).is_some_and(|term| term.is_effort)
}

#[rustfmt::skip]
static TERMS: &[MetricTerm] = &[
    term("least_cone_clearance_m", "The smallest distance from the body to the edge of a lane of cones. It is absent if the car touched nothing but did not finish the course.")
        .shown_by("cone_clearance_m"),
    term("peak_path_error_m", "The largest lateral distance from the driver's path.")
        .shown_by("path_error_m"),
    term("rms_path_error_m", "The RMS lateral distance from the driver's path.")
        .shown_by("path_error_m"),
    term("least_gap_m", "The smallest gap to the lead vehicle.")
        .shown_by("gap_m"),
    term("rms_gap_error_m", "The RMS difference between the gap to the lead vehicle and the desired gap.")
        .shown_by("gap_error_m"),
    term("stopping_distance_m", "The length of the car's path from the first movement of the pedal to rest.")
        .shown_by("ax_mps2"),
    term("mfdd_mps2", "The mean fully developed deceleration, from 0.8 to 0.1 times the initial speed (UN R13-H Annex 3, 1.1.2).")
        .titled("Mean fully developed deceleration").shown_by("ax_mps2"),
    term("braking_efficiency", "The MFDD divided by that of the same car with every tyre at its peak friction.")
        .shown_by("ax_mps2"),
    term("stop_efficiency", "The shortest possible distance from the first movement of the pedal to rest, divided by the stopping distance. It includes the rise of pressure and the first cycle.")
        .titled("Efficiency of the whole stop").shown_by("ax_mps2"),
    term("longest_lock_s", "The longest time for which one wheel's slip stays below −0.9, above 15 km/h.")
        .titled("Longest wheel lock").shown_by("slip_*"),
    term("stopping_time_s", "The time from the first movement of the pedal to rest.")
        .shown_by("ax_mps2"),
    term("deceleration_45_15_mps2", "The mean deceleration from 45 to 15 km/h.")
        .titled("Deceleration from 45 to 15 km/h").shown_by("ax_mps2"),
    term("peak_yaw_rate_degps", "The largest magnitude of the yaw rate.")
        .shown_by("yaw_rate_degps"),
    term("peak_sideslip_deg", "The largest magnitude of the sideslip angle, above 1.5 m/s.")
        .shown_by("sideslip_deg"),
    term("spin_s", "The time with a sideslip angle of more than 20°, above 15 km/h.")
        .titled("Time in a spin").shown_by("sideslip_deg"),
    term("heading_change_deg", "The largest change from the initial heading.")
        .shown_by("yaw_deg"),
    term("lateral_deviation_m", "The largest lateral distance from the initial line.")
        .shown_by("y_m"),
    term("steering_correction_deg", "The largest change of the steering-wheel angle after the pedal moved.")
        .shown_by("steering_wheel_deg"),
    term("valve_cycles", "The number of times that the outlet valves opened, summed over the wheels.")
        .effort(),
    term("intervention_s", "The time for which any valve, the pump or a drive torque was commanded.")
        .titled("Time of intervention").shown_by("intervention").effort(),
    term("speed_error_percent", "The RMS relative error of `controller.speed_mps` during interventions above 15 km/h.")
        .titled("Speed error while intervening"),
    term("speed_error_mps", "The RMS error of `controller.speed_mps` over the whole run.")
        .titled("Error of the speed estimate"),
    term("sideslip_error_deg", "The RMS error of `controller.sideslip_deg`, above 15 km/h.")
        .titled("Error of the sideslip estimate").shown_by("sideslip_deg"),
    term("pressure_error_bar", "The RMS error of the controller's wheel pressures, such as `controller.pressure_fl_bar`, over the whole run.")
        .titled("Error of the pressure estimates"),
    term("friction_error", "The RMS error of `controller.friction` against the mean `mu` under the wheels, above 15 km/h.")
        .titled("Error of the friction estimate"),
    term("rms_sideslip_deg", "The RMS sideslip angle, above 15 km/h.")
        .shown_by("sideslip_deg"),
    term("front_slip_percent", "The mean magnitude of the front wheels' slip, above 15 km/h.")
        .titled("Mean front slip"),
    term("rear_slip_percent", "The mean magnitude of the rear wheels' slip, above 15 km/h.")
        .titled("Mean rear slip"),
    term("mean_speed_mps", "The mean speed over the whole run."),
    term("rms_jerk_mps3", "The RMS jerk along the path above 15 km/h, from accelerations averaged over 0.1 s. A log needs at least 10 rows a second.")
        .shown_by("ax_mps2"),
    term("valve_travel", "The commanded travel of all inlet and outlet valves, in full strokes.")
        .effort(),
    term("released_pressure_bar", "The sum of all drops in wheel pressure that exceed 2 bar. The threshold keeps a sensor's noise out.")
        .effort(),
    term("pump_s", "The time for which the pump ran.")
        .titled("Pump running time").effort(),
    term("lamp_s", "The time for which the warning lamp was lit.")
        .titled("Time with the lamp lit").shown_by("controller.warning_lamp"),
    term("unwarned_lock_s", "The same as `longest_lock_s`, but counting only the time for which the warning lamp is dark. A log without a lamp counts as dark.")
        .titled("Longest lock without a warning").shown_by("slip_*"),
    term("yaw_ratio_1000ms_percent", "The yaw rate 1 s after the steering ends, as a share of its peak.")
        .titled("Yaw rate left after 1 s").shown_by("yaw_rate_degps"),
    term("yaw_ratio_1750ms_percent", "The yaw rate 1.75 s after the steering ends, as a share of its peak.")
        .titled("Yaw rate left after 1.75 s").shown_by("yaw_rate_degps"),
    term("lateral_displacement_m", "The lateral displacement 1.07 s after the steering begins, in the runs from 5A on.")
        .shown_by("y_m"),
    term("angle_a_deg", "The steering-wheel angle A, which gives a lateral acceleration of 0.3 g.")
        .titled("Steering angle A"),
    term("speed_error_kph", "The difference between the actual and the prescribed speed.")
        .titled("Deviation from the test speed"),
    term("missing_runs", "The number of required runs that are missing."),
    term("build_up_s", "The time from the brake application until the prescribed deceleration is reached.")
        .titled("Build-up time").shown_by("ax_mps2"),
    term("lane_width_m", "The width of the straight lane that the car needs for the stop.")
        .titled("Lane width needed").shown_by("y_m"),
    term("initial_speed_kph", "The speed at the brake application."),
    term("lamp_lit", "1 if the warning lamp was lit throughout, and otherwise 0."),
    term("false_alarm_s", "The time for which the warning lamp is lit in a drive without a fault.")
        .titled("Time of a false alarm"),
    term("clean_speed_kph", "The highest entry speed at which the car touches no cone.")
        .titled("Highest clean entry speed"),
    term("exit_speed_kph", "The speed at the end of the course in that run."),
    term("yaw_response_time_s", "The time from half the steering input until the yaw rate reaches 90 % of its steady value."),
    term("yaw_overshoot_percent", "The overshoot of the yaw rate above its steady value."),
    term("yaw_gain_per_s", "The steady yaw rate divided by the steering-wheel angle."),
    term("lateral_response_time_s", "The time from half the steering input until the lateral acceleration reaches 90 % of its steady value."),
    term("lateral_overshoot_percent", "The overshoot of the lateral acceleration above its steady value."),
    term("yaw_peak_time_s", "The time from half the steering input to the peak of the yaw rate."),
    term("lateral_peak_time_s", "The time from half the steering input to the peak of the lateral acceleration."),
    term("tb_factor_deg_s", "The TB factor, which is `yaw_peak_time_s` times the steady sideslip angle."),
    term("steering_rise_s", "The time in which the steering rises from 10 to 90 %.")
        .titled("Steering rise time"),
    term("lateral_error_percent", "The difference between the steady lateral acceleration and the prescribed one.")
        .titled("Deviation from the test level"),
    term("yaw_lag_first_s", "The lag of the yaw rate behind the steering in the first half-wave.")
        .titled("Yaw lag, first half-wave"),
    term("yaw_lag_second_s", "The lag of the yaw rate behind the steering in the second half-wave.")
        .titled("Yaw lag, second half-wave"),
    term("lateral_lag_first_s", "The lag of the lateral acceleration behind the steering in the first half-wave.")
        .titled("Lateral lag, first half-wave"),
    term("lateral_lag_second_s", "The lag of the lateral acceleration behind the steering in the second half-wave.")
        .titled("Lateral lag, second half-wave"),
    term("peak_yaw_gain_per_s", "The peak yaw rate divided by the steering amplitude, in the half-wave where that is larger."),
    term("peak_lateral_gain_mps2_per_deg", "The peak lateral acceleration divided by the steering amplitude, in the half-wave where that is larger."),
    term("frequency_error_percent", "The difference between the steering frequency and the prescribed one.")
        .titled("Deviation from the test frequency"),
    term("low_frequency_yaw_gain_per_s", "The gain from steering-wheel angle to yaw rate at `from_hz`."),
    term("yaw_resonance_db", "The highest yaw gain, relative to that at `from_hz`.")
        .titled("Height of the yaw resonance"),
    term("yaw_resonance_hz", "The frequency of the highest yaw gain.")
        .titled("Frequency of the yaw resonance"),
    term("yaw_phase_lag_deg", "The phase lag of the yaw rate at 1 Hz."),
    term("lateral_phase_lag_deg", "The phase lag of the lateral acceleration at 1 Hz."),
    term("lateral_gain_change_db", "The gain of lateral acceleration at 1 Hz, relative to that at `from_hz`."),
    term("understeer_gradient_deg_per_g", "The slope of the understeer angle against lateral acceleration."),
    term("highest_lateral_mps2", "The highest steady lateral acceleration.")
        .titled("Highest lateral acceleration"),
    term("sideslip_gradient_deg_per_g", "The slope of the sideslip angle against lateral acceleration."),
    term("roll_gradient_deg_per_g", "The slope of the roll angle against lateral acceleration."),
    term("yaw_rate_deviation_degps", "The difference between the yaw rate after 1 s of braking and the one that would keep the initial circle."),
    term("sideslip_after_1s_deg", "The sideslip angle after 1 s of braking.")
        .titled("Sideslip after 1 s"),
    term("path_deviation_m", "The distance from the initial circle after 1 s of braking."),
    term("highest_deceleration_mps2", "The highest deceleration of any run, averaged from 0.5 to 1 s after the brake application."),
    term("steering_movement_deg", "The movement of the steering wheel while it should be held."),
    term("peak_yaw_acceleration_degps2", "The largest yaw acceleration in the first second of braking."),
    term("initial_yaw_unrest_degps", "Half the range of the yaw rate before braking."),
    term("distance_deviation_m", "The standard deviation of the corrected stopping distances.")
        .titled("Scatter of the distances"),
    term("build_up_distance_m", "The mean distance in which the first 10 km/h are lost."),
    term("developed_deceleration_mps2", "The mean deceleration over distance, from 10 km/h below the nominal speed to 5 km/h."),
    term("two_wheel_lift_mm", "The greatest height to which both wheels of one side lift together."),
    term("peak_roll_deg", "The largest roll angle."),
    term("steering_amplitude_deg", "The amplitude of the steering-wheel angle."),
    term("adhesion_utilisation", "The adhesion utilisation ε, which is `z_al` divided by `k_weighted`."),
    term("z_al", "The braking rate with the ABS cycling, timed from 45 to 15 km/h.")
        .titled("Braking rate with ABS"),
    term("k_weighted", "The coefficient of adhesion of the whole car, weighted by the dynamic axle loads.")
        .titled("Adhesion coefficient of the car"),
    term("k_front", "The coefficient of adhesion of the front axle.")
        .titled("Adhesion coefficient, front"),
    term("k_rear", "The coefficient of adhesion of the rear axle.")
        .titled("Adhesion coefficient, rear"),
    term("abs_cycles", "The number of pressure releases at the wheel that is released most often."),
    term("peak_over_locked", "The tyre's peak friction on this surface divided by its friction when locked.")
        .titled("Peak over locked friction"),
    term("timed_stops", "The number of ABS stops that were timed."),
    term("z_split", "The braking rate on split friction, timed from 45 to 15 km/h.")
        .titled("Braking rate on split friction").shown_by("ax_mps2"),
    term("recovery_s", "The time from the transition to high friction until the deceleration has recovered.")
        .titled("Recovery time").shown_by("ax_mps2"),
    term("early_steering_deg", "The steering correction in the first 2 s on split friction.")
        .titled("Steering in the first 2 s").shown_by("steering_wheel_deg"),
    term("line_clearance_m", "The smallest distance from a tyre to the boundary between the two surfaces.")
        .titled("Clearance to the boundary").shown_by("y_m"),
    term("k_high", "The coefficient of adhesion of the high-friction surface.")
        .titled("Adhesion coefficient, high side"),
    term("k_low", "The coefficient of adhesion of the low-friction surface.")
        .titled("Adhesion coefficient, low side"),
    term("k_ratio", "The ratio of `k_high` to `k_low`.")
        .titled("Ratio of the adhesion coefficients"),
    term("lamp_on_after_s", "The time from reaching 40 km/h with a fault until the lamp comes on and stays on.")
        .titled("Time until the lamp is lit"),
    term("dark_with_fault_s", "The time for which the lamp is dark again after it has first warned of the fault.")
        .titled("Time dark despite the fault"),
    term("dark_after_restart_s", "The time for which the lamp is dark after a restart with the fault still present.")
        .titled("Time dark after a restart"),
    term("lamp_off_after_s", "The time from reaching 40 km/h after the repair until the lamp goes out and stays out.")
        .titled("Time until the lamp goes out"),
    term("silence_found_at_kph", "The speed by which the lamp is lit for a wheel sensor that gives no signal.")
        .titled("Speed at which a silent sensor is found"),
    term("anomaly_found_at_kph", "The speed by which the lamp is lit for a wheel sensor that reads half its speed.")
        .titled("Speed at which a wrong sensor is found"),
    term("runs", "The number of runs of the sweep."),
    term("failed_runs", "The number of runs that failed or could not be completed."),
    term("pass_rate_percent", "The share of the judged runs that passed."),
    term("pass_rate_at_least_percent", "The lower end of the pass rate's 95 % Wilson interval."),
    term("pass_rate_at_most_percent", "The upper end of the pass rate's 95 % Wilson interval."),
];

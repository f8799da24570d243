/* A brake-by-wire controller for electromechanical calipers, with the standard sensors alone.
 *
 * The measured clamp force and the wheel's acceleration tell what torque the tyre carries. A wheel
 * that slips too much gets that torque, and a correction towards a target slip. Motors take what
 * they can of a gentle stop, and hand it back to the calipers when a wheel slips. */
#include "brakebench.h"

#include <math.h>

#define PERIOD_US 2000
#define PERIOD_S (PERIOD_US / 1e6)
#define RAD_PER_DEG 0.017453292519943295
#define G_MPS2 9.81
#define WHEELS BRAKEBENCH_WHEELS

#define LEAST_SPEED_MPS 1.0 /* below this, wheels may lock */
#define LEAST_PEDAL_BAR 2.0 /* well above the sensor's noise */
#define TOUCHING_NM 0.1     /* keeps the pads at the disc, as 0 would open the clearance */
#define FREE_S 0.05         /* a released wheel that is steady for this long rolls freely */
#define LONGEST_PROBE_S 2.0 /* enough for a locked wheel to recover on ice */
#define FILTER_S 0.008      /* for wheel speeds and torques alike, so that they stay in step */

enum {
    FRONT_SLIP, REAR_SLIP, SLIP_PER_GRIP, LEAST_SLIDE, SLIP_GAIN, LEAD, PROBE_INTERVAL, YAW_STEP,
    YAW_RAMP, YAW_LIMIT, DRIVE_SLIP, REGENERATION
};
static const brakebench_parameter parameters[] = {
    {"front_slip", 0.07, 0.01, 0.5, "Target slip of a front wheel on a road with no grip"},
    {"rear_slip", 0.05, 0.01, 0.5, "The same for a rear wheel"},
    {"slip_per_grip", 1.6, 0, 5, "How much of itself a target grows with each g of braking"},
    {"least_slide_mps", 0.3, 0, 2, "What a wheel may be slower than the car at any speed"},
    {"slip_gain_per_s", 22, 1, 100, "How fast a wheel is led to its target"},
    {"lead_s", 0.015, 0, 0.1, "How far ahead its slip is taken"},
    {"probe_interval_s", 0.7, 0.1, 10, "Time between releases of a rear wheel to find the car's speed"},
    {"yaw_step_g", 0.15, 0, 2, "Braking that one front wheel may have beyond the other's at once"},
    {"yaw_ramp_g_per_s", 0.3, 0, 5, "How fast that allowance grows"},
    {"yaw_limit_g", 0.45, 0, 2, "Where it ends"},
    {"drive_slip", 0.12, 0.01, 1, "Target slip of a driven wheel"},
    {"regeneration_g", 0.25, 0, 1, "The most braking that is left to the motors"},
};

enum { ABS_ACTIVE, SPEED };
static const char *const signal_names[] = {"abs_active", "speed_mps"};

typedef struct {
    double scale;             /* evens out the tyres' radii */
    double speed_mps;         /* of the car, if this wheel rolls freely */
    double filtered_mps, acceleration_mps2;
    double applied_nm;        /* brake less drive, filtered as the acceleration is */
    double half_filtered_nm;
    double tyre_nm;           /* what the road turns the wheel with */
    double torque_nm;         /* the last command */
    double limit_nm;          /* what its slip allows */
    int slipping;
} Wheel;

static const double *calibration;
static const brakebench_vehicle *car;
static Wheel wheels[WHEELS];
static int enabled, started, active;
static double nm_per_mps2;    /* the torque that changes a wheel's speed by this much */
static double direction = 1;  /* -1 in reverse, which wheel speeds do not tell */
static double reference_mps, car_mps2, ax_mps2, ax_offset_mps2, rolling_s;
static double turning;        /* from 0 straight ahead to 1 when cornering outweighs braking */
static double active_s, motor_share = 1;
static double unprobed_s, probe_s, free_s, best_error_mps;
static int probed = BRAKEBENCH_RL;

static double clamp(double value, double least, double most)
{
    return fmin(most, fmax(least, value));
}

/* One period of a first-order lag. */
static void lag(double *state, double input, double time_constant_s)
{
    *state += (input - *state) * PERIOD_S / (time_constant_s + PERIOD_S);
}

static int is_front(int i)
{
    return i < BRAKEBENCH_RL;
}

/* The torque of wheel `i` when all brakes slow the car by 1 g. */
static double nm_per_g(int i)
{
    double own = is_front(i) ? car->brake_front_nm_per_bar : car->brake_rear_nm_per_bar;
    double all = 2 * (car->brake_front_nm_per_bar + car->brake_rear_nm_per_bar);
    return car->mass_kg * G_MPS2 * car->wheel_radius_m * own / all;
}

/* ---- Wheels and the reference speed ---- */

static void read_wheel(const brakebench_inputs *in, int i)
{
    Wheel *wheel = &wheels[i];
    double speed_mps = in->wheel_speed_mps[i] * wheel->scale;
    double before_mps = wheel->filtered_mps = started ? wheel->filtered_mps : speed_mps;
    lag(&wheel->filtered_mps, speed_mps, FILTER_S);
    lag(&wheel->acceleration_mps2, (wheel->filtered_mps - before_mps) / PERIOD_S, FILTER_S);

    /* The caliper holds what its sensor reads, so that sensor's offset cancels in a command. */
    double nm_per_n = is_front(i) ? car->brake_front_nm_per_bar / car->clamp_front_n_per_bar
                                  : car->brake_rear_nm_per_bar / car->clamp_rear_n_per_bar;
    lag(&wheel->half_filtered_nm, in->clamp_force_n[i] * nm_per_n - in->drive_torque_nm[i], FILTER_S);
    lag(&wheel->applied_nm, wheel->half_filtered_nm, FILTER_S);
    wheel->tyre_nm = wheel->applied_nm + nm_per_mps2 * wheel->acceleration_mps2;

    /* In a turn, the front wheels and the outer ones have further to go. */
    double yaw_radps = direction * in->yaw_rate_degps * RAD_PER_DEG;
    double steer_rad = clamp(in->steering_wheel_deg / car->steering_ratio, -45, 45) * RAD_PER_DEG;
    double wheelbase_m = car->cg_to_front_m + car->cg_to_rear_m;
    if (is_front(i))
        speed_mps = (speed_mps - yaw_radps * wheelbase_m * sin(steer_rad)) / cos(steer_rad);
    wheel->speed_mps = speed_mps + (i % 2 ? -0.5 : 0.5) * yaw_radps * car->track_front_m;
}

/* In neutral, a tight turn or the brakes show which way the car rolls. */
static void find_direction(const brakebench_inputs *in, int braking)
{
    double felt_mps2 = ax_mps2 + ax_offset_mps2; /* a hill does not change what the brakes do */
    if (in->gear)
        direction = in->gear < 0 ? -1 : 1;
    else if (active)
        return;
    else if (reference_mps < 8.0 && fabs(in->steering_wheel_deg) > 45 && fabs(in->yaw_rate_degps) > 3)
        direction = in->steering_wheel_deg * in->yaw_rate_degps < 0 ? -1 : 1;
    else if (braking && reference_mps > LEAST_SPEED_MPS && fabs(felt_mps2) > 0.7)
        direction = felt_mps2 < 0 ? 1 : -1;
}

/* With the pedal up, the wheels give the speed, their own radii, and the accelerometer's offset,
 * which includes the hill. */
static void learn_while_rolling(double median_mps, double slowest_mps, int driving)
{
    int spinning = driving || median_mps > 1.06 * slowest_mps + 0.25;
    double rolling_mps = spinning ? slowest_mps : median_mps, error_mps = rolling_mps - reference_mps;
    double memory_s = fmin(1.0, (rolling_s += PERIOD_S) + 0.05); /* short after power-on */
    lag(&reference_mps, rolling_mps, fabs(error_mps) > 1.0 ? 0.05 : memory_s / 4);
    ax_offset_mps2 -= direction * clamp(error_mps, -0.3, 0.3) * 6 / (memory_s * memory_s) * PERIOD_S;
    if (!spinning && rolling_mps > 5.0 && fabs(car_mps2) < 1.0)
        for (int i = 0; i < WHEELS; i++)
            lag(&wheels[i].scale, wheels[i].scale + 1 - wheels[i].speed_mps / rolling_mps, 1.0);
}

/* While every wheel slips, the accelerometer alone would drift. So the rear wheels take turns to
 * roll freely for a moment, which corrects both the speed and the offset. */
static void probe_speed(void)
{
    const Wheel *wheel = &wheels[probed];
    unprobed_s += PERIOD_S;
    if (probe_s == 0 && unprobed_s < calibration[PROBE_INTERVAL])
        return;
    /* It rolls freely once its brake is off and it has stopped gaining on the car. */
    double error_mps = wheel->speed_mps - reference_mps;
    int gains = probe_s == 0 || error_mps > best_error_mps + 0.04;
    if (gains)
        best_error_mps = error_mps;
    probe_s += PERIOD_S;
    free_s = gains || wheel->applied_nm > 0.15 * nm_per_g(probed) ? 0 : free_s + PERIOD_S;
    if (free_s > FREE_S) {
        error_mps = fmax(error_mps, -0.5);
        reference_mps += 0.8 * error_mps;
        ax_offset_mps2 -= direction * clamp(0.4 * error_mps / unprobed_s, -0.3, 0.3);
    }
    if (free_s > FREE_S || probe_s > LONGEST_PROBE_S) {
        probed ^= 1;
        unprobed_s = probe_s = free_s = 0;
    }
}

static void estimate_speed(const brakebench_inputs *in, int braking)
{
    double fastest_mps = 0.0, slowest_mps = INFINITY, sum_mps = 0.0;
    int driving = 0;
    for (int i = 0; i < WHEELS; i++) {
        fastest_mps = fmax(fastest_mps, wheels[i].speed_mps);
        slowest_mps = fmin(slowest_mps, wheels[i].speed_mps);
        sum_mps += wheels[i].speed_mps;
        driving |= in->drive_torque_nm[i] > 0.1 * nm_per_g(i);
    }
    double median_mps = (sum_mps - fastest_mps - slowest_mps) / 2;
    if (!started)
        reference_mps = median_mps;

    lag(&ax_mps2, in->ax_mps2 - ax_offset_mps2, 0.01);
    find_direction(in, braking);
    car_mps2 = direction * ax_mps2;
    reference_mps = fmax(0.0, reference_mps + car_mps2 * PERIOD_S);
    lag(&turning, fmin(1.0, fabs(in->ay_mps2) / (1.0 + fabs(car_mps2))), 0.1);

    if (active)
        probe_speed();
    else
        unprobed_s = probe_s = free_s = 0;
    if (!braking)
        learn_while_rolling(median_mps, slowest_mps, driving);
    else if (!driving && median_mps > reference_mps) /* A braked wheel is no faster than the car. */
        lag(&reference_mps, median_mps, 0.05);
    else if (!active)
        lag(&reference_mps, fastest_mps, 0.4);
}

/* ---- Torques ---- */

/* The brake torque that leads wheel `i` to its target slip, and whether it needs that limit. */
static void control_slip(const brakebench_inputs *in, int i, int may_act)
{
    Wheel *wheel = &wheels[i];
    /* Low friction peaks at less slip. In a bend the rear wheels keep their side force. */
    double grip = clamp(wheel->tyre_nm / nm_per_g(i), 0, 1);
    double slip = is_front(i) ? calibration[FRONT_SLIP] : calibration[REAR_SLIP] * (1 - 0.8 * turning);
    double target_mps = slip * (1 + calibration[SLIP_PER_GRIP] * grip) * reference_mps + calibration[LEAST_SLIDE];
    double slide_mps = reference_mps - wheel->speed_mps;
    double ahead_mps = slide_mps + calibration[LEAD] * (car_mps2 - wheel->acceleration_mps2);
    double wanted_mps2 = car_mps2 + calibration[SLIP_GAIN] * (ahead_mps - target_mps);

    wheel->limit_nm = wheel->tyre_nm - nm_per_mps2 * wanted_mps2 + in->drive_torque_nm[i];
    wheel->slipping |= ahead_mps > target_mps;
    wheel->slipping &= may_act && (wheel->limit_nm < in->brake_request_nm[i] || slide_mps > target_mps / 2);
    wheel->torque_nm = in->brake_request_nm[i];
    if (wheel->slipping || (active && may_act))
        wheel->torque_nm = fmin(wheel->torque_nm, fmax(wheel->limit_nm, TOUCHING_NM));
}

/* The wheel with more grip gets little more torque than the other, so that the driver has time to
 * steer. In a fast bend the front is left alone, as the outer brake steadies the car. */
static void limit_yaw_moment(const brakebench_inputs *in)
{
    double ramp_g = fmin(calibration[YAW_STEP] + calibration[YAW_RAMP] * active_s, calibration[YAW_LIMIT]);
    for (int i = 0; i < WHEELS; i++) {
        const Wheel *other = &wheels[i ^ 1];
        if (!other->slipping || (is_front(i) && fabs(in->ay_mps2) > 3.0))
            continue;
        double carried_nm = fmax(other->tyre_nm, other->limit_nm);
        double most_nm = is_front(i) ? 1.3 * carried_nm + ramp_g * nm_per_g(i) : 1.2 * carried_nm + 0.1 * nm_per_g(i);
        /* A wheel that was released to roll freely tells nothing of its road. */
        if (!is_front(i) && (probe_s > 0 || unprobed_s < 0.1) && active_s > 0.1)
            most_nm = fmax(most_nm, wheels[i].applied_nm);
        wheels[i].torque_nm = fmin(wheels[i].torque_nm, fmax(most_nm, TOUCHING_NM));
    }
}

/* Asks the motors for a gentle stop's torque, and takes what they report off the calipers. */
static void blend(const brakebench_inputs *in, brakebench_outputs *out)
{
    for (int i = 0; i < WHEELS; i++) {
        double most_nm = fmin(in->regeneration_limit_nm[i], calibration[REGENERATION] * nm_per_g(i));
        double coasting_nm = fmin(fmax(0.0, -in->drive_demand_nm[i]), in->regeneration_limit_nm[i]);
        out->drive_max_nm[i] = -coasting_nm - motor_share * fmin(in->brake_request_nm[i], most_nm);
        double given_nm = fmax(0.0, -in->drive_torque_nm[i] - coasting_nm);
        wheels[i].torque_nm = fmax(wheels[i].torque_nm - given_nm, fmin(wheels[i].torque_nm, TOUCHING_NM));
    }
    out->lower_drive = 1;
}

/* Holds driven wheels to what their tyres carry, whether they spin or drag. */
static void control_drive(const brakebench_inputs *in, brakebench_outputs *out, int braking)
{
    double target_mps = calibration[DRIVE_SLIP] * reference_mps + 1.0;
    for (int i = 0; i < WHEELS; i++) {
        double spin_mps = wheels[i].speed_mps - reference_mps;
        out->raise_drive |= in->drive_demand_nm[i] < 0 && (active || -spin_mps > target_mps / 2);
        if (!braking) {
            double most_nm = -wheels[i].tyre_nm + nm_per_mps2 * calibration[SLIP_GAIN] * (target_mps - spin_mps);
            out->drive_max_nm[i] = spin_mps > target_mps / 2 ? fmax(0.0, most_nm) : fmax(0.0, in->drive_demand_nm[i]);
            out->lower_drive |= out->drive_max_nm[i] < in->drive_demand_nm[i];
        }
    }
}

/* ---- What the bench calls ---- */

const brakebench_description *brakebench_describe(void)
{
    static const brakebench_description description = {
        .header = BRAKEBENCH_HEADER,
        .name = "brake by wire",
        .period_us = PERIOD_US,
        .functions = BRAKEBENCH_ABS | BRAKEBENCH_TRACTION,
        .commands = BRAKEBENCH_TORQUES,
        .parameters = parameters,
        .parameter_count = BRAKEBENCH_COUNT(parameters),
        .signals = signal_names,
        .signal_count = BRAKEBENCH_COUNT(signal_names),
    };
    return &description;
}

const char *brakebench_init(const brakebench_setup *setup)
{
    calibration = setup->calibration;
    car = setup->vehicle;
    enabled = setup->abs_on;
    nm_per_mps2 = car->wheel_inertia_kgm2 / car->wheel_radius_m;
    for (int i = 0; i < WHEELS; i++)
        wheels[i].scale = 1.0;
    if (car->brake_kind != BRAKEBENCH_ELECTROMECHANICAL)
        return "it needs the clamp forces of actuator.kind = \"electromechanical\"";
    return car->brake_front_nm_per_bar > 0 && car->brake_rear_nm_per_bar > 0 ? NULL : "an axle has no brakes";
}

void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals)
{
    int braking = started && in->master_pressure_bar > LEAST_PEDAL_BAR;
    for (int i = 0; i < WHEELS; i++)
        read_wheel(in, i);
    estimate_speed(in, braking);
    started = 1;

    int slipping = 0, may_regenerate = 0;
    for (int i = 0; i < WHEELS; i++) {
        control_slip(in, i, enabled && braking && reference_mps > LEAST_SPEED_MPS);
        slipping |= wheels[i].slipping;
        may_regenerate |= in->regeneration_limit_nm[i] > 0;
    }
    active = slipping;
    active_s = active ? active_s + PERIOD_S : 0.0;
    limit_yaw_moment(in);
    if (active && probe_s > 0)
        wheels[probed].torque_nm = fmin(wheels[probed].torque_nm, TOUCHING_NM);

    /* After a slip the motors come back slowly, or they would cause the next one. */
    motor_share = active ? 0.0 : fmin(1.0, motor_share + PERIOD_S / 2.0);
    if (braking && may_regenerate && !active)
        blend(in, out);
    control_drive(in, out, braking);
    for (int i = 0; i < WHEELS; i++)
        out->brake_torque_nm[i] = wheels[i].torque_nm;
    signals[ABS_ACTIVE] = active;
    signals[SPEED] = reference_mps;
}

/* A classic threshold ABS: each wheel holds, dumps and builds pressure by its acceleration and slip.
 *
 * Replace it with your own code, or call that from the three functions at the end. */
#include "brakebench.h"

#include <math.h>

#define PERIOD_US 5000
#define PERIOD_S (PERIOD_US / 1e6)
#define RAD_PER_DEG 0.017453292519943295

#define LEAST_SPEED_MPS 2.0    /* below this, wheels may lock */
#define LEAST_PEDAL_BAR 3.0    /* well above the sensor's noise */
#define LEAST_SLIDE_MPS 0.25   /* added to slip thresholds, which would be noise at low speed */
#define LOCKING_SLIP 0.4       /* beyond this, pressure is dumped as fast as it can be */
#define ACCELERATION_GAIN 0.5  /* of its low-pass filter */
#define CATCH_UP_MPS2 5.0      /* low, since a released wheel overshoots the car's speed */
#define SETTLE_TICKS 4         /* until a command shows at the wheel */
#define PUMP_OVERRUN_TICKS 60

enum { SLIP_THRESHOLD, HOLD_DECELERATION, DUMP_OPENING, BUILD_OPENING };
static const brakebench_parameter parameters[] = {
    {"slip_threshold", 0.07, 0.02, 1.0, "Slip at which pressure is dumped"},
    {"hold_deceleration_mps2", 15.0, 5.0, 200.0, "Wheel deceleration at which pressure is held"},
    {"dump_opening", 0.5, 0.05, 1.0, "Least opening of the outlet valve in a dump"},
    {"build_opening", 0.25, 0.01, 1.0, "Opening of the inlet valve as pressure builds again"},
};

enum { ABS_ACTIVE, SPEED, PHASE_FL };
static const char *const signal_names[] = {
    "abs_active", "speed_mps", "phase_fl", "phase_fr", "phase_rl", "phase_rr",
};

typedef enum { DRIVER, HOLD, DUMP, RECOVER, BUILD } Phase;

typedef struct {
    Phase phase;
    int ticks; /* in this phase */
    double speed_mps;
    double acceleration_mps2;
} Wheel;

static const double *calibration;
static int enabled, started, active, pump_ticks;
static double track_m, reference_mps;
static double turn_mps; /* how much slower than the outer wheels the inner ones roll */
static Wheel wheels[BRAKEBENCH_WHEELS];

/* The car is as fast as its fastest wheel, unless that slows faster than the car can. */
static void estimate(const brakebench_inputs *in)
{
    double fastest_mps = 0.0;
    for (int i = 0; i < BRAKEBENCH_WHEELS; i++) {
        Wheel *wheel = &wheels[i];
        double change_mps2 = started ? (in->wheel_speed_mps[i] - wheel->speed_mps) / PERIOD_S : 0.0;
        wheel->acceleration_mps2 += ACCELERATION_GAIN * (change_mps2 - wheel->acceleration_mps2);
        wheel->speed_mps = in->wheel_speed_mps[i];
        fastest_mps = fmax(fastest_mps, wheel->speed_mps);
    }
    /* The margin covers the accelerometer's offset and, before any wheel slips, a grade too. */
    reference_mps -= (fabs(in->ax_mps2) + (active ? 0.5 : 3.0)) * PERIOD_S;
    if (in->master_pressure_bar < LEAST_PEDAL_BAR || (!active && fastest_mps > reference_mps))
        reference_mps = fastest_mps;
    else if (fastest_mps > reference_mps)
        reference_mps += fmin(fastest_mps - reference_mps, CATCH_UP_MPS2 * PERIOD_S);
    turn_mps = fabs(in->yaw_rate_degps) * RAD_PER_DEG * track_m;
    started = 1;
}

static int is_locking(const Wheel *wheel)
{
    return wheel->speed_mps < (1.0 - LOCKING_SLIP) * reference_mps;
}

static Phase next_phase(const Wheel *wheel)
{
    double slide_mps = reference_mps - wheel->speed_mps;
    double limit_mps = calibration[SLIP_THRESHOLD] * reference_mps + LEAST_SLIDE_MPS + turn_mps;
    int slipping = slide_mps > limit_mps;
    int diving = wheel->acceleration_mps2 < -calibration[HOLD_DECELERATION];
    int settled = wheel->ticks >= SETTLE_TICKS;

    switch (wheel->phase) {
    case DRIVER:
        return slipping ? DUMP : diving && slide_mps > 0.4 * limit_mps ? HOLD : DRIVER;
    case HOLD:
        return slipping ? DUMP : settled && !diving ? BUILD : HOLD;
    case DUMP:
        if (is_locking(wheel))
            return wheel->acceleration_mps2 > 0.0 ? RECOVER : DUMP;
        return !slipping || (!diving && wheel->ticks > 0) ? RECOVER : DUMP;
    case RECOVER:
        if (slipping)
            return settled && wheel->acceleration_mps2 < 0.0 ? DUMP : RECOVER;
        return BUILD;
    case BUILD:
        return slipping ? DUMP : diving && settled ? HOLD : BUILD;
    }
    return DRIVER;
}

static void work_valves(const Wheel *wheel, double grip, double *inlet, double *outlet)
{
    if (wheel->phase == BUILD) {
        /* The longer a wheel stays stable, the more grip the road must have gained. */
        *inlet = fmin(1.0, calibration[BUILD_OPENING] * (grip + wheel->ticks * PERIOD_S));
    } else if (wheel->phase != DRIVER) {
        *inlet = 0.0;
    }
    if (wheel->phase == DUMP) {
        /* Wider for a wheel that dives hard. */
        double urgency = -wheel->acceleration_mps2 / 40.0;
        double opening = calibration[DUMP_OPENING] * fmax(1.0, urgency);
        *outlet = is_locking(wheel) ? 1.0 : fmin(1.0, opening);
        pump_ticks = PUMP_OVERRUN_TICKS;
    }
}

const brakebench_description *brakebench_describe(void)
{
    static const brakebench_description description = {
        .header = BRAKEBENCH_HEADER,
        .name = "threshold ABS",
        .period_us = PERIOD_US,
        .functions = BRAKEBENCH_ABS,
        .commands = BRAKEBENCH_VALVES,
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
    track_m = setup->vehicle->track_front_m;
    enabled = setup->abs_on;
    return NULL;
}

void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals)
{
    estimate(in);
    int allowed = enabled && in->master_pressure_bar > LEAST_PEDAL_BAR &&
                  reference_mps > LEAST_SPEED_MPS;
    double grip = fmax(0.2, -in->ax_mps2 / 9.81);

    active = 0;
    for (int i = 0; i < BRAKEBENCH_WHEELS; i++) {
        Wheel *wheel = &wheels[i];
        Phase phase = allowed ? next_phase(wheel) : DRIVER;
        wheel->ticks = phase == wheel->phase ? wheel->ticks + 1 : 0;
        wheel->phase = phase;
        work_valves(wheel, grip, &out->inlet[i], &out->outlet[i]);
        active |= phase != DRIVER;
        signals[PHASE_FL + i] = phase;
    }

    /* Select-low: both rear wheels follow the one with less grip, which keeps the car stable. */
    out->inlet[BRAKEBENCH_RL] = out->inlet[BRAKEBENCH_RR] =
        fmin(out->inlet[BRAKEBENCH_RL], out->inlet[BRAKEBENCH_RR]);
    out->outlet[BRAKEBENCH_RL] = out->outlet[BRAKEBENCH_RR] =
        fmax(out->outlet[BRAKEBENCH_RL], out->outlet[BRAKEBENCH_RR]);

    out->pump_on = pump_ticks > 0;
    pump_ticks -= out->pump_on;
    signals[ABS_ACTIVE] = active;
    signals[SPEED] = reference_mps;
}

/* An ordinary threshold ABS with valves that are either open or shut: dump, hold, then build in
 * pulses. It is a test subject, not a model to copy. It fails some scenarios and is noisy in others. */
#include "brakebench.h"

#include <math.h>

#define PERIOD_US 5000
#define PERIOD_S (PERIOD_US / 1e6)

enum { DUMP_SLIP, BUILD_SLIP, HOLD_DECELERATION, PULSE_TICKS, LATE };
static const brakebench_parameter parameters[] = {
    {"dump_slip", 0.12, 0.02, 1.0, "Slip above which a slowing wheel is released"},
    {"build_slip", 0.07, 0.01, 1.0, "Slip below which pressure builds again"},
    {"hold_deceleration_mps2", 30.0, 5.0, 500.0, "A slipping wheel that slows faster is held"},
    {"pulse_ticks", 3.0, 1.0, 50.0, "The inlet opens for one tick in this many"},
    {"late_s", 0.0, 0.0, 1.0, "A planted fault: the inlets stay shut this long when braking begins"},
};

enum { ABS_ACTIVE, SPEED };
static const char *const signal_names[] = {"abs_active", "speed_mps"};

static const double *calibration;
static int enabled, active, braking_ticks;
static int cycling[BRAKEBENCH_WHEELS], dumped[BRAKEBENCH_WHEELS], built_ticks[BRAKEBENCH_WHEELS];
static double reference_mps, last_mps[BRAKEBENCH_WHEELS], wheel_mps2[BRAKEBENCH_WHEELS];

const brakebench_description *brakebench_describe(void)
{
    static const brakebench_description description = {
        .header = BRAKEBENCH_HEADER,
        .name = "on/off ABS",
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
    enabled = setup->abs_on;
    return NULL;
}

void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals)
{
    braking_ticks = in->master_pressure_bar > 3.0 ? braking_ticks + 1 : 0;

    /* The reference speed follows the fastest wheel, and falls no faster than the car can. */
    double fastest_mps = 0.0;
    for (int i = 0; i < BRAKEBENCH_WHEELS; i++)
        fastest_mps = fmax(fastest_mps, in->wheel_speed_mps[i]);
    reference_mps -= (fabs(in->ax_mps2) + 0.4) * PERIOD_S;
    if (!active)
        reference_mps = braking_ticks ? fmax(reference_mps, fastest_mps) : fastest_mps;
    else if (fastest_mps > reference_mps)
        reference_mps += 0.05 * (fastest_mps - reference_mps);

    int may_act = enabled && braking_ticks && reference_mps > 2.0;
    active = 0;
    for (int i = 0; i < BRAKEBENCH_WHEELS; i++) {
        double speed_mps = in->wheel_speed_mps[i];
        double slip = may_act ? 1.0 - (speed_mps + 0.2) / reference_mps : 0.0;
        wheel_mps2[i] += 0.3 * ((speed_mps - last_mps[i]) / PERIOD_S - wheel_mps2[i]);
        last_mps[i] = speed_mps;

        int dump = slip > calibration[DUMP_SLIP] && wheel_mps2[i] < 0.0;
        int slipping = slip > calibration[BUILD_SLIP];
        cycling[i] = may_act
            && (cycling[i] || dump || (slipping && -wheel_mps2[i] > calibration[HOLD_DECELERATION]));
        if (cycling[i]) {
            built_ticks[i] = slipping ? 0 : built_ticks[i] + 1;
            out->inlet[i] = !slipping && built_ticks[i] % (int)calibration[PULSE_TICKS] == 0;
            dumped[i] = dump && !dumped[i]; /* in pulses too */
            out->outlet[i] = dumped[i];
            active = 1;
        }
        if (braking_ticks && braking_ticks * PERIOD_S <= calibration[LATE])
            out->inlet[i] = 0.0;
    }

    /* Select-low at the rear. */
    out->inlet[BRAKEBENCH_RL] = out->inlet[BRAKEBENCH_RR] =
        fmin(out->inlet[BRAKEBENCH_RL], out->inlet[BRAKEBENCH_RR]);
    out->outlet[BRAKEBENCH_RL] = out->outlet[BRAKEBENCH_RR] =
        fmax(out->outlet[BRAKEBENCH_RL], out->outlet[BRAKEBENCH_RR]);

    out->pump_on = active;
    signals[ABS_ACTIVE] = active;
    signals[SPEED] = reference_mps;
}

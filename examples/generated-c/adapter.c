/* Joins generated code, unchanged, to the bench: converts units, and schedules its two rates. */
#include "brakebench.h"
#include "slip_model.h"

#define FAST_PERIOD_US 2500
#define FAST_STEPS_PER_SLOW 4

static const brakebench_parameter parameters[] = {
    {"target_slip", 0.1, 0.02, 0.5, "The slip to hold"},
};
static const char *const signal_names[] = {"abs_active", "speed_mps"};
static unsigned ticks;

const brakebench_description *brakebench_describe(void)
{
    static const brakebench_description description = {
        .header = BRAKEBENCH_HEADER,
        .name = "slip model",
        .period_us = FAST_PERIOD_US,
        .functions = BRAKEBENCH_ABS,
        .commands = BRAKEBENCH_PRESSURES,
        .parameters = parameters,
        .parameter_count = BRAKEBENCH_COUNT(parameters),
        .signals = signal_names,
        .signal_count = BRAKEBENCH_COUNT(signal_names),
    };
    return &description;
}

const char *brakebench_init(const brakebench_setup *setup)
{
    slip_model_initialize();
    slip_model_P.SlipTgt = (float)setup->calibration[0];
    slip_model_U.AbsEna = setup->abs_on;
    return NULL;
}

void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals)
{
    for (int i = 0; i < BRAKEBENCH_WHEELS; i++)
        slip_model_U.WhlSpd_kph[i] = (float)(in->wheel_speed_mps[i] * 3.6);
    slip_model_U.LongAcc_g = (float)(in->ax_mps2 / 9.81);
    slip_model_U.MstCylP_MPa = (float)(in->master_pressure_bar / 10.0);

    /* As a rate-monotonic scheduler has it: the faster rate first, and both at the first tick. */
    slip_model_step0();
    if (ticks++ % FAST_STEPS_PER_SLOW == 0)
        slip_model_step1();

    for (int i = 0; i < BRAKEBENCH_WHEELS; i++)
        out->pressure_bar[i] = slip_model_Y.WhlPReq_MPa[i] * 10.0;
    signals[0] = slip_model_Y.AbsActv;
    signals[1] = slip_model_Y.VehSpd_kph / 3.6;
}

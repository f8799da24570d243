/* A controller whose best calibration is known, as its signals are formulas of it. */
#include "brakebench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { X, GAIN, PUSH, IDLE, LIMIT, ENDLESS };
static const brakebench_parameter parameters[] = {
    {"x", 9, 0, 10, "Best at 3"},
    {"gain", 400, 1, 1000, "Best at 20"},
    {"push", 0.5, 0, 1, "The more, the better"},
    {"idle", 0.3, 0, 1, "Has no effect"},
    {"limit_bar", 20, 10, 180, "The most pressure in any brake"},
    {"endless", 0, -INFINITY, INFINITY, "Has no range"},
};

enum { BOWL, PLAIN_X, NOISY_X, LOADED_X };
static const char *const signal_names[] = {"bowl", "x", "noisy_x", "loaded_x"};

static const double *calibration;
static double mass_kg, floor_from_file;

const brakebench_description *brakebench_describe(void)
{
    static const brakebench_description description = {
        .header = BRAKEBENCH_HEADER,
        .name = "probe",
        .period_us = 5000,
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
    calibration = setup->calibration;
    mass_kg = setup->vehicle->mass_kg;
    FILE *file = fopen("floor.txt", "r");
    if (file && fscanf(file, "%lf", &floor_from_file) != 1)
        return "floor.txt holds no number";
    if (getenv("CRASH_BELOW") && calibration[X] < atof(getenv("CRASH_BELOW")))
        abort();
    return NULL;
}

void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals)
{
    double x = calibration[X];
    signals[BOWL] = 2 + floor_from_file + pow(x - 3, 2) + pow(log(calibration[GAIN] / 20), 2) - calibration[PUSH];
    signals[PLAIN_X] = x;
    signals[NOISY_X] = x + in->yaw_rate_degps;
    signals[LOADED_X] = x * mass_kg / 1000;
    for (int i = 0; i < BRAKEBENCH_WHEELS; i++)
        out->pressure_bar[i] = fmin(in->master_pressure_bar, calibration[LIMIT]);
}

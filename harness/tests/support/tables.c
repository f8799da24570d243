/* A controller that only reports its calibration: a value, two arrays, a curve and a map. */
#include "brakebench.h"

static const double weights[] = {1, 2, 3}, grid[2][2] = {{1, 2}, {3, 4}};
static const double speeds_mps[] = {0, 10, 30}, slips[] = {0.25, 0.125, 0.0625};
static const double loads_kn[] = {2, 6}, gains[2][3] = {{10, 20, 30}, {50, 60, 90}};
static const brakebench_table tables[] = {
    {"weights", BRAKEBENCH_ARRAY(weights), 0, 100, "Of each \"term\""},
    {"grid", 2, 2, NULL, NULL, grid[0], -100, 100, NULL},
    {"slip", BRAKEBENCH_CURVE(speeds_mps, slips), 0, 1, "Over speed"},
    {"gain", BRAKEBENCH_MAP(speeds_mps, loads_kn, gains), 0, 1000, "Over speed and load"},
};
static const brakebench_parameter parameters[] = {
    {"at_mps", 20, -100, 100, "Where to look"},
    {"at_kn", 3, -100, 100, NULL},
};
static const char *const signal_names[] = {"weight", "corner", "slip", "gain"};
static const brakebench_setup *told;

const brakebench_description *brakebench_describe(void)
{
    static const brakebench_description description = {
        .header = BRAKEBENCH_HEADER, .name = "tables", .period_us = 5000,
        .parameters = parameters, .parameter_count = BRAKEBENCH_COUNT(parameters),
        .signals = signal_names, .signal_count = BRAKEBENCH_COUNT(signal_names),
        .tables = tables, .table_count = BRAKEBENCH_COUNT(tables),
    };
    return &description;
}

const char *brakebench_init(const brakebench_setup *setup)
{
    told = setup;
    return NULL;
}

void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals)
{
    (void)in, (void)out;
    signals[0] = told->tables[0].values[2];
    signals[1] = told->tables[1].values[2];
    signals[2] = brakebench_curve(&told->tables[2], told->calibration[0]);
    signals[3] = brakebench_map(&told->tables[3], told->calibration[0], told->calibration[1]);
}

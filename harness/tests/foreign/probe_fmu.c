/* An FMU of either version, which aborts if it is called out of the standard's order.
 *
 * The test defines VERSION, and the macros STEP and INIT, which work on `v[reference][element]`.
 * A reference's hundreds are its number of elements, less one. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK, WARNING, DISCARD, ERROR, FATAL };
enum { NONE, INSTANTIATED, INITIALISING, STEPPING, DISCARDED, FAILED, TERMINATED, DEAD };
#define REQUIRE(claim) if (!(claim)) { fprintf(stderr, "broken: %s\n", #claim); abort(); }

static double v[100][6], point, now;
static int state, ticks, logging, ends;
static char resources[4096];

#if VERSION == 2
#define FMI(name) fmi2##name
static struct Callbacks {
    void (*log)(void *, const char *, int, const char *, const char *, ...);
    void *(*allocate)(size_t, size_t);
    void (*free)(void *);
    void *finished, *environment;
} const *callbacks;
#define LOG(status, ...) callbacks->log(callbacks->environment, "probe", status, "all", __VA_ARGS__)
#else
#define FMI(name) fmi3##name
static void (*log_message)(void *, int, const char *, const char *);
#define LOG(status, ...) \
    { char text[500]; sprintf(text, __VA_ARGS__); log_message(NULL, status, "all", text); }
#endif

static int noted(int status)
{
    if (status > WARNING) state = status == DISCARD ? DISCARDED : status == ERROR ? FAILED : DEAD;
    return status;
}

static int init(void) { INIT; return OK; }
static int step(double h) { STEP; return OK; }

static int do_step(double t, double h)
{
    REQUIRE(state == STEPPING && fabs(t - now) <= 2e-13 * (1 + t));
    point = t;
    int status = step(h);
    now = t + h;
    ticks++;
    return noted(status);
}

#define TRANSFER(verb, name, type, allowed, copy) \
    int FMI(verb##name)(void *c, const uint32_t *references, size_t count, type *values, size_t total) { \
        size_t k = 0; \
        REQUIRE(allowed); \
        for (size_t i = 0; i < count; i++) \
            for (size_t e = 0; e <= references[i] / 100; e++, k++) { \
                double *own = &v[references[i] % 100][e]; \
                copy; \
            } \
        REQUIRE(VERSION == 2 || k == total); \
        return OK; \
    }
#define TYPE(name, type) \
    TRANSFER(Set, name, type, state >= INSTANTIATED && state <= STEPPING, *own = values[k]) \
    TRANSFER(Get, name, type, state == STEPPING, values[k] = *own)

static void *instantiate(const char *token, int logs)
{
    REQUIRE(state == NONE && ticks == 0);
    state = INSTANTIATED;
    logging = logs;
    if (strcmp(token, "{token}") == 0) return &state;
    LOG(ERROR, "wrong token %s", token);
    return NULL;
}

#if VERSION == 2
TYPE(Real, double) TYPE(Integer, int) TYPE(Boolean, int)
void *fmi2Instantiate(const char *name, int type, const char *guid, const char *uri,
                      const struct Callbacks *functions, int visible, int logs)
{
    REQUIRE(type == 1 && strncmp(uri, "file:///", 8) == 0 && !strchr(uri, ' '));
    callbacks = functions;
    callbacks->free(callbacks->allocate(1, 8));
    char *to = resources;
    for (uri += 7; *uri; uri += *uri == '%' ? 3 : 1, to++)
        if (sscanf(uri, "%%%2hhx", to) != 1) *to = *uri;
    *to = '/';
    return instantiate(guid, logs);
}
static int is_set_up;
int fmi2SetupExperiment(void *c, int has_tolerance, double tolerance, double start, int has_stop, double stop)
{
    is_set_up = state == INSTANTIATED && start == 0 && !has_stop;
    return OK;
}
int fmi2EnterInitializationMode(void *c) { REQUIRE(is_set_up); state = INITIALISING; return OK; }
int fmi2DoStep(void *c, double t, double h, int final)
{
    int status = do_step(t, h);
    return ends ? noted(DISCARD) : status;
}
int fmi2GetBooleanStatus(void *c, int kind, int *value) { *value = kind == 3 && ends; return OK; }
#else
TYPE(Float32, float) TYPE(Float64, double) TYPE(Boolean, bool)
TYPE(Int8, int8_t) TYPE(Int16, int16_t) TYPE(Int32, int32_t) TYPE(Int64, int64_t)
TYPE(UInt8, uint8_t) TYPE(UInt16, uint16_t) TYPE(UInt32, uint32_t) TYPE(UInt64, uint64_t)
void *fmi3InstantiateCoSimulation(const char *name, const char *token, const char *path, bool visible,
                                  bool logs, bool events, bool early, const uint32_t *required,
                                  size_t count, void *environment, void *log, void *update)
{
    REQUIRE(!events && !early && count == 0 && !update);
    log_message = log;
    strcpy(resources, path);
    return instantiate(token, logs);
}
int fmi3EnterInitializationMode(void *c, bool has_tolerance, double tolerance, double start, bool has_stop, double stop)
{
    REQUIRE(state == INSTANTIATED && start == 0 && !has_stop);
    state = INITIALISING;
    return OK;
}
int fmi3DoStep(void *c, double t, double h, bool final, bool *event, bool *terminate, bool *early, double *reached)
{
    int status = do_step(t, h);
    *event = *early = false, *terminate = ends, *reached = now;
    return status;
}
#endif

int FMI(ExitInitializationMode)(void *c)
{
    REQUIRE(state == INITIALISING);
    state = STEPPING;
    return noted(init());
}
int FMI(Terminate)(void *c)
{
    REQUIRE(state == STEPPING || state == DISCARDED);
    state = TERMINATED;
    if (logging) LOG(OK, "terminated after %d steps", ticks);
    return OK;
}
void FMI(FreeInstance)(void *c) { REQUIRE(state != DEAD && state != STEPPING); state = NONE; }

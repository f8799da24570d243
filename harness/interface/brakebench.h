/* The interface between brakebench and a controller in a shared library. C99 or C++.
 *
 * Define brakebench_describe, brakebench_init and brakebench_step, build with -shared -fPIC, and
 * give the library to --controller. Every run and every ignition cycle gets a newly loaded
 * library, so global and static variables are fine. What it prints goes to standard error.
 *
 * Axes are ISO 8855: x forward, y left, a left turn positive. Wheels are in the order fl, fr, rl,
 * rr. A flag is 0 or 1. Structures grow only at their ends, so a library built with this header
 * works with every later bench of the same BRAKEBENCH_VERSION.
 *
 * MIT OR Apache-2.0.
 */
#ifndef BRAKEBENCH_H
#define BRAKEBENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BRAKEBENCH_VERSION 1u

enum { BRAKEBENCH_FL, BRAKEBENCH_FR, BRAKEBENCH_RL, BRAKEBENCH_RR, BRAKEBENCH_WHEELS };

/* The sensor signals of one tick: all that a controller learns about the car as it drives. */
typedef struct {
    double wheel_speed_mps[4];     /* The wheel speed, computed from the tooth edges. It is never negative. */
    double yaw_rate_degps;         /* The yaw rate, positive in a left turn. */
    double ax_mps2;                /* The longitudinal acceleration, negative under braking. It includes gravity on a gradient. */
    double ay_mps2;                /* The lateral acceleration, positive in a left turn. */
    double steering_wheel_deg;     /* The steering-wheel angle, positive to the left. */
    double master_pressure_bar;    /* The master-cylinder pressure, or on a car that brakes by wire the pedal's request. */
    uint32_t edge_count[4];        /* The teeth that have passed so far. It wraps. */
    uint32_t last_edge_us[4];      /* When the last tooth passed, on the clock of time_us. */
    uint32_t time_us;              /* The ECU's clock. It does not start at 0, and it wraps. */
    uint32_t inertial_age_us;      /* The time since yaw rate and accelerations last arrived. */
    uint32_t steering_age_us;      /* The time since the steering angle last arrived. */
    int32_t gear;                  /* The gear, from 1, or -1 in reverse. In neutral all the powertrain's signals are 0. */
    double drive_torque_nm[4];     /* The torque that the engine or motors deliver to each wheel. */
    double drive_demand_nm[4];     /* The torque that the accelerator demands for each wheel. */
    double engine_speed_rpm;       /* The engine speed, or the mean speed of the motors. */
    double accelerator_percent;    /* The position of the accelerator pedal, from 0 to 100. */
    uint8_t shifting;              /* It is 1 while the clutch is open for a gear shift. */
    uint8_t reserved[7];
    double brake_request_nm[4];    /* The brake torque that the pedal asks for at each wheel, which follows from master_pressure_bar. */
    double clamp_force_n[4];       /* The clamp force of each electromechanical caliper. It is 0 with other brakes. */
    double regeneration_limit_nm[4]; /* The most torque with which the motors can brake each wheel now. It is 0 unless the car has a battery. */
    double wheel_pressure_bar[4];  /* The pressure in each caliper. It is 0 without the optional sensors. */
    double ground_speed_mps;       /* The speed over the ground along the car, negative in reverse. It is 0 without the optional sensor. */
    int32_t wheel_direction[4];    /* It is 1 if the last tooth passed forwards, and -1 if backwards. It is 0 before the first, and without the optional sensors. */
} brakebench_inputs;

/* The commands of one tick. Before each step they are reset to those of an ordinary brake, so set
 * only what differs. Any difference but the lamp counts as an intervention. */
typedef struct {
    double inlet[4];               /* The inlet valve's opening, from 0 to 1, with BRAKEBENCH_VALVES. It is reset to 1. */
    double outlet[4];              /* The outlet valve's opening, from 0 to 1, with BRAKEBENCH_VALVES. It is reset to 0. */
    uint8_t isolation_shut[2];     /* Cuts off the master cylinder: first from fl and rr, then from fr and rl. With front_rear_split, first from the front wheels. */
    uint8_t pump_on;               /* Empties the accumulators, and builds pressure in a circuit that is cut off. */
    uint8_t warning_lamp;          /* Tells the driver that a function is lost. */
    uint8_t lower_drive;           /* Makes drive_max_nm apply. */
    uint8_t raise_drive;           /* Makes drive_min_nm apply. */
    uint8_t reserved[2];
    double drive_max_nm[4];        /* The most drive torque at each wheel. It wins over drive_min_nm. */
    double drive_min_nm[4];        /* The least drive torque at each wheel. */
    double pressure_bar[4];        /* The wheel pressure to hold, with BRAKEBENCH_PRESSURES. It is reset to master_pressure_bar, and the pump builds anything above that. */
    double brake_torque_nm[4];     /* The brake torque to hold at each wheel, with BRAKEBENCH_TORQUES. It is never negative, and is reset to brake_request_nm. */
    double plunger_request_bar;    /* The pressure that a one-box unit's plunger is to hold, with BRAKEBENCH_VALVES. It is reset to master_pressure_bar. */
} brakebench_outputs;

/* The car as its maker describes it: the [vehicle] table of a scenario. */
typedef struct {
    double mass_kg;                /* Unladen. */
    double laden_payload_kg;       /* The payload that makes it laden. */
    double cg_to_front_m;          /* From the centre of gravity to the front axle. */
    double cg_to_rear_m;           /* From the centre of gravity to the rear axle. */
    double cg_height_m;            /* Of the centre of gravity, above the road. */
    double track_front_m;          /* Between the front tyres' centres. */
    double track_rear_m;           /* Between the rear tyres' centres. */
    double width_m;                /* Of the body, without mirrors. */
    double yaw_inertia_kgm2;       /* About the centre of gravity. */
    double wheel_inertia_kgm2;     /* Of one wheel. */
    double wheel_radius_m;         /* The rolling radius. */
    double steering_ratio;         /* The steering wheel's angle over the road wheels'. */
    double brake_front_nm_per_bar; /* Of one front brake. */
    double brake_rear_nm_per_bar;  /* Of one rear brake. */
    double front_roll_share;       /* The front axle's share of lateral load transfer. */
    double front_drive_share;      /* The front axle's share of drive torque. */
    double drag_area_m2;           /* The drag coefficient times the frontal area. */
    double rolling_resistance;     /* The resisting force over the load. */
    double engine_inertia_kgm2;    /* Of all that turns with the engine. */
    double first_gear_ratio;       /* Including the final drive. */
    double torque_lag_ms;          /* Of the engine's torque behind its demand. */
    double electric_motors;        /* 0 for a combustion engine, 1, or 4 for one at each wheel. */
    double front_rear_split;       /* 0 for diagonal brake circuits, or 1 if the first has the front wheels and the second the rear. */
    double brake_kind;             /* 0 for a modulator with a pump, 1 for a one-box unit, or 2 for electromechanical calipers. */
    double clamp_front_n_per_bar;  /* The clamp force at which an electromechanical front brake gives brake_front_nm_per_bar, or else 0. */
    double clamp_rear_n_per_bar;   /* The clamp force at which an electromechanical rear brake gives brake_rear_nm_per_bar, or else 0. */
} brakebench_vehicle;

/* An array, a curve or a map that [controller.calibration] may set. Give the five fields after its
 * name with one of the macros below:
 *
 *     {"slip", BRAKEBENCH_CURVE(speeds_mps, slips), 0.02, 0.3, "Slip over speed"} */
typedef struct {
    const char *name;           /* letters, digits and _ */
    size_t columns;
    size_t rows;                /* 1 in a curve, or an array of one dimension */
    const double *x;            /* a breakpoint for each column, or NULL in an array; they never fall */
    const double *y;            /* a breakpoint for each row of a map, or else NULL */
    const double *values;       /* row by row; in the description, those used unless they are set */
    double min;                 /* of the values */
    double max;
    const char *description;    /* one line, or NULL */
} brakebench_table;

/* What a controller is told at power-on. It stays valid until the ignition goes off. */
typedef struct {
    const brakebench_vehicle *vehicle;
    const double *calibration;  /* one for each of the description's parameters, in range */
    uint8_t *nvm;               /* nvm_size bytes, zero when a run starts; what is written
                                   here, at any time, survives ignition cycles */
    uint32_t teeth;             /* on each tone wheel */
    uint8_t abs_on;             /* controller.abs of the scenario */
    uint8_t esc_on;             /* controller.esc of the scenario */
    uint8_t reserved[2];
    const brakebench_table *tables; /* each of the description's tables, as calibrated */
} brakebench_setup;

/* A value that [controller.calibration] may set. End its name in its unit. */
typedef struct {
    const char *name;           /* letters, digits and _ */
    double initial;             /* used unless it is set */
    double min;
    double max;
    const char *description;    /* one line, or NULL */
} brakebench_parameter;

/* Functions. A scenario that needs one which the controller lacks is not applicable. */
#define BRAKEBENCH_ABS 1u
#define BRAKEBENCH_ESC 2u
#define BRAKEBENCH_TRACTION 4u
#define BRAKEBENCH_FAULT_MONITORING 8u
#define BRAKEBENCH_TORQUE_VECTORING 16u

/* What the controller commands. Pressures and torques suit every brake_kind: the bench's servo
 * works the valves for them, or they go to electromechanical calipers as clamp forces. */
#define BRAKEBENCH_VALVES 0u
#define BRAKEBENCH_PRESSURES 1u
#define BRAKEBENCH_TORQUES 2u

/* The values of brakebench_vehicle.brake_kind. */
#define BRAKEBENCH_PUMP 0
#define BRAKEBENCH_ONE_BOX 1
#define BRAKEBENCH_ELECTROMECHANICAL 2

/* Tells the bench which header a library was built with. Fill it with BRAKEBENCH_HEADER. */
typedef struct {
    uint32_t version;
    uint32_t description_size, vehicle_size, setup_size, inputs_size, outputs_size;
} brakebench_header;

typedef struct {
    brakebench_header header;
    const char *name;           /* for reports */
    uint32_t period_us;         /* a multiple of 50, up to 100000 */
    uint32_t functions;         /* such as BRAKEBENCH_ABS | BRAKEBENCH_ESC */
    uint32_t commands;          /* BRAKEBENCH_VALVES, BRAKEBENCH_PRESSURES or BRAKEBENCH_TORQUES */
    uint32_t nvm_size;          /* bytes of non-volatile memory, up to 1 MiB */
    const brakebench_parameter *parameters;
    size_t parameter_count;     /* up to 100000, with every number of the tables */
    /* Internal signals, which traces and checks know as controller.NAME. Reports also draw
     * abs_active, esc_active, speed_mps and sideslip_deg, if they are among them. */
    const char *const *signals;
    size_t signal_count;        /* up to 1000 */
    const brakebench_table *tables;
    size_t table_count;
} brakebench_description;

#define BRAKEBENCH_HEADER \
    { BRAKEBENCH_VERSION, sizeof(brakebench_description), sizeof(brakebench_vehicle), \
      sizeof(brakebench_setup), sizeof(brakebench_inputs), sizeof(brakebench_outputs) }

#define BRAKEBENCH_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* These take arrays, and not pointers. If the sizes differ, they do not compile. */
#define BRAKEBENCH_ARRAY(values) BRAKEBENCH_COUNT(values), 1, NULL, NULL, values
#define BRAKEBENCH_CURVE(x, values) BRAKEBENCH_SAME_COUNT(x, values), 1, x, NULL, values
#define BRAKEBENCH_MAP(x, y, values) /* values[y][x] */ \
    BRAKEBENCH_SAME_COUNT(x, (values)[0]), BRAKEBENCH_SAME_COUNT(y, values), x, y, (values)[0]
#define BRAKEBENCH_SAME_COUNT(a, b) \
    sizeof(char[BRAKEBENCH_COUNT(a) == BRAKEBENCH_COUNT(b) ? (int)BRAKEBENCH_COUNT(a) : -1])

/* The value of a curve at x: linear between its breakpoints, and level beyond them. */
static inline double brakebench_curve(const brakebench_table *curve, double x)
{
    const double *axis = curve->x, *value = curve->values;
    size_t high = 0;
    while (high < curve->columns && !(axis[high] > x))
        high++;
    if (high == 0 || high == curve->columns)
        return value[high ? high - 1 : 0];
    return value[high - 1]
        + (x - axis[high - 1]) / (axis[high] - axis[high - 1]) * (value[high] - value[high - 1]);
}

/* The same of a map at x and y. */
static inline double brakebench_map(const brakebench_table *map, double x, double y)
{
    brakebench_table row = *map, column = *map;
    double in_rows[2];
    size_t low = 0, i;
    while (low + 1 < map->rows && !(map->y[low + 1] > y))
        low++;
    column.columns = low + 1 < map->rows ? 2 : 1;
    column.x = map->y + low;
    column.values = in_rows;
    for (i = 0; i < column.columns; i++) {
        row.values = map->values + (low + i) * map->columns;
        in_rows[i] = brakebench_curve(&row, x);
    }
    return brakebench_curve(&column, y);
}

#ifdef __GNUC__
#define BRAKEBENCH_EXPORT __attribute__((visibility("default")))
#else
#define BRAKEBENCH_EXPORT
#endif

/* Returns a description in static storage. Called first. */
BRAKEBENCH_EXPORT const brakebench_description *brakebench_describe(void);

/* Power-on; the car may be moving. Returns NULL, or why the controller cannot start. */
BRAKEBENCH_EXPORT const char *brakebench_init(const brakebench_setup *setup);

/* Runs one period. `signals` has signal_count values, which keep what was last written. */
BRAKEBENCH_EXPORT void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out,
                                       double *signals);

/* Optional. The ignition goes off during a run: the last chance to write nvm. */
BRAKEBENCH_EXPORT void brakebench_shutdown(void);

#ifdef __cplusplus
}
#endif

#endif

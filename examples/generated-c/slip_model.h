/* Stands in for a code generator's output, and is written by hand in its manner: global input,
 * output and parameter structures in the model's own units, and one step function for each rate. */
#ifndef SLIP_MODEL_H
#define SLIP_MODEL_H

#include <stdint.h>

typedef struct {
    float WhlSpd_kph[4];
    float LongAcc_g;
    float MstCylP_MPa;
    uint8_t AbsEna;
} ExtU_slip_model_T;

typedef struct {
    float WhlPReq_MPa[4];
    float VehSpd_kph;
    uint8_t AbsActv;
} ExtY_slip_model_T;

typedef struct {
    float SlipTgt;
} P_slip_model_T;

extern ExtU_slip_model_T slip_model_U;
extern ExtY_slip_model_T slip_model_Y;
extern P_slip_model_T slip_model_P;

void slip_model_initialize(void);
void slip_model_step0(void); /* every 2.5 ms: slip control */
void slip_model_step1(void); /* every 10 ms: the vehicle's speed */

#endif

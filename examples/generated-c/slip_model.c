#include "slip_model.h"

#include <math.h>

ExtU_slip_model_T slip_model_U;
ExtY_slip_model_T slip_model_Y;
P_slip_model_T slip_model_P = {0.1F};

static struct {
    float Integrator_MPa[4];
    uint8_t WhlActv[4];
    float VehSpd_kph;
} slip_model_DW;

/* Per wheel, for a mid-size saloon. */
static const float PGain_MPa_per_kph[4] = {0.2F, 0.2F, 0.5F, 0.5F};
static const float IGain_per_s = 8.0F;
static const float FeedFwd_MPa_per_g[4] = {6.5F, 6.5F, 10.0F, 10.0F};
static const float Kph_per_g_s = 35.3F;

void slip_model_initialize(void)
{
    slip_model_DW.VehSpd_kph = 0.0F;
}

void slip_model_step0(void)
{
    const float master = slip_model_U.MstCylP_MPa;
    const int enabled = slip_model_U.AbsEna && master > 0.3F && slip_model_DW.VehSpd_kph > 5.0F;

    slip_model_Y.AbsActv = 0U;
    for (int i = 0; i < 4; i++) {
        const float target = (1.0F - slip_model_P.SlipTgt) * slip_model_DW.VehSpd_kph;
        const float proportional = PGain_MPa_per_kph[i] * (slip_model_U.WhlSpd_kph[i] - target);
        float *integrator = &slip_model_DW.Integrator_MPa[i];

        slip_model_DW.WhlActv[i] = enabled && (slip_model_DW.WhlActv[i] || proportional < 0.0F);
        if (slip_model_DW.WhlActv[i]) {
            *integrator += IGain_per_s * proportional * 0.0025F;
            *integrator = fminf(fmaxf(*integrator, 0.0F), master);
            slip_model_Y.WhlPReq_MPa[i] = fminf(fmaxf(*integrator + proportional, 0.0F), master);
            slip_model_Y.AbsActv = 1U;
        } else {
            *integrator = -FeedFwd_MPa_per_g[i] * slip_model_U.LongAcc_g;
            slip_model_Y.WhlPReq_MPa[i] = master;
        }
    }
}

void slip_model_step1(void)
{
    const float margin_g = slip_model_Y.AbsActv ? 0.03F : 0.3F;
    float speed = slip_model_DW.VehSpd_kph, fastest = 0.0F;

    speed -= Kph_per_g_s * (fabsf(slip_model_U.LongAcc_g) + margin_g) * 0.01F;
    for (int i = 0; i < 4; i++) {
        fastest = fmaxf(fastest, slip_model_U.WhlSpd_kph[i]);
    }
    if (slip_model_U.MstCylP_MPa < 0.3F || speed <= 0.0F) {
        speed = fastest;
    }
    speed += 0.1F * fmaxf(fastest - speed, 0.0F);
    slip_model_DW.VehSpd_kph = slip_model_Y.VehSpd_kph = speed;
}

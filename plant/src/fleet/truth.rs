//! The true state of each car, read out of the lanes.

use super::Fleet;
use crate::hydraulics::circuits::by_circuit;
use crate::lanes::{Lanes, Real};
use crate::{PowertrainTruth, RideTruth, Truth, WireTruth};

/// Slip is reported against at least this road speed, so that it is defined at rest.
const LEAST_SLIP_SPEED_MPS: f64 = 0.1;

impl<L: Lanes> Fleet<L> {
    #[inline(always)]
    pub(super) fn truths(&self, truths: &mut [Truth]) {
        let Self {
            dynamics,
            state,
            forces,
            ..
        } = self;
        let (motion, fluid) = (&state.motion, &state.fluid);
        let road_mps = dynamics.road_speed_mps(state, forces);
        let (carcass_x, carcass_y) = L::split(state.carcass.elastic_n);
        let (twist_m, shift_m) = match &state.spin.belt {
            Some(belt) => L::split(belt.deflection_m),
            None => (road_mps.constant(0.0), road_mps.constant(0.0)),
        };
        let tread_mps = state.spin.rim_mps * dynamics.wheel.radius_share(forces.load_n);
        // Signed by the direction of travel, so that a locked wheel reads −1 in reverse too.
        let slip = (tread_mps - road_mps)
            / road_mps
                .abs()
                .floored(LEAST_SLIP_SPEED_MPS)
                .copysign(road_mps);
        let mu = forces.grip.force_scale * dynamics.road.unscaled_mu;
        let ((fx_n, fy_n), (inlet, outlet)) = (L::split(forces.tyre_n), L::split(fluid.valves));
        for (car, truth) in truths[..L::CARS].iter_mut().enumerate() {
            *truth = Truth {
                x_m: L::body_of(&motion.x_m, car),
                y_m: L::body_of(&motion.y_m, car),
                yaw_rad: L::body_of(&motion.yaw_rad, car),
                distance_m: L::body_of(&motion.distance_m, car),
                vx_mps: L::body_of(&motion.vx_mps, car),
                vy_mps: L::body_of(&motion.vy_mps, car),
                yaw_rate_radps: L::body_of(&motion.yaw_rate_radps, car),
                ax_mps2: L::body_of(&forces.acceleration.true_mps2[0], car),
                ay_mps2: L::body_of(&forces.acceleration.true_mps2[1], car),
                measurable: self.measurable::<false>(car),
                slip: L::wheels_of(&slip, car),
                carcass_n: [L::wheels_of(&carcass_x, car), L::wheels_of(&carcass_y, car)],
                belt_m: [L::wheels_of(&twist_m, car), L::wheels_of(&shift_m, car)],
                steer_rad: L::wheels_of(&forces.steer_rad, car),
                pressure_bar: L::wheels_of(&fluid.pressure_bar, car),
                fx_n: L::wheels_of(&fx_n, car),
                fy_n: L::wheels_of(&fy_n, car),
                fz_n: L::wheels_of(&forces.load_n, car),
                mu: L::wheels_of(&mu, car),
                inlet: L::wheels_of(&inlet, car),
                outlet: L::wheels_of(&outlet, car),
                accumulator_cm3: by_circuit(L::wheels_of(&fluid.accumulator_cm3, car)),
                disc_temperature_c: L::wheels_of(&self.discs.temperature_c, car),
                ride: RideTruth::default(),
                wire: WireTruth::default(),
                powertrain: PowertrainTruth::default(),
                rolled_over: self.apart.tippings[car].has_tipped,
            };
        }
        self.add_ride(truths);
        self.add_powertrain(truths);
        if let Some(by_wire) = &self.by_wire {
            for (car, truth) in truths[..L::CARS].iter_mut().enumerate() {
                truth.wire = by_wire.truth(car);
            }
        }
    }

    #[inline(always)]
    fn add_ride(&self, truths: &mut [Truth]) {
        let (Some(springs), Some(ride), Some(riding)) = (
            &self.dynamics.springs,
            &self.state.ride,
            &self.forces.riding,
        ) else {
            return;
        };
        let (tilt, tilting) = (L::split(ride.tilt_rad), L::split(ride.tilt_radps));
        let lift_m = springs.gap_m(ride, riding.road_m).floored(0.0);
        let upright = springs.upright(ride);
        for (car, truth) in truths[..L::CARS].iter_mut().enumerate() {
            truth.rolled_over = L::wheels_of(&upright, car)[0] == 0.0;
            truth.ride = RideTruth {
                roll_rad: L::wheels_of(&tilt.0, car)[0],
                pitch_rad: L::wheels_of(&tilt.1, car)[0],
                roll_rate_radps: L::wheels_of(&tilting.0, car)[0],
                pitch_rate_radps: L::wheels_of(&tilting.1, car)[0],
                z_m: L::wheels_of(&ride.heave_m, car)[0],
                vz_mps: L::wheels_of(&ride.heave_mps, car)[0],
                az_mps2: L::wheels_of(&riding.heave_mps2, car)[0],
                wheel_z_m: L::wheels_of(&ride.hop_m, car),
                wheel_vz_mps: L::wheels_of(&ride.hop_mps, car),
                travel_m: L::wheels_of(&riding.travel_m, car),
                road_z_m: L::wheels_of(&riding.road_m, car),
                lift_m: L::wheels_of(&lift_m, car),
                camber_rad: L::wheels_of(&riding.camber_rad, car),
                aligning_nm: L::wheels_of(&riding.aligning_nm, car),
            };
        }
    }

    #[inline(always)]
    fn add_powertrain(&self, truths: &mut [Truth]) {
        let (Some(driveline), Some(turning), Some(driving)) = (
            &self.dynamics.driveline,
            &self.state.turning,
            &self.forces.driving,
        ) else {
            return;
        };
        let engine_radps = driveline.mean_radps(turning);
        for (car, truth) in truths[..L::CARS].iter_mut().enumerate() {
            let gearbox = &self.apart.gearboxes[car];
            truth.powertrain = PowertrainTruth {
                engine_radps: L::wheels_of(&engine_radps, car)[0],
                accelerator: L::wheels_of(&driving.accelerator, car)[0],
                gear: gearbox.gear,
                shifting: gearbox.is_shifting(),
                shaft_nm: L::wheels_of(&driving.shaft_nm, car),
                engine_nm: L::wheels_of(&driving.engine_nm, car),
                demand_nm: L::wheels_of(&driving.demand_nm, car),
                ..PowertrainTruth::default()
            };
            if let Some(charge) = &self.charge {
                truth.powertrain.regeneration_limit_nm = L::wheels_of(&charge.limit_nm, car);
                truth.powertrain.charge_percent = L::body_of(&charge.percent, car);
            }
        }
    }
}

"""Prints VDSim's nanoseconds per 1 ms step, at 7 and at 14 degrees of freedom.

The manoeuvre is the one that main.rs gives our plant. Needs `pip install vdsim==0.8.3`.
"""

import math
import time

import vdsim

STEP_S = 0.001
STEPS = 4000
# Inputs are held this long, so that calling from Python costs next to nothing.
STEPS_PER_INPUT = 20
REPEATS = 15


def pedal_and_steer(time_s: float) -> vdsim.CmdL4:
    command = vdsim.CmdL4()
    command.brake = 0.9 * min(1.0, max(0.0, (time_s - 0.5) / 0.2))
    command.steer_angle_wheel = 0.03 * math.sin(math.tau * 0.7 * time_s)
    return command


def step_ns(level: str) -> float:
    vehicle = vdsim.VehicleParams()
    tyre = vdsim.TireParams()
    tyre.lugre.enabled = False
    solver = vdsim.SolverParams()
    solver.integrator = vdsim.Integrator.Euler
    inputs = [pedal_and_steer(n * STEP_S) for n in range(0, STEPS, STEPS_PER_INPUT)]
    session = vdsim.make_vec_session(
        1, vehicle, tyre, level=level, nominal_dt=STEP_S, solver=solver, threads=1
    )
    session.reset_all([vdsim.make_init_state(vehicle, tyre, v=100 / 3.6)])
    start_ns = time.process_time_ns()
    for command in inputs:
        session.set_input_all(command)
        session.tick(STEP_S, STEPS_PER_INPUT)
    return (time.process_time_ns() - start_ns) / STEPS


if __name__ == "__main__":
    print(*(min(step_ns(level) for _ in range(REPEATS)) for level in ("L2", "L3")))

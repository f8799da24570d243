"""FMUs of other tools close the loop, and answer as they do under FMPy."""

import os
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

import fmpy
import numpy as np
from fmpy.simulation import instantiate_fmu
from threshold_abs import PERIOD_S, WHEELS, ThresholdAbs

HERE = Path(__file__).parent
THRESHOLD = 0.12
STOP = f"""
driver.speed_kph = 80
driver.brake_bar = [[1.0, 0], [1.15, 180]]
road.surface = "wet"
controller.calibration.slip_threshold = {THRESHOLD}
[[check]]
metric = "longest_lock_s"
max = 0.3
"""


def wheels(trace, pattern):
    return np.column_stack([trace[pattern.format(wheel)] for wheel in WHEELS])


def close_the_loop(bench, fmu):
    """Returns the trace, in which the FMU has kept the wheels turning with no step of delay."""
    (bench.folder / "stop.toml").write_text(STOP)
    bench("run", "stop.toml", "--controller", "none", code=1)
    locked_m = bench.metrics()["stopping_distance_m"]
    # A second power-on loads it again into the same process.
    cycled = "driver.ignition_off_s=[[0.2,0.4]]"
    bench("run", "stop.toml", "--controller", fmu, "--set", cycled)
    bench("run", "stop.toml", "--controller", fmu)
    assert bench.metrics()["stopping_distance_m"] < 0.95 * locked_m

    trace, law = bench.trace("stop"), ThresholdAbs()
    sensed = zip(
        wheels(trace, "sensor.wheel_speed_{}_mps"),
        trace["sensor.ax_mps2"],
        trace["sensor.master_pressure_bar"] * 1e5,
    )
    expected = [np.ravel(list(law.step(*row, THRESHOLD))) for row in sensed]
    openings = [
        wheels(trace, f"controller.{valve}_{{}}") for valve in ("inlet", "outlet")
    ]
    np.testing.assert_allclose(np.hstack(openings), expected, rtol=0, atol=1e-9)
    return trace


def assert_same_under_fmpy(fmu, folder, inputs, outputs):
    """`inputs` and `outputs` hold each variable's value at each tick."""
    model = fmpy.read_model_description(fmu)
    variables = {variable.name: variable for variable in model.modelVariables}
    instance = instantiate_fmu(
        fmpy.extract(fmu, folder / "fmpy"), model, "CoSimulation"
    )

    def call(verb, name, *more):
        variable = variables[name]
        return getattr(instance, verb + variable.type)([variable.valueReference], *more)

    call("set", "slip_threshold", [THRESHOLD])
    if model.fmiVersion == "2.0":
        instance.setupExperiment()
    instance.enterInitializationMode()
    time_s = 0.0
    for tick in range(len(next(iter(inputs.values())))):
        for name, values in inputs.items():
            call("set", name, np.ravel(values[tick]).tolist())
        if tick == 0:
            instance.exitInitializationMode()
        instance.doStep(time_s, PERIOD_S)
        time_s += PERIOD_S
        for name, values in outputs.items():
            ours = np.ravel(values[tick]).tolist()
            count = [len(ours)] if len(ours) > 1 else []
            assert call("get", name, *count) == ours, (name, tick)
    instance.terminate()


def python_fmu(bench, tool, script):
    command = [Path(sys.executable).with_name(tool), "build", "-f", HERE / script]
    subprocess.run([*command, HERE / "threshold_abs.py"], cwd=bench.folder, check=True)
    (fmu,) = bench.folder.glob("*.fmu")
    assert "`LD_PRELOAD`" in bench("run", "--controller", fmu, code=2)
    library = Path(*sysconfig.get_config_vars("LIBDIR", "INSTSONAME"))
    bench.environment["LD_PRELOAD"] = str(library)
    bench.environment["PYTHONPATH"] = os.pathsep.join(site.getsitepackages())
    # Python's first start compiles NumPy.
    bench.environment["BRAKEBENCH_HANG_S"] = "60"
    return fmu


def test_openmodelica(bench):
    fmu = Path(os.environ["MODELICA_EXAMPLE"]) / "Abs.fmu"
    trace = close_the_loop(bench, fmu)
    inputs = {
        "ax": trace["sensor.ax_mps2"],
        "pMaster": trace["sensor.master_pressure_bar"] * 1e5,
    }
    outputs = {
        "vRef": trace["controller.speed_mps"],
        "abs_active": trace["controller.pump"],
    }
    for number, wheel in enumerate(WHEELS, 1):
        inputs[f"v[{number}]"] = trace[f"sensor.wheel_speed_{wheel}_mps"]
        outputs[f"inlet_{wheel}"] = trace[f"controller.inlet_{wheel}"]
        outputs[f"dump{wheel.upper()}"] = trace[f"controller.outlet_{wheel}"]
    assert_same_under_fmpy(fmu, bench.folder, inputs, outputs)


def test_pythonfmu(bench):
    fmu = python_fmu(bench, "pythonfmu", "abs_fmi2.py")
    trace = close_the_loop(bench, fmu)
    inputs = [
        "ax_mps2",
        "master_pressure_bar",
        *(f"wheel_speed_{at}_mps" for at in WHEELS),
    ]
    valves = [f"{valve}_{wheel}" for valve in ("inlet", "outlet") for wheel in WHEELS]
    assert_same_under_fmpy(
        fmu,
        bench.folder,
        {name: trace[f"sensor.{name}"] for name in inputs},
        {name: trace[f"controller.{name}"] for name in ["speed_mps", "pump", *valves]},
    )


def test_pythonfmu3(bench):
    (bench.folder / "AbsFmi3.map.toml").write_text(
        'inputs.master = "master_pressure_bar"'
    )
    fmu = python_fmu(bench, "pythonfmu3", "abs_fmi3.py")
    trace = close_the_loop(bench, fmu)
    inputs = {
        "wheel_speed_mps": wheels(trace, "sensor.wheel_speed_{}_mps"),
        "ax_mps2": trace["sensor.ax_mps2"],
        "master": trace["sensor.master_pressure_bar"] * 1e5,
    }
    outputs = {
        "inlet": wheels(trace, "controller.inlet_{}"),
        "outlet": wheels(trace, "controller.outlet_{}"),
        "speed_mps": trace["controller.speed_mps"],
        "pump_on": trace["controller.pump"],
    }
    assert_same_under_fmpy(fmu, bench.folder, inputs, outputs)

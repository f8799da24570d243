"""The plant and the rig, stepped from Python."""

import ctypes
import math
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import brakebench as bb
import pytest


class Pulsing(bb.Controller):
    commands = "pressures"

    def step(self, inputs, outputs):
        if inputs.ax_mps2 < -4:
            outputs.pressure_bar = [10, 10, 5, 5]


def test_a_rig_gives_the_bits_of_a_run_with_faults_and_ignition():
    Path("stop.toml").write_text(
        'extends = "abs/wet-80"\n[driver]\nspeed_kph = 30\nignition_off_s = [[0.2, 0.3]]\n'
        '[[fault]]\nkind = "dropout"\ntarget = "wheel_speed_fl"\nat_s = 1.2'
    )
    rig, controller, states = bb.Rig("stop.toml", commands="pressures", seed=3), Pulsing(None), []
    while rig.outcome is None:
        states.append(rig.state)
        outputs = bb.Outputs(rig.inputs)
        controller.step(rig.inputs, outputs)
        rig.step(outputs)
    (result,) = bb.run("stop.toml", controller=Pulsing, seed=3)
    outcome = rig.outcome
    assert (outcome.trace_hash, outcome.verdict) == (result.trace_hash, result.verdict)
    assert outcome.metrics == result.metrics
    assert outcome.trace.equals(result.trace)
    assert states == result.trace[list(states[0])].to_dict("records")
    with pytest.raises(bb.RunError, match="has ended"):
        rig.step()


def test_a_rig_refuses_what_no_car_could_do():
    with pytest.raises(bb.InputError, match="multiple of 50"):
        bb.Rig("abs/wet-80", period_us=0)
    with pytest.raises(bb.InputError, match="a procedure is many runs"):
        bb.Rig("fmvss126/sine-with-dwell")
    rig = bb.Rig("abs/wet-80")
    outputs = bb.Outputs(rig.inputs)
    outputs.inlet[1] = 2
    with pytest.raises(bb.RunError, match="`inlet_fr` to 2"):
        rig.step(outputs)
    assert rig.outcome.verdict == "error"


@pytest.fixture
def plant():
    Path("car.toml").write_text(
        "[vehicle]\nmass_kg = 1500\nwheel_radius_m = 0.3\nwheel_inertia_kgm2 = 1\ndrag_area_m2 = 0\n"
        "rolling_resistance = 0\nbrake_front_nm_per_bar = 20\nbrake_rear_nm_per_bar = 5\n"
        "cg_to_front_m = 1.2\ncg_to_rear_m = 1.3\nsteering_ratio = 15\n[driver]\nspeed_kph = 36"
    )
    return bb.Plant("car.toml")


@pytest.mark.parametrize(
    ("inputs", "torque_nm"),
    [
        ({"brake_nm": [200] * 4}, -800),
        ({"drive_nm": [100, 100, 0, 0]}, 200),
        # The pads touch the discs at 1 bar.
        ({"master_pressure_bar": 20}, -(20 - 1) * 50),
    ],
)
def test_the_plant_obeys_newton(plant, inputs, torque_nm):
    plant.step(round(1 / plant.step_s), **inputs)
    assert plant.state["time_s"] == 1
    assert plant.state["ax_mps2"] == pytest.approx(torque_nm / 0.3 / (1500 + 4 / 0.3**2), rel=0.01)


def test_the_plant_turns_left_on_its_geometry_and_a_shut_inlet_keeps_its_brake_off(plant):
    plant.step(3000, steering_wheel_deg=15)
    state = plant.state
    assert state["yaw_rate_degps"] == pytest.approx(state["vx_mps"] / 2.5, rel=0.1)
    plant.step(100, inlet=[0, 1, 1, 1])
    plant.step(300, inlet=[0, 1, 1, 1], master_pressure_bar=20)
    assert [plant.state[f"pressure_{wheel}_bar"] for wheel in ("fl", "fr")] == pytest.approx(
        [0, 20], abs=0.5
    )


@pytest.mark.parametrize(
    "inputs",
    [{"steering_wheel_deg": math.nan}, {"outlet": [0, 0, 0, 2]}, {"accelerator_percent": 10}],
)
def test_the_plant_refuses_bad_inputs_and_stays_as_it_was(plant, inputs):
    before = plant.state
    with pytest.raises(bb.InputError, match=next(iter(inputs))):
        plant.step(**inputs)
    assert plant.state == before


@pytest.mark.parametrize("kind", [bb.Plant, bb.Rig])
def test_a_calibration_is_refused_where_no_controller_would_get_it(kind):
    with pytest.raises(bb.InputError, match="calibration"):
        kind("abs/dry-100", calibration={"slip_threshold": 0.1})


def test_nan_is_no_flag():
    rig = bb.Rig("abs/dry-100")
    outputs = bb.Outputs(rig.inputs)
    outputs.warning_lamp = math.nan
    with pytest.raises(TypeError, match="warning_lamp"):
        rig.step(outputs)


def test_an_exported_plant_runs_without_python():
    words = ["export", "abs/wet-80", "--fmi", "3", "--out", "wet.fmu"]
    subprocess.run([sys.executable, "-m", "brakebench", *words], check=True)
    with ZipFile("wet.fmu") as archive:
        archive.extractall("wet")
    model = ElementTree.parse("wet/modelDescription.xml").getroot()
    speed = model.find(".//*[@name='truth.vx_mps']")
    (library,) = Path("wet").resolve().glob("binaries/*/wet.so")
    fmu, real, size = ctypes.CDLL(library), ctypes.c_double, ctypes.c_size_t
    fmu.fmi3InstantiateCoSimulation.restype = ctypes.c_void_p
    names = [b"car", model.attrib["instantiationToken"].encode(), b"wet/resources/"]
    car = ctypes.c_void_p(fmu.fmi3InstantiateCoSimulation(*names, *[None] * 9))
    assert fmu.fmi3EnterInitializationMode(car, False, real(), real(), False, real()) == 0
    assert fmu.fmi3ExitInitializationMode(car) == 0
    fmu.fmi3DoStep(car, real(0), real(3), *[None] * 5)
    reference, value = ctypes.c_uint32(int(speed.attrib["valueReference"])), real()
    fmu.fmi3GetFloat64(car, ctypes.byref(reference), size(1), ctypes.byref(value), size(1))
    fmu.fmi3FreeInstance(car)
    trace = bb.run("abs/wet-80", controller="none")[0].trace
    assert value.value == trace.set_index("time_s")["vx_mps"][3.0]

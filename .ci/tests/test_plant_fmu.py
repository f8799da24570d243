"""The exported plant under FMPy."""

import math
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fmpy
import numpy as np
import pytest
from c_controller import Controller, build
from conftest import Bench
from exported_plant import Exported, Plant
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu

CHECKOUT = Path(__file__).parents[2]
ON_OFF = CHECKOUT / "harness/tests/support/on_off.c"
BY_WIRE = CHECKOUT / "examples/by-wire/controller.c"
STOP = """
driver = { speed_kph = 40, brake_bar = [[0.1, 0], [0.25, 180]] }
road.surface = "wet"
"""
# All that makes a run more than its tables.
EVENTFUL = """
seed = 5000000000
road.surface = "wet"
actuator.circuit_split = "front-rear"
controller.clock_start_s = 4294.5
[driver]
speed_kph = 40
gear = "auto"
warm_up_s = 0.5
ignition_off_s = [[0.1, 0.2]]
path.points = [[0, 0], [20, 0.5], [60, 4]]
[[step]]
name = "2nd gear <&>"
target_speed_kph = 45
until = "x_m > 4"
[[step]]
brake_bar = 150
until = "vx_mps < 4"
[[fault]]
kind = "skipped-ticks"
target = "controller"
share = 0.1
[[fault]]
name = "lost"
kind = "dropout"
target = "wheel_speed_rl"
when = "ax_mps2 < -4"
duration_s = 0.2
"""
COASTING = """
vehicle = { preset = "sedan", drag_area_m2 = 0, rolling_resistance = 0 }
driver.speed_kph = 36
"""


def export(bench, scenario, *words):
    (bench.folder / "test.toml").write_text(scenario)
    return Exported(bench, "test.toml", *words)


@pytest.fixture(scope="module", params=[2, 3])
def coasting(request, tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("coasting"))
    return export(bench, COASTING, "--fmi", request.param)


def bits(values):
    """A trace has no negative zero."""
    return (np.array(values, dtype=float) + 0.0).tobytes()


@pytest.mark.parametrize(
    ("version", "scenario", "source", "options", "seed"),
    [
        (2, 'extends = "abs/wet-80"', ON_OFF, [], 7),
        (3, EVENTFUL, ON_OFF, [], None),
        (
            2,
            STOP + 'actuator.kind = "electromechanical"',
            BY_WIRE,
            ["--period-ms=2"],
            1,
        ),
        (
            3,
            STOP + 'actuator.kind = "one-box"',
            ON_OFF,
            [],
            2,
        ),
    ],
    ids=["built-in", "eventful", "calipers", "one-box"],
)
def test_closed_loop_gives_the_trace_to_the_bit(
    bench, version, scenario, source, options, seed
):
    exported = export(bench, scenario, "--fmi", version, *options)
    if "actuator.kind" not in scenario:
        assert validate_fmu(str(exported.file)) == []
    library = build(source, bench.folder / "controller.so")
    seeds = {} if seed is None else {"seed": seed}
    words = [f"--seed={seed}" for seed in seeds.values()]
    # Either verdict will do.
    bench("run", "test.toml", "--controller", library, *words, code=[0, 1])
    trace = bench.trace("test")
    assert trace["intervention"].sum() > 50

    with Plant(exported, **seeds) as plant:
        controller, rows = Controller(library, plant), [plant.read()]
        while not rows[-1]["ended"]:
            rows.append(plant.step(inputs=controller.answer(rows[-1])))
        assert plant.log == []
    warm_up = [row for row in rows if row["truth.time_s"] < 0]
    assert len(warm_up) == (100 if scenario == EVENTFUL else 0)
    rows = rows[len(warm_up) : -1]
    for column, expected in trace.items():
        if column.startswith("controller.") or column == "intervention":
            continue
        name = column if "." in column else f"truth.{column}"
        if name not in plant.variables:
            group, own = column.split(".", 1)
            (name,) = (
                name
                for name, variable in plant.variables.items()
                if variable.description.endswith(f"during the {group} {own}.")
            )
        assert bits([row[name] for row in rows]) == bits(expected), column


def test_units_are_those_of_si(coasting):
    units = {unit.name: unit.baseUnit for unit in coasting.model.unitDefinitions}
    unit_of = {
        each.name: units.get(each.unit) for each in coasting.model.modelVariables
    }
    pressure, yaw_rate = (
        unit_of["driver.added_brake_bar"],
        unit_of["sensor.yaw_rate_degps"],
    )
    assert (pressure.kg, pressure.m, pressure.s, pressure.factor) == (1, -1, -2, 1e5)
    assert (yaw_rate.rad, yaw_rate.s, yaw_rate.factor) == (1, -1, math.pi / 180)
    disc = unit_of["truth.disc_temperature_fl_c"]
    assert (disc.K, disc.offset) == (1, 273.15)


def test_the_driver_brakes_and_steers_as_mechanics_has_it(coasting):
    names = ["time", "driver.added_brake_bar", "driver.added_steering_wheel_deg"]

    def last_row(bar, deg):
        inputs = np.array(
            [(0, bar, deg), (2, bar, deg)], [(name, float) for name in names]
        )
        result = fmpy.simulate_fmu(
            coasting.folder,
            stop_time=2,
            output_interval=0.005,
            input=inputs,
            validate=False,
        )
        return result[-1]

    # The pads touch at 1 bar, and the wheels' inertia adds to the mass.
    force_n, mass_kg = (11 - 1) * 2 * (20 + 6.5) / 0.31, 1450 + 4 * 1.2 / 0.31**2
    assert last_row(11, 0)["truth.ax_mps2"] == pytest.approx(
        -force_n / mass_kg, rel=0.03
    )
    # The sedan understeers by 1.07 °/g.
    per_m = 1 / (2.55 + math.radians(1.07) / 9.81 * 10**2)
    assert last_row(0, 16)["truth.yaw_rate_degps"] == pytest.approx(
        10 * per_m, rel=0.02
    )


def test_the_accelerator_and_requests_for_pressure_act(bench):
    exported = export(
        bench, "driver = { speed_kph = 30, gear = 2 }", "--commands=pressures"
    )
    with Plant(exported) as plant:
        row = plant.step(1.0, {"driver.added_accelerator_percent": 50})
        assert row["sensor.accelerator_percent"] == 50 and row["truth.ax_mps2"] > 0.5
        row = plant.step(
            1.0, {"driver.added_brake_bar": 30, "controller.request_fl_bar": 0}
        )
        assert row["truth.pressure_fl_bar"] < 3
        assert row["truth.pressure_fr_bar"] == pytest.approx(30, abs=1)


def outputs(row):
    return {
        name: value
        for name, value in row.items()
        if name.startswith(("truth", "sensor"))
    }


def drive(plant, ticks, parts=1):
    """Pulses a valve under a pedal that follows the scenario's clock."""
    row = plant.read()
    for _ in range(ticks):
        tick = round(row["truth.time_s"] / plant.period_s)
        inputs = {
            "driver.added_brake_bar": min(tick, 60),
            "controller.inlet_fl": tick % 3 == 0,
        }
        for _ in range(parts):
            row = plant.step(plant.period_s / parts, inputs)
            # No tick lies in the rest of the period, so none takes this.
            inputs = {"driver.added_brake_bar": 400}
    return outputs(row)


def test_any_step_gives_the_same_ticks(coasting):
    with Plant(coasting) as whole, Plant(coasting, start_s=100.1) as parts:
        assert drive(whole, 50) == drive(parts, 50, parts=3)
        assert parts.log == []
    pedal = {"driver.added_brake_bar": 30}
    results = []
    for step_s, count in [(0.005, 21), (0.003, 35), (0.007, 15), (0.105, 1)]:
        with Plant(coasting) as plant:
            results.append(
                [outputs(plant.step(step_s, pedal)) for _ in range(count)][-1]
            )
            warnings = ["step by 5 ms" in message for message in plant.log]
            assert warnings == ([] if step_s == 0.005 else [True])
    assert results[0]["truth.time_s"] == 0.105 and results == results[:1] * 4


def test_instances_share_nothing_and_reset_starts_anew(coasting):
    plants = [Plant(coasting, seed=1 + number % 2) for number in range(16)]
    with ThreadPoolExecutor(4) as threads:
        rows = list(threads.map(lambda plant: drive(plant, 20), plants))
    assert rows == rows[:2] * 8 and rows[0] != rows[1]
    plants[1].fmu.terminate()
    plants[1].fmu.reset()
    plants[1].start()
    assert drive(plants[1], 20) == rows[0]
    for plant in plants:
        plant.fmu.freeInstance()
    assert not processes(os.getpid())


def test_a_state_comes_back_here_and_in_another_instance(coasting):
    with Plant(coasting, seed=3) as plant, Plant(coasting) as other:
        drive(plant, 30)
        # Between two ticks, with an input that none has taken yet.
        plant.step(0.002, {"driver.added_brake_bar": 90})
        plant.write({"controller.outlet_rr": 0.5})
        state, then = plant.state_call("get"), plant.read()

        def go_on(plant):
            plant.step(0.003)
            return drive(plant, 30)

        expected = go_on(plant)
        end = plant.state_call("get")
        saved = plant.state_call("serialize", state)
        plant.state_call("set", state)
        assert plant.read() == then and go_on(plant) == expected

        # From a past that differs, and after an error.
        plant.state_call("set", state)
        plant.step(0.1, {"driver.added_brake_bar": 0})
        plant.state_call("set", end)
        assert outputs(plant.read()) == expected
        with pytest.raises(FMICallException):
            plant.step(0.01, {"controller.inlet_fr": 2})
        plant.state_call("set", state)
        assert go_on(plant) == expected

        other.state_call("set", other.state_call("deserialize", saved))
        assert other.read() == then and go_on(other) == expected
        for damaged in (saved[:-16], saved[:20] + b"?" + saved[21:], b"?"):
            with pytest.raises(FMICallException):
                other.state_call("set", other.state_call("deserialize", damaged))
            assert "damaged" in other.log.pop()
        plant.state_call("free", state)


def test_misuse_is_an_error_that_names_its_cause(coasting):
    with Plant(coasting) as plant:
        for misuse, cause in [
            (lambda: plant.step(inputs={"controller.inlet_fr": 2}), "0 to 1, not 2"),
            (
                lambda: plant.step(inputs={"driver.added_brake_bar": math.nan}),
                "0 to 400, not NaN",
            ),
            (
                lambda: plant.write({"seed": 2}),
                "cannot change `seed` after initialisation",
            ),
            (lambda: plant.write({"truth.x_m": 2}), "`truth.x_m` cannot be set"),
            (lambda: plant.fmu.getBoolean([0]), "`time` is of another type"),
            (lambda: plant.fmu.getBoolean([9999]), "value reference 9999"),
            (lambda: plant.fmu.doStep(0.5, 0.005), "the FMU stands at 0 s"),
            (lambda: plant.step(-1), "longer than 0"),
            (lambda: plant.step(2), "after the stop time of 1 s"),
            (lambda: (plant.fmu.terminate(), plant.step()), "has ended"),
        ]:
            plant.fmu.reset()
            plant.start(stop_s=1.0)
            with pytest.raises(FMICallException):
                misuse()
            assert cause in plant.log.pop()
        (process,) = processes(os.getpid())
        os.kill(process, signal.SIGKILL)
        with pytest.raises(FMICallException):
            plant.fmu.reset()
        assert "process has ended (signal: 9" in plant.log.pop()


@pytest.mark.parametrize(
    ("model", "version"), [("full", 2), ("full", 3), ("bicycle", 2)]
)
def test_a_rollover_ends_the_simulation_or_is_warned_of(bench, model, version):
    tall = (
        f'model = "{model}"\ndeviation.vehicle.cg_height_m = 1.1\ndriver.speed_kph = 80'
    )
    with Plant(export(bench, tall, "--fmi", version)) as plant:
        steering = {"driver.added_steering_wheel_deg": 200}
        if (model, version) == ("full", 2):
            with pytest.raises(FMICallException) as discarded:
                plant.step(5, steering)
            assert discarded.value.status == fmpy.fmi2.fmi2Discard
            assert plant.fmu.getBooleanStatus(fmpy.fmi2.fmi2Terminated)
            assert 0 < plant.fmu.getRealStatus(fmpy.fmi2.fmi2LastSuccessfulTime) < 5
        else:
            row = plant.step(5, steering)
            if version == 3:
                assert plant.returned == (False, True, False, row["truth.time_s"])
        assert (
            "rolled over" if model == "full" else "under 15 % of their load"
        ) in plant.log[0]


def processes(parent):
    """Those behind the instances that `parent` has made."""
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    children = [int(child) for each in lists for child in each.read_text().split()]
    return [child for child in children if is_serving(child)]


def is_serving(process):
    try:
        return b"serve-fmu" in Path(f"/proc/{process}/cmdline").read_bytes()
    except OSError:
        return False


def test_it_needs_nothing_installed_and_dies_with_its_importer_in_mid_step(coasting):
    script = (
        "import sys, fmpy\n"
        "say = lambda call: 'ExitInit' in call and print(flush=True)\n"
        "fmpy.simulate_fmu(sys.argv[1], False, stop_time=3600, output_interval=3600, fmi_call_logger=say)"
    )
    bare = {"PYTHONPYCACHEPREFIX": sys.pycache_prefix or ""}
    command = [sys.executable, "-c", script, coasting.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=bare) as importer:
        importer.stdout.readline()
        (process,) = processes(importer.pid)
        time.sleep(0.1)
        importer.kill()
    deadline_s = time.monotonic() + 2
    while is_serving(process):
        assert time.monotonic() < deadline_s
        time.sleep(0.02)

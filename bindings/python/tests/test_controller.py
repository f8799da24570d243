"""A controller in Python is treated as one in C is."""

import re
import subprocess
import sys
import time
from pathlib import Path
from types import MappingProxyType

import brakebench as bb
import numpy as np
import pytest

STARTS = []


@pytest.fixture(autouse=True)
def _scenario(_empty_folder):
    Path("roll.toml").write_text("duration_s = 0.5\n[driver]\nspeed_kph = 50")


class Idle(bb.Controller):
    def step(self, inputs, outputs):
        pass


def test_the_same_law_gives_the_same_bits_as_in_c(manual, library):
    source = manual("python.md", "python")[1].split("\n\n\n")[0]
    Path("my_abs.py").write_text("import brakebench as bb\n" + source)
    in_c, in_python = (bb.run("abs/wet-80", controller=each)[0] for each in (library, "my_abs.py"))
    assert in_python.trace_hash == in_c.trace_hash
    assert in_python["controller.outlet_fl"].max() > 0


@pytest.mark.parametrize("kind", [bb.Inputs, bb.Outputs, bb.Vehicle, bb.Setup])
def test_every_field_of_the_header_is_there(kind, native):
    header = re.sub(r"/\*.*?\*/", "", native("header").stdout, flags=re.DOTALL)
    body = re.search(r"\{([^{]*)\} brakebench_" + kind.__name__.lower(), header)[1]
    fields = set(re.findall(r"(\w+)(?:\[\d+\])?;", body)) - {"reserved"}
    assert fields == {name for name in vars(kind) if not name.startswith("_")}


def test_no_state_reaches_another_run():
    class Counting(Idle):
        signals = ("starts",)

        def __init__(self, setup):
            STARTS.append(1)
            self.starts = len(STARTS)

    check = {"check": [{"signal": "controller.starts", "min": 1, "max": 1}]}
    assert bb.run("roll.toml", controller=Counting, set=check, seeds=5, jobs=1)
    assert not STARTS


def test_an_ignition_cycle_keeps_only_the_memory():
    class Remembering(bb.Controller):
        signals, nvm_size = ("cycles", "ticks", "mass_kg"), 1

        def __init__(self, setup):
            super().__init__(setup)
            self.cycles, self.ticks, self.mass_kg = setup.nvm[0], 0, setup.vehicle.mass_kg

        def step(self, inputs, outputs):
            self.ticks += 1

        def shutdown(self):
            self.setup.nvm[0] += 1

    changes = {"driver.ignition_off_s": [[0.1, 0.2]], "vehicle.mass_kg": 1600}
    trace = bb.run("roll.toml", controller=Remembering, set=changes)[0].trace
    own = trace[[f"controller.{name}" for name in Remembering.signals]]
    assert list(own.iloc[0]) == [0, 1, 1600]
    assert list(own.iloc[-1]) == [1, 61, 1600]


def test_the_servo_holds_a_pressure_that_numpy_asks_for():
    class Pressing(bb.Controller):
        commands = "pressures"

        def step(self, inputs, outputs):
            outputs.pressure_bar = np.array([20, 0, 0, 0])
            outputs.warning_lamp = np.bool_(True)

    last = bb.run("roll.toml", controller=Pressing)[0].trace.iloc[-1]
    assert last["pressure_fl_bar"] == pytest.approx(20, abs=2)
    assert (last["controller.request_fl_bar"], last["controller.warning_lamp"]) == (20, 1)


def test_an_exception_comes_with_its_traceback_tick_and_trace():
    class Dividing(bb.Controller):
        left = 10

        def step(self, inputs, outputs):
            self.share = 1 / self.left
            self.left -= 1

    with pytest.raises(bb.RunError) as raised:
        bb.run("roll.toml", controller=Dividing)
    message = str(raised.value)
    assert re.search(
        r'test_controller.py", line \d+, in step\n +self.share = 1 / self.left', message
    )
    assert message.endswith("ZeroDivisionError: division by zero, at 0.05 s (tick 10)")
    assert len(raised.value.results[0].trace) == 10
    assert set(bb.sweep("roll.toml", controller=Dividing, runs=2).runs["verdict"]) == {"error"}


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (lambda self, i, o: setattr(o, "inlett", [0] * 4), "no attribute 'inlett'"),
        (lambda self, i, o: setattr(o, "inlet", 0), "`outputs.inlet` must be 4 numbers, not 0"),
        (lambda self, i, o: setattr(o, "pump_on", "no"), "must be true or false"),
        (lambda self, i, o: setattr(o, "outlet", [float("nan")] * 4), "`outlet_fl` to NaN"),
        (lambda self, i, o: setattr(o, "pressure_bar", [9] * 4), 'is not "pressures"'),
        (lambda self, i, o: o, "return nothing"),
        (lambda self, i, o: sys.exit(0), "SystemExit"),
        (lambda self, i, o: time.sleep(1000), "hung for 1 s"),
    ],
)
def test_a_mistake_in_a_step_is_an_error(step, words, monkeypatch):
    if "hung" in words:
        monkeypatch.setenv("BRAKEBENCH_HANG_S", "1")
    with pytest.raises(bb.RunError, match=words):
        bb.run("roll.toml", controller=type("Mistaken", (Idle,), {"step": step}))


@pytest.mark.parametrize(
    ("attributes", "words"),
    [
        ({"period_us": 123}, "multiple of 50"),
        ({"period_us": 0.005}, "`period_us` must be a whole number"),
        ({"functions": ["asb"]}, "`asb` is none of abs"),
        ({"signals": "speed_mps"}, "`signals` must be a list"),
        ({"commands": "forces"}, '"valves" or "pressures"'),
        ({"parameters": {"gain": bb.Parameter(2, 0, 1)}}, "initial value of `gain`"),
    ],
)
def test_a_bad_description_is_refused(attributes, words):
    with pytest.raises(bb.InputError, match=words):
        bb.run("roll.toml", controller=type("Odd", (Idle,), attributes))


def test_an_instance_or_a_bad_file_is_refused():
    with pytest.raises(bb.InputError, match="not an instance"):
        bb.run("roll.toml", controller=Idle(None))
    for text, words in [("x = 1", "but has none"), ("\nx = y", 'bad.py", line 2.*NameError')]:
        Path("bad.py").write_text(text)
        with pytest.raises(bb.InputError, match=words):
            bb.run("roll.toml", controller="bad.py")


def test_the_hash_follows_imported_code_and_nothing_else():
    Path("mine.py").write_text(
        "import brakebench as bb, gains\n"
        "class Mine(bb.Controller):\n"
        "    def step(self, inputs, outputs): outputs.inlet[0] = gains.OPENING\n"
        "if __name__ == '__main__':\n"
        "    for each in Mine, 'mine.py':\n"
        "        print(bb.run('roll.toml', controller=each)[0].summary['provenance']['controller_hash'])\n"
    )

    def hashes(opening):
        Path("gains.py").write_text(f"OPENING = {opening}")
        return subprocess.check_output([sys.executable, "-B", "mine.py"]).split()

    first, again, edited = hashes(0.5), hashes(0.5), hashes(0.6)
    assert first == again
    assert len({*first, *edited}) == 4


def test_the_hash_follows_a_text_that_looks_like_a_checksum():
    def hash_with(digit):
        class Mine(Idle):
            checksum = digit * 32

        return bb.run("roll.toml", controller=Mine)[0].summary["provenance"]["controller_hash"]

    assert hash_with("a") == hash_with("a") != hash_with("b")


def test_the_command_in_a_report_repeats_a_class():
    (result,) = bb.run("roll.toml", controller=Idle, out="kept")
    command = result.summary["command"].replace("brakebench", f"{sys.executable} -m brakebench", 1)
    subprocess.run(command, shell=True, check=False)
    assert result.trace_hash in Path("brakebench-out/summary.json").read_text()


def test_tables_arrive_as_calibrated():
    class Looking(bb.Controller):
        tables = MappingProxyType(
            {
                "slip": bb.Table([0.25, 0.125], x=[0, 20], min=0, max=1),
                "gain": bb.Table([[1, 2], [3, 8]], x=[0, 10], y=[0, 4]),
            }
        )
        signals = ("slip", "gain")

        def step(self, inputs, outputs):
            self.slip = self.setup.tables["slip"](10)
            self.gain = self.setup.tables["gain"](10, 1)

    def run(calibration):
        options = {"set": {"duration_s": 0.02}, "calibration": calibration}
        return bb.run("ordinary/gentle-stop", controller=Looking, **options)[0]

    result = run({"slip": {"x": [0, 40], "values": [1, 0]}, "gain_1_2": 4})
    assert [result[f"controller.{name}"][-1] for name in Looking.signals] == [0.75, 5]
    with pytest.raises(bb.InputError, match="must be a list of 2 values"):
        run({"slip": [0.1]})
    with pytest.raises(ValueError, match="breakpoints that fall"):
        bb.Table([1, 2], x=[1, 0])

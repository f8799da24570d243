"""Python gives what the command line gives."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import brakebench as bb
import numpy as np
import pytest

SHORT = {"driver.speed_kph": 30}


def hashes(folder):
    summary = json.loads(Path(folder, "summary.json").read_text())
    return {each["id"]: each["trace_hash"] for each in summary["scenarios"]}


def test_the_standard_suite_has_the_command_lines_hashes(native, checkout):
    assert checkout not in Path(bb.__file__).parents
    results = bb.run()
    assert not list(Path().iterdir())
    assert native("run", "--out", "native").returncode == results.exit_code
    assert results.table["trace_hash"].to_dict() == hashes("native")
    assert len(results) > 20


def test_steps_and_expressions_are_set_and_read_as_data():
    Path("ramp.toml").write_text("signal.twice_bar = '2 * master_pressure_bar'")
    steps = [{"for_s": 1}, {"name": "brake", "brake_bar": 20, "until": "step_time_s >= 0.5"}]
    keys = {"step": steps, "metric.area.expr": "integral(twice_bar, when = step.brake)"}
    [result] = bb.run("ramp.toml", set=keys, controller="none")
    assert result.metrics["area"] == pytest.approx(2 * 20 * 0.5)
    assert result.trace.groupby("step")["twice_bar"].max().to_dict() == {1: 0, 2: 40}


def test_a_matrix_is_the_command_lines(native):
    loads = [{"name": "empty"}, {"name": "full", "deviation.laden": True}]
    matrix = {"vehicle": ("van", "sedan"), "load": loads, "road.mu": np.float64(0.5)}
    results = bb.run("abs/wet-80", set=SHORT, matrix=matrix, controller="none")
    words = ["--vehicle=van", "--set=deviation.laden=true", "--set=road.mu=0.5", "--out=native"]
    native("run", "abs/wet-80", "--set=driver.speed_kph=30", "--controller=none", *words)
    assert results[1].variant == {"vehicle": "van", "load": "full", "road.mu": "0.5"}
    grid = results.grid("trace_hash")
    assert (grid.shape, grid.columns.names) == ((1, 4), list(matrix))
    assert grid["van", "full", "0.5"].to_dict() == hashes("native")
    assert list(results.table["vehicle"]) == ["van", "van", "sedan", "sedan"]


def test_scenarios_are_selected_and_excluded():
    results = bb.run("abs", select=["*/dry-1*", "*/wet-80"], exclude="*180", set=SHORT)
    assert [each.id for each in results] == ["abs/dry-100", "abs/wet-80"]
    assert "abs/dry-180" in results.excluded


def test_the_projects_requirements_have_a_status():
    Path("brakebench.toml").write_text("requirements = 'list.csv'")
    Path("list.csv").write_text("id\nABS-LOCK\nOWN-1")
    results = bb.run("abs/wet-80", controller="none")
    assert results.requirements == {"ABS-LOCK": "fail", "OWN-1": "no-test"}


def test_every_option_arrives(native):
    Path("tyre.toml").write_text("relaxation = false")
    name, least, *_ = native("list", "calibration").stdout.split()
    Path("values.toml").write_text(f"{name} = {least}")
    options = {"seed": 7, "vehicle": "van", "tyre": Path("tyre.toml"), "jobs": 1}
    changes = {"road.surface": "snow", "driver.brake_bar": np.array([[0.1, 0], [0.2, 90]]), **SHORT}
    words = ["--seed=7", "--vehicle=van", "--tyre=tyre.toml", "--calibration=values.toml"]
    sets = ["road.surface=snow", "driver.brake_bar=[[0.1,0],[0.2,90]]", "driver.speed_kph=30"]
    native("run", "abs/wet-80", *words, *(f"--set={each}" for each in sets), "--out=native")
    for calibration in ["values.toml", {name: float(least)}]:
        (result,) = bb.run("abs/wet-80", set=changes, calibration=calibration, **options)
        assert result.scenario == Path("native/abs/wet-80/scenario.toml").read_text()
        assert result.trace_hash == hashes("native")["abs/wet-80"]


def test_a_trace_keeps_its_bits_when_the_folder_is_used_again():
    (result,) = bb.run("abs/wet-80", set=SHORT, out="out")
    header, *lines = Path("out/abs/wet-80/trace.csv").read_text().splitlines()
    bb.run("abs/wet-80", set=SHORT, out="out", controller="none")
    assert list(result.trace) == header.split(",")
    written = [[float(cell) for cell in line.split(",")] for line in lines]
    np.testing.assert_array_equal(result.trace.to_numpy(), written)
    assert result["vx_mps"][0] == pytest.approx(30 / 3.6)


def test_a_failure_is_a_result_and_is_false():
    results = bb.run("abs/wet-80", controller="none")
    assert (bool(results), bool(results[0]), results.exit_code) == (False, False, 1)
    assert "fail" in set(results[0].checks["status"])
    assert "FAIL" in repr(results)


def test_a_baseline_catches_a_worse_controller():
    Path("stop.toml").write_text("[driver]\nspeed_kph = 40\nbrake_bar = 180")
    assert not bb.run("stop.toml")
    assert bb.accept("stop.toml", baseline="base.toml", seeds=2)
    assert bb.run("stop.toml", baseline="base.toml")
    assert (
        "worse than the baseline"
        in bb.run("stop.toml", baseline="base.toml", controller="none").text
    )


def test_a_sweep_has_the_command_lines_rows_whole_or_in_shards(native, library):
    vary = {
        "road.mu": {"uniform": [0.5, 1]},
        "actuator.delay_ms": np.array([2, 5]),
        "driver.speed_kph": "20..30",
    }
    words = [
        "--vary=road.mu=0.5..1",
        "--vary=actuator.delay_ms=2,5",
        "--vary=driver.speed_kph=20..30",
    ]
    native("sweep", "abs/wet-80", *words, "--runs=6", f"--controller={library}", "--out=native")
    options = {"vary": vary, "runs": 6, "controller": library}
    whole = bb.sweep("abs/wet-80", out="whole", **options)
    assert Path("whole/runs.csv").read_text() == Path("native/runs.csv").read_text()
    assert list(whole.runs.index) == [1, 2, 3, 4, 5, 6]
    assert whole.runs["road.mu"].between(0.5, 1).all()
    for number in "12":
        bb.sweep("abs/wet-80", shard=f"{number}/2", out=number, **options)
    assert bb.merge("1", "2").runs.equals(whole.runs)


@pytest.mark.parametrize(
    ("target", "options", "words"),
    [
        ("abs/wet-8", {}, []),
        ("bad.toml", {}, []),
        ("abs/wet-80", {"controller": "missing.so"}, ["--controller=missing.so"]),
        ("abs/wet-80", {"controller": "bad.toml"}, ["--controller=bad.toml"]),
        ("abs/wet-80", {"set": {"road.mu": -1}}, ["--set=road.mu=-1"]),
        ("abs/wet-80", {"seeds": 0}, ["--seeds=0"]),
        ("abs/wet-80", {"partial": True}, ["--partial"]),
        ("abs/wet-80", {"jobs": 0}, ["--jobs=0"]),
    ],
)
def test_bad_input_raises_the_command_lines_message(native, target, options, words):
    Path("bad.toml").write_text("[road]\nmu = 1\nsurfase = 'wet'")
    with pytest.raises(bb.InputError) as raised:
        bb.run(target, **options)
    assert native("run", target, *words).stderr == f"error: {raised.value}\n"


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        ("run", {"vehicel": "van"}, "`run` has no option `vehicel`; did you mean `vehicle`?"),
        ("run", {"seeds": "3"}, "`seeds` must be a whole number that is not negative, not '3'"),
        ("run", {"seed": -1}, "`seed` must be a whole number that is not negative, not -1"),
        ("run", {"seed": 1.5}, "`seed` must be a whole number that is not negative, not 1.5"),
        ("run", {"partial": "no"}, "`partial` must be True or False, not 'no'"),
        ("run", {"tyre": 3}, "`tyre` must be a name or a path, not 3"),
        ("run", {"trace": "all"}, "`trace` cannot be 'all'"),
        ("sweep", {"shard": "3/2"}, "`shard` cannot be '3/2': expected I/N"),
        ("margin", {"to": float("nan")}, "`to` must be a finite number, not nan"),
        ("accept", {}, "`accept` needs `--baseline`"),
        ("swep", {}, "did you mean `sweep`?"),
    ],
)
def test_an_unknown_or_mistyped_keyword_is_named(call, options, message):
    with pytest.raises(bb.InputError) as raised:
        bb.command(call, "abs/wet-80", **options)
    assert message in str(raised.value)


def test_results_are_true_if_only_known_failures_remain():
    options = {"controller": "none", "set": SHORT, "baseline": Path("base.toml")}
    refused = bb.accept("abs/wet-80", seeds=2, **options)
    assert not refused
    assert "base.toml was not written" in refused.text
    assert bb.accept("abs/wet-80", seeds=np.int64(2), known_failures=True, **options)
    results = bb.run("abs/wet-80", **options)
    assert (bool(results), results[0].verdict) == (True, "fail")


def test_any_command_gives_the_command_lines_text_and_records_its_command(native):
    bb.run("abs/wet-80", set=SHORT, out="recorded")
    log, short = "recorded/abs/wet-80/trace.csv", {"set": SHORT}
    for call, targets, options in [
        ("margin", ["abs/wet-80"], {"key": "actuator.delay_ms", "to": 6, "seeds": 1, **short}),
        ("search", ["abs/wet-80"], {"vary": {"road.mu": "0.5..1"}, "runs": 4, **short}),
        ("replay", [log], {"tolerance": 0.01, "time_tolerance_ms": 5, "against": "none"}),
        ("judge", ["abs/wet-80", log], {"trace": "none"}),
    ]:
        results = bb.command(call, *targets, out=call, **options)
        command = json.loads(Path(call, "summary.json").read_text())["command"]
        shutil.rmtree(call)
        again = native(*shlex.split(command)[1:])
        assert (again.returncode, again.stdout) == (results.exit_code, results.text)


def test_an_fmu_runs_with_its_map(fmu):
    (result,) = bb.run("abs/wet-80", set=SHORT, controller=fmu)
    assert set(result["controller.inlet_fl"]) == {0.5}


def test_a_command_that_judges_nothing_gives_its_text_and_files():
    Path("tyre.toml").write_text("relaxation = false")
    results = bb.command("tyre", "tyre.toml", out="out")
    assert results.table.empty
    assert "tyre.svg" in results.text
    assert Path("out/tyre.svg").exists()


def test_each_call_finds_the_project_of_its_folder(monkeypatch):
    Path("project").mkdir()
    Path("project/brakebench.toml").write_text('vehicle = "van"')
    monkeypatch.chdir("project")
    with pytest.raises(bb.InputError, match="required inside a project"):
        bb.run("abs/wet-80")
    inside = bb.run("abs/wet-80", set=SHORT, controller="none")
    monkeypatch.chdir("..")
    outside = bb.run("abs/wet-80", set=SHORT)
    assert [each[0].summary["provenance"]["vehicle"] for each in (inside, outside)] == [
        "van",
        "sedan",
    ]


def test_a_notebook_gets_reports_in_which_text_stays_text():
    Path("a&b.toml").write_text('extends = "abs/wet-80"\ndescription = "<script>"')
    results = bb.run("a&b.toml", set=SHORT)
    assert ElementTree.fromstring(results[0]._repr_svg_()).tag.endswith("svg")
    page = ElementTree.fromstring(results._repr_html_())
    assert [each.tag for each in page.iter()] == ["div", "pre", "details", "summary", "img"]
    assert "a&b" in page.findtext("pre")


@pytest.mark.parametrize("is_isolated", [False, True])
def test_another_thread_runs_meanwhile_and_ctrl_c_leaves_only_true_rows(is_isolated, library):
    # A shell ignores the signal for its background jobs.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rows = Path("out/runs.csv")

    def press_once_under_way():
        while not (rows.exists() and rows.read_text().count("\n") > 3):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_once_under_way, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        bb.sweep("abs/wet-80", runs=10**9, out="out", controller=library if is_isolated else None)
    written = rows.read_text()
    assert ",error," not in written
    assert bb.run("abs/wet-80", set=SHORT)[0].trace_hash
    assert rows.read_text() == written


@pytest.mark.parametrize(
    "program",
    [[sys.executable, "-m", "brakebench"], [Path(sys.executable).with_name("brakebench")]],
)
def test_the_wheel_is_the_command_too(program, native, library):
    for words in [["--version"], ["rnu"], ["run", "abs/wet-80", "--controller", library]]:
        ours = subprocess.run([*program, *words], capture_output=True, text=True, check=False)
        theirs = native(*words)
        assert (ours.returncode, ours.stdout, ours.stderr) == (
            theirs.returncode,
            theirs.stdout,
            theirs.stderr,
        )


def test_a_sweep_outlasts_a_run_into_its_folder():
    bb.sweep("abs/wet-80", set=SHORT, runs=2, out="out")
    rows = Path("out/runs.csv").read_bytes()
    assert "out/kept/sweep-1" in bb.run("abs/wet-80", set=SHORT, out="out").text
    assert Path("out/kept/sweep-1/runs.csv").read_bytes() == rows


def test_a_trace_can_be_left_out():
    (result,) = bb.run("abs/wet-80", set=SHORT, trace="none")
    with pytest.raises(LookupError, match="has no trace"):
        _ = result.trace


def test_the_manuals_examples_run(manual):
    Path("examples.py").write_text("\n".join(manual("python.md", "python")))
    subprocess.run([sys.executable, "examples.py"], check=True)


def test_a_can_log_is_inspected_with_its_dbc():
    Path("bus.dbc").write_text('BO_ 1 Car: 1 X\n SG_ Speed : 0|8@1+ (1,0) [0|0] "km/h" X\n')
    Path("bus.log").write_text("(0.00) can0 001#0A\n(0.02) can0 001#14\n")
    results = bb.command("inspect", "bus.log", dbc=Path("bus.dbc"), out="out")
    assert 'speed_mps = "Car.Speed"' in results.text
    assert "Car.Speed,km/h,2,50" in Path("out/signals.csv").read_text()

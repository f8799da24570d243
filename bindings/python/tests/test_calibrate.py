"""Calibrations, here and on worker processes that cannot see the client's files."""

import os
import signal
import threading
import time
from pathlib import Path

import brakebench as bb
import pytest

BRIEF = """
model = "bicycle"
duration_s = 0.04
[[metric]]
name = "miss"
expr = "controller.miss"
[[check]]
signal = "controller.x"
min = 5
"""
QUICK = {"set": {"driver.speed_kph": 20}, "seeds": 2, "trace": "none"}


class Bowl(bb.Controller):
    parameters = {"x": bb.Parameter(9, min=0, max=10), "idle": bb.Parameter(1, min=0, max=2)}  # noqa: RUF012
    signals = ["x", "miss"]  # noqa: RUF012

    def __init__(self, setup):
        self.x = setup.calibration["x"]
        self.miss = 1 + (self.x - 3) ** 2

    def step(self, inputs, outputs):
        pass


def test_a_class_is_tuned_to_the_margin_and_its_values_can_be_used():
    Path("brief.toml").write_text(BRIEF)
    ranges = {"x": (2, 9.5), "idle": None}
    tuned = bb.calibrate(
        "brief.toml", controller=Bowl, tune=ranges, minimise="miss", margin_percent=20, seeds=2
    )
    assert tuned, tuned
    assert tuned.calibration == {"x": pytest.approx(6, rel=0.03), "idle": 1}
    assert tuned.trials["calibration.x"].dropna().between(2, 9.5).all()
    (again,) = bb.run("brief.toml", controller=Bowl, calibration=tuned.calibration)
    assert again.trace_hash == tuned["brief"].trace_hash


def test_bad_input_is_refused_with_or_without_a_cluster(client):
    for where in (None, client):
        with pytest.raises(bb.InputError, match="lower number first"):
            bb.calibrate("abs/wet-80", tune={"abs_min_slip": (0.2, 0.1)}, client=where)
        with pytest.raises(bb.InputError, match="no such file"):
            bb.calibrate("abs/wet-80", controller="./missing.so", client=where)
    with pytest.raises(LookupError, match="only `calibrate`"):
        _ = bb.run("abs/wet-80", **QUICK).calibration


def test_a_cluster_finds_what_the_command_line_does(client, library, native):
    bb.calibrate("abs/wet-80", controller=library, runs=60, client=client, out="shared", **QUICK)
    words = "--set driver.speed_kph=20 --seeds 2 --runs 60 --out alone"
    native("calibrate", "abs/wet-80", "--controller", library, *words.split())
    for file in ("calibration.toml", "trials.csv"):
        assert Path("shared", file).read_text() == Path("alone", file).read_text()


def test_a_cluster_whose_runs_differ_is_refused(client):
    class Reading(Bowl):
        def __init__(self, setup):
            super().__init__(setup)
            self.miss += os.path.exists("brief.toml")

    Path("brief.toml").write_text(BRIEF)
    with pytest.raises(bb.RunError, match="differently on the cluster"):
        bb.calibrate("brief.toml", controller=Reading, client=client)


def test_ctrl_c_stops_a_calibration_on_a_cluster_and_the_same_call_resumes_it(client):
    options = {"tune": "abs_initial_slip", "runs": 220, "client": client, **QUICK}
    log = Path("out/trials.csv").absolute()

    def interrupt():
        while not log.exists() or len(log.read_text().splitlines()) < 2:
            time.sleep(0.005)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        bb.calibrate("abs/wet-80", out="out", **options)
    resumed = bb.calibrate("abs/wet-80", out="out", **options)
    assert "Resuming an unfinished calibration" in resumed.text
    assert resumed.trials.equals(bb.calibrate("abs/wet-80", **{**options, "client": None}).trials)

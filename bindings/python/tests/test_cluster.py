"""Sweeps on worker processes that cannot see the client's files."""

import os
import shutil
import signal
import threading
import time
from concurrent.futures import CancelledError
from pathlib import Path

import brakebench as bb
import pytest


@pytest.fixture
def options():
    """A sweep that reads a project, a chain of scenarios, a vehicle, a table and two tyres."""
    Path("brakebench.toml").write_text('vehicle = "parts/car.toml"')
    files = {
        "car.toml": 'preset = "van"\nmass_kg = 2300',
        "base.toml": 'extends = "abs/wet-80"\n[driver]\nspeed_kph = 30\nbrake_bar = { file = "pedal.csv" }',
        "pedal.csv": "time_s,brake_bar\n0.1,0\n0.3,150\n",
        "soft.toml": "relaxation = true",
        "hard.toml": "relaxation = false",
        "stop.toml": 'extends = "base.toml"\n[sweep]\n"tyre.file" = { values = ["soft.toml", "hard.toml"] }',
    }
    Path("parts").mkdir()
    for name, text in files.items():
        Path("parts", name).write_text(text)
    return {"vary": {"road.mu": "0.4..1"}, "controller": "reference"}


def test_the_rows_are_one_machines_though_a_worker_is_killed(client, options):
    target, options = Path("parts/stop.toml").absolute(), {**options, "runs": 240}
    alone = bb.sweep(target, out="alone", **options)
    killed = []

    def kill_a_busy_worker():
        while not list(Path("shared").glob(".shards-*/*-of-8")):
            time.sleep(0.01)
        busy = next(address for address, tasks in client.processing().items() if tasks)
        os.kill(processes[busy], signal.SIGKILL)
        killed.append(len(list(Path("shared").glob(".shards-*/*-of-8"))))

    class Hiding:
        """The client, but the files vanish before any task is sent."""

        nthreads, cancel = client.nthreads, client.cancel

        def submit(self, *arguments, **keywords):
            shutil.rmtree("parts", ignore_errors=True)
            return client.submit(*arguments, **keywords)

    processes = client.run(os.getpid)
    threading.Thread(target=kill_a_busy_worker, daemon=True).start()
    shared = bb.sweep(target, client=Hiding(), shards=8, out="shared", **options)
    assert 1 <= killed[0] < 8
    assert Path("shared/runs.csv").read_bytes() == Path("alone/runs.csv").read_bytes()
    assert shared.runs["tyre.file"].nunique() == 2
    assert shared.table.equals(alone.table)
    assert not list(Path("shared").glob(".shards-*"))


class Easing(bb.Controller):
    def step(self, inputs, outputs):
        outputs.inlet = [0.1] * 4


def test_each_kind_of_controller_travels(client, options, library, fmu):
    Path("gains.py").write_text("OPENING = 0.2")
    Path("mine.py").write_text(
        "import brakebench, gains\n"
        "class Mine(brakebench.Controller):\n"
        "    def step(self, inputs, outputs): outputs.inlet[0] = gains.OPENING\n"
    )
    for controller in ["none", library, fmu, Easing, "mine.py"]:
        options |= {"controller": controller, "runs": 2}
        shared = bb.sweep("parts/stop.toml", client=client, **options)
        assert shared.runs.equals(bb.sweep("parts/stop.toml", **options).runs)
        assert "error" not in set(shared.runs["verdict"])


def test_the_same_call_does_only_the_missing_shards(client, options, monkeypatch):
    options |= {"runs": 3, "shards": 3, "out": "out", "client": client}
    submit, sent = client.submit, []

    def losing_the_last(function, *arguments, **keywords):
        sent.extend(arguments[1:])
        if not arguments or sent != ["1/3", "2/3", "3/3"]:
            return submit(function, *arguments, **keywords)
        lost = submit(time.sleep, 0, resources={"absent": 1}, pure=False)

        def cancel_once_the_others_are_in():
            while len(list(Path("out").glob(".shards-*/*-of-3"))) < 2:
                time.sleep(0.01)
            lost.cancel()

        threading.Thread(target=cancel_once_the_others_are_in, daemon=True).start()
        return lost

    monkeypatch.setattr(client, "submit", losing_the_last)
    with pytest.raises(CancelledError):
        bb.sweep("parts/stop.toml", **options)
    resumed = bb.sweep("parts/stop.toml", **options)
    assert list(resumed.runs.index) == [1, 2, 3]
    assert "2 of 3 shards were done" in resumed.text
    assert sent == ["1/3", "2/3", "3/3", "3/3"]


def test_shards_of_a_controller_that_has_since_changed_run_again(client, options, monkeypatch):
    data = Path("opening.txt").absolute()

    class Reading(bb.Controller):
        def __init__(self, setup):
            self.opening = float(data.read_text())

        def step(self, inputs, outputs):
            outputs.inlet = [self.opening] * 4

    def interrupt(*_):
        raise KeyboardInterrupt

    options |= {"controller": Reading, "runs": 2}
    shared = {**options, "client": client, "shards": 2, "out": "out"}
    data.write_text("0.1")
    with monkeypatch.context() as patch:
        patch.setattr("brakebench._request.Request.results", interrupt)
        with pytest.raises(KeyboardInterrupt):
            bb.sweep("parts/stop.toml", **shared)
    data.write_text("0.2")
    again = bb.sweep("parts/stop.toml", **shared)
    assert "has changed" in again.text
    assert again.runs.equals(bb.sweep("parts/stop.toml", **options).runs)
    assert len(list(Path("out/kept").glob("shards-*/*/runs.csv"))) == 1


def test_bad_input_is_refused_before_anything_is_sent(client):
    with pytest.raises(bb.InputError, match="winter.tir"):
        bb.sweep("abs/wet-80", vary={"tyre.file": ["winter.tir"]}, client=client, out="out")
    assert not Path("out").exists()


def test_the_manuals_example_runs(client, manual):
    (example,) = manual("campaigns.md", "python")
    example = example.replace('Client("tcp://scheduler:8786")', "client").replace("1_000_000", "4")
    names = {"client": client}
    exec(example, names)  # noqa: S102
    assert len(names["results"].runs) == 4

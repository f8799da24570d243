"""Runs the bench in a test's own folder, and reads what it wrote."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

# What a replay needs. It traces every signal of its log at the controller's ticks, 5 ms apart.
SENSORS = [
    *(f"wheel_speed_{wheel}_mps" for wheel in ["fl", "fr", "rl", "rr"]),
    *["yaw_rate_degps", "ax_mps2", "ay_mps2", "steering_wheel_deg", "master_pressure_bar"],
]


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "brakebench-out"
        self.environment = dict(os.environ)

    def __call__(self, *words, code=0):
        """Returns all that it printed."""
        done = subprocess.run(
            [os.environ["BRAKEBENCH"], *map(str, words)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode in np.atleast_1d(code), done.stdout + done.stderr
        return done.stdout + done.stderr

    def metrics(self):
        summary = json.loads((self.out / "summary.json").read_text())
        return summary["scenarios"][0]["metrics"]

    def trace(self, name):
        with open(self.out / name / "trace.csv") as file:
            columns = zip(*csv.reader(file))
            return {name: np.array(cells, dtype=float) for name, *cells in columns}

    def assert_lists(self, log, expected, *options):
        """`expected` has the times and values of every column."""
        self("inspect", log, *options)
        with open(self.out / "inspect/signals.csv") as file:
            rows = {row["column"]: row for row in csv.DictReader(file) if row["min"]}
        assert set(rows) == set(expected)
        for column, (times, values) in expected.items():
            found = [float(rows[column][key]) for key in ["samples", "min", "max"]]
            figures = [len(values), min(values), max(values)]
            assert found == pytest.approx(figures, rel=1e-14), column
            if len(times) > 1:
                rate_hz = (len(times) - 1) / (times[-1] - times[0])
                assert float(rows[column]["rate_hz"]) == pytest.approx(rate_hz, rel=1e-3)

    def assert_reads(self, log, expected, *options, start_s=None):
        """Each tick of a replay holds the last of the `expected` samples."""
        lines = [f"{name} = 0" for name in SENSORS]
        lines += [f"s{at} = {{ column = '{name}', hold = true }}" for at, name in enumerate(expected)]
        (self.folder / "map.toml").write_text("\n".join(["[signals]", *lines]))
        self("replay", log, "--map=map.toml", "--allow-unchecked", "--controller=none", *options)
        trace = self.trace(Path(log).stem)
        if start_s is None:
            start_s = min(times[0] for times, _ in expected.values())
        for at, (column, (times, values)) in enumerate(expected.items()):
            held = np.searchsorted(times - start_s, trace["time_s"] + 5e-7) - 1
            ticks = np.asarray(values, dtype=float)[np.maximum(held, 0)]
            np.testing.assert_allclose(trace[f"s{at}"], ticks, rtol=1e-14, err_msg=column)


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's data."""
    return Path(os.environ["BRAKEBENCH_REFERENCE"]).resolve()


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)

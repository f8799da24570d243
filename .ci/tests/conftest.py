"""Runs the bench in a test's own folder, and reads what it wrote."""

import csv
import json
import os
import subprocess

import numpy as np
import pytest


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


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)

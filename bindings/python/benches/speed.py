"""Compares the CPU time of one sweep from Python and from the command line.

With a release wheel installed: python speed.py target/release/brakebench [CONTROLLER]
"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable

import brakebench as bb

RUNS, ROUNDS = 3000, 3
TARGET, KEY, VALUES = "abs/wet-80", "road.mu", "0.3..1.1"


def cpu_s(work: Callable[[str], object]) -> float:
    """Of this process and all that it starts."""
    with tempfile.TemporaryDirectory() as out:
        before = sum(os.times()[:4])
        work(out)
        return sum(os.times()[:4]) - before


def main(program: str, controller: str = "reference") -> None:
    def native(out: str) -> None:
        options = [f"--runs={RUNS}", f"--vary={KEY}={VALUES}", f"--controller={controller}"]
        words = [program, "sweep", TARGET, *options, f"--out={out}"]
        assert subprocess.run(words, capture_output=True, check=False).returncode in (0, 1)

    def python(out: str) -> None:
        results = bb.sweep(TARGET, runs=RUNS, vary={KEY: VALUES}, controller=controller, out=out)
        assert len(results.runs) == RUNS

    # In turns, so that a change in the machine's load falls on both.
    ratios = []
    for _ in range(ROUNDS):
        native_s, python_s = cpu_s(native), cpu_s(python)
        print(f"command line {native_s:.2f} s, Python {python_s:.2f} s", flush=True)
        ratios.append(python_s / native_s)
    ratio = statistics.median(ratios)
    print(f"{RUNS} runs into a data frame take {ratio:.3f} times the command line's CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])

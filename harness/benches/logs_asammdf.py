"""Compares the CPU time of reading MDF4 with asammdf's, on files that asammdf writes.

Its argument is the executable that `cargo bench -p brakebench --bench logs --no-run` names.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from asammdf import MDF, Signal

# A quarter of an hour at 5 ms.
ROWS = 180_000
SIGNALS = 49
# As many as the executable makes.
READS = 3
# asammdf is quicker on some files with less than its default, and gets the better of the two.
FRAGMENTS_BYTES = [256 << 20, 4 << 20]
# asammdf's number for each, transposed, and the groups. It deflates any group of over 4 MB.
FORMS = {"plain": (0, 1), "Deflate": (2, 1), "Zstandard": (4, 18), "LZ4": (6, 18)}


def write(path: Path, compression: int, groups: int) -> list[str]:
    names: list[str] = []
    times_s = np.arange(ROWS // groups) / 200
    with MDF(version="4.30" if compression > 2 else "4.10") as mdf:
        for _ in range(groups):
            numbers = range(len(names) + 1, len(names) + SIGNALS + 1)
            signals = [Signal(np.sin(times_s * n), times_s, name=f"s{n}_mps") for n in numbers]
            mdf.append(signals, common_timebase=True)
            names += [signal.name for signal in signals]
        mdf.save(path, compression=compression)
    return names


def theirs_s(path: Path, names: list[str], fragment_bytes: int) -> float:
    start_s = time.process_time()
    for _ in range(READS):
        with MDF(path) as mdf:
            mdf.configure(read_fragment_size=fragment_bytes)
            mdf.select(names, copy_master=False)
    return (time.process_time() - start_s) / READS


def ours_s(path: Path, executable: str) -> float:
    def children_s() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start_s = children_s()
    subprocess.run([executable, path], check=True, stdout=subprocess.DEVNULL)
    return (children_s() - start_s) / READS


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for form, (compression, groups) in FORMS.items():
            path = Path(folder, f"{form}.mf4")
            names = write(path, compression, groups)
            theirs = min(theirs_s(path, names, size) for size in FRAGMENTS_BYTES)
            ours = ours_s(path, sys.argv[1])
            size = f"{path.stat().st_size / 1e6:.0f} MB"
            print(f"{form:<10} {size}: {ours:.3f} s, asammdf {theirs:.3f} s, {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()

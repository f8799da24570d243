"""Compares the CPU time of decoding an hour of a busy bus with that of python-can and cantools.

Its first argument is the executable that `cargo bench -p brakebench --bench can --no-run` names.
Any others choose among the formats `log`, `asc` and `blf`.
"""

import math
import random
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import can
import cantools

FRAMES = 5_000_000
STEP_US = 720
MESSAGES = 28
# Three messages at 50 Hz hold the twelve signals of a map. Both programs decode only those.
MAPPED = [f"M{message}_S{signal}" for message in range(3) for signal in range(4)]
CHUNK = 2500

Frame = tuple[int, int, bytes]


def database() -> str:
    lines = []
    for message in range(MESSAGES):
        lines.append(f"BO_ {0x100 + message} M{message}: 8 X")
        for signal in range(4):
            bits = f"{16 * signal + 7}|16@0+" if message % 2 else f"{16 * signal}|16@1-"
            lines.append(f' SG_ M{message}_S{signal} : {bits} (0.01,-5) [0|0] "" X')
    return "\n".join(lines) + "\n"


def chunks() -> Iterator[list[Frame]]:
    """Each signal has one byte of noise."""
    dice = random.Random(1)
    for first in range(0, FRAMES, CHUNK):
        data = bytearray(b"\x21" * 8 * CHUNK)
        data[::2] = dice.randbytes(4 * CHUNK)
        yield [
            (
                (first + at) * STEP_US,
                0x100 + (first + at) % MESSAGES,
                bytes(data[8 * at : 8 * at + 8]),
            )
            for at in range(CHUNK)
        ]


def candump(frames: list[Frame]) -> bytes:
    lines = (f"({1.7e9 + us / 1e6:.6f}) can0 {id:03X}#{data.hex()}\n" for us, id, data in frames)
    return "".join(lines).encode()


def asc(frames: list[Frame]) -> bytes:
    lines = (f"{us / 1e6:11.6f} 1  {id:<15X} Rx   d 8 {data.hex(' ')}\n" for us, id, data in frames)
    return "".join(lines).encode()


def blf(frames: list[Frame]) -> bytes:
    heading = struct.pack("<4sHHLLLHH", b"LOBJ", 32, 1, 48, 1, 2, 0, 0)
    pack = struct.Struct("<24sQHBBL8s").pack
    plain = b"".join(pack(heading, 1000 * us, 1, 0, 8, id, data) for us, id, data in frames)
    packed = zlib.compress(plain, 1)
    start = struct.pack("<4sHHLLH6xL4x", b"LOBJ", 16, 1, 32 + len(packed), 10, 2, len(plain))
    return start + packed + bytes(len(packed) % 4)


FORMATS = {
    "log": (b"", candump),
    "asc": (b"base hex  timestamps absolute\nno internal events logged\n", asc),
    "blf": (struct.pack("<4sL136x", b"LOGG", 144), blf),
}


def theirs(log: Path, dbc: Path) -> tuple[float, float]:
    """The time, and the sum of the signals' peaks."""
    start_s = time.process_time()
    described = cantools.database.load_file(dbc)
    messages = {each.frame_id: each for each in described.messages[:3]}
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in MAPPED}
    for frame in can.LogReader(log):
        if message := messages.get(frame.arbitration_id):
            for name, value in message.decode(frame.data).items():
                samples[name].append((frame.timestamp, value))
    took_s = time.process_time() - start_s
    return took_s, sum(max(abs(value) for _, value in each) for each in samples.values())


def ours(words: list[str | Path]) -> tuple[float, float, str]:
    """The same, and the peak of memory."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    peaks, memory = subprocess.check_output(words, text=True).splitlines()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    took_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return took_s, float(peaks), memory


def main() -> None:
    executable, *chosen = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        dbc = Path(folder, "bus.dbc")
        dbc.write_text(database())
        for extension in chosen or FORMATS:
            header, encode = FORMATS[extension]
            log = Path(folder, f"bus.{extension}")
            with log.open("wb") as file:
                file.write(header)
                file.writelines(map(encode, chunks()))
            ours_s, our_peaks, memory = ours([executable, log, dbc, *MAPPED])
            *_, least_memory = ours([executable, log, dbc, MAPPED[0]])
            theirs_s, their_peaks = theirs(log, dbc)
            assert math.isclose(our_peaks, their_peaks)
            print(
                f"{extension} {log.stat().st_size / 1e6:.0f} MB: {ours_s:.2f} s, python-can"
                f" {theirs_s:.1f} s, {theirs_s / ours_s:.0f}x; {memory}, {least_memory} for one signal",
                flush=True,
            )
            log.unlink()


if __name__ == "__main__":
    main()

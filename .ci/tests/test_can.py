"""We decode CAN logs as cantools and python-can do."""

import random
import struct

import can
import cantools
import numpy as np
import pytest
from asammdf import MDF

STEP_S = 0.005
FD_LENGTHS = [12, 16, 20, 24, 32, 48, 64]
FRAMES_OF_EACH = 40


def random_signal(dice, name, role, free):
    """A line, and its kind of float. It takes its bits from those `free`, as cantools needs."""
    while True:
        kind, order = dice.choice([0, 0, 1, 2]), dice.choice("01")
        count = [dice.randint(1, dice.choice([8, 16, 64])), 32, 64][kind]
        first = dice.randrange(512)
        bits = [at if order == "1" else at ^ 7 for at in range(first, first + count)]
        if free.issuperset(bits):
            break
    free.difference_update(bits)
    factor = dice.choice([1, 0.01, -0.5, 3, 1e-5])
    scaling = "1,0" if kind else f"{factor},{dice.choice([0, -67.67, 40])}"
    line = f'{name} {role} : {bits[0]}|{count}@{order}{dice.choice("+-")} ({scaling}) [0|0] ""'
    return f" SG_ {line} X", kind


def random_dbc(dice, has_fd):
    lines, later = ['VERSION ""', "NS_ :", "\tVAL_", "BS_:", "BU_: X"], []
    # The same numbers serve as standard and as extended ids.
    numbers = dice.sample(range(0x800), 4)
    ids = numbers + [1 << 31 | each for each in [*numbers[:2], dice.getrandbits(29)]]
    for index, frame_id in enumerate(ids):
        is_fd = has_fd and index % 2
        size = dice.choice(FD_LENGTHS) if is_fd else dice.choice([2, 5, 8, 8, 8])
        lines.append(f"BO_ {frame_id} M{index}: {size} X")
        roles, free = [""] * 5, set(range(8 * (index % 3 > 0), 8 * size))
        if index % 3 == 1:
            lines.append(' SG_ Page M : 0|1@1+ (1,0) [0|0] "" X')
            roles = ["", "m0", "m0", "m1", "m1"]
        elif index % 3 == 2:
            lines.append(' SG_ Page M : 7|1@0+ (1,0) [0|0] "" X')
            lines.append(' SG_ Row m1M : 1|2@1+ (1,0) [0|0] "" X')
            roles = ["", "m0", "m0", "m1"]
            selections = ["Row Page 1-1", "S1 Page 0-0", "S2 Row 0-0, 2-3", "S3 Row 1-2"]
            later += [f"SG_MUL_VAL_ {frame_id} {each};" for each in selections]
        for number, role in enumerate(roles):
            # Each leaves a bit for the others.
            spare = set(sorted(free)[: len(roles) - number - 1])
            free -= spare
            line, kind = random_signal(dice, f"S{number}", role, free)
            free |= spare
            lines.append(line)
            later += [f"SIG_VALTYPE_ {frame_id} S{number} : {kind};"] * (kind > 0)
    return "\n".join(lines + later) + "\n"


def decode(message, data):
    return message.decode(data, decode_choices=False)


def random_frames(dice, database):
    """Each message on two buses at every tick, among frames that hold no signals."""
    for tick in range(FRAMES_OF_EACH):
        common = {"timestamp": 1_700_000_000 + tick * STEP_S}
        for message in database.messages:
            known = {"arbitration_id": message.frame_id, **common}
            known["is_extended_id"] = message.is_extended_frame
            for channel in range(2):
                data = dice.randbytes(message.length)
                while any(not abs(value) < 1e90 for value in decode(message, data).values()):
                    data = dice.randbytes(message.length)
                yield can.Message(data=data, is_fd=len(data) > 8, channel=channel, **known)
            yield can.Message(is_remote_frame=True, dlc=8, channel=0, **known)
        yield can.Message(is_error_frame=True, channel=0, **common)


def theirs(path, database, bus_of=lambda frame: ""):
    """The times and values of each column, from the file as python-can reads it."""
    known = {(each.frame_id, each.is_extended_frame): each for each in database.messages}
    columns = {}
    for frame in can.LogReader(path):
        message = known.get((frame.arbitration_id, frame.is_extended_id))
        if message and not (frame.is_remote_frame or frame.is_error_frame):
            for name, value in decode(message, frame.data).items():
                column = f"{message.name}.{name}{bus_of(frame)}"
                columns.setdefault(column, []).append((frame.timestamp, value))
    return {column: np.array(rows, dtype=float).T for column, rows in columns.items()}


# What each file calls the bus that python-can reads as this channel.
BUSES = {
    "log": lambda frame: f"@{frame.channel}",
    "asc": lambda frame: f"@{frame.channel + 1}",
    "blf": lambda frame: f"@{frame.channel + 1}",
    "trc": lambda frame: f"@{frame.channel}",
    "mf4": lambda frame: f"@{frame.channel}",
}


def write_trc(path, frames):
    """python-can writes no CAN FD in this format, but reads it."""
    lines = [";$FILEVERSION=2.1", ";$STARTTIME=45000", ";$COLUMNS=N,O,T,B,I,d,R,L,D"]
    for number, frame in enumerate(each for each in frames if not each.is_error_frame):
        kind = "RR" if frame.is_remote_frame else "FB" if frame.is_fd else "DT"
        frame_id = f"{frame.arbitration_id:0{8 if frame.is_extended_id else 4}X}"
        offset_ms, code = (frame.timestamp - frames[0].timestamp) * 1e3, can.util.len2dlc(frame.dlc)
        parts = [number, f"{offset_ms:.3f}", kind, frame.channel + 1, frame_id, "Rx", "-", code]
        lines.append(" ".join(map(str, parts)) + " " + frame.data.hex(" ").upper())
    path.write_text("\r\n".join(lines) + "\r\n")


def write(path, frames, **options):
    if path.suffix == ".trc":
        return write_trc(path, frames)
    with can.Logger(path, **options) as logger:
        for frame in frames:
            logger(frame)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("extension", BUSES)
def test_random_databases_and_frames(bench, extension, seed):
    dice = random.Random(f"{extension} {seed}")
    text = random_dbc(dice, has_fd=seed > 0)
    (bench.folder / "bus.dbc").write_text(text)
    database = cantools.database.load_string(text, "dbc", strict=False)
    path = bench.folder / f"log.{extension}"
    # Small containers split many frames.
    options = {"max_container_size": 1001, "compression_level": seed} if extension == "blf" else {}
    write(path, list(random_frames(dice, database)), **options)
    expected = theirs(path, database, BUSES[extension])
    assert len(expected) > 60
    bench.assert_lists(path, expected, "--dbc", "bus.dbc")
    bench.assert_reads(path, expected, "--dbc", "bus.dbc")


@pytest.fixture(scope="module")
def rav4(reference):
    dbc = reference / "can/toyota_new_mc_pt.dbc"
    database = cantools.database.load_file(dbc, strict=False)
    return dbc, database, theirs(reference / "can/rav4.log", database)


@pytest.mark.parametrize("name", ["rav4.log", "rav4.blf"])
def test_the_rav4_log_replays_quietly_on_a_drafted_map(bench, reference, rav4, name):
    (dbc, _, expected), path = rav4, reference / "can" / name
    bench.assert_lists(path, expected, "--dbc", dbc)
    draft = (bench.out / "inspect/map.toml").read_text().splitlines()
    doubts = [line.split()[0] for line in draft if "UNCONFIRMED:" in line]
    assert doubts == ["master_pressure_bar"]
    checks = [
        "--set=check.quiet={ metric = 'intervention_s', max = 0 }",
        "--set=check.lamp={ signal = 'controller.warning_lamp', max = 0 }",
    ]
    bench("replay", path, "--map", bench.out / "inspect/map.toml", *checks)
    assert bench.metrics()["intervention_s"] == 0

    # The data set's own table has the signals in the bench's axes and units.
    table = np.genfromtxt(reference / "logs/comma2k19_rav4_can_83hz.csv", delimiter=",", names=True)
    trace = bench.trace("rav4")
    for ours, column in [
        ("wheel_speed_rl_mps", "wheel_rl_mps"),
        ("yaw_rate_degps", "yaw_rate_can_degps"),
        ("ax_mps2", "ax_can_mps2"),
        ("ay_mps2", "ay_can_mps2"),
        ("steering_wheel_deg", "steering_wheel_deg"),
    ]:
        found = np.interp(table["t_s"], trace["time_s"], trace[ours])
        # The table adds tenths of a degree to the steering's steps of 1.5 degrees.
        assert np.polyfit(table[column], found, 1)[0] == pytest.approx(1, abs=0.2), ours


def test_every_sample_of_the_rav4_log(bench, reference, rav4):
    """Frames of one id come as little as 1 ms apart, so each gets a tick of its own."""
    (dbc, _, expected), lines, counts = rav4, [], {}
    for line in (reference / "can/rav4.log").read_text().splitlines():
        _, bus, frame, _ = line.split()
        tick = counts[frame[:3]] = counts.get(frame[:3], -1) + 1
        lines.append(f"({tick * STEP_S:.6f}) {bus} {frame}\n")
    path = bench.folder / "log.log"
    path.write_text("".join(lines))
    ticked = {
        column: (STEP_S * np.arange(len(values)), values)
        for column, (_, values) in expected.items()
    }
    bench.assert_reads(path, ticked, "--dbc", dbc)


def test_a_canedge_file_holds_the_frames_that_asammdf_finds(bench, reference):
    path = reference / "mdf/css_canedge_unfinalised.MF4"
    with MDF(path) as mdf:
        frames = mdf.get("CAN_DataFrame")
    ids, data = (frames.samples[f"CAN_DataFrame.{name}"] for name in ["ID", "DataBytes"])
    lines, expected = [], {}
    for frame_id in set(ids):
        lines.append(f"BO_ {frame_id} M{frame_id}: 8 X")
        words = np.array([struct.unpack("<2I", bytes(each)) for each in data[ids == frame_id]])
        for half in range(2):
            lines.append(f' SG_ S{half} : {32 * half}|32@1+ (1,0) [0|0] "" X')
            expected[f"M{frame_id}.S{half}"] = frames.timestamps[ids == frame_id], words[:, half]
    (bench.folder / "bus.dbc").write_text("\n".join(lines))
    assert sum(len(times) for times, _ in expected.values()) == 2 * 2010
    bench.assert_lists(path, expected, "--dbc", "bus.dbc")
    bench.assert_reads(path, expected, "--dbc", "bus.dbc")

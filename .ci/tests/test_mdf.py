"""asammdf reads our MDF4, and we read what it writes."""

import numpy as np
import pytest
from asammdf import MDF, Signal
from conftest import SENSORS

START_S = 12.0
# Each channel's signal, and the factor from its unit to the signal's.
MAP = {
    "Speed": ("v_mps", 1 / 3.6),
    "YawRate": ("turn_degps", 180 / np.pi),
    "Pressure": ("line_bar", 0.01),
    "LatAcc": ("side_mps2", 9.80665),
    "Rational": ("rational_m", 1),
    "Formula": ("formula_m", 1),
    "Curve": ("curve_m", 1),
    "Steps": ("steps_m", 1),
    "Bands": ("bands_m", 1),
    "Half": ("half_m", 1e-3),
    "Wide": ("wide_m", 1),
}


def test_asammdf_reads_our_trace(bench):
    bench(
        "run", "abs/in-gear-snow-50", "--trace", "mf4", "--controller", "none", code=1
    )
    trace = bench.trace("abs/in-gear-snow-50")
    with MDF(bench.out / "abs/in-gear-snow-50/trace.mf4") as mdf:
        assert [channel.name for channel in mdf.groups[0].channels] == list(trace)
        for name, values in trace.items():
            signal = mdf.get(name)
            assert signal.samples.tobytes() == values.tobytes(), name
            assert signal.timestamps.tobytes() == trace["time_s"].tobytes()
        units = {
            "time_s": "s",
            "vx_mps": "m/s",
            "ax_mps2": "m/s²",
            "sensor.yaw_rate_degps": "°/s",
            "pressure_fl_bar": "bar",
            "drive_torque_fl_nm": "N·m",
            "sensor.time_us": "µs",
            "slip_fl": "",
        }
        assert {name: mdf.get(name).unit for name in units} == units


def groups(seconds):
    """Three rates, of which one jitters and one starts late."""
    random = np.random.default_rng(1)
    fast = START_S + np.arange(seconds * 1000 + 1) / 1000
    slow = START_S + np.arange(1, seconds * 50) / 50
    uneven = np.round(
        fast[::10][1:-1] + random.uniform(-0.002, 0.002, seconds * 100 - 1), 6
    )

    def signal(name, times, kind, span, unit="m", **more):
        return Signal(
            random.uniform(*span, len(times)).astype(kind), times, unit, name, **more
        )

    lost = np.arange(len(fast)) % 7 == 3
    points = {
        "raw_0": 10,
        "phys_0": -1,
        "raw_1": 51,
        "phys_1": 4,
        "raw_2": 90,
        "phys_2": 5,
    }
    rational = {f"P{at}": value for at, value in enumerate([1, -2, 3, 0.5, 0, 7], 1)}
    bands = {
        "lower_0": 0,
        "upper_0": 20,
        "phys_0": 1,
        "lower_1": 30,
        "upper_1": 60,
        "phys_1": 2,
    }
    states = {
        "val_0": 0,
        "text_0": "off",
        "val_1": 1,
        "text_1": "on",
        "val_2": 2,
        "text_2": "fault",
    }
    return [
        [
            signal(
                "Speed",
                fast,
                "<u2",
                (0, 20000),
                "km/h",
                conversion={"a": 0.01, "b": -5},
            ),
            signal("YawRate", fast, ">f4", (-1, 1), "rad/s", invalidation_bits=lost),
            signal("Wide", fast, "<i8", (-1e15, 1e15)),
        ],
        [
            signal("Pressure", uneven, ">i2", (-300, 18000), "kPa"),
            signal("LatAcc", uneven, "<f8", (-1, 1), "g"),
            signal("Half", uneven, "<f2", (-100, 100), "mm"),
        ],
        [
            signal(
                "Formula",
                slow,
                "<f8",
                (1, 9),
                conversion={"formula": "3 - X / 4 * sqrt(X)"},
            ),
            signal("Rational", slow, "i1", (-100, 100), conversion=rational),
            signal(
                "Curve",
                slow,
                "u1",
                (0, 100),
                conversion={**points, "interpolation": True},
            ),
            signal("Steps", slow, "u1", (0, 100), conversion=points),
            signal("Bands", slow, "<f4", (0, 100), conversion={**bands, "default": 9}),
            signal("State", slow, "u1", (0, 3), "", conversion=states),
            Signal(
                np.array([b"note"] * len(slow)), slow, name="Remark", encoding="utf-8"
            ),
        ],
    ]


def write_map(bench, columns):
    lines = "".join(f'{name} = "{column}"\n' for name, column in columns.items())
    constants = "".join(f"{name} = 0\n" for name in SENSORS)
    (bench.folder / "map.toml").write_text("[signals]\n" + constants + lines)


def replay(bench, code=0):
    return bench(
        "replay", "log.mf4", "--map", "map.toml", "--allow-unchecked", code=code
    )


# asammdf writes lists of blocks with Deflate only, whatever it is asked for.
IN_LISTS = [("4.00", 0), ("4.10", 0), ("4.10", 1), ("4.11", 2), ("4.20", 2)]
IN_ONE_BLOCK = [("4.30", compression) for compression in range(7)]


@pytest.mark.parametrize(("version", "compression"), IN_LISTS + IN_ONE_BLOCK)
def test_we_read_mixed_rates_and_each_compression(bench, version, compression):
    with MDF(version=version) as mdf:
        if (version, compression) in IN_LISTS:
            mdf.configure(write_fragment_size=20_000)
        for signals in groups(10):
            mdf.append(signals, common_timebase=True)
        mdf.save(bench.folder / "log.mf4", compression=compression)
    zipped = (bench.folder / "log.mf4").read_bytes().split(b"##DZ")[1:]
    methods = {block[22] for block in zipped if block[20:22] == b"DT"}
    assert methods == ({compression - 1} if compression else set())
    write_map(
        bench, {"state": "State"} | {name: column for column, (name, _) in MAP.items()}
    )
    replay(bench)

    trace = bench.trace("log")
    times = START_S + trace["time_s"]
    assert len(times) == 2001
    with MDF(bench.folder / "log.mf4") as mdf:
        for column, (name, factor) in MAP.items():
            theirs = mdf.get(column).validate()
            expected = np.interp(
                times, theirs.timestamps, theirs.samples.astype(float) * factor
            )
            scale = np.abs(expected).max()
            np.testing.assert_allclose(
                trace[name], expected, atol=1e-9 * scale, err_msg=name
            )
        state = mdf.get("State", raw=True)
        held = np.searchsorted(state.timestamps, times + 1e-9) - 1
        assert np.array_equal(trace["state"], state.samples[np.maximum(held, 0)])


def test_channels_of_one_name_are_told_apart(bench):
    with MDF() as mdf:
        for bus, speed in [("Chassis", 36.0), ("Body", 72.0)]:
            signal = Signal(np.full(101, speed), np.arange(101) / 100, "km/h", "Speed")
            mdf.append([signal], acq_name=bus)
        mdf.save(bench.folder / "log.mf4")
    write_map(bench, {"v_mps": "Speed"})
    assert "`Speed@0` (Chassis) or `Speed@1` (Body)" in replay(bench, code=2)
    write_map(bench, {"first_mps": "Speed@0", "second_mps": "speed@Body"})
    replay(bench)
    trace = bench.trace("log")
    assert [trace["first_mps"][5], trace["second_mps"][5]] == pytest.approx([10, 20])


def with_exact_ranges(raw, samples):
    """asammdf rounds the ends of a range down, so that one up to 40.2 would leave out 40.1."""
    table = raw.conversion
    for at in range(table.val_param_nr // 2 if hasattr(table, "upper_0") else 0):
        upper = table[f"upper_{at}"]
        lost = (raw.samples >= np.floor(upper)) & (raw.samples < upper)
        if lost.any():
            samples[lost] = table.referenced_blocks[f"text_{at}"].convert(raw.samples[lost])
    return samples


def channels(path):
    """The times and the numbers of each channel, and of each element of an array."""
    found = {}
    with MDF(path) as mdf:
        for group, index in sorted({at for places in mdf.channels_db.values() for at in places}):
            name = mdf.groups[group].channels[index].name
            # asammdf's own elements of an array lie in the wrong place unless it is square.
            if "[" in name or mdf.masters_db[group] == index:
                continue
            signal = mdf.get(group=group, index=index)
            samples = signal.samples[name] if signal.samples.dtype.names else signal.samples
            samples = with_exact_ranges(mdf.get(group=group, index=index, raw=True), samples)
            for place in np.ndindex(samples.shape[1:]):
                values = samples[:, *place].astype(float)
                kept = np.isfinite(values)
                column = name + "".join(f"[{at}]" for at in place)
                found[column] = signal.timestamps[kept], values[kept]
    return found


@pytest.mark.parametrize(
    "name",
    [
        "NI_RealTypes.mdf",
        "Vector_AlgebraicConversionRational.mf4",
        "Vector_MeasurementArrays.mf4",
        "Vector_PartialConversionValueRange2TextRational.mf4",
    ],
)
def test_other_tools_files_have_the_values_that_asammdf_finds(bench, reference, name):
    path = reference / "mdf" / name
    expected = channels(path)
    bench.assert_lists(path, expected)
    # Time 0 is the first record, whether or not its value is a number.
    with MDF(path) as mdf:
        start_s = min(mdf.get_master(group)[0] for group in range(len(mdf.groups)))
    bench.assert_reads(path, expected, start_s=start_s)


@pytest.mark.parametrize("version", ["2.14", "3.00", "3.30"])
def test_we_read_mdf_3(bench, version):
    left_out = ["Half", "State", "Remark", "Bands"]
    with MDF(version=version) as mdf:
        for signals in groups(2):
            kept = [signal for signal in signals if signal.name not in left_out]
            mdf.append(kept, common_timebase=True)
        path = mdf.save(bench.folder / "log.mdf")
    expected = channels(path)
    assert len(expected) == 9
    bench.assert_lists(path, expected)
    bench.assert_reads(path, expected)

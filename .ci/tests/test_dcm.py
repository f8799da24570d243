"""DCM files against dcmReader, which reads ours and writes one for us."""

import random
import subprocess
import tomllib
from pathlib import Path

import pytest
from dcmReader.dcm_reader import DcmReader

HARNESS = Path(__file__).parents[2] / "harness"
EXPORT = ("export-calibration", "--controller", "./tables.so", "--calibration")


def drawn(seed):
    draw = random.Random(seed)

    def numbers(count, most=1.0):
        return [draw.uniform(0, most) * draw.choice([1, 1e-7]) for _ in range(count)]

    return {
        "at_mps": -draw.uniform(0, 100),
        "at_kn": draw.uniform(0, 100),
        "weights": numbers(3, 100),
        "grid": [numbers(2), numbers(2)],
        "slip": {"x": sorted(numbers(3, 50)), "values": numbers(3)},
        "gain": {
            "x": sorted(numbers(3, 50)),
            "y": sorted(numbers(2, 9)),
            "values": [numbers(3, 1000), numbers(3, 1000)],
        },
    }


def as_toml(values, prefix=""):
    return "".join(
        as_toml(value, f"{name}.") if isinstance(value, dict) else f"{prefix}{name} = {value}\n"
        for name, value in values.items()
    )


def values_in(reader):
    found = {each.name: each.value for each in reader.get_parameters()}
    for block in reader.get_block_parameters():
        found[block.name] = block.values if block.y_dimension > 1 else block.values[0]
    for curve in reader.get_characteristic_lines():
        found[curve.name] = {"x": list(curve.values), "values": list(curve.values.values())}
    for each in reader.get_characteristic_maps():
        rows = list(each.values.values())
        values = [list(row.values()) for row in rows]
        found[each.name] = {"x": list(rows[0]), "y": list(each.values), "values": values}
    return found


@pytest.mark.parametrize("seed", range(3))
def test_every_number_goes_to_dcmreader_and_back_to_the_bit(bench, seed, caplog):
    source, values = HARNESS / "tests/support/tables.c", drawn(seed)
    build = ["cc", "-shared", "-fPIC", f"-I{HARNESS}/interface", source, "-o", "tables.so"]
    subprocess.run(build, cwd=bench.folder, check=True)
    (bench.folder / "drawn.toml").write_text(as_toml(values))
    (bench.folder / "ours.dcm").write_text(bench(*EXPORT, "drawn.toml", "--format", "dcm"))

    reader = DcmReader()
    reader.read(bench.folder / "ours.dcm")
    assert values_in(reader) == values
    assert not caplog.records
    reader.write(str(bench.folder / "theirs.dcm"))
    assert tomllib.loads(bench(*EXPORT, "theirs.dcm")) == values

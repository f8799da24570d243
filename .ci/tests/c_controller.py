"""A controller behind brakebench.h, wired to an exported plant by the names of its variables."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

HEADER = Path(__file__).parents[2] / "harness/interface/brakebench.h"
PLACES = {"fl_rr": 0, "fr_rl": 1, "front": 0, "rear": 1}
PLACES |= {"fl": 0, "fr": 1, "rl": 2, "rr": 3}
FIELDS = {
    "isolation": "isolation_shut",
    "pump": "pump_on",
    "request_bar": "pressure_bar",
    "request_nm": "brake_torque_nm",
}


def structure(name):
    """One of the header's, with any pointer as an address."""
    text = re.sub(r"/\*.*?\*/", "", HEADER.read_text(), flags=re.DOTALL)
    body = re.search(r"\{([^{}]*)\} " + name + ";", text)[1]
    fields = []
    for kind, star, field, count in re.findall(
        r"(\w+) (\*?)(\w+)(?:\[(\d+)\])?;", body
    ):
        kind = getattr(ctypes, "c_void_p" if star else "c_" + kind.removesuffix("_t"))
        fields.append((field, kind * int(count) if count else kind))
    return type(name, (ctypes.Structure,), {"_fields_": fields})


Inputs, Outputs, Vehicle, Setup = (
    structure(f"brakebench_{name}")
    for name in ("inputs", "outputs", "vehicle", "setup")
)


def places(names, prefix, kind):
    """Each variable that has a field in `kind`, with the field and its element."""
    for name in names:
        if name.startswith(prefix):
            column = name.removeprefix(prefix)
            place = re.search(f"_({'|'.join(PLACES)})(?=_|$)", column)
            field = column.replace(place[0], "") if place else column
            field = FIELDS.get(field, field)
            if hasattr(kind, field):
                yield name, field, place and PLACES[place[1]]


def build(source, library):
    flags = ["-shared", "-fPIC", "-ffp-contract=off", f"-I{HEADER.parent}"]
    subprocess.run(["cc", *flags, source, "-o", library, "-lm"], check=True)
    return library


class Controller:
    def __init__(self, library, plant):
        self.library, self.code, self.starts = library, None, 0
        told = plant.read()
        self.vehicle = Vehicle(
            *(told[f"vehicle.{name}"] for name, _ in Vehicle._fields_)
        )
        flags = {name: told[f"setup.{name}"] for name in ("teeth", "abs_on", "esc_on")}
        self.setup = Setup(ctypes.addressof(self.vehicle), **flags)
        self.sensors = list(places(told, "sensor.", Inputs))
        self.commands = list(places(told, "controller.", Outputs))

    def power_on(self):
        """A copy has globals of its own."""
        self.starts += 1
        copy = shutil.copy(self.library, f"{self.library}.{id(self)}.{self.starts}")
        self.code = ctypes.CDLL(copy)
        self.code.brakebench_describe.restype = ctypes.POINTER(ctypes.c_size_t)
        # The words of brakebench_description that hold `parameters` and their count.
        address, count = self.code.brakebench_describe()[6:8]
        parameters = ctypes.cast(
            address, ctypes.POINTER(structure("brakebench_parameter"))
        )
        initial = [parameters[index].initial for index in range(count)]
        self.calibration = (ctypes.c_double * count)(*initial)
        self.setup.calibration = ctypes.addressof(self.calibration)
        assert not self.code.brakebench_init(ctypes.byref(self.setup))

    def answer(self, row):
        if not row.get("truth.ignition", True):
            self.code = None
            return {}
        if row.get("sensor.tick_skipped"):
            return {}
        if self.code is None:
            self.power_on()
        inputs = Inputs()
        for name, field, element in self.sensors:
            # FMI 2 gives the counters as reals.
            if element is None:
                setattr(inputs, field, type(getattr(inputs, field))(row[name]))
            else:
                array = getattr(inputs, field)
                array[element] = type(array[element])(row[name])
        outputs = Outputs(
            inlet=(1.0,) * 4,
            pressure_bar=(inputs.master_pressure_bar,) * 4,
            brake_torque_nm=inputs.brake_request_nm,
            plunger_request_bar=inputs.master_pressure_bar,
        )
        signals = (ctypes.c_double * 100)()
        self.code.brakebench_step(ctypes.byref(inputs), ctypes.byref(outputs), signals)
        return {
            name: getattr(outputs, field) if at is None else getattr(outputs, field)[at]
            for name, field, at in self.commands
        }

"""What a controller in Python is made from. The names are those of `brakebench.h`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from math import inf
from types import MappingProxyType
from typing import ClassVar, NamedTuple

from ._core import Inputs, Outputs, Table, Vehicle


class Parameter(NamedTuple):
    """A value that a calibration may set. End its name in its unit."""

    initial: float
    min: float = -inf
    max: float = inf
    description: str = ""


class Setup(NamedTuple):
    """What a controller is told at power-on."""

    vehicle: Vehicle
    calibration: dict[str, float]
    """A value for each of `Controller.parameters`."""
    nvm: bytearray
    """Zero when a run starts. What is written here survives ignition cycles."""
    teeth: int
    abs_on: bool
    esc_on: bool
    tables: Mapping[str, Table] = MappingProxyType({})
    """Each of `Controller.tables`, as calibrated."""


class Controller(ABC):
    """The base of your controller. Each power-on makes a new instance."""

    name: ClassVar[str | None] = None
    """For reports, if not the name of the class."""
    period_us: ClassVar[int] = 5000
    """A multiple of 50, up to 100000."""
    functions: ClassVar[Sequence[str]] = (
        "abs",
        "esc",
        "traction",
        "fault-monitoring",
        "torque-vectoring",
    )
    """A scenario that needs another one is not applicable."""
    commands: ClassVar[str] = "valves"
    """Or "pressures" or "torques", which the bench turns into what the car's brakes take."""
    parameters: ClassVar[Mapping[str, Parameter]] = {}
    tables: ClassVar[Mapping[str, Table]] = {}
    """Arrays, curves and maps that a calibration may set."""
    signals: ClassVar[Sequence[str]] = ()
    """Attributes to record after each step, as `controller.NAME`."""
    nvm_size: ClassVar[int] = 0

    def __init__(self, setup: Setup) -> None:
        """Power-on; the car may be moving."""
        self.setup = setup

    @abstractmethod
    def step(self, inputs: Inputs, outputs: Outputs) -> None:
        """Runs one period. `outputs` is that of an ordinary brake, so set only what differs."""

    def shutdown(self) -> None:
        """The ignition goes off during a run: the last chance to write `Setup.nvm`."""

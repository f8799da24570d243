"""A software-in-the-loop test bench for ABS and ESC controllers."""

# Workers import this package and are forked for each run, so pandas is imported only where used.
from ._by_hand import Outcome, Plant, Rig
from ._commands import accept, calibrate, command, compare, merge, run, sweep
from ._controller import Controller, Parameter, Setup
from ._core import VERSION, Inputs, Outputs, Table, Vehicle
from ._errors import Error, InputError, RunError
from ._results import Result, Results

__version__ = VERSION
__all__ = [
    "Controller",
    "Error",
    "InputError",
    "Inputs",
    "Outcome",
    "Outputs",
    "Parameter",
    "Plant",
    "Result",
    "Results",
    "Rig",
    "RunError",
    "Setup",
    "Table",
    "Vehicle",
    "accept",
    "calibrate",
    "command",
    "compare",
    "merge",
    "run",
    "sweep",
]

"""The car, stepped by your own loop. Each object belongs to the thread that made it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self, Unpack

from . import _core
from ._errors import InputError
from ._options import ScenarioOptions, StrPath, fields

if TYPE_CHECKING:
    import pandas as pd


def _fields(options: ScenarioOptions) -> dict[str, object]:
    if "calibration" in options:
        raise InputError("`calibration` is for a controller, and a car stepped by hand has none")
    return fields(options)


class Plant(_core.Plant):
    """The car and road of a scenario, with no driver, sensors, faults or dead time."""

    def __new__(cls, target: StrPath, **options: Unpack[ScenarioOptions]) -> Self:
        return super().__new__(cls, os.fspath(target), _fields(options))


class Rig(_core.Rig):
    """A whole run, in which you take the controller's place until there is an `outcome`."""

    def __new__(
        cls,
        target: StrPath,
        *,
        period_us: int = 5000,
        commands: str = "valves",
        **options: Unpack[ScenarioOptions],
    ) -> Self:
        return super().__new__(cls, os.fspath(target), _fields(options), period_us, commands)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What came of a run that was stepped by hand."""

    verdict: str
    complaints: list[str]
    """Everything that keeps it from passing."""
    metrics: dict[str, float]
    trace_hash: str
    trace: pd.DataFrame = field(repr=False)


def _outcome(
    verdict: str,
    complaints: list[str],
    metrics: dict[str, float],
    trace_hash: str,
    columns: list[str],
    values: bytes,
) -> Outcome:
    import numpy as np
    import pandas as pd

    rows = np.frombuffer(values).reshape(-1, len(columns))
    return Outcome(
        verdict, complaints, metrics, trace_hash, pd.DataFrame(rows, columns=columns, copy=True)
    )

"""A results folder, held in memory so that a later command cannot change it."""

from __future__ import annotations

import base64
import html
import io
import json
import tomllib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

_REPORTS_SHOWN = 6
"""A report is some 100 kB of notebook."""


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _frame(csv: bytes, **options: Any) -> pd.DataFrame:
    import pandas as pd

    # Earlier versions lose the last bit unless asked, and later ones object to being asked.
    if [int(part) for part in pd.__version__.split(".")[:2]] < [3, 1]:
        options["float_precision"] = "round_trip"
    frame: pd.DataFrame = pd.read_csv(io.BytesIO(csv), **options)
    return frame


class Result:
    """What came of one scenario. A notebook shows its report."""

    def __init__(self, folder: Path, summary: dict[str, Any]) -> None:
        self.summary = summary
        """Its entry in `summary.json`."""
        self.id: str = summary["id"]
        variant = summary.get("variant", {})
        self.scenario_id: str = variant.get("scenario", self.id)
        """The id that all variants of its scenario share."""
        self.variant: dict[str, str] = variant.get("values", {})
        """The name of its value for each key of the matrix."""
        self.verdict: str = summary["verdict"]
        self.cause: str | None = summary["cause"]
        self.metrics: dict[str, float] = summary["metrics"]
        self.trace_hash: str = summary["trace_hash"]
        self.svg = (_read(folder / self.id / "report.svg") or b"").decode()
        """The report."""
        self.scenario = (_read(folder / self.id / "scenario.toml") or b"").decode()
        """The resolved scenario, as TOML."""
        self._trace_csv = _read(folder / self.id / "trace.csv")

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @cached_property
    def trace(self) -> pd.DataFrame:
        """A row for each tick, with the bits that were simulated."""
        if self._trace_csv is None:
            raise LookupError(f"`{self.id}` has no trace")
        return _frame(self._trace_csv, dtype=float)

    @cached_property
    def checks(self) -> pd.DataFrame:
        """A row for each check."""
        import pandas as pd

        return pd.DataFrame(self.summary["checks"])

    def __getitem__(self, signal: str) -> NDArray[np.float64]:
        """One column of the trace."""
        return self.trace[signal].to_numpy()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Result {self.id}: {self.verdict}>"

    def _repr_svg_(self) -> str | None:
        return self.svg or None


class Results:
    """What came of a command: a `Result` for each scenario, by id or position.

    It is true only if the command passed, as it does if only known failures remain.
    A sweep's own result is followed by its worst runs', and a calibration's by its scenarios'.
    """

    def __init__(self, folder: Path, exit_code: int, text: str) -> None:
        self.exit_code = exit_code
        self.text = text
        """What the command line prints."""
        # Some commands, such as `fit`, judge no scenario.
        summary = json.loads(_read(folder / "summary.json") or '{"scenarios": []}')
        self._by_id = {each["id"]: Result(folder, each) for each in summary["scenarios"]}
        self.excluded: list[str] = summary.get("excluded", [])
        """The ids of the targets that were excluded or not selected."""
        self.requirements: dict[str, str] = {
            each["id"]: each["status"] for each in summary.get("requirements", [])
        }
        """The status of each requirement that the project lists."""
        self._runs_csv = _read(folder / "runs.csv")
        # An earlier calibration's file stays in the folder if it is this command's input.
        self._trials_csv = _read(folder / "trials.csv")
        self._calibration_toml = self._trials_csv and _read(folder / "calibration.toml")

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each scenario, with its verdict, its values of the matrix and its metrics."""
        import pandas as pd

        names = ("id", "verdict", "cause", "trace_hash")
        rows = [
            {**each.variant, **{name: each.summary[name] for name in names}, **each.metrics}
            for each in self
        ]
        return pd.DataFrame(rows, columns=None if rows else names).set_index("id")

    def grid(self, column: str = "verdict") -> pd.DataFrame:
        """One `column` of `table`, with a row for each scenario and a column for each variant."""
        import pandas as pd

        keys = list(dict.fromkeys(key for each in self for key in each.variant))
        if not keys:
            raise LookupError("only the results of a matrix have a grid")
        cells: dict[tuple[str, ...], dict[str, object]] = {}
        for each, value in zip(self, self.table[column], strict=True):
            variant = tuple(each.variant.get(key, "") for key in keys)
            cells.setdefault(variant, {})[each.scenario_id] = value
        scenarios = list(dict.fromkeys(each.scenario_id for each in self))
        return pd.DataFrame(cells, index=scenarios).rename_axis(columns=keys)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A sweep's `runs.csv`, indexed by the number of the run."""
        if self._runs_csv is None:
            raise LookupError("only a sweep has runs")
        return _frame(
            self._runs_csv,
            index_col="run",
            dtype={"trace_hash": str, "nearest": str},
            keep_default_na=False,
            na_values=[""],
        )

    @cached_property
    def calibration(self) -> dict[str, Any]:
        """The values that `calibrate` has found, for the keyword `calibration`."""
        if not self._calibration_toml:
            raise LookupError("only `calibrate` finds a calibration")
        return tomllib.loads(self._calibration_toml.decode())

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A calibration's `trials.csv`."""
        if self._trials_csv is None:
            raise LookupError("only a calibration has trials")
        return _frame(
            self._trials_csv,
            dtype={"scenario": str, "trace_hash": str},
            keep_default_na=False,
            na_values=[""],
        )

    def __getitem__(self, which: str | int) -> Result:
        return self._by_id[which] if isinstance(which, str) else list(self)[which]

    def __contains__(self, which: object) -> bool:
        return which in self._by_id

    def __iter__(self) -> Iterator[Result]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_html_(self) -> str:
        ranked = sorted(self, key=lambda each: each.verdict not in ("error", "fail"))
        parts = [f"<pre>{html.escape(repr(self))}</pre>"]
        for each in [each for each in ranked if each.svg][:_REPORTS_SHOWN]:
            # As an image, a report's ids and styles cannot meet those of the page.
            image = base64.b64encode(each.svg.encode()).decode()
            title = html.escape(f"{each.id}: {each.verdict}")
            state = ' open=""' if len(parts) == 1 else ""
            parts.append(
                f"<details{state}><summary>{title}</summary>"
                f'<img alt="{title}" src="data:image/svg+xml;base64,{image}"/></details>'
            )
        return f"<div>{''.join(parts)}</div>"

"""The bench's commands. `brakebench COMMAND --help` explains each option."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from ._errors import InputError, RunError
from ._options import (
    AcceptOptions,
    CalibrateOptions,
    CompareOptions,
    RunOptions,
    StrPath,
    SweepOptions,
)
from ._request import request
from ._results import Results

if TYPE_CHECKING:
    from distributed import Client


def command(verb: str, /, *targets: StrPath, **options: object) -> Results:
    """Any command that writes a results folder, such as `search`, `margin`, `judge` or `replay`.

    A failed check is a result. A run that cannot be completed raises `RunError`, except in a
    sweep, where it is a row.
    """
    if "row" in options:
        raise InputError("`--row` gives no results; use it on the command line")
    with request(verb, targets, options) as asked:
        results = asked.results()
    return results if verb in ("sweep", "merge") else _completed(results)


def _completed(results: Results) -> Results:
    causes = [f"{each.id}: {each.cause}" for each in results if each.verdict == "error"]
    if causes:
        more = f"\n{len(causes) - 1} more could not be completed." if causes[1:] else ""
        error = RunError(causes[0] + more)
        error.results = results
        raise error
    return results


def run(*targets: StrPath, **options: Unpack[RunOptions]) -> Results:
    """Runs files, folders, or built-in names and groups; with none, the standard suite."""
    return command("run", *targets, **options)


def compare(*targets: StrPath, **options: Unpack[CompareOptions]) -> Results:
    """Runs scenarios on two sides with the same noise."""
    return command("compare", *targets, **options)


def accept(*targets: StrPath, **options: Unpack[AcceptOptions]) -> Results:
    """Records a baseline for `run`, if everything passes or `known_failures` is true."""
    return command("accept", *targets, **options)


def merge(
    *folders: StrPath,
    out: StrPath | None = None,
    allow_unchecked: bool = False,
    trace: str | None = None,
) -> Results:
    """Joins the shards of a sweep."""
    return command("merge", *folders, out=out, allow_unchecked=allow_unchecked, trace=trace)


def sweep(
    target: StrPath,
    *,
    client: Client | None = None,
    shards: int | None = None,
    **options: Unpack[SweepOptions],
) -> Results:
    """Runs one scenario many times, here or in `shards` on the cluster of a Dask `client`.

    `vary` gives each key a list of values, a table such as `{"uniform": [0.1, 1.1]}`, or the
    command line's text, such as `"0.1..1.1"`.
    """
    if client is None:
        if shards is not None:
            raise InputError("`shards` needs a `client`")
        return command("sweep", target, **options)
    from . import _cluster

    with request("sweep", [target], options) as asked:
        return _cluster.sweep(asked, client, shards)


def calibrate(
    *targets: StrPath, client: Client | None = None, **options: Unpack[CalibrateOptions]
) -> Results:
    """Tunes calibration values, here or on the cluster of a Dask `client`.

    `tune` lists their names, or gives each name a range such as `(0.05, 0.3)`, or `None` for the
    declared one. The results have the new values as `calibration`.
    """
    if client is None:
        return command("calibrate", *targets, **options)
    from . import _cluster

    with request("calibrate", targets, options) as asked:
        return _completed(_cluster.calibrate(asked, client))

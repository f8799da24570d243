"""Keyword arguments, which are the fields of the bench's requests."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TypeAlias, TypedDict

from ._controller import Controller

StrPath: TypeAlias = str | os.PathLike[str]


class ScenarioOptions(TypedDict, total=False):
    """What is laid over every scenario."""

    set: Mapping[str, object] | None
    seed: int | None
    vehicle: StrPath | None
    tyre: StrPath | None


class Options(ScenarioOptions, total=False):
    """The options of every command that runs scenarios."""

    controller: StrPath | type[Controller] | None
    calibration: StrPath | Mapping[str, object] | None
    out: StrPath | None
    jobs: int | None
    trace: str | None


class SuiteOptions(Options, total=False):
    """The options of `run`, `compare`, `accept` and `calibrate`."""

    select: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    matrix: Mapping[str, Iterable[object]] | None
    no_matrix: bool


class RunOptions(SuiteOptions, total=False):
    seeds: int | None
    baseline: StrPath | None
    partial: bool
    realtime: bool
    max_missed_percent: float | None
    allow_unchecked: bool


class CompareOptions(SuiteOptions, total=False):
    against: StrPath | type[Controller] | None
    seeds: int | None


class AcceptOptions(SuiteOptions, total=False):
    baseline: StrPath
    seeds: int | None
    prune: bool
    known_failures: bool


class CalibrateOptions(SuiteOptions, total=False):
    tune: str | Sequence[str] | Mapping[str, tuple[float, float] | str | None] | None
    minimise: str | None
    maximise: str | None
    margin_percent: float | None
    runs: int | None
    seeds: int | None
    hold_out: str | Sequence[str] | None
    no_hold_out: bool
    allow_unchecked: bool


class SweepOptions(Options, total=False):
    vary: Mapping[str, object] | None
    runs: int | None
    sampling: str | None
    shard: str | None
    allow_unchecked: bool


def _toml(value: object) -> str:
    match value.tolist() if hasattr(value, "tolist") else value:
        case bool() as flag:
            return json.dumps(flag)
        case Integral() as number:
            return str(int(number))
        case Real() as number:
            return repr(float(number))
        case str() | os.PathLike() as text:
            return json.dumps(os.fspath(text), ensure_ascii=False)
        case Mapping() as table:
            return "{" + ", ".join(f"{_toml(key)} = {_toml(table[key])}" for key in table) + "}"
        # A set has another order in every process, and so would the runs.
        case Iterable() as items if not isinstance(items, (set, frozenset, bytes)):
            return "[" + ", ".join(map(_toml, items)) + "]"
    raise TypeError(f"a scenario cannot hold {value!r}")


def _spread(values: object) -> str:
    if isinstance(values, str):
        return values
    return _toml(values if isinstance(values, Mapping) else {"values": values})


def _levels(values: object) -> str:
    if isinstance(values, str):
        return values
    text = _toml(values)
    return text if text.startswith("[") else f"[{text}]"


def _tuned(name: str, ends: object) -> str:
    if ends is None:
        return name
    if isinstance(ends, Iterable) and not isinstance(ends, str):
        ends = "..".join(map(_toml, ends))
    return f"{name}={ends}"


_SPELLINGS: dict[str, Callable[[object], str]] = {
    "set": _toml,
    "vary": _spread,
    "matrix": _levels,
    "tolerance": str,
}
"""The options that take a dict, and how each writes its values."""


def _plain(value: object) -> object:
    match value:
        case os.PathLike():
            return os.fspath(value)
        case list() | tuple():
            return [_plain(each) for each in value]
    return value


def fields(options: Mapping[str, object]) -> dict[str, object]:
    """`options` with paths as text, and each dict as the `KEY=VALUE`s that it stands for.

    The request is the judge of every name and value.
    """
    made = {name: _plain(value) for name, value in options.items()}
    for name, spell in _SPELLINGS.items():
        if isinstance(table := made.get(name), Mapping):
            made[name] = [f"{key}={spell(table[key])}" for key in table]
    if isinstance(ranges := made.get("tune"), Mapping):
        made["tune"] = [_tuned(name, ranges[name]) for name in ranges]
    if isinstance(only := made.get("only"), str):
        made["only"] = only.split(",")
    if isinstance(values := made.get("calibration"), Mapping):
        given = made.get("set") or []
        more = [f"controller.calibration.{key}={_toml(values[key])}" for key in values]
        made["set"] = [*(given if isinstance(given, list) else [given]), *more]
        del made["calibration"]
    return made

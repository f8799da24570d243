"""Keyword arguments, as the command line's options."""

import json
import os
from collections.abc import Iterable, Mapping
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
    calibration: StrPath | Mapping[str, float] | None
    out: StrPath | None
    jobs: int | None
    trace: str | None


class RunOptions(Options, total=False):
    seeds: int | None
    baseline: StrPath | None
    partial: bool
    allow_unchecked: bool


class CompareOptions(Options, total=False):
    against: StrPath | type[Controller] | None
    seeds: int | None


class AcceptOptions(Options, total=False):
    baseline: StrPath
    seeds: int | None
    prune: bool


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


def _option(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    match value:
        case None | False:
            return []
        case True:
            return [flag]
        case Mapping() if name == "calibration":
            return _option("set", {f"controller.calibration.{key}": value[key] for key in value})
        case Mapping():
            spell = _spread if name == "vary" else _toml
            return [f"{flag}={key}={spell(value[key])}" for key in value]
        case list() | tuple():
            return [word for each in value for word in _option(name, each)]
        case os.PathLike():
            return [f"{flag}={os.fspath(value)}"]
    return [f"{flag}={value}"]


def words(verb: str, targets: Iterable[StrPath], options: Mapping[str, object]) -> list[str]:
    """The command line. It is the judge of every name and value."""
    given = [word for name, value in options.items() for word in _option(name, value)]
    names = [os.fspath(target) for target in targets]
    if any(name.startswith("-") for name in names):
        return [verb, *given, "--", *names]
    return [verb, *names, *given]

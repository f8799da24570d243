"""Work on a Dask cluster, which is sent all that it needs.

A sweep goes out in shards, which come back to be merged. A calibration stays here, and sends out
the runs of one generation at a time.
"""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile

from . import _core, _worker
from ._errors import InputError, RunError
from ._request import Request
from ._results import Results

_SHARDS_PER_THREAD = 4
"""So that a slow or lost worker delays little. Each shard costs five reports."""
_LEAST_THREADS = 4
"""For a cluster that is still starting, or that grows with its work."""
_MOST_SHARDS = 500
"""By default. A merge holds a file open for each."""
_PARTS_PER_THREAD = 2
"""Of a calibration's runs. Each part loads the controller anew."""
_WAIT_S = 0.1
"""Between two looks for Ctrl-C."""


@contextmanager
def _unpacked(version: str, controller_files: dict[str, bytes]) -> Iterator[str | None]:
    """On a worker, the controller's own file, unless it is built in."""
    if version != _core.VERSION:
        raise RunError(f"a worker has brakebench {_core.VERSION}, not {version}")
    with TemporaryDirectory(prefix="brakebench-") as folder:
        for name, content in controller_files.items():
            Path(folder, name).write_bytes(content)
        yield next((str(Path(folder, name)) for name in controller_files), None)


def _shared(client: Any, value: object) -> Any:
    # A task's result, unlike scattered data, is made again if its worker is lost.
    return client.submit(lambda: value, key=f"brakebench-job-{uuid4().hex}")


def _threads(client: Any) -> int:
    return max(int(sum(client.nthreads().values())), _LEAST_THREADS)


@dataclass(frozen=True)
class _Job:
    """All that a worker needs for any shard."""

    version: str
    target: str
    options: dict[str, object]
    parcel: str
    controller: str
    controller_files: dict[str, bytes]
    """By name, the controller itself first."""

    def run(self, shard: str) -> bytes:
        """The shard's results folder, as a ZIP file."""
        with (
            _unpacked(self.version, self.controller_files) as file,
            TemporaryDirectory(prefix="brakebench-") as folder,
        ):
            out, brought = Path(folder, "out"), {self.controller: file} if file else {}
            options = {**self.options, "shard": shard, "out": str(out)}
            _core.execute(
                "sweep", [self.target], options, controller_files=brought, parcel=self.parcel
            )
            packed = BytesIO()
            with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                for path in out.rglob("*"):
                    archive.write(path, path.relative_to(out))
            return packed.getvalue()


def _controller_files(asked: Request, name: str) -> dict[str, bytes]:
    path = Path(asked.packed.get(name, name))
    if path.suffix.lower() == _worker.SOURCE:
        # Packing brings its imports along, but runs its code: so in another process.
        source, path = path, asked.scratch / f"controller{_worker.PACKED}"
        program = "import sys, brakebench._worker as w; w.repack(*sys.argv[1:])"
        arguments = [sys.executable, "-P", "-c", program, str(source), str(path)]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise InputError(f"{source}: {done.stderr.strip()}")
    return {file.name: file.read_bytes() for file in _core.controller_files(str(path))}


def _gather(client: Any, job: _Job, missing: dict[str, Path]) -> None:
    from distributed import as_completed

    shared = _shared(client, job)
    futures = {client.submit(_Job.run, shared, shard, pure=False): shard for shard in missing}
    try:
        for future in as_completed(futures):  # type: ignore[no-untyped-call]
            folder = missing[futures[future]]
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            ZipFile(BytesIO(future.result())).extractall(partial)
            partial.rename(folder)
            del futures[future]
    finally:
        client.cancel([*futures, shared])


def _maker(shard: Path) -> object:
    """Equal for shards of one controller, down to whatever it loads."""
    described = json.loads((shard / "sweep.json").read_bytes())
    return described["work"], described["metrics"], described.get("witnesses")


def _has_errors(shard: Path) -> bool:
    summary = json.loads((shard / "summary.json").read_bytes())
    return bool(summary["scenarios"][0]["verdict"] == "error")


def _complete(client: Any, job: _Job, folders: dict[str, Path], kept: Path) -> str:
    """Fills each shard's folder. Returns what became of those that an interrupted call left."""
    left = {shard: path for shard, path in folders.items() if path.exists()}
    again = [shard for shard, path in left.items() if _has_errors(path)]
    if len(left) == len(folders) and not again:
        # Only a new shard shows whether the controller has changed.
        again = [next(iter(left))]
    for shard in again:
        shutil.rmtree(left.pop(shard))
    new = {shard: path for shard, path in folders.items() if shard not in left}
    _gather(client, job, new)

    maker = _maker(next(iter(new.values())))
    stale = {shard: path for shard, path in left.items() if _maker(path) != maker}
    if stale:
        kept.mkdir(parents=True)
        for path in stale.values():
            path.rename(kept / path.name)
        _gather(client, job, stale)
        return (
            "The controller, something that it loads, or the bench has changed since the unfinished"
            f" sweep, so {len(stale)} of its shards ran again. They are kept in {kept}.\n"
        )
    if left or again:
        return f"Resuming an unfinished sweep: {len(left)} of {len(folders)} shards were done.\n"
    return ""


def sweep(asked: Request, client: Any, shards: int | None) -> Results:
    if asked.options.get("shard") is not None:
        raise InputError("a cluster does every shard, so give `shard` or `client`")
    if shards is not None and shards < 1:
        raise InputError(f"`shards` must be at least 1, not {shards}")
    (target,) = asked.targets
    parcel, runs, command = _core.pack_sweep(target, asked.options, asked.packed)
    controller = str(asked.options.get("controller") or "reference")
    # Dask counts one thread for a task.
    options = {**asked.options, "out": None, "jobs": asked.options.get("jobs") or 1}
    files = _controller_files(asked, controller)
    job = _Job(_core.VERSION, target, options, parcel, controller, files)

    # Finished shards wait here, so that the same call takes up an interrupted one.
    given = sorted((name, value) for name, value in options.items() if value is not None)
    identity = hashlib.sha256(repr((job.version, given, parcel, shards)).encode())
    for name, content in job.controller_files.items():
        is_packed = name.endswith(_worker.PACKED)
        identity.update(_worker.hash_of(content).encode() if is_packed else content)
    waiting = asked.out / f".shards-{identity.hexdigest()[:16]}"
    count = min(runs, shards or min(_SHARDS_PER_THREAD * _threads(client), _MOST_SHARDS))
    count = next((int(earlier.name.split("-of-")[1]) for earlier in waiting.glob("*[0-9]")), count)
    folders = {f"{n}/{count}": waiting / f"{n}-of-{count}" for n in range(1, count + 1)}
    try:
        waiting.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RunError(f"cannot write {asked.out}: {error.strerror}") from error
    story = _complete(client, job, folders, asked.out / "kept" / f"shards-{uuid4().hex[:8]}")

    merging = {name: asked.options.get(name) for name in ("allow_unchecked", "trace", "out")}
    parts = [str(folder) for folder in folders.values()]
    results = replace(asked, verb="merge", targets=parts, options=merging).results(command)
    results.text = story + results.text
    shutil.rmtree(waiting)
    return results


@dataclass(frozen=True)
class _TrialJob:
    """All that a worker needs for any runs of a calibration."""

    version: str
    controller: str
    controller_files: dict[str, bytes]

    def run(self, goal: str, runs: list[str]) -> list[str]:
        with _unpacked(self.version, self.controller_files) as file:
            return _core.run_trials(file or self.controller, goal, runs)


class _Trials:
    """What the bench gives a calibration's runs to."""

    def __init__(self, asked: Request, client: Any) -> None:
        self._asked, self._client = asked, client
        self._job: Any = None
        self._parts: list[Any] = []

    def submit(self, goal: str, runs: list[str]) -> None:
        # Only now has the bench checked the controller's name.
        if self._job is None:
            name = str(self._asked.options.get("controller") or "reference")
            job = _TrialJob(_core.VERSION, name, _controller_files(self._asked, name))
            self._job = _shared(self._client, job)
        size = -(-len(runs) // (_PARTS_PER_THREAD * _threads(self._client)))
        self._parts = [
            self._client.submit(_TrialJob.run, self._job, goal, runs[at : at + size], pure=False)
            for at in range(0, len(runs), size)
        ]

    def answers(self) -> list[str] | None:
        if waiting := next((part for part in self._parts if not part.done()), None):
            with suppress(TimeoutError):
                waiting.exception(timeout=_WAIT_S)
            return None
        return [answer for part in self._client.gather(self._parts) for answer in part]

    def cancel(self) -> None:
        if self._job is not None:
            self._client.cancel([*self._parts, self._job])


def calibrate(asked: Request, client: Any) -> Results:
    trials = _Trials(asked, client)
    try:
        return asked.results(cluster=trials)
    finally:
        trials.cancel()

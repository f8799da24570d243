"""One command, with the temporary files that it needs."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from . import _core, _worker
from ._options import StrPath, fields
from ._results import Results


@dataclass
class Request:
    verb: str
    targets: list[str]
    options: dict[str, object]
    scratch: Path
    out: Path
    """Within `scratch`, unless the user gave one."""
    packed: dict[str, str] = field(default_factory=dict)
    """The file that holds each controller class, by the name that reports give it."""

    def results(self, sweep_command: str | None = None, cluster: object = None) -> Results:
        """Does the command.

        A merge may record the `sweep_command` that it completes, and a calibration may leave its
        runs to a `cluster`.
        """
        is_kept = self.options.get("out") is not None
        exit_code, text = _core.execute(
            self.verb,
            self.targets,
            self.options,
            controller_files=self.packed,
            temporary_out=None if is_kept else self.out,
            sweep_command=sweep_command,
            cluster=cluster,
        )
        if is_kept:
            # With these the commands in the reports work as printed.
            for name, file in self.packed.items():
                shutil.copyfile(file, name)
        return Results(self.out, exit_code, text)


@contextmanager
def request(
    verb: str, targets: Iterable[StrPath], given: Mapping[str, object]
) -> Iterator[Request]:
    options = fields(given)
    out = options.get("out")
    if not isinstance(out, (str, type(None))):
        raise TypeError(f"`out` must be a path, not {out!r}")
    if not out:
        options.pop("out", None)
    with TemporaryDirectory(prefix="brakebench-") as folder:
        scratch, names = Path(folder), [os.fspath(target) for target in targets]
        made = Request(verb, names, options, scratch, Path(out or scratch / "out"))
        for option in ("controller", "against"):
            controller = options.get(option)
            if not isinstance(controller, (str, type(None))):
                packed = _worker.pack(controller)
                file = scratch / f"controller-{_worker.hash_of(packed)}{_worker.PACKED}"
                file.write_bytes(packed)
                name = options[option] = str(Path(out or "", file.name))
                made.packed[name] = str(file)
        yield made

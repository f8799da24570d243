"""One command, with the temporary files that it needs."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from . import _core, _worker
from ._options import StrPath, words
from ._results import Results


@dataclass
class Request:
    verb: str
    targets: list[StrPath]
    options: dict[str, object]
    scratch: Path
    out: Path
    """Within `scratch`, unless the user gave one."""
    packed: dict[str, str] = field(default_factory=dict)
    """The file that holds each controller class, by the name that reports give it."""

    @property
    def is_kept(self) -> bool:
        return self.scratch not in self.out.parents

    @property
    def recorded(self) -> list[str]:
        out = self.out if self.is_kept else None
        return words(self.verb, self.targets, {**self.options, "out": out})

    def call(self) -> _core.Call:
        given = words(self.verb, self.targets, {**self.options, "out": self.out})
        return _core.Call(given, recorded=self.recorded, controller_files=self.packed)

    def results(self, call: _core.Call) -> Results:
        """Does `call`, which writes to `out`."""
        exit_code, text = call.capture()
        if not self.is_kept:
            text = text.replace(f" Report: {self.out / 'index.html'}", "")
            return Results(self.out, exit_code, text)
        # With these the commands in the reports work as printed.
        for name, file in self.packed.items():
            shutil.copyfile(file, name)
        return Results(self.out, exit_code, text)


@contextmanager
def request(
    verb: str, targets: Iterable[StrPath], given: Mapping[str, object]
) -> Iterator[Request]:
    options = dict(given)
    out = options.pop("out", None)
    if not isinstance(out, (str, PathLike, type(None))):
        raise TypeError(f"`out` must be a path, not {out!r}")
    with TemporaryDirectory(prefix="brakebench-") as folder:
        scratch = Path(folder)
        made = Request(verb, list(targets), options, scratch, Path(out or scratch / "out"))
        for option in ("controller", "against"):
            controller = options.get(option)
            if not isinstance(controller, (str, PathLike, type(None))):
                packed = _worker.pack(controller)
                file = scratch / f"controller-{_worker.hash_of(packed)}{_worker.PACKED}"
                file.write_bytes(packed)
                name = options[option] = str(Path(out or "", file.name))
                made.packed[name] = str(file)
        yield made

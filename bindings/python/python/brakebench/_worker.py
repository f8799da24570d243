"""Takes a controller class to a worker process, here or on another machine."""

import hashlib
import importlib.util
import linecache
import marshal
import os
import pickle
import re
import sys
import threading
import traceback
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from types import CodeType, ModuleType

from ._controller import Controller
from ._errors import InputError

SOURCE, PACKED = SUFFIXES = (".py", ".pickle")

_PACKAGE = Path(__file__).parent
_REGISTRY_LOCK = threading.Lock()


def _own_modules() -> dict[ModuleType, Path]:
    """The modules that are loaded but not installed: the user's own code."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or not file.endswith(SOURCE) or module.__name__ != name:
            continue
        path = Path(file)
        is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        if not is_installed and {_PACKAGE, Path(os.__file__).parent}.isdisjoint(path.parents):
            found[module] = path
    return found


def _digest(parts: Iterable[bytes]) -> str:
    each = sorted(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(b"".join(each)).hexdigest()[:16]


def hash_of(packed: bytes) -> str:
    """The hash of the code in what `pack` made."""
    return str(pickle.loads(packed)[0])


def _located(code: bytes, lines: list[str]) -> CodeType:
    """Code whose tracebacks show its `lines`, though it came from a notebook or another machine."""
    made: CodeType = marshal.loads(code)
    linecache.cache[made.co_filename] = (0, None, lines, made.co_filename)
    return made


def _dumped(controller: type[Controller]) -> bytes:
    import cloudpickle  # type: ignore[import-untyped]

    class Locating(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, item: object) -> object:
            if isinstance(item, CodeType):
                return _located, (marshal.dumps(item), linecache.getlines(item.co_filename))
            return super().reducer_override(item)

    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for module in _own_modules() if module.__name__ not in registered]
    try:
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        Locating(located := BytesIO()).dump(controller)
        # cloudpickle tags each class with 32 random digits, which would differ in every process.
        tags = cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID
        code = re.sub(
            rb"\x8c\x20([0-9a-f]{32})",
            lambda text: b"" if text[1].decode() in tags else text[0],
            cloudpickle.dumps(controller),
        )
        return pickle.dumps((_digest([code]), located.getvalue()))
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def pack(controller: object) -> bytes:
    """The class as it is now, with all that it uses of the user's own modules."""
    if not (isinstance(controller, type) and issubclass(controller, Controller)):
        raise InputError(
            "`controller` must be a name, a path or a subclass of `brakebench.Controller`"
            f" (the class, not an instance), not {controller!r}"
        )
    try:
        with _REGISTRY_LOCK:
            return _dumped(controller)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"`{controller.__name__}` cannot be sent to a worker: {error}") from error


def _import(path: Path) -> type[Controller]:
    """The one controller of a source file, leaving aside its bases."""
    # Cached bytecode can miss an edit that is made within a second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(path.parent))
    module = sys.modules["__controller__"] = ModuleType("__controller__")
    module.__file__ = str(path)
    code = compile(importlib.util.decode_source(path.read_bytes()), path, "exec")
    exec(code, vars(module))  # noqa: S102
    classes = {item for item in vars(module).values() if isinstance(item, type)}
    bases = {Controller}.union(*(each.__mro__[1:] for each in classes))
    found = [each for each in classes - bases if issubclass(each, Controller)]
    if len(found) != 1:
        names = ", ".join(sorted(each.__name__ for each in found)) or "none"
        raise InputError(f"it must have one subclass of `brakebench.Controller`, but has {names}")
    return found[0]


def load(path: Path) -> tuple[type[Controller], str]:
    """The class in a file, and a hash of its code. It runs that code, so only workers call it."""
    if path.suffix.lower() == PACKED:
        code_hash, dumped = pickle.loads(path.read_bytes())
        return pickle.loads(dumped), code_hash
    before = _own_modules()
    controller = _import(path.absolute())
    files = [file for module, file in _own_modules().items() if module not in before]
    return controller, _digest(file.read_bytes() for file in {path.absolute(), *files})


def explain(error: BaseException) -> str:
    """An exception with the user's part of its traceback."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if Path(frame.filename).parent != _PACKAGE]
    if not report.stack and isinstance(error, (TypeError, ValueError)):
        return str(error)
    return "".join(report.format()).strip()


def repack(source: str, target: str) -> None:
    """Packs the controller of a source file."""
    Path(target).write_bytes(pack(load(Path(source))[0]))

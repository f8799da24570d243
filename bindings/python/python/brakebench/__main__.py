"""The `brakebench` command, which here takes controllers in Python too."""

import signal
import sys
from pathlib import Path

from . import _core, _worker


def main() -> int:
    # Ctrl-C ends it at once, as it does the native program.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    match sys.argv[1:]:
        case ["worker", "--", path] if Path(path).suffix.lower() in _worker.SUFFIXES:
            _core.serve(lambda: _worker.load(Path(path)))
        case words:
            return _core.main(words)


if __name__ == "__main__":
    sys.exit(main())

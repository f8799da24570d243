"""Exceptions. Their messages are the command line's."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._results import Results


class Error(Exception):
    """Anything that stops the bench."""


class InputError(Error, ValueError):
    """Bad input, and nothing ran: exit code 2."""


class RunError(Error, RuntimeError):
    """A run or its output could not be completed: exit code 3."""

    results: Results | None = None
    """What did come of it, if anything."""

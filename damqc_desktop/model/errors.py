"""Errors whose message is written for the user."""

from collections.abc import Mapping
from typing import Any


class DamQCError(Exception):
    """Bad input or an unusable file. The message names the file, the place and the cause."""

    source: Any = None  # for a file that could not be imported, what had been read of it


class AmbiguousInput(DamQCError):
    """The file can be read in more than one way; `choice` names the import choice that settles it.

    `answers` are that choice's likely values, by what each says."""

    def __init__(self, message: str, choice: str, answers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.choice, self.answers = choice, dict(answers or {})


class NoReadings(DamQCError):
    """Nothing here looks like readings against time. In a folder or a workbook, it is named and passed over."""


class NotEvaluated(Exception):
    """A method cannot judge this series."""

    def __init__(self, cause: dict[str, Any]) -> None:
        super().__init__(cause["code"])
        self.cause = cause  # a message


class Cancelled(Exception):
    """The user stopped the job."""

"""Printing, and asking for a name."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from damqc_desktop.model.about import remember_reviewer


def tell(line: str, file: TextIO | None = None) -> None:
    """A reader that stops listening, as `head` does, must not stop the job."""
    try:
        print(line, file=file)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (file or sys.stdout).fileno())


def reviewer_for_a_decision(given: str) -> str:
    """Asked for once, and remembered. A login such as `root` is nobody's signature."""
    if name := given.strip():
        return name
    if sys.stdin and sys.stdin.isatty():
        with suppress(EOFError):
            remember_reviewer(name := input("Your name, for the audit log: ").strip())
    if not name:
        tell("damqc: the audit log will say 'not named'. Give your name with --reviewer.", file=sys.stderr)
    return name

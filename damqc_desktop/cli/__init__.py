"""The `damqc` command."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from damqc_desktop.model.about import VERSION
from damqc_desktop.model.errors import DamQCError

COMMANDS = {
    "demo": "Build a simulated dam, analyse it and open it.",
    "check": "Import, analyse and export in one go, leaving no project file.",
    "cracks": "The same for crack sites; also writes crack_trends.csv.",
    "import": "Create a project, or add files to it.",
    "run": "Analyse what is new or changed in a project.",
    "decide": "Decide events, by their ids.",
    "round": "List the hand readings that are due, and print a field sheet.",
    "visit": "Record a visit to a crack site, or list the sites to visit.",
    "site": "Set up a site's axis, drawing and sections, and draw them.",
    "event": "Record an earthquake, flood or works, and tell what it changed.",
    "plot": "Save a plot, which then goes into each report.",
    "predict": "Say what each instrument would read with the pool at a level.",
    "merge": "Bring in the work that was done in another copy of the project.",
    "settle": "List or settle what two merged copies disagree on.",
    "assess": "Write the engineer's assessment, the actions and the report's cover.",
    "sign": "Sign off a period.",
    "export": "Write a project's outputs.",
    "watch": "Import and check logger files as they grow.",
}
_HELP = "\n".join(
    [
        "usage: damqc [PROJECT or FILE...]    opens the window",
        "       damqc COMMAND ...",
        "",
        *(f"  {name:9}{text}" for name, text in COMMANDS.items()),
        "",
        "`damqc COMMAND --help` lists a command's options, and `damqc --version` gives the version.",
    ]
)


def _dispatch(words: list[str]) -> int:
    if words and words[0] in COMMANDS:
        from damqc_desktop.cli.commands import run_command

        return run_command(words[0], words[1:])
    if words[:1] in (["-h"], ["--help"], ["help"], ["--version"]):
        print(f"DamQC {VERSION}" if words[0] == "--version" else _HELP)
        return 0
    if missing := [word for word in words if not Path(word).exists()]:
        raise DamQCError(f"'{missing[0]}' is neither a file nor a command. The commands are {', '.join(COMMANDS)}.")
    from damqc_desktop.gui import has_display, launch

    if not has_display() and "QT_QPA_PLATFORM" not in os.environ:
        raise DamQCError("There is no display to open the window on. `damqc check FILE --out DIR` needs none.")
    return launch([Path(word) for word in words])


def main(arguments: Sequence[str] | None = None) -> int:
    """0: the job ran, whatever it found. 2: bad input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows console cannot show every sensor's name
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    if arguments is None:
        # A fifth of a short command went on searching freshly loaded libraries for garbage.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except DamQCError as error:
        print(f"damqc: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130

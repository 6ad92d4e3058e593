"""Each command's options. Those for settings come from the settings' own classes."""

import argparse
import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from damqc_desktop.analysis.settings import sections
from damqc_desktop.cli import COMMANDS
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.settings import Setting, describe
from damqc_desktop.model.sources import ImportChoices
from damqc_desktop.report.options import ExportOptions

# These have their options and their work in a module of their own, in a function that bears the command's name.
MODULES = dict.fromkeys(("site", "event", "plot", "predict"), "site") | {
    "merge": "merging",
    "settle": "merging",
    "assess": "assessing",
}
CHECKS = {"confirmed": True, "queried": False}
VERDICTS = dict(zip(("bad", "valid", "instrument", "explained", "unexplained", "re-read"), Verdict, strict=True))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DamQCError(f"{message}. See `{self.prog} --help`.")


def _add_settings(parser: argparse.ArgumentParser, title: str, settings: Mapping[str, Setting]) -> None:
    group = parser.add_argument_group(title)
    for name, about in settings.items():
        choices = f" One of: {', '.join(about.choices)}." if about.choices else ""
        default = f" Default: {about.default} {about.unit}".rstrip() + "." if about.default else ""
        details: dict[str, Any] = (
            {"action": argparse.BooleanOptionalAction} if about.is_a_switch else {"metavar": "VALUE"}
        )
        group.add_argument(
            f"--{name.replace('_', '-')}",
            *["--zone"] * (name == "utc_offset"),
            help=f"{about.label}. {about.help}{choices}{default}".replace("%", "%%"),
            **details,
        )


def given(arguments: argparse.Namespace, settings: Mapping[str, Setting]) -> dict[str, Any]:
    return {
        name: about.checked(value)
        for name, about in settings.items()
        if (value := getattr(arguments, name, None)) is not None
    }


def _with_negative_values(words: list[str]) -> list[str]:
    """argparse takes `-05:00` for an option, unless it is joined to its own."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch("--[a-z-]+", joined[-1]) and re.match(r"-\d", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _with_bare_modes(words: list[str]) -> list[str]:
    """`--modes 7` is the setting K; with no number it asks for the modes themselves."""
    following = [*words[1:], ""][: len(words)]
    return [
        "--write-modes" if word == "--modes" and not re.fullmatch(r"-?[\d.]+", after) else word
        for word, after in zip(words, following, strict=True)
    ]


def _add_visit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--date", metavar="DATE", help="the day of the visit; without it, the sites are only listed")
    parser.add_argument("--site", metavar="NAME", help="needed where the project has several")
    parser.add_argument("--inspector", default="", metavar="NAME", help="who made it; by default, the reviewer")
    parser.add_argument("--notes", default="", metavar="TEXT")
    for name, metavar, about in (
        ("photo", "FILE", "photographs"),
        ("measured", "CRACK=MM", "widths that were measured by hand"),
        ("repaired", "CRACK[=MM]", "cracks that were repaired, with any width that is left"),
        ("replaced", "CRACK[=MM]", "cracks whose gauge was replaced or re-zeroed, with any width that was measured"),
    ):
        parser.add_argument(f"--{name}", action="extend", nargs="+", default=[], metavar=metavar, help=about)
    parser.add_argument("--remove", action="store_true", help="take back the site's visit of that date")


def parse(command: str, words: list[str]) -> argparse.Namespace:
    parser = _Parser(f"damqc {command}", description=COMMANDS[command], allow_abbrev=False)
    if command in ("import", "run", "decide", "round", "visit", "sign", "export", "watch", *MODULES):
        parser.add_argument("project", type=Path, help="a *.damqc file")
    if command in ("check", "cracks", "import"):
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="data files, or folders of them")
    parser.add_argument("--reviewer", default="", help="the name in the audit log and the report")
    if command in MODULES:
        import_module(f"damqc_desktop.cli.{MODULES[command]}").add_options(command, parser)
        return parser.parse_args(_with_negative_values(words))
    if command == "decide":
        parser.add_argument("ids", nargs="+", metavar="ID", help="as in events.csv")
        parser.add_argument(
            "--as",
            dest="verdict",
            required=True,
            type=str.lower,
            choices=[*VERDICTS, *CHECKS],
            help="the verdict; or a checker's word on the one that stands",
        )
        parser.add_argument("--new-normal", action="store_true", help="start a new baseline where the event does")
        parser.add_argument(
            "--correct", action="store_true", help="with --as instrument: take the step out, as a re-zero"
        )
    if command == "round":
        parser.add_argument("--site", action="append", metavar="NAME", help="only this site; may be repeated")
        parser.add_argument("--out", type=Path, metavar="FILE", help="write the field sheet, as a PDF")
    if command == "visit":
        _add_visit(parser)
    if command == "sign":
        parser.add_argument("--start", required=True, metavar="DATE", help="the first day or month, such as 2024-03")
        parser.add_argument("--end", required=True, metavar="DATE", help="the last day or month")
        parser.add_argument("--site", action="append", metavar="NAME", help="only this site; may be repeated")
    if command in ("decide", "sign"):
        parser.add_argument("--comment", default="", metavar="TEXT")
    if command == "import":
        parser.add_argument("--dry-run", action="store_true", help="show the counts and change nothing")
    if command == "watch":
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--interval", type=float, default=1.0, metavar="SECONDS", help="time between looks at the folder"
        )
        parser.add_argument(
            "--late-after",
            type=float,
            default=0.0,
            metavar="HOURS",
            help="say when a site's files have not changed for this long; by default, three times their usual wait",
        )
        parser.add_argument("--once", action="store_true", help="look once and stop, for a scheduled task")
    if command in ("check", "cracks", "import", "watch"):
        _add_settings(parser, "Import", describe(ImportChoices))
    if command == "run":
        _add_settings(parser, "Sheets", {"date_order": describe(ImportChoices)["date_order"]})
    if command in ("demo", "check", "cracks", "export"):
        parser.add_argument(
            "--out", type=Path, required=command != "demo", metavar="DIR", help="the folder for the outputs"
        )
        parser.add_argument(
            "--sensor", action="append", metavar="NAME", help="export only this sensor; may be repeated"
        )
        parser.add_argument("--site", action="append", metavar="NAME", help="export only this site; may be repeated")
        if command == "export":
            parser.add_argument(
                "--save-template",
                metavar="NAME",
                help="keep the title, paper and sections in the project, as a template",
            )
        _add_settings(parser, "Export", describe(ExportOptions))
    if command not in ("decide", "round", "visit", "sign", "export"):
        for role, label in ROLES.items():
            parser.add_argument(f"--{role}", metavar="COLUMN", help=f"the sensor that is this load: {label.lower()}")
        parser.add_argument(
            "--cracks",
            action="extend",
            nargs="+",
            metavar="COLUMN",
            help="sensors that are crack gauges; 'DF*' is all that start with DF",
        )
        parser.add_argument(
            "--thermometers",
            action="extend",
            nargs="+",
            metavar="COLUMN",
            help="sensors that are the cracks' thermometers",
        )
        parser.add_argument(
            "--register",
            type=Path,
            action="append",
            metavar="FILE",
            help="a sheet of instruments, their constants, formulas and limits",
        )
        parser.add_argument("--limits", type=Path, metavar="FILE", help="a sheet of warning and action levels")
        if command in ("cracks", "run"):
            parser.add_argument(
                "--history", type=Path, action="extend", nargs="+", metavar="FILE", help="other cracks to compare with"
            )
        for title, settings in sections().items():
            _add_settings(parser, title, settings)
    return parser.parse_args(_with_negative_values(_with_bare_modes(words)))

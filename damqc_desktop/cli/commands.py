"""What each command does."""

import os
import sys
import tempfile
import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any, TextIO

from damqc_desktop import engine
from damqc_desktop.analysis.settings import all_settings, checked
from damqc_desktop.cli.arguments import given, parse
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import EVENT_KINDS
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.settings import build, describe
from damqc_desktop.model.sources import ImportChoices
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project
from damqc_desktop.report.export import export
from damqc_desktop.report.options import ExportOptions
from damqc_desktop.review.queue import Review

_EXAMPLES = 5


def _say(line: str, file: TextIO | None = None) -> None:
    """A reader that stops listening, as `head` does, must not stop the job."""
    try:
        print(line, file=file)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (file or sys.stdout).fileno())


def _choices(arguments: Namespace) -> dict[str, Any]:
    return given(arguments, describe(ImportChoices))


def _settings(arguments: Namespace) -> dict[str, Any]:

    return checked(given(arguments, all_settings()))


def _save_settings(project: Project, arguments: Namespace) -> None:
    edits.set_settings(project, PROJECT_SCOPE, project.settings([PROJECT_SCOPE]) | _settings(arguments))


def _import(path: Path, arguments: Namespace) -> Project:
    """Every file is read before the project is made or changed."""
    existing = Project.open(path, arguments.reviewer) if path.exists() else None
    if not existing and path.suffix.lower() != ".damqc":
        raise DamQCError(f"{path}: a project's name ends in .damqc. The project comes first, then the files.")
    sources = engine.read_files(arguments.files, _choices(arguments), existing, Job())
    dry_run = getattr(arguments, "dry_run", False)
    with tempfile.TemporaryDirectory() as scratch:
        project = existing or Project.open(
            Path(scratch, path.name) if dry_run else path, arguments.reviewer, create=True
        )
        plan = engine.plan_import(project, sources, Job())
    for file in plan.files:
        _say(f"{file.source.path.name}: {words.count(len(file.source.sensors), 'sensor')}; readings: {file.summary}")
        for line in (*file.source.problems[:_EXAMPLES], *(f"conflict: {each}" for each in file.conflicts[:_EXAMPLES])):
            _say(f"  {line}")
        if len(file.source.problems) > _EXAMPLES:
            _say(f"  and {max(file.source.unreadable, len(file.source.problems)) - _EXAMPLES:,} more")
        if file.new_sensors and project.sensors:
            _say(f"  new to the project: {words.listed(file.new_sensors, 8)}")
        if file.source.left_out:
            _say(f"  not taken as sensors: {words.listed(list(dict.fromkeys(file.source.left_out)), 8)}")
    return project.reloaded() if not dry_run and engine.commit_import(project, plan, Job()) else project


def _configure(project: Project, arguments: Namespace) -> Project:
    """Options are saved in the project, and so hold for later runs and for the window too."""
    loads = {role: project.find(name).id for role in ROLES if (name := getattr(arguments, role))}
    limits = (
        engine.limits_from_sheet(project, arguments.limits, getattr(arguments, "date_order", None) or "auto")
        if arguments.limits
        else {}
    )
    if arguments.cracks:
        engine.mark_cracks(project, arguments.cracks)
    _save_settings(project, arguments)
    edits.set_loads(project, loads)
    edits.set_limits(project, limits)
    return project.reloaded()


def _run(project: Project, arguments: Namespace) -> Project:
    files = getattr(arguments, "history", None)
    history = (
        [
            sensor
            for source in engine.read_files(files, _choices(arguments), project, Job())
            for sensor in source.sensors
        ]
        if files
        else []
    )
    report = engine.run(project, Job(), history=history)
    for failure in report.failures:
        _say(f"damqc: {failure}", file=sys.stderr)
    project = project.reloaded()
    kinds = Counter(item.event.kind for item in Review(project).items() if item.is_open)
    counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in EVENT_KINDS if kinds[kind]) or "none"
    current = sum(map(project.is_current, project.sensors))
    _say(f"Up to date: {current:,} of {words.count(len(project.sensors), 'sensor')}. Open events: {counts}.")
    noted = {info.name: project.summary(key) for key, info in project.sensors.items() if info.kind != "rain"}
    for faulty, heading, file in ((True, "Faulty", "events"), (False, "Not evaluated", "sensors")):
        # A sensor with a note and yet with flags has lost all its readings to the screening.
        if names := [name for name, own in noted.items() if own.get("note") and any(own["judged"]) == faulty]:
            _say(f"{heading}: {words.listed(names)}. {file}.csv says why.")
    if unchecked := [name for name, own in noted.items() if own.get("unchecked")]:
        _say(f"Not fully checked against the loads: {words.listed(unchecked)}. sensors.csv says why.")
    if any(rating and not rating.width_known for rating in map(project.rating, project.sensors)):
        _say(
            "With no --initial-width or --gauge-reads width, "
            "only a crack's opening since its first reading counts against its limit."
        )
    if trends := Counter(rating.trend for key in project.sensors if (rating := project.rating(key))):
        _say(f"Cracks: {', '.join(f'{count:,} {trend}' for trend, count in trends.most_common())}.")
    return project


def _export_options(arguments: Namespace) -> ExportOptions:
    options = build(ExportOptions, given(arguments, describe(ExportOptions)))
    Period.parse(options.start, options.end)
    return options


def _export(project: Project, arguments: Namespace, folder: Path) -> None:
    sensors = list(dict.fromkeys(project.find(name).id for name in arguments.sensor)) if arguments.sensor else None
    inputs = [path for name in ("files", "history") for path in getattr(arguments, name, None) or ()]
    written = export(project, folder, _export_options(arguments), Job(), sensors, inputs)
    _say(f"Wrote {words.listed([file.name for file in written], 9)} in {folder.absolute()}")


def _check(arguments: Namespace, cracks: bool) -> None:
    # Mistakes in the options are reported before the long work, not after.
    _settings(arguments)
    _export_options(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        project = _import(Path(scratch, "check.damqc"), arguments)
        edits.set_title(project, words.listed([file.absolute().name for file in arguments.files], 3))
        project = _configure(project, arguments)
        if cracks:
            engine.mark_cracks(project)
        _export(_run(project.reloaded(), arguments), arguments, arguments.out)


def _demo(arguments: Namespace) -> int:
    from damqc_desktop.gui import has_display, launch

    if not arguments.out and has_display():
        return launch([], demo=True)
    with tempfile.TemporaryDirectory() as scratch:
        project = _configure(engine.build_demo(Path(scratch, "demo.damqc"), Job(), arguments.reviewer), arguments)
        _export(_run(project, arguments), arguments, arguments.out or Path("damqc-demo"))
    return 0


def _watch(arguments: Namespace) -> None:
    if not 0 < arguments.interval <= 86_400:
        raise DamQCError("The interval must be above 0 and at most 86400 seconds.")
    watcher = engine.Watcher(arguments.folder, _choices(arguments))
    project = Project.open(arguments.project, arguments.reviewer, create=True)
    _save_settings(project, arguments)
    _say(f"Watching {arguments.folder}." + " Press Ctrl+C to stop." * (not arguments.once))
    configured = behind = False
    while True:
        news = watcher.poll(project, Job())
        for line in (*news.imported, *(f"ALARM {alarm}" for alarm in news.alarms)):
            _say(line)
        for problem in news.problems:
            _say(f"damqc: {problem}", file=sys.stderr)
        behind |= bool(news.imported)
        if not configured and (project := project.reloaded()).sensors:
            # Options that name sensors must wait for the first file.
            project, configured = _configure(project, arguments), True
            watched = [
                info.name for key, info in project.sensors.items() if info.kind == "crack" or project.limits(key)
            ]
            _say(
                f"Rules apply to {words.listed(watched)}."
                if watched
                else "No rules apply yet: name the cracks (--cracks) or set limits (--limits)."
            )
            continue
        try:
            if behind:
                engine.run(project := project.reloaded(), Job())
            behind = False
        except DamQCError as error:  # the alarms matter more; the analysis is tried again
            _say(f"damqc: {error}", file=sys.stderr)
        if arguments.once:
            return
        time.sleep(arguments.interval)


def run_command(command: str, words_after: list[str]) -> int:
    arguments = parse(command, words_after)
    if command == "demo":
        return _demo(arguments)
    if command in ("check", "cracks"):
        _check(arguments, command == "cracks")
    elif command == "import":
        _settings(arguments)
        project = _import(arguments.project, arguments)
        if not arguments.dry_run:
            _configure(project, arguments)
    elif command == "run":
        _run(_configure(Project.open(arguments.project, arguments.reviewer), arguments), arguments)
    elif command == "export":
        _export(Project.open(arguments.project, arguments.reviewer), arguments, arguments.out)
    else:
        _watch(arguments)
    return 0

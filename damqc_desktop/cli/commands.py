"""What each command does."""

import sys
import tempfile
import time
from argparse import Namespace
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Any

from damqc_desktop import engine
from damqc_desktop.analysis.settings import all_settings, checked
from damqc_desktop.cli import reviewing
from damqc_desktop.cli.arguments import MODULES, given, parse
from damqc_desktop.cli.cracks import tell_cracks, visit
from damqc_desktop.cli.opening import open_project
from damqc_desktop.cli.terminal import tell
from damqc_desktop.model import words
from damqc_desktop.model.about import remembered_reviewer
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import EVENT_KINDS
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.reporting import sections_in
from damqc_desktop.model.settings import build, describe
from damqc_desktop.model.sources import ImportChoices
from damqc_desktop.model.times import Period, show_date
from damqc_desktop.project import edits
from damqc_desktop.project.completion import lacking_results
from damqc_desktop.project.registering import enter_register
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project
from damqc_desktop.report.export import export
from damqc_desktop.report.options import ExportOptions, keep_template
from damqc_desktop.review.queue import Review

_EXAMPLES, _NEWS = 5, 10


def _choices(arguments: Namespace) -> dict[str, Any]:
    return given(arguments, describe(ImportChoices))


def _settings(arguments: Namespace) -> dict[str, Any]:

    return checked(given(arguments, all_settings()))


def _save_settings(project: Project, arguments: Namespace) -> None:
    edits.set_settings(project, PROJECT_SCOPE, project.settings([PROJECT_SCOPE]) | _settings(arguments))


def _import(path: Path, arguments: Namespace, hint: bool = True) -> Project:
    """Every file is read before the project is made or changed."""
    existing = open_project(path, arguments.reviewer) if path.exists() else None
    if not existing and path.suffix.lower() != ".damqc":
        raise DamQCError(f"{path}: a project's name ends in .damqc. The project comes first, then the files.")
    sources = engine.read_files(arguments.files, _choices(arguments), existing, Job())
    dry_run = getattr(arguments, "dry_run", False)
    with tempfile.TemporaryDirectory() as scratch:
        # A question must leave no empty project behind.
        project = existing or Project.open(Path(scratch, path.name), arguments.reviewer, create=True)
        plan = engine.plan_import(project, sources, Job())
    plan.raise_question()
    for file in plan.files:
        if file.source.passed_over:
            tell(f"{file.source.path.name}: not read: {file.source.passed_over}")
            continue
        tell(f"{file.source.path.name}: {words.count(len(file.source.sensors), 'sensor')}; readings: {file.summary}")
        for line in file.account(_EXAMPLES):
            tell(f"  {line}")
        if file.new_sensors and project.sensors:
            tell(f"  new to the project: {', '.join(file.new_sensors)}")
    if dry_run:
        return project
    project = existing or Project.open(path, arguments.reviewer, create=True)
    changed = engine.commit_import(project, plan, Job())
    if hint and not arguments.cracks:
        engine.propose(plan, project)
        if gauges := [
            each.shown for each in plan.targets if each.kind == "crack" != each.identity.kind and not each.id
        ]:
            tell(f"These look like crack gauges: {words.listed(gauges)}. To have them rated, name them with --cracks.")
    return project.reloaded() if changed else project


def _enter_register(project: Project, path: Path, date_order: str) -> Project:
    sheet = engine.read_register(path, date_order)
    try:
        to_do = enter_register(project, sheet.rows)
    except DamQCError as error:
        raise DamQCError(f"{path}: {error}") from None
    project = project.reloaded()
    derived = sum(bool(project.inputs(key)) for key in project.sensors)
    tell(
        f"{path.name}: the project has {words.count(len(project.entries), 'instrument')} "
        f"and {words.count(derived, 'derived sensor')}."
    )
    for line in [f"Columns not used: {words.listed(sheet.unused, 12)}."] * bool(sheet.unused) + to_do:
        tell(f"  {line}")
    return project


def _configure(project: Project, arguments: Namespace) -> Project:
    """Options are saved in the project, and so hold for later runs and for the window too."""
    date_order = getattr(arguments, "date_order", None) or "auto"
    for sheet in arguments.register or ():
        project = _enter_register(project, sheet, date_order)
    if not arguments.register and (lacking := lacking_results(project)):
        for key, why in lacking.items():
            tell(f"{project.entries[key].instrument.name} has no result yet: {why}")
    loads = {role: project.find(name).id for role in ROLES if (name := getattr(arguments, role))}
    limits = engine.limits_from_sheet(project, arguments.limits, date_order) if arguments.limits else {}
    if arguments.cracks:
        engine.mark_sensors(project, "crack", arguments.cracks)
    if arguments.thermometers:
        engine.mark_sensors(project, "temperature", arguments.thermometers)
    with project.one_action() as together:
        _save_settings(together, arguments)
        edits.set_loads(together, loads)
        edits.set_limits(together, limits)
    return project.reloaded()


def _tell_news(before: Review, review: Review) -> None:
    """What this run has put in the queue, with the ids that `damqc decide` takes."""
    waiting, withdrawn = {item.id for item in before.open}, {item.id for item in before.items() if item.is_withdrawn}
    news = [item for item in review.open if item.id not in waiting and item.may_be_movement]
    for item in news[:_NEWS]:
        again = f" It asks again, as {item.asks_again}." * bool(item.asks_again)
        name = review.project.every_sensor[item.sensor].name
        tell(f"  {item.id}  {name}, {show_date(item.event.start)}: {item.event.reason}{again}")
    if len(news) > _NEWS:
        tell(f"  and {len(news) - _NEWS:,} more possible movements")
    if count := sum(item.is_withdrawn and item.id not in withdrawn for item in review.items()):
        tell(f"Withdrawn: {words.count(count, 'event')}. events.csv says why.")
    if marked := [review.project.every_sensor[item.sensor].name for item in review.items() if item.is_unexplained]:
        names = words.listed(list(dict.fromkeys(marked)))
        tell(f"Still marked as unexplained: {words.count(len(marked), 'event')}, on {names}.")


def _is_faulty(summary: dict[str, Any]) -> bool:
    """Of a sensor that was not evaluated: one that has flags all the same has lost its readings to the screening."""
    return bool(summary["crack"]["fault"]) if "crack" in summary else any(summary["judged"])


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
    before = Review(project)
    report = engine.run(project, Job(), history=history)
    for failure in report.failures:
        tell(f"damqc: {failure}", file=sys.stderr)
    project = project.reloaded()
    review = Review(project, before)
    kinds = Counter(item.event.kind for item in review.open)
    counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in EVENT_KINDS if kinds[kind]) or "none"
    current = sum(map(project.is_current, project.sensors))
    tell(f"Up to date: {current:,} of {words.count(len(project.sensors), 'sensor')}. Open events: {counts}.")
    if (incidents := len({item.incident for item in review.open})) < len(review.open):
        tell(f"They make {words.count(incidents, 'incident')}.")
    _tell_news(before, review)
    noted = {
        info.name: project.summary(key)
        for key, info in project.sensors.items()
        if info.kind != "rain" and not project.is_node(key)
    }
    for faulty, heading, file in ((True, "Faulty", "events"), (False, "Not evaluated", "sensors")):
        if names := [name for name, own in noted.items() if own.get("why_not_evaluated") and _is_faulty(own) == faulty]:
            tell(f"{heading}: {words.listed(names)}. {file}.csv says why.")
    if unchecked := [name for name, own in noted.items() if own.get("why_unchecked")]:
        tell(f"Not fully checked for movement: {words.listed(unchecked)}. sensors.csv says why.")
    tell_cracks(review)
    return project


def _export_options(arguments: Namespace) -> ExportOptions:
    options = build(ExportOptions, given(arguments, describe(ExportOptions)))
    Period.parse(options.start, options.end)
    sections_in(options.sections)
    return options


def _export(project: Project, arguments: Namespace, folder: Path) -> None:
    sites = set(map(project.find_site, arguments.site or ()))
    named = [project.find(name).id for name in arguments.sensor or ()]
    sensors = (
        list(dict.fromkeys([*named, *(key for key, info in project.sensors.items() if info.site in sites)])) or None
    )
    inputs = [path for name in ("files", "history", "register") for path in getattr(arguments, name, None) or ()]
    inputs += filter(None, [getattr(arguments, "limits", None)])
    options = _export_options(arguments)
    if name := getattr(arguments, "save_template", None):
        keep_template(project, name, options, sensors)
        reviewing.tell_last_action(project := project.reloaded())
    written = export(project, folder, options, Job(), sensors, inputs)
    for target in dict.fromkeys(file.parent for file in written):
        tell(
            f"Wrote {words.listed([file.name for file in written if file.parent == target], 12)} in {target.absolute()}"
        )


def _check(arguments: Namespace, cracks: bool) -> None:
    # Mistakes in the options are reported before the long work, not after.
    _settings(arguments)
    _export_options(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        project = _import(Path(scratch, "check.damqc"), arguments, hint=not cracks)
        project = _configure(project, arguments)
        if cracks:
            engine.mark_sensors(project, "crack")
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
    if not 0 <= arguments.late_after <= 100_000:
        raise DamQCError("--late-after must be between 0 and 100000 hours.")
    if not arguments.folder.is_dir():
        raise DamQCError(f"{arguments.folder}: there is no such folder.")
    watcher = engine.Watcher(arguments.folder, _choices(arguments), arguments.late_after)
    project = open_project(arguments.project, arguments.reviewer, create=True)
    _save_settings(project, arguments)
    tell(f"Watching {arguments.folder}." + " Press Ctrl+C to stop." * (not arguments.once))
    configured = behind = False
    give_up = time.monotonic() + 2 * engine.QUIET_SECONDS
    while True:
        news = watcher.poll(project, Job())
        for line in (*news.imported, *(f"ALARM {alarm}" for alarm in (*news.questions, *news.alarms))):
            tell(line)
        for silence in news.silences:
            tell(f"SILENT {silence}")
        for problem in news.problems:
            tell(f"damqc: {problem}", file=sys.stderr)
        behind |= bool(news.imported)
        if not configured and (project := project.reloaded()).sensors:
            # Options that name sensors must wait for the first file.
            project, configured = _configure(project, arguments), True
            watched = [
                info.name for key, info in project.sensors.items() if info.kind == "crack" or project.limits(key)
            ]
            tell(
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
            tell(f"damqc: {error}", file=sys.stderr)
        # One look waits a moment for a last line that has no end, but not for a file that never rests.
        if arguments.once and (not news.waiting or time.monotonic() > give_up):
            return
        time.sleep(min(arguments.interval, 1) if arguments.once else arguments.interval)


def run_command(command: str, words_after: list[str]) -> int:
    arguments = parse(command, words_after)
    arguments.reviewer = arguments.reviewer or remembered_reviewer()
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
        _run(_configure(open_project(arguments.project, arguments.reviewer), arguments), arguments)
    elif command in ("decide", "round", "sign"):
        {"decide": reviewing.decide, "round": reviewing.list_round, "sign": reviewing.sign}[command](arguments)
    elif command in MODULES:
        getattr(import_module(f"damqc_desktop.cli.{MODULES[command]}"), command)(arguments)
    elif command == "visit":
        visit(arguments)
    elif command == "export":
        _export(open_project(arguments.project, arguments.reviewer), arguments, arguments.out)
    else:
        _watch(arguments)
    return 0

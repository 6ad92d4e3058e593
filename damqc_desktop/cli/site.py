"""The commands that set up and draw a site, record its events, save its plots and predict its readings."""

import argparse
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from damqc_desktop import engine
from damqc_desktop.cli.opening import open_project, the_site
from damqc_desktop.cli.reviewing import tell_last_action
from damqc_desktop.cli.terminal import tell
from damqc_desktop.model import site_changes, words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.predictions import ABOUT_PREDICTIONS
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.site import (
    AGAINST_POOL,
    AGAINST_TIME,
    EVENT_KINDS,
    FARTHEST,
    Axis,
    Drawing,
    OfASite,
    Place,
    SavedPlot,
    Section,
    SiteEvent,
)
from damqc_desktop.model.times import parse_time
from damqc_desktop.project import site as records
from damqc_desktop.project.daily import day_of
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.layout import Layout
from damqc_desktop.project.photos import keep_photos
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.csv_files import CsvStyle, Table
from damqc_desktop.report.site_files import site_sheets, write_files, write_predictions
from damqc_desktop.review.happenings import unrecorded
from damqc_desktop.review.queue import Review
from damqc_desktop.review.site_readings import SiteReadings
from damqc_desktop.review.site_view import SiteView

_NUMBER = Setting(0.0, "A coordinate", "", bounds=(-FARTHEST, FARTHEST))
_MOST_TOLD = 12


def add_options(command: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--site", metavar="NAME", help="needed where the project has several")
    if command == "site":
        add("--axis", nargs="+", metavar="E,N", help="the axis's eastings and northings, by rising chainage")
        add("--axis-start", type=float, default=0.0, metavar="CHAINAGE", help="the chainage of its first point")
        add("--downstream", choices=("right", "left"), default="right", help="looking along the axis")
        add(
            "--sections",
            type=Path,
            metavar="FILE",
            help="a sheet with the columns chainage, line, offset and elevation",
        )
        add("--drawing", type=Path, metavar="FILE", help="a PNG, JPEG, SVG or DXF file to lie under the plan")
        add(
            "--point",
            action="append",
            default=[],
            metavar="X,Y=CHAINAGE,OFFSET",
            help="give it twice; X and Y are per cent of the drawing's width and height, from its top left corner",
        )
        add("--grid", action="store_true", help="the two points are given as eastings and northings")
        add(
            "--date",
            metavar="DATE",
            help="the day to draw, or 'highest' for that of the highest pool; by default the newest",
        )
        add("--out", type=Path, metavar="DIR", help="write the plan, the sections and the crest's profile, as SVG")
    elif command == "event":
        add("--date", metavar="DATE", help="the day, or day and time; without it, the events are listed")
        add("--until", default="", metavar="DATE", help="the last day, if it lasted")
        add("--kind", type=str.lower, choices=EVENT_KINDS, help="without it, nothing is recorded")
        add("--out", type=Path, metavar="DIR", help="write every sensor's change, as site_events.csv")
        add("--name", default="", metavar="TEXT")
        add("--remove", action="store_true", help="take back the event of that date")
    elif command == "plot":
        add("name", help="a plot of that name is replaced")
        add("--sensor", action="extend", nargs="+", default=[], metavar="NAME")
        add("--against", choices=(AGAINST_TIME, AGAINST_POOL), default=AGAINST_TIME)
        add("--pool", action=argparse.BooleanOptionalAction, default=True, help="draw the reservoir level too")
        add("--downwards", action="store_true", help="for depths")
        add("--years", type=float, default=0.0, help="show only the last so many")
        add("--remove", action="store_true")
    else:
        add("--at-level", type=float, required=True, metavar="LEVEL", help="in the unit of the reservoir level")
        add("--out", type=Path, required=True, metavar="DIR", help="the folder for predictions.csv")


def _pair(text: str) -> tuple[float, float]:
    if len(numbers := text.split(",")) != 2:
        raise DamQCError(f"'{text}' must be two numbers with a comma between them, and points for decimals.")
    return _NUMBER.checked(numbers[0]), _NUMBER.checked(numbers[1])


def _drawing(project: Project, site: str, arguments: Namespace) -> Drawing:
    name, picture, pixels, places = engine.read_drawing(arguments.drawing, Job())
    if arguments.point or not places:
        if len(arguments.point) != 2 or not all("=" in each for each in arguments.point):
            raise DamQCError("Place the drawing by two points, such as --point 5,40=0,0 --point 95,40=450,0.")
        shares, given = zip(*(map(_pair, each.split("=", 1)) for each in arguments.point), strict=True)
        pixels = tuple((x * picture.size[0] / 100, y * picture.size[1] / 100) for x, y in shares)
        places = tuple(Place(first, second, arguments.grid) for first, second in given)
    made = Drawing(id_from("drawing", site), site, name, picture.key, picture.size, pixels, places)
    keep_photos(project, [picture.data])
    return made


def _saved(project: Project, saved: Sequence[OfASite], removed: Sequence[OfASite]) -> Project:
    records.save(project, saved, removed)
    if len((after := project.reloaded()).actions) > len(project.actions):
        tell_last_action(after)
    return after


def _view(project: Project, site: str) -> SiteView:
    """With the analysis brought up to date."""
    engine.run(project, Job())
    return SiteView(Review(project := project.reloaded()), SiteReadings(project, site, Job()))


def _tell_written(files: list[Path], folder: Path) -> None:
    tell(f"Wrote {words.listed([file.name for file in files], 9)} in {folder.absolute()}")


def site(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    own, made = the_site(project, arguments.site), list[OfASite]()
    chosen = day_of(parse_time(arguments.date, end=True)) if arguments.date not in (None, "highest") else None
    if arguments.axis:
        made.append(
            Axis(
                id_from("axis", own),
                own,
                tuple(map(_pair, arguments.axis)),
                _NUMBER.checked(arguments.axis_start),
                arguments.downstream,
            )
        )
    made += engine.sections_from_sheet(project, own, arguments.sections) if arguments.sections else []
    made += [_drawing(project, own, arguments)] if arguments.drawing else []
    for each in (each for each in made if isinstance(each, Section)):
        Layout(project, own).check_levels(each)
    view = _view(_saved(project, made, []), own)
    day = view.readings.highest_day if arguments.date == "highest" else view.last_day if chosen is None else chosen
    if day is None or not view.daily.first_day <= day <= view.last_day:
        raise DamQCError(
            "The site has no reservoir level." if day is None else f"{arguments.date} is outside the site's record."
        )
    for line in view.to_do:
        tell(line)
    for figure in (view.section(each, day) for each in view.layout.sections):
        tell(f"{figure.title}. {figure.caption}")
    if arguments.out:
        _tell_written(write_files(project, arguments.out, site_sheets(view, day), {}, CsvStyle()), arguments.out)


def event(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    own = the_site(project, arguments.site)
    events = records.site_events(project, own)
    if arguments.date:
        new = SiteEvent.typed(
            id_from("site event", own, arguments.date, arguments.kind),
            own,
            arguments.kind or "other",
            arguments.date,
            arguments.until,
            arguments.name,
        )
        then = [
            each
            for each in events
            if new.span.overlaps(each.span.start, each.span.start) and arguments.kind in (None, each.kind)
        ]
        if arguments.remove:
            if not then:
                raise DamQCError(f"The site has no event on {arguments.date}.")
            _saved(project, [], then)
            return
        events = then if then and not arguments.kind else [replace(new, id=then[0].id) if then else new]
        project = _saved(project, events * bool(arguments.kind), [])
    elif arguments.kind or arguments.remove or arguments.until or arguments.name:
        raise DamQCError("Give the day of the event (--date).")
    engine.run(project, Job())
    project = project.reloaded()
    found = [engine.before_and_after(project, each, Job()) for each in events]
    for own_changes in found:
        tell(f"{own_changes.event.title}, {own_changes.event.when}. {own_changes.summary}")
    if arguments.out:
        table: Table = [site_changes.COLUMNS, *(row for each in found for row in each.rows())]
        _tell_written(write_files(project, arguments.out, {}, {"site_events": table}, CsvStyle()), arguments.out)
    if not arguments.date:
        for each in unrecorded(Review(project), own):
            tell(f"Not recorded as an event: on {each.when}, {each.name}.")
        tell(f"The site has {words.count(len(events), 'recorded event')}.")


def plot(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    sensors = [project.find(name) for name in arguments.sensor]
    own = sensors[0].site if sensors and not arguments.site else the_site(project, arguments.site)
    same = [each for each in records.kept(project, SavedPlot, own) if each.name.casefold() == arguments.name.casefold()]
    if arguments.remove:
        if not same:
            raise DamQCError(f"There is no plot called '{arguments.name}'.")
        _saved(project, [], same)
        return
    key, years = (
        same[0].id if same else id_from("plot", own, arguments.name),
        Setting(0.0, "--years", "", bounds=(0, 200)).checked(arguments.years),
    )
    keys = tuple(dict.fromkeys(info.id for info in sensors))
    _saved(
        project,
        [
            SavedPlot(
                key, own, arguments.name.strip(), keys, arguments.against, arguments.pool, arguments.downwards, years
            )
        ],
        [],
    )


def predict(arguments: Namespace) -> None:
    project, level = open_project(arguments.project, arguments.reviewer), arguments.at_level
    pools = {info.site for info in project.sensors.values() if info.role == "level"} & set(project.sites)
    view = _view(project, pools.pop() if len(pools) == 1 and not arguments.site else the_site(project, arguments.site))
    what_if = engine.WhatIf(view.readings, Job())
    predictions = list((by_sensor := what_if.at(level)).values())
    tell(f"{what_if.summary(level)} {ABOUT_PREDICTIONS}")
    known = [each for each in predictions if not each.note]
    for each in known[:_MOST_TOLD]:
        tell(
            f"  {each.name}: {each.told(each.expected)} ± "
            f"{each.told(each.band)}{' (extrapolated)' * each.extrapolated}. {each.verdict}."
        )
    if len(known) > _MOST_TOLD:
        tell(f"  and {len(known) - _MOST_TOLD:,} more")
    if unknown := [each.name for each in predictions if each.note]:
        tell(f"Cannot tell: {words.listed(unknown)}. predictions.csv says why.")
    for figure in (view.held(each, level, by_sensor) for each in view.layout.sections):
        tell(f"{figure.title}. {figure.caption}")
    _tell_written(write_predictions(view, what_if, level, arguments.out, CsvStyle()), arguments.out)

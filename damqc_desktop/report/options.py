"""What an export holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.reporting import BUILT_IN, MONTH, SINCE_EVENT, WHOLE, Template, sections_in
from damqc_desktop.model.settings import setting
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.times import ONE_MONTH, Period, show_date
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.site import kept, save
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.assessing import month_to_report
from damqc_desktop.review.selection import Selection

_BEFORE_AN_EVENT = np.timedelta64(30, "D")


@dataclass(frozen=True)
class ExportOptions:
    template: str = setting(
        "", "Template", "standard, monthly, annual, after-event, cracks, or one that the project keeps."
    )
    start: str = setting(
        "",
        "From",
        "The first day, such as 2024-03-01, or a month, such as 2024-03. With no dates, the template chooses them.",
    )
    end: str = setting("", "To", "The last day or month. Empty ends at the last reading.")
    pdf: bool = setting(True, "PDF report", "Writes report.pdf.")
    docx: bool = setting(False, "Word report", "Writes report.docx, which can be edited.")
    workbook: bool = setting(False, "Excel workbook", "Writes report.xlsx, with the same tables as the CSV files.")
    each_site: bool = setting(
        False, "A folder for each site", "Writes a report and its files for each site, in one step."
    )
    wide: bool = setting(False, "Wide table", "Writes cleaned.csv, with a column for each sensor.")
    write_modes: bool = setting(
        False, "IMFs", "Writes modes.csv, with each sensor's OVMD modes. So does --modes with no number after it."
    )
    csv_separator: str = setting(
        "comma",
        "CSV separator",
        "Excel expects semicolons where decimals have commas.",
        choices=("comma", "semicolon", "tab"),
    )
    csv_decimal: str = setting(
        "point", "CSV decimal mark", "A decimal comma needs another separator.", choices=("point", "comma")
    )
    paper: str = setting("", "Paper", "The size of the report's pages.", choices=("A4", "Letter"))
    title: str = setting("", "Title", "Stands on the report's cover.")
    logo: str = setting("", "Logo", "A PNG or JPEG file for the cover, in place of the one that the project keeps.")
    all_sensors: bool | None = setting(None, "Plot every sensor", "Otherwise only sensors with events are plotted.")
    sections: str = setting("", "Sections", "The parts of the report, with spaces between.")


def templates(project: Project) -> dict[str, Template]:
    """By name, in lower case. One that the project keeps replaces a built-in one of its name."""
    return {each.name.casefold(): each for each in (*BUILT_IN, *kept(project, Template))}


def usual_template(selection: Selection) -> str:
    moving = list(filter(selection.project.can_move, selection.shown))
    return "cracks" if 2 * sum(map(selection.project.is_crack, moving)) > len(moving) else "standard"


def template_for(selection: Selection, options: ExportOptions) -> Template:
    """With whatever the options change in it."""
    known = templates(selection.project)
    if (name := (options.template or usual_template(selection)).casefold()) not in known:
        raise DamQCError(f"There is no template called '{options.template}', only {words.listed(list(known), 12)}.")
    own = known[name]
    return replace(
        own,
        title=options.title or own.title,
        paper=options.paper or own.paper,
        sections=sections_in(options.sections) or own.sections,
        all_sensors=own.all_sensors if options.all_sensors is None else options.all_sensors,
    )


def usual_dates(selection: Selection, template: Template) -> tuple[str, str]:
    """Those that a template chooses, back from the newest reading."""
    project = selection.project
    if template.period == WHOLE or not selection.shown:
        return "", ""
    newest = max(project.sensors[key].span.end for key in selection.shown)
    if template.period != SINCE_EVENT:
        month = month_to_report(newest)
        return str(month - (0 if template.period == MONTH else 11) * ONE_MONTH), str(month)
    if not (starts := [each.span.start for each in kept(project, SiteEvent) if each.site in selection.sites]):
        raise DamQCError("An after-event report needs an event. Record it under Site events, or with `damqc event`.")
    return show_date(max(starts) - _BEFORE_AN_EVENT), show_date(max(newest, *starts))


def period_for(selection: Selection, options: ExportOptions) -> Period:
    dates = options.start, options.end
    return Period.parse(*(dates if any(dates) else usual_dates(selection, template_for(selection, options))))


def keep_template(project: Project, name: str, options: ExportOptions, sensors: Sequence[int] | None = None) -> None:
    if not (name := name.strip()):
        raise DamQCError("A template needs a name.")
    own = template_for(Selection(project, sensors), options)
    save(project, [replace(own, id=id_from("template", name.casefold()), name=name)])

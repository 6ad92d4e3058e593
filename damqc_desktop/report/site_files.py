"""Writes a site's plan and sections, and what is expected with the pool held, as files of their own."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from damqc_desktop.model.files import staged
from damqc_desktop.model.predictions import Prediction
from damqc_desktop.model.site_figures import Plan, SectionFigure
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.csv_files import CsvStyle, Table
from damqc_desktop.report.figure_files import Drawn, Sheet, SiteSheet
from damqc_desktop.report.plan import PlanPainter
from damqc_desktop.report.section import SectionPainter
from damqc_desktop.report.svg import as_svg
from damqc_desktop.review.site_view import SiteView

if TYPE_CHECKING:
    from damqc_desktop.engine.what_if import WhatIf


def plan_sheet(title: str, plan: Plan) -> SiteSheet:
    return SiteSheet(title, "", partial(PlanPainter(plan.base).draw, plan=plan))


def section_sheet(title: str, figure: SectionFigure) -> SiteSheet:
    return SiteSheet(title, figure.caption, SectionPainter(figure).draw)


def write_files(
    project: Project, folder: Path, sheets: Mapping[str, Drawn], tables: Mapping[str, Table], style: CsvStyle
) -> list[Path]:
    """As SVG and CSV: all of them, or none."""
    with staged(folder, [project.path, *project.source_paths]) as scratch:
        for name, sheet in sheets.items():
            (scratch / f"{name}.svg").write_bytes(as_svg(sheet))
        for name, table in tables.items():
            with (scratch / f"{name}.csv").open("wb") as file:
                style.write_table(file, table, False)
        return [folder / file.name for file in sorted(scratch.iterdir())]


def site_sheets(view: SiteView, day: int) -> dict[str, Drawn]:
    title = view.layout.site or view.readings.project.title
    sheets: dict[str, Drawn] = {"plan": plan_sheet(title, view.plan(day))}
    sheets |= {
        f"section_{each.chainage:g}": section_sheet(title, view.section(each, day)) for each in view.layout.sections
    }
    return sheets | ({"crest": Sheet(crest, title, (0, 1))} if (crest := view.crest([day])).panels else {})


def _prediction_table(level: float, predictions: Iterable[Prediction]) -> Table:
    heading = (
        "sensor",
        "expected",
        "band",
        "extrapolated",
        "unit",
        "level",
        "latest",
        "movement",
        "margin_to_warning",
        "margin_to_action",
        "finding",
    )
    rows = (
        (
            each.name,
            round(each.expected, 6),
            round(each.band, 6),
            None if each.note else each.extrapolated,
            each.unit,
            level,
            round(each.latest, 6),
            round(each.movement, 6),
            round(each.margin("warning"), 6),
            round(each.margin("action"), 6),
            each.verdict,
        )
        for each in predictions
    )
    return [heading, *rows]


def write_predictions(view: SiteView, what_if: "WhatIf", level: float, folder: Path, style: CsvStyle) -> list[Path]:
    project, predictions = view.readings.project, what_if.at(level)
    sheets = {
        f"section_{each.chainage:g}_predicted": section_sheet(
            view.layout.site or project.title, view.held(each, level, predictions)
        )
        for each in view.layout.sections
    }
    tables: dict[str, Table] = {
        "predictions": _prediction_table(level, predictions.values()),
        "earlier_pools": list(what_if.earlier_table(level)),
    }
    return write_files(project, folder, sheets, tables, style)

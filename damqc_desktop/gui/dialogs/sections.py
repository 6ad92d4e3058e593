"""Draws a section: from the dam's main dimensions, from typed or pasted points, or from a sheet."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QHeaderView, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.forms import Dialog, Form, ask
from damqc_desktop.gui.dialogs.sheet import Sheet
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.site.sections import SectionView
from damqc_desktop.gui.widgets import button, column, holding, label, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.outlines import DESIGN, Dimensions, Point, points_of, with_points
from damqc_desktop.model.settings import Setting, build, describe
from damqc_desktop.model.site import FARTHEST, Section
from damqc_desktop.project import site as records
from damqc_desktop.project.journal import new_id
from damqc_desktop.review.site_view import SiteView

_ABOUT = (
    "Under Line write 'ground', 'design line', or a zone's name, such as Fill, Core, Drain or Concrete. An empty cell "
    "goes on with the line above. Offsets are positive downstream."
)
_FIELDS = {
    "chainage": Setting(0.0, "Chainage", "", "m", (-FARTHEST, FARTHEST)),
    "name": Setting("", "Name", ""),
    "reach": Setting(
        Section.reach, "Instruments within", "Those so near to its chainage are drawn on it.", "m", (0, 1e4)
    ),
    "off_the_line": Setting(
        "",
        "Leave off the line",
        "Piezometers that the phreatic line must not pass through, such as those in the foundation, with commas "
        "between.",
    ),
}


class SectionDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, site: SiteView, section: Section | None) -> None:
        self.session, self.site = session, site
        self.section = section or Section(new_id(), site.layout.site, 0.0)
        self.form, self.preview = Form(_FIELDS), SectionView()
        self.table = Sheet([tr("Line"), tr("Offset (m)"), tr("Elevation (m)")])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.dimensions = button(
            tr("From dimensions…"), self._ask_dimensions, tr("Draws the outline from the crest level and the slopes")
        )
        self.remove = button(tr("Remove"), self._remove)
        self.remove.setEnabled(section in records.kept(session.project, Section))
        tools = row(
            self.dimensions,
            button(
                tr("From a sheet…"),
                lambda: self.attempt(self._load),
                tr("With the columns chainage, line, offset and elevation"),
            ),
            self.remove,
        )
        left = holding(column(self.form, tools, (self.table, 1)))
        left.setFixedWidth(max(tools.sizeHint().width(), 330))
        super().__init__(
            parent,
            tr("Section"),
            (row(left, (column((self.preview, 1), label(tr(_ABOUT), "faint", True)), 1)), 1),
            act=self._save,
            verb=tr("Save"),
            size=(960, 500),
        )
        if section:
            self.form.show_values(
                {
                    "chainage": f"{section.chainage:g}",
                    "name": section.name,
                    "reach": f"{section.reach:g}",
                    "off_the_line": ", ".join(section.off_the_line),
                }
            )
        self._fill(points_of(self.section))
        self._entered = points_of(self.section)
        self.form.edited.connect(self._draw)
        self.table.itemChanged.connect(self._draw)

    def _fill(self, points: list[Point]) -> None:
        above = [None, *(name for name, _, _ in points)]
        self.table.blockSignals(True)
        self.table.fill(
            [
                [name * (name != last), f"{x:.10g}", f"{y:.10g}"]
                for (name, x, y), last in zip(points, above, strict=False)
            ],
            40,
        )
        self.table.blockSignals(False)
        self._draw()

    def _points(self) -> list[Point]:
        return [
            (self.table.text(line, 0), self.table.number(line, 1), self.table.number(line, 2))
            for line in self.table.filled_rows()
        ]

    def _typed(self) -> Section:
        values = {name: each.default for name, each in _FIELDS.items()} | self.form.values()
        values["off_the_line"] = tuple(filter(None, map(str.strip, values["off_the_line"].split(","))))
        return with_points(replace(self.section, **values), self._points())

    def _draw(self) -> None:
        try:
            self.preview.show_section(self.site.section(self._typed(), self.site.last_day))
        except DamQCError:  # half typed; saving says what is wrong
            return

    def _ask_dimensions(self) -> None:
        def draw(values: dict[str, Any]) -> None:
            design = [each for each in points_of(with_points(self.section, self._points())) if each[0] == DESIGN]
            self._fill(build(Dimensions, values).points() + design)

        ask(self, tr("The dam's dimensions"), describe(Dimensions), {}, draw, verb=tr("Draw"))

    def _load(self) -> None:
        if name := QFileDialog.getOpenFileName(self, tr("A sheet of sections"))[0]:
            sections = engine.sections_from_sheet(self.session.project, self.section.site, Path(name))
            for each in sections:
                self.site.layout.check_levels(each)
            self.session.change(lambda project: records.save(project, sections))
            self.session.tell_last_action()
            self.done(1)

    def _remove(self) -> None:
        self.session.change(lambda project: records.save(project, removed=[self.section]))
        self.done(1)

    def has_unsaved_work(self) -> bool:
        return len(self.table.filled_rows()) != len(self._entered)

    def _save(self) -> None:
        section, known = self._typed(), {each.name.casefold() for each in self.site.layout.items}
        if "chainage" not in self.form.values():
            raise DamQCError(tr("Give the section's chainage."))
        if unknown := [name for name in section.off_the_line if name.casefold() not in known]:
            raise DamQCError(tr("The site has no instrument called {}.").format(words.listed(unknown)))
        self.site.layout.check_levels(section)
        others = records.kept(self.session.project, Section, section.site)
        if any(each.chainage == section.chainage and each.id != section.id for each in others):
            raise DamQCError(tr("There is a section at that chainage already."))
        self.session.change(lambda project: records.save(project, [section]))

"""A file's columns in the import dialog: whether each is taken, which sensor it goes to, and what that is used as."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from damqc_desktop import engine
from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.import_files import ImportFile
from damqc_desktop.gui.widgets import Table, column, label, row, tr
from damqc_desktop.model.crack_settings import POSITION, WIDTH
from damqc_desktop.model.figures import style_colour
from damqc_desktop.model.kinds import KINDS, ROLES
from damqc_desktop.model.messages import message, say
from damqc_desktop.model.units import stated_unit
from damqc_desktop.project.snapshot import Project

_HEADINGS = ("Column", "Unit", "Readings", "Goes to", "Used as", "Thermometer")
_ROLE, _CRACK = "role:", "crack:"


def _box() -> QComboBox:
    return QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)


class ImportColumns(QWidget):
    """The lists under the table change every row that is selected."""

    picked = Signal()
    taking = Signal(list, bool)  # headings, and whether they are to be taken
    continuing = Signal(list, str)  # labels, and the sensor that they continue, or "new"
    set_up_changed = Signal()

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        self.table, self.take = Table(), QCheckBox(tr("Take"))
        self.goes_to, self.use, self.thermometer = _box(), _box(), _box()
        titles = [label(tr(text)) for text in _HEADINGS[3:]]
        lists = [
            part
            for title, box in zip(titles, (self.goes_to, self.use, self.thermometer), strict=True)
            for part in (title, (box, 1))
        ]
        self.setLayout(column((self.table, 1), row(self.take, label("  "), *lists), margin=4))
        for title in titles:
            title.setMinimumWidth(title.sizeHint().width())
        for role, name in ROLES.items():
            self.use.addItem(tr("Load: {}").format(tr(name).lower()), _ROLE + role)
        for kind in KINDS:
            self.use.addItem(tr(kind).capitalize(), kind)
            for reads in (WIDTH, POSITION) * (kind == "crack"):
                self.use.addItem(tr("Crack: {}").format(tr(reads)), _CRACK + reads)
        self.plan: Any = None
        self.matches: list[Any] = []
        self.left_out: list[tuple[str, str]] = []
        self._uses: dict[Any, tuple[str, str]] = {}  # the user's, by a sensor's identity: kind and role
        self._thermometers: dict[Any, Any] = {}
        self._reads: dict[Any, str] = {}  # empty where the user does not know
        self.unsettled: list[Any] = []  # the cracks of which it must be asked what their gauges read
        self._proposed: dict[Any, tuple[str, str]] = {}
        self._offered: list[Any] = []  # the thermometers in the list
        self.table.cells.extras[Qt.ItemDataRole.ForegroundRole] = self._colour
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.take.clicked.connect(self._take_clicked)
        self.goes_to.activated.connect(
            lambda: self.continuing.emit([each.label for each in self.selected], self.goes_to.currentData())
        )
        self.use.activated.connect(self._use_chosen)
        self.thermometer.activated.connect(self._thermometer_chosen)

    @property
    def selected(self) -> list[Any]:
        return [self.matches[line] for line in self.table.selected_rows() if line < len(self.matches)]

    @property
    def _new(self) -> list[Any]:
        return [each.target for each in self.selected if each.target and not each.target.id]

    def adopt(self, plan: Any) -> None:
        self.plan = plan
        self._proposed = {target: (target.kind, target.role) for target in plan.targets if not target.id}
        self._apply()

    def _apply(self) -> None:
        """The user's choices, over what was proposed. A site has one of each load, and the latest choice has it."""
        by_identity = {_key(target): target for target in self.plan.targets}
        chosen = {by_identity[key]: use for key, use in self._uses.items() if key in by_identity}
        uses = {target: use for target, use in self._proposed.items() if target not in chosen} | chosen
        loads = {(target.identity.site, role): target for target, (_, role) in uses.items()}
        for target, (kind, role) in uses.items():
            target.kind, target.role = kind, role if loads[target.identity.site, role] is target else ""
            if (key := _key(target)) in self._thermometers:
                target.thermometer, target.chose_thermometer = by_identity.get(self._thermometers[key]), True
            target.gauge_reads, target.chose_reading = self._reads.get(_key(target), ""), _key(target) in self._reads
        if self._uses or self._thermometers:
            engine.pair_thermometers(self.plan, self.project)
        self.unsettled = engine.settle_gauges(self.plan, self.project)

    def settle(self, reads: str) -> None:
        self._reads |= {_key(each): reads for each in self.unsettled}
        self._changed()

    def show_file(self, file: ImportFile | None) -> None:
        rows = self.table.selected_rows()
        current = self._text(rows[0], 0) if rows else ""
        self.matches = file.plan.matches if file and file.plan else []
        left_out = file.source.left_out if file and file.source else {}
        self.left_out = [(name, why) for name, why in left_out.items() if why != "no_table"]
        count = len(self.matches) + len(self.left_out)
        self.table.cells.show(list(map(tr, _HEADINGS)), count, self._text)
        self.table.size_columns(
            "A long name for a column", "kg/cm²", "Readings", "A long name for a sensor", "Load: air temperature"
        )
        in_doubt = (line for line, match in enumerate(self.matches) if match.doubt)
        as_before = (line for line in range(count) if self._text(line, 0) == current)
        self.table.select([next(in_doubt, next(as_before, 0))] if count else [])
        self._show_selection()

    def _use_of(self, target: Any) -> str:
        own = self.project.every_sensor[target.id] if target.id else target
        if not target.id and own.kind == "crack" and target.gauge_reads:
            return _CRACK + str(target.gauge_reads)
        return _ROLE + own.role if own.role else str(own.kind)

    def _text(self, line: int, at: int) -> str:
        if line >= len(self.matches):
            name, why = self.left_out[line - len(self.matches)]
            return {0: name, 3: tr("Not taken, {}").format(say(message(f"left.{why}")))}.get(at, "")
        match = self.matches[line]
        target = match.target
        if at < 3:
            unit = match.sensor.unit or (stated_unit("", match.sensor.channel) if match.sensor.kind == "crack" else "")
            return str((match.label, unit, f"{len(match.sensor):,}")[at])
        if not target:
            return tr("Which sensor?") * (at == 3)
        if at == 3:
            return tr("A new sensor") if match.is_new else str(target.shown)
        if at == 4:
            return self.use.itemText(self.use.findData(self._use_of(target)))
        return str(target.thermometer.shown) if target.thermometer else ""

    def _colour(self, line: int, at: int) -> QColor | None:
        style = "noise" if line >= len(self.matches) else "fail" if self.matches[line].doubt else ""
        return QColor(style_colour(style, theme.is_dark())) if style else None

    def _show_selection(self) -> None:
        chosen, new = self.selected, self._new
        self.take.setEnabled(bool(self.table.selected_rows()))
        self.take.setChecked(bool(chosen))
        self.goes_to.clear()
        if chosen:
            first = chosen[0]
            # No column may take another's sensor.
            own = {each.target for each in self.matches if each.is_new or each is not first}
            others = [each for each in self.plan.targets if each not in own and not each.removed] * (len(chosen) == 1)
            for target in dict.fromkeys([*others, *(option.target for option in first.options)]):
                self.goes_to.addItem(target.shown, target.shown if len(chosen) == 1 else "same")
            self.goes_to.insertItem(0, tr("A new sensor"), "new")
            self.goes_to.setCurrentIndex(max(self.goes_to.findText(first.target.shown), 0) if first.target else -1)
        self.goes_to.setEnabled(bool(chosen))
        self.use.setEnabled(bool(new))
        self.use.setCurrentIndex(
            self.use.findData(self._use_of(chosen[0].target)) if chosen and chosen[0].target else -1
        )
        self.thermometer.clear()
        if cracks := [each for each in new if each.kind == "crack"]:
            self._offered = [None, *engine.thermometers_among(self.plan, self.project)]
            self.thermometer.addItems([each.shown if each else tr("None") for each in self._offered])
            self.thermometer.setCurrentIndex(
                self._offered.index(cracks[0].thermometer) if cracks[0].thermometer in self._offered else 0
            )
        self.thermometer.setEnabled(bool(cracks))
        self.picked.emit()

    def _take_clicked(self, take: bool) -> None:
        left = [
            self.left_out[line - len(self.matches)][0]
            for line in self.table.selected_rows()
            if line >= len(self.matches)
        ]
        self.taking.emit(left if take else list(dict.fromkeys(each.sensor.channel for each in self.selected)), take)

    def _use_chosen(self) -> None:
        use = self.use.currentData()
        role = use.removeprefix(_ROLE) if use.startswith(_ROLE) else ""
        reads, use = (use.removeprefix(_CRACK), "crack") if use.startswith(_CRACK) else ("", use)
        for target in self._new[: 1 if role else None]:
            self._reads.pop(_key(target), None)
            self._reads |= {_key(target): reads} if reads else {}
            self._uses.pop(_key(target), None)
            self._uses[_key(target)] = ("rain" if role == "rain" else target.identity.kind if role else use), role
        self._changed()

    def _thermometer_chosen(self) -> None:
        chosen = self._offered[self.thermometer.currentIndex()]
        self._thermometers |= {_key(each): chosen and _key(chosen) for each in self._new if each.kind == "crack"}
        self._changed()

    def _changed(self) -> None:
        self._apply()
        self.table.viewport().update()
        self._show_selection()
        self.set_up_changed.emit()


def _key(target: Any) -> tuple[str, ...]:
    return tuple(target.identity[:5])

"""Turns the tables of one grid into sensors, and accounts for every row that it cannot use."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers import headings, makers
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.identity import Labels, find_labels, split_rows
from damqc_desktop.ingest.readers.layout import Table, find_column, find_layout
from damqc_desktop.ingest.readers.numbers import decimal_mark, is_number, to_numbers
from damqc_desktop.ingest.readers.stamps import NO_TIME
from damqc_desktop.ingest.readers.timing import read_times, show_offset
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import guess_kind
from damqc_desktop.model.messages import message
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.sources import ImportChoices, Source
from damqc_desktop.model.times import DAY, TIME

_EXAMPLES = 20
_PREVIEW_ROWS = 40
_MOST_SENSORS = 20_000


def _unescaped(name: str) -> str:
    """An export puts an apostrophe before text that a spreadsheet would take for a formula."""
    return re.sub(r"^'(?=['=+\-@])", "", name)


def _counts_rows(values: np.ndarray) -> bool:
    return len(values) > 20 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


class TableReader:
    def __init__(self, grid: Grid, choices: ImportChoices, source: Source) -> None:
        self.grid, self.choices, self.source = grid, choices, source
        self.layout = layout = find_layout(grid, choices)
        self.preamble = grid.head[: layout.first_row if layout.header_row is None else layout.header_row]
        self.labels = [find_labels(table, layout.sample, choices) for table in layout.tables]
        written = {
            column
            for table in layout.tables
            for part, column in table.time_columns.items()
            if part in ("date", "clock")
        }
        self.text_columns = written | {column for labels in self.labels for column in labels.columns}
        cells = (
            grid.typed_cells
            if grid.sheet
            else [cell for row in layout.sample for at, cell in enumerate(row) if at not in self.text_columns]
        )
        self.decimal = {"point": ".", "comma": ","}.get(choices.decimal) or decimal_mark(cells, grid.separator == ",")

    def _row_text(self, body: pd.DataFrame, row: int) -> list[str]:
        return ["" if pd.isna(cell) else str(cell).strip() for cell in body.loc[row]]

    def _report(self, body: pd.DataFrame, rows: pd.Index, code: str) -> None:
        texts = (" ".join(filter(None, self._row_text(body, row)))[:60] for row in rows[:_EXAMPLES])
        self.source.could_not_read(
            len(rows),
            [message(code, place=self.grid.where(row), text=text) for row, text in zip(rows, texts, strict=False)],
        )

    def _without_overlong_rows(self, body: pd.DataFrame) -> pd.DataFrame:
        """More numbers than headings means that the cells have slipped, most often on a decimal comma."""
        if self.layout.header_row is None or self.grid.separator in ("", " "):
            return body
        headed = len(self.grid.head[self.layout.header_row])
        overlong = np.zeros(len(body), bool)
        for column in body.columns[headed:]:
            overlong |= ~np.isnan(to_numbers(body[column], self.decimal)[0])
        if overlong.mean() > 0.3:
            hint = (
                " If the numbers have decimal commas, save the file with semicolons."
                if self.grid.separator == ","
                else ""
            )
            raise DamQCError(
                f"{self.grid.place(body.index[overlong][0])} has more values than there are headings.{hint}"
            )
        self._report(body, body.index[overlong], "row.overlong")
        return body[~overlong] if overlong.any() else body

    def _account_for(self, untimed: pd.DataFrame, table: Table) -> None:
        """Reports rows with no time, except blank ones, comments and the heading over again."""
        own = sorted([*table.time_columns.values(), *table.columns])
        untimed = untimed[own].dropna(how="all")
        time_column = min(table.time_columns.values())
        harmless = []
        heading_rows = [[*row, *[""] * own[-1]] for row in self.grid.head[: self.layout.first_row]]
        for row in untimed.index[:500]:
            cells = self._row_text(untimed, row)
            if (
                cells[0].startswith(("#", "%"))
                or not any(cells)
                or any(cells == [line[at] for at in own] for line in heading_rows)
            ):
                harmless.append(row)
            elif cells[own.index(time_column)] == table.names[time_column] != "" and not any(map(is_number, cells)):
                raise DamQCError(
                    f"a second table with other headings starts at {self.grid.place(row)}. "
                    "Save each table in a file of its own."
                )
        self._report(untimed, untimed.index.difference(harmless), "row.untimed")

    def _note_stray_dates(self, body: pd.DataFrame, ticks: np.ndarray) -> None:
        """A row a year or more from both its neighbours, which agree, is most likely mistyped."""
        steps = np.diff(ticks)
        rows = np.flatnonzero(np.abs(steps[:-1]) > 300 * DAY)
        rows = rows[np.abs(steps[rows] + steps[rows + 1]) < 0.2 * np.abs(steps[rows])] + 1
        if len(rows) <= _EXAMPLES:
            self.source.could_not_read(
                0,
                [message("row.stray", place=self.grid.where(body.index[row]), time=ticks[row]) for row in rows],
            )

    def _value_columns(
        self, body: pd.DataFrame, table: Table, label_columns: list[int]
    ) -> Iterator[tuple[int, np.ndarray]]:
        wanted = [find_column(name, table.names) for name in self.choices.columns.split(";") if name.strip()]
        plain = {column: headings.plain(table.names[column]) for column in table.columns}
        if not wanted and {"raw", "flag", "cleaned"} <= set(plain.values()):  # our own export
            wanted = [find_column("raw", table.names)]
        is_gnss = self.source.path.suffix.lower() in (".pos", ".tenv3")
        for column in table.columns:
            if column in label_columns:
                continue
            values, unreadable = to_numbers(body[column], self.decimal)
            count = int(np.count_nonzero(~np.isnan(values)))
            if wanted or is_gnss:
                taken = column in wanted or not wanted
            else:
                # A lone number in a long column is a fact about the sensor, such as its depth.
                filled = count > (len(body) > 20) and (count >= 3 or count >= len(unreadable))
                taken = (
                    filled
                    and not headings.NOT_A_SENSOR.search(plain[column])
                    and (bool(plain[column]) or not _counts_rows(values))
                )
            if taken:
                name, cells = table.names[column] or f"column {column + 1}", body[column].iloc[unreadable[:_EXAMPLES]]
                examples = [
                    message("cell.unreadable", place=self.grid.where(row), text=str(cell)[:40], column=name)
                    for row, cell in cells.items()
                ]
                self.source.could_not_read(0 if is_gnss else len(unreadable), [] if is_gnss else examples)
                yield column, values
            elif table.names[column]:
                self.source.left_out.append(table.names[column])

    def _channels(
        self, body: pd.DataFrame, table: Table, label_columns: list[int]
    ) -> list[tuple[str, str, np.ndarray, bool]]:
        """Heading, unit and values of each column, and whether it has blank cells."""
        columns = dict(self._value_columns(body, table, label_columns))
        if self.source.path.suffix.lower() in (".pos", ".tenv3") and not self.choices.columns:
            components = makers.gnss_components({table.names[column]: values for column, values in columns.items()})
            if components:
                return [(name, "m", values, False) for name, values in components.items()]
        described = makers.channels(self.preamble)
        channels = []
        for index, (column, values) in enumerate(columns.items()):
            unnamed = (
                described[index][0]
                if len(described) == len(columns)
                else self.source.path.stem
                if len(columns) == 1
                else ""
            )
            name = _unescaped(table.names[column]) or unnamed or f"Column {column + 1}"
            blanks = any(not row[column] for row in self.layout.sample)
            channels.append((name, table.units[column] or dict(described).get(name, ""), values, blanks))
        return channels

    def _sensors(self, body: pd.DataFrame, table: Table, labels: Labels) -> Iterator[Sensor]:
        timing = read_times(body, table, self.choices, self.decimal, self.source.path.suffix.lower())
        timed = timing.ticks != NO_TIME
        if not timed.all():
            self._account_for(body[~timed], table)
            body = body[timed]
        if not len(body):
            return
        ticks = timing.ticks[timed]
        self._note_stray_dates(body, ticks)
        groups, naming = split_rows(body, ticks, labels)
        if len(groups) > _MOST_SENSORS:
            raise DamQCError(
                f"it names more than {_MOST_SENSORS:,} sensors. Choose the sensor column (--sensor-column), or 'none'."
            )
        channels = self._channels(
            body, table, [*naming, *(column for column in (labels.site, labels.unit) if column is not None)]
        )
        kinds = [guess_kind(name, unit) for name, unit, _, _ in channels]
        logger = makers.logger_name(self.preamble, list(table.names.values())) or table.title
        crack_table = any("crack" in table.names[column].lower() for column in naming)
        self.source.understood |= {
            timing.choice: timing.value,
            "time_column": " + ".join(table.names[column] or str(column + 1) for column in table.time_columns.values()),
            "sensor_column": " + ".join(table.names[column] for column in naming) or "none",
            "site_column": "none" if labels.site is None else table.names[labels.site],
            "columns": "; ".join(name for name, *_ in channels),
            "utc_offset": show_offset(timing.utc_offset),
            "logger": logger,
        }
        for site, identifier, rows in groups:
            if naming and not identifier and len(groups) > 1:
                self._report(body, body.index[rows], "row.unnamed")
                continue
            identifier = _unescaped(identifier)
            if ticks[rows[0]] > ticks[rows[-1]]:
                rows = rows[::-1]
            times = ticks[rows].view(TIME)
            stated = [] if labels.unit is None else body[labels.unit].iloc[rows[:50]].dropna().tolist()
            for (heading, unit, values, blanks), kind in zip(channels, kinds, strict=True):
                own, kept = values[rows], slice(None)
                present = np.flatnonzero(~np.isnan(own))
                if not len(present) and len(groups) > 1 and len(channels) > 1:
                    continue
                # Blanks between weekly readings in a daily table are not missing readings.
                sparse = blanks and len(present) > 1 and np.median(np.diff(present)) > 1
                generic = bool(headings.GENERIC.match(headings.plain(heading)))
                main = (
                    generic
                    or (kind == "crack" and kinds.count("crack") == 1)
                    or (len(channels) == 1 and (len(groups) > 1 or crack_table))
                )
                name = identifier if identifier and main else heading
                unit = _unescaped(str(stated[0]).strip()) if stated and (main or not unit) else unit
                kind = "crack" if crack_table and main else guess_kind(name, unit) if generic else kind
                yield Sensor(
                    name, times[present if sparse else kept], own[present if sparse else kept], unit, kind,
                    site, identifier or logger, heading, timing.utc_offset,
                )  # fmt: skip

    def read(self) -> list[Sensor]:
        grid, layout, source = self.grid, self.layout, self.source
        if not source.preview:
            source.preview_from = max((layout.first_row if layout.header_row is None else layout.header_row) - 2, 0)
            source.preview = grid.head[source.preview_from : layout.first_row + _PREVIEW_ROWS]
        source.understood |= {
            "first_row": str(layout.first_row + 1),
            "decimal": "point" if self.decimal == "." else "comma",
        }
        body = self._without_overlong_rows(grid.body(layout.first_row, self.text_columns, self.decimal))
        if grid.cut_line:
            source.could_not_read(1, [grid.cut_line])
        return [
            sensor
            for table, labels in zip(layout.tables, self.labels, strict=True)
            for sensor in self._sensors(body, table, labels)
        ]

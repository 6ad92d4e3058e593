"""Turns the tables of one layout into sensors."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers import doubts, headings
from damqc_desktop.ingest.readers.cells import read_units
from damqc_desktop.ingest.readers.clocks import Clock
from damqc_desktop.ingest.readers.columns import Channel, Columns, unescaped
from damqc_desktop.ingest.readers.identity import Group, coded_names, find_labels, split_rows
from damqc_desktop.ingest.readers.layout import Labels, Layout, Table
from damqc_desktop.ingest.readers.lost_rows import LostRows
from damqc_desktop.ingest.readers.numbers import check_thousands, decimal_mark, is_number
from damqc_desktop.ingest.readers.series import in_one_unit, without_blanks, without_voids
from damqc_desktop.ingest.readers.stamps import NO_TIME
from damqc_desktop.ingest.readers.timing import Timing, read_times
from damqc_desktop.ingest.readers.zones import HOUR, find_zone, parse_zone, repeated_hours, show_offset
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import guess_kind, kind_on_sheet
from damqc_desktop.model.messages import message
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.sources import ImportChoices, Source
from damqc_desktop.model.times import DAY, TIME

_PREVIEW_ROWS = 40
_MOST_SENSORS = 20_000
_WRITTEN_TIMES = ("date", "date digits", "clock", "zone")
_MARKS = {"point": ".", "comma": ","}


def _days_apart(ticks: np.ndarray) -> float:
    days = np.unique(ticks[:2000][ticks[:2000] != NO_TIME] // DAY)
    return float(np.median(np.diff(days))) if len(days) > 2 else 0.0


class TableReader:
    """`known` are the headings of the project's sensors, and `earlier` is what files of this shape have settled."""

    def __init__(
        self, layout: Layout, choices: ImportChoices, source: Source, known: Collection[str], earlier: Mapping[str, Any]
    ) -> None:
        self.layout, self.choices, self.source, self.known, self.earlier = layout, choices, source, known, earlier
        self.lost = LostRows(layout, source)
        for table in layout.tables:  # a spreadsheet may have saved a format's dates as its own numbers
            dates = table.time_columns.get("date")
            if dates is not None and layout.sample and all(is_number(row[dates]) for row in layout.sample):
                table.time_columns["count"] = table.time_columns.pop("date")
        chosen = choices.sensor_column or choices.site_column
        self.labels = [
            table.labels
            if table.labels and not chosen
            else find_labels(table, layout.sample, choices, known, earlier.get("naming", ()))
            for table in layout.tables
        ]
        self.text_columns = {column for labels in self.labels for column in labels.columns} | {
            column for table in layout.tables for part, column in table.time_columns.items() if part in _WRITTEN_TIMES
        }
        self.text_columns |= {column for table in layout.tables for column in table.marks.values()}
        grid = layout.grid
        cells = (
            grid.typed_cells
            if grid.sheet
            else [cell for row in layout.sample for at, cell in enumerate(row) if at not in self.text_columns]
        )
        self.sure_mark = _MARKS.get(choices.decimal) or decimal_mark(
            cells, grid.separator == ",", earlier.get("decimal", "")
        )
        self.decimal = self.sure_mark or "."

    def _timing(self, body: pd.DataFrame, table: Table) -> Timing:
        earlier = self.earlier.get("date_order")
        timing = read_times(body, table, self.choices, self.decimal, earlier or self.layout.date_order)
        if "date_order" in timing.understood:
            # The days of one month, read in the wrong order, lie a month apart.
            if earlier and _days_apart(timing.ticks) > 27 > 3 * self.earlier.get("days_apart", 9):
                timing = read_times(body, table, self.choices, self.decimal, "")
            if days := _days_apart(timing.ticks):
                self.source.settled["days_apart"] = days
        return timing

    def _clock(self, timing: Timing, timed: np.ndarray) -> Clock:
        """What the file says of its zone outranks the user's choice, which is for files that say nothing."""
        stated, chosen = self.layout.zone, self.choices.utc_offset
        zone = timing.zone or find_zone(stated)
        if stated and not zone and not chosen:
            self.source.notices.append(message("zone.unknown", zone=stated))
        offsets = None if timing.offsets is None else timing.offsets[timed]
        clock = Clock(timing.ticks[timed], zone or (parse_zone(chosen) if chosen else None), offsets)
        if not zone:
            clock.check_it_changes(chosen)
        self.source.clock = clock.standard if self.source.clock is None else self.source.clock
        return clock

    def _channels(self, body: pd.DataFrame, table: Table, labels: Labels, naming: list[int]) -> list[Channel]:
        columns = Columns(body, self.layout, table, self.decimal)
        used = {*naming, *(column for column in (labels.site, labels.unit) if column is not None)}
        columns.sort_out(used, self.choices, self.known)
        for column, why in columns.left_out.items():
            self.source.left_out.setdefault(table.names[column] or f"Column {column + 1}", why)
        for channel in columns.channels:
            alone = len(columns.channels) == 1 and not naming
            channel.heading = channel.heading or (self.source.path.stem if alone else f"Column {channel.column + 1}")
            self.lost.unreadable_cells(body, channel)
            if not self.sure_mark and self.layout.grid.separator:
                check_thousands(channel.values)
        return columns.channels

    def _times(
        self, body: pd.DataFrame, group: Group, clock: Clock, channels: list[Channel]
    ) -> tuple[np.ndarray, np.ndarray]:
        """A group's rows in the order of logging, and their times."""
        steps = np.diff(clock.ticks[group.rows])
        rows = group.rows[::-1] if np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0) else group.rows
        ticks = clock.times_of(rows)
        if (np.diff(ticks) <= 0).any():
            repeated = repeated_hours(ticks) if clock.offset is None else set()
            self.source.repeated_hours |= repeated
            rest = ~np.isin(ticks // HOUR, list(repeated))
            self.lost.disorder(body.index[rows[rest]], ticks[rest])
            for channel in channels if self.choices.layout != "accept" else ():
                doubts.check_order(group.identifier or channel.heading, ticks[rest], channel.values[rows[rest]])
        return rows, ticks.view(TIME)

    def _sensors(self, body: pd.DataFrame, table: Table, labels: Labels) -> Iterator[Sensor]:
        timing = self._timing(body, table)
        timed = timing.ticks != NO_TIME
        if not timed.all():
            self.lost.untimed(body[~timed], table)
            body = body[timed]
        if not len(body):
            return
        clock = self._clock(timing, timed)
        groups, naming = split_rows(body, clock.ticks, table, labels)
        if len(groups) > _MOST_SENSORS:
            raise DamQCError(
                f"it names more than {_MOST_SENSORS:,} sensors. Choose the sensor column (--sensor-column), or 'none'."
            )
        self._note_what_was_understood(table, labels, naming, timing, clock)
        channels = self._channels(body, table, labels, naming)
        if channels and len(groups) == 1 and self.choices.layout != "accept":
            for column in (column for column in labels.possible if table.names[column] in self.source.left_out):
                doubts.check_for_names(
                    table.names[column], coded_names(body[column])[0], clock.ticks, channels[0].values
                )
        kinds = [
            kind_on_sheet(guess_kind(each.heading, each.unit), each.unit, self.layout.grid.sheet) for each in channels
        ]
        of_cracks = any(guess_kind(table.names[column], "") == "crack" for column in naming)
        mains = [
            bool(headings.GENERIC.match(headings.plain(channel.heading)))
            or (kind == "crack" and kinds.count("crack") == 1)
            or len(channels) == 1
            for channel, kind in zip(channels, kinds, strict=True)
        ]
        if labels.unit is not None:
            row_units = read_units(body[labels.unit])
            for channel in (each for each, main in zip(channels, mains, strict=True) if main or not each.unit):
                channel.observations = channel.observations.together_with(row_units)
        device = self.layout.device
        device = device._replace(table=device.table or table.title)
        for group in groups:
            if naming and not group.identifier and len(groups) > 1:
                self.lost.report(body, body.index[group.rows], "row.unnamed")
                continue
            rows, times = self._times(body, group, clock, channels)
            identifier = unescaped(group.identifier)
            for channel, kind, main in zip(channels, kinds, mains, strict=True):
                name = identifier if group.name and main else channel.heading
                sensor = Sensor(
                    name, times, channel.values[rows], channel.unit, "crack" if of_cracks and main else kind,
                    group.site, identifier or device.name, channel.heading, clock.offset,
                    observations=channel.observations.of_rows(rows, len(rows)),
                )  # fmt: skip
                sensor.device = sensor.device if identifier else device
                if len(groups) > 1 and len(channels) > 1 and not sensor.heard.any():
                    continue
                if len(sensor := without_blanks(sensor) if channel.has_blanks else sensor):
                    for each in in_one_unit(without_voids(sensor), labels.unit is not None):
                        yield replace(each, kind=guess_kind(name, each.unit)) if each.kind == "other" and main else each

    def _note_what_was_understood(
        self, table: Table, labels: Labels, naming: list[int], timing: Timing, clock: Clock
    ) -> None:
        def headed(columns: Collection[int]) -> list[str]:
            return [table.names[column] or f"Column {column + 1}" for column in columns]

        source = self.source
        source.understood |= timing.understood | {
            "time_column": " + ".join(headed(table.time_columns.values())),
            "sensor_column": " + ".join(headed(naming)) or "none",
            "site_column": "none" if labels.site is None else table.names[labels.site],
            "utc_offset": (self.layout.zone if find_zone(self.layout.zone) else "") or show_offset(clock.offset),
            "logger": self.layout.device.name,
        }
        settled = {
            "date_order": timing.understood.get("date_order"),
            "decimal": self.sure_mark,
            "naming": [table.names[column] for column in naming if table.names[column]],
        }
        source.settled |= {name: value for name, value in settled.items() if value}
        source.named_by_rows |= bool(naming) and table.labels is None and not self.choices.sensor_column

    def read(self) -> list[Sensor]:
        layout, source, grid = self.layout, self.source, self.layout.grid
        top = layout.first_row if layout.header_row is None else layout.header_row
        if not source.preview:
            source.preview = grid.head[max(top - 2, 0) : layout.first_row + _PREVIEW_ROWS]
            source.preview_from = max(top - 2, 0) + grid.rows_above
        source.title += " ".join([grid.sheet, *(cell for row in grid.head[:top][:8] for cell in row[:9]), ""])
        source.headings += [
            name or f"Column {column + 1}" for table in layout.tables for column, name in table.names.items()
        ]
        source.understood |= {
            "file_format": layout.format,
            "first_row": str(grid.number(layout.first_row)),
            "decimal": "point" if self.decimal == "." else "comma",
        }
        body = grid.body(layout.first_row, self.text_columns, self.decimal)
        # Rows may all be shorter than the heading.
        widest = max(max(table.names) for table in layout.tables)
        body = body.reindex(columns=range(widest + 1)) if widest >= body.shape[1] else body
        body = self.lost.without_overlong(body, self.decimal)
        self.lost.cut_line()
        if layout.misfits is not None:
            self.lost.report(layout.misfits, layout.misfits.index, "row.short")
        source.left_out |= dict.fromkeys(layout.other_parts, "no_table")
        source.codes = sorted({*source.codes, *layout.codes})
        return [
            sensor
            for table, labels in zip(layout.tables, self.labels, strict=True)
            for sensor in self._sensors(body, table, labels)
        ]

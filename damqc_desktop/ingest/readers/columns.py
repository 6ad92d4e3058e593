"""What becomes of each column of a table: a sensor's readings, remarks on them, or nothing, with the reason."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.cells import Cells, read_cells, read_marks, read_remarks, state_in
from damqc_desktop.ingest.readers.layout import Layout, Table, listed_columns
from damqc_desktop.model.observations import NOTHING, STATES, UNREADABLE, Observations
from damqc_desktop.model.sources import ImportChoices


@dataclass
class Channel:
    """A column of readings."""

    column: int
    heading: str
    unit: str
    values: np.ndarray
    observations: Observations
    has_blanks: bool  # and not only words such as NAN


def unescaped(name: str) -> str:
    """An export puts an apostrophe before text that a spreadsheet would take for a formula."""
    return re.sub(r"^'(?=['=+\-@])", "", name)


def _counts_rows(values: np.ndarray) -> bool:
    return len(values) > 20 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _why_not(heading: str, unit: str, cells: Cells) -> str:
    """Why a column does not look like a sensor, or an empty text."""
    plain, observed = headings.plain(heading), cells.observations
    numbers = np.count_nonzero(~np.isnan(cells.values))
    states, others = (np.count_nonzero(observed.meaning(*meanings)) for meanings in (STATES, [UNREADABLE]))
    if not numbers + states + others:
        return "empty"
    if headings.NOT_A_SENSOR.search(plain) or (not plain and _counts_rows(cells.values)):
        return "keeping" if numbers else "text"
    if numbers < 3 and others > numbers + (states if numbers else 0) and not (unit and numbers + states):
        return "text"
    # A lone depth at the top of a long column is a fact about the sensor.
    is_a_fact = numbers == 1 < len(cells.values) and headings.POSITION.match(plain) and not np.isnan(cells.values[0])
    return "keeping" if is_a_fact else ""


class Columns:
    """`known` are the headings of the project's sensors, which are taken whatever they hold."""

    def __init__(self, body: pd.DataFrame, layout: Layout, table: Table, decimal: str) -> None:
        self.body, self.layout, self.table, self.decimal = body, layout, table, decimal
        self.channels: list[Channel] = []
        self.left_out: dict[int, str] = {}

    def sort_out(self, labels: Collection[int], choices: ImportChoices, known: Collection[str]) -> None:
        table = self.table
        only, also, leave = (
            set(listed_columns(chosen, table.names).values())
            for chosen in (choices.columns, choices.also_take, choices.leave_out)
        )
        if not choices.columns and {"raw", "flag", "cleaned"} <= set(table.names.values()):  # our own export
            only = set(listed_columns("raw", table.names).values())
        for column in (column for column in table.columns if column not in labels):
            heading, cells = unescaped(table.names[column]), read_cells(self.body[column], self.decimal)
            blanks = any(not row[column] for row in self.layout.sample)
            why = _why_not(heading, table.units[column], cells)
            is_known = bool(heading) and headings.heading_key(heading) in known and column not in table.left_out
            may_be_dry = (
                why == "empty"
                and heading
                and column not in table.left_out
                and not headings.NOT_A_SENSOR.search(headings.plain(heading))
            )
            why = why if why == "empty" else table.left_out.get(column, why)
            if why and (column in only | also or is_known):
                why = "empty" if why == "empty" and blanks else ""
            if column in leave or ((only or choices.columns) and column not in only | also):
                why = "chosen" if column in leave else why or "chosen"
            if not why or (may_be_dry and column not in leave and not only):
                self.channels.append(Channel(column, heading, table.units[column], *cells, blanks))
            if why and (heading or why != "empty"):
                self.left_out[column] = why
        for column, why in list(self.left_out.items()):
            if why in ("text", "keeping") or column in table.marks.values():
                self._attach(column)
        # A column that is blank all month stays only if a remark says why, as "P2 dry" does.
        for channel in (each for each in self.channels if each.observations.meaning(*STATES).any()):
            self.left_out.pop(channel.column, None)
        self.channels = [each for each in self.channels if each.column not in self.left_out]

    def _is_about(self, column: int) -> list[Channel]:
        """The channels that a column such as `PZ1 flag` or `W2 clarity` names in its heading."""
        if stated := [each for each in self.channels if self.table.marks.get(each.column) == column]:
            return stated
        own = headings.plain(self.table.names[column])
        rest = headings.QUALITY.sub("", headings.REMARK.sub("", own)).strip()
        whole = [each for each in self.channels if rest and rest == headings.plain(each.heading)]
        first = own.split()[:1] if re.search(r"^\S*\d\S* ", own) and self.left_out[column] == "text" else None
        return whole or [each for each in self.channels if first == headings.plain(each.heading).split()[:1]]

    def _attach(self, column: int) -> None:
        """Keeps a column of remarks or quality marks with the readings that it speaks of."""
        plain, about = headings.plain(self.table.names[column]), self._is_about(column)
        is_remark = headings.REMARK.search(plain) is not None
        is_mark = headings.QUALITY.fullmatch(plain) is not None and self.left_out[column] == "text"
        if not (about or is_remark or is_mark):
            return
        cells = self.body[column]
        observed = read_remarks(cells) if is_remark else read_marks(cells, self.layout.marks)
        self.left_out[column] = "remarks"
        for channel, own in zip(
            about or self.channels, self._shared_out(observed, about or self.channels), strict=True
        ):
            channel.observations = channel.observations.together_with(own)

    @staticmethod
    def _shared_out(observed: Observations, channels: list[Channel]) -> list[Observations]:
        """A remark that names some of a row's sensors is theirs alone. "Dry", said of a blank, is its state."""
        names = [next(iter(headings.plain(each.heading).split()), "") for each in channels]
        words = [set(re.findall(r"\w+", each.text.casefold())) for each in observed.table]
        named = [own.intersection(name for name in names if re.search(r"\d", name)) for own in words]
        states = [state_in(each.text) for each in observed.table]
        shares = []
        for name, channel in zip(names, channels, strict=True):
            table = [
                each if not own or name in own else NOTHING for each, own in zip(observed.table, named, strict=True)
            ]
            of_blanks = [
                each._replace(meaning=state) if state and each.text and (own or len(channels) == 1) else each
                for each, own, state in zip(table, named, states, strict=True)
            ]
            index = observed.index + np.int32(len(table)) * np.isnan(channel.values)
            shares.append(Observations(index, table + of_blanks).of_rows(slice(None), len(index)))
        return shares

"""In a long table, which columns say whose reading a row is."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.cells import is_reading
from damqc_desktop.ingest.readers.layout import Labels, Table, find_column
from damqc_desktop.ingest.readers.numbers import MISSING_WORDS
from damqc_desktop.model.kinds import guess_kind
from damqc_desktop.model.sources import ImportChoices

_A_NAME = re.compile(r"[^\W\d_]{1,6}[-_ ]?\d[\w./-]{0,8}")


def _kinds_of_column(table: Table, sample: list[list[str]], known: Collection[str]) -> tuple[list[int], list[int]]:
    """Those of text, and those of whole numbers that may be names."""
    texts, wholes = [], []
    for column in table.columns:
        name, cells = table.names[column], [row[column] for row in sample if row[column] not in MISSING_WORDS]
        is_a_sensor = headings.heading_key(name) in known and not headings.PART_OF_A_SENSOR.match(headings.plain(name))
        if column in table.left_out or is_a_sensor or not cells:
            continue
        if sum(not is_reading(cell) for cell in cells) > len(cells) / 2:
            texts.append(column)
        elif not table.units[column] and all(cell.isdecimal() or not is_reading(cell) for cell in cells):
            # Under `id`, numbers that never repeat count the rows.
            counts = len(set(cells)) == len(cells) >= 3 and "id" in headings.plain(name).split()
            wholes += [column] * (not counts)
    return texts, wholes


def _reads_whole_numbers(table: Table, column: int) -> bool:
    """Under `crack` or `gauge`, numbers name a sensor before the time, and are its readings after it."""
    heading = headings.plain(table.names[column])
    is_sensors = re.fullmatch("crack|gauge|gage|piezometer|well|균열", heading) is not None
    has_values = any(
        headings.GENERIC.match(headings.plain(table.names[other]))
        or guess_kind(table.names[other], "") == guess_kind(heading, "") != "other"
        for other in table.columns
        if other != column
    )
    return is_sensors and not has_values and column > min(table.time_columns.values())


def find_labels(
    table: Table, sample: list[list[str]], choices: ImportChoices, known: Collection[str], earlier: Sequence[str]
) -> Labels:
    """`known` are the headings of the project's sensors. `earlier` told sensors apart in files like this one."""
    plain = {column: headings.plain(table.names[column]) for column in table.columns}
    texts, wholes = _kinds_of_column(table, sample, known)
    wholes = [column for column in wholes if not _reads_whole_numbers(table, column)]

    def headed(pattern: re.Pattern[str], chosen: str = "") -> list[int]:
        if chosen:
            return [find_column(name, table.names) for name in chosen.split(";") if chosen != "none"]
        return [column for column in sorted(texts + wholes) if pattern.match(plain[column])]

    site, unit = headed(headings.SITE, choices.site_column)[:1], headed(headings.UNIT)[:1]
    named, parts, possible = headed(headings.SENSOR, choices.sensor_column), [], []
    if not choices.sensor_column:
        if len(named) == len(table.columns):
            named = [column for column in named if column in texts]
        before_the_time = range(min(table.time_columns.values()))
        if not any(table.names.values()) and (first := [column for column in texts if column in before_the_time]):
            named = first + [
                column
                for column in wholes
                if column in before_the_time and _repeat(sample, column) and column > first[0]
            ]
        others = [column for column in texts if column not in site + unit + named]
        named += [column for column in others if table.names[column] in earlier or _holds_names(table, sample, column)]
        positions = [column for column in table.columns if headings.POSITION.match(plain[column])]
        parts = headed(headings.PART_OF_A_SENSOR) + [column for column in positions if table.names[column] in earlier]
        possible = [column for column in others if not headings.NOT_A_NAME.search(plain[column])]
        possible += [column for column in positions if _repeat(sample, column) or _is_one_survey(table, sample)]
    possible = [column for column in possible if column not in named + parts]
    return Labels(next(iter(site), None), next(iter(unit), None), named, parts, possible)


def _holds_names(table: Table, sample: list[list[str]], column: int) -> bool:
    """Under a heading that we do not know: names such as PZ-3, before the first column of numbers."""
    heading = headings.plain(table.names[column])
    if headings.NOT_A_NAME.search(heading) or headings.EQUIPMENT.search(heading):
        return False
    numbers = (other for other in table.columns if all(is_reading(row[other]) for row in sample[:5] if row[other]))
    cells = [row[column] for row in sample if row[column]]
    counts_rows = len(set(cells)) == len(cells) > 12 and guess_kind(heading, "") == "other"
    return column < next(numbers, 0) and not counts_rows and all(map(_A_NAME.fullmatch, cells))


def _repeat(sample: list[list[str]], column: int) -> bool:
    return len({row[column] for row in sample}) <= len(sample) / 2


def _is_one_survey(table: Table, sample: list[list[str]]) -> bool:
    return _repeat(sample, min(table.time_columns.values()))


def name_key(name: str) -> str:
    """Names that differ only in case, spacing, the width of their letters or a last stop are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def coded_names(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """An empty cell is an empty name."""
    codes, cells = pd.factorize(column.to_numpy(object))
    names = [*(" ".join(str(cell).split()) for cell in cells), ""]
    first: dict[str, int] = {}
    canonical = np.array([first.setdefault(name_key(name), index) for index, name in enumerate(names)])
    return canonical[codes], names


def _repeats(ticks: np.ndarray, groups: np.ndarray) -> int:
    return int(pd.DataFrame({"time": ticks, "group": groups}).duplicated().sum())


class Group(NamedTuple):
    """The rows of one sensor, or of one instrument with several."""

    site: str
    name: str
    identifier: str  # the name with its parts
    rows: np.ndarray


def split_rows(body: pd.DataFrame, ticks: np.ndarray, table: Table, labels: Labels) -> tuple[list[Group], list[int]]:
    """With the columns that gave the identifiers."""
    groups = np.zeros(len(body), np.int64)
    coded = {}
    for column in [*([] if labels.site is None else [labels.site]), *labels.named, *labels.parts, *labels.possible]:
        # A site or a sensor is often typed once, above its rows.
        typed_once = column == labels.site or (column in labels.named and body[column].isna().mean() >= 0.5)
        codes, names = coded_names(body[column].ffill() if typed_once else body[column])
        finer = pd.factorize(groups * len(names) + codes)[0]
        if column in labels.possible:
            repeats = _repeats(ticks, groups)
            too_fine = finer.max() > len(body) / 2 and not headings.POSITION.match(headings.plain(table.names[column]))
            if repeats < 0.2 * len(body) or _repeats(ticks, finer) > 0.7 * repeats or too_fine:
                continue
        groups, coded[column] = finer, (codes, names)
    if not coded:
        return [Group("", "", "", np.arange(len(body)))], []
    used = [column for column in coded if column != labels.site]
    order = np.argsort(groups, kind="stable")
    found = []
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        label = {column: names[codes[rows[0]]] for column, (codes, names) in coded.items()}
        label |= {column: f"{label[column]} ft" for column in used if table.units[column] in ("ft", "feet")}
        identifier = " ".join(filter(None, (label[column] for column in used)))
        name = identifier if any(label[column] for column in used if column not in labels.parts) else ""
        found.append(Group("" if labels.site is None else label[labels.site], name, identifier, rows))
    return found, used

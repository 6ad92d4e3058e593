"""In a long table, which columns say whose reading a row is."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.layout import Table, find_column
from damqc_desktop.ingest.readers.numbers import MISSING_WORDS, is_number
from damqc_desktop.model.sources import ImportChoices


@dataclass(frozen=True)
class Labels:
    """Columns that may hold names, and so must be read as text."""

    site: int | None
    unit: int | None
    named: list[int]  # headed as a sensor's name
    unnamed: list[int]  # any other text, which counts only if it tells repeated times apart

    @property
    def columns(self) -> list[int]:
        return [column for column in (self.site, self.unit, *self.named, *self.unnamed) if column is not None]


def find_labels(table: Table, sample: list[list[str]], choices: ImportChoices) -> Labels:
    plain = {column: headings.plain(table.names[column]) for column in table.columns}
    texts, wholes = [], []
    for column in table.columns:
        cells = [row[column] for row in sample if row[column]]
        if sum(not is_number(cell) and cell not in MISSING_WORDS for cell in cells) > len(cells) / 2:
            texts.append(column)
        elif cells and not table.units[column] and all(cell.isdecimal() or not is_number(cell) for cell in cells):
            # Under `id`, numbers that never repeat count the rows; under `crack`, they are readings.
            wholes += (
                [column] if len(set(cells)) < len(cells) or len(cells) < 3 or "id" not in plain[column].split() else []
            )

    def headed(pattern: re.Pattern[str], chosen: str = "") -> list[int]:
        if chosen:
            return [] if chosen == "none" else [find_column(chosen, table.names)]
        return [column for column in sorted(texts + wholes) if pattern.match(plain[column])]

    site, unit = headed(headings.SITE, choices.site_column)[:1], headed(headings.UNIT)[:1]
    named = headed(headings.SENSOR, choices.sensor_column)
    if not choices.sensor_column and len(named) == len(table.columns):
        named = [column for column in named if column in texts]
    others = [
        column for column in texts if column not in site + unit + named and not headings.REMARK.search(plain[column])
    ]
    others += [
        column
        for column in table.columns
        if plain[column] in ("depth", "elevation", "chainage")
        and len({row[column] for row in sample}) <= len(sample) / 2
    ]
    return Labels(next(iter(site), None), next(iter(unit), None), named, [] if choices.sensor_column else others)


def _coded(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Names that differ only in case or spacing are one name. An empty cell is an empty name."""
    codes, cells = pd.factorize(column.to_numpy(object))
    names = [*(" ".join(str(cell).split()) for cell in cells), ""]
    first: dict[str, int] = {}
    canonical = np.array([first.setdefault(name.casefold(), index) for index, name in enumerate(names)])
    return canonical[codes], names


def _repeats(ticks: np.ndarray, groups: np.ndarray) -> int:
    return int(pd.DataFrame({"time": ticks, "group": groups}).duplicated().sum())


def split_rows(
    body: pd.DataFrame, ticks: np.ndarray, labels: Labels
) -> tuple[list[tuple[str, str, np.ndarray]], list[int]]:
    """(site, identifier, rows) for each sensor, and the columns that gave the identifiers."""
    groups = np.zeros(len(body), np.int64)
    coded = {}
    for column in [*([] if labels.site is None else [labels.site]), *labels.named, *labels.unnamed]:
        # A site is often typed once, above its rows.
        codes, names = _coded(body[column].ffill() if column == labels.site else body[column])
        finer = pd.factorize(groups * len(names) + codes)[0]
        if column in labels.unnamed:
            repeats = _repeats(ticks, groups)
            if repeats < 0.2 * len(body) or _repeats(ticks, finer) > 0.7 * repeats or finer.max() > len(body) / 2:
                continue
        groups, coded[column] = finer, (codes, names)
    used = [column for column in coded if column != labels.site]
    order = np.argsort(groups, kind="stable")
    found = []
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        label = {column: names[codes[rows[0]]] for column, (codes, names) in coded.items()}
        site = "" if labels.site is None else label[labels.site]
        found.append((site, " ".join(label[column] for column in used).strip(), rows))
    return found, used

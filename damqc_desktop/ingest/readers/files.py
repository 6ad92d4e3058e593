"""From a path to sensors."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from damqc_desktop.ingest.readers.delimited import as_utf8, text_grid
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import NoTable
from damqc_desktop.ingest.readers.numbers import is_number, parse_number
from damqc_desktop.ingest.readers.spelling import is_date
from damqc_desktop.ingest.readers.tables import TableReader
from damqc_desktop.ingest.readers.workbook import is_workbook, sheet_grids
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.messages import say
from damqc_desktop.model.sensor import Sensor, distinct_names, without_codes
from damqc_desktop.model.settings import build, describe
from damqc_desktop.model.sources import SEPARATORS, SUFFIXES, ImportChoices, Source

LARGEST_FILE = 500_000_000
_USUAL_CODES = (-9999.0, -99999.0, -999999.0, -9999.9, -9999.99, -999.9, -999.99, -999.0)


def expand(paths: Iterable[Path]) -> list[Path]:
    """Files as given, and the data files in and below each folder."""
    files = []
    for path in paths:
        if path.is_dir():
            found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in SUFFIXES and file.is_file()]
            files += [file for file in found if not file.name.startswith((".", "~$"))]
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise DamQCError(f"it is larger than {LARGEST_FILE // 10**6} MB. Split it by years.")
        return path.read_bytes()
    except OSError as cause:
        raise DamQCError(f"it cannot be opened ({cause.strerror}).") from None


def _shape(grid: Grid) -> str:
    """The last line of words above the numbers, which files from one logger share."""
    start = next((at for at, row in enumerate(grid.head) if any(map(is_date, row)) and any(map(is_number, row))), 1)
    worded = [row for row in grid.head[:start] if sum(map(bool, row)) > 1][-3:]
    return hashlib.sha256(re.sub(r"\d", "", repr(worded)).encode()).hexdigest()[:16] if worded else ""


def _codes(sensors: list[Sensor], missing: str) -> list[float]:
    if missing.strip().lower() == "none":
        return []
    if missing.strip():
        codes = [parse_number(code.rstrip(","), ".") for code in missing.replace(";", " ").split()]
        if None in codes:
            raise DamQCError(f"the missing-value codes '{missing}' are not numbers with spaces between.")
        return [code for code in codes if code is not None]
    found, real = set(), set()
    for values in (sensor.raw[sensor.raw < -900] for sensor in sensors):
        for code in set(_USUAL_CODES).intersection(values.tolist() if len(values) < 64 else np.unique(values).tolist()):
            found.add(code)
            # A strain gauge may pass through -999 on its way.
            if (np.abs(values[~np.isin(values, _USUAL_CODES)] / code - 1) < 0.05).any():
                real.add(code)
    return sorted(found - real)


def _by_period(sheet: str) -> bool:
    return is_date(sheet) or is_date(f"{sheet} 2000") or bool(re.fullmatch(r"(19|20)\d\d年?|\d\d?[月월]", sheet))


def _join_sheets(sheets: dict[str, list[Sensor]]) -> list[Sensor]:
    """Sheets named for years or months carry on from one another. Other sheets hold other instruments."""
    if len(sheets) == 1:
        return next(iter(sheets.values()))
    if not all(map(_by_period, sheets)):
        for sheet, sensors in sheets.items():
            for sensor in sensors:
                sensor.logger = sensor.logger if sensor.logger == sensor.name else f"{sheet} {sensor.logger}".strip()
        return [sensor for sensors in sheets.values() for sensor in sensors]
    parts: dict[tuple[str, ...], list[Sensor]] = {}
    for sensors in sheets.values():
        for sensor, name in zip(
            sensors, distinct_names([(each.site, each.logger, each.name) for each in sensors]), strict=True
        ):
            parts.setdefault((sensor.site, name), []).append(sensor)
    joined = (
        (same[0], np.concatenate([each.times for each in same]), np.concatenate([each.raw for each in same]))
        for same in parts.values()
    )
    return [replace(first, times=times, values=raw, raw=raw) for first, times, raw in joined]


def grids_in(data: bytes, choices: ImportChoices, source: Source) -> Iterator[Grid]:
    if is_workbook(data):
        yield from sheet_grids(data, choices.sheet)
        return
    text, encoding = as_utf8(data, choices.encoding)
    grid = text_grid(text, choices)
    source.understood |= {
        "encoding": encoding,
        "separator": next(name for name, mark in SEPARATORS.items() if mark == grid.separator),
    }
    yield grid


def _read(source: Source, data: bytes, chosen: Mapping[str, Any], recall: Callable[[str], Mapping[str, Any]]) -> None:
    if not data or data.isspace():
        raise DamQCError("the file is empty.")
    grids = grids_in(data, build(ImportChoices, chosen), source)
    first = list(islice(grids, 1))
    source.shape = _shape(first[0]) if first else ""
    remembered = recall(source.shape) if source.shape else {}
    source.chosen = {**remembered, **chosen}
    choices = build(ImportChoices, source.chosen)
    sheets, refusals = {}, []
    for grid in grids_in(data, choices, source) if remembered else chain(first, grids):
        try:
            if sensors := TableReader(grid, choices, source).read():
                sheets[grid.sheet] = sensors
        except NoTable as cause:
            refusals.append(cause)
            source.left_out += [f"sheet {grid.sheet}"] * bool(grid.sheet)
        finally:
            source.preview = source.preview or grid.head[:40]
    if not sheets:
        first_problem = f"; {say(source.problems[0])}" if source.problems else ""
        raise refusals[0] if refusals else DamQCError(f"no column holds readings with times{first_problem}.")
    source.sensors = _join_sheets(sheets)
    source.codes = _codes(source.sensors, choices.missing)
    source.understood["missing"] = " ".join(f"{code:g}" for code in source.codes) or "none found"
    for sensor in source.sensors:
        sensor.values = without_codes(sensor.raw, source.codes)
        if choices.logger:
            sensor.logger = choices.logger if sensor.logger != sensor.name else f"{choices.logger} {sensor.logger}"


def read_source(
    path: Path,
    chosen: Mapping[str, Any],
    recall: Callable[[str], Mapping[str, Any]] = lambda shape: {},
    whole_lines: bool = False,
) -> Source:
    """`recall` gives the choices remembered for a shape of file. With `whole_lines`, a last line
    that has no end yet is left for later. An error carries what was read so far as its `source`."""
    source = Source(path, "")
    try:
        data = read_bytes(path)
        if whole_lines and not is_workbook(data):
            data = data[: data.rfind(b"\n") + 1]
        source.sha256 = hashlib.sha256(data).hexdigest()
        _read(source, data, chosen, recall)
    except DamQCError as error:
        error.args, error.source = (f"{path}: {error}",), source
        raise
    return source


def read_sensors(path: str | PathLike[str], **choices: Any) -> list[Sensor]:
    """Every sensor in a file. Choices have the names of the command's options, such as `date_order="dmy"`."""
    if unknown := choices.keys() - describe(ImportChoices).keys():
        raise DamQCError(f"There is no import choice called '{min(unknown)}'.")
    sensors = read_source(Path(path), choices).sensors
    for sensor, name in zip(
        sensors, distinct_names([(each.site, each.logger, each.name) for each in sensors]), strict=True
    ):
        sensor.name = name
    return sensors

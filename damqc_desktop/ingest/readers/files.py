"""From a path to sensors."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from damqc_desktop.ingest.formats import TABLES, WHOLE_FILES
from damqc_desktop.ingest.readers import doubts, headings
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.guessing import find_layout
from damqc_desktop.ingest.readers.layout import Layout, listed_columns
from damqc_desktop.ingest.readers.numbers import is_number, parse_number
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.ingest.readers.spelling import is_date
from damqc_desktop.ingest.readers.tables import TableReader
from damqc_desktop.ingest.readers.workbook import is_workbook
from damqc_desktop.ingest.readers.zones import HOUR
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError, NoReadings
from damqc_desktop.model.messages import message, say
from damqc_desktop.model.sensor import Device, Sensor, distinct_names
from damqc_desktop.model.settings import build, describe
from damqc_desktop.model.sources import ImportChoices, Knowledge, Source

_OF_THE_GRID = ("file_format", "encoding", "separator", "sheet")
_UNNAMED_SHEET = re.compile(
    r"(sheet|tabelle|feuil(le)?|hoja|foglio|blad|planilha|arkusz|лист|工作表|시트|data|) ?\d*", re.I
)
_USUAL_CODES = (-9999.0, -99999.0, -999999.0, -9999.9, -9999.99, -999.9, -999.99, -999.0)


def _shape(grid: Grid) -> str:
    """The last line of words above the numbers, which files from one logger share."""
    start = next((at for at, row in enumerate(grid.head) if any(map(is_date, row)) and any(map(is_number, row))), 1)
    worded = [row for row in grid.head[:start] if sum(map(bool, row)) > 1][-3:]
    return hashlib.sha256(re.sub(r"\d", "", repr(worded)).encode()).hexdigest()[:16] if worded else ""


def _codes(sensors: list[Sensor], missing: str, stated: list[float]) -> list[float]:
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
    return sorted(found - real | set(stated))


def _by_period(sheet: str) -> bool:
    return is_date(sheet) or is_date(f"{sheet} 2000") or bool(re.fullmatch(r"(19|20)\d\d年?|\d\d?[月월]", sheet))


def _own_name(sensor: Sensor) -> tuple[str, str, str]:
    return sensor.site, sensor.logger, sensor.name


def _name_twins(sensors: list[Sensor]) -> None:
    """Two columns with one heading are told apart by their units, or else by their order."""
    units: dict[tuple[str, ...], str] = {}
    seen = Counter[tuple[str, ...]]()
    for sensor in sensors:
        if units.setdefault(_own_name(sensor), sensor.unit) != sensor.unit and sensor.unit:
            sensor.name += f" ({sensor.unit})"
        seen[own := _own_name(sensor)] += 1
        sensor.name += f" ({seen[own]})" * (seen[own] > 1)


def _own_table(sheet: str, stem: str) -> str:
    """What a sheet's name says of its sensors: nothing, if it is a period, its file's name or the program's own."""
    if _by_period(sheet) or sheet == stem[:31] or _UNNAMED_SHEET.fullmatch(sheet):
        return ""
    parts = re.sub(r"(19|20)\d\d([-_. ]\d\d?){0,2}", " ", sheet).replace("_", " ").split()
    return " ".join(part for part in parts if not (part.isalpha() and is_date(f"{part} 2000")))


def _join_sheets(sheets: dict[str, list[Sensor]], stem: str) -> list[Sensor]:
    """Sheets named for years or months carry on from one another. Other sheets hold other instruments."""
    for sensors in sheets.values():
        _name_twins(sensors)
    if len(sheets) == 1 or not all(map(_by_period, sheets)):
        for sheet, sensors in sheets.items():
            for sensor in (sensor for sensor in sensors if sensor.logger != sensor.name):
                if sensor.logger == sensor.device.name:
                    table = _own_table(sheet, stem) if len(sheets) == 1 else sheet
                    sensor.device = sensor.device._replace(table=f"{table} {sensor.device.table}".strip())
                sensor.logger = f"{sheet * (len(sheets) > 1)} {sensor.logger}".strip()
        return [sensor for sensors in sheets.values() for sensor in sensors]
    parts: dict[tuple[str, ...], list[Sensor]] = {}
    for sensor in chain(*sheets.values()):
        parts.setdefault((*map(headings.heading_key, _own_name(sensor)), sensor.unit), []).append(sensor)
    joined = [first.followed_by(others) for first, *others in parts.values()]
    _name_twins(joined)
    return joined


def _layouts_of(grid: Grid, choices: ImportChoices) -> list[Layout]:
    found = next(filter(None, (read(grid) for read in TABLES if choices.file_format == "auto")), [])
    if found and not (choices.time_column or choices.first_row):
        return found
    guessed = find_layout(grid, choices)
    return [replace(guessed, device=found[0].device, zone=found[0].zone) if found else guessed]


def _described(file: File) -> list[Layout]:
    return next(filter(None, (read(file) for read in WHOLE_FILES if file.choices.file_format == "auto")), [])


def _first_look(file: File) -> tuple[list[Layout], Iterator[Grid], str]:
    """The layouts of a file that describes itself, or else its grids; and its shape."""
    if layouts := _described(file):
        described = repr([layouts[0].format, *layouts[0].tables[0].names.values()])
        return layouts, iter(()), hashlib.sha256(described.encode()).hexdigest()[:16]
    grids = file.grids()
    first = list(islice(grids, 1))
    return [], chain(first, grids), _shape(first[0]) if first else ""


def _sensors(file: File, source: Source, chosen: Mapping[str, Any], knowledge: Knowledge) -> dict[str, list[Sensor]]:
    """By sheet."""
    file.choices = build(ImportChoices, chosen)
    layouts, grids, source.shape = _first_look(file)
    if "encoding" in chosen:  # the next file's shape will be found before its encoding is remembered
        with suppress(DamQCError):
            source.shape = _first_look(replace(file, choices=replace(file.choices, encoding=""), understood={}))[2]
    source.chosen = {**knowledge.choices.get(source.shape, {}), **chosen}
    choices = build(ImportChoices, source.chosen)
    if any(getattr(choices, name) != getattr(file.choices, name) for name in _OF_THE_GRID):
        file = replace(file, choices=choices)
        layouts, grids, _ = _first_look(file)
    earlier, sheets, refusals = knowledge.settled.get(source.shape, {}), dict[str, list[Sensor]](), []
    for grid in [layouts[0].grid] if layouts else grids:
        try:
            for layout in layouts or _layouts_of(grid, choices):
                if sensors := TableReader(layout, choices, source, knowledge.headings, earlier).read():
                    sheets.setdefault(grid.sheet, []).extend(sensors)
        except NoReadings as cause:
            refusals.append(cause)
        finally:
            source.preview = source.preview or grid.head[:40]
    if not sheets:
        first_problem = f"; {say(source.problems[0])}" if source.problems else ""
        _check_columns_exist(source, choices)
        raise refusals[0] if refusals else NoReadings(f"no column holds readings with times{first_problem}.")
    why = "chosen" if choices.sheet else "no_table"
    source.left_out |= {f"sheet {name}": why for name in file.sheets if name not in sheets}
    return sheets


def _check_columns_exist(source: Source, choices: ImportChoices) -> None:
    names = dict(enumerate(source.headings))
    for name in {each.strip() for each in choices.columns.split(";")} - {"", *listed_columns(choices.columns, names)}:
        if names:
            raise DamQCError(f"it has no column called '{name}', only {words.listed(source.headings, 12)}.")


def _read(file: File, source: Source, chosen: Mapping[str, Any], knowledge: Knowledge) -> None:
    if not file.data or file.data.isspace():
        raise NoReadings("the file is empty.")
    source.understood, source.sheets = file.understood, file.sheets
    source.sensors = _join_sheets(_sensors(file, source, chosen, knowledge), source.path.stem)
    choices = build(ImportChoices, source.chosen)
    _check_columns_exist(source, choices)
    source.codes = _codes(source.sensors, choices.missing, source.codes)
    source.understood["missing"] = " ".join(f"{code:g}" for code in source.codes) or "none found"
    source.notices[:0] = [message("clock_change", time=hour * HOUR) for hour in sorted(source.repeated_hours)[:3]]
    for sensor in source.sensors:
        if source.codes:
            sensor.values = np.where(np.isin(sensor.raw, source.codes), np.nan, sensor.values)
        if choices.logger:
            identifier = "" if any(sensor.device) else sensor.logger
            sensor.logger, sensor.device = f"{choices.logger} {identifier}".strip(), Device()


def read_source(
    path: Path, chosen: Mapping[str, Any], knowledge: Knowledge | None = None, growing: bool = False
) -> Source:
    """Of a file that is `growing`, a last line that has no end yet is left for later.

    An error carries what was read so far as its `source`."""
    source = Source(path, "", chosen=dict(chosen))
    try:
        file = File.open(path, growing)
        source.sha256 = hashlib.sha256(file.data).hexdigest()
        source.unfinished = (
            growing and not is_workbook(file.data) and not file.data.rstrip(b"\0").endswith((b"\n", b"\r"))
        )
        _read(file, source, chosen, knowledge or Knowledge())
    except DamQCError as error:
        raise about(source, error) from None
    return source


def about(source: Source, error: DamQCError) -> DamQCError:
    error.args, error.source = (f"{source.path}: {error}",), source
    return error


def lone_readings_doubt(source: Source, new: list[Sensor]) -> DamQCError | None:
    """`new` are those of its sensors that nothing is known of."""
    doubted = source.named_by_rows and source.chosen.get("layout") != "accept"
    doubt = doubts.about_lone_readings(new, len(source.sensors)) if doubted else None
    return about(source, doubt) if doubt else None


def read_sensors(path: str | PathLike[str], **choices: Any) -> list[Sensor]:
    """Every sensor in a file. Choices have the names of the command's options, such as `date_order="dmy"`."""
    choices = {"utc_offset" if name == "zone" else name: value for name, value in choices.items()}
    if unknown := choices.keys() - describe(ImportChoices).keys():
        raise DamQCError(f"There is no import choice called '{min(unknown)}'.")
    source = read_source(Path(path), choices)
    if doubt := lone_readings_doubt(source, source.sensors):
        raise doubt
    for sensor, name in zip(source.sensors, distinct_names(list(map(_own_name, source.sensors))), strict=True):
        sensor.name = name
    return source.sensors

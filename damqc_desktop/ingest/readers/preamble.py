"""What the lines above a table say of its logger and its zone."""

import re

from damqc_desktop.ingest.readers.spelling import is_date
from damqc_desktop.model.sensor import Device
from damqc_desktop.model.units import understood

_NUMBERED = re.compile(
    r"(\b(instrument|pi[eé]z\w+|standpipe|sensor|gauge|well|borehole|station|site|point|capteur|pozo)|测点|계측기)"
    r"( (name|id|no\.?))?[\s:=：]+(?P<name>[^\W\d_]{1,5}[-_]?\d[\w./-]{0,12})(?!\w)",
    re.I,
)


def value_of(key: str, rows: list[list[str]]) -> str:
    """From `key: value`, `key = value`, or a key and a value in two cells. `key` is a pattern."""
    for row in rows:
        line = "\t".join(filter(None, row[:4]))[:300]
        if match := re.match(rf"[#%\s]*(?:{key})\s*[:=：\t][:=\s]*(?P<value>[^\t]+)", line, re.I):
            return match["value"].strip()
    return ""


def _station(rows: list[list[str]]) -> str:
    """What a key names it, or a name with a number after a word such as piezometer."""
    named = value_of("(station|location|well|borehole)([ _](name|id|no))?|plot title|messstelle", rows)
    lines = (" ".join(row[:4])[:300] for row in rows)
    numbered = next(filter(None, map(_NUMBERED.search, lines)), None)
    return named if named and not is_date(named) else numbered["name"] if numbered else ""


def device_in(rows: list[list[str]], names: list[str]) -> Device:
    text = "\n".join(" ".join(row) for row in [*rows, names])
    serial = re.search(r"(?:serial[ _]?(?:number|no)|s/n|device sn)\b\W{1,40}([\w-]{0,40}\d[\w-]*)", text, re.I)
    return Device(_station(rows), serial[1] if serial else "")


def unit_for_all(rows: list[list[str]]) -> str:
    unit = value_of("units?|einheit|unités?|unidad(es)?|单位|단위", rows)
    return unit if understood(unit) else ""


def zone_in(rows: list[list[str]]) -> str:
    zone = value_of("time ?zone|(time|utc) offset|zeitzone|时区|시간대", rows)
    offset = re.search(r"(utc|gmt) ?[+-] ?\d\d?(:\d\d)?", zone, re.I)
    return offset[0] if offset else re.sub(r"^(?=\d\d:\d\d)", "+", zone)

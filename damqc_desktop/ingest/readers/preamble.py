"""What the lines above a table say of its logger and its zone."""

import re

from damqc_desktop.ingest.readers.spelling import is_date
from damqc_desktop.model.sensor import Device


def value_of(key: str, rows: list[list[str]]) -> str:
    """From `key: value`, `key = value`, or a key and a value in two cells. `key` is a pattern."""
    for row in rows:
        line = "\t".join(filter(None, row[:4]))[:300]
        if match := re.match(rf"[#%\s]*(?:{key})\s*[:=：\t][:=\s]*(?P<value>[^\t]+)", line, re.I):
            return match["value"].strip()
    return ""


def device_in(rows: list[list[str]], names: list[str]) -> Device:
    text = "\n".join(" ".join(row) for row in [*rows, names])
    serial = re.search(r"(?:serial[ _]?(?:number|no)|s/n|device sn)\b\W{1,40}([\w-]{0,40}\d[\w-]*)", text, re.I)
    station = value_of("(station|location|well|borehole)([ _](name|id|no))?", rows)
    return Device("" if is_date(station) else station, serial[1] if serial else "")


def zone_in(rows: list[list[str]]) -> str:
    zone = value_of("time ?zone|(time|utc) offset|zeitzone|时区|시간대", rows)
    offset = re.search(r"(utc|gmt) ?[+-] ?\d\d?(:\d\d)?", zone, re.I)
    return offset[0] if offset else re.sub(r"^(?=\d\d:\d\d)", "+", zone)

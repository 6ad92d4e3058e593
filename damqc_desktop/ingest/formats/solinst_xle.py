"""Solinst's own XML file."""

import re
from dataclasses import replace

from damqc_desktop.ingest.formats.markup import check_heading, inside, words_of
from damqc_desktop.ingest.readers.delimited import text_grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.model.errors import DamQCError, NoReadings
from damqc_desktop.model.sensor import Device

_MOST_CHANNELS = 20


def read(file: File) -> list[Layout]:
    if b"<Body_xle" not in file.text[:20_000]:
        return []
    declared = re.search(rb'encoding="([\w-]+)"', file.text[:100])
    code_page = declared[1].decode() if declared and not declared[1].lower().startswith(b"utf") else "cp1252"
    heading, _, data = file.text_in(code_page).partition(b"<Data>")
    check_heading(heading)
    logs = data.split(b"<Log")[1:]
    if not logs:
        raise NoReadings("it is a Solinst file with no readings.")
    check_heading(logs[0])
    tags = [tag.decode() for tag in re.findall(rb"<(Date|Time|ms|ch\d\d?)>", logs[0])][: _MOST_CHANNELS + 3]
    if tags[:2] != ["Date", "Time"]:
        raise DamQCError("its first Solinst record has no date and time.")
    whole = re.compile(rb"[^<>]*>" + b"".join(rf"\s*<{tag}>([^<\t\r\n\"]*)</{tag}>".encode() for tag in tags))

    def line(log: bytes) -> bytes:
        if found := whole.match(log):
            return b"\t".join(found.groups())
        # A record that lacks a value is rare, and one that was cut short has no closing tags.
        cells = (re.search(rf"<{tag}>([^<\"]*)</{tag}>".encode(), log) for tag in tags)
        return (
            b"\t".join(b" ".join(cell[1].split()) if cell else b"" for cell in cells)
            if b"</Log>" in log
            else b"cut short"
        )

    if file.growing and b"</Log>" not in logs[-1]:
        logs.pop()
    grid = replace(text_grid(b"\n".join(map(line, logs)), "\t", whole=True), by_record=True)
    described = [inside(f"{tag.capitalize()}_data_header", heading) for tag in tags]
    names = [words_of(inside("Identification", about)) or tag for tag, about in zip(tags, described, strict=True)]
    units = [words_of(inside("Unit", about)) for about in described]
    times = {"date": 0, "clock": 1} | ({"millisecond": tags.index("ms")} if "ms" in tags else {})
    device = Device(*(words_of(inside(tag, heading)) for tag in ("Location", "Serial_number")))
    return [stated(grid, 0, times, names, units, format="Solinst XLE", device=device, date_order="ymd")]

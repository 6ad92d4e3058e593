"""Van Essen's Diver files (.MON, and their CSV export) and Solinst's .lev, which share one heading in blocks."""

import re
from dataclasses import replace

from damqc_desktop.ingest.readers.delimited import text_grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.ingest.readers.spelling import is_clock
from damqc_desktop.ingest.readers.zones import find_zone
from damqc_desktop.model.errors import DamQCError, NoReadings
from damqc_desktop.model.sensor import Device

_LONGEST_HEADING = 50_000
_FOOTER = "END OF"


def _blocks(heading: str) -> dict[str, dict[str, str]]:
    """A channel is described twice. The later block is that of the readings, and stands."""
    blocks: dict[str, dict[str, str]] = {}
    block = blocks.setdefault("", {})
    for line in (line.strip(' \t",;') for line in heading.splitlines()):
        if line.startswith("["):
            channel = re.match(r"\[channel (\d+)", line, re.I)
            block = blocks.setdefault(channel[1] if channel else "", {})
        elif "=" in line:
            key, _, value = line.partition("=")
            block[key.strip().lower()] = value.strip()
    return blocks


def _unit(channel: dict[str, str]) -> str:
    measures = (channel.get(key, "").split(maxsplit=1) for key in ("range", "reference level", "reference"))
    return channel.get("unit") or next((parts[1] for parts in measures if len(parts) == 2), "")


def read(file: File) -> list[Layout]:
    if b"Data file for DataLogger" not in file.text[:2000]:
        return []
    text = file.text_in("cp1252")
    readings = re.search(rb'^"?\d{1,4}[/.-]\d\d?[/.-]\d{1,4}[ ,;\t]', text[:_LONGEST_HEADING], re.M)
    if not readings:
        raise NoReadings("it is a Diver or Solinst file with no readings.")
    heading, data = text[: readings.start()].decode(), text[readings.start() :]
    # Left in, the footer's words would make text of every column.
    if (footer := data.rfind(f"\n{_FOOTER}".encode())) >= 0 and len(data) - footer < 100:
        data = data[: footer + 1]
    channels = _blocks(heading)
    logger, first_line = channels.pop(""), data.partition(b"\n")[0]
    # In a .MON file a comma can only be a decimal mark.
    separator = ";" if b";" in first_line else "," if re.match(rb"[^,]*:[\d.]+,[^,]*\.", first_line) else " "
    grid = replace(text_grid(data, separator), rows_above=heading.count("\n"))
    if not channels or not grid.head:
        raise DamQCError("its heading describes no channel, or its only reading is cut short.")
    times = {"date": 0} | ({"clock": 1} if is_clock(grid.cell(0, 1)) else {})
    names = [re.sub(r"^\d+: ?", "", each.get("identification", f"Channel {at}")) for at, each in channels.items()]
    serial = re.search(r"\w+-\w+", logger.get("serial number", ""))
    zone = logger.get("instrument number", "")  # where Diver-Office writes it
    layout = stated(
        grid, 0, times, ["Date", "Time"][: len(times)] + names, [""] * len(times) + list(map(_unit, channels.values())),
        format="Diver or Solinst", device=Device(logger.get("location", ""), serial[0] if serial else ""),
        zone=zone if zone.upper().startswith("UTC") and find_zone(zone) else "", date_order="ymd", footer=_FOOTER,
    )  # fmt: skip
    return [layout]

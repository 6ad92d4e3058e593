"""OTT's MIS file: for each sensor a line of tags, then lines of date, time and value."""

import re
from dataclasses import replace

from damqc_desktop.ingest.formats.markup import inside, words_of
from damqc_desktop.ingest.readers.delimited import text_grid
from damqc_desktop.ingest.readers.layout import Labels, Layout, stated
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.model.errors import DamQCError

_MOST_BLOCKS = 200_000


def _rows(block: bytes, line: int) -> bytes:
    """The block's lines, each behind its station and sensor. A line of tags is left empty, and keeps its number."""
    tags, _, rest = block.partition(b"\n")
    if (order := words_of(inside("DATEFORMAT", tags))).upper() not in ("", "YYYYMMDD"):
        raise DamQCError(f"line {line}: OTT's date format {order[:20]} is not read. Export it with YYYYMMDD.")
    station, sensor = (
        re.sub('[;"]', " ", words_of(part))[:80] for part in (tags.partition(b"<")[0], inside("SENSOR", tags))
    )
    start = f"\n{station};{sensor};".encode()
    return start + rest.replace(b"\n", start).removesuffix(start) + b"\n" if rest else b"\n"


def read(file: File) -> list[Layout]:
    before, *blocks = file.text.split(b"<STATION>") if b"</STATION><SENSOR>" in file.text[:2000] else [b""]
    if not blocks:
        return []
    if len(blocks) > _MOST_BLOCKS:
        raise DamQCError(f"it has more than {_MOST_BLOCKS:,} OTT blocks. Split it.")
    parts, line = [], before.count(b"\n") + 1
    for block in blocks:
        parts.append(_rows(block.replace(b"\r", b""), line))
        line += block.count(b"\n")
    text = re.sub(rb"\n[^;\n]*;[^;\n]*;(?:<[^\n]*)?(?=\n)", b"\n", b"".join(parts))
    whole = file.text.endswith((b"\n", b"\r"))
    grid = replace(text_grid(text if whole else text[:-1], ";"), rows_above=before.count(b"\n"))
    clock = "clock" if any(":" in cell for row in grid.head[:5] for cell in row[3:4]) else "hhmmss"
    names = ["Station", "Sensor", "Date", "Time", "Value", "Status"][
        : max(5, min(6, max(map(len, grid.head), default=0)))
    ]
    labels = Labels(named=[0, 1])
    return [stated(grid, 0, {"count": 2, clock: 3}, names, labels=labels, format="OTT MIS")]

"""In-Situ's VuSitu report, which is a web page."""

import re
from dataclasses import replace

from damqc_desktop.ingest.formats.markup import check_heading, without_tags, words_of
from damqc_desktop.ingest.readers.delimited import text_grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.ingest.readers.preamble import value_of, zone_in
from damqc_desktop.model.errors import NoReadings
from damqc_desktop.model.sensor import Device

_SERIAL = re.compile(r"\s*\((\d{4,})\)$")


def _cells(row: bytes) -> list[str]:
    return [words_of(cell) for cell in (b"<tr" + row).split(b"</td>")[:-1]]


def read(file: File) -> list[Layout]:
    if b'id="isi-report"' not in file.text[:500_000]:
        return []
    heading, found, data = file.text.partition(b'<tr class="dataHeader"')
    check_heading(re.sub(rb"<(meta|link|br)\b", b"", heading))
    header, *rows = data.split(b"<tr")
    rows = [row for row in rows if row.startswith(b' class="data') and (not file.growing or b"</tr>" in row)]
    if not found or not rows or not (names := _cells(header)):
        raise NoReadings("it is an In-Situ report with no readings.")
    whole = (row[row.find(b">") + 1 :].partition(b"</tr>") for row in rows)
    text = b"\f".join(cells if closed else b"cut short" for cells, closed, _ in whole).translate(None, b"\t\r\n")
    text = without_tags(text.replace(b"<td>", b"").replace(b"</td>", b"\t")).replace(b'"', b"")
    text = text.replace(b"&nbsp;", b"").replace(b"&lt;", b"<").replace(b"&gt;", b">").replace(b"\f", b"\n")
    grid = replace(text_grid(text, "\t", whole=True), by_record=True)
    facts = [_cells(row) for row in heading.split(b"<tr")[1:]]
    serials = [serial[1] for name in names if (serial := _SERIAL.search(name))]
    # A sensor keeps its name when the probe is changed, unless two probes measure the same thing.
    short = [_SERIAL.sub("", name) for name in names]
    names = [own if short.count(own) == 1 else name for own, name in zip(short, names, strict=True)]
    device = Device(value_of("location name", facts), value_of("device sn", facts) or next(iter(serials), ""))
    return [stated(grid, 0, {"date": 0}, names, format="In-Situ HTML", device=device, zone=zone_in(facts))]

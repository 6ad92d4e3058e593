"""AGS4: the monitoring readings of group MOND, each point and type of reading a sensor."""

import re
from dataclasses import replace

from damqc_desktop.ingest.readers.delimited import text_grid
from damqc_desktop.ingest.readers.layout import Labels, Layout, stated
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.model.errors import DamQCError, NoReadings

_NAMING = ("LOCA_ID", "MONG_ID", "MONG_DIS", "MOND_TYPE")
_GROUP = re.compile(rb'\n"?GROUP"?,"?(\w+)')


def read(file: File) -> list[Layout]:
    if not _GROUP.search(b"\n" + file.text[:2000]):
        return []
    text = b"\n" + file.text
    groups = list(_GROUP.finditer(text))
    at = next((at for at, group in enumerate(groups) if group[1] == b"MOND"), None)
    if at is None:
        raise NoReadings("it is an AGS4 file with no monitoring readings (group MOND).")
    start, stop = groups[at].start() + 1, groups[at + 1].start() + 1 if at + 1 < len(groups) else len(text)
    grid = replace(text_grid(text[start:stop], ","), rows_above=text.count(b"\n", 1, start))
    top, first = grid.find("HEADING"), grid.find("DATA")
    if top is None or first is None:
        raise NoReadings("its AGS4 group MOND has no readings.")
    names = list(grid.head[top])
    if lacking := [name for name in ("LOCA_ID", "MOND_DTIM", "MOND_RDNG") if name not in names]:
        raise DamQCError(f"its AGS4 group MOND has no heading {lacking[0]}.")
    column = {name: at for at, name in enumerate(names)}
    labels = Labels(unit=column.get("MOND_UNIT"), named=[column[name] for name in _NAMING if name in column])
    plain = {"MOND_RDNG": "Reading", "MOND_REM": "Remarks"}
    layout = stated(
        grid, first, {"date": column["MOND_DTIM"]}, [plain.get(name, name) for name in names], header_row=top,
        labels=labels, left_out={at: "keeping" for name, at in column.items() if name not in plain}, format="AGS4",
    )  # fmt: skip
    layout.tables[0].columns.remove(0)
    layout.other_parts = [f"group {group[1].decode()}" for group in groups if group[1] != b"MOND"]
    return [layout]

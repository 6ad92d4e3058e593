"""Campbell Scientific's binary table: five lines of heading, then records of one size."""

import csv
import re

import numpy as np

from damqc_desktop.ingest.formats.campbell_toa5 import device_of, other_times
from damqc_desktop.ingest.readers.grid import frame_grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import DAY, SECOND

_FROM_1990 = 7305 * DAY
_TYPES = {
    "ULONG": "<u4", "LONG": "<i4", "USHORT": "<u2", "SHORT": "<i2", "IEEE4": "<f4", "IEEE4L": "<f4", "IEEE4B": ">f4",
    "IEEE8": "<f8", "IEEE8L": "<f8", "IEEE8B": ">f8", "FP2": ">u2", "UINT1": "u1", "UINT2": ">u2", "UINT4": ">u4",
    "INT2": ">i2", "INT4": ">i4", "BOOL": "i1", "BOOL2": ">i2", "BOOL4": ">i4", "BOOL8": "u1", "SECNANO": "V8",
    "NSEC": "V8",
}  # fmt: skip
_FP2_LARGEST = 7999  # larger mantissas stand for no number


def _numpy_type(name: str) -> str:
    if text := re.fullmatch(r"ASCII\(([1-9]\d{0,3})\)", name):
        return f"S{text[1]}"
    if name not in _TYPES:
        raise DamQCError(f"its TOB1 heading has the unknown type '{name[:20]}'. Convert it to TOA5 with CardConvert.")
    return _TYPES[name]


def _to_seven_digits(values: np.ndarray) -> np.ndarray:
    """As the same table's TOA5 file has them: 12.3, and not 12.300000190734863."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** (6 - np.floor(np.log10(np.abs(values))).clip(-16, 6))
        return np.round(values * scale) / scale


def _cells(field: np.ndarray, kind: str) -> np.ndarray:
    if kind == "FP2":  # a sign, two bits for the decimal places, and thirteen for the digits
        bits = field.astype(np.int64)
        digits = np.where(bits & 0x1FFF > _FP2_LARGEST, np.nan, bits & 0x1FFF)
        return np.where(bits >> 15, -digits, digits) / 10.0 ** (bits >> 13 & 3)
    if field.dtype.kind == "V":
        return np.full(len(field), "time", object)
    if field.dtype.kind == "S":
        texts, index = np.unique(field, return_inverse=True)
        return np.array([text.split(b"\0")[0].decode("latin-1") for text in texts.tolist()], object)[index]
    with np.errstate(invalid="ignore"):
        values = field.astype(float)
    return _to_seven_digits(values) if kind.startswith("IEEE4") else values


def read(file: File) -> list[Layout]:
    if not file.data.startswith(b'"TOB1"'):
        return []
    *lines, body = file.data.split(b"\n", 5)
    try:
        about, names, units, processes, kinds = csv.reader(file.decoded(b"\n".join(lines)).decode().splitlines())
    except (ValueError, csv.Error):
        raise DamQCError("its TOB1 heading is damaged or cut short.") from None
    kinds = [kind.strip().upper() for kind in kinds]
    if len(kinds) != len(names) or names[:1] != ["SECONDS"] or kinds[0] != "ULONG":
        raise DamQCError("its TOB1 heading is damaged, or it was collected without time stamps.")
    record = np.dtype([(str(column), _numpy_type(kind)) for column, kind in enumerate(kinds)])
    count, rest = divmod(len(body), record.itemsize)
    records = np.frombuffer(body, record, count)
    timed = 2 if names[1:2] == ["NANOSECONDS"] and kinds[1] == "ULONG" else 1
    ticks = records["0"].astype(np.int64) * SECOND + _FROM_1990 + (records["1"] // 1000 if timed == 2 else 0)
    grid = frame_grid([ticks, *(_cells(records[str(column)], kinds[column]) for column in range(timed, len(kinds)))], 0)
    grid.cut_line = (count, f"{rest} bytes") if rest and not file.growing else None
    left_out = other_times(processes[timed - 1 :])
    left_out |= {column: "keeping" for column, kind in enumerate(kinds[timed - 1 :]) if kind == "BOOL8"}
    layout = stated(
        grid, 0, {"ticks": 0}, ["TIMESTAMP", *names[timed:]], ["", *units[timed:]], left_out=left_out,
        format="Campbell TOB1", device=device_of(about),
    )  # fmt: skip
    return [layout]

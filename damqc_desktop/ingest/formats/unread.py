"""Formats that are known and not read. Each is refused by name, with the way to convert it."""

import re

from damqc_desktop.ingest.readers.layout import Layout
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.model.errors import NoReadings

_CARD_CONVERT = "Convert it to TOA5 with LoggerNet's CardConvert."
_EXPORT = "Export the readings as CSV from the program that made it."
_BY_FIRST_BYTES = {
    b'"TOB2"': ("a Campbell TOB2 card file", _CARD_CONVERT),
    b'"TOB3"': ("a Campbell TOB3 card file", _CARD_CONVERT),
    b"TDSm": ("a LabVIEW TDMS file", _EXPORT),
    b"CDF\x01": ("a NetCDF file", _EXPORT),
    b"CDF\x02": ("a NetCDF file", _EXPORT),
    b"\x89HDF": ("an HDF5 or NetCDF file", _EXPORT),
    b"MATLAB 5": ("a MATLAB file", _EXPORT),
    b"PAR1\x15": ("a Parquet file", _EXPORT),
    b"SQLite format 3": ("a database", _EXPORT),
    b"\x00\x01\x00\x00Standard ": ("an Access database, as DigiPro and LogView keep", _EXPORT),
    b"%PDF": ("a PDF document", "Ask for the table that it was made from."),
    b"\x1f\x8b": ("a packed file", "Unpack it first."),
    b"7z\xbc\xaf": ("a packed file", "Unpack it first."),
    b"Rar!": ("a packed file", "Unpack it first."),
    b"\x89PNG": ("a picture", ""),
    b"\xff\xd8\xff": ("a picture", ""),
}
_BY_SUFFIX = {
    ".hobo": ("a HOBO logger's own file", "In HOBOware, use File > Export Table Data."),
    ".hproj": ("a HOBOware project", "In HOBOware, use File > Export Table Data."),
    ".dtf": ("a HOBO station's own file", "In HOBOware, use File > Export Table Data."),
    ".wsl": ("a Win-Situ log", "In Win-Situ, export it to CSV."),
    ".idc": ("a Keller Logger file", "In Keller's Logger program, export it as text."),
    ".zip": ("a packed file", "Unpack it first."),
}
_BY_TEXT = {
    rb'\s*"\*\*[A-Z]{4}"': ("an AGS3 file", "Convert it to AGS4."),
    rb".{60}RINEX VERSION": ("raw GNSS observations (RINEX)", "Work out the positions first, as with RTKLIB."),
    rb"(?is).{0,2000}<csixml": ("a Campbell XML table", _CARD_CONVERT),
    rb"(?is).{0,2000}<diggs": ("a DIGGS file", _EXPORT),
    rb"(?is).{0,2000}<(html|table)\b": ("a web page", "Open it in a spreadsheet, and save it as CSV or .xlsx."),
    rb"\s*<[?!]": ("an XML file of a kind that is not read", _EXPORT),
    rb'\s*(\[\s*)?\{\s*"': ("a JSON file", _EXPORT),
}


def known_by_suffix(suffix: str) -> str:
    return _refusal(_BY_SUFFIX[suffix.lower()]) if suffix.lower() in _BY_SUFFIX else ""


def _refusal(known: tuple[str, str]) -> str:
    return f"it is {known[0]}. {known[1]}".strip()


def refuse_binary(file: File) -> list[Layout]:
    refusals = (_refusal(known) for start, known in _BY_FIRST_BYTES.items() if file.data.startswith(start))
    if refusal := known_by_suffix(file.path.suffix) or next(refusals, ""):
        raise NoReadings(refusal)
    return []


def refuse_text(file: File) -> list[Layout]:
    for pattern, known in _BY_TEXT.items():
        if re.match(pattern, file.text[:4000]):
            raise NoReadings(_refusal(known))
    return []

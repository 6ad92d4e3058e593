"""Hector's .mom file: a modified Julian date, a value, and sometimes the fitted model."""

from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.opening import File


def read(file: File) -> list[Layout]:
    if file.path.suffix.lower() != ".mom" and not file.text.startswith(b"# sampling period"):
        return []
    grid = next(file.grids())
    first = grid.find(r"\d{5}([.,]\d*)?")
    if first is None:
        return []
    return [stated(grid, first, {"mjd": 0}, ["MJD", "", ""], left_out={2: "keeping"}, format="Hector")]

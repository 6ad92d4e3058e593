"""Files that describe themselves. A reader gives no layouts for a file that is not its own."""

from collections.abc import Callable

from damqc_desktop.ingest.formats import (
    ags4,
    campbell_arrays,
    campbell_toa5,
    campbell_tob1,
    diver,
    geokon,
    gnss,
    hector,
    hidroweb,
    insitu,
    mlit,
    ott,
    rst,
    solinst_csv,
    solinst_xle,
    unread,
    usgs,
    worldsensing,
)
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Layout
from damqc_desktop.ingest.readers.opening import File

# Known by their bytes or their text.
WHOLE_FILES: tuple[Callable[[File], list[Layout]], ...] = (
    campbell_tob1.read,
    unread.refuse_binary,
    solinst_xle.read,
    insitu.read,
    ott.read,
    diver.read,
    ags4.read,
    hector.read,
    unread.refuse_text,
)
# Known by their cells, and so also after a spreadsheet has saved them its own way.
TABLES: tuple[Callable[[Grid], list[Layout]], ...] = (
    campbell_toa5.read,
    worldsensing.read,
    rst.read,
    solinst_csv.read,
    usgs.read,
    hidroweb.read,
    mlit.read,
    gnss.read_ngl,
    gnss.read_pbo,
    gnss.read_rtklib,
    geokon.read,
    campbell_arrays.read,
)

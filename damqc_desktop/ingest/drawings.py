"""Reads a drawing or photograph for the plan. Whatever its format, it is kept as one picture, of a bounded size."""

import io
import warnings
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from damqc_desktop.ingest.svg_drawing import LONGEST_SIDE, rendered
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.site import DRAWING_SUFFIXES, Place, Points
from damqc_desktop.model.site_figures import Picture
from damqc_desktop.project.blobs import key_of
from damqc_desktop.project.photos import on_white

_LARGEST_MEGABYTES = {".dxf": 20, ".svg": 20}  # and 100 for a picture
_MOST_PIXELS = 150_000_000


class ReadDrawing(NamedTuple):
    name: str
    picture: Picture
    pixels: Points = ()  # two points whose places the file itself gives
    places: tuple[Place, ...] = ()


def _bounded(source: Path | io.BytesIO) -> Picture:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=("PNG", "JPEG")) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            kind = "PNG" if image.format == "PNG" else "JPEG"
            image.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            flat = on_white(image)
    except Image.DecompressionBombError:
        raise DamQCError(f"it has more than {_MOST_PIXELS // 10**6} million pixels. Save a smaller copy.") from None
    except (OSError, ValueError, SyntaxError):
        raise DamQCError("it cannot be read as a PNG or JPEG picture. It may be damaged.") from None
    if flat.convert("L").getextrema() == (255, 255):
        raise DamQCError("it shows nothing. Pictures that it only links to are not read.")
    flat.save(data := io.BytesIO(), kind, quality=88)
    return Picture(key_of(data.getvalue()), data.getvalue(), flat.size)


def _read(path: Path, job: Job) -> ReadDrawing:
    suffix = path.suffix.lower()
    if suffix not in DRAWING_SUFFIXES:
        raise DamQCError("a drawing must be a PNG, JPEG, SVG or DXF file. Save a DWG or PDF as one of those.")
    if path.stat().st_size > (most := _LARGEST_MEGABYTES.get(suffix, 100)) * 10**6:
        raise DamQCError(f"it is larger than {most} MB. Save a simpler copy, or a PNG picture of it.")
    if suffix == ".svg":
        return ReadDrawing(path.name, _bounded(io.BytesIO(rendered(path.read_bytes()))))
    if suffix != ".dxf":
        return ReadDrawing(path.name, _bounded(path))
    from damqc_desktop.ingest.dxf_drawing import as_svg

    svg, top_left, bottom_right = as_svg(path, job)
    picture = _bounded(io.BytesIO(rendered(svg)))
    places = tuple(Place(round(each.real, 3), round(each.imag, 3), True) for each in (top_left, bottom_right))
    return ReadDrawing(path.name, picture, ((0, 0), picture.size), places)


def read_drawing(path: Path, job: Job) -> ReadDrawing:
    try:
        return _read(path, job)
    except OSError as error:
        raise DamQCError(f"{path}: it cannot be read ({error.strerror}).") from None
    except DamQCError as error:
        raise DamQCError(f"{path}: {error}") from None

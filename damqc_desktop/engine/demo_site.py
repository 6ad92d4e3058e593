"""The simulated dam's places, sections, drawing, events and saved plots. It is concrete up to chainage 130."""

import io
from dataclasses import replace

from PIL import Image, ImageDraw

from damqc_desktop.model.outlines import DESIGN, Dimensions, with_points
from damqc_desktop.model.register_columns import Row
from damqc_desktop.model.site import AGAINST_POOL, Axis, Drawing, Place, SavedPlot, Section, SiteEvent
from damqc_desktop.project import site as records
from damqc_desktop.project.blobs import key_of
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.photos import keep_photos
from damqc_desktop.project.snapshot import Project

AXIS = (452_000.0, 6_123_400.0), (452_400.0, 6_123_700.0)
_BOUNDS, _PIXELS = (-60, 520, -125, 135), 3  # chainages and offsets; pixels to the metre


def _placed(name: str, sort: str, chainage: float, offset: float, **facts: object) -> Row:
    return {"sensor": name, "type": sort, "chainage": chainage, "offset": offset, **facts}


PLACES = [
    _placed("P1", "pendulum", 24.0, 2.0, channels="Pendulum P1"),
    _placed("P2", "pendulum", 96.0, 2.0, channels="Pendulum P2"),
    _placed("P3", "pendulum", 120.0, 18.0, channels="Pendulum P3"),
    _placed("PZ1", "piezometer", 70.0, 6.0, tip=358.0, channels="Piezometer PZ1"),
    _placed("PZ2", "piezometer", 70.0, 22.0, tip=358.0, channels="Piezometer PZ2"),
    _placed("PZ3", "piezometer", 70.0, 40.0, tip=358.0, channels="Piezometer PZ3"),
    _placed("W1", "weir", 88.0, 68.0, channels="Seepage weir W1"),
    _placed("GNSS G1", "GNSS station", 440.0, -48.0),
    _placed("IN1", "inclinometer", 345.0, 42.0),
]


def _plan() -> bytes:
    left, right, top, bottom = _BOUNDS
    fine = 2 * _PIXELS
    image = Image.new("RGB", ((right - left) * fine, (bottom - top) * fine), "#eef2e4")
    pen = ImageDraw.Draw(image)

    def shape(colour: str, *numbers: float, edge: str | None = None) -> None:
        points = [((x - left) * fine, (y - top) * fine) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
        pen.polygon(points, colour, edge, 3)

    shape("#cfe6f5", -45, -125, -28, -80, -6, -30, 4, -3, 130, -3, 136, -32, 380, -32, 408, -45, 418, -80, 452, -125)
    shape("#cfe6f5", 52, 46, 90, 46, 94, 84, 112, 135, 66, 135, 54, 90)
    shape("#e6d9b8", 130, -4, 136, -32, 380, -32, 428, -4, edge="#c2b28b")
    shape("#dfe6c3", 130, 4, 428, 4, 395, 52, 340, 88, 175, 88, 140, 55, edge="#b3bd8e")
    for offset, start, end in ((32, 136, 409), (60, 145, 383)):
        shape("#cbd4a8", start, offset, end, offset, end - 2, offset + 2.5, start + 1, offset + 2.5)
    shape("#d9dde2", 0, -3, 130, -3, 130, 24, 104, 46, 36, 46, 0, 8, edge="#aab1b9")
    shape("#c6cdd4", 52, -3, 90, -3, 90, 56, 52, 56, edge="#aab1b9")
    shape("#f6f4ee", -60, -4, 520, -4, 520, 4, -60, 4, edge="#bdb9ac")
    image.reduce(2).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def furnish(project: Project, site: str) -> None:
    def sensors(*names: str) -> tuple[int, ...]:
        return tuple(project.find(name).id for name in names)

    concrete = [
        ("ground", -25.0, 362.0),
        ("", 70.0, 362.0),
        ("Concrete", -4.0, 362.0),
        ("", -3.0, 425.0),
        ("", 3.0, 425.0),
    ]
    concrete += [("", 3.0, 417.0), ("", 46.0, 362.0), (DESIGN, -4.0, 421.0), ("", 5.0, 386.0), ("", 46.0, 364.0)]
    embankment = Dimensions(crest=425, base=389, width=8, upstream=2.5, downstream=2.3, core=26).points()
    embankment += [("Drain", 58.0, 389.0), ("", 58.0, 390.5), ("", 83.4, 390.5), ("", 86.8, 389.0)]
    embankment += [(DESIGN, -4.0, 419.0), ("", 14.0, 403.0), ("", 40.0, 397.0), ("", 70.0, 392.0)]
    keep_photos(project, [picture := _plan()])
    left, right, top, bottom = _BOUNDS
    size = (right - left) * _PIXELS, (bottom - top) * _PIXELS
    made = [
        Axis(0, site, AXIS),
        Drawing(0, site, "plan.png", key_of(picture), size, ((0, 0), size), (Place(left, top), Place(right, bottom))),
        with_points(Section(0, site, 70.0, "Spillway"), concrete),
        with_points(Section(0, site, 250.0, "Embankment"), embankment),
        SiteEvent(0, site, "earthquake", "2024-06-11 21:40", name="M4.8 earthquake"),
        SavedPlot(0, site, "Embankment piezometers", sensors("SP2", "SP1", "SP3")),
        SavedPlot(0, site, "Seepage and the pool", sensors("Seepage weir W1"), years=3),
        SavedPlot(0, site, "Uplift against the pool", sensors("Piezometer PZ2"), AGAINST_POOL),
    ]
    records.save(project, [replace(each, id=id_from(each.told, site)) for each in made])

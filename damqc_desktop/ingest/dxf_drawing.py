"""The lines and text of a DXF drawing's model space, as SVG. External references, images and fonts are not loaded."""

import logging
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import ezdxf
import numpy as np
from ezdxf import path as paths
from ezdxf.entities.dxfentity import DXFEntity

from damqc_desktop.ingest.svg_drawing import TOO_DETAILED
from damqc_desktop.model.errors import Cancelled, DamQCError
from damqc_desktop.model.job import Job

_MOST_ENTITIES, _MOST_POINTS, _DEEPEST = 60_000, 1_000_000, 16
_LINES = ("LINE", "LWPOLYLINE", "POLYLINE", "CIRCLE", "ARC", "ELLIPSE", "SPLINE", "SOLID", "3DFACE")
_METRES = {1: 0.0254, 2: 0.3048, 4: 0.001, 5: 0.01, 21: 1200 / 3937}  # by the header's code for its unit
_SIDE, _INK = 2000, "#4a5560"
logging.getLogger("ezdxf").setLevel(logging.ERROR)


def _count(entities: Iterable[Any], blocks: dict[str, int], depth: int = 0) -> int:
    """With each block as often as it is inserted, and before any is copied."""
    if depth > _DEEPEST:
        raise DamQCError("its blocks contain themselves, or are nested too deeply.")
    total = 0
    for each in entities:
        block = each.block() if each.dxftype() == "INSERT" else None
        if block is not None and block.name not in blocks:
            blocks[block.name] = _count(block, blocks, depth + 1)
        total += 1 if block is None else (1 + blocks[block.name]) * max(each.mcount, 1)
    return total


def _exploded(entities: Iterable[Any], hidden: set[str]) -> Iterator[DXFEntity]:
    for each in entities:
        if each.dxftype() not in (*_LINES, "INSERT", "TEXT", "MTEXT", "ATTRIB") or each.dxf.layer.casefold() in hidden:
            continue
        if each.dxftype() != "INSERT":
            yield each
        elif each.block() is not None:
            for one in each.multi_insert() if each.mcount > 1 else [each]:
                yield from _exploded([*one.virtual_entities(), *one.attribs], hidden)


def _contents(path: Path, job: Job) -> tuple[list[np.ndarray], list[tuple[complex, float, float, str]], float]:
    document = ezdxf.readfile(path)
    if _count(document.modelspace(), {}) > _MOST_ENTITIES:
        raise DamQCError(TOO_DETAILED)
    hidden = {each.dxf.name.casefold() for each in document.layers if each.is_off() or each.is_frozen()}
    lines, texts, points = [], [], 0
    each: Any
    for each in _exploded(document.modelspace(), hidden):
        job.check()
        if each.dxftype() not in _LINES:
            is_block = each.dxftype() == "MTEXT"
            size, turn = (
                (each.dxf.char_height, each.get_rotation()) if is_block else (each.dxf.height, each.dxf.rotation)
            )
            texts.append((complex(*each.dxf.insert.vec2) - 1j * size * is_block, size, turn, each.plain_text()))
        elif each.dxftype() != "POLYLINE" or each.is_2d_polyline or each.is_3d_polyline:
            lines.append(np.array([complex(point.x, point.y) for point in paths.make_path(each).approximate(12)]))
            if (points := points + len(lines[-1])) > _MOST_POINTS:
                raise DamQCError(TOO_DETAILED)
    return [line for line in lines if len(line) > 1], texts, _METRES.get(document.units, 1.0)


def as_svg(path: Path, job: Job) -> tuple[bytes, complex, complex]:
    """With the drawing's own coordinates, in metres, of its top left and bottom right corners."""
    try:
        lines, texts, metres = _contents(path, job)
    except (Cancelled, DamQCError):
        raise
    except Exception:  # the library has many ways to say so
        raise DamQCError("it cannot be read as DXF. It may be damaged, or be a DWG file.") from None
    points = np.concatenate([*lines, [text[0] for text in texts]])
    if not lines or not np.isfinite(points).all() or not (longest := max(np.ptp(points.real), np.ptp(points.imag))):
        raise DamQCError("its model space has no lines that can be drawn.")
    margin, scale = longest / 40, _SIDE / longest
    corner = complex(points.real.min() - margin, points.imag.max() + margin)
    width, height = (math.ceil((np.ptp(each) + 2 * margin) * scale) for each in (points.real, points.imag))
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(width), height=str(height))
    for line in lines:
        own = (line - corner) * scale
        steps = " ".join(map("{:.2f},{:.2f}".format, own.real.tolist(), (-own.imag).tolist()))
        SubElement(root, "polyline", {"points": steps, "fill": "none", "stroke": _INK, "stroke-width": "2.2"})
    for at, size, turn, text in texts:
        place = f"translate({((at - corner) * scale).real:.1f} {-((at - corner) * scale).imag:.1f}) rotate({-turn:.1f})"
        shown = "".join(letter if letter.isprintable() else " " for letter in text[:200])
        SubElement(
            root, "text", {"transform": place, "font-size": f"{1.4 * size * scale:.2f}", "fill": _INK}
        ).text = shown
    return tostring(root), corner * metres, (corner + complex(width, -height) / scale) * metres

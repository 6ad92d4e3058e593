"""A figure as SVG, with its text as text that a drawing program can edit."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from damqc_desktop.model.site_figures import Picture
from damqc_desktop.report.document import printable
from damqc_desktop.report.figure_files import WIDTH, Drawn
from damqc_desktop.report.surface import Ink, Surface


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    shown = {name.replace("_", "-"): f"{v:.2f}" if isinstance(v, float) else str(v) for name, v in attributes.items()}
    return SubElement(parent, tag, shown)


class _SvgSurface(Surface):
    fineness = 4

    def __init__(self, root: Element) -> None:
        self.root = self.group = root

    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        verbs = np.where(np.append(False, joins[:-1]), "L", "M").tolist()
        dots = np.where(joins | np.append(False, joins[:-1]), "", "h0").tolist()
        steps = "".join(map("{}{:.2f} {:.2f}{}".format, verbs, x.tolist(), (-y).tolist(), dots))
        if ink.fill:
            _add(self.group, "path", d=steps, fill=self.colour(ink.colour), fill_opacity=float(ink.fill))
        else:
            dashes = "3 2.5" if ink.dashed else "none"
            _add(
                self.group,
                "path",
                d=steps,
                fill="none",
                stroke=self.colour(ink.colour),
                stroke_width=ink.width,
                stroke_dasharray=dashes,
            )

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        place = f"translate({x:.2f} {-y:.2f})" + " rotate(-90)" * upwards
        _add(self.group, "text", transform=place, font_size=size, fill=self.colour(colour)).text = printable(text)

    def picture(self, picture: Picture, corner: complex, step: complex) -> None:
        kind = "png" if picture.data.startswith(b"\x89PNG") else "jpeg"
        place = f"matrix({step.real} {-step.imag} {step.imag} {step.real} {corner.real} {-corner.imag})"
        source = f"data:image/{kind};base64,{base64.b64encode(picture.data).decode()}"
        _add(self.group, "image", href=source, transform=place, width=picture.size[0], height=picture.size[1])

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        name = f"plot{len(self.root)}"
        _add(_add(self.root, "clipPath", id=name), "rect", x=x, y=-y - height, width=width, height=height, fill="none")
        self.group = _add(self.root, "g", clip_path=f"url(#{name})")
        yield
        self.group = self.root


def as_svg(sheet: Drawn) -> bytes:
    height = sheet.height
    size = {"width": f"{WIDTH}pt", "height": f"{height}pt", "viewBox": f"0 0 {WIDTH} {height}"}
    style = {"font-family": "Arial, sans-serif", "stroke-linecap": "round", "stroke-linejoin": "round"}
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size, **style})
    _add(root, "title").text = printable(sheet.title)
    _add(root, "rect", width=WIDTH, height=height, fill="#ffffff")
    sheet.draw(_SvgSurface(root))
    return tostring(root, "utf-8", xml_declaration=True)

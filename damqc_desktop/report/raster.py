"""Draws a figure as a PNG picture, for a program that takes no vectors. It needs no display."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from damqc_desktop.model.about import FONT
from damqc_desktop.model.site_figures import Picture
from damqc_desktop.report.document import Drawn, printable
from damqc_desktop.report.surface import Box, Ink, Surface
from damqc_desktop.report.text import spelt_out

_PIXELS = 3.2  # to a point: 230 dots an inch, at which a line needs no smoothing
_DASH, _PERIOD = 3.0, 5.5  # points
_ONE_AT_A_TIME = threading.Lock()  # FreeType


@lru_cache(maxsize=16)
def _font(pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, pixels, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=4096)
def _letters(text: str, pixels: int, upwards: bool, smooth: bool) -> Image.Image:
    """A mask whose baseline is `pixels` from its top."""
    with _ONE_AT_A_TIME:
        mask = Image.new("L" if smooth else "1", (int(_font(pixels).getlength(text)) + 4, 3 * pixels // 2))
        ImageDraw.Draw(mask).text((0, pixels), text, 255, _font(pixels), "ls")
    return mask.transpose(Image.Transpose.ROTATE_90) if upwards else mask


def _dashes(points: np.ndarray, scale: float) -> np.ndarray:
    along = np.append(0, np.cumsum(np.abs(np.diff(points))))
    starts = np.arange(0, along[-1], max(_PERIOD * scale, along[-1] / 3000))
    return np.interp(starts[:, None] + [0, _DASH * scale], along, points)


class _Raster(Surface):
    """In a palette, it is several times quicker to draw and to pack, but shading cannot show what lies beneath it."""

    def __init__(self, width: float, height: float, is_detailed: bool) -> None:
        self.is_detailed, self.scale = is_detailed, _PIXELS * (1.6 if is_detailed else 1)
        self.image = Image.new(
            "RGB" if is_detailed else "P", (round(width * self.scale), round(height * self.scale)), (255, 255, 255)
        )
        self._origin = 1j * self.image.height
        self._take_pen()

    def _take_pen(self) -> None:
        self._pen = ImageDraw.Draw(self.image, "RGBA" if self.is_detailed else None)

    def _ink(self, style: str, opacity: float = 1) -> tuple[int, ...]:
        parts = ImageColor.getrgb(self.colour(style))[:3]
        return (
            (*parts, round(255 * opacity))
            if self.is_detailed
            else tuple(round(255 + opacity * (each - 255)) for each in parts)
        )

    def _pixels(self, points: np.ndarray) -> np.ndarray:
        return self._origin + self.scale * np.conj(points)

    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        points, colour = self._pixels(x + 1j * y), self._ink(ink.colour, ink.fill or 1)
        width, ends = max(round(ink.width * self.scale), 1), (np.flatnonzero(~joins) + 1).tolist()
        flat = points.view(float).tolist()
        for start, stop in zip([0, *ends], ends, strict=False):
            own = flat[2 * start : 2 * stop]
            if stop - start < 2:
                self._pen.rectangle([*own, own[0] + width, own[1] + width], colour)
            elif ink.fill:
                self._pen.polygon(own, colour)
            else:
                for part in _dashes(points[start:stop], self.scale).view(float).tolist() if ink.dashed else [own]:
                    self._pen.line(part, colour, width)

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        pixels, at = round(size * self.scale), self._origin + self.scale * complex(x, -y)
        mask = _letters(spelt_out(printable(text)), pixels, upwards, self.is_detailed)
        corner = at - (complex(pixels, mask.height) if upwards else 1j * pixels)
        self._pen.bitmap((round(corner.real), round(corner.imag)), mask, self._ink(colour))

    def picture(self, picture: Picture, corner: complex, step: complex) -> None:
        with Image.open(io.BytesIO(picture.data)) as source:
            shrink = max(int(1 / abs(step) / self.scale), 1)
            back, start = 1 / (self.scale * shrink * step.conjugate()), complex(self._pixels(np.array(corner)))
            matrix = back.real, -back.imag, -(back * start).real, back.imag, back.real, -(back * start).imag
            placed = (
                source.convert("RGB")
                .reduce(shrink)
                .transform(
                    self.image.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor="white"
                )
            )
        self.image.paste(placed)

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        corner, whole, origin = complex(self._pixels(np.array(complex(x, y + height)))), self.image, self._origin
        left, top = round(corner.real), round(corner.imag)
        self.image = whole.crop((left, top, left + round(width * self.scale) + 1, top + round(height * self.scale) + 1))
        self.image.palette, self._origin = whole.palette, origin - complex(left, top)  # new colours go to both
        self._take_pen()
        yield
        whole.paste(self.image, (left, top))
        self.image, self._origin = whole, origin
        self._take_pen()


def as_png(drawn: Drawn, width: float) -> bytes:
    surface = _Raster(width, drawn.height, drawn.is_detailed)
    drawn.paint(surface, Box(0, 0, width, drawn.height))
    image = surface.image.reduce(2) if drawn.is_detailed else surface.image
    if image.palette:
        image.putpalette(image.palette.tobytes())
    image.save(data := io.BytesIO(), "PNG", compress_level=2)
    return data.getvalue()

import io

import ezdxf
import numpy as np
import pytest
from PIL import Image

from damqc_desktop import DamQCError, engine
from damqc_desktop.model.job import Job

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 400 20">{}</svg>'


def pixels(path):
    return np.asarray(Image.open(io.BytesIO(engine.read_drawing(path, Job()).picture.data)))


def dxf(tmp_path, fill):
    fill(document := ezdxf.new(units=ezdxf.units.MM))
    document.saveas(path := tmp_path / "plan.DXF")
    return path


def test_an_svg_is_drawn_and_reads_nothing_that_it_names(write, tmp_path):
    Image.new("RGB", (9, 9), "red").save(other := tmp_path / "other.png")
    names = other, other.as_uri(), other.name
    images = "".join(
        f'<image {key}="{name}" width="400" height="20"/>' for name in names for key in ("href", "xlink:href")
    )
    drawn = pixels(write(SVG.format(f'{images}<rect width="100" height="20" fill="blue"/>'), "plan.svg"))
    assert drawn.shape[:2] == (205, 4096) and drawn[100, 500].tolist() == [0, 0, 255] and (drawn[:, 1100:] == 255).all()


def test_a_dxf_brings_its_own_coordinates_in_metres(tmp_path):
    def fill(document):
        document.blocks.new("wall").add_line((0, 0), (400_000, 0))
        document.modelspace().add_blockref("wall", (1e6, 2e6))
        document.modelspace().add_text("<Crest>", height=2000, dxfattribs={"insert": (1e6, 2e6)})
        document.layers.add("hidden").off()
        document.modelspace().add_circle((0, 0), 5, dxfattribs={"layer": "hidden"})

    found = engine.read_drawing(path := dxf(tmp_path, fill), Job())
    assert np.ravel(found.places) == pytest.approx([990, 2010, 1, 1410, 1990, 1], abs=0.3)
    assert pixels(path)[:, 2000].min(1).argmin() == pytest.approx(found.picture.size[1] / 2, abs=3)


def nested_blocks(document, first="0"):
    document.blocks.new("0").add_line((0, 0), (1, 1))
    for level in range(1, 9):
        block = document.blocks.new(str(level))
        for _ in range(10):
            block.add_blockref(first if level == 1 else str(level - 1), (0, 0))
    document.modelspace().add_blockref("8", (0, 0))


@pytest.mark.parametrize(
    ("fill", "cause"),
    [
        (nested_blocks, "too much detail"),
        (lambda each: nested_blocks(each, "8"), "contain themselves"),
        (id, "no lines"),
    ],
)
def test_a_dxf_that_cannot_be_drawn_is_refused(tmp_path, fill, cause):
    with pytest.raises(DamQCError, match=cause):
        engine.read_drawing(dxf(tmp_path, fill), Job())


COPIES = "".join(f'<g id="g{level}">' + f'<use href="#g{level - 1}"/>' * 10 + "</g>" for level in range(1, 9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"\x89PNG\r\n\x1a\n broken", "may be damaged"),
        ("a.dxf", b"AC1032\0\0", "cannot be read as DXF"),
        ("a.dwg", b"AC1032", "Save a DWG"),
        ("a.svg", "<svg", "cannot be read as SVG"),
        ("a.svg", "<html/>", "not an SVG"),
        ("a.svg", SVG.format(COPIES), "too much detail"),
        ("a.svg", SVG.format('<g id="a"><use href="#a"/></g>'), "contain themselves"),
        ("a.svg", '<!DOCTYPE svg [<!ENTITY e SYSTEM "other.txt">]>' + SVG.format("<text>&e;</text>"), "entity"),
        ("a.svg", 21, "larger than 20 MB"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_broken_or_huge_drawing_is_refused(write, name, content, cause):
    with pytest.raises(DamQCError, match=cause):
        engine.read_drawing(write(b" " * content * 10**6 if isinstance(content, int) else content, name), Job())

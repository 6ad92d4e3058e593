"""Photographs, kept in the project at a size that a report can use."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.project.blobs import KEPT_BLOBS
from damqc_desktop.project.snapshot import Project

LONGEST_SIDE = 1600  # pixels


def on_white(image: Image.Image) -> Image.Image:
    """The right way up, and with paper behind whatever was transparent."""
    upright = (ImageOps.exif_transpose(image) or image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def scaled_down(path: Path, what: str = "it") -> bytes:
    try:
        with Image.open(path) as image:
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            on_white(image).save(data := io.BytesIO(), "JPEG", quality=88)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise DamQCError(f"{path}: {what} cannot be read as a picture. Choose a JPEG or PNG file.") from None
    return data.getvalue()


def keep_photos(project: Project, pictures: list[bytes]) -> None:
    with project.database.writing() as connection:
        for picture in pictures:
            KEPT_BLOBS.put(connection, picture)


def read_photo(project: Project, key: str) -> bytes:
    with project.database.reading() as connection:
        return KEPT_BLOBS.get(connection, key)

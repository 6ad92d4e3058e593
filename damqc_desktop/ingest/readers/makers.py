"""The little that makers' files say outside their table, and GNSS positions as east, north and up."""

import re

import numpy as np

from damqc_desktop.ingest.readers import headings

_EARTH_RADIUS = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014


def logger_name(preamble: list[list[str]], names: list[str]) -> str:
    if preamble and preamble[0][0] == "TOA5" and len(preamble[0]) > 3:
        return f"{preamble[0][1]} {preamble[0][3]}".strip()
    text = "\n".join(" ".join(row) for row in [*preamble, names])
    match = re.search(r"(?:serial[ _]?(?:number|no)|s/n|4-character id)\b\W+([\w-]*\d[\w-]*)", text, re.I)
    return match[1] if match else ""


def channels(preamble: list[list[str]]) -> list[tuple[str, str]]:
    """Name and unit of each channel that the preamble describes, as Diver and Solinst files do."""
    text = "\n".join(" ".join(row).strip() for row in preamble)
    described = re.findall(r"Identification ?= ?(.+)\n(?:.*\n)?Range ?= ?\S+ (.+)", text)
    return list(dict.fromkeys(described + re.findall(r"(.+)\nUNIT: ?(.+)", text)))


def _geocentric(latitude: np.ndarray, longitude: np.ndarray, height: np.ndarray) -> np.ndarray:
    north, east = np.radians(latitude), np.radians(longitude)
    normal = _EARTH_RADIUS / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(north) ** 2)
    flat = (normal + height) * np.cos(north)
    return np.stack(
        [flat * np.cos(east), flat * np.sin(east), (normal * (1 - _ECCENTRICITY_SQUARED) + height) * np.sin(north)], -1
    )


def _local(positions: np.ndarray) -> np.ndarray:
    """About the nearest tenth of a degree, so that next month's file has the same origin."""
    x, y, z = np.nanmedian(positions, 0)
    origin = np.round(np.degrees([np.arctan2(z, np.hypot(x, y) * (1 - _ECCENTRICITY_SQUARED)), np.arctan2(y, x)]), 1)
    north, east = np.radians(origin)
    axes = [
        [-np.sin(east), np.cos(east), 0],
        [-np.sin(north) * np.cos(east), -np.sin(north) * np.sin(east), np.cos(north)],
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)],
    ]
    return np.array(axes) @ (positions - _geocentric(origin[0], origin[1], np.array(0.0))).T


def gnss_components(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray] | None:
    """In metres, from the columns of an NGL, PBO or RTKLIB series."""
    by_name = {headings.plain(name): values for name, values in columns.items() if np.isfinite(values).any()}

    def named(*names: str) -> list[np.ndarray]:
        return [by_name[name] for name in names] if by_name.keys() >= set(names) else []

    if whole := named("e0", "n0", "u0", "east", "north", "up"):
        parts = list(np.add(whole[:3], whole[3:]))
    elif not (parts := named("de", "dn", "du") or named("e baseline", "n baseline", "u baseline")):
        if geodetic := named("latitude", "longitude", "height"):
            parts = [*_local(_geocentric(*geodetic))[:2], geodetic[2]]
        elif geocentric := named("x ecef", "y ecef", "z ecef"):
            parts = list(_local(np.column_stack(geocentric)))
    return dict(zip(("east", "north", "up"), parts, strict=True)) if parts else None

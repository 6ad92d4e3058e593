"""Positions on the WGS 84 ellipsoid as metres east, north and up."""

import numpy as np

_EARTH_RADIUS = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014


def geocentric(latitude: np.ndarray, longitude: np.ndarray, height: np.ndarray) -> np.ndarray:
    north, east = np.radians(latitude), np.radians(longitude)
    normal = _EARTH_RADIUS / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(north) ** 2)
    flat = (normal + height) * np.cos(north)
    return np.stack(
        [flat * np.cos(east), flat * np.sin(east), (normal * (1 - _ECCENTRICITY_SQUARED) + height) * np.sin(north)], -1
    )


def local(positions: np.ndarray) -> np.ndarray:
    """About the nearest tenth of a degree, so that next month's file has the same origin."""
    x, y, z = np.nanmedian(positions, 0)
    origin = np.round(np.degrees([np.arctan2(z, np.hypot(x, y) * (1 - _ECCENTRICITY_SQUARED)), np.arctan2(y, x)]), 1)
    north, east = np.radians(origin)
    axes = [
        [-np.sin(east), np.cos(east), 0],
        [-np.sin(north) * np.cos(east), -np.sin(north) * np.sin(east), np.cos(north)],
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)],
    ]
    return np.array(axes) @ (positions - geocentric(origin[0], origin[1], np.array(0.0))).T

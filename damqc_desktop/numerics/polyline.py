"""Distances along and across a line of straight pieces. Points are complex numbers.

The line goes on past its ends."""

import numpy as np


def distances(line: np.ndarray) -> np.ndarray:
    """Of each of its points from the first."""
    return np.append(0, np.cumsum(np.abs(np.diff(line))))


def _piece(line: np.ndarray, along: np.ndarray) -> np.ndarray:
    return (distances(line).searchsorted(along, "right") - 1).clip(0, len(line) - 2)


def heading(line: np.ndarray, along: np.ndarray) -> np.ndarray:
    steps = np.diff(line)
    return (steps / np.abs(steps))[_piece(line, along)]


def point_at(line: np.ndarray, along: np.ndarray, right: np.ndarray | float) -> np.ndarray:
    piece = _piece(line, along)
    return line[piece] + (along - distances(line)[piece] - 1j * right) * heading(line, along)


def along_and_right(line: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    steps = np.diff(line)
    lengths = np.abs(steps)
    local = (points[:, None] - line[:-1]) * np.conj(steps / lengths)
    feet = local.real.clip(np.append(-np.inf, 0 * lengths[1:]), np.append(lengths[:-1], np.inf))
    rows, nearest = np.arange(len(points)), np.nan_to_num(np.abs(local - feet)).argmin(1)
    return distances(line)[nearest] + feet[rows, nearest], -local.imag[rows, nearest]

"""Generalised least squares for thousands of shapes at once.

A shape is a sum of steps, so one table of all pairs of steps gives the information in each.
"""

import numpy as np

from damqc_desktop.numerics.jit import kernel, vector_kernel

BUMP, RAMP, PARABOLA, QUARTIC = 0, 1, 2, 4  # but for the bump, the power of time


def profile(kind: int, progress: np.ndarray) -> np.ndarray:
    """From 0 at a shape's start to 1 at its highest, for `progress` from 0 to 1."""
    progress = progress.clip(0, 1)
    return np.sin(np.pi * progress) ** 2 if kind == BUMP else progress**kind


@kernel
def increments(days: np.ndarray, kinds: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """Shape after shape, the steps that make up its `profile`: those into rows first + 1 to last."""
    out, at = np.empty((lasts - firsts).sum()), 0
    for shape in range(len(kinds)):
        start, before = days[firsts[shape]], 0.0
        for row in range(firsts[shape] + 1, lasts[shape] + 1):
            height = (days[row] - start) / (days[lasts[shape]] - start)
            if kinds[shape] != RAMP:
                height = np.sin(np.pi * height) ** 2 if kinds[shape] == BUMP else height ** kinds[shape]
            out[at], before, at = height - before, height, at + 1
    return out


@vector_kernel
def step_table(precision: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Entry i, j is the product, through the precision, of weighted steps at rows i and j."""
    size = len(weights)
    table = np.zeros((size + 1, size))
    for i in range(size - 1, -1, -1):
        total = 0.0
        for j in range(size - 1, -1, -1):
            total += precision[i, j] * weights[j]
            table[i, j] = table[i + 1, j] + total * weights[i]
    return table


@vector_kernel
def information(table: np.ndarray, steps: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """For each shape, one over the variance of its fitted size."""
    out, at = np.zeros(len(firsts)), 0
    for shape in range(len(firsts)):
        first, count = firsts[shape] + 1, lasts[shape] - firsts[shape]
        own = steps[at : at + count]
        for i in range(count):
            row, total = table[first + i, first : first + i + 1], 0.0
            for j in range(i):
                total += row[j] * own[j]
            out[shape] += own[i] * (2 * total + row[i] * own[i])
        at += count
    return out


@vector_kernel
def products(vector: np.ndarray, steps: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """Each shape's dot product with a vector."""
    tails, out, at = np.cumsum(vector[::-1])[::-1].copy(), np.empty(len(firsts)), 0
    for shape in range(len(firsts)):
        own, total = tails[firsts[shape] + 1 : lasts[shape] + 1], 0.0
        for i in range(len(own)):
            total += own[i] * steps[at + i]
        out[shape], at = total, at + len(own)
    return out

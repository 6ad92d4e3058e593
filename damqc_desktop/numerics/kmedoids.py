"""K-medoids in one dimension, where a cluster's medoid is its middle reading."""

import numpy as np


def medoids(values: np.ndarray, clusters: int, max_iterations: int = 100) -> np.ndarray:
    """Alternates assignment and update, from evenly spaced quantiles, until nothing moves."""
    ordered = np.sort(values)
    centres = np.unique(ordered[((np.arange(clusters) + 0.5) / clusters * len(ordered)).astype(int)])
    for _ in range(max_iterations):
        edges = np.concatenate([[0], ordered.searchsorted((centres[1:] + centres[:-1]) / 2), [len(ordered)]])
        moved = np.unique(ordered[(edges[1:] + edges[:-1] - 1) // 2])
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres


def nearest(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return centres[((centres[1:] + centres[:-1]) / 2).searchsorted(values)]

"""The trained random forest, held as plain arrays so that nothing is unpickled."""

from functools import cache

import numpy as np

from damqc_desktop.model.about import RESOURCES

FOREST_FILE = RESOURCES / "pattern_forest.npz"


@cache
def shipped() -> dict[str, np.ndarray]:
    with np.load(FOREST_FILE) as arrays:
        return dict(arrays)


def probabilities(features: np.ndarray, forest: dict[str, np.ndarray]) -> np.ndarray:
    """Walks all trees at once. A leaf points to itself."""
    row = features.astype(np.float32)  # as scikit-learn compares them
    nodes = forest["roots"]
    while True:
        goes_left = row[forest["feature"][nodes]] <= forest["threshold"][nodes]
        below = np.where(goes_left, forest["left"][nodes], forest["right"][nodes])
        if np.array_equal(below, nodes):
            return forest["shares"][nodes].mean(0)
        nodes = below

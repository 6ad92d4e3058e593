"""Trains the shipped forest on simulated series: `python -m damqc_desktop.analysis.outliers.patterns.train`."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from damqc_desktop.analysis.outliers.patterns import PATTERNS
from damqc_desktop.analysis.outliers.patterns.features import extract
from damqc_desktop.analysis.outliers.patterns.forest import FOREST_FILE


def _season(phase: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A wet season of some shape over a quiet rest of the year."""
    form = random.integers(4)
    if form == 0:
        return np.exp(random.uniform(1.2, 8) * (np.cos(2 * np.pi * phase) - 1))
    if form == 1:
        return np.maximum(np.sin(2 * np.pi * phase) - random.uniform(0, 0.5), 0) ** random.uniform(1, 3)
    if form == 2:
        return (1 - np.exp(-phase / random.uniform(0.01, 0.06))) * np.exp(-phase / random.uniform(0.08, 0.25))
    edge = random.uniform(0.01, 0.04)
    return np.tanh((phase - 0.2) / edge) - np.tanh((phase - random.uniform(0.35, 0.55)) / edge)


def simulate(pattern: str, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Days and values, varied in length, cycle, noise, sign, gaps and outliers."""
    count = int(np.exp(random.uniform(np.log(150), np.log(4000))))
    position = np.linspace(0, 1, count)
    cycles = np.exp(random.uniform(np.log(2.1), np.log(min(60, count / 16))))
    turns = cycles * position + random.random() + random.uniform(0, 0.02) * np.sin(random.uniform(2, 9) * position)
    phase = turns % 1
    if pattern == "triangular":
        top = random.choice([0.5, random.uniform(0.02, 0.98)])
        values = np.minimum(phase / top, (1 - phase) / (1 - top))
    elif pattern == "seasonal":
        strength = random.uniform(1 - random.uniform(0, 0.5), 1, int(turns.max()) + 1)
        values = _season(phase, random) * strength[turns.astype(int)]
    else:
        values = np.sin(2 * np.pi * turns) + random.uniform(0, 0.12) * np.sin(4 * np.pi * turns + random.uniform(0, 7))
    values = (values - values.mean()) / values.std()
    if pattern == "weakly cyclical growth":
        walk = np.cumsum(random.normal(size=count))
        trends = (position, np.log1p(random.uniform(1, 30) * position), position**2, np.tanh(6 * position - 3), walk)
        trend = trends[random.integers(len(trends))]
        values = values * random.uniform(0, 0.8) + trend / trend.std()
    else:
        values = values * (1 + random.uniform(-0.2, 0.2) * position) + random.normal(0, 0.6) * position
    memory = random.choice([1, 1, 3, 8])
    noise = np.convolve(random.normal(size=count), np.ones(memory) / memory**0.5, "same")
    values += noise * np.exp(random.uniform(np.log(0.01), np.log(0.3)))
    values[random.integers(count, size=count // 150)] += random.normal(0, 3, count // 150)
    kept = random.random(count) > random.choice([0, 0.2])
    return (position * 365.25 * cycles)[kept], (values * random.choice([-1, 1]))[kept]


def train(each: int, seed: int = 0) -> RandomForestClassifier:
    random = np.random.default_rng(seed)
    classes = np.arange(each * len(PATTERNS)) % len(PATTERNS)
    features = np.array([extract(*simulate(PATTERNS[index], random)).values for index in classes])
    return RandomForestClassifier(100, min_samples_leaf=3, random_state=seed).fit(features, classes)


def to_arrays(model: RandomForestClassifier) -> dict[str, Any]:
    trees = [estimator.tree_ for estimator in model.estimators_]
    counts = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *counts[:-1]])
    own, offsets = np.arange(sum(counts)), np.repeat(roots, counts)

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    leaf = joined("children_left") < 0
    return {
        "roots": roots,
        "left": np.where(leaf, own, joined("children_left") + offsets).astype(np.int32),
        "right": np.where(leaf, own, joined("children_right") + offsets).astype(np.int32),
        "feature": np.where(leaf, 0, joined("feature")).astype(np.int8),
        "threshold": joined("threshold"),
        "shares": joined("value")[:, 0].astype(np.float32),
    }


if __name__ == "__main__":
    np.savez_compressed(FOREST_FILE, **to_arrays(train(1000)))

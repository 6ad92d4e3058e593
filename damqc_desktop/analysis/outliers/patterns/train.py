"""Trains the shipped forest on simulated series: `python -m damqc_desktop.analysis.outliers.patterns.train`."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from damqc_desktop.analysis.outliers.patterns import PATTERNS
from damqc_desktop.analysis.outliers.patterns.features import extract
from damqc_desktop.analysis.outliers.patterns.forest import FOREST_FILE
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics.lags import lagged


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


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def _wandering(count: int, memory: float, random: np.random.Generator) -> np.ndarray:
    return _standard(
        lagged(np.arange(count + 50.0), np.append(np.zeros(50), random.normal(size=count)), memory * count)[50:]
    )


def _disorder(count: int, random: np.random.Generator) -> np.ndarray:
    """Noise, weather, storms that ebb away, or levels that come and go."""
    form, sparse = (
        random.integers(4),
        random.exponential(size=count) * (random.random(count) < random.uniform(4, 40) / count),
    )
    if form == 0:
        return lagged(np.arange(float(count)), sparse, count * np.exp(random.uniform(-7, -3)))
    if form == 1:
        return random.normal(size=count + 1)[np.cumsum(sparse > 0)]
    return _wandering(count, np.exp(random.uniform(-8, -1.5)), random)


def _cycle(pattern: str, turns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    phase = turns % 1
    if pattern == "triangular":
        top = random.choice([0.5, random.uniform(0.02, 0.98)])
        return np.minimum(phase / top, (1 - phase) / (1 - top))
    if pattern == "seasonal":
        strength = random.uniform(1 - random.uniform(0, 0.7), 1, int(turns.max()) + 1)
        return _season(phase, random) * strength[turns.astype(int)]
    return np.sin(2 * np.pi * turns) + random.uniform(0, 0.2) * np.sin(4 * np.pi * turns + random.uniform(0, 7))


def simulate(pattern: str, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Days and values, varied in length, cycle, weather, noise, sign, gaps and outliers."""
    count = int(np.exp(random.uniform(np.log(60), np.log(4000))))
    position, period = (
        np.linspace(0, 1, count),
        random.choice([YEAR_DAYS, YEAR_DAYS, 1.0, np.exp(random.uniform(1, 5))]),
    )
    cycles = np.exp(
        random.uniform(np.log(1.0 if period == YEAR_DAYS else 3.1), np.log(min(30 if period > 1 else 200, count / 16)))
    )
    turns = cycles * position + random.random() + random.uniform(0, 0.02) * np.sin(random.uniform(2, 9) * position)
    values = _standard(
        _cycle(pattern if pattern in PATTERNS[:3] else PATTERNS[random.integers(3)], turns + 0.02, random)
    )
    weather = _wandering(count, np.exp(random.uniform(-6, -2.5)), random) * random.random() ** 2
    if pattern == "weakly cyclical growth":
        stairs = np.cumsum(random.exponential(size=count) * (random.random(count) < 20 / count))
        trends = (
            position,
            np.log1p(random.uniform(1, 30) * position),
            position ** random.uniform(2, 8),
            np.tanh(6 * position - 3),
            stairs,
            np.maximum(position - random.uniform(0.6, 0.95), 0) ** random.uniform(1, 2),  # one that starts late
            1 / (1 + 10 ** random.uniform(-2.5, -1) - position),  # on its way to failure
        )
        trend, strength = trends[random.integers(len(trends))], random.uniform(0, 0.8) * (random.random() < 0.7)
        if period == 1 and random.random() < 0.6:  # the days of one season, which may turn
            trend, strength = np.sin(random.uniform(2, 4.5) * position + random.uniform(0, 7)), random.uniform(0.2, 0.7)
        values = values * strength + _standard(trend) + 0.5 * weather
    elif pattern == "disordered":
        values = _standard(_disorder(count, random))
    else:
        if cycles > 4 and random.random() < 0.4:  # a reservoir is not worked in the same way each year
            values = values * (1 + random.uniform(0, 0.5) * _wandering(count, 1 / cycles, random))
            weather = random.uniform(0.4, 1.6) * _wandering(count, random.uniform(0.1, 2) / cycles, random)
        values = values * (1 + random.uniform(-0.2, 0.2) * position) + random.normal(0, 0.7) * position + 0.8 * weather
    memory = random.choice([1, 1, 3, 8])
    noise = np.convolve(random.normal(size=count), np.ones(memory) / memory**0.5, "same")
    values += noise * np.exp(random.uniform(np.log(0.005), np.log(0.5)))
    values[random.integers(count, size=count // 150)] += random.normal(0, 3, count // 150)
    kept = random.random(count) > random.choice([0, 0.2])
    return (position * period * cycles)[kept], (values * random.choice([-1, 1]))[kept]


def train(each: int, seed: int = 0) -> RandomForestClassifier:
    random = np.random.default_rng(seed)
    classes = np.arange(each * len(PATTERNS)) % len(PATTERNS)
    features = np.array([extract(*simulate(PATTERNS[index], random)).values for index in classes])
    return RandomForestClassifier(100, min_samples_leaf=6, random_state=seed).fit(features, classes)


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
    np.savez_compressed(FOREST_FILE, **to_arrays(train(1200)))

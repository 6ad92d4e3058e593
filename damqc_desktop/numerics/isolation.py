"""Isolation Forest (Liu, Ting and Zhou, 2008) that scores the rows it is grown on.

The published presets run scikit-learn's. In ours each tree sees every row, since a sample of 256 usually leaves the
rare ones out, and equal rows are passed once, with their count.
"""

import numpy as np

from damqc_desktop.numerics.jit import kernel


@kernel
def _expected_depth(count: float) -> float:
    if count <= 2:
        return max(count - 1, 0.0)
    return 2 * (np.log(count - 1) + np.euler_gamma) - 2 * (count - 1) / count


@kernel
def _mean_depths(
    rows: np.ndarray, counts: np.ndarray, wanted: np.ndarray, trees: int, deepest: int, seed: int
) -> np.ndarray:
    np.random.seed(seed)
    size, features = rows.shape
    depths = np.zeros(size)
    order = np.arange(size)
    stack = np.empty((deepest + 2, 3), np.int64)
    for _ in range(trees):
        stack[0, 0], stack[0, 1], stack[0, 2] = 0, size, 0
        top = 0
        while top >= 0:
            start, stop, depth = stack[top, 0], stack[top, 1], stack[top, 2]
            top -= 1
            feature = np.random.randint(features)
            low = high = total = 0.0
            needed = False
            for _attempt in range(features):  # move on from a feature that is constant here
                feature = (feature + 1) % features
                low, high, total = np.inf, -np.inf, 0.0
                for i in range(start, stop):
                    row = order[i]
                    low, high = min(low, rows[row, feature]), max(high, rows[row, feature])
                    total += counts[row]
                    needed |= wanted[row]
                if high > low or not needed:
                    break
            if not needed:
                continue
            if depth == deepest or high == low:
                length = depth + _expected_depth(total)
                for i in range(start, stop):
                    depths[order[i]] += length
                continue
            cut = low + np.random.random() * (high - low)
            middle = start
            for i in range(start, stop):
                row = order[i]
                order[i], order[middle] = order[middle], row
                middle += rows[row, feature] <= cut
            stack[top + 1, 0], stack[top + 1, 1], stack[top + 1, 2] = start, middle, depth + 1
            stack[top + 2, 0], stack[top + 2, 1], stack[top + 2, 2] = middle, stop, depth + 1
            top += 2
    return depths / trees


@kernel
def _first_equals(bits: np.ndarray) -> np.ndarray:
    """For each row, the first that equals it. A hash table, as sorting half a million rows takes five times as long."""
    size = 1 << int(np.log2(2 * len(bits) + 1) + 1)
    table, firsts = np.full(size, -1, np.int32), np.empty(len(bits), np.int64)
    for row in range(len(bits)):
        mixed = np.uint64(0)
        for column in range(bits.shape[1]):
            mixed = (mixed ^ bits[row, column] ^ (bits[row, column] >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(mixed >> np.uint64(33)) & (size - 1)
        while table[slot] >= 0:
            same = True
            for column in range(bits.shape[1]):
                same &= bits[row, column] == bits[table[slot], column]
            if same:
                break
            slot = (slot + 1) & (size - 1)
        table[slot] = row if table[slot] < 0 else table[slot]
        firsts[row] = table[slot]
    return firsts


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows, each input row's place among them, and their counts."""
    firsts = _first_equals(np.ascontiguousarray(rows + 0.0).view(np.uint64))  # adding 0 turns -0 into 0
    is_first = firsts == np.arange(len(rows))
    place = (np.cumsum(is_first) - 1)[firsts]
    return rows[is_first], place, np.bincount(place)


def isolation_scores(
    rows: np.ndarray, counts: np.ndarray, trees: int, seed: int, wanted: np.ndarray | None = None
) -> np.ndarray:
    """Near 1 for a row that is easily isolated, 0.5 or less for an ordinary one.

    With `wanted`, only the branches that lead to those rows are grown, and the rest score NaN."""
    wanted, total = np.ones(len(rows), bool) if wanted is None else wanted, max(int(counts.sum()), 2)
    depths = _mean_depths(
        np.ascontiguousarray(rows), counts.astype(float), wanted, trees, int(np.ceil(np.log2(total))), seed
    )
    return np.where(wanted, 2 ** (-depths / _expected_depth(float(total))), np.nan)


def library_outliers(rows: np.ndarray, trees: int, contamination: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The scores and the outliers that scikit-learn's `fit_predict` gives, with each distinct row scored once."""
    from sklearn.ensemble import IsolationForest

    distinct, place, _ = distinct_rows(rows)
    scores = IsolationForest(n_estimators=trees, random_state=seed).fit(rows).score_samples(distinct)[place]
    return -scores, scores < np.percentile(scores, 100 * contamination)

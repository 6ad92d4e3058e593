"""Parallel Jaya (Rao, 2016): sub-populations that evolve apart, each on its own thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.job import Job


@dataclass(frozen=True)
class Optimum:
    position: np.ndarray
    cost: float
    history: np.ndarray  # best cost so far: one row a sub-population, one column an iteration


def minimise(
    cost: Callable[[np.ndarray], np.ndarray],
    lower: np.ndarray,
    upper: np.ndarray,
    population: int,
    iterations: int,
    subpopulations: int,
    seed: int,
    job: Job,
) -> Optimum:
    """`cost` takes one candidate a row. The result does not depend on how the threads interleave."""
    size = max(2, population // subpopulations)

    def evolve(index: int) -> tuple[np.ndarray, list[float]]:
        random = np.random.default_rng([seed, index])
        members = random.uniform(lower, upper, (size, len(lower)))
        costs = cost(members)
        history = [costs.min()]
        for iteration in range(iterations):
            if index == 0:
                job.step(iteration / iterations, "Searching for K and α")
            job.check()
            towards, away = random.random((2, *members.shape))
            best, worst = members[costs.argmin()], members[costs.argmax()]
            moved = members + towards * (best - np.abs(members)) - away * (worst - np.abs(members))
            moved = np.clip(moved, lower, upper)
            moved_costs = cost(moved)
            better = moved_costs < costs
            members[better], costs[better] = moved[better], moved_costs[better]
            history.append(costs.min())
        return members[costs.argmin()], history

    with ThreadPoolExecutor(subpopulations) as pool:
        positions, histories = zip(*pool.map(evolve, range(subpopulations)), strict=True)
    history = np.array(histories)
    winner = int(history[:, -1].argmin())
    return Optimum(positions[winner], float(history[winner, -1]), history)

"""A column's cells as numbers, and what they say besides: "dry", `>50`, `1.2 cm`, `12.3 (muddy)`."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers.numbers import MISSING_WORDS, is_number, parse_number, split_number
from damqc_desktop.model import observations as meanings
from damqc_desktop.model.observations import NOTHING, Observation, Observations

_LONGEST_TEXT = 500
_STATES = {
    meanings.DRY: r"\b(dry|no water|trocken|sec|seco|secco|asciutto|droog|сухо)\b|"
    r"无水|干孔|^干燥?$|건조|건공|물 ?없음|水なし",
    meanings.OVERFLOWING: r"\b(over ?flow\w*|flowing|artesian|überlauf|débordement|desborde)\b|溢|월류|넘침",
    meanings.STATE: r"\b(blocked|block|plugged|clogged|obstructed|silted|frozen|iced?|snow|flooded|"
    r"submerged|under ?water|damaged|destroyed|broken|buried|locked|no access|inaccessible|"
    r"verstopft|gefroren|vereist|defekt|bouché|gelé|obstruido|bloqueado)\b|堵|损坏|破坏|冻|淹|막힘|파손|결빙|침수|凍結",
}
_STATE_PATTERNS = {meaning: re.compile(pattern, re.I) for meaning, pattern in _STATES.items()}
_DENIED = re.compile(r"\b(not|nearly|almost|no longer|nicht|pas)\b", re.I)
_DOUBTS = re.compile(r"bad|invalid|fail(ed)?|err(or)?|fault(y)?|suspect|doubtful|questionable|rejected|异常|불량", re.I)
_REMARKED = re.compile(r"([^(]*\d[^(]*?)\s*(\(.*\)|\?+)")
_PLAIN = {mark: re.compile(rf"-?[0-9]+(\{mark}[0-9]+)?") for mark in ".,"}


class Cells(NamedTuple):
    values: np.ndarray
    observations: Observations


def state_in(text: str) -> str | None:
    """Which of the states these words tell of."""
    if _DENIED.search(text):
        return None
    return next((meaning for meaning, pattern in _STATE_PATTERNS.items() if pattern.search(text)), None)


def is_reading(cell: str) -> bool:
    """A number, or a word or two such as "dry" in its place."""
    return is_number(cell) or (len(cell) < 16 and state_in(cell) is not None)


def _read_cell(cell: str, decimal: str) -> tuple[float | None, Observation]:
    text = " ".join(cell.split())[:_LONGEST_TEXT]
    if text in MISSING_WORDS:
        return None, NOTHING
    if state := state_in(text):  # "12.3 (dry)" is the depth of the pipe, and not of any water
        return None, Observation(text, state)
    remarked = _REMARKED.fullmatch(text)
    written = remarked[1] if remarked else text
    if (number := parse_number(written, decimal)) is None or not (parts := split_number(written)):
        return None, Observation(text, meanings.UNREADABLE)
    if text.lstrip("'")[0] in "<>≤≥＜＞":
        return number, Observation(text, meanings.BOUND, parts[1])
    return number, Observation(text if remarked or text.endswith(("*", ")")) else "", unit=parts[1])


def read_cells(column: pd.Series, decimal: str) -> Cells:
    if column.dtype.kind in "fiub":
        values, observed = column.to_numpy(float), Observations.all(len(column))
    else:
        codes, cells = pd.factorize(column.to_numpy(object))
        numbers, index = np.full(len(cells) + 1, np.nan), np.zeros(len(cells) + 1, np.int32)
        places, is_plain = {NOTHING: 0}, _PLAIN[decimal].fullmatch
        for at, cell in enumerate(cells):
            if not isinstance(cell, str):
                numbers[at] = cell
            elif is_plain(cell):
                numbers[at] = float(cell.replace(",", "."))
            else:
                numbers[at], observation = _read_cell(cell, decimal)
                index[at] = places.setdefault(observation, len(places))
        values, observed = numbers[codes], Observations(index[codes], list(places))
    return Cells(np.where(infinite, np.nan, values) if (infinite := np.isinf(values)).any() else values, observed)


def to_numbers(column: pd.Series, decimal: str) -> np.ndarray:
    return read_cells(column, decimal).values


def _texts(column: pd.Series, observe: Callable[[str], Observation]) -> Observations:
    codes, cells = pd.factorize(column.to_numpy(object))
    texts = [" ".join(cell.split())[:_LONGEST_TEXT] if isinstance(cell, str) else f"{cell:g}" for cell in cells]
    return Observations((codes + 1).astype(np.int32), [NOTHING, *map(observe, texts)])


def read_remarks(column: pd.Series) -> Observations:
    return _texts(column, lambda text: NOTHING if text in MISSING_WORDS else Observation(text))


def read_units(column: pd.Series) -> Observations:
    return _texts(column, lambda text: Observation(unit=text))


def read_marks(column: pd.Series, stated: Mapping[str, Observation]) -> Observations:
    """Quality marks. A format's own, each under a pattern, are `stated`."""

    def observe(text: str) -> Observation:
        for pattern, observation in stated.items():
            if re.fullmatch(pattern, text):
                return observation if observation == NOTHING else observation._replace(text=observation.text or text)
        if text in MISSING_WORDS:
            return NOTHING
        return Observation(text, meanings.DOUBTED if _DOUBTS.fullmatch(text) else meanings.REMARK)

    return _texts(column, observe)

"""Combines two edits that were made apart to one thing. They clash only where both changed the same part of it."""

from typing import Any, NamedTuple

ABSENT = object()


class Combined(NamedTuple):
    first: Any  # with the first edit's way wherever they clash
    second: Any
    clashes: list[tuple[tuple[str, ...], Any, Any]]  # where, and what each has there


def _by_date(value: Any) -> dict[str, Any] | None:
    """Limits, re-zeroes, constants and an instrument's history are lists whose entries each have a date."""
    if value is ABSENT or value is None:
        return {}
    if not isinstance(value, list) or not all(isinstance(each, dict) and "since" in each for each in value):
        return None
    dated = {f"{each['since']} {each.get('what', '')}".strip(): each for each in value}
    return dated if len(dated) == len(value) else None


def combined(base: Any, first: Any, second: Any, path: tuple[str, ...] = ()) -> Combined:
    if second in (first, base):
        return Combined(first, first, [])
    if first == base:
        return Combined(second, second, [])
    if isinstance(first, dict) and isinstance(second, dict) and "formula" not in first:
        base = base if isinstance(base, dict) else {}
        parts = {
            name: combined(base.get(name, ABSENT), first.get(name, ABSENT), second.get(name, ABSENT), (*path, name))
            for name in sorted(first.keys() | second.keys())
        }
        ways = ({name: part[side] for name, part in parts.items() if part[side] is not ABSENT} for side in (0, 1))
        return Combined(next(ways), next(ways), [clash for part in parts.values() for clash in part.clashes])
    dated = [_by_date(each) for each in (base, first, second)]
    if isinstance(first, list) and isinstance(second, list) and None not in dated:
        both = combined(dated[0], dated[1], dated[2], path)
        return Combined(list(both.first.values()), list(both.second.values()), both.clashes)
    return Combined(first, second, [(path, first, second)])

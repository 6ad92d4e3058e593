"""Text that a project stores is a code with values. It becomes a sentence only when shown."""

from collections.abc import Callable
from functools import cache
from string import Formatter
from typing import Any

from damqc_desktop.model import words
from damqc_desktop.model.sentences import SENTENCES
from damqc_desktop.model.times import from_ticks, show_date, show_duration, show_time

Message = dict[str, Any]  # only what JSON can hold; times are microseconds

# Each is given the value and the message's unit.
_STYLES: dict[str, Callable[[Any, str], str]] = {
    "size": lambda value, unit: words.amount(abs(value), unit),
    "signed": words.amount,
    "rough": lambda value, unit: words.amount(abs(value), unit, 2),
    "width": lambda value, unit: f"{value:.2f} {unit}",
    "reading": words.reading,
    "duration": lambda value, _: show_duration(value),
    "date": lambda value, _: show_date(from_ticks(value)),
    "time": lambda value, _: show_time(from_ticks(value)),
    "names": lambda value, _: words.listed([say(each) if isinstance(each, dict) else each for each in value], 3),
    "clause": lambda value, _: (text := say(value))[0].lower() + text[1:],
}


def message(code: str, **values: Any) -> Message:
    return {"code": code, **{name: value.item() if hasattr(value, "item") else value for name, value in values.items()}}


@cache
def _parts(code: str) -> list[tuple[str, str | None, str | None, str | None]]:
    # A later DamQC may have stored a code that this one does not know.
    return list(Formatter().parse(SENTENCES.get(code, code)))


def _shown(value: Any, style: str, told: Message) -> str:
    if value is None:
        return ""
    if style == "moment":  # the hour matters only in what is over within days
        style = "time" if told["days"] < 3 else "date"
    if style in _STYLES:
        return _STYLES[style](value, told.get("unit", ""))
    if "|" in style:
        return style.split("|")[value <= 0]
    if style.startswith("#"):
        return words.count(value, style[1:])
    if isinstance(value, list):
        return " ".join(map(say, value))
    return say(value) if isinstance(value, dict) else format(value, style)


def say(told: Message | None) -> str:
    if not told:
        return ""
    return "".join(
        text + (_shown(told.get(name), style or "", told) if name else "")
        for text, name, style, _ in _parts(told["code"])
    )

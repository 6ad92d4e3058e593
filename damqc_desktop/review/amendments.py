"""Every difference between what was signed and what now stands, whatever its cause."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import KEPT, REJECTED, UNDECIDED, WITHDRAWN, Verdict
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import say
from damqc_desktop.model.times import Period, from_ticks, show_date, show_time, ticks
from damqc_desktop.project.blobs import KEPT_BLOBS
from damqc_desktop.project.history import History, read_history, readings_then, rows_among
from damqc_desktop.project.journal import Action, Record
from damqc_desktop.project.sign_offs import SignOff, facts_of, sign_offs, signed_marks
from damqc_desktop.review.queue import Item, Review
from damqc_desktop.review.selection import Selection

_RESIZED = 0.1  # of an event's size
_MARKS = {UNDECIDED: "undecided", KEPT: "kept", REJECTED: "rejected"}
_SET_UP = {"limits": "Its limits", "rezeroes": "Its re-zeroes", "conversions": "Its conversion"}


class _Difference(NamedTuple):
    text: str
    topic: str = ""  # of the records that can cause it
    event: str = ""


@dataclass(frozen=True)
class Amendment:
    sign_off: SignOff
    sensor: str
    text: str
    event: str
    causes: tuple[Action, ...]  # none where a run alone brought it about


def _when(times: np.ndarray) -> str:
    return f"at {show_time(times[0])}" if len(times) == 1 else f"from {show_time(times[0])} to {show_time(times[-1])}"


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in values.items() if value not in (None, ""))


def _set_up_differences(was: dict[str, Any], now: dict[str, Any]) -> Iterator[_Difference]:
    for name, value in now["about"].items():
        if value != was["about"][name]:
            yield _Difference(f"Its {name} was changed from '{was['about'][name]}' to '{value}'.", "sensor")
    for name in sorted(was["settings"].keys() | now["settings"].keys()):
        old, new = (facts["settings"].get(name, "the default") for facts in (was, now))
        if old != new:
            yield _Difference(f"The {name.replace('_', ' ')} setting was changed from {old} to {new}.", "settings")
    if was["loads"] != now["loads"]:
        yield _Difference("It is now set against other loads.")
    for topic, what in _SET_UP.items():
        if was.get(topic, []) != now[topic]:
            old, new = ("; ".join(map(_listed, facts.get(topic, ()))) or "none" for facts in (was, now))
            # A formula names other sensors.
            yield _Difference(f"{what} changed{f' from {old} to {new}' * (topic != 'conversions')}.", topic)
    for verb, notes in (
        ("added", Counter(now["notes"]) - Counter(was["notes"])),
        ("taken back", Counter(was["notes"]) - Counter(now["notes"])),
    ):
        yield from (_Difference(f"A note was {verb}: {text}", "note") for text in notes)
    for cycle, status in was["cycles"].items():
        if now["cycles"].get(cycle, status) != status:
            yield _Difference(f"Its crack status for {cycle} went from {status} to {now['cycles'][cycle]}.")


def _event_differences(
    item: Item, was: dict[str, Any] | None, period: Period, with_comments: bool
) -> Iterator[_Difference]:
    event, why = item.event, say(item.stored.revisions[-1].why)
    if was is None:
        if event.end < period.start:
            yield _Difference(f"The earlier event {item.id} has been marked as unexplained.", "decision", item.id)
        elif not item.is_withdrawn or item.decisions:
            yield _Difference(f"A new event, {item.id}, from {show_time(event.start)}: {event.reason}", "", item.id)
        return
    name = f"The {was['kind']} event {item.id} of {show_time(from_ticks(was['start']))}"
    last = item.decisions[-1] if item.decisions else None
    verdict, comment = (last.verdict.value, last.comment) if last else ("", "")
    if (was["verdict"], was["comment"]) != (verdict, comment):
        old, new = (
            f"{text or 'open'}{f' ({note})' * (bool(note) and with_comments)}"
            for text, note in ((was["verdict"], was["comment"]), (verdict, comment))
        )
        text = f"{name} was {old}, and is now {new}." if old != new else f"{name} has another comment."
        yield _Difference(text, "decision", item.id)
    if was["end"] < ticks(period.start):  # it was only carried into the period's report
        return
    if (was["state"] == WITHDRAWN) != item.is_withdrawn and not (item.is_withdrawn and was["verdict"] == Verdict.BAD):
        yield _Difference(f"{name} was {f'withdrawn: {why}' if item.is_withdrawn else 'found again'}.", "", item.id)
    elif item.asks_again and not was["reopened"]:
        yield _Difference(f"{name} asks again: {item.asks_again}.", "", item.id)
    # One that was still going on has only its later readings to show, which were not signed.
    was_over = was["state"] != "active" and was["end"] <= ticks(period.end)
    resized = abs(event.size - was["size"]) > _RESIZED * abs(was["size"])
    moved = (ticks(event.start), ticks(event.end)) != (was["start"], was["end"])
    within = ticks(event.end) <= ticks(period.end)
    revised = (
        not period.overlaps(event.start, event.end)
        or event.kind != was["kind"]
        or ((was_over or within) and (resized or moved))
    )
    if revised and not item.is_withdrawn:
        yield _Difference(
            f"{name} was revised. Its kind is now {event.kind}, from {show_time(event.start)}: {event.reason}",
            "",
            item.id,
        )


class Amendments:
    """Of the sign-offs that touch a period. `add` each chosen sensor's history, and they are in `found`."""

    def __init__(self, review: Review, selection: Selection, period: Period) -> None:
        self.review, self.project, self.selection = review, review.project, selection
        self.sign_offs = [
            each
            for each in sign_offs(self.project)
            if selection.has_site(each.site) and period.overlaps(each.period.start, each.period.end)
        ]
        with self.project.database.reading() as connection:
            self._signed = {each: KEPT_BLOBS.document(connection, each.signed) for each in self.sign_offs}
        self.found: list[Amendment] = []
        for sign_off, signed in self._signed.items():
            for key, was in signed["sensors"].items():
                self._note_departure(sign_off, int(key), was)

    def _note_departure(self, sign_off: SignOff, key: int, was: dict[str, Any]) -> None:
        info = self.project.every_sensor[key]
        whole = self.selection.is_everything or sign_off.site in self.selection.whole_sites
        if (info.removed or info.site != sign_off.site) and (whole or key in self.selection):
            text = "The sensor was removed." if info.removed else "The sensor was moved to another site."
            self._note(sign_off, key, was["about"]["name"], _Difference(text, "sensor" if info.batches else "import"))

    @cached_property
    def _actions_on(self) -> dict[tuple[str, Any], list[tuple[Action, Record]]]:
        """By topic and subject. An undo counts with what it undid."""
        found = defaultdict(list)
        for action in self.project.journal.actions:
            for record in self.project.actions[action.target or action.id].records:
                if record.topic == "import":
                    for sensor, start, end, *_ in record.body["batches"]:
                        found["import", sensor].append((action, record._replace(body={"start": start, "end": end})))
                else:
                    found[record.topic, record.subject].append((action, record))
        return found

    def _causes(self, sign_off: SignOff, key: int, difference: _Difference) -> tuple[Action, ...]:
        def bears_on(record: Record) -> bool:
            if record.topic == "decision":
                return any(event == difference.event for event, _ in record.body["events"])
            dated = record.topic in ("import", "readings", "note")
            return not dated or sign_off.period.overlaps(
                from_ticks(record.body["start"]), from_ticks(record.body["end"])
            )

        subjects = self.project.every_sensor[key].scopes if difference.topic == "settings" else (key,)
        later = (
            action
            for subject in (subjects if difference.topic else ())
            for action, record in self._actions_on.get((difference.topic, subject), ())
            if action is not sign_off.action and not sign_off.action.follows(action) and bears_on(record)
        )
        return tuple(sorted({action.id: action for action in later}.values(), key=lambda action: action.number))

    def _note(self, sign_off: SignOff, key: int, name: str, difference: _Difference) -> None:
        self.found.append(
            Amendment(sign_off, name, difference.text, difference.event, self._causes(sign_off, key, difference))
        )

    def _reading_differences(
        self, sign_off: SignOff, history: History, was: dict[str, Any], now: dict[str, Any]
    ) -> Iterator[_Difference]:
        sensor, key, span = history.sensor, history.info.id, sign_off.period.rows(history.sensor.times)
        rows = np.arange(span.start, span.stop)
        if (was["readings"], was["marks"], was["values"]) == (now["readings"], now["marks"], now["values"]):
            return
        with self.project.database.reading() as connection:
            marks = signed_marks(connection, was["marks"])
            if was["readings"] != now["readings"]:
                then = readings_then(connection, self.project, key, set(self._signed[sign_off]["sources"]))
                own = sign_off.period.rows(then.times)
                found = rows_among(self.project, key, then, sensor)[own]
                for verb, times in (
                    ("added", sensor.times[np.setdiff1d(rows, found)]),
                    ("taken out", then.times[own][found < 0]),
                ):
                    if len(times):
                        yield _Difference(f"{words.count(len(times), 'reading')} {verb} {_when(times)}.", "import")
                rows, marks = found[found >= 0], marks[:, found >= 0]
            elif was["values"] != now["values"]:
                yield _Difference("Its corrected values in the period have changed.")
        labels: tuple[Callable[[int], str], ...] = (
            lambda flag: Flag(flag).label.replace("fail", "failed"),
            _MARKS.__getitem__,
        )
        for old, new, label, topic in zip(
            marks, (history.result.flags[rows], history.decisions[rows]), labels, ("", "readings"), strict=True
        ):
            for before, after in np.unique(np.column_stack([old, new])[old != new], axis=0).tolist():
                times = sensor.times[rows[(old == before) & (new == after)]]
                text = (
                    f"{words.count(len(times), 'reading')} {_when(times)} went from {label(before)} to {label(after)}."
                )
                yield _Difference(text, topic)

    def add(self, history: History) -> None:
        info, items = history.info, {item.id: item for item in self.review.by_sensor[history.info.id]}
        for sign_off, signed in self._signed.items():
            was, rows = signed["sensors"].get(str(info.id)), sign_off.period.rows(history.sensor.times)
            differences: list[_Difference] = []
            if was:
                now = facts_of(self.project, history, sign_off.period)
                differences += [*self._reading_differences(sign_off, history, was, now), *_set_up_differences(was, now)]
                for key in dict.fromkeys([*was["events"], *now["events"]]):
                    differences += _event_differences(
                        items[key], was["events"].get(key), sign_off.period, self.selection.is_everything
                    )
            elif info.site == sign_off.site and rows.stop > rows.start:
                count = words.count(rows.stop - rows.start, "reading")
                differences = [_Difference(f"The sensor was added, with {count} in the period.", "import")]
            for difference in differences:
                self._note(sign_off, info.id, info.name, difference)

    def signed_again(self, sign_off: SignOff) -> SignOff | None:
        """A later sign-off that covers all of this one."""
        covering = (
            each
            for each in self.sign_offs
            if each.site == sign_off.site
            and each.action.number > sign_off.action.number
            and each.period.start <= sign_off.period.start
            and each.period.end >= sign_off.period.end
        )
        return next(covering, None)

    def merged(self) -> list[tuple[Amendment, list[str]]]:
        """What changed alike on several sensors stands once, with their names."""
        groups: dict[tuple[SignOff, str], list[Amendment]] = defaultdict(list)
        for each in sorted(self.found, key=lambda each: each.sign_off.action.number):
            groups[each.sign_off, each.text].append(each)
        return [(group[0], [each.sensor for each in group]) for group in groups.values()]


def period_text(sign_off: SignOff) -> str:
    return f"{show_date(sign_off.period.start)} to {show_date(sign_off.period.end)}"


def all_amendments(review: Review, job: Job) -> Amendments:
    found, keys = Amendments(review, Selection(review.project), Period()), list(review.project.sensors)
    for done, key in enumerate(keys if found.sign_offs else ()):
        job.step(done / len(keys), "Comparing with what was signed")
        found.add(read_history(review.project, key))
    return found

"""The page of findings: plain sentences, exceptions first. An all-clear covers only what was really checked."""

from collections import Counter, defaultdict
from typing import NamedTuple

from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import THERMAL, Urgency
from damqc_desktop.model.crack_answer import STILL, UNKNOWN
from damqc_desktop.model.cracks import NOT_CHECKED
from damqc_desktop.model.events import FAULT_KINDS, WHOLE_RECORD_RULES, Verdict
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.times import show_date, show_duration
from damqc_desktop.report.contents import Contents
from damqc_desktop.review.life import standing
from damqc_desktop.review.queue import Item

_MOST_NAMED, _LEAST_CROSSINGS = 20, 8
_PAGE_LINES, _LINE = 28, 112  # what is left of a Letter page, and the letters to a line


class _Section(NamedTuple):
    heading: str
    sentences: list[str]
    otherwise: str  # what to say with none; if empty, the section is left out
    where: str  # the part of the report that has those which do not fit
    always: int = 0  # of the first sentences, which are printed however long the page gets


def _short(name: str) -> str:
    return name if len(name) <= 48 else f"{name[:30]}…{name[-15:]}"


def _are(count: int) -> str:
    return "is" if count == 1 else "are"


def _each_sensor_first(items: list[Item]) -> list[Item]:
    """What is unexplained comes first, then what is open, and every sensor gets a line before any gets a second."""
    seen, keys = Counter[int](), {}
    for item in sorted(items, key=lambda item: not item.is_unsettled):
        keys[item] = not item.is_unexplained, not item.is_unsettled, seen[item.sensor]
        seen[item.sensor] += 1
    return sorted(items, key=keys.__getitem__)


def _fitted(sections: list[_Section]) -> list[tuple[str, list[str]]]:
    """Together they keep to a page, if what must be printed allows."""

    def shown(section: _Section, each: int) -> list[str]:
        kept = section.sentences[: max(each, section.always)]
        more = len(section.sentences) - len(kept)
        return kept + [f"And {more:,} more: see {section.where}."] * bool(more)

    def lines(each: int) -> int:
        return sum(1 + len(sentence) // _LINE for section in sections for sentence in shown(section, each))

    each = max((count for count in range(2, _PAGE_LINES) if lines(count) <= _PAGE_LINES), default=2)
    return [
        (section.heading, shown(section, each) or [section.otherwise])
        for section in sections
        if section.sentences or section.otherwise
    ]


class _Findings:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.project, self.facts = contents, contents.project, contents.facts
        every = sorted((item for own in contents.items.values() for item in own), key=lambda item: item.rank)
        self.items = [item for item in every if item.is_unsettled or not item.is_withdrawn]

    def _names(self, sensors: list[int], most: int = _MOST_NAMED) -> str:
        return words.listed([_short(self.contents.name(key)) for key in dict.fromkeys(sensors)], most)

    def _told(self, item: Item) -> str:
        event = item.event
        when = f"to {show_date(event.end)}" if event.rule in WHOLE_RECORD_RULES else show_date(event.start)
        comments = [each.comment for each in item.decisions if each.verdict == Verdict.UNEXPLAINED and each.comment]
        comment = f" Comment: {comments[-1][:200]}" if comments and item.is_unexplained else ""
        return f"{self._names([item.sensor])}, {when}: {event.reason} ({item.id}: {standing(item)}){comment}"

    def _all_clear(self, sentence: str) -> str:
        stale = self.contents.stale
        return f"Not known: the analysis is out of date for {self._names(stale, 3)}." if stale else sentence

    def limits(self) -> _Section:
        facts, ratings = self.facts, self.contents.ratings
        unseen = [
            f"{self._names([key])} has {words.count(each.beyond_in_no_event, 'reading')} beyond a limit, "
            "not yet analysed."
            for key, each in facts.items()
            if each.beyond_in_no_event
        ]
        crossings = _each_sensor_first([item for item in self.items if item.event.kind == "limit"])
        hiding = [key for key, each in facts.items() if each.rejected_beyond]
        rejected = [f"Rejected or flagged readings of {self._names(hiding)} lie beyond a limit."]
        checked = [key for key, each in facts.items() if each.has_limits]
        unchecked = [key for key, each in ratings.items() if each.limit == NOT_CHECKED]
        without = len(facts) - len(checked) - len(unchecked)
        clear = (
            "No limit was crossed."
            if not unchecked
            else f"No crossing was found on the other {words.count(len(checked), 'sensor')}."
        )
        clear += f" {without:,} of the {len(facts):,} sensors had no limit, or no value, to check." * bool(without)
        first = unseen + rejected * bool(hiding)
        otherwise = self._all_clear(clear if checked else "No limit was in force on any reading, so none was checked.")
        if unchecked:
            first.append(
                f"Not checked against the allowable width: {self._names(unchecked, 8)}. The section on cracks says why."
            )
            first += [otherwise] * bool(checked and not (crossings or unseen or hiding))
        if crossings and not (unseen or hiding) and all(map(self.contents.is_earlier, crossings)):
            first += ["These are open or unexplained from before this period."]
        must = len(first) + max(sum(item.is_unexplained for item in crossings), _LEAST_CROSSINGS)
        return _Section("Limit crossings", first + list(map(self._told, crossings)), otherwise, "Sensors", must)

    def movement(self) -> _Section:
        own = [
            item
            for item in self.items
            if item.event.kind != "limit"
            and (item.is_unexplained or (item.is_open and item.may_be_movement) or item.is_speeding_up)
        ]
        # What another event in the list has taken in is told by that one.
        hosts = {(item.id, item.is_unexplained) for item in own}
        own = _each_sensor_first(
            [item for item in own if item.host == item.id or (item.host, item.is_unexplained) not in hosts]
        )
        earlier = [item.sensor for item in own if self.contents.is_earlier(item)]
        first = [
            f"In all: {words.count(len(own), 'possible movement')}, on {self._names([item.sensor for item in own])}."
        ] * (len(own) > 3)
        first += [
            f"Open or unexplained from before this period: {words.count(len(earlier), 'possible movement')}, "
            f"on {self._names(earlier)}."
        ] * bool(earlier)
        marked_limits = any(item.is_unexplained for item in self.items if item.event.kind == "limit")
        clear = "Only the limit crossings above." if marked_limits else "None is open or marked as unexplained."
        must = len(first) + sum(item.is_unexplained for item in own)
        return _Section(
            "Unexplained movement", first + list(map(self._told, own)), self._all_clear(clear), "Sensors", must
        )

    def cracks(self) -> _Section:
        ratings = list(self.contents.ratings.values())
        quiet = {UNKNOWN: "Cannot tell yet", THERMAL: "Thermal, and otherwise still", STILL: "Still"}
        named = {id(rating): _short(f"{rating.site} {rating.crack}".strip()) for rating in ratings}
        concerns = [each for each in ratings if each.advised.urgency < Urgency.ROUTINE or each.state not in quiet]
        sentences = [f"{named[id(each)]}: {each.reason} {each.advice}" for each in concerns]
        for state, words_before in quiet.items():
            if names := [
                named[id(each)] for each in ratings if each.state == state and each.advised.urgency == Urgency.ROUTINE
            ]:
                sentences.append(self._all_clear(f"{words_before}: {words.listed(names, 8)}."))
        sentences = self.contents.later_than_the_period + sentences
        urgent = sum(each.advised.urgency == Urgency.THIS_WEEK for each in concerns)
        return _Section("Cracks", list(dict.fromkeys(sentences)), "", "the section on cracks", min(urgent, _MOST_NAMED))

    def faulty(self) -> _Section:
        sentences = [
            f"{_short(each.info.name)}: {each.flags[Flag.FAIL]:,} of {words.count(each.readings, 'reading')} failed."
            for each in self.facts.values()
            if 2 * each.flags[Flag.FAIL] > each.readings - each.flags[Flag.MISSING]
        ]
        return _Section("Faulty sensors", sentences, "", "Completeness and extremes")

    def silent(self) -> _Section:
        sentences = [
            f"{_short(each.info.name)} has had no value for {show_duration(each.silent_days)}."
            if each.readings > each.flags[Flag.MISSING]
            else f"{_short(each.info.name)} has no readings in this period."
            for each in self.facts.values()
            if each.silent_days or each.readings == each.flags[Flag.MISSING]
        ]
        return _Section("Silent sensors", sentences, "None.", "Completeness and extremes")

    def not_evaluated(self) -> _Section:
        unchecked = defaultdict(list)
        for key in filter(self.contents.unchecked, self.facts):
            unchecked[self.contents.unchecked(key)].append(key)
        sentences = [f"{self._names(keys, 5)}. {why}" for why, keys in unchecked.items()]
        for each in self.facts.values():
            name, count = _short(each.info.name), words.count(each.flags[Flag.NOT_EVALUATED], "reading")
            sentences += [f"{name}, {count}. {each.note}"] * bool(each.note)
            sentences += [f"{name} lacks {words.count(times, 'value')}, because {why}." for why, times in each.lacking]
        return _Section("Not evaluated", sentences, "Every reading with a value was evaluated.", "sensors.csv")

    def quality(self) -> list[str]:
        contents, items, total = self.contents, self.items, Counter[Flag]()
        for each in self.facts.values():
            total.update(each.flags)
        exclusions = [exclusion for each in self.facts.values() for exclusion in each.exclusions]
        hiding = sum(exclusion.hides_limit for exclusion in exclusions)
        amended = len(contents.amendments.merged())
        return [
            f"Of {words.count(total.total(), 'reading')} from {words.count(len(self.facts), 'sensor')}, "
            f"{total[Flag.FAIL]:,} failed, {total[Flag.SUSPECT]:,} {_are(total[Flag.SUSPECT])} suspect "
            f"and {total[Flag.MISSING]:,} {_are(total[Flag.MISSING])} missing. "
            f"Excluded from the cleaned record: {sum(exclusion.count for exclusion in exclusions):,}.",
            f"Events: {len(items):,}, "
            f"with {words.count(sum(item.event.kind in FAULT_KINDS for item in items), 'fault')} in the data "
            f"and {words.count(sum(item.event.kind == 'gap' for item in items), 'gap')}. "
            f"Still open: {contents.open_events:,}."
            + f" Besides these, {len(contents.withdrawn):,} withdrawn; events.csv has them all."
            * bool(contents.withdrawn),
            *[f"{words.count(hiding, 'exclusion')} would otherwise cross a limit; see Excluded readings."]
            * bool(hiding),
            *[f"The analysis is out of date for {self._names(contents.stale, 3)}."] * bool(contents.stale),
            *[f"{words.count(amended, 'amendment')} came after a sign-off, as listed below."] * bool(amended),
        ]


def findings(contents: Contents) -> list[tuple[str, list[str]]]:
    page = _Findings(contents)
    exceptions = [page.limits(), page.movement(), page.cracks(), page.faulty(), page.silent(), page.not_evaluated()]
    return [*_fitted(exceptions), ("Data quality", page.quality())]

"""Which of a project's sensors each of a file's columns continues. Where that is in doubt, it is a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from sqlite3 import Connection

from damqc_desktop.ingest import overlap
from damqc_desktop.ingest.overlap import Evidence, Verdict
from damqc_desktop.ingest.readers.doubts import are_many
from damqc_desktop.ingest.readers.headings import heading_key, without_unit
from damqc_desktop.ingest.targets import Kinship, Target, Targets, has_other_unit, identity_of, kinship, usual_step
from damqc_desktop.model import units, words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.sensor import Device, Sensor
from damqc_desktop.model.sources import Source

SAME, NEW = "same", "new"
_MOST_COMPARED = 400  # pairs of a new heading and one that has gone
_TELLING = 5  # readings that agree, to show that a column was only renamed


@dataclass(eq=False)
class Option:
    """One column set against one sensor."""

    connection: Connection
    written: Sensor
    target: Target
    kinship: Kinship

    @cached_property
    def conversion(self) -> units.Conversion:
        """A label that the user has corrected stands for the unit that the files go on giving."""
        unit = self.written.unit
        if units.same_unit(unit, self.target.identity.unit):
            return units.Conversion()
        return units.conversion(unit, self.target.unit, as_head=True) or units.Conversion()

    @cached_property
    def sensor(self) -> Sensor:
        return self.written.in_unit(self.target.unit, self.conversion)

    @cached_property
    def known(self) -> Sensor:
        return self.target.around(self.connection, self.written)

    @cached_property
    def step(self) -> float:
        return overlap.last_digit(self.written.values) * self.conversion.scale if len(self.known) else 0.0

    @cached_property
    def evidence(self) -> Evidence:
        return overlap.weigh(self.sensor, self.known, self.step) if len(self.known) else Evidence(Verdict.SILENT)

    @cached_property
    def nearest(self) -> Sensor:
        return self.target.nearest(self.connection, self.written)

    @property
    def is_far(self) -> bool:
        return overlap.are_far_apart(self.sensor.values, self.nearest.values)


@dataclass(eq=False)
class Match:
    """What becomes of one column."""

    sensor: Sensor
    label: str  # its name, made distinct within its file
    chosen: Option | None = None
    options: list[Option] = field(default_factory=list)
    doubt: str = ""  # the question, where there is one
    target: Target | None = None  # that which it goes to, old or new
    is_new: bool = False


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.casefold())


class Matcher:
    def __init__(self, connection: Connection, targets: Targets, source: Source) -> None:
        self.connection, self.targets, self.source = connection, targets, source
        self.path, self.used = source.path.absolute(), set[Target]()

    def _options(self, sensor: Sensor) -> list[Option]:
        own, logger = identity_of(sensor, ""), heading_key(self.source.chosen.get("logger", ""))
        options = []
        for target in (each for each in self.targets.namesakes(own) if each not in self.used):
            names = target.names
            if logger and logger == heading_key(target.identity.origin):  # named by the file that it first came in
                names = [target.identity._replace(logger=sensor.logger, device=Device())]
            kin = max(kinship(name, own) for name in names)
            if kin and (not logger or any(heading_key(name.logger) == heading_key(sensor.logger) for name in names)):
                options.append(Option(self.connection, sensor, target, kin))
        return [each for each in options if not each.target.removed] or [
            each for each in options if each.kinship >= Kinship.LIKELY
        ]

    def _is_as_named(self, option: Option) -> bool:
        own = identity_of(option.written, "")
        return option.kinship >= Kinship.LIKELY and not all(has_other_unit(name, own) for name in option.target.names)

    def _is_a_namesake_elsewhere(self, target: Target) -> bool:
        """Its files have this one's name, in a folder that is not merely another month's."""
        folders = {_letters(path.parent.name) for path in target.paths if path.name == self.path.name}
        return bool(folders) and _letters(self.path.parent.name) not in folders

    def _closest(self, options: list[Option]) -> list[Option]:
        """Of several that it could continue, those that their files' names and their levels point to."""
        options = [each for each in options if not each.is_far] or options

        def closeness(option: Option) -> tuple[float, bool]:
            ratios = (
                SequenceMatcher(None, path.stem.casefold(), self.path.stem.casefold()).ratio()
                for path in option.target.paths
            )
            return max(ratios, default=0), any(path.parent == self.path.parent for path in option.target.paths)

        scores = list(map(closeness, options))
        return [
            each for each, score in zip(options, scores, strict=True) if score == max(scores) or max(scores)[0] < 0.5
        ]

    def _conflicts(self, option: Option) -> str:
        evidence, name = option.evidence, option.target.shown
        apart = words.amount(evidence.apart, option.target.unit, 2)
        if are_many(evidence.conflicts, evidence.shared):
            return f"has other values than {name} at {evidence.conflicts:,} of the times that they share"
        return f"covers the same period as {name}, about {apart} from it" * (
            evidence.verdict == Verdict.DIFFERS and not evidence.shared
        )

    def _among_the_likely(self, match: Match, options: list[Option]) -> None:
        options = [each for each in options if each.kinship == max(other.kinship for other in options)]
        agreeing = [each for each in options if each.evidence.verdict == Verdict.AGREES]
        options = agreeing or options
        options = [each for each in options if self.path in each.target.paths] or options
        quiet = [each for each in options if each.evidence.verdict in (Verdict.AGREES, Verdict.SILENT)]
        if len(quiet) > 1 and len(quiet := self._closest(quiet)) > 1:
            match.options, match.doubt = (
                quiet,
                f"could continue any of {words.listed([each.target.shown for each in quiet])}",
            )
            return
        option = next(iter(quiet), None) or min(options, key=lambda each: each.evidence.apart)
        target, evidence = option.target, option.evidence
        doubt = self._conflicts(option)
        if quiet or option.kinship == Kinship.NAMED or self.path in target.paths:
            if not doubt and not agreeing and self._is_a_namesake_elsewhere(target) and option.is_far:
                doubt = f"lies far from {target.shown}, which came in a file of this name from another folder"
        elif evidence.verdict == Verdict.CLOSE and (target.id or not evidence.shared):
            doubt = doubt or f"covers the same period as {target.shown}, with readings much like its own"
        elif evidence.shared or not any(path.name == self.path.name for path in target.paths):
            return  # another logger's
        match.options, match.doubt, match.chosen = [option], doubt, None if doubt else option

    def _what_changed(self, option: Option) -> str:
        known, new = option.target.identity, option.written
        if has_other_unit(known, identity_of(new, "")):
            ours, theirs = (unit or "no stated unit" for unit in (new.unit, option.target.unit))
            return f"is in {ours}, where {option.target.shown} is in {theirs}"
        if known.logger != new.logger and new.logger != new.name:
            return f"comes from {new.logger}, where {option.target.shown} came from {known.logger or known.origin}"
        return f"may be {option.target.shown} under another heading"

    def _is_possible(self, option: Option) -> bool:
        if option.kinship == Kinship.REMOTE:
            return False
        if option.evidence.verdict == Verdict.DIFFERS or (
            option.evidence.verdict == Verdict.CLOSE and not option.target.id
        ):
            # Its heading may have been changed, and its numbers not.
            as_written = overlap.weigh(option.written, option.known, option.step / option.conversion.scale)
            return self.path in option.target.paths or as_written.verdict == Verdict.AGREES
        if (
            option.written.device.table != Device(*option.target.identity.device).table
        ):  # a logger's tables differ in their steps
            steps = usual_step(option.written), usual_step(option.nearest)
            return not (len(option.known) or max(steps) > 1.5 * min(steps))
        return True

    def _among_the_doubtful(self, match: Match, options: list[Option]) -> None:
        tables = [(each.written.device.table, Device(*each.target.identity.device).table) for each in options]
        one_table = [
            each
            for each, (ours, theirs) in zip(options, tables, strict=True)
            if ours == theirs or not ours or not theirs
        ]
        agreeing = [each for each in one_table if each.evidence.verdict == Verdict.AGREES and not self._conflicts(each)]
        converted = [
            each for each in options if each.kinship >= Kinship.LIKELY and each.evidence.verdict == Verdict.SILENT
        ]
        sure = [each for each in agreeing if each.evidence.shared > 1] or [
            each for each in converted if not each.is_far and not self._conflicts(each)
        ]
        if len(sure) == 1:
            match.chosen, match.options = sure[0], sure
        elif possible := list(filter(self._is_possible, options)):
            match.options, match.doubt = possible, self._what_changed(possible[0])

    def _gone(self, matches: Sequence[Match]) -> list[Target]:
        """Sensors whose headings this file lacks, and which came in files like it or with no heading."""
        files = {self.path}.union(*(each.chosen.target.paths for each in matches if each.chosen))
        present = set(map(heading_key, self.source.headings))
        return [
            target
            for target in self.targets.all
            if target not in self.used
            and not target.removed
            and (not files.isdisjoint(target.paths) or target.identity.name == target.identity.origin)
            and not any(heading_key(name.channel) in present for name in target.names)
        ]

    def _among_the_gone(self, match: Match, gone: list[Target]) -> None:
        """A column that was renamed has the old one's readings, or its numbers, its level and much of its name."""
        sensor = match.sensor
        name = without_unit(sensor.name, sensor.unit)
        for target in (each for each in gone if each not in self.used):
            own, option = target.identity, Option(self.connection, sensor, target, Kinship.DOUBTFUL)
            if sensor.unit and own.unit and not units.conversion(sensor.unit, own.unit, as_head=True):
                continue
            if (
                option.evidence.verdict == Verdict.AGREES
                and option.evidence.shared >= _TELLING
                and not option.evidence.conflicts
            ):
                match.chosen, match.options, match.doubt = option, [option], ""
                return
            old = without_unit(own.name, own.unit)
            alike = re.findall(r"\d+", old) == re.findall(r"\d+", name) and (
                SequenceMatcher(None, old, name).ratio() >= 0.5
                and (old in name or name in old or re.search(r"\d", name))
            )
            # With no heading, a sensor has its file's name, and next month's file has another.
            alike = alike or (own.name == own.origin and sensor.name == self.path.stem and not len(option.known))
            if (
                alike
                and option.evidence.verdict != Verdict.DIFFERS
                and overlap.distance(option.sensor.values, option.nearest.values) <= 3
            ):
                match.options.append(option)
                match.doubt = match.doubt or f"may be {target.shown} under another heading"

    def _answered(self, match: Match, answer: str) -> None:
        if answer == SAME and len(match.options) > 1:
            return
        if answer not in (SAME, NEW):
            named = [each for each in self.targets.all if each.shown.casefold() == answer and each not in self.used]
            if not named:
                raise DamQCError(f"there is no sensor called '{answer}' for '{match.label}' to continue.")
            match.options = [Option(self.connection, match.sensor, named[0], Kinship.NAMED)]
        match.chosen, match.doubt = None if answer == NEW else next(iter(match.options), None), ""
        if option := match.chosen:
            ours, theirs = match.sensor.unit, option.target.unit
            known = (
                units.understood(ours)
                and units.understood(theirs)
                and not units.same_unit(ours, option.target.identity.unit)
            )
            if known and not units.conversion(ours, theirs, as_head=True):
                raise DamQCError(
                    f"'{match.label}' is in {ours}, which cannot be converted to the {theirs} of {option.target.shown}."
                )

    def _answers(self, matches: Sequence[Match]) -> tuple[str, dict[str, str]]:
        """The answer for all that are in doubt, and those for single columns."""
        for_all, answers = "", dict[str, str]()
        labels = [each.label.casefold() for each in matches]
        for part in filter(None, map(str.strip, self.source.chosen.get("continues", "").casefold().split(";"))):
            label, _, answer = map(str.strip, part.rpartition("="))
            if not label and answer not in (SAME, NEW):
                raise DamQCError(f"'{part}' is no answer to --continues. Give same, new, or such as 'P1=PZ1'.")
            for_all, answers = (for_all, answers | {label: answer}) if label else (answer, answers)
        return for_all, {label: answers[label] for label in labels if label in answers}

    def _take(self, match: Match, for_all: str) -> None:
        if match.doubt and for_all:
            self._answered(match, for_all)
        if match.chosen:
            self.used.add(match.chosen.target)

    def match(self, matches: Sequence[Match]) -> None:
        """Exact headings go first, so that no lookalike takes their sensors."""
        for_all, answers = self._answers(matches)
        for match in (each for each in matches if answers.get(each.label.casefold(), SAME) != SAME):
            self._answered(match, answers[match.label.casefold()])
            self._take(match, "")
        waiting = [each for each in matches if answers.get(each.label.casefold(), SAME) == SAME]
        for as_named, settle in ((True, self._among_the_likely), (False, self._among_the_doubtful)):
            for match in waiting:
                if options := [each for each in self._options(match.sensor) if self._is_as_named(each) == as_named]:
                    settle(match, options)
                    self._take(match, answers.get(match.label.casefold(), for_all))
            waiting = [each for each in waiting if not each.chosen and not each.options]
        gone = self._gone(matches) if waiting and not self.source.chosen.get("logger") else []
        for match in waiting if len(waiting) * len(gone) <= _MOST_COMPARED else ():
            self._among_the_gone(match, gone)
            self._take(match, answers.get(match.label.casefold(), for_all))

"""Which of a project's sensors each of a file's columns continues. Where that is in doubt, it is a question."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from damqc_desktop.ingest import overlap
from damqc_desktop.ingest.overlap import Evidence, Verdict
from damqc_desktop.ingest.readers.doubts import are_many
from damqc_desktop.ingest.readers.headings import heading_key, without_unit
from damqc_desktop.ingest.readers.numbers import check_thousands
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
    def distance(self) -> float:
        return overlap.distance(self.sensor.values, self.nearest.values)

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
        self._set_aside: dict[Match, Option] = {}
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
            self._set_aside[match] = option  # another logger's, unless the file's other columns say otherwise
            return
        match.options, match.doubt, match.chosen = [option], doubt, None if doubt else option

    def _what_changed(self, option: Option) -> str:
        known, new = option.target.identity, option.written
        if has_other_unit(known, identity_of(new, "")):
            ours, theirs = (f"the unit {unit}" if unit else "no unit" for unit in (new.unit, option.target.unit))
            return f"has {ours}, where {option.target.shown} has {theirs}"
        ours, theirs = new.device.name or new.logger, Device(*known.device).name or known.logger
        if ours != theirs and new.logger != new.name:
            return f"comes from {ours}, where {option.target.shown} came from {theirs or known.origin}"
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

    def _is_only_in_another_unit(self, option: Option) -> bool:
        """One that converts; or a row of units has come or gone under the same heading, and the level goes on."""
        known, new = option.target.identity, identity_of(option.written, "")
        if option.kinship >= Kinship.LIKELY:
            return True
        as_before = heading_key(known.name) == heading_key(new.name) and not (known.unit and new.unit)
        return as_before and kinship(known, new._replace(unit=known.unit)) >= Kinship.LIKELY and option.distance <= 1

    def _among_the_doubtful(self, match: Match, options: list[Option]) -> None:
        tables = [(each.written.device.table, Device(*each.target.identity.device).table) for each in options]
        one_table = [
            each
            for each, (ours, theirs) in zip(options, tables, strict=True)
            if ours == theirs or not ours or not theirs
        ]
        agreeing = [each for each in one_table if each.evidence.verdict == Verdict.AGREES and not self._conflicts(each)]
        converted = [
            each for each in options if each.evidence.verdict == Verdict.SILENT and self._is_only_in_another_unit(each)
        ]
        sure = [each for each in agreeing if each.evidence.shared > 1] or [
            each for each in converted if not each.is_far and not self._conflicts(each)
        ]
        if len(sure) == 1:
            match.chosen, match.options = sure[0], sure
        elif possible := list(filter(self._is_possible, options)):
            match.options, match.doubt = possible, self._what_changed(possible[0])

    def _gone(self, matches: Sequence[Match]) -> list[Target]:
        """Sensors whose headings this file lacks, though they came in files like it, or from its logger."""
        files = {self.path}.union(*(each.chosen.target.paths for each in matches if each.chosen))
        loggers, letters = {each.sensor.logger for each in matches if any(each.sensor.device)}, _letters(self.path.stem)
        present = set(map(heading_key, self.source.headings))

        def is_akin(target: Target) -> bool:
            own = target.identity
            by_file = not files.isdisjoint(target.paths) or any(_letters(path.stem) == letters for path in target.paths)
            return own.logger in loggers or own.name == own.origin or (by_file and not (loggers and any(own.device)))

        return [
            target
            for target in self.targets.all
            if target not in self.used
            and not target.removed
            and not any(heading_key(name.channel) in present for name in target.names)
            and is_akin(target)
        ]

    def _may_be_renamed(self, option: Option) -> bool:
        """Its record takes up where the other's stops, at the same level."""
        sensor, own = option.written, option.target.identity
        if option.evidence.verdict != Verdict.SILENT:
            return False
        if own.name == own.origin:  # with no heading, a sensor has its file's name, and next month's file has another
            return sensor.name == self.path.stem and not len(option.known) and option.distance <= 3
        old, new = without_unit(own.name, own.unit), without_unit(sensor.name, sensor.unit)
        numbers = [re.findall(r"\d+", each) for each in (old, new)]
        if all(numbers) and numbers[0] != numbers[1]:  # PZ2 is not PZ1
            return False
        if (old in new or new in old or numbers[0]) and SequenceMatcher(None, old, new).ratio() >= 0.5:
            return option.distance <= 3
        readings = min(int(each.heard.sum()) for each in (sensor, option.nearest))
        return min(len(old), len(new)) > 1 and readings >= _TELLING and option.distance <= 0.5

    def _among_the_gone(self, match: Match, gone: list[Target]) -> None:
        sensor = match.sensor
        for target in (each for each in gone if each not in self.used):
            own, option = target.identity, Option(self.connection, sensor, target, Kinship.DOUBTFUL)
            if own.site != sensor.site or (
                sensor.unit and own.unit and not units.conversion(sensor.unit, own.unit, as_head=True)
            ):
                continue
            evidence = option.evidence
            if evidence.verdict == Verdict.AGREES and evidence.shared >= _TELLING and not evidence.conflicts:
                match.chosen, match.options, match.doubt = option, [option], ""
                return
            if self._may_be_renamed(option):
                match.options = sorted([*match.options, option], key=lambda each: each.distance)
                match.doubt = f"may be {match.options[0].target.shown} under another heading"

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

    def _check_thousands(self, option: Option) -> None:
        """997 in one file and 1.030 in the next, where nothing has settled the decimal mark."""
        values = option.written.values[~np.isnan(option.written.values)]
        if "decimal" not in self.source.settled and len(values) and 1 <= values.min() <= values.max() < 10:
            check_thousands(np.append(option.nearest.values[-20:], values[:20]))

    def _settle_the_likely(self, matches: Sequence[Match], answer_for: Callable[[Match], str]) -> None:
        """Those that are named outright go first. Where two columns could continue one sensor, its level decides."""
        likely = {match: list(filter(self._is_as_named, self._options(match.sensor))) for match in matches}
        claims: dict[Target, list[Option]] = {}
        for claim in chain(*likely.values()):
            claims.setdefault(claim.target, []).append(claim)

        def is_sure(option: Option) -> bool:
            return (
                len(claims[option.target]) == 1
                or option.kinship == Kinship.NAMED
                or option.evidence.verdict == Verdict.AGREES
            )

        def has_a_rival(option: Option) -> bool:
            return any(
                each is not option and each.kinship >= option.kinship and each.distance <= 3 * option.distance
                for each in claims[option.target]
            )

        for match in sorted(matches, key=lambda each: not any(map(is_sure, likely[each]))):
            options = [each for each in likely.pop(match) if each.target not in self.used]
            options = [each for each in options if is_sure(each) or not (each.is_far and has_a_rival(each))]
            if options:
                self._among_the_likely(match, options)
            if (option := match.chosen) and not is_sure(option) and has_a_rival(option):
                match.chosen, match.doubt = None, f"is one of several columns that could continue {option.target.shown}"
            elif option:
                self._check_thousands(option)
            self._take(match, answer_for(match))
        agreeing = [each.chosen for each in matches if each.chosen and each.chosen.evidence.verdict == Verdict.AGREES]
        same_files = set[Path]().union(*(each.target.paths for each in agreeing))
        for match, other in self._set_aside.items():
            if other.target not in self.used and not same_files.isdisjoint(other.target.paths):
                match.options = [other]
                match.doubt = f"has other values than {other.target.shown}, though the rest of the file agrees"
                self._take(match, answer_for(match))

    def match(self, matches: Sequence[Match]) -> None:
        """Exact headings go first, so that no lookalike takes their sensors."""
        for_all, answers = self._answers(matches)

        def answer_for(match: Match) -> str:
            return answers.get(match.label.casefold(), for_all)

        def unsettled() -> list[Match]:
            return [each for each in waiting if not each.chosen and not each.options]

        waiting = [each for each in matches if answers.get(each.label.casefold(), SAME) == SAME]
        for match in (each for each in matches if answers.get(each.label.casefold(), SAME) != SAME):
            self._answered(match, answer_for(match))
            self._take(match, "")
        self._settle_the_likely(waiting, answer_for)
        for match in unsettled():
            if options := [each for each in self._options(match.sensor) if not self._is_as_named(each)]:
                self._among_the_doubtful(match, options)
                self._take(match, answer_for(match))
        left = [] if self.source.chosen.get("logger") else unsettled()
        gone = self._gone(matches) if left else []
        for match in left if len(left) * len(gone) <= _MOST_COMPARED else ():
            self._among_the_gone(match, gone)
            self._take(match, answer_for(match))

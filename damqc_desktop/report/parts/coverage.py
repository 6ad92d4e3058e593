"""What was checked and what was not. An all-clear covers only the first, and names the rest."""

from collections import defaultdict

from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import THERMAL, Urgency
from damqc_desktop.model.crack_answer import STILL, UNKNOWN
from damqc_desktop.model.cracks import NOT_CHECKED, OVER
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.times import show_duration
from damqc_desktop.report.parts.subject import Subject

_MOST_SENTENCES = 3  # of one sort on the owner's page; more are summed up there


def _short(name: str) -> str:
    return name if len(name) <= 48 else f"{name[:30]}…{name[-15:]}"


class Coverage:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.contents, project = subject, subject.contents, subject.project
        self.facts = {key: each for key, each in self.contents.facts.items() if not project.is_node(key)}

    def _names(self, sensors: list[int], most: int = 8) -> str:
        """By their instruments, where all of an instrument's results are among them."""
        project, chosen, names = self.subject.project, set(sensors), []
        for key in sensors:
            whole = (entry := project.entry_of(key)) and chosen.issuperset(project.results_of(entry))
            names.append(_short(entry.instrument.name if entry and whole else self.contents.name(key)))
        return words.listed(list(dict.fromkeys(names)), most)

    def _out_of_date(self) -> str:
        stale = self.contents.stale
        return f"Not known: the analysis is out of date for {self._names(stale, 3)}." if stale else ""

    def all_clear(self, sentence: str) -> str:
        if disputed := [each.sensor for each in self.contents.matters if each.sensor and not each.events]:
            sentence += f" That may change once the disagreement on {self._names(disputed, 3)} is settled."
        return self._out_of_date() or sentence

    def limits(self) -> list[str]:
        facts, ratings, project = self.facts, self.contents.ratings, self.subject.project
        told = [
            f"{self._names([key])} has {words.count(each.beyond_in_no_event, 'reading')} beyond a limit, not "
            "yet analysed."
            for key, each in facts.items()
            if each.beyond_in_no_event
        ]
        if hiding := [key for key, each in facts.items() if each.rejected_beyond]:
            told.append(f"Rejected or flagged readings of {self._names(hiding)} lie beyond a limit.")
        crossings = [item for item in self.subject.items if item.event.kind == "limit"]
        found = {item.id for finding in self.subject.findings for item in finding.items}
        if closed := [item.sensor for item in crossings if item.id not in found]:
            told.append(f"A limit was crossed, and the event closed, on {self._names(closed)}.")
        checked, unchecked = (
            [key for key, each in facts.items() if each.has_limits],
            [key for key, each in ratings.items() if each.limit == NOT_CHECKED],
        )
        if not checked and not unchecked:
            told += ["No limit was in force on any reading, so none was checked."] * (not crossings)
        elif checked and not (told or crossings or any(each.limit == OVER for each in ratings.values())):
            told.append(
                self.all_clear(
                    f"No crossing was found on {self._names(checked)}." if unchecked else "No limit was crossed."
                )
            )
        if checked and (
            without := [key for key in facts if project.can_move(key) and key not in (*checked, *unchecked)]
        ):
            told.append(f"No limit, or no value to check against one: {self._names(without, 20)}.")
        return told + [
            f"Not checked against the allowable width: {self._names(unchecked)}. The section on cracks says why."
        ] * bool(unchecked)

    def quiet_cracks(self) -> list[str]:
        told = list(self.contents.later_than_the_period)
        for state, before in {
            UNKNOWN: "Cannot tell yet",
            THERMAL: "Thermal, and otherwise still",
            STILL: "Still",
        }.items():
            own = (
                each
                for each in self.contents.ratings.values()
                if each.state == state and each.advised.urgency == Urgency.ROUTINE
            )
            if names := [_short(f"{each.site * (len(self.subject.sites) > 1)} {each.crack}".strip()) for each in own]:
                told.append(self.all_clear(f"{before}: {words.listed(names, 12)}."))
        return list(dict.fromkeys(told))

    def faulty(self) -> dict[int, str]:
        return {
            key: f"{_short(each.info.name)}: {each.flags[Flag.FAIL]:,} of "
            f"{words.count(each.readings, 'reading')} failed."
            for key, each in self.facts.items()
            if 2 * each.flags[Flag.FAIL] > each.readings - each.flags[Flag.MISSING]
        }

    def silent(self) -> dict[int, str]:
        return {
            key: f"{_short(each.info.name)} has had no value for {show_duration(each.silent_days)}."
            if each.readings > each.flags[Flag.MISSING]
            else f"{_short(each.info.name)} has no readings in this period."
            for key, each in self.facts.items()
            if each.silent_days or each.readings == each.flags[Flag.MISSING]
        }

    def unevaluated(self) -> list[tuple[list[int], str]]:
        causes = defaultdict(list)
        for key, each in self.facts.items():
            for cause in filter(None, (self.contents.unchecked(key), each.note)):
                causes[cause].append(key)
        lacking = [
            ([key], f"{_short(each.info.name)} lacks {words.count(times, 'value')}, because {why}.")
            for key, each in self.facts.items()
            for why, times in each.lacking
        ]
        return [*((keys, f"{self._names(keys, 12)}. {cause}") for cause, keys in causes.items()), *lacking]

    def in_short(self) -> list[str]:
        project, sentences = self.subject.project, [" ".join(self.limits()), " ".join(self.quiet_cracks())]
        for heading, told in (("Faulty", self.faulty()), ("Silent, or not read in this period", self.silent())):
            own = {key: each for key, each in told.items() if key not in project.raw_channels}
            sentences.append(
                " ".join(own.values()) if len(own) <= _MOST_SENTENCES else f"{heading}: {self._names(list(own), 20)}."
            )
        partly = [(keys, told) for keys, told in self.unevaluated() if any(map(project.can_move, keys))]
        if len(partly) <= _MOST_SENTENCES or "completeness" not in self.subject.template.sections:
            sentences += [told for _, told in partly]
        else:
            names = self._names([key for keys, _ in partly for key in keys if project.can_move(key)])
            sentences.append(f"Not fully checked: {names}. The appendix on data quality says why.")
        if (stale := self._out_of_date()) not in sentences:
            sentences.append(stale)
        sentences += [
            f"Two copies of the project disagree, and it is not settled. {each.told}"
            for each in self.contents.matters
            if each.disagreement.topic != "decision"
        ]
        return list(filter(None, sentences)) or ["Every reading with a value was evaluated."]

    def in_full(self) -> list[str]:
        return [*self.faulty().values(), *self.silent().values(), *(told for _, told in self.unevaluated())]

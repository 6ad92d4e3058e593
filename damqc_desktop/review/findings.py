"""What the owner must be told: each happening once, with all the instruments that show it, the worst first."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import TOO_WIDE, Urgency
from damqc_desktop.model.crack_answer import ACCELERATING
from damqc_desktop.model.cracks import OVER, CrackRating
from damqc_desktop.model.events import SHEAR_RULE, WHOLE_RECORD_RULES, Event, Verdict
from damqc_desktop.model.messages import say
from damqc_desktop.model.states import State
from damqc_desktop.model.times import from_ticks, show_date
from damqc_desktop.project.site import site_events
from damqc_desktop.review.evidence import Witnesses
from damqc_desktop.review.life import headline
from damqc_desktop.review.queue import Item

_ONE_PLACE = 30.0  # metres of chainage
_AT_AN_EVENT = np.timedelta64(2, "D")
_MOST_TOLD = 3  # of one sensor's events
_ADVICE = {
    State.ACTION: "Follow the site's procedure for this action level.",
    State.WARNING: "Confirm the reading, inspect, and read it more often.",
    State.SPEEDING: "Inspect now, read more often, and have the cause assessed.",
    State.MOVEMENT: "Inspect, and find the cause.",
}


@dataclass(frozen=True)
class Finding:
    title: str
    state: State
    lines: list[str]  # what each instrument shows
    items: list[Item]
    sensors: list[int]
    advice: str
    names: Mapping[int, str]

    @property
    def standing(self) -> str:
        """What the engineer has decided and said."""
        said = defaultdict[str, dict[str, None]](dict)
        for item in self.items:
            said[_standing(item)][self.names[item.sensor]] = None
        named = len(said) > 1 and len({item.sensor for item in self.items}) > 1
        return "\n".join(f"{words.listed(list(own), 4)}: " * named + told for told, own in said.items())


def _standing(item: Item) -> str:
    if not item.decisions:
        return "Not yet reviewed."
    if (last := item.decisions[-1]).rival:
        return f"Disputed: {last.rival}."
    checked = "".join(f", {each.told}" for each in last.queries or last.checks[-1:])
    told = f"{last.verdict.value.capitalize()} ({last.reviewer}){checked}."
    # Asking for a re-read does not unsay why it was unexplained, and two people may have had two reasons.
    verdicts = (last.verdict, *[Verdict.UNEXPLAINED] * item.is_unexplained)
    alike = {(each.reviewer, each.verdict): each.comment for each in item.decisions if each.verdict in verdicts}
    comments = dict.fromkeys(filter(None, (*alike.values(), *(each.comment for each in last.queries))))
    told = " ".join([told, *(f'"{each}"' for each in comments)])
    return f"Open again, as {item.asks_again}. Earlier: {told}" if item.asks_again else told


def is_a_finding(item: Item) -> bool:
    """Movement that is real or may be, and all that is unexplained."""
    if item.is_unexplained or item.state >= State.MOVEMENT:
        return True
    return item.may_be_movement and item.verdict == Verdict.EXPLAINED and not item.is_withdrawn


def _is_going_on(item: Item) -> bool:
    return item.event.returned is False and item.event.kind != "spike"


def _groups(items: Sequence[Item], witnesses: Witnesses) -> list[list[Item]]:
    """By incident. The queue keeps accelerations and crossings apart; here they join what goes with them."""
    heads, firsts = list(range(len(items))), dict[object, int]()

    def head(at: int) -> int:
        while heads[at] != at:
            heads[at] = heads[heads[at]]
            at = heads[at]
        return at

    lasting: dict[int, list[int]] = defaultdict(list)
    for at, item in enumerate(items):
        is_slow = _is_going_on(item) and item.event.kind != "shift" and item.event.rule not in WHOLE_RECORD_RULES
        lasting[item.sensor] += [at] * is_slow
        keys: list[object] = [item.incident, *[(item.sensor, item.event.rule)] * (item.event.kind == "limit")]
        keys += [(item.sensor, item.event.start)] * (item.event.kind in ("limit", "shift"))
        keys += [(item.sensor, "came back")] * bool(item.event.returned and item.event.kind == "shift")
        for key in keys:
            heads[head(at)] = head(firsts.setdefault((key, item.state >= State.MOVEMENT), at))
    for at, item in enumerate(items):
        others = [item.sensor] * (item.event.kind == "limit" or at in lasting[item.sensor])
        others += (
            witnesses.related(item.sensor, item.event)
            if at in lasting[item.sensor] and item.sensor in witnesses.project.sensors and item.event.kind != "limit"
            else []
        )
        for other in (other for key in others for other in lasting.get(key, ())):
            if items[other].span.overlaps(item.event.start, item.event.end) and (
                items[other].state >= State.MOVEMENT
            ) == (item.state >= State.MOVEMENT):
                heads[head(other)] = head(at)
    groups = defaultdict(list)
    for at, item in enumerate(items):
        groups[head(at)].append(item)
    return list(groups.values())


class _Teller:
    def __init__(self, witnesses: Witnesses, remarks: Mapping[int, str], until: np.datetime64) -> None:
        self.witnesses, self.project, self.remarks, self.until = witnesses, witnesses.project, remarks, until

    def _instruments(self, items: Iterable[Item]) -> list[str]:
        entries = ((self.project.entry_of(item.sensor), item) for item in items)
        return list(
            dict.fromkeys(
                entry.instrument.name if entry else self.project.every_sensor[item.sensor].name
                for entry, item in entries
            )
        )

    def _where(self, items: Sequence[Item]) -> str:
        layout = self.witnesses.layout(self.project.every_sensor[items[0].sensor].site)
        known = [layout.chainages[layout.index[item.sensor]] for item in items if item.sensor in layout.index]
        known, names = [each for each in known if not np.isnan(each)], self._instruments(items)
        if len(names) > 1 and len(known) > 1 and np.ptp(known) <= _ONE_PLACE:
            return f"at chainage {np.median(known):.0f}"
        return f"at {words.listed(names, 4)}"

    def _what(self, items: Sequence[Item]) -> str:
        first, infos = items[0], [self.project.every_sensor[item.sensor] for item in items]
        kinds = {
            info.kind
            for info, item in zip(infos, items, strict=True)
            if item.event.size > 0 and item.event.rule != "rate"
        }
        if all(item.event.kind == "spike" for item in items):
            return (
                "A jump that later readings have yet to confirm" if first.event.returned is None else "A passing peak"
            )
        if not first.may_be_movement:
            return "Unexplained readings"
        if first.event.rule == SHEAR_RULE:
            return "Shear"
        if "seepage" in kinds:
            return "Increased seepage"
        if infos[0].kind in ("piezometer", "level") and first.event.kind != "behaviour":
            return "A rise in water level" if first.event.size > 0 else "A fall in water level"
        slot = (self.project.latest("conversions", first.sensor) or {}).get("slot")
        if slot == "height" and first.event.size < 0:
            return "Steady settlement" if first.event.rule == "trend" else "Settlement"
        return (
            "Steady movement"
            if first.event.rule == "trend"
            else "Movement"
            if infos[0].kind in ("displacement", "crack")
            else "A change"
        )

    def _told(self, item: Item) -> str:
        event, short = item.event, headline(self.project, item)
        if event.crossing:
            peak = from_ticks(event.crossing.peak_time)
            when = f"on {show_date(peak)}" + f" (beyond a limit from {show_date(event.start)})" * (
                show_date(peak) != show_date(event.start)
            )
        elif event.rule in WHOLE_RECORD_RULES:
            when = f"up to {show_date(event.end)}"
        else:
            when = f"{'from' if event.end > event.start and not event.returned else 'on'} {show_date(event.start)}"
        rate = f", now {rates}" if (rates := _rate_now(event)) and event.kind == "acceleration" else ""
        later = f" (as of {show_date(event.end)})" * bool(
            event.end > self.until and event.rule not in WHOLE_RECORD_RULES
        )
        return f"{short[0].lower()}{short[1:]}, {when}{rate}{later}" + ", and no longer found" * (not item.stored.found)

    def _line(self, own: Sequence[Item]) -> str:
        """Its worst and latest crossing, and its movements."""
        crossings = [item for item in own if item.event.kind == "limit"]
        shown = sorted(crossings, key=lambda item: (item.state, item.event.end))[-1:]
        shown += [item for item in own if item.event.kind != "limit"][:_MOST_TOLD]
        left = (len(crossings[1:]), "other crossing"), (len(own) - len(shown) - len(crossings[1:]), "lesser event")
        told = [*map(self._told, shown), *(words.count(count, noun) for count, noun in left if count)]
        remark = f' Last remark: "{remark}".' if (remark := self.remarks.get(own[0].sensor)) else ""
        return f"{self.project.every_sensor[own[0].sensor].name}: {'; '.join(told)}.{remark}"

    def finding(self, items: list[Item]) -> Finding:
        items = sorted(items, key=lambda item: (-item.state, item.rank))
        hosts = {item.id for item in items}
        told = [
            item for item in items if item.host == item.id or item.host not in hosts or item.event.kind == "limit"
        ] or items
        first, by_sensor = told[0], defaultdict[int, list[Item]](list)
        for item in told:
            by_sensor[item.sensor].append(item)
        site, state = (
            self.project.every_sensor[first.sensor].site,
            max(max(item.state for item in items), State.MOVEMENT * any(item.is_unexplained for item in items)),
        )
        then = (
            each
            for each in site_events(self.project, site)
            if each.span.overlaps(first.event.start - _AT_AN_EVENT, first.event.start)
        )
        during = next(
            (
                f", after the site event '{each.title}'" if each.name else f", after the {each.title.lower()}"
                for each in then
            ),
            "",
        )
        speeding = ", speeding up" * any(item.state == State.SPEEDING for item in items)
        title = f"{self._what(told)} {self._where(told)}{speeding}{during * (first.event.kind != 'acceleration')}"
        if first.event.kind == "limit":
            crossed, rest = ([each for each in told if (each.event.kind == "limit") == it] for it in (True, False))
            crossed = [each for each in crossed if each.state == first.state]
            title = first.state.label.capitalize() if first.state >= State.WARNING else "A limit was crossed"
            title += f" {self._where(crossed)}, last on {show_date(max(each.event.end for each in crossed))}"
            title += f", with {self._what(rest).lower()} {self._where(rest)}{speeding}" if rest else ""
        advice = (
            "Read it again."
            if all(item.event.kind == "spike" for item in told)
            else "Keep reading it, and compare with the design."
            if first.event.rule == "trend"
            else _ADVICE.get(State(state), "")
        )
        return Finding(
            title,
            State(state),
            list(map(self._line, by_sensor.values())),
            items,
            list(by_sensor),
            advice * (state >= State.MOVEMENT),
            {item.sensor: self.project.every_sensor[item.sensor].name for item in items},
        )

    def weight(self, finding: Finding) -> tuple:
        """The more instruments that show it, the surer it is."""
        first = finding.items[0]
        is_minor = (
            first.event.rule == "trend"
            or (first.event.kind == "spike" and first.event.returned is not None)
            or bool(first.event.returned and first.event.kind != "limit")
        )
        is_unexplained = any(item.is_unexplained for item in finding.items)
        return -finding.state, not is_unexplained, is_minor, -min(len(self._instruments(finding.items)), 3), first.rank


def _rate_now(event: Event) -> str:
    rates = event.message.get("rates")
    return f"{words.amount(abs(rates['now']), rates['unit'], 2)} {say(rates['per'])}" if rates else ""


def _of_a_crack(key: int, rating: CrackRating, items: list[Item]) -> Finding:
    if rating.advised.urgency == Urgency.ROUTINE and not any(item.is_unsettled for item in items):
        state = State.REVIEWED
    elif rating.limit == OVER:
        state = State.ACTION
    else:
        state = State.SPEEDING if rating.state == ACCELERATING else State.MOVEMENT if rating.is_rated else State.FAULT
    name = f"{rating.site} {rating.crack}".strip()
    over = ", and over its allowable width" * (rating.limit == OVER and rating.state != TOO_WIDE)
    return Finding(f"{name}: {rating.state}{over}", state, [rating.reason], items, [key], rating.advice, {key: name})


def findings(
    items: Iterable[Item],
    witnesses: Witnesses,
    ratings: Mapping[int, CrackRating],
    remarks: Mapping[int, str],
    until: np.datetime64,
) -> list[Finding]:
    """`ratings` are worst first. A crack that is a concern is told by its answer, which takes in its events."""
    own, teller = list(filter(is_a_finding, items)), _Teller(witnesses, remarks, until)
    concerns = {key: each for key, each in ratings.items() if each.advised.urgency < Urgency.ROUTINE or each.growing}
    of_cracks = [_of_a_crack(key, each, [item for item in own if item.sensor == key]) for key, each in concerns.items()]
    others = map(teller.finding, _groups([item for item in own if item.sensor not in concerns], witnesses))
    return sorted([*of_cracks, *sorted(others, key=teller.weight)], key=lambda each: -each.state)

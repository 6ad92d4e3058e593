"""The events of what the search has found, each with its sentence."""

from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.baseline.constants import (
    BACK,
    BESIDE,
    LEAST_FOR_ACCELERATION,
    OWN_EVENT,
    SEASONAL_DAYS,
    STILL_GOING,
    TREND_SCATTERS,
)
from damqc_desktop.analysis.movement.acceleration import find_acceleration
from damqc_desktop.analysis.movement.findings import Findings, Movement
from damqc_desktop.analysis.movement.trend import steady_trend
from damqc_desktop.analysis.series import Step
from damqc_desktop.analysis.spikes.spike_or_step import SETTLING
from damqc_desktop.analysis.spikes.steps import step_event
from damqc_desktop.model.events import RESPONSE_RULE, Event, Motion
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import DAY, SECOND, YEAR_DAYS, ticks
from damqc_desktop.numerics import robust, schedule

_PERIODS = (("year", YEAR_DAYS, 60.0), ("day", 1.0, 1.0), ("hour", 1 / 24, 0.0))  # for movement that has lasted so long


def rates_message(before: float, now: float, lasted: float, unit: str) -> Message:
    name, days = next((name, days) for name, days, least in _PERIODS if lasted >= least)
    before, now = (rate * (100 * abs(rate) > max(abs(before), abs(now))) + 0.0 for rate in (before, now))
    return message("rates", before=before * days, now=now * days, per=message(f"per.{name}"), unit=unit)


class Teller:
    """`events` tells each happening once. One or two readings are too few to be movement, and make a spike."""

    def __init__(self, findings: Findings, times: np.ndarray, unit: str, sudden: list[Step], keeps_peaks: bool) -> None:
        self.findings, self.times, self.unit, self.sudden, self.keeps_peaks = findings, times, unit, sudden, keeps_peaks
        self.days, self.noise = findings.record.terms.days, findings.search.model.noise
        self.newest = len(findings.days) - 1
        self.basis = message(
            "basis.loads" if findings.record.terms.loads else "basis.past" if findings.is_young else "basis.seasons"
        )

    def _event(
        self,
        kind: str,
        code: str,
        rows: tuple[int, int],
        size: float,
        returned: bool | None,
        motion: Motion,
        rule: str = "model",
        **more: object,
    ) -> Event:
        start, end = self.times[list(rows)]
        found, lasted = self.findings, float(self.days[rows[1]] - self.days[rows[0]])
        seasons = found.is_young and kind != "shift" and np.ptp(found.days) > SEASONAL_DAYS
        learned = bool(found.record.terms.loads) and self.days[rows[0]] < found.record.terms.end
        values = {"start": ticks(start), "end": ticks(end), "days": lasted, "size": size, "margin": motion.margin}
        rates = rates_message(motion.rate_before, motion.rate_now, lasted, self.unit)
        caveats = {"young": seasons, "learned": learned}
        reason = message(code, **values, **caveats, basis=self.basis, unit=self.unit, rates=rates, **more)
        return Event(kind, start, end, size, abs(size) / self.noise, reason, returned, rule=rule, motion=motion)

    def _movement(self, movement: Movement) -> Event:
        found, path = self.findings, movement.path
        first, last, sudden = found.dated(movement)
        at = (
            movement.top
            if movement.has_returned or movement.driver or abs(path[-1]) < 0.7 * abs(path[movement.top])
            else self.newest
        )
        size, newest_row = float(path[at]), int(found.readings.sound[-1])
        if abs(size) > TREND_SCATTERS * OWN_EVENT * self.noise and not (
            sudden or movement.driver or movement.has_returned
        ):
            first = found.set_off(first, last, size)
        motion = Motion(found.margin(movement, at), found.rate(movement.first), found.rate(self.newest))
        if movement.driver:
            gain = found.gain(movement)
            code, factor = ("response.level", None) if gain is None else ("response", 1 + gain)
            size = size if gain is None else float(np.copysign(size, gain))
            return self._event(
                "behaviour", code, (first, newest_row), size, False, motion, RESPONSE_RULE, factor=factor
            )
        newest = found.rows_between(self.days[first], np.inf)
        if len(newest) < SETTLING and np.count_nonzero(np.abs(path) > found.search.smallest) < SETTLING:
            return self._event("spike", "spike.model", (first, int(newest[-1])), size, None, motion, "", newest=True)
        if movement.has_returned:
            size, rows = found.peak(movement)
            if len(rows) and not self.keeps_peaks:
                return self._event("spike", "spike.model", (int(rows[0]), int(rows[-1])), size, True, motion, "")
        if movement.has_returned:
            return self._event("behaviour", "bump", (first, last), size, True, motion)
        if at != self.newest:
            return self._event("drift", "drift.eased", (first, last), size, False, motion, latest=float(path[-1]))
        if sudden:
            return self._event("shift", "shift", (first, last), size, False, motion)
        # Where a flood or a jolt has lately come on top of it, it has not been seen to stop.
        is_recent = self.newest - movement.last <= STILL_GOING * (movement.last - movement.first)
        if is_recent and any(each.first > movement.last for each in found.movements):
            motion = motion._replace(rate_now=found.rate(movement.last - 1))
            return self._event("drift", "drift", (first, newest_row), size, False, motion)
        return self._event(
            "drift", "drift" if movement.last == self.newest else "drift.stayed", (first, last), size, False, motion
        )

    def _step(self, step: Step) -> Event | None:
        """A sudden step, as the model sees it."""
        found, event = self.findings, step_event(self.days, self.times, step, self.unit)
        jump = float(np.diff(found.departure(np.array([step.start - 1, step.end])))[0])
        if (jump / step.size < BACK and found.record.terms.loads) if step.lasting else abs(jump) > 2 * abs(step.size):
            return None  # the loads explain it; or it has not come back, and is part of a larger movement
        if step not in found.lasting_steps:
            return event
        (lasting, error), at = found.lasting_steps[step], found.mean_at(step.end)
        motion = Motion(1.96 * error, found.rate(max(at - 1, 0)), found.rate(self.newest))
        usual = robust.usual_step(self.days[max(step.start - 30, 0) : step.start + 30])
        took = self.days[step.end] - self.days[step.start - 1]
        across_a_gap = self.days[step.start] - self.days[step.start - 1] > schedule.GAP_STEPS * usual
        if step.is_gradual:
            motion = motion._replace(rate_now=step.size / took) if event.message["going"] else motion
        elif across_a_gap or (found.record.terms.loads and took > found.record.means.span / 2):
            # In that time the loads and seasons have moved too, so only the model can size it.
            told = abs(lasting) > max(found.search.sharp_z * error / (1 + across_a_gap), found.search.smallest)
            return self._event("shift", "shift", (step.start, step.end), lasting, False, motion) if told else None
        beside = [each.last for each in found.movements if abs(each.first - at) <= BESIDE + 1 and not each.driver]
        is_back = found.levels_after(step, max(beside, default=0)) < BACK
        if (lasting + np.copysign(error, step.size)) / step.size < BACK or (is_back[1:] & is_back[:-1]).any():
            return replace(
                event, message=message("step.ebbed", size=step.size, unit=self.unit), returned=True, motion=motion
            )
        return replace(event, motion=motion)

    def _trend(self) -> Event | None:
        found, record = self.findings, self.findings.record
        stepped = found.departures + found.wandering - found.paths.sum(1)
        levelled = stepped - record.step_columns @ [size for size, _ in found.lasting_steps.values()]
        heard = np.all(
            [record.means.of(record.terms.silent(role, record.means.rows)) == 0 for role in record.terms.loads], 0
        )
        trend = steady_trend(
            found.days, levelled, record.means.counts * heard + 1e-9, "temperature" in record.terms.loads
        )
        # Between rises that ebb away the reading only seems to sink, and so it does beside a drift the other way.
        whole = np.polyfit(found.days - found.days[0], found.departures, 1)[0] * np.ptp(found.days)
        if not trend or abs(trend.size) < found.search.smallest or whole / trend.size < 0.5:
            return None
        motion, sound = Motion(2 * trend.scatter, trend.rate_at_first, trend.rate_now), found.readings.sound
        return self._event("drift", "trend", (int(sound[0]), int(sound[-1])), trend.size, False, motion, "trend")

    def _acceleration(self, events: list[Event]) -> Event | None:
        """Of the movement that is still going on. With none, only a record that runs away is speeding up."""
        found, going = self.findings, list[Event]()
        since = self.times[found.rows_of(max(self.newest - 2, 0), self.newest)[0]]
        for each in sorted((each for each in events if each.kind == "drift"), key=lambda each: each.end, reverse=True):
            leads_in = bool(going) and each.size * going[0].size > 0 and each.end + (each.end - each.start) / 2 >= since
            if each.end >= since or leads_in:
                going, since = [*going, each], min(since, each.start)
        if not (going or found.is_at_its_furthest):
            return None
        rows = found.readings.unflagged
        if going:
            rows = rows[-max(len(rows) - rows.searchsorted(self.times.searchsorted(since)), LEAST_FOR_ACCELERATION) :]
        lingering = np.sqrt(max(self.noise**2 - found.search.model.roughness**2, 0))  # what averaging does not remove
        speeding = find_acceleration(self.days, rows, found.departure, 0 if found.is_young else lingering)
        if not speeding or abs(speeding.size) < found.search.smallest:
            return None
        before = found.departures[: found.mean_at(speeding.first) + 1]
        if not going and not (speeding.days_left and abs(speeding.size) > OWN_EVENT * np.ptp(before)):
            return None
        # Its start and size are those of the whole movement, unless that is a trend which long ran steadily.
        onsets = [int(self.times.searchsorted(each.start)) for each in going if each.rule != "trend"]
        first = min([speeding.first, *onsets])
        size = speeding.size + float(np.diff(found.departure(np.array([first, speeding.first])))[0])
        rate = speeding.rate_before if first == speeding.first else found.rate(max(found.mean_at(first) - 1, 0))
        motion, failure = Motion(speeding.margin, rate, speeding.rate_now), None
        first = found.set_off(first, int(rows[-1]), size)
        if speeding.days_left:
            when = _rounded_times(ticks(self.times[rows[-1]]), speeding.days_left)
            motion = Motion(*motion[:3], *when)
            failure = message("failure", earliest=when[1], latest=when[2])
        rates = rates_message(motion.rate_before, motion.rate_now, abs(speeding.size / speeding.rate_now), self.unit)
        event = self._event(
            "acceleration", "acceleration", (first, int(rows[-1])), size, False, motion, failure=failure
        )
        return replace(event, message=event.message | {"rates": rates, "young": event.message["young"] and not failure})

    def events(self) -> list[Event]:
        found, events, steps = self.findings, [], list(self.sudden)
        for movement in found.movements:
            reach = 2 * BESIDE if movement.driver else BESIDE
            inside = [
                step
                for step in steps
                if -reach <= found.mean_at(step.end) - movement.first and found.mean_at(step.start) <= movement.last
            ]
            against = sum(step.size for step in inside if step.lasting) / movement.path[movement.top]
            if against < BACK - 1 and not movement.driver:  # it is only those steps ebbing away
                continue
            event = self._movement(movement)
            opening = [step for step in inside if found.mean_at(step.start) <= movement.first + reach]
            if not movement.driver and any(abs(event.size) < BACK * abs(step.size) for step in opening):
                continue
            if movement.driver or (event.returned and movement.last - movement.first <= 3 * BESIDE):
                steps = [
                    step
                    for step in steps
                    if step not in opening or (event.returned and not 0 < step.size / event.size < 1.5)
                ]
            slides = [
                step
                for step in inside
                if step.is_gradual and step.size * event.size > 0 and step in found.lasting_steps
            ]
            if slides and event.kind == "drift":  # they are its fastest parts
                size = event.size + sum(found.lasting_steps[step][0] for step in slides)
                event = replace(
                    event, size=size, score=event.score * size / event.size, message=event.message | {"size": size}
                )
                steps = [step for step in steps if step not in slides]
            if opening and event.returned is False:  # a step dates its onset better than any fit
                start = min(self.times[opening[0].start], event.end)
                event = replace(event, start=start, message=event.message | {"start": ticks(start)})
            events.append(event)
        if (trend := self._trend()) and found.is_young:  # the trend's own rates tell that it has eased
            events = [each for each in events if each.kind != "drift" or not -0.5 < each.size / trend.size < 0]
        events += filter(None, [*map(self._step, steps), trend])
        if speeding := self._acceleration(events):
            events = [each for each in events if not _is_part_of(each, speeding)] + [speeding]
        return events


def _rounded_times(now: int, days_left: tuple[float, ...]) -> list[int]:
    """To the hour, minute or second, so that they claim no more than is known."""
    tick = next((each for each in (DAY // 24, DAY // 1440) if each < min(days_left) * DAY / 10), SECOND)
    return [round((now + days * DAY) / tick) * tick for days in days_left]


def _is_part_of(event: Event, speeding: Event) -> bool:
    if event.rule == "trend":
        return bool(0 < event.size / speeding.size < 1.5)
    return bool(event.end >= speeding.start and (event.start >= speeding.start or event.size * speeding.size > 0))

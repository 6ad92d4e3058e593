"""What to say of a crack, and how soon to visit it. Advice follows direction and size, and the decisions made."""

from collections.abc import Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from damqc_desktop.model.crack_answer import ACCELERATING, CLOSING, OPENING, STILL, UNKNOWN, CrackAnswer, Said
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import DAY, parse_time, ticks

if TYPE_CHECKING:
    from damqc_desktop.model.cracks import CrackRating

JUMPED, MOVED, TOO_WIDE, SILENT, FAULTY, REPAIRED = "jumped", "moved", "too wide", "silent", "gauge faulty", "repaired"
THERMAL, NO_UNIT, OUT_OF_SERVICE, CHECK = "still, thermal", "no unit", "out of service", "check width"
# Among cracks that are as urgent, the worst first.
_ORDER = (
    ACCELERATING, OPENING, JUMPED, CHECK, TOO_WIDE, MOVED, FAULTY, SILENT, NO_UNIT, CLOSING, REPAIRED, UNKNOWN,
    OUT_OF_SERVICE, THERMAL, STILL,
)  # fmt: skip
_FAST, _SLOW = 1.0, 0.1  # mm a year
_NEAR_DAYS, _FAR_DAYS = 30, 730  # to the limit date
_RECENT_DAYS = 90
_NOTABLE, _REOPENED = 0.1, 0.04  # mm
_WIDER, _WIDER_BY_EYE = 0.2, 0.125  # mm that may be no more than the season, but call for a look


class Urgency(IntEnum):
    THIS_WEEK = 0
    THIS_MONTH = 1
    ROUTINE = 2

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


class Advice(NamedTuple):
    urgency: Urgency
    state: str
    reason: Message
    action: Message
    caveats: Message | None = None

    @property
    def place(self) -> int:
        return _ORDER.index(self.state)


def _sentences(*parts: Message | None) -> Message:
    return message("sentences", parts=[each for each in parts if each])


def motion_message(answer: CrackAnswer) -> Message:
    """The grid, the report and the event in the queue all tell it in these words."""
    net = message(f"crack.net.{answer.net_of}") if answer.net_of else None
    facts = {"rate": answer.rate_text, "net": net, "unit": "mm"}
    if answer.motion in (OPENING, CLOSING, ACCELERATING):
        since = (
            None if answer.since is None else message("crack.since", moved=answer.moved, since=answer.since, unit="mm")
        )
        return message(f"crack.{answer.motion}", **facts, since=since)
    swing = message(f"crack.swing.{answer.net_of}", swing=answer.swing, unit="mm") if _swings(answer) else None
    code = "crack.still" if answer.motion == STILL else "crack.unknown" if answer.rate is not None else "crack.too_new"
    return _sentences(swing, message(code, **facts, otherwise=bool(swing or answer.last_move)))


def _swings(answer: CrackAnswer) -> bool:
    return bool(answer.net_of) and answer.swing >= _NOTABLE


def _decided(advice: Advice, said: Said) -> Advice:
    """What is explained can wait longer, unless it is speeding up."""
    if not said.verdict:
        return advice
    urgency, comment = advice.urgency, f" ({said.comment[:200]})" * bool(said.comment)
    if said.verdict == Verdict.REREAD:
        return advice._replace(urgency=Urgency.THIS_WEEK, action=message("advice.reread", comment=comment))
    if said.verdict == Verdict.UNEXPLAINED:
        action = message("advice.unexplained", comment=comment)
        return advice._replace(urgency=min(urgency, Urgency.THIS_MONTH), action=action)
    is_settled = advice.state in (JUMPED, MOVED) and said.verdict == Verdict.EXPLAINED
    eased = Urgency.ROUTINE if is_settled else Urgency(min(urgency + (advice.state != ACCELERATING), Urgency.ROUTINE))
    then = (
        advice.action
        if advice.state in (ACCELERATING, TOO_WIDE) or advice.action["code"] == "advice.repair"
        else message("advice.still" if eased == Urgency.ROUTINE else "advice.follow")
    )
    return advice._replace(urgency=eased, action=_sentences(message("advice.known", comment=comment), then))


def _of_motion(rating: "CrackRating") -> Advice:
    answer, rate = rating.answer, abs(rating.answer.rate or 0)
    state, urgency, action = answer.motion, Urgency.ROUTINE, answer.motion
    if state == ACCELERATING:
        urgency = Urgency.THIS_WEEK
    elif state == OPENING:
        is_dated = rating.limit_date and answer.last_reading is not None
        left = (ticks(parse_time(rating.limit_date)) - (answer.last_reading or 0)) / DAY if is_dated else _FAR_DAYS
        if rate >= _FAST or left < _NEAR_DAYS:
            urgency, action = Urgency.THIS_WEEK, "repair" if answer.is_over else "opening_fast"
        elif rate >= _SLOW or left < _FAR_DAYS:
            urgency = Urgency.THIS_MONTH
        else:
            action = "opening_slowly"
    elif state == CLOSING:
        urgency = Urgency.THIS_MONTH if rate >= _FAST else Urgency.ROUTINE
    elif state == STILL:
        state = THERMAL if _swings(answer) and answer.net_of == "temperature" else STILL
    elif answer.repaired and (answer.last_reading or 0) - answer.repaired < _RECENT_DAYS * DAY:
        reopened = answer.moved >= _REOPENED
        reason = message(
            "crack.reopened" if reopened else "crack.repaired_lately", at=answer.repaired, moved=answer.moved, unit="mm"
        )
        urgency, action = (Urgency.THIS_WEEK, "opening_fast") if reopened else (Urgency.THIS_MONTH, REPAIRED)
        return Advice(urgency, REPAIRED, _sentences(reason, motion_message(answer)), message(f"advice.{action}"))
    elif answer.moved >= (_WIDER_BY_EYE if answer.by_visit else _WIDER):
        urgency, action = Urgency.THIS_MONTH, "unknown_wider"
    else:
        action = "unknown" if answer.net_of or answer.by_visit else "unknown_thermometer"
    return _decided(Advice(urgency, state, motion_message(answer), message(f"advice.{action}")), rating.standing.motion)


def _of_last_move(rating: "CrackRating") -> Iterator[Advice]:
    answer, said = rating.answer, rating.standing.last_move
    if not (move := answer.last_move) or said.verdict == Verdict.INSTRUMENT:
        return
    is_recent = (answer.last_reading or 0) - move["end"] <= max(_RECENT_DAYS, 1.5 * answer.step_days) * DAY
    opened, state = move["size"] > 0, JUMPED if move["is_sudden"] else MOVED
    total = message("crack.in_all", **move, unit="mm") if move["count"] > 1 else None
    reason = _sentences(message(f"crack.last_{state}", **move, unit="mm"), total)
    if is_recent or said.verdict in (Verdict.UNEXPLAINED, Verdict.REREAD):
        is_urgent = opened and is_recent and move["is_sudden"] and move["total"] >= _NOTABLE
        action = "confirm" if move["is_new"] else "jumped" if opened else "fell" if move["is_sudden"] else CLOSING
        action = MOVED if opened and (move["count"] > 2 or not move["is_sudden"]) else action
        advice = Advice(
            Urgency.THIS_WEEK if is_urgent else Urgency.THIS_MONTH, state, reason, message(f"advice.{action}")
        )
        yield _decided(advice, said)
    elif (answer.last_reading or 0) - move["end"] <= _FAR_DAYS * DAY:
        yield Advice(Urgency.ROUTINE, STILL, reason, message("advice.still"))


def _limit_message(rating: "CrackRating") -> Message | None:
    answer = rating.answer
    facts = {"width": answer.width, "allowable": answer.allowable, "date": answer.limit_date, "unit": "mm"}
    if answer.is_over:
        return message("crack.is_over" if answer.width_known else "crack.has_opened_over", **facts)
    return (
        message("crack.will_reach", **facts)
        if rating.limit_date and not answer.measured and answer.width is not None
        else None
    )


def _of_readings(rating: "CrackRating") -> Advice:
    """The most urgent concern gives the state and the advice, and every concern has its sentence."""
    answer = rating.answer
    if answer.repaired and answer.repaired > (answer.last_reading or 0):
        return Advice(
            Urgency.THIS_MONTH, REPAIRED, message("crack.repaired", at=answer.repaired), message("advice.repaired")
        )
    concerns = [*_of_last_move(rating), _of_motion(rating)]
    told = [each.reason for each in sorted(concerns, key=lambda each: (each.urgency, each.place))]
    limit = _limit_message(rating)
    if answer.is_over and limit:
        concerns.append(
            _decided(Advice(Urgency.THIS_MONTH, TOO_WIDE, limit, message("advice.too_wide")), rating.standing.limit)
        )
    worst = min(concerns, key=lambda each: (each.urgency, each.place))
    return worst._replace(
        reason=_sentences(*([limit, *told] if worst.state == TOO_WIDE else [told[0], limit, *told[1:]]))
    )


def _caveats(rating: "CrackRating") -> Iterator[Message]:
    answer = rating.answer
    if answer.width is not None and not (rating.width_known or answer.is_over):
        cause = "fall" if answer.width_known else "position" if answer.gauge_reads else "unsettled"
        yield message(f"crack.unchecked.{cause}", at=answer.fall)
    if answer.is_young and answer.motion in (OPENING, CLOSING):
        yield message("crack.young")
    if answer.lacks_a_load:
        yield message("crack.lacks_a_load")
    if answer.is_constant and not answer.by_visit:
        yield message("crack.constant")


def _of_the_gauge(rating: "CrackRating") -> Advice:
    answer, advice = rating.answer, _of_readings(rating)
    if rating.is_rated:
        return advice._replace(caveats=_sentences(*_caveats(rating)))
    if not rating.standing.in_service:
        return Advice(
            Urgency.ROUTINE, OUT_OF_SERVICE, message("crack.out_of_service"), message("advice.out_of_service")
        )
    if answer.fault and answer.fault["code"] == "crack.unknown_unit":
        return Advice(Urgency.THIS_MONTH, NO_UNIT, answer.fault, message("advice.no_unit"))
    if rating.silent_days:
        state, reason = SILENT, message("crack.silent", days=rating.silent_days, last=answer.last_reading)
    elif answer.fault:
        state, reason = FAULTY, message("crack.faulty", cause=answer.fault)
    else:
        return Advice(Urgency.THIS_MONTH, FAULTY, message("crack.gauge_drifts"), message("advice.faulty"))
    # A crack that was a worry when its gauge failed is no less of one.
    was = message("crack.until_then", told=advice.reason) if advice.urgency < Urgency.ROUTINE else None
    action = (
        "advice.overdue"
        if state == SILENT and answer.by_visit
        else f"advice.{'silent' if state == SILENT else 'faulty'}"
    )
    return Advice(min(advice.urgency, Urgency.THIS_MONTH), state, _sentences(reason, was), message(action))


def advise(rating: "CrackRating") -> Advice:
    advice, answer = _of_the_gauge(rating), rating.answer
    if not (measured := answer.measured):
        return advice
    is_over, gauge = measured["width"] > answer.allowable, measured.get("gauge")
    beside = None if gauge is None else message("crack.gauge_read", **measured, unit="mm")
    told = message("crack.measured", **measured, is_over=is_over, beside=beside, allowable=answer.allowable, unit="mm")
    if gauge is None and not is_over:
        return advice._replace(reason=_sentences(advice.reason, told))
    urgency = Urgency.THIS_WEEK if is_over or measured["width"] > (gauge or 0) else Urgency.THIS_MONTH
    if (advice.urgency, advice.place) < (urgency, _ORDER.index(CHECK)):
        return advice._replace(reason=_sentences(advice.reason, told))
    action = "too_wide" if gauge is None or not rating.is_rated else "enter" if answer.by_visit else "disagree"
    state = CHECK if rating.is_rated else advice.state
    return Advice(urgency, state, _sentences(told, advice.reason), message(f"advice.{action}"), advice.caveats)

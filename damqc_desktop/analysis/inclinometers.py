"""An inclinometer's bad surveys, and the depths at which its casing is being sheared."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.analysis.grouping import with_digests
from damqc_desktop.analysis.movement.events import rates_message
from damqc_desktop.analysis.pipeline import Context, analyse_with
from damqc_desktop.model.events import DEPARTURE_KINDS, SHEAR_RULE, Event, Motion
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.model.profiles import AXES, Profile
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import Period, ticks, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.checksums import scatter, strays

_CHANGED_BIAS = 3.0  # counts
_SCATTERS = 6.0
_SMALLEST_MM = 1.0  # of a shear or a lean; no probe is trusted for less
_MOST_POINTS = 400  # a logged string is averaged to this many surveys


class Fault(NamedTuple):
    survey: int
    flag: Flag
    event: Event


def _noise(increments: np.ndarray, profile: Profile) -> float:
    """Of one interval at one survey. Most of a casing stands still, so its changes show the noise."""
    changes = np.diff(increments, axis=-2)
    return max(
        scatter(changes - np.nanmedian(changes, -1, keepdims=True)) / 2**0.5, profile.millimetres_a_count / 2, 1e-3
    )


def survey_faults(profile: Profile, axis: int) -> Iterator[Fault]:
    if profile.checksums is None or not len(profile.times):
        return
    stray, bad = (each[axis] for each in strays(profile.checksums))
    name, times = AXES[axis].upper(), profile.times
    for survey in np.flatnonzero(bad.any(1)).tolist():
        depths, worst = profile.depths[bad[survey]], float(np.abs(stray[survey, bad[survey]]).max())
        told = message("bad_pass", axis=name, stray=worst, count=len(depths), top=depths[0], bottom=depths[-1])
        yield Fault(
            survey,
            Flag.FAIL,
            Event("spike", times[survey], times[survey], worst * profile.millimetres_a_count / 2, worst, told, True),
        )
    sound = np.flatnonzero(~bad.any(1) & ~np.isnan(profile.increments[axis]).all(1))
    if len(sound) < 2:
        return
    increments, count = profile.increments[axis, sound], len(profile.depths)
    lean, checksums = count * np.nanmedian(increments, 1), np.nanmedian(profile.checksums[axis, sound], 1)
    least = max(_SCATTERS * _noise(increments, profile) * (2 * count) ** 0.5, _SMALLEST_MM)
    from_last, from_next = np.diff(lean, prepend=lean[0]), -np.diff(lean, append=lean[-1])
    stands_alone = (from_last * from_next > 0) & (np.abs(from_next) > least)
    has_other_bias = np.abs(checksums - np.median(checksums)) > max(_CHANGED_BIAS, 3 * scatter(checksums))
    for at in np.flatnonzero((np.abs(from_last) > least) & (stands_alone | has_other_bias)).tolist():
        time, size = times[sound[at]], float(from_last[at])
        told = message("bias_shift", axis=name, size=size, unit="mm")
        yield Fault(int(sound[at]), Flag.SUSPECT, Event("spike", time, time, size, abs(size) / least, told, True))


def _unread_depths(profile: Profile, axis: int) -> Iterator[Event]:
    """Each spell of surveys that lack depths which most of those before them had."""
    read = ~np.isnan(profile.increments[axis])
    lacking = profile.unread[axis] & (2 * read.cumsum(0) > np.arange(len(read))[:, None])
    for start, stop in np.transpose(robust.runs(lacking.any(1))).tolist():
        depths, (first, last) = profile.depths[lacking[start:stop].any(0)], profile.times[[start, stop - 1]]
        if profile.checksums is not None or stop == len(read):  # a node's passing gap is its own event
            told = message("unread", count=len(depths), top=depths[0], bottom=depths[-1])
            yield Event("gap", first, last, float(to_days(last) - to_days(first)), len(depths), told)


def _local_movement(profile: Profile, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The last row of each survey used, and each interval's movement beyond the lean that the whole casing shares."""
    rows = np.flatnonzero(usable & ~np.isnan(profile.increments).all((0, 2)))
    bad = profile.checksums is not None and len(rows) > 0 and strays(profile.checksums)[1]
    moved = np.where(bad, np.nan, profile.increments)[:, rows]
    if (size := -(-len(rows) // _MOST_POINTS)) > 1:
        count = len(rows) // size
        moved = np.nanmedian(moved[:, -count * size :].reshape(2, count, size, -1), 2)
        rows = rows[-count * size :][size - 1 :: size]
    if len(rows):
        moved = moved - np.take_along_axis(moved, np.isfinite(moved).argmax(1)[:, None], 1)
    return rows, moved - np.nanmedian(moved, 2, keepdims=True)


def _slope(days: np.ndarray, values: np.ndarray, noise: float) -> tuple[float, float]:
    """With its standard error."""
    centred = days - days.mean()
    return (
        (float(centred @ values / (centred @ centred)), noise / float(np.sqrt(centred @ centred)))
        if len(days) > 1
        else (0.0, np.inf)
    )


def _shear(profile: Profile, rows: np.ndarray, zone: slice, path: np.ndarray, noise: float, towards: str) -> Event:
    """`path` is the zone's movement in its own direction, at each of the surveys."""
    times, size = profile.times[rows], float(path[-1])
    days, first = to_days(times), int(np.flatnonzero(np.abs(path) <= 3 * noise)[-1:].sum())
    first = min(first, len(path) - 2)
    recent = max(len(path) - 1 - max((len(path) - first) // 3, 1), first)
    now, error = _slope(days[recent:], path[recent:], noise)
    before, error_before = _slope(days[first : recent + 1], path[first : recent + 1], noise)
    faster = now > 1.5 * before and now - before > 3 * np.hypot(error, error_before) and path[recent] > 3 * noise
    before = before if faster or not first else _slope(days[: first + 1], path[: first + 1], noise)[0]
    depths, sign = profile.depths, -1 if towards[1] == "−" else 1
    top, bottom = depths[zone.start], depths[min(zone.stop, len(depths) - 1)]
    margin = 1.96 * noise * 2**0.5
    told = message(
        "shear", top=top, bottom=bottom, size=size, margin=margin, start=ticks(times[first]), towards=towards,
        unit="mm", faster=bool(faster), rates=rates_message(before, now, float(days[-1] - days[first]), "mm"),
    )  # fmt: skip
    motion = Motion(margin, sign * before, sign * now)
    return Event(
        "acceleration" if faster else "drift",
        times[first],
        times[-1],
        sign * size,
        size / noise,
        told,
        False,
        rule=SHEAR_RULE,
        motion=motion,
    )


def shear_zones(profile: Profile, usable: np.ndarray) -> Iterator[Event]:
    """Runs of intervals that have moved together, by the last survey that read them."""
    rows, moved = _local_movement(profile, usable)
    if len(rows) < 2:
        return
    latest = np.where(np.isnan(moved), 0, np.arange(len(rows))[:, None]).max(1, keepdims=True)
    last = np.nan_to_num(np.take_along_axis(moved, latest, 1)[:, 0])
    # An error of the probe's depth or rotation grows with time too, but all along the hole.
    noise = np.array([max(_noise(own, profile), scatter(now) / 2**0.5) for own, now in zip(moved, last, strict=True)])
    beyond = np.hypot(*(last / noise[:, None] / 2**0.5))
    for start, stop in np.transpose(robust.runs(beyond > _SCATTERS / 2)).tolist():
        total = last[:, start:stop].sum(1)
        size = float(np.hypot(*total))
        if beyond[start:stop].max() <= _SCATTERS or size < _SMALLEST_MM:
            continue
        used = np.flatnonzero(np.abs(total) > size / 100)
        path = (total[used] / size) @ moved[used, :, start:stop].sum(2)
        own, main = float(np.hypot(*(noise * total / size))) * (stop - start) ** 0.5, int(np.abs(total).argmax())
        shares = np.hypot(*last[:, start:stop])
        core = start + np.flatnonzero(shares > shares.max() / 10)  # its fringe is not where the casing bends
        if (known := ~np.isnan(path)).sum() > 1 and path[known][-1] > _SCATTERS * own:
            yield _shear(
                profile,
                rows[known],
                slice(core[0], core[-1] + 1),
                path[known],
                own,
                AXES[main].upper() + "+−"[bool(total[main] < 0)],
            )


def analyse_inclinometer(
    sensor: Sensor,
    profile: Profile,
    axis: int,
    tells_shear: bool,
    chosen: Mapping[str, Any],
    job: Job,
    context: Context,
) -> Result:
    """`sensor` is the displacement of the top along one axis. It is analysed as any other, but for its bad surveys."""
    rejected = np.zeros(len(sensor), bool) if context.rejected is None else context.rejected
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # medians of depths that were never read
        faults = list(survey_faults(profile, axis))
        zones = list(shear_zones(profile, ~rejected & (profile.times >= context.baselines[-1].since)))
    faulty = np.isin(np.arange(len(sensor)), [fault.survey for fault in faults])
    sound = replace(sensor, values=robust.blanked(sensor.values, faulty))
    chosen = {**chosen, "smallest_movement": chosen.get("smallest_movement") or _SMALLEST_MM}
    result = analyse_with(sound, chosen, job, replace(context, withheld=np.where(faulty, sensor.values, np.nan)))
    if result.why_not_evaluated and np.count_nonzero(~np.isnan(sound.values)) > 1:
        result.flags[result.flags == Flag.NOT_EVALUATED] = Flag.GOOD
        result.why_not_evaluated, result.why_unchecked = None, message("unchecked.surveys")
    for fault in faults:
        result.flags[fault.survey] = fault.flag if not np.isnan(sensor.values[fault.survey]) else Flag.MISSING

    def sheared(event: Event) -> float:
        """How far the zones have moved along this axis while the event lasted."""
        rows = Period(event.start, event.end).rows(profile.times)
        inside = np.any(
            [(profile.depths >= zone.message["top"]) & (profile.depths <= zone.message["bottom"]) for zone in zones], 0
        )
        moved = np.nansum(profile.increments[axis][:, inside], 1)
        return float(moved[rows.stop - 1] - moved[max(rows.start - 1, 0)])

    def is_told(event: Event) -> bool:
        if event.kind == "gap":
            return bool(faulty[Period(event.start, event.end).rows(sensor.times)].any())
        is_movement = event.kind in DEPARTURE_KINDS or (event.kind == "spike" and event.returned is None)
        return bool(zones) and is_movement and sheared(event) * np.sign(event.size) > abs(event.size) / 2

    own = [*(fault.event for fault in faults), *[*_unread_depths(profile, axis), *zones] * tells_shear]
    result.events = with_digests(
        [*(event for event in result.events if not is_told(event)), *own], sensor, context.loads
    )
    return result

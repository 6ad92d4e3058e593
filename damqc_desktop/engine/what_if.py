"""What a site's instruments would read with the pool held at a level, and what they read when it last stood there."""

from dataclasses import replace
from typing import Any

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.before_after import strays
from damqc_desktop.analysis.movement.held_pool import PoolResponse
from damqc_desktop.analysis.pipeline import newest_period
from damqc_desktop.engine.running import context_of, loads_of_each
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.messages import say
from damqc_desktop.model.predictions import Prediction
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import parse_since, to_days
from damqc_desktop.numerics.gaussian_process import one_thread_each
from damqc_desktop.project.daily import date_of
from damqc_desktop.project.history import History, read_history
from damqc_desktop.review.silence import silent_sensors
from damqc_desktop.review.site_readings import SiteReadings

_EARLIER_TIMES, _DAYS_APART = 3, 120
_TOO_FEW = "it has too few readings with a reservoir level"
_RECENT_DAYS, _SEASON_DAYS = 1100.0, 90.0
_SAME_LEVEL = 0.02  # of the pool's range
_LEVELS = 251  # at which each model is worked out; it is all but straight between them
_FARTHEST = 2.0  # times the pool's range, beyond those seen


def _drift_from_model(history: History) -> float:
    """How far the sensor has lately strayed from its expected values in a season. A fit knows only what it explains."""
    days, errors = to_days(history.sensor.times), history.accepted - history.result.expected
    rows = np.flatnonzero(~np.isnan(errors) & (days > days[-1] - _RECENT_DAYS))
    return strays(days[rows], errors[rows], _SEASON_DAYS, 0.99)[0] if len(rows) > 3 else 0.0


class WhatIf:
    """Slow to make, as it fits each sensor's model to its whole record, and quick to ask."""

    def __init__(self, readings: SiteReadings, job: Job) -> None:
        self.readings, self.project, layout = readings, readings.project, readings.layout
        if not layout.pool or readings.highest is None:
            raise DamQCError("The site has no reservoir level. Name it under Project ▸ Loads (--level).")
        self.pool, self.unit = readings.daily.series[layout.pool], self.project.sensors[layout.pool].unit
        self.lowest, self.highest = float(np.nanmin(self.pool.values)), float(np.nanmax(self.pool.values))
        reach = _FARTHEST * (self.highest - self.lowest)
        self._levels = np.linspace(self.lowest - reach, self.highest + reach, _LEVELS)
        keys = [key for each in layout.items for key in each.results if self.project.can_move(key)]
        keys.sort(key=lambda key: self.project.sensors[key].kind not in ("piezometer", "seepage"))
        loads = loads_of_each(self.project, keys)
        self._silent = silent_sensors(self.project)
        self._responses: dict[int, PoolResponse | str] = {}
        with one_thread_each():
            for key, response in zip(
                keys, on_all_cores(lambda key: self._fit(key, loads[key], job.quiet()), keys), strict=True
            ):
                job.step(len(self._responses) / len(keys), "Fitting each instrument to the pool")
                self._responses[key] = response

    def _fit(self, key: int, loads: Loads, job: Job) -> PoolResponse | str:
        project = self.project
        if not project.is_in_service(key):
            return "Cannot tell: it is out of service"
        history = read_history(project, key)
        whole = replace(project.baselines(key)[-1], until=history.sensor.times[-1])
        context = context_of(project, history, loads, [whole])
        period = newest_period(history.sensor, project.settings(history.info.scopes) | {"fit_until": ""}, context, job)
        if period and (response := period.pool_response(self._levels)):
            if history.info.kind == "seepage":  # no flow runs backwards
                response = response._replace(expected=response.expected.clip(0))
            return response._replace(band=np.hypot(response.band, _drift_from_model(history)))
        return f"Cannot tell: {say(period.why_no_loads if period else None) or _TOO_FEW}"

    def _limit(self, key: int) -> Limit:
        return max(self.project.limits(key), key=lambda each: parse_since(each.since), default=Limit())

    def _crossed_before(self, key: int, level: float) -> str:
        """The season, or a flood's own course, may take it further than a held pool does."""
        own, limit = self.readings.daily.series[key], self._limit(key)
        if (high := limit.action_high if limit.warning_high is None else limit.warning_high) is None:
            return ""
        over = np.flatnonzero(own.values > high)
        if not len(over := over[np.interp(own.days[over], self.pool.days, self.pool.values) <= level + 0.005]):
            return ""
        worst = over[own.values[over].argmax()]
        return (
            f"it read {words.rounded(own.values[worst], self.project.sensors[key].unit)} on "
            f"{date_of(own.days[worst])}, with the pool no higher"
        )

    def at(self, level: float) -> dict[int, Prediction]:
        """The most pressing first."""
        if not self._levels[0] <= level <= self._levels[-1]:
            raise DamQCError(
                f"The pool has stood between {self.lowest:g} and {self.highest:g} {self.unit}".rstrip()
                + f", so nothing can be said of {level:g}."
            )
        found = {}
        for key, response in self._responses.items():
            info, values = self.project.sensors[key], self.readings.daily.series[key].values
            known = info.name, info.unit, float(values[-1]) if len(values) else np.nan, self._limit(key)
            if isinstance(response, str):
                found[key] = Prediction(*known, note=response)
            else:
                expected, band, movement = (float(np.interp(level, self._levels, each)) for each in response[:3])
                found[key] = Prediction(
                    *known,
                    expected,
                    band,
                    movement,
                    not response.lowest <= level <= response.highest,
                    silent_days=self._silent.get(key, 0.0),
                    crossed_before=self._crossed_before(key, level),
                )
        return dict(sorted(found.items(), key=lambda pair: pair[1].urgency))

    def earlier_days(self, level: float) -> list[int]:
        """The latest days, months apart, on which the pool was at this level; failing those, when it came nearest."""
        read = [own.days for key in self._responses if len((own := self.readings.daily.series[key]).days)]
        first, last = min((each[0] for each in read), default=0), max((each[-1] for each in read), default=0)
        off = np.where(
            (self.pool.days >= first - 15) & (self.pool.days <= last + 15),
            np.nan_to_num(np.abs(self.pool.values - level), nan=np.inf),
            np.inf,
        )
        days: list[int] = []
        while len(days) < _EARLIER_TIMES and np.isfinite(off).any():
            latest = self.pool.days[off <= max(off.min(), _SAME_LEVEL * (self.highest - self.lowest))][-1]
            days.append(
                int(self.pool.days[np.where(np.abs(self.pool.days - latest) < _DAYS_APART, off, np.inf).argmin()])
            )
            off[(np.abs(self.pool.days - days[-1]) < _DAYS_APART) | (self.pool.days == latest)] = np.inf
        return days

    def holds(self, level: float) -> bool:
        """Whether the pool has been there, to the centimetre."""
        return self.lowest - 0.005 <= level <= self.highest + 0.005

    def summary(self, level: float) -> str:
        told = f"The pool has stood between {self.lowest:.2f} and {self.highest:.2f} {self.unit}".rstrip()
        if self.holds(level):
            return f"{told}."
        beyond = (
            f"{level - self.highest:.2f} {self.unit} above the highest"
            if level > self.highest
            else f"{self.lowest - level:.2f} {self.unit} below the lowest"
        )
        return (
            f"Extrapolation: {level:g} is {beyond} pool on record. {told}, "
            "and the dam may behave differently beyond that."
        )

    def earlier_table(self, level: float) -> list[tuple[Any, ...]]:
        """The first row is the heading."""
        daily, rows = (
            self.readings.daily,
            list[tuple[Any, ...]]([("date", "level", "sensor", "value", "unit", "read_on")]),
        )
        for day in self.earlier_days(level):
            read, pool = daily.on(day), float(self.pool.values[self.pool.days.searchsorted(day)])
            for key in self._responses:
                info, at = self.project.sensors[key], daily.place[key]
                if read.found[at]:
                    rows.append(
                        (date_of(day), pool, info.name, float(read.values[at]), info.unit, date_of(read.days[at]))
                    )
        return rows

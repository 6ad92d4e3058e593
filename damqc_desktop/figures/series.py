"""The main plots of a sensor, as figure data for the screen and the PDF."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.limits import level_at
from damqc_desktop.model import words
from damqc_desktop.model.events import DEPARTURE_KINDS, KEPT, REJECTED, WHOLE_RECORD_RULES
from damqc_desktop.model.figures import SERIES_COLOURS, Figure, Panel, Trace, axis_label
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.observations import BOUND, DRY, OVERFLOWING, STATE, STATES
from damqc_desktop.model.records import Limit
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.times import DAY, SECOND, TIME, parse_time, show_time, to_seconds
from damqc_desktop.model.visits import GAUGE_REPLACED, REPAIRED, Visit
from damqc_desktop.numerics import schedule
from damqc_desktop.project.history import History

_LOAD_LABELS = {"level": "Pool", "tailwater": "Tailwater", "temperature": "Air", "rain": "Rain"}
_MOST_YEARS = 30
_YEAR_STYLES = ("ink", "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def gaps_in(x: np.ndarray, values: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(values))
    return known[schedule.gaps(x[known])]


def limit_traces(times: np.ndarray, limits: Sequence[Limit]) -> list[Trace]:
    changes = [parse_time(limit.since) for limit in limits if limit.since]
    edges = np.unique(np.array([times[0], *changes, times[-1]], TIME).clip(times[0], times[-1]))
    x = np.repeat(to_seconds(edges), 2)[1:-1]
    traces: list[Trace] = []
    for style in ("warning", "action"):
        for side in ("high", "low"):
            levels = level_at(edges[:-1], limits, f"{style}_{side}")
            if np.isfinite(levels).any():
                label = "" if traces and traces[-1].style == style else f"{style.capitalize()} level"
                traces.append(
                    Trace(
                        label,
                        x,
                        np.repeat(levels, 2),
                        style,
                        "dashes",
                        breaks=2 * np.flatnonzero(np.isnan(levels[1:])) + 1,
                    )
                )
    return traces


def _observation_traces(sensor: Sensor, x: np.ndarray) -> list[Trace]:
    """Those with no value stand in a row beside the readings. A remark on most readings is not worth a mark."""
    observed, values = sensor.observations, sensor.values
    valued, counts = ~np.isnan(values), np.bincount(observed.index, minlength=len(observed.table))
    low, high = (values[valued].min(), values[valued].max()) if valued.any() else (0.0, 1.0)
    under = np.full(len(x), low - 0.06 * ((high - low) or 1))
    remarks = [bool(each.text) and count <= len(x) / 2 for each, count in zip(observed.table, counts, strict=True)]
    marks = (
        ("Dry", observed.meaning(DRY) & ~valued, under, "dry"),
        ("Overflowing", observed.meaning(OVERFLOWING) & ~valued, low + high - under, "overflowing"),
        ("Could not be read", observed.meaning(STATE) & ~valued, under, "not read"),
        ("Only a bound", observed.meaning(BOUND) & valued, values, "bound"),
        (
            "Remark",
            observed.where(remarks) & ~observed.meaning(BOUND, *STATES),
            np.where(valued, values, under),
            "remark",
        ),
    )
    return [Trace(label, x[where], y[where], style, "points") for label, where, y, style in marks if where.any()]


def visit_traces(visits: Sequence[Visit], sensor: int) -> list[Trace]:
    """An upright line for each visit to its site, by what was done to this sensor."""
    labels = {REPAIRED: ("Repair", "kept"), GAUGE_REPLACED: ("Gauge replaced", "warning")}
    found: dict[tuple[str, str], list[np.datetime64]] = {}
    for visit in visits:
        own = (labels[each.what] for each in visit.cracks if each.sensor == sensor and each.what in labels)
        found.setdefault(next(own, ("Visit", "noise")), []).append(
            visit.span.start + (visit.span.end - visit.span.start) / 2
        )
    return [
        Trace(label, to_seconds(np.array(times, TIME)), np.zeros(len(times)), style, "marks")
        for (label, style), times in found.items()
    ]


def readings_panel(history: History, limits: Sequence[Limit], with_denoised: bool = True) -> Panel:
    sensor, result = history.sensor, history.result
    x, values = to_seconds(sensor.times), sensor.values
    breaks = gaps_in(x, values)
    if sensor.observations:  # no line is drawn through a dry spell
        heard = np.flatnonzero(sensor.heard)
        breaks = np.union1d(breaks, heard[:-1][np.diff(np.isnan(values[heard]).astype(int)) > 0])
    traces = []
    if np.isfinite(result.expected).any():
        band = result.bands(sensor.times)
        model_breaks = np.union1d(breaks, gaps_in(x, result.expected))
        traces.append(
            Trace(
                "Expected range",
                x,
                result.expected - band,
                "expected",
                "band",
                result.expected + band,
                model_breaks,
            )
        )
    traces.append(Trace("Readings", x, values, breaks=breaks))
    if with_denoised and np.isfinite(result.denoised).any():
        traces.append(
            Trace("Denoised", x, result.denoised, "denoised", breaks=np.union1d(breaks, gaps_in(x, result.denoised)))
        )
    traces += limit_traces(sensor.times, limits) if limits else []
    # Far above a quiet crack, the line would flatten its record.
    if history.allowable is not None and history.allowable < 2 * np.nanmax(history.accepted) - np.nanmin(
        history.accepted
    ):
        traces.append(Trace("Allowable width", x[[0, -1]], np.full(2, history.allowable), "action", "dashes"))
    starts = np.array(
        [
            event.start
            for event in result.events
            if event.kind in (*DEPARTURE_KINDS, "crack") and event.rule not in WHOLE_RECORD_RULES
        ],
        TIME,
    )
    moved = np.zeros(len(x), bool)
    moved[sensor.times.searchsorted(starts).clip(max=len(x) - 1)] = True
    marks = (
        ("Suspect", result.flags == Flag.SUSPECT, "suspect"),
        ("Failed", result.flags == Flag.FAIL, "fail"),
        ("Movement", moved, "movement"),
        ("Rejected", history.decisions == REJECTED, "rejected"),
        ("Kept", history.decisions == KEPT, "kept"),
    )
    traces += [Trace(label, x[where], values[where], style, "points") for label, where, style in marks if where.any()]
    traces += _observation_traces(sensor, x) if sensor.observations else []
    traces += visit_traces(history.visits, history.info.id)
    return Panel(sensor.label, traces, weight=5)


def preview(sensor: Sensor) -> Figure:
    """As a file has it, before any analysis."""
    x = to_seconds(sensor.times)
    traces = [Trace("", x, sensor.values, breaks=gaps_in(x, sensor.values))]
    traces += _observation_traces(sensor, x) if sensor.observations else []
    first, last = map(show_time, sensor.times[[0, -1]])
    caption = f"{sensor.name}: {words.count(len(sensor), 'reading')}, {first} to {last}."
    return Figure([Panel(sensor.label, traces)], caption)


def load_panel(role: str, history: History) -> Panel:
    x = to_seconds(history.sensor.times)
    return Panel(
        axis_label(_LOAD_LABELS[role], history.info.unit),
        [Trace("", x, history.accepted, "load", breaks=gaps_in(x, history.accepted))],
    )


def overlay(histories: Sequence[History]) -> Figure:
    """Several sensors as changes from their first reading, with one panel for each unit."""
    panels: dict[str, Panel] = {}
    for index, history in enumerate(histories):
        x, values, unit = to_seconds(history.sensor.times), history.accepted, history.info.unit
        change = values - values[np.isnan(values).argmin()]
        trace = Trace(
            history.info.name,
            x,
            change,
            SERIES_COLOURS[index % len(SERIES_COLOURS)],
            "dashes" if index >= len(SERIES_COLOURS) else "line",
            breaks=gaps_in(x, values),
        )
        panels.setdefault(unit, Panel(axis_label("Change", unit), [])).traces.append(trace)
    return Figure(list(panels.values()), "Each sensor is drawn as its change since its first reading.")


def year_over_year(history: History) -> Figure:
    """The newest year stands out, the few before it have colours of their own, and the rest are grey."""
    times, values = history.sensor.times, history.accepted
    years = times.astype("M8[Y]")
    shown, traces = np.unique(years[~np.isnan(values)])[-_MOST_YEARS:], []
    for ago, year in zip(range(len(shown) - 1, -1, -1), shown, strict=True):
        rows = slice(*years.searchsorted([year, year + np.timedelta64(1, "Y")]))
        day = (to_seconds(times[rows]) - to_seconds(year)) * SECOND / DAY
        label, style = (str(year), _YEAR_STYLES[ago]) if ago < len(_YEAR_STYLES) else ("Earlier years", "rule")
        traces.append(Trace(label, day, values[rows], style, breaks=gaps_in(day, values[rows])))
    starts = np.arange("2001-01", "2002-01", dtype="M8[M]").astype("M8[D]") - np.datetime64("2001-01-01")
    months = list(zip(starts.astype(float).tolist(), _MONTHS, strict=True))
    return Figure([Panel(history.sensor.label, traces, x_label="Month", x_names=months)])


def with_site_events(panels: Sequence[Panel], events: Sequence[SiteEvent]) -> list[Panel]:
    """Upright lines on each plot against time, named on the first."""
    edges = [(each.span.start, each.title) for each in events] + [(each.span.end, "") for each in events if each.end]
    if not edges:
        return list(panels)
    x, names = to_seconds(np.array([time for time, _ in edges], TIME)), [name for _, name in edges]
    first = next((panel for panel in panels if not panel.x_label), None)
    return [
        panel
        if panel.x_label
        else replace(
            panel, traces=[*panel.traces, Trace("", x, 0 * x, "site event", "marks", texts=names * (panel is first))]
        )
        for panel in panels
    ]

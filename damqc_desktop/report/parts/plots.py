"""The report's plots: a row for each sensor, with the period beside the whole record and the pool."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from damqc_desktop import engine
from damqc_desktop.analysis.limits import crossing
from damqc_desktop.figures.against_pool import against_pool
from damqc_desktop.figures.profiles import chosen_surveys, profile_panels
from damqc_desktop.figures.series import readings_panel, with_site_events
from damqc_desktop.model import words
from damqc_desktop.model.figures import ABOUT_IMFS, Figure, Panel, Trace
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.kinds import AMBIENT_KINDS, ROLES
from damqc_desktop.model.observations import REMARK
from damqc_desktop.model.profiles import AXES
from damqc_desktop.model.site import SavedPlot
from damqc_desktop.model.times import Period, to_seconds
from damqc_desktop.numerics.axes import padded
from damqc_desktop.project.edits import notes_on
from damqc_desktop.project.history import History, accepted_profile, read_history
from damqc_desktop.project.layout import load_of
from damqc_desktop.project.site import kept, site_events
from damqc_desktop.report.document import Blocks, Drawn, Grid, Heading, Text
from damqc_desktop.report.parts.subject import Subject, when
from damqc_desktop.report.plots import Column, legend
from damqc_desktop.report.surface import Box, Surface

_ROW, _LEGEND = 100.0, 13.0  # points
_MOST_OBSERVATIONS, _MOST_AGAINST_POOL, _LEAST_IN_VIEW = 6, 400, 4
_PLURALS = {"Other": "Other sensors", "Crack": "Cracks", "Piezometer": "Piezometers"}
_KEYS = (
    ("Readings", "raw", "line"), ("Expected range", "expected", "band"), ("Warning level", "warning", "dashes"),
    ("Action level", "action", "dashes"), ("Beyond a limit", "beyond", "points"),
    ("Movement begins", "movement", "points"), ("Suspect", "suspect", "points"), ("Failed", "fail", "points"),
    ("Rejected", "rejected", "points"),
)  # fmt: skip


def _seconds(span: Period) -> tuple[float, float]:
    left, right = float(to_seconds(span.start)), float(to_seconds(span.end))
    return padded(left, right, 0.015) if right > left else (left - 3600, left + 3600)


def _paint_row(surface: Surface, box: Box, plots: Sequence[tuple[Panel, tuple[float, float], float]]) -> None:
    """Each plot has its times, and its share of the width."""
    left, total = box.x, sum(share for *_, share in plots)
    for panel, span, share in plots:
        width = box.width * share / total
        Column(left, width - (16 if len(plots) == 1 else 5), span, axis_width=44 if panel.y_label else 32).fill(
            surface, panel, box.top, box.y
        )
        left += width


def side_by_side(caption: str, panels: Sequence[Panel], height: float) -> Drawn:
    """For plots that are not against time."""
    return Drawn(caption, height, partial(_paint_row, plots=[(each, (0, 1), 1) for each in panels]))


def _on_paper(history: History, subject: Subject) -> Panel:
    limits, sensor = subject.project.limits(history.info.id), history.sensor
    panel = readings_panel(history, limits, with_denoised=False)
    # Paper cannot be zoomed, so a failed reading is marked on the edge and does not set the scale.
    line = next(trace for trace in panel.traces if trace.style == "raw")
    line.y = np.where(history.result.flags == Flag.FAIL, np.nan, line.y)
    if limits and (beyond := crossing(sensor.times, history.accepted, limits)).any():
        panel.traces.append(Trace("", line.x[beyond], sensor.values[beyond], "beyond", "points"))
    known = {*(label for label, _, _ in _KEYS), "Movement"}  # the key at the head of the section has those
    panel.traces = [replace(each, label="") if each.label in known else each for each in panel.traces]
    return with_site_events([panel], history.site_events)[0]


def _paint_sensor(subject: Subject, key: int, pool: int | None, surface: Surface, box: Box) -> None:
    history, span = read_history(subject.project, key), subject.span or Period()
    times, panel = history.sensor.times, _on_paper(history, subject)
    whole = Period(times[0], max(min(times[-1], span.end), times[0]))
    plots = [(replace(panel, title=""), _seconds(whole), 7.0)]
    if subject.span and times[0] < span.start:
        plain = [replace(each, label="", texts=()) for each in panel.traces if each.shape != "band"]
        # A month may hold only one hand reading.
        start = min(span.start, times[max(int(times.searchsorted(span.end, "right")) - _LEAST_IN_VIEW, 0)])
        title = "This period" if start == span.start else "This period, and the readings before"
        plots = [
            (replace(panel, title=title), _seconds(Period(start, span.end)), 3.8),
            (Panel("", plain, "The whole record"), _seconds(whole), 3.2),
        ]
    if pool:
        against = against_pool(
            history.until(span.end), subject.pool(pool), subject.project.limits(key), _MOST_AGAINST_POOL
        )
        if against.traces:
            traces = [replace(each, label="") for each in against.traces]
            plots.append(
                (replace(against, y_label="", traces=traces, title="Against the pool" * (len(plots) > 1)), (0, 1), 3.0)
            )
    _paint_row(surface, box, plots)


def sensor_figure(subject: Subject, key: int) -> Drawn:
    project, info = subject.project, subject.project.sensors[key]
    pool, entry = project.loads(key).get("level"), project.entry_of(key)
    # A plot against the pool helps only where the loads are known to move it.
    follows = (
        pool and pool in subject.contents.selection and project.can_move(key) and bool(project.summary(key).get("band"))
    )
    about = (
        entry.instrument.told
        if entry
        else ROLES[info.role].lower() * (ROLES[info.role].casefold() not in info.name.casefold())
        if info.role
        else ""
    )
    return Drawn(
        f"{info.name}: {about}" if about else info.name,
        _ROW,
        partial(_paint_sensor, subject, key, pool if follows else None),
    )


def in_order(subject: Subject, keys: Iterable[int]) -> dict[str, list[int]]:
    """Under a heading for each section and type; those on no section come after."""
    project, groups = subject.project, defaultdict[tuple, list[tuple[float, int]]](list)
    for key in keys:
        info, entry = project.sensors[key], project.entry_of(key)
        layout, sort = (
            subject.contents.witnesses.layout(info.site),
            entry.instrument.group if entry and entry.instrument.type else info.group or "Other",
        )
        at = layout.index.get(key)
        chainage, offset = (np.nan, 0) if at is None else (layout.chainages[at], np.nan_to_num(layout.offsets[at]))
        section = next(
            (
                each
                for each in layout.sections
                if abs(each.chainage - chainage) <= each.reach and info.site in subject.whole_sites
            ),
            None,
        )
        sort = "Cracks" if sort == "Other" and project.is_crack(key) else _PLURALS.get(sort, sort)
        title = f"{section.title}: {sort.lower()}" if section else sort
        groups[
            subject.sites.index(info.site),
            section.chainage if section else np.inf,
            subject.heading_for(info.site, title),
        ].append((offset * bool(section), key))
    return {
        place[2]: [key for _, key in sorted(own, key=lambda pair: pair[0])] for place, own in sorted(groups.items())
    }


def _remarks(subject: Subject, key: int) -> str:
    project, facts, contents = subject.project, subject.contents.facts[key], subject.contents
    told = [facts.info.notes]
    told += [
        f"Re-zeroed by {each.offset:+g} {facts.info.unit} from {each.since}. {each.comment}".strip()
        for each in project.rezeroes(key)
    ]
    told += [each.told for each in entry.instrument.history] if (entry := project.entry_of(key)) else []
    told += [
        f"Note on {when(span)}, by {action.reviewer}: {contents.selection.comment(action)}"
        for span, action in notes_on(project, key)
        if contents.period.overlaps(span.start, span.end)
    ]
    # A long record may have hundreds. States and bounds go before remarks, and the latest before the rest.
    observed = sorted(facts.observed, key=lambda each: (each[0].meaning != REMARK, each[2].start), reverse=True)
    shown = [
        f"{each.shown}{f' ({count:,} times)' * (count > 1)}, {when(span)}"
        for each, count, span in sorted(observed[:_MOST_OBSERVATIONS], key=lambda each: each[2].start)
    ]
    more = f"; {len(observed) - len(shown):,} more are in readings.csv" * (len(observed) > len(shown))
    return " ".join(filter(None, [*told, f"Observed: {'; '.join(shown)}{more}." * bool(shown)]))


def _stacked(caption: str, panels: Sequence[Panel], span: tuple[float, float], each: float) -> Drawn:
    def paint(surface: Surface, box: Box) -> None:
        for at, panel in enumerate(panels):
            Column(box.x, box.width, span, panel.beside is not None).fill(
                surface, panel, box.top - at * each, box.top - (at + 1) * each
            )

    return Drawn(caption, each * len(panels), paint)


def _decomposition(subject: Subject, key: int) -> Blocks:
    project = subject.project
    sensor, chosen = read_history(project, key).sensor, project.analysed[key, "readings"].stored.settings
    evidence: Figure = engine.explain(sensor, chosen, "ovmd-kde", subject.job.quiet())
    if found := evidence.facts.get("decomposed"):
        span, mu = _seconds(subject.contents.facts[key].span or project.sensors[key].span), evidence.facts["mu"]
        yield Text(f"{ABOUT_IMFS} {evidence.caption}", "note")
        for at, panel in enumerate((*found.mode_panels(), found.noise_panel(mu), found.density_panel(mu))):
            yield _stacked(f"{sensor.name}: its decomposition" * (not at), [panel], span, 125 if panel.x_label else 92)
        yield Grid(f"{sensor.name}: the IMFs", evidence.table[0], evidence.table[1:], (9, 13, 12, 12, 8, 46))


def _paint_keys(traces: list[Trace], surface: Surface, box: Box) -> None:
    legend(surface, traces, box.x, box.right, box.top)


def sensors(subject: Subject) -> Blocks:
    project, facts = subject.project, subject.contents.facts

    def is_plotted(key: int) -> bool:
        """A battery's faults are in the appendix, and a load has its own section."""
        if project.limits(key) and subject.listed(key):
            return True
        if project.keeps_house(key) or (project.sensors[key].role and "loads" in subject.template.sections):
            return False
        is_weather = project.sensors[key].kind in AMBIENT_KINDS and any(map(project.can_move, facts))
        return not is_weather and bool(subject.listed(key) or (facts[key].span and subject.template.all_sensors))

    groups = in_order(subject, filter(is_plotted, facts))
    if groups:
        has_limits, nothing = any(map(project.limits, facts)), np.empty(0)
        keys = [
            Trace(label, nothing, nothing, style, shape)
            for label, style, shape in _KEYS
            if has_limits or style not in ("warning", "action", "beyond")
        ]
        about = (
            "Against the pool, the last twelve months are blue, and the curve is fitted to the earlier readings. "
            * any(each.info.role == "level" for each in facts.values())
        )
        yield Text(about + "Only sensors with events are plotted." * (not subject.template.all_sensors), "note")
        yield Drawn("", _LEGEND * (1 + has_limits), partial(_paint_keys, keys))
    for title, own in groups.items():
        yield Heading(title, 2)
        for key in own:
            yield sensor_figure(subject, key)
            yield Text(_remarks(subject, key), "note")
            if project.has_profile(key):
                profile = accepted_profile(project, key)
                axis, surveys = (
                    AXES.index(project.latest("conversions", key)["axis"]),
                    chosen_surveys(profile, subject.contents.period.end),
                )
                if panels := profile_panels(profile, axis, surveys):
                    yield side_by_side(
                        f"{facts[key].info.name}: profiles of {words.count(len(surveys), 'survey')}", panels, 170
                    )
            if facts[key].method == "ovmd-kde":
                yield from _decomposition(subject, key)


def saved_plots(subject: Subject) -> Blocks:
    project, selection = subject.project, subject.contents.selection
    for plot in kept(project, SavedPlot):
        pool = load_of(project, plot.site, "level")
        if plot.site not in subject.whole_sites or not all(
            key in selection for key in (*plot.sensors, *filter(None, [pool]))
        ):
            continue
        figure = engine.saved_figure(project, plot, subject.contents.period.end)
        panels = with_site_events(figure.panels, site_events(project, plot.site))
        times = [each.x for panel in panels for each in panel.traces if each.shape != "marks" and len(each.x)]
        for first in range(0, len(panels) * bool(times), 3):
            span = padded(min(each.min() for each in times), max(each.max() for each in times), 0.01)
            yield _stacked(
                subject.heading_for(plot.site, plot.name) * (not first),
                panels[first : first + 3],
                span,
                200 if len(panels) == 1 else 150,
            )
        yield Text(figure.caption, "note")

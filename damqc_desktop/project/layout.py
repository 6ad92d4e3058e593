"""Where a site's instruments stand: by the register, or as surveyed."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.instruments import SURVEY_POINT, Instrument
from damqc_desktop.model.site import Axis, Drawing, Section
from damqc_desktop.project import site as site_records
from damqc_desktop.project.frame import NOWHERE, Frame, axis_through, bearing_direction
from damqc_desktop.project.journal import Record, id_from
from damqc_desktop.project.register import Entry, instrument_id
from damqc_desktop.project.snapshot import Project

_NEAR_METRES = 60.0  # or half as far again as the nearest instrument, where they stand far apart


@dataclass(frozen=True, eq=False)
class Placed:
    """An instrument, or a sensor that belongs to none."""

    instrument: Instrument
    results: list[int]
    entry: Entry | None

    @property
    def name(self) -> str:
        return self.instrument.name

    @property
    def facts(self) -> Mapping[str, Any]:
        return self.instrument.facts

    @property
    def sensors(self) -> list[int]:
        return list(dict.fromkeys([*self.results, *(self.entry.sensors if self.entry else ())]))


def load_of(project: Project, site: str, role: str) -> int | None:
    """The site's own, or else the one that belongs to no site."""
    found = {info.site: key for key, info in project.sensors.items() if info.role == role}
    return found.get(site, found.get(""))


def in_metres(project: Project, key: int) -> float:
    """A sensor's first value; NaN if that is not a length, or not known yet."""
    unit, first = project.sensors[key].unit, project.summary(key).get("first_value")
    return np.nan if first is None or (unit and not units.is_length(unit)) else first * (units.factor(unit, "m") or 1)


def is_an_elevation(project: Project, key: int) -> bool:
    """Whether it gives a water level on the pool's datum, and not a dip, a head or a pressure."""
    info, value = project.sensors[key], in_metres(project, key)
    if info.role in ("level", "tailwater"):
        return True
    entry, pool = project.entry_of(key), load_of(project, info.site, "level")
    is_of_water = info.kind in ("piezometer", "level") or (entry and entry.instrument.group == "Piezometers")
    if not is_of_water or key in project.raw_channels or np.isnan(value):
        return False
    if entry and (project.follows_register(key) or "tip" in entry.instrument.facts):
        facts = entry.instrument.facts
        return bool(value >= facts["tip"] - 2) if "tip" in facts else "top" in facts
    return bool(pool and abs(value - (level := in_metres(project, pool))) < min(abs(level) / 2, 300))


def has_places(project: Project) -> list[str]:
    """The sites that have a plan to show."""
    placed = {
        each.instrument.site
        for each in project.entries.values()
        if each.instrument.type == SURVEY_POINT or not each.instrument.facts.keys().isdisjoint(("chainage", "easting"))
    }
    placed |= {each.site for each in site_records.kept(project, Drawing)}
    return [site for site in project.sites if site in placed]


class Layout:
    def __init__(self, project: Project, site: str) -> None:
        self.project, self.site = project, site
        self.items = [
            Placed(entry.instrument, project.results_of(entry), entry)
            for entry in project.entries.values()
            if entry.instrument.site == site and entry.sensors
        ]
        self.index = {key: at for at, each in enumerate(self.items) for key in each.sensors}
        loose = (key for key, info in project.sensors.items() if info.site == site and key not in self.index)
        for key in filter(project.can_move, list(loose)):
            # What a formula works out stands with the first instrument that it is worked out from.
            self.index[key] = next(
                (self.index[each] for each in project.upstream(key) if each in self.index), len(self.items)
            )
            if self.index[key] == len(self.items):
                self.items.append(Placed(Instrument(project.sensors[key].short_name, site), [], None))
            self.items[self.index[key]].results.append(key)
        self.drawing = site_records.the(project, Drawing, site)
        self.pool, self.tailwater = load_of(project, site, "level"), load_of(project, site, "tailwater")
        self.grid = np.array([self._on_the_grid(each) for each in self.items], complex)
        chainages, offsets = (
            np.array([each.facts.get(name, np.nan) for each in self.items]) for name in ("chainage", "offset")
        )
        self.frame = self._frame(chainages + 1j * np.nan_to_num(offsets))
        surveyed = self.frame.from_grid(self.grid)
        self.xy = np.where(np.isnan(surveyed), self.frame.from_stations(chainages, np.nan_to_num(offsets)), surveyed)
        along, across = self.frame.to_stations(self.xy)
        self.chainages, self.offsets = (
            np.where(np.isnan(chainages), along, chainages),
            np.where(np.isnan(offsets), across, offsets),
        )

    def _on_the_grid(self, placed: Placed) -> complex:
        if "easting" in placed.facts and "northing" in placed.facts:
            return complex(placed.facts["easting"], placed.facts["northing"])
        if placed.entry and placed.entry.components and placed.instrument.type == SURVEY_POINT:
            keys = [placed.entry.components[part] for part in ("east", "north")]
            if self.project.sensors[keys[0]].unit != "mm":  # else they are displacements
                return complex(*(in_metres(self.project, key) for key in keys))
        return NOWHERE

    @cached_property
    def bearing(self) -> float | None:
        """Along which its survey points' movement is told."""
        bodies = (self.project.latest("conversions", key) or {} for each in self.items for key in each.results)
        stated = (each.facts.get("axis") for each in self.items)
        return next((each for each in (*stated, *(body.get("bearing") for body in bodies)) if each is not None), None)

    def _frame(self, stations: np.ndarray) -> Frame:
        gridded, stationed = ~np.isnan(self.grid), ~np.isnan(stations)
        both = list(zip(stations[gridded & stationed], self.grid[gridded & stationed], strict=True))
        if gridded.any() and not stationed.any() and self.bearing is not None:  # chainage starts at the row's first
            points = self.grid[gridded]
            both = [(0j, points[(points / bearing_direction(self.bearing)).real.argmin()])]
        axis = site_records.the(self.project, Axis, self.site) or axis_through(
            self.site, id_from("axis", self.site), both, self.bearing
        )
        on_grid = gridded.any() or bool(self.drawing and self.drawing.places[0].on_grid)
        return Frame(axis, on_grid and not stationed.any())

    def distance(self, sensor: int, other: int) -> float:
        """NaN if either has no place."""
        if sensor not in self.index or other not in self.index:
            return np.nan
        return float(abs(self.xy[self.index[sensor]] - self.xy[self.index[other]]))

    def neighbours(self, sensor: int) -> list[int]:
        """The instruments near its own, nearest first."""
        if sensor not in self.index:
            return []
        apart = np.nan_to_num(np.abs(self.xy - self.xy[self.index[sensor]]), nan=np.inf, posinf=np.inf)
        apart[self.index[sensor]] = np.inf
        near = np.flatnonzero(np.isfinite(apart) & (apart <= max(_NEAR_METRES, 1.5 * apart.min())))
        return near[np.argsort(apart[near], kind="stable")].tolist()

    def is_a_piezometer(self, at: int) -> bool:
        each = self.items[at]
        return each.instrument.group == "Piezometers" or self.project.sensors[each.results[0]].kind == "piezometer"

    def on(self, section: Section) -> list[int]:
        """Its instruments, from upstream."""
        own = np.flatnonzero(np.abs(self.chainages - section.chainage) <= section.reach)
        return own[np.argsort(self.offsets[own], kind="stable")].tolist()

    @cached_property
    def sections(self) -> list[Section]:
        """The engineer's own, and one wherever else piezometers stand across the dam."""
        sections = site_records.kept(self.project, Section, self.site)
        covered = {at for each in sections for at in self.on(each)}
        left = np.array([at for at in range(len(self.items)) if at not in covered and self.is_a_piezometer(at)], int)
        chainages = np.sort(self.chainages[left][~np.isnan(self.chainages[left])])
        while len(chainages):
            together, chainages = np.split(chainages, [chainages.searchsorted(chainages[0] + Section.reach, "right")])
            if len(together) > 1:
                middle = round(float(np.median(together)))
                sections.append(Section(id_from("section", self.site, middle), self.site, middle))
        return sorted(sections, key=lambda each: each.chainage)

    def check_levels(self, section: Section) -> None:
        """Feet that are taken for metres would put the design line far above any reading."""
        known = [each.facts[name] for each in self.items for name in ("top", "tip") if name in each.facts]
        known = [
            each
            for each in (*known, *(in_metres(self.project, key) for key in [self.pool] if key))
            if not np.isnan(each)
        ]
        for name, points in (
            (("ground", section.ground), *section.zones, ("design line", section.design)) if known else ()
        ):
            levels, reach = [level for _, level in points], max(max(known) - min(known), 30)
            if levels and (min(levels) > max(known) + reach or max(levels) < min(known) - 10 * reach):
                raise DamQCError(
                    f"At chainage {section.chainage:g}, the {name} is at {min(levels):g} to {max(levels):g} m, "
                    "and the site's pool and "
                    f"instruments are at {min(known):.0f} to {max(known):.0f} m. Give levels in metres, or "
                    "write (ft) in a sheet's heading."
                )

    def move(self, at: int, to: complex) -> None:
        """Saves an instrument's new place on the plan."""
        placed, frame = self.items[at], self.frame
        chainage, offset = (round(float(each[0]), 1) for each in frame.to_stations(np.array([to])))
        if not np.isnan(self.grid[at]) and "easting" not in placed.facts:
            if frame.turn is not None:
                raise DamQCError(
                    f"{placed.name} stands where it was surveyed. To shift all survey points, change the axis."
                )
            # One surveyed point that is put in its place ties the grid to the chainages, and so places the rest.
            if axis := axis_through(
                self.site, id_from("axis", self.site), [(complex(chainage, offset), self.grid[at])], self.bearing
            ):
                return site_records.save(self.project, [axis])
        facts = {} if frame.line is None else {"chainage": chainage, "offset": offset}
        if frame.turn is not None and (frame.line is None or "easting" in placed.facts):
            grid = frame.to_grid(to)
            facts |= {"easting": round(grid.real, 1), "northing": round(grid.imag, 1)}
        moved = replace(placed.instrument, facts={**placed.facts, **facts})
        key = placed.entry.id if placed.entry else instrument_id(self.site, placed.name)
        if not placed.entry:
            moved = self.project.entries[key].instrument if key in self.project.entries else moved
            moved = replace(moved, facts={**moved.facts, **facts}, channels=(*moved.channels, placed.results[0]))
        with self.project.one_action() as together:
            # An axis that was only implied would shift, or be lost, with the new place.
            site_records.save(together, filter(None, [frame.axis]))
            return together.record([Record("instrument", key, asdict(moved))])

"""One happening is one incident, however many events it raised. Movement and faults are never in the same one."""

from collections.abc import Iterator, Mapping

import numpy as np

from damqc_desktop.model.events import EVENT_KINDS
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.times import DAY
from damqc_desktop.project.channels import logger_of
from damqc_desktop.project.snapshot import Project

_SAME_ONSET_DAYS = 45.0  # for slow movement, whose onset is known no better
_SHARED = 0.5  # of the shorter of two outages

_Links = tuple[np.ndarray, np.ndarray]


def of_kinds(kinds: np.ndarray, wanted: tuple[str, ...] | list[str]) -> np.ndarray:
    """For a column of places in EVENT_KINDS."""
    return np.array([kind in wanted for kind in EVENT_KINDS])[kinds]


def _alike(chosen: np.ndarray, *keys: np.ndarray) -> _Links:
    """Links the chosen events that agree in every key."""
    rows = np.flatnonzero(chosen)
    rows = rows[np.lexsort([key[rows] for key in keys])]
    same = np.all([key[rows[1:]] == key[rows[:-1]] for key in keys], 0)
    return rows[:-1][same], rows[1:][same]


def _near(
    chosen: np.ndarray, sites: np.ndarray, sensors: np.ndarray, starts: np.ndarray, stops: np.ndarray, reach: np.ndarray
) -> _Links:
    """Links each chosen event to the first of a spell at its site, if it starts within that one's reach."""
    rows, links, head = np.flatnonzero(chosen), [], -1
    rows = rows[np.lexsort([starts[rows], sites[rows]])]
    # Most events have no neighbour at all, and there may be 100,000.
    close = np.maximum.accumulate((starts + reach)[rows])[:-1] >= starts[rows[1:]]
    for row in rows[np.append(False, close) | np.append(close, False)].tolist() if len(rows) else ():
        if (
            head >= 0
            and sites[row] == sites[head]
            and starts[row]
            <= starts[head]
            + min(reach[head], reach[row] + max(stops[head] - stops[row], 0) * (stops[head] > starts[head]))
        ):
            links += [(head, row)] * bool(sensors[row] != sensors[head] or starts[row] <= stops[head] + reach[head])
        else:
            head = row
    first, second = np.array(links, int).reshape(-1, 2).T
    return first, second


def _within(inner: np.ndarray, outer: np.ndarray, sensors: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> _Links:
    """Links each inner event to the longest outer one of its sensor, if it starts during that."""
    rows, longest = np.flatnonzero(outer), np.full(sensors.max() + 1, -1)
    rows = rows[np.argsort((ends - starts)[rows])]
    longest[sensors[rows]] = rows
    own = longest[sensors]
    rows = np.flatnonzero(inner & (own >= 0) & (starts >= starts[own]) & (starts <= ends[own]))
    return rows, own[rows]


def _links(project: Project, column: Mapping[str, np.ndarray]) -> Iterator[_Links]:
    keys = np.array(list(project.every_sensor), np.int64)
    order = np.argsort(keys)
    sensors = order[keys.searchsorted(column["sensor"], sorter=order)]

    def by_sensor(values: list) -> np.ndarray:
        numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
        return np.array([numbers[value] for value in values], int)[sensors]

    infos = list(project.every_sensor.values())
    entries = [project.entry_of(info.id) for info in infos]
    instruments = by_sensor([entry.id if entry else info.id for info, entry in zip(infos, entries, strict=True)])
    is_a_point = np.array([bool(entry and entry.components) for entry in entries], bool)[sensors]
    sites, loggers = (
        by_sensor([info.site for info in infos]),
        by_sensor(
            [
                entry.id if entry and info.id in entry.nodes else (info.site, logger_of(info))
                for info, entry in zip(infos, entries, strict=True)
            ]
        ),
    )
    step = np.array([DAY * project.summary(info.id).get("step_days", 0.0) for info in infos])[sensors]
    aside = np.array(
        [
            info.id in project.auxiliary and (info.id not in project.raw_channels or project.is_node(info.id))
            for info in infos
        ],
        bool,
    )[sensors]
    ambient = np.array([info.kind in AMBIENT_KINDS for info in infos], bool)[sensors]
    starts, ends, kinds = column["start"].view(np.int64), column["end"].view(np.int64), column["kind"]
    months, years = (column["start"].astype(unit).view(np.int64) for unit in ("M8[M]", "M8[Y]"))
    # A crossing, an acceleration and a crack's growth are each decided in view.
    live = ~column["is_withdrawn"] & ~of_kinds(kinds, ["limit", "acceleration"])
    live &= ~(of_kinds(kinds, ["crack"]) & column["whole_record"])
    moves = live & column["may_be_movement"]
    aside |= ambient & of_kinds(kinds, ["spike"])
    faults, gaps = live & ~moves & ~aside, of_kinds(kinds, ["gap"])
    slow = of_kinds(kinds, ["drift", "behaviour"]) & (ends - starts > _SAME_ONSET_DAYS * DAY / 3)

    # A point's components move as one, and go with its acceleration rather than with other sensors.
    speeding = is_a_point & ~column["is_withdrawn"] & of_kinds(kinds, ["acceleration"]) & ~column["has_returned"]
    lasting = is_a_point & moves & ~column["has_returned"]
    newest = np.zeros(instruments.max() + 1, np.int64)
    np.maximum.at(newest, instruments[speeding | lasting], ends[speeding | lasting])
    going_on = (speeding | lasting) & (ends == newest[instruments])
    yield _alike(going_on, instruments)
    moves &= ~(going_on & np.isin(instruments, instruments[speeding]))
    # A doubtful raw reading shows again in its result.
    yield _alike(live & of_kinds(kinds, ["spike"]), instruments, starts)
    yield _alike(live & ~column["may_be_movement"] & aside, loggers, years)
    yield _alike(faults, sensors, months, gaps)
    # What was already old when it was first imported cannot be looked into on site any more.
    old = column["is_backlog"]
    yield _alike(faults & old & gaps, sites)
    yield _alike(old & ((faults & ~gaps) | (moves & column["has_returned"])), sensors, moves)
    yield _within(faults & gaps, faults & of_kinds(kinds, ["range"]), sensors, starts, ends)
    yield _near(faults & ~gaps, sites, sensors, starts, starts, step / 2)
    yield _near(faults & gaps, sites, sensors, starts, ends, np.maximum(_SHARED * (ends - starts), step))
    yield _alike(moves & column["has_returned"], sensors, months)
    yield _near(moves & ~slow, sites, sensors, starts, starts, np.maximum(2 * step, np.minimum(ends - starts, DAY)))
    yield _near(
        moves & slow & ~column["whole_record"],
        sites,
        sensors,
        starts,
        starts,
        np.full(len(starts), _SAME_ONSET_DAYS * DAY),
    )
    yield _alike(moves & column["whole_record"], sites)


def incident_heads(project: Project, column: Mapping[str, np.ndarray], hosts: np.ndarray) -> np.ndarray:
    """For each event, the place of the earliest event of its incident. Each is in the same one as its host."""
    places = np.arange(len(hosts))
    if not len(places):
        return places
    first, second = (np.concatenate(each) for each in zip((places, hosts), *_links(project, column), strict=True))
    by_time = np.argsort(column["start"], kind="stable")
    heads = np.argsort(by_time)
    while not np.array_equal(heads[first], heads[second]):
        lowest = np.minimum(heads[first], heads[second])
        for side in (by_time[heads[first]], by_time[heads[second]], first, second):
            np.minimum.at(heads, side, lowest)
        heads = heads[by_time[heads]]
    return by_time[heads]

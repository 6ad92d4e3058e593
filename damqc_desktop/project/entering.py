"""Readings that are entered by hand, one at a time or as a round."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.instruments import Instrument
from damqc_desktop.model.observations import NOTHING, Observation, Observations
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import TIME
from damqc_desktop.project import journal, readings
from damqc_desktop.project.completion import with_results
from damqc_desktop.project.journal import Record
from damqc_desktop.project.register import instrument_id
from damqc_desktop.project.snapshot import Project

# What is read by hand on each group of instruments: its name, unit and kind.
_READ = {
    "Piezometers": ("dip", "m", "piezometer"),
    "Weirs": ("head", "mm", "seepage"),
    "Cracks": ("width", "mm", "crack"),
    "Extensometers": ("reading", "mm", "displacement"),
    "Pendulums": ("reading", "mm", "displacement"),
}


class Entered(NamedTuple):
    where: int | Instrument  # a sensor, or an instrument that has none yet
    value: float  # NaN where it could not be read
    observation: Observation = NOTHING


def first_channel(instrument: Instrument) -> readings.Identity:
    wire = "gauge_factor" in instrument.facts or instrument.type.startswith("vibrating")
    what, unit, kind = (
        ("reading", "digits", "vibrating wire")
        if wire
        else _READ.get(instrument.group, ("reading", instrument.facts.get("unit", ""), "other"))
    )
    name = f"{instrument.name} {what}" + f" ({unit})" * bool(unit)
    return readings.Identity(instrument.site, "", name, name, "round", kind.capitalize(), kind, unit)


def enter_readings(project: Project, time: np.datetime64, entered: Sequence[Entered], comment: str = "") -> None:
    if any(isinstance(each.where, int) and project.inputs(each.where) for each in entered):
        raise DamQCError("This sensor is derived. Enter the reading on the sensor that it is derived from.")
    taken, records = {key for key, info in project.every_sensor.items() if info.batches}, []
    with project.database.writing() as connection:
        for key, value, observation in entered:
            if isinstance(key, Instrument):
                own, identity = instrument_id(key.site, key.name), first_channel(key)
                records += [Record("instrument", own, asdict(key))] * (own not in project.entries)
                key = readings.sensor_id(identity, taken)
                records += [readings.sensor_record(key, identity)] * (key not in project.every_sensor)
            one = Sensor(
                "", np.array([time], TIME), np.array([value], float), observations=Observations.all(1, observation)
            )
            report = {"new": 1, "entered": observation.text if np.isnan(value) else value}
            records.append(readings.source_record([readings.put_batch(connection, key, one)], report))
        journal.add_action(connection, project.author, with_results(connection, project, records).records, comment)

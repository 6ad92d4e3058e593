"""The columns of the register, which the sheet, the window's table and the export share."""

from dataclasses import fields
from typing import Any, NamedTuple

from damqc_desktop.model.records import Limit

TEXT, NUMBER, DATE = "text", "number", "date"
Row = dict[str, Any]  # by column; None for an empty cell. A column that the sheet lacks is absent


class Column(NamedTuple):
    label: str
    holds: str
    words: str = ""  # a pattern for other headings that mean it
    unit: str = ""  # a heading that states another is converted to this


LEVELS = [field.name for field in fields(Limit)][1:]
COLUMNS = {
    "sensor": Column("Instrument", TEXT, "(instrument|sensor|point|hole|borehole|gauge)( (id|name|no))?|id|name|tag"),
    "site": Column("Site", TEXT),
    "type": Column("Type", TEXT, "(instrument|sensor) type"),
    "chainage": Column("Chainage", NUMBER, "ch|station", "m"),
    "offset": Column("Offset", NUMBER, "", "m"),
    "easting": Column("Easting", NUMBER, "east|x", "m"),
    "northing": Column("Northing", NUMBER, "north|y", "m"),
    "top": Column("Top of casing", NUMBER, "toc|(top|casing|collar)( of (casing|pipe))?( (level|elevation))?", "m"),
    "tip": Column("Tip elevation", NUMBER, "tip (level|elev|el)", "m"),
    "installed": Column("Installed", DATE, "(date )?install(ed|ation)( date| on)?"),
    "status": Column("Status", TEXT),
    "every": Column("Read every", NUMBER, "interval|reading interval", "days"),
    "route": Column("Route", NUMBER, "route order|order"),
    "since": Column("Since", DATE, "(valid |effective )?(from|date|since)( date)?"),
    "gauge_factor": Column("Gauge factor", NUMBER, "g|gauge factor g|gage factor"),
    "factor_unit": Column("Factor unit", TEXT),
    "zero_reading": Column("Zero reading", NUMBER, "r ?0|field zero( r ?0)?"),
    "thermal_factor": Column("Thermal factor", NUMBER, "k|thermal factor k"),
    "zero_temperature": Column("Zero temperature", NUMBER, "t ?0", "°C"),
    "zero_pressure": Column("Zero pressure", NUMBER, "[sb] ?0|zero barometer", "kPa"),
    "a": Column("Polynomial A", NUMBER),
    "b": Column("Polynomial B", NUMBER),
    "thermometer": Column("Thermometer", TEXT),
    "barometer": Column("Barometer", TEXT),
    "angle": Column("Notch angle", NUMBER),
    "width": Column("Crest width", NUMBER, "", "m"),
    "contractions": Column("End contractions", NUMBER),
    "reads": Column("Reads", TEXT),
    "baseline": Column("Baseline", DATE, "baseline date"),
    "axis": Column("Axis bearing", NUMBER, "bearing"),
    "constant": Column("Probe constant", NUMBER, "instrument constant"),
    "spacing": Column("Node spacing", NUMBER, "", "m"),
    "channels": Column("Channels", TEXT, "channel"),
    "formula": Column("Formula", TEXT),
    "unit": Column("Unit", TEXT, "units|result unit"),
    **{name: Column(name.replace("_", " ").capitalize(), NUMBER) for name in LEVELS},
    "history": Column("History", TEXT),
    "change": Column("Change", NUMBER),
    "note": Column("Note", TEXT, "notes|remarks?|comments?"),
}
# Those that hold from a row's date. The rest describe the instrument for its whole life.
DATED = (
    "top", "tip", "gauge_factor", "zero_reading", "thermal_factor", "zero_temperature", "zero_pressure", "a", "b",
    "thermometer", "barometer", "angle", "width", "contractions",
)  # fmt: skip
_NOT_FACTS = ("sensor", "site", "type", "since", "channels", "formula", "history", "change", *LEVELS)
FACTS = [name for name in COLUMNS if name not in _NOT_FACTS]
PLACE = ("chainage", "offset", "easting", "northing")

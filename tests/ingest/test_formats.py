"""Files that describe themselves."""

import csv
import io
import re
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from damqc_desktop import DamQCError, read_sensors
from damqc_desktop.ingest.readers.files import read_source
from damqc_desktop.model.messages import say
from tests import loggers
from tests.helpers import add, names, same
from tests.loggers import FORMATS, readings

each_format = pytest.mark.parametrize("writer", FORMATS, ids=lambda writer: writer.__name__)


def by_name(path, **choices):
    return {each.name: each for each in read_sensors(path, **choices)}


@each_format
@pytest.mark.parametrize("count", [1, 60])
def test_each_format_reads_back_exactly(write, writer, count):
    times, values = readings(count)
    source = read_source(write(writer(times, values)), {})
    found, (units, zone) = {each.name: each for each in source.sensors}, FORMATS[writer]
    assert (source.unreadable, source.notices) == (0, [])
    for (name, unit), expected in zip(units.items(), values.T, strict=True):
        assert (found[name].unit, found[name].utc_offset) == (unit, zone)
        same(found[name].times, times)
        same(found[name].values, expected)


@each_format
def test_overlapping_downloads_of_each_format_in_any_order(path, write, writer):
    times, values = readings(90)
    for name, rows in (("c", slice(70, 90)), ("a", slice(0, 30)), ("b", slice(25, 72))):
        project, [counts] = add(path, write(writer(times[rows], values[rows]), f"{name}.dat"))
    assert ({info.count for info in project.sensors.values()}, counts["conflicting"]) == ({90}, 0)


@pytest.mark.parametrize("writer", [loggers.geokon, loggers.mixed_arrays, loggers.toa5, loggers.rst])
def test_a_title_and_other_line_ends_change_nothing(write, writer):
    data = writer(*readings(20))
    retitled = b"January download\r\r" + data.replace(b"\n", b",\r")
    assert [each.values.tolist() for each in read_sensors(write(retitled))] == [
        each.values.tolist() for each in read_sensors(write(data))
    ]


@each_format
def test_a_file_cut_anywhere_gives_no_wrong_reading(write, writer):
    times, values = readings(12)
    data = writer(times, np.abs(values))
    for end in range(len(data) - 90, len(data)):
        source = read_source(write(data[:end]), {}, growing=True)
        for name, expected in zip(FORMATS[writer][0], np.abs(values).T, strict=True):
            [found] = (each for each in source.sensors if each.name == name)
            same(found.values, expected[: len(found)])


JUNK = st.one_of(
    st.binary(max_size=3),
    st.sampled_from([b'"', b"\n", b",", b";", b" ", b"\t", b"9" * 30, b"-", b"<", b">", b"=", b"e999", b"\r", b"["]),
)
DAYS = [f"Cota{day:02}" for day in range(1, 32)]
HIDROWEB = (
    f"EstacaoCodigo;NivelConsistencia;Data;Hora;MediaDiaria;{';'.join(DAYS)};"
    f"{';'.join(f'{day}Status' for day in DAYS)}\n"
    f"77;1;01/02/2024;;1;{';'.join(map(str, range(100, 129)))};;;3;{'1;' * 29}1\n"
).encode()
DEGREES = b"%  GPST  latitude(d'\")  longitude(d'\")  height(m)  Q  ns\n" + (
    b"2300 0.0  -0 30 00.00000  10 15 00.00000  50.0  1  9\n2300 30.0  -0 30 00.00100  10 15 00.00000  50.5  5  9\n"
)
TENV3 = b"site YYMMMDD\n" + b"".join(
    f"AB12 24JAN0{day} 2024.00{day} 6031{day} 2295 1 10.0 5 0.{day} 7 0.2 9 0.3 0 1 1 1 0 0 0\n".encode()
    for day in (1, 2)
)
PBO = b"4-character ID: AB12\n*YYYYMMDD HHMMSS dN dE dU\n 20240101 120000 0.1 0.2 0.3\n 20240102 120000 0.1 0.25 0.3\n"
SEEDS = [
    *(writer(*readings(3)) for writer in FORMATS),
    HIDROWEB,
    DEGREES,
    TENV3,
    PBO,
    b"# sampling period 1\n51000 1.5\n",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=1500)
@given(st.sampled_from(SEEDS), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 25), JUNK), min_size=1, max_size=4))
def test_a_damaged_file_gives_a_result_or_a_clear_error(write, data, damage):
    for share, length, junk in damage:
        at = int(share * len(data))
        data = data[:at] + junk + data[at + length :]
    try:
        sensors = read_sensors(write(data))
    except DamQCError as error:
        assert "data.csv" in str(error)
    else:
        assert sensors and all(map(len, sensors))


@pytest.mark.parametrize("writer", [loggers.xle, loggers.insitu])
@pytest.mark.parametrize(
    ("addition", "cause"), [(b'<!DOCTYPE a [<!ENTITY e "&e;&e;">]>', "entities"), (b"<a>" * 5000, "nested")]
)
def test_entities_and_deep_nesting_are_refused(write, writer, addition, cause):
    first, rest = writer(*readings(3)).split(b"\n", 1)
    with pytest.raises(DamQCError, match=cause):
        read_sensors(write(first + addition + rest))


@pytest.mark.parametrize(
    ("data", "name", "told"),
    [
        (b'"TOB3","Toe"\r\n\x00\x01', "a.dat", "TOB3.*CardConvert"),
        (b"\x88\x01\x02", "a.hobo", "HOBOware"),
        (b'"**PROJ"\n"*PROJ_ID"\n', "a.ags", "AGS3"),
        (b'"GROUP","PROJ"\n"HEADING","PROJ_ID"\n', "a.ags", "no monitoring readings"),
        (b"<html><table><tr><td>1</td></tr></table>", "a.xls", "web page"),
    ],
)
def test_a_known_format_that_is_not_read_is_refused_by_name(write, data, name, told):
    with pytest.raises(DamQCError, match=told):
        read_sensors(write(data, name))


def test_a_campbell_table_is_one_sensor_in_text_in_binary_and_after_a_spreadsheet(path, write):
    times, values = readings(40)
    text = loggers.toa5(times, values).decode()
    saved = re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", text.replace('"', "").replace(",", ";").replace(".", ","))
    files = [write(text, "a.dat"), write(loggers.tob1(times, values), "b.dat"), write(saved, "c.csv")]
    project, counts = add(path, *files)
    assert (names(project), [each["identical"] for each in counts]) == (["Head_Max", "Warmth"], [0, 80, 80])


def test_a_loggers_tables_and_arrays_stay_apart(path, write):
    hourly, daily = readings(72), readings(3, "2024-01-06", "D", 1)
    project, _ = add(path, write(loggers.toa5(*hourly), "a.dat"), write(loggers.toa5(*daily, "Daily"), "b.dat"))
    assert [info.count for info in project.sensors.values()] == [72, 72, 3, 3]
    text = "60,2024,5,2300,1.5,2\n60,2024,5,2400,1.6,2\n24,2024,5,2400,9,8,7\n60,2024,6,100,1.7,2\n60,2024,6,1.8\n"
    source = read_source(write(text), {})
    assert [(each.logger, len(each)) for each in source.sensors] == [("array 60", 3)] * 2 + [("array 24", 1)] * 3
    assert say(source.problems[0]).startswith("line 5")


def test_quality_marks_mean_what_the_format_says(write):
    data = loggers.mlit(*readings(3)).decode("cp932") + "2024/01/06,01:00,0,-,2.5, \n"
    stored, inflow = read_sensors(write(data.encode("cp932")))
    assert (stored.raw[-1], np.isnan(stored.values[-1]), inflow.values[-1]) == (0, True, 2.5)
    [level] = read_sensors(write(HIDROWEB))
    assert (len(level), level.values[-1], level.observations[0].text) == (29, 128, "duvidoso")


def test_gnss_positions(write):
    east, north, up = read_sensors(write(DEGREES))
    # A thousandth of a second of latitude is 30.7 mm at the equator.
    assert (np.diff(north.values)[0], np.diff(east.values)[0]) == pytest.approx((-0.0307, 0), abs=5e-4)
    assert (str(up.times[1]), up.observations[1].text) == ("2024-02-04T00:00:30.000000", "single")
    assert by_name(write(TENV3))["east"].values.tolist() == [5.1, 5.2]
    assert by_name(write(PBO))["east"].values.tolist() == [0.2, 0.25]


def _xle(path):
    logs = ET.fromstring(path.read_text("cp1252")).iter("Log")
    rows = [(f"{log[0].text} {log[1].text}", float(log[3].text), float(log[4].text)) for log in logs]
    return pd.DataFrame(rows, columns=["time", "LEVEL", "TEMPERATURE"])


def _lev(path):
    rows = re.findall(r"^(\d{4}/\S+ \S+) +(\S+) +(\S+)", path.read_text("cp1252"), re.M)
    return pd.DataFrame(rows, columns=["time", "LEVEL", "TEMPERATURE"])


def _html(path):
    rows = re.findall(r'"dateTime">(.*?)</td><td>(.*?)</td><td>(.*?)</td><td>(.*?)<', path.read_text("utf-8"))
    return pd.DataFrame(rows, columns=["time", "Pressure (kPa)", "Temperature (°C)", "Depth (m)"])


def _arrays(path):
    rows = [row for row in csv.reader(path.read_text().splitlines()) if row[0] == "30" and len(row) == 10]
    minutes = [(int(day) - 1) * 1440 + int(clock) // 100 * 60 + int(clock) % 100 for _, _, day, clock, *_ in rows]
    times = pd.to_datetime([row[1] for row in rows]) + pd.to_timedelta(minutes, "min")
    return pd.DataFrame({"time": times, **{f"Array 30 column {at + 1}": [row[at] for row in rows] for at in (4, 5, 7)}})


def _rst(path):
    frame = pd.read_csv(path, skiprows=27, header=None)
    return frame[[0, 3, 12, 16, 26]].set_axis(["time", "Therm 1", "Therm 10", "Therm 1 (Ohms)", "LOGGER TEMP"], axis=1)


def _ags(path):
    frame = pd.read_csv(io.StringIO(path.read_text().split('"GROUP","MOND"\n')[1].split("\n\n")[0]))
    own = frame[(frame.LOCA_ID == "BH02") & (frame.MOND_TYPE == "WDEP")]
    return own[["MOND_DTIM", "MOND_RDNG"]].set_axis(["time", "BH02 P1 7.00 WDEP"], axis=1)


def _tob1(path):
    """Against the text file that the maker's program made of it."""
    frame = pd.read_csv(path.with_name("TOA5_TOB1_full10_2026_02_19_0946.dat"), skiprows=[0, 2, 3], na_values="NAN")
    own = ["temp_Max(1)", "temp(1)", "temp(2)", "temp(3)", "temp(4)", "temp(5)", "toggle", "temp(8)", "rand"]
    return frame.rename(columns={"TIMESTAMP": "time"})[["time", *own]]


def _strings(path):
    frame = pd.read_csv(path, sep=";").dropna(subset="Date UTC").dropna(axis=1, how="all")
    times = pd.to_datetime(frame.pop("Date UTC"), format="%d.%m.%Y %H:%M")
    return pd.concat([times.rename("time"), frame.filter(like="[")], axis=1)


def _dome(path):
    frame = pd.read_csv(path, dtype={"aaaammgg": str})
    return frame.rename(columns={"aaaammgg": "time"}).drop(columns="settimanay")


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("native/2XXXXXX_solinst_levelogger_edge.xle", _xle),
        ("native/F2_20160223.lev", _lev),
        ("native/VuSitu_test.html", _html),
        ("native/ASH_CRK.dat", _arrays),
        ("native/rst_dt2055.csv", _rst),
        ("native/monitoring.ags", _ags),
        ("native/TOB1_full10.dat", _tob1),
        ("native/in_place_inclinometers.csv", _strings),
        ("crack/brunelleschi_dome.csv", _dome),
    ],
)
def test_real_files_against_a_plain_reading(real_data, name, reference):
    found, expected = by_name(real_data / name), reference(real_data / name)
    expected = expected.set_index(pd.to_datetime(expected.pop("time"), format="mixed")).sort_index(kind="stable")
    for heading, column in expected.items():
        column, valued = column.astype(float).dropna(), ~np.isnan(found[heading].values)
        same(found[heading].times[valued], column.index)
        assert found[heading].values[valued] == pytest.approx(column.to_numpy(), rel=1e-6), heading

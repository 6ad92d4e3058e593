import numpy as np
import pandas as pd
import pint
import pytest

from damqc_desktop import DamQCError, rate_cracks, read_sensors
from damqc_desktop.ingest.readers.headings import unit_in
from damqc_desktop.model.units import conversion
from damqc_desktop.project import edits
from tests.helpers import add, damqc, history, key, rerun, same, table


@pytest.mark.parametrize(
    ("ours", "to", "pints", "pints_to"),
    [
        ("µm", "IN", "micrometer", "inch"),
        ("Deg F", "℃", "degF", "degC"),
        ("ft H₂O", "KPA", "ftH2O", "kPa"),
        ("inHg", "mBars", "inHg", "mbar"),
        ("psi", "kg/cm2", "psi", "kgf/cm**2"),
        ("gpm", "m³/s", "gallon/minute", "m**3/s"),
        ("cfs", "l/min", "ft**3/s", "l/min"),
        ("mmperhr", "m yr-1", "mm/hour", "m/year"),
        ("arcsec", "mrad", "arcsecond", "mrad"),
    ],
)
def test_conversions_agree_with_pints_own_list(ours, to, pints, pints_to):
    values = np.array([0, 1.5, -40])
    expected = pint.get_application_registry().Quantity(values, pints).m_as(pints_to)
    assert conversion(ours, to)(values) == pytest.approx(expected, rel=1e-6)


def test_what_cannot_be_converted_is_not():
    assert [conversion(*pair) for pair in (("m", "kPa"), ("Hz", "digits"), ("div", "mm"), ("", "mm"))] == [None] * 4


@pytest.mark.parametrize(
    ("heading", "unit"),
    [("Stand (cm t.o.v. NAP)", "cm"), ("mid_cm_E2", "cm"), ("Block C", ""), ("Rain 1 hour", ""), ("位移/mm", "mm")],
)
def test_units_in_headings(heading, unit):
    assert unit_in(heading) == unit


def test_a_unit_that_changes_within_a_file(write):
    [crack] = read_sensors(write("Date,Crack (mm)\n2024-01-01,1.0 mm\n2024-01-02,0.12 cm\n2024-01-03,1.3\n"))
    assert (crack.values.tolist(), crack.raw.tolist()) == ([1, 1.2, 1.3], [1, 0.12, 1.3])
    text = "id,time,value,unit\nA,2024-01-01,12.5,mm\nA,2024-01-01,50,°F\nA,2024-01-02,0.0125,m\nA,2024-01-02,10,°C\n"
    assert [(each.name, each.values.tolist()) for each in read_sensors(write(text))] == [
        ("A", [12.5, 12.5]),
        ("A (°F)", [50, 50]),
    ]


def test_a_crack_in_an_unknown_unit_is_not_rated_until_it_has_one(path, write):
    file = write(table(100, **{"Crack (div)": 200.0 + np.arange(100) % 3}))
    assert rate_cracks(read_sensors(file))[0].trend == "Not rated"
    project, _ = add(path, file, run=True)
    crack = key(project, "Crack (div)")
    assert (project.rating(crack).trend, project.events(crack)) == ("Not rated", [])
    edits.edit_sensors(project, [crack], unit="µm")
    assert rerun(project).rating(crack).trend == "Normal Sustained"


@pytest.mark.parametrize(
    ("headings", "encoding"),
    [
        (["T (°C)", "Riss (µm)"], "cp1252"),
        (["水位", "変位"], "cp932"),
        (["Уровень", "Осадка"], "cp1251"),
        (["수위", "균열폭"], "cp949"),
    ],
)
def test_encodings(write, headings, encoding):
    rows = table(200, **dict.fromkeys(headings, 1.5))
    assert [each.name for each in read_sensors(write(rows.to_csv(index=False).encode(encoding)))] == headings


def test_a_chosen_encoding_holds_for_the_next_file(path, write):
    project, _ = add(path, write("time,Ørsta\n2024-01-01,1\n".encode("cp850")), encoding="cp850")
    project, _ = add(project, write("time,Ørsta\n2024-02-01,2\n".encode("cp850"), "next.csv"))
    assert len(history(project, "Ørsta").sensor) == 2


def a_year_in(zone):
    instants = pd.date_range("2024-01-01", "2025-01-01", freq="30min", tz="UTC", inclusive="left")
    return instants, pd.DataFrame(
        {"time": instants.tz_convert(zone).tz_localize(None), "P": np.arange(len(instants)) / 4}
    )


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Madrid", "Australia/Sydney"])
@pytest.mark.parametrize("newest_first", [False, True])
def test_a_named_zone_puts_a_year_of_clock_changes_in_order(write, zone, newest_first):
    instants, rows = a_year_in(zone)
    [sensor] = read_sensors(write(rows[:: -1 if newest_first else 1]), zone=zone)
    same(sensor.times - np.timedelta64(sensor.utc_offset, "m"), instants.tz_localize(None))
    same(sensor.values, rows.P)


def test_the_projects_clock_is_the_same_whichever_month_comes_first(path, write):
    instants, rows = a_year_in("America/New_York")
    for part in (rows[9000:], rows[:9100]):
        assert damqc("import", path, write(part), "--zone", "america/new_york") == 0
    project, _ = add(path, write(rows[:10]), utc_offset="-05:00")
    same(history(project, "P").sensor.times, instants.tz_localize(None) - pd.Timedelta(hours=5))


def test_a_repeated_hour_is_named_and_a_skipped_one_is_a_question(path, write, capsys):
    assert damqc("import", path, write(a_year_in("America/New_York")[1])) == 0
    told = capsys.readouterr().out
    assert "0 conflicting" in told and "2024-11-03 01:00 comes twice" in told and "--zone" in told
    steady = write(table(48, "2024-03-10", "h"))
    with pytest.raises(DamQCError, match="--zone -05:00"):
        read_sensors(steady, zone="America/New_York")
    assert damqc("import", path, steady, "--utc-offset", "-05:00") == 0


def test_a_column_of_zones_and_two_digit_years(write):
    [sensor] = read_sensors(write("time,tz,P\n2024-10-27 02:30,CEST,1\n2024-10-27 02:00,CET,2\n"))
    assert (np.diff(sensor.times)[0], sensor.values.tolist()) == (np.timedelta64(30, "m"), [1, 2])
    assert str(read_sensors(write("Date,P\n15/01/65,1\n15/02/65,2\n"))[0].times[0]).startswith("1965-01-15")

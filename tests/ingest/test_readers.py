import datetime as dt
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from damqc_desktop import DamQCError, read_sensors
from damqc_desktop.ingest.readers import files, opening, workbook
from damqc_desktop.model.messages import say
from tests.helpers import same

reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=250)


def read(path, **choices):
    return {
        each.name: ([str(time).removesuffix(".000000") for time in each.times], each.values.tolist())
        for each in read_sensors(path, **choices)
    }


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2025-03-30 02:30", "2025-03-30T02:30:00"),
        ("2024-04-11 12:25:59.487929+00:00", "2024-04-11T12:25:59.487929"),
        ("2024-04-11T12:25:59Z", "2024-04-11T12:25:59"),
        ("2024-04-11 24:00", "2024-04-12T00:00:00"),
        ("2024-4-5 7:05", "2024-04-05T07:05:00"),
        ("13.04.2024 08.30", "2024-04-13T08:30:00"),
        ("4/13/2024 12:05:00 AM", "2024-04-13T00:05:00"),
        ("4/13/2024 1:05 pm", "2024-04-13T13:05:00"),
        ("22 June 2023 16:59:35", "2023-06-22T16:59:35"),
        ("Mar 5, 2024", "2024-03-05T00:00:00"),
        ("05-Mär-24", "2024-03-05T00:00:00"),
        ("Tue Mar  5 12:00:00 2024", "2024-03-05T12:00:00"),
        ("2024年3月5日 14时30分", "2024-03-05T14:30:00"),
        ("2024년 3월 5일 오후 2:30", "2024-03-05T14:30:00"),
        ("2024. 3. 5.", "2024-03-05T00:00:00"),
        ("20240305", "2024-03-05T00:00:00"),
        ("20240305T143000", "2024-03-05T14:30:00"),
        ("2024-03", "2024-03-01T00:00:00"),
        ("45356.604166667", "2024-03-05T14:30:00"),
        ("60374.5", "2024-03-05T12:00:00"),
        ("1709649000", "2024-03-05T14:30:00"),
    ],
)
def test_spellings_of_a_time(write, written, meant):
    assert read(write(f"t;x\n{written};20,66\n")) == {"x": ([meant], [20.66])}


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,x\n2024-03-05,14:30,1.5\n2024-03-05,15:30,2\n",
        "Time,Date,x\n14:30,2024-03-05,1.5\n15:30,2024-03-05,2\n",
        "Date,Time,x\n2024-03-05,14:30,1.5\n,15:30,2\n",
        "Year,Month,Day,Hour,Minute,x\n2024,3,5,14,30,1.5\n2024,3,5,15,30,2\n",
        "Year,DOY,HHMM,x\n2024,65,1430,1.5\n2024,65,1530,2\n",
        "time,x\n2024-03-05 15:30,2\n2024-03-05 14:30,1.5\n",
        "time,x\n2024-03-05 14:30+01:00,1.5\n2024-03-05 16:30+02:00,2\n",
        "Dam A\nExported,2024-04-01\n\ntime,x\n,mm\n\n2024-03-05 14:30,1.5\n# serviced\n2024-03-05 15:30,2\n\nEnd\n",
        'Record,time,"x",Status\r1,"2024-03-05 14:30","1,5",0\r2,"2024-03-05 15:30",2,0\r',
        "time,x\n2024-03-05 14:30,1.5\ntime,x\n2024-03-05 15:30,2\n",
        "sensor,time,value,unit\nx,2024-03-05 14:30,1.5,mm\nX ,2024-03-05 15:30,2,mm\n",
        "Date,Time,x\n2024-03-05,14.30,1.5\n2024-03-05,15.30,>2\n",
        "Date and Time,Note\n2024-03-05 14:00,Start\n\nDate and Time,Seconds,x\n2024-03-05 "
        "14:30,0,1.5\n2024-03-05 15:30,3600,2\n",
        "time   x\n2024-03-05 14:30   1.5\n2024-03-05 15:30   2\n",
        "Date (dd/mm/yyyy);x\n05/03/2024 14:30;1,5 mm\n05/03/2024 15:30;2 mm\n",
    ],
)
def test_layouts(write, text):
    assert read(write(text)) == {"x": (["2024-03-05T14:30:00", "2024-03-05T15:30:00"], [1.5, 2])}


def test_day_and_month_are_never_guessed(write):
    path = write("t,x\n03/04/2024,1\n04/04/2024,2\n05/04/2024,3\n")
    with pytest.raises(DamQCError, match=r"data.csv.*03/04/2024.*--date-order"):
        read_sensors(path)
    assert read(path, date_order="mdy")["x"][0][0] == "2024-03-04T00:00:00"
    with pytest.raises(DamQCError, match="Mend the file"):
        read_sensors(write("t,x\n13/04/2024,1\n04/14/2024,2\n"))


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%y.%m.%d %H:%M", "%d.%m.%y %H:%M"])
def test_a_loggers_spacing_settles_the_order(write, spelling):
    times = pd.date_range("2011-04-03", periods=60, freq="h")
    same(read_sensors(write(pd.DataFrame({"t": times.strftime(spelling), "x": 1.5})))[0].times, times)


@pytest.mark.parametrize("last", ["2024-01-09,12.", "2024-01-09,12.3", "2024-01-09,1", "2024-01-0", '"2024-01-09'])
def test_a_line_cut_short_is_reported_and_not_read(write, last):
    source = files.read_source(
        write("t,x\n" + "".join(f"2024-01-0{day},12.3{day}\n" for day in range(1, 9)) + last), {}
    )
    assert (len(source.sensors[0]), source.unreadable) == (8, 1)
    assert "line 10" in say(source.problems[0])


def test_no_row_is_dropped_silently(write):
    source = files.read_source(
        write(
            "t,x\n2024-02-30,9\n2024-01-01,1\nyesterday,2\n2024-01-03,oops\n2024-01-04,4,5\n2024-01-05,5\n2024-01-06,6\n"
        ),
        {},
    )
    assert sorted(say(problem)[:6] for problem in source.problems) == ["line 2", "line 4", "line 5", "line 6"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\nx,y\n", "no rows with a time"),
        ("a,b\n1,2\n3,4\n", "no column holds dates"),
        ("time,x\n0,1\n60,2\n", "--time-numbers"),
        ('t,x\n2024-01-01,"1,234"\n', "--decimal"),
        ("t,x\n2024-01-01,20,66\n2024-01-02,20,67\n", "decimal commas"),
        ("t,x\n2024-01-01,1\nt,y\n2024-01-02,2\n", "second table"),
        ('t,x,c\n2024-01-01,1,"a\n2024-01-02,2,b\n2024-01-03,3,c"\n', "quotation mark"),
        (b"PK\x03\x04 not really", "not a workbook"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(write, text, cause):
    with pytest.raises(DamQCError, match=f"data.csv: .*{cause}"):
        read_sensors(write(text))


def test_dates_that_excel_half_swapped_are_mended_and_a_stray_year_is_named(write):
    days = read(write("t,x\n2024-03-01,1\n2024-10-01,2\n17/01/2024,3\n24/01/2024,4\n2024-07-02,5\n"))["x"][0]
    assert [day[5:10] for day in days] == ["01-03", "01-10", "01-17", "01-24", "02-07"]
    assert "line 3" in say(files.read_source(write("t,x\n2024-01-01,1\n2042-01-08,2\n2024-01-15,3\n"), {}).notices[0])


def test_a_mostly_dry_piezometer_and_a_logger_with_no_headings(write):
    rows = "".join(f"2024-01-{day:02},1.5,{'dry' if day < 26 else day}\n" for day in range(1, 31))
    assert read(write("t,A,B\n" + rows))["B"][1][-1] == 30
    assert read(write("A1,2023,32,600,8500.4\nA1,2023,32,1200,8500.5\n"))["A1"][0][0] == "2023-02-01T06:00:00"


def test_names_stay_as_written(write):
    assert list(read(write("t,NA,007\n2024-01-01,1,2\n2024-01-02,1,2\n"))) == ["NA", "007"]
    assert list(read(write("t,id,value\n2024-01-01,NA,2\n2024-01-01,007,2\n2024-01-02,NA,2\n2024-01-02,007,3\n"))) == [
        "NA",
        "007",
    ]
    text = "site,crack,time,width\nA,1,2024-01-01,0.1\nB,1,2024-01-01,0.2\nB,2,2024-01-01,0.3\n"
    assert list(read(write(text))) == ["A / 1", "B / 1", "2"]


def test_missing_value_codes_keep_their_raw_value(write):
    path = write("t,x\n2024-01-01,10\n2024-01-02,-9999\n2024-01-03,12\n")
    found = read_sensors(path)[0]
    assert (np.nanmean(found.values), found.raw[1]) == (11, -9999)
    same(read_sensors(path, missing="12")[0].values, [10, -9999, np.nan])


def test_a_workbook_with_titles_stacked_headings_and_tables_side_by_side(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Nothing here")
        sheet = book.add_worksheet("Block 4")
        rows = [
            ["Survey"],
            [],
            ["Date", "P1", "", "P2", "", "", "Date", "Level"],
            ["", "x", "y", "x", "y"],
            ["", "mm", "mm", "mm", "mm", "", "", "m"],
        ]
        rows += [[dt.date(2024, 1, day), day, 2.5, 3.5, "4,5", "", dt.date(2024, 2, day), 410.5] for day in (1, 2, 3)]
        for number, row in enumerate([*rows, ["Mean", 2]], 2):
            sheet.write_row(number, 1, row)
    source = files.read_source(tmp_path / "b.xlsx", {})
    assert [(each.name, each.unit, each.values[-1], str(each.times[0])[:7]) for each in source.sensors] == [
        ("P1 / x", "mm", 3, "2024-01"),
        ("P1 / y", "mm", 2.5, "2024-01"),
        ("P2 / x", "mm", 3.5, "2024-01"),
        ("P2 / y", "mm", 4.5, "2024-01"),
        ("Level", "m", 410.5, "2024-02"),
    ]
    assert say(source.problems[0]).startswith("sheet Block 4, row 11")


@pytest.mark.parametrize("name", ["levels.xls", "levels.ods"])
def test_older_and_open_workbooks(request, name):
    assert read(request.path.parents[1] / "data" / name) == {
        "Level (m)": (["2024-03-05T14:30:00", "2024-03-06T14:30:00"], [1.5, 2.25])
    }


def test_size_limits_are_checked_before_reading(tmp_path, write, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    with pytest.raises(DamQCError, match="stray cells"):
        read_sensors(tmp_path / "stray.xlsx")
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 20_000)
    monkeypatch.setattr(workbook, "MOST_UNPACKED", 10_000)
    with pytest.raises(DamQCError, match="unpacks to more"):
        read_sensors(tmp_path / "big.xlsx")
    monkeypatch.setattr(opening, "LARGEST_FILE", 10)
    with pytest.raises(DamQCError, match="larger than"):
        read_sensors(write("t,x\n2024-01-01,1\n"))


@reusing_files
@given(
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    quoted=st.booleans(),
    newest_first=st.booleans(),
    units=st.booleans(),
    long=st.booleans(),
    spelling=st.sampled_from(
        ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M", "%Y/%m/%d~%H:%M", "%Y%m%d%H%M"]
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    preamble=st.lists(st.sampled_from(["", "# logger 12", "Monthly download", "Site~North"]), max_size=3),
    width=st.integers(1, 4),
    seed=st.integers(0, 999),
)
def test_random_layouts_read_back_exactly(
    write, separator, comma, quoted, newest_first, units, long, spelling, encoding, ending, preamble, width, seed
):
    random = np.random.default_rng(seed)
    times = pd.date_range("2023-05-11", periods=random.integers(20, 60), freq="7h")
    values = random.normal(0, 10.0 ** random.integers(-2, 6), (len(times), width))
    names = [f"Größe{index}" for index in range(width)]
    numbers = [[repr(value).replace(".", "," if comma else ".") for value in row] for row in values.tolist()]
    stamps, clock = [time.strftime(spelling).split("~") for time in times], ["Date", "Time"][: 1 + ("~" in spelling)]
    rows = [[*stamp, *row] for stamp, row in zip(stamps, numbers, strict=True)]
    head = [[*clock, *names], *[[""] * len(clock) + ["mm"] * width] * units]
    if long:
        rows = [
            [name, *stamp, cell]
            for stamp, row in zip(stamps, numbers, strict=True)
            for name, cell in zip(names, row, strict=True)
        ]
        head = [["Sensor", *clock, "Value"]]
    cells = [*(line.split("~") for line in preamble), *head, *rows[:: -1 if newest_first else 1]]
    lines = (
        separator.join(f'"{cell}"' if quoted or separator in cell else cell for cell in row) + ending for row in cells
    )
    sensors = sorted(read_sensors(write("".join(lines).encode(encoding))), key=lambda each: each.name)
    assert [each.name for each in sensors] == names
    for each, expected in zip(sensors, values.T, strict=True):
        same(each.times, times)
        same(each.values, expected)


SEEDS = [
    b'"TOA5","a","b","1"\n"TIMESTAMP","x","y"\n"TS","mm","mm"\n' + b'"2024-01-01 10:00:00",1.5,"NAN"\n' * 4,
    b"site;crack;Date;Time;width\nA;1;13.01.2024;10:00;0,1\nA;2;13.01.2024;11:00;0,2\nB;1;14.01.2024;24:00;0,3\n",
    b"# mjd\n55561.5  20.5\n55562.5  21.9\n55563.5  1e3\n",
    b"year,month,day,hour,x\n2024,1,2,3,4\n2024,1,3,3,5\n",
]
JUNK = st.one_of(
    st.binary(max_size=4),
    st.sampled_from(
        [b'"', b"\n", b",", b";", b" ", b"\t", b"9" * 30, b"-", b":", b"e999", b"+01:00", b"\r", "年".encode()]
    ),
)


@settings(reusing_files, max_examples=1200)
@given(st.sampled_from(SEEDS), st.lists(st.tuples(st.integers(0, 160), st.integers(0, 14), JUNK), max_size=5))
def test_a_damaged_file_gives_a_result_or_a_clear_error(write, data, damage):
    for at, length, junk in damage:
        data = data[:at] + junk + data[at + length :]
    try:
        sensors = read_sensors(write(data))
    except DamQCError as error:
        assert "data.csv" in str(error)
    else:
        assert sensors
        assert all(len(each) and (np.diff(each.times) >= np.timedelta64(0, "s")).all() for each in sensors)


def test_makers_files(real_data):
    for name, expected in json.loads((real_data / "formats/expected.json").read_text("utf-8"))["files"].items():
        column = expected["column"].removesuffix(" (column D)")
        found = next(each for each in read_sensors(real_data / "formats" / name) if each.channel == column)
        known = found.values[~np.isnan(found.values)]
        ends = [np.datetime64(expected[key].removesuffix("+01:00")) for key in ("first_timestamp", "last_timestamp")]
        assert (len(found), len(known), list(found.times[[0, -1]])) == (
            expected["rows"],
            expected["non_missing"],
            ends,
        ), name
        assert [known[0], known[-1], known.min(), known.max()] == pytest.approx(
            [expected[f"{key}_value"] for key in ("first", "last", "min", "max")]
        ), name


@pytest.mark.parametrize(
    ("name", "sensors", "readings"),
    [
        ("gnss/34A2.tenv3", 3, 148),
        ("gnss/P156_pbo.pos", 3, 3196),
        ("gnss/rtklib_kinematic.pos", 3, 4521),
        ("gnss/DOBS.mom", 1, 5559),
        ("dam/icold2022_themeA_arch_dam.xlsx", 10, 662),
        ("dam/piezometer_diggs_PZ-B-06-23.csv", 3, 9437),
        ("crack/reservoir_landslide_zh.xlsx", 4, 1912),
        ("labelled/logan_MainStreet2019.csv", 12, 25_881),
    ],
)
def test_other_real_files(real_data, name, sensors, readings):
    found = read_sensors(real_data / name)
    assert (len(found), len(found[0])) == (sensors, readings)


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("Crack temperature", "temperature"),
        ("AirTemp_Avg", "temperature"),
        ("TEMP2", "temperature"),
        ("Température", "temperature"),
        ("RH", "humidity"),
        ("Rain level (mm)", "rain"),
        ("BattV", "voltage"),
        ("Temperature corrected width", "crack"),
        ("Temp. compensated (mm)", "other"),
        ("RH abutment pendulum", "displacement"),
        ("RH wall (mm)", "other"),
        ("Temporary settlement plate", "displacement"),
        ("Batter inclinometer", "tilt"),
        ("Rainbow Dam piezometer", "piezometer"),
        ("Seepage after rain (l/s)", "seepage"),
    ],
)
def test_an_instrument_on_the_structure_is_not_taken_for_the_weather(write, heading, kind):
    assert read_sensors(write(f"time,{heading}\n2024-01-01,1\n2024-01-02,2\n2024-01-03,4\n"))[0].kind == kind

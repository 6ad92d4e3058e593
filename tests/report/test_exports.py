"""The command and what it writes."""

import errno
import os
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pypdf
import pytest
from python_calamine import CalamineWorkbook

from damqc_desktop import DamQCError, read_sensors
from damqc_desktop.cli import COMMANDS
from damqc_desktop.model.errors import Cancelled
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit
from damqc_desktop.project import edits
from damqc_desktop.report import workbook
from damqc_desktop.report.export import export
from damqc_desktop.report.options import ExportOptions
from damqc_desktop.review.decisions import decide, decide_readings
from damqc_desktop.review.overview import overview
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, exported, history, key, pdf_text, rerun, same, spiky, table
from tests.simulated import noise


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def project(tmp_path, write):
    return add(tmp_path / "p.damqc", write(spiky()), run=True)[0]


def test_check_writes_the_documented_files_and_nothing_else(write, out, tmp_path):
    assert damqc("check", write(spiky()), "--out", out) == 0
    assert set(contents(out)) == {"readings.csv", "events.csv", "sensors.csv", "audit.csv", "report.pdf"}
    assert not list(tmp_path.rglob("*.damqc"))
    for name, columns in {
        "readings": "sensor time raw flag reason decision cleaned denoised expected",
        "events": "id incident state first_seen sensor kind start end size score reason decision "
        "failure_time failure_earliest failure_latest",
        "sensors": "sensor unit readings first last completeness pattern method open_events",
    }.items():
        assert list(pd.read_csv(out / f"{name}.csv"))[: len(columns.split())] == columns.split()
    readings = pd.read_csv(out / "readings.csv")
    assert (
        readings.index[readings.cleaned.isna()].tolist()
        == readings.index[readings.reason.notna()].tolist()
        == [50, 120]
    )


def test_the_demo_without_a_display_says_where_it_wrote(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert damqc("demo") == 0
    assert str(tmp_path / "damqc-demo") in capsys.readouterr().out
    assert "Simulated dam" in pdf_text(tmp_path / "damqc-demo")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("check nowhere.csv --out o", "nowhere.csv"),
        ("check data.csv", "--out"),
        ("check data.csv --out o --method x", "one of auto"),
        ("check data.csv --out o --level x", "no sensor called 'x'"),
        ("check data.csv --out o --end never", "not a date"),
        ("check data.csv --out data.csv", "cannot be written"),
        ("check data.csv --out o --logo data.csv", "logo"),
        ("run nowhere.damqc", "cannot be opened"),
        ("import new.csv data.csv", "ends in .damqc"),
        ("chekc", "neither a file nor a command"),
    ],
)
def test_bad_input_exits_2_with_one_message(write, tmp_path, monkeypatch, capsys, words, cause):
    write(table())
    monkeypatch.chdir(tmp_path)
    assert damqc(*words.split()) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message


def test_the_library_and_the_command_need_no_qt_and_ignore_zone_and_locale(write, out):
    file = write(table(60, "2025-03-29 12:30", "h", LEVEL=noise(60) + 50 * (np.arange(60) == 14)))
    code = "import sys; from damqc_desktop.cli import main; main(sys.argv[1:]); assert 'PySide6' not in sys.modules"
    elsewhere = os.environ | {"TZ": "Europe/Madrid", "LC_ALL": "de_DE.UTF-8"}
    subprocess.run([sys.executable, "-c", code, "check", file, "--out", out], env=elsewhere, check=True)
    assert pd.read_csv(out / "events.csv").start.tolist() == ["2025-03-30T02:30:00"]
    assert "2025-03-30 02:30" in pdf_text(out)


def test_a_kept_failure_shows_both_and_only_the_last_settings_are_current(project, out):
    decide(project, Review(project).by_sensor[next(iter(project.sensors))][:1], Verdict.VALID)
    assert (
        damqc("run", project.path, "--sensitivity", "0.77") == damqc("run", project.path, "--sensitivity", "1.23") == 0
    )
    assert damqc("export", project.path, "--out", out) == 0
    kept = pd.read_csv(out / "readings.csv").iloc[50]
    assert (kept.flag, kept.decision, kept.cleaned) == (4, "kept", kept.raw)
    assert "Sensitivity: 1.23." in pdf_text(out)
    assert "0.77" not in pdf_text(out)


def test_csv_workbook_and_pdf_agree(demo, out):
    export(demo, out, ExportOptions(start="2024-10", end="2024-12", workbook=True), Job())
    readings, events, sensors = (pd.read_csv(out / f"{name}.csv") for name in ("readings", "events", "sensors"))
    text, book = pdf_text(out), CalamineWorkbook.from_path(out / "report.xlsx")
    flags = readings.flag.value_counts()
    assert (readings.time.min(), readings.time.max()) == ("2024-10-01T00:00:00", "2024-12-31T21:00:00")
    assert f"Of {len(readings):,} readings from " in text and f"{flags[4]} failed, {flags[3]} is suspect" in text
    assert f"DRAFT: {events.open.sum()} events open" in text
    assert (sensors.readings.sum(), sensors.open_events.sum()) == (len(readings), events.open.sum())
    assert all(event.start[:10] in text and event.reason in text for event in events.itertuples())
    rows = book.get_sheet_by_name("Readings", load_merged_cells=False).to_python()
    assert (len(rows) - 1, pd.Timestamp(rows[-1][1]), rows[-1][2]) == (
        len(readings),
        pd.Timestamp(readings.time.iloc[-1]),
        readings.raw.iloc[-1],
    )
    reader = pypdf.PdfReader(out / "report.pdf")
    assert "Cracks" in [entry.title for entry in reader.outline if not isinstance(entry, list)]
    assert sum(bool(page.images) for page in reader.pages) <= 1  # the drawing under the plan


def test_the_draft_mark_goes_and_an_exclusion_that_hides_a_crossing_is_shown(project, out):
    edits.set_limits(project, {key(project): [Limit(action_high=20)]})
    decide(project := rerun(project), Review(project).items(), Verdict.BAD, "Loose cable")
    export(rerun(project), out, ExportOptions(paper="Letter"), Job())
    assert "DRAFT" not in pdf_text(out)
    assert "Loose cable YES" in pdf_text(out)
    assert pypdf.PdfReader(out / "report.pdf").pages[0].mediabox.width == 612


def test_the_report_draws_the_modes_where_ovmd_ran(write, out):
    assert damqc("check", write(spiky()), "--out", out, "--method", "ovmd-kde") == 0
    assert all(part in pdf_text(out) for part in ("IMF 1", "Density of the noise"))


def test_users_text_stays_text(tmp_path, write, out):
    names = ["=1+1", "<b>x</b>", "../x", "位移", "균열", "Größe é", 'a,"b"', "-5"]
    project, _ = add(tmp_path / "p.damqc", write(table(**dict.fromkeys(names, spiky(size=-40).LEVEL))), run=True)
    decide(project, Review(project).by_sensor[next(iter(project.sensors))], Verdict.BAD, "=SUM(A1) <i>y</i>")
    export(project.reloaded(), out, ExportOptions(workbook=True, wide=True), Job())
    events = pd.read_csv(out / "events.csv")
    assert (events.sensor[0], events.comment[0], events["size"][0] < 0) == ("'=1+1", "'=SUM(A1) <i>y</i>", True)
    assert all(name in pdf_text(out) for name in [*names, "<i>y</i>"])
    with zipfile.ZipFile(out / "report.xlsx") as book:
        sheets = b"".join(book.read(name) for name in book.namelist() if "worksheets/sheet" in name)
    assert (b"<f>" in sheets, b"=1+1" in sheets, b'state="frozen"' in sheets) == (False, True, True)
    for file in ("readings.csv", "cleaned.csv"):
        assert [each.name for each in read_sensors(out / file)] == names


@pytest.mark.parametrize("style", [[], ["--csv-separator", "semicolon", "--csv-decimal", "comma"]])
def test_our_own_export_imports_again_to_the_same_readings(write, out, style):
    values = noise(200) * 10.0 ** np.random.default_rng(1).integers(-9, 9, 200)
    values[[3, 4]] = np.nan, -9999
    file = write(table(step="1500ms", **{"A (mm)": values, "007": noise(200) + 4e6}))
    assert damqc("check", file, "--out", out, "--no-pdf", *style) == 0
    for before, after in zip(read_sensors(file), read_sensors(out / "readings.csv"), strict=True):
        assert (before.name, before.unit) == (after.name, after.unit)
        same(before.times, after.times)
        same(before.raw, after.raw)


def test_a_full_sheet_continues_on_the_next(project, out, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 81)
    export(project, out, ExportOptions(workbook=True, pdf=False), Job())
    book = CalamineWorkbook.from_path(out / "report.xlsx")
    assert [
        len(book.get_sheet_by_name(name, load_merged_cells=False).to_python())
        for name in book.sheet_names
        if "Readings" in name
    ] == [
        81,
        81,
        41,
    ]


def test_a_cancelled_export_keeps_the_previous_one(project, out):
    export(project, out, ExportOptions(), Job())
    before = contents(out)
    job = Job(lambda fraction, text: job.cancel())
    with pytest.raises(Cancelled):
        export(project, out, ExportOptions(start="2024-02", workbook=True), job)
    assert contents(out) == before


@pytest.mark.parametrize(("code", "cause"), [(errno.EACCES, "open in another program"), (errno.ENOSPC, "disk is full")])
def test_a_file_that_cannot_be_replaced_leaves_all_as_they_were(project, out, monkeypatch, code, cause):
    export(project, out, ExportOptions(), Job())
    before, replace = contents(out), os.replace

    def failing(source, target):
        if source == out / "report.pdf":
            raise OSError(code, "no")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(DamQCError, match=f"report.pdf.*{cause}"):
        export(project, out, ExportOptions(start="2024-02"), Job())
    assert contents(out) == before


def test_an_export_never_overwrites_an_input(write, tmp_path, capsys):
    file = write(spiky(), "readings.csv")
    before = file.read_bytes()
    assert damqc("check", file, "--out", tmp_path) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert file.read_bytes() == before


def test_every_option_in_the_manual_exists(request, capsys):
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            damqc(command, "--help")
    offered = set(re.findall(r"--[a-z][a-z-]+", capsys.readouterr().out)) | {"--version"}
    pages = [each for each in (request.config.rootpath / "docs").glob("*.md") if each.stem != "benchmarks"]
    assert {option for page in pages for option in re.findall(r"--[a-z][a-z-]+", page.read_text("utf-8"))} <= offered


def test_a_sensor_that_reads_only_the_impossible_is_called_faulty(write, out, capsys):
    readings = table(**{"Temperature (°C)": noise(200) - 180, "LEVEL": noise(200, 1), "Spare": np.zeros(200)})
    assert damqc("check", write(readings), "--out", out) == 0
    said = capsys.readouterr().out
    assert "Faulty: Temperature (°C)." in said
    assert "Not evaluated: Spare." in said
    assert (
        "Temperature (°C): 200 of 200 readings failed." in pypdf.PdfReader(out / "report.pdf").pages[1].extract_text()
    )


def test_a_rejected_crack_reading_over_the_allowable_width_is_shown_as_such(tmp_path, write, out):
    widths = np.linspace(0.1, 0.35, 200).round(2)
    widths[[50, 120]] = 0.0, 0.9
    project, _ = add(tmp_path / "site.damqc", write(table(**{"Crack (cm)": widths / 10})))
    edits.set_settings(project, "project", {"gauge_reads": "width"})
    project = rerun(project)
    crack = history(project, "Crack (cm)")
    assert crack.allowable == pytest.approx(0.04)
    for row in (50, 120):
        decide_readings(Review(project), crack, np.array([row]), reject=True)
    assert damqc("export", project.path, "--out", out) == 0
    text = " ".join(page.extract_text() for page in pypdf.PdfReader(out / "report.pdf").pages)
    assert "1 exclusion would otherwise cross a limit" in text
    assert "Allowable width" in text


def test_a_period_with_no_readings_is_exported_with_its_workbook(project, out):
    assert damqc("export", project.path, "--out", out, "--workbook", "--start", "2030") == 0
    assert (
        CalamineWorkbook.from_path(out / "report.xlsx")
        .get_sheet_by_name("Readings", load_merged_cells=False)
        .to_python()[0][0]
        == "sensor"
    )
    assert "has no readings in this period" in pdf_text(out)


@pytest.mark.parametrize("huge", [[1e308], [1e308, -1e308], [-1.7e308] * 12, [1e100, 3.4e38]])
def test_huge_numbers_on_a_crack_are_no_readings(write, out, huge):
    widths = (0.2 + noise(200, size=0.004)).round(3)
    widths[100 : 100 + len(huge)] = huge
    limits = write("sensor,action high,action rate\nCrack (m),1,1\n", "limits.csv")
    assert damqc("cracks", write(table(**{"Crack (m)": widths})), "--out", out, "--workbook", "--limits", limits) == 0
    assert pd.read_csv(out / "readings.csv").loc[100, ["raw", "flag"]].tolist() == [pytest.approx(huge[0]), 9]
    assert "Cannot tell yet" in pdf_text(out)


def test_a_sensor_that_has_fallen_silent_is_not_complete(path, write, out):
    rows = table(30, "2024-06-01", **{"Alive": noise(30), "Dead (℃)": noise(30, 1)})
    project, _ = add(path, write(rows.iloc[:, :2], "a.csv"), write(rows.iloc[:15, [0, 2]], "b.csv"), run=True)
    exported(project, out)
    seen = overview(Review(project.reloaded()))
    assert pd.read_csv(out / "sensors.csv").completeness.tolist() == pytest.approx([1, 0.5], abs=0.02)
    assert seen.complete[:, 0].tolist() == pytest.approx([50, 100], abs=2)
    assert "°C" in pdf_text(out)


def test_a_long_path_with_korean_letters_and_spaces_serves_for_everything(tmp_path, write):
    folder = tmp_path.joinpath(*["소양강 댐 #1 100% 계측 자료 " + "x" * 20] * 6)
    folder.mkdir(parents=True)
    file = write(spiky()).rename(folder / "측정 값.csv")
    assert len(str(file)) > 260
    assert damqc("import", path := folder / "댐.damqc", file) == damqc("run", path) == 0
    assert damqc("export", path, "--out", folder / "보고서", "--docx", "--workbook") == 0
    assert "측정 값.csv" in pdf_text(folder / "보고서")


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace a file that is open")
def test_a_report_that_another_program_holds_open_leaves_the_old_export_whole(project, out, capsys):
    exported(project, out)
    before = contents(out)
    with (out / "report.pdf").open("rb"):
        assert damqc("export", project.path, "--out", out, "--start", "2024-03") == 2
    assert "report.pdf: it is open in another program" in capsys.readouterr().err and contents(out) == before

"""Figures and their data, as files."""

import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pypdf
import pytest
from PySide6.QtGui import QImage

from tests.helpers import damqc, table
from tests.simulated import paper_case, paper_crack

VALUES = paper_case(0, 600)[0].values.round(3)


def save(user, path):
    user.answer_file_dialog("getSaveFileName", (str(path), ""))
    user.window.command_actions["save-plot"].trigger()
    user.wait()
    return path


def test_the_decomposition_saves_in_every_format_with_its_titles_and_units(user, write, tmp_path):
    user.load(write(table(600, **{"P <1> (mm)": VALUES})))
    user.pick(next(iter(user.project.sensors.values())).name)
    user.press("D")
    drawing = " ".join(ET.parse(save(user, tmp_path / "a.svg")).getroot().itertext())
    page = pypdf.PdfReader(save(user, tmp_path / "a.pdf")).pages[0].extract_text()
    for text in ("P <1>", "Noise (mm)", "IMF 2", "Period (days)", "Denoised"):
        assert text in drawing
        assert text.replace(" ", "") in "".join(page.split())
    picture = QImage(str(save(user, tmp_path / "a.png")))
    assert (picture.width(), picture.dotsPerMeterX()) == (2125, pytest.approx(300 / 0.0254, abs=1))
    data = pd.read_csv(save(user, tmp_path / "a.csv"))
    readings = data[data.series == "Readings"]
    np.testing.assert_allclose(readings.y, VALUES)
    assert readings.time.iloc[0] == "2024-01-01T00:00:00"
    assert data[data["plot"] == "Spectrum of IMF 2"].x.between(2, 1200).all()


def test_a_figure_never_overwrites_a_source(user, write):
    source = write(table(600, LEVEL=VALUES))
    before = source.read_bytes()
    user.load(source)
    user.pick("LEVEL")
    save(user, source)
    assert "never overwritten" in user.dialog.text()
    assert source.read_bytes() == before


def test_the_modes_and_the_residual_add_up_to_each_reading(write, out):
    source = write(table(600, LEVEL=VALUES + 30 * (np.arange(600) > 400)))
    damqc("check", "--modes", source, "--method", "ovmd-kde", "--no-pdf", "--out", out)
    modes, readings = pd.read_csv(out / "modes.csv"), pd.read_csv(out / "readings.csv")
    assert list(modes) == ["sensor", "time", "mode", "value", "kept"]
    np.testing.assert_allclose(modes.groupby("time").value.sum(), readings.raw, atol=1e-9)
    np.testing.assert_allclose(modes[modes.kept].groupby("time").value.sum(), readings.denoised, atol=1e-4)


def test_each_anomaly_has_its_trend_in_the_table_and_the_report(write, out):
    source = write(paper_crack(0))
    damqc("cracks", source, "--out", out)
    anomalies = pd.read_csv(out / "crack_anomalies.csv").set_index("time")
    assert list(anomalies.reset_index())[1:7] == ["site", "crack", "status_1", "status_2", "status_3", "trend"]
    assert anomalies.loc["2023-07-05T10:00:00", "status_1":"trend"].tolist() == ["X", "X", "Ap", "Rapid Escalation"]
    assert "X" not in anomalies.loc["2023-04-18T00:00:00", "status_1":"status_3"].tolist()
    assert "X, X, Ap" in "".join(page.extract_text() for page in pypdf.PdfReader(out / "report.pdf").pages)

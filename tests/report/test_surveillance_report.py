"""The report's templates, in both its forms."""

import zipfile

import docx
import numpy as np
import pandas as pd
import pypdf
import pytest
from PIL import Image

from damqc_desktop.model.events import Verdict
from damqc_desktop.review.decisions import decide
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, exported, pdf_text, spiky, table
from tests.simulated import crack_table, noise


def word_text(folder):
    body = docx.Document(folder / "report.docx").element.body
    lines = ("".join(each.text or " " for each in line.xpath(".//w:t | .//w:br")) for line in body.xpath(".//w:p"))
    return " ".join(" ".join(lines).split())


def both(folder):
    return pdf_text(folder), word_text(folder)


def test_the_embankments_annual_report_is_short_and_leads_with_the_seepage(embankment, out):
    seepage = [item for item in Review(embankment).items() if item.sensor == embankment.find("SP5").id]
    decide(embankment, seepage, Verdict.UNEXPLAINED, "The weir runs cloudy")
    events = exported(embankment.reloaded(), out, "--template", "annual", "--docx")
    # The flood and the earthquake came on top of VW2's rise, and must not make it seem to have stopped.
    assert events.query("sensor == 'VW2' and kind != 'shift'").end.max().startswith("2025-12-31")
    pages = pypdf.PdfReader(out / "report.pdf").pages
    owners_page = " ".join(pages[1].extract_text().split())
    assert len(pages) <= 20 and "What this covers" in owners_page
    assert owners_page.startswith("Summary Increased seepage at chainage 300, speeding up.")
    assert owners_page.count("SP5: speeding up") == 1 and '"The weir runs cloudy"' in owners_page
    for text in both(out):
        assert "2025-01-01 to 2025-12-31" in text and f"DRAFT: {events.open.sum()} events open" in text
        assert all(each.id in text and each.reason in text for each in events.itertuples())
        assert "seed" not in text and "Batt" not in text.split("Appendix A. Events")[1]

    file = docx.Document(out / "report.docx")
    headings = [each.text for each in file.paragraphs if each.style.name == "Heading 1"]
    assert headings == [
        each.title for each in pypdf.PdfReader(out / "report.pdf").outline if not isinstance(each, list)
    ]
    latest = next(each for each in file.tables if each.cell(0, 0).text == "Instrument")
    cleaned = pd.read_csv(out / "readings.csv").dropna(subset="cleaned").groupby("sensor").cleaned.last()
    for row in latest.rows[1:]:
        assert float(row.cells[2].text.split()[0]) == pytest.approx(cleaned[row.cells[0].text], abs=0.006)
    assert sum(each.style.name == "Caption" for each in file.paragraphs) > len(file.tables) > 8


def test_each_client_gets_a_report_with_nothing_of_dams_or_of_the_others(tmp_path, write, out):
    rows = pd.concat(crack_table(2, 200, seed=at).assign(site=name) for at, name in enumerate(("Hall", "Wall/2")))
    project, _ = add(tmp_path / "internal-77.damqc", write(rows), run=True)
    Image.new("RGB", (90, 40), "red").save(logo := tmp_path / "logo.png")
    cover = "--owner", "Hall Trust", "--checked-by", "The checker", "--logo", logo, "--assessment", "The hall is sound"
    assert damqc("assess", project.path, "--site", "Hall", "--reviewer", "A", *cover) == 0
    assert damqc("export", project.path, "--out", out, "--each-site", "--docx") == 0
    assert pypdf.PdfReader(out / "Hall/report.pdf").pages[0].images
    for hall, wall in zip(both(out / "Hall"), both(out / "Wall_2"), strict=True):
        for own in ("Hall Trust", "The checker", "The hall is sound"):
            assert own in hall and own not in wall
        assert hall.startswith("Crack monitoring report Hall") and "Wall" not in hall
        assert not any(word in hall.lower().replace("damqc", "") for word in ("dam", "pool", "reservoir", "internal"))


def test_an_action_is_carried_forward_until_it_is_closed(path, write, out):
    add(path, write(spiky()), run=True)
    assess = "assess", path, "--reviewer", "A"
    march = "--start", "2024-03", "--end", "2024-03", "--assessment", "Quiet in March"
    assert damqc(*assess, *march, "--action", "Flush the drain", "--by", "The operator", "--due", "2024-04-15") == 0

    def report(month):
        assert damqc("export", path, "--out", out, "--template", "monthly", "--start", month, "--end", month) == 0
        return pdf_text(out)

    assert "Flush the drain" not in report("2024-02") and "Quiet in March" in report("2024-03")
    assert "Flush the drain (The operator, due 2024-04-15, overdue)" in report("2024-06")
    assert "Quiet in March" not in pdf_text(out)
    assert damqc(*assess, "--close", 1, "--outcome", "It runs clear") == 0
    assert "It runs clear" in report("2024-07") and "overdue" not in pdf_text(out).lower()
    assert pd.read_csv(out / "actions.csv").outcome.tolist() == ["It runs clear"]


def test_a_project_keeps_its_own_template(path, write, out, capsys):
    add(path, write(spiky()), run=True)
    own = "--title", "Board paper", "--sections", "findings", "--paper", "Letter", "--save-template", "Board"
    assert damqc("export", path, "--out", out, "--template", "monthly", *own) == 0
    assert damqc("export", path, "--out", out, "--template", "board") == 0
    pages = pypdf.PdfReader(out / "report.pdf").pages
    assert (len(pages), pages[0].mediabox.width) == (2, 612)
    assert pdf_text(out).startswith("Board paper") and "2024-07-01 to 2024-07-31" in pdf_text(out)
    assert damqc("export", path, "--out", out, "--template", "after-event") != 0
    assert "needs an event" in capsys.readouterr().err


def test_users_text_stays_text_in_word(path, write, out):
    name, said = "</w:t><w:b/> & 균열", '{ DDEAUTO c:\\x } <b>"y"</b>'
    project, _ = add(path, write(table(**{name: spiky().LEVEL})), run=True)
    decide(project, Review(project).items(), Verdict.UNEXPLAINED, said + "\x07")
    assert damqc("assess", path, "--reviewer", "A", "--assessment", said, "--owner", said, "--action", said) == 0
    exported(project, out, "--docx")
    assert all(name in text and text.count(said) >= 4 for text in both(out))
    with zipfile.ZipFile(out / "report.docx") as file:
        assert b'instr=" DDE' not in file.read("word/document.xml")


def test_a_noisy_sensors_spikes_are_one_row(path, write, out):
    values = noise(2000)
    values[50::100] += 40
    events = exported(add(path, write(table(2000, A=values)), run=True)[0], out)
    assert len(events) == 20 and "spike 20 times" in pdf_text(out)


def test_an_earlier_months_summary_has_the_level_that_was_reached_by_then(path, write, out):
    limits = write("sensor,warning high,action high\nA,5,12\nB,5,30\n", "limits.csv")
    rising = noise(200, size=0.05) + np.arange(200) / 10
    assert damqc("import", path, write(table(200, A=rising, B=rising + 0.5)), "--limits", limits) == 0
    assert damqc("run", path) == 0
    for month, told in (("2024-03", "Warning level crossed at "), ("2024-06", "Action level crossed at A, last")):
        assert damqc("export", path, "--out", out, "--start", month, "--end", month) == 0
        assert f"Summary {told}" in pdf_text(out) and ("Action level crossed" in pdf_text(out)) == (month > "2024-04")

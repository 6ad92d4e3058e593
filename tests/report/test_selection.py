"""An export of some sites or sensors holds nothing of the others."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from damqc_desktop.model.events import Verdict
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits, undo
from damqc_desktop.project.entering import Entered, enter_readings
from damqc_desktop.review.decisions import decide
from tests.helpers import add, damqc, exported, items, key, pdf_text, rerun, spiky


@pytest.fixture
def two_clients(path, write):
    def rows(site, *names):
        return pd.concat(spiky().assign(site=site, sensor=name) for name in names)[["site", "sensor", "time", "LEVEL"]]

    project, _ = add(
        path,
        write(rows("Zebra mill", "Zebra 1", "Zebra 2", "Zebra pool"), "zebra.csv"),
        write(rows("Abbey", "A1", "A2"), "abbey.csv"),
    )
    zebra, abbey = key(project, "Zebra 1"), key(project, "A1")
    edits.set_title(project, "Zebra and Abbey")
    edits.set_limits(project, {zebra: [Limit(action_high=9)], abbey: [Limit(action_high=9)]})
    edits.set_loads(project, {"level": key(project, "Zebra pool")})
    edits.set_settings(project, "site:Zebra mill", {"sensitivity": 1.1})
    edits.add_note(project, zebra, Period.parse("2024", "2024"), "Zebra's cable")
    project = rerun(project)
    assert damqc("sign", path, "--start", "2024", "--end", "2024", "--comment", "Zebra and Abbey") == 0
    decide(project, sorted(items(project), key=lambda item: item.sensor != zebra), Verdict.UNEXPLAINED, "Zebra's storm")
    decide(project, [item for item in items(project) if item.sensor == abbey], Verdict.UNEXPLAINED, "gale")
    decide(project, [item for item in items(project) if item.sensor == zebra], Verdict.BAD, "Zebra's logger")
    undo.undo(project := project.reloaded(), undo.next_to_undo(project))
    edits.edit_sensors(project, [key(project, "Zebra 2")], removed=True)
    enter_readings(project, np.datetime64("2024-03-03T03", "us"), [Entered(zebra, 1.0)], "Zebra by hand")
    return rerun(project)


def all_text(folder):
    with zipfile.ZipFile(folder / "report.xlsx") as book:
        sheets = b"".join(map(book.read, book.namelist())).decode()
    return " ".join([pdf_text(folder), sheets, *(file.read_text("utf-8") for file in folder.glob("*.csv"))]).casefold()


@pytest.mark.parametrize(
    ("chosen", "absent"),
    [
        (("--site", "Abbey"), ["zebra"]),
        (("--sensor", "A1"), ["zebra", "a2,", " a2"]),
        (("--sensor", "Zebra 1"), ["abbey", "pool", "zebra 2"]),
    ],
)
def test_nothing_of_the_others_is_in_any_file(two_clients, out, chosen, absent):
    assert len(exported(two_clients, out, *chosen, "--workbook", "--wide", "--all-sensors"))
    text = all_text(out)
    assert [word for word in absent if word in text] == []
    assert all(part in text for part in ("unexplained", "set limits for", "sign off 2024-01-01", "amendment to"))


def test_a_site_keeps_the_events_of_its_removed_sensors_and_its_own_comments(two_clients, out):
    assert "gale" in set(exported(two_clients, out, "--site", "Abbey").comment)
    assert "Zebra 2" in set(exported(two_clients, out, "--site", "Zebra mill").sensor)

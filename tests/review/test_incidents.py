"""One happening is one incident, and grouping hides no movement."""

import numpy as np
import pandas as pd
import pytest

from damqc_desktop.model.events import DEPARTURE_KINDS
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, history, items, table
from tests.simulated import noise

DAY = np.arange(300)


def three(added):
    return table(300, **{name: noise(300, seed) + added(name) for seed, name in enumerate("ABC")})


def incidents(project):
    found = {}
    for item in Review(project).open:
        found.setdefault(item.incident, []).append((project.sensors[item.sensor].name, item.event.kind))
    return [sorted(parts) for parts in found.values()]


def test_an_outage_and_an_earthquake_are_one_incident_each_and_one_command_decides_one(path, write):
    project, _ = add(path, write(three(lambda _: np.where(DAY // 10 == 10, np.nan, 20.0 * (DAY >= 200)))), run=True)
    assert incidents(project) == [[(name, kind) for name in "ABC"] for kind in ("shift", "gap")]
    assert damqc("decide", path, Review(project).open[-1].incident, "--as", "valid", "--reviewer", "R") == 0
    assert incidents(project.reloaded()) == [[(name, "shift") for name in "ABC"]]


def test_a_movement_is_never_grouped_with_faults_of_the_same_moment(path, write):
    project, _ = add(path, write(three(lambda name: 20.0 * (DAY >= 200 if name == "A" else DAY == 200))), run=True)
    assert incidents(project) == [[("A", "shift")], [("B", "spike"), ("C", "spike")]]


@pytest.mark.parametrize(("shaken", "flag"), [("A", 4), ("ABC", 3)])
def test_a_blast_that_several_sensors_felt_is_kept(path, write, shaken, flag):
    project, _ = add(path, write(three(lambda name: 40.0 * (DAY == 200) * (name in shaken))), run=True)
    assert history(project, "A").result.flags[200] == flag


def test_channels_that_repeat_another_or_keep_house_raise_no_movement(path, write):
    step = noise(300, size=0.01) + (DAY >= 200)
    columns = {"Disp_1 (mm)": step, "Digits_1": 900 * step, "Vel_1": step, "Battery (V)": 12 + step, "Day": DAY % 30}
    project, _ = add(path, write(table(300, **columns)), run=True)
    assert [project.sensors[item.sensor].name for item in items(project) if item.may_be_movement] == ["Disp_1 (mm)"]


@pytest.mark.parametrize(
    ("file", "loads", "most", "moved"),
    [
        ("crack/zion_crackmeters_toa5.dat", "", 15, ("Disp_Upper", "2019-11")),
        (
            "dam/icold2022_themeA_arch_dam.xlsx",
            "--level Water_Level --temperature Tb --rain Rainfall",
            15,
            ("PZCB3", "2008"),
        ),
        ("movement/clay_core_dam.csv", "--level Level", 30, ("P10", "2020-04")),
    ],
)
def test_real_sites_have_a_short_queue(real_data, path, out, file, loads, most, moved):
    assert damqc("check", real_data / file, "--out", out, "--no-pdf", *loads.split()) == 0
    events = pd.read_csv(out / "events.csv")
    assert events.incident.nunique() <= most
    movement = events[events.kind.isin(DEPARTURE_KINDS)]
    assert ((movement.sensor == moved[0]) & movement.start.str.startswith(moved[1])).any()

"""Bad surveys and shear zones."""

import numpy as np
import pandas as pd
import pytest

from damqc_desktop.analysis.inclinometers import shear_zones, survey_faults
from damqc_desktop.model.profiles import Profile
from tests.helpers import add, history, items, table

DEPTHS, DATES = np.arange(1, 41) / 2, pd.date_range("2022-01-15", periods=10, freq="90D")


def counts(seed):
    """By pass, axis, survey and depth."""
    return np.round(
        np.array([300, -290])[:, None, None, None] + np.random.default_rng(seed).normal(0, 2, (2, 2, 10, 40))
    )


def sheared(passes, depth, millimetres, axis=0):
    passes[:, axis, :, depth == DEPTHS] += np.outer([50, -50], millimetres)


def found(passes):
    tilt = (passes[0] - passes[1]) / 100
    profile = Profile(
        DATES.to_numpy("M8[us]"), DEPTHS, tilt - tilt[:, :1], np.zeros(tilt.shape, bool), passes.sum(0), 0.02
    )
    faults = [(each.survey, each.event.message["code"]) for axis in (0, 1) for each in survey_faults(profile, axis)]
    return faults, list(shear_zones(profile, np.ones(10, bool)))


def test_sound_holes_raise_nothing():
    assert all(found(counts(seed)) == ([], []) for seed in range(100))


@pytest.mark.parametrize("survey", [0, 4, 9])
def test_a_bad_pass_is_a_fault_and_hides_no_shear(survey):
    sheared(passes := counts(1), 15, np.arange(10) / 2)
    passes[1, 0, survey, 5:9] += 200
    faults, [zone] = found(passes)
    assert (faults, zone.message["top"]) == ([(survey, "bad_pass")], 15)


@pytest.mark.parametrize("survey", [4, 9])
def test_a_bias_shift_is_a_fault(survey):
    (passes := counts(2))[1, 0, survey] += 16
    assert found(passes) == ([(survey, "bias_shift")], [])


def test_each_zone_is_one_event_with_its_depth_and_rate():
    sheared(passes := counts(3), 5, np.arange(10) / 2)
    sheared(passes, 12, -(np.arange(10) ** 2) / 10, axis=1)
    upper, lower = found(passes)[1]
    assert [(each.kind, each.message["top"], each.message["towards"]) for each in (upper, lower)] == [
        ("drift", 5, "A+"),
        ("acceleration", 12, "B−"),
    ]
    assert (upper.size, upper.motion.rate_now, lower.size) == pytest.approx((4.5, 0.5 / 90, -8.1), rel=0.1)


def sheet(passes):
    columns = {
        f"{axis}{side}": passes[row, at].ravel() for at, axis in enumerate("AB") for row, side in enumerate((0, 180))
    }
    rows = pd.DataFrame({"Hole": "IN1", "Date": DATES.repeat(40), "Depth (m)": np.tile(DEPTHS, 10), **columns})
    return rows[rows["Depth (m)"].between(6, 10)]


def test_neither_a_bad_first_survey_nor_a_short_one_spoils_the_rest(path, write):
    sheared(passes := counts(4), 8, np.arange(10))
    passes[0, 0, 0, 12:14] += 150
    rows = sheet(passes)
    project, _ = add(path, write(rows[(rows.Date < DATES[7]) | (rows["Depth (m)"] < 9.5)]), run=True)
    np.testing.assert_allclose(history(project, "IN1 A axis").cleaned, [np.nan, *range(1, 10)], atol=0.5)
    assert {item.event.message["code"] for item in items(project)} == {"shear", "bad_pass", "unread"}


def test_two_holes_that_do_not_name_themselves_are_not_mixed(path, write):
    first, second = (write(sheet(counts(seed) + 50 * seed).drop(columns="Hole"), f"IN{seed}.csv") for seed in (1, 2))
    assert [each.instrument.name for each in add(path, first, second)[0].entries.values()] == ["IN1", "IN2"]


def test_a_zone_stays_one_event_survey_by_survey(path, write):
    sheared(passes := counts(4), 8, np.arange(10))
    rows = sheet(passes)
    project, ids = path, set()
    for count in (3, 6, 10):
        project, _ = add(project, write(rows[rows.Date.isin(DATES[:count])]), run=True)
        ids |= {item.id for item in items(project)}
    assert len(ids) == 1 and history(project, "IN1 A axis").cleaned[-1] == pytest.approx(9, abs=0.5)


def test_an_in_place_string_in_degrees(path, write):
    random, moved = np.random.default_rng(5), np.linspace(0, 0.2, 60)
    nodes = {
        f"IPI1 {depth}m A (deg)": 1 + random.normal(0, 0.001, 60) + moved * (depth == 6) for depth in range(2, 14, 2)
    }
    project, _ = add(path, write(table(60, **nodes)), run=True)
    [zone] = [item.event for item in items(project) if item.may_be_movement]
    assert (zone.message["top"], zone.message["bottom"], zone.size) == (
        6,
        8,
        pytest.approx(2000 * np.radians(0.2), abs=0.3),
    )

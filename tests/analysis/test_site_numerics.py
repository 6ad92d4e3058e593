from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damqc_desktop.analysis.before_after import CLEAR, change_across
from damqc_desktop.analysis.phreatic import phreatic_line
from damqc_desktop.model.figures import Panel
from damqc_desktop.model.site import Axis
from damqc_desktop.numerics.axes import x_ticks
from damqc_desktop.project.daily import Daily, Days
from damqc_desktop.project.frame import Frame, axis_through
from tests.simulated import noise

DRY, UNREAD = "dry", np.nan


@pytest.mark.parametrize(
    ("pipes", "runs"),
    [
        ([(0, 90, 104), (12, 88, 97), (35, 85, 90)], [[0, 1, 2]]),
        ([(0, 90, 104), (12, 80, 95), (13, 88, 97), (35, 85, 90)], [[0, 2, 3]]),  # the shallower speaks
        ([(0, 90, 104), (12, 80, 95), (13, 88, UNREAD), (35, 85, 90)], [[0, 1, 3]]),
        ([(0, 90, 104), (12, 88, UNREAD), (35, 85, 90)], [[0], [2]]),
        ([(0, 90, 104), (12, 95, DRY), (35, 85, 90)], [[0], [2]]),  # the line would pass above a dry tip
        ([(0, 90, 104), (12, 103, DRY), (35, 85, 90)], [[0, 2]]),
        ([(0, 90, 104), (12, 88, 97), (35, 89, DRY), (36, 80, 91)], [[0, 1]]),  # artesian, under a dry pipe
        ([], []),
    ],
)
def test_the_phreatic_line_goes_only_where_piezometers_support_it(pipes, runs):
    offsets, tips = (np.array([each[at] for each in pipes], float) for at in (0, 1))
    dry = np.array([each[2] == DRY for each in pipes])
    levels = np.array([np.nan if each[2] == DRY else each[2] for each in pipes], float)
    assert phreatic_line(offsets, tips, levels, dry) == runs


@given(st.floats(0, 6.28), st.sampled_from(["left", "right"]), st.floats(-50, 400), st.floats(-40, 40))
def test_chainage_and_offset_agree_with_the_grid(angle, side, chainage, offset):
    origin, way = 452_000 + 6_123_000j, np.exp(1j * angle)

    def on_grid(along, across):
        return origin + way * (along - 100) + across * way * (1j if side == "left" else -1j)

    axis = axis_through("", 1, [(complex(*each), on_grid(*each)) for each in ((100, 0), (300, 5), (180, 30))], None)
    frame = Frame(axis, False)
    found = frame.to_stations(frame.from_grid(np.array([on_grid(chainage, offset)])))
    assert (axis.downstream, *np.ravel(found)) == (
        side,
        pytest.approx(chainage, abs=0.01),
        pytest.approx(offset, abs=0.01),
    )


def test_chainage_follows_a_curved_axis():
    angles = np.linspace(0, 1, 200)
    frame = Frame(Axis(1, "", tuple(zip(300 * np.sin(angles), 300 * np.cos(angles), strict=True))), False)
    inside = frame.from_grid(np.array([280 * (np.sin(0.6) + 1j * np.cos(0.6))]))
    assert np.ravel(frame.to_stations(inside)) == pytest.approx([180, 20], abs=0.1)


@given(st.lists(st.sets(st.integers(-40, 40)), min_size=1, max_size=4), st.integers(-45, 45))
def test_each_sensor_gives_its_nearest_reading_and_never_another_sensors(records, day):
    series = {key: Days(days := np.array(sorted(own), int), 1000.0 * key + days) for key, own in enumerate(records)}
    read = Daily(series, series).on(day)
    for key, own in enumerate(records):
        nearest = min(own, key=lambda each: (abs(each - day), each), default=None)
        assert read.begun[key] == any(each <= day for each in own)
        assert read.values[key] == 1000 * key + nearest if read.found[key] else np.isnan(read.values[key])
        assert read.found[key] or not read.begun[key] or abs(nearest - day) > 2


@pytest.mark.parametrize(
    ("step", "fades", "changed", "lasts"), [(0, 0, False, False), (1, 0, True, True), (1, 1, True, False)]
)
def test_a_movement_that_was_going_on_is_not_put_down_to_the_happening(step, fades, changed, lasts):
    days = np.arange(500.0)
    net = (
        noise(500, size=0.02)
        + 0.03 * np.maximum(days - 300, 0)
        + step * (days > 450) * np.exp(-fades * (days - 451).clip(0) / 3)
    )
    found = change_across(days, net, 0, 450.5, 450.5, np.inf, 0.01)
    assert (found.times_usual >= CLEAR, found.lasts, found.largest) == (changed, lasts, pytest.approx(step, abs=0.15))


@given(st.floats(1e9, 2e9), st.floats(1, 9), st.integers(30, 150))
def test_time_labels_never_run_together(start, power, letters):
    ticks = x_ticks(Panel("", []), start, start + 10**power, letters // 11, letters)
    assert all((later[0] - x) / 10**power * letters > len(text) for (x, text), later in pairwise(ticks))

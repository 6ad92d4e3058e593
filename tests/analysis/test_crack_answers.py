"""The plain answer for each crack."""

import numpy as np
import pandas as pd
import pytest

from damqc_desktop import Sensor, rate_cracks, read_sensors
from damqc_desktop.model.crack_settings import CrackSettings, what_it_reads
from damqc_desktop.numerics.gaussian_process import kriged
from tests.helpers import damqc
from tests.simulated import card_readings, crack_site, crack_table


@pytest.fixture
def rate(write):
    return lambda rows, **settings: {
        each.crack.split()[0]: each for each in rate_cracks(read_sensors(write(rows)), **settings)
    }


def test_kriging_agrees_with_conditioning_a_joint_gaussian():
    random = np.random.default_rng(0)
    root, columns, values = random.normal(size=(13, 13)), random.normal(size=(12, 3)), random.normal(size=12)
    process, wanted, priors = root @ root.T, np.array([1.0, -2, 0.5]), np.array([1e7, 2, 0.3])
    shared = process[:12, 12] + columns @ (priors * wanted)
    weights = np.linalg.solve(process[:12, :12] + columns * priors @ columns.T, shared)
    expected = weights @ values, process[12, 12] + wanted**2 @ priors - weights @ shared
    free = np.array([np.inf, 2, 0.3])
    found = kriged(np.linalg.inv(process[:12, :12]), values, columns, free, wanted, (process[:12, 12], process[12, 12]))
    np.testing.assert_allclose(found[:2], expected, rtol=1e-4)


def test_four_months_with_a_thermometer_tell_growth_from_health(rate):
    rows = crack_table(60, 122, 3, movement=lambda years, number: 0.6 * years * (number % 2))
    ratings = list(rate(rows, allowable_width=2).values())
    grown, healthy = ([each for each in ratings if int(each.crack[1:]) % 2 == odd] for odd in (1, 0))
    assert all(each.state == "opening" and each.trend != "Normal Sustained" for each in grown)
    assert np.mean([abs(each.growth - 0.6) < each.growth_margin for each in grown]) >= 0.9
    assert all(each.growing is False and each.trend == "Normal Sustained" for each in healthy)


def test_each_kind_of_crack_gets_its_answer_worst_first(rate):
    rows = crack_site(
        speeding=lambda day: 2.5e-4 * np.maximum(day - 85, 0) ** 2,
        opening=lambda day: 0.003 * day,
        jumped=lambda day: 0.15 * (day > 116),
        dead=lambda day: np.where(day < 100, 0, np.nan),
        closing=lambda day: -0.0008 * day,
        spiky=lambda day: 1.5 * (np.arange(len(day)) % 150 == 70),
    )
    ratings = rate(rows.dropna(), allowable_width=0.9)
    assert [(each.state.split(",")[0], each.growing) for each in ratings.values()] == [
        ("accelerating", True), ("opening", True), ("jumped", False), ("silent", None),
        ("closing", False), ("still", False),
    ]  # fmt: skip
    opening, dead = ratings["opening"], ratings["dead"]
    np.testing.assert_allclose(opening.answer.changes, [0.021, 0.09, 0.27], atol=0.012)
    left = (np.datetime64(opening.limit_date) - np.datetime64(opening.last_reading)).astype(int)
    assert left == pytest.approx((0.9 - opening.width) / 0.003, rel=0.1)
    assert (dead.trend, dead.limit, dead.growth, dead.last_reading) == ("No data", "not checked", None, "2023-04-10")
    assert "needs no repair" in ratings["closing"].advice


@pytest.mark.parametrize(("size", "day", "days"), [(0.15, 60, 122), (-0.17, 20, 122), (0.05, 90, 122), (0.1, 300, 548)])
def test_a_jump_is_never_growth(rate, size, day, days):
    ratings = rate(
        crack_table(8, days, 5, movement=lambda years, number: size * (years * 365.25 > day)), allowable_width=2
    )
    assert [each.growing for each in ratings.values()] == [False] * 8


def test_too_little_to_tell_is_not_still(rate):
    young = rate(crack_site(20, A=lambda day: 0 * day))["A"]
    bare = rate(crack_table(1, 122, 2).drop(columns="temperature"))["C0"]
    assert [(each.state, each.growing) for each in (young, bare)] == [("cannot tell yet", None)] * 2


def test_a_gauge_that_dies_while_opening_stays_urgent(rate):
    rows = crack_site(A=lambda day: np.where(day < 100, 0.004 * day, np.nan), B=lambda day: 0 * day)
    dead = rate(rows.dropna())["A"]
    assert (dead.state, dead.advised.urgency.label, "it is opening" in dead.reason) == ("silent", "this week", True)


def test_hand_readings_are_rated_by_visit(rate):
    season = 0.3 + 0.06 * np.cos(np.arange(16) * 61 / 58.1)
    ratings = rate(
        card_readings(
            stable=[0.15] * 16,
            seasonal=np.round(season / 0.05) * 0.05,
            slow=np.round((0.1 + 0.2 * np.arange(16) / 6) / 0.05) * 0.05,
            jumped=[0.1] * 15 + [0.35],
            typo=[0.2] * 4 + [2.0] + [0.2] * 3,
            fast=[0.1, 0.25, 0.45, 0.7],
            new=[0.2, 0.25],
        )
    )
    assert {name: (each.state, each.growing) for name, each in ratings.items()} == {
        "fast": ("opening", True), "slow": ("opening", True), "jumped": ("jumped", False),
        "new": ("cannot tell yet", None), "stable": ("still", False), "seasonal": ("still", False),
        "typo": ("still", False),
    }  # fmt: skip
    assert ratings["slow"].growth == pytest.approx(0.2, abs=0.03)
    assert (ratings["jumped"].last_three, len(ratings["fast"].cycles)) == (["X", "X", "Ao"], 4)
    assert {ratings[name].trend for name in ("stable", "seasonal", "typo")} == {"Normal Sustained"}


@pytest.mark.parametrize(
    ("heading", "first", "reads"),
    [
        ("Crack width (mm)", 0.2, "width"), ("균열폭(mm)", 0.5, "width"), ("Rissbreite (mm)", 1.5, "width"),
        ("Crack width (mm)", 0.0, "position"), ("Crack width (mm)", 12.5, ""), ("Width change (mm)", 0.2, "position"),
        ("Crack disp (mm)", 0.3, "position"), ("Crack (mm)", 77.0, "position"), ("Crack (mm)", -0.1, "position"),
        ("Crack (mm)", 0.2, ""),
    ],
)  # fmt: skip
def test_width_or_position_is_settled_only_where_it_is_clear(heading, first, reads):
    sensor = Sensor(heading, np.datetime64("2024-01-01") + np.arange(5), np.full(5, first), "mm", "crack")
    assert what_it_reads(sensor, CrackSettings()) == reads
    assert what_it_reads(sensor, CrackSettings(gauge_reads="width")) == "width"
    assert what_it_reads(sensor, CrackSettings(initial_width=0.3)) == "position"


def test_the_answer_is_the_same_in_any_unit(rate):
    rows = crack_site(A=lambda day: 0.002 * day + 0.2 * (day > 100))
    small = rows.assign(width=rows.width * 1000).rename(columns={"width": "width (µm)"})
    first, second = rate(rows)["A"], rate(small)["A"]
    assert (first.reason, first.statuses) == (second.reason, second.statuses)


def test_the_simulated_portfolio_and_hand_readings(real_data, tmp_path):
    found = {}
    for name in ("logged.csv", "hand_read.xlsx"):
        assert damqc("cracks", real_data / "simulated/cracks" / name, "--out", tmp_path / name, "--no-pdf") == 0
        trends = pd.read_csv(tmp_path / name / "crack_trends.csv", keep_default_na=False)
        found |= {
            f"{row.site[-1:]}{row.crack[:4]}".strip()[:5]: row.answer.split(",")[0] for row in trends.itertuples()
        }
    assert len(found) == 20
    assert {name[:2] if name[1].isdigit() else name: each for name, each in found.items() if each != "still"} == {
        "CCR-1": "accelerating", "BCR-2": "opening", "ACR-1": "jumped", "ECR-1": "jumped", "FCR-2": "silent",
        "C3": "opening", "C4": "jumped", "C6": "opening",
    }  # fmt: skip


def test_growth_that_starts_or_stops_is_told_by_what_it_does_now(rate):
    ratings = rate(
        crack_site(
            240,
            late=lambda day: 0.002 * np.maximum(day - 195, 0),
            lately=lambda day: 0.001 * np.minimum(day, 180),
            long_ago=lambda day: 0.002 * np.minimum(day, 70),
            stairs=lambda day: 0.04 * (day // 30),
        ),
        allowable_width=2,
    )
    assert ratings["late"].growth == pytest.approx(0.73, abs=0.15)
    assert (ratings["lately"].state, bool(ratings["long_ago"].growing), ratings["stairs"].growing) == (
        "moved",
        False,
        None,
    )
    assert all("It opened by 0.1" in ratings[name].reason for name in ("lately", "long_ago"))
    assert ratings["stairs"].answer.last_move["total"] == pytest.approx(0.28, abs=0.05)


def test_hand_readings_that_lately_widen_are_no_routine_matter(rate):
    rows = card_readings(
        creeping=[0.1, 0.15, 0.2, 0.25], late=[0.1] * 7 + [0.15, 0.2, 0.25], twice=[0.1] * 4 + [0.3, 0.6]
    )
    assert {name: each.advised.urgency.label for name, each in rate(rows).items()} == {
        "twice": "this week", "late": "this month", "creeping": "this month",
    }  # fmt: skip


def test_a_crack_that_opens_over_several_readings_has_not_jumped(rate):
    widths = np.repeat([0.19, 0.26, 0.34, 0.41], [8, 2, 2, 6]) + 0.002 * (np.arange(18) % 3)
    rows = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=18, freq="14D"), "crack width (mm)": widths})
    assert "opened by 0.22 mm between 2024-04-22 and 2024-06-17" in rate(rows)["crack"].reason

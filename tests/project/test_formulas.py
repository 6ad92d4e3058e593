"""Formulas and the usual conversions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damqc_desktop import DamQCError
from damqc_desktop.model import formulas
from damqc_desktop.model.records import Conversion
from damqc_desktop.project import edits
from damqc_desktop.project.conversions import conversions_of, derive_sensor
from damqc_desktop.review.decisions import decide_readings
from damqc_desktop.review.queue import Review
from tests.helpers import add, history, key, same, table


@pytest.fixture
def project(path, write):
    columns = {
        "H (mm)": [100, 200, 300],
        "P (psi)": [1, 2, 3],
        "R (ohm)": [3000] * 3,
        "L (m)": [5, 6, 8],
        "F (Hz)": [2000] * 3,
    }
    return add(path, write(table(3, **columns)))[0]


def derive(project, name, formula, unit="", existing=None):
    derive_sensor(project.reloaded(), name, unit, [Conversion("", formula)], existing)


@pytest.mark.parametrize(
    ("preset", "values", "unit", "first"),
    [
        ("dip", {"source": "H", "top": 10}, "m", 9.9),
        ("pressure", {"source": "P", "tip": 50}, "m", 50.7031),
        ("v-notch", {"source": "H"}, "l/s", 4.364),
        ("v-notch", {"source": "H", "angle": 60}, "l/min", 151.17),
        ("rectangular", {"source": "H", "width": 1, "contractions": 2}, "l/s", 57.02),
        ("change", {"source": "L", "baseline": "2024-01-02"}, "mm", -1000),
        ("sum", {"source": "L", "other": "H"}, "m", 5.1),
        ("difference", {"source": "L", "other": "H"}, "m", 4.9),
        # The makers' equation, whose table rounds this to 25 °C.
        (
            "wire",
            {"source": "F", "gauge_factor": 1, "zero_reading": 4000, "thermometer": "R", "thermal_factor": 1},
            "kPa",
            24.94,
        ),
    ],
)
def test_the_usual_conversions(project, preset, values, unit, first):
    derive_sensor(project, "X", unit, [Conversion(preset=preset, values=values)])
    assert history(project, "X").sensor.values[0] == pytest.approx(first, abs=0.011)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("[L] + [H]", "adds or compares m and mm"),
        ("[Q] * 2", "no sensor called 'Q'"),
        ("L * 2", "square brackets"),
        ("[L in kg]", "cannot be converted"),
        ("open([L])", "no function"),
        ("[L].real", "may hold only"),
        ("[L] * 1,5", "decimals with a point"),
        ("([L] * 2", "missing bracket"),
    ],
)
def test_a_bad_formula_names_its_cause(project, formula, cause):
    with pytest.raises(DamQCError, match=cause):
        derive(project, "X", formula)


def test_a_chain_follows_rejections_corrections_and_new_names_and_refuses_a_cycle(project):
    derive(project, "A", "[L] * 2", "m")
    derive(project, "B", "[A] + [H in m]")
    same(history(project, "B").sensor.values, [10.1, 12.2, 16.3])
    decide_readings(Review(project), history(project, "L"), np.array([1]), reject=True)
    derive(project, "A", "[L] * 3", "m", key(project, "A"))
    same(history(project, "B").sensor.values, [15.1, np.nan, 24.3])
    edits.edit_sensors(project, [key(project, "A")], name="Thrice")
    assert conversions_of(project.reloaded(), key(project, "B"))[0].formula == "[Thrice] + [H (mm) in m]"
    with pytest.raises(DamQCError, match="cycle: Thrice needs B needs Thrice"):
        derive(project, "Thrice", "[B] * 2", "m", key(project, "Thrice"))


@given(
    st.lists(
        st.sampled_from([*"+-*/^(),.'\"[]: 019e", "[x]", "max", "first", "pi", "lambda", "__import__"]), max_size=9
    )
)
def test_any_text_is_arithmetic_or_a_clear_error(pieces):
    try:
        formula = formulas.parse("[x] " + "".join(pieces))
    except DamQCError:
        return
    values = formula.value(dict.fromkeys(formula.references, np.array([2, np.nan])), np.zeros(2, "M8[us]"))
    assert np.isnan(values[1]) and not np.isinf(values[0])

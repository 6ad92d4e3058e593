"""Load models, limits, corrections and evidence."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

import damqc_desktop as damqc
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.pipeline import Context, newest_period
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import to_days
from tests.helpers import same
from tests.simulated import dam_table, flagged, kinds, noise, sensor

DAM = dam_table(1, 2900, step="D")
UNTIL = "2020-12-31"
LATER = (DAM.time > UNTIL).to_numpy()
YEARS_LATER = np.maximum(np.cumsum(LATER) - 100, 0) / 365.25


def column(name, change=0.0, rows=slice(None)):
    return damqc.Sensor(name, DAM.time[rows], (DAM[name] + change)[rows].to_numpy(copy=True), "mm")


def against_loads(reading, level=None, **settings):
    loads = {"level": level or column("Reservoir level"), "temperature": column("Air temperature")}
    return damqc.analyse(reading, loads=loads, fit_until=UNTIL, **settings)


def test_hst_agrees_with_statsmodels():
    days, level = to_days(DAM.time.to_numpy()), DAM["Reservoir level"].to_numpy()
    loads = Loads({"level": column("Reservoir level")})
    model = newest_period(column("P0"), {"load_model": "hst", "fit_until": "2030"}, Context(loads), Job()).expectation
    h, s, t = (level - level.min()) / np.ptp(level), 2 * np.pi * days / 365.25, (days - days[0]) / 365.25
    design = np.column_stack(
        [h**0, h, h**2, h**3, h**4, np.sin(s), np.cos(s), np.sin(2 * s), np.cos(2 * s), t, np.exp(-t)]
    )
    np.testing.assert_allclose(
        list(model.hst_coefficients().values()), sm.OLS(DAM.P0.to_numpy(), design).fit().params, atol=1e-7
    )
    np.testing.assert_allclose(
        sum(map(model.component, ("level", "season", "time"))) + model.constant,
        design @ [model.constant, *model.coefficients],
    )


def test_the_default_model_beats_hst_on_weekly_readings_of_daily_loads():
    weekly = column("P0", rows=slice(None, None, 7))
    lagged, hst = (against_loads(weekly, load_model=name) for name in ("lagged", "hst"))
    errors = [(weekly.values - each.expected)[LATER[::7]] for each in (lagged, hst)]
    assert errors[0].std() < 0.71 * errors[1].std()
    assert (np.abs(errors[0]) < lagged.band).mean() > 0.9
    assert not lagged.events


def test_nothing_after_the_reference_period_informs_the_model():
    plain, changed = against_loads(column("P0")), against_loads(column("P0", LATER * noise(len(DAM), size=50)))
    same(plain.expected, changed.expected)
    assert plain.band == changed.band


def test_a_drift_has_its_onset_and_rate_and_flags_nothing():
    result = against_loads(column("P0", 0.5 * YEARS_LATER))
    assert (kinds(result), len(flagged(result))) == (["drift"], 0)
    assert abs(result.events[0].start - np.datetime64("2021-04-10")) < np.timedelta64(45, "D")
    assert result.events[0].size == pytest.approx(0.5 * YEARS_LATER[-1], rel=0.15)


def test_a_drift_shows_against_the_seasons_where_there_are_no_loads():
    values = 5 * np.sin(np.arange(len(DAM)) * 2 * np.pi / 365.25) + noise(len(DAM), size=0.5)
    assert kinds(damqc.analyse(sensor(values))) == []
    assert kinds(damqc.analyse(sensor(values + 1.5 * YEARS_LATER))) == ["drift"]


def test_a_run_outside_the_band_is_behaviour():
    bump = np.zeros(len(DAM))
    bump[2500:2620] = 0.8 * np.hanning(120)
    result = against_loads(column("P0", bump))
    assert (kinds(result), result.events[0].returned) == (["behaviour"], True)


def test_loads_clear_what_they_explain():
    level = 10 * np.sin(np.arange(2000) / 58) + noise(2000, size=0.05) + np.repeat(noise(20, 1, 3), 100)
    reading = sensor(0.5 * level + noise(2000, 2, 0.02))
    assert "shift" in kinds(damqc.analyse(reading))
    assert "shift" not in kinds(damqc.analyse(reading, loads={"level": sensor(level)}))


def test_gaps_in_a_load_and_loads_never_seen():
    level = column("Reservoir level", 20 * (np.arange(len(DAM)) > 2800))
    level.values[1000:1006] = level.values[1500:1600] = np.nan
    result = against_loads(column("P0"), level)
    assert (np.isnan(result.expected[1003]), np.isnan(result.expected[1550])) == (False, True)
    assert (result.extrapolated[:2000].any(), result.extrapolated[2805:].any()) == (False, True)


def test_a_model_that_explains_too_little_says_so():
    result = against_loads(replace(column("P0"), values=noise(len(DAM))))
    assert "too little" in result.model_note
    assert not result.events


def test_icold_dam(real_data):
    sensors = {each.name: each for each in damqc.read_sensors(real_data / "dam/icold2022_themeA_arch_dam.xlsx")}
    loads = {"level": sensors["Water_Level"], "temperature": sensors["Tb"], "rain": sensors["Rainfall"]}
    hst = {"CB2_236_196": 2.930, "CB3_195_161": 0.604, "C4_C5": 0.378, "PZCB2": 2.506, "PZCB3": 0.807, "Seepage": 4.226}
    results = {name: damqc.analyse(sensors[name], loads=loads, fit_until="2009-12-31") for name in hst}
    errors = {
        name: (sensors[name].values - results[name].expected)[sensors[name].times >= np.datetime64("2010")]
        for name in hst
    }
    assert np.exp(np.mean([np.log(np.sqrt(np.mean(errors[name] ** 2)) / hst[name]) for name in hst])) <= 0.65
    assert sum((result.flags == 4).sum() for result in results.values()) <= 4

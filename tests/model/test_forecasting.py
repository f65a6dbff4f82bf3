import subprocess
import sys
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from forecaster.geography.grids import COARSE, field_cells
from forecaster.model.catalogue import DAILY_MODELS, NETWORKS, REGIONAL, load_model
from forecaster.model.forecasting import HISTORY_DAYS, forecast
from forecaster.rain.classes import EVENT_MM, intensity_of
from forecaster.rain.days import DAY, date_range
from forecaster.rain.history import Place
from forecaster.rain.normals import normal_curves
from tests.model.histories import between, simulated_history, with_gaps

HISTORY = simulated_history(date(2019, 1, 1), date(2020, 12, 31))
JULY = date(2020, 7, 23)
FIGURES = ["forecast_mm", "median_mm", "low_mm", "high_mm", *EVENT_MM]

issue_dates = st.dates(date(2020, 1, 1), date(2020, 10, 31))
delays = st.integers(0, 3)
gappy = st.builds(with_gaps, st.just(HISTORY), st.sampled_from([0, 0.1, 0.6]), st.integers(0, 99))


@cache
def model(name):
    return load_model(name, Path("no-models"))


def run(name, history=HISTORY, issue_date=JULY, delay_days=0):
    return forecast(model(name), history, [issue_date], delay_days=delay_days)


@pytest.mark.parametrize("name", DAILY_MODELS)
@given(history=gappy, issue_date=issue_dates, delay_days=delays)
def test_a_forecast_depends_on_nothing_later_or_much_earlier(name, history, issue_date, delay_days):
    known = between(history, issue_date - HISTORY_DAYS * DAY, issue_date - delay_days * DAY)
    assert_frame_equal(
        run(name, history, issue_date, delay_days),
        run(name, known, issue_date, delay_days),
        check_exact=True,
    )


@pytest.mark.parametrize("name", [REGIONAL, "dwrpm"])
def test_a_forecast_is_the_same_in_any_batch(name):
    history, dates = with_gaps(HISTORY, 0.1, 0), date_range(JULY - 70 * DAY, JULY)
    alone = pd.concat([run(name, history, each, 1) for each in dates[::10]], ignore_index=True)
    together = forecast(model(name), history, dates, delay_days=1)
    together = together[together.issue_date.isin(alone.issue_date)].reset_index(drop=True)
    assert_frame_equal(together, alone, check_exact=True)


@pytest.mark.parametrize("name", [REGIONAL, "climatology"])
@given(history=gappy, issue_date=issue_dates, wetness=st.sampled_from([0, 1, 30]))
def test_figures_never_contradict_each_other(name, history, issue_date, wetness):
    history = replace(
        history, rain_mm=history.rain_mm * wetness, field_mm=history.field_mm * wetness
    )
    made = run(name, history, issue_date)
    assert made.eval("0 <= low_mm <= median_mm <= high_mm").all()
    assert made.eval("1 >= p_rainy >= p_moderate >= p_heavy >= 0 <= forecast_mm").all()
    for chance, mm in EVENT_MM.items():
        for quantile, above in (("low_mm", 0.9), ("median_mm", 0.5), ("high_mm", 0.1)):
            assert (made[chance][made[quantile] > mm] >= above).all()
            assert (made[chance][made[quantile] < mm] <= above).all()
        assert (made.forecast_mm + 0.05 >= made[chance] * mm).all()
    assert list(made.intensity) == [intensity_of(mm).label for mm in made.median_mm]


@pytest.mark.parametrize("name", NETWORKS[1:])
def test_the_papers_networks_give_amounts_only_and_never_negative_ones(name):
    dates = [date(2020, month, 10) for month in (1, 4, 8, 11)]
    made = forecast(model(name), HISTORY, dates, delay_days=1)
    assert (made.forecast_mm >= 0).all()
    assert made.forecast_mm.max() > 1
    assert made[FIGURES[1:]].isna().all(axis=None)


def test_a_dry_january_day_reads_no_rain():
    dry = replace(HISTORY, rain_mm=HISTORY.rain_mm * 0, field_mm=HISTORY.field_mm * 0)
    assert set(run(REGIONAL, dry, date(2020, 1, 15)).intensity) == {"no rain"}


def test_rain_upstream_raises_the_regional_forecast():
    row, column = np.divmod(field_cells(), COARSE.columns)
    distance = np.hypot(COARSE.latitudes[row] - 23.5, COARSE.longitudes[column] - 80.5)
    dry = replace(HISTORY, rain_mm=HISTORY.rain_mm * 0, field_mm=HISTORY.field_mm * 0)
    storm = replace(dry, field_mm=dry.field_mm.copy())
    storm.field_mm[(JULY - dry.first_date).days, distance < 2] = 80
    before, after = (run(REGIONAL, each).query("place == 'Jhalawar'") for each in (dry, storm))
    assert after.forecast_mm.iloc[0] > 2 * before.forecast_mm.iloc[0]


@pytest.mark.parametrize("name", [REGIONAL, "dwrpm", "persistence"])
def test_only_the_place_whose_readings_are_stale_falls_back_to_climatology(name):
    history = replace(HISTORY, rain_mm=HISTORY.rain_mm.copy())
    today = (JULY - history.first_date).days
    history.rain_mm[today - 3 :, 0] = history.rain_mm[today - 2 :, 1] = np.nan
    made, usual = run(name, history), run("climatology", history)
    assert list(made.is_climatological) == [True] * 2 + [False] * 64
    assert list(made.newest_reading_date.dt.day[:6:2]) == [19, 20, 23]
    assert list(made.forecast_mm[:2]) == list(usual.forecast_mm[:2])
    assert list(made.forecast_mm[2:4]) != list(usual.forecast_mm[2:4])


@pytest.mark.parametrize("issue_date", [date(2018, 7, 1), date(2026, 7, 1)])
def test_with_no_readings_the_forecast_is_the_climatological_one(issue_date):
    made = run(REGIONAL, issue_date=issue_date)
    assert made.newest_reading_date.isna().all()
    assert made.is_climatological.all()
    assert_frame_equal(made[FIGURES], run("climatology", issue_date=issue_date)[FIGURES])


def test_a_missing_reading_is_not_a_dry_day():
    def with_last_week(rain_mm):
        history = replace(HISTORY, rain_mm=HISTORY.rain_mm.copy())
        today = (JULY - history.first_date).days
        history.rain_mm[today - 7 : today] = rain_mm
        return run("dwrpm", history).forecast_mm.mean()

    assert with_last_week(np.nan) > with_last_week(0)


def test_one_day_of_history_is_enough():
    made = run(REGIONAL, between(HISTORY, JULY, JULY))
    assert not made.is_climatological.any()
    assert made.forecast_mm.corr(run(REGIONAL).forecast_mm) > 0.7


def test_persistence_repeats_the_newest_reading_seen():
    made = run("persistence", delay_days=2)
    reading_mm = HISTORY.rain_mm[(JULY - HISTORY.first_date).days - 2]
    assert made.forecast_mm.to_numpy() == pytest.approx(reading_mm.repeat(2), abs=0.0051)
    assert list(made.target_date.dt.day[:2]) == [24, 25]


def test_climatology_is_brought_to_the_normal_for_fine_readings():
    year = date_range(date(2019, 12, 31), date(2020, 12, 30))

    def annual_mm(history):
        made = forecast(model("climatology"), history, year, delay_days=0)
        return made.query("lead_days == 1").groupby("place").forecast_mm.sum()

    fine_mm = annual_mm(replace(HISTORY, is_coarse=~HISTORY.is_coarse))
    assert fine_mm.to_numpy() == pytest.approx(normal_curves().sum(axis=0), rel=0.002)
    assert annual_mm(HISTORY)["Sirohi"] < 0.7 * fine_mm["Sirohi"]


def test_sirohi_is_forecast_wetter_on_fine_readings():
    fine = replace(HISTORY, is_coarse=~HISTORY.is_coarse)
    coarse, fine = (run(REGIONAL, each).query("place == 'Sirohi'") for each in (HISTORY, fine))
    assert fine.forecast_mm.sum() > 1.15 * coarse.forecast_mm.sum()


def test_any_number_of_places_is_forecast():
    gauges = tuple(
        Place(f"{each.name} {copy}", each.district, each.latitude, each.longitude)
        for copy in (1, 2)
        for each in HISTORY.places
    )[:40]
    arrays = {name: np.tile(getattr(HISTORY, name), 2)[:, :40] for name in ("rain_mm", "is_coarse")}
    made = run(REGIONAL, replace(HISTORY, places=gauges, **arrays))
    assert list(made.forecast_mm[66:]) == list(run(REGIONAL).forecast_mm[:14])


def test_a_target_date_that_the_model_learnt_from_is_flagged():
    assert list(run(REGIONAL, issue_date=date(2014, 12, 30)).in_training[:2]) == [True, False]


def test_loading_models_prints_nothing_and_leaves_tensorflow_alone():
    program = """if True:
        import pathlib, sys
        from forecaster.model import catalogue, forecasting
        for name in catalogue.DAILY_MODELS:
            catalogue.load_model(name, pathlib.Path("no-models"))
        assert not {"tensorflow", "keras"} & set(sys.modules)
    """
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")

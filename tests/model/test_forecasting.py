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
from forecaster.model.cards import read_card
from forecaster.model.catalogue import DAILY_MODELS, NETWORKS, Model, card_path, load_model
from forecaster.model.distribution import BANDS, CENTRES_MM
from forecaster.model.features import record_of
from forecaster.model.forecasting import HISTORY_DAYS, forecast
from forecaster.model.known_readings import morning_of
from forecaster.model.predictors import NetworkPredictor
from forecaster.model.versions import REGIONAL
from forecaster.rain.classes import EVENT_MM, intensity_of
from forecaster.rain.days import DAY, date_range
from forecaster.rain.history import Place
from forecaster.rain.normals import normal_curves
from tests.model.histories import ARRAYS, between, simulated_history, with_gaps
from tests.weather import ATLAS, DISTRICTS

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
    return forecast([model(name)], history, [issue_date], delay_days=delay_days)


@given(history=gappy, issue_date=issue_dates, delay_days=delays)
def test_a_forecast_depends_on_nothing_later_or_much_earlier(history, issue_date, delay_days):
    known = between(history, issue_date - HISTORY_DAYS * DAY, issue_date - delay_days * DAY)
    models = list(map(model, DAILY_MODELS))
    assert_frame_equal(
        forecast(models, history, [issue_date], delay_days=delay_days),
        forecast(models, known, [issue_date], delay_days=delay_days),
        check_exact=True,
    )


@pytest.mark.parametrize("name", [REGIONAL, "dwrpm"])
def test_a_forecast_is_the_same_in_any_batch(name):
    history, dates = with_gaps(HISTORY, 0.1, 0), date_range(JULY - 70 * DAY, JULY)
    alone = pd.concat([run(name, history, each, 1) for each in dates[::10]], ignore_index=True)
    together = forecast([model(name)], history, dates, delay_days=1)
    together = together[together.issue_date.isin(alone.issue_date)].reset_index(drop=True)
    assert_frame_equal(together, alone, check_exact=True)


@given(history=gappy, issue_date=issue_dates, wetness=st.sampled_from([0, 1, 30]))
def test_figures_never_contradict_each_other(history, issue_date, wetness):
    history = replace(
        history, rain_mm=history.rain_mm * wetness, field_mm=history.field_mm * wetness
    )
    made = forecast([model(REGIONAL), model("climatology")], history, [issue_date], delay_days=0)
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
    made = forecast([model(name)], HISTORY, dates, delay_days=1)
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
    storm.field_mm[(JULY - dry.first_date).days - 1, distance < 2] = 80
    before, after = (
        run(REGIONAL, each, delay_days=1).query("place == 'Jhalawar'") for each in (dry, storm)
    )
    assert after.forecast_mm.iloc[0] > 1.5 * before.forecast_mm.iloc[0]


@pytest.mark.parametrize("name", [REGIONAL, "dwrpm", "persistence"])
def test_only_the_place_whose_readings_are_stale_falls_back_to_climatology(name):
    history = replace(HISTORY, rain_mm=HISTORY.rain_mm.copy())
    today = (JULY - history.first_date).days
    history.rain_mm[today - 3 :, 0] = history.rain_mm[today - 2 :, 1] = np.nan
    made, usual = run(name, history), run("climatology", history)
    assert list(made.query("lead_days == 1").is_climatological) == [True] + [False] * 32
    assert list(made.newest_reading_date.dt.day[:15:5]) == [19, 20, 23]
    assert list(made.forecast_mm[:5]) == list(usual.forecast_mm[:5])
    assert list(made.forecast_mm[5:7]) != list(usual.forecast_mm[5:7])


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
    assert made.forecast_mm.to_numpy() == pytest.approx(reading_mm.repeat(5), abs=0.0051)
    assert list(made.target_date.dt.day[:2]) == [24, 25]


def test_climatology_is_brought_to_the_normal_for_fine_readings():
    year = date_range(date(2019, 12, 31), date(2020, 12, 30))

    def annual_mm(history):
        made = forecast([model("climatology")], history, year, delay_days=0)
        return made.query("lead_days == 1").groupby("place").forecast_mm.sum()

    fine_mm = annual_mm(replace(HISTORY, is_coarse=~HISTORY.is_coarse))
    assert fine_mm.to_numpy() == pytest.approx(normal_curves(DISTRICTS).sum(axis=0), rel=0.002)
    assert annual_mm(HISTORY)["Sirohi"] < 0.7 * fine_mm["Sirohi"]


def test_sirohi_is_forecast_wetter_on_fine_readings():
    fine = replace(HISTORY, is_coarse=~HISTORY.is_coarse)
    coarse, fine = (run(REGIONAL, each).query("place == 'Sirohi'") for each in (HISTORY, fine))
    assert fine.forecast_mm.sum() > 1.15 * coarse.forecast_mm.sum()


def test_any_number_of_places_is_forecast():
    gauges = tuple(
        Place(f"{each.name} {copy}", each.area, each.latitude, each.longitude)
        for copy in (1, 2, 3)
        for each in HISTORY.places
    )[:70]
    arrays = {name: np.tile(getattr(HISTORY, name), 3)[:, :70] for name in ARRAYS[:3]}
    made = run(REGIONAL, replace(HISTORY, places=gauges, **arrays), delay_days=1)
    assert list(made.forecast_mm[330:]) == list(run(REGIONAL, delay_days=1).forecast_mm[:20])


def test_a_target_date_that_the_model_learnt_from_is_flagged():
    assert list(run(REGIONAL, issue_date=date(2014, 12, 30)).in_training[:2]) == [True, False]


@given(history=gappy, issue_date=issue_dates)
def test_at_delay_0_a_hindcast_sees_this_mornings_districts_but_not_its_grid(history, issue_date):
    today = (issue_date - history.first_date).days
    stormy = replace(history, field_mm=history.field_mm.copy())
    stormy.field_mm[today] = 150
    assert_frame_equal(run(REGIONAL, stormy, issue_date), run(REGIONAL, history, issue_date))


def test_a_live_run_uses_whatever_has_come():
    stormy = replace(HISTORY, field_mm=HISTORY.field_mm.copy())
    stormy.field_mm[(JULY - HISTORY.first_date).days] = 60
    live = forecast([model(REGIONAL)], stormy, [JULY], delay_days=0, is_live=True)
    assert live.forecast_mm.sum() > 1.2 * run(REGIONAL, stormy).forecast_mm.sum()


def test_at_delay_0_only_areas_that_the_districts_cover_have_this_mornings_reading():
    history = simulated_history(JULY - 9 * DAY, JULY, areas=ATLAS.distinct)
    history.rain_mm[-1] = np.where(np.arange(len(history.places)) < 33, 12, 99)
    made = run("persistence", history).query("lead_days == 1").set_index("place")
    assert made.forecast_mm[["Kota", "Balotra", "Bisalpur catchment"]].tolist() == [12, 12, 12]
    assert made.newest_reading_date["Gandhi Sagar catchment"].date() == JULY - DAY


def test_on_a_day_with_gauges_the_other_districts_are_a_day_old():
    history = replace(HISTORY, is_local=HISTORY.is_local.copy())
    history.is_local[:, 0] = True
    made = run("persistence", history).query("lead_days == 1")
    assert made.newest_reading_date.dt.day.tolist() == [23] + [22] * 32


class CountingNetwork:
    """Says 10 mm for the first day after the newest reading, 20 for the second, and so on."""

    def predict(self, record, days, *, is_morning):
        return np.broadcast_to(np.arange(10, 70, 10, "f4"), (len(days), len(record.position), 6))


class SureNetwork:
    """Is sure of the band from 21 to 28 mm."""

    def predict(self, record, days, *, is_morning):
        return np.broadcast_to(np.eye(BANDS, dtype="f4")[11], (len(days), 33, 8, BANDS))


def stand_in(design, network, history=HISTORY, delay_days=1, **card):
    card = read_card(card_path(design, Path("no-models"))).model_copy(update=card)
    stood = Model(design, "v", NetworkPredictor(card, network))
    return forecast([stood], history, [JULY], delay_days=delay_days).query("place == 'Sirohi'")


@pytest.mark.parametrize(
    ("delay_days", "said_mm"),
    [(0, [10, 20, 30, 40, 50]), (1, [20, 30, 40, 50, 60]), (3, [40, 50, 60])],
)
def test_delay_and_lead_choose_the_horizon_and_past_the_last_is_climatology(delay_days, said_mm):
    made = stand_in("dwrpm", CountingNetwork(), delay_days=delay_days, horizon_weights=[1] * 6)
    usual_mm = run("climatology").query("place == 'Sirohi'").forecast_mm.tolist()
    assert made.forecast_mm.tolist() == said_mm + usual_mm[len(said_mm) :]
    assert made.is_climatological.sum() == 5 - len(said_mm)


def test_on_fine_readings_a_network_is_corrected_by_the_root_of_the_grids_bias():
    fine = replace(HISTORY, is_coarse=~HISTORY.is_coarse)
    made = stand_in("dwrpm", CountingNetwork(), fine, horizon_weights=[1] * 6)
    assert made.forecast_mm.iloc[0] == pytest.approx(20 * 1.7**0.5, rel=0.02)


def test_fine_readings_reach_a_network_divided_by_the_root_of_the_grids_bias():
    even = replace(HISTORY, rain_mm=np.full_like(HISTORY.rain_mm, 20))
    fine, sirohi = replace(even, is_coarse=~even.is_coarse), DISTRICTS.names.index("Sirohi")
    record = record_of(fine, morning_of(fine))
    for rain_mm in (record.rain_mm, record.morning.place_mm):
        assert rain_mm[-1, sirohi] == pytest.approx(20 / 1.7**0.5, rel=0.02)
    assert record_of(even).rain_mm[-1, sirohi] == 20


def test_a_horizons_weight_mixes_the_network_with_climatology():
    made = stand_in(
        REGIONAL, SureNetwork(), rainy_odds=1, horizon_weights=[1, 1, 0.25, 0, 0, 0, 0, 0]
    )
    usual = run("climatology").query("place == 'Sirohi'")
    for column, sure in (("forecast_mm", CENTRES_MM[11]), ("p_moderate", 1)):
        theirs = usual[column].tolist()
        expected = [sure, 0.25 * sure + 0.75 * theirs[1], *theirs[2:]]
        assert made[column].tolist() == pytest.approx(expected, abs=0.01)


def test_an_areas_forecast_does_not_depend_on_the_order_of_the_areas():
    def by_place(areas):
        history = simulated_history(JULY - 30 * DAY, JULY, areas=ATLAS.select(areas))
        history = replace(history, is_coarse=~history.is_coarse)
        made = run(REGIONAL, history).set_index(["place", "lead_days"])
        return made[FIGURES].sort_index(kind="stable")

    areas = ATLAS.on_map("districts-33")
    assert_frame_equal(by_place(areas), by_place(areas[::-1]), atol=0.011)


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

import math
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from forecaster.errors import ForecasterError, UsageError
from forecaster.geography.grids import WINDOW
from forecaster.model.cards import (
    checksum,
    read_card,
    read_guided_card,
    read_weights,
    write_card,
    write_model,
)
from forecaster.model.catalogue import card_path, choose_version, daily_models, load_model
from forecaster.model.distribution import EDGES_MM, expected_mm
from forecaster.model.forecasting import forecast
from forecaster.model.guided import band_chances, branch
from forecaster.model.guided_inputs import area_guidance
from forecaster.model.guided_weights import ModelWeights, SharedWeights, Weights
from forecaster.model.runtime import Network
from forecaster.model.versions import GUIDED, REGIONAL, Level, official_version
from tests.guidance import even_run
from tests.model.guidance import even_guidance
from tests.model.histories import between, simulated_history
from tests.weather import DISTRICTS

JULY, JANUARY = date(2026, 7, 20), date(2026, 1, 20)
EVENING_RUN = datetime(2026, 7, 19, 18, tzinfo=UTC)
HISTORY = simulated_history(date(2025, 6, 1), JULY)
NOWHERE = Path("no-models")
CARD = read_guided_card(card_path(GUIDED, NOWHERE))
MODELS = ("aifs", "gefs", "ifs", "never-seen")
SUBSETS = [each for size in range(1, 5) for each in combinations(MODELS, size)]


@cache
def models():
    return daily_models(GUIDED, NOWHERE)[:2]


def run(*runs, issue_date=JULY, history=HISTORY, **options):
    """Each model's rows, by its name."""
    made = forecast(models(), history, [issue_date], delay_days=1, runs=runs, **options)
    return {
        name: rows.drop(columns=["model", "model_version"]).reset_index(drop=True)
        for name, rows in made.groupby("model")
    }


def test_with_no_guidance_it_is_the_rain_only_forecast_and_the_network_runs_once(monkeypatch):
    calls, predict = [], Network.predict
    monkeypatch.setattr(Network, "predict", lambda *a, **k: calls.append(1) or predict(*a, **k))
    made = run()
    assert_frame_equal(made[GUIDED], made[REGIONAL], check_exact=True)
    assert (set(made), len(calls)) == ({GUIDED, REGIONAL}, 1)
    assert made[GUIDED].guidance_run_at.isna().all()


@pytest.mark.parametrize(
    ("hours_later", "in_hindcast", "live"),
    [(6, False, True), (0, True, True), (-48, True, True), (-54, False, False)],
)
def test_a_hindcast_uses_only_runs_published_by_0930_and_none_over_two_days_old(
    hours_later, in_hindcast, live
):
    storm = even_run("ifs", EVENING_RUN + timedelta(hours=hours_later), [40] * 8)
    for is_live, is_used in ((False, in_hindcast), (True, live)):
        made = run(storm, is_live=is_live)
        assert ("ifs" in made, made[GUIDED].equals(made[REGIONAL])) == (is_used, not is_used)


def test_each_lead_takes_the_newest_run_that_reaches_it():
    older = even_run("ifs", EVENING_RUN - timedelta(days=1), [1, 2, 3, 4, 5])
    made = run(even_run("ifs", EVENING_RUN, [10, 20]), older)
    raw, guided = (made[name].query("place == 'Kota'") for name in ("ifs", GUIDED))
    assert list(raw.forecast_mm) == [10, 20, 4, 5]
    assert list(guided.guidance_run_at.dt.day.fillna(0)) == [19, 19, 18, 18, 0]
    assert_frame_equal(*(made[name].query("lead_days == 5") for name in (GUIDED, REGIONAL)))


def test_a_day_that_the_newest_run_lacks_comes_from_the_run_before():
    older = even_run("ifs", EVENING_RUN - timedelta(days=1), [1, 2, 3, 4])
    made = run(even_run("ifs", EVENING_RUN, [10, np.nan, 30]), older)
    assert list(made["ifs"].query("place == 'Kota'").forecast_mm) == [10, 3, 30]


def test_an_area_that_a_run_does_not_cover_is_not_guided_by_it():
    east_only = even_run("ncum", EVENING_RUN, [30] * 5)
    east_only.rain_mm[:, np.tile(WINDOW.longitudes < 74, WINDOW.rows)] = np.nan
    made = run(east_only)
    is_guided = made[GUIDED].groupby("place").guidance_run_at.count() > 0
    assert (is_guided["Kota"], is_guided["Jaisalmer"]) == (True, False)
    assert set(made["ncum"].forecast_mm) == {30}
    assert made[GUIDED].forecast_mm.notna().all()


def test_a_storm_next_door_counts_for_something_but_the_raw_figure_is_the_areas_own():
    storm = even_run("ifs", EVENING_RUN, [0] * 5)
    kota, bundi, barmer = (DISTRICTS.resolve(name) for name in ("Kota", "Bundi", "Barmer"))
    storm.rain_mm[:, DISTRICTS.select([kota]).window_shares[:, 0] > 0] = 100
    seen = area_guidance([storm], DISTRICTS.select([kota, bundi, barmer]), [JULY])
    raw_mm, near_mm, wide_mm = (each[0, ::5] for each in (seen.raw_mm, seen.near_mm, seen.wide_mm))
    assert (raw_mm[0], raw_mm[2], near_mm[2]) == (pytest.approx(100), 0, 0)
    assert raw_mm[0] > near_mm[0] > near_mm[1] > wide_mm[1] > wide_mm[2] > 0
    assert list(seen.days_ahead[0, :2]) == [1.375, 2.375]


def test_with_stale_readings_guidance_still_forecasts():
    stale = between(HISTORY, HISTORY.first_date, JULY - timedelta(days=10))
    made = run(even_run("gefs", EVENING_RUN, [40] * 5), history=stale)
    assert made[REGIONAL].is_climatological.all()
    assert not made[GUIDED].is_climatological.any()
    assert made[GUIDED].query("lead_days == 1").forecast_mm.min() > 30


@pytest.mark.parametrize("model", MODELS)
def test_in_winter_dry_guidance_is_dry_and_a_disturbance_is_believed(model):
    run_at = datetime(2026, 1, 19, 18, tzinfo=UTC)
    dry = replace(HISTORY, rain_mm=HISTORY.rain_mm * 0, field_mm=HISTORY.field_mm * 0)
    made = run(even_run(model, run_at, [0, 20, 0.2, 0, 0]), issue_date=JANUARY, history=dry)[GUIDED]
    wet, others = made.query("lead_days == 2"), made.query("lead_days != 2")
    assert wet.forecast_mm.between(10, 28).all()
    assert wet.p_rainy.min() > 0.6
    assert (others.forecast_mm.max() < 0.5, others.p_rainy.max() < 0.05) == (True, True)
    assert set(others.headline_class) == {"no rain"}


def test_the_arithmetic():
    """Trusts of 3 and 1 give 0.75 of 10 mm and 0.25 of 2 x 3 mm, and a share of 4 in 5."""
    plain = ModelWeights(trust=math.log(3) + 1, smoothing=0, scale=0, power=1, wetness=0)
    doubled = plain.model_copy(update={"trust": 1, "scale": math.log(2)})
    shared = dict.fromkeys(SharedWeights.model_fields, 0) | {"trust_per_day": -0.5}
    weights = Weights(shared=shared, models={"ifs": plain}, unseen=doubled)
    own = branch(weights, even_guidance({"ifs": [10], "other": [3]}, days_ahead=5), np.ones(1))
    assert own.mixed_mm(np.array([4.0])) == pytest.approx([0.8 * 9 + 0.2 * 4])
    # Half the days are wet, and those are exponential with a mean of 18 mm.
    chance = own.mixed_chances(np.array([[18.0]]), np.array([[0.1]]))
    assert chance.item() == pytest.approx(0.8 * 0.5 / math.e + 0.2 * 0.1, rel=1e-3)


@given(
    st.sampled_from(SUBSETS),
    st.lists(st.floats(0, 900), min_size=4, max_size=4),
    st.floats(1, 8),
    st.floats(10, 400_000),
)
def test_any_subset_age_and_size_gives_one_coherent_distribution(subset, rain_mm, days, size_km2):
    said = {model: [mm] for model, mm in zip(subset, rain_mm, strict=False)}
    own = branch(CARD.weights, even_guidance(said, days_ahead=days), np.array([size_km2]))
    from_each_edge = own.chances_of(EDGES_MM[None, 1:-1])
    chances = band_chances(from_each_edge)
    assert (np.diff(from_each_edge) <= 0).all()
    assert chances.sum() == pytest.approx(1)
    assert expected_mm(chances) == pytest.approx(own.expected_mm, rel=0.12, abs=0.02)
    assert 0 < own.share.item() < 1


def test_trust_falls_with_lead_and_is_least_for_a_model_never_seen():
    def share(model, days):
        return branch(CARD.weights, even_guidance({model: [9]}, days_ahead=days), np.ones(1)).share

    assert all(share(model, 1.4) > share(model, 3.4) > share(model, 7.4) for model in MODELS)
    assert min(MODELS, key=lambda model: share(model, 1.4)) == "never-seen"


@pytest.mark.parametrize("model", ["gefs", "never-seen"])
def test_rain_that_was_never_verified_is_not_amplified(model):
    rain_mm = np.array([0, 0.3, 3, 30, 150], np.float32)
    own = branch(CARD.weights, even_guidance({model: rain_mm}), np.ones(5))
    assert (own.expected_mm <= rain_mm + 1e-4).all()


def test_the_shipped_weights_learnt_nothing_in_the_state_and_are_of_the_shipped_network():
    assert not any(span.in_state for span in CARD.fitted)
    assert CARD.fitted_beside == load_model(REGIONAL, NOWHERE).version


def test_an_offices_own_network_goes_under_the_guidance_and_is_named_in_the_version(tmp_path):
    path = card_path(REGIONAL, tmp_path)
    weights = read_weights(path, read_card(path)) + b"\0"
    card = read_card(path).model_copy(update={"sha256": checksum(weights)})
    write_model(tmp_path / "district", card, weights)
    joined = f"{CARD.version}+{card.sha256[:8]}"
    assert [each.version for each in daily_models(card.version, tmp_path)[:2]] == [
        card.version,
        joined,
    ]
    choose_version(card.version, tmp_path)
    guided, regional, *_ = daily_models(GUIDED, tmp_path)
    assert guided.version == official_version(GUIDED, tmp_path) == joined
    assert guided.predict.rain_only is regional.predict


@pytest.mark.parametrize("official", ["dwrpm", REGIONAL, "dwrpm-regional-88a87463", CARD.version])
def test_any_official_model_leads_the_same_daily_ones(official):
    daily = daily_models(official, NOWHERE)
    assert daily[0].version == official_version(official, NOWHERE)
    assert official.startswith(daily[0].name)
    assert len({each.name for each in daily}) == len(daily) == 6


def test_edited_weights_are_refused(tmp_path):
    card = CARD.model_copy(update={"weights": CARD.weights.model_copy(update={"models": {}})})
    write_card(tmp_path / "district", card)
    path = tmp_path / "district" / f"{card.version}.json"
    path.write_text(path.read_text().replace('"power": 1.0', '"power": 9.0'))
    with pytest.raises(ForecasterError, match="missing or damaged"):
        choose_version(card.version, tmp_path)


def test_there_is_no_guided_model_of_gauges():
    with pytest.raises(UsageError, match="no version for single gauges"):
        load_model(GUIDED, NOWHERE, level=Level.GAUGE)

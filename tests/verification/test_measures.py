"""The formulas, against worked values and against the `scores` library."""

import numpy as np
import pytest
import scores
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from forecaster.verification import measures

seeds = st.integers(0, 10_000)


def weather(seed, shape=(120, 4)):
    random = np.random.default_rng(seed)
    observed_mm = random.gamma(0.4, 20, shape).round(1)
    forecast_mm = (0.6 * observed_mm + random.gamma(0.4, 8, shape)).round(1)
    observed_mm[random.random(shape) < 0.1] = np.nan
    return forecast_mm, observed_mm


def test_errors_are_pooled_and_skip_missing_days():
    errors = measures.pooled_errors([[3, 0], [1, 9]], [[0, 4], [1, np.nan]])
    assert errors == measures.Errors(3, pytest.approx((25 / 3) ** 0.5), 7 / 3, -1 / 3)


def test_a_score_with_nothing_to_stand_on_is_none():
    assert measures.pooled_errors([1], [np.nan]) == measures.Errors(0, None, None, None)
    assert measures.skill([1], [0], [0]) is None
    dry = measures.contingency([0, 0], [0, 0], 2.5)
    assert (dry.pod, dry.far, dry.csi, dry.ets) == (None, None, None, None)


@given(seeds)
def test_errors_agree_with_the_scores_library(seed):
    ours = measures.pooled_errors(*weather(seed))
    pair = [xr.DataArray(each) for each in weather(seed)]
    theirs = (scores.continuous.rmse, scores.continuous.mae, scores.continuous.additive_bias)
    assert (ours.rmse_mm, ours.mae_mm, ours.bias_mm) == pytest.approx(
        [float(f(*pair)) for f in theirs]
    )


@given(seeds, st.sampled_from([2.5, 15.6]))
def test_event_scores_agree_with_the_scores_library(seed, threshold_mm):
    ours = measures.contingency(*weather(seed), threshold_mm)
    operator = scores.categorical.ThresholdEventOperator(default_event_threshold=threshold_mm)
    table = operator.make_contingency_manager(*(xr.DataArray(each) for each in weather(seed)))
    theirs = (
        table.probability_of_detection(),
        table.false_alarm_ratio(),
        table.critical_success_index(),
        table.equitable_threat_score(),
    )
    assert (ours.pod, ours.far, ours.csi, ours.ets) == pytest.approx(
        [float(each) for each in theirs]
    )


@given(seeds)
def test_brier_skill_agrees_with_the_scores_library(seed):
    forecast_mm, observed_mm = weather(seed)
    chance, happened = forecast_mm / (forecast_mm + 5), measures.reached(observed_mm, 2.5)
    usual = np.full_like(chance, 0.4)
    ours, theirs = (
        float(scores.probability.brier_score(xr.DataArray(each), xr.DataArray(happened)))
        for each in (chance, usual)
    )
    assert measures.skill(chance, usual, happened) == pytest.approx(1 - ours / theirs)


def test_reliability_counts_what_followed_each_chance():
    bins = measures.reliability([0.1, 0.1, 0.6, 0.7, 1.0, 0.5], [0, 1, 1, 1, 1, np.nan])
    assert [(each.n, each.happened) for each in bins] == [
        (2, 0.5),
        (0, None),
        (0, None),
        (2, 1),
        (1, 1),
    ]


def test_the_interval_holds_the_skill_and_counts_days_not_districts():
    forecast_mm, observed_mm = weather(1, (400, 1))
    arrays = forecast_mm, np.full_like(forecast_mm, 8), observed_mm
    low, high = measures.skill_interval(*arrays)
    assert low < measures.skill(*arrays) < high
    copies = measures.skill_interval(*(np.tile(each, 33) for each in arrays))
    assert copies == pytest.approx((low, high))
    assert measures.skill_interval(*(each[:30] for each in arrays)) is None

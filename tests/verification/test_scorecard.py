from dataclasses import astuple, replace

import numpy as np
import pytest

from forecaster.rain.classes import EVENT_MM
from forecaster.rain.history import places_of
from forecaster.verification.network_adjustments import best_odds, best_weight
from forecaster.verification.scorecard import Hindcasts, score
from tests.weather import DISTRICTS

DATES = np.arange("2017-05-30", "2017-06-03", dtype="datetime64[D]")
OBSERVED_MM = np.float32([[0], [4], [10], [20]])


def hindcasts(model, forecast_mm, chance):
    amounts, chances = np.float32(forecast_mm)[:, None], np.float32(chance)[:, None]
    return Hindcasts(
        model,
        "v",
        1,
        amounts < 0,
        amounts,
        amounts,
        amounts,
        dict.fromkeys([*EVENT_MM, "p_local_heavy"], chances),
    )


def scorecard():
    ours = hindcasts("ours", [2, 4, 7, 16], [0.2, 0.6, 0.9, 1])
    usual = hindcasts("climatology", [5] * 4, [0.5] * 4)
    return score([ours, usual], OBSERVED_MM, DATES, places_of(DISTRICTS)[:1])[0]


def test_skill_is_one_less_the_ratio_of_squared_errors():
    assert scorecard().overall.skill == pytest.approx(1 - (4 + 0 + 9 + 16) / (25 + 1 + 25 + 225))


def test_the_monsoon_begins_on_1_june():
    monsoon = scorecard().monsoon
    assert (monsoon.errors.n, monsoon.skill) == (2, pytest.approx(1 - (9 + 16) / (25 + 225)))


def test_brier_skill_is_that_of_our_chances_against_climatologys():
    assert scorecard().events[0].brier_skill == pytest.approx(1 - (0.04 + 0.16 + 0.01 + 0) / 1)


@pytest.mark.parametrize(
    ("fell_mm", "weight"), [([1, -2, np.nan], 0.5), ([9, -9, 1], 1), ([-2, 4, 0], 0)]
)
def test_a_network_is_trusted_as_far_as_its_departures_came_true(fell_mm, weight):
    assert best_weight(np.array([2.0, -4, 3]), np.array(fell_mm)) == pytest.approx(weight)


def test_even_chances_that_come_true_three_times_in_five_have_their_odds_raised_by_half():
    assert best_odds(np.full(6, 0.5), np.array([1, 1, 1, 0, 0, np.nan])) == 1.5


def test_a_model_that_needs_guidance_is_compared_with_the_others_on_its_own_days():
    raw = replace(hindcasts("ifs", [np.nan, 6, np.nan, 10], [np.nan] * 4), needs_guidance=True)
    ours = hindcasts("ours", [2, 4, 7, 16], [0.2, 0.6, 0.9, 1])
    usual = hindcasts("climatology", [5] * 4, [0.5] * 4)
    of_raw, of_ours, _ = score([raw, ours, usual], OBSERVED_MM, DATES, places_of(DISTRICTS)[:1])
    assert (of_raw.overall.errors.n, of_ours.overall.errors.n) == (2, 4)
    assert of_raw.overall.skill == pytest.approx(1 - (4 + 100) / (1 + 225))
    assert of_ours.same_days["ifs"].skill == pytest.approx(1 - (0 + 16) / (1 + 225))
    assert of_ours.same_days["ifs"].brier_skills[2.5] == pytest.approx(1 - 0.16 / 0.5)


def test_a_heavy_cell_is_scored_only_where_cells_were_read():
    cards = [
        hindcasts("ours", [0] * 4, [0.2, 0.6, 0.9, 1]),
        hindcasts("climatology", [5] * 4, [0.5] * 4),
    ]
    wettest_mm = np.float32([[10], [64.5], [np.nan], [70]])
    scores = score(cards, OBSERVED_MM, DATES, places_of(DISTRICTS)[:1], wettest_mm)[0].local_heavy
    assert astuple(scores) == pytest.approx((3, 2, 1.8, 1 - (0.04 + 0.16) / 0.75))

import numpy as np
import pytest

from forecaster.model.distribution import BANDS, band_of, expected_mm, spread_figures


def chances_of(shares):
    chances = np.zeros((1, BANDS), np.float32)
    chances[0, band_of(np.float32(list(shares)))] = list(shares.values())
    return chances


def test_worked_figures():
    chances = chances_of({0: 0.4, 3: 0.4, 70: 0.2})
    figures = {name: each[0] for name, each in spread_figures(chances, np.ones(1)).items()}
    assert figures == pytest.approx(
        {
            "low_mm": 0,
            "median_mm": 2.5 + (4 - 2.5) / 4,
            "high_mm": (64.5 + 90) / 2,
            "p_rainy": 0.6,
            "p_moderate": 0.2,
            "p_heavy": 0.2,
        }
    )
    assert expected_mm(chances)[0] == pytest.approx(0.4 * 10**0.5 + 0.2 * (64.5 * 90) ** 0.5)


def test_scaling_moves_amounts_and_chances_together():
    figures = spread_figures(chances_of({1.2: 1}), np.array([2.0]))
    assert figures["median_mm"][0] == pytest.approx(2.6)
    assert figures["p_rainy"][0] == pytest.approx((3.2 - 2.5) / (3.2 - 2))


def test_a_threshold_belongs_to_the_band_above_and_no_amount_is_out_of_range():
    below, at = band_of(np.float32([[2.49, 15.59, 64.49], [2.5, 15.6, 64.5]]))
    assert list(at - below) == [1, 1, 1]
    assert list(band_of(np.float32([0, 900]))) == [0, BANDS - 1]

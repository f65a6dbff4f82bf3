import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.model import headlines
from forecaster.model.distribution import BANDS, band_of, spread_figures, with_rainy_odds
from forecaster.rain.classes import INTENSITIES

ONE = np.ones(1, np.float32)


def sure_of(rain_mm):
    return np.eye(BANDS, dtype=np.float32)[[band_of(np.float32(rain_mm))]]


def headline(median_mm, chances, *, lead_days=1, is_climatological=False):
    figures = dict(
        zip(("p_rainy", "p_moderate", "p_heavy"), np.array(chances)[:, None], strict=True)
    )
    (number,) = headlines.headline_classes(
        figures, np.array([median_mm]), np.array([lead_days]), np.array([is_climatological])
    )
    return INTENSITIES[number].label


@pytest.mark.parametrize(
    ("median_mm", "chances", "options", "named"),
    [
        (0, (0.29, 0.02, 0), {}, "no rain"),
        (0.4, (0.3, 0.16, 0.01), {}, "light"),
        (0.4, (0.4, 0.166, 0.01), {}, "moderate"),
        (12.7, (0.83, 0.44, 0.09), {}, "moderate"),
        (12.7, (0.83, 0.44, 0.1), {}, "heavy"),
        (130, (1, 0.95, 0.8), {}, "very heavy"),
        (5, (0.6, 0.25, 0.06), {"lead_days": 2}, "light"),
        (5, (0.6, 0.3, 0.06), {"lead_days": 5}, "moderate"),
        (0.4, (0.4, 0.2, 0.05), {"is_climatological": True}, "very light"),
        (20, (np.nan,) * 3, {}, "moderate"),
    ],
)
def test_the_headline_names_the_gravest_class_with_a_material_chance(
    median_mm, chances, options, named
):
    assert headline(median_mm, chances, **options) == named


def test_the_chance_of_a_heavy_cell_is_the_fitted_curve_at_the_bands_centre():
    # 24.25 mm over 16 cells: x = ln(25.25 / 65.5), and 0.357 + 2.44 x + 0.994 ln 16 + 6.011 x / 4.
    log_odds = 0.357 - 2.326 + 2.756 - 1.433
    chance = headlines.local_heavy_chances(sure_of(25), ONE, np.array([16]))
    assert chance == pytest.approx(1 / (1 + np.exp(-log_odds)), abs=0.001)


@pytest.mark.parametrize(("rain_mm", "chance"), [(0, 0), (70, 1)])
def test_a_dry_area_has_no_heavy_cell_and_a_heavy_average_has_one(rain_mm, chance):
    assert headlines.local_heavy_chances(sure_of(rain_mm), ONE, np.array([40])) == pytest.approx(
        chance
    )


@given(st.integers(0, 999), st.floats(0.7, 1.8), st.integers(1, 170))
def test_heavy_rain_somewhere_is_likelier_than_a_heavy_average_and_in_a_larger_area(
    seed, scale, cells
):
    chances = np.random.default_rng(seed).dirichlet(np.ones(BANDS), 1).astype(np.float32)
    smaller, larger = (
        headlines.local_heavy_chances(chances, scale * ONE, np.array([each]))
        for each in (cells, cells + 9)
    )
    assert spread_figures(chances, scale * ONE)["p_heavy"] - 1e-6 <= smaller < larger <= 1


def test_the_chance_of_a_wet_three_days_stands_on_lead_1_and_ignores_later_days():
    figures = {"forecast_mm": np.array([10, 10, 9.9, 500, 500]), "p_heavy": np.zeros(5)}
    first, *later = headlines.wet_three_days_chances(figures)
    log_odds = -5.745 + 1.672 * np.log(30) - 0.083 * (np.log(30) - 2)
    assert first == pytest.approx(1 / (1 + np.exp(-log_odds)))
    assert np.isnan(later).all()


def test_doubled_odds_turn_an_even_chance_of_rain_into_two_in_three():
    raised = with_rainy_odds((sure_of(0) + sure_of(5)) / 2, 2)
    assert spread_figures(raised, ONE)["p_rainy"] == pytest.approx(2 / 3)

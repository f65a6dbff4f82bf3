import numpy as np
import pandas as pd
import pytest
from standard_precip.spi import SPI

from forecaster.rain.spi import spi_of

TOTALS_MM = np.random.default_rng(0).gamma(14, 30, 67)


@pytest.mark.parametrize(("shape", "rainless_years"), [(2, 0), (14, 0), (60, 0), (1.5, 20)])
def test_it_agrees_with_the_standard_precip_library(shape, rainless_years):
    totals_mm = np.random.default_rng(0).gamma(shape, 400 / shape, 67)
    totals_mm[:rainless_years] = 0
    years = pd.DataFrame({"date": pd.date_range("1951", periods=67, freq="YS"), "mm": totals_mm})
    expected = SPI().calculate(years, "date", "mm", fit_type="mle")["mm_calculated_index"]
    assert [spi_of(each, totals_mm) for each in totals_mm] == pytest.approx(
        list(expected), abs=0.01
    )


def test_a_total_far_beyond_the_record_is_still_a_number():
    assert [spi_of(each, TOTALS_MM) for each in (0, 1, 5000, 1e6)] == [-4, -4, 4, 4]


def test_too_few_years_with_rain_give_none():
    assert spi_of(3, np.array([0] * 60 + [1, 2, 3, 4, 5, 6])) is None

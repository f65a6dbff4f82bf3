from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from forecaster.model.climatology import compute_climatology, shipped_climatology, usual_rain
from forecaster.rain.history import Place
from tests.model.histories import simulated_history

HISTORY = simulated_history(date(2001, 1, 1), date(2008, 12, 31))
YEARS = range(2001, 2008)


def test_mean_and_counts_are_of_the_readings_within_15_days_in_the_given_years():
    is_near = [each.month == 7 and each.year in YEARS for each in HISTORY.dates.tolist()]
    usual = compute_climatology(HISTORY, YEARS)
    july_16 = date(2000, 7, 16).timetuple().tm_yday - 1
    assert usual.mean_mm[july_16] == pytest.approx(HISTORY.rain_mm[is_near].mean(axis=0), rel=1e-4)
    assert list(usual.counts[july_16, :, 0]) == list((HISTORY.rain_mm[is_near] < 0.1).sum(axis=0))


def test_a_gauge_with_too_few_readings_takes_its_districts_climatology():
    gauges = (Place("Old", "Kota", 25, 76), Place("New", "Ajmer", 26, 74))
    rain_mm = np.full((len(HISTORY.rain_mm), 2), 3, np.float32)
    rain_mm[400:, 1] = np.nan
    history = replace(HISTORY, places=gauges, rain_mm=rain_mm, is_coarse=HISTORY.is_coarse[:, :2])
    mean_mm, _ = usual_rain(gauges, compute_climatology(history, YEARS))
    assert (mean_mm[:, 0] == 3).all()
    assert (mean_mm[:, 1] == shipped_climatology().mean_mm[:, 0]).all()

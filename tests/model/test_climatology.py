from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from forecaster.model.climatology import compute_gauge_climatology, shipped_climatology, usual_rain
from forecaster.rain.history import Place
from tests.model.histories import simulated_history
from tests.weather import ATLAS, DISTRICTS

HISTORY = simulated_history(date(2001, 1, 1), date(2008, 12, 31))
YEARS = range(2001, 2008)


def test_mean_and_counts_are_of_the_readings_within_15_days_in_the_given_years():
    is_near = [each.month == 7 and each.year in YEARS for each in HISTORY.dates.tolist()]
    usual = compute_gauge_climatology(HISTORY, YEARS)
    july_16 = date(2000, 7, 16).timetuple().tm_yday - 1
    assert usual.mean_mm[july_16] == pytest.approx(HISTORY.rain_mm[is_near].mean(axis=0), rel=1e-4)
    assert list(usual.counts[july_16, :, 0]) == list((HISTORY.rain_mm[is_near] < 0.1).sum(axis=0))


def test_a_gauge_with_too_few_readings_takes_its_districts_climatology():
    gauges = (
        Place("Old", ATLAS.resolve("Kota"), 25, 76),
        Place("New", ATLAS.resolve("Ajmer"), 26, 74),
    )
    rain_mm = np.full((len(HISTORY.rain_mm), 2), 3, np.float32)
    rain_mm[400:, 1] = np.nan
    history = replace(HISTORY, places=gauges, rain_mm=rain_mm, is_coarse=HISTORY.is_coarse[:, :2])
    mean_mm = usual_rain(history, compute_gauge_climatology(history, YEARS)).mean_mm
    assert (mean_mm[:, 0] == 3).all()
    assert mean_mm[:, 1] == pytest.approx(shipped_climatology().mean_mm(DISTRICTS)[:, 0])


def test_each_shipped_area_has_the_chances_of_its_own_record():
    climatology, areas = shipped_climatology(), ATLAS.distinct
    usual = climatology.of(areas)
    assert (usual.counts == climatology.counts[:, : len(areas)]).all()
    dry_days = dict(zip(areas, usual.counts[200, :, 0], strict=True))
    assert dry_days[ATLAS.resolve("Jodhpur division")] < dry_days[ATLAS.resolve("Jodhpur")]

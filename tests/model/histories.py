"""Simulated histories, without a warehouse."""

from dataclasses import replace

import numpy as np

from forecaster.geography.grids import COARSE, regional_field
from forecaster.geography.shares import district_means
from forecaster.intake.simulator import simulate
from forecaster.rain.history import History, district_places


def simulated_history(first_date, last_date, *, seed=0):
    grid_mm = simulate(first_date, last_date, seed=seed)
    rain_mm = district_means(grid_mm, COARSE)
    is_coarse = np.ones(rain_mm.shape, bool)
    return History(
        first_date, district_places(), rain_mm, is_coarse, regional_field(grid_mm, COARSE)
    )


def between(history, first_date, last_date):
    days = slice((first_date - history.first_date).days, (last_date - history.first_date).days + 1)
    arrays = {name: getattr(history, name)[days] for name in ("rain_mm", "is_coarse", "field_mm")}
    return replace(history, first_date=first_date, **arrays)


def with_gaps(history, rate, seed):
    """Lose whole days, single readings and cells at random, and mix coarse and fine readings."""
    random = np.random.default_rng(seed)
    lost_days = random.random((len(history.rain_mm), 1)) < rate

    def thinned(rain_mm):
        return np.where(lost_days | (random.random(rain_mm.shape) < rate), np.nan, rain_mm)

    return replace(
        history,
        rain_mm=thinned(history.rain_mm),
        field_mm=thinned(history.field_mm),
        is_coarse=random.random(history.rain_mm.shape) < 0.5,
    )

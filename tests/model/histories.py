"""Simulated histories, without a warehouse."""

from dataclasses import replace

import numpy as np

from forecaster.geography.grids import COARSE, regional_field
from forecaster.intake.simulator import simulate
from forecaster.rain.history import field_history
from tests.weather import ATLAS, DISTRICTS

ARRAYS = ("rain_mm", "is_coarse", "is_local", "field_mm")


def simulated_history(first_date, last_date, *, seed=0, areas=DISTRICTS):
    field_mm = regional_field(simulate(first_date, last_date, seed=seed), COARSE)
    return field_history(ATLAS, areas, first_date, field_mm)


def between(history, first_date, last_date):
    days = slice((first_date - history.first_date).days, (last_date - history.first_date).days + 1)
    arrays = {name: getattr(history, name)[days] for name in ARRAYS}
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

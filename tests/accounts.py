"""Sources' accounts made from arrays, for judging without a warehouse."""

import numpy as np

from forecaster.geography.grids import COARSE, FINE, regional_field, window_of
from forecaster.quality.accounts import Account, Layer
from forecaster.quality.judging import judge
from forecaster.quality.points import Kind, Region
from forecaster.quality.wettest_days import shipped_records
from forecaster.quality.witnesses import Witnesses
from forecaster.rain.sources import Source
from tests.weather import ATLAS, DISTRICTS

REGION = Region(ATLAS, shipped_records())


def account(source, first_date, region=REGION, **layers):
    days = len(next(iter(layers.values())).sent_mm)
    dates = np.datetime64(first_date) + np.arange(days)
    return Account(source, dates, region, {Kind(kind): layer for kind, layer in layers.items()})


def layer(points, rain_mm):
    return Layer(points, np.array(rain_mm, np.float32, ndmin=2))


def grid_account(first_date, rain_mm, region=REGION):
    """From (days, rows, columns) of either grid."""
    grid = FINE if rain_mm.shape[1:] == FINE.shape else COARSE
    layers = {
        "districts": layer(region.districts, DISTRICTS.grid_means(rain_mm, grid)),
        "field": layer(region.field, regional_field(rain_mm, grid)),
    }
    if grid == COARSE:
        return account(Source.COARSE_GRID, first_date, region, **layers)
    window = layer(region.window, window_of(rain_mm))
    return account(Source.PROVISIONAL_GRID, first_date, region, **layers, window=window)


def table_account(first_date, district_mm):
    """From (days, districts)."""
    districts = layer(REGION.districts, district_mm)
    return account(Source.DISTRICT_TABLE, first_date, districts=districts)


def gauge_account(first_date, points, rain_mm):
    """From (days, gauges) at the points that `REGION.gauges` gives."""
    return account(Source.GAUGES, first_date, gauges=layer(points, rain_mm))


def judged(*accounts, guidance_mm=np.nan, year_faults=()):
    """Returns the first account."""
    shape = len(accounts[0].dates), len(DISTRICTS)
    guidance = np.broadcast_to(np.float32(guidance_mm), shape)
    judge(Witnesses(accounts[0].region, accounts, lambda: guidance), year_faults)
    return accounts[0]

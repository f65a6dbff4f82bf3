"""Sources' readings made from arrays, for judging without a warehouse."""

import numpy as np

from forecaster.geography.grids import COARSE, FINE, regional_field, window_of
from forecaster.quality.cross_check import CrossCheck
from forecaster.quality.judging import judge
from forecaster.quality.points import PointKind, Region
from forecaster.quality.source_readings import Layer, SourceReadings
from forecaster.quality.wettest_days import shipped_records
from forecaster.rain.sources import Source
from tests.weather import ATLAS, DISTRICTS

REGION = Region(ATLAS, shipped_records())


def source_readings(source, first_date, region=REGION, **layers):
    days = len(next(iter(layers.values())).sent_mm)
    dates = np.datetime64(first_date) + np.arange(days)
    return SourceReadings(
        source, dates, region, {PointKind(kind): layer for kind, layer in layers.items()}
    )


def layer(points, rain_mm):
    return Layer(points, np.array(rain_mm, np.float32, ndmin=2))


def grid_readings(first_date, rain_mm, region=REGION):
    """From (days, rows, columns) of either grid."""
    grid = FINE if rain_mm.shape[1:] == FINE.shape else COARSE
    layers = {
        "districts": layer(region.districts, DISTRICTS.grid_means(rain_mm, grid)),
        "field": layer(region.field, regional_field(rain_mm, grid)),
    }
    if grid == COARSE:
        return source_readings(Source.COARSE_GRID, first_date, region, **layers)
    window = layer(region.window, window_of(rain_mm))
    return source_readings(Source.PROVISIONAL_GRID, first_date, region, **layers, window=window)


def table_readings(first_date, district_mm):
    """From (days, districts)."""
    districts = layer(REGION.districts, district_mm)
    return source_readings(Source.DISTRICT_TABLE, first_date, districts=districts)


def gauge_readings(first_date, points, rain_mm):
    """From (days, gauges) at the points that `REGION.gauges` gives."""
    return source_readings(Source.GAUGES, first_date, gauges=layer(points, rain_mm))


def judged(*sources, guidance_mm=np.nan, year_faults=()):
    """Returns the first source's readings."""
    shape = len(sources[0].dates), len(DISTRICTS)
    guidance = np.broadcast_to(np.float32(guidance_mm), shape)
    judge(CrossCheck(sources[0].region, sources, lambda: guidance), year_faults)
    return sources[0]

"""From gauges to district figures and the regional field, and how many gauges that takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.districts import district_names
from forecaster.geography.grids import COARSE, Rain, field_cells
from forecaster.geography.shares import district_areas_km2
from forecaster.rain.gauges import Site
from forecaster.rain.sources import Source

MIN_GAUGES = 2
ACTIVE_DAYS = 30
# A district larger than this needs one gauge more.
LARGE_DISTRICT_KM2 = 10_000
# One place's cloudburst says little of its district.
FEW_GAUGES_MAX_MM = 150


def gauges_needed() -> NDArray[np.int64]:
    """For each district, how many usable gauges outrank IMD's figures."""
    return MIN_GAUGES + (district_areas_km2() > LARGE_DISTRICT_KM2).astype(np.int64)


def active_gauges(is_read: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """(days, sites): the gauge reported on that day or in the ACTIVE_DAYS before it."""
    is_active = is_read.copy()
    for days in range(1, ACTIVE_DAYS + 1):
        is_active[days:] |= is_read[:-days]
    return is_active


def gauge_district_means(
    rain_mm: Rain, is_active: NDArray[np.bool_], sites: Sequence[Site]
) -> dict[Source, Rain]:
    """(days, districts) from (days, sites): the plain mean, as IMD takes it.

    Offices often leave dry gauges blank, and the wet ones alone would overstate the district.
    So a figure gets the lowest rank if under half the active gauges are in it, or one too few.
    """
    is_member = np.array([site.district for site in sites], str)[:, None] == np.array(
        district_names()
    )
    mean_mm, count = _mean_and_count(rain_mm, is_member)
    active = is_active.astype(np.float32) @ is_member.astype(np.float32)
    is_enough = (count >= gauges_needed()) & (2 * count >= active)
    can_stand_in = ~is_enough & (count >= gauges_needed() - 1) & (mean_mm < FEW_GAUGES_MAX_MM)
    missing = np.float32(np.nan)
    return {
        Source.GAUGES: np.where(is_enough, mean_mm, missing),
        Source.FEW_GAUGES: np.where(can_stand_in, mean_mm, missing),
    }


def gauge_field(rain_mm: Rain, sites: Sequence[Site]) -> Rain:
    """(days, field cells) from (days, sites), where a cell holds enough gauges with coordinates."""
    latitude = np.array([site.latitude or 0.0 for site in sites])
    longitude = np.array([site.longitude or 0.0 for site in sites])
    is_in_cell = COARSE.cell_of(latitude, longitude)[:, None] == field_cells()
    used = is_in_cell.any(axis=0)
    mean_mm, count = _mean_and_count(rain_mm, is_in_cell[:, used])
    field_mm = np.full((len(rain_mm), len(used)), np.nan, np.float32)
    field_mm[:, used] = np.where(count >= MIN_GAUGES, mean_mm, np.nan)
    return field_mm


def _mean_and_count(rain_mm: Rain, is_member: NDArray[np.bool_]) -> tuple[Rain, Rain]:
    is_read = np.isfinite(rain_mm)
    count = is_read.astype(np.float32) @ is_member.astype(np.float32)
    # Whole micrometres add up exactly, so a mean does not depend on what else is in the array.
    micrometres = np.rint(np.where(is_read, rain_mm, 0).astype(np.float64) * 1000)
    mean_mm = micrometres @ is_member.astype(np.float64) / np.maximum(count, 1) / 1000
    return mean_mm.round(2).astype(np.float32), count

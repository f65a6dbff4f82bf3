"""From gauges to district figures and the regional field, and how many gauges that takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41, Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import COARSE, Mask, Rain, field_cells
from forecaster.rain.gauges import Site
from forecaster.rain.sources import Source

MIN_GAUGES = 2
ACTIVE_DAYS = 30
# A district larger than this needs one gauge more.
LARGE_DISTRICT_KM2 = 10_000
# One place's cloudburst says little of its district.
FEW_GAUGES_MAX_MM = 150


def gauges_needed(districts: Atlas) -> NDArray[np.int64]:
    """For each district, how many usable gauges outrank IMD's figures."""
    return MIN_GAUGES + (districts.areas_km2 > LARGE_DISTRICT_KM2).astype(np.int64)


def active_gauges(is_read: Mask) -> Mask:
    """(days, sites): the gauge reported on that day or in the ACTIVE_DAYS before it."""
    is_active = is_read.copy()
    for days in range(1, ACTIVE_DAYS + 1):
        is_active[days:] |= is_read[:-days]
    return is_active


def gauge_members(sites: Sequence[Site], districts: Atlas) -> Mask:
    """(sites, districts): whose average each counts in, on either map, while all are active."""
    is_member, is_presumed = _memberships(sites, districts)
    is_new_map = _is_filed_by_new_map(np.ones((1, len(sites)), bool), sites, districts)
    return is_member | (is_presumed & is_new_map)


def _memberships(sites: Sequence[Site], districts: Atlas) -> tuple[Mask, Mask]:
    """(sites, districts): where each gauge surely lies, and where it may.

    Where 2023 split a district, "Barmer" with no coordinates may be in the smaller Barmer, or may
    lie in Balotra.
    """
    changed = districts.of_set(DISTRICTS_41)
    is_member, is_presumed = np.zeros((2, len(sites), len(districts)), bool)
    for row, site in enumerate(sites):
        name = site.new_district
        if site.latitude and site.longitude and not name:
            around = changed.area_at(site.latitude, site.longitude)
            name = around.name if around and site.district in around.former_districts else ""
        areas = Area(DISTRICTS_33, site.district), Area(DISTRICTS_41, name)
        is_member[row, districts.positions(area for area in areas if area in districts)] = True
        if not name and (remainder := Area(DISTRICTS_41, site.district)) in districts:
            is_presumed[row, districts.positions([remainder])] = True
    return is_member, is_presumed


def _is_filed_by_new_map(is_active: Mask, sites: Sequence[Site], districts: Atlas) -> Mask:
    """(days, districts): an active gauge is filed under a district that was cut from this one."""
    parents = {
        area.name: np.isin(districts.names, area.former_districts)
        for area in districts.of_set(DISTRICTS_41)
    }
    is_cut_from = np.zeros((len(sites), len(districts)), bool)
    for row, site in zip(is_cut_from, sites, strict=True):
        row[:] = parents.get(site.new_district, False)
    return np.asarray(_count(is_active, is_cut_from) > 0)


def gauge_district_means(
    rain_mm: Rain, is_active: Mask, sites: Sequence[Site], districts: Atlas
) -> dict[Source, Rain]:
    """(days, districts) from (days, sites): the plain mean, as IMD takes it.

    Offices often leave dry gauges blank, and the wet ones alone would overstate the district.
    So a figure gets the lowest rank if under half the active gauges are in it, or one too few.
    """
    needed = gauges_needed(districts)
    is_member, is_presumed = _memberships(sites, districts)
    mean_mm, count = _mean_and_count(rain_mm, is_member)
    active = _count(is_active, is_member)
    # A presumed gauge counts only while the office is seen to file by the new districts.
    if (is_new_map := _is_filed_by_new_map(is_active, sites, districts)).any():
        with_presumed = _mean_and_count(rain_mm, is_member | is_presumed)
        mean_mm, count = np.where(is_new_map, with_presumed, (mean_mm, count))
        active += is_new_map * _count(is_active, is_presumed)
    is_enough = (count >= needed) & (2 * count >= active)
    can_stand_in = ~is_enough & (count >= needed - 1) & (mean_mm < FEW_GAUGES_MAX_MM)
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


def _mean_and_count(rain_mm: Rain, is_member: Mask) -> tuple[Rain, Rain]:
    is_read = np.isfinite(rain_mm)
    count = _count(is_read, is_member)
    # Whole micrometres add up exactly, so a mean does not depend on what else is in the array.
    micrometres = np.rint(np.where(is_read, rain_mm, 0).astype(np.float64) * 1000)
    mean_mm = micrometres @ is_member.astype(np.float64) / np.maximum(count, 1) / 1000
    return mean_mm.round(2).astype(np.float32), count


def _count(is_marked: Mask, is_member: Mask) -> Rain:
    return is_marked.astype(np.float32) @ is_member.astype(np.float32)

"""Checks of gauges against their own past and their neighbours' same day.

None looks ahead, so later readings never change an earlier day's verdict.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import Rain
from forecaster.geography.places import distance_km
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.gauges import Quality, Site

Mask = NDArray[np.bool_]

NEIGHBOUR_KM = 75

STUCK_DAYS = 4
# Light rain is read to the nearest millimetre or half, and so repeats by chance.
STUCK_LIGHT_DAYS = 7

DEAD_WINDOW_DAYS = 30
DEAD_MISSED_DAYS = 4
WET_NEIGHBOUR_MM = 10
WET_NEIGHBOUR_SHARE = 2 / 3

SPIKE_MM = 150
# From here on, one dry neighbour is enough to doubt a reading; below, it takes two.
GREAT_SPIKE_MM = 300
SUPPORT_SHARE = 0.05

# A day's verdict depends on this many days before it, and no more.
MEMORY_DAYS = DEAD_WINDOW_DAYS + STUCK_LIGHT_DAYS


def flag_gauges(
    rain_mm: Rain, is_partial: Mask, sites: Sequence[Site], atlas: Atlas
) -> dict[Quality, Mask]:
    """The flagged readings among (consecutive days, sites), each under one flag.

    `is_partial` marks sums of telemetry that lack some of the day's hours.
    """
    is_misplaced = np.array([site.is_misplaced for site in sites]) & ~np.isnan(rain_mm)
    is_partial = is_partial & ~is_misplaced
    sound_mm = np.where(is_misplaced | is_partial, np.float32(np.nan), rain_mm)
    is_repeating = _is_repeating(sound_mm)
    sound_mm[is_repeating] = np.nan
    are_neighbours = _are_neighbours(sites, atlas)
    # Part of a day's rain can bear a neighbour out, though it cannot contradict one.
    at_least_mm = np.where(is_partial, rain_mm, sound_mm)
    return {
        Quality.MISPLACED: is_misplaced,
        Quality.INCOMPLETE: is_partial,
        Quality.STUCK: is_repeating | _is_dead(sound_mm, are_neighbours),
        Quality.SPIKE: _is_spike(sound_mm, at_least_mm, are_neighbours),
    }


def _are_neighbours(sites: Sequence[Site], atlas: Atlas) -> Mask:
    """Near, or in the same district. Without coordinates, a gauge is at the district's centre."""
    named = {site.new_district or site.district for site in sites}
    centres = {name: atlas.land[atlas.resolve(name)].centre for name in named}
    latitude, longitude = np.array(
        [
            (site.latitude, site.longitude)
            if site.latitude
            else centres[site.new_district or site.district]
            for site in sites
        ]
    ).T
    is_near = (
        distance_km(latitude[:, None], longitude[:, None], latitude, longitude) <= NEIGHBOUR_KM
    )
    district = np.unique([site.district for site in sites], return_inverse=True)[1]
    is_near |= district[:, None] == district
    gauge_id = np.array([site.gauge_id for site in sites])
    are_neighbours: Mask = is_near & (gauge_id[:, None] != gauge_id)
    return are_neighbours


def _is_repeating(rain_mm: Rain) -> Mask:
    """The same amount day after day. The first days of a run cannot yet be known for one."""
    is_repeating = np.zeros(rain_mm.shape, bool)
    is_run = rain_mm > 0
    for days in range(2, STUCK_LIGHT_DAYS + 1):
        back = days - 1
        is_run[:back] = False
        is_run[back:] &= rain_mm[back:] == rain_mm[:-back]
        if days == STUCK_DAYS:
            is_repeating = is_run & (rain_mm >= RAINY_MM)
    return is_repeating | is_run


def _is_dead(rain_mm: Rain, are_neighbours: Mask) -> Mask:
    """Stuck at zero: since its last rain, a gauge has missed days that soaked its neighbours."""
    is_wet, weights = rain_mm >= WET_NEIGHBOUR_MM, are_neighbours.T.astype(np.float32)
    days = np.flatnonzero(is_wet.sum(axis=1) >= 2)
    wet = is_wet[days].astype(np.float32) @ weights
    reporting = np.isfinite(rain_mm[days]).astype(np.float32) @ weights
    missed = np.zeros(rain_mm.shape, np.int16)
    missed[days] = (rain_mm[days] == 0) & (wet >= 2) & (wet >= WET_NEIGHBOUR_SHARE * reporting)
    missed = missed.cumsum(axis=0, dtype=np.int16)
    forgiven = np.maximum.accumulate(missed * (rain_mm > 0), axis=0)
    window = DEAD_WINDOW_DAYS
    forgiven[window:] = np.maximum(forgiven[window:], missed[:-window])
    is_dead: Mask = (rain_mm == 0) & (missed - forgiven >= DEAD_MISSED_DAYS)
    return is_dead


def _is_spike(rain_mm: Rain, at_least_mm: Rain, are_neighbours: Mask) -> Mask:
    """A great fall with next to nothing around it. With no neighbour to ask, it is believed."""
    is_spike = rain_mm >= SPIKE_MM
    for site in np.flatnonzero(is_spike.any(axis=0)):
        days = np.flatnonzero(is_spike[:, site])
        around, fall_mm = np.ix_(days, are_neighbours[site]), rain_mm[days, site]
        is_supported = (at_least_mm[around] >= SUPPORT_SHARE * fall_mm[:, None]).any(axis=1)
        witnesses = np.isfinite(rain_mm[around]).sum(axis=1)
        is_spike[days, site] = ~is_supported & (witnesses >= 2 - (fall_mm >= GREAT_SPIKE_MM))
    return is_spike

"""Faults of a gauge as an instrument: misplaced, incomplete, or stuck at some amount or at zero.

None looks ahead, so later readings never change an earlier day's flag.
"""

import numpy as np

from forecaster.geography.grids import Mask, Rain
from forecaster.geography.land import distance_km
from forecaster.quality.points import Points
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.gauges import Quality

NEIGHBOUR_KM = 75
# Gauges are gathered into squares of this side, so that no table has a row and column for each.
SQUARE_DEGREES = 0.2

STUCK_DAYS = 4
# Light rain is read to the nearest millimetre or half, and so repeats by chance.
STUCK_LIGHT_DAYS = 7
STUCK_HOURS = 8

DEAD_WINDOW_DAYS = 30
DEAD_MISSED_DAYS = 4
WET_NEIGHBOUR_MM = 10
WET_NEIGHBOUR_SHARE = 2 / 3

# A day's flag depends on this many days before it, and no more.
MEMORY_DAYS = DEAD_WINDOW_DAYS + STUCK_LIGHT_DAYS


def flag_gauges(
    rain_mm: Rain, points: Points, *, is_misplaced: Mask, is_partial: Mask, steady_mm: Rain
) -> dict[Quality, Mask]:
    """The faulty readings among (consecutive days, gauges), each under one flag.

    `is_partial` marks sums of telemetry that lack some of the day's hours, and `steady_mm` is an
    hourly amount that came in STUCK_HOURS of them or more.
    """
    is_misplaced = is_misplaced & ~np.isnan(rain_mm)
    is_partial = is_partial & ~is_misplaced
    sound_mm = np.where(is_misplaced | is_partial, np.float32(np.nan), rain_mm)
    is_stuck = _is_repeating(sound_mm) | (np.isfinite(sound_mm) & (steady_mm >= RAINY_MM))
    sound_mm[is_stuck] = np.nan
    is_stuck |= _is_dead(sound_mm, points) | _is_dripping(sound_mm, steady_mm, points)
    return {
        Quality.MISPLACED: is_misplaced,
        Quality.INCOMPLETE: is_partial,
        Quality.STUCK: is_stuck,
    }


def _count_neighbours(points: Points, *masks: Mask) -> list[Rain]:
    """For each of (days, gauges): how many others, near or in the same district, are marked."""
    places = np.column_stack([points.latitude, points.longitude]) / SQUARE_DEGREES
    squares, square = np.unique(
        np.column_stack([places.round() * SQUARE_DEGREES, points.district]),
        axis=0,
        return_inverse=True,
    )
    north, east, district = squares.T
    is_near = distance_km(north[:, None], east[:, None], north, east) <= NEIGHBOUR_KM
    weights = (is_near | (district[:, None] == district)).T.astype(np.float32)
    order = np.argsort(square)
    starts = np.searchsorted(square[order], np.arange(len(squares)))
    counts = (np.add.reduceat(mask[:, order], starts, axis=1, dtype=np.float32) for mask in masks)
    return [(count @ weights)[:, square] - mask for count, mask in zip(counts, masks, strict=True)]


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


def _is_dripping(rain_mm: Rain, steady_mm: Rain, points: Points) -> Mask:
    """Steady light rain is widespread, so a gauge that has it among dry neighbours is stuck."""
    is_dripping = (steady_mm > 0) & (rain_mm >= WET_NEIGHBOUR_MM)
    days = np.flatnonzero(is_dripping.any(axis=1))
    if days.size:
        wet, dry = _count_neighbours(points, rain_mm[days] > 0, rain_mm[days] == 0)
        is_dripping[days] &= (wet == 0) & (dry >= 2)
    return is_dripping


def _is_dead(rain_mm: Rain, points: Points) -> Mask:
    """Whether a gauge has read zero on several of its neighbours' wet days since its last rain."""
    is_wet = rain_mm >= WET_NEIGHBOUR_MM
    days = np.flatnonzero(is_wet.sum(axis=1) >= 2)
    if len(days) < DEAD_MISSED_DAYS:
        return np.zeros(rain_mm.shape, bool)
    wet, reporting = _count_neighbours(points, is_wet[days], np.isfinite(rain_mm[days]))
    missed = np.zeros(rain_mm.shape, np.int16)
    missed[days] = (rain_mm[days] == 0) & (wet >= 2) & (wet >= WET_NEIGHBOUR_SHARE * reporting)
    missed = missed.cumsum(axis=0, dtype=np.int16)
    not_counted = np.maximum.accumulate(missed * (rain_mm > 0), axis=0)
    window = DEAD_WINDOW_DAYS
    not_counted[window:] = np.maximum(not_counted[window:], missed[:-window])
    is_dead: Mask = (rain_mm == 0) & (missed - not_counted >= DEAD_MISSED_DAYS)
    return is_dead

"""Faults that spoil a source's whole day: copies, running totals, flipped grids and the like."""

import numpy as np

from forecaster.geography.grids import COARSE, Indices, Rain, field_cells
from forecaster.quality.cross_check import DRY_MM, CrossCheck
from forecaster.quality.points import PointKind
from forecaster.quality.source_readings import Doubt, SourceReadings
from forecaster.quality.wettest_days import state_limits
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.verdicts import Extent, Rule, Verdict

COPY_DAYS = 10
# No two real days share this many different amounts, each at its own place.
COPY_AMOUNTS = 6
# Under running totals no place falls, and those that had a dry day stay level.
TOTALS_LEVEL_AMOUNTS = 3
TOTALS_FROM_MM = 10
# A grid is zero for all India if this many of the field's 357 cells are zero, and none is wet.
NATIONAL_CELLS = 250
FLIPPED_SHARE = 0.8


def doubt_faulty_days(readings: SourceReadings, cross_check: CrossCheck) -> None:
    if PointKind.FIELD in readings.layers:
        _doubt_flipped(readings)
    _doubt_copies(readings, cross_check)
    if not readings.cell_layers:
        _doubt_totals(readings, cross_check)


def doubt_implausible_days(readings: SourceReadings, cross_check: CrossCheck) -> None:
    """Wetter over the state, or drier over India, than any day of the record."""
    districts = readings.region.atlas.districts
    state_mm = districts.overall_mean(readings.district_mm())
    limits_mm = state_limits(readings.dates)
    for day in np.flatnonzero(state_mm > limits_mm).tolist():
        days = np.array([day])
        if districts.overall_mean(_without_peaks(readings, days))[0] <= limits_mm[day]:
            continue
        if districts.overall_mean(cross_check.support_mm(readings, days))[0] >= state_mm[day] / 2:
            continue
        why = f"it averages {state_mm[day]:.0f} mm over the state, more than the season ever has"
        verdict = Verdict.UNCONFIRMED
        read_mm = districts.overall_mean(cross_check.denial_mm(readings, days))[0]
        if np.isfinite(read_mm):
            verdict = Verdict.SET_ASIDE
            why += f", against {read_mm:.0f} mm from {cross_check.other_names(readings, day)}"
        readings.doubt_day(day, Doubt(verdict, Rule.BEYOND_RECORD, Extent.DAY, why))
    if PointKind.FIELD in readings.layers:
        _doubt_national_zeros(readings)


def find_copies(rain_mm: Rain) -> dict[int, int]:
    """For each of (days, points) that repeats one of the days just before it, the latest such."""
    copies: dict[int, int] = {}
    latest: dict[bytes, int] = {}
    for day in np.flatnonzero((rain_mm > 0).sum(axis=1) >= COPY_AMOUNTS).tolist():
        amounts_mm = np.fmax(rain_mm[day], -1)
        content = amounts_mm.tobytes()
        is_repeat = content in latest and day - latest[content] <= COPY_DAYS
        if is_repeat and len(np.unique(amounts_mm[amounts_mm > 0])) >= COPY_AMOUNTS:
            copies[day] = latest[content]
        latest[content] = day
    return copies


def _without_peaks(readings: SourceReadings, days: Indices) -> Rain:
    """Each district cut down to its wettest neighbour, so that one false row spoils no others."""
    mean_mm = readings.district_mm(days)
    nearby_mm = np.fmax.reduce(mean_mm[:, readings.region.districts.neighbours], axis=2)
    return np.where(mean_mm > nearby_mm, nearby_mm, mean_mm)


def _doubt_copies(readings: SourceReadings, cross_check: CrossCheck) -> None:
    copies = find_copies(readings.layers.get(PointKind.FIELD, readings.observed[0]).sent_mm)
    for day, original in copies.items():
        why = f"every amount is the same as on {readings.dates[original]}"
        readings.doubt_day(day, Doubt(Verdict.SET_ASIDE, Rule.REPEATED, Extent.DAY, why))
    # A feed may have stuck on a true day, or may be sending one day's rain for every date.
    for second in set(copies) & set(copies.values()):
        why = "the same amounts came for several later days, so their date is unknown"
        _doubt_unless_agreed(readings, copies[second], Rule.REPEATED, why, cross_check)


def _doubt_totals(readings: SourceReadings, cross_check: CrossCheck) -> None:
    rain_mm = readings.observed[0].sent_mm
    before_mm, after_mm = rain_mm[:-1], rain_mm[1:]
    is_level = (after_mm == before_mm) & (before_mm >= TOTALS_FROM_MM)
    is_rising = (after_mm > before_mm).any(axis=1) & ~(after_mm < before_mm).any(axis=1)
    wet = (before_mm >= TOTALS_FROM_MM).sum(axis=1)
    totals: set[int] = set()
    for day in np.flatnonzero(is_rising & (wet >= TOTALS_LEVEL_AMOUNTS)).tolist():
        is_run = day - 1 in totals
        if is_run or len(np.unique(before_mm[day, is_level[day]])) >= TOTALS_LEVEL_AMOUNTS:
            totals.add(day)
    why = "from one day to the next no amount falls and some stay level, as running totals do"
    for day in sorted(totals | {day + 1 for day in totals}):
        _doubt_unless_agreed(readings, day, Rule.TOTALS, why, cross_check)


def _doubt_unless_agreed(
    readings: SourceReadings, day: int, rule: Rule, why: str, cross_check: CrossCheck
) -> None:
    days = np.array([day])
    for other in cross_check.others(readings):
        pairs_mm = np.vstack([readings.district_mm(days), other.district_mm(days)])
        ours_mm, theirs_mm = pairs_mm[:, np.isfinite(pairs_mm).all(axis=0)]
        if ours_mm.size and np.abs(ours_mm - theirs_mm).mean() <= ours_mm.mean() / 2 + DRY_MM / 2:
            return
    readings.doubt_day(day, Doubt(Verdict.UNCONFIRMED, rule, Extent.DAY, why))


def _doubt_flipped(readings: SourceReadings) -> None:
    """Upside down, a grid is blank just where the land's mirror image is sea or abroad."""
    row, column = np.divmod(field_cells(), COARSE.columns)
    mirrors_land = np.isin((COARSE.rows - 1 - row) * COARSE.columns + column, field_cells())
    is_read = np.isfinite(readings.layers[PointKind.FIELD].sent_mm)
    is_flipped = (is_read[:, mirrors_land].mean(axis=1) >= FLIPPED_SHARE) & (
        is_read[:, ~mirrors_land].mean(axis=1) <= 1 - FLIPPED_SHARE
    )
    why = "its coastline is upside down, so north and south were swapped"
    for day in np.flatnonzero(is_flipped).tolist():
        readings.doubt_day(day, Doubt(Verdict.SET_ASIDE, Rule.FLIPPED, Extent.DAY, why))


def _doubt_national_zeros(readings: SourceReadings) -> None:
    field_mm = readings.layers[PointKind.FIELD].believed_mm
    is_zero = ((field_mm == 0).sum(axis=1) >= NATIONAL_CELLS) & ~(field_mm > 0).any(axis=1)
    why = "it is zero for all India, as no monsoon day has been"
    for day in np.flatnonzero(is_zero & np.isin(readings.months + 1, MONSOON_MONTHS)).tolist():
        readings.doubt_day(day, Doubt(Verdict.SET_ASIDE, Rule.FALSE_ZEROS, Extent.DAY, why))

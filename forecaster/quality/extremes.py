"""Extremes that fail the spatial consistency check or the climatological limits check."""

import calendar
from dataclasses import dataclass

import numpy as np

from forecaster.geography.grids import Indices, Rain
from forecaster.geography.land import distance_km
from forecaster.quality.cross_check import SUPPORT_SHARE, CrossCheck
from forecaster.quality.gauge_faults import NEIGHBOUR_KM
from forecaster.quality.points import PointKind
from forecaster.quality.source_readings import Doubt, Layer, SourceReadings
from forecaster.rain.verdicts import Extent, Rule, Verdict

# IMD's "very heavy". Out of season, an amount is extreme from the season's record up.
EXTREME_MM = 115.6
# A neighbour supports an amount with this share of it. A slipped decimal point leaves a tenth.
NEIGHBOUR_SHARE = 1 / 6
# A hill station can catch six times its neighbours' rain, but only in a storm that is very heavy
# around it too.
CLOUDBURST_MM = 3 * EXTREME_MM
# IMD's "extremely heavy". No district of the record has averaged it with under a third next door.
DISTRICT_FLOOD_MM = 204.5
NEAREST_GAUGES = 8
# Above this multiple of the 1 degree record, wet neighbours are not enough to support an amount.
RECORD_MULTIPLES = dict.fromkeys(PointKind, 1.5) | {PointKind.GAUGES: 3.0, PointKind.WINDOW: 2.5}
GAUGE_MEAN_MULTIPLE = 2.25
NO_NEIGHBOUR_MULTIPLE = 1.25
# Far from the state no other source could support a real flood, so the limit there is higher.
DISTANT_MULTIPLE = 3.0
# A lone gauge is called a spike if it is this wet, and its neighbours have next to nothing.
SPIKE_MM = 150
SPIKE_SHARE = 0.05


@dataclass(frozen=True)
class _Extreme:
    day: int
    point: int
    month: int
    rain_mm: float
    record_mm: float
    is_beyond_limit: bool
    nearby_mm: float
    """Its wettest neighbour; NaN if none reported."""
    needed_mm: float
    support_mm: float
    is_denied: bool
    """Another source has a reading for the place, or the guidance was dry."""


def doubt_extremes(readings: SourceReadings, cross_check: CrossCheck) -> None:
    for layer in readings.observed:
        _doubt_points(readings, layer, cross_check)
    if PointKind.DISTRICTS not in [layer.points.kind for layer in readings.observed]:
        _doubt_averages(readings, cross_check)


def _doubt_points(readings: SourceReadings, layer: Layer, cross_check: CrossCheck) -> None:
    points = layer.points
    for extreme in _suspect_extremes(readings, layer, cross_check):
        if reason := _reason(extreme, points.kind):
            rule, why = reason
            if layer in readings.cell_layers:
                where = points.position(extreme.point)
                why = f"the cell at {where} has {extreme.rain_mm:.0f} mm, and {why}"
            doubt = Doubt(Verdict.UNCONFIRMED, rule, Extent.READING, why)
            readings.doubt_point(layer, extreme.day, extreme.point, doubt)


def _suspect_extremes(
    readings: SourceReadings, layer: Layer, cross_check: CrossCheck
) -> list[_Extreme]:
    """The extremes that their own neighbours do not support, the wettest first."""
    points, is_near = layer.points, layer.points.is_reported
    multiple = np.where(is_near, RECORD_MULTIPLES[points.kind], DISTANT_MULTIPLE)
    limits_mm = points.records_mm * multiple
    extreme_mm = np.where(is_near, np.minimum(points.records_mm, EXTREME_MM), limits_mm)
    day, point = np.nonzero(layer.believed_mm >= extreme_mm.astype(np.float32)[readings.months])
    rain_mm, month = layer.believed_mm[day, point], readings.months[day]
    nearby_mm = _wettest_neighbours(layer, day, point)
    needed_mm = _needed_nearby_mm(rain_mm, points.kind)
    is_beyond = rain_mm > limits_mm[month, point]
    # Among many gauges one is often wet by chance, so it takes more to outweigh another source.
    enough_mm = SUPPORT_SHARE * rain_mm if points.kind == PointKind.GAUGES else needed_mm
    is_suspect = is_beyond | ~(nearby_mm >= enough_mm)
    if not is_suspect.any():
        return []
    days, row = np.unique(day[is_suspect], return_inverse=True)
    at, is_checked = (row, points.district[point[is_suspect]]), is_near[point[is_suspect]]
    support_mm = np.where(is_checked, cross_check.support_mm(readings, days)[at], np.nan)
    is_denied = np.isfinite(cross_check.denial_mm(readings, days)) | cross_check.was_forecast_dry(
        days
    )
    record_mm = points.records_mm[month, point]
    columns = day, point, month, rain_mm, record_mm, is_beyond, nearby_mm, needed_mm
    found = map(_Extreme, *(each[is_suspect] for each in columns), support_mm, is_denied[at])
    return sorted(found, key=lambda extreme: -extreme.rain_mm)


def _reason(extreme: _Extreme, kind: PointKind) -> tuple[Rule, str] | None:
    """Why it is unconfirmed, if it is."""
    rain_mm, nearby_mm, needed_mm = extreme.rain_mm, extreme.nearby_mm, extreme.needed_mm
    # A district's average understates a gauge or a small cell, as a neighbour does.
    is_small_scale = kind in (PointKind.GAUGES, PointKind.WINDOW) and not extreme.is_beyond_limit
    if extreme.support_mm >= (needed_mm if is_small_scale else SUPPORT_SHARE * rain_mm):
        return None
    if nearby_mm < needed_mm:
        is_spike = (
            kind == PointKind.GAUGES and rain_mm >= SPIKE_MM and nearby_mm < SPIKE_SHARE * rain_mm
        )
        rule = Rule.SPIKE if is_spike else Rule.LONE
        return rule, f"nothing around it had more than {nearby_mm:.0f} mm"
    is_unsupported = np.isnan(nearby_mm) and rain_mm > NO_NEIGHBOUR_MULTIPLE * extreme.record_mm
    if extreme.is_beyond_limit or is_unsupported:
        return Rule.BEYOND_RECORD, _beyond(extreme.month)
    if extreme.is_denied:
        return Rule.LONE, "no other source or weather model shows such rain there"
    return None


def _needed_nearby_mm(rain_mm: Rain, kind: PointKind) -> Rain:
    """What the wettest neighbour must have had to support each amount."""
    least_mm = np.zeros_like(rain_mm)
    if kind == PointKind.GAUGES:
        least_mm = np.where(rain_mm >= CLOUDBURST_MM, EXTREME_MM, 0)
    elif kind in (PointKind.DISTRICTS, PointKind.NEW_MAP):
        least_mm = np.where(rain_mm >= DISTRICT_FLOOD_MM, SUPPORT_SHARE * rain_mm, 0)
    return np.asarray(np.maximum(NEIGHBOUR_SHARE * rain_mm, least_mm))


def _doubt_averages(readings: SourceReadings, cross_check: CrossCheck) -> None:
    """Gauges or cells may each be possible, and their district's average not."""
    multiple = (
        RECORD_MULTIPLES[PointKind.DISTRICTS] if readings.cell_layers else GAUGE_MEAN_MULTIPLE
    )
    mean_mm, limits_mm = readings.district_mm(), multiple * readings.region.districts.records_mm
    for day, district in np.argwhere(mean_mm > limits_mm[readings.months]).tolist():
        support_mm = cross_check.support_mm(readings, np.array([day]))[0, district]
        if not support_mm >= SUPPORT_SHARE * mean_mm[day, district]:
            why = (
                f"they average {mean_mm[day, district]:.0f} mm, and {_beyond(readings.months[day])}"
            )
            doubt = Doubt(Verdict.UNCONFIRMED, Rule.BEYOND_RECORD, Extent.DISTRICT, why)
            readings.doubt_district(day, district, doubt)


def _beyond(month: int) -> str:
    return f"no day of {calendar.month_name[month + 1]} has brought nearly as much there"


def _wettest_neighbours(layer: Layer, day: Indices, point: Indices) -> Rain:
    """For each of these readings; NaN if no neighbour reported."""
    if layer.points.kind == PointKind.GAUGES:
        return _wettest_gauges(layer, day, point)
    around = layer.points.neighbours[point]
    around_mm = np.where(around >= 0, layer.believed_mm[day[:, None], around], np.nan)
    return np.asarray(np.fmax.reduce(around_mm, axis=1, initial=np.nan), np.float32)


def _wettest_gauges(layer: Layer, day: Indices, point: Indices) -> Rain:
    """Of the nearest that reported that day, among those within reach or in the same district."""
    points, wettest_mm = layer.points, np.full(len(day), np.nan, np.float32)
    for gauge in np.unique(point):
        at = points.latitude[gauge], points.longitude[gauge]
        away_km = distance_km(*at, points.latitude, points.longitude)
        is_near = (away_km <= NEIGHBOUR_KM) | (points.district == points.district[gauge])
        is_near[gauge] = False
        own = np.flatnonzero(point == gauge)
        around = np.ix_(day[own], is_near)
        read_km = np.where(np.isfinite(layer.believed_mm[around]), away_km[is_near], np.inf)
        reach_km = np.sort(read_km, axis=1)[:, :NEAREST_GAUGES].max(axis=1, initial=0)
        around_mm = np.where(read_km <= reach_km[:, None], layer.believed_mm[around], np.nan)
        is_enough = layer.sent_mm[around] >= NEIGHBOUR_SHARE * layer.sent_mm[day[own], gauge, None]
        around_mm = np.where(layer.is_partial[around] & is_enough, layer.sent_mm[around], around_mm)
        wettest_mm[own] = np.fmax.reduce(around_mm, axis=1, initial=np.nan)
    return wettest_mm

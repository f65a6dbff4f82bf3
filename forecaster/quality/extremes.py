"""Extremes that nothing supports: alone among their neighbours, or beyond the season's record."""

import calendar
from dataclasses import dataclass

import numpy as np

from forecaster.geography.grids import Rain
from forecaster.geography.places import distance_km
from forecaster.quality.accounts import Account, Doubt, Layer
from forecaster.quality.gauge_faults import NEIGHBOUR_KM
from forecaster.quality.points import Indices, Kind
from forecaster.quality.witnesses import SUPPORT_SHARE, Witnesses
from forecaster.rain.verdicts import Extent, Rule, Verdict

# IMD's "very heavy". Out of season, an amount is extreme from the season's record up.
EXTREME_MM = 115.6
# A neighbour supports an amount with this share of it. A slipped decimal point leaves a tenth.
NEIGHBOUR_SHARE = 1 / 6
NEAREST_GAUGES = 8
# The multiple of the record, which is of 1 degree cells, that agreeing neighbours can vouch for.
RECORD_MULTIPLES = dict.fromkeys(Kind, 1.5) | {Kind.GAUGES: 3.0, Kind.WINDOW: 2.5}
GAUGE_MEAN_MULTIPLE = 2.25
NO_NEIGHBOUR_MULTIPLE = 1.25
# Far from the state no other source could speak up for a flood, so only the absurd is doubted.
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
    support_mm: float
    is_denied: bool
    """Another source spoke of the place, or the guidance was dry."""


def doubt_extremes(account: Account, witnesses: Witnesses) -> None:
    for layer in account.observed:
        _doubt_points(account, layer, witnesses)
    if Kind.DISTRICTS not in [layer.points.kind for layer in account.observed]:
        _doubt_averages(account, witnesses)


def _doubt_points(account: Account, layer: Layer, witnesses: Witnesses) -> None:
    points = layer.points
    for extreme in _open_extremes(account, layer, witnesses):
        if reason := _reason(extreme, points.kind):
            rule, why = reason
            if layer in account.cell_layers:
                where = points.position(extreme.point)
                why = f"the cell at {where} has {extreme.rain_mm:.0f} mm, and {why}"
            doubt = Doubt(Verdict.UNCONFIRMED, rule, Extent.READING, why)
            account.doubt_point(layer, extreme.day, extreme.point, doubt)


def _open_extremes(account: Account, layer: Layer, witnesses: Witnesses) -> list[_Extreme]:
    """Those that their own neighbours do not vouch for, the wettest first."""
    points, is_near = layer.points, layer.points.is_watched
    multiple = np.where(is_near, RECORD_MULTIPLES[points.kind], DISTANT_MULTIPLE)
    limits_mm = points.records_mm * multiple
    extreme_mm = np.where(is_near, np.minimum(points.records_mm, EXTREME_MM), limits_mm)
    day, point = np.nonzero(layer.believed_mm >= extreme_mm.astype(np.float32)[account.months])
    rain_mm, month = layer.believed_mm[day, point], account.months[day]
    nearby_mm = _wettest_neighbours(layer, day, point)
    is_beyond = rain_mm > limits_mm[month, point]
    # Among many gauges one is often wet by chance, so it takes more to outweigh another source.
    share = SUPPORT_SHARE if points.kind == Kind.GAUGES else NEIGHBOUR_SHARE
    is_open = is_beyond | ~(nearby_mm >= share * rain_mm)
    if not is_open.any():
        return []
    days, row = np.unique(day[is_open], return_inverse=True)
    at, is_heard = (row, points.home[point[is_open]]), is_near[point[is_open]]
    support_mm = np.where(is_heard, witnesses.support_mm(account, days)[at], np.nan)
    is_denied = np.isfinite(witnesses.denial_mm(account, days)) | witnesses.was_forecast_dry(days)
    columns = day, point, month, rain_mm, points.records_mm[month, point], is_beyond, nearby_mm
    found = map(_Extreme, *(each[is_open] for each in columns), support_mm, is_denied[at])
    return sorted(found, key=lambda extreme: -extreme.rain_mm)


def _reason(extreme: _Extreme, kind: Kind) -> tuple[Rule, str] | None:
    """Why it is unconfirmed, if it is."""
    rain_mm, nearby_mm = extreme.rain_mm, extreme.nearby_mm
    # A district's average understates a gauge or a small cell, as a neighbour does.
    is_spot = kind in (Kind.GAUGES, Kind.WINDOW) and not extreme.is_beyond_limit
    if extreme.support_mm >= rain_mm * (NEIGHBOUR_SHARE if is_spot else SUPPORT_SHARE):
        return None
    if nearby_mm < NEIGHBOUR_SHARE * rain_mm:
        is_spike = kind == Kind.GAUGES and rain_mm >= SPIKE_MM and nearby_mm < SPIKE_SHARE * rain_mm
        rule = Rule.SPIKE if is_spike else Rule.LONE
        return rule, f"nothing around it had more than {nearby_mm:.0f} mm"
    is_unvouched = np.isnan(nearby_mm) and rain_mm > NO_NEIGHBOUR_MULTIPLE * extreme.record_mm
    if extreme.is_beyond_limit or is_unvouched:
        return Rule.BEYOND_RECORD, _beyond(extreme.month)
    if extreme.is_denied:
        return Rule.LONE, "no other source or weather model shows such rain there"
    return None


def _doubt_averages(account: Account, witnesses: Witnesses) -> None:
    """Gauges or cells may each be possible, and their district's average not."""
    multiple = RECORD_MULTIPLES[Kind.DISTRICTS] if account.cell_layers else GAUGE_MEAN_MULTIPLE
    mean_mm, limits_mm = account.district_mm(), multiple * account.region.districts.records_mm
    for day, district in np.argwhere(mean_mm > limits_mm[account.months]).tolist():
        support_mm = witnesses.support_mm(account, np.array([day]))[0, district]
        if not support_mm >= SUPPORT_SHARE * mean_mm[day, district]:
            why = (
                f"they average {mean_mm[day, district]:.0f} mm, and {_beyond(account.months[day])}"
            )
            doubt = Doubt(Verdict.UNCONFIRMED, Rule.BEYOND_RECORD, Extent.DISTRICT, why)
            account.doubt_district(day, district, doubt)


def _beyond(month: int) -> str:
    return f"no day of {calendar.month_name[month + 1]} has brought nearly as much there"


def _wettest_neighbours(layer: Layer, day: Indices, point: Indices) -> Rain:
    """For each of these readings; NaN if no neighbour reported."""
    if layer.points.kind == Kind.GAUGES:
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
        is_near = (away_km <= NEIGHBOUR_KM) | (points.home == points.home[gauge])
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

"""Applying the operator's confirmations and rejections, which outrank every check."""

from collections.abc import Sequence

import numpy as np

from forecaster.geography.areas import DISTRICTS_41
from forecaster.geography.grids import Indices
from forecaster.quality.points import PointKind
from forecaster.quality.source_readings import Doubt, Layer, SourceReadings
from forecaster.rain.verdicts import Extent, Rule, Ruling, Verdict

REJECTED = Doubt(Verdict.SET_ASIDE, Rule.REJECTED, Extent.READING, "the operator rejected it")
# Amounts are stored to 0.01 mm.
SAME_MM = 0.006


def apply_rulings(
    readings: SourceReadings, rulings: Sequence[Ruling], gauge_ids: Indices | None = None
) -> None:
    """A ruling lapses once the reading that it was made on has been corrected."""
    rejected_days = set()
    # Confirmations go first, so that rejecting a district takes no cell from its neighbour.
    for ruling in sorted(rulings, key=lambda each: not each.is_confirmed):
        if ruling.source != readings.source:
            continue
        day = int(np.searchsorted(readings.dates, np.datetime64(ruling.rain_date)))
        if gauge_ids is not None:
            sites = np.flatnonzero(gauge_ids == ruling.gauge_id)
            _rule_on_points(readings, readings.layers[PointKind.GAUGES], day, sites, ruling)
        elif ruling.district is None:
            _rule_on_outside(readings, day, ruling)
        else:
            _rule_on_district(readings, day, ruling)
            rejected_days |= set() if ruling.is_confirmed else {day}
    for day in rejected_days:
        # If every district is rejected, so are the cells outside the state.
        if np.isnan(readings.layers[PointKind.DISTRICTS].believed_mm[day]).all():
            readings.doubt_day(day, REJECTED)


def _rule_on_points(
    readings: SourceReadings, layer: Layer, day: int, points: Indices, ruling: Ruling
) -> None:
    for point in points[np.abs(layer.sent_mm[day, points] - ruling.rain_mm) < SAME_MM].tolist():
        if ruling.is_confirmed:
            layer.is_confirmed[day, point] = True
        else:
            readings.doubt_point(layer, day, point, REJECTED)


def _rule_on_district(readings: SourceReadings, day: int, ruling: Ruling) -> None:
    atlas, name = readings.region.atlas, str(ruling.district)
    if name not in atlas.districts.names:
        if layer := readings.layers.get(PointKind.NEW_MAP):
            point = atlas.of_set(DISTRICTS_41).names.index(name)
            _rule_on_points(readings, layer, day, np.array([point]), ruling)
        return
    district = atlas.districts.names.index(name)
    if abs(readings.layers[PointKind.DISTRICTS].sent_mm[day, district] - ruling.rain_mm) < SAME_MM:
        if ruling.is_confirmed:
            for layer in readings.layers.values():
                layer.is_confirmed[day] |= layer.points.shares[:, district] > 0
        else:
            readings.doubt_district(day, district, REJECTED)


def _rule_on_outside(readings: SourceReadings, day: int, ruling: Ruling) -> None:
    """Such a reading is the wettest of some cells that lie in no district."""
    for layer in readings.cell_layers:
        is_outside = ~layer.points.invalidates.any(axis=1)
        is_meant = is_outside & (np.abs(layer.sent_mm[day] - ruling.rain_mm) < SAME_MM)
        if not ruling.is_confirmed:
            for cell in np.flatnonzero(is_meant).tolist():
                readings.doubt_point(layer, day, cell, REJECTED)
        elif is_meant.any():
            for each in readings.cell_layers:
                each.is_confirmed[day] |= ~each.points.invalidates.any(axis=1)

"""The operator's word on a reading, which outranks every rule."""

from collections.abc import Sequence

import numpy as np

from forecaster.geography.areas import DISTRICTS_41
from forecaster.quality.accounts import Account, Doubt, Layer
from forecaster.quality.points import Indices, Kind
from forecaster.rain.verdicts import Extent, Rule, Ruling, Verdict

REJECTED = Doubt(Verdict.SET_ASIDE, Rule.REJECTED, Extent.READING, "the operator rejected it")
# Amounts are stored to 0.01 mm.
SAME_MM = 0.006


def apply_rulings(
    account: Account, rulings: Sequence[Ruling], gauge_ids: Indices | None = None
) -> None:
    """A ruling lapses once the reading that it was made on has been corrected."""
    rejected_days = set()
    # Confirmations go first, so that rejecting a district takes no cell from its neighbour.
    for ruling in sorted(rulings, key=lambda each: not each.is_confirmed):
        if ruling.source != account.source:
            continue
        day = int(np.searchsorted(account.dates, np.datetime64(ruling.rain_date)))
        if gauge_ids is not None:
            sites = np.flatnonzero(gauge_ids == ruling.gauge_id)
            _rule_on_points(account, account.layers[Kind.GAUGES], day, sites, ruling)
        elif ruling.district is None:
            _rule_on_outside(account, day, ruling)
        else:
            _rule_on_district(account, day, ruling)
            rejected_days |= set() if ruling.is_confirmed else {day}
    for day in rejected_days:
        # To reject every district is to reject the cells beyond the state too.
        if np.isnan(account.layers[Kind.DISTRICTS].believed_mm[day]).all():
            account.doubt_day(day, REJECTED)


def _rule_on_points(
    account: Account, layer: Layer, day: int, points: Indices, ruling: Ruling
) -> None:
    for point in points[np.abs(layer.sent_mm[day, points] - ruling.rain_mm) < SAME_MM].tolist():
        if ruling.is_confirmed:
            layer.is_confirmed[day, point] = True
        else:
            account.doubt_point(layer, day, point, REJECTED)


def _rule_on_district(account: Account, day: int, ruling: Ruling) -> None:
    atlas, name = account.region.atlas, str(ruling.district)
    if name not in atlas.districts.names:
        if layer := account.layers.get(Kind.NEW_MAP):
            point = atlas.of_set(DISTRICTS_41).names.index(name)
            _rule_on_points(account, layer, day, np.array([point]), ruling)
        return
    district = atlas.districts.names.index(name)
    if abs(account.layers[Kind.DISTRICTS].sent_mm[day, district] - ruling.rain_mm) < SAME_MM:
        if ruling.is_confirmed:
            for layer in account.layers.values():
                layer.is_confirmed[day] |= layer.points.shares[:, district] > 0
        else:
            account.doubt_district(day, district, REJECTED)


def _rule_on_outside(account: Account, day: int, ruling: Ruling) -> None:
    """Such a reading is the wettest of some cells that lie in no district."""
    for layer in account.cell_layers:
        is_outside = ~layer.points.bears_on.any(axis=1)
        is_meant = is_outside & (np.abs(layer.sent_mm[day] - ruling.rain_mm) < SAME_MM)
        if not ruling.is_confirmed:
            for cell in np.flatnonzero(is_meant).tolist():
                account.doubt_point(layer, day, cell, REJECTED)
        elif is_meant.any():
            for each in account.cell_layers:
                each.is_confirmed[day] |= ~each.points.bears_on.any(axis=1)

"""One source's readings for some days, and the doubts that are raised about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import weighted_means
from forecaster.geography.grids import Indices, Mask, Rain
from forecaster.quality.points import PointKind, Points, Region
from forecaster.rain.calendar import Dates, month_of
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import Extent, Rule, Verdict

BELIEVED = -1
# Gridding spreads a false amount over the cells around it. They are withheld with it if they
# have this share of it.
FRINGE_SHARE = 1 / 6


@dataclass(frozen=True)
class Doubt:
    verdict: Verdict
    rule: Rule
    extent: Extent
    why: str


@dataclass(eq=False)
class Layer:
    """A source's amounts at one kind of point. Arrays are of (days, points)."""

    points: Points
    sent_mm: Rain
    believed_mm: Rain = field(init=False)
    cause: NDArray[np.int32] = field(init=False)
    """The position of the doubt in its source's list of doubts, or BELIEVED."""
    is_confirmed: Mask = field(init=False)
    is_partial: Mask = field(init=False)
    """The amount is for part of the day. It is withheld, but can still support a neighbour's."""

    def __post_init__(self) -> None:
        self.believed_mm = self.sent_mm.copy()
        self.cause = np.full(self.sent_mm.shape, BELIEVED, np.int32)
        self.is_confirmed, self.is_partial = np.zeros((2, *self.sent_mm.shape), bool)

    def withhold(self, day: int, points: Indices | Mask, cause: int) -> None:
        """The first doubt about a reading stands, and none touches a confirmed one."""
        chosen = np.arange(self.sent_mm.shape[1])[points]
        chosen = chosen[np.isfinite(self.believed_mm[day, chosen])]
        chosen = chosen[~self.is_confirmed[day, chosen]]
        self.believed_mm[day, chosen], self.cause[day, chosen] = np.nan, cause


@dataclass(eq=False)
class SourceReadings:
    """A table has a layer for each district map. A grid has its district averages and its cells."""

    source: Source
    dates: Dates
    region: Region
    layers: dict[PointKind, Layer]
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def is_gauges(self) -> bool:
        return PointKind.GAUGES in self.layers

    @property
    def is_table(self) -> bool:
        return not (self.is_gauges or self.cell_layers)

    @property
    def observed(self) -> list[Layer]:
        """The layers that it measured, without the averages that we made of them."""
        return self.cell_layers or list(self.layers.values())

    @property
    def cell_layers(self) -> list[Layer]:
        return [
            self.layers[kind] for kind in (PointKind.WINDOW, PointKind.FIELD) if kind in self.layers
        ]

    @cached_property
    def months(self) -> Indices:
        """January is 0, as in `Points.records_mm`."""
        return month_of(self.dates) - 1

    def district_mm(self, days: Indices | slice = slice(None)) -> Rain:
        """(days, districts) of what is believed so far. It takes two gauges to make an average."""
        if PointKind.DISTRICTS in self.layers:
            return self.layers[PointKind.DISTRICTS].believed_mm[days]
        gauges = self.layers[PointKind.GAUGES]
        return weighted_means(gauges.believed_mm[days], gauges.points.shares, min_cover=2)

    def wettest_mm(self, days: Indices) -> Rain:
        """(days, districts): the most that is believed at any of a district's finest points."""
        layer = self.observed[0]
        rain_mm = layer.believed_mm[days]
        columns = [
            np.fmax.reduce(rain_mm[:, inside], axis=1, initial=np.nan)
            for inside in layer.points.invalidates.T
        ]
        return np.stack(columns, axis=1)

    def doubt_day(self, day: int, doubt: Doubt) -> None:
        """Withhold a whole day, unless the operator has confirmed every district or gauge of it."""
        places = self.layers.get(PointKind.DISTRICTS) or self.layers[PointKind.GAUGES]
        is_confirmed = places.is_confirmed[day][np.isfinite(places.believed_mm[day])]
        if not (is_confirmed.any() and is_confirmed.all()):
            cause = self._add_doubt(doubt)
            for layer in self.layers.values():
                layer.withhold(day, np.isfinite(layer.believed_mm[day]), cause)

    def doubt_district(self, day: int, district: int, doubt: Doubt) -> None:
        """Withhold a district's average, and its gauges or the cells that made it so wet."""
        cause = self._add_doubt(doubt)
        for layer in self.layers.values():
            is_inside = layer.points.shares[:, district] > 0
            if layer in self.cell_layers:
                mean_mm = self.layers[PointKind.DISTRICTS].sent_mm[day, district]
                is_inside &= layer.sent_mm[day] >= FRINGE_SHARE * mean_mm
            layer.withhold(day, is_inside, cause)

    def doubt_point(self, layer: Layer, day: int, point: int, doubt: Doubt) -> None:
        """Withhold one amount, and whatever was computed from it.

        For a cell, that is its fringe, the cells that it overlaps on the other grid, and its
        districts. For a table's district, it is the same land on the other district map.
        """
        if layer.is_confirmed[day, point] or np.isnan(layer.believed_mm[day, point]):
            return
        cause, fringe = self._add_doubt(doubt), layer.points.fringe[point]
        is_smeared = layer.sent_mm[day, fringe] >= FRINGE_SHARE * layer.sent_mm[day, point]
        points = np.append(fringe[is_smeared & (fringe >= 0)], point)
        layer.withhold(day, points, cause)
        if layer.points.kind == PointKind.GAUGES:
            return
        districts = layer.points.invalidates[points].any(axis=0)
        self.layers[PointKind.DISTRICTS].withhold(day, districts, cause)
        if new_map := self.layers.get(PointKind.NEW_MAP):
            new_map.withhold(day, new_map.points.invalidates @ districts, cause)
        for other in self.cell_layers:
            if other is not layer:
                overlaps = self.region.overlaps
                overlaps = overlaps if layer.points.kind == PointKind.WINDOW else overlaps.T
                other.withhold(day, overlaps[points].any(axis=0), cause)

    def doubt_cells(self, days: Indices, cells: Mapping[PointKind, Indices], doubt: Doubt) -> None:
        """Withhold some cells alone. Their districts are averaged over the cells that are left."""
        cause = self._add_doubt(doubt)
        for layer in self.cell_layers:
            at = np.ix_(days, cells.get(layer.points.kind, days[:0]))
            is_open = np.isfinite(layer.believed_mm[at]) & ~layer.is_confirmed[at]
            layer.cause[at] = np.where(is_open, cause, layer.cause[at])
            layer.believed_mm[at] = np.where(is_open, np.nan, layer.believed_mm[at])

    def _add_doubt(self, doubt: Doubt) -> int:
        self.doubts.append(doubt)
        return len(self.doubts) - 1

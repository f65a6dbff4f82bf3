"""One source's account of some days, and the doubts that are raised about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import weighted_means
from forecaster.geography.grids import Rain
from forecaster.quality.points import Indices, Kind, Mask, Points, Region
from forecaster.rain.calendar import Dates, month_of
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import Extent, Rule, Verdict

BELIEVED = -1
# The cells around a false one are withheld with it if they have this share of its amount.
FRINGE_SHARE = 1 / 6


@dataclass(frozen=True)
class Doubt:
    verdict: Verdict
    rule: Rule
    extent: Extent
    why: str


@dataclass(eq=False)
class Layer:
    """What a source said at one kind of point. Arrays are of (days, points)."""

    points: Points
    sent_mm: Rain
    believed_mm: Rain = field(init=False)
    cause: NDArray[np.int32] = field(init=False)
    """The position of the doubt in its account's list, or BELIEVED."""
    is_confirmed: Mask = field(init=False)
    is_partial: Mask = field(init=False)
    """Part of a day's rain is withheld, yet can bear a neighbour out."""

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
class Account:
    """A table's layers are its maps, and a grid's are its districts, field and window."""

    source: Source
    dates: Dates
    region: Region
    layers: dict[Kind, Layer]
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def observed(self) -> list[Layer]:
        """The layers that it measured, without the averages that we made of them."""
        return self.cell_layers or list(self.layers.values())

    @property
    def cell_layers(self) -> list[Layer]:
        return [self.layers[kind] for kind in (Kind.WINDOW, Kind.FIELD) if kind in self.layers]

    @cached_property
    def months(self) -> Indices:
        """From 0, as the rows of a table of records."""
        return month_of(self.dates) - 1

    def district_mm(self, days: Indices | slice = slice(None)) -> Rain:
        """(days, districts) of what is believed so far. It takes two gauges to make an average."""
        if Kind.DISTRICTS in self.layers:
            return self.layers[Kind.DISTRICTS].believed_mm[days]
        gauges = self.layers[Kind.GAUGES]
        return weighted_means(gauges.believed_mm[days], gauges.points.shares, min_cover=2)

    def wettest_mm(self, days: Indices) -> Rain:
        """(days, districts): the most that is believed at any of a district's finest points."""
        layer = self.observed[0]
        rain_mm = layer.believed_mm[days]
        columns = [
            np.fmax.reduce(rain_mm[:, inside], axis=1, initial=np.nan)
            for inside in layer.points.bears_on.T
        ]
        return np.stack(columns, axis=1)

    def doubt_day(self, day: int, doubt: Doubt) -> None:
        said = self.layers.get(Kind.DISTRICTS) or self.layers[Kind.GAUGES]
        is_confirmed = said.is_confirmed[day][np.isfinite(said.believed_mm[day])]
        # To confirm every district is to confirm the cells beyond the state too.
        if not (is_confirmed.any() and is_confirmed.all()):
            cause = self._number(doubt)
            for layer in self.layers.values():
                layer.withhold(day, np.isfinite(layer.believed_mm[day]), cause)

    def doubt_district(self, day: int, district: int, doubt: Doubt) -> None:
        """With its gauges, or with the cells that made it as wet as it is."""
        cause = self._number(doubt)
        for layer in self.layers.values():
            is_inside = layer.points.shares[:, district] > 0
            if layer in self.cell_layers:
                mean_mm = self.layers[Kind.DISTRICTS].sent_mm[day, district]
                is_inside &= layer.sent_mm[day] >= FRINGE_SHARE * mean_mm
            layer.withhold(day, is_inside, cause)

    def doubt_point(self, layer: Layer, day: int, point: int, doubt: Doubt) -> None:
        """A cell takes with it its fringe, its cells on the other grid and its districts.

        A district of a table takes its namesake or its parts on the other map.
        """
        if layer.is_confirmed[day, point] or np.isnan(layer.believed_mm[day, point]):
            return
        cause, fringe = self._number(doubt), layer.points.fringe[point]
        is_smeared = layer.sent_mm[day, fringe] >= FRINGE_SHARE * layer.sent_mm[day, point]
        points = np.append(fringe[is_smeared & (fringe >= 0)], point)
        layer.withhold(day, points, cause)
        if layer.points.kind == Kind.GAUGES:
            return
        districts = layer.points.bears_on[points].any(axis=0)
        self.layers[Kind.DISTRICTS].withhold(day, districts, cause)
        if new_map := self.layers.get(Kind.NEW_MAP):
            new_map.withhold(day, new_map.points.bears_on @ districts, cause)
        for other in self.cell_layers:
            if other is not layer:
                overlaps = self.region.overlaps
                overlaps = overlaps if layer.points.kind == Kind.WINDOW else overlaps.T
                other.withhold(day, overlaps[points].any(axis=0), cause)

    def doubt_cells(self, days: Indices, cells: Mapping[Kind, Indices], doubt: Doubt) -> None:
        """Their districts keep a figure, from the cells that are left."""
        cause = self._number(doubt)
        for layer in self.cell_layers:
            at = np.ix_(days, cells.get(layer.points.kind, days[:0]))
            is_open = np.isfinite(layer.believed_mm[at]) & ~layer.is_confirmed[at]
            layer.cause[at] = np.where(is_open, cause, layer.cause[at])
            layer.believed_mm[at] = np.where(is_open, np.nan, layer.believed_mm[at])

    def _number(self, doubt: Doubt) -> int:
        self.doubts.append(doubt)
        return len(self.doubts) - 1

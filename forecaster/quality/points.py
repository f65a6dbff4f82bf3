"""The points at which rain is read (districts, grid cells or gauges), and their neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from forecaster.geography.areas import CATCHMENTS, DISTRICTS_41
from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import COARSE, WINDOW, Degrees, Indices, Mask, Rain, field_cells
from forecaster.geography.land import distance_km
from forecaster.quality.wettest_days import cells_around
from forecaster.rain.gauges import Site
from forecaster.rain.normals import normal_curves

NEIGHBOURING_DISTRICTS = 6
# One false gauge wets the 0.25 degree cells around it too, so a cell is compared with those that
# lie this many cells away.
WINDOW_NEIGHBOUR_STEPS = 3
# A false 1 degree cell invalidates a district's average if it holds this share of the district.
FIELD_CELL_SHARE = 0.1


class PointKind(StrEnum):
    GAUGES = "gauges"
    DISTRICTS = "districts"
    NEW_MAP = "new map"
    """The 41 districts, by which a table may also give its figures."""
    FIELD = "field"
    WINDOW = "window"


@dataclass(frozen=True)
class Points:
    kind: PointKind
    latitude: Degrees
    longitude: Degrees
    district: Indices
    """The district that each lies in, or else the nearest."""
    shares: Rain
    """(points, districts): above zero where the point counts in the district's average."""
    invalidates: Mask
    """(points, districts): the district's average is worthless if the point is false."""
    records_mm: Rain
    """(months, points): the record for one day's rain on the 1 degree grid there."""
    neighbours: Indices
    """(points, n), padded with -1. Gauges come and go, so theirs are found day by day."""
    fringe: Indices
    """(points, n), likewise: the cells over which a false value is smeared."""
    is_reported: Mask
    """In the state or in a dam's catchment, where a false amount would be reported."""

    def position(self, point: int) -> str:
        return f"{self.latitude[point]:g} N {self.longitude[point]:g} E"


@dataclass(frozen=True, eq=False)
class Region:
    """The points of each kind, for the 33 districts of an atlas."""

    atlas: Atlas
    records_mm: Rain
    """(months, field cells)."""

    @cached_property
    def districts(self) -> Points:
        return self._district_points(self.atlas.districts)

    @cached_property
    def new_map(self) -> Points:
        """Only those that 2023 redrew are judged here. The rest serve as their neighbours."""
        areas = self.atlas.of_set(DISTRICTS_41)
        is_redrawn = np.array([area.original == area for area in areas])
        return replace(self._district_points(areas), kind=PointKind.NEW_MAP, is_reported=is_redrawn)

    @cached_property
    def field(self) -> Points:
        shares, at = self.atlas.districts.field_shares, COARSE.centres(field_cells())
        around = cells_around(field_cells(), COARSE.shape, range(1, 2))
        district, invalidates = self._nearest_district(*at), shares >= FIELD_CELL_SHARE
        return Points(
            PointKind.FIELD, *at, district, shares, invalidates, self.records_mm, around, around,
            is_reported=self._reported_areas.field_shares.max(axis=1) >= FIELD_CELL_SHARE,
        )  # fmt: skip

    @cached_property
    def window(self) -> Points:
        districts, cells = self.atlas.districts, np.arange(WINDOW.rows * WINDOW.columns)
        at = WINDOW.centres()
        shares, steps = districts.window_shares, WINDOW_NEIGHBOUR_STEPS
        district = np.where(shares.any(axis=1), shares.argmax(axis=1), self._nearest_district(*at))
        return Points(
            PointKind.WINDOW, *at, district, shares, districts.own_cells, self._records_at(*at),
            neighbours=cells_around(cells, WINDOW.shape, range(steps, steps + 1)),
            fringe=cells_around(cells, WINDOW.shape, range(1, steps)),
            is_reported=self._reported_areas.window_shares.max(axis=1) > 0,
        )  # fmt: skip

    def cells(self, kind: PointKind) -> Points:
        return self.field if kind == PointKind.FIELD else self.window

    @cached_property
    def overlaps(self) -> Mask:
        """(window cells, field cells): the one has land in the other."""
        window, field = self.window, self.field
        is_level = np.abs(window.latitude[:, None] - field.latitude) <= 0.5
        return is_level & (np.abs(window.longitude[:, None] - field.longitude) <= 0.5)

    @cached_property
    def state_normals_mm(self) -> Rain:
        """(calendar days,)."""
        return self.atlas.districts.overall_mean(normal_curves(self.atlas.districts))

    def gauges(self, sites: Sequence[Site]) -> Points:
        """A gauge without coordinates stands at its district's centre."""
        names = {site.new_district or site.district for site in sites}
        centres = {name: self.atlas.land[self.atlas.resolve(name)].centre for name in names}
        at = np.array(
            [
                (site.latitude, site.longitude)
                if site.latitude and not site.is_misplaced
                else centres[site.new_district or site.district]
                for site in sites
            ]
        ).T
        numbers = {name: number for number, name in enumerate(self.atlas.districts.names)}
        stated = np.array([numbers.get(site.district, -1) for site in sites])
        district = np.where(stated >= 0, stated, self._nearest_district(*at))
        own, nothing = self.districts.shares[district], np.zeros((len(sites), 0), np.intp)
        return Points(
            PointKind.GAUGES, at[0], at[1], district, own, own > 0, self._records_at(*at),
            neighbours=nothing, fringe=nothing, is_reported=district >= 0,
        )  # fmt: skip

    def around(self, district_mm: Rain) -> Rain:
        """(days, districts): each one's amount or its neighbours' mean, whichever is more."""
        shares = self.districts.shares[self.districts.neighbours].mean(axis=1).T
        return np.fmax(district_mm, weighted_means(district_mm, shares))

    def _district_points(self, areas: Atlas) -> Points:
        latitude, longitude = np.array([self.atlas.land[area].centre for area in areas]).T
        apart_km = distance_km(latitude[:, None], longitude[:, None], latitude, longitude)
        nearest = apart_km.argsort(axis=1)[:, 1 : NEIGHBOURING_DISTRICTS + 1]
        # A new district with several parents counts in the average of none.
        parents = [area.former_districts or (area.name,) for area in areas]
        names = self.atlas.districts.names
        is_part = np.array([[each == (name,) for name in names] for each in parents])
        district = np.array([names.index(each[0]) for each in parents])
        return Points(
            PointKind.DISTRICTS, latitude, longitude, district, is_part.astype(np.float32), is_part,
            areas.field_means(self.records_mm), nearest, nearest[:, :0], is_reported=district >= 0,
        )  # fmt: skip

    @cached_property
    def _reported_areas(self) -> Atlas:
        return self.atlas.select([*self.atlas.districts, *self.atlas.of_set(CATCHMENTS)])

    @cached_property
    def _centres(self) -> Degrees:
        return np.array([self.atlas.land[area].centre for area in self.atlas.districts]).T

    def _records_at(self, latitude: Degrees, longitude: Degrees) -> Rain:
        return self.records_mm[:, _nearest(latitude, longitude, *COARSE.centres(field_cells()))]

    def _nearest_district(self, latitude: Degrees, longitude: Degrees) -> Indices:
        return _nearest(latitude, longitude, *self._centres)


def _nearest(latitude: Degrees, longitude: Degrees, north: Degrees, east: Degrees) -> Indices:
    squares = (latitude[:, None] - north) ** 2 + (longitude[:, None] - east) ** 2
    return np.asarray(squares.argmin(axis=1))

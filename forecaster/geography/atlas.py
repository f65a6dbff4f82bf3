"""Areas with their land, and the averages that follow from it.

An atlas is the label of an array's area axis: arrays come from it in the order of its areas.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import (
    DISTRICTS_33,
    DISTRICTS_41,
    DIVISIONS,
    Area,
    Gazetteer,
    shipped_gazetteer,
)
from forecaster.geography.grids import (
    COARSE,
    WINDOW,
    Grid,
    Rain,
    field_cells,
    mean_where_covered,
    regional_field,
    window_of,
)
from forecaster.geography.land import Land, joined, tile_of
from forecaster.geography.tables import open_table

SHARE_TABLES = ("shares.csv", "shares_odbl.csv")
# An area has no average if less than this share of it was observed.
MIN_COVER = 0.5


@dataclass(frozen=True, eq=False)
class Atlas(Gazetteer):
    land: Mapping[Area, Land]

    def select(self, areas: Iterable[Area]) -> "Atlas":
        return Atlas(tuple(self.areas[at] for at in self.positions(areas)), self.land)

    def of_set(self, area_set: str) -> "Atlas":
        return self.select(area for area in self if area.area_set == area_set)

    def with_areas(self, land: Mapping[Area, Land]) -> "Atlas":
        return Atlas((*self.areas, *land), {**self.land, **land})

    @cached_property
    def districts(self) -> "Atlas":
        """The 33 districts, on which IMD and offices report."""
        return self.of_set(DISTRICTS_33)

    @cached_property
    def distinct(self) -> "Atlas":
        """Without the second listing of the districts that are the same on both maps."""
        return self.select(dict.fromkeys(area.original for area in self))

    @cached_property
    def areas_km2(self) -> NDArray[np.float64]:
        return np.array([self.land[area].area_km2 for area in self])

    @cached_property
    def field_shares(self) -> Rain:
        """(field cells, areas): the share of each area's land that each 1 degree cell holds."""
        shares = [self.land[area].cell_shares(COARSE) for area in self]
        return np.stack(shares, axis=1)[field_cells()]

    @cached_property
    def window_shares(self) -> Rain:
        """(window cells, areas): the same for the 0.25 degree cells around the state."""
        return np.stack([self.land[area].cell_shares(WINDOW) for area in self], axis=1)

    @cached_property
    def own_cells(self) -> NDArray[np.bool_]:
        """(window cells, areas): the cells in which heavy rain counts as the area's."""
        return np.stack([self.land[area].own_cells(WINDOW) for area in self], axis=1)

    def field_means(self, field_mm: Rain) -> Rain:
        """(days, areas) from (days, field cells)."""
        return weighted_means(field_mm, self.field_shares)

    def window_means(self, window_mm: Rain) -> Rain:
        """(days, areas) from (days, window cells)."""
        return weighted_means(window_mm, self.window_shares)

    def grid_means(self, rain_mm: Rain, grid: Grid) -> Rain:
        """(days, areas) from (days, rows, columns) of either of IMD's grids."""
        if grid == COARSE:
            return self.field_means(regional_field(rain_mm, grid))
        return self.window_means(window_of(rain_mm))

    def wettest_cells(self, window_mm: Rain) -> Rain:
        """(days, areas): the most that fell in any of an area's own cells that was observed."""
        wettest = [np.fmax.reduce(window_mm[:, cells], axis=1) for cells in self.own_cells.T]
        return np.stack(wettest, axis=1)

    def overall_mean(self, rain_mm: Rain) -> Rain:
        """(days,) from (days, areas), for areas that do not overlap."""
        shares = self.areas_km2 / self.areas_km2.sum()
        return weighted_means(rain_mm, shares.astype(np.float32)[:, None])[:, 0]

    def area_at(self, latitude: float, longitude: float) -> Area | None:
        """The area with most of the tile that holds a point, so good to a few kilometres."""
        return self._tile_owners.get(tile_of(latitude, longitude))

    @cached_property
    def _tile_owners(self) -> dict[tuple[int, int], Area]:
        pieces = sorted(
            (km2, row, column, position)
            for position, land in enumerate(self.land[area] for area in self)
            for row, column, km2 in zip(
                land.tile_row.tolist(),
                land.tile_column.tolist(),
                land.piece_km2.tolist(),
                strict=True,
            )
        )
        return {(row, column): self.areas[position] for _, row, column, position in pieces}

    def shares_in(self, parts: "Atlas") -> Rain:
        """(parts, areas): the share of each area's land in each of some areas that do not overlap.

        Within a tile that parts share, an area's piece is divided as the tile is.
        """
        whole = joined([parts.land[part] for part in parts])
        of_tile = np.zeros((len(whole.tiles), len(parts)))
        for position, part in enumerate(parts):
            tiles = np.searchsorted(whole.tiles, parts.land[part].tiles)
            of_tile[tiles, position] = parts.land[part].piece_km2 / whole.piece_km2[tiles]
        shares = np.zeros((len(parts), len(self)), np.float32)
        for position, area in enumerate(self):
            land = self.land[area]
            _, ours, tiles = np.intersect1d(land.tiles, whole.tiles, True, return_indices=True)
            inside_km2 = np.minimum(land.piece_km2[ours], whole.piece_km2[tiles])
            shares[:, position] = inside_km2 @ of_tile[tiles] / land.area_km2
        return shares

    def spread_over_field(self, rain_mm: Rain) -> Rain:
        """Estimate (days, field cells) from (days, areas), where they cover half of a cell."""
        areas_km2 = self.field_shares * self.areas_km2
        whole_cell_km2 = areas_km2.sum(axis=1).max()
        return weighted_means(rain_mm, (areas_km2.T / whole_cell_km2).astype(np.float32))


def shipped_atlas() -> Atlas:
    """The four sets that come with forecaster. A warehouse's atlas adds the office's own."""
    gazetteer = shipped_gazetteer()
    drawn = {area: land for table in SHARE_TABLES for area, land in read_land(table).items()}
    land = {area: drawn[area.original] for area in gazetteer if area.area_set != DIVISIONS}
    members = defaultdict(list)
    for area in gazetteer:
        if area.area_set == DISTRICTS_41:
            members[Area(DIVISIONS, area.division)].append(land[area])
    return Atlas(gazetteer.areas, land | {area: joined(each) for area, each in members.items()})


def read_land(table_name: str) -> dict[Area, Land]:
    """A table with a row for each area, whose pieces are listed as `row:column:km2`."""
    land = {}
    with open_table(table_name) as table:
        for area_set, name, pieces in (line.split(",") for line in list(table)[1:]):
            row, column, km2 = np.array(pieces.replace(":", " ").split(), float).reshape(-1, 3).T
            land[Area(area_set, name)] = Land(row.astype(np.intp), column.astype(np.intp), km2)
    return land


def weighted_means(rain_mm: Rain, shares: Rain, *, min_cover: float = MIN_COVER) -> Rain:
    """(days, n) by (n, areas) shares; missing where too little of an area was observed."""
    is_used = shares.any(axis=1)
    rain_mm, shares = rain_mm[:, is_used], shares[is_used]
    is_read = np.isfinite(rain_mm)
    total_mm = np.where(is_read, rain_mm, np.float32(0)) @ shares
    return mean_where_covered(total_mm, is_read.astype(np.float32) @ shares, min_cover=min_cover)

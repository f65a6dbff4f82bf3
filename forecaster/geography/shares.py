"""Where each district's area lies, and the averages that follow from it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.districts import district_names
from forecaster.geography.grids import COARSE, Grid, Rain, field_cells, mean_where_covered
from forecaster.geography.tables import open_table

# Tiles of this size nest in the cells of both grids, and are fine enough to draw maps from.
TILES_PER_DEGREE = 16
MIN_COVER = 0.5


@dataclass(frozen=True)
class Shares:
    """One entry for each piece of a district that lies in one tile."""

    district: NDArray[np.intp]
    tile_row: NDArray[np.intp]
    tile_column: NDArray[np.intp]
    area_km2: NDArray[np.float64]

    @property
    def latitude(self) -> NDArray[np.float64]:
        return (self.tile_row + 0.5) / TILES_PER_DEGREE

    @property
    def longitude(self) -> NDArray[np.float64]:
        return (self.tile_column + 0.5) / TILES_PER_DEGREE


@cache
def shares() -> Shares:
    index_of = {name: index for index, name in enumerate(district_names())}
    with open_table("shares.csv") as table:
        rows = np.loadtxt(table, delimiter=",", skiprows=1, converters={0: index_of.__getitem__})
    district, tile_row, tile_column = rows[:, :3].astype(np.intp).T
    return Shares(district, tile_row, tile_column, area_km2=rows[:, 3])


def district_areas_km2() -> NDArray[np.float64]:
    return _sum_by_district(shares().area_km2)


def district_centres() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The latitude and longitude of each district's centre of area."""
    pieces, areas_km2 = shares(), district_areas_km2()
    return (
        _sum_by_district(pieces.area_km2 * pieces.latitude) / areas_km2,
        _sum_by_district(pieces.area_km2 * pieces.longitude) / areas_km2,
    )


@cache
def cell_shares(grid: Grid) -> Rain:
    """(flat cells, districts): the share of each district's area that each cell holds."""
    pieces = shares()
    areas_km2 = np.zeros((grid.rows * grid.columns, len(district_names())))
    cells = grid.cell_of(pieces.latitude, pieces.longitude)
    np.add.at(areas_km2, (cells, pieces.district), pieces.area_km2)
    return (areas_km2 / district_areas_km2()).astype(np.float32)


def district_means(rain_mm: Rain, grid: Grid) -> Rain:
    """Average (days, rows, columns) by area; missing where under half a district was observed."""
    inside = cell_shares(grid).any(axis=1)
    return _area_mean(rain_mm.reshape(len(rain_mm), -1)[:, inside], cell_shares(grid)[inside])


def region_mean(district_mm: Rain, members: NDArray[np.bool_] | bool = True) -> Rain:
    """Average (days, districts) over the state or a part; missing if under half was read."""
    areas_km2 = district_areas_km2() * members
    return _area_mean(district_mm, (areas_km2 / areas_km2.sum()).astype(np.float32))


def touches_state() -> NDArray[np.bool_]:
    """For each field cell, whether any of the state lies in it."""
    return np.asarray(cell_shares(COARSE)[field_cells()].any(axis=1))


def spread_over_field(district_mm: Rain) -> Rain:
    """Estimate (days, field cells) from the districts that cover at least half of each cell."""
    areas_km2 = cell_shares(COARSE)[field_cells()] * district_areas_km2()
    whole_cell_km2 = areas_km2.sum(axis=1).max()
    return _area_mean(district_mm, (areas_km2.T / whole_cell_km2).astype(np.float32))


def _area_mean(rain_mm: Rain, weights: Rain) -> Rain:
    cover = np.isfinite(rain_mm).astype(np.float32) @ weights
    return mean_where_covered(np.nan_to_num(rain_mm) @ weights, cover, min_cover=MIN_COVER)


def _sum_by_district(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.bincount(shares().district, values).astype(np.float64)

"""IMD's two grids, the window of the finer one, and the regional field of the coarser one."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.tables import read_table

# Rain in mm. NaN is missing, never dry.
Rain = NDArray[np.float32]
Degrees = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Coastal and border cells are mostly sea or abroad, so this is well under a half.
MIN_FIELD_COVER = 0.2


@dataclass(frozen=True)
class Grid:
    """Cell centres run south to north by row and west to east by column."""

    step_degrees: float
    rows: int
    columns: int
    south_latitude: float = 6.5
    west_longitude: float = 66.5

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def latitudes(self) -> Degrees:
        return self.south_latitude + self.step_degrees * np.arange(self.rows, dtype=np.float64)

    @property
    def longitudes(self) -> Degrees:
        return self.west_longitude + self.step_degrees * np.arange(self.columns, dtype=np.float64)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The west, south, east and north edges of its outermost cells."""
        west, south = (
            each - self.step_degrees / 2 for each in (self.west_longitude, self.south_latitude)
        )
        return (
            west,
            south,
            west + self.columns * self.step_degrees,
            south + self.rows * self.step_degrees,
        )

    def centres(self, cells: Indices | None = None) -> tuple[Degrees, Degrees]:
        """The latitudes and longitudes of the cells with these flat indices, or of every cell."""
        cells = np.arange(self.rows * self.columns) if cells is None else cells
        row, column = np.divmod(cells, self.columns)
        return self.latitudes[row], self.longitudes[column]

    def cell_of(self, latitude: Degrees, longitude: Degrees) -> Indices:
        """The flat index of the cell that holds each point on the grid."""
        row = np.floor((latitude - self.south_latitude) / self.step_degrees + 0.5).astype(np.intp)
        column = np.floor((longitude - self.west_longitude) / self.step_degrees + 0.5).astype(
            np.intp
        )
        return row * self.columns + column


COARSE = Grid(1.0, rows=33, columns=35)
FINE = Grid(0.25, rows=129, columns=135)
# The cells of FINE that the warehouse keeps, 21-32 N and 68-80 E: the state and its catchments.
WINDOW = Grid(0.25, rows=45, columns=49, south_latitude=21.0, west_longitude=68.0)


@cache
def field_cells() -> Indices:
    """The flat index in the 1 degree grid of each of the regional field's 357 cells."""
    return np.array(
        [
            int(run["row"]) * COARSE.columns + column
            for run in read_table("field_cells.csv")
            for column in range(int(run["first_column"]), int(run["last_column"]) + 1)
        ]
    )


def field_cells_in_window() -> Mask:
    """(field cells,): those that overlap the window."""
    return np.isin(field_cells(), COARSE.cell_of(*WINDOW.centres()))


def regional_field(rain_mm: Rain, grid: Grid) -> Rain:
    """Average (days, rows, columns) of either grid into (days, field cells)."""
    if grid != COARSE:
        by_row = overlap_shares(
            COARSE.latitudes, COARSE.step_degrees, grid.latitudes, grid.step_degrees
        )
        by_column = overlap_shares(
            COARSE.longitudes, COARSE.step_degrees, grid.longitudes, grid.step_degrees
        ).T
        cover = by_row @ np.isfinite(rain_mm).astype(np.float32) @ by_column
        total = by_row @ np.nan_to_num(rain_mm) @ by_column
        rain_mm = mean_where_covered(total, cover, min_cover=MIN_FIELD_COVER)
    return rain_mm.reshape(len(rain_mm), -1)[:, field_cells()]


def window_of(fine_mm: Rain) -> Rain:
    """Cut (days, window cells) out of (days, rows, columns) of the 0.25 degree grid."""
    return fine_mm.reshape(len(fine_mm), -1)[:, FINE.cell_of(*WINDOW.centres())]


def mean_where_covered(total: Rain, cover: Rain, *, min_cover: float) -> Rain:
    """A weighted total over the weight that was observed; missing if that is too little."""
    mean: Rain = np.full_like(total, np.nan)
    np.divide(total, cover, out=mean, where=cover >= min_cover)
    return mean


def overlap_shares(centres: Degrees, width: float, others: Degrees, other_width: float) -> Rain:
    """(centres, others): the share of each interval on one axis that each of the others covers."""
    distance = np.abs(centres[:, None] - others)
    shared = np.clip((width + other_width) / 2 - distance, 0, min(width, other_width))
    # Coordinates in single precision would otherwise give every neighbour a sliver.
    return np.asarray((shared / width).round(4), np.float32)

"""An area's land, as its pieces in small tiles. Every share of a grid cell follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecaster.geography.grids import Grid, Rain

# Tiles of this size nest in the cells of both grids, and are fine enough to draw maps from.
TILES_PER_DEGREE = 16
KM_PER_DEGREE = 111.195
OWN_CELL_SHARE = 0.25


@dataclass(frozen=True)
class Land:
    """One entry for each piece. Tiles count north from the equator and east from Greenwich."""

    tile_row: NDArray[np.intp]
    tile_column: NDArray[np.intp]
    piece_km2: NDArray[np.float64]

    @property
    def latitudes(self) -> NDArray[np.float64]:
        return (self.tile_row + 0.5) / TILES_PER_DEGREE

    @property
    def longitudes(self) -> NDArray[np.float64]:
        return (self.tile_column + 0.5) / TILES_PER_DEGREE

    @property
    def tiles(self) -> NDArray[np.intp]:
        """One number for each piece's tile."""
        return self.tile_row * 360 * TILES_PER_DEGREE + self.tile_column

    @property
    def area_km2(self) -> float:
        return float(self.piece_km2.sum())

    @property
    def centre(self) -> tuple[float, float]:
        """The latitude and longitude of its centre of area."""
        latitude, longitude = np.average([self.latitudes, self.longitudes], 1, self.piece_km2)
        return float(latitude), float(longitude)

    def cell_shares(self, grid: Grid) -> Rain:
        """(flat cells,): the share of the land that each cell holds."""
        cells = grid.cell_of(self.latitudes, self.longitudes)
        area_km2 = np.bincount(cells, self.piece_km2, grid.rows * grid.columns)
        return (area_km2 / self.area_km2).astype(np.float32)

    def own_cells(self, grid: Grid) -> NDArray[np.bool_]:
        """(flat cells,): a quarter of the cell lies in the area, or it is the area's main cell."""
        shares = self.cell_shares(grid)
        cell_km2 = square_degree_km2(grid.latitudes).repeat(grid.columns) * grid.step_degrees**2
        is_own: NDArray[np.bool_] = shares * self.area_km2 >= OWN_CELL_SHARE * cell_km2
        is_own[shares.argmax()] = True
        return is_own


def tile_of(latitude: float, longitude: float) -> tuple[int, int]:
    """The row and column of the tile that holds a point."""
    return int(latitude * TILES_PER_DEGREE), int(longitude * TILES_PER_DEGREE)


def joined(lands: Sequence[Land]) -> Land:
    """The land of areas that do not overlap."""
    tiles, piece = np.unique(np.concatenate([land.tiles for land in lands]), return_inverse=True)
    piece_km2 = np.bincount(piece, np.concatenate([land.piece_km2 for land in lands]))
    return Land(*np.divmod(tiles, 360 * TILES_PER_DEGREE), piece_km2.astype(np.float64))


def square_degree_km2(latitude: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(KM_PER_DEGREE**2 * np.cos(np.radians(latitude)))


def distance_km(
    latitude: ArrayLike, longitude: ArrayLike, to_latitude: ArrayLike, to_longitude: ArrayLike
) -> NDArray[np.float64]:
    """On a flat map, which is good to a few per cent within the state."""
    east = np.subtract(to_longitude, longitude) * np.cos(np.radians(latitude))
    km: NDArray[np.float64] = KM_PER_DEGREE * np.hypot(np.subtract(to_latitude, latitude), east)
    return km

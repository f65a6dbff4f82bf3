"""Where each district's area lies, and the averages that follow from it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import shipped_atlas
from forecaster.geography.grids import Rain, mean_where_covered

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
    atlas = shipped_atlas().districts
    lands = [atlas.land[area] for area in atlas]
    district = np.repeat(np.arange(len(lands)), [len(land.tiles) for land in lands])
    return Shares(
        district, *map(np.concatenate, zip(*(vars(land).values() for land in lands), strict=True))
    )


def district_areas_km2() -> NDArray[np.float64]:
    return _sum_by_district(shares().area_km2)


def region_mean(district_mm: Rain, members: NDArray[np.bool_] | bool = True) -> Rain:
    """Average (days, districts) over the state or a part; missing if under half was read."""
    areas_km2 = district_areas_km2() * members
    return _area_mean(district_mm, (areas_km2 / areas_km2.sum()).astype(np.float32))


def _area_mean(rain_mm: Rain, weights: Rain) -> Rain:
    cover = np.isfinite(rain_mm).astype(np.float32) @ weights
    return mean_where_covered(np.nan_to_num(rain_mm) @ weights, cover, min_cover=MIN_COVER)


def _sum_by_district(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.bincount(shares().district, values).astype(np.float64)

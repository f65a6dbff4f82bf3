"""From a polygon in degrees to its land."""

from typing import Any

import numpy as np
import shapely

from forecaster.geography.land import TILES_PER_DEGREE, Land, square_degree_km2

# A shapely geometry, with longitude as x and latitude as y.
Polygon = Any


def land_of(polygon: Polygon) -> Land:
    west, south, east, north = (int(edge * TILES_PER_DEGREE) for edge in polygon.bounds)
    row, column = np.mgrid[south : north + 1, west : east + 1].reshape(2, -1)
    corners = np.array([column, row, column + 1, row + 1]) / TILES_PER_DEGREE
    tiles = shapely.box(*corners)
    shapely.prepare(polygon)
    # Only the tiles on the border need cutting, which is the slow part.
    is_whole = shapely.contains(polygon, tiles)
    is_cut = shapely.intersects(polygon, tiles) & ~is_whole
    square_degrees = is_whole / TILES_PER_DEGREE**2
    square_degrees[is_cut] = [
        shapely.clip_by_rect(polygon, *edges).area for edges in corners.T[is_cut]
    ]
    piece_km2 = square_degrees * square_degree_km2((row + 0.5) / TILES_PER_DEGREE)
    is_kept = piece_km2 > 0
    return Land(row[is_kept], column[is_kept], piece_km2[is_kept])

"""Areas as GeoJSON polygons, drawn from their land and so good to a few kilometres."""

from collections.abc import Iterable

import numpy as np
import shapely

from forecaster.geography.areas import Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.land import TILES_PER_DEGREE, Land, square_degree_km2
from forecaster.geography.polygons import Polygon

# Enough to cut the corners of the tiles' steps.
SMOOTHING_DEGREES = 0.75 / TILES_PER_DEGREE


def geometries_of(atlas: Atlas, areas: Iterable[Area]) -> dict[Area, str]:
    """As GeoJSON, for every area of these areas' sets. Neighbours share their borders."""
    geometries: dict[Area, str] = {}
    for area_set in {area.area_set for area in areas}:
        members = atlas.of_set(area_set)
        polygons = _polygons([atlas.land[area] for area in members])
        if shapely.coverage_is_valid(polygons):
            polygons = shapely.coverage_simplify(polygons, SMOOTHING_DEGREES)
        texts = shapely.to_geojson(shapely.orient_polygons(polygons))
        geometries |= dict(zip(members, texts, strict=True))
    return geometries


def _polygons(lands: list[Land]) -> list[Polygon]:
    """A tile goes to whichever area has most of it, and to any other that has more than half."""
    pieces_km2 = np.concatenate([land.piece_km2 for land in lands])
    tiles, tile = np.unique(np.concatenate([land.tiles for land in lands]), return_inverse=True)
    total_km2, most_km2 = np.bincount(tile, pieces_km2), np.zeros(len(tiles))
    np.maximum.at(most_km2, tile, pieces_km2)
    polygons = []
    for land in lands:
        at = np.searchsorted(tiles, land.tiles)
        half_km2 = square_degree_km2(land.latitudes) / TILES_PER_DEGREE**2 / 2
        has_most = (land.piece_km2 == most_km2[at]) & (total_km2[at] > half_km2)
        is_kept = has_most | (land.piece_km2 > 1.05 * half_km2)
        # However small an area is, it is drawn.
        is_kept[land.piece_km2.argmax()] = True
        row, column = land.tile_row[is_kept], land.tile_column[is_kept]
        boxes = shapely.box(*np.array([column, row, column + 1, row + 1]) / TILES_PER_DEGREE)
        polygons.append(shapely.multipolygons(shapely.get_parts(shapely.union_all(boxes))))
    return polygons

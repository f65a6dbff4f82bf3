"""Compute warehouse/districts/shares.csv: each district's area in each small tile.

    python scripts/area_shares.py BOUNDARIES.topojson > warehouse/districts/shares.csv

The boundaries are github.com/guneetnarula/indian-district-boundaries (MIT).
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from forecaster.geography.districts import find_district
from forecaster.geography.shares import TILES_PER_DEGREE

KM_PER_DEGREE = 111.195
SMALLEST_PIECE_KM2 = 0.05


def outlines(topology: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each district's name and shape. TopoJSON stores arcs as scaled differences."""
    scale, translate = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + translate for arc in topology["arcs"]]

    def polygon(rings: list[list[int]]) -> Any:
        shell, *holes = (
            np.concatenate([arcs[index] if index >= 0 else arcs[~index][::-1] for index in ring])
            for ring in rings
        )
        return shapely.make_valid(shapely.Polygon(shell, holes))

    (collection,) = topology["objects"].values()
    for geometry in collection["geometries"]:
        district = find_district(geometry["properties"]["district"])
        if district is None:
            sys.exit(f"Add {geometry['properties']['district']!r} to districts.csv.")
        parts = [geometry["arcs"]] if geometry["type"] == "Polygon" else geometry["arcs"]
        yield district.name, shapely.union_all([polygon(part) for part in parts])


def pieces(outline: Any) -> Iterator[tuple[int, int, float]]:
    """The tile row, tile column and area in km² of each piece of a shape."""
    tile = 1 / TILES_PER_DEGREE
    west, south, east, north = (int(edge * TILES_PER_DEGREE) for edge in outline.bounds)
    for row in range(south, north + 1):
        km2_per_square_degree = KM_PER_DEGREE**2 * np.cos(np.radians((row + 0.5) * tile))
        for column in range(west, east + 1):
            box = shapely.box(column * tile, row * tile, (column + 1) * tile, (row + 1) * tile)
            area_km2 = outline.intersection(box).area * km2_per_square_degree
            if area_km2 >= SMALLEST_PIECE_KM2:
                yield row, column, area_km2


if __name__ == "__main__":
    print("district,tile_row,tile_column,area_km2")
    for name, outline in sorted(outlines(json.loads(Path(sys.argv[1]).read_bytes()))):
        for row, column, area_km2 in pieces(outline):
            print(f"{name},{row},{column},{area_km2:.1f}")

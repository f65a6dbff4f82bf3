"""Compute the land of the shipped areas, as the share tables in warehouse/areas/.

    python scripts/area_shares.py DISTRICTS_33.topojson DISTRICTS_41.geojson CATCHMENTS.geojson

The 33 districts are github.com/guneetnarula/indian-district-boundaries (MIT). The other two files
derive from OpenStreetMap, so what is computed from them is kept apart, under the ODbL.
"""

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from forecaster.geography.areas import (
    CATCHMENTS,
    DISTRICTS_33,
    DISTRICTS_41,
    Area,
    Gazetteer,
    shipped_gazetteer,
)
from forecaster.geography.atlas import SHARE_TABLES
from forecaster.geography.polygons import Polygon, land_of

FOLDER = Path(__file__).parents[1] / "warehouse" / "areas"
SMALLEST_PIECE_KM2 = 0.05


def topojson_polygons(path: Path) -> Iterator[tuple[dict[str, Any], Polygon]]:
    """Each district's properties and shape. TopoJSON stores arcs as scaled differences."""
    topology = json.loads(path.read_bytes())
    scale, translate = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + translate for arc in topology["arcs"]]

    def polygon(rings: list[list[int]]) -> Polygon:
        shell, *holes = (
            np.concatenate([arcs[index] if index >= 0 else arcs[~index][::-1] for index in ring])
            for ring in rings
        )
        return shapely.make_valid(shapely.Polygon(shell, holes))

    for geometry in next(iter(topology["objects"].values()))["geometries"]:
        parts = [geometry["arcs"]] if geometry["type"] == "Polygon" else geometry["arcs"]
        yield geometry["properties"], shapely.union_all([polygon(part) for part in parts])


def geojson_polygons(path: Path, gazetteer: Gazetteer, area_set: str) -> dict[Area, Polygon]:
    return {
        gazetteer.get(area_set, feature["properties"]["name"]): shapely.make_valid(
            shapely.geometry.shape(feature["geometry"])
        )
        for feature in json.loads(path.read_bytes())["features"]
    }


def write_table(name: str, polygons: Mapping[Area, Polygon]) -> None:
    lines = ["area_set,area,pieces"]
    for area in sorted(polygons):
        land = land_of(polygons[area])
        pieces = (
            f"{row}:{column}:{km2:.1f}"
            for row, column, km2 in zip(*vars(land).values(), strict=True)
            if km2 >= SMALLEST_PIECE_KM2
        )
        lines.append(f"{area.area_set},{area.name},{' '.join(pieces)}")
    (FOLDER / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def main(districts_33: Path, districts_41: Path, catchments: Path) -> None:
    gazetteer = shipped_gazetteer()
    former = {
        gazetteer.resolve(properties["district"], district_map=DISTRICTS_33): polygon
        for properties, polygon in topojson_polygons(districts_33)
    }
    changed = {
        area: polygon
        for area, polygon in geojson_polygons(districts_41, gazetteer, DISTRICTS_41).items()
        if area.former_districts
    }
    write_table(SHARE_TABLES[0], former)
    write_table(SHARE_TABLES[1], changed | geojson_polygons(catchments, gazetteer, CATCHMENTS))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

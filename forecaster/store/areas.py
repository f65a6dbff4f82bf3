"""The warehouse's areas: the shipped sets, and those that the office added."""

from collections.abc import Mapping

import numpy as np

from forecaster.geography.areas import Area
from forecaster.geography.atlas import Atlas, shipped_atlas
from forecaster.geography.land import Land
from forecaster.store.batches import LATEST, STANDING
from forecaster.store.connection import Database, insert
from forecaster.store.guidance import renew_means
from forecaster.store.lookups import renew_lookups


def read_atlas(db: Database, *, as_of: int = LATEST) -> Atlas:
    rows = db.execute(
        f"""
        SELECT area_set, area, tile_row, tile_column, piece_km2 FROM internal.own_areas
        WHERE {STANDING} ORDER BY area_set, area
        """,
        {"as_of": as_of},
    ).fetchall()
    own = {Area(area_set, name): Land(*map(np.array, land)) for area_set, name, *land in rows}
    return shipped_atlas().with_areas(own)


def put_own_set(db: Database, batch_id: int, area_set: str, land: Mapping[Area, Land]) -> None:
    """Take the place of any earlier set of this name, whose figures no longer stand."""
    for table in ("own_areas", "area_figures"):
        db.execute(
            f"UPDATE internal.{table} SET replaced_in = ? "
            "WHERE area_set = ? AND replaced_in IS NULL",
            [batch_id, area_set],
        )
    pieces = [
        {"area": area.name} | {name: values.tolist() for name, values in vars(each).items()}
        for area, each in land.items()
    ]
    insert(db, "internal.own_areas", pieces, area_set=area_set, batch_id=batch_id)
    list_areas(db)
    renew_means(db, read_atlas(db), area_set)


def list_areas(db: Database) -> None:
    """Renew the table behind the view `areas`, and what other views look up."""
    atlas = read_atlas(db)
    db.execute("DELETE FROM internal.areas")
    insert(db, "internal.areas", [_description(area, atlas.land[area]) for area in atlas])
    renew_lookups(db, atlas)


def _description(area: Area, land: Land) -> dict[str, object]:
    latitude, longitude = land.centre
    return {
        "area_set": area.area_set,
        "area": area.name,
        "stored_set": area.original.area_set,
        "hindi_name": area.hindi_name or None,
        "subdivision": area.subdivision or None,
        "division": area.division or None,
        "lgd_code": area.lgd_code or None,
        "area_km2": round(sum(land.piece_km2.tolist()), 0 if land.area_km2 >= 100 else 2),
        "latitude": round(latitude, 3),
        "longitude": round(longitude, 3),
    }

"""The tables that let views do in SQL alone what the reports do with the atlas."""

from datetime import date

import numpy as np
import pandas as pd

from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import COARSE, WINDOW, field_cells
from forecaster.rain.calendar import dates_between
from forecaster.rain.normals import daily_normals
from forecaster.rain.season_totals import grid_bias
from forecaster.store.connection import Database, insert
from forecaster.store.figures import long_form

LEAP_YEAR = date(2000, 1, 1), date(2000, 12, 31)


def renew_lookups(db: Database, atlas: Atlas) -> None:
    for table in ("area_normals", "area_tiles", "cell_centres"):
        db.execute(f"DELETE FROM internal.{table}")
    insert(db, "internal.area_tiles", _area_tiles(atlas.distinct))
    insert(db, "internal.area_normals", _area_normals(atlas.distinct))
    for layer, grid, cells in (("field", COARSE, field_cells()), ("window", WINDOW, None)):
        latitude, longitude = grid.centres(cells)
        centres = {"latitude": latitude, "longitude": longitude}
        rows = pd.DataFrame(centres).reset_index(names="position")
        insert(db, "internal.cell_centres", rows, layer=layer)


def _area_normals(atlas: Atlas) -> pd.DataFrame:
    dates = dates_between(*LEAP_YEAR)
    normal_mm = daily_normals(atlas, dates).astype(np.float64)
    bias = np.broadcast_to(grid_bias(atlas), normal_mm.shape)
    rows = long_form(atlas.areas, dates, ~np.isnan(normal_mm), normal_mm=normal_mm, grid_bias=bias)
    days = rows.pop("rain_date").dt
    return rows.assign(month=days.month, day=days.day)


def _area_tiles(atlas: Atlas) -> pd.DataFrame:
    lands = [atlas.land[area] for area in atlas]
    owner = np.repeat(range(len(atlas)), [len(land.piece_km2) for land in lands])
    pieces = {
        "area_set": pd.Categorical([area.area_set for area in atlas])[owner],
        "area": pd.Categorical(atlas.names)[owner],
        "tile_row": np.concatenate([land.tile_row for land in lands]),
        "tile_column": np.concatenate([land.tile_column for land in lands]),
    }
    is_mostly_in = np.concatenate([land.piece_km2 >= land.piece_km2.max() / 2 for land in lands])
    return pd.DataFrame(pieces)[is_mostly_in]

"""Reading the settled readings back, for models and for reports."""

from datetime import date

import numpy as np
import pandas as pd

from forecaster.geography.districts import district_names
from forecaster.geography.shares import spread_over_field
from forecaster.rain.history import History, district_places
from forecaster.rain.sources import GRIDLESS_SOURCES, Source
from forecaster.store.batches import LATEST, STANDING
from forecaster.store.connection import Database
from forecaster.store.field import read_field


def read_figures(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> pd.DataFrame:
    """district, rain_date, rain_mm, normal_mm and source, as they stood after batch `as_of`."""
    return db.execute(
        f"""
        SELECT district, rain_date, rain_mm, normal_mm, source FROM internal.district_figures
        WHERE rain_date BETWEEN $first_date AND $last_date AND {STANDING}
        ORDER BY rain_date, district
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of},
    ).df()


def read_history(db: Database, first_date: date, last_date: date) -> History:
    """Every day of the span, with NaN where there is no reading."""
    figures = db.execute(
        """
        SELECT
            rain_date - $1 AS day, list_position($3, district) - 1 AS place, rain_mm,
            source = $4 AS is_coarse, source IN $5 AS is_gridless
        FROM district_rain
        WHERE rain_date BETWEEN $1 AND $2 AND rain_mm NOT NULL
        """,
        [
            first_date,
            last_date,
            district_names(),
            Source.COARSE_GRID,
            list(GRIDLESS_SOURCES),
        ],
    ).fetchnumpy()
    shape = ((last_date - first_date).days + 1, len(district_names()))
    rain_mm = np.full(shape, np.nan, np.float32)
    is_coarse, is_gridless = np.zeros(shape, bool), np.zeros(shape, bool)
    at = figures["day"], figures["place"]
    rain_mm[at] = figures["rain_mm"]
    is_coarse[at], is_gridless[at] = figures["is_coarse"], figures["is_gridless"]

    # On days that no grid covers, district figures are all that is known of the state's cells.
    field_mm = read_field(db, first_date, last_date)
    days = is_gridless.any(axis=1)
    estimate_mm = spread_over_field(np.where(is_gridless, rain_mm, np.float32(np.nan))[days])
    field_mm[days] = np.where(np.isnan(field_mm[days]), estimate_mm, field_mm[days])
    return History(first_date, district_places(), rain_mm, is_coarse, field_mm)

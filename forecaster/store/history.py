"""Reading the settled readings back, for models."""

from datetime import date

import numpy as np

from forecaster.geography.atlas import Atlas
from forecaster.rain.history import History, places_of
from forecaster.rain.sources import FIELD_SOURCES, GRIDLESS_SOURCES, OFFICE_SOURCES, Source
from forecaster.store.cells import field_table
from forecaster.store.connection import Database
from forecaster.store.figures import read_figures


def read_history(db: Database, atlas: Atlas, first_date: date, last_date: date) -> History:
    """Every day of the span, with NaN where there is no reading. The atlas must hold the 33."""
    areas = atlas.distinct
    figures = read_figures(db, areas, first_date, last_date)
    rain_mm = figures.rain_mm.astype(np.float32)

    # On days that no grid covers, district figures are all that is known of the state's cells.
    field_mm = field_table().read_best(db, first_date, last_date, FIELD_SOURCES)
    gridless_mm = np.where(figures.is_from(*GRIDLESS_SOURCES), rain_mm, np.float32(np.nan))
    district_mm = gridless_mm[:, areas.positions(atlas.districts)]
    days = np.isfinite(district_mm).any(axis=1)
    estimate_mm = atlas.districts.spread_over_field(district_mm[days])
    field_mm[days] = np.where(np.isnan(field_mm[days]), estimate_mm, field_mm[days])
    return History(
        atlas,
        places_of(areas),
        first_date,
        rain_mm,
        figures.is_from(Source.COARSE_GRID),
        figures.is_from(*OFFICE_SOURCES),
        field_mm,
    )

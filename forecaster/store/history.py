"""Reading the settled readings back, for models."""

from datetime import date

from forecaster.geography.atlas import Atlas
from forecaster.rain.history import History, history_of
from forecaster.rain.sources import FIELD_SOURCES
from forecaster.store.cells import field_table
from forecaster.store.connection import Database
from forecaster.store.figures import read_figures


def read_history(db: Database, atlas: Atlas, first_date: date, last_date: date) -> History:
    """Every day of the span, with NaN where there is no reading. The atlas must hold the 33."""
    figures = read_figures(db, atlas.distinct, first_date, last_date)
    field_mm = field_table().read_best(db, first_date, last_date, FIELD_SOURCES)
    return history_of(atlas, figures, field_mm)

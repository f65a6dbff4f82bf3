"""The regional field, packed into one row a day."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from forecaster.geography.grids import Rain, field_cells
from forecaster.rain.normals import Dates
from forecaster.rain.sources import Source
from forecaster.store.connection import Database

PACKED = np.dtype("<i2")
STEPS_PER_MM = 10
MISSING = -1
# Best first. A grid averages a whole cell and a few gauges do not, so here gauges come last.
FIELD_SOURCES = [*(source for source in Source if source != Source.GAUGES), Source.GAUGES]


def add_field(db: Database, batch_id: int, source: Source, dates: Dates, field_mm: Rain) -> None:
    """Append (dates, field cells). Each day replaces the whole of that source's earlier day."""
    packed = np.nan_to_num(np.rint(field_mm * STEPS_PER_MM), nan=MISSING).astype(PACKED)
    days = pd.DataFrame(
        {"rain_date": dates.astype("datetime64[s]"), "cells": [day.tobytes() for day in packed]}
    )
    db.register("days", days)
    db.execute("INSERT INTO internal.field_readings SELECT *, ?, ? FROM days", [source, batch_id])
    db.unregister("days")


def read_field(
    db: Database, first_date: date, last_date: date, *, sources: Sequence[Source] = FIELD_SOURCES
) -> Rain:
    """(days, field cells), each cell from the best source that observed it."""
    rows = db.execute(
        """
        SELECT source, list(day), list(cells)
        FROM (
            SELECT source, rain_date - $1 AS day, arg_max(cells, batch_id) AS cells
            FROM internal.field_readings
            SEMI JOIN internal.counting_batches USING (batch_id)
            WHERE rain_date BETWEEN $1 AND $2 AND source IN $3
            GROUP BY ALL
        )
        GROUP BY source
        """,
        [first_date, last_date, list(sources)],
    ).fetchall()
    best = np.full(((last_date - first_date).days + 1, len(field_cells())), MISSING, PACKED)
    for _, days, cells in sorted(rows, key=lambda row: FIELD_SOURCES.index(row[0])):
        packed = np.frombuffer(b"".join(cells), PACKED).reshape(len(days), -1)
        best[days] = np.where(best[days] == MISSING, packed, best[days])
    return np.where(best == MISSING, np.float32(np.nan), best / np.float32(STEPS_PER_MM))

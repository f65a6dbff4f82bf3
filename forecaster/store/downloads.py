"""What the live sources have sent before."""

from collections.abc import Sequence
from datetime import date

import pandas as pd

from forecaster.rain.sources import Source
from forecaster.store.connection import Database, registered, scalar


def last_digest(db: Database, name: str) -> str | None:
    """Of the newest download of this name that still counts."""
    query = """
        SELECT arg_max(digest, batch_id) FROM internal.counting_batches
        WHERE kind = 'fetch' AND name = ?
    """
    digest: str | None = scalar(db, query, [name])
    return digest


def changed_rows(db: Database, name: str, readings: pd.DataFrame) -> pd.DataFrame:
    """Those of a table's readings that differ from what the downloads of this name last gave."""
    with registered(db, readings=readings):
        return db.execute(
            """
            SELECT
                area_set::VARCHAR AS area_set, area::VARCHAR AS area, rain_date::DATE AS rain_date,
                round(rain_mm::DOUBLE, 2) AS rain_mm, normal_mm::DOUBLE AS normal_mm
            FROM readings
            EXCEPT
            SELECT
                area_set, area, rain_date,
                arg_max_null(rain_mm, batch_id), arg_max_null(normal_mm, batch_id)
            FROM internal.area_readings
            SEMI JOIN (FROM internal.counting_batches WHERE kind = 'fetch' AND name = ?)
                USING (batch_id)
            GROUP BY ALL
            """,
            [name],
        ).df()


def zero_days_of_feeds(
    db: Database, feeds: Sequence[Source], first_date: date, wet_mm: float
) -> list[tuple[str, date, int, int]]:
    """Source, day and batch of each all-zero day, and how many districts another feed has wet."""
    return db.execute(
        """
        WITH newest AS (
            SELECT
                readings.source, rain_date, area,
                arg_max_null(rain_mm, batch_id) AS rain_mm, max(batch_id) AS batch_id
            FROM internal.area_readings AS readings
            SEMI JOIN (FROM internal.counting_batches WHERE kind <> 'check') USING (batch_id)
            WHERE rain_date >= ? AND source IN ? AND area_set = 'districts-33'
            GROUP BY ALL
        )
        SELECT dry.source, rain_date, max(dry.batch_id), count(wet.rain_mm)
        FROM newest AS dry
        LEFT JOIN (FROM newest WHERE rain_mm >= ?) AS wet USING (rain_date, area)
        WHERE dry.rain_mm NOT NULL
        GROUP BY ALL HAVING max(dry.rain_mm) = 0
        """,
        [first_date, list(feeds), wet_mm],
    ).fetchall()


def checks_since(db: Database, first_date: date) -> list[tuple[str, date, int]]:
    """Source, day and batch of each standing verdict of the feeds' cross-check."""
    return db.execute(
        """
        SELECT source, first_date, batch_id FROM internal.counting_batches
        WHERE kind = 'check' AND first_date >= ?
        """,
        [first_date],
    ).fetchall()

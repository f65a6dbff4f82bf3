"""What the live sources have sent before."""

import pandas as pd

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

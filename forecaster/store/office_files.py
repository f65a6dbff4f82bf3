"""Storing what was read from an office's file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecaster.rain.gauges import Site
from forecaster.store.connection import Database, insert
from forecaster.store.gauge_sites import add_sites


def add_gauge_readings(
    db: Database, batch_id: int, sites: Sequence[Site], days: pd.DataFrame, hours: pd.DataFrame
) -> None:
    """Whole days and hours of telemetry, whose column `site` is a position in `sites`."""
    site_ids = np.array(add_sites(db, batch_id, sites), np.int32)
    gauge_ids = np.array([site.gauge_id for site in sites], np.int32)
    for table, rows in (("gauge_readings", days), ("gauge_hours", hours)):
        site = rows["site"].to_numpy()
        numbered = rows.drop(columns="site").assign(
            site_id=site_ids[site], gauge_id=gauge_ids[site]
        )
        insert(db, f"internal.{table}", numbered, batch_id=batch_id)


def add_rejected_rows(db: Database, batch_id: int, rows: pd.DataFrame) -> None:
    insert(db, "internal.rejected_rows", rows, batch_id=batch_id)


def other_dates_of(db: Database, batch_id: int) -> list[int]:
    """Earlier imports of the same bytes whose days lie wholly apart, as after a wrong --year."""
    rows = db.execute(
        """
        SELECT old.batch_id FROM internal.batches AS old, internal.batches AS new
        WHERE new.batch_id = ? AND old.withdrawn_in IS NULL
            AND split_part(old.digest, ':', 1) = split_part(new.digest, ':', 1)
            AND (old.last_date < new.first_date OR old.first_date > new.last_date)
        """,
        [batch_id],
    ).fetchall()
    return [number for (number,) in rows]


def is_all_set_aside(db: Database, after_batch: int) -> bool:
    """Whether later batches brought district figures, and the quality stage set each one aside."""
    brought, standing = db.execute(
        """
        SELECT count(*), count(*) FILTER (verdict IS NULL)
        FROM internal.area_readings AS readings
        LEFT JOIN (
            SELECT DISTINCT source, rain_date, district AS area, verdict FROM internal.verdicts
            WHERE batch_id > $1 AND verdict = 'set aside' AND gauge_id IS NULL
        ) USING (source, rain_date, area)
        WHERE batch_id > $1 AND rain_mm NOT NULL
        """,
        [after_batch],
    ).fetchall()[0]
    return bool(brought and not standing)

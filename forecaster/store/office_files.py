"""Storing what was read from an office's file."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import numpy as np
import pandas as pd

from forecaster.intake.tables.readings import TableReadings
from forecaster.rain.sources import Source
from forecaster.store.batches import add_batch, newest_batch
from forecaster.store.connection import Database
from forecaster.store.gauge_figures import settle_gauges
from forecaster.store.gauge_sites import add_sites
from forecaster.store.readings import (
    add_district_readings,
    add_findings,
    changing_readings,
    refuse_mixing,
)


@contextmanager
def changing_gauges(db: Database, *, now: datetime) -> Iterator[None]:
    """As `changing_readings`; gauges are judged once, however many files bring them."""
    with changing_readings(db):
        before = newest_batch(db)
        yield
        first_date, last_date = db.execute(
            """
            SELECT min(first_date), max(last_date) FROM internal.batches
            WHERE batch_id > ? AND source = ?
            """,
            [before, Source.GAUGES],
        ).fetchall()[0]
        if first_date:
            settle_gauges(db, first_date, last_date, now=now)


def add_table(db: Database, name: str, table: TableReadings, *, digest: str, now: datetime) -> int:
    """Call it inside `changing_gauges`. Returns its batch."""
    source = Source.GAUGES if table.sites else table.district_source
    refuse_mixing(db, name, source)
    first_date, last_date = table.span or (None, None)
    batch_id = add_batch(
        db,
        "file",
        name,
        now=now,
        digest=digest,
        source=source if table.span else None,
        first_date=first_date,
        last_date=last_date,
    )
    site_ids = np.array(add_sites(db, batch_id, table.sites), np.int32)
    gauge_ids = np.array([site.gauge_id for site in table.sites], np.int32)
    for target, rows in (("gauge_readings", table.gauge_days), ("gauge_hours", table.gauge_hours)):
        site = rows["site"].to_numpy()
        numbered = rows.drop(columns="site").assign(
            site_id=site_ids[site], gauge_id=gauge_ids[site]
        )
        _append(db, target, numbered, batch_id)
    _append(db, "rejected_rows", table.rejected, batch_id)
    if len(table.district_days):
        add_district_readings(db, batch_id, table.district_source, table.district_days)
    add_findings(db, batch_id, table.findings)
    return batch_id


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


def flagged_gauges(db: Database, batch_id: int) -> list[tuple[str, int, list[str]]]:
    """For each flag on a batch's readings: how many bear it, and the first case at each gauge."""
    span = db.execute(
        "SELECT first_date, last_date FROM internal.batches WHERE batch_id = ?", [batch_id]
    ).fetchall()[0]
    return db.execute(
        """
        SELECT
            quality, sum(days),
            list(format('{} ({}) on {}', gauge, district, since) ORDER BY since, gauge)
        FROM (
            SELECT quality, gauge_id, count(*) AS days, min(rain_date) AS since
            FROM internal.gauge_flags
            SEMI JOIN (
                FROM (FROM internal.gauge_readings UNION ALL BY NAME FROM internal.gauge_hours)
                WHERE batch_id = $3
            ) USING (gauge_id, rain_date)
            WHERE replaced_in IS NULL AND rain_date BETWEEN $1 AND $2
            GROUP BY ALL
        )
        JOIN internal.gauge_names USING (gauge_id)
        GROUP BY quality ORDER BY quality
        """,
        [*span, batch_id],
    ).fetchall()


def _append(db: Database, table: str, rows: pd.DataFrame, batch_id: int) -> None:
    if len(rows):
        query = f"INSERT INTO internal.{table} BY NAME SELECT *, ? AS batch_id FROM rows"
        db.execute(query, [batch_id])

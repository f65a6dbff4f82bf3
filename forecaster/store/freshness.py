"""Which days the warehouse has readings for. Quick: it loads no array library."""

from collections.abc import Sequence
from datetime import date

from forecaster.rain.sources import Source
from forecaster.store.connection import Database, scalar


def reading_span(db: Database, *, until: date = date.max) -> tuple[date, date] | None:
    """The first and last rain day, up to `until`, on which any district has a figure."""
    first_date, last_date = db.execute(
        """
        SELECT min(rain_date), max(rain_date) FROM district_rain
        WHERE rain_mm NOT NULL AND rain_date <= ?
        """,
        [until],
    ).fetchall()[0]
    return (first_date, last_date) if first_date else None


def newest_by_source(db: Database) -> dict[Source, date]:
    """The last rain day for which each source gave a figure, whether or not it was used."""
    rows = db.execute(
        """
        SELECT source, max(rain_date) FROM internal.area_readings
        SEMI JOIN internal.counting_batches USING (batch_id)
        WHERE rain_mm NOT NULL GROUP BY source
        """
    ).fetchall()
    return {Source(source): rain_date for source, rain_date in rows}


def districts_read_since(db: Database, first_date: date) -> int:
    query = """
        SELECT count(DISTINCT district) FROM district_rain WHERE rain_date >= ? AND rain_mm NOT NULL
    """
    return int(scalar(db, query, [first_date]))


def share_read_from(
    db: Database, sources: Sequence[Source], first_date: date, last_date: date
) -> float:
    """The share of a span's district figures that came from these sources; 0 if it has none."""
    query = """
        SELECT avg((source IN ?)::INTEGER) FROM district_rain
        WHERE rain_date BETWEEN ? AND ? AND rain_mm NOT NULL
    """
    return float(scalar(db, query, [list(sources), first_date, last_date]) or 0)


def is_simulated(db: Database) -> bool:
    return bool(scalar(db, "SELECT 1 FROM imports WHERE source = ?", [Source.SIMULATED]))


def days_held(
    db: Database, sources: Sequence[Source], first_date: date, last_date: date
) -> set[date]:
    """The rain days that any of these sources has delivered, even if they are in doubt.

    A real-time day that was set aside is not held, so that it is asked for until IMD mends it.
    """
    rows = db.execute(
        """
        SELECT DISTINCT rain_date FROM internal.area_readings
        SEMI JOIN internal.counting_batches USING (batch_id)
        ANTI JOIN (
            FROM internal.verdicts
            WHERE replaced_in IS NULL AND verdict = 'set aside' AND extent = 'day'
                AND source = 'imd_grid_provisional' AND rain_date BETWEEN $2 AND $3
        ) USING (source, rain_date)
        WHERE source IN $1 AND rain_date BETWEEN $2 AND $3
        """,
        [list(sources), first_date, last_date],
    ).fetchall()
    return {rain_date for (rain_date,) in rows}

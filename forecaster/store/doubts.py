"""The readings that are not believed, for reports and the operator. It loads no array library."""

from datetime import date

from forecaster.rain.sources import Source
from forecaster.rain.verdicts import DoubtedReading, Extent, Rule, Verdict
from forecaster.store.batches import LATEST, STANDING
from forecaster.store.connection import Database


def doubted_readings(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST, after_batch: int = 0
) -> list[DoubtedReading]:
    """Unconfirmed or set aside once batch `as_of` was stored; by date, the wettest first.

    With `after_batch`, only those that a later batch came to doubt.
    """
    rows = db.execute(
        f"""
        SELECT
            rain_date, source, verdicts.district, gauge_id, gauge, rain_mm,
            verdict, rule, extent, why, filed_under
        FROM internal.verdicts LEFT JOIN internal.gauge_names USING (gauge_id)
        WHERE rain_date BETWEEN $first_date AND $last_date AND rain_mm NOT NULL AND {STANDING}
            AND batch_id > $after
        ORDER BY rain_date, rain_mm DESC, source, verdicts.district, gauge
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of, "after": after_batch},
    ).fetchall()
    return [
        DoubtedReading(
            day, Source(source), district, gauge_id, gauge, mm,
            Verdict(verdict), Rule(rule), Extent(extent), why, filed_under=new,
        )
        for day, source, district, gauge_id, gauge, mm, verdict, rule, extent, why, new in rows
    ]  # fmt: skip


def unconfirmed_readings(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> list[DoubtedReading]:
    """Those that may yet be true, as they stood after batch `as_of`."""
    doubted = doubted_readings(db, first_date, last_date, as_of=as_of)
    return [reading for reading in doubted if reading.verdict == Verdict.UNCONFIRMED]

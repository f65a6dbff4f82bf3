"""The readings that are not believed, for reports and the operator. It loads no array library."""

import shlex
from datetime import date

from forecaster.rain.sources import GRID_SOURCES, SOURCE_NAMES, Source
from forecaster.rain.verdicts import DoubtedReading, Extent, QualityNotice, Rule, Verdict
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
            verdict, rule, extent, why
        FROM internal.verdicts LEFT JOIN internal.gauge_names USING (gauge_id)
        WHERE rain_date BETWEEN $first_date AND $last_date AND rain_mm NOT NULL AND {STANDING}
            AND batch_id > $after
        ORDER BY rain_date, rain_mm DESC, source, verdicts.district, gauge
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of, "after": after_batch},
    ).fetchall()
    return [
        DoubtedReading(
            day, Source(source), district, gauge_id, gauge, rain_mm,
            Verdict(verdict), Rule(rule), Extent(extent), why,
        )
        for day, source, district, gauge_id, gauge, rain_mm, verdict, rule, extent, why in rows
    ]  # fmt: skip


def unconfirmed_readings(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> list[DoubtedReading]:
    """Those that may yet be true, as they stood after batch `as_of`."""
    doubted = doubted_readings(db, first_date, last_date, as_of=as_of)
    return [reading for reading in doubted if reading.verdict == Verdict.UNCONFIRMED]


def quality_notices(db: Database, first_date: date, *, after_batch: int = 0) -> list[QualityNotice]:
    """What stands to be asked or told about this rain day and later ones, oldest first."""
    notices: dict[str, QualityNotice] = {}
    cells = set()
    for reading in doubted_readings(db, first_date, date.max, after_batch=after_batch):
        # One cell of a grid can cost several districts their figure. The wettest speaks for it.
        cell = reading.source, reading.rain_date, reading.why
        is_told = reading.source in GRID_SOURCES and cell in cells
        cells.add(cell)
        identity = _identity(reading)
        if reading.rule != Rule.REJECTED and not is_told and identity not in notices:
            notices[identity] = _notice(identity, reading)
    return list(notices.values())


def _identity(reading: DoubtedReading) -> str:
    if reading.extent == Extent.YEAR:
        return f"{reading.source} {reading.rain_date.year}"
    day = f"{reading.source} {reading.rain_date}"
    if reading.extent == Extent.DAY:
        return day
    if reading.extent == Extent.DISTRICT:
        return f"{day} {reading.district}"
    return f"{day} {reading.district} {reading.gauge_id or ''}".strip()


def _notice(identity: str, reading: DoubtedReading) -> QualityNotice:
    day = reading.rain_date
    what, place = {
        Extent.READING: (f"{reading.rain_mm:g} mm at {reading.place} on {day}", reading.place),
        Extent.DISTRICT: (f"the readings in {reading.district} on {day}", reading.district),
        Extent.DAY: (f"every reading of {day}", None),
        Extent.YEAR: (f"the readings of {day.year}", None),
    }[reading.extent]
    source = SOURCE_NAMES[reading.source]
    text = f"{reading.verdict.capitalize()}: {what}, from {source}: {reading.why}."
    is_question = reading.verdict == Verdict.UNCONFIRMED
    if is_question:
        words = shlex.join([str(day), *filter(None, [place]), "--source", reading.source])
        text += f" If true, run `forecaster confirm {words}`; if false, the same with `reject`."
    return QualityNotice(identity, day, is_question, text)

"""The readings that are not believed, for reports and the operator. It loads no array library."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from forecaster.rain.sources import SOURCE_NAMES, Source
from forecaster.rain.verdicts import DoubtedReading, Extent, QualityNotice, Rule, Verdict
from forecaster.store.batches import LATEST, STANDING
from forecaster.store.connection import Database


def doubted_readings(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> list[DoubtedReading]:
    """Unconfirmed or set aside once batch `as_of` was stored; by date, the wettest first."""
    rows = db.execute(
        f"""
        SELECT
            rain_date, source, verdicts.district, gauge_id, gauge, rain_mm,
            verdict, rule, extent, why
        FROM internal.verdicts LEFT JOIN internal.gauge_names USING (gauge_id)
        WHERE rain_date BETWEEN $first_date AND $last_date AND rain_mm NOT NULL AND {STANDING}
        ORDER BY rain_date, rain_mm DESC, source, verdicts.district, gauge
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of},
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


def quality_notices(db: Database, first_date: date) -> list[QualityNotice]:
    """What stands to be asked or told about this rain day and later ones, oldest first."""
    groups = defaultdict(list)
    for reading in doubted_readings(db, first_date, date.max):
        if reading.rule != Rule.REJECTED:
            groups[_identity(reading)].append(reading)
    return [_notice(identity, readings) for identity, readings in groups.items()]


def _identity(reading: DoubtedReading) -> str:
    if reading.extent == Extent.YEAR:
        return f"{reading.source} {reading.rain_date.year}"
    day = f"{reading.source} {reading.rain_date}"
    if reading.extent == Extent.DAY:
        return day
    if reading.extent == Extent.DISTRICT:
        return f"{day} {reading.district}"
    return f"{day} {reading.district} {reading.gauge_id or ''}".strip()


def _notice(identity: str, readings: Sequence[DoubtedReading]) -> QualityNotice:
    first = readings[0]
    source, day = SOURCE_NAMES[first.source], first.rain_date
    what, place = {
        Extent.READING: (f"{first.rain_mm:g} mm for {first.place}", first.gauge or first.district),
        Extent.DISTRICT: (f"the readings in {first.district}", first.district),
    }.get(first.extent, ("all the readings", None))
    when = f"in {day.year}" if first.extent == Extent.YEAR else f"on {day}"
    text = f"{first.verdict.capitalize()}: {what} {when}, from {source}; {first.why}."
    is_question = first.verdict == Verdict.UNCONFIRMED
    if is_question:
        words = shlex.join([str(day), *filter(None, [place]), "--source", first.source])
        text += f" If true, run `forecaster confirm {words}`; if false, the same with `reject`."
    return QualityNotice(identity, day, is_question, text)

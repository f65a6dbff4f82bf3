"""What the operator is asked or told about doubted readings. It loads no array library."""

import shlex
from dataclasses import dataclass
from datetime import date

from forecaster.rain.sources import GRID_SOURCES, SOURCE_NAMES
from forecaster.rain.verdicts import DoubtedReading, Extent, Rule, Verdict
from forecaster.store.connection import Database
from forecaster.store.doubts import doubted_readings


@dataclass(frozen=True)
class QualityNotice:
    """Something that the operator is asked or told, once."""

    identity: str
    """The same for as long as the doubt stands, whatever its reason becomes."""
    rain_date: date
    is_question: bool
    text: str


def quality_notices(db: Database, first_date: date, *, after_batch: int = 0) -> list[QualityNotice]:
    """What stands to be asked or told about this rain day and later ones, oldest first."""
    notices: dict[str, QualityNotice] = {}
    cells = set()
    for reading in doubted_readings(db, first_date, date.max, after_batch=after_batch):
        # One cell of a grid can cost several districts their figure. Only the wettest is told.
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

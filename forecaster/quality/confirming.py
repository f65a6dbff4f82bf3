"""Confirming or rejecting readings by command, and taking that back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeVar

from forecaster.errors import ForecasterError
from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41, name_key, shipped_gazetteer
from forecaster.quality.settling import changing_readings
from forecaster.rain.sources import SOURCE_NAMES, Source
from forecaster.rain.verdicts import Reading
from forecaster.store.batches import add_batch
from forecaster.store.connection import Database
from forecaster.store.doubts import doubted_readings
from forecaster.store.gauges import flagged_readings
from forecaster.store.verdicts import put_rulings, sent_readings, standing_rulings
from forecaster.words import listed

SomeReading = TypeVar("SomeReading", bound=Reading)


@dataclass(frozen=True)
class Choice:
    """The readings that the operator named."""

    first_date: date
    last_date: date
    place: str | None = None
    """A district, a gauge, or a gauge with its district in brackets."""
    source: Source | None = None

    @property
    def span(self) -> tuple[date, date]:
        return self.first_date, self.last_date

    def __str__(self) -> str:
        place = f" of {self.place}" if self.place else ""
        source = f" from {SOURCE_NAMES[self.source]}" if self.source else ""
        is_one_day = self.first_date == self.last_date
        days = f"on {self.first_date}" if is_one_day else "from {} to {}".format(*self.span)
        return f"{place}{source} {days}"

    def among(self, readings: Sequence[SomeReading]) -> list[SomeReading]:
        """They must be of one source, and a gauge's name must be that of one gauge."""
        chosen = [each for each in readings if self.source in (None, each.source)]
        if self.place:
            chosen = _at_place(chosen, self.place)
        if len(sources := sorted({str(each.source) for each in chosen})) > 1:
            raise ForecasterError(
                f"Several sources have readings{self}. Add --source with one of {listed(sources)}."
            )
        return chosen


def confirm(db: Database, choice: Choice, *, now: datetime) -> list[Reading]:
    readings = choice.among(_not_believed(db, choice))
    if not readings:
        raise ForecasterError(
            f"No reading{choice} is in doubt. `forecaster sql 'from doubted_readings'` lists "
            "those that are."
        )
    return _rule(db, choice, readings, is_confirmed=True, now=now)


def reject(db: Database, choice: Choice, *, now: datetime) -> list[Reading]:
    """The doubted readings among those named, or if there are none, the believed ones."""
    readings = choice.among(_not_believed(db, choice))
    if not readings and (choice.place or choice.source):
        readings = choice.among(sent_readings(db, *choice.span))
    if not readings:
        raise ForecasterError(
            f"There is no reading{choice} to reject. Check the date and the name; a reading that "
            "is believed needs its place or --source."
        )
    return _rule(db, choice, readings, is_confirmed=False, now=now)


def undo(db: Database, choice: Choice, *, was_confirmed: bool, now: datetime) -> list[Reading]:
    """The readings are judged again as if there had been no ruling."""
    rulings = standing_rulings(db, *choice.span)
    readings = choice.among([each for each in rulings if each.is_confirmed == was_confirmed])
    if not readings:
        raise ForecasterError(
            f"No reading{choice} was {'confirmed' if was_confirmed else 'rejected'}. "
            "`forecaster sql 'from rulings'` lists those that were."
        )
    return _rule(db, choice, readings, is_confirmed=None, now=now)


def _rule(
    db: Database,
    choice: Choice,
    readings: Sequence[Reading],
    *,
    is_confirmed: bool | None,
    now: datetime,
) -> list[Reading]:
    dates = [reading.rain_date for reading in readings]
    with changing_readings(db, now=now):
        batch_id = add_batch(
            db, "ruling", choice.place or "", now=now, first_date=min(dates), last_date=max(dates)
        )
        put_rulings(db, batch_id, readings, is_confirmed=is_confirmed)
    return list(readings)


def _not_believed(db: Database, choice: Choice) -> list[Reading]:
    """A faulty instrument's reading is ruled on only where a place is named."""
    doubted = doubted_readings(db, *choice.span)
    judged = {(each.rain_date, each.gauge_id) for each in doubted}
    flagged = flagged_readings(db, *choice.span) if choice.place else []
    faulty = [each for each in flagged if (each.rain_date, each.gauge_id) not in judged]
    return [*doubted, *(each for each in faulty if _is_named(each, str(choice.place)))]


def _at_place(readings: Sequence[SomeReading], place: str) -> list[SomeReading]:
    if district := shipped_gazetteer().find(place, sets=[DISTRICTS_33, DISTRICTS_41]):
        inside = [each for each in readings if district.name in (each.district, each.filed_under)]
        if inside:
            return inside
    named = [each for each in readings if _is_named(each, place)]
    if len(places := sorted({each.place for each in named})) > 1:
        raise ForecasterError(f"Several gauges are called {place}. Name one of {listed(places)}.")
    return named


def _is_named(reading: Reading, place: str) -> bool:
    return name_key(place) in (name_key(reading.place), name_key(reading.gauge or reading.place))

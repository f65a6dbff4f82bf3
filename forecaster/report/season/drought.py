"""Dry spells, and the first trigger of the Manual for Drought Management (2016)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from itertools import groupby

from forecaster.rain.days import DAY, MONSOON_MONTHS, stretches
from forecaster.report.summaries.departures import (
    MIN_NORMAL_MM,
    Comparison,
    Doubt,
    Season,
    compare,
)
from forecaster.report.summaries.observed import Series

WEEK_DAYS = 7
# The monsoon is taken as due over the state in its fifth week, which holds 1 July.
DUE_MONTH, DUE_DAY = 6, 29
DRY_WEEK_SHARE = 0.5
DRY_SPELL_WEEKS = 4
LIGHT_SOIL_WEEKS = 3
SEVERE_SPI = -1.5
LARGE_DEFICIT_PERCENT = -60
# Of the days, however little of the normal they hold.
MAX_MISSING_SHARE = 0.2


class TriggerReason(Enum):
    """What a verdict on the trigger rests on."""

    SEVERE_SHORTFALL = auto()
    DRY_SPELL = auto()
    NEITHER = auto()
    NOT_MONSOON = auto()
    NOT_YET_DUE = auto()
    TOO_FEW_READINGS = auto()
    GAPS_HIDE_SHORTFALL = auto()
    GAPS_HIDE_DRY_SPELL = auto()

    @property
    def verdict(self) -> bool | None:
        if self in (TriggerReason.SEVERE_SHORTFALL, TriggerReason.DRY_SPELL):
            return True
        return (
            False
            if self in (TriggerReason.NEITHER, TriggerReason.NOT_MONSOON, TriggerReason.NOT_YET_DUE)
            else None
        )


@dataclass(frozen=True)
class Week:
    first_date: date
    last_date: date
    rain: Comparison

    @property
    def could_be_dry(self) -> bool:
        """A whole week of the monsoon, whose readings come to under half of its normal."""
        rain = self.rain
        normal_mm = rain.compared_normal_mm + rain.unread_normal_mm
        return (
            rain.total.days == WEEK_DAYS
            and self.first_date.month in MONSOON_MONTHS
            and self.first_date >= due_date(self.first_date.year)
            and normal_mm >= MIN_NORMAL_MM
            and (rain.total.rain_mm or 0) < DRY_WEEK_SHARE * normal_mm
        )

    @property
    def is_dry(self) -> bool:
        """A missing day may have been wet, so a week with one is never dry."""
        return self.could_be_dry and not self.rain.total.missing_days


def due_date(year: int) -> date:
    return date(year, DUE_MONTH, DUE_DAY)


def is_due(season: Season) -> bool:
    """The trigger applies: this is the monsoon, and it should have come by now."""
    return season.period.is_monsoon and season.to_date >= due_date(season.to_date.year)


def weeks_of(series: Series, season: Season) -> tuple[Week, ...]:
    """Counted from the season's first day, so the last may be short."""
    return tuple(
        Week(first_date, last_date, compare(series.between(first_date, last_date)))
        for first_date, last_date in stretches(season.period.first_date, season.to_date, WEEK_DAYS)
    )


def longest_dry_spell(weeks: Sequence[Week]) -> tuple[Week, ...]:
    """The latest, if several are as long."""
    spells = [tuple(run) for is_dry, run in groupby(weeks, lambda week: week.is_dry) if is_dry]
    return max(reversed(spells), key=len, default=())


def is_running(spell: Sequence[Week], season: Season) -> bool:
    """No whole week has followed it yet."""
    is_latest = bool(spell) and season.to_date - spell[-1].last_date < WEEK_DAYS * DAY
    return is_latest and not season.is_over


def first_trigger(season: Season, spi: float | None, weeks: Sequence[Week]) -> TriggerReason:
    """The manual's table comes to this: a dry spell, a large deficit or an SPI under -1.5."""
    too_many_missing = season.total.missing_days > MAX_MISSING_SHARE * season.total.days
    if season.doubt == Doubt.TOO_FEW_READINGS or too_many_missing:
        return TriggerReason.TOO_FEW_READINGS
    if not is_due(season):
        return TriggerReason.NOT_YET_DUE if season.period.is_monsoon else TriggerReason.NOT_MONSOON
    is_severe = (season.percent or 0) <= LARGE_DEFICIT_PERCENT or (spi or 0) < SEVERE_SPI
    if is_severe and not season.doubt:
        return TriggerReason.SEVERE_SHORTFALL
    if len(longest_dry_spell(weeks)) >= DRY_SPELL_WEEKS:
        return TriggerReason.DRY_SPELL
    if is_severe:
        return TriggerReason.GAPS_HIDE_SHORTFALL
    if _longest_run(week.could_be_dry for week in weeks) >= DRY_SPELL_WEEKS:
        return TriggerReason.GAPS_HIDE_DRY_SPELL
    return TriggerReason.NEITHER


def _longest_run(flags: Iterable[bool]) -> int:
    return max((len(list(run)) for flag, run in groupby(flags) if flag), default=0)

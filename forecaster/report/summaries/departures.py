"""Any period's rain against normal, classed only where the readings bear it out.

The macros in warehouse/views/4_periods.sql give analysts the same rules.
"""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

import numpy as np

from forecaster.rain.classes import (
    HEAVY_MM,
    RAINY_MM,
    Departure,
    departure_of,
    departure_percent,
)
from forecaster.rain.days import DAY, MONSOON_MONTHS
from forecaster.report.summaries.observed import Amounts, Series, Total, amounts, total
from forecaster.verification.measures import reached

# IMD's seasons by their first month.
SEASONS = {1: "Winter", 3: "Pre-monsoon", 6: "Monsoon", 10: "Post-monsoon"}
# One shower is hundreds of per cent of a smaller normal.
MIN_NORMAL_MM = 5
# The days with readings must hold this much of the normal to stand for the season.
MIN_SHARE_READ = 0.8
# Kharif drought is declared in October, so through that month the reports keep to the monsoon.
DECLARATION_MONTH = 10
# A source that usually reads further than this from the normal is compared with its own average.
MAX_BIAS_PERCENT = 15
NORMAL_CLASS = departure_of(0)


class Doubt(Enum):
    """Why a period has no class."""

    TOO_FEW_READINGS = auto()
    SMALL_NORMAL = auto()
    GAPS_COULD_EXPLAIN_IT = auto()


@dataclass(frozen=True)
class Period:
    name: str
    first_date: date
    last_date: date

    @property
    def is_monsoon(self) -> bool:
        return self.first_date.month in MONSOON_MONTHS

    @property
    def a_year_earlier(self) -> "Period":
        return period_of(self.first_date.replace(year=self.first_date.year - 1))


@dataclass(frozen=True)
class Comparison:
    total: Total
    normal_mm: float
    """Of every day, read or not."""
    compared_normal_mm: float
    """What the departure compares with: the days with readings, and any allowance for bias."""
    unread_normal_mm: float
    bias_percent: int
    """How far from the normal the sources usually read on those days."""
    percent: int | None
    departure: Departure | None
    doubt: Doubt | None

    @property
    def is_bias_allowed(self) -> bool:
        return abs(self.bias_percent) > MAX_BIAS_PERCENT

    @property
    def shown_normal_mm(self) -> float:
        """The one to print beside the rain."""
        return self.normal_mm if self.total.rain_mm is None else self.compared_normal_mm

    @property
    def is_deficient(self) -> bool:
        """Classed as deficient or worse."""
        return bool(self.departure and self.departure.from_percent < NORMAL_CLASS.from_percent)


@dataclass(frozen=True)
class Season(Comparison):
    period: Period
    to_date: date
    rainy_days: int
    last_year: Total
    """To the same date."""
    running_mm: Amounts
    """Running totals from the first day; None on a day with no reading."""
    running_normal_mm: Amounts
    running_last_year_mm: Amounts
    """Empty if last year is too incomplete to compare with."""

    @property
    def last_year_mm(self) -> float | None:
        return self.last_year.rain_mm if self.running_last_year_mm else None

    @property
    def is_over(self) -> bool:
        return self.to_date == self.period.last_date


def period_of(day: date) -> Period:
    month = max(each for each in SEASONS if each <= day.month)
    later = [date(day.year, each, 1) for each in SEASONS if each > month]
    next_date = min(later, default=date(day.year + 1, 1, 1))
    return Period(SEASONS[month], date(day.year, month, 1), next_date - DAY)


def reported_period(day: date) -> Period:
    """The season that a report of this day is about."""
    return period_of(day.replace(day=1) - DAY if day.month == DECLARATION_MONTH else day)


def season_of(series: Series, period: Period, to_date: date) -> Season:
    """The series must run from the same season last year to the end of this one."""
    to_date = min(to_date, period.last_date)
    so_far = series.between(period.first_date, to_date)
    earlier = period.a_year_earlier
    same_date = min(earlier.first_date + (to_date - period.first_date), earlier.last_date)
    last_year = series.between(earlier.first_date, same_date)
    return Season(
        **vars(compare(so_far)),
        period=period,
        to_date=to_date,
        rainy_days=int(np.nansum(reached(so_far.rain_mm, RAINY_MM))),
        last_year=total(last_year),
        running_mm=_running(so_far),
        running_normal_mm=amounts(
            series.between(period.first_date, period.last_date).normal_mm.cumsum()
        ),
        running_last_year_mm=_running(series.between(earlier.first_date, earlier.last_date))
        if _is_well_read(last_year)
        else (),
    )


def compare(days: Series) -> Comparison:
    """The departure on the days with readings, and its class unless there is a doubt."""
    fallen, is_read = total(days), np.isfinite(days.rain_mm)
    read_mm, usual_mm, unread_mm = (
        round(float(each.sum(dtype=np.float64)), 3)
        for each in (days.normal_mm[is_read], days.usual_mm[is_read], days.normal_mm[~is_read])
    )
    bias_percent = departure_percent(usual_mm, read_mm) if read_mm else 0
    compared_mm = usual_mm if abs(bias_percent) > MAX_BIAS_PERCENT else read_mm
    percent, doubt = None, None
    if fallen.rain_mm is None or not _is_well_read(days):
        doubt = Doubt.TOO_FEW_READINGS
    elif compared_mm < MIN_NORMAL_MM:
        doubt = Doubt.SMALL_NORMAL
    else:
        percent = departure_percent(fallen.rain_mm, compared_mm)
        # A few days bring most of the rain, so a shortfall must survive a heavy one in each gap.
        at_most_mm = fallen.rain_mm + fallen.missing_days * HEAVY_MM
        at_most = departure_percent(at_most_mm, compared_mm + unread_mm)
        if percent < NORMAL_CLASS.from_percent <= at_most:
            doubt = Doubt.GAPS_COULD_EXPLAIN_IT
    departure = None if percent is None or doubt else departure_of(percent)
    return Comparison(
        fallen, read_mm + unread_mm, compared_mm, unread_mm, bias_percent, percent, departure, doubt
    )


def _is_well_read(series: Series) -> bool:
    is_read = np.isfinite(series.rain_mm)
    share_read = series.normal_mm[is_read].sum() >= MIN_SHARE_READ * series.normal_mm.sum()
    return bool(is_read.any() and share_read)


def _running(series: Series) -> Amounts:
    return amounts(np.where(np.isnan(series.rain_mm), np.nan, np.nancumsum(series.rain_mm)))

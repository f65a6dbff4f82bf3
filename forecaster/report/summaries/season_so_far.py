"""The season so far against normal and last year, classed only where the readings bear it out."""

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
from forecaster.rain.days import DAY
from forecaster.report.summaries.observed import Amounts, Series, Total, amounts, total
from forecaster.verification.measures import reached

# IMD's seasons by their first month.
SEASONS = {1: "Winter", 3: "Pre-monsoon", 6: "Monsoon", 10: "Post-monsoon"}
# One shower is hundreds of per cent of a smaller normal.
MIN_NORMAL_MM = 5
# The days with readings must hold this much of the normal to stand for the season.
MIN_SHARE_READ = 0.8
# A source that usually reads further than this from the normal cannot settle a class alone.
MAX_BIAS_PERCENT = 15
NORMAL_CLASS = departure_of(0)


class Doubt(Enum):
    """Why a season has no class."""

    TOO_FEW_READINGS = auto()
    SMALL_NORMAL = auto()
    GAPS_COULD_EXPLAIN_IT = auto()
    BIASED_SOURCE = auto()


@dataclass(frozen=True)
class Period:
    name: str
    first_date: date
    last_date: date

    @property
    def a_year_earlier(self) -> "Period":
        return period_of(self.first_date.replace(year=self.first_date.year - 1))


@dataclass(frozen=True)
class Season:
    period: Period
    to_date: date
    total: Total
    normal_mm: float
    compared_normal_mm: float
    """The normal of the days with readings, which is what the departure compares with."""
    usual_mm: float
    """What the sources usually read on those days."""
    percent: int | None
    departure: Departure | None
    doubt: Doubt | None
    rainy_days: int
    last_year: Total
    """To the same date."""
    running_mm: Amounts
    """Running totals from the first day; None on a day with no reading."""
    running_normal_mm: Amounts
    running_last_year_mm: Amounts
    """Empty if last year is too incomplete to compare with."""

    @property
    def bias_percent(self) -> int:
        return departure_percent(self.usual_mm, self.compared_normal_mm)

    @property
    def percent_of_usual(self) -> int:
        return departure_percent(self.total.rain_mm or 0, self.usual_mm)


def period_of(day: date) -> Period:
    month = max(each for each in SEASONS if each <= day.month)
    later = [date(day.year, each, 1) for each in SEASONS if each > month]
    next_date = min(later, default=date(day.year + 1, 1, 1))
    return Period(SEASONS[month], date(day.year, month, 1), next_date - DAY)


def season_of(series: Series, period: Period, to_date: date) -> Season:
    """The series must run from the same season last year to the end of this one."""
    so_far = series.between(period.first_date, to_date)
    is_read = np.isfinite(so_far.rain_mm)
    compared_mm, usual_mm = (
        float(each[is_read].sum(dtype=np.float64)) for each in (so_far.normal_mm, so_far.usual_mm)
    )
    percent, doubt = _judge(so_far, compared_mm, usual_mm)
    earlier = period.a_year_earlier
    same_date = min(earlier.first_date + (to_date - period.first_date), earlier.last_date)
    last_year = series.between(earlier.first_date, same_date)
    return Season(
        period,
        to_date,
        total(so_far),
        normal_mm=float(so_far.normal_mm.sum(dtype=np.float64)),
        compared_normal_mm=compared_mm,
        usual_mm=usual_mm,
        percent=percent,
        departure=None if percent is None or doubt else departure_of(percent),
        doubt=doubt,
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


def _judge(so_far: Series, normal_mm: float, usual_mm: float) -> tuple[int | None, Doubt | None]:
    """The departure on the days with readings, and any reason not to give it a class."""
    fallen = total(so_far)
    if fallen.rain_mm is None or not _is_well_read(so_far):
        return None, Doubt.TOO_FEW_READINGS
    if normal_mm < MIN_NORMAL_MM:
        return None, Doubt.SMALL_NORMAL
    percent = departure_percent(fallen.rain_mm, normal_mm)
    is_biased = abs(departure_percent(usual_mm, normal_mm)) > MAX_BIAS_PERCENT
    unbiased = departure_of(departure_percent(fallen.rain_mm, usual_mm))
    if is_biased and unbiased != departure_of(percent):
        return percent, Doubt.BIASED_SOURCE
    # A few days bring most of a season's rain, so a shortfall must survive a heavy one in each gap.
    at_most = departure_percent(
        fallen.rain_mm + fallen.missing_days * HEAVY_MM, float(so_far.normal_mm.sum())
    )
    if fallen.missing_days and percent < NORMAL_CLASS.from_percent <= at_most:
        return percent, Doubt.GAPS_COULD_EXPLAIN_IT
    return percent, None


def _is_well_read(series: Series) -> bool:
    is_read = np.isfinite(series.rain_mm)
    share_read = series.normal_mm[is_read].sum() >= MIN_SHARE_READ * series.normal_mm.sum()
    return bool(is_read.any() and share_read)


def _running(series: Series) -> Amounts:
    return amounts(np.where(np.isnan(series.rain_mm), np.nan, np.nancumsum(series.rain_mm)))

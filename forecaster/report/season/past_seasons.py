"""A season among the years of the record: its SPI, its rank, similar years, and how it may end."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.rain.calendar import dates_between
from forecaster.rain.classes import departure_percent
from forecaster.rain.season_totals import SeasonTotals
from forecaster.rain.spi import spi_of
from forecaster.report.summaries.departures import NORMAL_CLASS, Doubt, Season
from forecaster.report.summaries.observed import Series

SIMILAR_YEARS = 3
MIN_YEARS = 30
# A departure is rounded to a whole number before it is classed.
DEFICIENT_SHARE = 1 + (NORMAL_CLASS.from_percent - 0.5) / 100


@dataclass(frozen=True)
class PastYear:
    year: int
    percent: int
    """Its departure on the same days."""
    final_percent: int


@dataclass(frozen=True)
class Ranking:
    spi: float | None
    rank: int
    """1 is the driest. Years with the same total share the middle of their places."""
    years: int
    """How many were ranked, this one included."""
    similar: tuple[PastYear, ...]


@dataclass(frozen=True)
class PastSeasons:
    """The record's years on the scale of this season's readings. Arrays run to the season's end."""

    season: Season
    years: NDArray[np.intp]
    past_mm: NDArray[np.float64]
    """(years, days)."""
    rain_mm: NDArray[np.float64]
    """(days,): this season's; NaN where missing or yet to come."""
    normal_mm: float
    """Of the whole season, with any allowance for the source's bias."""

    def ranking(self) -> Ranking | None:
        """Against the same days of other years, so that a gap is no deficit."""
        if self.season.percent is None:
            return None
        is_read, is_other = np.isfinite(self.rain_mm), self._is_other_year
        running_mm, past_mm = self.rain_mm[is_read].cumsum(), self.past_mm[:, is_read].cumsum(1)
        total_mm, others_mm = running_mm[-1], past_mm[is_other, -1]
        # Alike both in the total and in when it came.
        apart_mm = np.abs(past_mm - running_mm)
        distance = np.where(is_other, apart_mm[:, -1] + apart_mm.mean(axis=1), np.inf)
        return Ranking(
            spi_of(total_mm, past_mm[:, -1]),
            rank=1 + int((others_mm < total_mm).sum() + (others_mm == total_mm).sum() // 2),
            years=1 + len(others_mm),
            similar=tuple(
                PastYear(
                    int(self.years[at]),
                    departure_percent(past_mm[at, -1], self.season.compared_normal_mm),
                    departure_percent(self.past_mm[at].sum(), self.normal_mm),
                )
                for at in np.argsort(distance, kind="stable")[:SIMILAR_YEARS]
            ),
        )

    def deficit_chance(self, forecast_mm: Mapping[date, float]) -> float | None:
        """The share of years whose rain, on the days still unknown, would leave a deficit.

        On the days that are forecast, the years keep their spread and take the forecast's mean.
        Other seasons than the monsoon have too little rain for a deficit to mean anything.
        """
        season = self.season
        if season.is_over or not season.period.is_monsoon or season.doubt == Doubt.TOO_FEW_READINGS:
            return None
        ahead = {
            (day - season.period.first_date).days: rain_mm
            for day, rain_mm in forecast_mm.items()
            if season.to_date < day <= season.period.last_date
        }
        past_mm = self.past_mm[self._is_other_year]
        is_unknown = np.isnan(self.rain_mm)
        is_unknown[list(ahead)] = False
        ahead_mm = past_mm[:, list(ahead)].sum(axis=1)
        spread = ahead_mm / ahead_mm.mean() if ahead_mm.any() else 1
        known_mm = np.nansum(self.rain_mm) + sum(ahead.values()) * spread
        final_mm = known_mm + past_mm[:, is_unknown].sum(axis=1)
        return float(np.mean(final_mm <= DEFICIENT_SHARE * self.normal_mm))

    @property
    def _is_other_year(self) -> NDArray[np.bool_]:
        """A season that is in the record is left out of its own comparison."""
        return np.asarray(self.years != self.season.period.first_date.year)


def past_seasons(series: Series, season: Season, record: SeasonTotals) -> PastSeasons | None:
    """None without a reading, or where the record does not cover the area."""
    period = season.period
    days = series.between(period.first_date, period.last_date)
    dates = dates_between(period.first_date, period.last_date)
    rain_mm = np.where(dates <= np.datetime64(season.to_date), days.rain_mm.astype(float), np.nan)
    past_mm, is_read = record.daily_mm(dates), np.isfinite(rain_mm)
    is_whole = np.isfinite(past_mm).all(axis=1)
    if not season.compared_normal_mm or is_whole.sum() < MIN_YEARS:
        return None
    read_normal_mm = days.normal_mm[is_read].sum()
    # 1 on the 1 degree grid itself; for finer sources, the whole of that grid's bias.
    scale = record.bias * days.usual_mm[is_read].sum() / read_normal_mm
    normal_mm = float(days.normal_mm.sum() * season.compared_normal_mm / read_normal_mm)
    return PastSeasons(
        season, record.years[is_whole], past_mm[is_whole] * scale, rain_mm, normal_mm
    )

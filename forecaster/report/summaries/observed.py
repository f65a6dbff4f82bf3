"""What fell, as the warehouse knew it on the day: one series for each area or region."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import Rain
from forecaster.rain.calendar import dates_between
from forecaster.rain.classes import HEAVY_MM, RAINY_MM, Intensity, intensity_of
from forecaster.rain.days import DAY, MAX_DELAY_DAYS
from forecaster.rain.figures import NO_SOURCE, Figures
from forecaster.rain.normals import daily_normals
from forecaster.rain.season_totals import grid_bias
from forecaster.rain.sources import CAVEATS, Source
from forecaster.verification.measures import reached

Amounts = tuple[float | None, ...]


@dataclass(frozen=True)
class Series:
    """Consecutive rain days at one place. NaN is missing."""

    first_date: date
    rain_mm: Rain
    normal_mm: Rain
    usual_mm: Rain
    """The normal as each day's source would read it, which differs where the source is biased."""

    def between(self, first_date: date, last_date: date) -> "Series":
        days = slice((first_date - self.first_date).days, (last_date - self.first_date).days + 1)
        return Series(first_date, self.rain_mm[days], self.normal_mm[days], self.usual_mm[days])

    @property
    def newest_date(self) -> date | None:
        read = np.flatnonzero(np.isfinite(self.rain_mm))
        return self.first_date + int(read[-1]) * DAY if read.size else None

    def on(self, rain_date: date) -> float | None:
        return amounts(self.between(rain_date, rain_date).rain_mm)[0]


@dataclass(frozen=True)
class Reading:
    rain_date: date
    rain_mm: float
    source: Source
    age_days: int

    @property
    def intensity(self) -> Intensity:
        return intensity_of(self.rain_mm)

    @property
    def is_stale(self) -> bool:
        return self.age_days > MAX_DELAY_DAYS

    @property
    def caveat(self) -> str:
        return CAVEATS.get(self.source, "")

    @property
    def is_recent_downpour(self) -> bool:
        """On ground this wet, even a modest forecast matters."""
        return self.intensity.from_mm >= HEAVY_MM and not self.is_stale


@dataclass(frozen=True)
class Readings:
    """Arrays are (days, areas)."""

    atlas: Atlas
    first_date: date
    rain_mm: Rain
    normal_mm: Rain
    usual_mm: Rain
    rank: NDArray[np.int8]
    """Of each reading's source."""

    def of_area(self, area: Area) -> Series:
        (at,) = self.atlas.positions([area])
        arrays = (self.rain_mm, self.normal_mm, self.usual_mm)
        return Series(self.first_date, *(each[:, at] for each in arrays))

    def of_region(self, members: Atlas) -> Series:
        """Area means. A day's normal is that of the members which were read on it."""
        at = self.atlas.positions(members)
        rain_mm = members.overall_mean(self.rain_mm[:, at])
        is_counted = np.isfinite(self.rain_mm[:, at]) | np.isnan(rain_mm)[:, None]
        normals = (
            members.overall_mean(np.where(is_counted, each[:, at], np.nan))
            for each in (self.normal_mm, self.usual_mm)
        )
        return Series(self.first_date, rain_mm, *normals)

    def reading(self, area: Area, rain_date: date | None, issue_date: date) -> Reading | None:
        if rain_date is None or (rain_mm := self.of_area(area).on(rain_date)) is None:
            return None
        rank = self.rank[(rain_date - self.first_date).days, self.atlas.positions([area])[0]]
        return Reading(rain_date, rain_mm, list(Source)[rank], (issue_date - rain_date).days)


@dataclass(frozen=True)
class Total:
    days: int
    missing_days: int
    rain_mm: float | None
    """Of the days with readings; None if there are none."""


@dataclass(frozen=True)
class DrySpell:
    """The days from the last rainy one, or from the first reading if none was, to the newest."""

    days: int
    missing_days: int
    last_rainy_date: date | None


def arrange_readings(figures: Figures, atlas: Atlas, last_date: date) -> Readings:
    """Run the figures on to a later date, with no readings but with normals."""
    normal_mm = daily_normals(atlas, dates_between(figures.first_date, last_date))
    rain_mm = np.full_like(normal_mm, np.nan)
    rank = np.full(normal_mm.shape, NO_SOURCE, np.int8)
    held = slice(len(figures.rain_mm))
    rain_mm[held], rank[held] = figures.rain_mm, figures.rank
    np.copyto(normal_mm[held], figures.normal_mm, where=np.isfinite(figures.normal_mm))
    is_coarse = (rank == Source.COARSE_GRID.rank) & np.isfinite(rain_mm)
    usual_mm = np.where(is_coarse, normal_mm / grid_bias(atlas), normal_mm)
    return Readings(atlas, figures.first_date, rain_mm, normal_mm, usual_mm, rank)


def amounts(rain_mm: Rain) -> Amounts:
    """Plain numbers, rid of the noise of 32 bits, and None where missing."""
    return tuple(None if each != each else round(each, 3) for each in rain_mm.tolist())


def total(series: Series) -> Total:
    days, missing_days = len(series.rain_mm), int(np.isnan(series.rain_mm).sum())
    rain_mm = round(float(np.nansum(series.rain_mm, dtype=np.float64)), 3)
    return Total(days, missing_days, rain_mm if missing_days < days else None)


def dry_spell(series: Series) -> DrySpell | None:
    read = np.flatnonzero(np.isfinite(series.rain_mm))
    if not read.size:
        return None
    rainy = np.flatnonzero(reached(series.rain_mm, RAINY_MM) == 1)
    since = series.rain_mm[rainy[-1] + 1 if rainy.size else read[0] : read[-1] + 1]
    last_rainy_date = series.first_date + int(rainy[-1]) * DAY if rainy.size else None
    return DrySpell(len(since), int(np.isnan(since).sum()), last_rainy_date)

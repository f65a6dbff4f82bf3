"""What usually falls at a place on a date, and the local bias of the 1 degree grid.

Models work on the scale of the 1 degree grid, which they were trained on. Finer readings are
divided by the bias correction on the way in, and forecasts of them multiplied by it on the way out.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import Rain
from forecaster.model.distribution import BANDS, Floats, band_of
from forecaster.model.versions import SHIPPED_FOLDER
from forecaster.rain.calendar import CALENDAR_DAYS, Dates, calendar_day, year_of
from forecaster.rain.history import History
from forecaster.rain.normals import normal_curves

Counts = NDArray[np.uint16]

CLIMATOLOGY_FILE = "climatology.npz"
NORMAL_YEARS = range(1957, 2007)
HALF_WINDOW_DAYS = 15
# About five years of the window.
MIN_READINGS = 150


@dataclass(frozen=True)
class PlaceClimatology:
    """The climatology of some places, in their order."""

    mean_mm: Rain
    """(calendar days, places)."""
    counts: Counts
    """(calendar days, places, bands): how many readings near the date fell in each band."""


@dataclass(frozen=True)
class FieldClimatology:
    """The shipped climatology. It is matched to an area by where the area lies, so any has one."""

    cell_mean_mm: Rain
    """(calendar days, field cells); NaN far from the state."""
    shapes: Rain
    """(field cells, shapes): the shares of each shipped area, and of each cell alone."""
    counts: Counts
    """(calendar days, shapes, bands)."""

    def mean_mm(self, areas: Atlas) -> Rain:
        return weighted_means(self.cell_mean_mm, areas.field_shares, min_cover=1e-6)

    def of(self, areas: Atlas) -> PlaceClimatology:
        """Means add up over cells but chances do not, so those are of the most similar shape."""
        likeness = areas.field_shares.T @ (self.shapes / np.linalg.norm(self.shapes, axis=0))
        return PlaceClimatology(self.mean_mm(areas), self.counts[:, likeness.argmax(axis=1)])


@dataclass(frozen=True)
class GaugeClimatology:
    """Computed when a gauge model is trained, for the gauges that have enough readings."""

    places: NDArray[np.str_]
    years: NDArray[np.intp]
    mean_mm: Rain
    counts: Counts


def save_climatology(climatology: FieldClimatology | GaugeClimatology, path: Path) -> None:
    np.savez_compressed(path, **vars(climatology))


def read_gauge_climatology(path: Path) -> GaugeClimatology:
    with np.load(path) as arrays:
        return GaugeClimatology(**arrays)


@cache
def shipped_climatology() -> FieldClimatology:
    with np.load(SHIPPED_FOLDER / CLIMATOLOGY_FILE) as arrays:
        return FieldClimatology(**arrays)


def compute_usual(rain_mm: Rain, dates: Dates, years: Collection[int]) -> PlaceClimatology:
    """From the readings within 15 days of each date. The mean is NaN where they are too few."""
    day, place = np.nonzero(np.isfinite(rain_mm) & np.isin(year_of(dates), list(years))[:, None])
    read_mm, on_day = rain_mm[day, place], calendar_day(dates)[day]
    total_mm = np.zeros((CALENDAR_DAYS, rain_mm.shape[1]))
    counts = np.zeros((*total_mm.shape, BANDS))
    np.add.at(total_mm, (on_day, place), read_mm)
    np.add.at(counts, (on_day, place, band_of(read_mm)), 1)
    total_mm, counts = _sum_near_date(total_mm), _sum_near_date(counts)
    readings = counts.sum(axis=2)
    mean_mm = total_mm / np.where(readings.min(axis=0) >= MIN_READINGS, readings, np.nan)
    return PlaceClimatology(mean_mm.astype(np.float32), counts.astype(np.uint16))


def compute_gauge_climatology(history: History, years: Collection[int]) -> GaugeClimatology:
    usual = compute_usual(history.rain_mm / bias_factors(history), history.dates, years)
    has_enough = np.isfinite(usual.mean_mm[0])
    return GaugeClimatology(
        places=np.array([place.name for place in history.places])[has_enough],
        years=np.array(sorted(years)),
        mean_mm=usual.mean_mm[:, has_enough],
        counts=usual.counts[:, has_enough],
    )


def usual_rain(history: History, gauges: GaugeClimatology | None = None) -> PlaceClimatology:
    """Each place's own climatology if `gauges` has it, else that of its area."""
    usual = shipped_climatology().of(history.place_areas)
    if gauges:
        names = [place.name for place in history.places]
        _, ours, theirs = np.intersect1d(names, gauges.places, return_indices=True)
        usual.mean_mm[:, ours] = gauges.mean_mm[:, theirs]
        usual.counts[:, ours] = gauges.counts[:, theirs]
    return usual


def bias_correction(areas: Atlas) -> Floats:
    """Each area's annual normal over its mean on the 1 degree grid: 1.7 for Sirohi."""
    coarse_mm = shipped_climatology().mean_mm(areas).sum(axis=0)
    ratio: Floats = normal_curves(areas).sum(axis=0) / coarse_mm
    return ratio


def bias_factors(history: History, *, power: float = 1) -> Floats:
    """(days, places): what a reading is divided by to put it on the scale of the 1 degree grid.

    With a `power` under 1, only part of the bias is removed.
    """
    correction = 1 if history.is_coarse.all() else bias_correction(history.place_areas) ** power
    return np.where(history.is_coarse, np.float32(1), np.float32(correction))


def _sum_near_date(by_day: NDArray[np.float64]) -> NDArray[np.float64]:
    total = np.zeros_like(by_day)
    for offset in range(-HALF_WINDOW_DAYS, HALF_WINDOW_DAYS + 1):
        total += np.roll(by_day, offset, axis=0)
    return total

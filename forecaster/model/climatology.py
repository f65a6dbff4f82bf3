"""What usually falls at a place on a date, and how finer readings relate to the 1 degree grid.

Models work on the scale of the 1 degree grid, which they were trained on. Finer readings are
divided by `fine_scale` on the way in, and forecasts of them are multiplied by it on the way out.
Networks take only its root.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.districts import district_names
from forecaster.geography.grids import Rain
from forecaster.model.distribution import BANDS, Floats, band_of
from forecaster.model.versions import SHIPPED_FOLDER
from forecaster.rain.history import History, Place
from forecaster.rain.normals import Dates, calendar_day, normal_curves

CLIMATOLOGY_FILE = "climatology.npz"
NORMAL_YEARS = range(1957, 2007)
CALENDAR_DAYS = 366
HALF_WINDOW_DAYS = 15
# About five years of the window.
MIN_READINGS = 150


@dataclass(frozen=True)
class Climatology:
    places: NDArray[np.str_]
    years: NDArray[np.intp]
    mean_mm: Rain
    """(calendar days, places)."""
    counts: NDArray[np.uint16]
    """(calendar days, places, bands): how many readings near the date fell in each band."""

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **vars(self))


def read_climatology(path: Path) -> Climatology:
    with np.load(path) as arrays:
        return Climatology(**arrays)


@cache
def shipped_climatology() -> Climatology:
    return read_climatology(SHIPPED_FOLDER / CLIMATOLOGY_FILE)


def compute_climatology(history: History, years: Collection[int]) -> Climatology:
    """From the readings within 15 days of each date, for the places that have enough."""
    in_years = np.isin(year_of(history.dates), list(years))
    day, place = np.nonzero(np.isfinite(history.rain_mm) & in_years[:, None])
    rain_mm, on_day = coarse_rain_mm(history)[day, place], calendar_day(history.dates)[day]
    total_mm = np.zeros((CALENDAR_DAYS, len(history.places)))
    counts = np.zeros((*total_mm.shape, BANDS))
    np.add.at(total_mm, (on_day, place), rain_mm)
    np.add.at(counts, (on_day, place, band_of(rain_mm)), 1)
    total_mm, counts = _sum_near_date(total_mm), _sum_near_date(counts)
    enough = counts.sum(axis=2).min(axis=0) >= MIN_READINGS
    return Climatology(
        places=np.array([each.name for each in history.places])[enough],
        years=np.array(sorted(years)),
        mean_mm=(total_mm[:, enough] / counts[:, enough].sum(axis=2)).astype(np.float32),
        counts=counts[:, enough].astype(np.uint16),
    )


def usual_rain(
    places: Sequence[Place], gauges: Climatology | None = None
) -> tuple[Rain, NDArray[np.uint16]]:
    """Each place's `mean_mm` and `counts`: its own if `gauges` has it, else its district's."""
    shipped, district = shipped_climatology(), _district_index(places)
    mean_mm, counts = shipped.mean_mm[:, district], shipped.counts[:, district]
    if gauges:
        names = [place.name for place in places]
        _, ours, theirs = np.intersect1d(names, gauges.places, return_indices=True)
        mean_mm[:, ours], counts[:, ours] = gauges.mean_mm[:, theirs], gauges.counts[:, theirs]
    return mean_mm, counts


def fine_scale(places: Sequence[Place]) -> Floats:
    """The district's annual normal over its mean on the 1 degree grid: 1.7 for Sirohi."""
    ratio: Floats = normal_curves().sum(axis=0) / shipped_climatology().mean_mm.sum(axis=0)
    return ratio[_district_index(places)]


def coarse_rain_mm(history: History, *, power: float = 1) -> Rain:
    """The places' readings on the scale of the 1 degree grid, or `power` of the way there."""
    if history.is_coarse[np.isfinite(history.rain_mm)].all():
        # The shipped climatology, which the scale needs, is itself computed this way.
        return history.rain_mm
    scale = np.where(history.is_coarse, 1, fine_scale(history.places) ** power)
    return (history.rain_mm / scale).astype(np.float32)


def year_of(dates: Dates) -> NDArray[np.intp]:
    return dates.astype("datetime64[Y]").astype(np.intp) + 1970


def _district_index(places: Sequence[Place]) -> list[int]:
    names = district_names()
    return [names.index(place.district) for place in places]


def _sum_near_date(by_day: NDArray[np.float64]) -> NDArray[np.float64]:
    total = np.zeros_like(by_day)
    for offset in range(-HALF_WINDOW_DAYS, HALF_WINDOW_DAYS + 1):
        total += np.roll(by_day, offset, axis=0)
    return total

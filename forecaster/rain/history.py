"""The readings that a model sees, as dense arrays over consecutive rain days."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import Rain
from forecaster.rain.calendar import Dates
from forecaster.rain.days import DAY
from forecaster.rain.figures import Figures
from forecaster.rain.sources import GRIDLESS_SOURCES, OFFICE_SOURCES, Source


@dataclass(frozen=True)
class Place:
    """Something that is forecast: an area, or a gauge in a district."""

    name: str
    area: Area
    latitude: float
    longitude: float


@dataclass(frozen=True)
class History:
    atlas: Atlas
    places: tuple[Place, ...]
    first_date: date
    rain_mm: Rain
    """(days, places)."""
    is_coarse: NDArray[np.bool_]
    """(days, places): the figure came from the 1 degree grid, which has local biases."""
    is_local: NDArray[np.bool_]
    """(days, places): the office read it itself, so it was known on its own morning."""
    field_mm: Rain
    """(days, field cells)."""

    @property
    def last_date(self) -> date:
        return self.first_date + (len(self.rain_mm) - 1) * DAY

    @property
    def dates(self) -> Dates:
        return np.datetime64(self.first_date) + np.arange(len(self.rain_mm))

    @cached_property
    def place_areas(self) -> Atlas:
        """The area of each place."""
        return self.atlas.select(place.area for place in self.places)


def places_of(atlas: Atlas) -> tuple[Place, ...]:
    return tuple(Place(_name_of(area), area, *atlas.land[area].centre) for area in atlas)


def _name_of(area: Area) -> str:
    """Unique among the distinct areas, although both maps have a Barmer."""
    return f"{area.name} (of the 41)" if area.name in area.former_districts else area.title


def history_of(atlas: Atlas, figures: Figures, field_mm: Rain) -> History:
    """From the figures of some of an atlas's areas, the 33 among them, and the same days' field."""
    rain_mm = figures.rain_mm.astype(np.float32)
    # On days that no grid covers, district figures are all that is known of the state's cells.
    gridless_mm = np.where(figures.is_from(*GRIDLESS_SOURCES), rain_mm, np.float32(np.nan))
    district_mm = gridless_mm[:, figures.areas.positions(atlas.districts)]
    days, field_mm = np.isfinite(district_mm).any(axis=1), field_mm.copy()
    estimate_mm = atlas.districts.spread_over_field(district_mm[days])
    field_mm[days] = np.where(np.isnan(field_mm[days]), estimate_mm, field_mm[days])
    return History(
        atlas,
        places_of(atlas.select(figures.areas)),
        figures.first_date,
        rain_mm,
        is_coarse=figures.is_from(Source.COARSE_GRID),
        is_local=figures.is_from(*OFFICE_SOURCES),
        field_mm=field_mm,
    )


def field_history(atlas: Atlas, areas: Atlas, first_date: date, field_mm: Rain) -> History:
    """Some of an atlas's areas, with their rain read off the 1 degree field."""
    rain_mm = areas.field_means(field_mm)
    is_coarse = np.ones(rain_mm.shape, bool)
    return History(atlas, places_of(areas), first_date, rain_mm, is_coarse, ~is_coarse, field_mm)

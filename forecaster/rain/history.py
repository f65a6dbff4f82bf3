"""The readings that a model sees, as dense arrays over consecutive rain days."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.districts import district_names
from forecaster.geography.grids import Rain
from forecaster.geography.shares import district_centres
from forecaster.rain.days import DAY
from forecaster.rain.normals import Dates


@dataclass(frozen=True)
class Place:
    """Something that is forecast: a district, or a gauge in one."""

    name: str
    district: str
    latitude: float
    longitude: float


@dataclass(frozen=True)
class History:
    first_date: date
    places: tuple[Place, ...]
    rain_mm: Rain
    """(days, places)."""
    is_coarse: NDArray[np.bool_]
    """(days, places): the figure came from the 1 degree grid, which has local biases."""
    field_mm: Rain
    """(days, field cells)."""

    @property
    def last_date(self) -> date:
        return self.first_date + (len(self.rain_mm) - 1) * DAY

    @property
    def dates(self) -> Dates:
        return np.datetime64(self.first_date) + np.arange(len(self.rain_mm))


def district_places() -> tuple[Place, ...]:
    return tuple(
        Place(name, name, float(latitude), float(longitude))
        for name, latitude, longitude in zip(district_names(), *district_centres(), strict=True)
    )

"""Made-up areas to train on: ellipses around the state, from a block's size to a division's."""

import numpy as np
import shapely
from shapely import affinity

from forecaster.geography.areas import Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.land import Land, square_degree_km2
from forecaster.geography.polygons import land_of

SIZES_KM2 = (400, 120_000)
MAX_ELONGATION = 2.5
# Catchments reach into the neighbouring states.
STRAY_DEGREES = 0.6


def random_areas(districts: Atlas, count: int, random: np.random.Generator) -> dict[Area, Land]:
    areas = {}
    for number, size_km2 in enumerate(np.geomspace(*SIZES_KM2, count)):
        near = districts.land[districts.areas[random.integers(len(districts))]]
        latitude, longitude = random.normal(near.centre, STRAY_DEGREES)
        radius = np.sqrt(size_km2 / square_degree_km2(latitude) / np.pi)
        stretch = np.sqrt(random.uniform(1, MAX_ELONGATION))
        circle = shapely.Point(longitude, latitude).buffer(radius)
        ellipse = affinity.scale(circle, stretch, 1 / stretch)
        areas[Area("random", str(number))] = land_of(
            affinity.rotate(ellipse, random.uniform(0, 180))
        )
    return areas

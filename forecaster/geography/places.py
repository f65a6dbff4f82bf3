"""From a stated district, state or pair of coordinates to one of the 33 districts."""

import difflib
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecaster.geography.districts import STATE, district_names, districts, name_key
from forecaster.geography.shares import TILES_PER_DEGREE, shares
from forecaster.geography.tables import read_table

KM_PER_DEGREE = 111.2
# Boundaries are simplified, and old registers give positions to the nearest few minutes of arc.
BORDER_TOLERANCE_KM = 15
# A third of a tile. Neemuch, in Madhya Pradesh, shares its tile with a sliver of our land.
MIN_TILE_LAND_KM2 = 14
# Uttar Pradesh has one too.
SHARED_DISTRICT_NAME = "Pratapgarh"

_DISTRICT_WORDS = ("district", "distt", "dist", "जिला", "ज़िला")
_STATE_CODES = ("rj", "raj", "8", "08", "inrj", "eraj", "wraj", "राज")


def is_our_state(name: str) -> bool:
    """Also true of its two subdivisions, its codes and slips of spelling."""
    key, state = name_key(name), name_key(STATE)
    is_close = difflib.SequenceMatcher(None, key, state).ratio() >= 0.8
    return state in key or "राजस्थान" in key or key in _STATE_CODES or is_close


def stated_district(name: str) -> str | None:
    """The proper spelling of one of the 33, or of a district created in 2023."""
    key = name_key(name)
    bare = (key.removeprefix(word).removesuffix(word) for word in map(name_key, _DISTRICT_WORDS))
    return next((_spellings()[each] for each in (key, *bare) if each in _spellings()), None)


def nearest_name(name: str, *, likeness: float = 0) -> str | None:
    """The district, old or new, whose name is most alike, if it is at least this alike (0 to 1)."""
    keys = difflib.get_close_matches(name_key(name), _spellings(), n=1, cutoff=likeness)
    return _spellings()[keys[0]] if keys else None


def former_districts(stated: str) -> tuple[str, ...]:
    """Those of the 33 that a properly spelt district has land in."""
    return _parents().get(stated, (stated,))


def nearest_land(latitude: float, longitude: float, among: Sequence[str]) -> tuple[str, float]:
    """The nearest of these districts to a point, and the kilometres to its nearest tile."""
    pieces, names = shares(), district_names()
    is_wanted = np.isin(names, among)[pieces.district]
    km = distance_km(latitude, longitude, pieces.latitude[is_wanted], pieces.longitude[is_wanted])
    # Where districts share the nearest tile, the one with most of it wins.
    best = np.where(km == km.min(), pieces.area_km2[is_wanted], -1).argmax()
    return names[pieces.district[is_wanted][best]], float(km[best])


def is_in_state(latitude: float, longitude: float) -> bool:
    """With no tolerance, and good to a few kilometres."""
    pieces = shares()
    row, column = int(latitude * TILES_PER_DEGREE), int(longitude * TILES_PER_DEGREE)
    is_in_tile = (pieces.tile_row == row) & (pieces.tile_column == column)
    return bool(pieces.area_km2[is_in_tile].sum() >= MIN_TILE_LAND_KM2)


def distance_km(
    latitude: ArrayLike, longitude: ArrayLike, to_latitude: ArrayLike, to_longitude: ArrayLike
) -> NDArray[np.float64]:
    """On a flat map, which is good to a few per cent within the state."""
    east = np.subtract(to_longitude, longitude) * np.cos(np.radians(latitude))
    km: NDArray[np.float64] = KM_PER_DEGREE * np.hypot(np.subtract(to_latitude, latitude), east)
    return km


@cache
def _parents() -> dict[str, tuple[str, ...]]:
    rows = read_table("new_districts.csv")
    return {row["district"]: tuple(row["former_districts"].split("|")) for row in rows}


@cache
def _spellings() -> dict[str, str]:
    variants = {each.name: [each.hindi_name, *each.variants] for each in districts()} | {
        row["district"]: row["variants"].split("|") for row in read_table("new_districts.csv")
    }
    return {name_key(each): name for name, others in variants.items() for each in (name, *others)}

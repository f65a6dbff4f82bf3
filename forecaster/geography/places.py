"""From a district's name, a state's name or a pair of coordinates to one of the 33 districts."""

import difflib
from collections.abc import Sequence

from forecaster.geography.areas import DISTRICTS_41, STATE, cancelled_districts, name_key
from forecaster.geography.atlas import Atlas
from forecaster.geography.land import distance_km, joined, tile_of

# Boundaries are simplified, and old registers give positions to the nearest few minutes of arc.
BORDER_TOLERANCE_KM = 15
# A third of a tile. Neemuch, in Madhya Pradesh, shares its tile with a sliver of our land.
MIN_TILE_LAND_KM2 = 14
# Uttar Pradesh has one too.
SHARED_DISTRICT_NAME = "Pratapgarh"
MISSPELT_LIKENESS = 0.8

_DISTRICT_WORDS = tuple(map(name_key, ("district", "distt", "dist", "जिला", "ज़िला")))
_STATE_CODES = ("rj", "raj", "8", "08", "inrj", "eraj", "wraj", "राज")


class DistrictFinder:
    """Knows every district that a file may name: the 33, and those of 2023, cancelled or not."""

    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas
        former = atlas.districts
        new = [area for area in atlas.of_set(DISTRICTS_41) if area.name not in former.names]
        self.new_districts = {area.name for area in new}
        of_2023 = [*new, *cancelled_districts()]
        self._parents = {area.name: area.former_districts for area in of_2023}
        self._spellings = {
            name_key(each): area.name for area in (*former, *of_2023) for each in area.spellings
        }
        self._land = {area.name: atlas.land[area] for area in former}
        state = joined(list(self._land.values()))
        is_ours = state.piece_km2 >= MIN_TILE_LAND_KM2
        self._state_tiles = set(
            zip(state.tile_row[is_ours].tolist(), state.tile_column[is_ours].tolist(), strict=True)
        )

    def named(self, text: str) -> str | None:
        """The proper spelling of the district that this is a name of."""
        key = name_key(text)
        bare = (key.removeprefix(word).removesuffix(word) for word in _DISTRICT_WORDS)
        return next(filter(None, map(self._spellings.get, (key, *bare))), None)

    def nearest_name(self, text: str, *, likeness: float = 0) -> str | None:
        """The district whose name is most alike, if it is at least this alike (0 to 1)."""
        keys = difflib.get_close_matches(name_key(text), self._spellings, n=1, cutoff=likeness)
        return self._spellings[keys[0]] if keys else None

    def resembles(self, text: str) -> bool:
        """Whether it is a district's name, perhaps misspelt."""
        return bool(self.named(text) or self.nearest_name(text, likeness=MISSPELT_LIKENESS))

    def former_districts(self, district: str | None) -> tuple[str, ...]:
        """Those of the 33 that a properly spelt district has land in; all of them for None."""
        return self._parents.get(district, (district,)) if district else tuple(self._land)

    def nearest_land(
        self, latitude: float, longitude: float, among: Sequence[str]
    ) -> tuple[str, float]:
        """The nearest of these former districts to a point, and how many kilometres off it is."""
        around = self.atlas.districts.area_at(latitude, longitude)
        if around and around.name in among:
            return around.name, 0
        lands = ((name, self._land[name]) for name in among)
        km, name = min(
            (float(distance_km(latitude, longitude, land.latitudes, land.longitudes).min()), name)
            for name, land in lands
        )
        return name, km

    def is_in_state(self, latitude: float, longitude: float) -> bool:
        """With no tolerance, and good to a few kilometres."""
        return tile_of(latitude, longitude) in self._state_tiles


def is_our_state(name: str) -> bool:
    """Also true of its two subdivisions, its codes and slips of spelling."""
    key, state = name_key(name), name_key(STATE)
    is_close = difflib.SequenceMatcher(None, key, state).ratio() >= MISSPELT_LIKENESS
    return state in key or "राजस्थान" in key or key in _STATE_CODES or is_close

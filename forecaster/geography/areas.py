"""Areas by name: their sets, and the spellings that people give them. It loads no array library."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from forecaster.geography.tables import read_table

STATE = "Rajasthan"

DISTRICTS_33 = "districts-33"
DISTRICTS_41 = "districts-41"
DIVISIONS = "divisions"
CATCHMENTS = "catchments"
CANCELLED = "cancelled"
DISTRICT_MAPS = (DISTRICTS_33, DISTRICTS_41)
SHIPPED_SETS = (*DISTRICT_MAPS, DIVISIONS, CATCHMENTS)


class AreaKind(StrEnum):
    DISTRICT = "district"
    DIVISION = "division"
    CATCHMENT = "catchment"
    OWN = "area"
    """Of a set that an office added."""


_KINDS = dict.fromkeys(DISTRICT_MAPS, AreaKind.DISTRICT) | {
    DIVISIONS: AreaKind.DIVISION,
    CATCHMENTS: AreaKind.CATCHMENT,
}
_HINDI_KINDS = {AreaKind.DIVISION: "संभाग", AreaKind.CATCHMENT: "जलग्रहण क्षेत्र"}


@dataclass(frozen=True, order=True)
class Area:
    """Its set and name identify it: Jodhpur is a district on two maps, and a division."""

    area_set: str
    name: str
    hindi_name: str = field(default="", compare=False)
    subdivision: str = field(default="", compare=False)
    division: str = field(default="", compare=False)
    lgd_code: str = field(default="", compare=False)
    former_districts: tuple[str, ...] = field(default=(), compare=False)
    """Of a district that was created or cut down in 2023: those of the 33 that it came from."""
    variants: tuple[str, ...] = field(default=(), compare=False)

    @property
    def kind(self) -> AreaKind:
        return _KINDS.get(self.area_set, AreaKind.OWN)

    @property
    def title(self) -> str:
        """A name that no other area shares: Jodhpur, Jodhpur division, Sirohi (blocks)."""
        if self.kind == AreaKind.OWN:
            return f"{self.name} ({self.area_set})"
        return self.name if self.kind == AreaKind.DISTRICT else f"{self.name} {self.kind}"

    @property
    def hindi_title(self) -> str:
        return f"{self.hindi_name or self.name} {_HINDI_KINDS.get(self.kind, '')}".strip()

    @property
    def spellings(self) -> list[str]:
        return list(filter(None, (self.name, self.hindi_name, *self.variants)))

    @property
    def slug(self) -> str:
        """The name of its report files."""
        return slug_of(self.title)

    @property
    def original(self) -> "Area":
        """A district that 2023 left alone is the same area on both maps, and is kept once."""
        is_unchanged = self.area_set == DISTRICTS_41 and not self.former_districts
        return Area(DISTRICTS_33, self.name) if is_unchanged else self


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """Some areas, in the order of the area axis of every array that is made from them."""

    areas: tuple[Area, ...]

    def __iter__(self) -> Iterator[Area]:
        return iter(self.areas)

    def __contains__(self, area: object) -> bool:
        return area in self._positions

    def __len__(self) -> int:
        return len(self.areas)

    @property
    def names(self) -> list[str]:
        return [area.name for area in self.areas]

    @property
    def sets(self) -> list[str]:
        return list(dict.fromkeys(area.area_set for area in self.areas))

    def get(self, area_set: str, name: str) -> Area:
        """By its exact name, as the warehouse stores it."""
        return self.areas[self._positions[Area(area_set, name)]]

    def positions(self, areas: Iterable[Area]) -> list[int]:
        """Where these areas stand on this area axis."""
        return [self._positions[area] for area in areas]

    def find(self, name: str, *, sets: Sequence[str]) -> Area | None:
        """By any spelling, in the first of these sets that has it."""
        key = name_key(name)
        return next(filter(None, (self._spellings.get((each, key)) for each in sets)), None)

    def resolve(self, name: str, *, district_map: str = DISTRICTS_33) -> Area:
        """What a user means by a name: a district on their map first, then any other area.

        Raises ValueError, with a suggestion, for a name that is no area's.
        """
        sets = list(dict.fromkeys([district_map, *self.sets]))
        if area := self.find(name, sets=sets):
            return area
        if cancelled := cancelled_districts().find(name, sets=[CANCELLED]):
            parents = " or ".join(cancelled.former_districts)
            raise ValueError(f"{name!r} is no longer a district; name {parents}")
        nearest = self.nearest(name, sets=sets)
        hint = f"; did you mean {nearest.title!r}?" if nearest else ""
        raise ValueError(f"{name!r} is not a district or another known area{hint}")

    def nearest(self, name: str, *, sets: Sequence[str], likeness: float = 0) -> Area | None:
        """The area whose name is most alike, if it is at least this alike (0 to 1)."""
        keys = {key for area_set, key in self._spellings if area_set in sets}
        alike = difflib.get_close_matches(name_key(name), keys, n=1, cutoff=likeness)
        return self.find(alike[0], sets=sets) if alike else None

    def on_map(self, district_map: str) -> list[Area]:
        """The areas that a desk reports on: of the other map, only districts with a new name."""
        ours = {area.name for area in self.areas if area.area_set == district_map}
        return [
            area
            for area in self.areas
            if area.kind != AreaKind.DISTRICT
            or area.area_set == district_map
            or area.name not in ours
        ]

    @cached_property
    def _positions(self) -> dict[Area, int]:
        return {area: position for position, area in enumerate(self.areas)}

    @cached_property
    def _spellings(self) -> dict[tuple[str, str], Area]:
        return {
            (area.area_set, name_key(spelling)): area
            for area in self.areas
            for spelling in (*area.spellings, area.title, area.hindi_title)
        }


def shipped_gazetteer() -> Gazetteer:
    return Gazetteer(
        tuple(
            Area(
                row["area_set"],
                row["area"],
                row["hindi_name"],
                row["subdivision"],
                row["division"],
                row["lgd_code"],
                _split(row["former_districts"]),
                _split(row["variants"]),
            )
            for row in read_table("areas.csv")
        )
    )


def cancelled_districts() -> Gazetteer:
    """The nine districts of 2023 that were cancelled in 2024, which files still name."""
    return Gazetteer(
        tuple(
            Area(
                CANCELLED,
                row["district"],
                former_districts=_split(row["former_districts"]),
                variants=_split(row["variants"]),
            )
            for row in read_table("cancelled_districts.csv")
        )
    )


def name_key(name: str) -> str:
    """A name without the case, spacing and punctuation that vary between typists."""
    return slug_of(name).replace("-", "")


def slug_of(text: str) -> str:
    """Letters, their marks and digits in lower case, with a hyphen for whatever lay between."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else "-" for char in folded)
    return re.sub("-+", "-", kept).strip("-")


def _split(names: str) -> tuple[str, ...]:
    return tuple(filter(None, names.split("|")))

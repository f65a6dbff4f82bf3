"""The districts, and the names that people give them."""

import difflib
import unicodedata
from dataclasses import dataclass
from functools import cache

from forecaster.geography.tables import read_table

STATE = "Rajasthan"


@dataclass(frozen=True)
class District:
    name: str
    hindi_name: str
    subdivision: str
    division: str
    variants: tuple[str, ...]

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")


@cache
def districts() -> tuple[District, ...]:
    """Every district by name: the order of the district axis in all arrays."""
    return tuple(
        District(
            row["district"],
            row["hindi_name"],
            row["subdivision"],
            row["division"],
            tuple(filter(None, row["variants"].split("|"))),
        )
        for row in read_table("districts.csv")
    )


def district_names() -> list[str]:
    return [district.name for district in districts()]


def name_key(name: str) -> str:
    """A name without the case, spacing and punctuation that vary between typists."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")


def find_district(name: str) -> District | None:
    return _by_key().get(name_key(name))


def known_district(name: str) -> District:
    """Raises ValueError, with a suggestion, for a name that is not a district's."""
    if district := find_district(name):
        return district
    for row in read_table("new_districts.csv"):
        if name_key(name) in map(name_key, [row["district"], *row["variants"].split("|")]):
            parents = row["former_districts"].replace("|", " or ")
            raise ValueError(f"{name!r} is forecast under its former district; name {parents}")
    raise ValueError(f"{name!r} is not a district; did you mean {nearest_district(name).name!r}?")


def nearest_district(name: str) -> District:
    """The best suggestion for a name that is not known."""
    return _by_key()[difflib.get_close_matches(name_key(name), _by_key(), n=1, cutoff=0)[0]]


@cache
def _by_key() -> dict[str, District]:
    return {
        name_key(name): district
        for district in districts()
        for name in (district.name, district.hindi_name, *district.variants)
    }

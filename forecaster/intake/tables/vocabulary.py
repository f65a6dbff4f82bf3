"""What a heading, title or remark says, by the lists of words in vocabulary.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.resources import files

from forecaster.geography.areas import name_key
from forecaster.intake.tables.values import unit_in, without_unit
from forecaster.rain.table_options import Role

_LISTS = tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))
MONTHS = {name: at for at, names in enumerate(_LISTS["months"], start=1) for name in names.split()}
_HEADINGS = [
    (Role(role), doubt, re.compile(pattern.format(gauge=_LISTS["headings"]["gauge"][0])))
    for role, patterns in _LISTS["headings"].items()
    for doubt, pattern in enumerate(patterns)
]
_TOPICS = {
    topic: re.compile("|".join(rf"(?<!\S)({e})(?!\S)" if e.isascii() else e for e in entries))
    for topic, entries in _LISTS["topics"].items()
}
_AROUND_NAME = re.compile(
    r"(?i)(?<![^\W_])(rain(fall)?|precip(itation)?|daily|on|at)(?![^\W_])|वर्षा"
)


def plain_words(text: str) -> str:
    """In lower case with one space between, whether it was camelCase or punctuated."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower()
    return " ".join(re.findall(r"\d+|%|[a-z]+|[\u0900-\u0963]+", spaced))


def mentions(text: str, *topics: str) -> bool:
    words = plain_words(text)
    return any(_TOPICS[topic].search(words) for topic in topics)


def says_only(text: str, topic: str) -> bool:
    return bool(_TOPICS[topic].fullmatch(plain_words(text)))


def without(text: str, topic: str) -> str:
    """The text's plain words, less those on a topic."""
    return plain_words(_TOPICS[topic].sub(" ", plain_words(text)))


@lru_cache(maxsize=1000)
def role_of(heading: str) -> tuple[Role, int] | None:
    """The role, and how doubtful it is: 0 for the plainest headings."""
    words = plain_words(re.sub(r"[(\[].*[)\]]", "", heading)).split()
    kept = [word for word in words if not says_only(word, "idle")] or words
    # A heading in both languages is known by its English half.
    for key in ("".join(kept), "".join(filter(str.isascii, kept))):
        for role, doubt, pattern in _HEADINGS:
            if pattern.fullmatch(key):
                return role, doubt
    bare = plain_words(without_unit(heading))
    if mentions(heading, "not_rain", "long_period"):
        return None
    if mentions(bare, "rain"):
        is_plain = mentions(bare, "plain_rain", "one_day") and " " in bare
        return Role.RAIN, 0 if is_plain else 2 if mentions(heading, "summary") else 1
    return (Role.RAIN, 3) if says_only(bare, "amount") or (unit_in(heading) and not bare) else None


def find_roles(headings: Sequence[str], named: Mapping[Role, str]) -> dict[Role, list[int]]:
    """The columns that fit each role best."""
    fitting: dict[Role, dict[int, int]] = {}
    chosen = {name_key(heading): (role, -1) for role, heading in named.items()}
    for column, heading in enumerate(headings):
        if found := chosen.get(name_key(heading)) or role_of(heading):
            fitting.setdefault(found[0], {})[column] = found[1]
    # Beside a name, "ID" or "No" may be a mere count of rows, which changes from file to file.
    if Role.GAUGE in fitting and min(fitting.get(Role.CODE, {}).values(), default=0) > 0:
        del fitting[Role.CODE]
    if Role.DATE not in fitting and Role.TIME in fitting:
        fitting[Role.DATE] = fitting.pop(Role.TIME)
    return {
        role: [column for column, doubt in doubts.items() if doubt == min(doubts.values())]
        for role, doubts in fitting.items()
    }


def is_place(heading: str) -> bool:
    """Whether a column beside the dates can be a gauge's or a district's."""
    role, name = role_of(heading), bare_name(heading)
    is_other = mentions(heading, "summary", "not_rain", "long_period") or (
        role and role[0] != Role.RAIN
    )
    return bool(name) and not is_other and not says_only(name_key(name), "not_a_place")


def bare_name(heading: str) -> str:
    """The Kota of "Kota rainfall (mm)"."""
    return " ".join(_AROUND_NAME.sub("", without_unit(heading)).split()).strip(" _:-")

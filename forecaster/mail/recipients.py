"""Who is mailed, about which areas, and when. A faulty entry is reported and stops no other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from forecaster.config import plain_address
from forecaster.geography.areas import STATE, Area, Gazetteer, name_key


class When(StrEnum):
    DAILY = "daily"
    AT_RISK = "at risk"
    WEEKLY = "weekly"


@dataclass(frozen=True)
class Recipient:
    address: str
    name: str
    wants: tuple[tuple[When, Area | None], ...]
    """None stands for the whole state."""

    def places(self, *whens: When) -> list[Area | None]:
        return list(dict.fromkeys(place for when, place in self.wants if when in whens))

    def areas(self, *whens: When) -> list[Area]:
        return [place for place in self.places(*whens) if place]

    def titles(self, *whens: When) -> str:
        return ", ".join(place.title if place else STATE for place in self.places(*whens))


@dataclass(frozen=True)
class Entry:
    """A row of the spreadsheet or a [[mail.recipients]] section, as it was written."""

    where: str
    name: str = ""
    addresses: Sequence[str] = ()
    areas: Sequence[tuple[str, str | None]] = ()
    """Each list of names, with the set that its heading names, if any."""
    when: str = ""
    fault: str = ""


@dataclass(frozen=True)
class MailingList:
    recipients: Sequence[Recipient]
    problems: Sequence[str]
    gazetteer: Gazetteer


# The keys of [[mail.recipients]] that name areas, and the set in which each looks first.
AREA_KEYS = {"districts": None, "divisions": "divisions", "catchments": "catchments", "areas": None}

# The first match wins, so "daily if at risk" means at risk.
_WHEN_WORDS = {
    When.AT_RISK: "risk|alert|warning|जोखिम|खतर|चेतावनी",
    When.WEEKLY: "week|season|साप्ताहिक|सप्ताह",
    When.DAILY: "daily|(every|each) ?day|always|दैनिक|प्रतिदिन|रोज",
}
_NEVER = re.compile(r"never|no|none|off|stop(ped)?|paused?|नहीं", re.IGNORECASE)
_BLANKS = {"", "na", "nil", "none"}
_THE_STATE = {"all", "alldistricts", "state", "wholestate", "rajasthan", "राजस्थान", "सभी", "समस्त"}
_BETWEEN_ITEMS = re.compile(r"[,;/|+&\n]|\s(?:and|और|एवं|तथा)\s", re.IGNORECASE)
_KIND_WORD = re.compile(r"\b(districts?|distt?|dam)\b\.?|जिला|ज़िला", re.IGNORECASE)
MAX_WORDS_IN_A_NAME = 6


def entries_of_settings(sections: Sequence[Mapping[str, Any]], source: str) -> Iterator[Entry]:
    for number, section in enumerate(sections, start=1):
        where = f"{source}, mail.recipients[{number}]"
        texts = {
            key: list(map(str, value if isinstance(value, list) else [value]))
            for key, value in section.items()
        }
        unknown = sorted(set(texts) - {"address", "name", "when", *AREA_KEYS})
        yield Entry(
            where,
            " ".join(texts.get("name", [])),
            texts.get("address", []),
            [
                (text, area_set)
                for key, area_set in AREA_KEYS.items()
                for text in texts.get(key, [])
            ],
            ", ".join(texts.get("when", [])),
            fault=f"there is no setting {unknown[0]!r}" if unknown else "",
        )


def mailing_list(entries: Iterable[Entry], names: "AreaNames") -> MailingList:
    """An address that is listed twice still gets one message, with all its areas."""
    problems, by_address = [], defaultdict(list)
    for entry in entries:
        recipients, faults = _read_entry(entry, names)
        cost = "is used only in part" if recipients else "was left out"
        who = f" ({label})" if (label := entry.name or " ".join(entry.addresses)) else ""
        if faults:
            problems.append(f"{entry.where}{who} {cost}: {'; '.join(faults)}")
        for recipient in recipients:
            by_address[recipient.address.lower()].append(recipient)
    return MailingList([_merged(alike) for alike in by_address.values()], problems, names.gazetteer)


def _merged(alike: Sequence[Recipient]) -> Recipient:
    name = " / ".join(dict.fromkeys(each.name for each in alike if each.name))
    wants = dict.fromkeys(want for each in alike for want in each.wants)
    return Recipient(alike[0].address, name, tuple(wants))


def _read_entry(entry: Entry, names: "AreaNames") -> tuple[list[Recipient], list[str]]:
    """Its recipients and its faults. With one area misspelt, the others are still mailed."""
    if entry.fault:
        return [], [entry.fault]
    try:
        whens = read_when(entry.when)
    except ValueError as error:
        return [], [str(error)]
    if not whens:
        return [], []
    addresses, faults = [], [] if entry.addresses else ["it has no address"]
    for text in entry.addresses:
        try:
            addresses.append(plain_address(text))
        except ValueError as error:
            faults.append(str(error))
    places, unknown = names.read_all(entry.areas)
    if unknown and not places:
        return [], [*faults, *unknown]
    wants = tuple((when, place) for when in whens for place in places or [None])
    return [Recipient(address, entry.name, wants) for address in addresses], [*faults, *unknown]


def read_when(text: str) -> list[When]:
    """Daily if it is blank, and nothing for "never"."""
    if _NEVER.fullmatch(text.strip()):
        return []
    parts = [part for part in _BETWEEN_ITEMS.split(text) if name_key(part)]
    whens = [when_named(part) for part in parts if name_key(text) not in _BLANKS]
    if None in whens:
        raise ValueError(f"{text!r} does not say when; write daily, at risk, weekly or never")
    return list(dict.fromkeys(filter(None, whens))) or [When.DAILY]


def when_named(text: str) -> When | None:
    matches = (when for when, words in _WHEN_WORDS.items() if re.search(words, text.lower()))
    return next(matches, None)


@dataclass(frozen=True)
class AreaNames:
    """Reads lists of areas as people type them."""

    gazetteer: Gazetteer
    district_map: str

    def read_all(
        self, lists: Iterable[tuple[str, str | None]]
    ) -> tuple[list[Area | None], list[str]]:
        """The places, with None for the state, and what is wrong with each name that is unknown."""
        places: list[Area | None] = []
        unknown = []
        for text, area_set in lists:
            # An office's own area may have a comma in its name.
            is_one = name_key(text) in _BLANKS or self._find([text], area_set)
            for item in [text] if is_one else _BETWEEN_ITEMS.split(text):
                try:
                    places += self._read(item.strip(), area_set)
                except ValueError as error:
                    unknown.append(str(error))
        return places, unknown

    def _read(self, item: str, area_set: str | None) -> Sequence[Area | None]:
        if name_key(item) in _BLANKS:
            return []
        if name_key(item) in _THE_STATE:
            return [None]
        return (
            self._find([item], area_set)
            or self._find(_KIND_WORD.sub(" ", item).split(), area_set)
            or [self.gazetteer.resolve(item, district_map=self.district_map)]
        )

    def _find(self, words: Sequence[str], area_set: str | None) -> list[Area]:
        """Names with only spaces between them, as in a cell of several lines: all or none."""
        sets = list(filter(None, [area_set, self.district_map, *self.gazetteer.sets]))
        areas = []
        while words:
            for count in range(min(len(words), MAX_WORDS_IN_A_NAME), 0, -1):
                if area := self.gazetteer.find(" ".join(words[:count]), sets=sets):
                    break
            else:
                return []
            areas.append(area)
            words = words[count:]
        return areas

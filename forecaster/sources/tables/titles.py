"""What the lines above a table say of it. The nearest line that speaks is believed."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from forecaster.domain.places import stated_district
from forecaster.domain.table_options import DateOrder, Unit
from forecaster.sources.tables.dates import MONTHS, Stamp, parse_stamp
from forecaster.sources.tables.headings import words_of
from forecaster.sources.tables.values import leading_unit

Fact = TypeVar("Fact")

_ABOUT_THE_FILE = re.compile(
    r"generated|printed|exported|downloaded|created|updated", re.IGNORECASE
)
_DATE = re.compile(
    r"\d{1,4}([-/.])\w{1,9}\1\d{2,4}|\d\d?(?:st|nd|rd|th)? \S+ \d{4}|[A-Za-z]+ \d\d?, \d{4}"
)
_GAUGE = re.compile(
    r"(?:^|\b)(?:station|gauge|स्टेशन|केंद्र)(?: name)? ?[:=] ?(.+?)(?=,|;| district\b| year\b|$)",
    re.IGNORECASE,
)
_ANNOUNCED_UNIT = re.compile(
    r"(?=(?:[(\[]|\b(?:in|units?|rain(?:fall)?)\b|वर्षा)[ :=,-]*(.{1,30}))", re.IGNORECASE
)
_LONGEST_NAME_WORDS = 3


def title_unit(titles: Sequence[str]) -> Unit | None:
    """Only after words that announce a unit: CM is also the Chief Minister."""
    return _sole(
        titles, lambda title: filter(None, map(leading_unit, _ANNOUNCED_UNIT.findall(title)))
    )


def title_year(titles: Sequence[str]) -> int | None:
    years = _sole(
        titles, lambda title: re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d|[-/]\d\d\b(?![-/]))", title)
    )
    return int(years) if years else None


def title_month(titles: Sequence[str]) -> int | None:
    return _sole(titles, lambda title: [MONTHS[word] for word in words_of(title) if word in MONTHS])


def title_date(titles: Sequence[str], order: DateOrder) -> Stamp | None:
    def dates(title: str) -> list[Stamp]:
        stamps = (parse_stamp(match[0], order) for match in _DATE.finditer(title))
        return [stamp for stamp in stamps if stamp and stamp.year and stamp.day]

    return _sole(titles, dates)


def title_gauge(titles: Sequence[str]) -> str | None:
    return _sole(titles, _GAUGE.findall)


def title_district(titles: Sequence[str]) -> str | None:
    """A line that is a district's name, or has one next to the word "district"."""

    def districts(title: str) -> list[str]:
        words = words_of(title)
        names = [title]
        for at, word in enumerate(words):
            if word in {"district", "distt", "dist", "जिला"}:
                for length in range(1, _LONGEST_NAME_WORDS + 1):
                    names += [" ".join(words[at + 1 :][:length]), " ".join(words[:at][-length:])]
        return list(filter(None, map(stated_district, names)))

    return _sole(titles, districts)


def _sole(titles: Sequence[str], find: Callable[[str], Iterable[Fact]]) -> Fact | None:
    """None also where the line gives two answers."""
    for title in titles:
        if not _ABOUT_THE_FILE.search(title) and (facts := set(find(title))):
            return facts.pop() if len(facts) == 1 else None
    return None

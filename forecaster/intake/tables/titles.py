"""What the lines above a table say of it. The nearest line that speaks is believed."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from typing import TypeVar

from forecaster.errors import ForecasterError
from forecaster.geography.places import stated_district
from forecaster.intake.options import DateOrder, Unit
from forecaster.intake.tables.dates import MONTHS, Stamp, parse_stamp
from forecaster.intake.tables.headings import words_of
from forecaster.intake.tables.values import leading_unit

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
_LEVEL = (
    r"(?:levels?|storage|(?<!rain )(?<!rain)gauge|स्तर)"
    r"\W+(?:is |are )?(?:in )?(?=cm|cent|inch|स[ें])"
)
_LEVELS_OWN_UNIT = re.compile(
    rf"(?:^|[(\[,;:)]) ?(?:\w+ )??(?<!rainfall ){_LEVEL}\w+", re.IGNORECASE
)
_MORNING_TO_MORNING = re.compile(r"\b0?8([.:]?[03]0| ?a\.?m| बजे).*( to | से )", re.IGNORECASE)
_COLLECTOR = re.compile(r"collector|magistrate|कले?क्टर|मजिस्ट्रेट", re.IGNORECASE)
_LONGEST_NAME_WORDS = 3


def title_unit(titles: Sequence[str]) -> Unit | None:
    """Only after words that announce a unit: CM is also the Chief Minister."""

    def units(title: str) -> set[Unit]:
        title = _LEVELS_OWN_UNIT.sub("", title)
        found = set(filter(None, map(leading_unit, _ANNOUNCED_UNIT.findall(title))))
        if len(found) == 1 and Unit.MM not in found and re.search(_LEVEL, title, re.IGNORECASE):
            raise ForecasterError(
                f"the unit in {title[:80]!r} may be that of water levels. "
                "Give the rain's with --unit."
            )
        return found

    return _sole(titles, units)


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
        days = [stamp for stamp in stamps if stamp and stamp.year and stamp.day]
        # A rain day bears the date of the morning on which it ends.
        is_window = len(days) == 2 and _MORNING_TO_MORNING.search(title) and _is_eve(*days)
        return days[1:] if is_window else days

    return _sole(titles, dates)


def title_gauge(titles: Sequence[str]) -> str | None:
    return _sole(titles, _GAUGE.findall)


def title_district(titles: Sequence[str]) -> str | None:
    """A line that is a district's name, has one beside "district", or is its collector's."""

    def districts(title: str) -> list[str]:
        words = words_of(title)
        names = [title]
        if _COLLECTOR.search(title):
            names += [" ".join(words[at:]) for at in range(-_LONGEST_NAME_WORDS, 0)]
        for at, word in enumerate(words):
            if word in {"district", "distt", "dist", "जिला"}:
                for length in range(1, _LONGEST_NAME_WORDS + 1):
                    names += [" ".join(words[at + 1 :][:length]), " ".join(words[:at][-length:])]
        return list(filter(None, map(stated_district, names)))

    return _sole(titles, districts)


def _is_eve(first: Stamp, second: Stamp) -> bool:
    after = date(first.year, first.month, 1) + timedelta(first.day)
    return (after.year, after.month, after.day) == second[:3]


def _sole(titles: Sequence[str], find: Callable[[str], Iterable[Fact]]) -> Fact | None:
    """None also where the line gives two answers."""
    for title in titles:
        if not _ABOUT_THE_FILE.search(title) and (facts := set(find(title))):
            return facts.pop() if len(facts) == 1 else None
    return None

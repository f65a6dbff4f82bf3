"""What the lines above a table say of it. The nearest line that speaks is believed."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from typing import TypeVar

from forecaster.errors import ForecasterError
from forecaster.geography.places import DistrictFinder
from forecaster.intake.tables.dates import Stamp, parse_stamp
from forecaster.intake.tables.values import UNIT
from forecaster.intake.tables.vocabulary import MONTHS, mentions, plain_words, says_only
from forecaster.rain.table_options import DateOrder, Unit

Fact = TypeVar("Fact")

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d|[-/]\d\d\b(?![-/]))")
_DATE = re.compile(
    r"\d{1,4}([-/.])\w{1,9}\1\d{2,4}|\d\d?(?:st|nd|rd|th)? \S+ \d{4}|[A-Za-z]+ \d\d?, \d{4}"
)
_GAUGE = re.compile(
    r"(?i)(?:^|\b)(?:station|gauge|स्टेशन|केंद्र)(?: name)? ?[:=] ?(.+?)(?=,|;| district\b| year\b|$)"
)
_BEFORE_UNIT = re.compile(r"(?i)(?:[(\[]|\b(?:in|units?|rain(?:fall)?)\b|वर्षा)[ :=,-]*")
_LEVEL = (
    r"(?:levels?|storage|(?<!rain )(?<!rain)gauge|स्तर)"
    r"\W+(?:is |are )?(?:in )?(?=cm|cent|inch|स[ें])"
)
_LEVELS_OWN_UNIT = re.compile(rf"(?i)(?:^|[(\[,;:)]) ?(?:\w+ )??(?<!rainfall ){_LEVEL}\w+")
_MORNING_TO_MORNING = re.compile(r"(?i)\b0?8([.:]?[03]0| ?a\.?m| बजे).*( to | से )")
_NAME_WORDS = (1, 2, 3)


def title_unit(titles: Sequence[str]) -> Unit | None:
    """Only after words that announce a unit: CM is also the Chief Minister."""

    def units(title: str) -> set[Unit]:
        title = _LEVELS_OWN_UNIT.sub("", title)
        matches = (UNIT.match(title, before.end()) for before in _BEFORE_UNIT.finditer(title))
        found = {Unit[str(match.lastgroup)] for match in matches if match}
        if found and Unit.MM not in found and re.search(_LEVEL, title, re.IGNORECASE):
            raise ForecasterError(
                f"the unit in {title[:80]!r} may be that of water levels. "
                "Give the rain's with --unit."
            )
        return found

    return _sole(titles, units)


def title_year(titles: Sequence[str]) -> int | None:
    return _sole(titles, lambda title: map(int, _YEAR.findall(title)))


def title_month(titles: Sequence[str]) -> int | None:
    return _sole(titles, lambda title: filter(None, map(MONTHS.get, plain_words(title).split())))


def title_date(titles: Sequence[str], order: DateOrder) -> Stamp | None:
    """A rain day bears the date of the morning on which it ends."""

    def dates(title: str) -> list[Stamp]:
        stamps = (parse_stamp(match[0], order) for match in _DATE.finditer(title))
        days = [stamp for stamp in stamps if stamp and stamp.year and stamp.day]
        if len(days) == 2 and _MORNING_TO_MORNING.search(title):
            morrow = date(days[0].year, days[0].month, 1) + timedelta(days[0].day)
            return days[1:] if days[1] == Stamp(morrow.year, morrow.month, morrow.day) else days
        return days

    return _sole(titles, dates)


def is_one_rain_day(title: str) -> bool:
    return bool(_MORNING_TO_MORNING.search(title) and title_date([title], DateOrder.DAY_FIRST))


def title_gauge(titles: Sequence[str]) -> str | None:
    return _sole(titles, _GAUGE.findall)


def title_district(titles: Sequence[str], finder: DistrictFinder) -> str | None:
    """A line that is a district's name, has one beside "district", or is its collector's."""

    def districts(title: str) -> Iterable[str]:
        words = plain_words(title).split()
        names = [words[-length:] for length in _NAME_WORDS if mentions(title, "collector")]
        for at, word in enumerate(words):
            if says_only(word, "district"):
                names += [words[at + 1 :][:length] for length in _NAME_WORDS]
                names += [words[:at][-length:] for length in _NAME_WORDS]
        return filter(None, map(finder.named, [title, *map(" ".join, names)]))

    return _sole(titles, districts)


def _sole(titles: Sequence[str], find: Callable[[str], Iterable[Fact]]) -> Fact | None:
    """None also where the line gives two answers."""
    for title in titles:
        if not mentions(title, "about_the_file") and (facts := set(find(title))):
            return facts.pop() if len(facts) == 1 else None
    return None

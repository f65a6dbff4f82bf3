"""Dates and times, as people write them. India writes the day first."""

import re
from collections.abc import Collection
from datetime import date, datetime, timedelta
from typing import NamedTuple

from forecaster.errors import ForecasterError
from forecaster.intake.options import DateOrder
from forecaster.rain.days import IST

FIRST_YEAR = 1850
LAST_YEAR = 2999
# Two-digit years from this one on are of the last century.
CENTURY_PIVOT = 50
NO_TIME = -1
EXCEL_EPOCH = date(1899, 12, 30)

_MONTH_NAMES = (
    "january जनवरी",
    "february फरवरी फ़रवरी",
    "march मार्च",
    "april अप्रैल अप्रेल",
    "may मई",
    "june जून",
    "july जुलाई",
    "august अगस्त",
    "september sept सितंबर सितम्बर",
    "october अक्टूबर अक्तूबर",
    "november नवंबर नवम्बर",
    "december दिसंबर दिसम्बर",
)
MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in (names[:3], *names.split())
}
_IDLE_WORD = re.compile(r"st|nd|rd|th|of|at|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?")
_WORD = re.compile(r"\d+|[^\d\s\-/\\.,_'’()]+")
_TIME = re.compile(
    r"(?:^|[t\s,])(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)? ?"
    r"(?:ist|hrs\.?|(z|utc|gmt)|([+-]\d\d):?(\d\d)?)?$"
)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_DATE_CELL = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_NUMERIC = re.compile(r"(?<![\d:])\d\d?[-/. ]+\d\d?(?![\d:])")


class Stamp(NamedTuple):
    """As much of a date as a cell gives; 0 for a part that it leaves out."""

    year: int = 0
    month: int = 0
    day: int = 0
    minute: int = NO_TIME
    """Of the day, in IST."""


def parse_stamp(text: str, order: DateOrder = DateOrder.DAY_FIRST) -> Stamp | None:
    """None if it is no date. The day may be one that its month lacks."""
    text = text.lower()
    if _SERIAL.fullmatch(text):
        days, minute = divmod(round(float(text.replace(",", ".")) * 1440), 1440)
        day = EXCEL_EPOCH + timedelta(days)
        return Stamp(day.year, day.month, day.day, minute or NO_TIME)
    time = _TIME.search(text) if ":" in text else None
    stamp = _parse_date(text[: time.start()] if time else text.removesuffix(".0"), order)
    if stamp is None or stamp.month > 12 or stamp.day > 31:
        return None
    if stamp.year and not FIRST_YEAR <= stamp.year <= LAST_YEAR:
        return None
    return _with_time(stamp, time) if time else stamp


def parse_month(text: str) -> Stamp | None:
    """7, July, 2017-07, Jul-17, or the first of the month as a spreadsheet stores one."""
    stamp = parse_stamp(text)
    if stamp and not stamp.month:
        return Stamp(month=stamp.day) if 1 <= stamp.day <= 12 else None
    if stamp and stamp.day and not stamp.year:
        return Stamp(_full_year(stamp.day), stamp.month)
    return stamp and Stamp(stamp.year, stamp.month)


def parse_year(text: str) -> Stamp | None:
    match = re.fullmatch(r"(\d{4}|\d\d)([.,]0+)?", text)
    year = _full_year(int(match[1])) if match else 0
    return Stamp(year) if FIRST_YEAR <= year <= LAST_YEAR else None


def parse_time(text: str) -> Stamp | None:
    """08:30, 0830, or the hour alone."""
    if match := re.fullmatch(r"(\d\d?)[.]?(\d\d)?( ?hrs\.?| ?[ap]m)?", text.lower()):
        text = f"{match[1]}:{match[2] or '00'}{match[3] or ''}"
    time = _TIME.search(text.lower())
    return _with_time(Stamp(), time) if time else None


def settle_order(texts: Collection[str]) -> DateOrder:
    """Day first, unless the dates themselves speak against it; then the user must say."""
    numeric = [text for text in texts if _NUMERIC.match(text)]
    usual = _days(numeric, DateOrder.DAY_FIRST)
    for order in (DateOrder.MONTH_FIRST, DateOrder.YEAR_FIRST):
        rival = _days(numeric, order)
        only_rival = [text for text in rival if text not in usual]
        # One slip among dates that are plainly day first is a bad row, not another order.
        fits_more = only_rival and len(rival) >= len(usual)
        is_a_run = len(rival) == len(usual) > 1 and _span(rival) < min(_span(usual), 2 * len(rival))
        if fits_more or is_a_run:
            example = (only_rival or list(rival))[-1]
            raise ForecasterError(
                f"its dates, such as {example!r}, look {order.replace('-', ' ')}, where day first "
                f"is usual. Say which with --date-order {order} or --date-order day-first."
            )
    return DateOrder.DAY_FIRST


def refuse_swapped(texts: Collection[str]) -> None:
    """An Excel set to month first takes 09/07 for 7 September, and leaves 13/07 as text."""
    cells = [match for text in texts if (match := _DATE_CELL.match(text))]
    if all(cell[2] == cell[3] for cell in cells) or any(int(cell[3]) > 12 for cell in cells):
        return
    typed = _days([text for text in texts if _NUMERIC.match(text)], DateOrder.DAY_FIRST)
    shown = _days([cell[0] for cell in cells], DateOrder.DAY_FIRST)
    swapped = _days([cell.expand(r"\1-\3-\2") for cell in cells], DateOrder.DAY_FIRST)
    if not (shown and swapped):
        return
    if typed:
        stamps = filter(None, map(parse_stamp, typed))
        is_swapped = all(stamp.year and stamp.day > 12 for stamp in stamps)
        is_swapped &= _span(swapped | typed) <= _span(shown | typed)
    else:
        # The first of each month is how a spreadsheet holds months.
        is_swapped = _span(swapped) < len(swapped) > 2 and cells[0][3] != "01"
    if is_swapped:
        example = next(cell[0] for cell in cells if cell[2] != cell[3])
        raise ForecasterError(
            f"a spreadsheet seems to have swapped day and month in its dates up to the 12th, such "
            f"as {example}. Type those again as 9-Jul-2025 is written. Only if they are right as "
            "they stand, give --date-order year-first."
        )


def _days(texts: list[str], order: DateOrder) -> dict[str, int]:
    """A rough count of days for each text that is a date in this order."""
    stamps = ((text, parse_stamp(text, order)) for text in texts)
    return {text: 372 * at.year + 31 * at.month + at.day for text, at in stamps if at and at.day}


def _span(days: dict[str, int]) -> int:
    return max(days.values()) - min(days.values())


def _parse_date(text: str, order: DateOrder) -> Stamp | None:
    words = _WORD.findall(text)
    numbers = [word for word in words if word.isdecimal()]
    names = [word for word in words if not word.isdecimal() and not _IDLE_WORD.fullmatch(word)]
    if len(numbers) == 1 and len(numbers[0]) in {7, 8}:
        numbers = _split_digits(numbers[0].zfill(8))
    if len(names) > 1 or any(name not in MONTHS for name in names):
        return None
    fields = _fields(numbers, order, has_month_name=bool(names))
    is_garbled = any(len(each) > 2 and not 1000 < int(each) < 10_000 for each in numbers)
    if not words or len(fields) != len(numbers) or is_garbled:
        return None
    parts = dict(zip(fields, map(int, numbers), strict=True))
    month = MONTHS[names[0]] if names else parts.get("m", 0)
    if 0 in (parts.get("d"), parts.get("m")):
        return None
    return Stamp(_full_year(parts["y"]) if "y" in parts else 0, month, parts.get("d", 0))


def _fields(numbers: list[str], order: DateOrder, *, has_month_name: bool) -> str:
    """Which of year, month and day each number is."""
    is_year_first = bool(numbers) and len(numbers[0]) == 4
    if has_month_name:
        return ("yd" if is_year_first else "dy")[: len(numbers)]
    if is_year_first:
        return "ymd"[: len(numbers)]
    if len(numbers) == 1:
        return "d"
    if len(numbers) == 2 and len(numbers[1]) == 4:
        return "my"
    if order == DateOrder.YEAR_FIRST and len(numbers) == 3 and len(numbers[2]) <= 2:
        return "ymd"
    return ("mdy" if order == DateOrder.MONTH_FIRST else "dmy")[: len(numbers)]


def _split_digits(digits: str) -> list[str]:
    """20170724 or 24072017: no month is 19 or 20."""
    if int(digits[4:6]) > 12:
        return [digits[:2], digits[2:4], digits[4:]]
    return [digits[:4], digits[4:6], digits[6:]]


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= CENTURY_PIVOT else 2000)


def _with_time(stamp: Stamp, time: re.Match[str]) -> Stamp | None:
    hours, minutes, half, is_utc, zone_hours, zone_minutes = time.groups()
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
    minute = 60 * hour + int(minutes)
    if minute > 1440 or int(minutes) > 59:
        return None
    if not (is_utc or zone_hours):
        return stamp._replace(minute=minute)
    zone = f"{zone_hours or '+00'}:{zone_minutes or '00'}"
    try:
        midnight = datetime.fromisoformat(f"{date(*stamp[:3])}T00:00{zone}")
    except ValueError:
        return None
    at = (midnight + timedelta(minutes=minute)).astimezone(IST)
    return Stamp(at.year, at.month, at.day, 60 * at.hour + at.minute)

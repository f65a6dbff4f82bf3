"""Dates and times, as people write them. India writes the day first."""

import re
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from typing import NamedTuple

from forecaster.errors import ForecasterError
from forecaster.intake.tables.vocabulary import MONTHS
from forecaster.rain.table_options import DateOrder

YEARS = range(1850, 3000)
# Two-digit years from this one on are of the last century.
CENTURY_PIVOT = 50
EXCEL_EPOCH = date(1899, 12, 30)
IST_MINUTES = 330

# Which of year, month and day each word is, by their shapes: n is a number of one or two digits,
# Y one of four, and M a month's name.
_FIELDS = (
    dict.fromkeys(["n", "nn", "nM", "nnn", "nMn", "nnY", "nMY"], "dmy")
    | dict.fromkeys(["M", "Mn", "Mnn", "MnY"], "mdy")
    | dict.fromkeys(["Y", "Yn", "YM", "Ynn", "YMn"], "ymd")
    | dict.fromkeys(["nY", "MY"], "my")
)
_FIELDS_IN_ORDER = {
    DateOrder.DAY_FIRST: _FIELDS,
    DateOrder.MONTH_FIRST: _FIELDS | dict.fromkeys(["nn", "nnn", "nnY"], "mdy"),
    DateOrder.YEAR_FIRST: _FIELDS | {"nnn": "ymd"},
}
_IDLE_WORD = re.compile(
    r"st|nd|rd|th|of|at|d|d?rf|दिन|day|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
)
_WORD = re.compile(r"\d+|[^\d\s\-/\\.,_'’()]+")
_TIME = re.compile(
    r"(?:^|[t\s,])(\d\d?):([0-5]\d)(?::\d\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)? ?(?:hrs\.?)? ?"
    r"(ist|z|utc|gmt|[+-]\d\d:?(?:\d\d)?)?$"
)
_ZONE = re.compile(r"(?i)(?<![a-z])(?:utc|gmt|z)(?![a-z])(?! ?[+-]\d)|([+-])(\d\d?):?(\d\d)?")
_NUMERIC = re.compile(r"\d\d?[-/. ]+\d\d?(?![\d:])")


class Stamp(NamedTuple):
    """As much of a date as a cell gives; 0 for a part that it leaves out."""

    year: int = 0
    month: int = 0
    day: int = 0
    minute: int | None = None
    """From midnight in India, so past 1,440 for an evening in UTC."""

    def filled_from(self, other: "Stamp") -> "Stamp":
        minute = other.minute if self.minute is None else self.minute
        return Stamp(
            self.year or other.year, self.month or other.month, self.day or other.day, minute
        )


def parse_stamp(text: str, order: DateOrder = DateOrder.DAY_FIRST, zone: str = "") -> Stamp | None:
    """None if it is no date. The day may be one that its month lacks."""
    text = text.lower()
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        days, minute = divmod(round(float(text.replace(",", ".")) * 1440), 1440)
        text = f"{EXCEL_EPOCH + timedelta(days)}"
        text += f" {minute // 60}:{minute % 60:02}" if minute else ""
    time = _TIME.search(text) if ":" in text else None
    stamp = _parse_date(text[: time.start()] if time else text.removesuffix(".0"), order)
    return _with_time(stamp, time, zone) if stamp and time else stamp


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
    return Stamp(year) if match and (year := _full_year(int(match[1]))) in YEARS else None


def parse_time(text: str, zone: str = "") -> Stamp | None:
    """08:30, 0830, or the hour alone."""
    text = re.sub(r"^(\d\d?)\.?(\d\d)?(?![\d:/-])", lambda at: f"{at[1]}:{at[2] or '00'}", text)
    time = _TIME.search(text.lower())
    return _with_time(Stamp(), time, zone) if time else None


def minutes_behind_india(zone: str) -> int:
    """Of a text that names UTC or an offset from it; 0 of any other."""
    if not (match := _ZONE.search(zone)):
        return 0
    ahead = 60 * int(match[2] or 0) + int(match[3] or 0)
    return IST_MINUTES + (ahead if match[1] == "-" else -ahead)


def settle_order(texts: Collection[str]) -> DateOrder:
    """Day first, unless the dates themselves speak against it; then the user must say."""
    numeric = list(filter(_NUMERIC.match, texts))
    usual = _days(numeric)
    for order in (DateOrder.MONTH_FIRST, DateOrder.YEAR_FIRST):
        rival = _days(numeric, order)
        only_rival = [text for text in rival if text not in usual]
        # One slip among dates that are plainly day first is a bad row, not another order.
        fits_more = only_rival and len(rival) >= len(usual)
        is_a_run = len(rival) == len(usual) > 1 and _span(rival) < min(_span(usual), 2 * len(rival))
        if fits_more or is_a_run:
            raise ForecasterError(
                f"its dates, such as {(only_rival or list(rival))[-1]!r}, look "
                f"{order.replace('-', ' ')}, where day first is usual. Say which with "
                f"--date-order {order} or --date-order day-first."
            )
    return DateOrder.DAY_FIRST


def refuse_swapped(texts: Collection[str]) -> None:
    """An Excel set to month first takes 09/07 for 7 September, and leaves 13/07 as text."""
    cells = [match for text in texts if (match := re.match(r"(\d{4})-(\d\d)-(\d\d)", text))]
    if all(cell[2] == cell[3] for cell in cells) or any(int(cell[3]) > 12 for cell in cells):
        return
    typed, shown = _days(filter(_NUMERIC.match, texts)), _days(cell[0] for cell in cells)
    swapped = _days(cell.expand(r"\1-\3-\2") for cell in cells)
    if typed:
        is_swapped = all(at.year and at.day > 12 for at in map(parse_stamp, typed) if at)
        is_swapped &= _span(swapped | typed) <= _span(shown | typed)
    else:
        # The first of each month is how a spreadsheet holds months.
        is_swapped = _span(swapped) < len(swapped) > 2 and cells[0][3] != "01"
    if is_swapped:
        raise ForecasterError(
            f"a spreadsheet seems to have swapped day and month in its dates up to the 12th, such "
            f"as {cells[0][0]}. Type those again as 9-Jul-2025 is written. Only if they are right "
            "as they stand, give --date-order year-first."
        )


def _days(texts: Iterable[str], order: DateOrder = DateOrder.DAY_FIRST) -> dict[str, int]:
    """A rough count of days for each text that is a date in this order."""
    stamps = ((text, parse_stamp(text, order)) for text in texts)
    return {text: 372 * at.year + 31 * at.month + at.day for text, at in stamps if at and at.day}


def _span(days: dict[str, int]) -> int:
    return max(days.values(), default=0) - min(days.values(), default=0)


def _parse_date(text: str, order: DateOrder) -> Stamp | None:
    words = [word for word in _WORD.findall(text) if not _IDLE_WORD.fullmatch(word)]
    if len(words) == 1 and re.fullmatch(r"\d{7,8}", words[0]):
        # 20170724 or 24072017: no month is 19 or 20.
        digits = words[0].zfill(8)
        first, second = (2, 4) if int(digits[4:6]) > 12 else (4, 6)
        words = [digits[:first], digits[first:second], digits[second:]]
    if not (fields := _FIELDS_IN_ORDER[order].get("".join(map(_shape, words)))):
        return None
    parts = {
        field: MONTHS.get(word) or int(word) for field, word in zip(fields, words, strict=False)
    }
    if not (1 <= parts.get("m", 1) <= 12 and 1 <= parts.get("d", 1) <= 31):
        return None
    return Stamp(
        _full_year(parts["y"]) if "y" in parts else 0, parts.get("m", 0), parts.get("d", 0)
    )


def _shape(word: str) -> str:
    if not word.isdecimal():
        return "M" if word in MONTHS else "?"
    return "n" if len(word) <= 2 else "Y" if len(word) == 4 and int(word) in YEARS else "?"


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= CENTURY_PIVOT else 2000)


def _with_time(stamp: Stamp, time: re.Match[str], zone: str) -> Stamp | None:
    hours, minutes, half, own_zone = time.groups()
    minute = 60 * (int(hours) % 12 + 12 * (half == "p") if half else int(hours)) + int(minutes)
    if minute > 1440:
        return None
    return stamp._replace(minute=minute + minutes_behind_india(own_zone or zone))

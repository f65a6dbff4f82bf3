"""Amounts, units and coordinates, as people write them."""

import math
import re
from collections.abc import Iterable

from forecaster.rain.table_options import Unit

MM_PER_UNIT = {Unit.MM: 1.0, Unit.CM: 10.0, Unit.INCHES: 25.4, Unit.TENTHS: 0.1}
# In arrays of amounts NaN is missing, and this marks text that is no amount at all.
UNREADABLE = math.inf

_MISSING = re.compile(
    r"(?i)[-.*?_ ]*|n\.? ?/?[ad]\.?|nan|null|none|m|x+|missing|no data"
    r"|not (available|received|recorded)|#n/a|<na>|अप्राप्त|अनुपलब्ध"
)
_MISSING_NUMBERS = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999)
# A trace is too little to measure, and IMD adds it into totals as nothing.
_DRY = re.compile(r"(t|tr|trace|traces|nil|nill|dry|no rain|zero|शून्य|निल|सूक्ष्म|बू[ंँ]दा[ -]?बा[ंँ]दी)\.?")
_NUMBER = re.compile(r"'?([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?) ?(\D*)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_UNITS = {
    Unit.TENTHS: r"(tenths?( of)?( an?)?|0[.,]1|1/10)[ -]?(mm|millimet\w+)",
    Unit.MM: r"m\.? ?m\.?s?|millimet\w+|मि\.? ?मी\.?|मिलीमीटर|एम\.? ?एम\.?",
    Unit.CM: r"c\.?m\.?s?|centimet\w+|स[ें]+\.? ?मी\.?|स[ें]+टीमीटर",
    Unit.INCHES: r"inch(es)?|इंच|ins?\.?(?= ?([)\]]|$))",
}
# RainfallMm and rainfallcm name their units too.
UNIT = re.compile(
    r"(?i)(?:(?<![a-z])|(?<=rainfall)|(?<=rain)|(?<=precip))(?:"
    + "|".join(f"(?P<{unit.name}>{pattern})" for unit, pattern in _UNITS.items())
    + ")(?![a-z])"
)
_DEGREES = re.compile(r"(\d+)[^\d.]+(\d+(?:\.\d+)?)(?:[^\d.]+(\d+(?:\.\d+)?))?\W*")


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def amount_mm(text: str, unit: Unit = Unit.MM, *, has_decimal_commas: bool = False) -> float:
    """A unit written beside the number outranks the column's."""
    text = text.lower()
    if not (match := _NUMBER.fullmatch(text)):
        return 0.0 if _DRY.fullmatch(text) else math.nan if is_missing(text) else UNREADABLE
    digits, suffix = match.groups()
    is_ambiguous = _THOUSANDS.fullmatch(digits) and not has_decimal_commas
    if is_ambiguous or (suffix and not UNIT.fullmatch(suffix)):
        return UNREADABLE
    number = float(digits.replace(",", "."))
    # Single precision, as in Parquet files, leaves -999.9 a little off.
    if round(number, 2) in _MISSING_NUMBERS:
        return math.nan
    return round(number * MM_PER_UNIT[unit_in(suffix) or unit], 3) + 0.0


def is_amount(text: str) -> bool:
    return math.isfinite(amount_mm(text))


def uses_decimal_commas(texts: Iterable[str]) -> bool:
    """Whether some number's comma cannot be one that marks thousands."""
    return any(re.fullmatch(r"\d*,\d+", text) and not _THOUSANDS.fullmatch(text) for text in texts)


def unit_in(text: str) -> Unit | None:
    match = UNIT.search(text)
    return Unit[str(match.lastgroup)] if match else None


def without_unit(text: str) -> str:
    bare, found = UNIT.subn("", text)
    return re.sub(r"(?i)[(\[] ?(in|में)? ?[)\]]|\bin *$", "", bare).strip(" _,-") if found else text


def degrees(text: str) -> float | None:
    """Decimal, or degrees and minutes. None for the blanks and fillers of an unknown position."""
    text = text.replace(",", ".").strip("NEne°o\ufffd ")
    if re.fullmatch(r"\+?\d+\.?\d*(e\+?\d\d?)?", text.lower()):
        return round(float(text), 5) if 0 < float(text) < 99 else None
    if match := _DEGREES.fullmatch(text):
        return round(sum(float(part or 0) / 60**n for n, part in enumerate(match.groups())), 5)
    return None

"""How numbers and dates are written, the same in sentences, tables and figures."""

from datetime import date

from forecaster.rain.classes import Intensity, intensity_of
from forecaster.rain.days import window
from forecaster.rain.guidance import model_title
from forecaster.rain.sources import SOURCE_NAMES, Source
from forecaster.words import counted

MISSING = "–"
# A larger departure says only that the normal is small.
MAX_SHOWN_PERCENT = 500

MODEL_NAMES = {
    "dwrpm-guided": "Guided DWRPM",
    "dwrpm-regional": "Rain-only DWRPM",
    "dwrpm": "Published DWRPM",
    "climatology": "Climatology",
    "persistence": "Persistence",
    "zero": "Always zero",
}


def mm(rain_mm: float | None) -> str:
    """To 0.1 mm, as IMD prints amounts and classes them."""
    return MISSING if rain_mm is None else f"{rain_mm:,.1f}"


def rough_mm(rain_mm: float | None) -> str:
    """Whole millimetres from 10 up, unless rounding would carry the amount into another class."""
    if rain_mm is None:
        return MISSING
    is_whole = rain_mm >= 10 and intensity_of(round(rain_mm)) == intensity_of(rain_mm)
    return f"{round(rain_mm, 0 if is_whole else 1):,g}"


def map_mm(rain_mm: float) -> str:
    """Whole millimetres throughout, likewise kept within the amount's class."""
    if intensity_of(rain_mm).from_mm and rain_mm < 1:
        return "<1"
    whole_mm = round(rain_mm)
    return f"{whole_mm}" if intensity_of(whole_mm) == intensity_of(rain_mm) else mm(rain_mm)


def chance(probability: float | None) -> str:
    """Never 0% or 100%: no forecast is certain."""
    if probability is None:
        return MISSING
    percent = round(100 * probability)
    return "<1%" if percent < 1 else ">99%" if percent > 99 else f"{percent}%"


def rough_chance(probability: float | None) -> str:
    """To the nearest 10%, for days too far ahead for more."""
    if probability is None:
        return MISSING
    percent = (round(100 * probability) + 5) // 10 * 10
    return "<5%" if percent < 10 else ">90%" if percent > 90 else f"about {percent}%"


def volume(million_m3: float | None) -> str:
    """To two figures: neither the rain nor a catchment's area is known better."""
    if million_m3 is None:
        return MISSING
    return "0" if million_m3 < 0.05 else f"{round(float(f'{million_m3:.2g}'), 1):,g}"


def departure(percent: int | None) -> str:
    if percent is None:
        return MISSING
    if percent > MAX_SHOWN_PERCENT:
        return f">+{MAX_SHOWN_PERCENT}%"
    return f"{percent:+}%" if percent else "0%"


def score(value: float | None, digits: int = 2) -> str:
    if value is None:
        return MISSING
    return f"{round(value, digits) + 0:.{digits}f}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b}"


def weekday_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def full_date(day: date) -> str:
    return f"{weekday_date(day)} {day.year}"


def rain_window(rain_date: date) -> str:
    begins, ends = (f"{at:%H:%M %a} {short_date(at)}" for at in window(rain_date))
    return f"{begins} to {ends} IST"


def short_window(rain_date: date) -> str:
    """Both days that a rain day touches: Sun 23–Mon 24."""
    return "–".join(f"{at:%a}\N{NO-BREAK SPACE}{at.day}" for at in window(rain_date))


def age(days: int) -> str:
    return f"{counted(days, 'day')} old" if days else "of the same morning"


def short_class(intensity: Intensity) -> str:
    return intensity.label.replace("extremely", "extr.")


def source_name(source: Source) -> str:
    return SOURCE_NAMES[source]


def model_name(model: str) -> str:
    return MODEL_NAMES.get(model) or model_title(model)

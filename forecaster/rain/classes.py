"""IMD's classes of a day's rain and of a departure from normal."""

import math
from dataclasses import dataclass

RAINY_MM = 2.5
MODERATE_MM = 15.6
HEAVY_MM = 64.5
# The events whose chances are forecast, by the name of the chance's column.
EVENT_MM = {"p_rainy": RAINY_MM, "p_moderate": MODERATE_MM, "p_heavy": HEAVY_MM}


@dataclass(frozen=True)
class Intensity:
    label: str
    hindi_label: str
    from_mm: float


INTENSITIES = (
    Intensity("no rain", "शुष्क", 0.0),
    Intensity("very light", "बहुत हल्की वर्षा", 0.1),
    Intensity("light", "हल्की वर्षा", RAINY_MM),
    Intensity("moderate", "मध्यम वर्षा", MODERATE_MM),
    Intensity("heavy", "भारी वर्षा", HEAVY_MM),
    Intensity("very heavy", "अति भारी वर्षा", 115.6),
    Intensity("extremely heavy", "अत्यंत भारी वर्षा", 204.5),
)
INTENSITY_BY_LABEL = {each.label: each for each in INTENSITIES}
# Amounts are rounded to 0.1 mm, halves up, before they are classed. The extra 1e-5 keeps a
# 32-bit 2.45 on the same side as a 64-bit one.
ROUNDING_MM = 0.05 + 1e-5


@dataclass(frozen=True)
class Departure:
    code: str
    label: str
    from_percent: int


DEPARTURES = (
    Departure("NR", "no rain", -100),
    Departure("LD", "large deficient", -99),
    Departure("D", "deficient", -59),
    Departure("N", "normal", -19),
    Departure("E", "excess", 20),
    Departure("LE", "large excess", 60),
)


def intensity_of(rain_mm: float) -> Intensity:
    """The class of an amount, after rounding to 0.1 mm as IMD does."""
    return [each for each in INTENSITIES if rain_mm >= each.from_mm - ROUNDING_MM][-1]


def departure_percent(actual_mm: float, normal_mm: float) -> int:
    """100 (actual - normal) / normal as a whole number; -100 only if nothing at all fell."""
    percent = 100 * (actual_mm - normal_mm) / normal_mm
    rounded = int(math.copysign(math.floor(abs(percent) + 0.5), percent))
    return max(rounded, -99) if actual_mm > 0 else -100


def departure_of(percent: int) -> Departure:
    return [each for each in DEPARTURES if percent >= each.from_percent][-1]

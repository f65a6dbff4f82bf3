"""Which class a headline names: the gravest that has a material chance.

A class is expected if the median reaches it, and otherwise possible. It loads no array library.
"""

from forecaster.rain.classes import HEAVY_MM, MODERATE_MM, RAINY_MM, Intensity

# The chance from which a class is named, by its lower bound; docs/models.md gives the method.
NEXT_DAY_CHANCES = {RAINY_MM: 0.3, MODERATE_MM: 0.17, HEAVY_MM: 0.1}
# Further ahead, chances as low as those are merely the monsoon's usual ones.
LATER_DAY_CHANCES = {RAINY_MM: 0.3, MODERATE_MM: 0.3, HEAVY_MM: 0.1}
# Three rain days are wet if they bring this much together, which is enough to sow on.
WET_THREE_DAYS_MM = 25


def material_chances(lead_days: int) -> dict[float, float]:
    return NEXT_DAY_CHANCES if lead_days == 1 else LATER_DAY_CHANCES


def is_risk(headline_class: Intensity) -> bool:
    """An area is at risk on a day whose headline names moderate or heavier rain."""
    return headline_class.from_mm >= MODERATE_MM

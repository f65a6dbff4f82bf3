"""Which shade of templates/palette.html stands for what."""

from bisect import bisect_right

from forecaster.rain.classes import DEPARTURES, INTENSITIES, Intensity
from forecaster.report import formats
from forecaster.report.summaries.forecasts import Forecast

# The lower bounds of the shades of a map of chances.
CHANCE_STEPS = (0, 0.1, 0.3, 0.5, 0.7)
NO_DATA = "no-data"
# These need white lettering.
DARK_SHADES = {"rain-4", "rain-5", "rain-6", "chance-3", "chance-4", "LE", "LD"}


def rain_shade(intensity: Intensity) -> str:
    return f"rain-{INTENSITIES.index(intensity)}"


def headline_shade(forecast: Forecast) -> str:
    """A class that is only possible has a paler shade than one that is expected."""
    if forecast.is_climatological:
        return NO_DATA
    if forecast.is_dry:
        return rain_shade(INTENSITIES[0])
    number = INTENSITIES.index(forecast.headline_class)
    return f"{'rain' if forecast.is_expected else 'possible'}-{number}"


def chance_shade(chance: float) -> str:
    return f"chance-{bisect_right(CHANCE_STEPS, round(chance, 2)) - 1}"


def legends() -> dict[str, list[tuple[str, str]]]:
    """The shades and their names, by kind of map."""
    rain = [(rain_shade(each), formats.short_class(each)) for each in INTENSITIES]
    headline = [("rain-0", "dry or nearly")]
    for number, (shade, name) in enumerate(rain[2:], 2):
        headline += [(f"possible-{number}", f"{name} possible"), (shade, f"{name} expected")]
    return {
        "rain": rain,
        "headline": [*headline, (NO_DATA, "no forecast")],
        "chance": [(chance_shade(each), f"{100 * each:.0f}") for each in CHANCE_STEPS],
        "departure": [(each.code, f"{each.code} {each.label}") for each in DEPARTURES],
    }

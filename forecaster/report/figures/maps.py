"""Maps of the districts. Each prints its values, so that colour is never the only signal."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.districts import districts
from forecaster.rain.classes import DEPARTURES, INTENSITIES, Intensity, intensity_of
from forecaster.report import formats
from forecaster.report.figures.drawing import Figure, polygon
from forecaster.report.figures.outlines import Points, outlines
from forecaster.report.summaries.day import DayReport, DistrictReport

# The lower bounds of the shades of a map of chances.
CHANCE_STEPS = (0, 0.1, 0.3, 0.5, 0.7)
NO_DATA = "no-data"
# These need white lettering.
DARK_LOOKS = {"rain-4", "rain-5", "rain-6", "chance-3", "chance-4", "LE", "LD"}
# A neighbourhood is at least this many tiles high.
MIN_VIEW_TILES = 30
# In a figure's units.
HALF_LETTER = 2.9
MIN_LABELLED_AREA = 450


@dataclass(frozen=True)
class Area:
    style: str
    text: str


def rain_look(intensity: Intensity) -> str:
    return f"rain-{INTENSITIES.index(intensity)}"


def forecast_map(report: DayReport) -> Figure:
    areas = [_forecast_area(each) for each in report.districts]
    return _state_map("Forecast class and amount by district", areas, width=520)


def chance_map(report: DayReport) -> Figure | None:
    """None if the model gives no chances."""
    chances = [each.today.p_moderate for each in report.districts]
    if all(each is None for each in chances):
        return None
    areas = [
        Area(NO_DATA, formats.MISSING)
        if each is None or place.today.is_climatological
        else Area(
            f"chance-{bisect_right(CHANCE_STEPS, round(each, 2)) - 1}", formats.chance(each)[:-1]
        )
        for place, each in zip(report.districts, chances, strict=True)
    ]
    return _state_map("Chance of moderate or heavier rain by district", areas)


def observed_map(report: DayReport) -> Figure:
    areas = [
        Area(NO_DATA, formats.MISSING)
        if (mm := each.latest_mm) is None
        else Area(rain_look(intensity_of(mm)), "<1" if 0.05 <= mm < 1 else f"{mm:.0f}")
        for each in report.districts
    ]
    return _state_map("Latest observed rain by district", areas)


def departure_map(report: DayReport) -> Figure:
    codes = [each.season.departure and each.season.departure.code for each in report.districts]
    areas = [Area(code or NO_DATA, code or formats.MISSING) for code in codes]
    return _state_map("The season's departure class by district", areas)


def neighbourhood_map(report: DayReport, focus: DistrictReport) -> Figure:
    figure = Figure(f"The forecast for {focus.district.name} and its neighbours", 290, 195)
    index = districts().index(focus.district)
    low, high = _bounds(outlines()[index].rings)
    size = np.array([figure.width, figure.height])
    scale = min(*(size / (1.6 * (high - low))), figure.height / MIN_VIEW_TILES)
    # At the state's edge, slide the view inwards rather than show empty land.
    state_low, state_high = _state_bounds()
    corner = np.clip((low + high - size / scale) / 2, state_low - 1, state_high + 1 - size / scale)
    _draw(figure, [_forecast_area(each) for each in report.districts], corner, scale)
    figure.draw("focus", _shapes(outlines()[index].rings, corner, scale, size))
    return figure


def legends() -> dict[str, list[tuple[str, str]]]:
    """The style and name of each shade, by kind of map."""
    return {
        "rain": [(rain_look(each), formats.short_class(each)) for each in INTENSITIES],
        "chance": [(f"chance-{i}", f"{100 * each:.0f}") for i, each in enumerate(CHANCE_STEPS)],
        "departure": [(each.code, f"{each.code} {each.label}") for each in DEPARTURES],
    }


def _forecast_area(report: DistrictReport) -> Area:
    today = report.today
    name = report.district.name.replace(" ", "\n")
    style = NO_DATA if today.is_climatological else rain_look(today.intensity)
    amount = formats.rough_mm(None if today.is_climatological else today.forecast_mm)
    return Area(style, f"{name}\n{amount}")


def _state_map(description: str, areas: Sequence[Area], *, width: int = 240) -> Figure:
    low, high = _state_bounds()
    across, down = high - low + 1
    figure = Figure(description, width, round(width * down / across))
    _draw(figure, areas, low - 0.5, width / across)
    return figure


def _draw(figure: Figure, areas: Sequence[Area], corner: Points, scale: float) -> None:
    size = np.array([figure.width, figure.height])
    for outline, area in zip(outlines(), areas, strict=True):
        tiles = (outline.tiles - corner) * scale
        if not _is_within(tiles, size, margin=-scale).any():
            continue
        figure.draw(area.style, _shapes(outline.rings, corner, scale, size))
        at = (outline.label_at - corner) * scale
        margin = np.array([HALF_LETTER * max(map(len, area.text.splitlines())), 15])
        if not (_is_within(tiles, size).all() or _is_within(at, size, margin=margin)):
            # The frame cuts the label off, so move it to the middle of what shows.
            tiles = tiles[_is_within(tiles, size, margin=margin)]
            if len(tiles) * scale**2 < MIN_LABELLED_AREA:
                continue
            at = tiles[np.hypot(*(tiles - tiles.mean(axis=0)).T).argmin()]
        style = "named" if "\n" in area.text else ""
        figure.write(
            area.text, *at.tolist(), style=style, on=area.style if area.style in DARK_LOOKS else ""
        )


def _is_within(points: Points, size: Points, *, margin: Points | float = 0) -> NDArray[np.bool_]:
    return np.asarray(((margin < points) & (points < size - margin)).all(axis=-1))


def _shapes(rings: Sequence[Points], corner: Points, scale: float, size: Points) -> list[str]:
    """Whatever lies beyond the frame is pressed flat just outside it."""
    return [polygon(np.clip((ring - corner) * scale, -20, size + 20).tolist()) for ring in rings]


def _bounds(rings: Sequence[Points]) -> tuple[Points, Points]:
    points = np.concatenate(rings)
    return points.min(axis=0), points.max(axis=0)


@cache
def _state_bounds() -> tuple[Points, Points]:
    return _bounds([ring for outline in outlines() for ring in outline.rings])

"""The maps of a day's reports."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from forecaster.geography.areas import AreaKind
from forecaster.rain.classes import intensity_of
from forecaster.report import formats
from forecaster.report.figures.drawing import Figure
from forecaster.report.figures.maps import Fill, Outlines, close_map, state_map
from forecaster.report.figures.outlines import outline_of, outlines_of
from forecaster.report.figures.shades import NO_DATA, chance_shade, headline_shade, rain_shade
from forecaster.report.summaries import wording
from forecaster.report.summaries.day import AreaReport, DayReport

UNKNOWN = Fill(NO_DATA, formats.MISSING)
# The land around a subject whose own shade is the only one that matters.
BACKGROUND = "background"
# A label would hide the outline of a subject smaller than this.
MIN_LABELLED_TILES = 30


@dataclass(frozen=True)
class DayMaps:
    report: DayReport

    def headlines(self) -> Figure:
        return self._of_state("The next rain day’s headline by district", _headline, named=True)

    def local_heavy(self) -> Figure | None:
        """None if the model gives no such chance."""
        if all(each.today.p_local_heavy is None for each in self.report.districts):
            return None
        return self._of_state("Chance of heavy rain in places, by district", _local_heavy)

    def observed(self) -> Figure:
        return self._of_state("Latest observed rain by district", self._observed)

    def departures(self) -> Figure:
        return self._of_state("The season’s departure class by district", _departure)

    def around(self, place: AreaReport) -> Figure:
        """The area among the districts of the state's map, or over them if it is not one."""
        area, members = place.area, [each.area for each in place.districts]
        outlines = dict(self._outlines)
        focus = outlines.pop(area, None) or outline_of(self.report.atlas, area)
        fills = {each.area: _headline(each) for each in self.report.districts}
        if area.kind != AreaKind.DISTRICT:
            others = (each for each in fills if each not in members)
            fills |= {each: Fill(BACKGROUND, link=fills[each].link) for each in others}
        if members:
            outlines |= {each: outlines.pop(each) for each in members if each in outlines}
        else:
            if area not in self._outlines:
                outlines = {each: below.beside(focus) for each, below in outlines.items()}
                if len(focus.tiles) < MIN_LABELLED_TILES:
                    focus = replace(focus, tiles=focus.tiles[:0])
            outlines[area], fills[area] = focus, replace(_headline(place), link="")
        description = f"The next rain day around {area.title}"
        return close_map(description, outlines, fills, focus)

    @cached_property
    def _outlines(self) -> Outlines:
        return outlines_of(self.report.atlas.of_set(self.report.district_map))

    def _of_state(
        self, description: str, fill_of: Callable[[AreaReport], Fill], *, named: bool = False
    ) -> Figure:
        fills = {
            each.area: replace(fill_of(each), link=f"{each.area.slug}.html")
            for each in self.report.districts
        }
        return state_map(description, self._outlines, fills, named=named)

    def _observed(self, place: AreaReport) -> Fill:
        """Heavy rain that the page speaks of is shown, and marked, even if of another day."""
        rain_mm, mark = self.report.shown_rain(place)
        if rain_mm is None:
            return UNKNOWN
        return Fill(rain_shade(intensity_of(rain_mm)), formats.map_mm(rain_mm) + mark)


def _headline(place: AreaReport) -> Fill:
    today = place.today
    value = wording.initial_and_chance(today)
    return Fill(headline_shade(today), value, f"{place.area.slug}.html", wording.outcome(today))


def _local_heavy(place: AreaReport) -> Fill:
    chance = place.today.p_local_heavy
    if chance is None or place.today.is_climatological:
        return UNKNOWN
    text = formats.chance(chance).removesuffix("%")
    return Fill(chance_shade(chance), "" if text == "<1" else text)


def _departure(place: AreaReport) -> Fill:
    departure = place.season.departure
    return Fill(departure.code, departure.code) if departure else UNKNOWN

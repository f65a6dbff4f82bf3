"""The season report's maps, and its pictures of the weeks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from forecaster.rain.classes import DEPARTURES
from forecaster.rain.days import stretches
from forecaster.report import formats
from forecaster.report.figures.drawing import Axes, Figure, box, line, round_levels
from forecaster.report.figures.maps import Fill, Outlines, state_map
from forecaster.report.figures.outlines import outlines_of
from forecaster.report.figures.shades import NO_DATA
from forecaster.report.season.drought import WEEK_DAYS
from forecaster.report.season.summary import AreaSeason, SeasonReport
from forecaster.report.season.wording import rough_chance
from forecaster.report.summaries.departures import Comparison, Doubt

# Each shade's lower bound and name. Like the departures, they grow browner with drought.
SPI_SHADES = (
    (-9, "LD", "-1.5 or less"),
    (-1.49, "D", "-1 or less"),
    (-0.99, "N", "near normal"),
    (1, "E", "+1 or more"),
)
CHANCE_SHADES = ((0, "N", "under 40%"), (0.375, "D", "40 to 65%"), (0.675, "LD", "70% or more"))
TRIGGER_SHADES = {
    "LD": "yes, in deficit",
    "D": "yes, dry spell alone",
    "N": "no",
    NO_DATA: "no verdict",
}
SMALL_NORMAL = "small-normal"
CLASS_SHADES = {each.code: each.label for each in DEPARTURES} | {
    SMALL_NORMAL: "normal too small",
    NO_DATA: "days missing",
}
STRIP_SLOT, STRIP_HEIGHT = 10, 16


def departure_shade(rain: Comparison) -> str:
    if rain.departure:
        return rain.departure.code
    return SMALL_NORMAL if rain.doubt == Doubt.SMALL_NORMAL else NO_DATA


def trigger_shade(place: AreaSeason) -> str:
    if place.trigger:
        return "LD" if place.season.is_deficient else "D"
    return NO_DATA if place.trigger is None else "N"


def anchor(place: AreaSeason) -> str:
    return f"{place.area.area_set}-{place.area.slug}"


@dataclass(frozen=True)
class SeasonMaps:
    report: SeasonReport

    def departure(self) -> Figure:
        def fill(place: AreaSeason) -> Fill:
            text = departure_text(place.season)
            return Fill(departure_shade(place.season), text, f"#{anchor(place)}", text)

        return self._map("The season's rain against normal", fill, named=True)

    def month(self) -> Figure:
        def fill(place: AreaSeason) -> Fill:
            rain_mm = place.month.total.rain_mm
            text = formats.MISSING if rain_mm is None else f"{rain_mm:.0f}"
            return Fill(departure_shade(place.month), text)

        return self._map("The month's rain in mm", fill)

    def last_monsoon(self) -> Figure:
        def fill(place: AreaSeason) -> Fill:
            rain = place.last_monsoon
            if rain is None or rain.percent is None:
                return Fill(NO_DATA, formats.MISSING)
            return Fill(departure_shade(rain), f"{rain.percent:+}")

        return self._map("The last monsoon against normal, per cent", fill)

    def trigger(self) -> Figure:
        def fill(place: AreaSeason) -> Fill:
            weeks = place.dry_spell_weeks
            return Fill(trigger_shade(place), formats.MISSING if weeks is None else str(weeks))

        return self._map("The first drought trigger, and the longest dry spell in weeks", fill)

    def spi(self) -> Figure:
        def fill(place: AreaSeason) -> Fill:
            return Fill(_stepped(place.spi, SPI_SHADES), formats.score(place.spi, 1))

        return self._map("The standardised precipitation index", fill)

    def chance(self) -> Figure:
        def fill(place: AreaSeason) -> Fill:
            text = rough_chance(place.deficit_chance).removesuffix("%")
            return Fill(_stepped(place.deficit_chance, CHANCE_SHADES), text)

        return self._map("The chance of ending the season in deficit, per cent", fill)

    def _map(self, what: str, fill: Callable[[AreaSeason], Fill], *, named: bool = False) -> Figure:
        fills = {place.area: fill(place) for place in self.report.districts}
        return state_map(f"{what}, by district", self._outlines, fills, named=named)

    @cached_property
    def _outlines(self) -> Outlines:
        return outlines_of(self.report.atlas.of_set(self.report.district_map))


def week_strip(place: AreaSeason) -> Figure:
    """A cell for each week of the season, shaded by its class. A line runs under dry weeks."""
    period = place.season.period
    width = STRIP_SLOT * len(stretches(period.first_date, period.last_date, WEEK_DAYS))
    codes = [week.rain.departure.code if week.rain.departure else "?" for week in place.weeks]
    figure = Figure(f"Week by week: {' '.join(codes)}", width, STRIP_HEIGHT)
    figure.draw("grid", [box(0.5, 0.5, width - 1, 10)])
    for number, week in enumerate(place.weeks):
        left = number * STRIP_SLOT
        figure.draw(departure_shade(week.rain), [box(left + 0.5, 0.5, STRIP_SLOT - 1, 10)])
        if week.is_dry:
            figure.draw("focus", [line([(left + 1.5, 14), (left + STRIP_SLOT - 1.5, 14)])])
    return figure


def week_chart(place: AreaSeason) -> Figure:
    """Each week's rain as a bar, under the line of the normal."""
    period, running_mm = place.season.period, (0, *place.season.running_normal_mm)
    days = len(running_mm) - 1
    starts = range(0, days - WEEK_DAYS + 1, WEEK_DAYS)
    normals_mm = [(running_mm[at + WEEK_DAYS] or 0) - (running_mm[at] or 0) for at in starts]
    weeks_mm = [week.rain.total.rain_mm or 0 for week in place.weeks]
    levels = round_levels(max(*normals_mm, *weeks_mm, 4))
    figure = Figure("Each week's rain and its normal, in mm", 220, 170)
    axes = Axes(figure, period.first_date, days, levels[-1])
    for week in place.weeks:
        if week.rain.total.missing_days:
            left = axes.x(week.first_date) - axes.slot / 2
            figure.draw("missing", [box(left, 0, week.rain.total.days * axes.slot, figure.height)])
    axes.rule(levels)
    for week, rain_mm in zip(place.weeks, weeks_mm, strict=True):
        left, top = axes.x(week.first_date), axes.y(rain_mm)
        width = max(axes.x(week.last_date) - left, axes.slot)
        figure.draw("bar", [box(left, top, width, figure.height - top)])
    middles = [(at + WEEK_DAYS / 2) * axes.slot for at in starts]
    figure.draw("normal", [line(list(zip(middles, map(axes.y, normals_mm), strict=True)))])
    for month in range(period.first_date.month, period.last_date.month + 1):
        first_date = period.first_date.replace(month=month)
        axes.mark_date(first_date, formats.short_date(first_date))
    return figure


def departure_text(rain: Comparison) -> str:
    """Where there is no percentage, the amount. A star says that days are missing."""
    if rain.total.rain_mm is None:
        return formats.MISSING
    amount = f"{formats.rough_mm(rain.total.rain_mm)} mm"
    text = amount if rain.percent is None else formats.departure(rain.percent)
    return text + "*" * bool(rain.total.missing_days)


def _stepped(value: float | None, steps: tuple[tuple[float, str, str], ...]) -> str:
    if value is None:
        return NO_DATA
    return [shade for bound, shade, _ in steps if value >= bound][-1]

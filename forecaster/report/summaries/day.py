"""A day's report as a value: all that its pages, its CSVs and its mail say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from forecaster.geography.areas import CATCHMENTS, DISTRICTS_41, DIVISIONS, Area
from forecaster.geography.atlas import Atlas
from forecaster.intake.guidance.health import ModelHealth
from forecaster.rain.days import date_range
from forecaster.rain.guidance import credits_for
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import DoubtedReading
from forecaster.report.summaries import credits, hindi, observed_wording, wording
from forecaster.report.summaries.accuracy import Accuracy
from forecaster.report.summaries.departures import Season
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.gauges import GaugeReading, Gauges
from forecaster.report.summaries.news import AreaNews
from forecaster.report.summaries.observed import Amounts, DrySpell, Total

RECENT_DAYS = 30
LAST_DAYS = 4
SET_TITLES = {
    DISTRICTS_41: "Districts formed in 2023",
    DIVISIONS: "Divisions",
    CATCHMENTS: "Dam catchments",
}


@dataclass(frozen=True)
class Recent:
    """The RECENT_DAYS that end on the issue date."""

    first_date: date
    observed_mm: Amounts
    forecast_mm: Mapping[Kind, Amounts]
    """What the official model said the day before."""
    due_date: date
    """A later day that has no reading is not yet missing."""

    @property
    def due_days(self) -> int:
        return (self.due_date - self.first_date).days + 1


@dataclass(frozen=True, kw_only=True)
class AreaReport(AreaNews):
    """A template's `place`. It also has the values of AreaNews: `area`, `days`, `today`..."""

    area_km2: float
    boundary_note: str
    context: str
    """A line from the record, or nothing."""
    unconfirmed: tuple[DoubtedReading, ...]
    latest_mm: float | None
    """Its rain on the report's `latest_date`."""
    totals: tuple[Total, ...]
    """Of the last few days, up to `totals_date`."""
    totals_date: date
    recent: Recent
    dry_spell: DrySpell | None
    season: Season
    gauges: Gauges | None
    accuracy: Accuracy

    @property
    def district(self) -> Area:
        return self.area

    @property
    def outlook(self) -> Forecast:
        """The rain day after `today`."""
        return self.days[1]

    @property
    def forecasts(self) -> tuple[Forecast, Forecast]:
        return self.today, self.outlook

    @property
    def sentences(self) -> list[str]:
        return wording.area_sentences(self)

    @property
    def sentence(self) -> str:
        """The headline, which names any day on which the area is at risk."""
        return " ".join(self.sentences)

    @property
    def risk_summary(self) -> str:
        return wording.risk_summary(self)

    @property
    def short_text(self) -> str:
        return wording.short_text(self)

    @property
    def hindi_line(self) -> str:
        return hindi.area_text(self)

    @property
    def already_fallen(self) -> str:
        return observed_wording.already_fallen(self)

    @property
    def freshness(self) -> str:
        """How old the readings are and where they came from, as a sentence."""
        return observed_wording.freshness(self, has_gauges=self.gauges is not None)

    @property
    def weakness(self) -> str:
        return wording.weakness([self])

    @property
    def downpour_mm(self) -> float | None:
        return self.downpour.rain_mm if self.downpour else None

    @property
    def missing_days(self) -> int:
        """Of the recent days that are due."""
        return self.recent.observed_mm[: self.recent.due_days].count(None)

    @property
    def last_days(self) -> list[tuple[date, float | None]]:
        """The few days up to `totals_date`, with their rain."""
        dates = date_range(self.recent.first_date, self.totals_date)
        return list(zip(dates, self.recent.observed_mm, strict=False))[-LAST_DAYS:]

    def volume_of(self, rain_mm: float | None) -> float | None:
        """In millions of cubic metres, of this much rain over the whole area."""
        return None if rain_mm is None else rain_mm * self.area_km2 / 1000


@dataclass(frozen=True)
class RegionReport:
    """Means weighted by area."""

    name: str
    today_mm: float | None
    outlook_mm: float | None
    latest_mm: float | None
    season: Season
    dry_days: tuple[bool, ...]
    """By lead: every district of it is called dry."""


@dataclass(frozen=True)
class DayReport:
    issue: Issue
    office: str
    is_simulated: bool
    seen_date: date
    """The newest rain day that it may show, which for a hindcast depends on the delay."""
    latest_date: date | None
    """The newest rain day read over half the state, or failing that anywhere."""
    district_map: str
    areas: tuple[AreaReport, ...]
    """Every area that has a page."""
    regions: tuple[RegionReport, ...]
    """The subdivisions, then the state."""
    accuracy: Accuracy
    wettest_gauges: tuple[GaugeReading, ...]
    unconfirmed: tuple[DoubtedReading, ...]
    guidance: tuple[ModelHealth, ...]
    """Of each weather model that is switched on, or that the desk has lately had."""
    drought: str
    """One line if drought is the news."""
    atlas: Atlas = field(compare=False)

    def __contains__(self, area: object) -> bool:
        return self._find(area) is not None

    def area(self, area: Area) -> AreaReport:
        if place := self._find(area):
            return place
        raise KeyError(f"{area.title} has no forecast of {self.issue.issue_date}")

    def district(self, name: str) -> AreaReport:
        return self.area(self.atlas.resolve(name, district_map=self.district_map))

    def of_set(self, area_set: str) -> tuple[AreaReport, ...]:
        return tuple(each for each in self.areas if each.area.area_set == area_set)

    @property
    def districts(self) -> tuple[AreaReport, ...]:
        """Those of the state's map, by name."""
        return self.of_set(self.district_map)

    @property
    def other_sets(self) -> dict[str, tuple[AreaReport, ...]]:
        """The areas that are not on the state's map, by the title of their set."""
        sets = dict.fromkeys(each.area.area_set for each in self.areas)
        del sets[self.district_map]
        return {SET_TITLES.get(each, each.capitalize()): self.of_set(each) for each in sets}

    @property
    def sentences(self) -> list[str]:
        return wording.state_sentences(self.districts)

    @property
    def headline(self) -> str:
        return " ".join(self.sentences)

    @property
    def hindi_line(self) -> str:
        return hindi.state_text(self.districts)

    @property
    def is_hindcast(self) -> bool:
        return self.issue.kind == Kind.HINDCAST

    @property
    def in_training(self) -> bool:
        return any(each.today.in_training for each in self.districts)

    @property
    def at_risk(self) -> Sequence[AreaReport]:
        """The districts: the gravest first, and the next rain day before later ones."""
        at_risk = (each for each in self.districts if each.is_at_risk)
        return sorted(at_risk, key=lambda each: each.risk, reverse=True)

    @property
    def already_fallen(self) -> str:
        return observed_wording.fallen_in(self.districts)

    @property
    def context(self) -> str:
        """The record's line on the district that had most heavy rain, or nothing."""
        wettest = max(self.districts, key=lambda each: each.downpour_mm or 0)
        return wettest.context if wettest.downpour else ""

    def shown_rain(self, place: AreaReport) -> tuple[float | None, str]:
        """For a map or table of `latest_date`. Heavy rain of another day is shown, with a mark."""
        if place.downpour and place.downpour.rain_date != self.latest_date:
            return place.downpour.rain_mm, "‡"
        return place.latest_mm, ""

    def shown_caveats(self, places: Sequence[AreaReport]) -> list[str]:
        """Of the amounts that `shown_rain` gives."""
        readings = filter(None, (each.downpour or each.newest for each in places))
        shown = (r for r in readings if r.is_recent_downpour or r.rain_date == self.latest_date)
        return sorted({each.caveat for each in shown if each.caveat})

    def marked_dates(self, places: Sequence[AreaReport]) -> list[date]:
        """The other days whose heavy rain `shown_rain` gives for these areas."""
        dates = (each.downpour.rain_date for each in places if each.downpour)
        return [day for day in dict.fromkeys(dates) if day != self.latest_date]

    @property
    def wettest_gauges_sentence(self) -> str:
        return observed_wording.wettest_gauges(self.wettest_gauges)

    @property
    def weakness(self) -> str:
        return wording.weakness(self.districts)

    @property
    def newest_readings(self) -> Sequence[tuple[date, Source, int]]:
        """How many districts have their newest reading from each day and source, newest first."""
        readings = (each.newest for each in self.districts if each.newest)
        counts = Counter((each.rain_date, each.source) for each in readings)
        return sorted(((*key, number) for key, number in counts.items()), reverse=True)

    def credits_for(self, areas: Sequence[Area], *, in_full: bool = True) -> list[str]:
        """The attributions that a page must carry if it shows these areas."""
        models = [each.model for each in self.guidance if each.run_at]
        makers = credits_for(models, year=self.issue.issue_date.year)
        notices = [credits.IMD, *(each.full if in_full else f"{each.short}." for each in makers)]
        boundaries = credits.boundary_credit(areas)
        return list(filter(None, [*([] if self.is_simulated else notices), boundaries]))

    def _find(self, area: object) -> AreaReport | None:
        if not isinstance(area, Area):
            return None
        stored = self.atlas.get(area.area_set, area.name).original if area in self.atlas else area
        return next((each for each in self.areas if each.area.original == stored), None)

"""A day's report as a value: all that its pages, its CSV and its mail say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from forecaster.geography.districts import District
from forecaster.rain.classes import HEAVY_MM, intensity_of
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.sources import Source
from forecaster.report.summaries import wording
from forecaster.report.summaries.accuracy import Accuracy
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.gauges import Gauges
from forecaster.report.summaries.observed import Amounts, DrySpell, Reading, Total
from forecaster.report.summaries.season_so_far import Season

RECENT_DAYS = 30


@dataclass(frozen=True)
class Recent:
    """The RECENT_DAYS that end on the issue date."""

    first_date: date
    observed_mm: Amounts
    forecast_mm: Mapping[Kind, Amounts]
    """What the official model said the day before."""


@dataclass(frozen=True)
class DistrictReport:
    district: District
    sentence: str
    hindi_line: str
    today: Forecast
    """The next rain day, which began at 08:30 on the issue date."""
    outlook: Forecast
    newest: Reading | None
    latest_mm: float | None
    """Its rain on the report's `latest_date`."""
    totals: tuple[Total, ...]
    """Of the last few days, up to the season's `to_date`."""
    recent: Recent
    dry_spell: DrySpell | None
    season: Season
    gauges: Gauges | None
    accuracy: Accuracy

    @property
    def forecasts(self) -> tuple[Forecast, Forecast]:
        return self.today, self.outlook

    @property
    def freshness(self) -> str:
        """How old the readings are and where they came from, as a sentence."""
        return wording.freshness(self.newest, has_gauges=self.gauges is not None)

    @property
    def downpour_mm(self) -> float | None:
        """Heavy rain in its newest reading, or in yesterday's if that is this morning's."""
        if self.newest is None or self.newest.is_stale:
            return None
        heaviest_mm = max(
            self.newest.rain_mm, *(each or 0 for each in self.recent.observed_mm[-2:])
        )
        return heaviest_mm if intensity_of(heaviest_mm).from_mm >= HEAVY_MM else None

    @property
    def is_at_risk(self) -> bool:
        return self.today.is_at_risk or self.outlook.is_at_risk

    @property
    def is_stale(self) -> bool:
        return self.newest is None or self.newest.is_stale


@dataclass(frozen=True)
class RegionReport:
    """Means weighted by area."""

    name: str
    today_mm: float | None
    outlook_mm: float | None
    latest_mm: float | None
    season: Season


@dataclass(frozen=True)
class DayReport:
    issue: Issue
    office: str
    is_simulated: bool
    latest_date: date | None
    """The newest rain day read over half the state, or failing that anywhere."""
    districts: tuple[DistrictReport, ...]
    """In the order of `districts()`."""
    regions: tuple[RegionReport, ...]
    """The subdivisions, then the state."""
    accuracy: Accuracy

    @property
    def headline(self) -> str:
        return wording.state_sentence(
            today={each.district.name: each.today for each in self.districts},
            outlook={each.district.name: each.outlook for each in self.districts},
        )

    @property
    def is_hindcast(self) -> bool:
        return self.issue.kind == Kind.HINDCAST

    @property
    def in_training(self) -> bool:
        return any(each.today.in_training for each in self.districts)

    @property
    def at_risk(self) -> Sequence[DistrictReport]:
        """The gravest first, and the next rain day before the outlook."""
        return sorted(
            (each for each in self.districts if each.is_at_risk),
            key=lambda each: (each.today.is_at_risk, max(each.today.risk, each.outlook.risk)),
            reverse=True,
        )

    @property
    def already_fallen(self) -> str:
        """A sentence on the districts that have just had heavy rain, or nothing."""
        return wording.already_fallen(
            {each.district.name: each.downpour_mm for each in self.districts if each.downpour_mm}
        )

    @property
    def newest_readings(self) -> Sequence[tuple[date, Source, int]]:
        """How many districts have their newest reading from each day and source, newest first."""
        readings = (each.newest for each in self.districts if each.newest)
        counts = Counter((each.rain_date, each.source) for each in readings)
        return sorted(((*key, number) for key, number in counts.items()), reverse=True)

    def district(self, name: str) -> DistrictReport:
        return next(each for each in self.districts if each.district.name == name)

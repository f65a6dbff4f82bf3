"""The season report as a value, read out of the warehouse."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from forecaster.geography.areas import STATE, Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.land import joined
from forecaster.rain.days import DAY, LEAD_DAYS, MAX_DELAY_DAYS, USUAL_DELAY_DAYS
from forecaster.rain.figures import NO_SOURCE, Figures
from forecaster.rain.issues import Kind
from forecaster.rain.season_totals import SeasonTotals, season_totals_of
from forecaster.rain.sources import Source
from forecaster.report.season import drought
from forecaster.report.season.past_seasons import Ranking, past_seasons
from forecaster.report.summaries.departures import (
    Comparison,
    Doubt,
    Season,
    compare,
    reported_period,
    season_of,
)
from forecaster.report.summaries.observed import Series, arrange_readings
from forecaster.store.batches import LATEST
from forecaster.store.connection import Database
from forecaster.store.figures import read_figures
from forecaster.store.forecasts import read_forecasts

WHOLE_STATE = Area("state", STATE)
# A recent day has come in once it has this share of the readings of the fullest recent day.
ARRIVED_SHARE = 0.9

Forecasts = Mapping[Area, Mapping[date, float]]


@dataclass(frozen=True)
class AreaSeason:
    area: Area
    area_km2: float
    week: Comparison
    """The seven days to the report's newest reading."""
    month: Comparison
    """From the first of that reading's month."""
    season: Season
    weeks: tuple[drought.Week, ...]
    ranking: Ranking | None
    deficit_chance: float | None
    """Of ending the season deficient or worse."""
    last_monsoon: Comparison | None
    """Only in the other seasons."""

    @property
    def spi(self) -> float | None:
        return self.ranking.spi if self.ranking else None

    @property
    def dry_spell(self) -> tuple[drought.Week, ...]:
        return drought.longest_dry_spell(self.weeks)

    @property
    def dry_spell_weeks(self) -> int | None:
        return None if self.season.doubt == Doubt.TOO_FEW_READINGS else len(self.dry_spell)

    @property
    def trigger_reason(self) -> drought.TriggerReason:
        return drought.first_trigger(self.season, self.spi, self.weeks)

    @property
    def trigger(self) -> bool | None:
        return self.trigger_reason.verdict

    def volume_of(self, rain_mm: float | None) -> float | None:
        """In millions of cubic metres."""
        return None if rain_mm is None else rain_mm * self.area_km2 / 1000


@dataclass(frozen=True)
class SeasonReport:
    report_date: date
    to_date: date
    """The newest reading. In October it is later than the end of the season."""
    atlas: Atlas
    district_map: str
    state: AreaSeason
    areas: tuple[AreaSeason, ...]
    forecast_until: date | None
    """The last day whose forecast the chances use."""
    sources: tuple[Source, ...]
    has_history: bool
    """Some reading has come since this season last year, even if it was set aside."""

    @property
    def is_simulated(self) -> bool:
        return Source.SIMULATED in self.sources

    @property
    def districts(self) -> list[AreaSeason]:
        return self.of_set(self.district_map)

    def of_set(self, area_set: str) -> list[AreaSeason]:
        return [each for each in self.areas if each.area.area_set == area_set]


def read_season(
    db: Database,
    atlas: Atlas,
    district_map: str,
    report_date: date,
    *,
    forecasts: Forecasts,
    as_of: int = LATEST,
) -> SeasonReport:
    """From the readings up to the date. The atlas must hold the 33 districts and the map."""
    first_date = reported_period(report_date - MAX_DELAY_DAYS * DAY).a_year_earlier.first_date
    figures = read_figures(db, atlas, first_date, report_date, as_of=as_of)
    to_date = _newest_arrived_date(figures)
    period = reported_period(to_date)
    readings = arrange_readings(figures, atlas, max(period.last_date, report_date))
    series = [*map(readings.of_area, atlas), readings.of_region(atlas.districts)]
    places = atlas.with_areas({WHOLE_STATE: joined([atlas.land[each] for each in atlas.districts])})
    forecasts = {**forecasts, WHOLE_STATE: _state_forecast(atlas.districts, forecasts)}
    *areas, state = (
        _area_season(area, km2, days, record, to_date, forecasts.get(area.original, {}))
        for area, km2, days, record in zip(
            places, places.areas_km2.tolist(), series, season_totals_of(places), strict=True
        )
    )
    in_season = figures.dates >= np.datetime64(period.first_date)
    forecast_dates = [day for day in forecasts[WHOLE_STATE] if to_date < day <= period.last_date]
    return SeasonReport(
        report_date,
        to_date,
        atlas,
        district_map,
        state,
        tuple(areas),
        max(forecast_dates, default=None),
        tuple(source for source in Source if figures.is_from(source)[in_season].any()),
        has_history=bool((figures.rank != NO_SOURCE).any()),
    )


def newest_forecasts(db: Database, report_date: date) -> Forecasts:
    """For each area and coming day, the newest official forecast that was made by the date."""
    rows = read_forecasts(
        db, report_date - MAX_DELAY_DAYS * DAY, report_date + max(LEAD_DAYS) * DAY
    )
    rows = rows[rows["is_official"] & (rows["issue_date"] <= np.datetime64(report_date))]
    rows = rows.assign(
        is_issued=rows["kind"] == Kind.ISSUED, is_usual=rows["delay_days"] == USUAL_DELAY_DAYS
    ).sort_values(["issue_date", "is_issued", "is_usual"])
    newest: dict[Area, dict[date, float]] = defaultdict(dict)
    for area_set, name, target_date, rain_mm in zip(
        rows["area_set"], rows["area"], rows["target_date"], rows["forecast_mm"], strict=True
    ):
        newest[Area(area_set, name)][target_date.date()] = rain_mm
    return newest


def _newest_arrived_date(figures: Figures) -> date:
    """A reading that is merely late is no gap."""
    counts = np.isfinite(figures.rain_mm[::-1][: MAX_DELAY_DAYS + 1]).sum(axis=1)
    return figures.last_date - int(np.argmax(counts >= ARRIVED_SHARE * counts.max())) * DAY


def _area_season(
    area: Area,
    area_km2: float,
    series: Series,
    record: SeasonTotals,
    to_date: date,
    forecast_mm: Mapping[date, float],
) -> AreaSeason:
    season = season_of(series, reported_period(to_date), to_date)
    past = past_seasons(series, season, record)
    return AreaSeason(
        area,
        area_km2,
        compare(series.between(to_date - (drought.WEEK_DAYS - 1) * DAY, to_date)),
        compare(series.between(to_date.replace(day=1), to_date)),
        season,
        drought.weeks_of(series, season),
        past.ranking() if past else None,
        past.deficit_chance(forecast_mm) if past else None,
        None if season.period.is_monsoon else _last_monsoon(series, to_date),
    )


def _state_forecast(districts: Atlas, forecasts: Forecasts) -> dict[date, float]:
    by_district: Sequence[Mapping[date, float]] = [forecasts.get(each, {}) for each in districts]
    return {
        day: float(np.average([each[day] for each in by_district], weights=districts.areas_km2))
        for day in by_district[0]
        if all(day in each for each in by_district)
    }


def _last_monsoon(series: Series, to_date: date) -> Comparison:
    period = reported_period(date(to_date.year - (to_date.month < 6), 6, 1))
    return compare(series.between(period.first_date, period.last_date))

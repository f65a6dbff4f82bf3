"""Reading a day's report out of the warehouse as it stood when the forecast was made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import DISTRICTS_33
from forecaster.geography.districts import STATE, districts
from forecaster.geography.grids import Rain
from forecaster.geography.shares import region_mean
from forecaster.rain.days import DAY, LEAD_DAYS, MAX_DELAY_DAYS, USUAL_DELAY_DAYS
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.sources import Source
from forecaster.report.summaries import hindi, wording
from forecaster.report.summaries.accuracy import SCORED_DAYS, accuracy_of
from forecaster.report.summaries.day import (
    RECENT_DAYS,
    DayReport,
    DistrictReport,
    Recent,
    RegionReport,
)
from forecaster.report.summaries.forecasts import OFFICIAL, Forecast, Past, forecasts_of, past_of
from forecaster.report.summaries.gauges import EXPECTED_FOR_DAYS, Gauges, gauges_by_district
from forecaster.report.summaries.observed import (
    Readings,
    Series,
    amounts,
    arrange_readings,
    dry_spell,
    newest_reading,
    total,
)
from forecaster.report.summaries.season_so_far import Season, period_of, season_of
from forecaster.store.areas import read_atlas
from forecaster.store.connection import Database
from forecaster.store.figures import read_figures
from forecaster.store.forecasts import read_forecasts
from forecaster.store.gauges import read_gauge_days

TOTAL_DAYS = (3, 7, 30)


@dataclass(frozen=True)
class _Records:
    issue: Issue
    to_date: date
    """The newest rain day that the state has, or ought to have if its readings are stale."""
    readings: Readings
    scored_mm: Rain
    """The readings of the SCORED_DAYS."""
    forecasts: Mapping[str, Sequence[Forecast]]
    pasts: Sequence[Past]
    gauges: Mapping[str, Gauges]
    is_simulated: bool


def assemble_report(db: Database, issue: Issue, *, office: str) -> DayReport:
    records = _read_records(db, issue)
    regions = _regions()
    newest_dates = [records.readings.of_district(i).newest_date for i in range(len(districts()))]
    newest_date = max(filter(None, newest_dates), default=None)
    latest_date = records.readings.of_region(regions[STATE]).newest_date
    if not latest_date or (newest_date and newest_date - latest_date > MAX_DELAY_DAYS * DAY):
        latest_date = newest_date
    return DayReport(
        issue,
        office,
        records.is_simulated,
        latest_date,
        tuple(_district(records, index, latest_date) for index in range(len(districts()))),
        tuple(_region(records, *each, latest_date) for each in regions.items()),
        accuracy_of(records.pasts, records.scored_mm, slice(None), issue.issue_date),
    )


def _read_records(db: Database, issue: Issue) -> _Records:
    issue_date, as_of = issue.issue_date, issue.batch_id
    delay_days = issue.delay_days if issue.delay_days <= MAX_DELAY_DAYS else USUAL_DELAY_DAYS
    to_date = issue_date - delay_days * DAY
    period = period_of(to_date)
    first_date = period.a_year_earlier.first_date
    atlas = read_atlas(db, as_of=as_of).districts
    # A hindcast shows no reading that its forecast was not allowed to see.
    seen_date = issue_date - min(issue.delay_days, MAX_DELAY_DAYS) * DAY
    figures = read_figures(db, atlas, first_date, seen_date, as_of=as_of)
    readings = arrange_readings(figures, atlas, max(period.last_date, issue_date))

    scored_from = issue_date - (SCORED_DAYS - 1) * DAY
    scored_mm = readings.rain_mm[(scored_from - first_date).days :][:SCORED_DAYS]
    rows = read_forecasts(db, scored_from, issue_date + max(LEAD_DAYS) * DAY, as_of=as_of)
    rows = rows[(rows["area_set"] == DISTRICTS_33) & (rows["lead_days"] <= 2)]
    gauges_until = seen_date if issue.kind == Kind.HINDCAST else issue_date
    gauge_days = read_gauge_days(
        db, issue_date - EXPECTED_FOR_DAYS * DAY, gauges_until, as_of=as_of
    )
    return _Records(
        issue,
        to_date,
        readings,
        scored_mm,
        forecasts_of(issue, rows),
        past_of(issue, rows, scored_from, like=scored_mm),
        gauges_by_district(gauge_days, issue_date),
        is_simulated=bool(figures.is_from(Source.SIMULATED).any()),
    )


def _district(records: _Records, index: int, latest_date: date | None) -> DistrictReport:
    district, issue = districts()[index], records.issue
    today, outlook = records.forecasts[district.name]
    series = records.readings.of_district(index)
    season = _season(records, series)
    return DistrictReport(
        district,
        wording.district_sentence(district.name, today, outlook),
        hindi.line_to_forward(
            district.hindi_name,
            today,
            outlook,
            is_simulated=records.is_simulated,
            is_hindcast=issue.kind == Kind.HINDCAST,
        ),
        today,
        outlook,
        newest_reading(records.readings, index, issue.issue_date),
        series.on(latest_date) if latest_date else None,
        tuple(
            total(series.between(season.to_date - (days - 1) * DAY, season.to_date))
            for days in TOTAL_DAYS
        ),
        _recent(records, index),
        dry_spell(series),
        season,
        records.gauges.get(district.name),
        accuracy_of(records.pasts, records.scored_mm, slice(index, index + 1), issue.issue_date),
    )


def _recent(records: _Records, index: int) -> Recent:
    return Recent(
        records.issue.issue_date - (RECENT_DAYS - 1) * DAY,
        amounts(records.scored_mm[-RECENT_DAYS:, index]),
        {
            past.kind: amounts(past.forecast_mm[OFFICIAL][-RECENT_DAYS:, index])
            for past in records.pasts
        },
    )


def _season(records: _Records, series: Series) -> Season:
    """A reading that is merely late is no gap, so a fresh series ends at its own newest one."""
    period, to_date, newest_date = period_of(records.to_date), records.to_date, series.newest_date
    fresh_from = max(records.issue.issue_date - MAX_DELAY_DAYS * DAY, period.first_date)
    if newest_date and newest_date >= fresh_from:
        to_date = min(to_date, newest_date)
    return season_of(series, period, to_date)


def _regions() -> dict[str, NDArray[np.bool_]]:
    subdivisions = np.array([each.subdivision for each in districts()])
    parts = {f"{name} {STATE}": subdivisions == name for name in sorted(set(subdivisions))}
    return parts | {STATE: np.ones(len(subdivisions), bool)}


def _region(
    records: _Records, name: str, members: NDArray[np.bool_], latest_date: date | None
) -> RegionReport:
    series = records.readings.of_region(members)
    forecast_mm = [[day.forecast_mm for day in records.forecasts[d.name]] for d in districts()]
    today_mm, outlook_mm = amounts(region_mean(np.array(forecast_mm, np.float32).T, members))
    latest_mm = series.on(latest_date) if latest_date else None
    return RegionReport(name, today_mm, outlook_mm, latest_mm, _season(records, series))

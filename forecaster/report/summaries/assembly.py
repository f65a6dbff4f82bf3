"""Putting a day's report together from what was known when the forecast was made."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from forecaster.config import Sources
from forecaster.geography.areas import DISTRICTS_33, STATE, Area, AreaKind
from forecaster.geography.atlas import Atlas
from forecaster.rain.days import DAY, MAX_DELAY_DAYS
from forecaster.rain.issues import Issue, Kind
from forecaster.report.season.news import drought_line
from forecaster.report.summaries.boundaries import boundary_note
from forecaster.report.summaries.context import context_lines
from forecaster.report.summaries.day import RECENT_DAYS, AreaReport, DayReport, Recent, RegionReport
from forecaster.report.summaries.gauges import Gauges, gauges_by_area, wettest_gauges
from forecaster.report.summaries.known import Known, read_known
from forecaster.report.summaries.observed import Reading, Series, amounts, dry_spell, total
from forecaster.report.summaries.past_forecasts import OFFICIAL
from forecaster.report.summaries.season_so_far import Season, reported_period, season_of
from forecaster.store.connection import Database

TOTAL_DAYS = (3, 7, 30)


def assemble_report(
    db: Database,
    issue: Issue,
    *,
    office: str,
    district_map: str = DISTRICTS_33,
    sources: Sources | None = None,
) -> DayReport:
    known = read_known(db, issue, district_map, sources or Sources())
    latest_date = _latest_date(known)
    gauges = gauges_by_area(known.gauge_days, known.atlas, known.due_date)
    places = [_area(known, area, latest_date, gauges.get(area)) for area in known.shown]
    wettest = {each.area: day for each in places if (day := each.downpour or each.newest)}
    context = context_lines(db, known.readings, wettest, as_of=issue.batch_id)
    places = [replace(each, context=context.get(each.area, "")) for each in places]
    return DayReport(
        issue,
        office,
        known.is_simulated,
        latest_date,
        known.district_map,
        tuple(_with_districts(each, places) for each in places),
        tuple(_region(known, *each, latest_date) for each in _regions(known.atlas).items()),
        known.scorer.accuracy_of(known.shown.of_set(known.district_map).areas),
        wettest_gauges(known.gauge_days, known.due_date),
        known.unconfirmed,
        known.guidance,
        drought_line(db, issue, known.district_map),
        known.atlas,
    )


def _latest_date(known: Known) -> date | None:
    districts = known.atlas.districts
    newest_dates = [known.readings.of_area(area).newest_date for area in districts]
    newest_date = max(filter(None, newest_dates), default=None)
    latest_date = known.readings.of_region(districts).newest_date
    if not latest_date or (newest_date and newest_date - latest_date > MAX_DELAY_DAYS * DAY):
        return newest_date
    return latest_date


def _area(known: Known, area: Area, latest_date: date | None, gauges: Gauges | None) -> AreaReport:
    issue, series = known.issue, known.readings.of_area(area)
    newest = known.readings.reading(area, series.newest_date, issue.issue_date)
    to_date = _to_date(known, series)
    covered = (area.former_districts or (area.name,)) if area.kind == AreaKind.DISTRICT else ()
    return AreaReport(
        area=area,
        days=tuple(known.forecasts[area.original]),
        newest=newest,
        downpour=_downpour(known, area, newest),
        is_simulated=known.is_simulated,
        is_hindcast=issue.kind == Kind.HINDCAST,
        area_km2=known.atlas.land[area].area_km2,
        boundary_note=boundary_note(area, known.atlas),
        context="",
        unconfirmed=tuple(each for each in known.unconfirmed if each.district in covered),
        latest_mm=series.on(latest_date) if latest_date else None,
        totals=tuple(
            total(series.between(to_date - (days - 1) * DAY, to_date)) for days in TOTAL_DAYS
        ),
        totals_date=to_date,
        recent=_recent(known, area),
        dry_spell=dry_spell(series),
        season=_season(known, series),
        gauges=gauges,
        accuracy=known.scorer.accuracy_of([area]),
    )


def _downpour(known: Known, area: Area, newest: Reading | None) -> Reading | None:
    issue_date = known.issue.issue_date
    yesterday = known.readings.reading(area, issue_date - DAY, issue_date)
    heavy = [each for each in (newest, yesterday) if each and each.is_recent_downpour]
    return max(heavy, key=lambda each: each.rain_mm, default=None)


def _with_districts(place: AreaReport, places: Sequence[AreaReport]) -> AreaReport:
    if place.area.kind != AreaKind.DIVISION:
        return place
    districts = [
        each
        for each in places
        if each.area.kind == AreaKind.DISTRICT and each.area.division == place.area.name
    ]
    doubted = dict.fromkeys(reading for each in districts for reading in each.unconfirmed)
    return replace(place, districts=tuple(districts), unconfirmed=tuple(doubted))


def _recent(known: Known, area: Area) -> Recent:
    scorer = known.scorer
    at = slice(-RECENT_DAYS, None), scorer.areas.positions([area])[0]
    return Recent(
        known.issue.issue_date - (RECENT_DAYS - 1) * DAY,
        amounts(scorer.observed_mm[at]),
        {past.kind: amounts(past.forecast_mm[OFFICIAL][at]) for past in scorer.pasts},
        known.due_date,
    )


def _to_date(known: Known, series: Series) -> date:
    """A reading that is merely late is no gap, so a fresh series ends at its own newest one."""
    first_date, newest_date = reported_period(known.to_date).first_date, series.newest_date
    fresh_from = max(known.issue.issue_date - MAX_DELAY_DAYS * DAY, first_date)
    if newest_date and newest_date >= fresh_from:
        return min(known.to_date, newest_date)
    return known.to_date


def _season(known: Known, series: Series) -> Season:
    return season_of(series, reported_period(known.to_date), _to_date(known, series))


def _regions(atlas: Atlas) -> dict[str, Atlas]:
    """IMD's subdivisions are made of the 33, whichever map is shown."""
    districts = atlas.districts
    return {
        f"{name} {STATE}": districts.select(each for each in districts if each.subdivision == name)
        for name in sorted({each.subdivision for each in districts})
    } | {STATE: districts}


def _region(known: Known, name: str, members: Atlas, latest_date: date | None) -> RegionReport:
    series = known.readings.of_region(members)
    by_lead = list(zip(*(known.forecasts[area] for area in members), strict=True))
    forecast_mm = np.array([[each.forecast_mm for each in day] for day in by_lead], np.float32)
    today_mm, outlook_mm, *_ = amounts(members.overall_mean(forecast_mm))
    return RegionReport(
        name,
        today_mm,
        outlook_mm,
        series.on(latest_date) if latest_date else None,
        _season(known, series),
        tuple(all(each.is_dry for each in day) for day in by_lead),
    )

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
from forecaster.rain.verdicts import DoubtedReading
from forecaster.report.season.daily_line import drought_line
from forecaster.report.summaries.boundaries import boundary_note
from forecaster.report.summaries.day import RECENT_DAYS, AreaReport, DayReport, Recent, RegionReport
from forecaster.report.summaries.departures import Season, reported_period, season_of
from forecaster.report.summaries.gauges import Gauges, gauges_by_area, wettest_gauges
from forecaster.report.summaries.inputs import ReportInputs, read_report_inputs
from forecaster.report.summaries.observed import Reading, Series, amounts, dry_spell, total
from forecaster.report.summaries.past_forecasts import OFFICIAL
from forecaster.report.summaries.wettest_since import context_lines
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
    inputs = read_report_inputs(db, issue, district_map, sources or Sources())
    latest_date = _latest_date(inputs)
    gauges = gauges_by_area(inputs.gauge_days, inputs.atlas, inputs.due_date)
    places = [_area(inputs, area, latest_date, gauges.get(area)) for area in inputs.shown]
    wettest = {each.area: day for each in places if (day := each.downpour or each.newest)}
    context = context_lines(db, inputs.readings, wettest, as_of=issue.batch_id)
    places = [replace(each, context=context.get(each.area, "")) for each in places]
    return DayReport(
        issue,
        office,
        inputs.is_simulated,
        inputs.seen_date,
        latest_date,
        inputs.district_map,
        tuple(_with_districts(each, places) for each in places),
        tuple(_region(inputs, *each, latest_date) for each in _regions(inputs.atlas).items()),
        inputs.scorer.accuracy_of(inputs.shown.of_set(inputs.district_map).areas),
        wettest_gauges(inputs.gauge_days, inputs.due_date),
        inputs.unconfirmed,
        inputs.guidance,
        drought_line(db, issue, inputs.district_map),
        inputs.atlas,
    )


def _latest_date(inputs: ReportInputs) -> date | None:
    districts = inputs.atlas.districts
    newest_dates = [inputs.readings.of_area(area).newest_date for area in districts]
    newest_date = max(filter(None, newest_dates), default=None)
    latest_date = inputs.readings.of_region(districts).newest_date
    if not latest_date or (newest_date and newest_date - latest_date > MAX_DELAY_DAYS * DAY):
        return newest_date
    return latest_date


def _area(
    inputs: ReportInputs, area: Area, latest_date: date | None, gauges: Gauges | None
) -> AreaReport:
    issue, series = inputs.issue, inputs.readings.of_area(area)
    newest = inputs.readings.reading(area, series.newest_date, issue.issue_date)
    to_date = _to_date(inputs, series)
    return AreaReport(
        area=area,
        days=tuple(inputs.forecasts[area.original]),
        newest=newest,
        downpour=_downpour(inputs, area, newest),
        is_simulated=inputs.is_simulated,
        is_hindcast=issue.kind == Kind.HINDCAST,
        area_km2=inputs.atlas.land[area].area_km2,
        boundary_note=boundary_note(area, inputs.atlas),
        context="",
        unconfirmed=tuple(each for each in inputs.unconfirmed if _may_lie_in(each, area)),
        latest_mm=series.on(latest_date) if latest_date else None,
        totals=tuple(
            total(series.between(to_date - (days - 1) * DAY, to_date)) for days in TOTAL_DAYS
        ),
        totals_date=to_date,
        recent=_recent(inputs, area),
        dry_spell=dry_spell(series),
        season=_season(inputs, series),
        gauges=gauges,
        accuracy=inputs.scorer.accuracy_of([area]),
    )


def _may_lie_in(reading: DoubtedReading, area: Area) -> bool:
    if area.kind != AreaKind.DISTRICT:
        return False
    if reading.filed_under and area.former_districts:
        return reading.filed_under == area.name
    return reading.district in (area.name, *area.former_districts)


def _downpour(inputs: ReportInputs, area: Area, newest: Reading | None) -> Reading | None:
    issue_date = inputs.issue.issue_date
    yesterday = inputs.readings.reading(area, issue_date - DAY, issue_date)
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


def _recent(inputs: ReportInputs, area: Area) -> Recent:
    scorer = inputs.scorer
    at = slice(-RECENT_DAYS, None), scorer.areas.positions([area])[0]
    return Recent(
        inputs.issue.issue_date - (RECENT_DAYS - 1) * DAY,
        amounts(scorer.observed_mm[at]),
        {past.kind: amounts(past.forecast_mm[OFFICIAL][at]) for past in scorer.past_forecasts},
        inputs.due_date,
    )


def _to_date(inputs: ReportInputs, series: Series) -> date:
    """A reading that is merely late is no gap, so a fresh series ends at its own newest one."""
    first_date, newest_date = reported_period(inputs.to_date).first_date, series.newest_date
    fresh_from = max(inputs.issue.issue_date - MAX_DELAY_DAYS * DAY, first_date)
    if newest_date and newest_date >= fresh_from:
        return min(inputs.to_date, newest_date)
    return inputs.to_date


def _season(inputs: ReportInputs, series: Series) -> Season:
    return season_of(series, reported_period(inputs.to_date), _to_date(inputs, series))


def _regions(atlas: Atlas) -> dict[str, Atlas]:
    """IMD's subdivisions are made of the 33, whichever map is shown."""
    districts = atlas.districts
    return {
        f"{name} {STATE}": districts.select(each for each in districts if each.subdivision == name)
        for name in sorted({each.subdivision for each in districts})
    } | {STATE: districts}


def _region(
    inputs: ReportInputs, name: str, members: Atlas, latest_date: date | None
) -> RegionReport:
    series = inputs.readings.of_region(members)
    by_lead = list(zip(*(inputs.forecasts[area] for area in members), strict=True))
    forecast_mm = np.array([[each.forecast_mm for each in day] for day in by_lead], np.float32)
    today_mm, outlook_mm, *_ = amounts(members.overall_mean(forecast_mm))
    return RegionReport(
        name,
        today_mm,
        outlook_mm,
        series.on(latest_date) if latest_date else None,
        _season(inputs, series),
        tuple(all(each.is_dry for each in day) for day in by_lead),
    )

"""What the warehouse held when a forecast was made, less what a hindcast could not have seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from forecaster.config import Sources
from forecaster.geography.areas import DISTRICTS_33, Area
from forecaster.geography.atlas import Atlas
from forecaster.intake.guidance.health import ModelHealth, guidance_health
from forecaster.model.known_readings import morning_of
from forecaster.rain.arrival import last_run_start
from forecaster.rain.classes import MODERATE_MM
from forecaster.rain.days import DAY, LEAD_DAYS, MAX_DELAY_DAYS, USUAL_DELAY_DAYS
from forecaster.rain.figures import Figures
from forecaster.rain.history import History, places_of
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.sources import OFFICE_SOURCES, Source
from forecaster.rain.verdicts import DoubtedReading
from forecaster.report.summaries.accuracy import SCORED_DAYS, Scorer
from forecaster.report.summaries.departures import reported_period
from forecaster.report.summaries.forecasts import Forecast, forecasts_of
from forecaster.report.summaries.gauges import EXPECTED_FOR_DAYS
from forecaster.report.summaries.observed import Readings, arrange_readings
from forecaster.report.summaries.past_forecasts import past_forecasts
from forecaster.store.areas import read_atlas
from forecaster.store.connection import Database
from forecaster.store.doubts import unconfirmed_readings
from forecaster.store.figures import read_figures
from forecaster.store.forecasts import read_forecasts
from forecaster.store.gauges import read_gauge_days
from forecaster.store.report_queries import read_scored_forecasts


@dataclass(frozen=True)
class ReportInputs:
    issue: Issue
    atlas: Atlas
    district_map: str
    shown: Atlas
    """The areas that get a page."""
    seen_date: date
    """The newest rain day that may be shown."""
    to_date: date
    """The newest rain day that the state has, or ought to have if its readings are stale."""
    due_date: date
    """The newest rain day that every area ought to have."""
    readings: Readings
    forecasts: Mapping[Area, Sequence[Forecast]]
    """By `Area.original`."""
    scorer: Scorer
    gauge_days: pd.DataFrame
    unconfirmed: tuple[DoubtedReading, ...]
    guidance: tuple[ModelHealth, ...]
    is_simulated: bool


def read_report_inputs(
    db: Database, issue: Issue, district_map: str, sources: Sources
) -> ReportInputs:
    issue_date, as_of = issue.issue_date, issue.batch_id
    atlas = read_atlas(db, as_of=as_of)
    district_map, shown, forecasts = _read_forecasts(db, issue, atlas, district_map)
    delay_days = issue.delay_days if issue.delay_days <= MAX_DELAY_DAYS else USUAL_DELAY_DAYS
    to_date = issue_date - delay_days * DAY
    is_hindcast = issue.kind == Kind.HINDCAST
    withheld_days = min(issue.usual_delay_days, issue.delay_days) if is_hindcast else 0
    seen_date = issue_date - withheld_days * DAY
    period = reported_period(to_date)
    figures = read_figures(db, atlas, period.a_year_earlier.first_date, seen_date, as_of=as_of)
    if is_hindcast and not withheld_days:
        _withhold_the_mornings_grid(figures, atlas)
    readings = arrange_readings(figures, atlas, max(period.last_date, issue_date))
    doubted = unconfirmed_readings(db, issue_date - MAX_DELAY_DAYS * DAY, seen_date, as_of=as_of)
    return ReportInputs(
        issue,
        atlas,
        district_map,
        shown,
        seen_date,
        to_date,
        issue_date - max(withheld_days, USUAL_DELAY_DAYS) * DAY,
        readings,
        forecasts,
        _read_scorer(db, issue, shown, readings),
        read_gauge_days(db, issue_date - EXPECTED_FOR_DAYS * DAY, seen_date, as_of=as_of),
        tuple(
            sorted((each for each in doubted if each.rain_mm >= MODERATE_MM), key=_wettest_first)
        ),
        _read_guidance(db, issue, sources),
        is_simulated=bool(figures.is_from(Source.SIMULATED).any()),
    )


def _read_forecasts(
    db: Database, issue: Issue, atlas: Atlas, district_map: str
) -> tuple[str, Atlas, Mapping[Area, Sequence[Forecast]]]:
    """Returns the map that they cover, the areas that get a page, and the forecasts."""
    issue_date, as_of = issue.issue_date, issue.batch_id
    rows = read_forecasts(db, issue_date + DAY, issue_date + max(LEAD_DAYS) * DAY, as_of=as_of)
    forecasts = forecasts_of(issue, rows)
    # Version 0.1.0 forecast only the 33.
    if any(area.original not in forecasts for area in atlas.of_set(district_map)):
        district_map = DISTRICTS_33
    shown = atlas.select(area for area in atlas.on_map(district_map) if area.original in forecasts)
    return district_map, shown, forecasts


def _withhold_the_mornings_grid(figures: Figures, atlas: Atlas) -> None:
    """Reduce the last day's figures to what the models were given of that day."""
    is_local = figures.is_from(*OFFICE_SOURCES)[-1:]
    places = places_of(atlas.select(area.original for area in atlas))
    rain_mm = figures.rain_mm[-1:].astype(np.float32)
    history = History(
        atlas, places, figures.last_date, rain_mm, ~is_local, is_local, rain_mm[:, :0]
    )
    (morning_mm,) = morning_of(history).place_mm
    is_changed = morning_mm != rain_mm[0]
    figures.rank[-1, is_changed] = Source.DISTRICT_FIGURES.rank
    figures.rain_mm[-1, is_changed] = morning_mm[is_changed]


def _read_scorer(db: Database, issue: Issue, shown: Atlas, readings: Readings) -> Scorer:
    last_date = issue.issue_date - issue.usual_delay_days * DAY
    first_date = last_date - (SCORED_DAYS - 1) * DAY
    days = slice(
        *((each - readings.first_date).days for each in (first_date, issue.issue_date + DAY))
    )
    observed_mm = readings.rain_mm[days, readings.atlas.positions(shown)]
    rows = read_scored_forecasts(
        db,
        shown,
        first_date,
        issue.issue_date,
        delay_days=issue.usual_delay_days,
        as_of=issue.batch_id,
    )
    return Scorer(shown, last_date, observed_mm, past_forecasts(rows, observed_mm.shape))


def _read_guidance(db: Database, issue: Issue, sources: Sources) -> tuple[ModelHealth, ...]:
    """A hindcast lists only the models that it had, whichever sources are switched on today."""
    is_hindcast = issue.kind == Kind.HINDCAST
    until = last_run_start(issue.issue_date) if is_hindcast else issue.made_at
    health = guidance_health(db, sources, today=issue.issue_date, as_of=issue.batch_id, until=until)
    return tuple(each for each in health if each.run_at or not is_hindcast)


def _wettest_first(reading: DoubtedReading) -> float:
    return -reading.rain_mm

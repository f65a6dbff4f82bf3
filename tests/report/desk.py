"""A warehouse with readings and forecasts of our choosing, so that each report's truth is known."""

import csv
import io
from datetime import date, datetime, time

import numpy as np
import pandas as pd

from forecaster.intake.importing import import_files
from forecaster.intake.input_files import InputFile
from forecaster.model.headlines import class_numbers, headline_classes
from forecaster.rain.classes import EVENT_MM, INTENSITIES, intensity_of
from forecaster.rain.days import DAY, IST, LEAD_DAYS
from forecaster.rain.figures import Figures
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.normals import daily_normals
from forecaster.rain.sources import Source
from forecaster.store.batches import add_batch
from forecaster.store.figures import put_figures
from forecaster.store.forecasts import add_issued, put_hindcasts
from forecaster.store.issues import add_issue
from tests.weather import ATLAS, DISTRICTS, NOW

ISSUE_DATE = date(2026, 7, 23)
OFFICIAL_MODEL = "dwrpm-regional"
EVERY_AREA = ATLAS.distinct
RIVAL_MM = {"dwrpm": 4.0, "climatology": 6.0, "persistence": 9.0, "zero": 0.0}


def store_districts(db, last_date, rain_mm, *, source=Source.PROVISIONAL_GRID):
    """Settled figures up to a date: (days,) for every district alike, or (days, districts).

    They bypass the checks of quality, which would doubt rain as regular as this.
    """
    figures = Figures.none(DISTRICTS, last_date - (len(rain_mm) - 1) * DAY, last_date)
    figures.rain_mm[:] = np.reshape(rain_mm, (len(rain_mm), -1))
    figures.rank[:] = source.rank
    figures.normal_mm[:] = daily_normals(DISTRICTS, figures.dates).round(2)
    put_figures(db, add_batch(db, "file", "rain.grd", now=NOW), figures)


def store_issue(
    db,
    issue_date=ISSUE_DATE,
    *,
    says=lambda district, target_date: 20.0,
    kind=Kind.ISSUED,
    revision=1,
    delay_days=1,
    hindcast_days=0,
    official_model=OFFICIAL_MODEL,
    notices=(),
    usual_delay_days=1,
    areas=DISTRICTS,
    rivals=RIVAL_MM,
    **columns,
):
    """Store a day's forecast, and hindcasts for the days before it."""
    made_at = datetime.combine(issue_date, time(9, 30), IST)
    batch_id = add_batch(db, "forecasts", "test", now=made_at)
    issue = Issue(
        *(issue_date, kind, revision, batch_id, made_at, official_model, "v1"),
        *(delay_days, usual_delay_days, notices),
    )
    add_issue(db, issue)
    options = {"batch_id": batch_id, "official_model": official_model}
    today = _rows([issue_date], areas, says, rivals, delay_days).assign(**columns)
    if kind == Kind.ISSUED:
        add_issued(db, today, issue)
    else:
        put_hindcasts(db, today, delay_days=delay_days, **options)
    if earlier := [issue_date - days * DAY for days in range(1, hindcast_days + 1)]:
        rows = _rows(earlier, areas, says, rivals, usual_delay_days).assign(**columns)
        put_hindcasts(db, rows, delay_days=usual_delay_days, **options)
    return issue


def _rows(issue_dates, areas, says, rivals, delay_days):
    """The official model's distribution is exponential; its rivals give only an amount."""
    cases = pd.DataFrame(
        {
            "area_set": area.area_set,
            "area": area.name,
            "place": area.title,
            "issue_date": issue_date,
            "target_date": issue_date + lead * DAY,
            "lead_days": lead,
            "forecast_mm": says(area.name, issue_date + lead * DAY),
            "newest_reading_date": issue_date - delay_days * DAY,
        }
        for issue_date in issue_dates
        for lead in LEAD_DAYS
        for area in areas
    ).assign(model_version="v1", is_climatological=False, in_training=False)
    mean_mm = cases["forecast_mm"].to_numpy(float)
    spread = {"median_mm": 0.69 * mean_mm, "low_mm": 0.1 * mean_mm, "high_mm": 2.3 * mean_mm}
    spread |= {name: np.exp(-mm / np.maximum(mean_mm, 0.01)) for name, mm in EVENT_MM.items()}
    labels = np.array([each.label for each in INTENSITIES])
    leads, is_usual = cases["lead_days"].to_numpy(), np.zeros(len(cases), bool)
    official = cases.assign(
        model=OFFICIAL_MODEL,
        **spread,
        p_local_heavy=np.sqrt(spread["p_heavy"]).round(3),
        p_wet_three_days=np.where(leads == 1, spread["p_moderate"], np.nan),
        intensity=labels[class_numbers(spread["median_mm"])],
        headline_class=labels[headline_classes(spread, spread["median_mm"], leads, is_usual)],
    )
    others = [
        cases.assign(model=model, forecast_mm=mm, intensity=name, headline_class=name)
        for model, mm in rivals.items()
        for name in [intensity_of(mm).label]
    ]
    return pd.concat([official, *others], ignore_index=True)


def store_gauges(db, rows):
    """Import (gauge, district, date, mm) as an office's file."""
    text = io.StringIO()
    csv.writer(text).writerows([("Station", "District", "Date", "Rainfall (mm)"), *rows])
    file = InputFile("gauges.csv", "gauges.csv", text.tell(), text.getvalue().encode)
    assert not import_files(db, [file], now=NOW).refusals

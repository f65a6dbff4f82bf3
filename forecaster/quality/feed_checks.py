"""The two live feeds, checked against each other."""

from datetime import date, datetime

import numpy as np

from forecaster.geography.atlas import Atlas
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.readings import Finding
from forecaster.rain.sources import SOURCE_NAMES, Source
from forecaster.store.batches import add_batch, add_findings, withdraw_batch
from forecaster.store.cells import field_table, window_table
from forecaster.store.connection import Database
from forecaster.store.downloads import checks_since, zero_days_of_feeds
from forecaster.store.figures import add_area_readings, long_form

FALSE_ZEROS = "false zeros"
# The two feeds share most of their gauges, so they never truly disagree this widely.
MIN_WET_DISTRICTS = 4
FEEDS = [Source.DISTRICT_TABLE, Source.PROVISIONAL_GRID]


def set_aside_false_zeros(db: Database, atlas: Atlas, first_date: date, *, now: datetime) -> None:
    """Make missing each day on which one feed is zero everywhere while the other shows rain.

    A verdict is taken back once either feed has been corrected or withdrawn.
    """
    due = {
        (source, rain_date): read_in
        for source, rain_date, read_in, wet in zero_days_of_feeds(db, FEEDS, first_date, RAINY_MM)
        if wet >= MIN_WET_DISTRICTS
    }
    for source, rain_date, batch_id in checks_since(db, first_date):
        if due.get((source, rain_date), batch_id) < batch_id:
            del due[source, rain_date]
        else:
            withdraw_batch(db, batch_id, now=now)
    for source, rain_date in due:
        _make_missing(db, atlas.districts, Source(source), rain_date, now)


def _make_missing(
    db: Database, districts: Atlas, source: Source, rain_date: date, now: datetime
) -> None:
    batch_id = add_batch(
        db, "check", source, now=now, source=source, first_date=rain_date, last_date=rain_date
    )
    dates, blank_mm = np.array([rain_date], "datetime64[D]"), np.full((1, len(districts)), np.nan)
    missing = long_form(districts.areas, dates, np.isnan(blank_mm), rain_mm=blank_mm)
    add_area_readings(db, batch_id, source, missing)
    if source == Source.PROVISIONAL_GRID:
        for table in (field_table(), window_table()):
            table.add(db, batch_id, source, dates, np.full((1, table.cells), np.nan, np.float32))
    detail = (
        f"{SOURCE_NAMES[source]} was zero everywhere on {rain_date} while the other feed showed "
        "rain, so its zeros are set aside."
    )
    add_findings(db, batch_id, [Finding(FALSE_ZEROS, detail)])

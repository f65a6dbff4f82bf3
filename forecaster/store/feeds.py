"""Storing what the live sources send: only what is new, and not a feed's false zeros."""

import hashlib
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.geography.grids import field_cells
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.readings import Finding, GridReadings
from forecaster.rain.sources import SOURCE_NAMES, Source
from forecaster.store.batches import add_batch, withdraw_batch
from forecaster.store.connection import Database, scalar
from forecaster.store.field import add_field
from forecaster.store.readings import add_district_readings, add_findings, add_grid, refuse_mixing

FALSE_ZEROS = "false zeros"
# The two feeds share most of their gauges, so they never truly disagree this widely.
MIN_WET_DISTRICTS = 4
FEEDS = [Source.DISTRICT_TABLE, Source.PROVISIONAL_GRID]


def add_fetched_grid(db: Database, grid: GridReadings, *, now: datetime) -> bool:
    """Store a download unless it repeats the last one of the same days; say whether it was new."""
    period = grid.first_date if len(grid.dates) == 1 else grid.first_date.year
    name = f"IMD grid {period}"
    digest = hashlib.sha256(grid.district_mm.tobytes() + grid.field_mm.tobytes()).hexdigest()
    last = """
        SELECT arg_max(digest, batch_id) FROM internal.counting_batches
        WHERE kind = 'fetch' AND name = ?
    """
    if scalar(db, last, [name]) == digest:
        return False
    add_grid(db, "fetch", name, grid, digest=digest, now=now)
    return True


def add_fetched_table(db: Database, readings: pd.DataFrame, *, now: datetime) -> list[date]:
    """The table repeats its past each day: store the rows that changed, and give their days."""
    name, source = "IMD district table", Source.DISTRICT_TABLE
    refuse_mixing(db, name, source)
    changed = db.execute(
        """
        SELECT
            district::VARCHAR AS district, rain_date::DATE AS rain_date,
            round(rain_mm::DOUBLE, 2) AS rain_mm, normal_mm::DOUBLE AS normal_mm
        FROM readings
        EXCEPT
        SELECT
            district, rain_date, arg_max_null(rain_mm, batch_id), arg_max_null(normal_mm, batch_id)
        FROM internal.district_readings
        SEMI JOIN (FROM internal.counting_batches WHERE kind = 'fetch' AND name = ?)
            USING (batch_id)
        GROUP BY ALL
        """,
        [name],
    ).df()
    if days := sorted(changed["rain_date"].dt.date):
        batch_id = add_batch(
            db, "fetch", name, now=now, source=source, first_date=days[0], last_date=days[-1]
        )
        add_district_readings(db, batch_id, source, changed)
    return days


def set_aside_false_zeros(db: Database, first_date: date, *, now: datetime) -> None:
    """Make missing each day on which one feed is zero everywhere while the other shows rain.

    A verdict is taken back once either feed has been corrected or withdrawn.
    """
    false_days = db.execute(
        """
        WITH newest AS (
            SELECT
                readings.source, rain_date, district,
                arg_max_null(rain_mm, batch_id) AS rain_mm, max(batch_id) AS batch_id
            FROM internal.district_readings AS readings
            SEMI JOIN (FROM internal.counting_batches WHERE kind <> 'check') USING (batch_id)
            WHERE rain_date >= ? AND source IN ?
            GROUP BY ALL
        )
        SELECT dry.source, rain_date, max(dry.batch_id), list(district)
        FROM newest AS dry
        LEFT JOIN (FROM newest WHERE rain_mm >= ?) AS wet USING (rain_date, district)
        WHERE dry.rain_mm NOT NULL
        GROUP BY ALL HAVING max(dry.rain_mm) = 0 AND count(wet.rain_mm) >= ?
        """,
        [first_date, FEEDS, RAINY_MM, MIN_WET_DISTRICTS],
    ).fetchall()
    verdicts = db.execute(
        """
        SELECT source, first_date, batch_id FROM internal.counting_batches
        WHERE kind = 'check' AND first_date >= ?
        """,
        [first_date],
    ).fetchall()
    due = {(source, day): (read_in, names) for source, day, read_in, names in false_days}
    for source, rain_date, batch_id in verdicts:
        if (source, rain_date) in due and due[source, rain_date][0] < batch_id:
            del due[source, rain_date]
        else:
            withdraw_batch(db, batch_id, now=now)
    for (source, rain_date), (_, districts) in due.items():
        _make_missing(db, Source(source), rain_date, districts, now)


def _make_missing(
    db: Database, source: Source, rain_date: date, districts: list[str], now: datetime
) -> None:
    batch_id = add_batch(
        db, "check", source, now=now, source=source, first_date=rain_date, last_date=rain_date
    )
    missing = pd.DataFrame({"district": districts, "rain_date": rain_date, "rain_mm": np.nan})
    add_district_readings(db, batch_id, source, missing)
    if source == Source.PROVISIONAL_GRID:
        blank_mm = np.full((1, len(field_cells())), np.nan, np.float32)
        add_field(db, batch_id, source, np.array([rain_date], "datetime64[D]"), blank_mm)
    detail = (
        f"{SOURCE_NAMES[source]} was zero everywhere on {rain_date} while the other feed showed "
        "rain, so its zeros are set aside."
    )
    add_findings(db, batch_id, [Finding(FALSE_ZEROS, detail)])

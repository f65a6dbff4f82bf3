"""Entering what was read in the warehouse. Call these inside `changing_readings`."""

import hashlib
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.tables.readings import TableReadings
from forecaster.rain.days import last_ended_day
from forecaster.rain.readings import Finding, GridReadings
from forecaster.rain.sources import Source
from forecaster.store.batches import BatchKind, add_batch, add_findings, first_source
from forecaster.store.cells import field_table, window_table
from forecaster.store.connection import Database
from forecaster.store.downloads import changed_rows, last_digest
from forecaster.store.figures import add_area_readings, long_form
from forecaster.store.office_files import add_gauge_readings, add_rejected_rows


def record_grid(
    db: Database, kind: BatchKind, name: str, grid: GridReadings, *, digest: str, now: datetime
) -> None:
    """A rain day that has not ended cannot have been read, and is left out."""
    unended_date, grid = grid.last_date, grid.until(last_ended_day(now))
    detail = f"the rain day of {unended_date} does not end until 08:30 IST"
    if not len(grid.dates):
        raise ForecasterError(f"{name}: {detail}. Check its date, or import it again after that.")
    span = grid.first_date, grid.last_date
    batch_id = _open_batch(db, kind, name, grid.source, span, digest=digest, now=now)
    if grid.last_date < unended_date:
        add_findings(db, batch_id, [Finding("future date", f"{detail}, so it is left out")])
    is_given = np.ones(grid.district_mm.shape, bool)
    readings = long_form(grid.districts.areas, grid.dates, is_given, rain_mm=grid.district_mm)
    add_area_readings(db, batch_id, grid.source, readings)
    field_table().add(db, batch_id, grid.source, grid.dates, grid.field_mm)
    if grid.window_mm is not None:
        window_table().add(db, batch_id, grid.source, grid.dates, grid.window_mm)


def record_fetched_grid(db: Database, grid: GridReadings, *, now: datetime) -> bool:
    """Store a download unless it repeats the last one of the same days; say whether it was new."""
    if grid.first_date > last_ended_day(now):
        return False
    name = f"IMD grid {grid.first_date if len(grid.dates) == 1 else grid.first_date.year}"
    arrays = (grid.field_mm, grid.district_mm, grid.window_mm)
    digest = hashlib.sha256(
        b"".join(each.tobytes() for each in arrays if each is not None)
    ).hexdigest()
    if last_digest(db, name) == digest:
        return False
    record_grid(db, "fetch", name, grid, digest=digest, now=now)
    return True


def record_fetched_table(db: Database, readings: pd.DataFrame, *, now: datetime) -> list[date]:
    """The table repeats its past each day: store the rows that changed, and give their days."""
    name, source = "IMD district table", Source.DISTRICT_TABLE
    changed = changed_rows(db, name, _of_areas(readings))
    if days := sorted(changed["rain_date"].dt.date):
        batch_id = _open_batch(db, "fetch", name, source, (days[0], days[-1]), now=now)
        add_area_readings(db, batch_id, source, changed)
    return days


def record_table(
    db: Database, name: str, table: TableReadings, *, digest: str, now: datetime
) -> int:
    """Returns its batch."""
    source = Source.GAUGES if table.sites else table.district_source
    batch_id = _open_batch(db, "file", name, source, table.span, digest=digest, now=now)
    add_gauge_readings(db, batch_id, table.sites, table.gauge_days, table.gauge_hours)
    add_rejected_rows(db, batch_id, table.rejected)
    if len(table.district_days):
        add_area_readings(db, batch_id, table.district_source, _of_areas(table.district_days))
    add_findings(db, batch_id, table.findings)
    return batch_id


def _of_areas(readings: pd.DataFrame) -> pd.DataFrame:
    return readings.rename(columns={"district": "area"})


def _open_batch(
    db: Database,
    kind: BatchKind,
    name: str,
    source: Source,
    span: tuple[date, date] | None,
    *,
    now: datetime,
    digest: str | None = None,
) -> int:
    refuse_mixing(db, name, source)
    first_date, last_date = span or (None, None)
    return add_batch(
        db,
        kind,
        name,
        now=now,
        digest=digest,
        source=source if span else None,
        first_date=first_date,
        last_date=last_date,
    )


def refuse_mixing(db: Database, name: str, source: Source | None) -> None:
    """Keep simulated and real readings in separate homes, so that neither passes for the other."""
    held = first_source(db)
    if held and (held == Source.SIMULATED) != (source == Source.SIMULATED):
        brought, kept = ("real", "simulated") if held == Source.SIMULATED else ("simulated", "real")
        raise ForecasterError(
            f"{name} holds {brought} readings, and this home holds {kept} ones. "
            "Name another home with --home."
        )

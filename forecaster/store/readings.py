"""Storing readings, and settling each district's best figure from them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.rain.readings import Finding, GridReadings
from forecaster.rain.sources import Source
from forecaster.store.batches import BatchKind, add_batch, newest_batch
from forecaster.store.connection import Database, scalar, transaction
from forecaster.store.field import add_field
from forecaster.store.figures import long_form, settle_figures


@contextmanager
def changing_readings(db: Database) -> Iterator[None]:
    """One transaction for any change to readings; district figures are settled as it ends."""
    with transaction(db):
        before = newest_batch(db)
        yield
        first_date, last_date = db.execute(
            "SELECT min(first_date), max(last_date) FROM internal.batches WHERE batch_id > ?",
            [before],
        ).fetchall()[0]
        if first_date:
            settle_figures(db, first_date, last_date)


def add_grid(
    db: Database, kind: BatchKind, name: str, grid: GridReadings, *, digest: str, now: datetime
) -> None:
    refuse_mixing(db, name, grid.source)
    batch_id = add_batch(
        db,
        kind,
        name,
        now=now,
        digest=digest,
        source=grid.source,
        first_date=grid.first_date,
        last_date=grid.last_date,
    )
    is_given = np.ones(grid.district_mm.shape, bool)
    readings = long_form(grid.dates, is_given, rain_mm=grid.district_mm)
    add_district_readings(db, batch_id, grid.source, readings)
    add_field(db, batch_id, grid.source, grid.dates, grid.field_mm)
    add_findings(db, batch_id, grid.findings)


def add_district_readings(
    db: Database, batch_id: int, source: Source, readings: pd.DataFrame
) -> None:
    """Append district, rain_date, rain_mm (NaN if missing) and, if IMD supplied it, normal_mm."""
    db.execute(
        """
        INSERT INTO internal.district_readings BY NAME
        SELECT * REPLACE (round(rain_mm::DOUBLE, 2) AS rain_mm), ? AS source, ? AS batch_id
        FROM readings
        """,
        [source, batch_id],
    )


def add_findings(db: Database, batch_id: int, findings: Sequence[Finding]) -> None:
    for finding in findings:
        db.execute(
            "INSERT INTO internal.findings VALUES (?, ?, ?)",
            [batch_id, finding.rule, finding.detail],
        )


def refuse_mixing(db: Database, name: str, source: Source) -> None:
    """Keep simulated and real readings in separate homes, so that neither passes for the other."""
    held = scalar(db, "SELECT source FROM internal.batches WHERE source NOT NULL LIMIT 1")
    if held and (held == Source.SIMULATED) != (source == Source.SIMULATED):
        brought, kept = ("real", "simulated") if held == Source.SIMULATED else ("simulated", "real")
        raise ForecasterError(
            f"{name} holds {brought} readings, and this home holds {kept} ones. "
            "Name another home with --home."
        )

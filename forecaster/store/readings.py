"""Storing readings, and settling each district's best figure from them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.domain.districts import district_names
from forecaster.domain.grids import Rain
from forecaster.domain.normals import Dates, daily_normals
from forecaster.domain.readings import Finding, GridReadings
from forecaster.domain.sources import Source
from forecaster.errors import ForecasterError
from forecaster.store.batches import BatchKind, add_batch, newest_batch, revise
from forecaster.store.connection import Database, scalar, transaction
from forecaster.store.field import add_field

# Within a source the newest reading wins; among sources, the best that has a figure.
BEST_FIGURES = """
    WITH newest AS (
        SELECT
            district, rain_date, source,
            arg_max_null(rain_mm, batch_id) AS rain_mm,
            arg_max(normal_mm, batch_id) AS normal_mm
        FROM internal.district_readings
        WHERE rain_date BETWEEN $first_date AND $last_date
            AND batch_id NOT IN (SELECT batch_id FROM internal.batches WHERE withdrawn_in NOT NULL)
        GROUP BY ALL
    ),
    ranked AS (
        SELECT *, list_position($sources, source) + if(rain_mm IS NULL, 100, 0) AS rank FROM newest
    ),
    best AS (
        SELECT
            district, rain_date,
            arg_min(rain_mm, rank) AS rain_mm,
            arg_min(normal_mm, rank) AS normal_mm,
            arg_min(source, rank) AS source
        FROM ranked GROUP BY ALL
    )
    SELECT best.* REPLACE (coalesce(best.normal_mm, round(curves.rain_mm::DOUBLE, 2)) AS normal_mm)
    FROM best JOIN curves ON curves.district::VARCHAR = best.district
        AND curves.rain_date::DATE = best.rain_date
"""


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
            _settle(db, first_date, last_date)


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
    add_district_readings(db, batch_id, grid.source, _long_form(grid.dates, grid.district_mm))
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


def _settle(db: Database, first_date: date, last_date: date) -> None:
    dates = np.arange(np.datetime64(first_date), np.datetime64(last_date) + 1)
    db.register("curves", _long_form(dates, daily_normals(dates)))
    revise(
        db,
        "internal.district_figures",
        BEST_FIGURES,
        scope="rain_date BETWEEN $first_date AND $last_date",
        parameters={"first_date": first_date, "last_date": last_date, "sources": list(Source)},
        batch_id=newest_batch(db),
    )
    db.unregister("curves")


def _long_form(dates: Dates, district_mm: Rain) -> pd.DataFrame:
    names = pd.Index(district_names())
    return pd.DataFrame(
        {
            "district": pd.Categorical.from_codes(np.tile(range(len(names)), len(dates)), names),
            "rain_date": np.repeat(dates.astype("datetime64[s]"), len(names)),
            "rain_mm": district_mm.ravel(),
        }
    )

"""What the quality stage reads and writes beside the readings: guidance, rulings and verdicts."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date

import numpy as np
import pandas as pd

from forecaster.geography.areas import DISTRICTS_33, Gazetteer
from forecaster.geography.grids import Rain
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import Extent, Reading, Rule, Ruling
from forecaster.store.batches import LATEST, revise
from forecaster.store.connection import Database, insert, registered
from forecaster.store.earlier_days import earlier_days

IN_SPAN = "rain_date BETWEEN $first_date AND $last_date"


def put_verdicts(
    db: Database,
    batch_id: int,
    verdicts: pd.DataFrame,
    cells: pd.DataFrame,
    span: tuple[date, date],
) -> None:
    """Make these the span's standing verdicts, and its withheld cells, given a row for each."""
    wanted = {
        "internal.verdicts": """
            SELECT
                rain_date::DATE AS rain_date, source::VARCHAR AS source,
                district::VARCHAR AS district, gauge_id::INTEGER AS gauge_id,
                round(rain_mm::DOUBLE, 2) AS rain_mm, verdict::VARCHAR AS verdict,
                rule::VARCHAR AS rule, extent::VARCHAR AS extent, why::VARCHAR AS why
            FROM new_verdicts
        """,
        "internal.withheld_cells": """
            SELECT
                rain_date::DATE AS rain_date, source::VARCHAR AS source, layer::VARCHAR AS layer,
                list_sort(list(cell::INTEGER)) AS cells
            FROM new_cells GROUP BY ALL
        """,
    }
    parameters = {"first_date": span[0], "last_date": span[1]}
    with registered(db, new_verdicts=verdicts, new_cells=cells):
        for (table, query), rows in zip(wanted.items(), (verdicts, cells), strict=True):
            standing = f"FROM {table} WHERE {IN_SPAN} AND replaced_in IS NULL LIMIT 1"
            if len(rows) or db.execute(standing, parameters).fetchall():
                revise(
                    db, table, query, scope=IN_SPAN, parameters=parameters, batch_id=batch_id,
                    order="rain_date",
                )  # fmt: skip


def withheld_districts(db: Database, first_date: date, last_date: date) -> pd.DataFrame:
    """source, district and day (from the first date) of each average that is not believed."""
    return db.execute(
        f"""
        SELECT source, district, (rain_date - $first_date)::INTEGER AS day FROM internal.verdicts
        ANTI JOIN {earlier_days(db, first_date, last_date)} USING (source, rain_date)
        WHERE {IN_SPAN} AND replaced_in IS NULL AND district NOT NULL AND gauge_id IS NULL
        """,
        {"first_date": first_date, "last_date": last_date},
    ).df()


def year_verdicts(db: Database, first_date: date, last_date: date) -> set[tuple[Source, int, str]]:
    """Source, year and reason of each standing verdict on a whole year."""
    rows = db.execute(
        f"""
        SELECT DISTINCT source, year(rain_date), why FROM internal.verdicts
        WHERE {IN_SPAN} AND replaced_in IS NULL AND extent = $extent
        """,
        {"first_date": first_date, "last_date": last_date, "extent": Extent.YEAR},
    ).fetchall()
    return {(Source(source), year, why) for source, year, why in rows}


def years_with_dry_cells(db: Database, after_batch: int) -> list[int]:
    """Those that the later batches found."""
    rows = db.execute(
        """
        SELECT DISTINCT year(rain_date) FROM internal.verdicts
        WHERE rule = ? AND batch_id > ? AND replaced_in IS NULL ORDER BY ALL
        """,
        [Rule.DRY_CELLS, after_batch],
    ).fetchall()
    return [year for (year,) in rows]


def standing_rulings(db: Database, first_date: date, last_date: date) -> list[Ruling]:
    rows = db.execute(
        f"""
        SELECT
            rain_date, source, rulings.district, gauge_id, gauge, rain_mm, is_confirmed, filed_under
        FROM internal.rulings LEFT JOIN internal.gauge_names USING (gauge_id)
        WHERE {IN_SPAN} AND replaced_in IS NULL ORDER BY batch_id, rulings.district, gauge
        """,
        {"first_date": first_date, "last_date": last_date},
    ).fetchall()
    return [Ruling(day, Source(source), *rest, filed_under=new) for day, source, *rest, new in rows]


def put_rulings(
    db: Database, batch_id: int, readings: Sequence[Reading], *, is_confirmed: bool | None
) -> None:
    """In place of any earlier rulings on these readings; None only takes those back."""
    columns = ["rain_date", "source", "district", "gauge_id", "rain_mm"]
    rows = pd.DataFrame(map(asdict, readings))[columns].astype({"source": str, "gauge_id": "Int32"})
    with registered(db, ruled=rows):
        db.execute(
            """
            UPDATE internal.rulings SET replaced_in = ? FROM ruled
            WHERE replaced_in IS NULL
                AND rulings.rain_date = ruled.rain_date AND rulings.source = ruled.source
                AND rulings.district IS NOT DISTINCT FROM ruled.district::VARCHAR
                AND rulings.gauge_id IS NOT DISTINCT FROM ruled.gauge_id
            """,
            [batch_id],
        )
    if is_confirmed is not None:
        insert(db, "internal.rulings", rows, is_confirmed=is_confirmed, batch_id=batch_id)


def sent_readings(db: Database, first_date: date, last_date: date) -> list[Reading]:
    """The newest reading of each gauge and each other source on these days, believed or not."""
    rows = db.execute(
        """
        SELECT
            rain_date, source, area, NULL, NULL, arg_max_null(rain_mm, batch_id) AS newest_mm, NULL
        FROM internal.area_readings SEMI JOIN internal.counting_batches USING (batch_id)
        WHERE rain_date BETWEEN $1 AND $2 AND source NOT IN ($4, $5)
            AND (area_set = $3 OR area NOT IN (SELECT area FROM internal.areas WHERE area_set = $3))
        GROUP BY rain_date, source, area HAVING newest_mm NOT NULL
        UNION ALL
        SELECT rain_date, $4, district, gauge_id, gauge, round(rain_mm, 2), filed_under
        FROM internal.gauge_days($1, $2, $6) JOIN internal.gauge_names USING (gauge_id)
        ORDER BY ALL
        """,
        [first_date, last_date, DISTRICTS_33, Source.GAUGES, Source.FEW_GAUGES, LATEST],
    ).fetchall()
    return [
        Reading(day, Source(source), *rest, filed_under=new) for day, source, *rest, new in rows
    ]


def changed_guidance_span(db: Database, *, after_batch: int) -> tuple[date, date] | None:
    """The rain days of the runs that later batches stored or withdrew."""
    first_date, last_date = db.execute(
        """
        SELECT min(first_date), max(last_date) FROM internal.guidance_history
        WHERE greatest(batch_id, withdrawn_in) > ?
        """,
        [after_batch],
    ).fetchall()[0]
    return (first_date, last_date) if first_date else None


def wettest_guidance(db: Database, districts: Gazetteer, first_date: date, last_date: date) -> Rain:
    """(days, districts): the most that any model's newest run for each day foresaw."""
    rows = db.execute(
        """
        SELECT target_date - $1 AS day, list_position($3, area) - 1 AS place, max(mm)::FLOAT AS mm
        FROM (
            SELECT target_date, area, arg_max(rain_mm, (run_at, run_id)) AS mm
            FROM internal.guidance_means JOIN internal.guidance_history USING (run_id)
            WHERE target_date BETWEEN $1 AND $2 AND area_set = $4
                AND withdrawn_in IS NULL AND rain_mm NOT NULL
            GROUP BY target_date, area, model
        )
        GROUP BY target_date, area
        """,
        [first_date, last_date, districts.names, DISTRICTS_33],
    ).fetchnumpy()
    rain_mm = np.full(((last_date - first_date).days + 1, len(districts)), np.nan, np.float32)
    rain_mm[rows["day"], rows["place"]] = rows["mm"]
    return rain_mm

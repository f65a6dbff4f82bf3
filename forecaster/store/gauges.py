"""Gauges' standing readings and their flags."""

from collections import Counter
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from forecaster.geography.atlas import Atlas
from forecaster.rain.gauges import Quality
from forecaster.rain.history import History, Place
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import Reading
from forecaster.store.batches import LATEST, STANDING, revise
from forecaster.store.connection import Database, registered
from forecaster.store.history import read_history

JUDGED_DAYS = f"""
    SELECT gauge_id, site_id, rain_date, rain_mm, coalesce(quality, 'ok') AS quality, days.batch_id
    FROM internal.gauge_days($first_date, $last_date, $as_of) AS days
    LEFT JOIN (
        FROM internal.gauge_flags WHERE rain_date BETWEEN $first_date AND $last_date AND {STANDING}
    ) USING (gauge_id, rain_date)
"""


def standing_gauge_days(db: Database, first_date: date, last_date: date) -> dict[str, Any]:
    """Arrays of day (from the first date), site_id, rain_mm and is_whole_day, flagged or not."""
    return db.execute(
        """
        SELECT (rain_date - $1)::INTEGER AS day, site_id, rain_mm::FLOAT AS rain_mm, is_whole_day
        FROM internal.gauge_days($1, $2, $3)
        """,
        [first_date, last_date, LATEST],
    ).fetchnumpy()


def steady_hours(db: Database, first_date: date, last_date: date, hours: int) -> dict[str, Any]:
    """Arrays of day, site_id and rain_mm: an amount that telemetry gave for so many of its hours.

    A day that the gauge also read as a whole is left out, as that reading is the one that stands.
    """
    return db.execute(
        """
        SELECT (rain_date - $1)::INTEGER AS day, any_value(site_id) AS site_id,
            rain_mm::FLOAT AS rain_mm
        FROM (
            SELECT DISTINCT ON (gauge_id, rain_date, ended_at) *
            FROM internal.gauge_hours SEMI JOIN internal.counting_batches USING (batch_id)
            WHERE rain_date BETWEEN $1 AND $2 ORDER BY batch_id DESC
        )
        ANTI JOIN (
            FROM internal.gauge_readings SEMI JOIN internal.counting_batches USING (batch_id)
            WHERE rain_date BETWEEN $1 AND $2
        ) USING (gauge_id, rain_date)
        WHERE rain_mm > 0 GROUP BY gauge_id, rain_date, rain_mm HAVING count(*) >= $3
        """,
        [first_date, last_date, hours],
    ).fetchnumpy()


def put_gauge_flags(
    db: Database, batch_id: int, flags: pd.DataFrame, first_date: date, last_date: date
) -> None:
    """Make these rows of gauge_id, rain_date and quality the span's standing flags."""
    with registered(db, flags=flags):
        revise(
            db,
            "internal.gauge_flags",
            "SELECT gauge_id, rain_date::DATE AS rain_date, quality::VARCHAR AS quality FROM flags",
            scope="rain_date BETWEEN $first_date AND $last_date",
            parameters={"first_date": first_date, "last_date": last_date},
            batch_id=batch_id,
            order="rain_date, gauge_id",
        )


def flagged_readings(db: Database, first_date: date, last_date: date) -> list[Reading]:
    rows = db.execute(
        f"""
        SELECT rain_date, district, gauge_id, gauge, round(rain_mm, 2), filed_under
        FROM ({JUDGED_DAYS}) JOIN internal.gauge_names USING (gauge_id)
        WHERE quality <> 'ok' ORDER BY ALL
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": LATEST},
    ).fetchall()
    return [Reading(day, Source.GAUGES, *rest, filed_under=new) for day, *rest, new in rows]


def flagged_gauges(db: Database, after_batch: int) -> list[tuple[Quality, int, list[str]]]:
    """For each flag that the later batches set: how many bear it, and each gauge's first case."""
    rows = db.execute(
        """
        SELECT
            quality, sum(days),
            list(format('{} ({}) on {}', gauge, district, since) ORDER BY since, gauge)
        FROM (
            SELECT quality, gauge_id, count(*) AS days, min(rain_date) AS since
            FROM internal.gauge_flags WHERE batch_id > ? AND replaced_in IS NULL GROUP BY ALL
        )
        JOIN internal.gauge_names USING (gauge_id)
        GROUP BY quality ORDER BY quality
        """,
        [after_batch],
    ).fetchall()
    return [(Quality(quality), count, cases) for quality, count, cases in rows]


def read_gauge_days(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> pd.DataFrame:
    """gauge, district, new_district, latitude, longitude, rain_date, rain_mm and quality.

    As they stood after batch `as_of`. A day without a reading has no row.
    Only readings whose quality is 'ok' are usable.
    """
    return db.execute(
        f"""
        SELECT
            gauge, names.district, sites.new_district, latitude, longitude,
            rain_date, rain_mm, quality
        FROM ({JUDGED_DAYS}) JOIN internal.gauge_names AS names USING (gauge_id)
        JOIN internal.gauge_sites AS sites USING (site_id)
        ORDER BY rain_date, names.district, gauge
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of},
    ).df()


def read_gauge_history(db: Database, atlas: Atlas, first_date: date, last_date: date) -> History:
    """The gauges with a usable reading in the span as places; NaN where one has none."""
    days = db.execute(
        f"""
        SELECT gauge_id, site_id, rain_date - $first_date AS day, rain_mm
        FROM ({JUDGED_DAYS}) WHERE quality = 'ok'
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": LATEST},
    ).fetchnumpy()
    places = _places(db, atlas, np.unique(days["site_id"]).tolist())
    field_mm = read_history(db, atlas.districts, first_date, last_date).field_mm
    rain_mm = np.full((len(field_mm), len(places)), np.nan, np.float32)
    column = pd.Index(list(places)).get_indexer(pd.Index(days["gauge_id"]))
    rain_mm[days["day"], column] = days["rain_mm"]
    is_coarse = np.zeros(rain_mm.shape, bool)
    return History(
        atlas, tuple(places.values()), first_date, rain_mm, is_coarse, ~is_coarse, field_mm
    )


def _places(db: Database, atlas: Atlas, site_ids: list[int]) -> dict[int, Place]:
    gauges = db.execute(
        """
        SELECT
            gauge_id, gauge, names.district, arg_max(latitude, site_id), arg_max(longitude, site_id)
        FROM internal.gauge_sites JOIN internal.gauge_names AS names USING (gauge_id)
        WHERE site_id IN (SELECT unnest(?::INTEGER[]))
        GROUP BY ALL ORDER BY names.district, gauge
        """,
        [site_ids],
    ).fetchall()
    namesakes = Counter(name for _, name, *_ in gauges)
    places = {}
    for gauge_id, name, district, latitude, longitude in gauges:
        area = atlas.resolve(district)
        position = (latitude, longitude) if latitude else atlas.land[area].centre
        label = name if namesakes[name] == 1 else f"{name} ({district})"
        places[gauge_id] = Place(label, area, *position)
    return places

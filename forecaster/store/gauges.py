"""Gauges' standing readings and their flags."""

from collections import Counter
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from forecaster.geography.atlas import Atlas
from forecaster.rain.history import History, Place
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

"""Reading gauges back, for reports and for models."""

from collections import Counter
from datetime import date

import numpy as np
import pandas as pd

from forecaster.rain.history import History, Place, district_places
from forecaster.store.batches import LATEST, STANDING
from forecaster.store.connection import Database
from forecaster.store.history import read_history

JUDGED_DAYS = f"""
    SELECT gauge_id, site_id, rain_date, rain_mm, coalesce(quality, 'ok') AS quality, days.batch_id
    FROM internal.gauge_days($first_date, $last_date, $as_of) AS days
    LEFT JOIN (
        FROM internal.gauge_flags WHERE rain_date BETWEEN $first_date AND $last_date AND {STANDING}
    ) USING (gauge_id, rain_date)
"""


def read_gauge_days(
    db: Database, first_date: date, last_date: date, *, as_of: int = LATEST
) -> pd.DataFrame:
    """gauge, district, rain_date, rain_mm and quality, as they stood after batch `as_of`.

    A day without a reading has no row. Only readings whose quality is 'ok' are usable.
    """
    return db.execute(
        f"""
        SELECT gauge, district, rain_date, rain_mm, quality
        FROM ({JUDGED_DAYS}) JOIN internal.gauge_names USING (gauge_id)
        ORDER BY rain_date, district, gauge
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": as_of},
    ).df()


def read_gauge_history(db: Database, first_date: date, last_date: date) -> History:
    """The gauges with a usable reading in the span as places; NaN where one has none."""
    days = db.execute(
        f"""
        SELECT gauge_id, site_id, rain_date - $first_date AS day, rain_mm
        FROM ({JUDGED_DAYS}) WHERE quality = 'ok'
        """,
        {"first_date": first_date, "last_date": last_date, "as_of": LATEST},
    ).fetchnumpy()
    places = _places(db, np.unique(days["site_id"]).tolist())
    field_mm = read_history(db, first_date, last_date).field_mm
    rain_mm = np.full((len(field_mm), len(places)), np.nan, np.float32)
    column = pd.Index(list(places)).get_indexer(pd.Index(days["gauge_id"]))
    rain_mm[days["day"], column] = days["rain_mm"]
    is_coarse = np.zeros(rain_mm.shape, bool)
    return History(first_date, tuple(places.values()), rain_mm, is_coarse, field_mm)


def _places(db: Database, site_ids: list[int]) -> dict[int, Place]:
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
    centres = {place.name: place for place in district_places()}
    namesakes = Counter(name for _, name, *_ in gauges)
    return {
        gauge_id: Place(
            name if namesakes[name] == 1 else f"{name} ({district})",
            district,
            latitude or centres[district].latitude,
            longitude or centres[district].longitude,
        )
        for gauge_id, name, district, latitude, longitude in gauges
    }

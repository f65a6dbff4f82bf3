"""The daily reports' queries: recent forecasts to score, and a wet day's place in the record."""

from collections.abc import Mapping
from datetime import date

import pandas as pd

from forecaster.geography.areas import Area, Gazetteer
from forecaster.store.batches import STANDING
from forecaster.store.connection import Database


def read_scored_forecasts(
    db: Database,
    areas: Gazetteer,
    first_date: date,
    last_date: date,
    *,
    delay_days: int,
    as_of: int,
) -> pd.DataFrame:
    """Each day's last revision, and hindcasts at this delay; beyond lead 1, only guided days'.

    `day` counts target dates from the first, and `place` is the area's position. `named_class`
    is the class that the headline named, which in version 0.1.0 was the median's.
    """
    return db.execute(
        f"""
        WITH standing AS NOT MATERIALIZED (
            FROM internal.forecasts
            WHERE target_date BETWEEN $first_date AND $last_date AND {STANDING}
                AND (kind = 'issued' OR delay_days = $delay_days)
        ),
        last_revisions AS (
            SELECT issue_date, kind, max(revision) AS revision,
                bool_or(guidance_run_at NOT NULL) AS has_guidance
            FROM standing GROUP BY ALL
        )
        SELECT
            (target_date - $first_date)::INTEGER AS day, place::INTEGER AS place, lead_days,
            kind = 'issued' AS is_issued, model, is_official, forecast_mm, in_training,
            guidance_run_at NOT NULL AS is_guided,
            CASE WHEN is_official AND lead_days = 1 THEN coalesce(headline_class, intensity) END
                AS named_class
        FROM standing JOIN last_revisions USING (issue_date, kind, revision)
        JOIN (
            SELECT unnest($sets) AS area_set, unnest($names) AS area,
                unnest(range(len($names))) AS place
        ) USING (area_set, area)
        WHERE lead_days = 1 OR has_guidance
        """,
        {
            "first_date": first_date,
            "last_date": last_date,
            "delay_days": delay_days,
            "as_of": as_of,
            "sets": [area.original.area_set for area in areas],
            "names": areas.names,
        },
    ).df()


def last_as_wet(
    db: Database, days: Mapping[Area, tuple[date, float]], *, as_of: int
) -> dict[Area, tuple[date | None, date, int]]:
    """For each stored area's date and amount: the last earlier day that was as wet, if any.

    With it come the first day read since then, and how many were read.
    """
    rows = db.execute(
        f"""
        WITH earlier AS NOT MATERIALIZED (
            SELECT area_set, area, rain_date, rain_mm >= wet_mm - 0.001 AS is_as_wet
            FROM internal.area_figures
            JOIN (
                SELECT unnest($sets) AS area_set, unnest($names) AS area,
                    unnest($dates) AS wet_date, unnest($amounts) AS wet_mm
            ) USING (area_set, area)
            WHERE rain_date < wet_date AND rain_mm NOT NULL AND {STANDING}
        ),
        as_wet AS (
            SELECT area_set, area, max(rain_date) AS as_wet_date FROM earlier
            WHERE is_as_wet GROUP BY ALL
        )
        SELECT area_set, area, as_wet_date, min(rain_date), count(*)
        FROM earlier LEFT JOIN as_wet USING (area_set, area)
        WHERE as_wet_date IS NULL OR rain_date > as_wet_date
        GROUP BY ALL
        """,
        {
            "sets": [area.area_set for area in days],
            "names": [area.name for area in days],
            "dates": [day for day, _ in days.values()],
            "amounts": [rain_mm for _, rain_mm in days.values()],
            "as_of": as_of,
        },
    ).fetchall()
    return {
        Area(area_set, name): (as_wet, first, read) for area_set, name, as_wet, first, read in rows
    }

"""The gist of what a forecast told each area. Quick: it loads no array library."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41, Area
from forecaster.rain.classes import HEAVY_MM, INTENSITY_BY_LABEL, ROUNDING_MM, Intensity
from forecaster.rain.days import DAY
from forecaster.rain.issues import Issue
from forecaster.rain.sources import Source
from forecaster.store.batches import LATEST, STANDING
from forecaster.store.connection import Database, scalar


@dataclass(frozen=True)
class Headline:
    target_date: date
    intensity: Intensity
    """The class that it named."""
    median_class: Intensity
    is_climatological: bool

    @property
    def is_expected(self) -> bool:
        """Otherwise it is possible."""
        return self.median_class.from_mm >= self.intensity.from_mm


@dataclass(frozen=True)
class HeavyRain:
    """A believed reading: an area's average, or one of its gauges."""

    rain_date: date
    rain_mm: float
    gauge: str | None
    source: Source

    @property
    def is_heavy(self) -> bool:
        return self.rain_mm >= HEAVY_MM - ROUNDING_MM


@dataclass(frozen=True)
class Outlook:
    days: Sequence[Headline]
    """By lead."""
    fallen: Sequence[HeavyRain]
    """The average and the wettest gauge, on the issue date and the day before."""


def read_outlooks(db: Database, issue: Issue) -> Mapping[Area, Outlook]:
    """By `Area.original`, as things stood when this revision was issued."""
    rows = db.execute(
        """
        SELECT
            area_set, area, target_date, coalesce(headline_class, intensity),
            intensity, is_climatological
        FROM internal.forecasts
        WHERE issue_date = ? AND batch_id = ? AND kind = 'issued' AND is_official
        ORDER BY lead_days
        """,
        [issue.issue_date, issue.batch_id],
    ).fetchall()
    days, fallen = defaultdict(list), defaultdict(list)
    for area_set, name, target_date, named, median, is_climatological in rows:
        classes = INTENSITY_BY_LABEL[named], INTENSITY_BY_LABEL[median]
        days[Area(area_set, name)].append(Headline(target_date, *classes, is_climatological))
    heavy = read_heavy_rain(db, issue.issue_date - DAY, issue.issue_date, issue.batch_id)
    wettest = {(area, each.rain_date, bool(each.gauge)): each for area, each in heavy}
    for (area, *_), reading in wettest.items():
        fallen[area].append(reading)
    return {area: Outlook(days[area], fallen[area]) for area in days}


def newest_input_batch(db: Database) -> int:
    """The last batch that brought, confirmed or took back readings or guidance."""
    query = "SELECT max(batch_id) FROM internal.batches WHERE kind IN ?"
    return int(scalar(db, query, [["file", "fetch", "ruling", "withdrawal"]]) or 0)


def has_heavy_rain(db: Database, today: date) -> bool:
    """Anywhere, in a believed reading of today or yesterday."""
    return bool(read_heavy_rain(db, today - DAY, today, LATEST))


def read_heavy_rain(
    db: Database, first_date: date, last_date: date, as_of: int, *, share: float = 1
) -> list[tuple[Area, HeavyRain]]:
    """The believed averages and gauges with this share of heavy rain, each day's wettest last."""
    span = "rain_date BETWEEN $first_date AND $last_date"
    rows = db.execute(
        f"""
        WITH gauges AS (
            SELECT names.district, new_district, rain_date, rain_mm, gauge
            FROM internal.gauge_days($first_date, $last_date, $as_of)
            ANTI JOIN (FROM internal.gauge_flags WHERE {span} AND {STANDING})
                USING (gauge_id, rain_date)
            JOIN internal.gauge_names AS names USING (gauge_id)
            JOIN internal.gauge_sites USING (site_id)
            WHERE rain_mm >= $from_mm
        )
        SELECT area_set, area, rain_date, rain_mm, NULL, source
        FROM internal.area_figures
        WHERE {span} AND {STANDING} AND rain_mm >= $from_mm
        UNION ALL
        SELECT area_set, area, rain_date, rain_mm, gauge, $gauges
        FROM (
            SELECT '{DISTRICTS_33}' AS area_set, district AS area, * FROM gauges
            UNION ALL
            SELECT '{DISTRICTS_41}', coalesce(nullif(new_district, ''), district), * FROM gauges
        )
        ORDER BY ALL
        """,
        {
            "first_date": first_date,
            "last_date": last_date,
            "as_of": as_of,
            "gauges": Source.GAUGES,
            "from_mm": share * (HEAVY_MM - ROUNDING_MM),
        },
    ).fetchall()
    return [
        (Area(area_set, name), HeavyRain(rain_date, rain_mm, gauge, Source(source)))
        for area_set, name, rain_date, rain_mm, gauge, source in rows
    ]

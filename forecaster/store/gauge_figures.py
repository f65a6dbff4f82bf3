"""What follows from the standing gauge readings: flags, district averages and the field."""

from dataclasses import dataclass, replace
from datetime import date, datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.geography.grids import Rain
from forecaster.quality.gauge_checks import MEMORY_DAYS, flag_gauges
from forecaster.quality.gauge_means import active_gauges, gauge_district_means, gauge_field
from forecaster.rain.days import DAY
from forecaster.rain.gauges import Quality, Site
from forecaster.rain.normals import Dates
from forecaster.rain.sources import Source
from forecaster.store.batches import LATEST, add_batch, revise
from forecaster.store.connection import Database, scalar
from forecaster.store.field import add_field, read_field
from forecaster.store.figures import Figures, are_same, long_form, newest_readings
from forecaster.store.gauge_sites import known_sites
from forecaster.store.readings import add_district_readings

# Readings are judged this many days at a time, which bounds the memory that a long record takes.
STRETCH_DAYS = 8000


@dataclass(frozen=True)
class _Stretch:
    dates: Dates
    sites: list[Site]
    usable_mm: Rain
    """(dates, sites)."""
    is_active: NDArray[np.bool_]
    flags: dict[Quality, NDArray[np.bool_]]


def settle_gauges(db: Database, first_date: date, last_date: date, *, now: datetime) -> None:
    """Renew what a change to these days' readings touches, in a batch of its own."""
    newest_date = scalar(
        db, "SELECT max(last_date) FROM internal.batches WHERE source = ?", [Source.GAUGES]
    )
    last_date = max(last_date, min(last_date + MEMORY_DAYS * DAY, newest_date))
    batch_id = add_batch(
        db, "gauges", "gauge averages", now=now, first_date=first_date, last_date=last_date
    )
    # Sites that differ only in spelling share a column, so that a run of days is not broken.
    sites = {each.site_id: replace(each.site, name="", code="") for each in known_sites(db)}
    for offset in range(0, (last_date - first_date).days + 1, STRETCH_DAYS):
        since = first_date + offset * DAY
        until = min(since + (STRETCH_DAYS - 1) * DAY, last_date)
        stretch = _judge(db, sites, since, until)
        _put_flags(db, batch_id, stretch, since, until)
        _put_district_means(db, batch_id, stretch, since, until)
        _put_field(db, batch_id, stretch, since, until)


def _judge(db: Database, sites: dict[int, Site], since: date, until: date) -> _Stretch:
    start = since - MEMORY_DAYS * DAY
    rows = db.execute(
        """
        SELECT (rain_date - $1)::INTEGER AS day, site_id, rain_mm::FLOAT AS rain_mm, is_whole_day
        FROM internal.gauge_days($1, $2, $3)
        """,
        [start, until, LATEST],
    ).fetchnumpy()
    columns: dict[Site, int] = {}
    column_of = np.zeros(max(sites, default=0) + 1, np.intp)
    for site_id in np.flatnonzero(np.bincount(rows["site_id"])).tolist():
        column_of[site_id] = columns.setdefault(sites[site_id], len(columns))
    dates = np.arange(np.datetime64(start), np.datetime64(until) + 1)
    rain_mm = np.full((len(dates), len(columns)), np.nan, np.float32)
    is_partial = np.zeros(rain_mm.shape, bool)
    at = rows["day"], column_of[rows["site_id"]]
    rain_mm[at], is_partial[at] = rows["rain_mm"], np.logical_not(rows["is_whole_day"])
    flags = flag_gauges(rain_mm, is_partial, list(columns)) if columns else {}
    is_active = active_gauges(np.isfinite(rain_mm) & ~is_partial)
    for is_flagged in flags.values():
        rain_mm[is_flagged] = np.nan
    own = slice(MEMORY_DAYS, None)
    flags = {quality: is_flagged[own] for quality, is_flagged in flags.items()}
    return _Stretch(dates[own], list(columns), rain_mm[own], is_active[own], flags)


def _put_flags(db: Database, batch_id: int, stretch: _Stretch, since: date, until: date) -> None:
    which = np.full(stretch.usable_mm.shape, -1, np.int8)
    for quality, is_flagged in stretch.flags.items():
        which[is_flagged] = list(Quality).index(quality)
    day, column = np.nonzero(which >= 0)
    flags = {
        "gauge_id": np.array([site.gauge_id for site in stretch.sites], np.int32)[column],
        "rain_date": stretch.dates.astype("datetime64[s]")[day],
        "quality": pd.Categorical.from_codes(which[day, column], pd.Index(map(str, Quality))),
    }
    db.register("flags", pd.DataFrame(flags))
    revise(
        db,
        "internal.gauge_flags",
        "SELECT gauge_id, rain_date::DATE AS rain_date, quality::VARCHAR AS quality FROM flags",
        scope="rain_date BETWEEN $since AND $until",
        parameters={"since": since, "until": until},
        batch_id=batch_id,
    )
    db.unregister("flags")


def _put_district_means(
    db: Database, batch_id: int, stretch: _Stretch, since: date, until: date
) -> None:
    """Only the averages that changed. A missing one takes back an earlier one."""
    stored = newest_readings(db, since, until)
    means = gauge_district_means(stretch.usable_mm, stretch.is_active, stretch.sites)
    for source, mean_mm in means.items():
        was_mm = stored.get(source, Figures.none(since, until)).rain_mm.astype(np.float32)
        changed = long_form(stretch.dates, ~are_same(mean_mm, was_mm), rain_mm=mean_mm)
        add_district_readings(db, batch_id, source, changed)


def _put_field(db: Database, batch_id: int, stretch: _Stretch, since: date, until: date) -> None:
    """Only the days that changed."""
    field_mm = gauge_field(stretch.usable_mm, stretch.sites).round(1)
    was_mm = read_field(db, since, until, sources=[Source.GAUGES])
    is_due = ~np.isclose(field_mm, was_mm, equal_nan=True).all(axis=1)
    if is_due.any():
        add_field(db, batch_id, Source.GAUGES, stretch.dates[is_due], field_mm[is_due])

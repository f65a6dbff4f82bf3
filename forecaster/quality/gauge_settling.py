"""What follows from the standing gauge readings: flags, district averages and the field."""

from dataclasses import dataclass, replace
from datetime import date, datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.geography.areas import AreaKind
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import Rain
from forecaster.quality.gauge_checks import MEMORY_DAYS, flag_gauges
from forecaster.quality.gauge_means import (
    active_gauges,
    gauge_district_means,
    gauge_field,
    gauge_members,
)
from forecaster.rain.calendar import Dates, dates_between
from forecaster.rain.days import DAY, stretches
from forecaster.rain.figures import Figures, are_same
from forecaster.rain.gauges import Quality, Site
from forecaster.rain.sources import Source
from forecaster.store.batches import add_batch, changed_span
from forecaster.store.cells import field_table
from forecaster.store.connection import Database
from forecaster.store.figures import add_area_readings, long_form, newest_readings
from forecaster.store.gauge_sites import known_sites
from forecaster.store.gauges import put_gauge_flags, standing_gauge_days

# Readings are judged this many days at a time, which bounds the memory that a long record takes.
STRETCH_DAYS = 8000


@dataclass(frozen=True)
class _Stretch:
    first_date: date
    last_date: date
    sites: list[Site]
    usable_mm: Rain
    """(days, sites)."""
    is_active: NDArray[np.bool_]
    flags: dict[Quality, NDArray[np.bool_]]

    @property
    def dates(self) -> Dates:
        return dates_between(self.first_date, self.last_date)


def settle_gauges(
    db: Database, atlas: Atlas, first_date: date, last_date: date, *, now: datetime
) -> None:
    """Renew what a change to these days' readings touches, in a batch of its own."""
    _, newest_date = changed_span(db, after_batch=0, source=Source.GAUGES) or (None, last_date)
    last_date = max(last_date, min(last_date + MEMORY_DAYS * DAY, newest_date))
    batch_id = add_batch(
        db, "gauges", "gauge averages", now=now, first_date=first_date, last_date=last_date
    )
    districts = atlas.select(area for area in atlas.distinct if area.kind == AreaKind.DISTRICT)
    # Sites that differ only in spelling share a column, so that a run of days is not broken.
    sites = {each.site_id: replace(each.site, name="", code="") for each in known_sites(db)}
    for span in stretches(first_date, last_date, STRETCH_DAYS):
        stretch = _judge(db, atlas, sites, *span)
        _put_flags(db, batch_id, stretch)
        _put_district_means(db, batch_id, districts, stretch)
        _put_field(db, batch_id, stretch)


def _judge(
    db: Database, atlas: Atlas, sites: dict[int, Site], first_date: date, last_date: date
) -> _Stretch:
    start = first_date - MEMORY_DAYS * DAY
    rows = standing_gauge_days(db, start, last_date)
    columns: dict[Site, int] = {}
    column_of = np.zeros(max(sites, default=0) + 1, np.intp)
    for site_id in np.flatnonzero(np.bincount(rows["site_id"])).tolist():
        column_of[site_id] = columns.setdefault(sites[site_id], len(columns))
    rain_mm = np.full(((last_date - start).days + 1, len(columns)), np.nan, np.float32)
    is_partial = np.zeros(rain_mm.shape, bool)
    at = rows["day"], column_of[rows["site_id"]]
    rain_mm[at], is_partial[at] = rows["rain_mm"], np.logical_not(rows["is_whole_day"])
    flags = flag_gauges(rain_mm, is_partial, list(columns), atlas) if columns else {}
    is_active = active_gauges(np.isfinite(rain_mm) & ~is_partial)
    for is_flagged in flags.values():
        rain_mm[is_flagged] = np.nan
    own = slice(MEMORY_DAYS, None)
    flags = {quality: is_flagged[own] for quality, is_flagged in flags.items()}
    return _Stretch(first_date, last_date, list(columns), rain_mm[own], is_active[own], flags)


def _put_flags(db: Database, batch_id: int, stretch: _Stretch) -> None:
    which = np.full(stretch.usable_mm.shape, -1, np.int8)
    for quality, is_flagged in stretch.flags.items():
        which[is_flagged] = list(Quality).index(quality)
    day, column = np.nonzero(which >= 0)
    flags = {
        "gauge_id": np.array([site.gauge_id for site in stretch.sites], np.int32)[column],
        "rain_date": stretch.dates.astype("datetime64[s]")[day],
        "quality": pd.Categorical.from_codes(which[day, column], pd.Index(map(str, Quality))),
    }
    put_gauge_flags(db, batch_id, pd.DataFrame(flags), stretch.first_date, stretch.last_date)


def _put_district_means(db: Database, batch_id: int, districts: Atlas, stretch: _Stretch) -> None:
    """Only the averages that changed. A missing one takes back an earlier one."""
    span = stretch.first_date, stretch.last_date
    stored = newest_readings(db, districts, *span)
    is_member = gauge_members(stretch.sites, districts)
    means = gauge_district_means(stretch.usable_mm, stretch.is_active, is_member, districts)
    for source, mean_mm in means.items():
        was_mm = stored.get(source, Figures.none(districts, *span)).rain_mm.astype(np.float32)
        is_changed = ~are_same(mean_mm, was_mm)
        changed = long_form(districts.areas, stretch.dates, is_changed, rain_mm=mean_mm)
        add_area_readings(db, batch_id, source, changed)


def _put_field(db: Database, batch_id: int, stretch: _Stretch) -> None:
    """Only the days that changed."""
    field_mm = gauge_field(stretch.usable_mm, stretch.sites).round(1)
    was_mm = field_table().read_best(db, stretch.first_date, stretch.last_date, [Source.GAUGES])
    is_due = ~np.isclose(field_mm, was_mm, equal_nan=True).all(axis=1)
    field_table().add(db, batch_id, Source.GAUGES, stretch.dates[is_due], field_mm[is_due])

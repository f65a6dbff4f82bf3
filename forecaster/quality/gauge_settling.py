"""Reading gauges for the quality checks, and storing their flags, district averages and cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from forecaster.geography.areas import AreaKind
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import Indices, Mask, Rain
from forecaster.quality.gauge_faults import STUCK_HOURS, flag_gauges
from forecaster.quality.gauge_means import active_gauges, gauge_district_means, gauge_field
from forecaster.quality.points import PointKind, Region
from forecaster.quality.rulings import apply_rulings
from forecaster.quality.source_readings import Layer, SourceReadings
from forecaster.rain.calendar import dates_between
from forecaster.rain.days import Span
from forecaster.rain.figures import Figures, are_same
from forecaster.rain.gauges import KnownSite, Quality, Site
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import Rule, Ruling
from forecaster.store.cells import field_table
from forecaster.store.connection import Database
from forecaster.store.figures import add_area_readings, long_form, newest_readings
from forecaster.store.gauges import put_gauge_flags, standing_gauge_days, steady_hours

_QUALITY_OF_RULE = {Rule.SPIKE: Quality.SPIKE, Rule.REJECTED: Quality.REJECTED}


@dataclass(frozen=True)
class GaugeDays:
    """Arrays are of (days, sites)."""

    readings: SourceReadings
    sites: list[Site]
    is_active: Mask
    faults: dict[Quality, Mask]


def read_gauges(
    db: Database,
    region: Region,
    known: Sequence[KnownSite],
    rulings: Sequence[Ruling],
    first_date: date,
    last_date: date,
) -> GaugeDays | None:
    """With faulty instruments and rejected readings already withheld."""
    rows = standing_gauge_days(db, first_date, last_date)
    if not len(rows["day"]):
        return None
    sites, column_of = _columns(known, rows["site_id"])
    dates = dates_between(first_date, last_date)
    rain_mm, steady_mm = np.full((2, len(dates), len(sites)), np.nan, np.float32)
    is_partial = np.zeros(rain_mm.shape, bool)
    at = rows["day"], column_of[rows["site_id"]]
    rain_mm[at], is_partial[at] = rows["rain_mm"], np.logical_not(rows["is_whole_day"])
    steady = steady_hours(db, first_date, last_date, STUCK_HOURS)
    steady_mm[steady["day"], column_of[steady["site_id"]]] = steady["rain_mm"]

    layer = Layer(region.gauges(sites), rain_mm)
    readings = SourceReadings(Source.GAUGES, dates, region, {PointKind.GAUGES: layer})
    apply_rulings(readings, rulings, np.array([site.gauge_id for site in sites]))
    faults = flag_gauges(
        layer.believed_mm,
        layer.points,
        is_misplaced=np.array([site.is_misplaced for site in sites]),
        is_partial=is_partial & np.isfinite(layer.believed_mm),
        steady_mm=steady_mm,
    )
    for is_faulty in faults.values():
        is_faulty &= ~layer.is_confirmed
        layer.believed_mm[is_faulty] = np.nan
    layer.is_partial = faults[Quality.INCOMPLETE]
    return GaugeDays(readings, sites, active_gauges(np.isfinite(rain_mm) & ~is_partial), faults)


def put_gauge_results(
    db: Database, batch_id: int, atlas: Atlas, gauges: GaugeDays | None, span: Span, days: slice
) -> None:
    """Store what changed in a span, which is these days of the gauges' arrays."""
    districts = atlas.select(area for area in atlas.distinct if area.kind == AreaKind.DISTRICT)
    nothing = np.zeros((days.stop, 0), np.float32)
    sites, is_active = (gauges.sites, gauges.is_active) if gauges else ([], nothing > 0)
    usable_mm = gauges.readings.layers[PointKind.GAUGES].believed_mm if gauges else nothing
    put_gauge_flags(db, batch_id, _flags(gauges, days), *span)
    means = gauge_district_means(usable_mm[days], is_active[days], sites, districts)
    _put_district_means(db, batch_id, districts, means, span)
    _put_field(db, batch_id, gauge_field(usable_mm[days], sites).round(1), span)


def _columns(known: Sequence[KnownSite], site_ids: Indices) -> tuple[list[Site], Indices]:
    """Sites that differ only in spelling share a column, so that a run of days is not broken."""
    by_id = {each.site_id: each.site for each in known}
    columns: dict[Site, int] = {}
    column_of = np.zeros(max(by_id) + 1, np.intp)
    for site_id in np.flatnonzero(np.bincount(site_ids)).tolist():
        site = replace(by_id[site_id], name="", code="")
        column_of[site_id] = columns.setdefault(site, len(columns))
    return list(columns), column_of


def _flags(gauges: GaugeDays | None, days: slice) -> pd.DataFrame:
    if gauges is None:
        return pd.DataFrame(columns=["gauge_id", "rain_date", "quality"])
    readings, qualities = gauges.readings, list(Quality)
    judged = [_QUALITY_OF_RULE.get(doubt.rule, Quality.UNCONFIRMED) for doubt in readings.doubts]
    # A believed reading's cause is -1, which picks the last of these.
    codes = np.array([*map(qualities.index, judged), -1], np.int8)
    which = codes[readings.layers[PointKind.GAUGES].cause[days]]
    for quality, is_faulty in gauges.faults.items():
        which[is_faulty[days]] = qualities.index(quality)
    day, column = np.nonzero(which >= 0)
    flags = {
        "gauge_id": np.array([site.gauge_id for site in gauges.sites], np.int32)[column],
        "rain_date": readings.dates[days].astype("datetime64[s]")[day],
        "quality": pd.Categorical.from_codes(which[day, column], pd.Index(map(str, Quality))),
    }
    return pd.DataFrame(flags)


def _put_district_means(
    db: Database, batch_id: int, districts: Atlas, means: dict[Source, Rain], span: Span
) -> None:
    """Only the averages that changed. A missing one takes back an earlier one."""
    stored = newest_readings(db, districts, *span)
    for source, mean_mm in means.items():
        was_mm = stored.get(source, Figures.none(districts, *span)).rain_mm.astype(np.float32)
        is_changed = ~are_same(mean_mm, was_mm)
        changed = long_form(districts.areas, dates_between(*span), is_changed, rain_mm=mean_mm)
        add_area_readings(db, batch_id, source, changed)


def _put_field(db: Database, batch_id: int, field_mm: Rain, span: Span) -> None:
    """Only the days that changed."""
    was_mm = field_table().read_best(db, *span, [Source.GAUGES])
    is_due = ~np.isclose(field_mm, was_mm, equal_nan=True).all(axis=1)
    field_table().add(db, batch_id, Source.GAUGES, dates_between(*span)[is_due], field_mm[is_due])

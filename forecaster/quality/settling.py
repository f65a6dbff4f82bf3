"""Settling: after readings or guidance change, recomputing the verdicts and each area's figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime

import pandas as pd

from forecaster.geography.areas import DISTRICT_MAPS, DISTRICTS_33
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import Indices
from forecaster.quality.day_faults import COPY_DAYS
from forecaster.quality.evidence import read_evidence, read_year_faults
from forecaster.quality.gauge_faults import MEMORY_DAYS
from forecaster.quality.gauge_settling import put_gauge_results
from forecaster.quality.judging import judge
from forecaster.quality.points import Region
from forecaster.quality.ranking import best_figures
from forecaster.quality.verdict_rows import cell_rows, verdict_rows
from forecaster.quality.wettest_days import shipped_records
from forecaster.quality.year_faults import YearFault
from forecaster.rain.days import DAY, Span, stretches
from forecaster.rain.figures import Figures
from forecaster.rain.sources import GRID_SOURCES, Source
from forecaster.store.areas import read_atlas
from forecaster.store.batches import add_batch, changed_span, newest_batch, take_unsettled_span
from forecaster.store.cells import field_table, window_table
from forecaster.store.connection import Database, transaction
from forecaster.store.figures import newest_readings, put_figures
from forecaster.store.gauge_sites import known_sites
from forecaster.store.verdicts import (
    changed_guidance_span,
    put_verdicts,
    withheld_districts,
    year_verdicts,
)

# Long spans are taken a stretch at a time, which bounds the memory that a century takes.
STRETCH_AREA_DAYS = 700_000
STRETCH_DAYS = 4000
STRETCH_GAUGE_DAYS = 4_000_000
# A change can alter the verdicts of so many days before it, and after it.
REACH_BACK = 2 * COPY_DAYS * DAY
REACH_ON = MEMORY_DAYS * DAY


@contextmanager
def changing_readings(db: Database, *, now: datetime) -> Iterator[Atlas]:
    """One transaction for any change to readings. It settles once, however many files come."""
    with transaction(db):
        before, atlas = newest_batch(db), read_atlas(db)
        if span := take_unsettled_span(db):
            add_batch(db, "upgrade", "upgrade", now=now, first_date=span[0], last_date=span[1])
        yield atlas
        if span := _affected_span(db, after_batch=before):
            settle_figures(db, atlas, *settle_verdicts(db, atlas, span, now=now))


def settle_verdicts(db: Database, atlas: Atlas, span: Span, *, now: datetime) -> Span:
    """Judge these days, and the rest of any year whose verdict changed. Returns the days judged."""
    region, sites = Region(atlas, shipped_records()), known_sites(db)
    faults = read_year_faults(db, region, span[0].year, span[1].year)
    span = _with_changed_years(db, span, faults)
    gauge_span = changed_span(db, after_batch=0, source=Source.GAUGES)
    has_gauges = bool(gauge_span and gauge_span[0] <= span[1] and span[0] <= gauge_span[1])
    if has_gauges:
        add_batch(db, "gauges", "gauge averages", now=now, first_date=span[0], last_date=span[1])
    batch_id = newest_batch(db)
    days = min(STRETCH_DAYS, max(STRETCH_GAUGE_DAYS // (len(sites) + 1), MEMORY_DAYS))
    for own in stretches(*span, days):
        evidence = read_evidence(db, region, sites, own[0] - REACH_ON, own[1] + REACH_BACK)
        judge(evidence.cross_check, faults)
        sources, own_days = evidence.cross_check.sources, evidence.days_of(own)
        verdicts = verdict_rows(evidence, own_days, faults)
        put_verdicts(db, batch_id, verdicts, cell_rows(sources, own_days), own)
        if has_gauges:
            put_gauge_results(db, batch_id, atlas, evidence.gauges, own, own_days)
    return span


def settle_figures(db: Database, atlas: Atlas, first_date: date, last_date: date) -> None:
    areas = atlas.distinct
    for span in stretches(first_date, last_date, STRETCH_AREA_DAYS // len(areas)):
        figures = best_figures(
            Figures.none(areas, *span),
            areas,
            newest_readings(db, areas, *span, as_sent=False),
            field_table().read(db, *span),
            window_table().read(db, *span),
            _withheld(db, areas, span),
        )
        put_figures(db, newest_batch(db), figures)


def _affected_span(db: Database, *, after_batch: int) -> Span | None:
    """Never beyond the days that have readings, so that guidance for tomorrow costs nothing."""
    held = changed_span(db, after_batch=0)
    if held is None:
        return None
    changes = [
        change
        for change in (
            changed_span(db, after_batch=after_batch),
            changed_guidance_span(db, after_batch=after_batch),
        )
        if change and change[0] <= held[1] and held[0] <= change[1]
    ]
    if not changes:
        return None
    first_dates, last_dates = zip(*changes, strict=True)
    return max(min(first_dates) - REACH_BACK, held[0]), min(max(last_dates) + REACH_ON, held[1])


def _with_changed_years(db: Database, span: Span, faults: Sequence[YearFault]) -> Span:
    stored = year_verdicts(db, date(span[0].year, 1, 1), date(span[1].year, 12, 31))
    found = {(fault.source, fault.year, fault.why) for fault in faults}
    if years := [year for _, year, _ in stored ^ found]:
        return min(span[0], date(min(years), 1, 1)), max(span[1], date(max(years), 12, 31))
    return span


def _withheld(db: Database, areas: Atlas, span: Span) -> dict[Source, tuple[Indices, Indices]]:
    """By source, the days and areas of the district averages that are not believed."""
    withheld = {}
    for name, rows in withheld_districts(db, *span).groupby("source"):
        source = Source(str(name))
        # A grid's figures on the new map are made from its cells, which are withheld themselves.
        maps = [DISTRICTS_33] if source in GRID_SOURCES else DISTRICT_MAPS
        places = [(area.name, at) for at, area in enumerate(areas) if area.area_set in maps]
        rows = rows.merge(pd.DataFrame(places, columns=["district", "place"]))
        withheld[source] = rows["day"].to_numpy(), rows["place"].to_numpy()
    return withheld

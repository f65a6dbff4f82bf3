"""After any change to the readings, working out again whatever follows from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime

from forecaster.geography.atlas import Atlas
from forecaster.quality.gauge_settling import settle_gauges
from forecaster.quality.ranking import best_figures
from forecaster.rain.days import stretches
from forecaster.rain.figures import Figures
from forecaster.rain.sources import Source
from forecaster.store.areas import read_atlas
from forecaster.store.batches import add_batch, changed_span, newest_batch, take_unsettled_span
from forecaster.store.cells import field_table, window_table
from forecaster.store.connection import Database, transaction
from forecaster.store.figures import newest_readings, put_figures

# Figures are settled this many area-days at a time, which bounds the memory that a century takes.
STRETCH_AREA_DAYS = 700_000


@contextmanager
def changing_readings(db: Database, *, now: datetime) -> Iterator[Atlas]:
    """One transaction for any change to readings. It settles once, however many files come."""
    with transaction(db):
        before, atlas = newest_batch(db), read_atlas(db)
        if span := take_unsettled_span(db):
            add_batch(db, "upgrade", "new areas", now=now, first_date=span[0], last_date=span[1])
        yield atlas
        if span := changed_span(db, after_batch=before, source=Source.GAUGES):
            settle_gauges(db, atlas, *span, now=now)
        if span := changed_span(db, after_batch=before):
            settle_figures(db, atlas, *span)


def settle_figures(db: Database, atlas: Atlas, first_date: date, last_date: date) -> None:
    areas = atlas.distinct
    for span in stretches(first_date, last_date, STRETCH_AREA_DAYS // len(areas)):
        figures = best_figures(
            Figures.none(areas, *span),
            areas,
            newest_readings(db, areas, *span),
            field_table().read(db, *span),
            window_table().read(db, *span),
        )
        put_figures(db, newest_batch(db), figures)

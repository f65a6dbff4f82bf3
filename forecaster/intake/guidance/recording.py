"""Entering guidance in the warehouse."""

from datetime import datetime

from forecaster.intake.recording import refuse_mixing
from forecaster.rain.sources import Source
from forecaster.store.batches import BatchKind, add_batch
from forecaster.store.connection import Database


def open_guidance_batch(
    db: Database,
    kind: BatchKind,
    name: str,
    *,
    now: datetime,
    digest: str | None = None,
    is_simulated: bool = False,
) -> int:
    """It has no span of rain days, as it alters no reading, and a source only if it is made up."""
    source = Source.SIMULATED if is_simulated else None
    refuse_mixing(db, name, source)
    return add_batch(db, kind, name, now=now, digest=digest, source=source)

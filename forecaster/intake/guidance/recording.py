"""Entering guidance in the warehouse."""

from collections.abc import Sequence
from datetime import datetime

from forecaster.intake.recording import refuse_mixing
from forecaster.quality.settling import changing_readings
from forecaster.rain.guidance import GuidanceRun, model_title
from forecaster.rain.sources import Source
from forecaster.store.batches import BatchKind, add_batch
from forecaster.store.connection import Database
from forecaster.store.guidance import add_runs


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


def record_fetched_runs(db: Database, runs: Sequence[GuidanceRun], *, now: datetime) -> None:
    """Each is a download of its own, which can be withdrawn by its name."""
    with changing_readings(db, now=now) as atlas:
        for run in runs:
            name = f"{model_title(run.model)} {run.run_at:%Y-%m-%d %H} UTC"
            add_runs(db, atlas, [run], batch_ids=[open_guidance_batch(db, "fetch", name, now=now)])

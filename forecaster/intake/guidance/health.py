"""How fresh each weather model is, and whether it has changed. Quick: it loads no array library."""

from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from forecaster.config import Sources
from forecaster.intake.guidance.plan import enabled_products
from forecaster.rain.arrival import first_run_start, is_fresh, last_run_start
from forecaster.rain.days import DAY
from forecaster.rain.guidance import model_title
from forecaster.store.batches import LATEST
from forecaster.store.connection import Database
from forecaster.store.held_runs import HeldRun, held_runs, newest_runs

# For so long an upgrade is news, and a model that only comes in files is still expected.
RECENT_SPAN = 30 * DAY


@dataclass(frozen=True)
class Upgrade:
    model: str
    run_at: datetime
    """The first run of the new version."""
    old_version: str
    new_version: str

    def __str__(self) -> str:
        return (
            f"{model_title(self.model)} went from version {self.old_version} to "
            f"{self.new_version} with its run of {self.run_at:%Y-%m-%d %H} UTC, so its "
            "calibration may be stale. `forecaster calibrate` mends that after some weeks of rain."
        )


@dataclass(frozen=True)
class ModelHealth:
    model: str
    run_at: datetime | None
    """The start of its newest run; None if it is switched on and has brought none."""
    is_fresh: bool
    is_usable: bool
    """Young enough to guide the day's forecast."""
    upgrade: Upgrade | None

    @property
    def title(self) -> str:
        return model_title(self.model)

    @property
    def sentence(self) -> str:
        if self.run_at is None:
            return f"{self.title} has brought no run yet."
        state = "fresh" if self.is_fresh else "late" if self.is_usable else "too old to use"
        age = f"{self.title} is {state}: its newest run is of {self.run_at:%Y-%m-%d %H} UTC."
        return f"{age} {self.upgrade}" if self.upgrade else age


def guidance_health(
    db: Database,
    sources: Sources,
    *,
    today: date,
    as_of: int = LATEST,
    until: datetime | None = None,
) -> list[ModelHealth]:
    """The models that are switched on, and any other that had a run lately.

    `until` is the last start that counts, as for a hindcast; by default, today's last.
    """
    due_at = last_run_start(today)
    until = until or due_at + DAY
    newest = newest_runs(db, until=until, as_of=as_of)
    recent = held_runs(db, due_at - 2 * RECENT_SPAN, until, as_of=as_of) if newest else []
    upgrades = {
        each.model: each for each in _upgrades(recent) if each.run_at >= due_at - RECENT_SPAN
    }
    models = [product.model for product in enabled_products(sources)]
    models += sorted(model for model, run in newest.items() if run.run_at >= due_at - RECENT_SPAN)
    return [
        _health(model, newest.get(model), upgrades.get(model), today)
        for model in dict.fromkeys(models)
    ]


def has_fresh_guidance(db: Database, *, today: date) -> bool:
    """Some model's run of last evening or later covers tomorrow's rain day."""
    due_at = last_run_start(today)
    return any(
        is_fresh(run.run_at, today) and run.first_date <= today + DAY <= run.last_date
        for run in held_runs(db, due_at - DAY, due_at + DAY)
    )


def _health(model: str, run: HeldRun | None, upgrade: Upgrade | None, today: date) -> ModelHealth:
    if run is None:
        return ModelHealth(model, None, is_fresh=False, is_usable=False, upgrade=None)
    is_usable = run.run_at >= first_run_start(today) and run.last_date > today
    return ModelHealth(model, run.run_at, is_fresh(run.run_at, today), is_usable, upgrade)


def _upgrades(runs: list[HeldRun]) -> list[Upgrade]:
    marked = sorted((run for run in runs if run.version), key=lambda run: (run.model, run.run_at))
    return [
        Upgrade(new.model, new.run_at, old.version, new.version)
        for old, new in pairwise(marked)
        if old.model == new.model and old.version != new.version
    ]

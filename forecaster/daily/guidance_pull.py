"""Today's guidance, fetched while the readings are. With none to fetch, no array library loads."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import TYPE_CHECKING

from forecaster.daily.desk import Desk
from forecaster.errors import reason_of
from forecaster.intake.guidance.health import guidance_health
from forecaster.intake.guidance.plan import plan_today
from forecaster.rain.arrival import is_fresh
from forecaster.rain.days import ist_date
from forecaster.rain.guidance import model_title
from forecaster.store.connection import Database
from forecaster.store.notices import post_notice

if TYPE_CHECKING:
    from forecaster.intake.guidance.fetching import Outcome

log = logging.getLogger(__name__)


@contextmanager
def pulling_guidance(
    db: Database, desk: Desk, faults: list[str], *, now: datetime, once_a_day: bool
) -> Iterator[None]:
    """Download during the block, and store at its end. Adds a fault for each model left stale."""
    plan = plan_today(db, desk.config.sources, now=now, once_a_day=once_a_day)
    if not plan:
        yield
        return
    from forecaster.intake.guidance.fetching import BackgroundFetch
    from forecaster.intake.guidance.recording import record_fetched_runs

    fetch, today = BackgroundFetch(plan), ist_date(now)
    yield
    outcomes = fetch.finish()
    faults += filter(None, (_fault(outcome, today) for outcome in outcomes))
    try:
        record_fetched_runs(db, [outcome.run for outcome in outcomes if outcome.run], now=now)
    except Exception as error:
        faults.append(f"The guidance could not be stored: {reason_of(error)}")
    for model in guidance_health(db, desk.config.sources, today=today):
        if model.upgrade:
            key = f"upgrade {model.model} {model.upgrade.run_at}"
            post_notice(desk.home, str(model.upgrade), key=key)


def _fault(outcome: "Outcome", today: date) -> str | None:
    """A fault is only logged if an earlier run of the model is still fresh."""
    title = model_title(outcome.wanted.product.model)
    newest_at = outcome.run.run_at if outcome.run else outcome.wanted.held_at
    causes = [str(fault) for fault in outcome.real_faults or outcome.faults]
    if not outcome.is_finished:
        causes.insert(0, "the three minutes for guidance ran out.")
    if newest_at and is_fresh(newest_at, today):
        for fault in outcome.real_faults:
            log.warning("%s is taken from its run of %s UTC: %s", title, _hour(newest_at), fault)
        return None
    state = f"has no run after that of {_hour(newest_at)} UTC" if newest_at else "is missing"
    return f"{title} {state}: {causes[0]}" if causes else None


def _hour(run_at: datetime) -> str:
    return f"{run_at:%Y-%m-%d %H}"

"""Today's readings from IMD. With none to fetch, no array library loads."""

from datetime import datetime

from forecaster.daily.desk import Desk
from forecaster.daily.feed_health import awaits_readings
from forecaster.errors import reason_of
from forecaster.intake.feeds import fetch_plan
from forecaster.rain.days import ist_date
from forecaster.store.connection import Database
from forecaster.store.issues import find_issue
from forecaster.store.ledger import read_answers

# Leaves time to store the last download within five minutes.
FETCH_BUDGET_SECONDS = 290


def pull_readings(db: Database, desk: Desk, *, now: datetime, is_scheduled: bool) -> list[str]:
    """Returns the sources' faults, none of which may stop the run."""
    try:
        return _fetch(db, desk, now, is_scheduled)
    except Exception as error:
        return [f"IMD's readings could not be stored: {reason_of(error)}"]


def _fetch(db: Database, desk: Desk, now: datetime, is_scheduled: bool) -> list[str]:
    today, sources = ist_date(now), desk.config.sources
    plan = fetch_plan.plan_daily(db, sources, today=today)
    if plan and is_scheduled:
        # Late readings are still asked for once the forecast has gone without them.
        is_waiting = not find_issue(db, today) or awaits_readings(db, sources, today=today)
        answers = read_answers(desk.home)
        plan = fetch_plan.without_repeats(plan, answers, today=today, is_waiting=is_waiting)
    if not plan:
        return []
    from forecaster.intake.feeds.fetching import fetch

    summary = fetch(
        desk.home,
        sources,
        plan,
        now=now,
        progress=desk.progress,
        budget_seconds=FETCH_BUDGET_SECONDS,
    )
    return summary.problems

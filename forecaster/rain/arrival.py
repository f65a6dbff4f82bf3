"""What was known when. Fetching, the daily run, hindcasts, backtests and training all ask here.

At 09:30 IST on issue date D, a desk holds at best:

- IMD's grids and district table up to rain day D-1;
- the office's own readings up to rain day D, which say nothing of the rain outside the state;
- the weather models' runs that started by 18 UTC on D-1.

The delay is the age of the newest reading, so only at delay 0 is a day known in part. A live run
is the exception to all this, as it knows whatever the warehouse holds. It loads no array library.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from forecaster.rain.days import DAY
from forecaster.rain.guidance import GuidanceRun

IMD_DELAY_DAYS = 1
BETWEEN_RUNS = timedelta(hours=6)
# A run guides a forecast until it is this much older than the last one of that morning.
MAX_RUN_AGE = 2 * DAY


def whole_day_delay(delay_days: int, *, is_live: bool) -> int:
    """The age of the newest rain day that is known with its grid, and not just from the office."""
    return delay_days if is_live else max(delay_days, IMD_DELAY_DAYS)


def last_run_start(issue_date: date) -> datetime:
    """A weather model's run that started after this was not yet published at 09:30 IST."""
    return datetime.combine(issue_date - DAY, time(18, tzinfo=UTC))


def first_run_start(issue_date: date) -> datetime:
    """A run that started before this is too old to guide the day's forecast."""
    return last_run_start(issue_date) - MAX_RUN_AGE


def run_span(first_issue_date: date, last_issue_date: date) -> tuple[datetime, datetime]:
    """The first and last start of a run that hindcasts of these dates may use."""
    return first_run_start(first_issue_date), last_run_start(last_issue_date)


def is_fresh(run_at: datetime, issue_date: date) -> bool:
    """Whether a run is the last that the morning could have, or the one before it."""
    return run_at >= last_run_start(issue_date) - BETWEEN_RUNS


def runs_known_on(
    runs: Sequence[GuidanceRun], issue_date: date, *, is_live: bool = False
) -> Sequence[GuidanceRun]:
    """Those that may guide the day's forecast, from runs in the order of their starts."""
    first = bisect_left(runs, first_run_start(issue_date), key=lambda run: run.run_at)
    end = bisect_right(runs, last_run_start(issue_date), key=lambda run: run.run_at)
    return runs[first : None if is_live else end]

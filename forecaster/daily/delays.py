"""How old a desk's newest readings usually are. Quick: it loads no array library."""

import math
from collections.abc import Collection, Iterable
from datetime import date
from statistics import median_high

from forecaster.rain.days import DAY, MAX_DELAY_DAYS, USUAL_DELAY_DAYS
from forecaster.rain.sources import OFFICE_SOURCES
from forecaster.store.connection import Database
from forecaster.store.freshness import share_read_from
from forecaster.store.issues import issued_delays

RECENT_SPAN = 30 * DAY
# A desk has the delay that this share of its districts meet, so a few early gauges do not set it.
USUAL_SHARE = 0.75


def usual_delay_days(db: Database, issue_date: date, todays_ages: Collection[float] = ()) -> int:
    """That of the month's issued forecasts; with none, 0 if the office reads its own, else 1."""
    since, until = issue_date - RECENT_SPAN, issue_date - DAY
    delays = [_delay_of_most(ages) for ages in issued_delays(db, since, until)]
    if todays_ages:
        delays.append(_delay_of_most(todays_ages))
    if delays:
        return median_high(delays)
    is_local = share_read_from(db, OFFICE_SOURCES, since, issue_date) >= USUAL_SHARE
    return 0 if is_local else USUAL_DELAY_DAYS


def _delay_of_most(ages: Iterable[float]) -> int:
    fresh = sorted(age for age in ages if age <= MAX_DELAY_DAYS) or [MAX_DELAY_DAYS]
    return int(fresh[math.ceil(USUAL_SHARE * (len(fresh) - 1))])

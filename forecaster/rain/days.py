"""Rain days: day D is the 24 hours that end at 08:30 IST on D."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone

# India keeps no summer time, so a fixed offset is exact and needs no zone database.
IST = timezone(timedelta(hours=5, minutes=30), "IST")
READING_TIME = time(8, 30, tzinfo=IST)
DAY = timedelta(days=1)

LEAD_DAYS = (1, 2, 3, 4, 5)
USUAL_DELAY_DAYS = 1
MAX_DELAY_DAYS = 3
MONSOON_MONTHS = (6, 7, 8, 9)

# The first and last date, both included.
Span = tuple[date, date]
Clock = Callable[[], datetime]


def ist_now() -> datetime:
    return datetime.now(IST)


def ist_date(instant: datetime) -> date:
    return instant.astimezone(IST).date()


def window(rain_date: date) -> tuple[datetime, datetime]:
    """The instants at which a rain day begins and ends."""
    ends_at = datetime.combine(rain_date, READING_TIME)
    return ends_at - DAY, ends_at


def last_ended_day(instant: datetime) -> date:
    """The newest rain day that can have been read by then."""
    today = ist_date(instant)
    return today if instant >= window(today)[1] else today - DAY


def stretches(first_date: date, last_date: date, days: int) -> list[tuple[date, date]]:
    """A span cut into consecutive ones of at most this many days."""
    starts = date_range(first_date, last_date)[::days]
    return [(start, min(start + (days - 1) * DAY, last_date)) for start in starts]


def date_range(first_date: date, last_date: date) -> list[date]:
    """Every date from the first to the last, both included."""
    return [first_date + offset * DAY for offset in range((last_date - first_date).days + 1)]

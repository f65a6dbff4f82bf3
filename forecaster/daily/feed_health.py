"""Whether the readings are in and the feeds look well. Quick: it loads no array library."""

from datetime import date

from forecaster.config import Config, Sources
from forecaster.intake.feeds.fetch_plan import GRIDS
from forecaster.intake.guidance.health import has_fresh_guidance
from forecaster.model.versions import GUIDED, design_of
from forecaster.rain.days import DAY, MAX_DELAY_DAYS
from forecaster.rain.sources import Source
from forecaster.store.connection import Database
from forecaster.store.freshness import districts_read_since, newest_by_source

USUAL_SPAN = 7 * DAY
# IMD's table often lacks a district or two, which is no reason to hold the others back.
ENOUGH_DISTRICTS = 0.9


def awaits_readings(db: Database, sources: Sources, *, today: date) -> bool:
    """Yesterday is lacking from the districts that usually report, or from a working grid.

    The grid is waited for even when every district is in, as it alone shows the rain upstream.
    """
    usual = districts_read_since(db, today - USUAL_SPAN)
    is_short = districts_read_since(db, today - DAY) < max(ENOUGH_DISTRICTS * usual, 1)
    grid_date = _newest_date(newest_by_source(db), GRIDS) if sources.imd_grid.enabled else None
    return is_short or _is_late(grid_date, today)


def is_guided(db: Database, config: Config, *, today: date) -> bool:
    """The official model has fresh guidance, beside which yesterday's readings add little."""
    return design_of(config.model.official) == GUIDED and has_fresh_guidance(db, today=today)


def feed_notices(db: Database, config: Config, *, today: date) -> list[str]:
    """A feed that has stopped gives no error, so it is found from the age of its readings."""
    oldest_fresh = today - MAX_DELAY_DAYS * DAY
    notices, newest = [], newest_by_source(db)
    for label, settings, delivered_as in (
        ("IMD's grid", config.sources.imd_grid, GRIDS),
        ("IMD's district table", config.sources.imd_district, [Source.DISTRICT_TABLE]),
    ):
        if not settings.enabled:
            continue
        newest_date = _newest_date(newest, delivered_as)
        if newest_date is None:
            notices.append(f"{label} has brought no readings yet.")
        elif newest_date < oldest_fresh:
            notices.append(f"{label} has stopped: its newest readings are of {newest_date}.")
        elif (
            delivered_as == GRIDS
            and _is_late(newest_date, today)
            and not is_guided(db, config, today=today)
        ):
            notices.append(f"{label} lacks yesterday, so rain upstream of the state went unseen.")
    return notices


def _newest_date(newest: dict[Source, date], sources: list[Source]) -> date | None:
    return max((newest[source] for source in sources if source in newest), default=None)


def _is_late(newest_date: date | None, today: date) -> bool:
    """Behind, but not so far that it counts as stopped."""
    return newest_date is not None and 1 < (today - newest_date).days <= MAX_DELAY_DAYS

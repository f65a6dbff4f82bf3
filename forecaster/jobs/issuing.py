"""Making and storing one day's forecast, with the hindcasts that its accuracy section needs."""

from collections.abc import Sequence
from datetime import date, datetime
from statistics import median_high

import numpy as np
import pandas as pd

from forecaster.config import Config
from forecaster.domain.days import (
    DAY,
    LEAD_DAYS,
    MAX_DELAY_DAYS,
    USUAL_DELAY_DAYS,
    date_range,
    ist_date,
)
from forecaster.domain.history import History
from forecaster.domain.issues import ACCURACY_WINDOW_DAYS, Issue, Kind
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.model.catalogue import DAILY_MODELS, Model, load_model
from forecaster.model.forecasting import HISTORY_DAYS, forecast
from forecaster.store.batches import add_batch
from forecaster.store.connection import Database, transaction
from forecaster.store.forecasts import add_issued, covered_issue_dates, put_hindcasts
from forecaster.store.freshness import reading_span
from forecaster.store.history import read_history
from forecaster.store.issues import add_issue, find_issue, read_issues

ACCURACY_SPAN = (max(ACCURACY_WINDOW_DAYS) + MAX_DELAY_DAYS + max(LEAD_DAYS)) * DAY
USUAL_DELAY_SPAN = 30 * DAY


def issue_forecast(
    db: Database,
    home: Home,
    config: Config,
    issue_date: date,
    *,
    now: datetime,
    notices: Sequence[str] = (),
) -> Issue:
    """Issue today's forecast, as a new revision if there is one, or hindcast a past day's."""
    delay_days = _delay_days(db, home, issue_date)
    models = daily_models(home, config)
    official = models[0]
    kind = Kind.ISSUED if issue_date == ist_date(now) else Kind.HINDCAST
    earlier = find_issue(db, issue_date)
    first_date = issue_date - ACCURACY_SPAN - (HISTORY_DAYS + MAX_DELAY_DAYS) * DAY
    history = read_history(db, first_date, issue_date)
    made = forecast_all(models, history, [issue_date], min(delay_days, MAX_DELAY_DAYS))

    with transaction(db):
        issue = Issue(
            issue_date,
            kind,
            revision=earlier.revision + 1 if earlier and earlier.kind == Kind.ISSUED else 1,
            batch_id=add_batch(db, "forecasts", f"{kind} {issue_date}", now=now),
            made_at=now,
            official_model=official.name,
            model_version=official.version,
            delay_days=delay_days,
            usual_delay_days=_usual_delay_days(db, issue_date, delay_days),
            notices=(*notices, *_lateness(made[made["model"] == official.name], delay_days)),
        )
        add_issue(db, issue)
        if kind == Kind.ISSUED:
            add_issued(db, made, issue)
        else:
            _store_hindcasts(db, made, issue, delay_days)
        if unscored := _days_without_forecast(db, history, issue):
            filling = forecast_all(models, history, unscored, issue.usual_delay_days)
            _store_hindcasts(db, filling, issue, issue.usual_delay_days)
    return issue


def daily_models(home: Home, config: Config) -> list[Model]:
    """The official model, then the others that run beside it."""
    official = load_model(config.model.official, home.models)
    others = (load_model(name, home.models) for name in DAILY_MODELS if name != official.name)
    return [official, *others]


def forecast_all(
    models: Sequence[Model], history: History, issue_dates: Sequence[date], delay_days: int
) -> pd.DataFrame:
    return pd.concat(
        [forecast(model, history, issue_dates, delay_days=delay_days) for model in models],
        ignore_index=True,
    )


def _delay_days(db: Database, home: Home, issue_date: date) -> int:
    span = reading_span(db, until=issue_date)
    if span is None:
        raise ForecasterError(
            f"There are no readings up to {issue_date} in {home.root}, so nothing was issued. "
            "Load some with `forecaster fetch` or `forecaster import PATH`."
        )
    return (issue_date - span[1]).days


def _usual_delay_days(db: Database, issue_date: date, delay_days: int) -> int:
    recent = read_issues(db, issue_date - USUAL_DELAY_SPAN, issue_date - DAY)
    delays = [issue.delay_days for issue in recent if issue.kind == Kind.ISSUED]
    return min(median_high([*delays, delay_days]), MAX_DELAY_DAYS)


def _lateness(made: pd.DataFrame, delay_days: int) -> list[str]:
    if delay_days > MAX_DELAY_DAYS:
        return [f"The newest readings are {delay_days} days old, so the forecast is climatology."]
    notices = []
    if delay_days > USUAL_DELAY_DAYS:
        notices.append(
            f"The newest readings are {delay_days} days old, which weakens the forecast."
        )
    if stale := sorted(set(made.loc[made["is_climatological"], "place"])):
        notices.append(
            f"With no recent readings, the forecast is climatology for {', '.join(stale)}."
        )
    return notices


def _days_without_forecast(db: Database, history: History, issue: Issue) -> list[date]:
    """Recent issue dates that have nothing to score yet, and had fresh readings to go on."""
    first_date, last_date = issue.issue_date - ACCURACY_SPAN, issue.issue_date - DAY
    covered = covered_issue_dates(db, first_date, last_date, issue)
    read = set(history.dates[np.isfinite(history.rain_mm).any(axis=1)].tolist())
    delays = range(issue.usual_delay_days, MAX_DELAY_DAYS + 1)
    return [
        day
        for day in date_range(first_date, last_date)
        if day not in covered and any(day - delay * DAY in read for delay in delays)
    ]


def _store_hindcasts(db: Database, made: pd.DataFrame, issue: Issue, delay_days: int) -> None:
    put_hindcasts(
        db,
        made,
        batch_id=issue.batch_id,
        delay_days=delay_days,
        official_model=issue.official_model,
    )

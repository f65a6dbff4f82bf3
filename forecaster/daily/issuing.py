"""Making and storing one day's forecast, with the hindcasts that its accuracy section needs."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.config import Config
from forecaster.daily.delays import usual_delay_days
from forecaster.errors import ForecasterError
from forecaster.geography.areas import DISTRICTS_33
from forecaster.home import Home
from forecaster.model.catalogue import Model, daily_models
from forecaster.model.forecasting import HISTORY_DAYS, forecast
from forecaster.rain.arrival import run_span
from forecaster.rain.days import (
    DAY,
    LEAD_DAYS,
    MAX_DELAY_DAYS,
    USUAL_DELAY_DAYS,
    date_range,
)
from forecaster.rain.history import History
from forecaster.rain.issues import ACCURACY_WINDOW_DAYS, Cause, Issue, Kind
from forecaster.store.areas import read_atlas
from forecaster.store.batches import add_batch
from forecaster.store.connection import Database, transaction
from forecaster.store.forecasts import add_issued, covered_issue_dates, put_hindcasts
from forecaster.store.freshness import reading_span
from forecaster.store.guidance import read_runs
from forecaster.store.history import read_history
from forecaster.store.issues import add_issue, find_issue
from forecaster.words import listed

ACCURACY_SPAN = (max(ACCURACY_WINDOW_DAYS) + MAX_DELAY_DAYS + max(LEAD_DAYS)) * DAY
# Bounds the memory of a first run, which hindcasts the whole of that span.
FILLED_DAYS_AT_A_TIME = 20


def issue_forecast(
    db: Database,
    home: Home,
    config: Config,
    issue_date: date,
    *,
    now: datetime,
    hindcast_delay_days: int | None = None,
    notices: Sequence[str] = (),
    cause: Cause = Cause.ROUTINE,
    approve: Callable[[Issue], None] = lambda _: None,
) -> Issue:
    """Issue today's forecast, as a new revision if there is one. Given a delay, hindcast.

    `approve` can read the new forecast before it is committed, and abandons it by raising.
    """
    kind = Kind.ISSUED if hindcast_delay_days is None else Kind.HINDCAST
    delay_days = _delay_days(db, home, issue_date, withheld_days=hindcast_delay_days or 0)
    models = daily_models(config.model.official, home.models)
    earlier = find_issue(db, issue_date)
    first_date = issue_date - ACCURACY_SPAN - (HISTORY_DAYS + MAX_DELAY_DAYS) * DAY
    history = read_history(db, read_atlas(db), first_date, issue_date)
    first_run_at, last_run_at = run_span(issue_date, issue_date)
    made = forecast(
        models,
        history,
        [issue_date],
        delay_days=min(delay_days, MAX_DELAY_DAYS),
        is_live=kind == Kind.ISSUED,
        runs=read_runs(db, first_run_at, now if kind == Kind.ISSUED else last_run_at),
    )
    ages = _ages_in_days(made)
    usual_days = hindcast_delay_days
    if usual_days is None:
        usual_days = usual_delay_days(db, issue_date, ages.values())

    with transaction(db):
        issue = Issue(
            issue_date,
            kind,
            revision=earlier.revision + 1 if earlier and earlier.kind == Kind.ISSUED else 1,
            batch_id=add_batch(db, "forecasts", f"{kind} {issue_date}", now=now),
            made_at=now,
            official_model=models[0].name,
            model_version=models[0].version,
            delay_days=delay_days,
            usual_delay_days=usual_days,
            notices=(*notices, *_lateness(ages, delay_days, is_guided=_is_guided(made, models[0]))),
            cause=cause,
        )
        add_issue(db, issue)
        if kind == Kind.ISSUED:
            add_issued(db, made, issue)
            approve(issue)
        else:
            _store_hindcasts(db, made, issue, delay_days)
        _fill_hindcasts(db, history, models, issue)
    return issue


def _fill_hindcasts(db: Database, history: History, models: Sequence[Model], issue: Issue) -> None:
    unscored = _days_without_forecast(db, history, models, issue)
    for first in range(0, len(unscored), FILLED_DAYS_AT_A_TIME):
        days = unscored[first : first + FILLED_DAYS_AT_A_TIME]
        runs = read_runs(db, *run_span(days[0], days[-1]))
        made = forecast(models, history, days, delay_days=issue.usual_delay_days, runs=runs)
        _store_hindcasts(db, made, issue, issue.usual_delay_days)


def _delay_days(db: Database, home: Home, issue_date: date, *, withheld_days: int) -> int:
    until = issue_date - withheld_days * DAY
    span = reading_span(db, until=until)
    if span is None:
        raise ForecasterError(
            f"There are no readings up to {until} in {home.root}, so nothing was issued. "
            "Load some with `forecaster fetch` or `forecaster import PATH`."
        )
    return (issue_date - span[1]).days


def _ages_in_days(made: pd.DataFrame) -> dict[str, float]:
    """Of each district's newest reading; infinite where the models saw none."""
    made = made[made["area_set"] == DISTRICTS_33].drop_duplicates("area")
    ages = (made["issue_date"] - made["newest_reading_date"]).dt.days.astype(float).fillna(np.inf)
    return dict(zip(made["area"], ages, strict=True))


def _is_guided(made: pd.DataFrame, official: Model) -> bool:
    return bool(made["guidance_run_at"][made["model"] == official.name].notna().any())


def _lateness(ages: Mapping[str, float], delay_days: int, *, is_guided: bool) -> list[str]:
    without_readings = "rests on the weather models alone" if is_guided else "is climatology"
    if delay_days > MAX_DELAY_DAYS:
        return [
            f"The newest readings are {delay_days} days old, so the forecast {without_readings}."
        ]
    notices = []
    for age in range(USUAL_DELAY_DAYS + 1, MAX_DELAY_DAYS + 1):
        if late := [name for name in ages if ages[name] == age]:
            where = "" if len(late) == len(ages) else f" for {listed(late)}"
            effect = "" if is_guided else ": the forecast is weaker"
            notices.append(f"The newest readings are {age} days old{where}{effect}.")
    # A district that this desk never reads is no news.
    if stale := [name for name in ages if MAX_DELAY_DAYS < ages[name] < np.inf]:
        notices.append(
            f"With no recent readings, the forecast {without_readings} for {listed(stale)}."
        )
    return notices


def _days_without_forecast(
    db: Database, history: History, models: Sequence[Model], issue: Issue
) -> list[date]:
    """Recent issue dates that had fresh readings, but lack an up-to-date forecast to score."""
    first_date, last_date = issue.issue_date - ACCURACY_SPAN, issue.issue_date - DAY
    versions = [model.version for model in models]
    covered = covered_issue_dates(
        db,
        first_date,
        last_date,
        issue,
        versions=versions,
        history_days=HISTORY_DAYS,
        run_span=run_span(first_date, first_date),
    )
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

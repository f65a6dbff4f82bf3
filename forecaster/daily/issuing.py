"""Making and storing one day's forecast, with the hindcasts that its accuracy section needs."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from statistics import median_high

import numpy as np
import pandas as pd

from forecaster.config import Config
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.model.catalogue import DAILY_MODELS, Model, load_model
from forecaster.model.forecasting import HISTORY_DAYS, forecast
from forecaster.rain.days import (
    DAY,
    LEAD_DAYS,
    MAX_DELAY_DAYS,
    USUAL_DELAY_DAYS,
    date_range,
    ist_date,
)
from forecaster.rain.history import History
from forecaster.rain.issues import ACCURACY_WINDOW_DAYS, Issue, Kind
from forecaster.store.batches import add_batch
from forecaster.store.connection import Database, transaction
from forecaster.store.forecasts import add_issued, covered_issue_dates, issued_delays, put_hindcasts
from forecaster.store.freshness import reading_span
from forecaster.store.history import read_history
from forecaster.store.issues import add_issue, find_issue
from forecaster.words import listed

ACCURACY_SPAN = (max(ACCURACY_WINDOW_DAYS) + MAX_DELAY_DAYS + max(LEAD_DAYS)) * DAY
USUAL_DELAY_SPAN = 30 * DAY
# A desk has the delay that this share of its districts meet, so a few early gauges do not set it.
USUAL_DELAY_SHARE = 0.75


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

    ages = _ages_in_days(made)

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
            usual_delay_days=_usual_delay_days(db, issue_date, ages),
            notices=(*notices, *_lateness(ages, delay_days)),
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


def _ages_in_days(made: pd.DataFrame) -> dict[str, float]:
    """Of each district's newest reading; infinite where the models saw none."""
    ages = (made["issue_date"] - made["newest_reading_date"]).dt.days.astype(float).fillna(np.inf)
    return dict(zip(made["place"], ages, strict=True))


def _usual_delay_days(db: Database, issue_date: date, ages: Mapping[str, float]) -> int:
    def delay_of(day_ages: Iterable[float]) -> int:
        fresh = [age for age in day_ages if age <= MAX_DELAY_DAYS] or [MAX_DELAY_DAYS]
        return int(np.quantile(fresh, USUAL_DELAY_SHARE, method="higher"))

    recent = issued_delays(db, issue_date - USUAL_DELAY_SPAN, issue_date - DAY)
    return median_high(map(delay_of, [*recent, ages.values()]))


def _lateness(ages: Mapping[str, float], delay_days: int) -> list[str]:
    if delay_days > MAX_DELAY_DAYS:
        return [f"The newest readings are {delay_days} days old, so the forecast is climatology."]
    notices = []
    for age in range(USUAL_DELAY_DAYS + 1, MAX_DELAY_DAYS + 1):
        if late := [name for name in ages if ages[name] == age]:
            where = "" if len(late) == len(ages) else f" for {listed(late)}"
            notices.append(
                f"The newest readings are {age} days old{where}: the forecast is weaker."
            )
    # A district that this desk never reads is no news.
    if stale := [name for name in ages if MAX_DELAY_DAYS < ages[name] < np.inf]:
        notices.append(f"With no recent readings, the forecast is climatology for {listed(stale)}.")
    return notices


def _days_without_forecast(db: Database, history: History, issue: Issue) -> list[date]:
    """Recent issue dates that had fresh readings, but have no up-to-date forecast to score."""
    first_date, last_date = issue.issue_date - ACCURACY_SPAN, issue.issue_date - DAY
    covered = covered_issue_dates(db, first_date, last_date, issue, history_days=HISTORY_DAYS)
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

"""Hindcasting a span of past days with several models, and scoring them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.config import Config
from forecaster.errors import ForecasterError, UsageError
from forecaster.geography.areas import DISTRICTS_33
from forecaster.geography.grids import Rain
from forecaster.home import Home
from forecaster.model.catalogue import BASELINES, Model, daily_models, load_model, model_name
from forecaster.model.forecasting import HISTORY_DAYS, forecast
from forecaster.model.versions import Level
from forecaster.rain.classes import EVENT_MM, INTENSITY_BY_LABEL
from forecaster.rain.days import DAY, LEAD_DAYS, MAX_DELAY_DAYS, date_range, ist_date
from forecaster.rain.history import History, places_of
from forecaster.store.areas import read_atlas
from forecaster.store.batches import add_batch
from forecaster.store.connection import Database, transaction
from forecaster.store.forecasts import put_hindcasts
from forecaster.store.freshness import is_simulated
from forecaster.store.gauges import read_gauge_history
from forecaster.store.history import read_history
from forecaster.store.scores import put_scores
from forecaster.verification.scorecard import Evaluation, Hindcasts, Scorecard, flatten, score

# Forecast this many issue dates at a time, so that a century takes no more rows in memory.
CHUNK_DAYS = 400
CLASS_MM = {label: each.from_mm for label, each in INTENSITY_BY_LABEL.items()}
SCORED_COLUMNS = ["forecast_mm", "median_mm", "class_mm", "in_training", *EVENT_MM]


@dataclass(frozen=True)
class Backtest:
    first_date: date
    last_date: date
    """Target dates."""
    model_names: Sequence[str]
    delay_days: int
    level: Level = Level.DISTRICT
    is_state_only: bool = False


def run_backtest(
    db: Database, home: Home, config: Config, backtest: Backtest, *, now: datetime
) -> Evaluation:
    """Stores the scores, and the hindcasts where they are ones that the daily run could make."""
    if not backtest.first_date <= backtest.last_date <= ist_date(now):
        raise UsageError("--from must not be after --to, and --to must not be in the future.")
    history = _history(db, backtest)
    models = _models(home, config, backtest)
    with transaction(db):
        batch_id = add_batch(db, "forecasts", "backtest", now=now)
        official_model = model_name(config.model.official, home.models)
        hindcasts = _hindcast(db, backtest, models, history, batch_id, official_model)
        evaluation = _evaluate(backtest, history, hindcasts, is_simulated=is_simulated(db))
        _store_scores(db, evaluation, batch_id)
    return evaluation


def _evaluate(
    backtest: Backtest, history: History, hindcasts: Sequence[Hindcasts], *, is_simulated: bool
) -> Evaluation:
    days = (backtest.last_date - backtest.first_date).days + 1
    dates, observed_mm = history.dates[-days:], history.rain_mm[-days:]
    places, other_sets = history.places, {}
    if backtest.level == Level.DISTRICT:
        for area_set in history.atlas.sets:
            areas = history.atlas.of_set(area_set)
            at = history.place_areas.positions(area.original for area in areas)
            theirs = [each.at(at) for each in hindcasts]
            other_sets[area_set] = score(theirs, observed_mm[:, at], dates, places_of(areas))
        districts = history.atlas.districts
        places = places_of(districts)
        observed_mm = observed_mm[:, history.place_areas.positions(districts)]
        scorecards = other_sets.pop(DISTRICTS_33)
    else:
        scorecards = score(hindcasts, observed_mm, dates, places)
    return Evaluation(
        backtest.level,
        backtest.delay_days,
        backtest.is_state_only,
        is_simulated,
        dates,
        places,
        observed_mm,
        scorecards,
        other_sets,
    )


def _history(db: Database, backtest: Backtest) -> History:
    read = read_gauge_history if backtest.level == Level.GAUGE else read_history
    lookback = (HISTORY_DAYS + MAX_DELAY_DAYS + max(LEAD_DAYS)) * DAY
    history = read(db, read_atlas(db), backtest.first_date - lookback, backtest.last_date)
    if not np.isfinite(history.rain_mm).any():
        raise ForecasterError(
            f"There are no {backtest.level} readings in or before {backtest.first_date} to "
            f"{backtest.last_date} to go on. Import them first."
        )
    if backtest.is_state_only:
        is_in_state = history.atlas.districts.field_shares.any(axis=1)
        field_mm = np.where(is_in_state, history.field_mm, np.float32(np.nan))
        return replace(history, field_mm=field_mm)
    return history


def _models(home: Home, config: Config, backtest: Backtest) -> list[Model]:
    """The named models, or else the daily ones; the baselines always run beside them."""
    if backtest.level == Level.DISTRICT and not backtest.model_names:
        return daily_models(config.model.official, home.models)
    names = dict.fromkeys([*(backtest.model_names or ["dwrpm"]), *BASELINES])
    models = [load_model(name, home.models, level=backtest.level) for name in names]
    if len({model.name for model in models}) < len(models):
        raise UsageError(
            "Name one version of each model: their hindcasts would replace each other."
        )
    return models


def _hindcast(
    db: Database,
    backtest: Backtest,
    models: Sequence[Model],
    history: History,
    batch_id: int,
    official_model: str,
) -> list[Hindcasts]:
    first, last = pd.Timestamp(backtest.first_date), pd.Timestamp(backtest.last_date)
    issue_dates = date_range(backtest.first_date - max(LEAD_DAYS) * DAY, backtest.last_date - DAY)
    places = pd.Index([place.name for place in history.places])
    shape = (len(SCORED_COLUMNS), (last - first).days + 1, len(places))
    arrays: dict[tuple[str, int], Rain] = defaultdict(lambda: np.full(shape, np.nan, np.float32))
    for start in range(0, len(issue_dates), CHUNK_DAYS):
        chunk = issue_dates[start : start + CHUNK_DAYS]
        made = forecast(models, history, chunk, delay_days=backtest.delay_days)
        made = made[made["target_date"].between(first, last)]
        if backtest.level == Level.DISTRICT and not backtest.is_state_only:
            put_hindcasts(
                db,
                made,
                batch_id=batch_id,
                delay_days=backtest.delay_days,
                official_model=official_model,
            )
        made = made.assign(class_mm=made["intensity"].map(CLASS_MM).astype(float))
        for (name, lead_days), rows in made.groupby(["model", "lead_days"]):
            day, place = (
                (rows["target_date"] - first).dt.days,
                places.get_indexer(pd.Index(rows["place"])),
            )
            arrays[str(name), int(str(lead_days))][:, day, place] = rows[SCORED_COLUMNS].T
    return [
        _as_hindcasts(model, lead_days, arrays[model.name, lead_days])
        for model in models
        for lead_days in LEAD_DAYS
    ]


def _as_hindcasts(model: Model, lead_days: int, columns: Rain) -> Hindcasts:
    forecast_mm, median_mm, class_mm, in_training, *chances = columns
    return Hindcasts(
        model.name,
        model.version,
        lead_days,
        bool(in_training.any()),
        forecast_mm,
        median_mm,
        class_mm,
        dict(zip(EVENT_MM, chances, strict=True)),
    )


def _store_scores(db: Database, evaluation: Evaluation, batch_id: int) -> None:
    by_level = {evaluation.level.value: evaluation.scorecards, **evaluation.other_sets}
    for level, scorecards in by_level.items():
        put_scores(
            db,
            _score_rows(scorecards),
            batch_id=batch_id,
            level=f"{level}, state only" if evaluation.is_state_only else level,
            first_date=evaluation.first_date,
            last_date=evaluation.last_date,
            delay_days=evaluation.delay_days,
        )


def _score_rows(scorecards: Sequence[Scorecard]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (card.hindcasts.model, card.hindcasts.model_version, card.hindcasts.lead_days, *row)
            for card in scorecards
            for row in flatten(card)
        ],
        columns=["model", "model_version", "lead_days", "scope", "measure", "value"],
    )

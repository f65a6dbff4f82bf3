"""Hindcasting a span of past days with several models, and scoring them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.config import Config
from forecaster.errors import ForecasterError, UsageError
from forecaster.geography.areas import DISTRICTS_33
from forecaster.geography.grids import Rain
from forecaster.home import Home
from forecaster.model.catalogue import (
    BASELINES,
    Model,
    daily_models,
    is_guided,
    load_models,
    model_name,
)
from forecaster.model.forecasting import HISTORY_DAYS, forecast
from forecaster.model.versions import GUIDED, PUBLISHED, REGIONAL, Level, design_of
from forecaster.rain.arrival import run_span
from forecaster.rain.classes import EVENT_MM, INTENSITY_BY_LABEL
from forecaster.rain.days import DAY, LEAD_DAYS, MAX_DELAY_DAYS, date_range, ist_date, stretches
from forecaster.rain.guidance import MODEL_TITLES
from forecaster.rain.history import History, places_of
from forecaster.store.areas import read_atlas
from forecaster.store.batches import add_batch
from forecaster.store.connection import Database, transaction
from forecaster.store.figures import read_figures
from forecaster.store.forecasts import put_hindcasts
from forecaster.store.freshness import is_simulated
from forecaster.store.gauges import read_gauge_history
from forecaster.store.guidance import read_runs
from forecaster.store.held_runs import newest_runs
from forecaster.store.history import read_history
from forecaster.store.scores import put_scores
from forecaster.verification.score_tables import score_rows
from forecaster.verification.scorecard import LOCAL_HEAVY, Evaluation, Hindcasts, score

# Forecast this many issue dates at a time, so that a century takes no more rows in memory.
CHUNK_DAYS = 125
CLASS_MM = {label: each.from_mm for label, each in INTENSITY_BY_LABEL.items()}
CHANCES = [*EVENT_MM, LOCAL_HEAVY]
SCORED_COLUMNS = ["forecast_mm", "median_mm", "class_mm", "in_training", *CHANCES]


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
    models = _models(db, home, config, backtest)
    official_model = model_name(config.model.official, home.models)
    collector = _Collector(backtest, history)
    for made in _hindcast(db, backtest, models, history):
        collector.add(made)
        if backtest.level == Level.DISTRICT and not backtest.is_state_only:
            # Uncommitted rows stay in memory, so each stretch is a batch of its own.
            with transaction(db):
                put_hindcasts(
                    db,
                    made,
                    batch_id=add_batch(db, "forecasts", "backtest", now=now),
                    delay_days=backtest.delay_days,
                    official_model=official_model,
                )
    evaluation = _evaluate(db, backtest, history, collector.hindcasts(models))
    with transaction(db):
        _store_scores(db, evaluation, add_batch(db, "forecasts", "backtest scores", now=now))
    return evaluation


def _evaluate(
    db: Database, backtest: Backtest, history: History, hindcasts: Sequence[Hindcasts]
) -> Evaluation:
    days = (backtest.last_date - backtest.first_date).days + 1
    dates, observed_mm = history.dates[-days:], history.rain_mm[-days:]
    places, other_sets = history.places, {}
    if backtest.level == Level.DISTRICT:
        figures = read_figures(db, history.place_areas, backtest.first_date, backtest.last_date)
        wettest_cell_mm = figures.wettest_cell_mm.astype(np.float32)
        for area_set in history.atlas.sets:
            areas = history.atlas.of_set(area_set)
            at = history.place_areas.positions(area.original for area in areas)
            theirs = [each.at(at) for each in hindcasts]
            other_sets[area_set] = score(
                theirs, observed_mm[:, at], dates, places_of(areas), wettest_cell_mm[:, at]
            )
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
        is_simulated(db),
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


def _models(db: Database, home: Home, config: Config, backtest: Backtest) -> list[Model]:
    """The named models, or else the daily ones. The baselines, raw guidance among them, always
    run beside them, and the rain-only model beside the guided one."""
    weather_models = {*MODEL_TITLES, *newest_runs(db)}
    names = [name for name in backtest.model_names if name not in weather_models]
    if backtest.level == Level.DISTRICT and not names:
        return daily_models(config.model.official, home.models)
    if any(map(is_guided, names)) and REGIONAL not in map(design_of, names):
        names.append(REGIONAL)
    models = load_models([*(names or [PUBLISHED]), *BASELINES], home.models, level=backtest.level)
    if len({model.name for model in models}) < len(models):
        raise UsageError(
            "Name one version of each model: their hindcasts would replace each other."
        )
    return models


def _hindcast(
    db: Database, backtest: Backtest, models: Sequence[Model], history: History
) -> Iterator[pd.DataFrame]:
    """The forecasts of the backtest's target dates, some issue dates at a time."""
    first, last = pd.Timestamp(backtest.first_date), pd.Timestamp(backtest.last_date)
    issue_span = backtest.first_date - max(LEAD_DAYS) * DAY, backtest.last_date - DAY
    for span in stretches(*issue_span, CHUNK_DAYS):
        runs = read_runs(db, *run_span(*span)) if backtest.level == Level.DISTRICT else []
        made = forecast(
            models, history, date_range(*span), delay_days=backtest.delay_days, runs=runs
        )
        yield made[made["target_date"].between(first, last)]


class _Collector:
    """Gathers rows of forecasts into arrays of (target dates, places)."""

    def __init__(self, backtest: Backtest, history: History) -> None:
        self._first_date = pd.Timestamp(backtest.first_date)
        self._places = pd.Index([place.name for place in history.places])
        days = (backtest.last_date - backtest.first_date).days + 1
        shape = (len(LEAD_DAYS), len(SCORED_COLUMNS), days, len(self._places))
        self._arrays: dict[tuple[str, str], Rain] = defaultdict(
            lambda: np.full(shape, np.nan, np.float32)
        )

    def add(self, made: pd.DataFrame) -> None:
        # With no run to go by, the guided model's forecast is the rain-only model's.
        made = made[(made["model"] != GUIDED) | made["guidance_run_at"].notna()]
        made = made.assign(class_mm=made["headline_class"].map(CLASS_MM).astype(float))
        for (name, version), rows in made.groupby(["model", "model_version"]):
            day = (rows["target_date"] - self._first_date).dt.days
            place = self._places.get_indexer(pd.Index(rows["place"]))
            values = rows[SCORED_COLUMNS].astype(np.float32).to_numpy()
            self._arrays[str(name), str(version)][rows["lead_days"] - 1, :, day, place] = values

    def hindcasts(self, models: Sequence[Model]) -> list[Hindcasts]:
        """Of these models in their order, with the weather models ahead of the other baselines."""
        ours = [model.name for model in models]
        weather = sorted({name for name, _ in self._arrays if name not in ours})
        order = sorted([*ours, *weather], key=lambda name: name in BASELINES)
        return [
            _as_hindcasts(name, version, lead_days, columns, name in (GUIDED, *weather))
            for name, version in sorted(self._arrays, key=lambda key: order.index(key[0]))
            for lead_days, columns in zip(LEAD_DAYS, self._arrays[name, version], strict=True)
        ]


def _as_hindcasts(
    name: str, version: str, lead_days: int, columns: Rain, needs_guidance: bool
) -> Hindcasts:
    forecast_mm, median_mm, class_mm, in_training, *chances = columns
    return Hindcasts(
        name,
        version,
        lead_days,
        in_training == 1,
        forecast_mm,
        median_mm,
        class_mm,
        dict(zip(CHANCES, chances, strict=True)),
        needs_guidance,
    )


def _store_scores(db: Database, evaluation: Evaluation, batch_id: int) -> None:
    for level, scorecards in evaluation.all_scorecards.items():
        put_scores(
            db,
            pd.DataFrame(score_rows(scorecards)),
            batch_id=batch_id,
            level=level,
            first_date=evaluation.first_date,
            last_date=evaluation.last_date,
            delay_days=evaluation.delay_days,
        )

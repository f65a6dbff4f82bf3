"""Training a model on the published history, and comparing it with the one in use."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from importlib.util import find_spec

import numpy as np

from forecaster.errors import ForecasterError, UsageError
from forecaster.files import replacing
from forecaster.home import Home
from forecaster.model import catalogue
from forecaster.model.cards import Card, Score, checksum, write_model
from forecaster.model.catalogue import NETWORKS, Model, load_model
from forecaster.model.climatology import (
    CLIMATOLOGY_FILE,
    compute_gauge_climatology,
    save_climatology,
)
from forecaster.model.distribution import EDGES_MM
from forecaster.model.features import HORIZON_DAYS
from forecaster.model.forecasting import forecast
from forecaster.model.runtime import native_logs_muted
from forecaster.model.versions import CLIMATOLOGY, GUIDED, Level, version_in_use
from forecaster.model.years import Split, split_years
from forecaster.rain.calendar import year_of
from forecaster.rain.days import USUAL_DELAY_DAYS
from forecaster.rain.history import History
from forecaster.store.areas import read_atlas
from forecaster.store.freshness import is_simulated, reading_span
from forecaster.store.gauges import read_gauge_history
from forecaster.store.history import read_history
from forecaster.store.warehouse import open_snapshot
from forecaster.verification.measures import pooled_errors, skill
from forecaster.verification.network_adjustments import horizon_weights, rainy_odds

FIRST_DATE = date(1901, 1, 1)

# Told the examples done, the examples planned, and after a round the stopping years' loss.
Progress = Callable[[int, int, float | None], None]


@dataclass(frozen=True)
class Request:
    design: str
    level: Level = Level.DISTRICT
    seed: int = 0
    effort: float = 1.0
    """The share of the design's usual number of examples."""


@dataclass(frozen=True)
class Retrained:
    card: Card
    compared_years: list[int]
    """The test years that the version in use did not see either."""
    comparison: dict[str, list[Score]]
    """On those years, by version; the new one first."""


def retrain(home: Home, request: Request, progress: Progress, *, today: date) -> Retrained:
    """Saves a new version. For districts it changes no forecast until the operator chooses it."""
    _check_possible(request)
    history = _published_history(home, request.level, today)
    split = split_years(history)
    folder = home.models / request.level
    # Whatever can fail without training fails before the hour is spent.
    folder.mkdir(parents=True, exist_ok=True)
    in_use = version_in_use(request.design, home.models, level=request.level)
    rivals = [load_model(request.design, home.models, level=request.level)] if in_use else []

    card, weights = _train(history, split, request, progress)
    if request.level == Level.GAUGE:
        with replacing(folder / CLIMATOLOGY_FILE) as partial:
            save_climatology(compute_gauge_climatology(history, split.training), partial)
    reference = load_model(CLIMATOLOGY, home.models, level=request.level)
    model = catalogue.network_model(card, weights, reference.gauge_climatology)
    card = card.model_copy(update={"rainy_odds": rainy_odds(model, history, split.stopping)})
    model = catalogue.network_model(card, weights, reference.gauge_climatology)
    shrunk = horizon_weights(model, reference, history, split.stopping)
    card = card.model_copy(update={"horizon_weights": shrunk})
    model = catalogue.network_model(card, weights, reference.gauge_climatology)
    card = card.model_copy(update={"scores": _scores(model, reference, history, split.test)})
    write_model(folder, card, weights)
    if request.level == Level.GAUGE:
        # Gauge models serve backtests alone, so there is no forecast to protect.
        catalogue.choose_version(card.version, home.models, level=request.level)

    years = [year for year in split.test if all(year not in each.seen_years for each in rivals)]
    if years == split.test:
        comparison = {card.version: card.scores}
    else:
        comparison = {card.version: _scores(model, reference, history, years)}
    comparison |= {each.version: _scores(each, reference, history, years) for each in rivals}
    return Retrained(card, years, comparison)


def _check_possible(request: Request) -> None:
    if request.design == GUIDED:
        raise UsageError(f"{GUIDED} is not trained. Refit its weights with `forecaster calibrate`.")
    if request.design not in NETWORKS:
        raise UsageError(f"{request.design!r} cannot be trained. Name {', '.join(NETWORKS)}.")
    if not (find_spec("tensorflow") and find_spec("keras")):
        raise ForecasterError(
            "Training needs TensorFlow and Keras. Install forecaster with its `train` extra: "
            "in the checkout, `pip install '.[train]'`."
        )


def _published_history(home: Home, level: Level, today: date) -> History:
    """From the snapshot, which takes no lock: the daily job runs on meanwhile."""
    with open_snapshot(home) as db:
        if is_simulated(db):
            raise ForecasterError(
                f"{home.root} holds simulated readings, which would teach a model nothing about "
                "real rain. Name a home with real history with --home."
            )
        if level == Level.GAUGE:
            return read_gauge_history(db, read_atlas(db), FIRST_DATE, today)
        return read_history(db, read_atlas(db).districts, *(reading_span(db) or (today, today)))


def _train(
    history: History, split: Split, request: Request, progress: Progress
) -> tuple[Card, bytes]:
    with native_logs_muted():
        from forecaster.model.training import fitting

    learner = fitting.prepare(
        request.design,
        history,
        split.training,
        split.stopping,
        seed=request.seed,
        effort=request.effort,
    )
    examples = fitting.fit(learner, progress)
    with native_logs_muted():
        network = fitting.forecaster_of(learner)
        weights = fitting.export(network)
    card = Card(
        design=request.design,
        level=request.level,
        sha256=checksum(weights),
        inputs=list(network.input),
        horizon_weights=[1] * HORIZON_DAYS,
        band_edges_mm=EDGES_MM.tolist() if fitting.gives_distribution(network) else None,
        seed=request.seed,
        places=len(history.places),
        coarse_share=round(float(history.is_coarse[np.isfinite(history.rain_mm)].mean()), 3),
        training_years=split.training,
        stopping_years=split.stopping,
        test_years=split.test,
        examples=examples,
        libraries=fitting.library_versions(),
    )
    return card, weights


def _scores(
    model: Model, reference: Model, history: History, years: Collection[int]
) -> list[Score]:
    is_target = np.isin(year_of(history.dates), list(years))
    issue_dates = (history.dates[is_target] - 1).tolist()
    observed_mm = history.rain_mm[is_target].ravel()
    scores = []
    for delay_days in (USUAL_DELAY_DAYS, 0):
        forecast_mm, usual_mm = (
            forecast([each], history, issue_dates, delay_days=delay_days)
            .query("lead_days == 1")
            .forecast_mm
            for each in (model, reference)
        )
        errors = pooled_errors(forecast_mm, observed_mm)
        scores.append(
            Score(
                delay_days=delay_days,
                cases=errors.n,
                rmse_mm=errors.rmse_mm,
                mae_mm=errors.mae_mm,
                skill=skill(forecast_mm, usual_mm, observed_mm),
            )
        )
    return scores

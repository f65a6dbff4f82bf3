"""The models by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from forecaster.errors import ForecasterError, UsageError
from forecaster.model import predictors
from forecaster.model.cards import (
    Card,
    checksum,
    read_card,
    read_guided_card,
    read_weights,
    replace_file,
)
from forecaster.model.climatology import (
    CLIMATOLOGY_FILE,
    NORMAL_YEARS,
    GaugeClimatology,
    read_gauge_climatology,
    shipped_climatology,
)
from forecaster.model.distribution import EDGES_MM
from forecaster.model.guided import GuidedPredictor
from forecaster.model.guided_weights import GuidedCard
from forecaster.model.runtime import Network
from forecaster.model.versions import (
    CLIMATOLOGY,
    GUIDED,
    PERSISTENCE,
    PUBLISHED,
    REGIONAL,
    SHIPPED_FOLDER,
    ZERO,
    Level,
    card_paths,
    choice_file,
    design_of,
    joined_version,
    shipped_version,
    successor,
    version_in_use,
)

NETWORKS = (REGIONAL, PUBLISHED, "mlp", "lstm", "cnn")
DESIGNS = (GUIDED, *NETWORKS)
BASELINES = {
    CLIMATOLOGY: predictors.climatology,
    PERSISTENCE: predictors.persistence,
    ZERO: predictors.zero,
}
DAILY_MODELS = (GUIDED, REGIONAL, PUBLISHED, *BASELINES)


@dataclass(frozen=True)
class Model:
    name: str
    version: str
    predict: predictors.Predictor
    seen_years: frozenset[int] = frozenset()
    gauge_climatology: GaugeClimatology | None = None


def daily_models(official: str, models_folder: Path) -> list[Model]:
    """The official model, then the others that run beside it."""
    beside = (name for name in DAILY_MODELS if name != design_of(official))
    return load_models([official, *beside], models_folder)


def load_models(
    names: Iterable[str], models_folder: Path, *, level: Level = Level.DISTRICT
) -> list[Model]:
    """Guidance is joined to the `dwrpm-regional` that is among them, which then runs only once."""
    names = list(dict.fromkeys(names))
    loaded = {
        name: load_model(name, models_folder, level=level) for name in names if not is_guided(name)
    }
    rain_only = next((model for model in loaded.values() if model.name == REGIONAL), None)
    return [
        loaded.get(name) or load_model(name, models_folder, level=level, rain_only=rain_only)
        for name in names
    ]


def is_guided(name: str) -> bool:
    return design_of(name) == GUIDED


def load_model(
    name: str, models_folder: Path, *, level: Level = Level.DISTRICT, rain_only: Model | None = None
) -> Model:
    """A baseline, the version of a design that is in use, or a version by its own name."""
    gauges_file = models_folder / level / CLIMATOLOGY_FILE
    gauges = read_gauge_climatology(gauges_file) if gauges_file.exists() else None
    if name == CLIMATOLOGY:
        mean_mm = gauges.mean_mm if gauges else shipped_climatology().cell_mean_mm
        years = frozenset(gauges.years.tolist() if gauges else NORMAL_YEARS)
        version = f"{name}-{checksum(mean_mm.tobytes())[:8]}"
        return Model(name, version, BASELINES[name], years, gauges)
    if name in BASELINES:
        return Model(name, f"{name}-1", BASELINES[name], gauge_climatology=gauges)
    path = card_path(name, models_folder, level=level)
    if is_guided(name):
        rain_only = rain_only or load_model(REGIONAL, models_folder)
        return guided_model(read_guided_card(path), rain_only)
    card = read_card(path)
    return network_model(card, read_weights(path, card), gauges)


def model_name(name: str, models_folder: Path) -> str:
    """The name under which a setting's forecasts are stored: a version goes by its design."""
    return name if name in BASELINES else design_of(card_path(name, models_folder).stem)


def network_model(card: Card, weights: bytes, gauges: GaugeClimatology | None = None) -> Model:
    if card.band_edges_mm not in (None, EDGES_MM.tolist()):
        raise ForecasterError(f"{card.version} has bands of rain that this release does not know.")
    predictor = predictors.NetworkPredictor(card, Network(weights, card.inputs))
    return Model(card.design, card.version, predictor, card.seen_years, gauges)


def guided_model(card: GuidedCard, rain_only: Model) -> Model:
    version = joined_version(card.version, rain_only.version)
    return Model(
        card.design, version, GuidedPredictor(card, rain_only.predict), rain_only.seen_years
    )


def raw_model(name: str) -> Model:
    """A weather model's uncalibrated rain, as a baseline."""
    return Model(name, f"{name}-raw", partial(predictors.raw_guidance, name))


def card_path(name: str, models_folder: Path, *, level: Level = Level.DISTRICT) -> Path:
    if is_guided(name) and level != Level.DISTRICT:
        raise UsageError(f"{GUIDED} forecasts areas, and has no version for single {level}s.")
    paths = card_paths(models_folder, level=level)
    version = version_in_use(name, models_folder, level=level) if name in DESIGNS else name
    version = version and successor(version)
    if version in paths:
        return paths[version]
    if version is None:
        raise ForecasterError(
            f"There is no {name} for {level}s yet. "
            f"Train one with `forecaster train --model {name} --level {level}`."
        )
    if name in DESIGNS:
        raise ForecasterError(
            f"{version} was chosen, but is no longer in {models_folder / level}. "
            f"Restore it, or go back to the shipped weights with `forecaster models use {name}`."
        )
    raise UsageError(
        f"There is no model called {name!r}. Choose from {', '.join([*DESIGNS, *BASELINES])}, "
        "or a version that `forecaster models` lists."
    )


def choose_version(
    name: str, models_folder: Path, *, level: Level = Level.DISTRICT
) -> Card | GuidedCard:
    """Put a version in use. A design's bare name goes back to its shipped weights."""
    if name in BASELINES:
        raise UsageError(f"{name} is a baseline, and has no versions to choose from.")
    version = (level == Level.DISTRICT and name in DESIGNS and shipped_version(name)) or name
    path = card_path(version, models_folder, level=level)
    card = read_guided_card(path) if is_guided(name) else read_card(path)
    if isinstance(card, Card):
        read_weights(path, card)
    choice = choice_file(card.design, models_folder / level)
    if path.parent == SHIPPED_FOLDER:
        # Not recorded by name, so that an upgrade's weights take over.
        choice.unlink(missing_ok=True)
    else:
        replace_file(choice, f"{card.version}\n".encode())
    return card

"""The models by name."""

from dataclasses import dataclass
from pathlib import Path

from forecaster.errors import ForecasterError, UsageError
from forecaster.model import predictors
from forecaster.model.cards import Card, checksum, read_card, read_weights, replace_file
from forecaster.model.climatology import (
    CLIMATOLOGY_FILE,
    NORMAL_YEARS,
    GaugeClimatology,
    read_gauge_climatology,
    shipped_climatology,
)
from forecaster.model.distribution import EDGES_MM
from forecaster.model.runtime import Network
from forecaster.model.versions import (
    REGIONAL,
    SHIPPED_FOLDER,
    Level,
    card_paths,
    choice_file,
    shipped_version,
    version_in_use,
)

NETWORKS = (REGIONAL, "dwrpm", "mlp", "lstm", "cnn")
CLIMATOLOGY = "climatology"
BASELINES = {
    CLIMATOLOGY: predictors.climatology,
    "persistence": predictors.persistence,
    "zero": predictors.zero,
}
DAILY_MODELS = (REGIONAL, "dwrpm", *BASELINES)


@dataclass(frozen=True)
class Model:
    name: str
    version: str
    predict: predictors.Predictor
    seen_years: frozenset[int] = frozenset()
    gauge_climatology: GaugeClimatology | None = None


def daily_models(official: str, models_folder: Path) -> list[Model]:
    """The official model, then the others that run beside it."""
    first = load_model(official, models_folder)
    return [
        first,
        *(load_model(name, models_folder) for name in DAILY_MODELS if name != first.name),
    ]


def load_model(name: str, models_folder: Path, *, level: Level = Level.DISTRICT) -> Model:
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
    card = read_card(path)
    return network_model(card, read_weights(path, card), gauges)


def model_name(name: str, models_folder: Path) -> str:
    """The name under which a setting's forecasts are stored: a version goes by its design."""
    return name if name in BASELINES else read_card(card_path(name, models_folder)).design


def network_model(card: Card, weights: bytes, gauges: GaugeClimatology | None = None) -> Model:
    if card.band_edges_mm not in (None, EDGES_MM.tolist()):
        raise ForecasterError(f"{card.version} has bands of rain that this release does not know.")
    predictor = predictors.NetworkPredictor(card, Network(weights, card.inputs))
    return Model(card.design, card.version, predictor, card.seen_years, gauges)


def card_path(name: str, models_folder: Path, *, level: Level = Level.DISTRICT) -> Path:
    paths = card_paths(models_folder, level=level)
    version = version_in_use(name, models_folder, level=level) if name in NETWORKS else name
    if version in paths:
        return paths[version]
    if version is None:
        raise ForecasterError(
            f"There is no {name} for {level}s yet. "
            f"Train one with `forecaster train --model {name} --level {level}`."
        )
    if name in NETWORKS:
        raise ForecasterError(
            f"{version} was chosen, but is no longer in {models_folder / level}. "
            f"Restore it, or go back to the shipped weights with `forecaster models use {name}`."
        )
    raise UsageError(
        f"There is no model called {name!r}. Choose from {', '.join([*NETWORKS, *BASELINES])}, "
        "or a version that `forecaster models` lists."
    )


def choose_version(name: str, models_folder: Path, *, level: Level = Level.DISTRICT) -> Card:
    """Put a version in use. A design's bare name goes back to its shipped weights."""
    if name in BASELINES:
        raise UsageError(f"{name} is a baseline, and has no versions to choose from.")
    version = (level == Level.DISTRICT and name in NETWORKS and shipped_version(name)) or name
    path = card_path(version, models_folder, level=level)
    card = read_card(path)
    read_weights(path, card)
    choice = choice_file(card.design, models_folder / level)
    if path.parent == SHIPPED_FOLDER:
        # Not recorded by name, so that an upgrade's weights take over.
        choice.unlink(missing_ok=True)
    else:
        replace_file(choice, f"{card.version}\n".encode())
    return card

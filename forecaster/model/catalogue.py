"""The models by name."""

from dataclasses import dataclass
from pathlib import Path

from forecaster.errors import ForecasterError, UsageError
from forecaster.model.cards import Card, checksum, read_card, read_weights, replace_file
from forecaster.model.climatology import (
    CLIMATOLOGY_FILE,
    Climatology,
    read_climatology,
    shipped_climatology,
)
from forecaster.model.runtime import Network
from forecaster.model.versions import (
    SHIPPED_FOLDER,
    card_paths,
    choice_file,
    shipped_version,
    version_in_use,
)

REGIONAL = "dwrpm-regional"
NETWORKS = (REGIONAL, "dwrpm", "mlp", "lstm", "cnn")
BASELINES = ("climatology", "persistence", "zero")
DAILY_MODELS = (REGIONAL, "dwrpm", *BASELINES)


@dataclass(frozen=True)
class Model:
    name: str
    version: str
    seen_years: frozenset[int] = frozenset()
    network: Network | None = None
    gauge_climatology: Climatology | None = None


def load_model(name: str, models_folder: Path, *, level: str = "district") -> Model:
    """A baseline, the version of a design that is in use, or a version by its own name."""
    gauges_file = models_folder / level / CLIMATOLOGY_FILE
    gauges = read_climatology(gauges_file) if gauges_file.exists() else None
    if name == "climatology":
        usual = gauges or shipped_climatology()
        version = f"{name}-{checksum(usual.mean_mm.tobytes())[:8]}"
        return Model(name, version, frozenset(usual.years.tolist()), gauge_climatology=gauges)
    if name in BASELINES:
        return Model(name, f"{name}-1", gauge_climatology=gauges)
    path = card_path(name, models_folder, level=level)
    card = read_card(path)
    return network_model(card, read_weights(path, card), gauges)


def network_model(card: Card, weights: bytes, gauges: Climatology | None = None) -> Model:
    return Model(card.design, card.version, card.seen_years, Network(weights), gauges)


def card_path(name: str, models_folder: Path, *, level: str = "district") -> Path:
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
        f"There is no model called {name!r}. Choose from {', '.join(NETWORKS + BASELINES)}, "
        "or a version that `forecaster models` lists."
    )


def choose_version(name: str, models_folder: Path, *, level: str = "district") -> Card:
    """Put a version in use. A design's bare name goes back to its shipped weights."""
    if name in BASELINES:
        raise UsageError(f"{name} is a baseline, and has no versions to choose from.")
    version = (level == "district" and name in NETWORKS and shipped_version(name)) or name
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

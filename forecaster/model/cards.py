"""A trained model on disk: `<version>.json`, a card that says what it is, and a network's
`<version>.tflite`.
"""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, model_validator

from forecaster.errors import ForecasterError
from forecaster.files import replacing
from forecaster.model.guided_weights import GuidedCard
from forecaster.model.versions import REGIONAL, Level

# The cards of release 0.1.0 leave these out, as all its networks of one design were alike.
RELEASED_INPUTS = ["rain_mm", "position"]
RELEASED_REGIONAL = {
    "inputs": [*RELEASED_INPUTS, "maps", "masks", "context", "year"],
    "band_edges_mm": [
        0,
        0.1,
        0.5,
        1,
        1.6,
        2.5,
        4,
        6,
        8.5,
        11.5,
        15.6,
        21,
        28,
        37,
        49,
        64.5,
        90,
        125,
        175,
        300,
    ],
}


class Score(BaseModel, frozen=True):
    """The next rain day's errors, pooled over places and days."""

    delay_days: int
    cases: int
    rmse_mm: float | None
    mae_mm: float | None
    skill: float | None


class Card(BaseModel, frozen=True):
    design: str
    level: Level
    sha256: str
    inputs: list[str]
    """Their names in `features`."""
    horizon_weights: list[float]
    """For each day after the newest reading, the network's share beside climatology's."""
    rainy_odds: float = 1
    """The factor by which its odds of a rainy day are multiplied."""
    band_edges_mm: list[float] | None
    """None for a network that gives an amount, and no distribution."""
    seed: int
    places: int
    coarse_share: float
    """The share of the readings that came from the 1 degree grid."""
    training_years: list[int]
    stopping_years: list[int]
    test_years: list[int]
    examples: int
    libraries: dict[str, str]
    scores: list[Score] = []
    """On the test years."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in_a_released_card(cls, card: Any) -> Any:
        if not isinstance(card, dict) or "inputs" in card:
            return card
        implied = {"inputs": RELEASED_INPUTS, "horizon_weights": [1] * 5, "band_edges_mm": None}
        return implied | (RELEASED_REGIONAL if card.get("design") == REGIONAL else {}) | card

    @property
    def horizon_days(self) -> int:
        return len(self.horizon_weights)

    @property
    def version(self) -> str:
        return f"{self.design}-{self.sha256[:8]}"

    @property
    def seen_years(self) -> frozenset[int]:
        return frozenset(self.training_years + self.stopping_years)


def checksum(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()


def read_card(path: Path) -> Card:
    try:
        return Card.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise _damaged(path) from error


def read_guided_card(path: Path) -> GuidedCard:
    """Its version is a checksum of its weights, so a file whose name differs is damaged."""
    try:
        card = GuidedCard.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise _damaged(path) from error
    if card.version != path.stem:
        raise _damaged(path)
    return card


def read_weights(card_path: Path, card: Card) -> bytes:
    path = card_path.with_suffix(".tflite")
    if not path.is_file() or checksum(weights := path.read_bytes()) != card.sha256:
        raise _damaged(path)
    return weights


def write_model(folder: Path, card: Card, weights: bytes) -> None:
    """The card comes last, so a model that is listed is whole."""
    replace_file(folder / f"{card.version}.tflite", weights)
    write_card(folder, card)


def write_card(folder: Path, card: Card | GuidedCard) -> None:
    replace_file(folder / f"{card.version}.json", card.model_dump_json(indent=1).encode() + b"\n")


def replace_file(path: Path, content: bytes) -> None:
    """Write by rename, as the daily job may be reading."""
    with replacing(path) as partial:
        partial.write_bytes(content)


def _damaged(path: Path) -> ForecasterError:
    return ForecasterError(
        f"The model file {path} is missing or damaged. Restore it from a backup, "
        "or choose another version with `forecaster models use`."
    )

"""Which version of each design is in use. Quick: it loads no array library.

A design's name stands for its shipped weights until the operator chooses a retrained version.
Versions lie in `<models folder>/<level>/`, where `<design>.chosen` names the one in use.
"""

import re
from contextlib import suppress
from datetime import date
from enum import StrEnum
from pathlib import Path

from forecaster.files import replacing

SHIPPED_FOLDER = Path(__file__).parent / "shipped"
REGIONAL = "dwrpm-regional"
GUIDED = "dwrpm-guided"
PUBLISHED = "dwrpm"
CLIMATOLOGY, PERSISTENCE, ZERO = "climatology", "persistence", "zero"
# Weights that an earlier release shipped, which an office's `model.official` may still name.
FORMERLY_SHIPPED = {"dwrpm-regional-88a87463"}


class Level(StrEnum):
    """What a model forecasts. One of districts serves every other area too."""

    DISTRICT = "district"
    GAUGE = "gauge"


def card_paths(models_folder: Path, *, level: Level = Level.DISTRICT) -> dict[str, Path]:
    """Every version's card, by the version's name."""
    folders = [models_folder / level, *([SHIPPED_FOLDER] if level == Level.DISTRICT else [])]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.json"))}


def version_in_use(
    design: str, models_folder: Path, *, level: Level = Level.DISTRICT
) -> str | None:
    choice = choice_file(design, models_folder / level)
    if choice.exists():
        return choice.read_text(encoding="utf-8").strip()
    return shipped_version(design) if level == Level.DISTRICT else None


def official_version(official: str, models_folder: Path) -> str:
    """The `model_version` under which the setting `model.official` would now forecast."""
    version = version_in_use(official, models_folder) or successor(official)
    if design_of(version) == GUIDED:
        return joined_version(version, version_in_use(REGIONAL, models_folder) or REGIONAL)
    return version


def joined_version(guided: str, rain_only: str) -> str:
    """Guidance weights name the rain-only version beneath them, unless it is the shipped one."""
    is_shipped = rain_only == shipped_version(REGIONAL)
    return guided if is_shipped else f"{guided}+{rain_only.rpartition('-')[2]}"


def successor(version: str) -> str:
    """The version itself, unless it was shipped once and newer weights have taken its place."""
    return (version in FORMERLY_SHIPPED and shipped_version(design_of(version))) or version


def design_of(name: str) -> str:
    """Of a version, which is a design and a checksum; any other name is its own design."""
    return re.sub("-[0-9a-f]{8}$", "", name)


def choice_file(design: str, folder: Path) -> Path:
    return folder / f"{design}.chosen"


def shipped_version(design: str) -> str | None:
    versions = (path.stem for path in SHIPPED_FOLDER.glob("*.json"))
    return next((each for each in versions if design_of(each) == design), None)


def last_calibration_date(models_folder: Path) -> date | None:
    """When the guidance weights were last refitted, tried or chosen."""
    with suppress(FileNotFoundError, ValueError):
        return date.fromisoformat(_calibration_file(models_folder).read_text("utf-8").strip())
    return None


def mark_calibration(models_folder: Path, today: date) -> None:
    with replacing(_calibration_file(models_folder)) as partial:
        partial.write_text(f"{today}\n", "utf-8")


def _calibration_file(models_folder: Path) -> Path:
    return models_folder / Level.DISTRICT / f"{GUIDED}.calibrated"

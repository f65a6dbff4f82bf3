"""Which version of each design is in use. Quick: it loads no array library.

A design's name stands for its shipped weights until the operator chooses a retrained version.
Versions lie in `<models folder>/<level>/`, where `<design>.chosen` names the one in use.
"""

from enum import StrEnum
from pathlib import Path

SHIPPED_FOLDER = Path(__file__).parent / "shipped"
REGIONAL = "dwrpm-regional"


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


def choice_file(design: str, folder: Path) -> Path:
    return folder / f"{design}.chosen"


def shipped_version(design: str) -> str | None:
    versions = (path.stem for path in SHIPPED_FOLDER.glob("*.json"))
    return next((each for each in versions if each.rpartition("-")[0] == design), None)

"""Whose forecast a file holds. Quick: it loads no array library."""

import re
from collections.abc import Iterable

from forecaster.errors import ForecasterError, UsageError
from forecaster.rain.guidance import MODEL_TITLES

# Besides those that we fetch: NOAA's single run, and the models of IMD and NCMRWF.
KNOWN_MODELS = (*MODEL_TITLES, "gfs", "imd-gfs", "imd-gefs", "bharatfs", "ncum", "neps")
# Raw guidance is scored beside our own models and the baselines, under its name.
TAKEN_NAMES = re.compile("dwrpm.*|mlp|lstm|cnn|climatology|persistence|zero")
MAX_NAME_CHARACTERS = 30


def is_named_as_grib(file_name: str) -> bool:
    """By its ending, or as NOAA names its files: `geavg.t18z.pgrb2s.0p25.f009`."""
    return bool(re.search(r"\.(gri?b[12]?|gb2)$|\.f\d{2,3}$", file_name, re.IGNORECASE))


def model_name(typed: str) -> str:
    """What was given as --model, in the form that is stored: `IMD GFS` is `imd-gfs`."""
    name = _hyphenated(typed)
    if not re.fullmatch(r"[a-z][a-z0-9.-]*", name) or len(name) > MAX_NAME_CHARACTERS:
        raise UsageError(
            f"--model takes up to {MAX_NAME_CHARACTERS} letters, digits and hyphens, as in ncum."
        )
    if TAKEN_NAMES.fullmatch(name):
        raise UsageError(f"--model {name} is one of forecaster's own. Name the weather model.")
    return name


def model_in_file_name(file_name: str, held_models: Iterable[str]) -> str | None:
    """The longest known name with which it begins: `ncum_20260716.nc` is `ncum`."""
    words = _hyphenated(file_name)
    names = {*KNOWN_MODELS, *held_models}
    matching = [name for name in names if re.match(rf"{re.escape(name)}(?![a-z])", words)]
    return max(matching, key=len, default=None)


def unnamed_model() -> ForecasterError:
    return ForecasterError(
        "it does not say which weather model made it. Import it with --model NAME; from then on, "
        "files whose names begin with NAME need no option, in the inbox too."
    )


def _hyphenated(text: str) -> str:
    return re.sub(r"[\s_]+", "-", text.strip().lower())

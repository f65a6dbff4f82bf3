"""Everything that a run takes from outside."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from forecaster.config import Config
from forecaster.home import Home
from forecaster.rain.days import Clock


@dataclass(frozen=True)
class Desk:
    home: Home
    config: Config
    clock: Clock
    password: str | None = field(default=None, repr=False)
    progress: Callable[[Sequence[Any], str], Iterable[Any]] = lambda items, _: items

"""Everything that a run takes from outside."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from forecaster.config import Config
from forecaster.home import Home
from forecaster.mail.mailer import Mailer
from forecaster.rain.days import Clock


@dataclass(frozen=True)
class Desk:
    home: Home
    config: Config
    clock: Clock
    password: str | None = field(default=None, repr=False)
    progress: Callable[[Sequence[Any], str], Iterable[Any]] = lambda items, _: items

    @cached_property
    def mailer(self) -> Mailer | None:
        settings = self.config.mail
        return Mailer(self.home, settings, self.clock, self.password) if settings else None

    def without_mail(self) -> "Desk":
        return replace(self, config=self.config.model_copy(update={"mail": None}))

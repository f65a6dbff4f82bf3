"""One day's forecast as a whole: what a set of reports and a round of mail are about."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from forecaster.rain.days import IST

ACCURACY_WINDOW_DAYS = (7, 30, 90)


class Kind(StrEnum):
    ISSUED = "issued"
    HINDCAST = "hindcast"


class Cause(StrEnum):
    """Why a forecast was made, which decides who is mailed."""

    ROUTINE = "routine"
    GRAVER = "graver"
    """A revision that the desk issued by itself."""
    REQUEST = "request"
    """A revision that the operator asked for."""


@dataclass(frozen=True)
class Issue:
    issue_date: date
    kind: Kind
    revision: int
    batch_id: int
    """Its reports show the warehouse as it stood after this batch."""
    made_at: datetime
    official_model: str
    model_version: str
    delay_days: int
    """The age of the newest reading anywhere in the state. A hindcast's rows carry this delay."""
    usual_delay_days: int
    """The delay that most districts really have, at which hindcasts fill the accuracy section."""
    notices: tuple[str, ...]
    """What was amiss with the readings, in words fit for the reports."""
    cause: Cause = Cause.ROUTINE

    @property
    def mail_topic(self) -> str:
        """Its name in the ledger. The time tells it from a namesake that a restore has undone."""
        return f"revision {self.revision} of {self.made_at.astimezone(IST):%H:%M:%S}"

"""One day's forecast as a whole: what a set of reports and a round of mail are about."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

ACCURACY_WINDOW_DAYS = (7, 30, 90)


class Kind(StrEnum):
    ISSUED = "issued"
    HINDCAST = "hindcast"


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
    """The delay that the desk really has, at which hindcasts fill the accuracy section."""
    notices: tuple[str, ...]
    """What was amiss with the readings, in words fit for the reports."""

    @property
    def mail_topic(self) -> str:
        """Its name in the ledger of deliveries."""
        return f"forecast, revision {self.revision}"

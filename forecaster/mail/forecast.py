"""Mailing the day's forecast to its recipients."""

from collections.abc import Callable
from datetime import date
from email.message import EmailMessage
from pathlib import Path
from typing import TYPE_CHECKING

from forecaster.config import Config
from forecaster.files import replacing
from forecaster.mail.audience import FORECAST_TIMES, PlannedMessage, plan_messages
from forecaster.mail.delivery import deliver
from forecaster.mail.mailer import Mailer
from forecaster.mail.recipients import MailingList
from forecaster.rain.issues import Issue
from forecaster.report.documents.daily import read_report
from forecaster.store.issues import stored_issue
from forecaster.store.ledger import Delivery
from forecaster.store.warehouse import open_snapshot

if TYPE_CHECKING:
    from forecaster.report.summaries.day import DayReport


def mail_forecast(
    mailer: Mailer, config: Config, readers: MailingList, issue: Issue, report: "DayReport | None"
) -> tuple[list[Delivery], int]:
    """Send what is owed. Returns where each reader's message stands, and how many were tried.

    `report` is the issue's, if the run has assembled it already.
    """
    with open_snapshot(mailer.home) as db:
        messages = plan_messages(db, mailer.home, config, readers, issue)
        deliveries = [planned.delivery for planned in messages]
        owed = {each.delivery.address: each for each in messages if each.delivery.is_owed}
        if not owed:
            return deliveries, 0
        compose = _composer(mailer, report or read_report(db, config, issue))
    deliveries = deliver(
        mailer, deliveries, lambda each: compose(owed[each.address]), last_date=issue.issue_date
    )
    return deliveries, len(owed)


def write_messages(
    mailer: Mailer, config: Config, readers: MailingList, issue_date: date, folder: Path
) -> list[Path]:
    """Write each reader's message as an .eml file, whether or not it is due. Nothing is sent."""
    with open_snapshot(mailer.home) as db:
        issue = stored_issue(db, issue_date)
        compose = _composer(mailer, read_report(db, config, issue))
    paths = []
    for reader in readers.recipients:
        if reader.places(*FORECAST_TIMES):
            delivery = Delivery(issue_date, issue.mail_topic, reader.address)
            message = compose(PlannedMessage(delivery, reader.areas(*FORECAST_TIMES)))
            paths.append(folder / f"{issue_date}-{reader.address.replace('/', '_')}.eml")
            with replacing(paths[-1]) as partial:
                partial.write_bytes(message.as_bytes())
    return paths


def _composer(mailer: Mailer, report: "DayReport") -> Callable[[PlannedMessage], EmailMessage]:
    from forecaster.mail.message import forecast_message
    from forecaster.report.documents.pages import Templates

    templates = Templates(mailer.home.templates)
    return lambda planned: forecast_message(mailer, templates, report, planned)

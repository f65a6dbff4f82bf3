"""Mailing the day's forecast to its recipients."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, datetime
from email.message import EmailMessage
from pathlib import Path

from forecaster.config import Config, Mail
from forecaster.files import replacing
from forecaster.home import Home
from forecaster.mail.delivery import deliver
from forecaster.mail.envelope import new_message
from forecaster.mail.transport import send
from forecaster.rain.days import Clock
from forecaster.rain.issues import Issue
from forecaster.report.documents.daily import read_report
from forecaster.store.issues import stored_issue
from forecaster.store.ledger import Delivery, DeliveryState, read_deliveries
from forecaster.store.warehouse import open_snapshot


def mail_forecast(
    home: Home, config: Config, settings: Mail, issue: Issue, *, password: str | None, clock: Clock
) -> list[Delivery]:
    deliveries = read_deliveries(
        home, issue.issue_date, issue.mail_topic, settings.districts_by_address
    )
    if not any(delivery.is_owed for delivery in deliveries):
        return deliveries
    compose = _composer(home, config, settings, issue, clock())
    return deliver(home, settings, deliveries, compose, password=password, clock=clock)


def undelivered(deliveries: Sequence[Delivery]) -> list[str]:
    """One line for each reason that mail has not gone, with the addresses that it affects."""
    addresses = defaultdict(list)
    for delivery in deliveries:
        if delivery.state != DeliveryState.SENT:
            next_step = (
                "the next run tries again" if delivery.is_owed else "see `forecaster mail retry`"
            )
            addresses[delivery.detail or "not tried yet", next_step].append(delivery.address)
    return [
        f"Mail to {', '.join(listed)} has not gone ({next_step}): {detail}"
        for (detail, next_step), listed in addresses.items()
    ]


def send_test(settings: Mail, address: str, *, password: str | None, now: datetime) -> None:
    text = "The mail settings work: the daily rain forecast can reach this address."
    message = new_message(settings, address, "forecaster: test", text, identity=str(now), now=now)
    send(settings, message, password=password)


def write_messages(
    home: Home, config: Config, settings: Mail, issue_date: date, folder: Path, *, now: datetime
) -> list[Path]:
    """Write each recipient's message as an .eml file. Nothing is sent or entered in the ledger."""
    with open_snapshot(home) as db:
        issue = stored_issue(db, issue_date)
    compose = _composer(home, config, settings, issue, now)
    paths = []
    for address in settings.districts_by_address:
        paths.append(folder / f"{issue.issue_date}-{address.replace('/', '_')}.eml")
        with replacing(paths[-1]) as partial:
            partial.write_bytes(compose(address).as_bytes())
    return paths


def _composer(
    home: Home, config: Config, settings: Mail, issue: Issue, now: datetime
) -> Callable[[str], EmailMessage]:
    from forecaster.mail.message import forecast_message

    with open_snapshot(home) as db:
        report = read_report(db, config, issue)
    return lambda address: forecast_message(home, settings, report, address, now=now)

"""Mailing the week's season report to those who asked for it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from email.message import EmailMessage

from forecaster.mail.delivery import deliver
from forecaster.mail.mailer import Mailer
from forecaster.mail.recipients import Recipient, When
from forecaster.report.formats import short_date
from forecaster.report.season.folder import SeasonFiles
from forecaster.store.freshness import is_simulated
from forecaster.store.ledger import Delivery, read_deliveries
from forecaster.store.warehouse import open_snapshot

TOPIC = "season report"
CAUTION = (
    "These are rainfall indicators, not a declaration of drought. The full report is attached, "
    "with every area's figures as a spreadsheet."
)


def mail_season(
    mailer: Mailer,
    recipients: Sequence[Recipient],
    files: SeasonFiles,
    report_date: date,
    *,
    week: tuple[date, date],
) -> list[Delivery]:
    """Each reader gets one a week. Returns the deliveries that were tried just now."""
    readers = {each.address.lower(): each for each in recipients if each.places(When.WEEKLY)}
    if not readers:
        return []
    tried = {
        each.address.lower(): each
        for each in read_deliveries(mailer.home, *week)
        if each.topic == TOPIC
    }
    deliveries = [
        replace(
            tried.get(key, Delivery(report_date, TOPIC, reader.address)),
            name=reader.name,
            areas=reader.titles(When.WEEKLY),
        )
        for key, reader in readers.items()
    ]
    return deliver(
        mailer,
        [each for each in deliveries if each.is_owed],
        lambda each: _message(mailer, readers[each.address.lower()], files, report_date),
        last_date=week[1],
    )


def _message(
    mailer: Mailer, reader: Recipient, files: SeasonFiles, report_date: date
) -> EmailMessage:
    with open_snapshot(mailer.home) as db:
        label = "SIMULATED: " * is_simulated(db)
    areas = reader.areas(When.WEEKLY)
    own = [files.sentences[area.slug] for area in areas if area.slug in files.sentences]
    news = (own[0] if len(own) == 1 else files.headline).partition(". ")[0].removesuffix(".")
    message = mailer.new_message(
        reader.address,
        f"{label}Season report of {short_date(report_date)}: {news}",
        label + "\n\n".join([*own, files.headline, CAUTION]),
        identity=f"{report_date} {TOPIC}",
    )
    name = f"season-{report_date}"
    message.add_attachment(files.pdf.read_bytes(), "application", "pdf", filename=f"{name}.pdf")
    message.add_attachment(
        files.csv.read_bytes(), "text", "csv", filename=f"{name}.csv", params={"charset": "utf-8"}
    )
    return message

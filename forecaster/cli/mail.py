"""Commands for trying the mail settings, and for seeing and mending what was sent."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import date_option, home_of, mail_password, print_table, warn
from forecaster.errors import ExitStatus, ForecasterError, UsageError
from forecaster.home import Home
from forecaster.rain.days import DAY, ist_date, ist_now
from forecaster.words import counted

if TYPE_CHECKING:
    from forecaster.config import Config
    from forecaster.mail.mailer import Mailer
    from forecaster.store.ledger import Delivery

LOG_SPAN = 6 * DAY

commands = typer.Typer(
    name="mail", help="Test, preview, look up or retry the mail.", no_args_is_help=True
)


@commands.command()
def test(
    context: typer.Context,
    address: Annotated[
        str | None, typer.Argument(help="By default the operator, or else the sender.")
    ] = None,
) -> None:
    """Send one short message, to try the settings."""
    from forecaster.config import plain_address

    _, mailer = _settings(home_of(context))
    settings = mailer.settings
    try:
        address = plain_address(address or settings.operator or settings.sender)
    except ValueError as error:
        raise UsageError(f"{error}.") from None
    receipt = mailer.send_test(address)
    print(f"{settings.host} accepted a test message for {address}: {receipt}")


@commands.command()
def recipients(context: typer.Context) -> None:
    """List who is mailed, about which areas and when. Exits 3 if an entry is faulty."""
    from forecaster.mail.recipients import When
    from forecaster.mail.recipients_file import read_mailing_list

    home = home_of(context)
    readers = read_mailing_list(home, _settings(home)[0])
    rows = [
        (reader.name, reader.address, str(when), reader.titles(when))
        for reader in readers.recipients
        for when in When
        if reader.places(when)
    ]
    print_table(["name", "address", "when", "areas"], rows)
    _warn_of(readers.problems)


@commands.command()
def preview(
    context: typer.Context,
    issue_date: Annotated[date | None, date_option("--date", "By default today.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default outbox/ in the home.")
    ] = None,
) -> None:
    """Write a day's messages as .eml files instead of sending them."""
    from forecaster.mail.forecast import write_messages
    from forecaster.mail.recipients_file import read_mailing_list

    home = home_of(context)
    config, mailer = _settings(home)
    readers, folder = read_mailing_list(home, config), output or home.root / "outbox"
    for path in write_messages(mailer, config, readers, issue_date or ist_date(ist_now()), folder):
        print(path)
    _warn_of(readers.problems)


@commands.command()
def log(
    context: typer.Context,
    who: Annotated[
        str, typer.Argument(help="Words from a name, an address or an area.", show_default=False)
    ] = "",
    issue_date: Annotated[
        date | None, date_option("--date", "By default the last seven days.")
    ] = None,
) -> None:
    """Show who was sent what, when, and what the server answered."""
    from forecaster.store.ledger import read_deliveries

    last_date = issue_date or ist_date(ist_now())
    first_date = issue_date or last_date - LOG_SPAN
    tried = read_deliveries(home_of(context), first_date, last_date)
    found = [each for each in tried if _matches(each, who)]
    for delivery in found:
        _print_delivery(delivery)
    if not found:
        days = f"on {issue_date}" if issue_date else f"from {first_date} to {last_date}"
        to_whom = f" to anyone matching {who!r}" if who else ""
        others = f" ({counted(len(tried), 'message')} to others)" if tried else ""
        print(f"No mail was sent or tried{to_whom} {days}{others}.")


@commands.command()
def retry(context: typer.Context) -> None:
    """Have the next run try today's refused and unconfirmed messages again."""
    from forecaster.store.ledger import owe_again

    count = owe_again(home_of(context), ist_date(ist_now()))
    print(f"The next `forecaster run` will try {counted(count, 'message')} again.")


def _matches(delivery: "Delivery", who: str) -> bool:
    known_by = f"{delivery.name} {delivery.address} {delivery.areas}".casefold()
    return all(word in known_by for word in who.casefold().split())


def _print_delivery(delivery: "Delivery") -> None:
    """The first release kept no times, names or subjects."""
    when = f"{delivery.tried_at:%Y-%m-%d %H:%M}" if delivery.tried_at else delivery.issue_date
    to = f"{delivery.name} <{delivery.address}>" if delivery.name else delivery.address
    areas = f" ({delivery.areas})" if delivery.areas else ""
    print(f"{when}  {delivery.state_label.upper()}  {to}{areas}, {delivery.topic}")
    receipt = delivery.receipt and f"the server answered {delivery.receipt}"
    for line in filter(None, [delivery.subject, delivery.detail or receipt]):
        print(f"    {line}")


def _warn_of(problems: Sequence[str]) -> None:
    for problem in problems:
        warn(problem)
    if problems:
        raise typer.Exit(ExitStatus.NEEDS_ATTENTION)


def _settings(home: Home) -> tuple["Config", "Mailer"]:
    from forecaster.config import load_config
    from forecaster.mail.mailer import Mailer

    config = load_config(home.config_file)
    if config.mail is None:
        raise ForecasterError(f"{home.config_file} has no [mail] section. See docs/mail.md.")
    return config, Mailer(home, config.mail, ist_now, mail_password())

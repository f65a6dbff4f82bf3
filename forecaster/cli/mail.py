"""Commands for trying the mail settings and mending deliveries."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import date_option, home_of, mail_password
from forecaster.errors import ForecasterError, UsageError
from forecaster.home import Home
from forecaster.rain.days import ist_date, ist_now
from forecaster.words import counted

if TYPE_CHECKING:
    from forecaster.config import Config, Mail

commands = typer.Typer(name="mail", help="Test, preview or retry the mail.", no_args_is_help=True)


@commands.command()
def test(
    context: typer.Context,
    address: Annotated[
        str | None, typer.Argument(help="By default the operator, or else the sender.")
    ] = None,
) -> None:
    """Send one short message, to try the settings."""
    from forecaster.config import plain_address
    from forecaster.mail.mailing import send_test

    _, settings = _settings(home_of(context))
    try:
        address = plain_address(address or settings.operator or settings.sender)
    except ValueError as error:
        raise UsageError(f"{error}.") from None
    send_test(settings, address, password=mail_password(), now=ist_now())
    print(f"{settings.host} accepted a test message for {address}.")


@commands.command()
def preview(
    context: typer.Context,
    issue_date: Annotated[date | None, date_option("--date", "By default today.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default outbox/ in the home.")
    ] = None,
) -> None:
    """Write a day's messages as .eml files instead of sending them."""
    from forecaster.mail.mailing import write_messages

    home, now = home_of(context), ist_now()
    config, settings = _settings(home)
    folder = output or home.root / "outbox"
    for path in write_messages(
        home, config, settings, issue_date or ist_date(now), folder, now=now
    ):
        print(path)


@commands.command()
def retry(context: typer.Context) -> None:
    """Have the next run try today's refused and unconfirmed messages again."""
    from forecaster.store.ledger import forget_undelivered

    count = forget_undelivered(home_of(context), ist_date(ist_now()))
    print(f"The next `forecaster run` will try {counted(count, 'message')} again.")


def _settings(home: Home) -> tuple["Config", "Mail"]:
    from forecaster.config import load_config

    config = load_config(home.config_file)
    if config.mail is None:
        raise ForecasterError(
            f"{home.config_file} has no [mail] section. See docs/configuration.md."
        )
    return config, config.mail

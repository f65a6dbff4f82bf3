"""What the commands share: results go to standard output, all else to standard error."""

import os
import sys
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, TypeVar

import typer

from forecaster.home import Home
from forecaster.rain.days import ist_now

Item = TypeVar("Item")


def home_of(context: typer.Context) -> Home:
    """The home, upgraded first if an earlier release wrote it."""
    home: Home = context.obj
    if home.snapshot.exists():
        from forecaster.daily.upgrading import upgrade_home

        upgrade_home(home, now=ist_now())
    return home


def mail_password() -> str | None:
    from forecaster.config import PASSWORD_VARIABLE

    return os.environ.get(PASSWORD_VARIABLE) or None


def date_option(name: str, help_text: str) -> Any:
    return typer.Option(name, parser=parse_date, metavar="YYYY-MM-DD", help=help_text)


def parse_date(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date; write it as 2017-07-23.") from None
    if not 1900 < day.year < 2200:
        raise typer.BadParameter(f"{text} is outside the years 1901 to 2199.")
    return day


def complain(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)


def warn(message: str) -> None:
    print(f"attention: {message}", file=sys.stderr)


def with_progress(items: Sequence[Item], description: str) -> Iterable[Item]:
    """A bar on a terminal; in a log, one line when the work ends."""
    if not items:
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True))


def print_table(
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    *,
    missing: str = "NULL",
    decimals: int | None = None,
) -> None:
    """Aligned columns that are never cut or wrapped. Text stays text, whatever it looks like."""
    from tabulate import tabulate

    is_text = [any(isinstance(row[column], str) for row in rows) for column in range(len(headings))]
    print(
        tabulate(
            rows,
            headings,
            missingval=missing,
            floatfmt=".7g" if decimals is None else f".{decimals}f",
            disable_numparse=[column for column, text in enumerate(is_text) if text] or False,
        )
    )

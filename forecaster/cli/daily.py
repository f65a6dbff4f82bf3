"""Commands that make a day's forecast and reports."""

import logging
import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import date_option, home_of, mail_password, warn, with_progress
from forecaster.errors import ExitStatus, ForecasterError
from forecaster.home import Home
from forecaster.rain.days import MAX_DELAY_DAYS, ist_date, ist_now
from forecaster.words import counted

if TYPE_CHECKING:
    from forecaster.daily.desk import Desk
    from forecaster.daily.pipeline import RunResult
    from forecaster.rain.issues import Issue

commands = typer.Typer()


@commands.command()
def demo() -> None:
    """Run a whole day offline on simulated readings, with ./demo as its home."""
    from forecaster.daily import pipeline
    from forecaster.daily.demo import demo_date, prepare_demo

    home, issue_date = Home(Path("demo").absolute()), demo_date(ist_date(ist_now()))
    prepare_demo(home, issue_date)
    options = pipeline.RunOptions(issue_date, offline=True, mail=False)
    print("SIMULATED readings: nothing here is real weather.")
    _print_result(home, pipeline.run(_desk(home), options))
    print("Next, try: forecaster --home demo sql heavy-rain-now")


@commands.command()
def run(
    context: typer.Context,
    issue_date: Annotated[
        date | None, date_option("--date", "A past day: a hindcast, or what was issued then.")
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Ask no live source.")] = False,
    no_mail: Annotated[bool, typer.Option("--no-mail", help="Send nothing.")] = False,
    reissue: Annotated[
        bool, typer.Option("--reissue", help="Revise today's forecast; mail those whom it changes.")
    ] = False,
    when_due: Annotated[
        bool, typer.Option("--when-due", help="For cron: keep to the times under [schedule].")
    ] = False,
    delay: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=MAX_DELAY_DAYS,
            help="For a past date: the newest reading's age; by default the desk's usual one.",
        ),
    ] = None,
) -> None:
    """Pull readings, forecast, write the reports and mail them."""
    from forecaster.daily import pipeline

    home = home_of(context)
    options = pipeline.RunOptions(issue_date, offline, not no_mail, reissue, when_due, delay)
    _print_result(home, pipeline.run(_desk(home, is_unattended=when_due and not no_mail), options))


@commands.command()
def report(
    context: typer.Context, issue_date: Annotated[date, date_option("--date", "The issue date.")]
) -> None:
    """Render a day's reports again from what is stored."""
    from forecaster.report.documents.daily import publish_reports
    from forecaster.store.issues import stored_issue
    from forecaster.store.warehouse import open_warehouse

    home = home_of(context)
    config = _desk(home).config
    with open_warehouse(home) as db:
        issue = stored_issue(db, issue_date)
        publish_reports(db, home, config, issue)
    _print_issue(home, issue)


@commands.command()
def schedule(context: typer.Context) -> None:
    """Stay running, and start `run --when-due` at the set time and every half hour."""
    from forecaster.daily.scheduler import serve

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S%z")
    logging.getLogger("forecaster").setLevel(logging.INFO)
    serve(_desk(home_of(context), is_unattended=True))


def _desk(home: Home, *, is_unattended: bool = False) -> "Desk":
    from forecaster.config import load_config, salvage_config
    from forecaster.daily.desk import Desk
    from forecaster.daily.pipeline import report_failure

    try:
        return Desk(home, load_config(home.config_file), ist_now, mail_password(), with_progress)
    except ForecasterError as error:
        if is_unattended:
            desk = Desk(home, salvage_config(home.config_file), ist_now, mail_password())
            report_failure(desk, [str(error)], started_at=ist_now())
        raise


def _print_result(home: Home, result: "RunResult") -> None:
    from forecaster.store.ledger import DeliveryState

    for line in result.inbox.understood:
        print(f"Inbox: {line}")
    if result.issue and not (result.report or result.messages_tried):
        print(_nothing_to_do(result))
    if result.issue:
        _print_issue(home, result.issue)
    elif result.is_due:
        print(
            "Waiting for yesterday's readings; the forecast goes out by the deadline.",
            file=sys.stderr,
        )
    if result.deliveries:
        sent = sum(each.state == DeliveryState.SENT for each in result.deliveries)
        tried = f" This run tried {result.messages_tried}." * bool(result.messages_tried)
        print(f"Mail: {sent} of {len(result.deliveries)} recipients have today's message.{tried}")
    for notice in dict.fromkeys((*result.inbox.findings, *result.source_faults, *result.notices)):
        warn(notice)
    if result.notices:
        raise typer.Exit(ExitStatus.NEEDS_ATTENTION)


def _nothing_to_do(result: "RunResult") -> str:
    if result.inbox.stored:
        return "The new files led to no revision, so there was nothing more to do."
    return "There was nothing to do: this forecast was already made."


def _print_issue(home: Home, issue: "Issue") -> None:
    from forecaster.report.documents.folders import day_folder

    revision = f", revision {issue.revision}" * (issue.revision > 1)
    print(
        f"{issue.issue_date}: {issue.kind}{revision} by {issue.official_model}; "
        f"the newest readings are {counted(issue.delay_days, 'day')} old."
    )
    print(f"Reports (start with rajasthan.pdf): {day_folder(home.reports, issue.issue_date)}")

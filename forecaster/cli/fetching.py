"""The command that pulls from the live sources outside a run."""

from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import complain, date_option, home_of, warn, with_progress
from forecaster.errors import ExitStatus, ForecasterError, UsageError
from forecaster.home import Home
from forecaster.rain.days import ist_date, ist_now
from forecaster.rain.guidance import model_title
from forecaster.words import counted

if TYPE_CHECKING:
    from forecaster.config import Sources
    from forecaster.intake.guidance.products import Product

commands = typer.Typer()


@commands.command()
def fetch(
    context: typer.Context,
    first_date: Annotated[
        date | None, date_option("--from", "By default 300 days back; for guidance, the last day.")
    ] = None,
    last_date: Annotated[date | None, date_option("--to", "By default today.")] = None,
    guidance: Annotated[
        bool, typer.Option("--guidance", help="The weather models' past runs, not readings.")
    ] = False,
) -> None:
    """Pull readings, or guidance, from the live sources. It resumes where it stopped."""
    from forecaster.config import load_config
    from forecaster.intake.feeds.fetch_plan import BACKFILL_SPAN

    home, now = home_of(context), ist_now()
    sources = load_config(home.config_file).sources
    last_date = min(last_date or date.max, ist_date(now))
    first_date = first_date or (last_date if guidance else last_date - BACKFILL_SPAN)
    if first_date > last_date:
        raise UsageError(f"--from {first_date} is after {last_date}, the last day to fetch.")
    pull = _fetch_guidance if guidance else _fetch_readings
    raise typer.Exit(pull(home, sources, first_date, last_date, now))


def _fetch_readings(
    home: Home, sources: "Sources", first_date: date, last_date: date, now: datetime
) -> ExitStatus:
    from forecaster.intake.feeds.fetching import fetch_range

    if not (sources.imd_grid.enabled or sources.imd_district.enabled):
        raise ForecasterError(f"Both sources of readings are switched off in {home.config_file}.")
    summary = fetch_range(home, sources, first_date, last_date, now=now, progress=with_progress)
    for finding in summary.findings:
        warn(finding)
    for problem in summary.problems:
        complain(problem)
    print(
        f"New or revised: {counted(summary.new_grid_days, 'grid day')} and "
        f"{counted(summary.new_table_rows, 'row')} of the district table. "
        f"Not published: {len(summary.unpublished)}. "
        f"Days not asked for: {summary.days_left}."
    )
    if summary.problems or summary.days_left:
        return ExitStatus.NEEDS_ATTENTION if summary.has_answer else ExitStatus.FAILED
    return ExitStatus.DONE


def _fetch_guidance(
    home: Home, sources: "Sources", first_date: date, last_date: date, now: datetime
) -> ExitStatus:
    from forecaster.intake.feeds.fetch_plan import LOCK_WAIT_SECONDS
    from forecaster.intake.guidance.fetching import backfill
    from forecaster.intake.guidance.plan import plan_span
    from forecaster.store.warehouse import open_warehouse

    products = _archived_products(home, sources, first_date, last_date)
    with open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db:
        plan = plan_span(db, sources, first_date, last_date, now=now)
    megabytes = sum(wanted.product.run_megabytes for wanted in plan)
    print(f"To fetch: {counted(len(plan), 'run')}, about {megabytes:,} MB.", flush=True)
    summary = backfill(home, with_progress(plan, "Fetching runs"), now=now)
    for problem in summary.problems:
        complain(problem)
    for model in (product.model for product in products):
        print(
            f"{model_title(model)}: {counted(summary.stored[model], 'new run')}. "
            f"Days in no archive: {summary.absent[model]}. Not asked for: {summary.left[model]}."
        )
    if summary.absent and not summary.stored:
        warn("If those days should be there, check `urls` under [sources] in forecaster.toml.")
    if summary.problems and not summary.stored:
        return ExitStatus.FAILED
    return ExitStatus.NEEDS_ATTENTION if summary.problems or summary.absent else ExitStatus.DONE


def _archived_products(
    home: Home, sources: "Sources", first_date: date, last_date: date
) -> list["Product"]:
    from forecaster.intake.guidance.plan import enabled_products

    if not (products := enabled_products(sources)):
        raise ForecasterError(f"Both sources of guidance are switched off in {home.config_file}.")
    begin_dates = {product.model: product.archived_from.date() for product in products}
    if last_date < min(begin_dates.values()):
        raise UsageError(f"The archives of guidance begin on {min(begin_dates.values())}.")
    for model, begin_date in begin_dates.items():
        if first_date < begin_date:
            warn(f"The archive of {model_title(model)} begins on {begin_date}.")
    return products

"""Commands that bring readings in from files, and take them back."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli.terminal import complain, date_option, home_of, warn, with_progress
from forecaster.errors import ForecasterError, UsageError
from forecaster.intake.guidance.naming import model_name
from forecaster.intake.import_summary import ImportSummary
from forecaster.rain.days import ist_now
from forecaster.rain.table_options import DateOrder, Interval, Places, Role, TableOptions, Unit

MAX_LINES = 20

commands = typer.Typer()


@commands.command("import")
def import_(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", exists=True, readable=False)],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what is understood, and store nothing.")
    ] = False,
    year: Annotated[
        int | None, typer.Option(min=1901, max=2199, help="The year of a table that names none.")
    ] = None,
    month: Annotated[
        int | None, typer.Option(min=1, max=12, help="The month of a table that names none.")
    ] = None,
    rain_date: Annotated[
        date | None, date_option("--date", "The rain day of a table that has no dates.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="How to read 07/01/26; by default, day first.")
    ] = None,
    unit: Annotated[
        Unit | None, typer.Option(help="The unit where no heading names one; by default, mm.")
    ] = None,
    interval: Annotated[
        Interval | None, typer.Option(help="Whether each amount is one day's or one hour's.")
    ] = None,
    district: Annotated[
        str | None, typer.Option(metavar="NAME", help="The district of a table that names none.")
    ] = None,
    gauge: Annotated[
        str | None, typer.Option(metavar="NAME", help="The gauge of a table that names none.")
    ] = None,
    places: Annotated[
        Places | None, typer.Option(help="Whether the amounts are of gauges or of districts.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADING", help="What a column holds, as in rain=Actual."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING", help="A column of remarks or flags that do not matter."),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of text that is not UTF-8, such as windows-1252."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The weather model that made a forecast."),
    ] = None,
) -> None:
    """Load files, folders or zip archives: IMD's grids, offices' tables and models' forecasts."""
    from forecaster.config import load_config
    from forecaster.intake.importing import import_files, trial_warehouse
    from forecaster.intake.input_files import find_files
    from forecaster.store.warehouse import open_warehouse

    options = TableOptions(
        year=year,
        month=month,
        date=rain_date,
        date_order=date_order,
        unit=unit,
        interval=interval,
        district=_known_district(district) if district else None,
        gauge=gauge,
        places=places,
        columns=dict(map(_role_and_heading, column or [])),
        ignore=tuple(ignore or ()),
        encoding=encoding,
        model=None if model is None else model_name(model),
    )
    files = list(find_files(paths))
    if not files:
        raise ForecasterError(f"There are no files in {', '.join(map(str, paths))}.")
    home = home_of(context)
    saved = load_config(home.config_file).files
    with (trial_warehouse if dry_run else open_warehouse)(home) as db:
        shown = with_progress(files, "Importing") if len(files) > 1 else files
        summary = import_files(db, shown, now=ist_now(), options=options, saved=saved)
    _print_summary(summary, dry_run=dry_run)
    raise typer.Exit(summary.exit_status)


@commands.command()
def withdraw(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="Its name, or its import_id in the view imports.")],
) -> None:
    """Stop a wrong file's readings from counting. Issued forecasts do not change."""
    from forecaster.intake.withdrawing import describe_import, find_import
    from forecaster.intake.withdrawing import withdraw as withdraw_file
    from forecaster.store.warehouse import open_warehouse

    with open_warehouse(home_of(context)) as db:
        stored = find_import(db, file)
        if not stored.is_withdrawn:
            withdraw_file(db, stored, now=ist_now())
    outcome = "Already withdrawn:" if stored.is_withdrawn else "Withdrew"
    print(f"{outcome} import {describe_import(stored)}.")


def _known_district(name: str) -> str:
    from forecaster.geography.atlas import shipped_atlas
    from forecaster.geography.places import DistrictFinder

    finder = DistrictFinder(shipped_atlas())
    if district := finder.named(name):
        return district
    nearest = finder.nearest_name(name)
    raise UsageError(f"--district {name} is not known; the nearest name is {nearest}.")


def _role_and_heading(text: str) -> tuple[Role, str]:
    role, _, heading = text.partition("=")
    if role.strip().lower() not in list(Role) or not heading.strip():
        raise UsageError(f"--column takes ROLE=HEADING, where ROLE is one of {', '.join(Role)}.")
    return Role(role.strip().lower()), heading


def _print_summary(summary: ImportSummary, *, dry_run: bool) -> None:
    for line in _shortened(summary.findings, "see the views doubted_readings and gauge_rain"):
        warn(line)
    for line in _shortened(summary.set_aside, "see the view rejected_rows"):
        warn(line)
    for line in summary.refusals:
        complain(line)
    for line in _shortened(summary.understood, "see the view imports"):
        print(line)
    counts = f"{len(summary.unchanged)} already known, {len(summary.refusals)} refused."
    if dry_run:
        print(f"Dry run, so nothing was stored. Files: {len(summary.stored)} new, {counts}")
    else:
        print(f"Files: {len(summary.stored)} stored, {counts}")


def _shortened(lines: list[str], advice: str) -> list[str]:
    if len(lines) <= MAX_LINES:
        return lines
    return [*lines[:MAX_LINES], f"and {len(lines) - MAX_LINES:,} more; {advice}."]

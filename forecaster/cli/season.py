"""The season command."""

from datetime import date
from typing import Annotated

import typer

from forecaster.cli.terminal import date_option, home_of
from forecaster.errors import UsageError
from forecaster.rain.days import ist_date, ist_now

commands = typer.Typer()


@commands.command()
def season(
    context: typer.Context,
    day: Annotated[date | None, date_option("--date", "By default today.")] = None,
) -> None:
    """Write the season report: rain against normal and drought indicators, for every area."""
    from forecaster.config import load_config
    from forecaster.report.season.folder import publish_season
    from forecaster.store.warehouse import job_lock, open_snapshot

    home, today = home_of(context), ist_date(ist_now())
    if day and day > today:
        raise UsageError(f"--date {day} is in the future. The newest is today, {today}.")
    config = load_config(home.config_file)
    with open_snapshot(home) as db, job_lock(home):
        files = publish_season(db, home, config, day or today)
    print(files.headline)
    print(f"Wrote {files.pdf}, with {files.html.name} and {files.csv.name} beside it.")

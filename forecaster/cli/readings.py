"""Commands that bring readings in from files."""

from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli.terminal import complain, home_of, warn, with_progress
from forecaster.domain.days import ist_now
from forecaster.errors import ExitStatus

commands = typer.Typer()


@commands.command("import")
def import_(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", exists=True)],
) -> None:
    """Load files, folders or zip archives of readings."""
    from forecaster.jobs.importing import import_files
    from forecaster.sources.input_files import find_files
    from forecaster.store.warehouse import open_warehouse

    with open_warehouse(home_of(context)) as db:
        files = with_progress(list(find_files(paths)), "Importing")
        summary = import_files(db, files, now=ist_now())
    for finding in summary.findings:
        warn(finding)
    for refusal in summary.refusals:
        complain(refusal)
    print(f"{len(summary.stored)} files stored, {len(summary.unchanged)} already known.")
    if summary.refusals:
        has_loaded = summary.stored or summary.unchanged
        raise typer.Exit(ExitStatus.NEEDS_ATTENTION if has_loaded else ExitStatus.FAILED)

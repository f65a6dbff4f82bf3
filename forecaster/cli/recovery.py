"""The command that carries on from a backup."""

from pathlib import Path
from typing import Annotated

import typer

from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.rain.days import ist_now

commands = typer.Typer()


@commands.command()
def restore(
    context: typer.Context,
    backup: Annotated[
        Path | None,
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="A copy of history.duckdb. Without it, only a damaged database is replaced.",
        ),
    ] = None,
) -> None:
    """Carry on from a backup. The database that it displaces is kept."""
    from forecaster.daily.recovery import restore_backup
    from forecaster.daily.upgrading import finish_upgrade, make_ready
    from forecaster.store.copies import history_copies
    from forecaster.store.warehouse import job_lock

    # The home is taken as it is: upgrading it first could replace the copy that is asked for.
    home: Home = context.obj
    now = ist_now()
    if not (backup or home.database.exists() or history_copies(home)):
        raise ForecasterError(f"{home.root} has no history and no backup. Name a backup's file.")
    with job_lock(home):
        if backup:
            account = restore_backup(home, backup, now=now)
            finish_upgrade(home, now=now)
            print(account)
        else:
            whole = "The live database is whole, and was left alone. To go back, name a backup."
            print(make_ready(home, now=now, every_byte=True) or whole)

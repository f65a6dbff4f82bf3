"""The command line. Each command imports what it needs in its body, so that all start quickly."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli import (
    areas,
    daily,
    desk,
    evaluation,
    fetching,
    mail,
    quality,
    query,
    readings,
    recovery,
    season,
    training,
)
from forecaster.cli.terminal import complain
from forecaster.errors import ExitStatus, ForecasterError
from forecaster.home import Home

app = typer.Typer(
    help="Five-day rainfall guidance for Rajasthan's districts, divisions and dams.",
    epilog="Exit status: 0 done; 1 failed; 2 wrong call; 3 done, but something needs attention.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A traceback that showed local variables could show the mail password.
    pretty_exceptions_enable=False,
)
for group in (
    daily,
    desk,
    fetching,
    recovery,
    readings,
    quality,
    areas,
    season,
    query,
    evaluation,
    training,
    mail,
):
    app.add_typer(group.commands)


@app.callback()
def choose_home(
    context: typer.Context,
    home: Annotated[
        Path | None,
        typer.Option(
            envvar="FORECASTER_HOME",
            metavar="DIR",
            file_okay=False,
            help="The folder that holds settings, history and reports; by default the current one.",
        ),
    ] = None,
) -> None:
    context.obj = Home((home or Path()).expanduser().absolute())


def main() -> None:
    # Our matrices are small, and NumPy's idle threads would spin on cores that other work needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Results hold Hindi names, which must not depend on the host's locale.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="forecaster")
    except ForecasterError as error:
        complain(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        complain(f"{error}. Check the path, its permissions and the disk's free space.")
        sys.exit(ExitStatus.FAILED)

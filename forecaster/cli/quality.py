"""Commands by which the operator confirms or rejects a reading."""

from datetime import date
from typing import Annotated

import typer

from forecaster.cli.terminal import date_option, home_of, parse_date
from forecaster.errors import UsageError
from forecaster.rain.days import ist_now
from forecaster.rain.sources import GAUGE_SOURCES, SOURCE_NAMES, Source
from forecaster.words import counted, listed

commands = typer.Typer()

RainDate = Annotated[date, typer.Argument(parser=parse_date, metavar="DATE", help="The rain day.")]
Place = Annotated[
    str | None,
    typer.Argument(help="A gauge or a district; by default all that is in doubt that day."),
]
LastDate = Annotated[date | None, date_option("--to", "The last of several rain days.")]
SourceOption = Annotated[
    Source | None, typer.Option(metavar="NAME", help="As in the view doubted_readings.")
]
Undo = Annotated[bool, typer.Option("--undo", help="Take this back, so that the rules decide.")]


@commands.command()
def confirm(
    context: typer.Context,
    rain_date: RainDate,
    place: Place = None,
    to: LastDate = None,
    source: SourceOption = None,
    undo: Undo = False,
) -> None:
    """Say that a doubted reading is true, so that it counts."""
    _record_ruling(context, rain_date, to or rain_date, place, source, is_true=True, undo=undo)


@commands.command()
def reject(
    context: typer.Context,
    rain_date: RainDate,
    place: Place = None,
    to: LastDate = None,
    source: SourceOption = None,
    undo: Undo = False,
) -> None:
    """Say that a reading is false, so that it never counts."""
    _record_ruling(context, rain_date, to or rain_date, place, source, is_true=False, undo=undo)


def _record_ruling(
    context: typer.Context,
    first_date: date,
    last_date: date,
    place: str | None,
    source: Source | None,
    *,
    is_true: bool,
    undo: bool,
) -> None:
    from forecaster.quality import confirming
    from forecaster.store.warehouse import open_warehouse

    if last_date < first_date:
        raise UsageError(f"--to {last_date} is before {first_date}.")
    source = Source.GAUGES if source in GAUGE_SOURCES else source
    choice = confirming.Choice(first_date, last_date, place, source)
    with open_warehouse(home_of(context)) as db:
        if undo:
            readings = confirming.undo(db, choice, was_confirmed=is_true, now=ist_now())
        else:
            readings = (confirming.confirm if is_true else confirming.reject)(
                db, choice, now=ist_now()
            )
    done = "confirmed" if is_true else "rejected"
    amounts = listed([f"{each.rain_mm:g} mm at {each.place}" for each in readings])
    print(
        f"{f'No longer {done}' if undo else done.capitalize()}: "
        f"{counted(len(readings), 'reading')} from {SOURCE_NAMES[readings[0].source]} ({amounts}). "
        "Figures are renewed; forecasts already issued stay as they are."
    )

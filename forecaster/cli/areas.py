"""The commands that list the sets of areas, and add an office's own."""

from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli.terminal import home_of, print_table
from forecaster.errors import UsageError
from forecaster.rain.days import ist_now
from forecaster.words import counted, listed

commands = typer.Typer(name="areas")


@commands.callback(invoke_without_command=True)
def areas(context: typer.Context) -> None:
    """List the sets of areas, or add your own."""
    if context.invoked_subcommand:
        return
    from forecaster.store.warehouse import home_gazetteer

    gazetteer = home_gazetteer(home_of(context))
    names = {each: [a.name for a in gazetteer if a.area_set == each] for each in gazetteer.sets}
    rows = [(area_set, len(each), listed(each, at_most=7)) for area_set, each in names.items()]
    print_table(["set", "areas", "names"], rows)


@commands.command()
def add(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="FILE.geojson", exists=True, dir_okay=False)],
    area_set: Annotated[
        str, typer.Option("--set", metavar="NAME", help="Such as blocks. It replaces a namesake.")
    ],
    name_from: Annotated[
        str | None,
        typer.Option(metavar="PROPERTY", help="The property that names an area; by default, name."),
    ] = None,
) -> None:
    """Add a set of polygons. Each gets its history at once, and forecasts from the next run."""
    from forecaster.intake.boundaries import put_area_set, read_boundaries
    from forecaster.store.warehouse import home_gazetteer, open_warehouse

    home, area_set = home_of(context), area_set.strip().lower()
    land = read_boundaries(path, area_set, name_from=name_from)
    verb = "Replaced" if area_set in home_gazetteer(home).sets else "Added"
    with open_warehouse(home) as db:
        put_area_set(db, area_set, land, now=ist_now())
    names = listed([area.name for area in land])
    print(f"{verb} the set {area_set}, with {counted(len(land), 'area')}: {names}.")
    print(f"The next forecast includes them, in reports such as {next(iter(land)).slug}.pdf.")


@commands.command()
def remove(
    context: typer.Context,
    area_set: Annotated[str, typer.Argument(metavar="SET", help="One that you added.")],
) -> None:
    """Stop forecasting a set. Its reports and stored forecasts stay."""
    from forecaster.geography.areas import SHIPPED_SETS
    from forecaster.intake.boundaries import put_area_set
    from forecaster.store.warehouse import home_gazetteer, open_warehouse

    home = home_of(context)
    own = [each for each in home_gazetteer(home).sets if each not in SHIPPED_SETS]
    if area_set not in own:
        raise UsageError(f"{area_set!r} is not a set that you added: {listed(own) or 'none was'}.")
    with open_warehouse(home) as db:
        put_area_set(db, area_set, {}, now=ist_now())
    print(f"Removed the set {area_set}.")

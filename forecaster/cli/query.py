"""The sql command."""

import difflib
import sys
from collections.abc import Mapping
from contextlib import ExitStack, redirect_stdout
from datetime import date
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forecaster.cli.terminal import date_option, home_of, print_table, warn
from forecaster.errors import UsageError
from forecaster.files import replacing
from forecaster.home import Home
from forecaster.words import counted, listed

if TYPE_CHECKING:
    from forecaster.store.queries import Answer

TABLE_ROWS = 2000

commands = typer.Typer()


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FORMAT_BY_SUFFIX = {".csv": Format.CSV, ".json": Format.JSON, ".txt": Format.TABLE}
# These are only ever files, so they have no --format.
FILE_SUFFIXES = (".parquet", ".xlsx", ".geojson")
ENDINGS = ".csv, .xlsx, .geojson, .json or .parquet"


@commands.command()
def sql(
    context: typer.Context,
    query: Annotated[
        str | None,
        typer.Argument(help="A SELECT or a named query. Leave out to list what there is."),
    ] = None,
    form: Annotated[Format | None, typer.Option("--format", help="By default a table.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help=f"Write a {ENDINGS} file.")
    ] = None,
    describe: Annotated[
        str | None, typer.Option(metavar="VIEW", help="Show what a view's columns mean.")
    ] = None,
    area: Annotated[
        str | None,
        typer.Option("--area", "--district", metavar="NAME", help="Narrow a named query to it."),
    ] = None,
    area_set: Annotated[
        str | None,
        typer.Option("--set", metavar="NAME", help="The set of areas to ask about, or to draw."),
    ] = None,
    day: Annotated[date | None, date_option("--date", "Ask a named query about this day.")] = None,
) -> None:
    """Query the history. It reads the snapshot, so it works while the job runs."""
    from forecaster.store.queries import COLUMNS, VIEWS, named_queries

    home = home_of(context)
    is_named = bool(query and query.strip() in named_queries())
    if describe:
        _check_view(home, describe)
    elif query and not is_named:
        is_drawn = output and output.suffix.lower() == ".geojson"
        _check_own_query(query, area, None if is_drawn else area_set, day)
    if is_named or area or area_set:
        area_set, area = _asked_area(home, area_set, area)
    variables = {"district": area, "area_set": area_set, "date": day, "view": describe}
    text = COLUMNS if describe else query or VIEWS
    if output:
        _write(home, text, variables, form, output)
    else:
        _show(home, text, variables, form)
    if not (query or describe or form or output):
        _list_named_queries()


def _show(home: Home, query: str, variables: Mapping[str, object], form: Format | None) -> None:
    from forecaster.store.queries import ask

    with ask(home, query, variables) as answer:
        _print(answer, form or Format.TABLE)


def _write(
    home: Home, query: str, variables: Mapping[str, object], form: Format | None, output: Path
) -> None:
    from forecaster.report import exports
    from forecaster.store.queries import ask

    suffix = output.suffix.lower()
    if suffix == ".duckdb" or not (form or suffix in (*FORMAT_BY_SUFFIX, *FILE_SUFFIXES)):
        raise UsageError(f"--output {output} should end in {ENDINGS}.")
    with ExitStack() as stack:
        partial = stack.enter_context(replacing(output.absolute()))
        answer = stack.enter_context(ask(home, query, variables, writable=partial))
        if suffix == ".parquet":
            answer.write_parquet(partial)
        elif suffix == ".xlsx":
            exports.write_workbook(answer, partial)
        elif suffix == ".geojson":
            area_set = str(variables["area_set"] or "")
            if unknown := exports.write_geojson(answer, partial, query, area_set, home):
                warn(f"{counted(len(unknown), 'name')} with no outline: {listed(unknown)}.")
        else:
            file = stack.enter_context(partial.open("w", encoding="utf-8", newline=""))
            stack.enter_context(redirect_stdout(file))
            _print(answer, form or FORMAT_BY_SUFFIX[suffix])
    print(f"Wrote {output}.", file=sys.stderr)


def _print(answer: "Answer", form: Format) -> None:
    if form == Format.CSV:
        sys.stdout.writelines(answer.csv_lines())
    elif form == Format.JSON:
        objects = answer.json_rows()
        print("[", end="")
        sys.stdout.writelines(f"{',' * bool(at)}\n{text}" for at, text in enumerate(objects))
        print("\n]")
    else:
        shown = list(islice(answer.table_rows(), TABLE_ROWS + 1))
        print_table(answer.columns, shown[:TABLE_ROWS])
        if len(shown) > TABLE_ROWS:
            warn(f"only the first {TABLE_ROWS:,} rows are shown; --format csv or json gives all.")


def _asked_area(home: Home, area_set: str | None, name: str | None) -> tuple[str, str | None]:
    """The set and the area as the warehouse names them. The desk's map settles what is unsaid."""
    from forecaster.config import load_config
    from forecaster.store.warehouse import home_gazetteer

    if not (area_set or name):
        return load_config(home.config_file).report.map, None
    gazetteer = home_gazetteer(home)
    if area_set and area_set not in gazetteer.sets:
        raise UsageError(f"--set: there is no set {area_set!r}. Sets: {', '.join(gazetteer.sets)}.")
    first_set = area_set or load_config(home.config_file).report.map
    if not name:
        return first_set, None
    try:
        area = gazetteer.resolve(name, district_map=first_set)
    except ValueError as error:
        raise UsageError(f"--area or --district: {error}") from None
    if area_set and area.area_set != area_set:
        raise UsageError(f"{area.title} is in the set {area.area_set}, not in {area_set}.")
    return area.area_set, area.name


def _check_own_query(query: str, area: str | None, area_set: str | None, day: date | None) -> None:
    from forecaster.store.queries import named_queries

    near = difflib.get_close_matches(query, named_queries(), n=1)
    if len(query.split()) == 1 and near:
        raise UsageError(f"There is no named query {query!r}; did you mean {near[0]!r}?")
    # A copy of a named query reads the variables through the macros that they share.
    if "internal.asked" in query or "internal.is_asked" in query:
        return
    options = {"district": ("area", area), "area_set": ("set", area_set), "date": ("date", day)}
    for variable, (option, value) in options.items():
        if value and f"getvariable('{variable}')" not in query:
            raise UsageError(f"--{option} narrows named queries. In your own, use a WHERE clause.")


def _check_view(home: Home, name: str) -> None:
    from forecaster.store.queries import VIEWS, ask

    with ask(home, VIEWS, {}) as answer:
        views = [view for view, _ in answer.table_rows()]
    if name not in views:
        raise UsageError(f"There is no view {name!r}. Views: {', '.join(views)}.")


def _list_named_queries() -> None:
    from forecaster.store.queries import named_queries

    print("\n`forecaster sql --describe VIEW` shows what a view's columns mean.\n")
    print_table(
        ["named query", "question"],
        [
            (name, text.splitlines()[0].removeprefix("-- "))
            for name, text in named_queries().items()
        ],
    )

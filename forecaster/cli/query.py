"""The sql command."""

import csv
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

if TYPE_CHECKING:
    from forecaster.store.queries import Answer

TABLE_ROWS = 2000

commands = typer.Typer()


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FORMAT_BY_SUFFIX = {".csv": Format.CSV, ".json": Format.JSON, ".txt": Format.TABLE}


@commands.command()
def sql(
    context: typer.Context,
    query: Annotated[
        str | None,
        typer.Argument(help="A SELECT or a named query. Leave out to list what there is."),
    ] = None,
    form: Annotated[Format | None, typer.Option("--format", help="By default a table.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write a .csv, .parquet or .json file."),
    ] = None,
    describe: Annotated[
        str | None, typer.Option(metavar="VIEW", help="Show what a view's columns mean.")
    ] = None,
    district: Annotated[
        str | None, typer.Option(metavar="NAME", help="Narrow a named query to one district.")
    ] = None,
    day: Annotated[date | None, date_option("--date", "Ask a named query about this day.")] = None,
) -> None:
    """Query the history. It reads the snapshot, so it works while the job runs."""
    from forecaster.store.queries import COLUMNS, VIEWS

    home = home_of(context)
    variables = {"district": _district_name(district), "date": day, "view": describe}
    if describe:
        _check_view(home, describe)
    elif query:
        _check_query(query, {"district": district, "date": day})
    _show(home, COLUMNS if describe else query or VIEWS, variables, form, output)
    if not (query or describe or form or output):
        _list_named_queries()


def _show(
    home: Home,
    query: str,
    variables: Mapping[str, object],
    form: Format | None,
    output: Path | None,
) -> None:
    from forecaster.store.queries import ask

    if output is None:
        with ask(home, query, variables) as answer:
            _print(answer, form or Format.TABLE)
        return
    suffix = output.suffix.lower()
    if suffix != ".parquet" and (suffix == ".duckdb" or not (form or suffix in FORMAT_BY_SUFFIX)):
        raise UsageError(f"--output {output} should end in .csv, .parquet or .json.")
    with ExitStack() as stack:
        partial = stack.enter_context(replacing(output.absolute()))
        answer = stack.enter_context(ask(home, query, variables, writable=partial))
        if suffix == ".parquet":
            answer.write_parquet(partial)
        else:
            file = stack.enter_context(partial.open("w", encoding="utf-8", newline=""))
            stack.enter_context(redirect_stdout(file))
            _print(answer, form or FORMAT_BY_SUFFIX[suffix])
    print(f"Wrote {output}.", file=sys.stderr)


def _print(answer: "Answer", form: Format) -> None:
    if form == Format.CSV:
        rows = answer.csv_rows()
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(answer.columns)
        writer.writerows(rows)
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


def _district_name(text: str | None) -> str | None:
    from forecaster.geography.districts import known_district

    try:
        return known_district(text).name if text else None
    except ValueError as error:
        raise UsageError(f"--district: {error}") from None


def _check_query(query: str, narrowing: Mapping[str, object]) -> None:
    from forecaster.store.queries import named_queries

    names = named_queries()
    if query.strip() in names:
        return
    if len(query.split()) == 1 and (near := difflib.get_close_matches(query, names, n=1)):
        raise UsageError(f"There is no named query {query!r}; did you mean {near[0]!r}?")
    for name, value in narrowing.items():
        if value and f"getvariable('{name}')" not in query:
            raise UsageError(f"--{name} narrows named queries. In your own, use a WHERE clause.")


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

"""Analysts' SQL on the snapshot. The limits here prevent accidents; they are no sandbox."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.store.connection import Database
from forecaster.store.migrations import sql_files
from forecaster.store.warehouse import open_snapshot

ROWS_AT_A_TIME = 10_000
# MULTI is how a PIVOT arrives.
READING_STATEMENTS = {"SELECT", "MULTI"}

VIEWS = """
    SELECT view_name AS view, comment FROM duckdb_views()
    WHERE NOT internal AND NOT temporary ORDER BY view
"""
COLUMNS = """
    SELECT column_name AS "column", data_type AS type, comment FROM duckdb_columns()
    WHERE schema_name = 'main' AND table_name = getvariable('view') ORDER BY column_index
"""

# How each format wants a column, by its DuckDB type; "" stands for all other types.
NUMBER_TYPES = ("tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal")
FOR_TABLE = dict.fromkeys(NUMBER_TYPES, "{0}") | {"": "{0}::VARCHAR"}
# A spreadsheet runs a cell that starts like a formula, unless a quote comes first.
FOR_CSV = {"varchar": r"regexp_replace({0}, '^([=+@\t\r]|-.)', '''\1')", "": "{0}::VARCHAR"}
FOR_JSON = dict.fromkeys(("float", "double"), "if(isfinite({0}), {0}, NULL)") | {"": "{0}"}


@dataclass(frozen=True)
class Answer:
    """A query's result. Rows are made as they are asked for, so any number fits in memory."""

    db: Database
    types: Mapping[str, str]

    @property
    def columns(self) -> list[str]:
        return list(self.types)

    def table_rows(self) -> Iterator[tuple[Any, ...]]:
        return self._stream(self._select(FOR_TABLE))

    def csv_rows(self) -> Iterator[tuple[Any, ...]]:
        return self._stream(self._select(FOR_CSV))

    def json_rows(self) -> Iterator[str]:
        rows = self._stream(f'SELECT to_json("a row") FROM ({self._select(FOR_JSON)}) AS "a row"')
        return (text for (text,) in rows)

    def write_parquet(self, path: Path) -> None:
        self.db.execute("COPY answer TO ? (FORMAT parquet, USE_TMP_FILE false)", [str(path)])

    def _select(self, forms: Mapping[str, str]) -> str:
        columns = []
        for name, kind in self.types.items():
            quoted = '"' + name.replace('"', '""') + '"'
            columns.append(f"{forms.get(kind, forms['']).format(quoted)} AS {quoted}")
        return f"SELECT {', '.join(columns)} FROM answer"

    def _stream(self, query: str) -> Iterator[tuple[Any, ...]]:
        result = self.db.execute(query)
        return (row for rows in iter(lambda: result.fetchmany(ROWS_AT_A_TIME), []) for row in rows)


def named_queries() -> dict[str, str]:
    """The shipped questions. The first line of each says what it answers."""
    return sql_files("queries")


@contextmanager
def ask(
    home: Home, query: str, variables: Mapping[str, object], *, writable: Path | None = None
) -> Iterator[Answer]:
    """Run one query or named question. It can touch no file but `writable`."""
    with open_snapshot(home) as db:
        views = [view for view, _ in db.execute(VIEWS).fetchall()]
        for name, value in variables.items():
            db.execute(f"SET VARIABLE {name} = ?", [value])
        db.execute("SET allowed_paths = ?::VARCHAR[]", [[str(writable)] if writable else []])
        db.execute(
            "SET TimeZone = 'Asia/Kolkata'; SET enable_external_access = false; "
            "SET lock_configuration = true"
        )
        try:
            yield _answer(db, named_queries().get(query.strip(), query))
        except duckdb.Error as error:
            raise ForecasterError(
                f"{_in_one_line(error)} Views: {', '.join(views)}. "
                "`forecaster sql` alone describes them, and lists the named queries."
            ) from None


def _answer(db: Database, query: str) -> Answer:
    statements = db.extract_statements(query)
    if len(statements) != 1 or statements[0].type.name not in READING_STATEMENTS:
        raise duckdb.InvalidInputException("Give one SELECT: the history is read-only.")
    db.register("answer", db.sql(query))
    relation = db.sql("FROM answer")
    return Answer(
        db, {name: kind.id for name, kind in zip(relation.columns, relation.types, strict=True)}
    )


def _in_one_line(error: duckdb.Error) -> str:
    """DuckDB's message and its suggestion, without the picture of where the fault lies."""
    words = " ".join(str(error).partition("\n\nLINE")[0].split())
    return words if words.endswith((".", "?", "!")) else f"{words}."

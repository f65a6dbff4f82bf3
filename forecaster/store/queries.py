"""Analysts' SQL on the snapshot. The limits here prevent accidents; they are no sandbox."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.store.connection import Database, scalar
from forecaster.store.interrupting import interruptible
from forecaster.store.migrations import sql_files
from forecaster.store.warehouse import open_snapshot

ROWS_AT_A_TIME = 10_000
# MULTI is how a PIVOT arrives.
READING_STATEMENTS = {"SELECT", "MULTI"}

VIEWS = """
    SELECT view_name AS view, comment FROM duckdb_views()
    WHERE schema_name = 'main' AND NOT internal AND NOT temporary ORDER BY view
"""
COLUMNS = """
    SELECT column_name AS "column", data_type AS type, comment FROM duckdb_columns()
    WHERE schema_name = 'main' AND table_name = getvariable('view') ORDER BY column_index
"""

# How each format wants a column, by its DuckDB type; "" stands for all other types.
NUMBER_TYPES = ("tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal")
FOR_TABLE = dict.fromkeys(NUMBER_TYPES, "{0}") | {"": "{0}::VARCHAR"}
FLOAT_TYPES = ("float", "double")
FOR_JSON = dict.fromkeys(FLOAT_TYPES, "if(isfinite({0}), {0}, NULL)") | {"": "{0}"}
# A sheet has no infinity, and no date before 1900.
FOR_SHEET = (
    FOR_TABLE
    | dict.fromkeys(FLOAT_TYPES, "if(isfinite({0}), {0}::VARCHAR::DOUBLE, NULL)")
    | dict.fromkeys(("boolean", "date", "timestamp", "ubigint", "uinteger"), "{0}")
)
# A spreadsheet runs a cell that starts like a formula, unless a quote comes first.
INERT = r"regexp_replace({0}::VARCHAR, '^([=+@\t\r]|-.)', '''\1')"
QUOTED = r"""if(regexp_matches({0}, '[",\r\n]'), '"' || replace({0}, '"', '""') || '"', {0})"""
FOR_CSV = dict.fromkeys((*NUMBER_TYPES, "boolean", "date"), "{0}") | {"": QUOTED.format(INERT)}


@dataclass(frozen=True)
class Answer:
    """A query's result. Rows are made as they are asked for, so any number fits in memory."""

    db: Database
    types: Mapping[str, str]
    relation: str = "answer"

    @property
    def columns(self) -> list[str]:
        return list(self.types)

    def held(self, max_rows: int) -> "Answer | None":
        """The same result, worked out once and kept; None if it is longer than this."""
        self.db.execute(f"CREATE TEMP TABLE held AS FROM answer LIMIT {max_rows + 1}")
        is_within = scalar(self.db, "SELECT count(*) FROM held") <= max_rows
        return replace(self, relation="held") if is_within else None

    def table_rows(self) -> Iterator[tuple[Any, ...]]:
        return self._stream(", ".join(self._cells(FOR_TABLE)))

    def sheet_rows(self) -> Iterator[tuple[Any, ...]]:
        return self._stream(", ".join(self._cells(FOR_SHEET)))

    def csv_lines(self) -> Iterator[str]:
        """The headings first. They are text too: a PIVOT makes them from names."""
        headings = [FOR_CSV[""].format(_literal(name)) for name in self.columns]
        heading = scalar(self.db, f"SELECT {_csv_line(headings)}")
        rows = self._stream(_csv_line(self._cells(FOR_CSV)))
        return chain([heading], (line for (line,) in rows))

    def json_rows(self) -> Iterator[str]:
        return (text for (text,) in self._stream(self._json_object))

    def labelled_json_rows(self, *columns: str | None) -> Iterator[tuple[Any, ...]]:
        """Each row's values of these columns as text, then the whole row."""
        return self._stream(f"{_as_text(columns)}, {self._json_object}")

    def distinct(self, *columns: str | None) -> list[tuple[Any, ...]]:
        return list(self._stream(f"DISTINCT {_as_text(columns)}"))

    def write_parquet(self, path: Path) -> None:
        self.db.execute("COPY answer TO ? (FORMAT parquet, USE_TMP_FILE false)", [str(path)])

    @property
    def _json_object(self) -> str:
        pairs = zip(self.columns, self._cells(FOR_JSON), strict=True)
        return f"to_json({{{', '.join(f'{_literal(name)}: {cell}' for name, cell in pairs)}}})"

    def _cells(self, forms: Mapping[str, str]) -> list[str]:
        return [
            forms.get(kind, forms[""]).format(_identifier(name))
            for name, kind in self.types.items()
        ]

    def _stream(self, selection: str) -> Iterator[tuple[Any, ...]]:
        result = self.db.execute(f"SELECT {selection} FROM {self.relation}")
        return chain.from_iterable(iter(lambda: result.fetchmany(ROWS_AT_A_TIME), []))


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
            with interruptible(db):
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


def _csv_line(cells: Sequence[str]) -> str:
    """Joined here because Python's writer takes longer than most queries."""
    if len(cells) == 1:
        # A line with nothing on it would be read as no row.
        cells = [f"""coalesce(nullif({cells[0]}::VARCHAR, ''), '""')"""]
    return "concat(" + ", ',', ".join(cells) + ", chr(10))"


def _as_text(columns: Sequence[str | None]) -> str:
    return ", ".join(f"{_identifier(name) if name else 'NULL'}::VARCHAR" for name in columns)


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"

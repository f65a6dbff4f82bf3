"""Parquet files as text cells. It is here because DuckDB is our Parquet reader."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.tables.sheets import MAX_CELLS, Sheet, check_cells, sheet_of_columns
from forecaster.store.connection import SETTINGS, Database, scalar

PARQUET_MARK = b"PAR1"


def read_parquet(content: bytes) -> Sheet:
    with TemporaryDirectory() as folder, duckdb.connect(config=SETTINGS) as db:
        path = Path(folder, "table.parquet")
        path.write_bytes(content)
        try:
            # Instants with a zone are then written with India's date and time.
            db.execute("SET TimeZone = 'Asia/Kolkata'")
            db.read_parquet(str(path), hive_partitioning=False).create_view("file")
            names = db.table("file").columns
            check_cells(len(names) * scalar(db, "SELECT count(*) FROM file"), MAX_CELLS)
            columns = {name: _column(db, number) for number, name in enumerate(names, start=1)}
        except duckdb.Error as error:
            raise ForecasterError("it is cut short or is not Parquet. Copy it again.") from error
    return sheet_of_columns([pd.DataFrame(columns, copy=False)], headings=names)


def _column(db: Database, number: int) -> pd.Series:
    """Categorical, which spares a string for each of millions of cells."""
    db.execute(
        f"""
        CREATE OR REPLACE TYPE texts AS ENUM (
            SELECT coalesce(#{number}::VARCHAR, '') FROM file UNION SELECT ''
        )
        """
    )
    return db.execute(f"SELECT #{number}::VARCHAR::texts AS texts FROM file").df()["texts"]

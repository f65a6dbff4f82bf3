"""The tables that describe the state. Areas are data, not code."""

import csv
from importlib.resources import files
from pathlib import Path
from typing import IO


def table_path(name: str) -> Path:
    return Path(str(files("forecaster.warehouse")), "areas", name)


def table_paths() -> list[Path]:
    return sorted(table_path("").iterdir())


def open_table(name: str) -> IO[str]:
    return table_path(name).open(encoding="utf-8")


def read_table(name: str) -> list[dict[str, str]]:
    with open_table(name) as table:
        return list(csv.DictReader(table))

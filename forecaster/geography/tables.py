"""The tables that describe the state. Districts are data, not code."""

import csv
from importlib.resources import files
from typing import IO


def open_table(name: str) -> IO[str]:
    return (files("forecaster.warehouse") / "districts" / name).open(encoding="utf-8")


def read_table(name: str) -> list[dict[str, str]]:
    with open_table(name) as table:
        return list(csv.DictReader(table))

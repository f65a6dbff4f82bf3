"""A file's cells as a grid of text. No cell's type is ever guessed."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from forecaster.errors import ForecasterError

Codes = NDArray[np.int32]
Indices = NDArray[np.intp]

MAX_CELLS = 500 * 10**6

_DASHES = dict.fromkeys(map(ord, "\u2010\u2013\u2014\u2212"), "-")


@dataclass(frozen=True)
class Sheet:
    """Each distinct text is held, and so parsed, once: millions of cells have only thousands."""

    name: str
    texts: Sequence[str]
    """Trimmed. The first is the empty one."""
    codes: Codes
    """(rows, columns) of indices into the texts. Row 0 is a spreadsheet's row 1."""

    def row(self, index: int) -> list[str]:
        return [self.texts[code] for code in self.codes[index].tolist()]

    def used(self, codes: Codes) -> list[int]:
        is_used = np.zeros(len(self.texts), bool)
        is_used[codes] = True
        used: list[int] = np.flatnonzero(is_used).tolist()
        return used

    def parse(
        self, codes: Codes, parser: Callable[[str], object], dtype: DTypeLike
    ) -> NDArray[Any]:
        """The parser's result for each of these cells."""
        used = self.used(codes)
        results = np.zeros(len(self.texts), dtype)
        results[used] = [parser(self.texts[code]) for code in used]
        return results[codes]


def sheet_of_columns(parts: Sequence[pd.DataFrame], *, headings: Sequence[str] = ()) -> Sheet:
    """From runs of rows whose columns are categorical text, under a row of headings if given."""
    numbers = _numbering()
    number_of = cache(lambda text: numbers[_trimmed(text)])
    start = int(bool(headings))
    codes = np.empty((start + sum(map(len, parts)), parts[0].shape[1]), np.int32, order="F")
    codes[:start] = list(map(number_of, headings)) or 0
    for part in parts:
        for index, (_, column) in enumerate(part.items()):
            # A null's code is -1, which picks the empty text at the end.
            renumbered = np.array([*map(number_of, column.cat.categories.tolist()), 0], np.int32)
            codes[start : start + len(part), index] = renumbered[column.cat.codes.to_numpy()]
        start += len(part)
    return Sheet("", list(numbers), codes)


def sheet_of_rows(name: str, rows: Iterable[Sequence[object]]) -> tuple[Sheet, list[object]]:
    """Also the distinct cells as they were written."""
    written, widths = _numbering(), []

    def measured(row: Sequence[object]) -> Sequence[object]:
        widths.append(len(row))
        return row

    cells = np.fromiter(
        map(written.__getitem__, chain.from_iterable(map(measured, rows))), np.int32
    )
    width = max(widths, default=0)
    check_cells(len(widths) * width, MAX_CELLS)
    numbers = _numbering()
    renumbered = np.array([numbers[_trimmed(_as_text(cell))] for cell in written], np.int32)
    codes = np.zeros((len(widths), width), np.int32)
    codes[np.arange(width) < np.array(widths, int)[:, None]] = renumbered[cells]
    return Sheet(name, list(numbers), codes), list(written)


def _numbering() -> dict[Any, int]:
    return defaultdict(count(1).__next__, {"": 0})


def _as_text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _trimmed(text: str) -> str:
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())


def check_cells(cells: int, limit: int) -> None:
    if cells > limit:
        raise ForecasterError(
            f"it spans {cells:,} cells, past the limit of {limit:,}. "
            "Delete any stray cells far from the table, or split it."
        )

"""Step 1: a file's bytes as sheets of text. No cell's type is ever guessed."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import webencodings
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.input_files import check_size

Texts = NDArray[Any]

# A year of 6,000 stations is about 2 million cells in 70 MB of XML.
MAX_WORKBOOK_UNPACKED_BYTES = 10**9
SEPARATORS = "\t;|,"
SAMPLE_CHARACTERS = 20_000

_ZIP_MARK, _XLS_MARK, _PARQUET_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_MARKUP = re.compile(r"(?i)\s*(<(!doctype|\?xml|html|head|meta|style|table|div)|mime-version)")
_DASHES = dict.fromkeys(map(ord, "\u2010\u2013\u2014\u2212"), "-")


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: Texts
    """(rows, columns), trimmed. Row 0 is a spreadsheet's row 1."""


def read_sheets(
    content: bytes, *, encoding: str | None = None, separator: str | None = None
) -> list[Sheet]:
    """By content, because offices' files often bear another format's ending."""
    if content.startswith((_ZIP_MARK, _XLS_MARK)):
        return _read_workbook(content)
    if content.startswith(_PARQUET_MARK):
        return [_sheet("", _parquet_rows(content))]
    try:
        return [_sheet("", _text_rows(content, encoding or "utf-8", separator))]
    except csv.Error as error:
        raise ForecasterError(
            f"it is not a table in text ({error}). Look for a quotation mark that is never "
            "closed, and save it as CSV UTF-8 or XLSX."
        ) from None


def _text_rows(content: bytes, encoding: str, separator: str | None) -> Iterator[list[str]]:
    """A byte of another encoding becomes U+FFFD, and so spoils no cell but its own."""
    if not webencodings.lookup(encoding):
        raise ForecasterError(f"{encoding!r} is not an encoding. Try windows-1252 or utf-16.")
    text = webencodings.decode(content, encoding)[0]
    if _MARKUP.match(text):
        raise ForecasterError(
            "it is a web page or XML, whatever its name. Open it in a spreadsheet program, "
            "and save it as XLSX or CSV."
        )
    # The commonest mark separates the cells; quoted text and decimal commas do not count.
    sample = re.sub(r'"[^"]*"|(?<=\d),(?=\d)', "", text[:SAMPLE_CHARACTERS])
    separator = separator or max(SEPARATORS, key=lambda mark: (sample.count(mark), mark == ","))
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    del text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line_number = 0
    for row in reader:
        if reader.line_num > line_number + 1:
            _refuse_swallowed_rows(row, separator, line_number + 1)
        line_number = reader.line_num
        yield row


def _refuse_swallowed_rows(row: list[str], separator: str, line_number: int) -> None:
    """A stray quotation mark turns the rows after it into one cell."""
    for line in chain.from_iterable(cell.splitlines()[1:] for cell in row):
        if re.search(rf"[{separator}].*\d$|\d[{separator}].*[{separator}]", line):
            raise ForecasterError(
                f"a quotation mark on line {line_number} is not closed, and hides the rows after "
                "it. Remove it."
            )


def _read_workbook(content: bytes) -> list[Sheet]:
    from python_calamine import (
        CalamineError,
        CalamineWorkbook,
        CellError,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    def hashable(row: Sequence[object]) -> list[object]:
        return [str(cell) if type(cell) is CellError else cell for cell in row]

    try:
        if content.startswith(_ZIP_MARK):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            check_size("unpacked, it", sum(p.file_size for p in parts), MAX_WORKBOOK_UNPACKED_BYTES)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        )
        return [
            _sheet(each.name, map(hashable, each.to_python(False, preserve_errors=True)))
            for each in sheets
        ]
    except (CalamineError, zipfile.BadZipFile, OSError, ValueError) as error:
        raise ForecasterError(
            f"it is cut short, locked by a password or not a workbook ({error}). "
            "Copy it again, or open it and save it as XLSX without a password."
        ) from None


def _parquet_rows(content: bytes) -> Iterable[Sequence[object]]:
    from fastparquet import ParquetFile

    try:
        frame = ParquetFile(io.BytesIO(content)).to_pandas(index=False)
    except (OSError, TypeError, ValueError):
        raise ForecasterError("it is cut short or is not Parquet. Copy it again.") from None
    # A null's code is -1, which picks the empty text at the end.
    columns = (
        np.array([*map(_as_text, values), ""], object)[codes]
        for codes, values in (pd.factorize(column) for _, column in frame.items())
    )
    return chain([list(frame)], zip(*columns, strict=True))


def _sheet(name: str, rows: Iterable[Sequence[object]]) -> Sheet:
    widths: list[int] = []

    def measured(row: Sequence[object]) -> Sequence[object]:
        widths.append(len(row))
        return row

    # Millions of cells hold only thousands of distinct texts, which they can share. Typed,
    # because True equals 1, and a tick must not pass for a millimetre.
    as_text = lru_cache(maxsize=None, typed=True)(_as_text)
    written = np.fromiter(map(as_text, chain.from_iterable(map(measured, rows))), object)
    cells = np.full((len(widths), max(widths, default=0)), "", object)
    cells[np.arange(cells.shape[1]) < np.array(widths, int)[:, None]] = written
    return Sheet(name, cells)


def _as_text(cell: object) -> str:
    text = f"{cell:.15g}" if isinstance(cell, float | np.floating) else str(cell)
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())

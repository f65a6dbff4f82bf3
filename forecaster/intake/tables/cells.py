"""Step 1: a file's bytes as sheets of text. No cell's type is ever guessed."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np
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
_PLAIN_TYPES = {str, float, int, date, NoneType}
_DASHES = dict.fromkeys(map(ord, "\u2010\u2013\u2014\u2212"), "-")


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: Texts
    """(rows, columns), trimmed. Row 0 is a spreadsheet's row 1."""


class _SharedTexts(dict[object, str]):
    """Each cell as written, and its text. Millions of cells hold only thousands of these."""

    def __missing__(self, cell: object) -> str:
        return self.setdefault(cell, _as_text(cell))


def read_sheets(
    content: bytes, *, encoding: str | None = None, separator: str | None = None
) -> list[Sheet]:
    """By content, because offices' files often bear another format's ending."""
    if content.startswith((_ZIP_MARK, _XLS_MARK)):
        return _read_workbook(content)
    if content.startswith(_PARQUET_MARK):
        return [_sheet("", _parquet_rows(content))]
    return [_read_text(content, encoding or "utf-8", separator)]


def _read_text(content: bytes, encoding: str, separator: str | None) -> Sheet:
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
    texts = _SharedTexts()
    try:
        sheet = _sheet("", csv.reader(lines, delimiter=separator, skipinitialspace=True), texts)
    except csv.Error as error:
        raise ForecasterError(
            f"it is not a table in text ({error}). Look for a quotation mark that is never "
            "closed, and save it as CSV UTF-8 or XLSX."
        ) from None
    # A stray quotation mark turns the rows after it into one cell.
    swallowed = re.compile(rf"(.*)[\r\n].*([{separator}].*\d\r?$|\d([{separator}].*){{2}})", re.M)
    if match := next(filter(None, (swallowed.match(str(cell)) for cell in texts)), None):
        raise ForecasterError(
            f"the quotation mark before {match[1][:40]!r} is not closed on its line, and hides "
            "the rows after it. Remove it."
        )
    return sheet


def _read_workbook(content: bytes) -> list[Sheet]:
    from python_calamine import (
        CalamineError,
        CalamineWorkbook,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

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
            _sheet(each.name, map(_as_keys, each.to_python(False, preserve_errors=True)))
            for each in sheets
        ]
    except (CalamineError, zipfile.BadZipFile, OSError, ValueError) as error:
        raise ForecasterError(
            f"it is cut short, locked by a password or not a workbook ({error}). "
            "Copy it again, or open it and save it as XLSX without a password."
        ) from None


def _parquet_rows(content: bytes) -> Iterator[Sequence[object]]:
    from arro3.io import read_parquet

    if not content.endswith(_PARQUET_MARK):
        raise ForecasterError("it is cut short or is not Parquet. Copy it again.")
    batches = read_parquet(io.BytesIO(content))
    yield batches.schema.names
    for batch in batches:
        yield from zip(*(_as_keys(column.to_pylist()) for column in batch.columns), strict=True)


def _as_keys(cells: Iterable[object]) -> list[object]:
    """To a dictionary, True and 1 are the same, and a tick must not pass for a millimetre."""
    return [cell if type(cell) in _PLAIN_TYPES else str(cell) for cell in cells]


def _sheet(name: str, rows: Iterable[Sequence[object]], texts: _SharedTexts | None = None) -> Sheet:
    widths: list[int] = []

    def measured(row: Sequence[object]) -> Sequence[object]:
        widths.append(len(row))
        return row

    as_text = (_SharedTexts() if texts is None else texts).__getitem__
    written = np.fromiter(map(as_text, chain.from_iterable(map(measured, rows))), object)
    if len(set(widths)) == 1 and written.size:
        return Sheet(name, written.reshape(len(widths), -1))
    cells = np.full((len(widths), max(widths, default=0)), "", object)
    cells[np.arange(cells.shape[1]) < np.array(widths, int)[:, None]] = written
    return Sheet(name, cells)


def _as_text(cell: object) -> str:
    text = f"{cell:.15g}" if isinstance(cell, float) else "" if cell is None else str(cell)
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())

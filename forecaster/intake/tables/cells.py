"""Step 1: a file's bytes as sheets of text. No cell's type is ever guessed."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, count
from types import NoneType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import webencodings
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.input_files import check_size

Texts = NDArray[Any]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Column: TypeAlias = "pd.Categorical[Any]"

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
    """Indexed like an array of texts, by row and column. Row 0 is a spreadsheet's row 1."""

    name: str
    codes: NDArray[np.int32]
    """Each cell's position in `texts`, as millions of cells hold only thousands of those."""
    texts: Texts
    """Trimmed, and the empty one first."""

    def __getitem__(self, cells: Any) -> Any:
        return self.texts[self.codes[cells]]

    @property
    def cells(self) -> Texts:
        return self.texts[self.codes]

    def as_column(self, codes: NDArray[np.int32]) -> Column:
        which, used = pd.factorize(codes.ravel(), size_hint=1024)
        return pd.Categorical.from_codes(which, pd.Index(self.texts[used], dtype=str))


def read_sheets(
    content: bytes, *, encoding: str | None = None, separator: str | None = None
) -> list[Sheet]:
    """By content, because offices' files often bear another format's ending."""
    if content.startswith((_ZIP_MARK, _XLS_MARK)):
        return _read_workbook(content)
    if content.startswith(_PARQUET_MARK):
        return [_trimmed("", *_numbered(_parquet_rows(content)))]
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
    try:
        codes, written = _numbered(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ForecasterError(
            f"it is not a table in text ({error}). Look for a quotation mark that is never "
            "closed, and save it as CSV UTF-8 or XLSX."
        ) from None
    # A stray quotation mark turns the rows after it into one cell.
    swallowed = re.compile(rf"(.*)[\r\n].*([{separator}].*\d\r?$|\d([{separator}].*){{2}})", re.M)
    if match := next(filter(None, map(swallowed.match, written)), None):
        raise ForecasterError(
            f"the quotation mark before {match[1][:40]!r} is not closed on its line, and hides "
            "the rows after it. Remove it."
        )
    return _trimmed("", codes, written)


def _read_workbook(content: bytes) -> list[Sheet]:
    import python_calamine as calamine

    try:
        if content.startswith(_ZIP_MARK):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            check_size("unpacked, it", sum(p.file_size for p in parts), MAX_WORKBOOK_UNPACKED_BYTES)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            and sheet.visible == calamine.SheetVisibleEnum.Visible
        )
        return [
            _trimmed(
                each.name, *_numbered(map(_as_keys, each.to_python(False, preserve_errors=True)))
            )
            for each in sheets
        ]
    except (calamine.CalamineError, zipfile.BadZipFile, OSError, ValueError) as error:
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


def _numbered(rows: Iterable[Sequence[object]]) -> tuple[NDArray[np.int32], list[Any]]:
    """Each cell's position among the distinct ones, and those. Short rows end in empty cells."""
    widths: list[int] = []
    positions: dict[object, int] = defaultdict(count(1).__next__, {"": 0})

    def measured(row: Sequence[object]) -> Sequence[object]:
        widths.append(len(row))
        return row

    cells = chain.from_iterable(map(measured, rows))
    written = np.fromiter(map(positions.__getitem__, cells), np.int32)
    codes = np.zeros((len(widths), max(widths, default=0)), np.int32)
    codes[np.arange(codes.shape[1]) < np.array(widths, int)[:, None]] = written
    return codes, list(positions)


def _trimmed(name: str, codes: NDArray[np.int32], written: list[Any]) -> Sheet:
    merged, texts = pd.factorize(np.array(list(map(_as_text, written)), object))
    return Sheet(name, merged.astype(np.int32)[codes], texts)


def _as_text(cell: object) -> str:
    text = f"{cell:.15g}" if isinstance(cell, float) else "" if cell is None else str(cell)
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())

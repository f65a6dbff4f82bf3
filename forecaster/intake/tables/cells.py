"""Step 1: a file's bytes as sheets of text. No cell's type is ever guessed."""

import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import chain, count, repeat
from typing import Any, TextIO, TypeAlias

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
SAMPLE_BYTES = 40_000

_ZIP_MARK, _XLS_MARK, _PARQUET_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_MARKUP = re.compile(r"(?i)\s*(<(!doctype|\?xml|html|head|meta|style|table|div)|mime-version)")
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
        return [_read_parquet(content)]
    return [_read_text(content, encoding or "utf-8", separator)]


def _read_text(content: bytes, encoding: str, separator: str | None) -> Sheet:
    """A byte of another encoding becomes U+FFFD, and so spoils no cell but its own."""
    if not webencodings.lookup(encoding):
        raise ForecasterError(f"{encoding!r} is not an encoding. Try windows-1252 or utf-16.")
    sample, found = webencodings.decode(content[:SAMPLE_BYTES], encoding)
    if _MARKUP.match(sample):
        raise ForecasterError(
            "it is a web page or XML, whatever its name. Open it in a spreadsheet program, "
            "and save it as XLSX or CSV."
        )
    # The commonest mark separates the cells; quoted text and decimal commas do not count.
    sample = re.sub(r'"[^"]*"', "", sample)
    marks = re.sub(r"(?<=\d),(?=\d)", "", sample)
    separator = separator or max(SEPARATORS, key=lambda mark: (marks.count(mark), mark == ","))
    # A cell would end at a NUL.
    content = content.replace(b"\0", b"") if found == webencodings.UTF8 else content
    lines = io.TextIOWrapper(io.BytesIO(content), found.codec_info.name, "replace")
    return _split(lines, separator, unquoted_lines=re.split("[\r\n]", sample))


def _split(lines: TextIO, separator: str, unquoted_lines: list[str]) -> Sheet:
    """Rows differ in length. A header that wraps within quotes shows its own only without them."""
    marks = list(map(str.count, lines, repeat(separator)))
    width = 1 + max(chain(marks, (line.count(separator) for line in unquoted_lines)))
    lines.seek(0)
    try:
        cells = pd.read_csv(
            lines,
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        row = re.search(r"at row (\d+)", str(error))
        raise ForecasterError(
            f"a quotation mark{f' in row {int(row[1]) + 1}' if row else ''} is not closed on its "
            "line. Remove it, or save the table as CSV UTF-8 or XLSX."
        ) from None
    columns = [column.to_numpy() for _, column in cells.items()]
    # Two stray quotation marks turn the rows between them into one cell.
    swallowed = re.compile(rf"(.*)\n.*([{separator}].*\d$|\d([{separator}].*){{2}})", re.M)
    written = chain.from_iterable(map(set, columns)) if len(marks) > len(cells) else ()
    if match := next(filter(None, map(swallowed.match, written)), None):
        raise ForecasterError(
            f"the quotation mark before {match[1][:40]!r} is not closed on its line, and hides "
            "the rows after it. Remove it."
        )
    return _sheet("", columns)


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
            _sheet(
                each.name,
                map(_as_keys, zip(*each.to_python(False, preserve_errors=True), strict=True)),
            )
            for each in sheets
        ]
    except (calamine.CalamineError, zipfile.BadZipFile, OSError, ValueError) as error:
        raise ForecasterError(
            f"it is cut short, locked by a password or not a workbook ({error}). "
            "Copy it again, or open it and save it as XLSX without a password."
        ) from None


def _read_parquet(content: bytes) -> Sheet:
    from arro3.io import read_parquet

    if not content.endswith(_PARQUET_MARK):
        raise ForecasterError("it is cut short or is not Parquet. Copy it again.")
    table = read_parquet(io.BytesIO(content)).read_all()
    columns = zip(table.column_names, table.columns, strict=True)
    return _sheet("", (_as_keys([name, *column.to_pylist()]) for name, column in columns))


def _as_keys(cells: Iterable[object]) -> Texts:
    """To a hash table, True and 1 are the same, and a tick must not pass for a millimetre."""
    keys = (c if type(c) in {float, int, date} else "" if c is None else str(c) for c in cells)
    return np.fromiter(keys, object)


def _sheet(name: str, columns: Iterable[Texts]) -> Sheet:
    positions: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    codes = []
    for column in columns:
        which, written = pd.factorize(column, size_hint=min(len(column), 1024))
        # NaN is numbered -1, and so reads as the empty cell at the end.
        codes.append(np.array([positions[_as_text(c)] for c in (*written, "")], np.int32)[which])
    while codes and not codes[-1].any():
        codes.pop()
    return Sheet(name, np.array(codes, np.int32, ndmin=2).T, np.array(list(positions), object))


def _as_text(cell: object) -> str:
    text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())

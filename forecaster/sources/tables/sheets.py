"""Text files and workbooks as grids of text. No cell's type is ever guessed."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from forecaster.errors import ForecasterError
from forecaster.sources.input_files import check_size

Codes = NDArray[np.int32]
Indices = NDArray[np.intp]

# IMD's all-India station workbook has about 2 million cells in 70 MB of XML.
MAX_WORKBOOK_UNPACKED_BYTES = 10**9
MAX_WORKBOOK_CELLS = 50 * 10**6
MAX_CELLS = 500 * 10**6

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "cp1252"]
SEPARATORS = "\t;|,"
SAMPLE_ROWS = 200
# Past this length pandas is the quicker parser, unless the table is wide.
LONG_TEXT_BYTES = 10**6
NARROW_COLUMNS = 100

_ZIP_MARK = b"PK\x03\x04"
_XLS_MARK = b"\xd0\xcf\x11\xe0"
_UNSEEN = dict.fromkeys(map(ord, "\0\x1a\u200b\u200c\u200d\u200e\u200f\ufeff"))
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


def read_sheets(content: bytes) -> list[Sheet]:
    """By content, because offices' files often bear another format's ending."""
    if content.startswith((_ZIP_MARK, _XLS_MARK)):
        return _read_workbook(content)
    return [_read_text(content)]


def sheet_of_columns(columns: pd.DataFrame, *, has_headings: bool) -> Sheet:
    """From categorical columns of text, whose names become the first row if they are headings."""
    numbers = _numbering()
    first = int(has_headings)
    codes = np.empty((first + len(columns), columns.shape[1]), np.int32, order="F")
    for index, (heading, column) in enumerate(columns.items()):
        # A null's code is -1, which picks the empty text at the end.
        texts = [*column.cat.categories, ""]
        renumbered = np.array([numbers[_trimmed(text)] for text in texts], np.int32)
        codes[first:, index] = renumbered[column.cat.codes.to_numpy()]
        codes[:first, index] = numbers[_trimmed(str(heading))]
    return Sheet("", list(numbers), codes)


def _sheet_of_rows(name: str, rows: Iterable[Sequence[object]]) -> tuple[Sheet, list[object]]:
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
        text = unicodedata.normalize("NFKC", text).translate(_UNSEEN | _DASHES)
    return " ".join(text.split())


def check_cells(cells: int, limit: int) -> None:
    if cells > limit:
        raise ForecasterError(
            f"it spans {cells:,} cells, past the limit of {limit:,}. "
            "Delete any stray cells far from the table, or split it."
        )


def _read_text(content: bytes) -> Sheet:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=np.inf).best()
    if match is None:
        raise ForecasterError("it is neither text nor a workbook. Save it as CSV UTF-8 or XLSX.")

    def lines() -> IO[str]:
        stream = io.TextIOWrapper(io.BytesIO(content), match.encoding, newline="")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream

    try:
        separator, width = _dialect(list(islice(lines(), SAMPLE_ROWS)))
        is_long = len(content) > LONG_TEXT_BYTES and width <= NARROW_COLUMNS
        quick = _parse_quickly(content, match.encoding, separator, width) if is_long else None
        sheet, written = quick or _sheet_of_rows("", _split(lines(), separator))
    except (csv.Error, UnicodeError) as error:
        raise ForecasterError(
            f"it is not a table in text ({error}). Look for a quotation mark that is never "
            "closed, and save it as CSV UTF-8 or XLSX."
        ) from None
    _refuse_swallowed_rows(written, separator, width)
    return sheet


def _split(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _dialect(sample: list[str]) -> tuple[str, int]:
    """The separator that cuts most lines evenly, and the widest line.

    A comma is the last choice: decimal commas also cut every line evenly, but not the header.
    """

    def evenness(separator: str) -> int:
        widths = Counter(len(row) for row in _split(sample, separator) if len(row) > 1)
        return max(widths.values(), default=0)

    counts = {separator: evenness(separator) for separator in SEPARATORS}
    separator = next(
        each for each in SEPARATORS if counts[each] > max(counts.values()) * 0.6 - 1e-9
    )
    return separator, max(map(len, _split(sample, separator)), default=0)


def _parse_quickly(
    content: bytes, encoding: str, separator: str, width: int
) -> tuple[Sheet, list[object]] | None:
    """None if a line is wider than those at the top, which pandas cannot take."""
    try:
        columns = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            encoding=encoding.replace("_", "-").replace("ascii", "utf-8"),
            names=range(width),
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError:
        return None
    written = [text for _, column in columns.items() for text in column.cat.categories]
    return sheet_of_columns(columns, has_headings=False), written


def _refuse_swallowed_rows(written: list[object], separator: str, width: int) -> None:
    """A stray quotation mark turns the rows after it into one cell."""
    for text in map(str, written):
        if "\n" in text or "\r" in text:
            first, *rest = text.splitlines()
            if any(line.count(separator) >= max(width - 1, 1) for line in rest):
                raise ForecasterError(
                    f"the quotation mark before {first[:40]!r} is not closed on its line, and "
                    "hides the rows after it. Remove it."
                )


def _read_workbook(content: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if content.startswith(_ZIP_MARK):
            _check_unpacked(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        return [
            _sheet_of_rows(name, book.get_sheet_by_name(name).to_python(skip_empty_area=False))[0]
            for name in names
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise ForecasterError(
            f"it is cut short, locked by a password or not a workbook ({error}). "
            "Copy it again, or open it and save it as XLSX without a password."
        ) from None


def _check_unpacked(content: bytes) -> None:
    """A sheet is read whole from A1 to its last cell, however few of those cells are filled."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        unpacked_bytes = sum(member.file_size for member in members)
        check_size("unpacked, it", unpacked_bytes, MAX_WORKBOOK_UNPACKED_BYTES)
        for member in members:
            with archive.open(member) as part:
                if last := re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(2000)):
                    letters = enumerate(reversed(last[1]))
                    width = sum((letter - ord("@")) * 26**place for place, letter in letters)
                    check_cells(width * int(last[2]), MAX_WORKBOOK_CELLS)

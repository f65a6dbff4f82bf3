"""Delimited text as a sheet."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import IO

import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.tables.sheets import (
    MAX_CELLS,
    Sheet,
    check_cells,
    sheet_of_columns,
    sheet_of_rows,
)

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
SEPARATORS = "\t;|,"
SAMPLE_ROWS = 200
# Past this length pandas is the quicker parser, unless the table is wide.
LONG_TEXT_BYTES = 10**6
NARROW_COLUMNS = 100
PART_CHARACTERS = 12 * 10**6
MAX_THREADS = 4

_MARKUP = re.compile(
    r"\s*(<(!doctype|\?xml|html|head|meta|style|table|div)|mime-version)", re.IGNORECASE
)


def read_text(content: bytes) -> Sheet:
    encoding = _encoding(content)

    def lines() -> IO[str]:
        return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")

    try:
        sample = list(islice(lines(), SAMPLE_ROWS))
        if _MARKUP.match("".join(sample)):
            raise ForecasterError(
                "it is a web page or XML, whatever its name. Open it in a spreadsheet program, "
                "and save it as XLSX or CSV."
            )
        separator, width = _dialect(sample)
        check_cells(content.count(b"\n") * width, MAX_CELLS)
        is_long = len(content) > LONG_TEXT_BYTES and width <= NARROW_COLUMNS
        quick = _parse_quickly(lines(), separator, width) if is_long else None
        sheet, written = quick or sheet_of_rows("", _split(lines(), separator))
    except (csv.Error, UnicodeError) as error:
        raise ForecasterError(
            f"it is not a table in text ({error}). Look for a quotation mark that is never "
            "closed, and save it as CSV UTF-8 or XLSX."
        ) from None
    _refuse_swallowed_rows(written, separator, width)
    return sheet


def _encoding(content: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf")).best()
    if match is None:
        raise ForecasterError("it is neither text nor a workbook. Save it as CSV UTF-8 or XLSX.")
    return match.encoding.replace("utf_8", "utf_8_sig")


def _split(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _dialect(sample: list[str]) -> tuple[str, int]:
    """The separator that cuts most lines evenly, and the width of the widest line.

    A comma is the last choice: decimal commas also cut every line evenly, but not the header.
    """

    def evenness(separator: str) -> int:
        try:
            widths = Counter(len(row) for row in _split(sample, separator) if len(row) > 1)
        except csv.Error:
            # Under the wrong separator, a line of decades of days is longer than a cell may be.
            return 0
        return max(widths.values(), default=0)

    counts = {separator: evenness(separator) for separator in SEPARATORS}
    separator = next(each for each in SEPARATORS if counts[each] >= 0.6 * max(counts.values()))
    return separator, max(map(len, _split(sample, separator)), default=0)


def _parse_quickly(
    stream: IO[str], separator: str, width: int
) -> tuple[Sheet, list[object]] | None:
    """In parts, side by side. None if a line is wider than those on top, or a cell is cut."""
    # With a word in every column, pandas cannot take 007 or 12E3 for numbers.
    header = separator.join(["word"] * width)

    def parse(part: bytes) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(part),
            sep=separator,
            header=None,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )[1:]

    texts = iter(lambda: stream.read(PART_CHARACTERS) + stream.readline(), "")
    try:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
            parts = list(pool.map(parse, (f"{header}\n{text}".encode() for text in texts)))
    except pd.errors.ParserError:
        return None
    columns = (column for part in parts for _, column in part.items())
    written = {text for column in columns for text in column.cat.categories.tolist()}
    return sheet_of_columns(parts), list(written)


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

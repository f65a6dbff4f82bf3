"""Workbooks as sheets."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence

from forecaster.errors import ForecasterError
from forecaster.intake.input_files import check_size
from forecaster.intake.tables.sheets import Sheet, check_cells, sheet_of_rows

# A year of 6,000 stations is about 2 million cells in 70 MB of XML.
MAX_WORKBOOK_UNPACKED_BYTES = 10**9
MAX_WORKBOOK_CELLS = 50 * 10**6

_ZIP_MARK = b"PK\x03\x04"
WORKBOOK_MARKS = (_ZIP_MARK, b"\xd0\xcf\x11\xe0")


def read_workbook(content: bytes) -> list[Sheet]:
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
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return [
            _as_sheet(each.name, each.to_python(skip_empty_area=False, preserve_errors=True))
            for each in sheets
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise ForecasterError(
            f"it is cut short, locked by a password or not a workbook ({error}). "
            "Copy it again, or open it and save it as XLSX without a password."
        ) from None


def _as_sheet(name: str, rows: Sequence[Sequence[object]]) -> Sheet:
    from python_calamine import CellError

    # To Python, True and 1 are the same key, and a tick must not pass for a millimetre.
    as_text = {bool, CellError}
    cells = ([str(cell) if type(cell) in as_text else cell for cell in row] for row in rows)
    return sheet_of_rows(name, cells)[0]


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

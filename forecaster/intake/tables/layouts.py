"""Finding the tables on a sheet: the header among the titles, and the layout that it implies."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from itertools import takewhile

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.places import is_our_state
from forecaster.intake.options import DateOrder, Role, TableOptions
from forecaster.intake.tables.dates import parse_stamp
from forecaster.intake.tables.headings import (
    day_of,
    find_roles,
    is_like_date,
    is_place,
    is_summary,
    role_of,
)
from forecaster.intake.tables.sheets import Indices, Sheet
from forecaster.intake.tables.values import UNREADABLE, amount_mm, units_in, without_unit

HEADER_SEARCH_ROWS = 60
MAX_TITLE_CELLS = 2
MAX_NOTE_ROWS = 10
PLACE_ROLES = {Role.GAUGE, Role.CODE, Role.DISTRICT}

_UTTAR_PRADESH = re.compile(r"pradesh|\bu\.? ?p\b", re.IGNORECASE)


class Layout(StrEnum):
    READING_ROWS = "a row per reading"
    DAY_COLUMNS = "a row per place and a column per day"
    MONTH_ROWS = "a row per place and month"
    MONTH_COLUMNS = "a row per day and a column per month"
    PLACE_COLUMNS = "a row per date and a column per place"


@dataclass(frozen=True)
class Header:
    layout: Layout
    headings: Sequence[str]
    roles: Mapping[Role, int]
    rain_columns: Sequence[int]
    row: int = 0
    height: int = 1

    @property
    def unread_columns(self) -> list[int]:
        read = {*self.roles.values(), *self.rain_columns}
        return [column for column, text in enumerate(self.headings) if text and column not in read]


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header: Header
    title_rows: Sequence[int]
    """Nearest first."""
    rows: Indices
    """The filled rows under the header."""

    @property
    def titles(self) -> list[str]:
        lines = (" ".join(filter(None, self.sheet.row(row))) for row in self.title_rows)
        return [*lines, self.sheet.name]

    @property
    def notes(self) -> list[str]:
        """The lines under the last reading."""
        rows = takewhile(partial(_is_title, self.sheet), reversed(self.rows[-MAX_NOTE_ROWS:]))
        return [" ".join(filter(None, self.sheet.row(row))) for row in rows]


def find_tables(sheet: Sheet, options: TableOptions) -> list[Table]:
    """A sheet may stack several tables, each under its own copy of the header."""
    filled = np.flatnonzero(sheet.codes.any(axis=1))
    top = [_header_at(sheet, int(row), options) for row in filled[:HEADER_SEARCH_ROWS]]
    first = max(filter(None, top), key=_merit, default=None)
    if first is None:
        return []
    column = min(first.roles.values())
    repeats = np.flatnonzero(sheet.codes[:, column] == sheet.codes[first.row, column])
    if not sheet.codes[first.row, column]:
        repeats = np.array([first.row])
    headers = [first]
    if first.layout == Layout.READING_ROWS and {Role.DISTRICT, Role.DATE} <= set(first.roles):
        # Such rows need no title, so the header on each printed page is only a row to skip.
        is_copy = (sheet.codes[repeats] == sheet.codes[first.row]).all(axis=1)
        filled = filled[~np.isin(filled, repeats[is_copy][1:])]
        repeats = np.append(first.row, repeats[~is_copy])
    others = (_header_at(sheet, int(row), options) for row in repeats if row != first.row)
    headers = sorted([first, *filter(None, others)], key=lambda header: header.row)
    return [_with_subdivisions(table, options) for table in _cut(sheet, headers, filled)]


def no_table_error(sheets: Sequence[Sheet]) -> ForecasterError:
    tops = (sheet.codes[:HEADER_SEARCH_ROWS] for sheet in sheets)
    rows = [
        sheet.row(row) for sheet, top in zip(sheets, tops, strict=True) for row in range(len(top))
    ]
    fullest = max((list(filter(None, row)) for row in rows), key=len, default=[])
    if not fullest:
        return ForecasterError("it is empty.")
    return ForecasterError(
        f"no table of rain was found; its headings seem to be {', '.join(fullest)[:120]!r}. "
        "A table needs places, dates and each day's own rain; totals of a week, month or season "
        "cannot be used. Head the columns Station, District, Date and Rainfall (mm), or name "
        "them with options such as --column rain=HEADING."
    )


def _cut(sheet: Sheet, headers: list[Header], filled: Indices) -> list[Table]:
    top_titles = filled[: np.searchsorted(filled, headers[0].row)][::-1].tolist()
    tables: list[Table] = []
    end = len(filled)
    for header, above in reversed(list(zip(headers, [headers[0], *headers], strict=False))):
        at, start = np.searchsorted(filled, [header.row, header.row + header.height])
        floor = np.searchsorted(filled, above.row + above.height)
        titles = []
        while at > floor and _is_title(sheet, filled[at - 1]):
            at -= 1
            titles.append(int(filled[at]))
        tables.append(Table(sheet, header, titles + top_titles, filled[start:end]))
        end = at
    return tables[::-1]


def _with_subdivisions(table: Table, options: TableOptions) -> Table:
    """IMD's subdivisions are parts of states; a district's own are places, as tehsils are."""
    sheet, header, roles = table.sheet, table.header, dict(table.header.roles)
    column = roles.pop(Role.STATE, None)
    if column is None or Role.STATE in options.columns:
        return table
    if not re.search(r"^(?!met).*sub.?div", header.headings[column], re.IGNORECASE):
        return table
    names = [sheet.texts[code] for code in sheet.used(sheet.codes[table.rows, column])]
    # No other state has a district that could pass for one of ours.
    if any(is_our_state(name) or _UTTAR_PRADESH.search(name) for name in names):
        return table
    return replace(table, header=replace(header, roles={Role.GAUGE: column} | roles))


def _is_title(sheet: Sheet, row: int) -> bool:
    """Words, perhaps with a value beside them, but no amount."""
    cells = list(filter(None, sheet.row(row)))
    is_year = len(cells[-1]) == 4 and cells[-1].isdigit()
    has_amount = len(cells) > 1 and amount_mm(cells[-1]) != UNREADABLE and not is_year
    return len(cells) <= MAX_TITLE_CELLS and not has_amount


def _merit(header: Header) -> tuple[int, int]:
    """Titles such as "Station, Kota, Date, 24 July" can pass for a header, but for a poorer one."""
    return len(header.roles) + len(header.rain_columns), header.height


def _header_at(sheet: Sheet, row: int, options: TableOptions) -> Header | None:
    cells = sheet.row(row)
    below = sheet.row(row + 1) if row + 1 < len(sheet.codes) else []
    # Rows of readings vastly outnumber the rest, and start with no heading of ours.
    if not options.columns and not any(map(role_of, cells[:30])):
        return _headless_dates(cells, below, row)
    header = _classify(cells, options, row)
    if any(below) and _continues(cells, below):
        joined = _classify(_joined(cells, below), options, row)
        if joined and (not header or _merit(joined) >= _merit(header)):
            return replace(joined, height=2)
    return header


def _headless_dates(cells: list[str], below: list[str], row: int) -> Header | None:
    """A pivot table leaves the corner above its dates empty."""
    stamp = parse_stamp(below[0]) if below and not cells[0] else None
    columns = [column for column, cell in enumerate(cells) if stamp and is_place(cell)]
    is_named = all(amount_mm(cells[column]) == UNREADABLE for column in columns)
    if stamp and stamp.year and stamp.day and len(columns) > 1 and is_named:
        return Header(Layout.PLACE_COLUMNS, cells, {Role.DATE: 0}, columns, row)
    return None


def _continues(cells: list[str], below: list[str]) -> bool:
    """Whether the next row is the header's second: units, or the parts of a merged heading."""
    labels = [
        lower
        for upper, lower in zip(cells, below, strict=True)
        if (found := role_of(upper)) and found[0] in {*PLACE_ROLES, Role.DATE}
    ]
    filled = list(filter(None, below))
    if any(units_in(cell) and not without_unit(cell) for cell in filled):
        return all(
            amount_mm(cell) == UNREADABLE or not any(map(str.isdigit, cell)) for cell in filled
        )
    is_under_blanks = "" in cells or not any(map(_is_number, filled))
    return bool(labels) and not any(labels) and len(filled) > 1 and is_under_blanks


def _is_number(cell: str) -> bool:
    return bool(np.isfinite(amount_mm(cell)))


def _joined(cells: list[str], below: list[str]) -> list[str]:
    """A merged heading stands only in the first of the columns that it spans."""
    headings, over = [], ""
    for upper, lower in zip(cells, below, strict=True):
        over = upper or (over if lower else "")
        found = role_of(upper)
        if not lower or (found and found[0] != Role.RAIN):
            headings.append(upper)
        elif units_in(lower) and not without_unit(lower):
            headings.append(f"{over} ({lower.strip('()[]')})")
        else:
            headings.append(f"{over} {lower}".strip())
    return headings


def _classify(headings: list[str], options: TableOptions, row: int) -> Header | None:
    candidates = find_roles(headings, options.columns)
    rain_columns = candidates.pop(Role.RAIN, [])
    roles = {role: columns[0] for role, columns in candidates.items()}
    free = [column for column in range(len(headings)) if column not in roles.values()]
    has_place, has_date = bool(PLACE_ROLES & set(roles)), Role.DATE in roles

    def header(layout: Layout, columns: Sequence[int]) -> Header:
        return Header(layout, headings, roles, columns, row)

    if Role.RAIN not in options.columns and (across := _dates_across(headings, free, set(roles))):
        return header(*across)
    places = [column for column in free if is_place(headings[column])]
    plain = [column for column in rain_columns if not is_summary(headings[column])]
    # A single column of rain is one gauge's record, whatever stands beside it.
    if has_date and not has_place and places and len(plain) != 1 and set(plain) <= set(places):
        return header(Layout.PLACE_COLUMNS, places)
    # Totals without dates are a season's summary, whatever day its title names.
    if rain_columns and (has_date or (has_place and (plain or Role.RAIN in options.columns))):
        return header(Layout.READING_ROWS, rain_columns)
    return None


def _dates_across(
    headings: list[str], free: list[int], roles: set[Role]
) -> tuple[Layout, list[int]] | None:
    stamps = {
        column: stamp
        for column in free
        if (
            stamp := day_of(headings[column], DateOrder.DAY_FIRST)
            or day_of(headings[column], DateOrder.MONTH_FIRST)
        )
    }
    dates = [column for column, stamp in stamps.items() if stamp.day and stamp.month]
    days = [column for column, stamp in stamps.items() if not stamp.month]
    months = [column for column, stamp in stamps.items() if not stamp.day]
    if Role.DATE in roles:
        return (Layout.MONTH_COLUMNS, months) if len(months) > 1 else None
    # A mistyped date among the others is kept, so that its readings are reported and not lost.
    slips = [column for column in free if column not in stamps and is_like_date(headings[column])]
    for layout, columns, least, role in (
        (Layout.DAY_COLUMNS, dates, 1, Role.YEAR),
        (Layout.MONTH_ROWS, days, 2, Role.MONTH),
    ):
        if len(columns) >= least and roles & {*PLACE_ROLES, role}:
            return layout, sorted(columns + [at for at in slips if columns[0] < at < columns[-1]])
    return None

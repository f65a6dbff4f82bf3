"""Finding the tables on a sheet: each header among the titles, and the layout that it implies."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import takewhile, zip_longest

import numpy as np

from forecaster.intake.tables.cells import Indices, Sheet, Texts
from forecaster.intake.tables.dates import parse_stamp
from forecaster.intake.tables.values import UNREADABLE, amount_mm, is_amount, unit_in, without_unit
from forecaster.intake.tables.vocabulary import bare_name, find_roles, is_place, mentions, role_of
from forecaster.rain.table_options import DateOrder, Role, TableOptions

HEADER_SEARCH_ROWS = 60
PLACE_ROLES = {Role.GAUGE, Role.CODE, Role.DISTRICT}


class Layout(StrEnum):
    READING_ROWS = "a row per reading"
    DAY_COLUMNS = "a row per place and a column per day"
    MONTH_ROWS = "a row per place and month"
    MONTH_COLUMNS = "a row per day and a column per month"
    PLACE_COLUMNS = "a row per date and a column per place"


@dataclass(frozen=True)
class Table:
    """A header, and the rows of the sheet that belong to it."""

    layout: Layout
    headings: Sequence[str]
    roles: Mapping[Role, int]
    rain_columns: Sequence[int]
    row: int
    height: int = 1
    title_rows: Sequence[int] = ()
    """Nearest first."""
    rows: Indices = field(default_factory=lambda: np.arange(0))
    """The filled rows under the header."""

    @property
    def rain_headings(self) -> list[str]:
        return [self.headings[column] for column in self.rain_columns]

    @property
    def other_headings(self) -> dict[int, str]:
        read = {*self.roles.values(), *self.rain_columns}
        return {at: heading for at, heading in enumerate(self.headings) if at not in read}


def find_tables(sheet: Sheet, options: TableOptions) -> Iterator[Table]:
    """A sheet may stack several tables, each under its own copy of the header."""
    filled = np.flatnonzero(sheet.codes.any(axis=1))
    top = (_header_at(sheet, row, options) for row in filled[:HEADER_SEARCH_ROWS].tolist())
    if not (best := max(filter(None, top), key=_merit, default=None)):
        return
    labels = sheet.codes[:, min(best.roles.values())]
    repeats = (
        np.flatnonzero(labels == labels[best.row]).tolist() if labels[best.row] else [best.row]
    )
    if best.layout == Layout.READING_ROWS and {Role.DISTRICT, Role.DATE} <= set(best.roles):
        # Such rows need no title, so the header on each printed page is only a row to skip.
        copies = [row for row in repeats if (sheet[row] == sheet[best.row]).all()][1:]
        filled, repeats = filled[~np.isin(filled, copies)], sorted(set(repeats) - set(copies))
    headers = [header for row in repeats if (header := _header_at(sheet, row, options))]
    first_titles = titles = filled[filled < headers[0].row][::-1].tolist()
    for header, following in zip_longest(headers, headers[1:]):
        end = following.row if following else len(labels)
        rows = filled[slice(*np.searchsorted(filled, [header.row + header.height, end]))]
        upwards = map(int, rows[::-1] if following else [])
        next_titles = list(takewhile(lambda row: is_text_line(sheet[row]), upwards))
        yield replace(header, title_rows=titles, rows=rows[: len(rows) - len(next_titles)])
        titles = next_titles + first_titles


def is_text_line(row: Texts) -> bool:
    """A title or a note: words, perhaps with a value beside them, but no amount."""
    *before, last = filter(None, row)
    is_year = len(last) == 4 and last.isdigit()
    return not before or (len(before) == 1 and (is_year or amount_mm(last) == UNREADABLE))


def _merit(header: Table) -> tuple[int, int]:
    """Titles such as "Station, Kota, Date, 24 July" can pass for a header, but for a poorer one."""
    return len(header.roles) + len(header.rain_columns), header.height


def _header_at(sheet: Sheet, row: int, options: TableOptions) -> Table | None:
    upper = sheet[row].tolist()
    lower = sheet[row + 1 : row + 2].ravel().tolist()
    stamp = parse_stamp(lower[0]) if lower and not upper[0] else None
    if stamp and stamp.year and stamp.day and not any(map(is_amount, upper)):
        # A pivot table leaves the corner above its dates empty.
        upper[0] = "Date"
    if not options.columns and not any(map(role_of, upper[:30])):
        return None
    header = _classify(upper, row, options)
    if any(lower) and _continues(upper, lower):
        joined = _classify(_joined(upper, lower), row, options)
        if joined and (not header or _merit(joined) >= _merit(header)):
            return replace(joined, height=2)
    return header


def _is_unit(cell: str) -> bool:
    return bool(unit_in(cell)) and not without_unit(cell)


def _continues(upper: list[str], lower: list[str]) -> bool:
    """Whether the next row is the header's second: units, or the parts of a merged heading."""
    has_amounts = any(map(is_amount, lower))
    if any(map(_is_unit, lower)) and not has_amounts:
        return True
    roles = find_roles(upper, {})
    labels = [lower[roles[role][0]] for role in (*PLACE_ROLES, Role.DATE) if role in roles]
    is_spread = sum(map(bool, lower)) > 1 and ("" in upper or not has_amounts)
    return bool(labels) and not any(labels) and is_spread


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A merged heading stands only in the first of the columns that it spans."""
    headings, over = [], ""
    for top, under in zip(upper, lower, strict=True):
        over = top or (over if under else "")
        is_bracketed = _is_unit(under) or ((found := role_of(top)) and found[0] != Role.RAIN)
        part = f"({under.strip('()[]')})" if under and is_bracketed else under
        headings.append(f"{over} {part}".strip())
    return headings


def _classify(headings: list[str], row: int, options: TableOptions) -> Table | None:
    candidates = find_roles(headings, options.columns)
    rain_columns = candidates.pop(Role.RAIN, [])
    roles = {role: columns[0] for role, columns in candidates.items()}
    free = [column for column in range(len(headings)) if column not in roles.values()]
    has_place, has_date = bool(PLACE_ROLES & set(roles)), Role.DATE in roles
    is_named = Role.RAIN in options.columns
    if not is_named and (across := _dates_across(headings, free, set(roles))):
        return Table(across[0], headings, roles, across[1], row)
    places = [column for column in free if is_place(headings[column])]
    plain = [column for column in rain_columns if not mentions(headings[column], "summary")]
    # A single column of rain is one gauge's record, whatever stands beside it.
    if has_date and not has_place and places and len(plain) != 1 and set(plain) <= set(places):
        return Table(Layout.PLACE_COLUMNS, headings, roles, places, row)
    # Totals without dates are a season's summary, whatever day its title names.
    if rain_columns and (has_date or (has_place and (plain or is_named))):
        return Table(Layout.READING_ROWS, headings, roles, rain_columns, row)
    return None


def _dates_across(
    headings: list[str], free: list[int], roles: set[Role]
) -> tuple[Layout, list[int]] | None:
    names = {column: bare_name(headings[column]) for column in free}
    stamps = {
        column: stamp
        for column, name in names.items()
        if (stamp := parse_stamp(name) or parse_stamp(name, DateOrder.MONTH_FIRST))
    }
    if Role.DATE in roles:
        months = [column for column, stamp in stamps.items() if stamp.month and not stamp.day]
        return (Layout.MONTH_COLUMNS, months) if len(months) > 1 else None
    dates = [column for column, stamp in stamps.items() if stamp.day and stamp.month]
    days = [column for column, stamp in stamps.items() if stamp.day and not stamp.month]
    # Days of the month count up. Numbers that do not are a row of amounts, not a header.
    steps = np.diff([stamps[column].day for column in days])
    if len(steps) and np.mean(steps == 1) > 0.5 and len(days) > len(dates):
        layout, columns, role = Layout.MONTH_ROWS, days, Role.MONTH
    else:
        layout, columns, role = Layout.DAY_COLUMNS, dates, Role.YEAR
    if not columns or not roles & {*PLACE_ROLES, role} or _are_amounts(names, dates):
        return None
    # A mistyped date among the others is kept, so that its readings are reported and not lost.
    slips = [at for at in free if columns[0] < at < columns[-1] and re.match(r"\d\S+$", names[at])]
    return layout, sorted({*columns, *slips})


def _are_amounts(names: Mapping[int, str], dates: list[int]) -> bool:
    """4.5 may be the fourth of May, but not beside numbers that can be no date."""
    is_decimal = re.compile(r"-?\d+\.\d+").fullmatch
    return any(is_decimal(names[at]) for at in dates) and any(
        is_decimal(name) for at, name in names.items() if at not in dates
    )

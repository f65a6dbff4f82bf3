"""The day, and for telemetry the time, of every cell of a table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.options import DateOrder, Role, TableOptions
from forecaster.intake.tables.body import Body
from forecaster.intake.tables.dates import (
    Stamp,
    parse_month,
    parse_stamp,
    parse_time,
    parse_year,
    refuse_swapped,
    settle_order,
)
from forecaster.intake.tables.headings import bare_name, day_of
from forecaster.intake.tables.layouts import PLACE_ROLES, Layout
from forecaster.intake.tables.sheets import Indices
from forecaster.intake.tables.titles import title_date, title_month, title_year
from forecaster.rain.calendar import Dates

DATE_ROLES = (Role.DATE, Role.MONTH, Role.YEAR, Role.TIME)
# From one row or column to the next, the month drops this far only at the turn of a year.
NEW_YEAR_MONTHS = 9

_LACKS = {
    "year": "names no year. Give it with --year, as in --year 2022",
    "month": "names no month. Give it with --month, as in --month 7",
    "day": (
        "has no dates. Name their column with --column date=HEADING or, if it holds one day's "
        "rain, give that day with --date"
    ),
}


@dataclass(frozen=True)
class Timing:
    """Rows that bear the same date share an entry on the first axis of these arrays."""

    of_row: Indices
    texts: NDArray[np.object_]
    """(entries,): the date as written."""
    headings: NDArray[np.object_]
    """(rain columns or 1,): the part of it in the header."""
    dates: Dates
    """(entries, rain columns or 1); NaT where unreadable or past the month's end."""
    is_past_month_end: NDArray[np.bool_]
    minutes: NDArray[np.int16]
    """(entries,): the time of day."""
    remarks: list[str]
    """What was taken from outside the columns."""


def read_timing(body: Body, options: TableOptions) -> Timing:
    header = body.table.header
    labels, of_row = body.distinct(DATE_ROLES)
    is_across = header.layout in {Layout.DAY_COLUMNS, Layout.MONTH_ROWS, Layout.MONTH_COLUMNS}
    headings = [header.headings[column] for column in header.rain_columns] if is_across else []
    written = [*(label.get(Role.DATE, "") for label in labels), *map(bare_name, headings)]
    if options.date_order != DateOrder.YEAR_FIRST:
        refuse_swapped(written)
    order = options.date_order or settle_order(dict.fromkeys(written))
    down, is_readable = _stamps_down(labels, order)
    across = np.array(
        [day_of(heading, order) or Stamp(day=-1) for heading in headings] or [Stamp()]
    )
    _refuse_months_across(across, headings)
    # Excel adds the current year to a heading typed as 1-Jun, so a column of years outranks it.
    if Role.YEAR in body.labels and len(set(across[:, 0].tolist()) - {0}) == 1:
        across[:, 0] = 0
    parts = np.where(across[None, :, :3] != 0, across[None, :, :3], down[:, None, :3])
    is_yearless = Role.YEAR not in body.labels and not parts[..., 0].any()
    remarks = _complete(parts, is_readable, body, options, order)
    if is_yearless:
        parts[..., 0] += _years_on(body, down[:, 1], of_row, options)[:, None]
    if header.layout != Layout.MONTH_ROWS and not across[:, 0].any():
        # Columns that run on from December into January enter the next year.
        months_across = pd.Series(across[:, 1]).replace(0, np.nan).ffill()
        turns = np.cumsum(np.diff(months_across, prepend=0) <= -NEW_YEAR_MONTHS)
        parts[..., 0] += (parts[..., 0] > 0) * turns
    dates, is_past_end = _as_dates(parts, is_readable)
    return Timing(
        of_row,
        np.array([" ".join(label.values()) for label in labels], object),
        np.array([f"{heading} " for heading in headings] or [""], object),
        dates,
        is_past_end & is_across,
        down[:, 3].astype(np.int16),
        remarks,
    )


def _refuse_months_across(across: NDArray[np.int64], headings: list[str]) -> None:
    """Jun-25, Jul-25 are months of 2025, not the 25th of each."""
    year, month, day = across[:, :3].T
    is_a_month_each = len(set(month.tolist()) - {0}) == len(headings) > 1
    if is_a_month_each and not year.any() and day.all() and np.ptp(day) <= 1:
        raise ForecasterError(
            f"its columns {headings[0]!r} to {headings[-1]!r} hold monthly totals, which cannot "
            "be used. Import each day's own rain instead."
        )


def _years_on(
    body: Body, months: NDArray[np.int64], of_row: Indices, options: TableOptions
) -> NDArray[np.int64]:
    """Rows that run on from December into January enter the next year, as columns do."""
    met = pd.unique(months[months > 0])
    drops = np.flatnonzero(np.diff(met) < 0)
    if len(drops) == 1 and met[-1] < met[0]:
        before, after = met[drops[0] :][:2]
        places = body.distinct(list(PLACE_ROLES))[1]
        turn = np.argmax(months[of_row] == after)
        # A new gauge may simply have begun earlier in the year than those above it.
        if before - after >= NEW_YEAR_MONTHS and places[turn] in places[:turn]:
            # The year is the first month's, unless the title pairs it with a later one.
            named = None if options.year else title_month(body.table.titles)
            years: NDArray[np.int64] = (months < met[0]) - np.int64((named or 12) < met[0])
            return years
    return np.zeros_like(months)


def _as_dates(
    parts: NDArray[np.int64], is_readable: NDArray[np.bool_]
) -> tuple[Dates, NDArray[np.bool_]]:
    """Also which are past the end of their month."""
    year, month, day = np.moveaxis(parts, -1, 0)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    is_whole = is_readable[:, None] & (parts > 0).all(axis=-1)
    is_past_end = is_whole & (dates >= months + 1)
    dates[~is_whole | is_past_end] = np.datetime64("NaT")
    return dates, is_past_end


def _stamps_down(
    labels: list[dict[Role, str]], order: DateOrder
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Each label's year, month, day and minute, from the first of its columns to give each."""
    parsers: dict[Role, Callable[[str], Stamp | None]] = {
        Role.DATE: partial(parse_stamp, order=order),
        Role.MONTH: cache(parse_month),
        Role.YEAR: cache(parse_year),
        Role.TIME: cache(parse_time),
    }
    nothing = np.array(Stamp())
    parts = np.tile(nothing, (len(labels), 1))
    is_readable = np.ones(len(labels), bool)
    for role in labels[0]:
        stamps = [parsers[role](label[role]) for label in labels]
        parts = np.where(parts != nothing, parts, [stamp or Stamp() for stamp in stamps])
        if role == Role.DATE:
            is_readable = np.array([stamp is not None for stamp in stamps])
    return parts, is_readable


def _complete(
    parts: NDArray[np.int64],
    is_readable: NDArray[np.bool_],
    body: Body,
    options: TableOptions,
    order: DateOrder,
) -> list[str]:
    """Fill in the parts of a date that no row and no heading gives."""
    titles, roles = body.table.titles, body.table.header.roles
    if not is_readable.any():
        return []
    if not parts[..., 2].any() and Role.DATE not in roles:
        day = options.rain_date
        stamp = Stamp(day.year, day.month, day.day) if day else title_date(titles, order)
        if stamp is None:
            raise ForecasterError(f"it {_LACKS['day']}.")
        parts[:] = stamp[:3]
        return [] if day else ["date from its title"]
    remarks = []
    for axis, name, given, titled in (
        (2, "day", None, None),
        (0, "year", options.year, title_year(titles)),
        (1, "month", options.month, title_month(titles)),
    ):
        if name not in roles and not parts[is_readable][..., axis].any():
            if not (value := given or titled):
                raise ForecasterError(f"it {_LACKS[name]}.")
            parts[..., axis] = value
            remarks += [] if given else [f"{name} from its title"]
    return remarks

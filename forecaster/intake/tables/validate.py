"""Step 3: each row of a long table as a reading, or set aside with its reason."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.tables import meaning, totals
from forecaster.intake.tables.headers import Indices, Layout
from forecaster.intake.tables.headings import is_summary
from forecaster.intake.tables.placing import (
    ENCODING_ADVICE,
    GARBLED,
    Label,
    Place,
    Placer,
    Unplaced,
    read_labels,
)
from forecaster.intake.tables.reshape import HEADING, LongTable, Mask
from forecaster.intake.tables.timing import Timing, read_timing
from forecaster.intake.tables.titles import title_unit
from forecaster.intake.tables.values import UNREADABLE, amount_mm, unit_in, uses_decimal_commas
from forecaster.rain.calendar import month_of
from forecaster.rain.days import IST, MONSOON_MONTHS, last_ended_day
from forecaster.rain.table_options import Role, TableOptions, Unit

# Far past the 770 mm of Mount Abu in July 2017, and low enough to catch the filler 999.
IMPOSSIBLE_DAY_MM = 999
# The world record for an hour is 305 mm.
IMPOSSIBLE_HOUR_MM = 310
# A table with this many districts covers much of India, where no monsoon day is wholly dry.
COUNTRY_DISTRICTS = 100

_EXTRA_CELLS = "the row has more cells than headings; is a decimal comma among commas?"
_FALSE_ZERO = "every district of the country reads 0 on a monsoon day, so the day is missing"

# The reason, the rows that fail, and the detail: one for all, or one for each row of the table.
Check = tuple[str, Mask, Any]


@dataclass(frozen=True)
class Validated:
    table: LongTable
    labels: Sequence[Label]
    places: Sequence[Place]
    """One for each label."""
    accepted: pd.DataFrame
    """row_number, place (an index), rain_date, rain_mm, and where given ended_at or normal_mm."""
    rejected: list[pd.DataFrame]
    is_imd_table: bool
    description: str
    foreign_rows: int
    wet_fillers: int
    """Amounts above zero on days such as 31 June."""
    missing: Counter[str]
    """What stands where a place and a day have no amount."""


def validate(table: LongTable, options: TableOptions, placer: Placer, now: datetime) -> Validated:
    meaning.refuse_unfit_headings(table, options)
    labels, place = read_labels(table, options, placer.finder)
    timing = read_timing(table, place, options)
    if timing.ended_at is not None and not labels[0].is_gauge:
        raise ForecasterError("it has hourly amounts but no gauges. Give --column gauge=HEADING.")
    rain_mm, unit_text = _read_amounts(table, options)
    places = placer.place(labels, np.bincount(place, np.isfinite(rain_mm)).astype(bool).tolist())
    is_imd_table = {Role.NORMAL, Role.CATEGORY} <= set(table.texts) and not labels[0].is_gauge
    rows = _as_rows(table, place, timing, rain_mm)
    unplaced = np.array([each.detail if isinstance(each, Unplaced) else "" for each in places], "O")
    is_ours = np.array([each is not None for each in places])[place]
    is_undated, is_unplaced = np.isnat(timing.rain_dates), unplaced.astype(bool)[place]
    # A row stays open until a check sets it aside.
    is_open = is_ours & ~timing.is_past_month_end
    is_open &= ~_is_prose(table, rain_mm, is_undated, is_unplaced)
    is_missing = is_open & np.isnan(rain_mm) & ~is_undated & ~is_unplaced
    is_open &= ~np.isnan(rain_mm) | (is_imd_table & is_missing)
    checks: list[Check] = [
        ("extra cells", _has_extra_cells(table), _EXTRA_CELLS),
        ("unknown place", is_unplaced, unplaced[place]),
        *(("remark", why.astype(bool), why) for why in meaning.doubts(table, options)),
        *_cell_checks(table, timing, rain_mm, now),
        ("false zero", _is_false_zero(rows, labels), _FALSE_ZERO),
    ]
    rejected = [_set_aside(table, labels, rows, is_open, check) for check in checks]
    if not options.interval:
        is_total = _find_totals(table, timing, place, np.where(is_open, rain_mm, np.nan))
        check = "running total", is_total, totals.ONLY_RISING
        rejected.append(_set_aside(table, labels, rows, is_open, check))

    amounts = table.texts[Role.RAIN]
    is_missing &= timing.rain_dates <= np.datetime64(last_ended_day(now))
    fillers_mm = rain_mm[timing.is_past_month_end & is_ours]
    kind = "IMD's district table" if is_imd_table else table.header.layout
    return Validated(
        table,
        labels,
        places,
        rows[is_open],
        [each for each in rejected if each is not None],
        is_imd_table,
        ", ".join([kind, unit_text, *timing.remarks]),
        foreign_rows=len(np.unique(table.row_numbers[~is_ours & ~np.isnan(rain_mm)])),
        wet_fillers=int(np.sum((fillers_mm > 0) & (fillers_mm < IMPOSSIBLE_DAY_MM))),
        missing=Counter(amounts[is_missing].tolist()),
    )


def _as_rows(
    table: LongTable, place: Indices, timing: Timing, rain_mm: NDArray[np.float64]
) -> pd.DataFrame:
    rows = pd.DataFrame({"row_number": table.row_numbers, "place": place.astype(np.int32)})
    rows["rain_date"], rows["rain_mm"] = timing.rain_dates.astype("datetime64[s]"), rain_mm
    if timing.ended_at is not None:
        rows["ended_at"] = timing.ended_at.astype("datetime64[s]")
    if Role.NORMAL in table.texts and Role.CATEGORY in table.texts:
        normal_mm = table.parse(Role.NORMAL, amount_mm, float)
        is_sound = (normal_mm >= 0) & (normal_mm < IMPOSSIBLE_DAY_MM)
        rows["normal_mm"] = np.where(is_sound, normal_mm, np.nan)
    return rows


def _read_amounts(table: LongTable, options: TableOptions) -> tuple[NDArray[np.float64], str]:
    """The amounts in mm, and a few words on the unit."""
    header = table.header
    # A unit that is given once, be it on the column of totals, holds for its neighbours.
    named = set(map(unit_in, [*header.rain_headings, *filter(is_summary, header.headings)]))
    once = named - {None} if len(named - {None}) == 1 else {None}
    default = once.pop() or options.unit or title_unit([*table.titles, *table.notes])
    said, which = table.distinct([Role.UNIT, HEADING])
    units = [next(filter(None, map(unit_in, each.values())), default) for each in said]
    has_commas = uses_decimal_commas(table.texts[Role.RAIN].categories)
    rain_mm = np.empty(len(which))
    for unit in set(units):
        is_in_unit = np.array([each == unit for each in units])[which]
        parser = partial(amount_mm, unit=unit or Unit.MM, has_decimal_commas=has_commas)
        np.copyto(rain_mm, table.parse(Role.RAIN, parser, float), where=is_in_unit)
    if Role.CATEGORY in table.texts:
        # IMD writes 0 beside ND, no data.
        rain_mm[table.parse(Role.CATEGORY, lambda text: text.upper() == "NR", bool)] = 0
        rain_mm[table.parse(Role.CATEGORY, re.compile(r"(?i)n\.?d|no data").match, bool)] = np.nan
    is_said = any(units) or Role.CATEGORY in table.texts
    names = " and ".join(dict.fromkeys(unit or Unit.MM for unit in units))
    return rain_mm, f"in {names}" if is_said else "no unit named, so mm"


def _is_prose(
    table: LongTable, rain_mm: NDArray[np.float64], is_undated: Mask, is_unplaced: Mask
) -> Mask:
    """Notes and signatures: words in rows, or columns, with no amount and no date or place."""
    shape = -1, len(table.header.rain_columns)
    is_words, is_amount = (
        (rain_mm == UNREADABLE).reshape(shape),
        np.isfinite(rain_mm).reshape(shape),
    )
    is_self_contained = {Role.DATE, Role.DISTRICT} <= set(table.header.roles)
    is_loose = is_undated & is_unplaced if is_self_contained else is_undated | is_unplaced
    is_note = is_loose.reshape(shape) & ~is_amount.any(axis=1, keepdims=True)
    if table.header.layout == Layout.PLACE_COLUMNS:
        is_note |= ~is_amount.any(axis=0)
    return np.asarray(is_words & is_note).ravel()


def _has_extra_cells(table: LongTable) -> Mask:
    """A cell past the last heading: 12,5 among commas would otherwise be read as 12."""
    header = table.header
    beyond = max(column for column, heading in enumerate(header.headings) if heading) + 1
    if table.sheet or beyond not in table.texts:
        return np.zeros(len(table.row_numbers), bool)
    # The digits after the comma land beside the amount, and push any later cells along.
    beside = header.rain_columns[0] + 1 if header.layout == Layout.READING_ROWS else beyond
    key = next((role for role, column in header.roles.items() if column == beside), beside)
    return np.asarray(table.parse(beyond, bool, bool) & table.parse(key, str.isdecimal, bool))


def _cell_checks(
    table: LongTable, timing: Timing, rain_mm: NDArray[np.float64], now: datetime
) -> Iterator[Check]:
    not_dates = np.array([f"{text!r} is not a date" for text in timing.written.categories], object)
    yield "unreadable date", np.isnat(timing.rain_dates), not_dates[timing.written.codes]
    is_garbled = table.parse(Role.RAIN, GARBLED.search, bool)
    yield "unreadable amount", is_garbled, f"the amount is garbled; {ENCODING_ADVICE}"
    yield (
        "unreadable amount",
        rain_mm == UNREADABLE,
        "the amount is not a plain number, T, NIL or NA",
    )
    if timing.ended_at is None:
        is_early = timing.rain_dates > np.datetime64(last_ended_day(now))
        yield "future date", is_early, "the date is in the future: its rain day ends at 08:30 IST"
        limit_mm, period = IMPOSSIBLE_DAY_MM, "a day"
    else:
        is_early = timing.ended_at > np.datetime64(now.astimezone(IST).replace(tzinfo=None))
        yield "future date", is_early, "the hour is in the future"
        limit_mm, period = IMPOSSIBLE_HOUR_MM, "an hour"
    yield "negative", rain_mm < 0, "rain cannot be negative"
    yield "impossible", rain_mm >= limit_mm, f"{limit_mm} mm or more in {period} is impossible"


def _is_false_zero(rows: pd.DataFrame, labels: Sequence[Label]) -> Mask:
    if labels[0].is_gauge or len(labels) < COUNTRY_DISTRICTS:
        return np.zeros(len(rows), bool)
    days = rows["rain_mm"].replace(UNREADABLE, np.nan).groupby(rows["rain_date"])
    is_dry = (days.transform("count") >= COUNTRY_DISTRICTS) & (days.transform("max") == 0)
    months = month_of(rows["rain_date"].to_numpy().astype("datetime64[D]"))
    return np.asarray(is_dry.to_numpy() & np.isin(months, MONSOON_MONTHS))


def _find_totals(
    table: LongTable, timing: Timing, place: Indices, rain_mm: NDArray[np.float64]
) -> Mask:
    """The rows of the places whose amounts are running totals. If all are, the table is refused."""
    is_hourly = timing.ended_at is not None
    at = timing.rain_dates if timing.ended_at is None else timing.ended_at
    steps = totals.count_steps(place, at, rain_mm)
    if not is_hourly:
        totals.refuse_totals(table, timing.rain_dates, steps)
    rising = totals.running_totals(steps, is_hourly=is_hourly)
    if len(rising) == len(steps) > 0:
        raise ForecasterError(f"{totals.ONLY_RISING}.")
    return np.isin(place, rising)


def _set_aside(
    table: LongTable, labels: Sequence[Label], rows: pd.DataFrame, is_open: Mask, check: Check
) -> pd.DataFrame | None:
    """Close the open rows that fail a check, and describe them."""
    reason, fails, detail = check
    if not (is_bad := is_open & fails).any():
        return None
    is_open &= ~is_bad
    bad = rows[is_bad]
    return bad[["row_number", "rain_date"]].assign(
        sheet=table.sheet,
        place=np.array(list(map(str, labels)), object)[bad["place"]],
        value=np.asarray(table.texts[Role.RAIN][is_bad]),
        reason=reason,
        detail=detail if isinstance(detail, str) else detail[is_bad],
    )

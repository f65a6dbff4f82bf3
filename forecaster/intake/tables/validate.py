"""Step 3: each row of a long table as a reading, or set aside with its reason."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.tables import meaning, totals
from forecaster.intake.tables.cells import Mask
from forecaster.intake.tables.headers import Layout
from forecaster.intake.tables.placing import (
    ENCODING_ADVICE,
    GARBLED,
    Place,
    Placer,
    Unplaced,
    read_labels,
)
from forecaster.intake.tables.reshape import HEADING, LongTable
from forecaster.intake.tables.timing import read_timing
from forecaster.intake.tables.titles import title_unit
from forecaster.intake.tables.values import UNREADABLE, amount_mm, unit_in, uses_decimal_commas
from forecaster.intake.tables.vocabulary import mentions
from forecaster.rain.days import IST, MONSOON_MONTHS, last_ended_day
from forecaster.rain.table_options import Role, TableOptions, Unit

# Far past the 770 mm of Mount Abu in July 2017, and low enough to catch the filler 999.
IMPOSSIBLE_DAY_MM = 999
# The world record for an hour is 305 mm.
IMPOSSIBLE_HOUR_MM = 310
# A table with this many districts covers much of India, where no monsoon day is wholly dry.
COUNTRY_DISTRICTS = 100

_NO_NUMBER = "the amount is not a plain number, T, NIL or NA"
_NOT_ENDED = "the date is in the future: its rain day ends at 08:30 IST"
_EXTRA_CELLS = "the row has more cells than headings; is a decimal comma among commas?"
FALSE_ZERO = "every district of the country reads 0 on a monsoon day, so the day is missing"


class Sieve:
    """Rows, of which each check takes out those that fail it and have passed all before."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.is_kept = np.ones(len(rows), bool)
        self.taken = [rows[:0].assign(reason="", detail="")]

    def take(self, reason: str, fails: ArrayLike, detail: Any = "") -> None:
        """The detail is one text, or one for each row. Rows taken without one are only counted."""
        if (is_taken := self.is_kept & np.asarray(fails, bool)).any():
            self.is_kept &= ~is_taken
            detail = detail if isinstance(detail, str) else detail[is_taken]
            self.taken.append(self.rows[is_taken].assign(reason=reason, detail=detail))


@dataclass(frozen=True)
class Validated:
    table: LongTable
    places: list[Place]
    sieve: Sieve
    """Its rows have sheet, row_number, label, value, place (an index), rain_date and rain_mm, and
    where given ended_at or normal_mm."""
    is_imd_table: bool
    description: str


def validate(table: LongTable, options: TableOptions, placer: Placer, now: datetime) -> Validated:
    meaning.refuse_unfit_headings(table, options)
    labels, place = read_labels(table, options, placer.finder)
    rows, remarks = read_timing(table, place, options)
    is_by_district = not labels[0].is_gauge
    if "ended_at" in rows and is_by_district:
        raise ForecasterError("it has hourly amounts but no gauges. Give --column gauge=HEADING.")
    rain_mm, unit_text = _read_amounts(table, options)
    places = placer.place(labels, np.bincount(place, np.isfinite(rain_mm)).astype(bool).tolist())
    rows = rows.assign(
        sheet=pd.Categorical([table.sheet]).repeat(len(rows)),
        row_number=table.row_numbers,
        label=pd.Categorical(list(map(str, labels)))[place],
        value=table.texts[Role.RAIN],
        place=place.astype(np.int32),
        rain_mm=rain_mm,
    )
    if is_imd_table := is_by_district and {Role.NORMAL, Role.CATEGORY} <= set(table.texts):
        normal_mm = pd.Series(table.parse(Role.NORMAL, amount_mm, float))
        rows["normal_mm"] = normal_mm.where(normal_mm.between(0, IMPOSSIBLE_DAY_MM, "left"))
    sieve = Sieve(rows)
    _sift_rows(sieve, table, places, now, keeps_missing=is_imd_table)
    for why in meaning.doubts(table, options):
        sieve.take("remark", why, why)
    _sift_cells(sieve, table, now)
    if is_by_district and len(labels) >= COUNTRY_DISTRICTS:
        sieve.take("false zero", is_false_zero(rows), FALSE_ZERO)
    if not options.interval:
        rising = totals.find_totals(
            table, rows.assign(rain_mm=rows["rain_mm"].where(sieve.is_kept))
        )
        sieve.take("running total", np.isin(place, rising), totals.ONLY_RISING)
    kind = "IMD's district table" if is_imd_table else table.header.layout
    return Validated(table, places, sieve, is_imd_table, ", ".join([kind, unit_text, *remarks]))


def is_false_zero(rows: pd.DataFrame) -> pd.Series:
    """Of districts' rain_date and rain_mm, the monsoon days on which all the country reads 0."""
    days = rows["rain_mm"].replace(UNREADABLE, np.nan).groupby(rows["rain_date"])
    is_dry = (days.transform("count") >= COUNTRY_DISTRICTS) & (days.transform("max") == 0)
    return pd.Series(is_dry & rows["rain_date"].dt.month.isin(MONSOON_MONTHS))


def _read_amounts(table: LongTable, options: TableOptions) -> tuple[NDArray[np.float64], str]:
    """The amounts in mm, and a few words on the unit."""
    header = table.header
    # A unit that is given once, be it on the column of totals, holds for its neighbours.
    sums = [each for each in header.headings if mentions(each, "summary")]
    named = set(map(unit_in, [*header.rain_headings, *sums]))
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


def _sift_rows(
    sieve: Sieve, table: LongTable, places: list[Place], now: datetime, *, keeps_missing: bool
) -> None:
    """Pass over what is not meant as a reading of ours, then set aside what has no place."""
    rows = sieve.rows
    place, rain_mm = rows["place"].to_numpy(), rows["rain_mm"].to_numpy()
    faults = np.array([each.detail if isinstance(each, Unplaced) else "" for each in places], "O")
    is_unplaced, is_undated = faults.astype(bool)[place], rows["rain_date"].isna().to_numpy()
    is_due = rows["rain_date"] <= pd.Timestamp(last_ended_day(now))
    sieve.take("blank", np.isnan(rain_mm) & (is_unplaced | ~is_due))
    sieve.take("other state", np.array([each is None for each in places])[place])
    sieve.take("no such day", rows["is_filler"])
    sieve.take("prose", _is_prose(table, rain_mm, is_undated, is_unplaced))
    # IMD's "no data" is kept, as it corrects an earlier figure.
    sieve.take("missing", np.isnan(rain_mm) & (not keeps_missing))
    sieve.take("extra cells", _has_extra_cells(table), _EXTRA_CELLS)
    sieve.take("unknown place", is_unplaced, faults[place])


def _is_prose(
    table: LongTable, rain_mm: NDArray[np.float64], is_undated: Mask, is_unplaced: Mask
) -> Mask:
    """Notes and signatures: words in rows, or columns, with no amount and no date or place."""
    shape = -1, len(table.header.rain_columns)
    is_amount = np.isfinite(rain_mm).reshape(shape)
    is_self_contained = {Role.DATE, Role.DISTRICT} <= set(table.header.roles)
    is_loose = is_undated & is_unplaced if is_self_contained else is_undated | is_unplaced
    is_note = is_loose.reshape(shape) & ~is_amount.any(axis=1, keepdims=True)
    if table.header.layout == Layout.PLACE_COLUMNS:
        is_note |= ~is_amount.any(axis=0)
    return np.asarray((rain_mm == UNREADABLE) & is_note.ravel())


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


def _sift_cells(sieve: Sieve, table: LongTable, now: datetime) -> None:
    rows, rain_mm = sieve.rows, sieve.rows["rain_mm"]
    not_dates = rows["date_text"].map("{!r} is not a date".format)
    sieve.take("unreadable date", rows["rain_date"].isna(), not_dates)
    is_garbled = table.parse(Role.RAIN, GARBLED.search, bool)
    sieve.take("unreadable amount", is_garbled, f"the amount is garbled; {ENCODING_ADVICE}")
    sieve.take("unreadable amount", rain_mm == UNREADABLE, _NO_NUMBER)
    if "ended_at" in rows:
        is_early = rows["ended_at"] > now.astimezone(IST).replace(tzinfo=None)
        sieve.take("future date", is_early, "the hour is in the future")
        limit_mm, period = IMPOSSIBLE_HOUR_MM, "an hour"
    else:
        is_early = rows["rain_date"] > pd.Timestamp(last_ended_day(now))
        sieve.take("future date", is_early, _NOT_ENDED)
        limit_mm, period = IMPOSSIBLE_DAY_MM, "a day"
    sieve.take("negative", rain_mm < 0, "rain cannot be negative")
    sieve.take(
        "impossible", rain_mm >= limit_mm, f"{limit_mm} mm or more in {period} is impossible"
    )

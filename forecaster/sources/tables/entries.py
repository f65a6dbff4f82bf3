"""One table's cells as readings, each either accepted or set aside with its reason."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.domain.days import MONSOON_MONTHS
from forecaster.domain.gauges import GaugeRegister
from forecaster.domain.normals import Dates, month_of
from forecaster.domain.table_options import Role, TableOptions, Unit
from forecaster.errors import ForecasterError
from forecaster.sources.tables.body import Body, read_body
from forecaster.sources.tables.dates import NO_TIME
from forecaster.sources.tables.layouts import Layout, Table
from forecaster.sources.tables.placing import Label, Spot, Unplaced, find_spots, read_labels
from forecaster.sources.tables.sheets import Indices
from forecaster.sources.tables.timing import Timing, is_hourly, read_timing
from forecaster.sources.tables.titles import title_unit
from forecaster.sources.tables.values import (
    MM_PER_UNIT,
    UNREADABLE,
    amount_mm,
    units_in,
    uses_decimal_commas,
)

Mask = NDArray[np.bool_]

# Far past the 770 mm of Mount Abu in July 2017, and low enough to catch the filler 999.
IMPOSSIBLE_DAY_MM = 999
# The world record for an hour is 305 mm.
IMPOSSIBLE_HOUR_MM = 310
# A table with this many districts covers much of India, where no monsoon day is wholly dry.
COUNTRY_DISTRICTS = 100


@dataclass(frozen=True)
class Entries:
    table: Table
    spots: list[Spot]
    labels: list[Label]
    """As many as the spots."""
    accepted: pd.DataFrame
    """row_number, spot, date, minute (NO_TIME for a whole day), rain_mm; IMD's has normal_mm."""
    rejected: list[pd.DataFrame]
    is_imd_table: bool
    description: str
    foreign_rows: int
    wet_fillers: int
    """Amounts above zero on days such as 31 June."""


@dataclass(frozen=True)
class _Cells:
    """The amounts as (rows, rain columns), with arrays that broadcast to that shape."""

    body: Body
    timing: Timing
    labels: list[Label]
    spots: list[Spot]
    spot: Indices
    dates: Dates
    rain_mm: NDArray[np.float64]

    def at(self, values: NDArray[Any], is_chosen: Mask) -> NDArray[Any]:
        return np.broadcast_to(values, is_chosen.shape)[is_chosen]

    def spot_is(self, kind: type) -> Mask:
        return np.array([isinstance(spot, kind) for spot in self.spots])[self.spot]


def read_entries(
    table: Table, options: TableOptions, register: GaugeRegister, *, today: date
) -> Entries | None:
    """None if the table has a header and nothing under it."""
    body = read_body(table)
    if not len(body.rows):
        return None
    timing = read_timing(body, options)
    labels, spot = read_labels(body, options)
    rain_mm, unit_text = _read_amounts(body, options)
    spots = find_spots(labels, register)
    cells = _Cells(body, timing, labels, spots, spot, timing.dates[timing.of_row], rain_mm)
    hourly = is_hourly(body, timing, spot[:, 0], options)
    if hourly and not labels[0].is_gauge:
        raise ForecasterError("it has hourly amounts but no gauges. Give --column gauge=HEADING.")
    is_imd_table = {Role.NORMAL, Role.CATEGORY} <= set(body.labels) and not labels[0].is_gauge
    extras = _apply_categories(cells) if is_imd_table else {}
    is_foreign, is_filler = cells.spot_is(type(None)), timing.is_past_month_end[timing.of_row]
    is_open = ~is_foreign & ~is_filler & ~_is_prose(cells)
    is_open &= ~np.isnan(rain_mm) | (is_imd_table & ~np.isnat(cells.dates))
    rejected = _set_aside(cells, is_open, hourly=hourly, today=today)
    minutes = np.maximum(timing.minutes, 0)[timing.of_row, None] if hourly else np.int16(NO_TIME)
    columns = {
        "row_number": (body.rows[:, None] + 1).astype(np.int32),
        "spot": spot.astype(np.int32),
        "date": cells.dates.view(np.int64).astype(np.int32),
        "minute": minutes,
        "rain_mm": rain_mm,
    } | extras
    accepted = pd.DataFrame({k: cells.at(v, is_open) for k, v in columns.items()}, copy=False)
    kind = "IMD's district table" if is_imd_table else table.header.layout
    return Entries(
        table,
        spots,
        labels,
        accepted,
        rejected,
        is_imd_table,
        ", ".join([kind, *["hourly"] * hourly, unit_text, *timing.remarks]),
        foreign_rows=int(np.sum(is_foreign & body.amounts.any(axis=1, keepdims=True))),
        wet_fillers=int(
            np.sum(is_filler & ~is_foreign & (rain_mm > 0) & (rain_mm < IMPOSSIBLE_DAY_MM))
        ),
    )


def _read_amounts(body: Body, options: TableOptions) -> tuple[NDArray[np.float64], str]:
    """The amounts in mm, and a few words on the unit."""
    sheet, header = body.table.sheet, body.table.header
    headings = [header.headings[column] for column in header.rain_columns]
    if header.layout == Layout.READING_ROWS and len(headings) > 1:
        raise ForecasterError(
            f"it has several columns of rain: {', '.join(map(repr, headings))}. "
            f"Name the day's own with --column 'rain={headings[0]}'."
        )
    stated = [next(iter(units_in(heading)), None) for heading in headings]
    # A unit that is given once, be it on the column of totals, holds for its neighbours.
    once = title_unit([" | ".join(f"({each})" for each in header.headings)])
    default = once or options.unit or title_unit(body.table.titles)
    scale = np.array([[MM_PER_UNIT[unit or default or Unit.MM] for unit in stated]])
    if Role.UNIT in body.labels:
        by_row = sheet.parse(body.labels[Role.UNIT], _mm_per_unit, float)[:, None]
        scale = np.where(by_row > 0, by_row, scale)
    has_commas = uses_decimal_commas(sheet.texts[code] for code in sheet.used(body.amounts))
    units = [unit for unit, mm in MM_PER_UNIT.items() if (scale == mm).any()]
    rain_mm = np.empty(body.amounts.shape)
    for unit in units:
        parser = partial(amount_mm, unit=unit, has_decimal_commas=has_commas)
        np.copyto(
            rain_mm, sheet.parse(body.amounts, parser, float), where=scale == MM_PER_UNIT[unit]
        )
    is_said = default or any(stated) or Role.UNIT in body.labels or Role.CATEGORY in body.labels
    return rain_mm, f"in {' and '.join(units)}" if is_said else "no unit named, so mm"


def _mm_per_unit(text: str) -> float:
    return max((MM_PER_UNIT[unit] for unit in units_in(text)), default=0)


def _apply_categories(cells: _Cells) -> dict[str, NDArray[np.float64]]:
    """IMD writes 0 beside ND, no data. Returns its normals, as a further column."""
    labels, sheet = cells.body.labels, cells.body.table.sheet
    category = sheet.parse(labels[Role.CATEGORY], str.upper, "U3")
    cells.rain_mm[category == "ND"] = np.nan
    cells.rain_mm[category == "NR"] = 0
    normal_mm = sheet.parse(labels[Role.NORMAL], amount_mm, float)
    is_sound = (normal_mm >= 0) & (normal_mm < IMPOSSIBLE_DAY_MM)
    return {"normal_mm": np.where(is_sound, normal_mm, np.nan)[:, None]}


def _is_prose(cells: _Cells) -> Mask:
    """Notes and signatures: words in rows, or columns, with no amount and no date or place."""
    is_words = cells.rain_mm == UNREADABLE
    if not is_words.any():
        return is_words
    is_amount = np.isfinite(cells.rain_mm)
    is_loose = np.isnat(cells.dates) | cells.spot_is(Unplaced)
    is_prose = is_words & is_loose & ~is_amount.any(axis=1, keepdims=True)
    if cells.body.table.header.layout == Layout.PLACE_COLUMNS:
        is_prose |= is_words & ~is_amount.any(axis=0)
    return is_prose


def _set_aside(cells: _Cells, is_open: Mask, *, hourly: bool, today: date) -> list[pd.DataFrame]:
    """Close each open cell that fails a check, under the first that it fails."""
    rain_mm, timing = cells.rain_mm, cells.timing
    limit_mm, period = (IMPOSSIBLE_HOUR_MM, "an hour") if hourly else (IMPOSSIBLE_DAY_MM, "a day")
    unplaced = [spot.detail if isinstance(spot, Unplaced) else "" for spot in cells.spots]
    # Each check's detail is one text, or a text for each of the numbers that follow it.
    checks: list[tuple[str, Mask, list[str], Any]] = [
        ("extra cells", _has_extra_cells(cells.body), [_EXTRA_CELLS], 0),
        ("unknown place", cells.spot_is(Unplaced), unplaced, cells.spot),
        ("unreadable date", np.isnat(cells.dates), timing.texts, timing.of_row[:, None]),
        ("unreadable amount", rain_mm == UNREADABLE, [_NOT_AN_AMOUNT], 0),
        ("future date", cells.dates > np.datetime64(today), ["the date is in the future"], 0),
        ("negative", rain_mm < 0, ["rain cannot be negative"], 0),
        (
            "impossible",
            rain_mm >= limit_mm,
            [f"{limit_mm} mm or more in {period} is impossible"],
            0,
        ),
        ("false zero", _is_false_zero(cells), [_FALSE_ZERO], 0),
    ]
    rejected = []
    for reason, fails, details, which in checks:
        is_failing = is_open & fails
        if is_failing.any():
            is_open &= ~is_failing
            if reason == "unreadable date":
                details = [f"{text!r} is not a date" for text in details]
            at = partial(cells.at, is_chosen=is_failing)
            rejected.append(_rejected(cells, at, reason, np.array(details, object)[at(which)]))
    return rejected


_EXTRA_CELLS = "the row has more numbers than headings; is a decimal comma among commas?"
_NOT_AN_AMOUNT = "the amount is not a number, T, NIL or NA"
_FALSE_ZERO = "every district of the country reads 0 on a monsoon day, so the day is missing"


def _rejected(
    cells: _Cells, at: Callable[[Any], NDArray[Any]], reason: str, details: NDArray[Any]
) -> pd.DataFrame:
    sheet = cells.body.table.sheet
    return rejected_rows(
        sheet=sheet.name,
        row_number=at(cells.body.rows[:, None] + 1),
        place=np.array(list(map(str, cells.labels)), object)[at(cells.spot)],
        rain_date=at(cells.dates),
        value=np.array(sheet.texts, object)[at(cells.body.amounts)],
        reason=reason,
        detail=details,
    )


def rejected_rows(*, rain_date: Dates, **columns: Any) -> pd.DataFrame:
    """sheet, row_number, place, rain_date, value, reason and detail."""
    return pd.DataFrame({"rain_date": rain_date.astype("datetime64[s]"), **columns})


def _has_extra_cells(body: Body) -> Mask:
    """A number just past the last heading: 12,5 among commas would otherwise be read as 12."""
    sheet, header = body.table.sheet, body.table.header
    beyond = max(column for column, heading in enumerate(header.headings) if heading) + 1
    if sheet.name or beyond == sheet.codes.shape[1]:
        return np.zeros((1, 1), bool)
    has_extra: Mask = sheet.parse(sheet.codes[body.rows, beyond], str.isdecimal, bool)[:, None]
    return has_extra


def _is_false_zero(cells: _Cells) -> Mask:
    if cells.labels[0].is_gauge or len(cells.labels) < COUNTRY_DISTRICTS:
        return np.zeros((1, 1), bool)
    is_read = np.isfinite(cells.rain_mm) & ~np.isnat(cells.dates)
    days = pd.Series(cells.rain_mm[is_read]).groupby(cells.at(cells.dates, is_read).view(np.int64))
    is_dry = (days.size() >= COUNTRY_DISTRICTS) & (days.max() == 0)
    dry_dates = is_dry.index[is_dry].to_numpy().astype("datetime64[D]")
    return np.isin(cells.dates, dry_dates[np.isin(month_of(dry_dates), MONSOON_MONTHS)])

"""One table's cells as readings, each either accepted or set aside with its reason."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.options import Role, TableOptions, Unit
from forecaster.intake.tables.body import Body, read_body
from forecaster.intake.tables.checks import IMPOSSIBLE_DAY_MM, Cells, Mask, is_prose, set_aside
from forecaster.intake.tables.dates import NO_TIME
from forecaster.intake.tables.headings import is_summary
from forecaster.intake.tables.labels import Label, read_labels
from forecaster.intake.tables.layouts import Layout, Table
from forecaster.intake.tables.periods import is_hourly, refuse_totals
from forecaster.intake.tables.placing import Spot, Unplaced, find_spots
from forecaster.intake.tables.timing import read_timing
from forecaster.intake.tables.titles import title_district, title_unit
from forecaster.intake.tables.values import (
    MM_PER_UNIT,
    amount_mm,
    has_foreign_unit,
    units_in,
    uses_decimal_commas,
)
from forecaster.rain.gauges import GaugeRegister


@dataclass(frozen=True)
class Entries:
    table: Table
    spots: list[Spot]
    labels: list[Label]
    """As many as the spots."""
    accepted: pd.DataFrame
    """row_number, spot, date (days since 1970), minute (NO_TIME for a day), rain_mm, normal_mm."""
    rejected: list[pd.DataFrame]
    is_imd_table: bool
    description: str
    foreign_rows: int
    wet_fillers: int
    """Amounts above zero on days such as 31 June."""
    total_labels: Sequence[str]
    missing: Counter[str]
    """What stands where a place and a day have no amount."""


def read_entries(
    table: Table, options: TableOptions, register: GaugeRegister, *, today: date
) -> Entries | None:
    """None if the table has a header and nothing under it."""
    body = read_body(table)
    if not len(body.rows):
        return None
    cells, unit_text = _read_cells(body, options, register)
    timing, labels, rain_mm = cells.timing, cells.labels, cells.rain_mm
    hourly = is_hourly(cells, options)
    if not hourly:
        refuse_totals(cells, options)
    if hourly and not labels[0].is_gauge:
        raise ForecasterError("it has hourly amounts but no gauges. Give --column gauge=HEADING.")
    is_imd_table = {Role.NORMAL, Role.CATEGORY} <= set(body.labels) and not labels[0].is_gauge
    extras = _apply_categories(cells) if is_imd_table else {}
    is_foreign, is_filler = cells.spot_is(type(None)), timing.is_past_month_end[timing.of_row]
    is_open = ~is_foreign & ~is_filler & ~is_prose(cells)
    is_open &= ~np.isnan(rain_mm) | (is_imd_table & ~np.isnat(cells.dates))
    rejected = set_aside(cells, is_open, hourly=hourly, today=today)
    kind = "IMD's district table" if is_imd_table else table.header.layout
    words = [kind, *["hourly"] * hourly, unit_text, *timing.remarks, *_titled(cells, options)]
    fillers_mm = rain_mm[is_filler & ~is_foreign & ~np.isnan(rain_mm)]
    return Entries(
        table,
        cells.spots,
        labels,
        _accepted(cells, is_open, extras, hourly=hourly),
        rejected,
        is_imd_table,
        ", ".join(words),
        foreign_rows=int(np.sum(is_foreign & body.amounts.any(axis=1, keepdims=True))),
        wet_fillers=int(np.sum((fillers_mm > 0) & (fillers_mm < IMPOSSIBLE_DAY_MM))),
        total_labels=body.total_labels,
        missing=_missing(cells, today),
    )


def _read_cells(body: Body, options: TableOptions, register: GaugeRegister) -> tuple[Cells, str]:
    """Also a few words on the unit."""
    _refuse_rival_columns(body)
    timing = read_timing(body, options)
    labels, spot = read_labels(body, options)
    rain_mm, unit_text = _read_amounts(body, options)
    has_amounts = np.zeros(len(labels), bool)
    has_amounts[np.broadcast_to(spot, rain_mm.shape)[np.isfinite(rain_mm)]] = True
    spots = find_spots(labels, register, has_amounts=has_amounts.tolist())
    return Cells(body, timing, labels, spots, spot, timing.dates[timing.of_row], rain_mm), unit_text


def _refuse_rival_columns(body: Body) -> None:
    header = body.table.header
    headings = [header.headings[column] for column in header.rain_columns]
    if header.layout != Layout.READING_ROWS or len(headings) == 1:
        return
    if len(set(headings)) < len(headings):
        raise ForecasterError(
            f"it has several columns headed {max(headings, key=headings.count)!r}. If they are "
            "tables side by side, put one under the other; if not, give each its own heading."
        )
    raise ForecasterError(
        f"it has several columns of rain: {', '.join(map(repr, headings))}. Name the one that "
        "holds one day's rain at one place with --column rain=HEADING."
    )


def _missing(cells: Cells, today: date) -> Counter[str]:
    is_due = ~cells.spot_is(type(None)) & ~cells.spot_is(Unplaced)
    is_missing = np.isnan(cells.rain_mm) & is_due & (cells.dates <= np.datetime64(today))
    codes, counts = np.unique(cells.body.amounts[is_missing], return_counts=True)
    texts = [cells.body.table.sheet.texts[code] for code in codes]
    return Counter(dict(zip(texts, counts.tolist(), strict=True)))


def _accepted(
    cells: Cells, is_open: Mask, extras: dict[str, NDArray[np.float64]], *, hourly: bool
) -> pd.DataFrame:
    timing = cells.timing
    columns = {
        "row_number": (cells.body.rows[:, None] + 1).astype(np.int32),
        "spot": cells.spot.astype(np.int32),
        "date": cells.dates.view(np.int64).astype(np.int32),
        # A spreadsheet shows midnight as a date alone.
        "minute": np.maximum(timing.minutes, 0)[timing.of_row, None]
        if hourly
        else np.int16(NO_TIME),
        "rain_mm": cells.rain_mm,
    } | extras
    return pd.DataFrame(
        {name: cells.at(each, is_open) for name, each in columns.items()}, copy=False
    )


def _titled(cells: Cells, options: TableOptions) -> list[str]:
    """A remark, if the places' district came from outside the columns."""
    body = cells.body
    is_given = options.district or Role.DISTRICT in {*body.labels, *body.column_labels}
    district = None if is_given else title_district(body.table.titles)
    is_used = district and all(label.district == district for label in cells.labels)
    return ["district from its title"] if is_used else []


def _read_amounts(body: Body, options: TableOptions) -> tuple[NDArray[np.float64], str]:
    """The amounts in mm, and a few words on the unit."""
    sheet, header = body.table.sheet, body.table.header
    headings = [header.headings[column] for column in header.rain_columns]
    if odd := next(filter(has_foreign_unit, headings), None):
        raise ForecasterError(f"its column {odd!r} is not in mm, cm or inches. Convert it to one.")
    stated = [next(iter(units_in(heading)), None) for heading in headings]
    # A unit that is given once, be it on the column of totals, holds for its neighbours.
    named = {*filter(None, stated)}.union(*map(units_in, filter(is_summary, header.headings)))
    once = named.pop() if len(named) == 1 else None
    default = once or options.unit or title_unit([*body.table.titles, *body.table.notes])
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


def _apply_categories(cells: Cells) -> dict[str, NDArray[np.float64]]:
    """IMD writes 0 beside ND, no data. Returns its normals, as a further column."""
    labels, sheet = cells.body.labels, cells.body.table.sheet
    category = sheet.parse(labels[Role.CATEGORY], str.upper, "U3")
    cells.rain_mm[category == "ND"] = np.nan
    cells.rain_mm[category == "NR"] = 0
    normal_mm = sheet.parse(labels[Role.NORMAL], amount_mm, float)
    is_sound = (normal_mm >= 0) & (normal_mm < IMPOSSIBLE_DAY_MM)
    return {"normal_mm": np.where(is_sound, normal_mm, np.nan)[:, None]}

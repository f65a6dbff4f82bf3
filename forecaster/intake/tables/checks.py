"""The checks that set a table's cells aside, each with its reason."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from forecaster.intake.options import Role
from forecaster.intake.tables.body import Body
from forecaster.intake.tables.labels import Label
from forecaster.intake.tables.layouts import Layout
from forecaster.intake.tables.placing import Spot, Unplaced
from forecaster.intake.tables.sheets import Indices
from forecaster.intake.tables.timing import Timing
from forecaster.intake.tables.values import UNREADABLE
from forecaster.rain.calendar import Dates, month_of
from forecaster.rain.days import MONSOON_MONTHS

Mask = NDArray[np.bool_]

# Far past the 770 mm of Mount Abu in July 2017, and low enough to catch the filler 999.
IMPOSSIBLE_DAY_MM = 999
# The world record for an hour is 305 mm.
IMPOSSIBLE_HOUR_MM = 310
# A table with this many districts covers much of India, where no monsoon day is wholly dry.
COUNTRY_DISTRICTS = 100


_EXTRA_CELLS = "the row has more cells than headings; is a decimal comma among commas?"
_FALSE_ZERO = "every district of the country reads 0 on a monsoon day, so the day is missing"


@dataclass(frozen=True)
class Cells:
    """The amounts as (rows, rain columns), with arrays that broadcast to that shape."""

    body: Body
    timing: Timing
    labels: list[Label]
    spots: list[Spot]
    spot: Indices
    dates: Dates
    rain_mm: NDArray[np.float64]

    def at(self, values: ArrayLike, is_chosen: Mask) -> NDArray[Any]:
        return np.broadcast_to(values, is_chosen.shape)[is_chosen]

    def spot_is(self, kind: type) -> Mask:
        return np.array([isinstance(spot, kind) for spot in self.spots])[self.spot]


def is_prose(cells: Cells) -> Mask:
    """Notes and signatures: words in rows, or columns, with no amount and no date or place."""
    is_words: Mask = cells.rain_mm == UNREADABLE
    if not is_words.any():
        return is_words
    is_amount = np.isfinite(cells.rain_mm)
    header, is_undated = cells.body.table.header, np.isnat(cells.dates)
    if header.layout == Layout.READING_ROWS and {Role.DATE, Role.DISTRICT} <= set(header.roles):
        is_loose = is_undated & cells.spot_is(Unplaced)
    else:
        is_loose = is_undated | cells.spot_is(Unplaced)
    is_note: Mask = is_words & is_loose & ~is_amount.any(axis=1, keepdims=True)
    if header.layout == Layout.PLACE_COLUMNS:
        is_note |= is_words & ~is_amount.any(axis=0)
    return is_note


def set_aside(cells: Cells, is_open: Mask, *, hourly: bool, today: date) -> list[pd.DataFrame]:
    """Close each open cell that fails a check, under the first that it fails."""
    rain_mm = cells.rain_mm
    limit_mm, period = (IMPOSSIBLE_HOUR_MM, "an hour") if hourly else (IMPOSSIBLE_DAY_MM, "a day")
    checks: list[tuple[str, Mask, str | Callable[[Cells, Mask], NDArray[Any]]]] = [
        ("extra cells", _has_extra_cells(cells.body), _EXTRA_CELLS),
        ("unknown place", cells.spot_is(Unplaced), _why_unplaced),
        ("unreadable date", np.isnat(cells.dates), _why_undated),
        (
            "unreadable amount",
            rain_mm == UNREADABLE,
            "the amount is not a plain number, T, NIL or NA",
        ),
        ("future date", cells.dates > np.datetime64(today), "the date is in the future"),
        ("negative", rain_mm < 0, "rain cannot be negative"),
        ("impossible", rain_mm >= limit_mm, f"{limit_mm} mm or more in {period} is impossible"),
        ("false zero", _is_false_zero(cells), _FALSE_ZERO),
    ]
    rejected, sheet = [], cells.body.table.sheet
    for reason, fails, detail in checks:
        if (is_bad := is_open & fails).any():
            is_open &= ~is_bad
            rows = rejected_rows(
                sheet=sheet.name,
                row_number=cells.at(cells.body.rows[:, None] + 1, is_bad),
                place=np.array(list(map(str, cells.labels)), object)[cells.at(cells.spot, is_bad)],
                rain_date=cells.at(cells.dates, is_bad),
                value=np.array(sheet.texts, object)[cells.body.amounts[is_bad]],
                reason=reason,
                detail=detail if isinstance(detail, str) else detail(cells, is_bad),
            )
            rejected.append(rows)
    return rejected


def rejected_rows(*, rain_date: Dates, **columns: Any) -> pd.DataFrame:
    """sheet, row_number, place, rain_date, value, reason and detail."""
    return pd.DataFrame({"rain_date": rain_date.astype("datetime64[s]"), **columns})


def _why_unplaced(cells: Cells, is_bad: Mask) -> NDArray[Any]:
    details = [spot.detail if isinstance(spot, Unplaced) else "" for spot in cells.spots]
    return np.array(details, object).take(cells.at(cells.spot, is_bad))


def _why_undated(cells: Cells, is_bad: Mask) -> NDArray[Any]:
    timing = cells.timing
    written = cells.at(timing.headings, is_bad) + cells.at(
        timing.texts[timing.of_row, None], is_bad
    )
    return np.array([f"{text.strip()!r} is not a date" for text in written], object)


def _has_extra_cells(body: Body) -> Mask:
    """A cell past the last heading: 12,5 among commas would otherwise be read as 12."""
    sheet, header = body.table.sheet, body.table.header
    beyond = max(column for column, heading in enumerate(header.headings) if heading) + 1
    if sheet.name or beyond == sheet.codes.shape[1]:
        return np.zeros((1, 1), bool)
    extra = sheet.codes[body.rows, beyond]
    # The digits after the comma land beside the amount, and push any later cells along.
    beside = header.rain_columns[0] + 1 if header.layout == Layout.READING_ROWS else beyond
    is_digits = sheet.parse(sheet.codes[body.rows, beside], str.isdecimal, bool)
    has_extra: Mask = ((extra > 0) & is_digits)[:, None]
    return has_extra


def _is_false_zero(cells: Cells) -> Mask:
    if cells.labels[0].is_gauge or len(cells.labels) < COUNTRY_DISTRICTS:
        return np.zeros((1, 1), bool)
    is_read = np.isfinite(cells.rain_mm) & ~np.isnat(cells.dates)
    days = pd.Series(cells.rain_mm[is_read]).groupby(cells.at(cells.dates, is_read).view(np.int64))
    is_dry = (days.size() >= COUNTRY_DISTRICTS) & (days.max() == 0)
    dry_dates = is_dry.index[is_dry].to_numpy().astype("datetime64[D]")
    return np.isin(cells.dates, dry_dates[np.isin(month_of(dry_dates), MONSOON_MONTHS)])

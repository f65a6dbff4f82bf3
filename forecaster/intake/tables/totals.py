"""Telling totals over several days from daily rain: by their titles, dates and steady rise."""

import re

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.tables.cells import Indices, Mask
from forecaster.intake.tables.headers import Layout
from forecaster.intake.tables.reshape import LongTable
from forecaster.intake.tables.titles import is_one_rain_day
from forecaster.intake.tables.vocabulary import MONTHS, mentions, plain_words, without
from forecaster.rain.calendar import Dates
from forecaster.rain.table_options import Role

# Daily rain falls from one day to the next about as often as it rises; a running total, by a slip.
RISES_PER_SLIP = 10
RISES_PER_SLIP_IF_TITLED = 4
# Steps without a fall that mark a running total, in a table of such series and among daily ones.
TELLING_STEPS = 5
TELLING_STEPS_ALONE = 12
# Without a title to say so, it takes this many evenly spaced dates to make a series of totals.
SERIES_DATES = 3
HEAVY_MM = 64.5

UNLESS_DAILY = "Only if each amount is one day's measured rain, give --interval daily"
ONLY_RISING = f"the amounts only ever rise, so they are running totals. {UNLESS_DAILY}"

_MONTH = f"({'|'.join(MONTHS)})"
_DAY = rf"(\d\d? (st |nd |rd |th )?{_MONTH}( \d{{4}})?|{_MONTH} \d\d?|\d\d? \d\d? (\d\d){{1,2}})"
_SPAN = re.compile(
    rf"\b(({_DAY}|\d\d?( st| nd| rd| th)?) (to|से|and) {_DAY}|{_MONTH} (to|से) {_MONTH}"
    rf"|\d\d? \d\d? {_MONTH}|\d {_MONTH}( \d{{4}})? \d\d? {_MONTH}"
    rf"|\d\d? \d\d? \d{{4}} \d\d? \d\d? \d{{4}}|rain\w* (during|for|in) {_MONTH}( \d{{4}})?$"
    r"|total rain|rain\w* total|monsoon( \w+){0,3} as o[nf])|कुल वर्षा"
)
# A "daily report of cumulative rainfall" has no daily amounts; a "daily and cumulative" one has.
_ONLY_RUNNING = re.compile(
    r"(?i)(?!.*(\band\b|\bwith\b|&|/ ?[a-z])).*(cumulat|progressive|seasonal)"
)


def names_span(text: str) -> bool:
    """Such as "1 June to 23 July", "18-24 July" or "during July"."""
    return bool(_SPAN.search(plain_words(text)))


def find_totals(table: LongTable, rows: pd.DataFrame) -> Indices:
    """The places whose amounts are running totals. If all are, the table is refused.

    The amounts that were set aside are NaN, but their dates still tell how the table is spaced.
    """
    is_hourly = "ended_at" in rows
    steps = _count_steps(rows, "ended_at" if is_hourly else "rain_date")
    if not is_hourly and not mentions(" ".join(table.header.rain_headings), "one_day"):
        _refuse_totals(table, np.sort(rows["rain_date"].dropna().unique().to_numpy("M8[D]")), steps)
    rising = _running_totals(steps, is_hourly=is_hourly)
    if len(rising) == len(steps) > 0:
        raise ForecasterError(f"{ONLY_RISING}.")
    return rising


def _count_steps(rows: pd.DataFrame, time: str) -> pd.DataFrame:
    """By place: how often its amounts rise, fall and stay level above zero, and their range."""
    place, at, rain_mm = (rows[name].to_numpy() for name in ("place", time, "rain_mm"))
    order = np.argsort(place * np.int64(2**36) + at.view(np.int64), kind="stable")
    order = order[~np.isnan(rain_mm)[order]]
    place, at, rain_mm = place[order], at[order], rain_mm[order]
    change = np.diff(rain_mm, prepend=np.nan)
    change[1:][(place[1:] != place[:-1]) | (at[1:] == at[:-1])] = np.nan
    steps = {"rises": change > 0, "falls": change < 0, "level": (change == 0) & (rain_mm > 0)}
    places = pd.DataFrame({**steps, "mm": rain_mm}, copy=False).groupby(place)
    return places[list(steps)].sum().assign(least=places["mm"].min(), most=places["mm"].max())


def _running_totals(steps: pd.DataFrame, *, is_hourly: bool) -> Indices:
    """The places whose amounts only ever rise, for longer than a gathering storm's do."""
    # Tipping buckets often repeat an amount from hour to hour, but a day's rain seldom does.
    telling = steps["rises"] + steps["level"] * (1 if is_hourly else 2)
    is_rising = (steps["rises"] >= 2) & (RISES_PER_SLIP * steps["falls"] <= steps["rises"])
    all_rise = RISES_PER_SLIP * steps["falls"].sum() <= steps["rises"].sum()
    # In mid-season a few days tell, as each adds little to a large sum.
    is_large = (steps["least"] >= HEAVY_MM) & (steps["most"] < 1.5 * steps["least"])
    all_large = len(steps) > 1 and is_large.all() and (telling >= 2).all() and steps["rises"].any()
    if all_rise and not is_hourly and (all_large or telling[is_rising].mean() >= TELLING_STEPS):
        return steps.index.to_numpy()
    return steps.index[is_rising & (telling >= TELLING_STEPS_ALONE)].to_numpy()


def _refuse_totals(table: LongTable, days: Dates, steps: pd.DataFrame) -> None:
    """By its titles or the spacing of its dates."""
    header = table.header
    lines = [
        line
        for line in (*table.titles, *(note for note in table.notes if mentions(note, "amounts")))
        if not (mentions(line, "one_day") or is_one_rain_day(line)) or _ONLY_RUNNING.match(line)
    ]
    is_register = header.layout in {Layout.MONTH_ROWS, Layout.MONTH_COLUMNS}
    if not is_register and (period := _period_between(days, " ".join(lines))):
        raise _totals_error("dates", period)
    has_total_column = any(
        mentions(each, "summary", "long_period") and not re.search("(?i)normal|last|dep", each)
        for each in header.other_headings.values()
    )
    may_be_running = RISES_PER_SLIP_IF_TITLED * steps["falls"].sum() <= steps["rises"].sum()
    if has_total_column or not may_be_running or not steps["most"].any():
        return
    for line in lines:
        words = without(line, "setting")
        # Over dated amounts, "monthly" or a span of days is only the name of the report.
        if Role.DATE in table.texts or header.layout != Layout.READING_ROWS:
            words = without(words, "report_name")
        if len(days) > 1:
            words = re.sub(r"\w+ days", "", words)
        if mentions(words, "long_period") or (len(days) < 2 and names_span(words)):
            raise _totals_error(f"line {line[:80]!r}", "running")


def _totals_error(evidence: str, kind: str) -> ForecasterError:
    return ForecasterError(
        f"to judge by its {evidence}, it holds {kind} totals, which cannot be used. Import each "
        f"day's own rain instead. {UNLESS_DAILY}."
    )


def _period_between(days: Dates, title: str) -> str | None:
    """The period, if the dates are spaced as such totals are."""
    gaps, is_series = np.diff(days).astype(int), len(days) >= SERIES_DATES
    is_weekly = mentions(title, "weekly") or (is_series and gaps.min() == 7)
    if len(days) and is_weekly and (gaps % 7 == 0).all():
        return "weekly"
    if len(days) > SERIES_DATES and 5 <= gaps.min() < 28 and np.ptp(gaps) <= 1:
        return f"{gaps.min()}-day"
    # A month's total is dated by its first day, its last, or its middle.
    is_on_edge: Mask = (days - 1).astype("datetime64[M]") != (days + 1).astype("datetime64[M]")
    is_middle = np.isin((days - days.astype("datetime64[M]")).astype(int) + 1, (14, 15, 16))
    is_monthly = is_series and gaps.min() <= 31 and (is_on_edge | is_middle).all()
    is_monthly |= mentions(title, "monthly") and is_on_edge.all()
    return "monthly" if len(days) and is_monthly and (gaps >= 28).all() else None

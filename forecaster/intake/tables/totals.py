"""Telling totals over several days from daily rain: by their titles, dates and steady rise."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.tables.dates import MONTHS
from forecaster.intake.tables.headers import Indices, Layout
from forecaster.intake.tables.headings import (
    is_summary,
    names_long_period,
    names_one_day,
    plain_words,
)
from forecaster.intake.tables.reshape import LongTable, Mask
from forecaster.intake.tables.titles import is_one_rain_day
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
# Words of a title that name its season or year, and say nothing of what the amounts are.
_SETTING = re.compile(r"\byear\b|वर्ष |(monsoon season|season \d{4})(?! rain| total)|.*\d mm.*")
_REPORT_NAME = re.compile(r"week\w*|fortnight\w*|month\w*|annual|yearly|मासिक|साप्ताहिक|वार्षिक")
# A "daily report of cumulative rainfall" has no daily amounts; a "daily and cumulative" one has.
_ONLY_RUNNING = re.compile(
    r"(?i)(?!.*(\band\b|\bwith\b|&|/ ?[a-z])).*(cumulat|progressive|seasonal)"
)
_ABOUT_AMOUNTS = re.compile(r"(?i)rain|figure|amount|value|वर्षा|आंकड़")


def names_span(text: str) -> bool:
    """Such as "1 June to 23 July", "18-24 July" or "during July"."""
    return bool(_SPAN.search(plain_words(text)))


def count_steps(place: Indices, at: Dates, rain_mm: NDArray[np.float64]) -> pd.DataFrame:
    """By place: how often its amounts rise, fall and stay level above zero, and their range."""
    is_read = np.isfinite(rain_mm) & ~np.isnat(at)
    place, at, rain_mm = place[is_read], at[is_read], rain_mm[is_read]
    order = np.argsort(place * 2**32 + at.view(np.int64), kind="stable")
    place, at, rain_mm = place[order], at[order], rain_mm[order]
    change = np.diff(rain_mm, prepend=np.nan)
    change[1:][(place[1:] != place[:-1]) | (at[1:] == at[:-1])] = np.nan
    steps = {"rises": change > 0, "falls": change < 0, "level": (change == 0) & (rain_mm > 0)}
    amounts = pd.Series(rain_mm).groupby(place)
    return pd.DataFrame(steps).groupby(place).sum().assign(least=amounts.min(), most=amounts.max())


def running_totals(steps: pd.DataFrame, *, is_hourly: bool) -> Indices:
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


def refuse_totals(table: LongTable, rain_dates: Dates, steps: pd.DataFrame) -> None:
    """By its titles or the spacing of its dates, unless its heading says that it is daily."""
    header = table.header
    if any(map(names_one_day, header.rain_headings)):
        return
    days = pd.unique(rain_dates[~np.isnat(rain_dates)])
    lines = [
        line
        for line in (*table.titles, *filter(_ABOUT_AMOUNTS.search, table.notes))
        if not (names_one_day(line) or is_one_rain_day(line)) or _ONLY_RUNNING.match(line)
    ]
    is_register = header.layout in {Layout.MONTH_ROWS, Layout.MONTH_COLUMNS}
    if not is_register and (period := _period_between(np.sort(days), " ".join(lines).lower())):
        raise _totals_error("dates", period)
    others = [header.headings[column] for column in header.other_columns]
    has_total_column = any(
        (is_summary(each) or names_long_period(each)) and not re.search("(?i)normal|last|dep", each)
        for each in others
    )
    may_be_running = RISES_PER_SLIP_IF_TITLED * steps["falls"].sum() <= steps["rises"].sum()
    if has_total_column or not may_be_running or not steps["most"].any():
        return
    for line in lines:
        words = _SETTING.sub("", plain_words(line))
        # Over dated amounts, "monthly" or a span of days is only the name of the report.
        if Role.DATE in table.texts or header.layout != Layout.READING_ROWS:
            words = _REPORT_NAME.sub("", words)
        if len(days) > 1:
            words = re.sub(r"\w+ days", "", words)
        if names_long_period(words) or (len(days) < 2 and names_span(words)):
            raise _totals_error(f"line {line[:80]!r}", "running")


def _totals_error(evidence: str, kind: str) -> ForecasterError:
    return ForecasterError(
        f"to judge by its {evidence}, it holds {kind} totals, which cannot be used. Import each "
        f"day's own rain instead. {UNLESS_DAILY}."
    )


def _period_between(days: Dates, title: str) -> str | None:
    """The period, if the dates are spaced as such totals are."""
    gaps, is_series = np.diff(days).astype(int), len(days) >= SERIES_DATES
    is_weekly = re.search("week|साप्ताहिक", title) or (is_series and gaps.min() == 7)
    if len(days) and is_weekly and (gaps % 7 == 0).all():
        return "weekly"
    if len(days) > SERIES_DATES and 5 <= gaps.min() < 28 and np.ptp(gaps) <= 1:
        return f"{gaps.min()}-day"
    # A month's total is dated by its first day, its last, or its middle.
    is_on_edge: Mask = (days - 1).astype("datetime64[M]") != (days + 1).astype("datetime64[M]")
    is_middle = np.isin((days - days.astype("datetime64[M]")).astype(int) + 1, (14, 15, 16))
    is_monthly = is_series and gaps.min() <= 31 and (is_on_edge | is_middle).all()
    is_monthly |= bool(re.search("monthly|month.?wise|मासिक|माहवार", title)) and is_on_edge.all()
    return "monthly" if len(days) and is_monthly and (gaps >= 28).all() else None

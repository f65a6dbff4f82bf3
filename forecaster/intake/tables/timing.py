"""The rain day, and for telemetry the time, of each row of a long table."""

import re
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.tables import dates
from forecaster.intake.tables.cells import Indices
from forecaster.intake.tables.dates import Stamp
from forecaster.intake.tables.headers import Layout
from forecaster.intake.tables.reshape import DATE_ACROSS, LongTable
from forecaster.intake.tables.titles import title_date, title_month, title_year
from forecaster.intake.tables.values import is_missing
from forecaster.intake.tables.vocabulary import mentions
from forecaster.rain.table_options import DateOrder, Interval, Role, TableOptions

# From one row or column to the next, the month drops this far only at the turn of a year.
NEW_YEAR_MONTHS = 9
# Manual readings are logged at 08:00 or 08:30; this many times of day can only be telemetry.
TELEMETRY_TIMES = 6
NOON = pd.Timedelta(hours=12)
DAY_ENDS = pd.Timedelta(hours=8, minutes=30)

_ZONE = re.compile(r"(?i)(?<![a-z])(utc|gmt|z(?=\)))( ?[+-]\d\d?:?(\d\d)?)?(?![a-z])")
_OTHER_ZONE = re.compile(r"\b[A-HJ-KM-Z][A-Z]?[SD]T\b|\b(CET|PKT|NPT)\b")


def read_timing(
    table: LongTable, place: Indices, options: TableOptions
) -> tuple[pd.DataFrame, list[str]]:
    """Each row's times, and remarks on them.

    The columns are date_text, rain_date (NaT if unreadable), is_filler (as under 31 June), and
    for hourly amounts ended_at, in IST.
    """
    labels, which = table.distinct([DATE_ACROSS, Role.DATE, Role.MONTH, Role.YEAR, Role.TIME])
    written = dict.fromkeys(
        each.get(key, "") for each in labels for key in (DATE_ACROSS, Role.DATE)
    )
    if options.date_order != DateOrder.YEAR_FIRST:
        dates.refuse_swapped(written)
    order, zone = options.date_order or dates.settle_order(written), _zone(table)
    stamps = _read_stamps(labels, order, zone)
    has_years = Role.YEAR not in table.texts and stamps["year"].notna().any()
    remarks = _complete(stamps, table, options, order) if stamps["is_readable"].any() else []
    if not has_years and (
        Role.YEAR not in table.texts or table.header.layout == Layout.DAY_COLUMNS
    ):
        stamps["year"] += _years_on(stamps["month"], table, place, which, options)
    parts = stamps.loc[stamps["is_readable"], ["year", "month", "day"]].dropna()
    days = pd.to_datetime(parts, errors="coerce").reindex(stamps.index).astype("M8[s]")
    # A spreadsheet shows midnight as a date alone.
    minutes = stamps["minute"].fillna(dates.minutes_behind_india(zone))
    at = days + (60 * minutes).astype("m8[s]")
    timed = at.where(stamps["minute"].notna())
    if zone and timed.isna().all() and not options.interval:
        raise ForecasterError(
            f"its days are in {zone}, but a rain day ends at 08:30 IST, which is 03:00 UTC. Only "
            "if each amount is the rain of the 24 hours to that morning, give --interval daily."
        )
    times = pd.DataFrame({"rain_date": at.dt.normalize()})
    times["date_text"] = pd.Categorical([" ".join(each.values()) for each in labels])
    times["is_filler"] = days.isna() & days.index.isin(parts.index) & (DATE_ACROSS in table.texts)
    if is_hourly := _is_hourly(table, timed, place, which, options):
        # An hour that ends after 08:30 opens the next rain day.
        times = times.assign(ended_at=at, rain_date=(at - DAY_ENDS).dt.ceil("D").astype("M8[s]"))
    remarks = [*["hourly"] * is_hourly, *[f"times in {zone}"] * bool(zone), *remarks]
    return times.take(which).reset_index(drop=True), remarks


def _zone(table: LongTable) -> str:
    """The zone that the headings, or for a table of times the titles, name; "" for India's."""
    header = table.header
    lines = [header.headings[header.roles[r]] for r in (Role.TIME, Role.DATE) if r in header.roles]
    if other := next(filter(_OTHER_ZONE.search, lines), None):
        raise ForecasterError(f"its column {other!r} is not in IST or UTC. Convert it to one.")
    has_times = Role.DATE in table.texts and ":" in str(table.texts[Role.DATE][0])
    if has_times or Role.TIME in table.texts:
        lines += [line for line in (*table.titles, *table.notes) if not re.search(r"\bIST\b", line)]
    match = _ZONE.search(" ".join(lines))
    return match[0].upper() if match and dates.minutes_behind_india(match[0]) else ""


def _read_stamps(labels: list[dict[str, str]], order: DateOrder, zone: str) -> pd.DataFrame:
    """Each label's year, month, day and minute, from the first of its columns to give each."""
    parsers: dict[str, Callable[[str], Stamp | None]] = {
        Role.TIME: lambda text: Stamp() if is_missing(text) else dates.parse_time(text, zone),
        DATE_ACROSS: partial(dates.parse_stamp, order=order),
        Role.DATE: partial(dates.parse_stamp, order=order, zone=zone),
        Role.MONTH: lambda text: dates.parse_month(text) or Stamp(),
        Role.YEAR: lambda text: dates.parse_year(text) or Stamp(),
    }
    stamps = pd.DataFrame(np.nan, range(len(labels)), Stamp._fields).assign(is_readable=True)
    for key in filter(labels[0].__contains__, parsers):
        texts = [each[key] for each in labels]
        parsed = list(map(cache(parsers[key]), texts))
        parts = pd.DataFrame([each or Stamp() for each in parsed], dtype=float)
        parts = parts.replace({"year": 0, "month": 0, "day": 0}, np.nan)
        if key == DATE_ACROSS:
            _refuse_months_across(parts.set_axis(texts).drop_duplicates())
            # Excel adds this year to a heading typed as 1-Jun, so a column of years outranks it.
            if Role.YEAR in labels[0] and parts["year"].nunique() == 1:
                parts["year"] = np.nan
        stamps = stamps.fillna(parts)
        stamps["is_readable"] &= np.array(list(map(bool, parsed)))
    return stamps


def _refuse_months_across(headings: pd.DataFrame) -> None:
    """Jun-25, Jul-25 are months of 2025, not the 25th of each."""
    is_a_month_each = headings["month"].nunique() == len(headings) > 1
    if (
        is_a_month_each
        and headings["year"].isna().all()
        and np.ptp(headings["day"].to_numpy()) <= 1
    ):
        raise ForecasterError(
            f"its columns {headings.index[0]!r} to {headings.index[-1]!r} hold monthly totals, "
            "which cannot be used. Import each day's own rain instead."
        )


def _complete(
    stamps: pd.DataFrame, table: LongTable, options: TableOptions, order: DateOrder
) -> list[str]:
    """Fill in the parts of a date that no row and no heading gives, and say where from."""
    if stamps["day"].isna().all():
        day = None if Role.DATE in table.texts else options.date or title_date(table.titles, order)
        if day is None:
            raise ForecasterError(
                "it has no dates. Name their column with --column date=HEADING or, only if it "
                "holds one day's rain, give that day with --date."
            )
        stamps[["year", "month", "day"]] = day.year, day.month, day.day
        return [] if options.date else ["date from its title"]
    remarks = []
    for part, given, titled, example in (
        ("year", options.year, title_year(table.titles), 2022),
        ("month", options.month, title_month(table.titles), 7),
    ):
        if part not in table.texts and stamps[part].isna().all():
            if not (given or titled):
                raise ForecasterError(f"it names no {part}. Give it as in --{part} {example}.")
            stamps[part] = given or titled
            remarks += [] if given else [f"{part} from its title"]
    return remarks


def _years_on(
    months: pd.Series, table: LongTable, place: Indices, which: Indices, options: TableOptions
) -> pd.Series | int:
    """Dates without a year that run on from December into January enter the next year."""
    met = months.dropna().unique()
    drops = np.flatnonzero(np.diff(met) < 0)
    if len(drops) != 1 or met[-1] > met[0]:
        return 0
    before, after = met[drops[0] :][:2]
    turn = np.argmax(months.to_numpy()[which] == after)
    # A new gauge may simply have begun earlier in the year than those above it.
    if before - after < NEW_YEAR_MONTHS or place[turn] not in place[:turn]:
        return 0
    # The year is the first month's, unless the title pairs it with a later one.
    named = None if options.year or Role.YEAR in table.texts else title_month(table.titles)
    return months.lt(met[0]).astype(int) - int((named or 12) < met[0])


def _is_hourly(
    table: LongTable, timed: pd.Series, place: Indices, which: Indices, options: TableOptions
) -> bool:
    heading = table.header.rain_headings[0]
    said = Interval.HOURLY if mentions(heading, "hourly") else None
    interval = options.interval or (Interval.DAILY if mentions(heading, "one_day") else said)
    if interval == Interval.HOURLY and timed.isna().all():
        raise ForecasterError("it has hourly amounts but no times. Add a column headed Time.")
    if interval or timed.isna().all():
        return interval == Interval.HOURLY
    times = timed - timed.dt.normalize()
    rows = pd.DataFrame({"day": timed - times, "time": times}).take(which).assign(place=place)
    has_several = rows.dropna().drop_duplicates().duplicated(["place", "day"]).any()
    if has_several and times.nunique() >= TELEMETRY_TIMES:
        return True
    if has_several or times.max() >= NOON:
        raise ForecasterError(
            f"it has readings at {'several times of one day' if has_several else 'noon or later'}, "
            "but a rain day ends at 08:30. If each is the rain of an hour, give --interval hourly; "
            "if it is the rain of the 24 hours to that morning, --interval daily."
        )
    return False

"""The rain day, and for telemetry the time, of each row of a long table."""

import re
from collections.abc import Mapping
from datetime import date
from functools import reduce

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.tables import dates
from forecaster.intake.tables.cells import Indices, Mask
from forecaster.intake.tables.dates import Stamp
from forecaster.intake.tables.headers import Layout
from forecaster.intake.tables.reshape import DATE_ACROSS, LongTable
from forecaster.intake.tables.titles import title_date, title_month, title_year
from forecaster.intake.tables.values import is_missing
from forecaster.intake.tables.vocabulary import mentions
from forecaster.rain.calendar import Dates
from forecaster.rain.table_options import DateOrder, Interval, Role, TableOptions

# From one row or column to the next, the month drops this far only at the turn of a year.
NEW_YEAR_MONTHS = 9
# Manual readings are logged at 08:00 or 08:30; this many times of day can only be telemetry.
TELEMETRY_TIMES = 6
NOON = np.timedelta64(12 * 60, "m")
# An hour that ends this long before midnight, at 08:31, or later, opens the next rain day.
NEXT_DAY_OPENS = np.timedelta64(15 * 60 + 29, "m")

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
    stamps = _read_stamps(table, labels, order, zone)
    unwritten, remarks = _unwritten(list(filter(None, stamps)), table, options, order)
    parts = np.array([unwritten.filled_from(each)[:3] if each else (0, 0, 0) for each in stamps])
    if unwritten.year or (Role.YEAR in table.texts and table.header.layout == Layout.DAY_COLUMNS):
        parts[:, 0] += (parts[:, 0] > 0) * _years_on(parts[:, 1], table, place, which, options)
    days = np.array([_as_date(*each) for each in parts.tolist()], "datetime64[D]")
    minutes = np.array([each and each.minute for each in stamps], "timedelta64[m]")
    is_timed = ~np.isnat(days + minutes)
    # A spreadsheet shows midnight as a date alone.
    at = days + np.where(is_timed, minutes, np.timedelta64(dates.minutes_behind_india(zone), "m"))
    if zone and not is_timed.any() and not options.interval:
        raise ForecasterError(
            f"its days are in {zone}, but a rain day ends at 08:30 IST, which is 03:00 UTC. Only "
            "if each amount is the rain of the 24 hours to that morning, give --interval daily."
        )
    is_hourly = _is_hourly(table, at[which], is_timed[which], place, options)
    times = {
        "date_text": pd.Categorical([" ".join(each.values()) for each in labels]),
        "rain_date": (at + NEXT_DAY_OPENS * is_hourly)
        .astype("datetime64[D]")
        .astype("datetime64[s]"),
        "is_filler": np.isnat(days) & parts.all(axis=1) & (DATE_ACROSS in table.texts),
    } | ({"ended_at": at.astype("datetime64[s]")} if is_hourly else {})
    remarks = [*["hourly"] * is_hourly, *[f"times in {zone}"] * bool(zone), *remarks]
    return pd.DataFrame(times).take(which).reset_index(drop=True), remarks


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


def _read_stamps(
    table: LongTable, labels: list[dict[str, str]], order: DateOrder, zone: str
) -> list[Stamp | None]:
    """Each label's year, month, day and minute, from the first of its columns to give each."""
    headings: list[str] = (
        list(table.texts[DATE_ACROSS].unique()) if DATE_ACROSS in table.texts else []
    )
    across = {text: dates.parse_stamp(text, order) for text in headings}
    _refuse_months_across(across)
    # Excel adds the current year to a heading typed as 1-Jun, so a column of years outranks it.
    if Role.YEAR in table.texts and len({each.year for each in across.values() if each} - {0}) == 1:
        across = {text: each and each._replace(year=0) for text, each in across.items()}

    def read(label: dict[str, str]) -> Stamp | None:
        needed = [
            Stamp()
            if is_missing(time := label.get(Role.TIME, ""))
            else dates.parse_time(time, zone),
            across[label[DATE_ACROSS]] if across else Stamp(),
            dates.parse_stamp(label[Role.DATE], order, zone) if Role.DATE in label else Stamp(),
        ]
        month, year = label.get(Role.MONTH), label.get(Role.YEAR)
        parts = [*needed, dates.parse_month(month) if month else None, dates.parse_year(year or "")]
        return reduce(Stamp.filled_from, filter(None, parts)) if all(needed) else None

    return list(map(read, labels))


def _refuse_months_across(headings: Mapping[str, Stamp | None]) -> None:
    """Jun-25, Jul-25 are months of 2025, not the 25th of each."""
    days = {
        each.month: each.day for each in headings.values() if each and each.day and not each.year
    }
    if len(days) == len(headings) > 1 and max(days.values()) - min(days.values()) <= 1:
        first, *_, last = headings
        raise ForecasterError(
            f"its columns {first!r} to {last!r} hold monthly totals, which cannot be used. "
            "Import each day's own rain instead."
        )


def _unwritten(
    stamps: list[Stamp], table: LongTable, options: TableOptions, order: DateOrder
) -> tuple[Stamp, list[str]]:
    """The parts of a date that no row and no heading gives, and remarks on where they are from."""
    if stamps and not any(each.day for each in stamps):
        # Beside a column of months, a day from elsewhere would turn their totals into readings.
        is_dated = Role.DATE in table.texts or len({each[:2] for each in stamps}) > 1
        day = None if is_dated else options.date or title_date(table.titles, order)
        if day is None:
            raise ForecasterError(
                "it has no dates. Name their column with --column date=HEADING or, only if it "
                "holds one day's rain, give that day with --date."
            )
        return Stamp(day.year, day.month, day.day), [] if options.date else ["date from its title"]
    parts, remarks = {}, []
    for part, given, titled, example in (
        ("year", options.year, title_year(table.titles), 2022),
        ("month", options.month, title_month(table.titles), 7),
    ):
        if stamps and part not in table.texts and not any(getattr(each, part) for each in stamps):
            if not (found := given or titled):
                raise ForecasterError(f"it names no {part}. Give it as in --{part} {example}.")
            parts[part] = found
            remarks += [] if given else [f"{part} from its title"]
    return Stamp(**parts), remarks


def _as_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _years_on(
    months: Indices, table: LongTable, place: Indices, which: Indices, options: TableOptions
) -> Indices | int:
    """Dates without a year that run on from December into January enter the next year."""
    met = pd.unique(months[months > 0])
    drops = np.flatnonzero(np.diff(met) < 0)
    if len(drops) != 1 or met[-1] > met[0]:
        return 0
    before, after = met[drops[0] :][:2]
    turn = np.argmax(months[which] == after)
    # A new gauge may simply have begun earlier in the year than those above it.
    if before - after < NEW_YEAR_MONTHS or place[turn] not in place[:turn]:
        return 0
    # The year is the first month's, unless the title pairs it with a later one.
    named = None if options.year or Role.YEAR in table.texts else title_month(table.titles)
    return np.asarray((months < met[0]) - np.intp((named or 12) < met[0]))


def _is_hourly(
    table: LongTable, at: Dates, is_timed: Mask, place: Indices, options: TableOptions
) -> bool:
    heading = table.header.rain_headings[0]
    said = Interval.HOURLY if mentions(heading, "hourly") else None
    interval = options.interval or (Interval.DAILY if mentions(heading, "one_day") else said)
    if interval == Interval.HOURLY and not is_timed.any():
        raise ForecasterError("it has hourly amounts but no times. Add a column headed Time.")
    if interval or not is_timed.any():
        return interval == Interval.HOURLY
    days = at[is_timed].astype("datetime64[D]")
    times = np.unique(at[is_timed] - days)
    rows = pd.DataFrame({"place": place[is_timed], "day": days.view("i8"), "at": at[is_timed]})
    has_several = len(times) > 1 and rows.drop_duplicates().duplicated(["place", "day"]).any()
    if has_several and len(times) >= TELEMETRY_TIMES:
        return True
    if has_several or times[-1] >= NOON:
        raise ForecasterError(
            f"it has readings at {'several times of one day' if has_several else 'noon or later'}, "
            "but a rain day ends at 08:30. If each is the rain of an hour, give --interval hourly; "
            "if it is the rain of the 24 hours to that morning, --interval daily."
        )
    return False

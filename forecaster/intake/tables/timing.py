"""The rain day, and for telemetry the time, of each row of a long table."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.intake.tables import dates
from forecaster.intake.tables.dates import Stamp
from forecaster.intake.tables.headers import Indices, Layout
from forecaster.intake.tables.headings import bare_name, names_one_day, plain_words
from forecaster.intake.tables.reshape import HEADING, LongTable, Mask
from forecaster.intake.tables.titles import title_date, title_month, title_year
from forecaster.intake.tables.values import is_missing
from forecaster.rain.calendar import Dates
from forecaster.rain.table_options import DateOrder, Interval, Role, TableOptions

# From one row or column to the next, the month drops this far only at the turn of a year.
NEW_YEAR_MONTHS = 9
# Manual readings are logged at 08:00 or 08:30; this many times of day can only be telemetry.
TELEMETRY_TIMES = 6
NOON = np.timedelta64(12 * 60, "m")
DAY_ENDS = np.timedelta64(8 * 60 + 30, "m")

_ZONE = re.compile(r"(?i)(?<![a-z])(utc|gmt|z(?=\)))( ?[+-]\d\d?:?(\d\d)?)?(?![a-z])")
_OTHER_ZONE = re.compile(r"\b[A-HJ-KM-Z][A-Z]?[SD]T\b|\b(CET|PKT|NPT)\b")


@dataclass(frozen=True)
class Timing:
    rain_dates: Dates
    """NaT where unreadable or past the month's end."""
    ended_at: NDArray[np.datetime64] | None
    """In IST, if the amounts are hourly."""
    is_past_month_end: Mask
    written: pd.Categorical
    remarks: list[str]


def read_timing(table: LongTable, place: Indices, options: TableOptions) -> Timing:
    is_across = table.header.layout not in {Layout.READING_ROWS, Layout.PLACE_COLUMNS}
    keys = [*[HEADING] * is_across, Role.DATE, Role.MONTH, Role.YEAR, Role.TIME]
    labels, which = table.distinct(keys)
    labels = (
        [each | {HEADING: bare_name(each[HEADING])} for each in labels] if is_across else labels
    )
    written = dict.fromkeys(each.get(key, "") for each in labels for key in (HEADING, Role.DATE))
    if options.date_order != DateOrder.YEAR_FIRST:
        dates.refuse_swapped(written)
    order, zone = options.date_order or dates.settle_order(written), _zone(table)
    stamps = _read_stamps(labels, order, zone)
    if is_across:
        _refuse_months_across(table, order)
    remarks = _complete(stamps, table, options, order)
    if Role.YEAR not in table.texts or table.header.layout == Layout.DAY_COLUMNS:
        stamps["year"] += _years_on(stamps, table, place, which, options)
    days, is_past_end = _as_dates(stamps)
    # A spreadsheet shows midnight as a date alone.
    minutes = stamps["minute"].fillna(dates.minutes_behind_india(zone)).to_numpy(np.int64)
    at = days + minutes.astype("timedelta64[m]")
    is_timed = stamps["minute"].notna().to_numpy() & ~np.isnat(days)
    if zone and not is_timed.any() and not options.interval:
        raise ForecasterError(
            f"its days are in {zone}, but a rain day ends at 08:30 IST, which is 03:00 UTC. Only "
            "if each amount is the rain of the 24 hours to that morning, give --interval daily."
        )
    is_hourly = _is_hourly(table, at[which], is_timed[which], place, options)
    # An hour that ends after 08:30 opens the next rain day.
    day_starts = DAY_ENDS + np.timedelta64(1, "m") - np.timedelta64(1, "D") if is_hourly else 0
    codes, texts = pd.factorize(pd.Series([" ".join(each.values()) for each in labels]))
    return Timing(
        (at - day_starts).astype("datetime64[D]")[which],
        at[which] if is_hourly else None,
        (is_past_end & is_across)[which],
        pd.Categorical.from_codes(codes[which], texts),
        [*["hourly"] * is_hourly, *[f"times in {zone}"] * bool(zone), *remarks],
    )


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
        HEADING: lambda text: dates.parse_stamp(text, order),
        Role.DATE: lambda text: dates.parse_stamp(text, order, zone),
        Role.MONTH: dates.parse_month,
        Role.YEAR: dates.parse_year,
        Role.TIME: lambda text: dates.parse_time(text, zone),
    }
    stamps = pd.DataFrame(np.nan, range(len(labels)), Stamp._fields)
    is_readable = np.ones(len(labels), bool)
    for key, texts in pd.DataFrame(labels, dtype=object).items():
        parsed = {text: parsers[str(key)](text) for text in texts.unique()}
        parts = pd.DataFrame([parsed[text] or Stamp() for text in texts], dtype=float)
        parts = parts.replace({"year": 0, "month": 0, "day": 0}, np.nan)
        # Excel adds the current year to a heading typed as 1-Jun, so a column of years outranks it.
        if key == HEADING and Role.YEAR in labels[0] and parts["year"].nunique() == 1:
            parts["year"] = np.nan
        # A date cell's midnight gives way to a column of times.
        stamps = parts.fillna(stamps) if key == Role.TIME else stamps.fillna(parts)
        if key in {HEADING, Role.DATE, Role.TIME}:
            is_left_out = texts.map(is_missing) if key == Role.TIME else False
            is_readable &= np.array([bool(parsed[text]) for text in texts]) | np.array(is_left_out)
    return stamps.assign(is_readable=is_readable, has_year=stamps["year"].notna())


def _refuse_months_across(table: LongTable, order: DateOrder) -> None:
    """Jun-25, Jul-25 are months of 2025, not the 25th of each."""
    headings = table.header.rain_headings
    stamps = [dates.parse_stamp(bare_name(each), order) or Stamp() for each in headings]
    years, months, days = np.array([stamp[:3] for stamp in stamps]).T
    is_a_month_each = len(set(months) - {0}) == len(headings) > 1
    if is_a_month_each and not years.any() and days.all() and np.ptp(days) <= 1:
        raise ForecasterError(
            f"its columns {headings[0]!r} to {headings[-1]!r} hold monthly totals, which cannot "
            "be used. Import each day's own rain instead."
        )


def _complete(
    stamps: pd.DataFrame, table: LongTable, options: TableOptions, order: DateOrder
) -> list[str]:
    """Fill in the parts of a date that no row and no heading gives, and say where from."""
    if not stamps["is_readable"].any():
        return []
    if stamps["day"].isna().all():
        day = None if Role.DATE in table.texts else options.date or title_date(table.titles, order)
        if day is None:
            raise ForecasterError(
                "it has no dates. Name their column with --column date=HEADING or, only if it "
                "holds one day's rain, give that day with --date."
            )
        stamps[["year", "month", "day", "has_year"]] = day.year, day.month, day.day, True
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
    stamps: pd.DataFrame, table: LongTable, place: Indices, which: Indices, options: TableOptions
) -> NDArray[np.int64]:
    """Dates without a year that run on from December into January enter the next year."""
    months = stamps["month"].to_numpy()
    met = stamps["month"].dropna().unique()
    drops = np.flatnonzero(np.diff(met) < 0)
    is_dated = stamps["has_year"].any() and Role.YEAR not in table.texts
    if not is_dated and len(drops) == 1 and met[-1] < met[0]:
        before, after = met[drops[0] :][:2]
        turn = np.argmax(months[which] == after)
        # A new gauge may simply have begun earlier in the year than those above it.
        if before - after >= NEW_YEAR_MONTHS and place[turn] in place[:turn]:
            # The year is the first month's, unless the title pairs it with a later one.
            named = None if options.year or Role.YEAR in table.texts else title_month(table.titles)
            return np.asarray((months < met[0]) - np.int64((named or 12) < met[0]))
    return np.zeros(len(months), np.int64)


def _as_dates(stamps: pd.DataFrame) -> tuple[Dates, Mask]:
    """Also which are past the end of their month."""
    parts = stamps[["year", "month", "day"]]
    is_whole = (parts.notna().all(axis=1) & stamps["is_readable"]).to_numpy()
    year, month, day = parts.fillna(1).to_numpy(np.int64).T
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    is_past_end = is_whole & (days >= months + 1)
    return np.where(is_whole & ~is_past_end, days, np.datetime64("NaT")), is_past_end


def _is_hourly(
    table: LongTable, at: Dates, is_timed: Mask, place: Indices, options: TableOptions
) -> bool:
    heading = table.header.rain_headings[0]
    is_said_hourly = re.search(r"\b(hourly|hour|hr)\b", plain_words(heading))
    said = Interval.DAILY if names_one_day(heading) else Interval.HOURLY if is_said_hourly else None
    interval = options.interval or said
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

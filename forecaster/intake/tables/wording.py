"""A file's readings in a few lines."""

import pandas as pd

from forecaster.intake.tables.readings import TableReadings
from forecaster.words import counted

MAX_CAUSES = 12
MAX_ROWS_NAMED = 5


def describe(readings: TableReadings) -> str:
    """The layout, unit, dates and counts."""
    hours, districts = readings.gauge_hours, readings.district_days
    parts = [" and ".join(readings.layouts)]
    if readings.span:
        parts.append(" to ".join(map(str, dict.fromkeys(readings.span))))
    if readings.sites:
        gauges = counted(len({site.gauge_id for site in readings.sites}), "gauge")
        places = counted(len({site.district for site in readings.sites}), "district")
        count = counted(len(readings.gauge_days) + len(hours), "reading")
        parts.append(f"{count} of {gauges} in {places}")
    if len(hours):
        days = len(hours.drop_duplicates(["site", "rain_date"]))
        parts.append(f"hours summed into {counted(days, 'rain day')}")
    if len(districts):
        places = counted(districts["district"].nunique(), "district")
        parts.append(f"{counted(districts['rain_mm'].count(), 'reading')} of {places}")
    return "; ".join([*parts, f"{len(readings.rejected):,} set aside", *readings.remarks])


def describe_rejected(rejected: pd.DataFrame) -> list[str]:
    """A line for each cause, with its first case in full."""
    # Every unreadable date has a detail of its own.
    cause = rejected["detail"].mask(rejected["reason"] == "unreadable date", "")
    groups = rejected.groupby(cause, sort=False)
    lines = [_describe_cause(rows) for _, (_, rows) in zip(range(MAX_CAUSES), groups, strict=False)]
    if groups.ngroups > MAX_CAUSES:
        lines.append(f"{groups.ngroups - MAX_CAUSES} more causes are in the view rejected_rows")
    return lines


def _describe_cause(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    numbers = rows.loc[rows["sheet"] == first["sheet"], "row_number"].unique()
    named = ", ".join(map(str, numbers[:MAX_ROWS_NAMED]))
    is_all = len(numbers) <= MAX_ROWS_NAMED and rows["sheet"].nunique() == 1
    where = f"row{'s' if len(numbers) > 1 else ''} {named}{'' if is_all else ' and more'}"
    sheet = f"sheet {first['sheet']!r}, " if first["sheet"] else ""
    day = "" if pd.isna(first["rain_date"]) else f"{first['rain_date']:%Y-%m-%d}"
    case = ", ".join(filter(None, (first["place"][:60], day, repr(first["value"][:30]))))
    count = counted(len(rows), "reading")
    return f"{sheet}{where}: {first['detail'][:200]} ({case}); {count} set aside"

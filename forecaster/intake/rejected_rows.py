"""The rows of a table or feed that were set aside, in a line for each cause."""

import pandas as pd

from forecaster.words import counted

MAX_CAUSES = 12
MAX_ROWS_NAMED = 5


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
    return f"{sheet}{where}: {first['detail'][:240]} ({case}); {count} set aside"

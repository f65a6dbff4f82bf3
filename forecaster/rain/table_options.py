"""What a user can say about a table that does not say it itself."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fnmatch import fnmatchcase


class Unit(StrEnum):
    MM = "mm"
    CM = "cm"
    INCHES = "inches"
    TENTHS = "tenths-mm"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


class Interval(StrEnum):
    DAILY = "daily"
    HOURLY = "hourly"


class Places(StrEnum):
    GAUGES = "gauges"
    DISTRICTS = "districts"


class Role(StrEnum):
    """What a column holds."""

    STATE = "state"
    DISTRICT = "district"
    GAUGE = "gauge"
    CODE = "code"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    DATE = "date"
    YEAR = "year"
    MONTH = "month"
    TIME = "time"
    RAIN = "rain"
    UNIT = "unit"
    NORMAL = "normal"
    CATEGORY = "category"


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """A table's own columns and headings outrank these; these outrank its titles."""

    year: int | None = None
    month: int | None = None
    date: datetime.date | None = None
    date_order: DateOrder | None = None
    unit: Unit | None = None
    interval: Interval | None = None
    district: str | None = None
    gauge: str | None = None
    places: Places | None = None
    encoding: str | None = None
    columns: Mapping[Role, str] = field(default_factory=dict)
    """Headings that we would not recognise, or that we cannot choose between."""
    ignore: tuple[str, ...] = ()
    """Headings of remarks or flags that do not bear on the amounts."""
    model: str | None = None
    """Not of a table, but of guidance: the weather model that made it."""


@dataclass(frozen=True, kw_only=True)
class SavedOptions(TableOptions):
    """An entry of `[[files]]` in the settings: the options for the files whose names match."""

    pattern: str

    def __post_init__(self) -> None:
        if self.year is not None and not 1901 <= self.year <= 2199:
            raise ValueError("write the year in full, as in 2022")
        if self.month is not None and not 1 <= self.month <= 12:
            raise ValueError("month must be from 1 to 12")


def options_for(name: str, saved: Iterable[SavedOptions], given: TableOptions) -> TableOptions:
    """Those saved under the first pattern that a file's name matches, bar any that are given."""
    for entry in saved:
        if fnmatchcase(name.lower(), entry.pattern.lower()):
            unsaid = {key: getattr(entry, key) for key, value in vars(given).items() if not value}
            return replace(replace(given, **unsaid), columns={**entry.columns, **given.columns})
    return given

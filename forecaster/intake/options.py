"""What a user can say about a table that does not say it itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum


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


@dataclass(frozen=True)
class TableOptions:
    """A table's own columns and headings outrank these; these outrank its titles."""

    year: int | None = None
    month: int | None = None
    rain_date: date | None = None
    date_order: DateOrder | None = None
    unit: Unit | None = None
    interval: Interval | None = None
    district: str | None = None
    gauge: str | None = None
    places: Places | None = None
    columns: Mapping[Role, str] = field(default_factory=dict)
    """Headings that we would not recognise, or that we cannot choose between."""
    model: str | None = None
    """Not of a table, but of guidance: the weather model that made it."""

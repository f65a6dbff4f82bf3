"""IMD's district table, as the water portal serves it."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.options import TableOptions
from forecaster.intake.tables.readings import read_tables
from forecaster.intake.tables.text import read_text
from forecaster.intake.tables.wording import describe_rejected
from forecaster.rain.sources import Source


@dataclass(frozen=True)
class DistrictTable:
    readings: pd.DataFrame
    """Our state's district, rain_date, rain_mm (NaN for "no data") and normal_mm."""
    rejected: pd.DataFrame

    def problems(self, *, since: date = date.min) -> list[str]:
        """A line for each cause for which rows were set aside, bar those dated before `since`."""
        return describe_rejected(self.rejected[~(self.rejected["rain_date"] < pd.Timestamp(since))])


def read_district_table(content: bytes, *, today: date) -> DistrictTable:
    expected = (
        "expected IMD's district table, with the columns State, District, Date, Daily Actual, "
        "Daily Normal and Daily Category"
    )
    try:
        table = read_tables([read_text(content)], TableOptions(), today=today)
    except ForecasterError as error:
        raise ForecasterError(
            f"{expected}, but {str(error).partition('. ')[0].rstrip('.')}."
        ) from None
    if table.district_source != Source.DISTRICT_TABLE:
        raise ForecasterError(f"{expected}, but found another table.")
    return DistrictTable(table.district_days, table.rejected)

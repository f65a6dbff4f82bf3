"""Guidance: a weather model's forecast of rain. Quick: it loads no array library."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from forecaster.rain.days import DAY, ist_date, window

if TYPE_CHECKING:
    from forecaster.geography.grids import Rain

MODEL_TITLES = {"ifs": "ECMWF IFS", "aifs": "ECMWF AIFS", "gefs": "NOAA GEFS"}


@dataclass(frozen=True, eq=False)
class GuidanceRun:
    """One run of one model, as totals for consecutive rain days."""

    model: str
    run_at: datetime
    """Its start, in UTC."""
    first_date: date
    """The first rain day that it covers from beginning to end."""
    rain_mm: "Rain"
    """(rain days, window cells); NaN is missing."""
    version: str = ""
    """The maker's mark, which changes when the model is upgraded; empty if there is none."""

    @property
    def last_date(self) -> date:
        return self.first_date + (len(self.rain_mm) - 1) * DAY

    def on(self, rain_date: date) -> "Rain | None":
        """(window cells,), or None if the run does not reach that rain day."""
        is_covered = self.first_date <= rain_date <= self.last_date
        return self.rain_mm[(rain_date - self.first_date).days] if is_covered else None


@dataclass(frozen=True)
class Credit:
    short: str
    """For a chart, a mail or the foot of a page."""
    full: str
    """The notice that a report must carry once."""


def first_whole_day(run_at: datetime) -> date:
    """The first rain day that begins at or after a run's start."""
    rain_date = ist_date(run_at) + DAY
    return rain_date if run_at <= window(rain_date)[0] else rain_date + DAY


def day_bounds(run_at: datetime, days: int) -> list[float]:
    """The hours of a run at which its first whole rain days begin and end."""
    first_hour = (window(first_whole_day(run_at))[0] - run_at) / timedelta(hours=1)
    return [first_hour + 24 * day for day in range(days + 1)]


def model_title(model: str) -> str:
    return MODEL_TITLES.get(model, model.upper())


def credits_for(models: Iterable[str], *, year: int) -> list[Credit]:
    """What the makers' licences ask of a report that drew on these models: one for each maker."""
    families = {model.partition("-")[0] for model in models}
    ecmwf = Credit(
        f"Data: © {year} ECMWF, CC BY 4.0",
        "This service is based on data and products of the European Centre for Medium-Range "
        "Weather Forecasts (ECMWF). Source: www.ecmwf.int. This ECMWF data is published under a "
        "Creative Commons Attribution 4.0 International (CC BY 4.0). "
        "https://creativecommons.org/licenses/by/4.0/ ECMWF does not accept any liability "
        "whatsoever for any error or omission in the data, their availability, or for any loss or "
        "damage arising from their use. The data were summed into rain days, averaged over areas "
        "and calibrated.",
    )
    noaa = Credit(
        "Data: NOAA",
        "Uses forecasts of the US National Oceanic and Atmospheric Administration (NOAA), summed "
        "into rain days, averaged over areas and calibrated. NOAA does not endorse this service.",
    )
    makers = ((ecmwf, {"ifs", "aifs"}), (noaa, {"gefs", "gfs"}))
    return [credit for credit, made in makers if made & families]

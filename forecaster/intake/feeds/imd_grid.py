"""IMD Pune's 0.25 degree grid: real-time days and the yearly archive."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from forecaster.config import ImdGrid
from forecaster.errors import ForecasterError
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import FINE
from forecaster.intake.feeds.http import Downloader
from forecaster.intake.feeds.requests import FetchError, Reply, Request
from forecaster.intake.grids.imd import binary_size, read_binary, year_dates
from forecaster.rain.calendar import Dates
from forecaster.rain.readings import GridReadings, kept_readings

# The first byte alone has been seen to take 110 s.
DAY_SECONDS = 130
YEAR_SECONDS = 300
FIRST_YEAR = 1901


@dataclass(frozen=True)
class GridFeed:
    """Each method gives None for what is not published."""

    downloader: Downloader
    settings: ImdGrid
    districts: Atlas
    today: date

    def day(self, rain_date: date, *, seconds_left: float) -> GridReadings | None:
        dates = np.array([rain_date], "datetime64[D]")
        seconds = min(DAY_SECONDS, seconds_left)
        request = _request(str(self.settings.url), f"{rain_date:%d%m%Y}", dates, seconds)
        reply = self.downloader.download(request)
        named = re.search(r"_(\d\d_\d\d_\d\d)\.grd", reply.disposition)
        if reply.body and named and named[1] != f"{rain_date:%y_%m_%d}":
            raise FetchError(f"{request} sent the file of another day, {named[1]}.")
        return _read(request, reply, dates, self)

    def year(self, year: int) -> GridReadings | None:
        dates = year_dates(year)
        request = _request(str(self.settings.archive_url), str(year), dates, YEAR_SECONDS)
        grid = _read(request, self.downloader.download(request), dates, self)
        # A year appears some time in the next.
        if not grid and FIRST_YEAR <= year < self.today.year - 1:
            raise FetchError(f"{request} sent nothing for a year that is long published.")
        return grid


def _request(url: str, period: str, dates: Dates, seconds: float) -> Request:
    size = binary_size(FINE, len(dates))
    return Request(url, size, seconds, form={"rain": period}, has_exact_size=True)


def _read(request: Request, reply: Reply, dates: Dates, feed: GridFeed) -> GridReadings | None:
    if not reply.body:
        return None
    try:
        grid = kept_readings(read_binary(reply.body, dates, today=feed.today), feed.districts)
    except ForecasterError as error:
        raise FetchError(f"{request}: {error}") from None
    # A blank grid is a placeholder, and must not replace readings that we already have.
    return grid if np.isfinite(grid.field_mm).any() else None

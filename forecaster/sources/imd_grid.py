"""IMD Pune's 0.25 degree grid: real-time days and the yearly archive."""

import re
from datetime import date

import numpy as np

from forecaster.config import ImdGrid
from forecaster.domain.grids import FINE
from forecaster.domain.normals import Dates
from forecaster.domain.readings import GridReadings
from forecaster.errors import ForecasterError
from forecaster.sources.grid_files import binary_size, read_binary, year_dates
from forecaster.sources.http import Downloader, FetchError, Reply, Request

# The first byte alone has been seen to take 110 s.
DAY_SECONDS = 130
YEAR_SECONDS = 300


def fetch_day(
    downloader: Downloader, settings: ImdGrid, rain_date: date, *, today: date, seconds_left: float
) -> GridReadings | None:
    """One provisional day, or None if it is not published."""
    dates = np.array([rain_date], "datetime64[D]")
    request = _request(
        str(settings.url), f"{rain_date:%d%m%Y}", dates, min(DAY_SECONDS, seconds_left)
    )
    reply = downloader.download(request)
    named = re.search(r"_(\d\d_\d\d_\d\d)\.grd", reply.disposition)
    if reply.body and named and named[1] != f"{rain_date:%y_%m_%d}":
        raise FetchError(f"{request} sent the file of another day, {named[1]}.")
    return _read(request, reply, dates, today)


def fetch_year(
    downloader: Downloader, settings: ImdGrid, year: int, *, today: date
) -> GridReadings | None:
    """One final year, or None if it is not published."""
    request = _request(str(settings.archive_url), str(year), year_dates(year), YEAR_SECONDS)
    return _read(request, downloader.download(request), year_dates(year), today)


def _request(url: str, period: str, dates: Dates, seconds: float) -> Request:
    size = binary_size(FINE, len(dates))
    return Request(url, size, seconds, form={"rain": period}, has_exact_size=True)


def _read(request: Request, reply: Reply, dates: Dates, today: date) -> GridReadings | None:
    if not reply.body:
        return None
    try:
        grid = read_binary(reply.body, dates, today=today)
    except ForecasterError as error:
        raise FetchError(f"{request}: {error}") from None
    # A blank grid is a placeholder, and must not replace readings that we already have.
    return grid if grid.findings or np.isfinite(grid.field_mm).any() else None

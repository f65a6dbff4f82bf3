"""IMD's district table, as the National Water Data Portal serves it."""

from datetime import date

from forecaster.config import ImdDistrict
from forecaster.errors import ForecasterError
from forecaster.sources.http import FetchError, Request, open_downloader
from forecaster.sources.tables import DistrictTable, read_district_table

DEADLINE_SECONDS = 240
# The file covers all India and grows by about 45 MB a year.
MAX_BYTES = 300 * 10**6


def fetch_table(settings: ImdDistrict, *, today: date) -> DistrictTable | None:
    """The whole table, or None if it is not published."""
    request = Request(str(settings.url), MAX_BYTES, DEADLINE_SECONDS)
    with open_downloader() as downloader:
        body = downloader.download(request).body
    try:
        return read_district_table(body, today=today) if body else None
    except ForecasterError as error:
        raise FetchError(f"{request}: {error}") from None

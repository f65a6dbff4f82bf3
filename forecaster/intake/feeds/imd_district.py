"""IMD's district table, as the National Water Data Portal serves it."""

import csv
from datetime import date

from forecaster.config import ImdDistrict
from forecaster.errors import ForecasterError
from forecaster.intake.feeds.http import open_downloader
from forecaster.intake.feeds.requests import FetchError, Request
from forecaster.intake.tables import DistrictTable, read_district_table

DEADLINE_SECONDS = 240
# The file covers all India and grows by about 45 MB a year.
MAX_BYTES = 300 * 10**6


def fetch_table(settings: ImdDistrict, *, today: date) -> DistrictTable | None:
    """The whole table, or None if it is not published."""
    request = Request(str(settings.url), MAX_BYTES, DEADLINE_SECONDS)
    with open_downloader() as downloader:
        body = downloader.download(request).body
    try:
        _check_whole(body)
        return read_district_table(body, today=today) if body else None
    except ForecasterError as error:
        raise FetchError(f"{request}: {error}") from None


def _check_whole(body: bytes) -> None:
    """With no length declared, a transfer that stops within "12.5" would read as 1 mm."""
    last_rows = list(csv.reader(body[-4000:].decode(errors="replace").splitlines()[-2:]))
    if body and not body.endswith(b"\n") and len(last_rows[-1]) < len(last_rows[0]):
        raise ForecasterError("the table is cut short in its last row.")

"""IMD's district table, as the National Water Data Portal serves it. Its layout is fixed."""

import csv
import io
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pandas as pd

from forecaster.config import ImdDistrict
from forecaster.errors import ForecasterError
from forecaster.geography.atlas import Atlas
from forecaster.geography.places import DistrictFinder, is_our_state
from forecaster.intake.district_averages import on_both_maps
from forecaster.intake.feeds.http import open_downloader
from forecaster.intake.feeds.requests import FetchError, Request
from forecaster.intake.rejected_rows import describe_rejected
from forecaster.intake.tables.validate import FALSE_ZERO, IMPOSSIBLE_DAY_MM, is_false_zero
from forecaster.rain.days import last_ended_day

DEADLINE_SECONDS = 240
# The file covers all India and grows by about 45 MB a year.
MAX_BYTES = 300 * 10**6
COLUMNS = ["State", "District", "Date", "Daily Actual", "Daily Normal", "Daily Category"]
CATEGORIES = ["LE", "E", "N", "D", "LD", "NR"]
# With fewer of our districts than this, their order says nothing of where a table stopped.
MIN_DISTRICTS_TO_SHOW_CUT = 3


@dataclass(frozen=True)
class DistrictTable:
    readings: pd.DataFrame
    """Our state's area_set, district, rain_date, rain_mm (NaN for "no data") and normal_mm."""
    rejected: pd.DataFrame

    def problems(self, *, since: date = date.min) -> list[str]:
        """A line for each cause for which rows were set aside, bar those dated before `since`."""
        return describe_rejected(self.rejected[~(self.rejected["rain_date"] < pd.Timestamp(since))])


def fetch_table(settings: ImdDistrict, atlas: Atlas, *, now: datetime) -> DistrictTable | None:
    """The whole table, or None if it is not published."""
    request = Request(str(settings.url), MAX_BYTES, DEADLINE_SECONDS)
    with open_downloader() as downloader:
        body = downloader.download(request).body
    try:
        return read_district_table(body, DistrictFinder(atlas), now=now) if body else None
    except ForecasterError as error:
        raise FetchError(f"{request}: {error}") from None


def read_district_table(content: bytes, finder: DistrictFinder, *, now: datetime) -> DistrictTable:
    india = _read_rows(content)
    rows = india[india["state"].map(is_our_state).astype(bool)]
    names = {place: finder.named(place) for place in rows["place"].unique()}
    rows = rows.assign(district=rows["place"].astype(object).map(names))
    _refuse_cut(rows, is_last_state=rows.index[-1:].equals(india.index[-1:]), finder=finder)
    dates, rain_mm = rows["rain_date"], rows["rain_mm"]
    unknown = {
        place: f"unknown district {place!r}; the nearest name is {finder.nearest_name(place)}"
        for place, name in names.items()
        if not name
    }
    checks: list[tuple[pd.Series, pd.Series | str]] = [
        (rows["district"].isna(), rows["place"].astype(object).map(unknown)),
        (dates.isna(), "the date is not written as 2026-08-19 is"),
        (dates > pd.Timestamp(last_ended_day(now)), "the date is in the future, or has not ended"),
        ((rain_mm < 0) | (rain_mm >= IMPOSSIBLE_DAY_MM), "the amount cannot be a day's rain"),
        (is_false_zero(india)[rows.index], FALSE_ZERO),
        (rain_mm.groupby([rows["district"], dates]).transform("nunique") > 1, "amounts conflict"),
    ]
    detail = pd.Series("", rows.index, object)
    for fails, why in reversed(checks):
        detail = detail.mask(fails, why)
    rejected = rows.assign(sheet="", row_number=rows.index + 2, reason="", detail=detail)
    sound = rows[detail == ""].sort_values("rain_mm", key=pd.isna, kind="stable")
    sound = sound.drop_duplicates(["district", "rain_date"]).sort_index()
    return DistrictTable(on_both_maps(sound, finder), rejected[detail != ""])


def _read_rows(content: bytes) -> pd.DataFrame:
    """An amount that is no number becomes infinite, and so impossible."""
    try:
        table = pd.read_csv(
            io.BytesIO(content),
            usecols=lambda heading: heading.strip().title() in COLUMNS,
            dtype="category",
            skipinitialspace=True,
            encoding_errors="replace",
        ).rename(columns=lambda heading: heading.strip().title())
        state, place, day, actual, normal, category = (table[name] for name in COLUMNS)
    except (KeyError, ValueError):
        raise ForecasterError(
            f"expected IMD's district table, with the columns {', '.join(COLUMNS)}."
        ) from None
    # With no length declared, a transfer that stops within "12.5" would read as 1 mm.
    last_rows = list(csv.reader(content[-4000:].decode(errors="replace").splitlines()[-2:]))
    if not content.endswith(b"\n") and len(last_rows[-1]) < len(last_rows[0]):
        raise ForecasterError("the table is cut short in its last row.")
    rain_mm = pd.to_numeric(actual.astype(object), errors="coerce").fillna(np.inf)
    # IMD writes 0 beside ND, no data, so a zero counts only under a category that we know.
    is_graded = category.isin(CATEGORIES) | ((category != "ND") & (rain_mm != 0))
    is_missing = actual.isna() | ~is_graded | rain_mm.isin([-999, -99.9, -999.9])
    normal_mm = pd.to_numeric(normal.astype(object), errors="coerce")
    rows = {
        "state": state,
        "place": place,
        "rain_date": pd.to_datetime(day.astype(object), format="ISO8601", errors="coerce"),
        "value": actual.astype(object).fillna("").astype(str),
        "rain_mm": rain_mm.mask(is_missing),
        "normal_mm": normal_mm.where(normal_mm.between(0, IMPOSSIBLE_DAY_MM)),
    }
    return pd.DataFrame(rows).dropna(subset=["state", "place"])


def _refuse_cut(rows: pd.DataFrame, *, is_last_state: bool, finder: DistrictFinder) -> None:
    """The table runs by state, district and date, so a cut shows in what its end lacks."""
    if rows.empty:
        raise ForecasterError("the table has no rows of Rajasthan, so it is probably cut short.")
    last_dates = rows.groupby("district", sort=False)["rain_date"].max()
    places = rows["place"].astype(str)
    if not is_last_state or len(last_dates) < MIN_DISTRICTS_TO_SHOW_CUT:
        return
    # IMD files Sri Ganganagar under G.
    absent = set(finder.former_districts(None)) - set(last_dates.index) - {"Sri Ganganagar"}
    lacks_districts = absent and min(absent) > last_dates.index[-1]
    is_by_district = (places != places.shift()).sum() == places.nunique()
    lacks_days = is_by_district and last_dates.iloc[-1] < last_dates.iloc[:-1].min()
    if lacks_districts or lacks_days:
        raise ForecasterError(f"the table is cut short: it stops at {places.iloc[-1]}.")

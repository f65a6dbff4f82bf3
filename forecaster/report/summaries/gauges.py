"""The office's gauges in each area: the wettest, and those that have fallen silent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.geography.areas import DISTRICTS_41, Area, AreaKind
from forecaster.geography.atlas import Atlas
from forecaster.geography.land import TILES_PER_DEGREE, Land
from forecaster.quality.gauge_means import gauge_members
from forecaster.rain.classes import INTENSITIES
from forecaster.rain.gauges import Quality, Site

# A gauge is expected to report if it has sent anything in this many days.
EXPECTED_FOR_DAYS = 30
WETTEST_OF_AREA = 3
WETTEST_OF_STATE = 5
UNCONFIRMED = (Quality.UNCONFIRMED, Quality.SPIKE)
WET_MM = INTENSITIES[1].from_mm


@dataclass(frozen=True)
class GaugeReading:
    gauge: str
    district: str
    """As its file gave it."""
    rain_date: date
    rain_mm: float


@dataclass(frozen=True)
class Gauges:
    expected: int
    rain_date: date | None
    """The newest day on which any of them had a usable reading."""
    reporting: int
    wettest: tuple[tuple[str, float], ...]
    """Name and amount on that day, of gauges that had rain."""
    silent: tuple[tuple[str, date | None], ...]
    """Name and last usable reading, of gauges that are overdue; latest first."""


def gauges_by_area(rows: pd.DataFrame, atlas: Atlas, due_date: date) -> dict[Area, Gauges]:
    """From the rows of `read_gauge_days`. An area with no gauges is left out."""
    if rows.empty:
        return {}
    rows = rows.assign(usable_date=rows["rain_date"].where(rows["quality"] == "ok"))
    # One whose reading is unconfirmed is named for that, and is not also silent.
    is_doubted = rows["quality"].isin(UNCONFIRMED) & (rows["rain_date"] >= pd.Timestamp(due_date))
    rows["is_doubted"] = is_doubted.groupby([rows["district"], rows["gauge"]]).transform("any")
    # Each gauge's newest usable reading, or failing that any of its rows.
    newest = rows.sort_values("usable_date", na_position="first").drop_duplicates(
        ["district", "gauge"], keep="last"
    )
    members = zip(atlas, _members(newest, atlas).T, strict=True)
    return {area: _gauges(newest[is_in], due_date) for area, is_in in members if is_in.any()}


def wettest_gauges(rows: pd.DataFrame, due_date: date) -> tuple[GaugeReading, ...]:
    """The state's, of the readings since the day that is due; each gauge once."""
    is_news = (rows["quality"] == "ok") & (rows["rain_date"] >= pd.Timestamp(due_date))
    wet = rows[is_news & (rows["rain_mm"] >= WET_MM)]
    wet = wet.sort_values("rain_mm", ascending=False, kind="stable")
    return tuple(
        GaugeReading(
            row["gauge"],
            row["new_district"] or row["district"],
            row["rain_date"].date(),
            row["rain_mm"],
        )
        for row in wet.drop_duplicates(["district", "gauge"])[:WETTEST_OF_STATE].to_dict("records")
    )


def _members(gauges: pd.DataFrame, atlas: Atlas) -> NDArray[np.bool_]:
    """(gauges, areas): districts have the gauges of their averages, other areas those in them."""
    districts = atlas.select(area for area in atlas.distinct if area.kind == AreaKind.DISTRICT)
    in_district = gauge_members(_sites(gauges), districts)
    latitude, longitude = gauges[["latitude", "longitude"]].fillna(0).to_numpy(float).T
    row, column = ((each * TILES_PER_DEGREE).astype(np.intp) for each in (latitude, longitude))
    tiles = Land(row, column, np.zeros(len(row))).tiles
    is_new = np.array([each.area_set == DISTRICTS_41 for each in districts])
    # A gauge's district of today, if that is known, decides its division.
    deciding = in_district & (is_new == in_district[:, is_new].any(axis=1, keepdims=True))

    def members_of(area: Area) -> NDArray[np.bool_]:
        if area.kind == AreaKind.DISTRICT:
            return in_district[:, districts.positions([area.original])[0]]
        if area.kind == AreaKind.DIVISION:
            is_part = [each.division == area.name for each in districts]
            return np.asarray(deciding[:, is_part].any(axis=1))
        land = atlas.land[area]
        is_mostly_in = land.piece_km2 >= land.piece_km2.max() / 2
        return np.isin(tiles, land.tiles[is_mostly_in])

    return np.stack([members_of(area) for area in atlas], axis=1)


def _sites(gauges: pd.DataFrame) -> Sequence[Site]:
    rows = gauges.astype(object).where(gauges.notna(), None).to_dict("records")
    return [
        Site(
            row["district"],
            row["gauge"],
            code="",
            latitude=row["latitude"],
            longitude=row["longitude"],
            new_district=row["new_district"] or "",
        )
        for row in rows
    ]


def _gauges(newest: pd.DataFrame, due_date: date) -> Gauges:
    gauges = [
        (name, None if pd.isna(day) else day.date(), rain_mm)
        for name, day, rain_mm in sorted(
            zip(newest["gauge"], newest["usable_date"], newest["rain_mm"], strict=True),
            key=lambda gauge: gauge[0],
        )
    ]
    rain_date = max((day for _, day, _ in gauges if day), default=None)
    read = [(name, rain_mm) for name, day, rain_mm in gauges if day and day == rain_date]
    wet = [gauge for gauge in read if gauge[1] >= WET_MM]
    doubted = set(newest["gauge"][newest["is_doubted"]])
    overdue = [(name, day) for name, day, _ in gauges if not day or day < due_date]
    silent = [(name, day) for name, day in overdue if name not in doubted]
    return Gauges(
        len(gauges),
        rain_date,
        len(read),
        tuple(sorted(wet, key=lambda gauge: -gauge[1])[:WETTEST_OF_AREA]),
        tuple(sorted(silent, key=lambda gauge: gauge[1] or date.min, reverse=True)),
    )

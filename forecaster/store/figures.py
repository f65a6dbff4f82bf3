"""Settling each district's best figure from all that the sources have said of it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.geography.districts import district_names
from forecaster.rain.normals import Dates, daily_normals
from forecaster.rain.sources import GAUGE_SOURCES, Source
from forecaster.store.batches import newest_batch
from forecaster.store.connection import Database

NO_SOURCE = -1
# Rows of a table with district, rain_date and source, numbered for arrays of (days, districts).
NUMBERED = """
    SELECT
        (rain_date - $first_date)::INTEGER AS day, place::TINYINT AS place, rank::TINYINT AS rank,
        coalesce(rain_mm, 'NaN') AS rain_mm, coalesce(normal_mm, 'NaN') AS normal_mm, {key} AS key
    FROM {table} AS rows
    JOIN (SELECT unnest($districts) AS district, unnest(range(len($districts))) AS place)
        USING (district)
    JOIN (SELECT unnest($sources) AS source, unnest(range(len($sources))) AS rank) USING (source)
    WHERE rain_date BETWEEN $first_date AND $last_date AND {condition}
"""


@dataclass(frozen=True)
class Figures:
    """Arrays of (days, districts)."""

    rank: NDArray[np.int8]
    """The source's place in `Source`; NO_SOURCE where there is no row."""
    rain_mm: NDArray[np.float64]
    normal_mm: NDArray[np.float64]

    @staticmethod
    def none(first_date: date, last_date: date) -> "Figures":
        shape = (last_date - first_date).days + 1, len(district_names())
        return Figures(np.full(shape, NO_SOURCE, np.int8), *np.full((2, *shape), np.nan))


def newest_readings(db: Database, first_date: date, last_date: date) -> dict[Source, Figures]:
    """What each source last said of each district and day, best source first."""
    counting = "batch_id IN (SELECT batch_id FROM internal.counting_batches)"
    rows = _read(db, "internal.district_readings", "batch_id", counting, first_date, last_date)
    oldest_first = np.argsort(rows["key"], kind="stable")
    newest = {}
    for rank in np.flatnonzero(np.bincount(rows["rank"])):
        chosen = oldest_first[rows["rank"][oldest_first] == rank]
        figures = newest[list(Source)[rank]] = Figures.none(first_date, last_date)
        # Of several assignments to one element, the last stays.
        at = rows["day"][chosen], rows["place"][chosen]
        figures.rank[at], figures.rain_mm[at] = rank, rows["rain_mm"][chosen]
        chosen = chosen[~np.isnan(rows["normal_mm"][chosen])]
        figures.normal_mm[rows["day"][chosen], rows["place"][chosen]] = rows["normal_mm"][chosen]
    return newest


def settle_figures(db: Database, first_date: date, last_date: date) -> None:
    """As `revise` does, but in arrays, which is several times quicker for a century."""
    dates = np.arange(np.datetime64(first_date), np.datetime64(last_date) + 1)
    best = _best(db, first_date, last_date, dates)
    table, batch_id = "internal.district_figures", newest_batch(db)
    old = _read(db, table, "rows.rowid", "replaced_in IS NULL", first_date, last_date)
    at = old["day"], old["place"]
    is_same = (
        (best.rank[at] == old["rank"])
        & are_same(best.rain_mm[at], old["rain_mm"])
        & are_same(best.normal_mm[at], old["normal_mm"])
    )
    if not is_same.all():
        db.register("outdated", pd.DataFrame({"row_id": old["key"][~is_same]}))
        db.execute(f"UPDATE {table} SET replaced_in = ? WHERE rowid IN (FROM outdated)", [batch_id])
        db.unregister("outdated")
    is_new = best.rank != NO_SOURCE
    is_new[at] &= ~is_same
    sources = pd.Categorical.from_codes(best.rank[is_new], pd.Index(map(str, Source)))
    figures = long_form(dates, is_new, rain_mm=best.rain_mm, normal_mm=best.normal_mm)
    db.register("figures", figures.assign(source=sources))
    db.execute(f"INSERT INTO {table} BY NAME SELECT *, ? AS batch_id FROM figures", [batch_id])
    db.unregister("figures")


def long_form(dates: Dates, is_wanted: NDArray[np.bool_], **columns: NDArray[Any]) -> pd.DataFrame:
    """A row for each wanted element of arrays of (dates, districts), in date order."""
    day, place = np.nonzero(is_wanted)
    return pd.DataFrame(
        {
            "district": pd.Categorical.from_codes(place, pd.Index(district_names())),
            "rain_date": dates.astype("datetime64[s]")[day],
        }
        | {name: values[is_wanted] for name, values in columns.items()},
        copy=False,
    )


def are_same(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_]:
    """Equal, or both missing."""
    same: NDArray[np.bool_] = (one == other) | (np.isnan(one) & np.isnan(other))
    return same


def _best(db: Database, first_date: date, last_date: date, dates: Dates) -> Figures:
    """The best source that has a figure; if none has, the best that said so."""
    best = Figures.none(first_date, last_date)
    for source, said in reversed(newest_readings(db, first_date, last_date).items()):
        takes = ~np.isnan(said.rain_mm)
        # A missing average of gauges only takes back an earlier one.
        if source not in GAUGE_SOURCES:
            takes |= (said.rank != NO_SOURCE) & np.isnan(best.rain_mm)
        np.copyto(best.rank, said.rank, where=takes)
        np.copyto(best.rain_mm, said.rain_mm, where=takes)
        np.copyto(best.normal_mm, said.normal_mm, where=~np.isnan(said.normal_mm))
    curves_mm = daily_normals(dates).astype(np.float64).round(2)
    np.copyto(best.normal_mm, curves_mm, where=np.isnan(best.normal_mm))
    return best


def _read(
    db: Database, table: str, key: str, condition: str, first_date: date, last_date: date
) -> dict[str, Any]:
    return db.execute(
        NUMBERED.format(table=table, key=key, condition=condition),
        {
            "first_date": first_date,
            "last_date": last_date,
            "districts": district_names(),
            "sources": list(Source),
        },
    ).fetchnumpy()

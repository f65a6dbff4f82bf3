"""Areas' readings and settled figures, to and from labelled arrays."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.geography.areas import Area, Gazetteer
from forecaster.rain.figures import NO_SOURCE, Figures, are_same
from forecaster.rain.sources import Source
from forecaster.store.batches import LATEST, STANDING
from forecaster.store.connection import Database, insert, registered
from forecaster.store.earlier_days import NO_DAYS, WITHOUT_LATER, earlier_days

AMOUNTS = ("rain_mm", "normal_mm", "wettest_cell_mm")


def add_area_readings(db: Database, batch_id: int, source: Source, readings: pd.DataFrame) -> None:
    """Append area_set, area, rain_date, rain_mm (NaN if missing) and perhaps IMD's normal_mm."""
    rounded = readings.assign(rain_mm=readings["rain_mm"].astype(float).round(2))
    insert(db, "internal.area_readings", rounded, source=source, batch_id=batch_id)


def newest_readings(
    db: Database, areas: Gazetteer, first_date: date, last_date: date, *, as_sent: bool = True
) -> dict[Source, Figures]:
    """Each source's newest reading for each area and day, best source first.

    Without `as_sent`, a day that came again and is not believed reads as it did before.
    """
    earlier = NO_DAYS if as_sent else earlier_days(db, first_date, last_date)
    rows = _numbered(
        db,
        f"""
        SELECT *, NULL AS wettest_cell_mm, batch_id AS key FROM internal.area_readings AS readings
        SEMI JOIN internal.counting_batches USING (batch_id) {WITHOUT_LATER.format(earlier)}
        """,
        areas,
        {"first_date": first_date, "last_date": last_date},
    )
    oldest_first = np.argsort(rows["key"], kind="stable")
    newest = {}
    for rank in np.flatnonzero(np.bincount(rows["rank"])):
        chosen = oldest_first[rows["rank"][oldest_first] == rank]
        figures = newest[list(Source)[rank]] = Figures.none(areas, first_date, last_date)
        # Of several assignments to one element, the last stays.
        at = rows["day"][chosen], rows["place"][chosen]
        figures.rank[at], figures.rain_mm[at] = rank, rows["rain_mm"][chosen]
        chosen = chosen[~np.isnan(rows["normal_mm"][chosen])]
        figures.normal_mm[rows["day"][chosen], rows["place"][chosen]] = rows["normal_mm"][chosen]
    return newest


def read_figures(
    db: Database, areas: Gazetteer, first_date: date, last_date: date, *, as_of: int = LATEST
) -> Figures:
    """The settled figures, as they stood after batch `as_of`."""
    figures = Figures.none(areas, first_date, last_date)
    rows = _standing_figures(db, figures, as_of)
    at = rows["day"], rows["place"]
    figures.rank[at] = rows["rank"]
    for name, values in figures.amounts().items():
        values[at] = rows[name]
    return figures


def put_figures(db: Database, batch_id: int, figures: Figures) -> None:
    """Make these the standing figures of their areas and days.

    As `revise` does, but in arrays, which is several times quicker for a century.
    """
    old = _standing_figures(db, figures, LATEST)
    at = old["day"], old["place"]
    is_same = figures.rank[at] == old["rank"]
    for name, values in figures.amounts().items():
        is_same &= are_same(values[at], old[name])
    if not is_same.all():
        with registered(db, outdated={"row_id": old["key"][~is_same]}):
            db.execute(
                "UPDATE internal.area_figures SET replaced_in = ? WHERE rowid IN (FROM outdated)",
                [batch_id],
            )
    is_new = figures.rank != NO_SOURCE
    is_new[at] &= ~is_same
    sources = pd.Categorical.from_codes(figures.rank[is_new], pd.Index(map(str, Source)))
    rows = long_form(figures.areas.areas, figures.dates, is_new, **figures.amounts())
    insert(db, "internal.area_figures", rows.assign(source=sources), batch_id=batch_id)


def long_form(
    areas: Sequence[Area],
    dates: NDArray[np.datetime64],
    is_wanted: NDArray[np.bool_],
    **columns: NDArray[Any],
) -> pd.DataFrame:
    """A row for each wanted element of arrays of (dates, areas), in date order."""
    day, place = np.nonzero(is_wanted)
    return pd.DataFrame(
        {
            "area_set": pd.Categorical([area.area_set for area in areas])[place],
            "area": pd.Categorical([area.name for area in areas])[place],
            "rain_date": dates.astype("datetime64[s]")[day],
        }
        | {name: values[is_wanted] for name, values in columns.items()},
        copy=False,
    )


def _standing_figures(db: Database, like: Figures, as_of: int) -> dict[str, Any]:
    return _numbered(
        db,
        f"SELECT *, rowid AS key FROM internal.area_figures WHERE {STANDING}",
        like.areas,
        {"first_date": like.first_date, "last_date": like.last_date, "as_of": as_of},
    )


def _numbered(
    db: Database, rows: str, areas: Gazetteer, parameters: dict[str, object]
) -> dict[str, Any]:
    """Rows of these areas and a span of days, numbered by label for arrays of (days, areas)."""
    amounts = ", ".join(f"coalesce({name}::DOUBLE, 'NaN') AS {name}" for name in AMOUNTS)
    return db.execute(
        f"""
        SELECT
            (rain_date - $first_date)::INTEGER AS day, place::INTEGER AS place,
            rank::TINYINT AS rank, {amounts}, key
        FROM ({rows})
        JOIN (
            SELECT unnest($sets) AS area_set, unnest($names) AS area,
                unnest(range(len($names))) AS place
        ) USING (area_set, area)
        JOIN (SELECT unnest($sources) AS source, unnest(range(len($sources))) AS rank)
            USING (source)
        WHERE rain_date BETWEEN $first_date AND $last_date
        """,
        parameters
        | {
            "sets": [area.original.area_set for area in areas],
            "names": areas.names,
            "sources": list(Source),
        },
    ).fetchnumpy()

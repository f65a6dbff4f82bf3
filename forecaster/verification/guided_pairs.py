"""The pairs of guidance and readings that a warehouse holds, in the state and around it."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from forecaster.geography.areas import Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import COARSE, WINDOW, Rain, field_cells
from forecaster.geography.land import TILES_PER_DEGREE, Land, square_degree_km2
from forecaster.model.catalogue import Model
from forecaster.model.forecasting import HISTORY_DAYS, cases_of
from forecaster.model.guided_fitting import Pairs, pairs_of
from forecaster.rain.arrival import run_span
from forecaster.rain.days import DAY, LEAD_DAYS, USUAL_DELAY_DAYS
from forecaster.rain.history import History, places_of
from forecaster.store.areas import read_atlas
from forecaster.store.connection import Database
from forecaster.store.guidance import read_runs
from forecaster.store.history import read_history

SQUARES = "squares"


def read_district_history(db: Database, issue_dates: Sequence[date]) -> History:
    """All that hindcasts of these dates see, and the days that they forecast."""
    first_date, last_date = min(issue_dates), max(issue_dates) + max(LEAD_DAYS) * DAY
    return read_history(db, read_atlas(db).districts, first_date - HISTORY_DAYS * DAY, last_date)


def read_pairs(
    db: Database, rain_only: Model, history: History, stretches: Sequence[Sequence[date]]
) -> Pairs:
    """Of some stretches of consecutive issue dates, as hindcasts at the usual delay see them."""
    runs = [run for days in stretches for run in read_runs(db, *run_span(days[0], days[-1]))]
    issue_dates = [day for days in stretches for day in days]
    cases = cases_of(rain_only, history, issue_dates, delay_days=USUAL_DELAY_DAYS, runs=runs)
    return pairs_of(cases, rain_only.predict(cases))


def outside_cells(atlas: Atlas) -> list[tuple[float, float]]:
    """The centres of the 1 degree cells that lie in the window and hold none of the state."""
    cells = field_cells()[~atlas.districts.field_shares.any(axis=1)]
    west, south, east, north = WINDOW.bounds
    return [
        (latitude, longitude)
        for latitude, longitude in zip(*COARSE.centres(cells), strict=True)
        if south < latitude < north and west < longitude < east
    ]


def squares(centres: Sequence[tuple[float, float]], degrees: float) -> Atlas:
    """Made-up areas. One of 1 degree is as large as the average district."""
    tiles = round(degrees * TILES_PER_DEGREE)
    rows, columns = np.indices((tiles, tiles)).reshape(2, -1) - tiles // 2
    land = {
        Area(SQUARES, f"{degrees} {latitude} {longitude}"): Land(
            rows + round(latitude * TILES_PER_DEGREE),
            columns + round(longitude * TILES_PER_DEGREE),
            square_degree_km2(np.full(tiles**2, latitude)) / TILES_PER_DEGREE**2,
        )
        for latitude, longitude in centres
    }
    return Atlas(tuple(land), land)


def with_places(history: History, areas: Atlas, rain_mm: Rain) -> History:
    """With more places, whose (days, areas) rain comes from the grid of the day."""
    is_coarse = np.broadcast_to(history.is_coarse.any(axis=1, keepdims=True), rain_mm.shape)
    return History(
        history.atlas.with_areas(areas.land),
        (*history.places, *places_of(areas)),
        history.first_date,
        np.hstack([history.rain_mm, rain_mm]),
        np.hstack([history.is_coarse, is_coarse]),
        np.hstack([history.is_local, np.zeros(rain_mm.shape, bool)]),
        history.field_mm,
    )

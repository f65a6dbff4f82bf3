"""Daily normals, for the days on which IMD supplies none."""

import numpy as np

from forecaster.geography.areas import DISTRICTS_33, Area
from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import Rain
from forecaster.geography.tables import open_table, table_path
from forecaster.rain.calendar import CALENDAR_DAYS, Dates, calendar_day

CELL_NORMALS_FILE = "cell_normals.npz"
# A cell's curve is smooth, so it is kept only on every sixth day.
KNOT_DAYS = np.arange(0, CALENDAR_DAYS, 6)


def normal_curves(atlas: Atlas) -> Rain:
    """(calendar days, areas): IMD's own normals for its districts, and its grid's for the rest."""
    curves = _district_curves()
    others = atlas.select(area for area in atlas.distinct if area not in curves)
    if others:
        curves |= dict(zip(others, _grid_curves(others).T, strict=True))
    return np.stack([curves[area.original] for area in atlas], axis=1)


def daily_normals(atlas: Atlas, dates: Dates) -> Rain:
    """(dates, areas)."""
    return normal_curves(atlas)[calendar_day(dates)]


def gauged_shares(atlas: Atlas) -> Rain:
    """(areas,): the share of each that IMD's grid covers. It has no cells abroad or at sea."""
    return np.asarray(atlas.window_shares[np.isfinite(_cell_normals_mm()[0])].sum(axis=0))


def _cell_normals_mm() -> Rain:
    """(knot days, window cells)."""
    with np.load(table_path(CELL_NORMALS_FILE)) as arrays:
        return np.asarray(arrays["normal_mm"], np.float32)


def _district_curves() -> dict[Area, Rain]:
    with open_table("district_normals.csv") as table:
        _, _, *names = table.readline().strip().split(",")
        curves = np.loadtxt(table, delimiter=",", dtype=np.float32)[:, 2:]
    return {Area(DISTRICTS_33, name): curve for name, curve in zip(names, curves.T, strict=True)}


def _grid_curves(atlas: Atlas) -> Rain:
    knots_mm = weighted_means(_cell_normals_mm(), atlas.window_shares, min_cover=1e-6)
    days = np.arange(CALENDAR_DAYS)
    curves = [np.interp(days, KNOT_DAYS, each, period=CALENDAR_DAYS) for each in knots_mm.T]
    return np.stack(curves, axis=1).astype(np.float32)

"""What the networks see. Training, backtests and the daily run all build it here.

Inputs end on the day of a place's newest reading, and a network forecasts each of the next five
days. Delay and lead only choose among those five, so no later reading can leak in.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from forecaster.geography.grids import COARSE, Rain, field_cells
from forecaster.model.climatology import CALENDAR_DAYS, coarse_rain_mm, usual_rain, year_of
from forecaster.model.distribution import Floats
from forecaster.rain.days import LEAD_DAYS, MAX_DELAY_DAYS
from forecaster.rain.history import History
from forecaster.rain.normals import Dates, calendar_day

Index = NDArray[np.intp]
Mask = NDArray[np.bool_]
Inputs = dict[str, Floats]

WINDOW_DAYS = 210
HORIZON_DAYS = MAX_DELAY_DAYS + max(LEAD_DAYS)
# The field is shown as maps of the mean over these runs of days, newest first.
MAP_DAYS = (1, 1, 1, 3, 8)
FIELD_DAYS = sum(MAP_DAYS)
# The maps cover 16-36 N and 66-90 E: the state, and the track of depressions from the Bay.
MAP_ROWS = np.arange(10, 30)
MAP_COLUMNS = np.arange(24)
MAP_SHAPE = (len(MAP_ROWS), len(MAP_COLUMNS))
TYPICAL_RAIN_MM = 4.0
# Rain enters raised to this power, so that one cloudburst does not drown all else.
RAIN_POWER = 0.65
# A network is corrected by only the root of the coarse grid's local bias: finer readings show it
# the rest themselves, through the field.
SCALE_POWER = 0.5
SEASON_HARMONICS = 3
# The harmonics, the shift north and east, and whether there is one.
CONTEXT_SIZE = 2 * SEASON_HARMONICS + 3


@dataclass(frozen=True)
class Record:
    """A history laid out for cutting inputs from. Days index the history's own days."""

    dates: Dates
    rain_mm: Rain
    """(days, places), on the networks' scale."""
    usual_mm: Rain
    """(calendar days, places): what stands in for a missing reading."""
    position: Floats
    """(places, 2): latitude and longitude in degrees from the maps' first cell."""
    field_mm: Rain
    """(days, field cells + 1); the last cell is never observed."""
    shift: tuple[int, int] = (0, 0)
    """How many cells north and east the maps are taken from. Only training moves them."""


def record_of(history: History) -> Record:
    corner = COARSE.latitudes[MAP_ROWS[0]], COARSE.longitudes[MAP_COLUMNS[0]]
    coordinates = np.array([(place.latitude, place.longitude) for place in history.places])
    return Record(
        dates=history.dates,
        rain_mm=coarse_rain_mm(history, power=SCALE_POWER),
        usual_mm=usual_rain(history.places)[0],
        position=(coordinates - corner).astype(np.float32),
        field_mm=np.pad(history.field_mm, ((0, 0), (0, 1)), constant_values=np.nan),
    )


def place_inputs(record: Record, days: Index, places: Index, hidden: Mask | None = None) -> Inputs:
    """The 210 days up to each of `days` at (days, n) places, oldest first, and their positions.

    A reading that is missing, or on a day that (days, 210) `hidden` marks, is the usual rain.
    """
    window = days[:, None] + np.arange(1 - WINDOW_DAYS, 1)
    rain_mm = record.rain_mm[np.maximum(window, 0)[:, None], places[..., None]]
    absent = window < 0 if hidden is None else (window < 0) | hidden
    usual_windows = sliding_window_view(np.tile(record.usual_mm.T, 2), WINDOW_DAYS, axis=1)
    first_day = (calendar_day(record.dates[days]) + 1 - WINDOW_DAYS) % CALENDAR_DAYS
    usual_mm = usual_windows[places, first_day[:, None]]
    return {
        "rain_mm": np.where(np.isnan(rain_mm) | absent[:, None], usual_mm, rain_mm),
        "position": record.position[places],
    }


def regional_inputs(record: Record, days: Index, hidden: Mask | None = None) -> Inputs:
    """Maps of the fortnight up to each of `days`, each with a mask of what was seen; the date.

    `hidden` is (days, 14, rows, columns), newest day first.
    """
    window = days[:, None] - np.arange(FIELD_DAYS)
    rain_mm = rain_maps(record, np.maximum(window, 0))
    seen = np.isfinite(rain_mm) & (window >= 0)[..., None, None]
    if hidden is not None:
        seen &= ~hidden
    roots = (np.where(seen, rain_mm, 0) / TYPICAL_RAIN_MM) ** RAIN_POWER
    ends = np.cumsum(MAP_DAYS)
    runs = [slice(end - length, end) for end, length in zip(ends, MAP_DAYS, strict=True)]
    days_seen = np.stack([seen[:, run].sum(axis=1, dtype=np.float32) for run in runs], axis=-1)
    totals = np.stack([roots[:, run].sum(axis=1) for run in runs], axis=-1)
    turn = calendar_day(record.dates[days])[:, None] / CALENDAR_DAYS
    angles = 2 * np.pi * turn * np.arange(1, SEASON_HARMONICS + 1)
    shift = np.tile([*record.shift, any(record.shift)], (len(days), 1)) / 2
    return {
        "maps": totals / np.maximum(days_seen, 1),
        "masks": days_seen / np.array(MAP_DAYS, np.float32),
        "context": np.hstack([np.sin(angles), np.cos(angles), shift]).astype(np.float32),
        "year": year_of(record.dates[days, None]).astype(np.float32),
    }


def rain_maps(record: Record, days: Index) -> Rain:
    """The field on `days`, as (..., rows, columns)."""
    return record.field_mm[days].take(map_cells(record.shift), axis=-1)


def map_cells(shift: tuple[int, int] = (0, 0)) -> Index:
    """(rows, columns): the field cell at each point of a map; the spare last one off the land."""
    rows, columns = np.divmod(field_cells(), COARSE.columns)
    rows, columns = rows - MAP_ROWS[0] - shift[0], columns - MAP_COLUMNS[0] - shift[1]
    inside = (rows >= 0) & (rows < MAP_SHAPE[0]) & (columns >= 0) & (columns < MAP_SHAPE[1])
    cells = np.full(MAP_SHAPE, len(field_cells()))
    cells[rows[inside], columns[inside]] = np.flatnonzero(inside)
    return cells

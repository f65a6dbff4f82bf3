"""What the networks see. Training, backtests and the daily run all build it here.

Inputs end on the day of a place's newest reading, and a network forecasts each of the days after
it: its horizons. Delay and lead only choose among those, so no later reading can leak in.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forecaster.geography.grids import COARSE, Indices, Mask, Rain, field_cells
from forecaster.model.climatology import bias_factors, shipped_climatology
from forecaster.model.distribution import Floats
from forecaster.model.known_readings import Morning
from forecaster.rain.calendar import CALENDAR_DAYS, Dates, calendar_day, year_of
from forecaster.rain.days import LEAD_DAYS, MAX_DELAY_DAYS
from forecaster.rain.history import History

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
# Rain enters raised to this power, so that one cloudburst does not dominate the inputs.
RAIN_POWER = 0.65
# A network's rain is multiplied by only the square root of the bias correction, because a finer
# field already shows it part of the local bias.
CORRECTION_POWER = 0.5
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
    footprint: Floats
    """(places, rows, columns): the share of each place's land in each cell of the maps."""
    field_mm: Rain
    """(days, field cells + 1); the last cell is never observed."""
    morning: Morning | None = None
    """Takes the place of the last day of the inputs that `is_morning` marks."""
    shift: tuple[int, int] = (0, 0)
    """How many cells north and east the maps are taken from. Only training moves them."""


def record_of(history: History, morning: Morning | None = None) -> Record:
    corner = COARSE.latitudes[MAP_ROWS[0]], COARSE.longitudes[MAP_COLUMNS[0]]
    coordinates = np.array([(place.latitude, place.longitude) for place in history.places])
    factors = bias_factors(history, power=CORRECTION_POWER)
    if morning:
        morning = replace(morning, place_mm=morning.place_mm / factors)
    shares = np.pad(history.place_areas.field_shares.T, ((0, 0), (0, 1)))
    return Record(
        dates=history.dates,
        rain_mm=history.rain_mm / factors,
        usual_mm=shipped_climatology().mean_mm(history.place_areas),
        position=(coordinates - corner).astype(np.float32),
        footprint=(shares / shares.sum(axis=1, keepdims=True))[:, map_cells()],
        field_mm=_with_spare_cell(history.field_mm),
        morning=morning,
    )


def place_inputs(
    record: Record, days: Indices, places: Indices, is_morning: Mask, hidden: Mask | None = None
) -> Inputs:
    """The 210 days up to each of `days` at (days, n) places, oldest first, and where they lie.

    A reading that is missing, or on a day that (days, 210) `hidden` marks, is the usual rain.
    """
    window = days[:, None] + np.arange(1 - WINDOW_DAYS, 1)
    rain_mm = record.rain_mm[np.maximum(window, 0)[:, None], places[..., None]]
    if record.morning:
        rain_mm[is_morning, :, -1] = record.morning.place_mm[days[:, None], places][is_morning]
    absent = window < 0 if hidden is None else (window < 0) | hidden
    usual_windows = sliding_window_view(np.tile(record.usual_mm.T, 2), WINDOW_DAYS, axis=1)
    first_day = (calendar_day(record.dates[days]) + 1 - WINDOW_DAYS) % CALENDAR_DAYS
    usual_mm = usual_windows[places, first_day[:, None]]
    return {
        "rain_mm": np.where(np.isnan(rain_mm) | absent[:, None], usual_mm, rain_mm),
        "position": record.position[places],
        "footprint": record.footprint[places],
    }


def regional_inputs(
    record: Record, days: Indices, is_morning: Mask, hidden: Mask | None = None
) -> Inputs:
    """Maps of the fortnight up to each of `days`, each with a mask of what was seen; the date.

    `hidden` is (days, 14, rows, columns), newest day first.
    """
    window = days[:, None] - np.arange(FIELD_DAYS)
    rain_mm = rain_maps(record, np.maximum(window, 0))
    if record.morning and is_morning.any():
        morning_mm = record.morning.field_mm(days[is_morning])
        rain_mm[is_morning, 0] = _with_spare_cell(morning_mm)[:, map_cells()]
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


def rain_maps(record: Record, days: Indices) -> Rain:
    """The field on `days`, as (..., rows, columns)."""
    return record.field_mm[days].take(map_cells(record.shift), axis=-1)


def map_cells(shift: tuple[int, int] = (0, 0)) -> Indices:
    """(rows, columns): the field cell at each point of a map; the spare last one off the land."""
    rows, columns = np.divmod(field_cells(), COARSE.columns)
    rows, columns = rows - MAP_ROWS[0] - shift[0], columns - MAP_COLUMNS[0] - shift[1]
    inside = (rows >= 0) & (rows < MAP_SHAPE[0]) & (columns >= 0) & (columns < MAP_SHAPE[1])
    cells = np.full(MAP_SHAPE, len(field_cells()))
    cells[rows[inside], columns[inside]] = np.flatnonzero(inside)
    return cells


def _with_spare_cell(field_mm: Rain) -> Rain:
    return np.pad(field_mm, ((0, 0), (0, 1)), constant_values=np.nan)

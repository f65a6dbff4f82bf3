"""Endless batches of training examples, and the fixed set that training is stopped on."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import COARSE, Indices, Mask, Rain, field_cells
from forecaster.model.features import (
    FIELD_DAYS,
    HORIZON_DAYS,
    MAP_SHAPE,
    RAIN_POWER,
    WINDOW_DAYS,
    Inputs,
    Record,
    map_cells,
    place_inputs,
    rain_maps,
    record_of,
    regional_inputs,
)
from forecaster.model.known_readings import morning_of
from forecaster.model.training.random_areas import random_areas
from forecaster.rain.calendar import month_of, year_of
from forecaster.rain.history import History, field_history

Batch = tuple[Inputs, dict[str, Rain]]

# How often a day of each month is drawn. Dry months teach little, but cost as much.
MONTH_WEIGHTS = np.array([1, 1, 1, 1, 2, 6, 6, 6, 6, 2, 1, 1])
MAP_HORIZON_DAYS = 3
# Cells north and east; further east than west, where India ends.
SHIFTS = [(north, east) for north in range(-2, 3) for east in range(-1, 5)]
SHIFTS_PER_BATCH = 3
RANDOM_AREAS = 40
# The spread of the logarithm of the factor that makes an example wetter or drier.
WETNESS_SPREAD = 0.2
# The shares of examples that are made to look like each kind of imperfect feed.
MORNING_SHARE = 0.2
STATE_ONLY_SHARE = 0.12
FEW_GAUGES_SHARE = 0.05
LOST_DAYS_SHARE = 0.25
LOST_CELLS_SHARE = 0.3
SHORT_HISTORY_SHARE = 0.05
LOST_RATE = 0.15


@dataclass(frozen=True)
class Pool:
    """The days of a record that examples may end on. All their targets lie in the same years."""

    record: Record
    days: Indices
    cumulative_weight: NDArray[np.float64]

    def draw(self, count: int, random: np.random.Generator) -> Indices:
        drawn = random.random(count) * self.cumulative_weight[-1]
        return np.asarray(self.days[np.searchsorted(self.cumulative_weight, drawn)])


def pool_of(record: Record, years: Collection[int]) -> Pool:
    days = np.flatnonzero(np.isfinite(record.rain_mm[:-HORIZON_DAYS]).any(axis=1))
    in_years = np.isin(year_of(record.dates), list(years))
    days = days[in_years[days] & in_years[days + HORIZON_DAYS]]
    recency = 1 + np.linspace(0, 1, len(days)) ** 2
    return Pool(record, days, (MONTH_WEIGHTS[month_of(record.dates[days]) - 1] * recency).cumsum())


def place_batches(pool: Pool, size: int, random: np.random.Generator) -> Iterator[Batch]:
    """For the paper's networks: each example is one window at one place."""
    while True:
        days = pool.draw(size, random)
        places = _draw_places(pool.record, days, 1, random)
        yield _place_batch(pool.record, days, places, np.zeros(size, bool))


def shifted_pools(history: History, pool: Pool, random: np.random.Generator) -> list[Pool]:
    """The same days as if the state lay a few degrees away, with rain read off the field.

    Weather moves much alike there, so this multiplies the storms to learn from. It is what
    lets the network train for long without learning a century by heart. Areas of all sizes
    are forecast beside the districts, so that the network serves any.
    """
    grid_mm = np.full((len(history.field_mm), *COARSE.shape), np.nan, np.float32)
    grid_mm.reshape(len(grid_mm), -1)[:, field_cells()] = history.field_mm
    drawn = random_areas(history.atlas.districts, RANDOM_AREAS, random)
    areas = history.atlas.districts.with_areas(drawn)
    pools = []
    for north, east in SHIFTS:
        moved_mm = np.roll(grid_mm, (-north, -east), axis=(1, 2)).reshape(len(grid_mm), -1)
        moved = field_history(areas, areas, history.first_date, moved_mm[:, field_cells()])
        record = record_of(moved, morning_of(moved))
        record = replace(record, field_mm=pool.record.field_mm, shift=(north, east))
        pools.append(replace(pool, record=record))
    return pools


def regional_batches(
    pool: Pool,
    shifted: list[Pool],
    districts: Atlas,
    size: int,
    places: int,
    random: np.random.Generator,
) -> Iterator[Batch]:
    """Each example is one day's maps and some of its places, with parts hidden at random."""
    state_masks = _state_masks(districts)
    count = size // (SHIFTS_PER_BATCH + 1)
    while True:
        chosen = random.choice(len(shifted), SHIFTS_PER_BATCH, replace=False)
        parts = []
        for source in [pool, *(shifted[index] for index in chosen)]:
            days, lost_days = source.draw(count, random), _lost_days(count, random)
            drawn = _draw_places(source.record, days, places, random)
            lost_cells = _lost_cells(count, state_masks, random)
            hidden = lost_cells | lost_days[:, : -FIELD_DAYS - 1 : -1, None, None]
            is_morning = random.random(count) < MORNING_SHARE
            parts.append(_regional_batch(source.record, days, drawn, is_morning, lost_days, hidden))
        inputs, targets = zip(*parts, strict=True)
        yield _wetter_or_drier(_joined(inputs), _joined(targets), random)


def stopping_set(pool: Pool, count: int, places: int, *, regional: bool) -> Batch:
    """Examples as they are, and the same ones whatever the training's seed."""
    random = np.random.default_rng(0)
    days = pool.draw(count, random)
    drawn = _draw_places(pool.record, days, places, random)
    return (_regional_batch if regional else _place_batch)(
        pool.record, days, drawn, np.zeros(count, bool)
    )


def _place_batch(
    record: Record, days: Indices, places: Indices, is_morning: Mask, lost: Mask | None = None
) -> Batch:
    ahead = days[:, None, None] + np.arange(1, HORIZON_DAYS + 1)
    targets = {"places": record.rain_mm[ahead, places[..., None]]}
    return place_inputs(record, days, places, is_morning, lost), targets


def _regional_batch(
    record: Record,
    days: Indices,
    places: Indices,
    is_morning: Mask,
    lost: Mask | None = None,
    hidden: Mask | None = None,
) -> Batch:
    inputs, targets = _place_batch(record, days, places, is_morning, lost)
    next_maps = rain_maps(record, days[:, None] + np.arange(1, MAP_HORIZON_DAYS + 1))
    return (
        inputs | regional_inputs(record, days, is_morning, hidden),
        targets | {"next_maps": np.moveaxis(next_maps, 1, -1)},
    )


def _wetter_or_drier(inputs: Inputs, targets: Inputs, random: np.random.Generator) -> Batch:
    factor = random.lognormal(0, WETNESS_SPREAD, (len(inputs["maps"]), 1, 1)).astype(np.float32)
    inputs["rain_mm"] *= factor
    inputs["maps"] *= factor[..., None] ** RAIN_POWER
    targets["places"] *= factor
    targets["next_maps"] *= factor[..., None]
    return inputs, targets


def _draw_places(record: Record, days: Indices, count: int, random: np.random.Generator) -> Indices:
    """(days, count), taking first those that have a reading on the day."""
    rain_mm = record.rain_mm[days]
    order = np.argsort(random.random(rain_mm.shape) + np.isnan(rain_mm), axis=1)
    return order.take(np.arange(count), axis=1, mode="wrap")


def _lost_days(count: int, random: np.random.Generator) -> Mask:
    """(count, 210), oldest first. The newest day is never lost: windows end on a reading."""
    age = np.arange(WINDOW_DAYS)[::-1]
    has_gaps, is_short = random.random((2, count, 1))
    lost = (has_gaps < LOST_DAYS_SHARE) & (random.random((count, WINDOW_DAYS)) < LOST_RATE)
    lost |= (is_short < SHORT_HISTORY_SHARE) & (age >= WINDOW_DAYS ** random.random((count, 1)))
    return np.asarray(lost & (age > 0))


def _lost_cells(count: int, state_masks: Mask, random: np.random.Generator) -> Mask:
    """(count, 14, rows, columns), newest first."""
    feed, has_holes, unreported = random.random((3, count, 1, 1, 1))
    luck = random.random((count, 1, *MAP_SHAPE))
    outside = ~state_masks[random.integers(len(state_masks), size=count), None]
    is_newest = (np.arange(FIELD_DAYS) == 0)[:, None, None]
    holes = (has_holes < LOST_CELLS_SHARE) & (luck < LOST_RATE)
    state_only = (feed < STATE_ONLY_SHARE) & outside
    # The grid has not come yet, and only some of the office's gauges have.
    few_gauges = (feed > 1 - FEW_GAUGES_SHARE) & (outside | (luck < 2 * unreported - 0.8))
    return np.asarray(holes | state_only | (few_gauges & is_newest))


def _state_masks(districts: Atlas) -> Mask:
    """The cells that an office with only its own readings has: from districts, and from gauges."""
    from_districts = districts.spread_over_field(np.zeros((1, len(districts)), np.float32))[0]
    from_gauges = districts.field_shares.any(axis=1)
    return np.pad([np.isfinite(from_districts), from_gauges], ((0, 0), (0, 1)))[:, map_cells()]


def _joined(parts: tuple[Inputs, ...]) -> Inputs:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

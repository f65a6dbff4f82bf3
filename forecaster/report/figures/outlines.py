"""District outlines, traced from the tiles of the share table."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.shares import shares

OUTSIDE = -1
# A tile on the state's border is drawn if the state holds about half of its 43 km2.
MIN_TILE_KM2 = 20

Corner = tuple[int, int]
Points = NDArray[np.float64]


@dataclass(frozen=True)
class Outline:
    """In tiles, x to the east and y to the south, with x shrunk so that shapes are true."""

    rings: tuple[Points, ...]
    tiles: Points
    """Their centres."""
    label_at: Points


@cache
def outlines() -> tuple[Outline, ...]:
    """One for each district, in the order of `districts()`. Neighbours share their borders."""
    owner = _owners()
    traced = [_trace(owner == district) for district in range(owner.max() + 1)]
    neighbours: dict[Corner, set[Corner]] = defaultdict(set)
    for ring in (ring for rings in traced for ring in rings):
        for one, other in zip(ring, ring[1:] + ring[:1], strict=True):
            neighbours[one].add(other)
            neighbours[other].add(one)
    scale = np.array([math.cos(math.radians(shares().latitude.mean())), 1])
    tiles = [np.add(np.argwhere(owner == each)[:, ::-1], 0.5) for each in range(len(traced))]
    # A ring of four corners is a lone tile, which smooths away to nothing.
    return tuple(
        Outline(
            tuple(_smooth(ring, neighbours) * scale for ring in rings if len(ring) > 4),
            own * scale,
            _innermost(own) * scale,
        )
        for rings, own in zip(traced, tiles, strict=True)
    )


def _owners() -> NDArray[np.intp]:
    """(rows from the north, columns): the district with most of each tile, inside a margin."""
    pieces = shares()
    row = pieces.tile_row.max() - pieces.tile_row + 1
    column = pieces.tile_column - pieces.tile_column.min() + 1
    area_km2 = np.zeros((row.max() + 2, column.max() + 2, pieces.district.max() + 1))
    area_km2[row, column, pieces.district] = pieces.area_km2
    return np.where(area_km2.sum(axis=2) >= MIN_TILE_KM2, area_km2.argmax(axis=2), OUTSIDE)


def _trace(inside: NDArray[np.bool_]) -> list[list[Corner]]:
    """Walk clockwise along the tile edges that have the district on one side only."""
    onward: dict[Corner, list[Corner]] = defaultdict(list)
    corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
    for side, shift in enumerate([(1, 0), (0, -1), (-1, 0), (0, 1)]):
        (from_x, from_y), (to_x, to_y) = corners[side : side + 2]
        for y, x in np.argwhere(inside & ~np.roll(inside, shift, axis=(0, 1))).tolist():
            onward[x + from_x, y + from_y].append((x + to_x, y + to_y))
    rings = []
    for corner in list(onward):
        ring = []
        while onward[corner]:
            ring.append(corner)
            corner = onward[corner].pop()
        if ring:
            rings.append(ring)
    return rings


def _smooth(ring: list[Corner], neighbours: dict[Corner, set[Corner]]) -> Points:
    """Round off the tiles' steps and drop every other corner, leaving junctions where they are."""
    points = np.array(ring, np.float64)
    is_junction = np.array([len(neighbours[corner]) > 2 for corner in ring])
    is_kept = is_junction | (points.sum(axis=1) % 2 == 0)
    for _ in range(2):
        blurred = (np.roll(points, 1, axis=0) + 2 * points + np.roll(points, -1, axis=0)) / 4
        points = np.where(is_junction[:, None], points, blurred)
    kept: Points = points[is_kept]
    return kept


def _innermost(tiles: Points) -> Points:
    """Where a label fits best; the centre of a curved district can lie outside it."""
    across, down = (each[:, None] - each for each in tiles.T.astype(np.float32))
    closeness = np.exp(-(across**2 / 2 + down**2) / (len(tiles) / 12)).sum(axis=1)
    best: Points = tiles[closeness.argmax()]
    return best

"""Areas' outlines, traced from the tiles of their land."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import Area
from forecaster.geography.atlas import Atlas
from forecaster.geography.land import joined

# A tile on an outer border is drawn if the areas hold about half of its 43 km2.
MIN_TILE_KM2 = 20
# Shapes are true at the latitude of the middle of the state.
SCALE = np.array([math.cos(math.radians(26.5)), 1])
# A label's place is sought among no more tiles than this.
MAX_SAMPLED_TILES = 250
# A label keeps this far from an area that is drawn over its own.
COVER_TILES = 2.5

Corner = tuple[int, int]
Points = NDArray[np.float64]


@dataclass(frozen=True)
class Outline:
    """In tiles, x to the east and y to the south, with x shrunk so that shapes are true."""

    rings: tuple[Points, ...]
    tiles: Points
    """The centres of some of them, the innermost first: where a label fits best."""

    def beside(self, other: "Outline") -> "Outline":
        """Without the places for a label that the other would cover."""
        low, high = other.tiles.min(axis=0) - COVER_TILES, other.tiles.max(axis=0) + COVER_TILES
        is_covered = ((low < self.tiles) & (self.tiles < high)).all(axis=1)
        distances = np.abs(self.tiles[is_covered, None] - other.tiles).max(axis=2)
        is_covered[is_covered] = distances.min(axis=1) < COVER_TILES
        return Outline(self.rings, self.tiles[~is_covered])


def outlines_of(atlas: Atlas) -> dict[Area, Outline]:
    """Of areas that do not overlap. Neighbours share their borders."""
    owned = dict(zip(atlas, _owned_tiles(atlas), strict=True))
    traced = {area: _trace(tiles) for area, tiles in owned.items()}
    neighbours: dict[Corner, set[Corner]] = defaultdict(set)
    for ring in (ring for rings in traced.values() for ring in rings):
        for one, other in zip(ring, ring[1:] + ring[:1], strict=True):
            neighbours[one].add(other)
            neighbours[other].add(one)
    outlines = {}
    for area, rings in traced.items():
        # A ring of four corners is a lone tile, which would smooth away to nothing.
        smooth = [_smooth(ring, neighbours) for ring in rings if len(ring) > 4]
        outlines[area] = Outline(
            tuple(ring * SCALE for ring in smooth or map(np.array, rings)),
            _innermost_first(np.array(sorted(owned[area])) + 0.5) * SCALE,
        )
    return outlines


def outline_of(atlas: Atlas, area: Area) -> Outline:
    return outlines_of(atlas.select([area]))[area]


def _owned_tiles(atlas: Atlas) -> list[set[Corner]]:
    """Each tile goes to the area with most of it, and the smallest area still gets one."""
    lands = [atlas.land[area] for area in atlas]
    whole = joined(lands)
    largest_km2 = np.zeros(len(whole.piece_km2))
    owner = np.zeros(len(whole.piece_km2), np.intp)
    tiles = [np.searchsorted(whole.tiles, land.tiles) for land in lands]
    for position, (land, at) in enumerate(zip(lands, tiles, strict=True)):
        owner[at[land.piece_km2 > largest_km2[at]]] = position
        largest_km2[at] = np.maximum(largest_km2[at], land.piece_km2)
    corners = np.stack([whole.tile_column, -1 - whole.tile_row], axis=1)
    owned = []
    for position, (land, at) in enumerate(zip(lands, tiles, strict=True)):
        drawn = at[(owner[at] == position) & (whole.piece_km2[at] >= MIN_TILE_KM2)]
        drawn = drawn if drawn.size else at[[land.piece_km2.argmax()]]
        owned.append({(x, y) for x, y in corners[drawn].tolist()})
    return owned


def _trace(tiles: set[Corner]) -> list[list[Corner]]:
    """Walk clockwise along the tile edges that have the area on one side only."""
    onward: dict[Corner, list[Corner]] = defaultdict(list)
    for x, y in sorted(tiles):
        corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)]
        for side, beyond in enumerate([(x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)]):
            if beyond not in tiles:
                onward[corners[side]].append(corners[side + 1])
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


def _innermost_first(tiles: Points) -> Points:
    """The centre of a curved area can lie outside it, so go by how closely its land surrounds."""
    sample = tiles[:: math.ceil(len(tiles) / MAX_SAMPLED_TILES)]
    across, down = (each[:, None] - each for each in sample.T.astype(np.float32))
    closeness = np.exp(-(across**2 / 2 + down**2) / (len(tiles) / 12)).sum(axis=1)
    return sample[np.argsort(-closeness, kind="stable")]

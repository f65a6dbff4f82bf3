"""From a model's own grid of latitudes and longitudes to the window's cells."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.grids import (
    WINDOW,
    Degrees,
    Indices,
    Rain,
    mean_where_covered,
    overlap_shares,
)

MIN_CELL_COVER = 0.5


@dataclass(frozen=True)
class Regridder:
    """Each of a model's values is taken as its box's mean, and boxes are weighted by overlap.

    That conserves the rain, whether the model's grid is finer than the window's or coarser.
    """

    rows: Indices
    columns: Indices
    """The model's rows and columns that touch the window."""
    by_row: Rain
    by_column: Rain
    """(the window's, those of the model): the share of each of ours that each of theirs covers."""

    @classmethod
    def from_axes(cls, latitudes: Degrees, longitudes: Degrees) -> Self:
        if min(len(latitudes), len(longitudes)) < 2:
            raise ForecasterError("it holds a point or a line. Give a grid that covers the state.")
        by_row = _overlap(WINDOW.latitudes, latitudes)
        by_column = _overlap(WINDOW.longitudes, longitudes % 360)
        rows, columns = (np.flatnonzero(each.any(axis=0)) for each in (by_row, by_column))
        if not (rows.size and columns.size):
            raise ForecasterError("its grid lies outside 21-32 N, 68-80 E. Cut it to cover those.")
        return cls(rows, columns, by_row[:, rows], by_column[:, columns])

    def window_mm(self, touching_mm: Rain) -> Rain:
        """(..., window cells) from (..., `rows`, `columns`)."""
        is_given = np.isfinite(touching_mm)
        cover = self.by_row @ is_given.astype(np.float32) @ self.by_column.T
        total = self.by_row @ np.where(is_given, touching_mm, np.float32(0)) @ self.by_column.T
        means = mean_where_covered(total, cover, min_cover=MIN_CELL_COVER)
        return means.reshape(*touching_mm.shape[:-2], -1)


def _overlap(ours: Degrees, theirs: Degrees) -> Rain:
    their_width = float(np.median(np.abs(np.diff(theirs))))
    return overlap_shares(ours, WINDOW.step_degrees, theirs, their_width)

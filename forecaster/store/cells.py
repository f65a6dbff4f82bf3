"""Grid cells, packed into one row a day: the regional field, and the window around the state."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.grids import WINDOW, Rain, field_cells
from forecaster.rain.calendar import Dates
from forecaster.rain.sources import Source
from forecaster.store.connection import Database, insert
from forecaster.store.earlier_days import NO_DAYS, WITHOUT_LATER, earlier_days

PACKED = np.dtype("<i2")
STEPS_PER_MM = 10
MISSING = -1


@dataclass(frozen=True)
class CellDays:
    """One source's newest cells for some days."""

    days: NDArray[np.intp]
    """Counted from the first date that was asked for."""
    rain_mm: Rain
    """(those days, cells)."""
    is_withheld: NDArray[np.bool_]
    """(those days, cells): missing because the cell is not believed."""

    def spread(self, span: tuple[date, date]) -> Rain:
        """(every day of the span that was asked for, cells)."""
        shape = (span[1] - span[0]).days + 1, self.rain_mm.shape[1]
        rain_mm = np.full(shape, np.nan, np.float32)
        rain_mm[self.days] = self.rain_mm
        return rain_mm


@dataclass(frozen=True)
class CellTable:
    layer: str
    cells: int

    @property
    def name(self) -> str:
        return f"internal.{self.layer}_readings"

    def add(self, db: Database, batch_id: int, source: Source, dates: Dates, rain_mm: Rain) -> None:
        """Append (dates, cells). Each day replaces the whole of that source's earlier day."""
        days = {"rain_date": dates.astype("datetime64[s]"), "cells": pack(rain_mm)}
        insert(db, self.name, days, source=source, batch_id=batch_id)

    def read(
        self, db: Database, first_date: date, last_date: date, *, as_sent: bool = False
    ) -> dict[Source, CellDays]:
        """The cells that are believed, or with `as_sent` the newest that came."""
        earlier = NO_DAYS if as_sent else earlier_days(db, first_date, last_date)
        rows = db.execute(
            f"""
            SELECT source, list(day), list(cells)
            FROM (
                SELECT source, rain_date - $1 AS day, arg_max(cells, batch_id) AS cells
                FROM {self.name} AS readings SEMI JOIN internal.counting_batches USING (batch_id)
                {WITHOUT_LATER.format(earlier)}
                WHERE rain_date BETWEEN $1 AND $2
                GROUP BY ALL
            )
            GROUP BY source
            """,
            [first_date, last_date],
        ).fetchall()
        held = {}
        for source, days, cells in rows:
            rain_mm = unpack(cells)
            is_withheld = np.zeros(rain_mm.shape, bool)
            if not as_sent:
                is_withheld = self._withheld(db, source, earlier, first_date, last_date)[days]
                rain_mm[is_withheld] = np.nan
            held[Source(source)] = CellDays(np.array(days), rain_mm, is_withheld)
        return held

    def _withheld(
        self, db: Database, source: str, earlier: str, first_date: date, last_date: date
    ) -> NDArray[np.bool_]:
        """(every day of the span, cells)."""
        rows = db.execute(
            f"""
            SELECT rain_date - $1 AS day, unnest(cells) AS cell
            FROM internal.withheld_cells ANTI JOIN {earlier} USING (source, rain_date)
            WHERE rain_date BETWEEN $1 AND $2 AND source = $3 AND layer = $4 AND replaced_in IS NULL
            """,
            [first_date, last_date, source, self.layer],
        ).fetchnumpy()
        is_withheld = np.zeros(((last_date - first_date).days + 1, self.cells), bool)
        is_withheld[rows["day"], rows["cell"]] = True
        return is_withheld

    def read_best(
        self, db: Database, first_date: date, last_date: date, sources: Sequence[Source]
    ) -> Rain:
        """(days, cells), each cell from the first of these sources that observed it."""
        best_mm = np.full(((last_date - first_date).days + 1, self.cells), np.nan, np.float32)
        held = self.read(db, first_date, last_date)
        for cells in (held[source] for source in reversed(sources) if source in held):
            best_mm[cells.days] = np.where(
                np.isnan(cells.rain_mm), best_mm[cells.days], cells.rain_mm
            )
        return best_mm


def field_table() -> CellTable:
    return CellTable("field", len(field_cells()))


def window_table() -> CellTable:
    return CellTable("window", WINDOW.rows * WINDOW.columns)


def pack(rain_mm: Rain) -> list[bytes]:
    """A blob for each row of (rows, cells)."""
    packed = np.nan_to_num(np.rint(rain_mm * STEPS_PER_MM), nan=MISSING).astype(PACKED)
    return [row.tobytes() for row in packed]


def unpack(blobs: Sequence[bytes]) -> Rain:
    packed = np.frombuffer(b"".join(blobs), PACKED).reshape(len(blobs), -1)
    return np.where(packed == MISSING, np.float32(np.nan), packed / np.float32(STEPS_PER_MM))

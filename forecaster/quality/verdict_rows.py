"""The doubts about readings, as the rows that the warehouse keeps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.geography.areas import DISTRICTS_41
from forecaster.quality.evidence import Evidence
from forecaster.quality.points import PointKind
from forecaster.quality.source_readings import Layer, SourceReadings
from forecaster.quality.year_faults import YearFault
from forecaster.rain.days import DAY
from forecaster.rain.verdicts import Extent, Rule

# Day, district, gauge, amount and cause.
_Doubted = tuple[int, str | None, int | None, float, int]

VERDICT_COLUMNS = (
    *("rain_date", "source", "district", "gauge_id", "rain_mm"),
    *("verdict", "rule", "extent", "why"),
)


def verdict_rows(evidence: Evidence, days: slice, faults: Sequence[YearFault]) -> pd.DataFrame:
    """One for each gauge or district that is not believed on these days."""
    rows = []
    for readings in evidence.cross_check.sources:
        words = [tuple(map(str, astuple(doubt))) for doubt in readings.doubts]
        for day, district, gauge_id, rain_mm, cause in _doubted(evidence, readings, days):
            rain_date = evidence.first_date + day * DAY
            rows.append(
                (rain_date, str(readings.source), district, gauge_id, rain_mm, *words[cause])
            )
    for fault in faults:
        # Falsely dry cells leave every district its figure, so they get one remark for the year.
        new_year = date(fault.year, 1, 1)
        if fault.cells and days.start <= (new_year - evidence.first_date).days < days.stop:
            remark = map(str, astuple(fault.doubt))
            rows.append((new_year, str(fault.source), None, None, None, *remark))
    return pd.DataFrame(rows, columns=VERDICT_COLUMNS).astype({"gauge_id": "Int32"})


def cell_rows(sources: Sequence[SourceReadings], days: slice) -> pd.DataFrame:
    """rain_date, source, layer and cell of each cell that is withheld on these days."""
    frames = []
    for readings in sources:
        for layer in readings.cell_layers:
            day, cell = np.nonzero(layer.cause[days] >= 0)
            dates = readings.dates[days].astype("datetime64[s]")[day]
            labels = {"source": str(readings.source), "layer": str(layer.points.kind)}
            frames.append(pd.DataFrame({"rain_date": dates, "cell": cell, **labels}))
    empty = pd.DataFrame(columns=["rain_date", "cell", "source", "layer"])
    return pd.concat(frames) if frames else empty


def _doubted(evidence: Evidence, readings: SourceReadings, days: slice) -> Iterator[_Doubted]:
    atlas = readings.region.atlas
    if evidence.gauges and readings is evidence.gauges.readings:
        gauges = {
            at: (site.district, site.gauge_id) for at, site in enumerate(evidence.gauges.sites)
        }
        yield from _doubted_places(readings.layers[PointKind.GAUGES], gauges, days)
        return
    districts = dict(enumerate((name, None) for name in atlas.districts.names))
    yield from _doubted_places(readings.layers[PointKind.DISTRICTS], districts, days)
    if PointKind.NEW_MAP in readings.layers:
        # A district that kept its name shares the verdict of its namesake among the 33.
        names = enumerate(atlas.of_set(DISTRICTS_41).names)
        new = {at: (name, None) for at, name in names if name not in atlas.districts.names}
        yield from _doubted_places(readings.layers[PointKind.NEW_MAP], new, days)
    yield from _doubted_outside(readings, days)


def _doubted_places(
    layer: Layer, places: Mapping[int, tuple[str, int | None]], days: slice
) -> Iterator[_Doubted]:
    for own_day, point in np.argwhere(layer.cause[days] >= 0).tolist():
        if point in places:
            day, (district, gauge_id) = days.start + own_day, places[point]
            yield day, district, gauge_id, float(layer.sent_mm[day, point]), layer.cause[day, point]


def _doubted_outside(readings: SourceReadings, days: slice) -> Iterator[_Doubted]:
    """The wettest cell of each doubt that no district's row shows."""
    shown = set(np.unique(readings.layers[PointKind.DISTRICTS].cause).tolist())
    shown |= {at for at, doubt in enumerate(readings.doubts) if doubt.rule == Rule.DRY_CELLS}
    for cells in readings.cell_layers:
        for day, cause in _causes(cells.cause, days, without=shown):
            wettest = np.where(cells.cause[day] == cause, cells.sent_mm[day], -1).argmax()
            is_whole_day = readings.doubts[cause].extent in (Extent.DAY, Extent.YEAR)
            shown.add(cause)
            if is_whole_day or not cells.points.invalidates[wettest].any():
                yield day, None, None, float(cells.sent_mm[day, wettest]), cause


def _causes(cause: NDArray[np.int32], days: slice, *, without: set[int]) -> list[list[int]]:
    """Each distinct day and cause."""
    day, cell = np.nonzero(cause[days] >= 0)
    pairs = np.column_stack([day + days.start, cause[days][day, cell]])
    return list(np.unique(pairs[~np.isin(pairs[:, 1], list(without))], axis=0).tolist())

"""Each area's figure, from the best source that covers it.

Sources give amounts for districts or for cells. Any other area is worked out from those, so one
that is added later gets its past without another import.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import DISTRICTS_33, AreaKind
from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import Indices, Rain
from forecaster.rain.figures import NO_SOURCE, Figures
from forecaster.rain.normals import daily_normals
from forecaster.rain.sources import GAUGE_SOURCES, GRID_SOURCES, GRIDLESS_SOURCES, Source
from forecaster.store.cells import CellDays

# Districts' figures stand for another area only if they cover this much of it.
MIN_DISTRICT_COVER = 0.8


def best_figures(
    like: Figures,
    atlas: Atlas,
    readings: Mapping[Source, Figures],
    fields: Mapping[Source, CellDays],
    windows: Mapping[Source, CellDays],
    withheld: Mapping[Source, tuple[Indices, Indices]],
) -> Figures:
    """For the days of `like` and the atlas's areas, from each source's newest readings.

    `withheld` gives the days and areas of the district averages that are not believed.
    """
    by_source = dict(readings)
    for source in set(GRID_SOURCES) & set(fields):
        figures = by_source.setdefault(source, _blank(like))
        _add_cell_means(figures, source, atlas, fields[source], windows.get(source))
    for source in set(withheld) & set(by_source):
        by_source[source].rain_mm[withheld[source]] = np.nan
        by_source[source].wettest_cell_mm[withheld[source]] = np.nan
    if gridless := set(GRIDLESS_SOURCES) & set(by_source):
        shares = atlas.shares_in(atlas.districts)
        districts = atlas.positions(atlas.districts)
        is_division = np.array([area.kind == AreaKind.DIVISION for area in atlas])
        # A division is made of whole districts, so a source of their figures covers it too.
        for source in gridless:
            _add_estimates(
                by_source[source],
                source,
                by_source[source].rain_mm[:, districts],
                shares * is_division,
            )
        best = _ranked(like, by_source)
        district_mm = np.where(best.is_from(*gridless), best.rain_mm, np.nan)[:, districts]
        estimates = by_source[Source.DISTRICT_FIGURES] = _blank(like)
        _add_estimates(estimates, Source.DISTRICT_FIGURES, district_mm, shares * _is_derived(atlas))
        estimates.rain_mm[_is_gauged_only_elsewhere(best, atlas)] = np.nan
        if Source.FEW_GAUGES in by_source:
            # A parent's gauges may all stand elsewhere, so an area's own gauge is preferred.
            is_gauged = best.is_from(*GAUGE_SOURCES)[:, districts] @ (shares > 0)
            has_own = is_gauged & by_source[Source.FEW_GAUGES].is_from(Source.FEW_GAUGES)
            estimates.rain_mm[has_own] = np.nan
    best = _ranked(like, by_source)
    curves_mm = daily_normals(atlas, best.dates).astype(np.float64).round(2)
    np.copyto(best.normal_mm, curves_mm, where=np.isnan(best.normal_mm))
    return best


def _add_cell_means(
    figures: Figures, source: Source, atlas: Atlas, field: CellDays, window: CellDays | None
) -> None:
    """From the cells as they came where those were kept, and else from the 1 degree field."""
    is_derived = _is_derived(atlas)
    stored_mm = figures.rain_mm.copy()
    figures.rank[np.ix_(field.days, is_derived)] = source.rank
    for cells, shares in ((field, atlas.field_shares), (window, atlas.window_shares)):
        if cells:
            # A district's stored mean is of every cell, believed or not.
            is_due = np.tile(is_derived, (len(cells.days), 1))
            cut = np.flatnonzero(cells.is_withheld.any(axis=1))
            is_due[cut] |= cells.is_withheld[cut].astype(np.float32) @ shares > 0
            means_mm = _rounded(weighted_means(cells.rain_mm, shares))
            figures.rain_mm[cells.days] = np.where(is_due, means_mm, stored_mm[cells.days])
    if window:
        figures.wettest_cell_mm[window.days] = _rounded(atlas.wettest_cells(window.rain_mm))


def _add_estimates(
    figures: Figures, source: Source, district_mm: NDArray[np.float64], shares: Rain
) -> None:
    mean_mm = weighted_means(district_mm.astype(np.float32), shares, min_cover=MIN_DISTRICT_COVER)
    is_covered = np.isfinite(mean_mm)
    figures.rank[is_covered] = source.rank
    figures.rain_mm[is_covered] = _rounded(mean_mm[is_covered])


def _is_gauged_only_elsewhere(best: Figures, atlas: Atlas) -> NDArray[np.bool_]:
    """(days, areas): the parts of a split district whose gauges are known to stand in one part.

    If Balotra's gauges give the old Barmer its figure, that says nothing of the new Barmer.
    """
    is_part = np.array([np.isin(atlas.districts.names, area.former_districts) for area in atlas])
    is_gauged = best.is_from(*GAUGE_SOURCES) & np.isfinite(best.rain_mm)
    is_placed = is_gauged[:, atlas.positions(atlas.districts)] & (is_gauged @ is_part)
    return np.asarray(is_placed @ is_part.T)


def _ranked(like: Figures, by_source: Mapping[Source, Figures]) -> Figures:
    """The best source that has a figure; if none has, the best that reported it missing."""
    best = _blank(like)
    for source in sorted(by_source, key=lambda source: -source.rank):
        figures = by_source[source]
        takes = ~np.isnan(figures.rain_mm)
        # A missing average of gauges only cancels an earlier one, and names no source.
        if source not in GAUGE_SOURCES:
            takes |= (figures.rank != NO_SOURCE) & np.isnan(best.rain_mm)
        np.copyto(best.rank, figures.rank, where=takes)
        np.copyto(best.rain_mm, figures.rain_mm, where=takes)
        for ours, theirs in (
            (best.normal_mm, figures.normal_mm),
            (best.wettest_cell_mm, figures.wettest_cell_mm),
        ):
            np.copyto(ours, theirs, where=~np.isnan(theirs))
    return best


def _is_derived(atlas: Atlas) -> NDArray[np.bool_]:
    """The 33 districts' means are stored with each grid; the other areas' are not."""
    return np.array([area.area_set != DISTRICTS_33 for area in atlas])


def _blank(like: Figures) -> Figures:
    return Figures.none(like.areas, like.first_date, like.last_date)


def _rounded(rain_mm: Rain) -> NDArray[np.float64]:
    return rain_mm.astype(np.float64).round(2)

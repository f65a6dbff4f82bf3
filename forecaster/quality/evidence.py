"""Reading from the warehouse all that a span of days is judged on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np

from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41, AreaKind
from forecaster.geography.grids import Rain
from forecaster.quality.cross_check import CrossCheck
from forecaster.quality.gauge_settling import GaugeDays, read_gauges
from forecaster.quality.points import PointKind, Region
from forecaster.quality.rulings import apply_rulings
from forecaster.quality.source_readings import Layer, SourceReadings
from forecaster.quality.year_faults import YearFault, find_year_faults
from forecaster.rain.calendar import dates_between
from forecaster.rain.figures import Figures
from forecaster.rain.gauges import KnownSite
from forecaster.rain.sources import GAUGE_SOURCES, GRID_SOURCES, Source
from forecaster.store.cells import field_table, window_table
from forecaster.store.connection import Database
from forecaster.store.figures import newest_readings
from forecaster.store.verdicts import standing_rulings, wettest_guidance

YEARS_AT_A_TIME = 12


@dataclass(frozen=True)
class Evidence:
    first_date: date
    cross_check: CrossCheck
    gauges: GaugeDays | None

    def days_of(self, span: tuple[date, date]) -> slice:
        return slice((span[0] - self.first_date).days, (span[1] - self.first_date).days + 1)


def read_evidence(
    db: Database, region: Region, sites: Sequence[KnownSite], first_date: date, last_date: date
) -> Evidence:
    """Every source's readings as they were sent, with the operator's rulings applied."""
    span, districts = (first_date, last_date), region.atlas.districts
    dates, cells = dates_between(*span), _read_cells(db, *span)
    sources = []
    both_maps = region.atlas.select(
        area for area in region.atlas.distinct if area.kind == AreaKind.DISTRICT
    )
    for source, figures in newest_readings(db, both_maps, *span).items():
        if source not in GAUGE_SOURCES:
            layers = _district_layers(figures, region)
            for kind, rain_mm in cells.get(source, {}).items():
                layers[kind] = Layer(region.cells(kind), rain_mm)
            sources.append(SourceReadings(source, dates, region, layers))
    rulings = standing_rulings(db, *span)
    for readings in sources:
        apply_rulings(readings, rulings)
    gauges = read_gauges(db, region, sites, rulings, *span) if sites else None
    if gauges:
        sources.insert(0, gauges.readings)
    guidance = partial(wettest_guidance, db, districts, *span)
    return Evidence(first_date, CrossCheck(region, sources, guidance), gauges)


def read_year_faults(
    db: Database, region: Region, first_year: int, last_year: int
) -> list[YearFault]:
    faults: list[YearFault] = []
    for year in range(first_year, last_year + 1, YEARS_AT_A_TIME):
        span = date(year, 1, 1), date(min(year + YEARS_AT_A_TIME - 1, last_year), 12, 31)
        for source, layers in _read_cells(db, *span).items():
            faults += find_year_faults(source, dates_between(*span), layers, region)
    return faults


def _district_layers(figures: Figures, region: Region) -> dict[PointKind, Layer]:
    def amounts(area_set: str) -> Rain:
        areas = (area.original for area in region.atlas.of_set(area_set))
        return figures.rain_mm[:, figures.areas.positions(areas)].astype(np.float32)

    layers = {PointKind.DISTRICTS: Layer(region.districts, amounts(DISTRICTS_33))}
    is_redrawn = [area.area_set == DISTRICTS_41 for area in figures.areas]
    if np.isfinite(figures.rain_mm[:, is_redrawn]).any():
        layers[PointKind.NEW_MAP] = Layer(region.new_map, amounts(DISTRICTS_41))
    return layers


def _read_cells(
    db: Database, first_date: date, last_date: date
) -> dict[Source, dict[PointKind, Rain]]:
    cells: dict[Source, dict[PointKind, Rain]] = {}
    for kind, table in ((PointKind.FIELD, field_table()), (PointKind.WINDOW, window_table())):
        for source, held in table.read(db, first_date, last_date, as_sent=True).items():
            if source in GRID_SOURCES:
                cells.setdefault(source, {})[kind] = held.spread((first_date, last_date))
    return cells

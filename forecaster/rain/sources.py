"""Where a reading can come from."""

from enum import StrEnum


class Source(StrEnum):
    """Best first: a district's figure comes from the first of these that has one."""

    GAUGES = "gauges"
    DISTRICT_TABLE = "imd_district"
    FINAL_GRID = "imd_grid_final"
    PROVISIONAL_GRID = "imd_grid_provisional"
    # Nobody vouches for how an office's district averages were made, so the fine grids lead.
    OFFICE_TABLE = "office_district"
    COARSE_GRID = "imd_grid_1deg"
    FEW_GAUGES = "gauges_few"
    SIMULATED = "simulated"


GAUGE_SOURCES = (Source.GAUGES, Source.FEW_GAUGES)
GRIDLESS_SOURCES = (*GAUGE_SOURCES, Source.DISTRICT_TABLE, Source.OFFICE_TABLE)
SOURCE_NAMES = {
    Source.GAUGES: "the office’s gauges",
    Source.DISTRICT_TABLE: "IMD’s district table",
    Source.FINAL_GRID: "IMD’s final 0.25° grid",
    Source.PROVISIONAL_GRID: "IMD’s provisional 0.25° grid",
    Source.OFFICE_TABLE: "the office’s district table",
    Source.FEW_GAUGES: "too few gauges",
    Source.COARSE_GRID: "IMD’s 1° grid",
    Source.SIMULATED: "the simulator",
}

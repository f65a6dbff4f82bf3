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

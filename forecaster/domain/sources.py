"""Where a reading can come from."""

from enum import StrEnum


class Source(StrEnum):
    """Best first: a district's figure comes from the first of these that has one."""

    GAUGES = "gauges"
    DISTRICT_TABLE = "imd_district"
    FINAL_GRID = "imd_grid_final"
    PROVISIONAL_GRID = "imd_grid_provisional"
    COARSE_GRID = "imd_grid_1deg"
    SIMULATED = "simulated"

"""Where a reading can come from."""

from enum import StrEnum


class Source(StrEnum):
    """Best first: an area's figure comes from the first of these that has one."""

    GAUGES = "gauges"
    DISTRICT_TABLE = "imd_district"
    FINAL_GRID = "imd_grid_final"
    PROVISIONAL_GRID = "imd_grid_provisional"
    # How an office made its district averages is unknown, so the fine grids rank above them.
    OFFICE_TABLE = "office_district"
    # For an area that cuts across districts, on days when only they were read.
    DISTRICT_FIGURES = "district_figures"
    COARSE_GRID = "imd_grid_1deg"
    FEW_GAUGES = "gauges_few"
    SIMULATED = "simulated"

    @property
    def rank(self) -> int:
        return list(Source).index(self)


GAUGE_SOURCES = (Source.GAUGES, Source.FEW_GAUGES)
GRIDLESS_SOURCES = (*GAUGE_SOURCES, Source.DISTRICT_TABLE, Source.OFFICE_TABLE)
OFFICE_SOURCES = (*GAUGE_SOURCES, Source.OFFICE_TABLE)
GRID_SOURCES = (Source.FINAL_GRID, Source.PROVISIONAL_GRID, Source.COARSE_GRID, Source.SIMULATED)
# Best first. A grid averages a whole cell and a few gauges do not, so here gauges come last.
FIELD_SOURCES = (*GRID_SOURCES, Source.GAUGES)
# What must be said beside a figure that is not a measured average of its own area.
CAVEATS = {
    Source.FEW_GAUGES: "too few gauges for a true average",
    Source.DISTRICT_FIGURES: "estimated from district averages",
}
SOURCE_NAMES = {
    Source.GAUGES: "the office’s gauges",
    Source.DISTRICT_TABLE: "IMD’s district table",
    Source.FINAL_GRID: "IMD’s final 0.25° grid",
    Source.PROVISIONAL_GRID: "IMD’s provisional 0.25° grid",
    Source.OFFICE_TABLE: "the office’s district table",
    Source.DISTRICT_FIGURES: "the figures of the districts that it lies in",
    Source.FEW_GAUGES: "too few gauges",
    Source.COARSE_GRID: "IMD’s 1° grid",
    Source.SIMULATED: "the simulator",
}

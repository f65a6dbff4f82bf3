"""The credits for readings and boundaries. Those for guidance are in rain/guidance.py."""

from collections.abc import Iterable

from forecaster.geography.areas import DISTRICTS_33, Area, AreaKind

IMD = (
    "Grids, district tables and normals are the India Meteorological Department’s (IMD); "
    "this report is not."
)
OPENSTREETMAP = "Boundaries: © OpenStreetMap contributors, ODbL (openstreetmap.org/copyright)."


def boundary_credit(areas: Iterable[Area]) -> str:
    """Empty unless one of these has a boundary that came from OpenStreetMap."""
    shipped = (area for area in areas if area.kind != AreaKind.OWN)
    return OPENSTREETMAP if any(area.original.area_set != DISTRICTS_33 for area in shipped) else ""

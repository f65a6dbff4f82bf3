"""What land an area covers: how the two maps differ, and how far a catchment reaches."""

from forecaster.geography.areas import DISTRICTS_33, DISTRICTS_41, STATE, Area, AreaKind, Gazetteer
from forecaster.geography.atlas import Atlas
from forecaster.words import listed

# Less than this is no more than the two boundaries' disagreement.
MIN_SHARE_OUTSIDE = 0.02


def boundary_note(area: Area, atlas: Atlas) -> str:
    """What land the area covers, where its name does not tell."""
    if area.kind == AreaKind.CATCHMENT:
        outside = 1 - atlas.select([area]).shares_in(atlas.districts).sum()
        where = f", {outside:.0%} of it outside {STATE}" if outside >= MIN_SHARE_OUTSIDE else ""
        size = f"{round(atlas.land[area].area_km2, -1):,.0f} km²"
        return (
            f"All the land that drains to the dam: about {size}{where}. The outline is unofficial."
        )
    if area.kind != AreaKind.DISTRICT:
        return ""
    taken_by = listed([each.name for each in _successors(area, atlas)])
    if area.area_set == DISTRICTS_33 and taken_by:
        return f"{area.name} as it was until 2023: it includes land that is now in {taken_by}."
    if area.area_set == DISTRICTS_41 and taken_by:
        return f"{area.name} as it is now, without the land that went to {taken_by} in 2023."
    if area.former_districts:
        return f"{area.name} was formed in 2023 from land of {listed(area.former_districts)}."
    return ""


def _successors(area: Area, gazetteer: Gazetteer) -> list[Area]:
    """The new districts that hold land of this one."""
    return [
        each
        for each in gazetteer
        if area.name in each.former_districts and Area(DISTRICTS_33, each.name) not in gazetteer
    ]

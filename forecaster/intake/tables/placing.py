"""From the labels of a row or a column to a gauge or a district."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from forecaster.errors import ForecasterError
from forecaster.geography.districts import district_names
from forecaster.geography.places import (
    BORDER_TOLERANCE_KM,
    SHARED_DISTRICT_NAME,
    former_districts,
    is_in_state,
    is_our_state,
    nearest_land,
    nearest_name,
    stated_district,
)
from forecaster.intake.tables.labels import MISSPELT_LIKENESS, Label
from forecaster.intake.tables.titles import title_district
from forecaster.rain.gauges import GaugeRegister, Site, gauge_key

# A table with this many districts or gauges that are plainly not ours covers other states.
FOREIGN_PLACES = 2


@dataclass(frozen=True)
class Area:
    """A district as stated, which may be one of 2023, and the one of the 33 that holds it."""

    stated: str
    district: str


@dataclass(frozen=True)
class Unplaced:
    detail: str


# None is a place that is not ours to load: in another state, or the state itself.
Spot = Site | Area | Unplaced | None


def find_spots(
    labels: Sequence[Label], register: GaugeRegister, *, has_amounts: Sequence[bool]
) -> list[Spot]:
    # Coordinates are often written on a gauge's first row only.
    positions = {replace(each, position=None): each.position for each in labels if each.position}
    labels = [replace(each, position=each.position or positions.get(each)) for each in labels]
    spots = [_find_spot(label, register) for label in labels]
    strangers = {
        label.district or label.name or label.code
        for label, spot, is_read in zip(labels, spots, has_amounts, strict=True)
        if is_read and _is_stranger(label, spot)
    }
    if len(strangers) >= FOREIGN_PLACES:
        spots = [_if_ours(*each, register) for each in zip(labels, spots, strict=True)]
    faults = [spot.detail for spot in spots if isinstance(spot, Unplaced)]
    if len(faults) == len(spots) and not any(label.district for label in labels):
        raise ForecasterError(
            f"none of its places is known, starting with {labels[0]}: {faults[0]}."
        )
    return [
        register.identify(spot) if isinstance(spot, Site) else spot
        for spot in _with_namesakes_apart(labels, spots, register)
    ]


def _find_spot(label: Label, register: GaugeRegister) -> Spot:
    if label.state and not is_our_state(label.state):
        return None
    stated = stated_district(label.district) or title_district([label.district])
    if not (stated or label.state) and _is_abroad(label, register):
        return None
    if label.district and not stated:
        if is_our_state(label.district):
            return None
        nearest = nearest_name(label.district)
        return Unplaced(f"unknown district {label.district!r}; the nearest name is {nearest}")
    if label.is_gauge:
        return _find_site(label, stated, register)
    if not stated:
        return None if label.state else Unplaced("the district is blank")
    first, *others = former_districts(stated)
    if others:
        return Unplaced(f"{stated} spans several former districts, so give its gauges instead")
    return Area(stated, first)


def _is_abroad(label: Label, register: GaugeRegister) -> bool:
    """The border gives way only to a gauge that is said, or known, to be ours."""
    if not label.position or is_in_state(*label.position):
        return False
    if nearest_land(*label.position, district_names())[1] > BORDER_TOLERANCE_KM:
        return True
    return not (_is_like_ours(label.district) or register.districts_of(label.name, label.code))


def _is_like_ours(district: str) -> bool:
    return bool(title_district([district]) or nearest_name(district, likeness=MISSPELT_LIKENESS))


def _is_stranger(label: Label, spot: Spot) -> bool:
    """Plainly of another state, though it names none."""
    if label.state or is_our_state(label.district) or isinstance(spot, Site | Area):
        return False
    return spot is None or bool(label.district and not _is_like_ours(label.district))


def _if_ours(label: Label, spot: Spot, register: GaugeRegister) -> Spot:
    """Among other states' rows, the name Pratapgarh is not enough."""
    if label.state or not isinstance(spot, Site | Area) or spot.district != SHARED_DISTRICT_NAME:
        return spot
    if label.position:
        return None if _is_abroad(label, register) else spot
    if spot.district in register.districts_of(label.name, label.code):
        return spot
    return Unplaced(
        f"the table covers other states, and Uttar Pradesh also has a {spot.district}; add a "
        "State column, or the gauge's latitude and longitude"
    )


def _find_site(label: Label, stated: str | None, register: GaugeRegister) -> Site | Unplaced:
    if not (label.name or label.code):
        return Unplaced("the gauge's name is blank")
    possible = former_districts(stated) if stated else district_names()
    known = sorted(register.districts_of(label.name, label.code) & set(possible))
    if label.position:
        district, km = nearest_land(*label.position, known or possible)
        if km > BORDER_TOLERANCE_KM:
            district, km = nearest_land(*label.position, possible)
        is_misplaced = km > BORDER_TOLERANCE_KM
        return Site(district, label.name, label.code, *label.position, is_misplaced=is_misplaced)
    # A gauge that bears a district's name stands at its headquarters.
    namesake = [
        each for each in former_districts(stated_district(label.name) or "") if each in possible
    ]
    for candidates in (possible, known or namesake):
        if len(candidates) == 1:
            return Site(candidates[0], label.name, label.code)
    if stated:
        return Unplaced(
            f"{stated} was formed from {', '.join(possible)}; add the gauge's latitude and "
            "longitude, or write its former district"
        )
    return Unplaced(
        f"gauges of this name stand in {', '.join(known)}; add a District column or give --district"
        if known
        else "the gauge is new and has no district; add a District column or give --district"
    )


def _with_namesakes_apart(
    labels: Sequence[Label], spots: list[Spot], register: GaugeRegister
) -> list[Spot]:
    """A Rampura in Barmer and one in Balotra are two gauges, though both fall in former Barmer."""
    sites = {at: spot for at, spot in enumerate(spots) if isinstance(spot, Site) and not spot.code}
    stated = {at: stated_district(labels[at].district) or sites[at].district for at in sites}
    bearers = defaultdict(list)
    for at, site in sites.items():
        bearers[site.district, gauge_key(site.name)].append(at)
    for at, site in sites.items():
        if stated[at] != site.district:
            name, position = f"{site.name} ({stated[at]})", labels[at].position
            has_namesake = any(
                stated[other] != stated[at] and (not position or labels[other].position != position)
                for other in bearers[site.district, gauge_key(site.name)]
            )
            if has_namesake or register.districts_of(name, ""):
                spots[at] = replace(site, name=name)
    return spots

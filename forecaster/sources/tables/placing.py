"""From the labels of a row or a column to a gauge or a district."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecaster.domain.districts import district_names
from forecaster.domain.gauges import GaugeRegister, Site, gauge_key
from forecaster.domain.places import (
    former_districts,
    is_our_state,
    nearest_land,
    nearest_name,
    stated_district,
)
from forecaster.domain.table_options import Places, Role, TableOptions
from forecaster.errors import ForecasterError
from forecaster.sources.tables.body import Body
from forecaster.sources.tables.headings import bare_name, is_place
from forecaster.sources.tables.layouts import Layout
from forecaster.sources.tables.sheets import Indices
from forecaster.sources.tables.titles import title_district, title_gauge
from forecaster.sources.tables.values import UNREADABLE, amount_mm, degrees, is_missing

LABEL_ROLES = (Role.STATE, Role.DISTRICT, Role.GAUGE, Role.CODE, Role.LATITUDE, Role.LONGITUDE)
MISSPELT_LIKENESS = 0.8
MOST = 0.75


@dataclass(frozen=True)
class Label:
    """A place as the table gives it."""

    state: str
    district: str
    name: str
    code: str
    position: tuple[float, float] | None
    is_gauge: bool

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.name or self.code, self.district)))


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


def read_labels(body: Body, options: TableOptions) -> tuple[list[Label], Indices]:
    """The table's distinct places, and the index of each cell's as (rows, 1) or (1, columns)."""
    titles = body.table.titles
    district = options.district or title_district(titles) or ""
    if body.table.header.layout == Layout.PLACE_COLUMNS:
        cells = _column_cells(body, options)
        which = np.arange(len(cells))[None, :]
    else:
        cells, of_row = body.distinct(LABEL_ROLES)
        which = of_row[:, None]
        if not {Role.GAUGE, Role.CODE} & set(body.labels):
            gauge = options.gauge or (None if Role.DISTRICT in body.labels else title_gauge(titles))
            if not (gauge or district or Role.DISTRICT in body.labels):
                raise ForecasterError(
                    "it names no gauge or district. Give them with --gauge and --district, or "
                    "name the column with --column gauge=HEADING."
                )
            if gauge:
                cells = [each | {Role.GAUGE: gauge} for each in cells]
            elif options.places != Places.DISTRICTS and Role.CATEGORY not in body.labels:
                _refuse_unrecognised_gauges(body)
    return [_label(each, district) for each in cells], which


def find_spots(labels: Sequence[Label], register: GaugeRegister) -> list[Spot]:
    # Coordinates are often written on a gauge's first row only.
    positions = {replace(each, position=None): each.position for each in labels if each.position}
    labels = [replace(each, position=each.position or positions.get(each)) for each in labels]
    spots = [_find_spot(label, register) for label in labels]
    faults = [spot.detail for spot in spots if isinstance(spot, Unplaced)]
    if len(faults) == len(spots) and not any(label.district for label in labels):
        raise ForecasterError(
            f"none of its places is known, starting with {labels[0]}: {faults[0]}."
        )
    return [
        register.identify(spot) if isinstance(spot, Site) else spot
        for spot in _with_namesakes_apart(labels, spots, register)
    ]


def _refuse_unrecognised_gauges(body: Body) -> None:
    """A column of names that each keep to one district would turn gauges into district figures."""
    sheet, header = body.table.sheet, body.table.header
    districts = body.labels.get(Role.DISTRICT, np.zeros(len(body.rows), np.int32))
    for column in header.unread_columns:
        pairs = pd.DataFrame({"name": sheet.codes[body.rows, column], "district": districts})
        pairs = pairs.drop_duplicates()
        names = [sheet.texts[code] for code in pairs["name"]]
        are_names = [amount_mm(name) == UNREADABLE and not stated_district(name) for name in names]
        is_own = ~pairs["name"].duplicated(keep=False)
        if is_place(header.headings[column]) and np.mean(is_own.to_numpy() & are_names) > MOST:
            raise ForecasterError(
                f"its column {header.headings[column]!r} seems to name gauges. If it does, give "
                f"--column 'gauge={header.headings[column]}'; if not, --places districts."
            )


def _label(cells: Mapping[Role, str], default_district: str) -> Label:
    def text(role: Role) -> str:
        written = cells.get(role, "")
        # One letter is a filler for an amount, but may be a gauge's whole name.
        return (
            "" if is_missing(written) and not (len(written) == 1 and written.isalpha()) else written
        )

    latitude, longitude = degrees(text(Role.LATITUDE)), degrees(text(Role.LONGITUDE))
    return Label(
        text(Role.STATE),
        text(Role.DISTRICT) if Role.DISTRICT in cells else default_district,
        text(Role.GAUGE),
        text(Role.CODE),
        (latitude, longitude) if latitude and longitude else None,
        is_gauge=Role.GAUGE in cells or Role.CODE in cells,
    )


def _column_cells(body: Body, options: TableOptions) -> list[dict[Role, str]]:
    header = body.table.header
    names = [bare_name(header.headings[column]) for column in header.rain_columns]
    alike = [
        nearest_name(name, likeness=MISSPELT_LIKENESS) or stated_district(name) for name in names
    ]
    are_districts = np.mean([bool(each) for each in alike]) > MOST
    are_gauges = options.district or body.column_labels or not are_districts
    if options.places == Places.DISTRICTS or not (options.places or are_gauges):
        return [{Role.DISTRICT: name} for name in names]
    return [
        _gauge_heading(name) | {role: texts[at] for role, texts in body.column_labels.items()}
        for at, name in enumerate(names)
    ]


def _gauge_heading(heading: str) -> dict[Role, str]:
    """A district may stand beside the name: "Mount Abu (Sirohi)" or "Sirohi / Mount Abu"."""
    if match := re.fullmatch(r"(.+?) ?(?:[(,/|:]| - ) ?(.+?)\)?", heading):
        for name, district in (match.groups(), match.groups()[::-1]):
            if stated_district(district):
                return {Role.GAUGE: name, Role.DISTRICT: district}
    return {Role.GAUGE: heading}


def _find_spot(label: Label, register: GaugeRegister) -> Spot:
    if label.state and not is_our_state(label.state):
        return None
    stated = stated_district(label.district) or title_district([label.district])
    is_unclaimed = not (stated or label.state)
    if is_unclaimed and label.position and not nearest_land(*label.position, district_names())[1]:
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


def _find_site(label: Label, stated: str | None, register: GaugeRegister) -> Site | Unplaced:
    if not (label.name or label.code):
        return Unplaced("the gauge's name is blank")
    possible = former_districts(stated) if stated else district_names()
    known = sorted(register.districts_of(label.name, label.code) & set(possible))
    if label.position:
        district, is_inside = nearest_land(*label.position, known or possible)
        if not is_inside:
            district, is_inside = nearest_land(*label.position, possible)
        return Site(district, label.name, label.code, *label.position, is_misplaced=not is_inside)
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

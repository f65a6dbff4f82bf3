"""The gauge or district of each row of a long table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.geography.places import (
    BORDER_TOLERANCE_KM,
    SHARED_DISTRICT_NAME,
    DistrictFinder,
    is_our_state,
)
from forecaster.intake.tables.cells import Indices
from forecaster.intake.tables.headers import Layout
from forecaster.intake.tables.reshape import MOST, LongTable
from forecaster.intake.tables.titles import title_district, title_gauge
from forecaster.intake.tables.values import UNREADABLE, amount_mm, degrees, is_missing
from forecaster.intake.tables.vocabulary import is_place, mentions
from forecaster.rain.gauges import GaugeRegister, Site, gauge_key
from forecaster.rain.table_options import Places, Role, TableOptions

LABEL_ROLES = (Role.STATE, Role.DISTRICT, Role.GAUGE, Role.CODE, Role.LATITUDE, Role.LONGITUDE)
# A table with this many districts or gauges that are plainly not ours covers other states.
FOREIGN_PLACES = 2

# A byte of another encoding, or Hindi that some program has read as Windows-1252.
GARBLED = re.compile("\ufffd|à[¤¥]")
ENCODING_ADVICE = "save the file as CSV UTF-8, or give its encoding as in --encoding windows-1252"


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
class Unplaced:
    detail: str


# A gauge, a district's proper name, or None for a place that is not ours to load.
Place = Site | str | Unplaced | None


def read_labels(
    table: LongTable, options: TableOptions, finder: DistrictFinder
) -> tuple[list[Label], Indices]:
    """The table's distinct places, and which of them each row has."""
    rows, which = table.distinct(LABEL_ROLES)
    district = options.district or title_district(table.titles, finder) or ""
    has_districts = Role.DISTRICT in table.texts
    if Role.GAUGE in table.header.roles and Role.GAUGE not in options.columns:
        _refuse_levels(table)
    if not {Role.GAUGE, Role.CODE} & set(table.texts):
        if gauge := options.gauge or (None if has_districts else title_gauge(table.titles)):
            rows = [each | {Role.GAUGE: gauge} for each in rows]
        elif not (district or has_districts):
            raise ForecasterError(
                "it names no gauge or district. Give them with --gauge and --district, or "
                "name the column with --column gauge=HEADING."
            )
        elif options.places != Places.DISTRICTS and Role.CATEGORY not in table.texts:
            _refuse_gauges_as_districts(table, which, finder)
    is_merged = table.header.layout == Layout.PLACE_COLUMNS
    labels = [_label(each, district if is_merged or not has_districts else "") for each in rows]
    # Coordinates are often written on a gauge's first row only.
    positions = {replace(each, position=None): each.position for each in labels if each.position}
    return [replace(each, position=each.position or positions.get(each)) for each in labels], which


def _label(cells: Mapping[str, str], default_district: str) -> Label:
    def text(role: Role) -> str:
        written = cells.get(role, "")
        # One letter is a filler for an amount, but may be a gauge's whole name.
        is_filler = is_missing(written) and not (len(written) == 1 and written.isalpha())
        return "" if is_filler or re.fullmatch("#.+[!?]", written) else written

    latitude, longitude = degrees(text(Role.LATITUDE)), degrees(text(Role.LONGITUDE))
    return Label(
        text(Role.STATE),
        text(Role.DISTRICT) or default_district,
        text(Role.GAUGE),
        text(Role.CODE),
        (latitude, longitude) if latitude and longitude else None,
        is_gauge=Role.GAUGE in cells or Role.CODE in cells,
    )


def _refuse_levels(table: LongTable) -> None:
    """In a report on dams, Gauge heads the water level."""
    header = table.header
    names = [name for name in table.texts[Role.GAUGE].categories if not is_missing(name)]
    numbers = [name for name in names if re.fullmatch(r"-?\d+([.,]\d+)?", name)]
    is_of_dams = mentions(" ".join(table.header.other_headings.values()), "dams")
    if len(numbers) > len(names) / 2 and (is_of_dams or re.search(r"[.,]\d*[1-9]", str(numbers))):
        raise ForecasterError(
            f"its column {header.headings[header.roles[Role.GAUGE]]!r} holds numbers such as "
            f"{numbers[0]}, which look like water levels. Name the column of places with "
            "--column gauge=HEADING."
        )


def _refuse_gauges_as_districts(
    table: LongTable, district: Indices, finder: DistrictFinder
) -> None:
    """Gauges under an unknown heading, or added up, must not pass for a district's average."""
    for column, heading in table.header.other_headings.items():
        if mentions(heading, "gauge_count") and mentions(table.header.rain_headings[0], "sum"):
            raise ForecasterError(
                f"beside {heading!r}, its amounts seem to add gauges up, but a district's rain is "
                "their average. Import that; or, if this is it, give --places districts."
            )
        names = pd.DataFrame({0: table.texts[column], 1: district}).drop_duplicates()[0]
        are_names = [amount_mm(name) == UNREADABLE and not finder.named(name) for name in names]
        are_gauges = ~names.duplicated(keep=False) & np.array(are_names)
        if is_place(heading) and are_gauges.mean() > MOST:
            raise ForecasterError(
                f"its column {heading!r} seems to name gauges. If it does, give "
                f"--column 'gauge={heading}'; if not, --places districts."
            )


@dataclass(frozen=True)
class Placer:
    finder: DistrictFinder
    register: GaugeRegister

    def place(self, labels: Sequence[Label], has_amounts: Sequence[bool]) -> list[Place]:
        places = list(map(self._place, labels))
        strangers = {
            label.district or label.name or label.code
            for label, place, is_read in zip(labels, places, has_amounts, strict=True)
            if is_read and self._is_stranger(label, place)
        }
        if len(strangers) >= FOREIGN_PLACES:
            places = list(map(self._among_strangers, labels, places))
        faults = [place.detail for place in places if isinstance(place, Unplaced)]
        if len(faults) == len(places) and not any(label.district for label in labels):
            raise ForecasterError(
                f"none of its places is known, starting with {labels[0]}: {faults[0]}."
            )
        self._keep_namesakes_apart(labels, places)
        return [self.register.identify(each) if isinstance(each, Site) else each for each in places]

    def _stated(self, label: Label) -> str | None:
        return self.finder.named(label.district) or title_district([label.district], self.finder)

    def _place(self, label: Label) -> Place:
        if GARBLED.search(f"{label.state} {label.district} {label.name} {label.code}"):
            return Unplaced(f"its name is garbled; {ENCODING_ADVICE}")
        if label.state and not is_our_state(label.state):
            return None
        stated = self._stated(label)
        if not stated and (is_our_state(label.district) or self._is_abroad(label)):
            return None
        if label.district and not stated:
            nearest = self.finder.nearest_name(label.district)
            return Unplaced(f"unknown district {label.district!r}; the nearest name is {nearest}")
        if label.is_gauge:
            return self._site(label, stated)
        if not stated:
            return None if label.state else Unplaced("the district is blank")
        if stated not in self.finder.new_districts and self.finder.former_districts(stated)[1:]:
            return Unplaced(f"{stated} spans several former districts, so give its gauges instead")
        return stated

    def _site(self, label: Label, stated: str | None) -> Site | Unplaced:
        if not (label.name or label.code):
            return Unplaced("the gauge's name is blank")
        finder, possible = self.finder, self.finder.former_districts(stated)
        earlier = self.register.sites_of(label.name, label.code)
        known = sorted({s.district for s in earlier if not stated or s.district in possible})
        site = Site("", label.name, label.code, *(label.position or (None, None)))
        if stated in finder.new_districts:
            site = replace(site, new_district=stated)
        elif earlier and len(known) == 1 and not stated:
            site = replace(site, new_district=earlier[-1].new_district)
        if label.position:
            usual = [name for name in known if name in possible] or possible
            district, km = finder.nearest_land(*label.position, usual)
            if km > BORDER_TOLERANCE_KM:
                district, km = finder.nearest_land(*label.position, possible)
            return replace(site, district=district, is_misplaced=km > BORDER_TOLERANCE_KM)
        # A gauge that bears a district's name stands at its headquarters.
        namesake = [d for d in finder.former_districts(finder.named(label.name)) if d in possible]
        for candidates in (possible, known or namesake, [site.new_district]):
            if len(candidates) == 1 and candidates[0]:
                return replace(site, district=candidates[0])
        if stated:
            return Unplaced(
                f"{stated} was formed from {', '.join(possible)}; add the gauge's latitude and "
                "longitude, or write its former district"
            )
        where = f"gauges of this name stand in {', '.join(known)}" if known else "the gauge is new"
        return Unplaced(f"{where}; add a District column or give --district")

    def _is_abroad(self, label: Label) -> bool:
        """The border gives way only to a gauge that is said, or known, to be ours."""
        if label.state or not label.position or self.finder.is_in_state(*label.position):
            return False
        _, km = self.finder.nearest_land(*label.position, self.finder.former_districts(None))
        is_known = self.register.sites_of(label.name, label.code)
        return km > BORDER_TOLERANCE_KM or not (is_known or self.finder.resembles(label.district))

    def _is_stranger(self, label: Label, place: Place) -> bool:
        """Plainly of another state, though it names none."""
        if label.state or isinstance(place, Site | str) or is_our_state(label.district):
            return False
        return place is None or bool(label.district and not self.finder.resembles(label.district))

    def _among_strangers(self, label: Label, place: Place) -> Place:
        """Among other states' rows, the name Pratapgarh is not enough."""
        district = place.district if isinstance(place, Site) else place
        if label.state or district != SHARED_DISTRICT_NAME:
            return place
        if label.position:
            return None if self._is_abroad(label) else place
        if any(s.district == district for s in self.register.sites_of(label.name, label.code)):
            return place
        return Unplaced(
            f"the table covers other states, and Uttar Pradesh also has a {district}; add a "
            "State column, or the gauge's latitude and longitude"
        )

    def _keep_namesakes_apart(self, labels: Sequence[Label], places: list[Place]) -> None:
        """A Rampura in Barmer and one in Balotra are two gauges, both in former Barmer."""
        bearers = defaultdict(list)
        for at, site in enumerate(places):
            if isinstance(site, Site) and not site.code:
                stated = self._stated(labels[at]) or site.district
                bearers[site.district, gauge_key(site.name)].append((at, site, stated))
        for group in bearers.values():
            for at, site, stated in group:
                name, position = f"{site.name} ({stated})", labels[at].position
                has_namesake = any(
                    theirs != stated and (not position or labels[other].position != position)
                    for other, _, theirs in group
                )
                if stated != site.district and (has_namesake or self.register.sites_of(name, "")):
                    places[at] = replace(site, name=name)

"""What a table says of the place of each row or column."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.geography.places import nearest_name, stated_district
from forecaster.intake.options import Places, Role, TableOptions
from forecaster.intake.tables.body import Body
from forecaster.intake.tables.headings import bare_name, is_place
from forecaster.intake.tables.layouts import Layout
from forecaster.intake.tables.sheets import Indices
from forecaster.intake.tables.titles import title_district, title_gauge
from forecaster.intake.tables.values import UNREADABLE, amount_mm, degrees, is_missing

LABEL_ROLES = (Role.STATE, Role.DISTRICT, Role.GAUGE, Role.CODE, Role.LATITUDE, Role.LONGITUDE)
MISSPELT_LIKENESS = 0.8
MOST = 0.75

_DAM = re.compile(r"\b(dam|tank|reservoir)|बा[ंँ]ध", re.IGNORECASE)
_DECIMALS = re.compile(r"[.,]\d*[1-9]")
_SUM = re.compile(r"total|\bsum|कुल|योग", re.IGNORECASE)
_GAUGE_COUNT = re.compile(r"(no\.?|number) of .*(station|gauge)s|की संख्या", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#.+[!?]")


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
        if Role.GAUGE in body.labels and Role.GAUGE not in options.columns:
            _refuse_levels(
                body, [name for each in cells if not is_missing(name := each[Role.GAUGE])]
            )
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
                _refuse_sums_of_gauges(body)
    return [_label(each, district) for each in cells], which


def _refuse_levels(body: Body, names: list[str]) -> None:
    """In a report on dams, Gauge heads the water level."""
    header = body.table.header
    numbers = [name for name in names if re.fullmatch(r"-?\d+([.,]\d+)?", name)]
    is_of_dams = any(_DAM.search(header.headings[column]) for column in header.unread_columns)
    if len(numbers) > len(names) / 2 and (is_of_dams or any(_DECIMALS.search(n) for n in numbers)):
        raise ForecasterError(
            f"its column {header.headings[header.roles[Role.GAUGE]]!r} holds numbers such as "
            f"{numbers[0]}, which look like water levels. Name the column of places with "
            "--column gauge=HEADING."
        )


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


def _refuse_sums_of_gauges(body: Body) -> None:
    header = body.table.header
    heading = header.headings[header.rain_columns[0]]
    counts = filter(_GAUGE_COUNT.search, header.headings)
    if _SUM.search(heading) and (count := next(counts, None)):
        raise ForecasterError(
            f"beside {count!r}, its column {heading!r} seems to add gauges up, but a district's "
            "rain is their average. Import that; or, if this is it, give --places districts."
        )


def _label(cells: Mapping[Role, str], default_district: str) -> Label:
    def text(role: Role) -> str:
        written = cells.get(role, "")
        # One letter is a filler for an amount, but may be a gauge's whole name.
        is_filler = is_missing(written) and not (len(written) == 1 and written.isalpha())
        return "" if is_filler or _FORMULA_ERROR.fullmatch(written) else written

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

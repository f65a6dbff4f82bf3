"""The rows under a header: which hold readings, and what their labelling columns say."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.intake.options import Role
from forecaster.intake.tables.headings import is_summary, role_of
from forecaster.intake.tables.layouts import MAX_NOTE_ROWS, PLACE_ROLES, Layout, Table
from forecaster.intake.tables.sheets import Codes, Indices, Sheet
from forecaster.intake.tables.titles import title_district

# Labels that offices write once for a group of rows, or merge across them.
GROUPING_ROLES = (Role.STATE, Role.DISTRICT, Role.GAUGE, Role.YEAR, Role.MONTH, Role.DATE)
MIN_GROUPED_BLANK_SHARE = 0.25
LEADING_ROWS = 5
COLUMN_ROLES = (Role.DISTRICT, Role.CODE, Role.LATITUDE, Role.LONGITUDE)

_DITTO = re.compile(r"""-* ?(do|ditto|["“”〃]+|''|,,|वही|उपरोक्त)\.? ?-*""", re.IGNORECASE)
_LABELLED = re.compile(r"dist|जिला", re.IGNORECASE)
_COMPARISON = re.compile(
    r"(^| )(normal|departure|deviation|cumulative|progressive|सामान्य)"
    r"( rain(fall)?| वर्षा)?( ?\(.*)?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Body:
    table: Table
    rows: Indices
    labels: Mapping[Role, Codes]
    """(rows,) for each role that has a column."""
    amounts: Codes
    """(rows, rain columns)."""
    column_labels: Mapping[Role, Sequence[str]]
    """Where places are columns, what further rows such as "District" say of each."""
    total_labels: Sequence[str]
    """Of the rows that were passed over as totals or averages."""

    def distinct(self, roles: Sequence[Role]) -> tuple[list[dict[Role, str]], Indices]:
        """The combinations of these labels that occur, and which of them each row has."""
        columns = {role: self.labels[role] for role in roles if role in self.labels}
        texts = self.table.sheet.texts
        key, bound = np.zeros(len(self.rows), np.int64), 1
        for codes in columns.values():
            if bound * len(texts) >= 2**63:
                key, bound = pd.factorize(key)[0], len(key)
            key *= len(texts)
            key += codes
            bound *= len(texts)
        which, keys = pd.factorize(key, size_hint=1024)
        examples = np.empty(len(keys), np.intp)
        examples[which] = np.arange(len(which))
        rows = zip(*(codes[examples].tolist() for codes in columns.values()), strict=True)
        found = [
            {role: texts[code] for role, code in zip(columns, row, strict=True)} for row in rows
        ]
        return found or [{}], which


def read_body(table: Table) -> Body:
    sheet, header = table.sheet, table.header
    column_labels, label_rows = _column_labels(table)
    is_kept = np.ones(len(table.rows), bool)
    is_kept[:LEADING_ROWS] = [
        row not in label_rows and not _numbers_the_columns(sheet.row(row))
        for row in table.rows[:LEADING_ROWS].tolist()
    ]
    # A total's label stands in whichever column comes first, be it a serial number's.
    total_labels = []
    for column in {0, *(header.roles.get(role, 0) for role in GROUPING_ROLES)}:
        codes = sheet.codes[_as_slice(table.rows), column]
        is_total = sheet.parse(codes, _is_total, bool)
        if column in header.roles.values() or not is_total.all():
            is_kept &= ~is_total
            total_labels += [sheet.texts[code] for code in sheet.used(codes[is_total])]
    is_kept[_unlabelled_totals(table, is_kept)] = False
    sections = _section_districts(table)
    is_kept &= sections == 0
    rows = table.rows[is_kept]
    cells = sheet.codes[_as_slice(rows)]
    labels = {role: cells[:, column] for role, column in header.roles.items()}
    if sections.any():
        labels[Role.DISTRICT] = _filled_down(sections)[is_kept]
    labels = _without_dittos(sheet, labels)
    amounts = cells[:, header.rain_columns]
    for role in set(GROUPING_ROLES) & set(labels):
        if _is_grouped(labels[role], amounts):
            labels[role] = _filled_down(labels[role])
    return Body(table, rows, labels, amounts, column_labels, total_labels)


def _as_slice(rows: Indices) -> slice | Indices:
    """Rows without a gap are selected without a copy."""
    is_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1
    return slice(rows[0], rows[-1] + 1) if is_run else rows


def _is_total(text: str) -> bool:
    # Most texts are dates, which need no closer look.
    return not text[:1].isdigit() and bool(is_summary(text) or _COMPARISON.search(text))


def _unlabelled_totals(table: Table, is_kept: NDArray[np.bool_]) -> list[int]:
    """The last rows of amounts, if they say nothing of place or date."""
    totals = []
    for at in reversed(range(len(table.rows))[-MAX_NOTE_ROWS:]):
        codes = table.sheet.codes[table.rows[at]]
        if is_kept[at] and codes[table.header.rain_columns].any():
            if codes[list(table.header.roles.values())].any():
                break
            totals.append(at)
    return totals


def _numbers_the_columns(cells: list[str]) -> bool:
    """Government forms put 1, 2, 3 and so on under their headings."""
    numbers = [cell.strip("()") for cell in cells if cell]
    return len(numbers) > 2 and numbers == [str(each + 1) for each in range(len(numbers))]


def _is_grouped(codes: Codes, amounts: Codes) -> bool:
    """Blank under a label means "the same" only in a column that never repeats a label outright."""
    if codes.all() or not codes[0]:
        return False
    codes = codes[amounts.any(axis=1)]
    repeats = (codes[1:] == codes[:-1]) & (codes[1:] > 0)
    return bool((codes == 0).sum() > MIN_GROUPED_BLANK_SHARE * len(codes) and not repeats.any())


def _filled_down(codes: Codes) -> Codes:
    return codes[np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes)), 0))]


def _without_dittos(sheet: Sheet, labels: dict[Role, Codes]) -> dict[Role, Codes]:
    is_ditto = np.array([bool(_DITTO.fullmatch(text)) for text in sheet.texts])
    if not is_ditto.any():
        return labels
    return {
        role: np.where(is_ditto[codes], _filled_down(codes * ~is_ditto[codes]), codes)
        for role, codes in labels.items()
    }


def _section_districts(table: Table) -> Codes:
    """The text of each row such as "District: Kota" that heads its gauges, and 0 for the rest."""
    sheet, header = table.sheet, table.header
    sections = np.zeros(len(table.rows), np.int32)
    if Role.DISTRICT in header.roles or not PLACE_ROLES & set(header.roles):
        return sections
    is_alone = np.count_nonzero(sheet.codes, axis=1)[table.rows] == 1
    # A bare name among the gauges is one that did not report, unless it comes first and lacks
    # the serial number or the date that gauges have.
    is_marked = is_alone[:1].any() and any(
        sheet.codes[table.rows[~is_alone][:LEADING_ROWS], column].all()
        for column in range(len(header.headings))
        if column not in {header.roles.get(Role.GAUGE), *header.rain_columns}
    )
    for at in np.flatnonzero(is_alone):
        codes = sheet.codes[table.rows[at]]
        text = sheet.texts[codes.max()]
        is_bare = codes.argmax() == header.roles.get(Role.GAUGE) and not _LABELLED.search(text)
        is_district = bool(title_district([text]))
        # Among bare headings, a misspelt one must not leave its gauges in the district above.
        if (is_marked and (is_district or sections[0])) if is_bare else is_district:
            sections[at] = codes.max()
    return sections


def _column_labels(table: Table) -> tuple[dict[Role, list[str]], list[int]]:
    """Rows next to the header that give each column's district, code or coordinates."""
    header = table.header
    labels: dict[Role, list[str]] = {}
    rows = []
    if header.layout == Layout.PLACE_COLUMNS:
        for row in [*table.title_rows[:LEADING_ROWS], *table.rows[:LEADING_ROWS].tolist()]:
            cells = table.sheet.row(row)
            found = role_of(cells[header.roles[Role.DATE]])
            values = [cells[column] for column in header.rain_columns]
            names = list(filter(None, values))
            is_districts = row < header.row and all(title_district([name]) for name in names)
            role = found[0] if found else Role.DISTRICT if is_districts and values[0] else None
            if role == Role.DISTRICT:
                values = pd.Series(values).replace("", None).ffill().fillna("").tolist()
            if role and role in COLUMN_ROLES and names:
                labels[role] = values
                rows.append(row)
    return labels, rows

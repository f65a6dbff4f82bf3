"""The rows under a header: which hold readings, and what their labelling columns say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecaster.domain.table_options import Role
from forecaster.sources.tables.headings import is_summary, role_of
from forecaster.sources.tables.layouts import MAX_NOTE_ROWS, PLACE_ROLES, Layout, Table
from forecaster.sources.tables.sheets import Codes, Indices
from forecaster.sources.tables.titles import title_district

# Labels that offices write once for a group of rows, or merge across them.
GROUPING_ROLES = (Role.STATE, Role.DISTRICT, Role.GAUGE, Role.YEAR, Role.MONTH, Role.DATE)
MIN_GROUPED_BLANK_SHARE = 0.25
LEADING_ROWS = 5
COLUMN_ROLES = (Role.DISTRICT, Role.CODE, Role.LATITUDE, Role.LONGITUDE)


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
    rows = table.rows[is_kept]
    cells = sheet.codes[_as_slice(rows)]
    labels = {role: cells[:, column] for role, column in header.roles.items()}
    if Role.DISTRICT not in labels and (sections := _section_districts(table)) is not None:
        labels[Role.DISTRICT] = sections[is_kept]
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
    return not text[:1].isdigit() and is_summary(text)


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


def _section_districts(table: Table) -> Codes | None:
    """Each row's district, where rows such as "District: Kota" head their gauges."""
    sheet, roles = table.sheet, table.header.roles
    if not PLACE_ROLES & set(roles):
        return None
    alone = np.flatnonzero(np.count_nonzero(sheet.codes, axis=1)[table.rows] == 1)
    sections = np.zeros(len(table.rows), np.int32)
    for at in alone:
        codes = sheet.codes[table.rows[at]]
        text = sheet.texts[codes.max()]
        district = title_district([text])
        # A bare name in the gauges' own column is a gauge that did not report.
        is_gauge = codes.argmax() == roles.get(Role.GAUGE) and not {":", " "} & set(text)
        if district and not is_gauge:
            sections[at] = codes.max()
    return _filled_down(sections) if sections.any() else None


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

"""Step 2: a table of any layout as a long one, with a row of text for each cell of rain.

Every layout is melted alike: a cell takes the labels of its row, and those of its column.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from forecaster.geography.places import DistrictFinder, is_our_state
from forecaster.intake.tables.cells import Column, Indices, Mask, Sheet, Texts
from forecaster.intake.tables.headers import PLACE_ROLES, Layout, Table, is_text_line
from forecaster.intake.tables.titles import title_district
from forecaster.intake.tables.values import is_amount
from forecaster.intake.tables.vocabulary import bare_name, mentions, role_of
from forecaster.rain.table_options import Places, Role, TableOptions

HEADING, DATE_ACROSS = "heading", "date across"
# Labels that offices write once for a group of rows, or merge across them.
GROUPING_ROLES = {Role.STATE, Role.DISTRICT, Role.GAUGE, Role.YEAR, Role.MONTH, Role.DATE}
# What a row beside the header may say of the gauge in each column.
ROW_ROLES = {Role.DISTRICT, Role.CODE, Role.LATITUDE, Role.LONGITUDE}
MIN_GROUPED_BLANK_SHARE = 0.25
# How far from either end of a table to look for rows that are not readings.
EDGE_ROWS = 10
MOST = 0.75

_DITTO = re.compile(r"""(?i)-* ?(do|ditto|["“”〃]+|''|,,|वही|उपरोक्त)\.? ?-*""")


@dataclass(frozen=True)
class LongTable:
    sheet: str
    header: Table
    titles: Sequence[str]
    """Nearest first, and last the sheet's name."""
    notes: Sequence[str]
    total_labels: Sequence[str]
    """Of the rows that were passed over as totals or averages."""
    row_numbers: NDArray[np.int32]
    texts: Mapping[str | int, Column]
    """By role, HEADING and DATE_ACROSS for the amount's own heading, and any other by number."""

    def parse(self, key: str | int, parser: Callable[[str], object], dtype: DTypeLike) -> Any:
        """The parser's result for each row. Each distinct text is parsed once."""
        return _parse(self.texts[key], parser, dtype)

    def distinct(self, keys: Iterable[str]) -> tuple[list[dict[str, str]], Indices]:
        """The combinations of these columns' texts that occur, and which of them each row has."""
        columns = {key: self.texts[key] for key in keys if key in self.texts}
        which = np.zeros(len(self.row_numbers), np.intp)
        for column in columns.values():
            which = pd.factorize(which * len(column.categories) + column.codes, size_hint=1024)[0]
        examples = np.empty(which.max() + 1, np.intp)
        examples[which] = np.arange(len(which))
        rows = zip(*(column[examples].tolist() for column in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows] or [{}], which


def reshape(sheet: Sheet, table: Table, options: TableOptions, finder: DistrictFinder) -> LongTable:
    header = _with_subdivisions(sheet, table, options)
    across, label_rows = _column_labels(sheet, table, options, finder)
    rows, notes = _without_edges(sheet, table, label_rows)
    columns: dict[str | int, int] = {at: at for at in header.other_headings}
    columns.update(header.roles.items())
    down = {key: sheet.as_column(sheet.codes[rows, at]) for key, at in columns.items()}
    is_kept, total_labels = np.ones(len(rows), bool), []
    for key, column in down.items():
        # A total's label stands in whichever column comes first, be it a serial number's.
        if key in GROUPING_ROLES or key == 0:
            is_total = _parse(column, _is_total, bool)
            if key != 0 or not is_total.all():
                is_kept &= ~is_total
                total_labels += column[is_total].unique().tolist()
    if sections := _section_districts(sheet, header, rows, finder):
        is_kept[list(sections)] = False
        starts = pd.Series(sections, range(len(rows)), object)
        down[Role.DISTRICT] = pd.Categorical(starts.ffill().fillna(""))
    amounts = sheet.codes[rows[is_kept, None], header.rain_columns]
    (height, width), is_read = amounts.shape, np.asarray(amounts.any(axis=1))
    down = {key: column[is_kept] for key, column in down.items()}
    down |= {role: _filled_down(role, down[role], is_read) for role in header.roles}
    texts = {key: column.repeat(width) for key, column in down.items()}
    each_column = np.tile(np.arange(width), height)
    texts |= {key: pd.Categorical(labels)[each_column] for key, labels in across.items()}
    texts[Role.RAIN] = sheet.as_column(amounts)
    titles = [*(_line(sheet[row]) for row in table.title_rows), sheet.name]
    row_numbers = (rows[is_kept] + 1).astype(np.int32).repeat(width)
    return LongTable(sheet.name, header, titles, notes, total_labels, row_numbers, texts)


def _parse(column: Column, parser: Callable[[str], object], dtype: DTypeLike) -> Any:
    return np.array(list(map(parser, column.categories)), dtype)[column.codes]


def _line(row: Texts) -> str:
    return " ".join(filter(None, row))


def _is_total(text: str) -> bool:
    # Most texts are dates, which need no closer look.
    return not text[:1].isdigit() and (
        mentions(text, "summary") or mentions(text.partition("(")[0], "comparison")
    )


def _is_state(name: str) -> bool:
    """No state but Uttar Pradesh has a district that could pass for one of ours."""
    return is_our_state(name) or mentions(name, "other_state")


def _with_subdivisions(sheet: Sheet, table: Table, options: TableOptions) -> Table:
    """IMD's subdivisions are parts of states; a district's own are places, as tehsils are."""
    roles = dict(table.roles)
    column = roles.pop(Role.STATE, None)
    if column is None or Role.STATE in options.columns:
        return table
    is_subdivision = re.search(r"(?i)^(?!met).*sub.?div", table.headings[column])
    if not is_subdivision or any(map(_is_state, set(sheet[table.rows, column]))):
        return table
    return replace(table, roles={Role.GAUGE: column} | roles)


def _without_edges(sheet: Sheet, table: Table, label_rows: list[int]) -> tuple[Indices, list[str]]:
    """The rows less column numbers on top and unlabelled totals below; and the notes below."""
    dropped, notes = list(label_rows), []
    for row in table.rows[:EDGE_ROWS]:
        # Government forms put 1, 2, 3 and so on under their headings.
        numbers = [cell.strip("()") for cell in sheet[row] if cell]
        if len(numbers) > 2 and numbers == [str(each + 1) for each in range(len(numbers))]:
            dropped.append(row)
    for row in table.rows[::-1][:EDGE_ROWS]:
        labels = list(filter(None, sheet[row, list(table.roles.values())]))
        if not labels and any(map(is_amount, sheet[row])):
            dropped.append(row)
        elif is_text_line(sheet[row]):
            notes.append(_line(sheet[row]))
        elif not any(map(_is_total, labels)):
            break
    return table.rows[~np.isin(table.rows, dropped)], notes


def _filled_down(role: Role, column: Column, is_read: Mask) -> Column:
    """A ditto mark means "the same". So does a blank, in a column that never repeats a label."""
    is_same, is_blank = _parse(column, _DITTO.fullmatch, bool), np.asarray(column == "")
    if role in GROUPING_ROLES and is_blank.any() and not is_blank[0]:
        repeats = np.diff(column.codes[is_read]) == 0
        is_often = is_blank[is_read].sum() > MIN_GROUPED_BLANK_SHARE * is_read.sum()
        is_same |= is_blank & is_often & ~(repeats & ~(is_blank | is_same)[is_read][1:]).any()
    if not is_same.any():
        return column
    written = np.where(is_same | is_blank, 0, np.arange(len(column)))
    return column[np.where(is_same, np.maximum.accumulate(written), np.arange(len(column)))]


def _section_districts(
    sheet: Sheet, table: Table, rows: Indices, finder: DistrictFinder
) -> dict[int, str]:
    """The rows such as "District: Kota" that head their gauges, by position."""
    sections: dict[int, str] = {}
    if Role.DISTRICT in table.roles or not PLACE_ROLES & set(table.roles):
        return sections
    is_filled, gauge_column = sheet.codes[rows] > 0, table.roles.get(Role.GAUGE)
    is_alone = is_filled.sum(axis=1) == 1
    # A bare name among the gauges is one that did not report, unless it comes first and lacks
    # the serial number or the date that gauges have.
    marks = sorted(set(range(len(table.headings))) - {gauge_column, *table.rain_columns})
    is_marked = is_alone[:1].any() and is_filled[~is_alone][:EDGE_ROWS, marks].all(axis=0).any()
    for at in np.flatnonzero(is_alone).tolist():
        text = _line(sheet[rows[at]])
        district = title_district([text], finder)
        is_bare = is_filled[at, gauge_column or 0] and not mentions(text, "district")
        # Among bare headings, a misspelt one must not leave its gauges in the district above.
        if (is_marked and (district or 0 in sections)) if is_bare else district:
            sections[at] = district or text
    return sections


def _column_labels(
    sheet: Sheet, table: Table, options: TableOptions, finder: DistrictFinder
) -> tuple[dict[str, list[str]], list[int]]:
    """What the header, and any rows beside it such as "District", say of each column of rain."""
    labels: dict[str, list[str]] = {HEADING: table.rain_headings}
    names = list(map(bare_name, table.rain_headings))
    if table.layout != Layout.PLACE_COLUMNS:
        return labels | ({} if table.layout == Layout.READING_ROWS else {DATE_ACROSS: names}), []
    rows = []
    for row in [*table.title_rows[:EDGE_ROWS], *table.rows[:EDGE_ROWS].tolist()]:
        found, texts = role_of(sheet[row, table.roles[Role.DATE]]), sheet[row, table.rain_columns]
        is_above = row < table.row and texts[0]
        if is_above and all(title_district([text], finder) for text in texts if text):
            found = found or (Role.DISTRICT, 0)
        if found and found[0] in ROW_ROLES and any(texts):
            # A district's cell is often merged across its gauges.
            merged: Iterable[str] = accumulate(texts, lambda before, text: text or before)
            labels[found[0]] = list(merged if found[0] == Role.DISTRICT else texts)
            rows.append(row)
    places = pd.DataFrame([_split_heading(name, finder) for name in names])
    are_districts = np.mean([finder.resembles(name) for name in places[Role.GAUGE]]) > MOST
    are_gauges = options.district or rows or Role.DISTRICT in places or not are_districts
    if options.places == Places.DISTRICTS or not (options.places or are_gauges):
        places[Role.DISTRICT] = places.pop(Role.GAUGE)
    return {str(role): list(texts) for role, texts in places.fillna("").items()} | labels, rows


def _split_heading(heading: str, finder: DistrictFinder) -> dict[Role, str]:
    """Its district or state may stand beside a name: "Mount Abu (Sirohi)", "Sirohi / Mount Abu"."""
    if match := re.fullmatch(r"(.+?) ?(?:[(,/|:]| - ) ?(.+?)\)?", heading):
        if _is_state(match[2]):
            return {Role.GAUGE: match[1], Role.STATE: match[2]}
        for name, district in (match.groups(), match.groups()[::-1]):
            if finder.named(district):
                return {Role.GAUGE: name, Role.DISTRICT: district}
    return {Role.GAUGE: heading}

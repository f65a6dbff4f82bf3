"""Step 2: a table of any layout as a long one, with a row of text for each cell of rain."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from forecaster.geography.places import DistrictFinder, is_our_state
from forecaster.intake.tables.cells import Texts
from forecaster.intake.tables.headers import (
    PLACE_ROLES,
    Header,
    Indices,
    Layout,
    Table,
    is_text_line,
)
from forecaster.intake.tables.headings import bare_name, is_summary, role_of
from forecaster.intake.tables.titles import title_district
from forecaster.intake.tables.values import is_amount
from forecaster.rain.table_options import Places, Role, TableOptions

Mask = NDArray[np.bool_]

HEADING = "heading"
# Labels that offices write once for a group of rows, or merge across them.
GROUPING_ROLES = {Role.STATE, Role.DISTRICT, Role.GAUGE, Role.YEAR, Role.MONTH, Role.DATE}
MIN_GROUPED_BLANK_SHARE = 0.25
# How far from either end of a table to look for rows that are not readings.
EDGE_ROWS = 10
MOST = 0.75

_DITTO = re.compile(r"""(?i)-* ?(do|ditto|["“”〃]+|''|,,|वही|उपरोक्त)\.? ?-*""")
_COMPARISON = re.compile(
    r"(?i)(^| )(normal|departure|deviation|cumulative|progressive|सामान्य)"
    r"( rain(fall)?| वर्षा)?( ?\(.*)?$"
)
_UTTAR_PRADESH = re.compile(r"(?i)pradesh|\bu\.? ?p\b")


@dataclass(frozen=True)
class LongTable:
    sheet: str
    header: Header
    titles: Sequence[str]
    """Nearest first, and last the sheet's name."""
    notes: Sequence[str]
    total_labels: Sequence[str]
    """Of the rows that were passed over as totals or averages."""
    row_numbers: NDArray[np.int32]
    texts: Mapping[str | int, pd.Categorical]
    """By role, HEADING for the amount's own heading, and by number for any other column."""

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


def reshape(table: Table, options: TableOptions, finder: DistrictFinder) -> LongTable:
    cells, header = table.sheet.cells, _with_subdivisions(table, options)
    across, label_rows = _labels_across(table, options, finder)
    rows, notes = _without_edges(table, label_rows)
    columns: dict[str | int, int] = {at: at for at in header.other_columns}
    columns.update(header.roles.items())
    down = {key: _categorical(cells[:, column].take(rows)) for key, column in columns.items()}
    # A total's label stands in whichever column comes first, be it a serial number's.
    labelled = [down[key] for key in down if key in GROUPING_ROLES or key == 0]
    is_kept, total_labels = np.ones(len(rows), bool), []
    for column in labelled:
        is_total = _parse(column, _is_total, bool)
        if column is not down.get(0) or not is_total.all():
            is_kept &= ~is_total
            total_labels += column[is_total].unique().tolist()
    if sections := _section_districts(table, rows, finder):
        is_kept[list(sections)] = False
        starts = pd.Series(sections, range(len(rows)), object)
        down[Role.DISTRICT] = _categorical(starts.ffill().fillna(""))
    amounts = cells[rows[is_kept, None], header.rain_columns]
    height, width = amounts.shape
    down = {key: column[is_kept] for key, column in down.items()}
    down |= {role: _filled_down(role, down[role], amounts) for role in header.roles}
    texts = {key: column.repeat(width) for key, column in down.items()}
    texts |= {
        key: _categorical(row)[np.tile(np.arange(width), height)] for key, row in across.items()
    }
    texts[Role.RAIN] = _categorical(amounts.ravel())
    titles = [*(_line(cells[row]) for row in table.title_rows), table.sheet.name]
    row_numbers = (rows[is_kept] + 1).astype(np.int32).repeat(width)
    return LongTable(table.sheet.name, header, titles, notes, total_labels, row_numbers, texts)


def _categorical(texts: ArrayLike) -> pd.Categorical:
    codes, categories = pd.factorize(np.asarray(texts, object), size_hint=1024)
    return pd.Categorical.from_codes(codes, pd.Index(list(categories), dtype=str))


def _parse(column: pd.Categorical, parser: Callable[[str], object], dtype: DTypeLike) -> Any:
    return np.array(list(map(parser, column.categories)), dtype)[column.codes]


def _line(row: Texts) -> str:
    return " ".join(filter(None, row))


def _is_total(text: str) -> bool:
    # Most texts are dates, which need no closer look.
    return not text[:1].isdigit() and bool(is_summary(text) or _COMPARISON.search(text))


def _with_subdivisions(table: Table, options: TableOptions) -> Header:
    """IMD's subdivisions are parts of states; a district's own are places, as tehsils are."""
    header, roles = table.header, dict(table.header.roles)
    column = roles.pop(Role.STATE, None)
    if column is None or Role.STATE in options.columns:
        return header
    if not re.search(r"(?i)^(?!met).*sub.?div", header.headings[column]):
        return header
    # No other state has a district that could pass for one of ours.
    names = set(table.sheet.cells[table.rows, column])
    is_state = any(is_our_state(name) or _UTTAR_PRADESH.search(name) for name in names)
    return header if is_state else replace(header, roles={Role.GAUGE: column} | roles)


def _without_edges(table: Table, label_rows: list[int]) -> tuple[Indices, list[str]]:
    """The rows less column numbers on top and unlabelled totals below; and the notes below."""
    cells, header = table.sheet.cells, table.header
    dropped, notes = list(label_rows), []
    for row in table.rows[:EDGE_ROWS]:
        # Government forms put 1, 2, 3 and so on under their headings.
        numbers = [cell.strip("()") for cell in cells[row] if cell]
        if len(numbers) > 2 and numbers == [str(each + 1) for each in range(len(numbers))]:
            dropped.append(row)
    for row in table.rows[::-1][:EDGE_ROWS]:
        labels = list(filter(None, cells[row, list(header.roles.values())]))
        if not labels and any(map(is_amount, cells[row])):
            dropped.append(row)
        elif is_text_line(cells[row]):
            notes.append(_line(cells[row]))
        elif not any(map(_is_total, labels)):
            break
    return table.rows[~np.isin(table.rows, dropped)], notes


def _filled_down(role: Role, column: pd.Categorical, amounts: Texts) -> pd.Categorical:
    """A ditto mark means "the same". So does a blank, in a column that never repeats a label."""
    is_same, is_blank = _parse(column, _DITTO.fullmatch, bool), np.asarray(column == "")
    if role in GROUPING_ROLES and is_blank.any() and not is_blank[0]:
        is_read = amounts.any(axis=1)
        repeats = np.diff(column.codes[is_read]) == 0
        is_often = is_blank[is_read].sum() > MIN_GROUPED_BLANK_SHARE * is_read.sum()
        is_same |= is_blank & is_often & ~(repeats & ~(is_blank | is_same)[is_read][1:]).any()
    written = np.where(is_same | is_blank, 0, np.arange(len(column)))
    return column[np.where(is_same, np.maximum.accumulate(written), np.arange(len(column)))]


def _section_districts(table: Table, rows: Indices, finder: DistrictFinder) -> dict[int, str]:
    """The rows such as "District: Kota" that head their gauges, by position."""
    header, sections = table.header, dict[int, str]()
    if Role.DISTRICT in header.roles or not PLACE_ROLES & set(header.roles):
        return sections
    cells, gauge_column = table.sheet.cells[rows], header.roles.get(Role.GAUGE)
    is_alone = np.count_nonzero(cells, axis=1) == 1
    # A bare name among the gauges is one that did not report, unless it comes first and lacks
    # the serial number or the date that gauges have.
    marks = [at for at in range(cells.shape[1]) if at not in {gauge_column, *header.rain_columns}]
    is_marked = is_alone[:1].any() and cells[~is_alone][:EDGE_ROWS, marks].all(axis=0).any()
    for at in np.flatnonzero(is_alone).tolist():
        text = _line(cells[at])
        district = title_district([text], finder)
        is_bare = cells[at, gauge_column or 0] and not re.search("(?i)dist|जिला", text)
        # Among bare headings, a misspelt one must not leave its gauges in the district above.
        if (is_marked and (district or 0 in sections)) if is_bare else district:
            sections[at] = district or text
    return sections


def _labels_across(
    table: Table, options: TableOptions, finder: DistrictFinder
) -> tuple[dict[str, list[str]], list[int]]:
    """What the header, and any rows beside it such as "District", say of each column of rain."""
    header, cells = table.header, table.sheet.cells
    labels: dict[str, list[str]] = {HEADING: header.rain_headings}
    if header.layout != Layout.PLACE_COLUMNS:
        return labels, []
    rows = []
    for row in [*table.title_rows[:EDGE_ROWS], *table.rows[:EDGE_ROWS].tolist()]:
        found, values = (
            role_of(cells[row, header.roles[Role.DATE]]),
            cells[row, header.rain_columns],
        )
        names = list(filter(None, values))
        if values[0] and row < header.row and all(title_district([n], finder) for n in names):
            found = found or (Role.DISTRICT, 0)
        if (
            names
            and found
            and found[0] in {Role.DISTRICT, Role.CODE, Role.LATITUDE, Role.LONGITUDE}
        ):
            # A district's cell is often merged across its gauges.
            merged = pd.Series(values).mask(values == "").ffill().fillna("")
            labels[found[0]] = list(map(str, merged if found[0] == Role.DISTRICT else values))
            rows.append(row)
    places = pd.DataFrame([_split_heading(bare_name(each), finder) for each in labels[HEADING]])
    are_districts = np.mean([finder.resembles(name) for name in places[Role.GAUGE]]) > MOST
    are_gauges = options.district or rows or Role.DISTRICT in places or not are_districts
    if options.places == Places.DISTRICTS or not (options.places or are_gauges):
        places[Role.DISTRICT] = places.pop(Role.GAUGE)
    return {str(role): list(texts) for role, texts in places.fillna("").items()} | labels, rows


def _split_heading(heading: str, finder: DistrictFinder) -> dict[Role, str]:
    """Its district or state may stand beside a name: "Mount Abu (Sirohi)", "Sirohi / Mount Abu"."""
    if match := re.fullmatch(r"(.+?) ?(?:[(,/|:]| - ) ?(.+?)\)?", heading):
        if is_our_state(match[2]) or _UTTAR_PRADESH.search(match[2]):
            return {Role.GAUGE: match[1], Role.STATE: match[2]}
        for name, district in (match.groups(), match.groups()[::-1]):
            if finder.named(district):
                return {Role.GAUGE: name, Role.DISTRICT: district}
    return {Role.GAUGE: heading}

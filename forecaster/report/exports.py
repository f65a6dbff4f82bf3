"""A query's result as a workbook, or as a map layer."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forecaster.config import load_config
from forecaster.errors import ForecasterError, UsageError
from forecaster.geography.areas import DISTRICTS_33, Area, Gazetteer
from forecaster.home import Home
from forecaster.store.queries import Answer

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

# Excel's limits.
MAX_SHEET_ROWS = 1_048_575
MAX_CELL_LETTERS = 32_767
DATE_FORMATS = {"date": "yyyy-mm-dd", "timestamp": "yyyy-mm-dd hh:mm:ss"}
MIN_COLUMN_WIDTH = {"date": 12, "timestamp": 20, "varchar": 16}

AREA_COLUMNS = ("area", "district")
# Each row carries its area's whole outline, of a kilobyte or two.
MAX_FEATURES = 200_000


def write_workbook(answer: Answer, path: Path) -> None:
    import xlsxwriter

    answer = _within_limit(answer, MAX_SHEET_ROWS, "a sheet")
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, _write_text)
        for at, (name, kind) in enumerate(answer.types.items()):
            style = book.add_format({"num_format": DATE_FORMATS.get(kind, "General")})
            sheet.set_column(at, at, max(len(name) + 2, MIN_COLUMN_WIDTH.get(kind, 9)), style)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, answer.columns, book.add_format({"bold": True}))
        for number, row in enumerate(answer.sheet_rows(), start=1):
            sheet.write_row(number, 0, row)


def _write_text(sheet: "Worksheet", row: int, column: int, text: str, style: Any = None) -> Any:
    """Never as a formula, a link or a number."""
    if len(text) > MAX_CELL_LETTERS:
        raise ForecasterError(
            f"Row {row}, column {column + 1} has more than the {MAX_CELL_LETTERS:,} letters that "
            "a cell holds. Write a .csv or .parquet file instead."
        )
    if text.startswith("<r>"):
        # The library would take this for its own markup, unless it comes in pieces.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, style)


def write_geojson(answer: Answer, path: Path, query: str, area_set: str, home: Home) -> list[str]:
    """A feature for each row. Returns the names that have no outline.

    `area_set` is the set that the user chose, if any.
    """
    from forecaster.geography.geojson import geometries_of
    from forecaster.report.summaries.credits import boundary_credit
    from forecaster.store.areas import read_atlas

    columns = {name.lower(): name for name in answer.columns}
    if not (column := next((columns[each] for each in AREA_COLUMNS if each in columns), None)):
        raise UsageError("A .geojson file needs a column named area or district; select one.")
    answer, atlas = _within_limit(answer, MAX_FEATURES, "a map layer"), read_atlas(answer.db)
    labels = answer.distinct(columns.get("area_set"), column)
    if "area_set" in columns:
        areas = {(of, name): atlas.find(name or "", sets=[of or ""]) for of, name in labels}
    else:
        usual = DISTRICTS_33 if column.lower() == "district" else _desk_map(home)
        names = {name for _, name in labels if name}
        sets = [area_set] if area_set else _likely_sets(atlas, names, query, usual)
        areas = {(None, name): atlas.find(name or "", sets=sets) for _, name in labels}
    found = {label: area for label, area in areas.items() if area}
    geometries = geometries_of(atlas, found.values())
    shapes = {label: geometries[area] for label, area in found.items()}
    features = (
        f'{{"type": "Feature", "properties": {row}, "geometry": {shapes.get((of, name), "null")}}}'
        for of, name, row in answer.labelled_json_rows(columns.get("area_set"), column)
    )
    _write_collection(path, features, boundary_credit(found.values()))
    return sorted({repr(name) for of, name in areas if (of, name) not in found})


def _desk_map(home: Home) -> str:
    return load_config(home.config_file).report.map


def _likely_sets(gazetteer: Gazetteer, names: Collection[str], query: str, usual: str) -> list[str]:
    """Where to look for bare names, best first: Jodhpur is two districts and a division."""

    def fit(area_set: str) -> tuple[bool, ...]:
        held = sum(Area(area_set, name) in gazetteer for name in names)
        size = sum(area.area_set == area_set for area in gazetteer)
        return held == len(names), f"'{area_set}'" in query, held == size, area_set == usual

    return sorted(gazetteer.sets, key=fit, reverse=True)


def _write_collection(path: Path, features: Iterable[str], credit: str) -> None:
    # GIS programs show a layer's description, and web maps its attribution.
    credits = dict.fromkeys(("description", "attribution"), credit) if credit else {}
    opening = json.dumps({"type": "FeatureCollection"} | credits, ensure_ascii=False)[:-1]
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{opening}, "features": [')
        file.writelines(f"{',' * bool(at)}\n{text}" for at, text in enumerate(features))
        file.write("\n]}\n")


def _within_limit(answer: Answer, max_rows: int, holder: str) -> Answer:
    if held := answer.held(max_rows):
        return held
    raise ForecasterError(
        f"The result has more than the {max_rows:,} rows that {holder} holds. "
        "Narrow the query, or write a .csv or .parquet file."
    )

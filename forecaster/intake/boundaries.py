"""An office's own set of areas: reading its GeoJSON file, and giving each area its past."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from forecaster.errors import ForecasterError, UsageError
from forecaster.geography.areas import SHIPPED_SETS, Area, AreaKind, name_key
from forecaster.geography.atlas import MIN_COVER, Atlas
from forecaster.geography.grids import WINDOW
from forecaster.geography.land import Land
from forecaster.geography.polygons import Polygon, land_of
from forecaster.intake.input_files import check_size
from forecaster.quality.settling import settle_figures
from forecaster.rain.normals import gauged_shares
from forecaster.store.areas import put_own_set, read_atlas
from forecaster.store.batches import add_batch, changed_span
from forecaster.store.connection import Database, transaction

# The state has about 350 blocks and 430 tehsils, and their survey boundaries take some 50 MB.
MAX_AREAS = 1000
MAX_BYTES = 200 * 10**6
MAX_NAME_BYTES = 150
MAX_FAULTS_NAMED = 5
SET_NAME = re.compile(r"[a-z][a-z0-9_-]{0,29}")
# A set of one of these names would give its reports the file names of shipped ones.
RESERVED_NAMES = (*SHIPPED_SETS, AreaKind.DISTRICT, AreaKind.DIVISION, AreaKind.CATCHMENT)


def read_boundaries(path: Path, area_set: str, *, name_from: str | None) -> dict[Area, Land]:
    """Every feature as an area. If any is at fault, the whole file is refused."""
    if not SET_NAME.fullmatch(area_set) or area_set in RESERVED_NAMES:
        raise UsageError(
            f"--set {area_set!r} cannot be used. Give a short name in small letters, such as "
            f"blocks, that is none of {', '.join(RESERVED_NAMES)}."
        )
    features = _features(path)
    name_from = _name_property(path, features, name_from)
    land: dict[Area, Land] = {}
    taken: dict[str, int] = {}
    faults = []
    for number, feature in enumerate(features, start=1):
        name = _text(_properties(feature).get(name_from))
        try:
            _check_name(name, name_from, taken.setdefault(name_key(name), number), number)
            land[Area(area_set, name)] = _land(feature.get("geometry"))
        except ValueError as error:
            faults.append(f"feature {number}{f' ({name[:40]})' if name else ''} {error}")
    if faults:
        more = f" And {len(faults) - MAX_FAULTS_NAMED} more." * (len(faults) > MAX_FAULTS_NAMED)
        raise ForecasterError(
            f"{path}: {'; '.join(faults[:MAX_FAULTS_NAMED])}.{more} Nothing was added."
        )
    return dict(sorted(land.items()))


def put_area_set(db: Database, area_set: str, land: Mapping[Area, Land], *, now: datetime) -> None:
    """Add a set, or put it in place of one of that name. With no land, the set is removed."""
    with transaction(db):
        others = {area.slug: area for area in read_atlas(db) if area.area_set != area_set}
        if clash := next((area for area in land if area.slug in others), None):
            raise ForecasterError(
                f"The report of {clash.title} would take the place of that of "
                f"{others[clash.slug].title}. Give the set another name."
            )
        span = changed_span(db, after_batch=0)
        batch_id = add_batch(db, "areas", area_set, now=now)
        put_own_set(db, batch_id, area_set, land)
        if span and land:
            settle_figures(db, read_atlas(db).districts.with_areas(land), *span)


def _features(path: Path) -> list[dict[str, Any]]:
    check_size(str(path), path.stat().st_size, MAX_BYTES)
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ForecasterError(
            f"{path} is not GeoJSON ({error}). Export the layer as GeoJSON, in UTF-8."
        ) from None
    kind = document.get("type") if isinstance(document, dict) else None
    features = {"FeatureCollection": kind and document.get("features"), "Feature": [document]}.get(
        str(kind)
    )
    if not (
        features and isinstance(features, list) and all(isinstance(each, dict) for each in features)
    ):
        raise ForecasterError(
            f"{path} holds no named features (its type is {kind}). Export the layer as a GeoJSON "
            "FeatureCollection."
        )
    if len(features) > MAX_AREAS:
        raise ForecasterError(
            f"{path} has {len(features):,} features, past the limit of {MAX_AREAS:,}. Split it."
        )
    return features


def _name_property(path: Path, features: Sequence[dict[str, Any]], wanted: str | None) -> str:
    held = list(dict.fromkeys(key for feature in features for key in _properties(feature)))
    alike = [key for key in held if key.casefold() == (wanted or "name").casefold()]
    if alike:
        return wanted if wanted in alike else alike[0]
    advice = (
        f"Say which property holds the names with --name-from; it has {', '.join(held[:20])}."
        if held
        else "Give each feature a property `name`."
    )
    raise ForecasterError(
        f"{path}: its areas are unnamed, with no property {wanted or 'name'!r}. {advice}"
    )


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    properties = feature.get("properties")
    return properties if isinstance(properties, dict) else {}


def _text(value: object) -> str:
    text = str(value) if isinstance(value, str | int | float) else ""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _check_name(name: str, name_from: str, first_number: int, number: int) -> None:
    if not name_key(name):
        raise ValueError(f"is unnamed: fill in its {name_from!r}")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise ValueError("has a name too long for a file's: shorten it")
    if first_number != number:
        raise ValueError(f"has the same name as feature {first_number}: rename or merge them")


def _land(geometry: object) -> Land:
    polygon = _polygon(geometry)
    west, south, east, north = polygon.bounds
    if max(abs(west), abs(east)) > 360 or max(abs(south), abs(north)) > 90:
        raise ValueError(
            f"is projected, with coordinates such as {west:,.0f}: export it in longitude and "
            "latitude (EPSG:4326)"
        )
    if not shapely.box(*WINDOW.bounds).contains(polygon):
        is_swapped = shapely.box(*WINDOW.bounds).contains(shapely.box(south, west, north, east))
        raise ValueError(
            "reaches outside the stored window, "
            f"{WINDOW.latitudes[0]:g}-{WINDOW.latitudes[-1]:g} N and "
            f"{WINDOW.longitudes[0]:g}-{WINDOW.longitudes[-1]:g} E: "
            + ("its latitude and longitude are swapped" if is_swapped else "cut it or leave it out")
        )
    if not polygon.is_valid:
        raise ValueError(
            f"is an invalid polygon ({shapely.is_valid_reason(polygon)}): repair it, as with "
            "Fix geometries in QGIS"
        )
    land, area = land_of(polygon), Area("", "")
    if gauged_shares(Atlas((area,), {area: land}))[0] < MIN_COVER:
        raise ValueError(
            "lies mostly outside India's land, where IMD has no readings: leave it out"
        )
    return land


def _polygon(geometry: object) -> Polygon:
    try:
        shape = shapely.force_2d(shapely.from_geojson(json.dumps(geometry), on_invalid="raise"))
    except (shapely.errors.ShapelyError, ValueError):
        raise ValueError("has a missing or invalid geometry: draw it again") from None
    if shape.is_empty or shapely.get_dimensions(shape) != 2 or not np.isfinite(shape.bounds).all():
        what = "empty" if shape.is_empty else f"a {shape.geom_type}"
        raise ValueError(f"is {what}, not a polygon: leave it out")
    return shape

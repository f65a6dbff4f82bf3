"""Accumulated rain from GRIB2.

The decoder only unpacks the values. It takes ECMWF's rain for freezing rain, so the parameter, the
hours and the grid are read here, from the octets that the WMO's Manual on Codes (FM 92) numbers.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.grids import Rain
from forecaster.intake.guidance.accumulations import IMPOSSIBLE_MEAN_MM, Accumulation
from forecaster.intake.guidance.grib_sections import (
    END,
    INDICATOR_BYTES,
    START,
    Section,
    split_sections,
    unpack,
)
from forecaster.intake.guidance.regridding import Regridder

ECMWF, NCEP = 98, 7
MOISTURE = (0, 1)
TOTAL_PRECIPITATION = (8, 52)
ECMWF_TOTAL_IN_METRES = 193
ACCUMULATION = 1
# The product templates for a span of time, and the octets that each puts before that span.
SINGLE_RUN, MEMBER, DERIVED = 8, 11, 12
EXTRA_OCTETS = {SINGLE_RUN: 0, MEMBER: 3, DERIVED: 2}
MEANS_OF_MEMBERS = (0, 1)
HOURS_PER_UNIT = {0: 1 / 60, 1: 1, 2: 24, 10: 3, 11: 6, 12: 12, 13: 1 / 3600}
# ECMWF numbers the versions of AIFS from 1, and those of IFS are past 100.
FIRST_IFS_PROCESS = 100
WESTWARDS, ACROSS_THE_ROWS = 0x80, 0x30
# The globe at 0.05 degree.
MAX_POINTS = 7200 * 3601
# The globe's mean is about 2.5 mm a day, and its wettest point gets hundreds.
LEAST_GLOBAL_MEAN_MM, LEAST_GLOBAL_PEAK_MM = 0.01, 1


def is_grib(content: bytes) -> bool:
    return content.startswith(START) and content[7:8] in (b"\1", b"\2")


def read_grib(content: bytes) -> Iterator[Accumulation]:
    """Every message of accumulated rain; the other parameters are passed over."""
    start = 0
    while (start := content.find(START, start)) >= 0:
        if content[start + 7 : start + 8] == b"\1":
            raise ForecasterError("it is GRIB1. Convert it, as with `grib_set -s edition=2`.")
        size = int.from_bytes(content[start + 8 : start + INDICATOR_BYTES])
        message = content[start : start + size]
        if len(message) < size or not message.endswith(END):
            raise ForecasterError(f"the message at byte {start:,} is cut short. Copy it again.")
        if accumulation := _read_message(message):
            yield accumulation
        start += size


def _read_message(message: bytes) -> Accumulation | None:
    sections = split_sections(message)
    origin, product = sections[1], sections[4]
    mm_per_unit = _mm_per_unit(message[6], origin.at(6, 7), product)
    if mm_per_unit is None:
        return None
    run_at, (start_hour, hours) = _run_start(origin), _span(product)
    if not hours:
        return None
    shape, is_global, grid = _grid(sections[3])
    field_mm = unpack(message, sections, shape) * np.float32(mm_per_unit)
    if is_global:
        _check_global(field_mm, days=hours / 24)
    return Accumulation(
        run_at,
        start_hour,
        start_hour + hours,
        grid.window_mm(field_mm[np.ix_(grid.rows, grid.columns)]),
        version=str(product.at(14)),
        model=_model(origin.at(6, 7), product),
        member=product.at(36) if product.at(8, 9) == MEMBER else None,
    )


def _mm_per_unit(discipline: int, centre: int, product: Section) -> int | None:
    """None for anything but accumulated rain, such as an ensemble's spread of it."""
    template, number = product.at(8, 9), product.at(11)
    if (
        (discipline, product.at(10)) != MOISTURE
        or template not in EXTRA_OCTETS
        or product.at(47 + EXTRA_OCTETS[template]) != ACCUMULATION
        or (template == DERIVED and product.at(35) not in MEANS_OF_MEMBERS)
    ):
        return None
    if (centre, number) == (ECMWF, ECMWF_TOTAL_IN_METRES):
        return 1000
    return 1 if number in TOTAL_PRECIPITATION else None


def _run_start(origin: Section) -> datetime:
    month, day, hour, minute = map(origin.at, range(15, 19))
    try:
        return datetime(origin.at(13, 14), month, day, hour, minute, tzinfo=UTC)
    except ValueError as error:
        raise ForecasterError(f"a message's date is damaged ({error}). Copy it again.") from None


def _span(product: Section) -> tuple[float, float]:
    """The hour of the run at which the accumulation begins, and its length in hours."""
    extra = EXTRA_OCTETS[product.at(8, 9)]
    start_unit, length_unit = product.at(18), product.at(49 + extra)
    if not {start_unit, length_unit} <= HOURS_PER_UNIT.keys():
        raise ForecasterError("a message counts its steps in a unit longer than a day, or in none.")
    return (
        round(product.at(19, 22) * HOURS_PER_UNIT[start_unit], 4),
        round(product.at(50 + extra, 53 + extra) * HOURS_PER_UNIT[length_unit], 4),
    )


@lru_cache(maxsize=4)
def _grid(section: Section) -> tuple[tuple[int, int], bool, Regridder]:
    """Its shape, whether it covers the globe, and the way from it to the window."""
    columns, rows, scanning = section.at(31, 34), section.at(35, 38), section.at(72)
    if section.at(13, 14) != 0 or scanning & ACROSS_THE_ROWS or rows * columns != section.at(7, 10):
        raise ForecasterError(
            "its grid is not rows of latitude and columns of longitude. Regrid it, as with "
            "`cdo remapcon`."
        )
    if rows * columns > MAX_POINTS:
        raise ForecasterError(f"its grid has more than {MAX_POINTS:,} points. Cut out India.")
    first_latitude, first_longitude, last_latitude, last_longitude = (
        section.signed(octet, octet + 3) / 1e6 for octet in (47, 51, 56, 60)
    )
    direction = -1 if scanning & WESTWARDS else 1
    width = (direction * (last_longitude - first_longitude)) % 360 or 360
    grid = Regridder.from_axes(
        np.linspace(first_latitude, last_latitude, rows),
        first_longitude + direction * np.linspace(0, width, columns),
    )
    return (rows, columns), width > 350 and abs(last_latitude - first_latitude) > 170, grid


def _check_global(field_mm: Rain, *, days: float) -> None:
    """It rains somewhere every day, so a wrong unit shows even when the window is dry."""
    given_mm = field_mm[np.isfinite(field_mm)]
    if not given_mm.any():
        return
    mean_mm, peak_mm = given_mm.mean() / days, given_mm.max() / days
    is_too_little = mean_mm < LEAST_GLOBAL_MEAN_MM and peak_mm < LEAST_GLOBAL_PEAK_MM
    if is_too_little or mean_mm > IMPOSSIBLE_MEAN_MM:
        raise ForecasterError(
            f"it gives the globe {mean_mm:,.4g} mm a day, where about 2.5 falls. Its unit must be "
            "wrong."
        )


def _model(centre: int, product: Section) -> str | None:
    is_single = product.at(8, 9) == SINGLE_RUN
    if centre == ECMWF and is_single:
        return "ifs" if product.at(14) >= FIRST_IFS_PROCESS else "aifs"
    if centre == NCEP:
        return "gfs" if is_single else "gefs"
    return None

"""Where each fetched model's runs lie, and which steps make rain days. It loads no array library.

The makers have moved their files several times, and an archived run stays at its original path.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import zip_longest

from forecaster.rain.guidance import day_bounds


def _utc(year: int, month: int, day: int, hour: int = 0) -> datetime:
    return datetime(year, month, day, hour, tzinfo=UTC)


@dataclass(frozen=True)
class Step:
    """One message of accumulated rain."""

    run_at: datetime
    start_hour: int
    end_hour: int


@dataclass(frozen=True)
class Extent:
    first_byte: int
    size_bytes: int | None
    """None if it reaches to the end of the file."""


@dataclass(frozen=True)
class Product:
    model: str
    section: str
    """Of [sources] in the settings."""
    archived_from: datetime
    published_after: timedelta
    """The least time from a run's start until it is whole."""
    run_megabytes: int
    steps: Callable[[datetime, int], list[Step] | None]
    """Those that give a run's first so many rain days; None if it does not reach so far."""
    paths: Callable[[Step], list[tuple[str, str]]]
    """Of the index and the data, below a root. More than one pair where a move's date is unsure."""
    find: Callable[[str, Step], Extent | None]
    """Looks a step up in its index."""
    corrupt_runs: tuple[datetime, ...] = ()


def _either_side(run_at: datetime, days: int, published: list[int]) -> list[Step] | None:
    """For totals from hour 0: the steps at, or else around, the bounds of the rain days."""
    bounds = day_bounds(run_at, days)
    if bounds[-1] > published[-1]:
        return None
    hours = {max(hour for hour in published if hour <= bound) for bound in bounds}
    hours |= {min(hour for hour in published if hour >= bound) for bound in bounds}
    return [Step(run_at, 0, hour) for hour in sorted(hours - {0})]


def _ifs_steps(run_at: datetime, days: int) -> list[Step] | None:
    if run_at.hour in (0, 12):
        return _either_side(run_at, days, [*range(0, 144, 3), *range(144, 241, 6)])
    last_hour = 144 if run_at >= _utc(2024, 11, 12, 6) else 90
    return _either_side(run_at, days, list(range(0, last_hour + 1, 3)))


def _aifs_steps(run_at: datetime, days: int) -> list[Step] | None:
    return _either_side(run_at, days, list(range(0, 361, 6)))


def _gefs_steps(run_at: datetime, days: int) -> list[Step] | None:
    """Its totals restart every six hours, and each rain day begins halfway through six."""
    bounds = [int(hour) for hour in day_bounds(run_at, days)]
    hours = {*bounds, *range(bounds[0] + 3, bounds[-1], 6)}
    return [Step(run_at, (hour - 1) // 6 * 6, hour) for hour in sorted(hours)]


def _ecmwf_paths(step: Step, folders: list[str], streams: list[str]) -> list[tuple[str, str]]:
    stems = [
        f"{step.run_at:%Y%m%d/%H}z/{folder}/{stream}/"
        f"{step.run_at:%Y%m%d%H}0000-{step.end_hour}h-{stream}-fc"
        for folder in folders
        for stream in streams
    ]
    return [(f"{stem}.index", f"{stem}.grib2") for stem in stems]


def _moved(run_at: datetime, old: str, new: str, moved_on: datetime) -> list[str]:
    """Reports of each move differ by a day, so both names are tried on that day and the next."""
    return [new] * (run_at >= moved_on) + [old] * (run_at < moved_on + timedelta(days=2))


def _ifs_paths(step: Step) -> list[tuple[str, str]]:
    run_at = step.run_at
    if run_at < _utc(2024, 2, 28):
        folders = _moved(run_at, "0p4-beta", "0p25", _utc(2024, 2, 1))
    else:
        folders = _moved(run_at, "0p25", "ifs/0p25", _utc(2024, 2, 28))
    is_main = run_at.hour in (0, 12)
    streams = ["oper"] if is_main else _moved(run_at, "scda", "oper", _utc(2026, 5, 12))
    return _ecmwf_paths(step, folders, streams)


def _aifs_paths(step: Step) -> list[tuple[str, str]]:
    folders = _moved(step.run_at, "aifs/0p25", "aifs-single/0p25", _utc(2025, 2, 25))
    return _ecmwf_paths(step, folders, ["oper"])


def _gefs_paths(step: Step) -> list[tuple[str, str]]:
    path = (
        f"gefs.{step.run_at:%Y%m%d/%H}/atmos/pgrb2sp25/"
        f"geavg.t{step.run_at:%H}z.pgrb2s.0p25.f{step.end_hour:03}"
    )
    return [(f"{path}.idx", path)]


def _find_in_ecmwf_index(index: str, _: Step) -> Extent | None:
    """A line of JSON for each message."""
    for entry in map(json.loads, filter(str.strip, index.splitlines())):
        if entry.get("param") == "tp":
            return Extent(int(entry["_offset"]), int(entry["_length"]))
    return None


def _find_in_noaa_index(index: str, step: Step) -> Extent | None:
    """Lines of `number:offset:run:name:level:hours`. A message ends where the next begins."""
    entries = [line.split(":") for line in index.splitlines() if line.strip()]
    wanted = ["APCP", "surface", f"{step.start_hour}-{step.end_hour} hour acc fcst"]
    for entry, following in zip_longest(entries, entries[1:]):
        if entry[3:6] == wanted:
            return Extent(int(entry[1]), int(following[1]) - int(entry[1]) if following else None)
    return None


PRODUCTS = (
    Product(
        "ifs",
        "ecmwf",
        archived_from=_utc(2022, 1, 21),
        published_after=timedelta(hours=6, minutes=20),
        run_megabytes=5,
        steps=_ifs_steps,
        paths=_ifs_paths,
        find=_find_in_ecmwf_index,
    ),
    Product(
        "aifs",
        "ecmwf",
        archived_from=_utc(2024, 4, 1),
        published_after=timedelta(hours=5, minutes=20),
        run_megabytes=10,
        steps=_aifs_steps,
        paths=_aifs_paths,
        find=_find_in_ecmwf_index,
        # Their fields were shifted by 180 degrees of longitude.
        corrupt_runs=(*(_utc(2026, 5, 12, hour) for hour in (6, 12, 18)), _utc(2026, 5, 13)),
    ),
    Product(
        "gefs",
        "gefs",
        archived_from=_utc(2020, 9, 23, 12),
        published_after=timedelta(hours=6),
        run_megabytes=9,
        steps=_gefs_steps,
        paths=_gefs_paths,
        find=_find_in_noaa_index,
    ),
)

"""Both sides of the quality stage on IMD's real record: floods believed, and faults caught.

    python -m tests.benchmarks.quality DATA [--trials 200]

DATA holds imd_1deg/ and the real-time days as imd_realtime_*.zip. The grids are real. There is no
real record of the district table or of gauges, so those are made from the grid with random error.
"""

import argparse
import zipfile
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from tabulate import tabulate

from forecaster.geography.grids import COARSE, FINE, regional_field
from forecaster.intake.grids.imd import read_grid_file
from forecaster.quality.points import PointKind, Region
from forecaster.quality.wettest_days import compute_records
from forecaster.quality.year_faults import find_year_faults
from forecaster.rain.calendar import month_of, year_of
from forecaster.rain.classes import HEAVY_MM
from forecaster.rain.gauges import Site
from tests.offices import gauge_network
from tests.source_readings import REGION, gauge_readings, grid_readings, judged, table_readings
from tests.weather import ATLAS, DISTRICTS

CORRUPT_YEAR = 2010
FIRST_UNSEEN_YEAR = 1971
FLOODS = ("2006-08", "2017-07")
# A trial is this many days, and the fault is in the last.
DAYS = 4
GAUGES = REGION.gauges(
    [
        Site(each["district"], "", "", each["latitude"], each["longitude"], gauge_id=number)
        for number, each in enumerate(gauge_network(330))
    ]
)


@dataclass(frozen=True)
class Days:
    first_date: np.datetime64
    grid: np.ndarray
    table: np.ndarray
    gauges: np.ndarray
    season_mm: np.ndarray
    """Each district's total before the first day."""

    def readings(self, source):
        if source == "gauges":
            return gauge_readings(self.first_date, GAUGES, self.gauges)
        return {"grid": grid_readings, "table": table_readings}[source](
            self.first_date, getattr(self, source)
        )


def read_record(folder):
    """The dates and (days, rows, columns) of the 1 degree years and of the real-time days."""
    files = [[(path.name, path.read_bytes()) for path in (folder / "imd_1deg").glob("*.nc")], []]
    for archive in map(zipfile.ZipFile, folder.glob("imd_realtime_*.zip")):
        files[1] += [(name, archive.read(name)) for name in archive.namelist() if ".grd" in name]
    for named in files:
        grids = [read_grid_file(name, content, today=date.max) for name, content in named]
        first_date = min(grid.dates[0] for grid in grids)
        dates = np.arange(first_date, max(grid.dates[-1] for grid in grids) + 1)
        rain_mm = np.full((len(dates), *grids[0].grid.shape), np.nan, np.float32)
        for grid in grids:
            rain_mm[(grid.dates - first_date).astype(int)] = grid.rain_mm
        yield dates, rain_mm


def made_sources(first_date, grid_mm, random, season_mm=0):
    grid = FINE if grid_mm.shape[1:] == FINE.shape else COARSE
    district_mm = DISTRICTS.grid_means(grid_mm, grid)
    cell_mm = grid_mm.reshape(len(grid_mm), -1)[:, grid.cell_of(GAUGES.latitude, GAUGES.longitude)]
    table_mm = district_mm * random.lognormal(0, 0.25, district_mm.shape)
    gauge_mm = cell_mm * random.gamma(3, 1 / 3, cell_mm.shape)
    return Days(first_date, grid_mm.copy(), table_mm.round(1), gauge_mm.round(1), season_mm)


def share(is_kept):
    return f"{is_kept.sum():,} of {is_kept.size:,} ({is_kept.mean():.1%})" if is_kept.size else "-"


def believed(readings, is_counted=True, kind=None, from_mm=HEAVY_MM):
    layer = readings.layers[kind] if kind else next(iter(readings.layers.values()))
    is_heavy = (layer.sent_mm >= from_mm) & layer.points.is_reported & is_counted
    return share(np.isfinite(layer.believed_mm[is_heavy]))


def judged_grid(dates, rain_mm, region=REGION):
    grid = grid_readings(dates[0], rain_mm, region)
    layers = {layer.points.kind: layer.sent_mm for layer in grid.cell_layers}
    return judged(grid, year_faults=list(find_year_faults(grid.source, dates, layers, region)))


def floods_believed(coarse, fine, random):
    dates, rain_mm = coarse
    is_sound = year_of(dates) != CORRUPT_YEAR
    grid = judged_grid(dates, rain_mm)
    yield "1 degree grid alone, district-days", believed(grid, is_sound[:, None])
    for month in FLOODS:
        is_in = (dates.astype("datetime64[M]") == np.datetime64(month))[:, None]
        yield f"  of which {month}", believed(grid, is_in)
    is_seen = year_of(dates) < FIRST_UNSEEN_YEAR
    records_mm = compute_records(regional_field(rain_mm[is_seen], COARSE), dates[is_seen])
    unseen = judged_grid(dates[~is_seen], rain_mm[~is_seen], Region(ATLAS, records_mm))
    label = f"  from {FIRST_UNSEEN_YEAR}, with the season's records of earlier years"
    yield label, believed(unseen, is_sound[~is_seen, None])
    real_time = judged_grid(*fine)
    yield "0.25 degree grid alone, district-days", believed(real_time)
    yield "  cell-days in the state and its catchments", believed(real_time, kind=PointKind.WINDOW)
    rain_mm = np.where(is_sound[:, None, None], rain_mm, np.nan)[~is_seen]
    days = made_sources(dates[~is_seen][0], rain_mm, random)
    for source in ("table", "gauges"):
        yield (
            f"made {source} alone, from {FIRST_UNSEEN_YEAR}",
            believed(judged(days.readings(source))),
        )
    sources = [days.readings(source) for source in ("gauges", "table", "grid")]
    judged(*sources)
    for source, readings in zip(("made gauges", "made table", "grid"), sources, strict=True):
        yield f"{source} beside the other two", believed(readings)


# Each fault spoils the last day, and gives the districts or gauges whose reading it made false.
def cell_of_999(days, random):
    district = random.integers(len(DISTRICTS))
    at = REGION.districts.latitude[district], REGION.districts.longitude[district]
    grid = FINE if days.grid.shape[1:] == FINE.shape else COARSE
    days.grid[-1].flat[grid.cell_of(*at)] = random.choice([888, 999])
    return district


def lone_cell(days, random):
    district = cell_of_999(days, random)
    days.grid[-1][days.grid[-1] >= 888] = random.uniform(150, 400)
    return district


def filler(days, random):
    days.grid[-1] = np.where(np.isnan(days.grid[-1]), np.nan, random.choice([99.9, 888, 999]))
    return slice(None)


def flipped(days, random):
    days.grid[-1] = days.grid[-1, ::-1]
    return slice(None)


def zeros(source):
    def spoil(days, random):
        getattr(days, source)[-1] *= 0
        return slice(None)

    return spoil


def repeated(source):
    def spoil(days, random):
        getattr(days, source)[:] = getattr(days, source)[-1]
        return slice(None)

    return spoil


def one_false(source, *, tenfold):
    def spoil(days, random):
        rain_mm = getattr(days, source)[-1]
        places = np.flatnonzero(rain_mm >= (12 if tenfold else 0))
        if not places.size:
            return None
        place = random.choice(places)
        rain_mm[place] = 10 * rain_mm[place] if tenfold else random.uniform(250, 900)
        return place

    return spoil


def totals(*, daily):
    def spoil(days, random):
        totals_mm = days.season_mm + np.nancumsum(days.table, axis=0)
        days.table[0 if daily else -1 :] = totals_mm[0 if daily else -1 :]
        return slice(None)

    return spoil


def centimetres(days, random):
    days.gauges[-1] /= 10
    return days.gauges[-1] >= 1.6


def a_day_late(days, random):
    true_mm = days.gauges[-1].copy()
    days.gauges[1:], days.gauges[0] = days.gauges[:-1].copy(), np.nan
    off_mm = np.nan_to_num(days.gauges[-1] - true_mm) @ GAUGES.shares / GAUGES.shares.sum(axis=0)
    return np.abs(off_mm)[GAUGES.district] >= 30


FAULTS = (
    ("one cell of 888 or 999", "grid", cell_of_999),
    ("one cell of 150-400 mm", "grid", lone_cell),
    ("a filler in every cell", "grid", filler),
    ("flipped north to south", "grid", flipped),
    ("one day for every date", "grid", repeated("grid")),
    ("zero everywhere", "grid", zeros("grid")),
    ("one district of 250-900 mm", "table", one_false("table", tenfold=False)),
    ("one district tenfold, to 120 mm or more", "table", one_false("table", tenfold=True)),
    ("one day for every date", "table", repeated("table")),
    ("zero everywhere", "table", zeros("table")),
    ("season totals for one day", "table", totals(daily=False)),
    ("season totals every day", "table", totals(daily=True)),
    ("one gauge of 250-900 mm", "gauges", one_false("gauges", tenfold=False)),
    ("one gauge tenfold, to 120 mm or more", "gauges", one_false("gauges", tenfold=True)),
    ("centimetres as mm", "gauges", centimetres),
    ("a day late, and 30 mm out", "gauges", a_day_late),
)


def wet_days(record, random):
    """Trials that end on a monsoon day with rain in four districts, from each grid in turn."""
    choices = []
    for dates, rain_mm in record:
        mean_mm = DISTRICTS.grid_means(rain_mm, FINE if rain_mm.shape[1:] == FINE.shape else COARSE)
        is_wet = ((mean_mm >= 2.5).sum(axis=1) >= 4) & np.isin(month_of(dates), (6, 7, 8, 9))
        is_wet &= (year_of(dates) != CORRUPT_YEAR) & (np.arange(len(dates)) >= DAYS)
        choices.append((dates, rain_mm, mean_mm, np.flatnonzero(is_wet)))
    while True:
        for dates, rain_mm, mean_mm, wet in choices:
            start = random.choice(wet) - DAYS + 1
            june = np.searchsorted(dates, np.datetime64(f"{year_of(dates[start])}-06-01"))
            season_mm = np.nansum(mean_mm[june:start], axis=0)
            yield made_sources(dates[start], rain_mm[start : start + DAYS], random, season_mm)


def is_caught(days, source, places, others):
    """Nine in ten of the false readings are withheld."""
    readings = judged(days.readings(source), *map(days.readings, others))
    layer = next(iter(readings.layers.values()))
    is_left = np.isfinite(layer.believed_mm[-1, places])
    return (
        bool(readings.doubts)
        and is_left.sum() <= 0.1 * np.isfinite(layer.sent_mm[-1, places]).sum()
    )


def faults_caught(record, random, trials):
    sound = wet_days(record, random)
    for name, source, spoil in FAULTS:
        alone, together = [], []
        while len(alone) < trials:
            days = next(sound)
            places = spoil(days, random)
            if places is not None and np.arange(len(GAUGES.district))[places].size:
                others = [each for each in ("grid", "table") if each != source]
                alone.append(is_caught(days, source, places, []))
                together.append(is_caught(days, source, places, others))
        yield source, name, f"{np.mean(alone):.0%}", f"{np.mean(together):.0%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    record = list(read_record(arguments.data))
    print(tabulate(floods_believed(*record, random), ["Heavy rain", "Believed"]), end="\n\n")
    headings = ["Source", f"Fault ({arguments.trials} of each)", "Alone", "Beside IMD's feeds"]
    print(tabulate(faults_caught(record, random, arguments.trials), headings))

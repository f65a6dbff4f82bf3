"""Time what users call, as whole processes, against baselines measured in the same run.

python -m tests.benchmarks.commands FOLDER_OF_1_DEGREE_FILES [--repeats 3]
"""

import argparse
import os
import shutil
import sys
import tempfile
from datetime import date
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from forecaster.geography.districts import district_names
from forecaster.geography.grids import COARSE
from forecaster.geography.shares import shares
from forecaster.rain.days import DAY, date_range
from tests.benchmarks.soak import read_record
from tests.benchmarks.timing import cost_of
from tests.office import at

ISSUE_DATE = date(2017, 7, 23)
GAUGES = 1580
HERE = Path(__file__).parent
READ_FILES = """
import netCDF4, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.nc"):
    with netCDF4.Dataset(path) as dataset:
        dataset["RAINFALL"][:]
"""
SAVE_NETWORK = """
import sys
from forecaster.model.training import paper
paper.build("dwrpm", 33).save(sys.argv[1])
"""
QUERY = "SELECT * FROM district_rain WHERE district = 'Kota' ORDER BY rain_date DESC LIMIT 7"


def forecaster(home, *arguments, day=ISSUE_DATE):
    clock = [HERE.parent / "moved_clock.py", at(day).isoformat(), ""]
    return [sys.executable, *clock, "--home", home, *arguments]


def later(home, *arguments):
    """A command on a day when the whole record is in the past."""
    return forecaster(home, *arguments, day=date(2018, 1, 1))


def write_gauges(path, record_mm, days):
    """Gauges spread over the state, which scatter around the rain of their grid cell."""
    random, pieces = np.random.default_rng(days[0].toordinal()), shares()
    at_piece = np.random.default_rng(0).choice(np.flatnonzero(pieces.area_km2 > 40), GAUGES)
    latitude, longitude = pieces.latitude[at_piece], pieces.longitude[at_piece]
    cells = COARSE.cell_of(latitude, longitude)
    rain_mm = np.nan_to_num([record_mm[day].ravel()[cells] for day in days])
    columns = {
        "station": [f"G{number}" for number in range(GAUGES)],
        "district": np.array(district_names())[pieces.district[at_piece]],
        "latitude": latitude,
        "longitude": longitude,
    }
    table = pd.DataFrame({name: np.tile(values, len(days)) for name, values in columns.items()})
    table["date"] = np.repeat(days, GAUGES)
    table["rain_mm"] = (rain_mm * random.gamma(4, 1 / 4, rain_mm.shape)).round(1).ravel()
    path.parent.mkdir(exist_ok=True)
    table.to_csv(path, index=False)
    os.utime(path, (0, 0))


def make_homes(work, folder):
    """Desks that ran yesterday and are about to run today."""
    homes = {
        name: work / name
        for name in ("one year", "117 years", "five years of forecasts", "1,580 gauges")
    }
    files = sorted(folder.glob("*.nc"))
    for home, count in zip(homes.values(), (1, len(files), 7, 1), strict=True):
        cost_of(later(home, "import", *files[-count:]))
    cost_of(
        later(
            homes["five years of forecasts"],
            "backtest",
            "--from",
            "2012-07-20",
            "--to",
            "2017-07-20",
        )
    )
    record_mm, gauged = read_record(folder), homes["1,580 gauges"]
    write_gauges(
        gauged / "inbox/year.csv", record_mm, date_range(ISSUE_DATE - 365 * DAY, ISSUE_DATE - DAY)
    )
    for home in homes.values():
        cost_of(forecaster(home, "run", "--offline", day=ISSUE_DATE - DAY))
    write_gauges(gauged / "inbox/today.csv", record_mm, [ISSUE_DATE])
    return homes


def measure(work, folder, repeats):
    homes, scratch = make_homes(work, folder), work / "scratch"
    year, century = homes["one year"], homes["117 years"]
    done = shutil.copytree(year, work / "done")
    cost_of(forecaster(done, "run", "--offline"))
    cost_of([sys.executable, "-c", SAVE_NETWORK, work / "dwrpm.keras"])
    pages, snapshot = done / "reports" / str(ISSUE_DATE), done / "warehouse/history.duckdb"
    backtest = [
        "backtest",
        "--from",
        "2015-01-01",
        "--to",
        "2017-12-31",
        "--model",
        "dwrpm-regional",
    ]
    # Each is the home to start from, the command, and what it is compared with.
    cases = {
        "plain stack": (
            None,
            [sys.executable, HERE / "plain_stack.py", snapshot, work / "dwrpm.keras", pages],
            None,
        ),
        **{
            f"run, {name}": (
                home,
                forecaster(scratch, "run", "--offline"),
                "plain stack" if home == year else "run, one year",
            )
            for name, home in homes.items()
        },
        "rerun": (done, forecaster(scratch, "run", "--offline"), "run, one year"),
        "backtest, three years": (century, later(scratch, *backtest), "run, one year"),
        "import duckdb, pandas": (None, [sys.executable, "-c", "import duckdb, pandas"], None),
        "--help": (None, forecaster(century, "--help"), "import duckdb, pandas"),
        "status, 117 years": (None, forecaster(century, "status"), "import duckdb, pandas"),
        "sql, 117 years": (None, forecaster(century, "sql", QUERY), "import duckdb, pandas"),
        "netCDF4 reads 117 files": (None, [sys.executable, "-c", READ_FILES, folder], None),
        "import 117 files": (None, later(scratch, "import", folder), "netCDF4 reads 117 files"),
    }
    timings = {name: [] for name in cases}
    for _ in range(repeats):
        for name, (home, command, _) in cases.items():
            shutil.rmtree(scratch, ignore_errors=True)
            if home:
                shutil.copytree(home, scratch)
            os.sync()
            timings[name].append(cost_of(command))
    seconds = {name: median(each.seconds for each in taken) for name, taken in timings.items()}
    for name, (*_, baseline) in cases.items():
        ratio = f"{seconds[name] / seconds[baseline]:5.2f} x {baseline}" if baseline else ""
        peak = max(each.megabytes for each in timings[name])
        print(f"{name:30} {seconds[name]:6.2f} s {peak:5.0f} MB  {ratio}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        measure(Path(root), options.folder.absolute(), options.repeats)

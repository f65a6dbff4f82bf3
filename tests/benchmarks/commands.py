"""Time what users call, as whole processes, against baselines measured in the same run.

python -m tests.benchmarks.commands FOLDER_OF_1_DEGREE_FILES [--repeats 3] [--only WORD ...]
"""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import numpy as np

from forecaster.config import sources_off
from forecaster.rain.days import DAY, date_range
from forecaster.store.queries import named_queries
from tests.benchmarks import homes
from tests.benchmarks.homes import ISSUE_DATE, forecaster, later
from tests.benchmarks.timing import cost_of
from tests.mirrors import Mirror
from tests.office import TODAY
from tests.servers import serving
from tests.weather import DISTRICTS

HERE = Path(__file__).parent
SAVE_NETWORK = """
import sys
from forecaster.model.training import paper
paper.build("dwrpm", 33).save(sys.argv[1])
"""
READ_FILES = """
import netCDF4, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.nc"):
    with netCDF4.Dataset(path) as dataset:
        dataset["RAINFALL"][:]
"""
DAILY, STATUS = "daily run", "status, five years"


@dataclass(frozen=True)
class Case:
    command: list
    against: str = ""
    start: Path | None = None
    """The home to copy to the scratch folder first."""


class FullSizeMirror(Mirror):
    """Its messages cover the globe at 0.25 degree, as the makers' do. Each is coded once."""

    def __init__(self):
        super().__init__()
        self.total_mm = lambda file, hour: lambda north, east: hour / 9 * (1 + np.sin(north * east))
        self.coded = {}

    def message(self, file):
        file = replace(file, is_index=False)
        if file not in self.coded:
            longitudes = np.arange(1440) / 4 + (0 if file.model == "gefs" else 180)
            grid = {"latitudes": np.linspace(90, -90, 721), "longitudes": longitudes}
            self.coded[file] = super().message(file, **grid)
        return self.coded[file]


def prepare(work, files):
    year = homes.make_desk(work / "year", files[-1:], guided_days=120)
    century = homes.make_desk(work / "century", files, guided_days=120)
    homes.make_desk(work / "five-years", files[-7:], guided_days=5 * 365, years_of_runs=5)
    done = homes.changed(year, work / "done", "run", "--offline")
    flooded = DISTRICTS.select(map(DISTRICTS.resolve, ["Bikaner", "Churu"]))
    shutil.copytree(done, work / "revising")
    table = homes.gauge_table([ISSUE_DATE], 8, districts=flooded, rain_mm=85)
    homes.drop(work / "revising", "today.csv", table)

    gauged = shutil.copytree(year, work / "gauged")
    table = homes.gauge_table(date_range(ISSUE_DATE - 200 * DAY, ISSUE_DATE), 1580)
    homes.drop(gauged, "year.csv", table[table["date"] < ISSUE_DATE])
    cost_of(forecaster(gauged, "run", "--offline", "--reissue", day=ISSUE_DATE - DAY))
    homes.drop(gauged, "today.csv", table[table["date"] == ISSUE_DATE])

    blocks = homes.write_squares(work / "blocks.geojson", 250)
    homes.changed(century, work / "blocks", "areas", "add", blocks, "--set", "blocks")
    cost_of(forecaster(work / "blocks", "run", "--offline", "--reissue", day=ISSUE_DATE - DAY))
    cost_of([sys.executable, "-c", SAVE_NETWORK, work / "dwrpm.keras"])
    (work / "empty").mkdir()
    (work / "empty" / "forecaster.toml").write_text(sources_off())


def cases_in(work, folder):
    scratch, done, years = work / "scratch", work / "done", work / "five-years"
    run = forecaster(scratch, "run", "--offline")
    plain = [
        done / "warehouse/history.duckdb",
        work / "dwrpm.keras",
        done / f"reports/{ISSUE_DATE}",
    ]
    add = ["areas", "add", work / "blocks.geojson", "--set", "blocks"]
    fetch = ["fetch", "--guidance", "--from", TODAY, "--to", TODAY]
    backtest = ["backtest", "--from", "2015-01-01", "--to", "2017-12-31"]
    queries = {name: name for name in named_queries()} | {
        "rolling_accuracy": "FROM rolling_accuracy WHERE district = 'Kota'"
    }
    return {
        "plain stack": Case([sys.executable, HERE / "plain_stack.py", *plain]),
        DAILY: Case(run, "plain stack", work / "year"),
        "run, 117 years": Case(run, DAILY, work / "century"),
        "run, five years of runs": Case(run, DAILY, years),
        "run, 1,580 gauges": Case(run, DAILY, work / "gauged"),
        "run, 250 own areas": Case(run, DAILY, work / "blocks"),
        "revision, two districts": Case(
            forecaster(scratch, "run", "--offline", clock="11:00"), DAILY, work / "revising"
        ),
        "nothing to do": Case(forecaster(scratch, "run", "--when-due", clock="13:00"), DAILY, done),
        "a day's guidance": Case(forecaster(scratch, *fetch, day=TODAY), DAILY, work / "guided"),
        "season": Case(
            forecaster(scratch, "season", "--date", ISSUE_DATE), DAILY, work / "century"
        ),
        "calibrate, five years": Case(forecaster(scratch, "calibrate"), DAILY, years),
        "areas add, 250 to 117 years": Case(later(scratch, *add), "", work / "century"),
        "backtest, three years": Case(later(scratch, *backtest), DAILY, work / "century"),
        "backtest, with guidance": Case(later(scratch, *backtest), DAILY, years),
        "--help": Case(forecaster(years, "--help")),
        STATUS: Case(forecaster(years, "status", day=ISSUE_DATE - DAY)),
        **{
            f"sql {name}": Case(forecaster(years, "sql", query), STATUS)
            for name, query in queries.items()
        },
        "netCDF4 reads 117 files": Case([sys.executable, "-c", READ_FILES, folder]),
        "import 117 files": Case(
            later(scratch, "import", folder), "netCDF4 reads 117 files", work / "empty"
        ),
    }


def measure(work, cases, repeats):
    costs = {name: [] for name in cases}
    for _ in range(repeats):
        for name, case in cases.items():
            if case.start:
                shutil.rmtree(work / "scratch", ignore_errors=True)
                shutil.copytree(case.start, work / "scratch")
                os.sync()
            costs[name].append(cost_of(case.command))
    seconds = {name: median(each.seconds for each in taken) for name, taken in costs.items()}
    for name, case in cases.items():
        against = case.against if case.against in seconds else ""
        ratio = f"{seconds[name] / seconds[against]:5.2f} x {against}" if against else ""
        peak = max(each.megabytes for each in costs[name])
        print(f"{name:30} {seconds[name]:6.2f} s {peak:5.0f} MB  {ratio}")
    for name in ("year", "five-years"):
        size_bytes = (work / name / "warehouse/history.duckdb").stat().st_size
        print(f"warehouse, {name}: {size_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], help="words in the cases' names")
    parser.add_argument("--work", type=Path, help="keep the desks here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, serving(FullSizeMirror()) as mirror:
        work, folder = options.work or Path(temporary), options.folder.absolute()
        work.mkdir(exist_ok=True)
        if not (work / "empty").exists():
            prepare(work, sorted(folder.glob("*.nc")))
        (work / "guided").mkdir(exist_ok=True)
        (work / "guided" / "forecaster.toml").write_text(mirror.settings())
        cases = cases_in(work, folder)
        chosen = {name: cases[name] for name in cases if any(word in name for word in options.only)}
        measure(work, chosen, options.repeats)

"""Desks of several sizes to time commands on: real readings, and made-up guidance and gauges."""

import json
import os
import shutil
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from forecaster.config import sources_off
from forecaster.geography.grids import COARSE, FINE, window_of
from forecaster.home import Home
from forecaster.intake.simulator import simulate
from forecaster.rain.arrival import last_run_start
from forecaster.rain.days import DAY, date_range, stretches
from forecaster.rain.guidance import GuidanceRun
from forecaster.report.documents.folders import MANIFEST
from forecaster.store.warehouse import open_warehouse
from tests.benchmarks.timing import cost_of
from tests.guidance import store_runs
from tests.office import at
from tests.weather import DISTRICTS

# A Sunday, so the week's season report has already gone.
ISSUE_DATE = date(2017, 7, 23)


def forecaster(home, *arguments, day=ISSUE_DATE, clock="10:00"):
    moved_clock = Path(__file__).parents[1] / "moved_clock.py"
    return [sys.executable, moved_clock, at(day, clock).isoformat(), "", "--home", home, *arguments]


def later(home, *arguments):
    """A command on a day when the whole record is in the past."""
    return forecaster(home, *arguments, day=date(2018, 1, 1))


def make_desk(home, files, *, guided_days, years_of_runs=0):
    """It ran on the last three days, and is about to run today."""
    home.mkdir()
    (home / "forecaster.toml").write_text(sources_off())
    cost_of(later(home, "import", *files))
    store_guidance(home, ISSUE_DATE - guided_days * DAY)
    if years_of_runs:
        pass_off_as_issued(home, ISSUE_DATE - 365 * years_of_runs * DAY, ISSUE_DATE - 4 * DAY)
    for days in (3, 2, 1):
        cost_of(forecaster(home, "run", "--offline", day=ISSUE_DATE - days * DAY))
    if years_of_runs:
        add_report_folders(home, 365 * years_of_runs)
    return home


def store_guidance(home, first_date):
    random = np.random.default_rng(0)
    with open_warehouse(Home(home)) as db:
        for first, last in stretches(first_date, ISSUE_DATE, 200):
            rain_mm = np.nan_to_num(window_of(simulate(first + DAY, last + 5 * DAY, grid=FINE)))
            runs = [
                GuidanceRun(
                    model,
                    last_run_start(day),
                    day + DAY,
                    rain_mm[at_day : at_day + 5] * random.gamma(9, 1 / 9, rain_mm[:5].shape),
                )
                for at_day, day in enumerate(date_range(first, last))
                for model in ("ifs", "aifs", "gefs")
            ]
            store_runs(db, *runs)


def pass_off_as_issued(home, first_date, last_date):
    """As many rows as years of daily runs leave, but made by one backtest."""
    cost_of(later(home, "backtest", "--from", first_date, "--to", last_date + 5 * DAY))
    with open_warehouse(Home(home)) as db:
        db.execute("DELETE FROM internal.forecasts WHERE issue_date > ?", [last_date])
        db.execute("UPDATE internal.forecasts SET kind = 'issued'")
        db.execute("""
            INSERT INTO internal.issues BY NAME
            SELECT DISTINCT
                issue_date, kind, revision, batch_id, issue_date + INTERVAL 10 HOURS AS made_at,
                model AS official_model, model_version, 1 AS delay_days, 1 AS usual_delay_days,
                [] AS notices
            FROM internal.forecasts WHERE is_official
        """)


def add_report_folders(home, days):
    """Earlier days' folders with only what the index reads."""
    manifest = json.loads((home / "reports" / str(ISSUE_DATE - DAY) / MANIFEST).read_bytes())
    for day in date_range(ISSUE_DATE - days * DAY, ISSUE_DATE - 4 * DAY):
        (home / "reports" / str(day)).mkdir()
        text = json.dumps(manifest | {"issue_date": str(day)})
        (home / "reports" / str(day) / MANIFEST).write_text(text)


def changed(home, to, *command, **when):
    shutil.copytree(home, to)
    cost_of(forecaster(to, *command, **when))
    return to


def drop(home, name, table):
    (home / "inbox").mkdir(exist_ok=True)
    table.to_csv(home / "inbox" / name, index=False)
    os.utime(home / "inbox" / name, (0, 0))


def gauge_table(days, gauges, *, districts=DISTRICTS, rain_mm=None):
    """Gauges spread over some districts, which scatter around simulated rain or a given amount."""
    random = np.random.default_rng(0)
    sites = []
    for number in range(gauges):
        district = districts.areas[number % len(districts)]
        land = districts.land[district]
        piece = random.choice(np.flatnonzero(land.piece_km2 > 40))
        sites.append((f"G{number}", district.name, land.latitudes[piece], land.longitudes[piece]))
    sites = pd.DataFrame(sites, columns=["station", "district", "latitude", "longitude"])
    if rain_mm is None:
        cells = COARSE.cell_of(sites["latitude"].to_numpy(), sites["longitude"].to_numpy())
        rain_mm = np.nan_to_num(
            simulate(days[0], days[-1]).reshape(len(days), -1)[:, cells]
        ).ravel()
    table = pd.DataFrame({"date": days}).merge(sites, how="cross")
    return table.assign(rain_mm=(rain_mm * random.gamma(25, 1 / 25, len(table))).round(1))


def write_squares(path, count):
    """An office's set: squares of about a block's size, all over the state."""
    features = []
    for number in range(count):
        south, west = 24.5 + number // 16 * 0.25, 72.5 + number % 16 * 0.25
        ring = [
            (west + 0.3 * x, south + 0.3 * y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))
        ]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        features.append(
            {"type": "Feature", "properties": {"name": f"B{number}"}, "geometry": geometry}
        )
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path

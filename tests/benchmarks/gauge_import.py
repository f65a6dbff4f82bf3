"""Speed and memory of importing gauges, against DuckDB loading the same file.

    python -m tests.benchmarks.gauge_import [--tenfold]

Every figure is of a whole process, and the best of three.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd

from tests.benchmarks.timing import cost_of
from tests.offices import gauge_network

PAPER_GAUGES = 158

PLAIN_LOAD = """
import duckdb, sys
duckdb.connect(sys.argv[2] + '/plain.duckdb').execute('''
    CREATE TABLE rain AS FROM read_csv(?, header = true, auto_detect = false, columns = {
        station: 'VARCHAR', district: 'VARCHAR', latitude: 'DOUBLE', longitude: 'DOUBLE',
        date: 'DATE', rain_mm: 'DOUBLE'
    })''', [sys.argv[1]]).close()
"""


def measure(arguments, scratch, *, start_from=None, repeats=3):
    costs = []
    for _ in range(repeats):
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(start_from, scratch) if start_from else scratch.mkdir()
        costs.append(cost_of([sys.executable, *arguments]))
    return min(costs)


def importing(path, home, **options):
    return measure(["-m", "forecaster", "--home", home, "import", path], home, **options)


def write_record(path, count, first_date="1957-01-01", last_date="2017-12-31"):
    """Gauge by gauge, with rain on one day in ten."""
    gauges = pd.DataFrame(gauge_network(count))  # noqa: F841 (DuckDB reads it by name)
    duckdb.execute(
        f"""
        COPY (
            SELECT
                gauges.*, day::DATE AS date,
                if(hash(station, day) % 10 = 0, hash(day, station, 1) % 400 / 10, 0) AS rain_mm
            FROM gauges, generate_series(DATE '{first_date}', DATE '{last_date}', INTERVAL 1 DAY)
                AS days (day)
            ORDER BY station, day
        ) TO '{path}'
        """
    )


def compare_gauges(folder, *, tenfold):
    record, day, home = folder / "record.csv", folder / "day.csv", folder / "home"
    write_record(record, PAPER_GAUGES)
    plain = measure(["-c", PLAIN_LOAD, record, folder / "plain"], folder / "plain")
    ours = importing(record, home)
    print(f"158 gauges, 61 years: {ours}; DuckDB with declared types: {plain}")
    print(f"  {ours.seconds / (3 * plain.seconds + 2):.2f} of three times that plus two seconds")

    write_record(day, PAPER_GAUGES, "2018-01-01", "2018-01-01")
    after_long = importing(day, folder / "next", start_from=home)
    write_record(record, PAPER_GAUGES, "2017-01-01")
    importing(record, home, repeats=1)
    after_short = importing(day, folder / "next", start_from=home)
    print(f"One more day after 61 years: {after_long}; after one year: {after_short}")
    if tenfold:
        write_record(record, 10 * PAPER_GAUGES)
        large = importing(record, home, repeats=1)
        print(f"Ten times the gauges: {large}, {large.seconds / ours.seconds:.1f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenfold", action="store_true", help="also import 35 million readings")
    given = parser.parse_args()
    with TemporaryDirectory() as temporary:
        compare_gauges(Path(temporary), tenfold=given.tenfold)

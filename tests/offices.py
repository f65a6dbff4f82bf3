"""Invented gauges, and their readings written as offices write them."""

import csv
import io
from datetime import date

import numpy as np

from forecaster.geography.atlas import shipped_atlas
from forecaster.geography.places import DistrictFinder
from forecaster.intake.importing import import_files
from forecaster.intake.input_files import InputFile
from forecaster.intake.tables.readings import read_tables
from forecaster.rain.table_options import TableOptions
from tests.weather import NOW

TODAY = date(2026, 8, 1)
FINDER = DistrictFinder(shipped_atlas())
HEADER = "Station,District,Date,Rainfall (mm)\n"


def gauge_network(count):
    """Gauges dealt out to the districts in turn, each at a random place inside its own."""
    random, districts = np.random.default_rng(0), FINDER.atlas.districts
    gauges = []
    for number in range(count):
        district = districts.areas[number % len(districts)]
        land = districts.land[district]
        piece = random.integers(len(land.piece_km2))
        gauges.append(
            {
                "station": f"Gauge {number}",
                "district": district.name,
                "latitude": round(land.latitudes[piece], 3),
                "longitude": round(land.longitudes[piece], 3),
            }
        )
    return gauges


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook_bytes(**sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def read(content, now=NOW, **options):
    return read_tables(as_bytes(content), TableOptions(**options), FINDER, now=now)


def gauge_values(readings):
    """{(district, gauge, ISO date): mm}."""
    return {
        (site.district, site.name or site.code, f"{row.rain_date:%Y-%m-%d}"): row.rain_mm
        for row in readings.gauge_days.itertuples()
        for site in [readings.sites[row.site]]
    }


def load(db, content, name="gauges.csv", **options):
    file = InputFile(name, name, len(content), lambda: as_bytes(content))
    return import_files(db, [file], now=NOW, options=TableOptions(**options))

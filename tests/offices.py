"""Invented gauges, and their readings written as offices write them."""

import csv
import io
from datetime import date

import numpy as np

from forecaster.geography.districts import district_names
from forecaster.geography.shares import shares
from forecaster.intake.importing import import_files, read_sheets
from forecaster.intake.input_files import InputFile
from forecaster.intake.options import TableOptions
from forecaster.intake.tables.readings import read_tables
from tests.weather import NOW

TODAY = date(2026, 8, 1)
HEADER = "Station,District,Date,Rainfall (mm)\n"


def gauge_network(count):
    """Gauges dealt out to the districts in turn, each at a random place inside its own."""
    random, pieces, names = np.random.default_rng(0), shares(), district_names()
    gauges = []
    for number in range(count):
        district = number % len(names)
        piece = random.choice(np.flatnonzero(pieces.district == district))
        gauges.append(
            {
                "station": f"Gauge {number}",
                "district": names[district],
                "latitude": round(pieces.latitude[piece], 3),
                "longitude": round(pieces.longitude[piece], 3),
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


def read(content, **options):
    return read_tables(read_sheets(as_bytes(content)), TableOptions(**options), today=TODAY)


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

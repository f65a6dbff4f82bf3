"""The baseline for the daily run: one process that predicts with Keras and prints pages in turn.

    python plain_stack.py SNAPSHOT NETWORK.keras FOLDER_OF_PAGES

It is given the product's own finished HTML, runs one network and stores nothing.
"""

import sys
from pathlib import Path

import duckdb
import jinja2  # noqa: F401
import keras
import numpy as np
import pandas  # noqa: F401
import weasyprint

if __name__ == "__main__":
    snapshot, network, pages = map(Path, sys.argv[1:])
    with duckdb.connect(snapshot, read_only=True) as db:
        rain = db.sql("FROM district_rain ORDER BY rain_date DESC, district LIMIT 210 * 33").df()
    windows = rain["rain_mm"].fillna(0).to_numpy(np.float32).reshape(210, 33).T[None, :, ::-1]
    inputs = {"rain_mm": windows, "position": np.zeros((1, 33, 2), np.float32)}
    keras.saving.load_model(network, compile=False).predict(inputs, verbose=0)
    for page in sorted(pages.glob("*.html")):
        weasyprint.HTML(page).write_pdf(network.with_name(f"{page.stem}.pdf"))
